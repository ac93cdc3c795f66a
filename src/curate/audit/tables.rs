//! An audit's figures as Parquet tables.

use std::path::{Path, PathBuf};

use strum::VariantArray;

use super::Audit;
use crate::base::choice::choice;
use crate::base::error::Result;
use crate::base::output::check_outputs;
use crate::dataset::row::record;
use crate::dataset::table::{Output, Table, stage_table, write_table};

choice! {
    /// docs/reference/audit.md lists each one's columns.
    pub enum AuditTable {
        /// A row for each value of each factor.
        Balance,
        /// A row for each cell of each cross-table.
        Cross,
        /// A row for each finding, with every affected id.
        Findings,
    }
}

record! {
    /// One value of one factor.
    struct BalanceRow {
        table: String,
        factor: String,
        /// Null for the rows that lack the factor.
        value: Option<String>,
        count: i64,
        share: f64,
        margin_of_error: Option<f64>,
        add: Option<i64>,
    }
}

record! {
    /// One cell of the cross-table of two factors.
    struct CrossRow {
        table: String,
        factor_a: String,
        factor_b: String,
        value_a: String,
        value_b: String,
        count: i64,
        /// The count that independent factors would give.
        expected: f64,
        cramers_v: f64,
    }
}

record! {
    struct FindingRow {
        severity: String,
        check: String,
        table: String,
        column: Option<String>,
        message: String,
        text: Option<String>,
        rows: Option<i64>,
        extent: f64,
        /// Of every affected row: its id, or else where it stands.
        ids: Vec<String>,
        /// The split of each.
        splits: Vec<String>,
    }
}

impl Audit {
    /// Writes `balance.parquet`, `cross.parquet` and `findings.parquet` into `folder`, and gives their paths.
    ///
    /// # Errors
    ///
    /// If one would replace an input, or cannot be written.
    pub fn write_tables(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let paths: Vec<PathBuf> =
            AuditTable::VARIANTS.iter().map(|which| folder.join(format!("{which}.parquet"))).collect();
        check_outputs(&paths, &self.files)?;
        let stage = |(path, which): (&PathBuf, &AuditTable)| stage_table(path, &self.files, &self.table(*which)?);
        let staged = paths.iter().zip(AuditTable::VARIANTS).map(stage).collect::<Result<Vec<_>>>()?;
        staged.into_iter().try_for_each(|file| file.finish().map(drop))?;
        Ok(paths)
    }

    /// Writes one of those tables.
    ///
    /// # Errors
    ///
    /// As [`Self::write_tables`].
    pub fn write_table(&self, which: AuditTable, output: &Output) -> Result<()> {
        write_table(output, &self.files, &self.table(which)?)
    }

    fn table(&self, which: AuditTable) -> Result<Table> {
        match which {
            AuditTable::Balance => Table::of_rows(&self.balance_rows()),
            AuditTable::Cross => Table::of_rows(&self.cross_rows()),
            AuditTable::Findings => Table::of_rows(&self.finding_rows()),
        }
    }

    fn balance_rows(&self) -> Vec<BalanceRow> {
        let mut rows = Vec::new();
        for (table, factor) in self.tables.iter().flat_map(|table| table.factors.iter().map(move |one| (table, one))) {
            let missing = BalanceRow {
                table: table.name.clone(),
                factor: factor.column.clone(),
                value: None,
                count: factor.missing as i64,
                share: factor.missing as f64 / factor.rows as f64,
                margin_of_error: None,
                add: None,
            };
            rows.extend(factor.levels.iter().map(|one| BalanceRow {
                value: Some(one.level.clone()),
                count: one.count as i64,
                share: one.share,
                margin_of_error: one.margin_of_error,
                add: Some(one.add as i64),
                ..missing.clone()
            }));
            if factor.missing > 0 {
                rows.push(missing);
            }
        }
        rows
    }

    fn cross_rows(&self) -> Vec<CrossRow> {
        let mut rows = Vec::new();
        for (table, cross) in self.tables.iter().flat_map(|table| table.crosses.iter().map(move |one| (table, one))) {
            let expected = cross.expected();
            rows.extend(cross.cells().map(|(down, across)| CrossRow {
                table: table.name.clone(),
                factor_a: cross.columns[0].clone(),
                factor_b: cross.columns[1].clone(),
                value_a: cross.levels[0][down].clone(),
                value_b: cross.levels[1][across].clone(),
                count: cross.counts[down][across] as i64,
                expected: expected[down][across],
                cramers_v: cross.cramers_v,
            }));
        }
        rows
    }

    fn finding_rows(&self) -> Vec<FindingRow> {
        let row = |finding: &super::Finding| {
            let names =
                &self.tables.iter().find(|table| table.name == finding.table).unwrap_or(&self.tables[0]).row_names;
            FindingRow {
                severity: finding.severity.to_string(),
                check: finding.check.to_owned(),
                table: finding.table.clone(),
                column: finding.column.clone(),
                message: finding.message.clone(),
                text: finding.text.clone(),
                rows: finding.rows.map(|rows| rows as i64),
                extent: finding.extent,
                ids: finding.affected.iter().map(|row| names.id_or_place(*row)).collect(),
                splits: finding.affected.iter().map(|row| names.split(*row).split.clone()).collect(),
            }
        };
        self.findings.iter().map(row).collect()
    }
}
