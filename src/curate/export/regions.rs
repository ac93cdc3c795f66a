//! The regions of a page, as the formats of annotations read them from its row.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::rows::ExportRow;
use crate::base::error::{Error, Result};

#[derive(Deserialize)]
pub(super) struct Field {
    pub name: String,
    pub kind: String,
    pub value: String,
    pub polygon: Vec<f64>,
    pub words: Vec<Word>,
}

#[derive(Deserialize)]
pub(super) struct Word {
    pub text: String,
    pub polygon: Vec<f64>,
}

/// The entries of a row's list; none if it has no such column.
pub(super) fn list<T: DeserializeOwned>(row: &ExportRow, column: &str) -> Result<Vec<T>> {
    Option::deserialize(row.get(column)).map(Option::unwrap_or_default).map_err(Error::encode("annotations"))
}

/// Left, top, right and bottom.
pub(super) fn bounds(polygon: &[f64]) -> [f64; 4] {
    let grow = |[left, top, right, bottom]: [f64; 4], [x, y]: &[f64; 2]| {
        [left.min(*x), top.min(*y), right.max(*x), bottom.max(*y)]
    };
    polygon.as_chunks().0.iter().fold([f64::MAX, f64::MAX, 0.0, 0.0], grow)
}
