//! Makes one table from others: some of the rows, the rows of several, or other columns.

use std::collections::HashSet;

use polars::prelude::{DataType, IdxCa, IdxSize, NamedFrom, Series};

use super::frame::{ColumnInfo, Storage, TableColumn};
use super::{Table, Text, spelling};
use crate::base::error::Result;
use crate::dataset::row::{Cell, Value};

impl Table {
    /// These rows, counting from 0.
    pub fn take(&self, rows: &[usize]) -> Self {
        let indices = IdxCa::from_vec("rows".into(), rows.iter().map(|row| *row as IdxSize).collect());
        self.with_rows(rows.iter().map(|row| self.lines[*row]).collect(), |series| {
            let mut taken = series.take(&indices).expect("the rows are the table's");
            // Packed again, so that the other rows can be freed.
            taken.shrink_to_fit();
            taken
        })
    }

    pub fn slice(&self, start: usize, rows: usize) -> Self {
        self.with_rows(self.lines[start..start + rows].to_vec(), |series| series.slice(start as i64, rows))
    }

    fn with_rows(&self, lines: Vec<u32>, rows_of: impl Fn(&Series) -> Series) -> Self {
        let columns = self.columns().into_iter().map(|one| TableColumn { series: rows_of(&one.series), ..one });
        let mut table = Self::new(&self.location, columns.collect(), lines);
        (table.notes, table.dialect) = (self.notes.clone(), self.dialect.clone());
        table
    }

    /// The rows of all `tables`, of which there is at least one. Columns are matched by name, in any letter case, and
    /// a table's rows are null in those that it lacks.
    pub fn concat(mut tables: Vec<Self>) -> Result<Self> {
        if tables.len() == 1 {
            return Ok(tables.remove(0));
        }
        // For each column, its part in each table.
        let mut parts: Vec<(String, Vec<Option<TableColumn>>)> = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            let names = table.own_names()?;
            for (at, name) in &names {
                let is_respelt = |known: &String| {
                    known.to_lowercase() == name.to_lowercase() && names.iter().all(|(_, own)| own != known)
                };
                let exact = parts.iter().position(|(known, _)| known == name);
                let respelt = || parts.iter().position(|(known, own)| is_respelt(known) && own[index].is_none());
                let position = exact.or_else(respelt).unwrap_or(parts.len());
                if position == parts.len() {
                    parts.push((name.clone(), vec![None; tables.len()]));
                }
                parts[position].1[index] = Some(table.column(*at));
            }
        }
        let parents = |table: &Self| {
            let parents = (0..table.headers.len()).filter(|at| table.is_expanded(*at));
            parents.map(|at| table.headers[at].trim().to_owned()).collect::<Vec<_>>()
        };
        let expanded: HashSet<String> = tables.iter().flat_map(parents).collect();
        let sizes: Vec<usize> = tables.iter().map(Self::len).collect();
        let lines = tables.iter().flat_map(|table| table.lines.iter().copied()).collect();
        let mut all = Self::new(&tables[0].location, Vec::new(), lines);
        all.dialect = tables[0].dialect.clone();
        all.dialect.is_untyped = tables.iter().all(Self::is_untyped);
        all.notes = tables.into_iter().flat_map(|table| table.notes).collect();
        all.set_columns(parts.into_iter().map(|(name, parts)| joined(name, parts, &sizes)).collect());
        all.expand(|header| expanded.contains(header));
        Ok(all)
    }

    /// The file's own columns with their names, without the nested ones. Fails if two have one name.
    pub fn own_names(&self) -> Result<Vec<(usize, String)>> {
        let names: Vec<_> = self.names().filter(|(at, _)| self.info(*at).nested_in.is_none()).collect();
        let mut seen = HashSet::new();
        match names.iter().find(|(_, name)| !seen.insert(name)) {
            Some((_, name)) => {
                Err(self.location.error(format_args!("two columns are called `{name}`"), "rename or remove one"))
            }
            None => Ok(names),
        }
    }

    /// The same with a last column of `cells`. A column that has its name already gets `input_` before it.
    pub fn with_added<C: Cell>(mut self, name: &str, cells: &[C]) -> Result<Self> {
        let mut former = format!("input_{name}");
        while self.headers.iter().any(|header| header.eq_ignore_ascii_case(&former)) {
            former.insert_str(0, "input_");
        }
        if let Some(taken) = self.headers.iter_mut().find(|header| header.trim().eq_ignore_ascii_case(name)) {
            *taken = former;
        }
        self.with_cells(name, cells)
    }

    /// The same with a last column of `cells`, and without any that has its name already.
    pub fn with_cells<C: Cell>(mut self, name: &str, cells: &[C]) -> Result<Self> {
        let values: Vec<Value<'_>> = cells.iter().map(C::value).collect();
        let series = super::series::series(&C::kind(), &values.iter().collect::<Vec<_>>())?;
        let mut columns = self.own_columns();
        columns.retain(|column| !column.header.trim().eq_ignore_ascii_case(name));
        columns.push(TableColumn::new(name, series, Storage::Values));
        self.set_columns(columns);
        Ok(self)
    }

    /// The same with a last column that holds `text` in every row.
    pub(super) fn with_constant(mut self, name: &str, text: Option<&str>) -> Self {
        let series = Series::new("".into(), [text]).new_from_index(0, self.len());
        self.set_columns([self.columns(), vec![TableColumn::new(name, series, Storage::Values)]].concat());
        self
    }

    /// The same without the columns at these positions.
    pub fn without(self, positions: &[usize]) -> Self {
        let headers: Vec<String> = positions.iter().map(|at| self.headers[*at].clone()).collect();
        self.retain(|column| !headers.contains(&column.header))
    }

    /// The same without the columns that were not read.
    pub fn without_skipped(self) -> Self {
        self.retain(|column| column.info.storage != Storage::Skipped)
    }

    /// The same without the columns of text that no row fills.
    pub fn without_empty_text(self) -> Self {
        self.retain(|column| Text::of(&column.series).is_none_or(|text| text.bytes() > 0))
    }

    fn retain(mut self, is_kept: impl Fn(&TableColumn) -> bool) -> Self {
        self.set_columns(self.own_columns().into_iter().filter(is_kept).collect());
        self
    }

    pub(super) fn own_columns(&self) -> Vec<TableColumn> {
        self.columns().into_iter().filter(|column| column.info.nested_in.is_none()).collect()
    }
}

/// One column from its `parts`, whose lengths are `sizes`. Parts of different types are joined as JSON.
fn joined(header: String, mut parts: Vec<Option<TableColumn>>, sizes: &[usize]) -> TableColumn {
    // If a part was not read, nor was the whole: its nulls must not pass for values.
    let is_unread = |part: &&TableColumn| matches!(part.info.storage, Storage::Unreadable(_) | Storage::Skipped);
    if let Some(unread) = parts.iter().flatten().find(is_unread) {
        return TableColumn::nulls(header, sizes.iter().sum(), unread.info.storage.clone());
    }
    let any_info = parts.iter().flatten().next().map(|part| part.info.clone()).unwrap_or_default();
    for part in &mut parts {
        part.take_if(|part| part.series.dtype() == &DataType::Null);
    }
    let Some(mut first) = parts.iter().flatten().next().cloned() else {
        return TableColumn::nulls(header, sizes.iter().sum(), any_info.storage);
    };
    let is_alike = |part: &TableColumn| {
        part.series.dtype() == first.series.dtype()
            && (&part.info.storage, &part.info.feature) == (&first.info.storage, &first.info.feature)
    };
    if !parts.iter().flatten().all(is_alike) {
        parts.iter_mut().flatten().for_each(|part| part.series = spelling::json(&part.series, &part.info).series());
        first.info = ColumnInfo { storage: Storage::Json, ..ColumnInfo::default() };
        first.series = Series::new_empty("".into(), &DataType::String);
    }
    let mut series = first.series.clear();
    for (part, rows) in parts.into_iter().zip(sizes) {
        let part = part.map_or_else(|| Series::full_null("".into(), *rows, series.dtype()), |part| part.series);
        series.append_owned(part).expect("the parts have one type");
    }
    TableColumn { header, series: series.rechunk(), info: first.info }
}
