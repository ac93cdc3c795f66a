//! How a row names the pages that it shows: one in `page_id`, or a list in `page_ids`.

/// A table has one of the two.
pub(crate) const PAGE_COLUMNS: [&str; 2] = ["page_id", "page_ids"];

/// The ids in a cell of either column, as text. A list is JSON.
pub(crate) fn page_ids(cell: &str) -> Vec<String> {
    match cell {
        "" => Vec::new(),
        _ if cell.starts_with('[') => serde_json::from_str(cell).unwrap_or_else(|_| vec![cell.to_owned()]),
        _ => vec![cell.to_owned()],
    }
}
