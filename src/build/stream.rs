//! Pages made on demand, with nothing written to disk.

use serde::{Serialize, Serializer};

use super::Recipe;
use crate::base::error::{Location, Result};
use crate::benchmarks::forms::Printer;
use crate::generate::page::{DrawnPage, FieldRow, PageRow, Pixels, Span};
use crate::generate::people::Person;

/// The pages of a `forms` recipe: the rows that [`build`](super::build) would put in its table `pages`.
///
/// A page depends only on its index, so any thread may make any page, in any order.
pub struct Pages {
    printer: Printer,
}

/// A filled page and its ground truth.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// Such as `page-00000007`.
    pub id: String,
    /// The same for all the pages of one person's form.
    pub document_id: String,
    /// The PNG or JPEG file.
    pub image: Vec<u8>,
    /// A name for that file, with its extension.
    pub file_name: String,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The fields that are filled in.
    pub fields: Vec<Field>,
    /// In reading order. `None` for an imported form.
    pub text: Option<String>,
    /// The personal data in that text.
    pub spans: Vec<Span>,
}

/// A [`Page`] as pixels, with the person who filled it in.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct RawPage {
    /// Such as `page-00000007`.
    pub id: String,
    /// The same for all the pages of one person's form.
    pub document_id: String,
    #[serde(skip)]
    pixels: Pixels,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The fields that are filled in.
    pub fields: Vec<Field>,
    /// In reading order. `None` for an imported form.
    pub text: Option<String>,
    /// The personal data in that text.
    pub spans: Vec<Span>,
    /// The row that the dataset's `people` has for them.
    pub person: Person,
}

impl RawPage {
    /// Fills `out` with the rows from `top` on, as many as it holds and the page has. A pixel is four bytes: red, green,
    /// blue and 255. The caller gives the buffer, so that it can take a page in bands that stay in the cache.
    pub fn write_rgba(&self, top: u32, out: &mut [u8]) {
        let (width, pixels) = (self.width as usize, out.as_chunks_mut().0);
        let rows = (pixels.len() / width).min(self.height.saturating_sub(top) as usize);
        self.pixels.write_rgba(top.min(self.height) as usize, &mut pixels[..rows * width]);
    }
}

/// A value on a [`Page`]. It serialises as an entry of a dataset's column `fields`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// Unique on its page.
    pub name: String,
    /// What the value is, such as `email`.
    pub kind: String,
    /// How it is entered, such as `text` or `comb`.
    pub widget: String,
    /// The value as it is written.
    pub value: String,
    /// Where it starts in its page's text, in characters. `None` for a tick, or if the page has no text.
    pub start: Option<i64>,
    /// The `[x, y]` of each corner in pixels, clockwise from the top left.
    #[serde(serialize_with = "flat")]
    pub polygon: Vec<[f64; 2]>,
    /// A tick has none.
    pub words: Vec<Word>,
}

/// One word of a [`Field`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// In the order in which it is read.
    pub text: String,
    /// As a field's.
    #[serde(serialize_with = "flat")]
    pub polygon: Vec<[f64; 2]>,
}

fn flat<S: Serializer>(corners: &[[f64; 2]], serializer: S) -> Result<S::Ok, S::Error> {
    corners.as_flattened().serialize(serializer)
}

impl Pages {
    /// Loads and checks all that `recipe` names.
    ///
    /// # Errors
    ///
    /// If the recipe is of another benchmark than `forms`, or it or anything that it names is faulty.
    pub fn new(recipe: &Recipe) -> Result<Self> {
        Printer::load(&recipe.keys).map(|printer| Self { printer })
    }

    /// The recipe's `count` times the pages of its template.
    pub fn count(&self) -> u64 {
        self.printer.count
    }

    /// Makes the page `index`, from 0.
    ///
    /// # Errors
    ///
    /// If there is no such page, or a value cannot be written in its field.
    pub fn get(&self, index: u64) -> Result<Page> {
        self.require(index)?;
        self.printer.row(index).map(page)
    }

    /// The same page as pixels, with no time spent on encoding them. They are those of its PNG.
    ///
    /// # Errors
    ///
    /// As [`Self::get`].
    pub fn get_raw(&self, index: u64) -> Result<RawPage> {
        self.require(index)?;
        let (drawn, person) = self.printer.drawn(index)?;
        let (width, height) = drawn.pixels.dimensions();
        let DrawnPage { id, document_id, pixels, fields, text, spans } = drawn;
        let fields = fields.into_iter().map(field).collect();
        Ok(RawPage { id, document_id, pixels, width, height, fields, text, spans, person })
    }

    fn require(&self, index: u64) -> Result<()> {
        Location::new("the page's index").within(index, 0, self.count() - 1)
    }

    /// Makes each page in turn, on this thread.
    pub fn iter(&self) -> impl Iterator<Item = Result<Page>> {
        (0..self.count()).map(|index| self.get(index))
    }
}

fn field(row: FieldRow) -> Field {
    let corners = |polygon: &[f64]| polygon.as_chunks().0.to_vec();
    Field {
        name: row.name,
        kind: row.kind,
        widget: row.widget.to_string(),
        value: row.value,
        start: row.start,
        polygon: corners(&row.polygon),
        words: row.words.into_iter().map(|word| Word { text: word.text, polygon: corners(&word.polygon) }).collect(),
    }
}

fn page(row: PageRow) -> Page {
    Page {
        id: row.id,
        document_id: row.document_id,
        image: row.image.bytes,
        file_name: row.image.path,
        width: row.width as u32,
        height: row.height as u32,
        fields: row.fields.into_iter().map(field).collect(),
        text: row.text,
        spans: row.spans.unwrap_or_default(),
    }
}
