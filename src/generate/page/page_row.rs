//! The `pages` table's row.

use std::path::Path;

use super::capture::Effects;
use super::decode::decode;
use super::encode::{ImageFormat, Origin};
use super::hand::HandRow;
use super::planes::Pixels;
use super::raster::Page;
use super::transcript::{Printed, Span};
use super::truth::Field;
use crate::base::choice::choice;
use crate::base::content::File;
use crate::base::error::Result;
use crate::dataset::row::{Image, record};

choice! {
    /// How much of a page is shown.
    pub(crate) enum View {
        Page,
        /// From the top to the end of the personal section.
        Personal,
    }
}

choice! {
    pub(crate) enum Writing {
        Typed,
        Hand,
    }
}

choice! {
    pub(crate) enum Capture {
        Clean,
        Scan,
        Photo,
        Fax,
    }
}

choice! {
    pub(crate) enum Fill {
        Full,
        Partial,
        Blank,
    }
}

record! {
    /// A picture that is no form has nulls for all that only a form has.
    struct PageRow {
        id: String,
        document_id: String,
        /// From 1.
        page: i64,
        image: Image,
        width: i64,
        height: i64,
        template: String,
        locale: Option<String>,
        person_id: Option<String>,
        writing: Option<Writing>,
        capture: Option<Capture>,
        fill: Option<Fill>,
        view: Option<View>,
        /// Which edition of the template, where 0 is the one written.
        layout: Option<i64>,
        hand: HandRow,
        effects: Effects,
        fields: Vec<Field>,
        /// In reading order. Null for an imported form, whose printed text is not known.
        text: Option<String>,
        /// The personal data in that text. Null where the text is, since an empty list would say that there is none.
        spans: Option<Vec<Span>>,
        /// The other values in it that are about the person.
        related_spans: Option<Vec<Span>>,
        printed: Option<Vec<Printed>>,
    }
}

/// A page that is not encoded.
pub(crate) struct DrawnPage {
    pub id: String,
    pub document_id: String,
    pub pixels: Pixels,
    pub fields: Vec<Field>,
    pub text: Option<String>,
    pub spans: Vec<Span>,
}

impl DrawnPage {
    pub(super) fn new(id: String, document_id: String, page: Page<Pixels>) -> Self {
        let fields = page.fields_within(page.pixels.dimensions());
        let text = page.transcript.as_ref().map(|transcript| transcript.text().to_owned());
        let spans = page.transcript.unwrap_or_default().spans;
        Self { id, document_id, pixels: page.pixels, fields, text, spans }
    }
}

impl PageRow {
    /// A document of this one page, which belongs to nobody.
    pub(super) fn new(
        id: String,
        template: &str,
        page: impl Into<Page<Pixels>>,
        format: ImageFormat,
        origin: Origin,
    ) -> Result<Self> {
        let page = page.into();
        let image = Image { bytes: format.encode(&page.pixels, origin)?, path: format!("{id}.{}", format.extension()) };
        Ok(Self::of(id, template, &page, image))
    }

    /// The same for a user's PNG or JPEG, whose bytes are kept.
    pub fn given(id: String, file: File) -> Result<Self> {
        let page = Page::picture(decode(&file)?).into();
        let path = Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self::of(id, "picture", &page, Image { bytes: file.bytes.into_owned(), path }))
    }

    fn of(id: String, template: &str, page: &Page<Pixels>, image: Image) -> Self {
        let size = page.pixels.dimensions();
        let (fields, transcript) = (page.fields_within(size), page.transcript.as_ref());
        Self {
            image,
            document_id: id.clone(),
            id,
            page: 1,
            width: size.0.into(),
            height: size.1.into(),
            template: template.to_owned(),
            locale: None,
            person_id: None,
            writing: None,
            capture: None,
            fill: None,
            view: None,
            layout: None,
            hand: HandRow::default(),
            effects: Effects::default(),
            text: transcript.map(|transcript| transcript.text().to_owned()),
            spans: transcript.map(|transcript| transcript.spans.clone()),
            related_spans: transcript.map(|transcript| transcript.related_spans.clone()),
            printed: transcript.map(|transcript| transcript.printed(&fields, size)),
            fields,
        }
    }

    /// A document of this one page under another id.
    pub fn renamed(mut self, id: String) -> Self {
        self.image.path = self.image.path.replacen(&self.id, &id, 1);
        Self { document_id: id.clone(), id, ..self }
    }
}
