//! One self-contained HTML page of findings, tables, charts and pictures.
//!
//! The template escapes every text. Only a [`Chart`], whose own texts plotters has escaped, goes in as markup.

mod chart;
mod picture;

use std::path::{Path, PathBuf};

pub(crate) use chart::{Chart, Dot, Spread};
use minijinja::Environment;
use minijinja::value::Serde;
pub(crate) use picture::Picture;
use serde::Serialize;

use crate::base::error::{Error, Location, Result};
use crate::base::output;
use crate::dataset::table;

#[derive(Serialize)]
pub(crate) struct Report {
    pub title: String,
    pub lead: String,
    pub sections: Vec<Section>,
}

#[derive(Serialize)]
pub(crate) struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Heading(String),
    Text(String),
    /// Each has a tag, such as `warning`, and a sentence.
    List(Vec<(String, String)>),
    Table(Grid),
    Chart(Chart),
    Cards(Vec<Card>),
}

/// Its first `labels` columns are text, and the rest numbers.
#[derive(Serialize)]
pub(crate) struct Grid {
    pub header: Vec<String>,
    pub labels: usize,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Default, Serialize)]
pub(crate) struct Cell {
    text: String,
    /// Shown on hovering.
    more: String,
    style: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Card {
    pub title: String,
    pub picture: Option<Picture>,
    /// Each is a label and a text.
    pub lines: Vec<(String, String)>,
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title: title.into(), blocks: blocks.into_iter().collect() }
    }
}

impl Grid {
    /// The first of `rows` is the header.
    pub fn of_texts(rows: Vec<Vec<String>>, labels: usize) -> Self {
        let mut rows = rows.into_iter();
        let header = rows.next().unwrap_or_default();
        Self { header, labels, rows: rows.map(|row| row.into_iter().map(Cell::from).collect()).collect() }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Cell {
    /// On blue that deepens as `heat` goes from 0 to 1, or on orange as it goes to -1.
    pub fn heated(self, heat: f64) -> Self {
        let (tint, depth) = (if heat < 0.0 { "230,130,0" } else { "0,114,178" }, heat.abs().min(1.0) * 0.62);
        Self { style: format!("background:rgba({tint},{depth:.2})"), ..self }
    }

    /// Over a bar that fills this share of it.
    pub fn barred(self, share: f64) -> Self {
        let end = 100.0 * share;
        let style = format!("min-width:7em;background:linear-gradient(90deg,#a6cee4 {end:.1}%,#0000 {end:.1}%)");
        Self { style, ..self }
    }

    pub fn explained(self, more: String) -> Self {
        Self { more, ..self }
    }
}

impl Report {
    pub fn html(&self) -> Result<String> {
        let page = Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(self));
        page.map_err(Error::encode("HTML"))
    }

    pub fn write(&self, path: &Path, inputs: &[PathBuf]) -> Result<()> {
        let is_html = matches!(table::extension(path).as_str(), "html" | "htm");
        Location::new(path.display()).require(is_html, "the report is a web page", "end the name in .html")?;
        output::write(path, inputs, self.html()?.as_bytes())
    }
}
