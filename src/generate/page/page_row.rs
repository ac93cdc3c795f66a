//! The `pages` table's row.

use std::path::Path;

use super::capture::Effects;
use super::decode::decode;
use super::encode::{ImageFormat, Origin};
use super::hand::HandRow;
use super::planes::Pixels;
use super::raster::Page;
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
    }
}

/// A page that is not encoded.
pub(crate) struct DrawnPage {
    pub id: String,
    pub document_id: String,
    pub pixels: image::RgbImage,
    pub fields: Vec<Field>,
}

pub(super) fn fields_of(page: &Page<Pixels>) -> Vec<Field> {
    page.inked.iter().map(|inked| inked.field(page.pixels.dimensions())).collect()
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
            fields: fields_of(page),
        }
    }

    /// A document of this one page under another id.
    pub fn renamed(mut self, id: String) -> Self {
        self.image.path = self.image.path.replacen(&self.id, &id, 1);
        Self { document_id: id.clone(), id, ..self }
    }
}
