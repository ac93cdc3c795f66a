//! What an audit has to say, in sentences.

use serde::Serialize;

use super::skipped::Skipped;
use super::table::{AuditedTable, TextColumn};
use crate::base::choice::choice;
use crate::base::text::{clipped, number, rounded, squeeze};

const EXAMPLES: usize = 20;
const QUOTED: usize = 3;
/// In characters: of the offending text that a finding keeps, and of what its sentence shows of that.
const KEPT_TEXT: usize = 300;
const SHOWN_TEXT: usize = 60;
const SHOWN: &str = " The first reads: ";

choice! {
    /// How much a finding matters, worst first.
    pub enum Severity {
        /// It makes scores wrong.
        Error,
        /// It may make them mislead.
        Warning,
        /// It is worth knowing, or the dataset declares it.
        Note,
    }
}

/// One thing that an audit found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// Such as `imbalance` or `duplicates`; docs/reference/audit.md lists them.
    pub check: &'static str,
    /// The table that it is in.
    pub table: String,
    /// The column that it is about, or the first of several.
    pub column: Option<String>,
    /// What was found, in a sentence or two.
    pub message: String,
    /// The offending text in the first of its rows, or the value that it is about.
    pub text: Option<String>,
    /// How many rows it concerns, if it is about rows.
    pub rows: Option<usize>,
    /// The first of those, by id or line.
    pub examples: Vec<String>,
    /// From 0 to 1: the share of the rows, or the strength of the effect. It orders findings of one severity.
    pub extent: f64,
    /// All of its rows, in order.
    #[serde(skip)]
    pub(super) affected: Vec<usize>,
    /// What it says of them, such as "have no `label`".
    #[serde(skip)]
    predicate: String,
}

/// The finding that was just logged, if there was anything to log.
pub(super) struct Logged<'a>(Option<&'a mut Finding>);

impl Logged<'_> {
    /// Names the column and the offending text, which the sentence has already.
    pub fn naming(self, column: &str, text: Option<&str>) {
        if let Some(finding) = self.0 {
            finding.column = Some(column.to_owned());
            finding.text = text.map(|text| clipped(text, KEPT_TEXT));
        }
    }

    /// The same with the cell of its first row as the text.
    pub fn about(self, column: &TextColumn) {
        let text = self.0.as_ref().and_then(|finding| column.text.get(*finding.affected.first()?));
        self.naming(&column.name, text);
    }

    /// The same, and the sentence shows that cell.
    pub fn showing(self, column: &TextColumn) {
        self.showing_part(column, |cell| cell);
    }

    /// The same with a part of the cell.
    pub fn showing_part(mut self, column: &TextColumn, part: impl Fn(&str) -> &str) {
        let Some(finding) = &mut self.0 else { return };
        let text = finding.affected.first().and_then(|row| column.text.get(*row)).map(part);
        if let Some(text) = text {
            finding.message += &format!("{SHOWN}`{}`", clipped(&squeeze(text), SHOWN_TEXT).replace('`', "'"));
        }
        self.naming(&column.name, text);
    }
}

/// The findings about one table, and the checks that could not be made on it.
pub(super) struct Log<'a> {
    pub table: &'a AuditedTable,
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
}

impl<'a> Log<'a> {
    pub fn new(table: &'a AuditedTable) -> Self {
        Self { table, findings: Vec::new(), skipped: Vec::new() }
    }

    pub fn say(&mut self, severity: Severity, check: &'static str, extent: f64, message: String) -> Logged<'_> {
        let table = self.table.name.clone();
        let (column, text, rows, examples, affected, predicate) = Default::default();
        self.findings.push(Finding {
            severity,
            check,
            table,
            column,
            message,
            text,
            rows,
            examples,
            extent,
            affected,
            predicate,
        });
        Logged(self.findings.last_mut())
    }

    /// Says "12 rows (3.0%) `what`", with examples, unless there are none. `what` is written for several rows.
    pub fn rows(&mut self, severity: Severity, check: &'static str, rows: &[usize], what: &str) -> Logged<'_> {
        let mut affected = rows.to_vec();
        affected.sort_unstable();
        affected.dedup();
        if affected.is_empty() {
            return Logged(None);
        }
        let (count, all) = (affected.len(), self.table.len());
        let extent = count as f64 / all as f64;
        let examples: Vec<String> = affected.iter().take(EXAMPLES).map(|row| self.table.label(*row)).collect();
        let quoted = examples[..count.min(QUOTED)].join(", ");
        let more = if count > QUOTED { " and others" } else { "" };
        let message =
            format!("{} of {} rows ({}) {what}: {quoted}{more}.", number(count), number(all), percent(extent));
        let mut logged = self.say(severity, check, extent, message);
        if let Some(finding) = &mut logged.0 {
            (finding.rows, finding.examples, finding.affected) = (Some(count), examples, affected);
            finding.predicate = what.to_owned();
        }
        logged
    }

    pub fn skip(&mut self, why: Skipped) {
        self.skipped.push(why);
    }

    /// Makes one finding of those that restate one cause: one check's findings about the same rows, and whatever else
    /// is shared by rows that are shared whole.
    pub fn merge(&mut self) {
        let mut merged: Vec<Finding> = Vec::new();
        for finding in std::mem::take(&mut self.findings) {
            let covers = |kept: &&mut Finding| {
                let is_among = |row: &usize| kept.affected.binary_search(row).is_ok();
                let is_part = finding.check == "shared" && finding.affected.iter().all(is_among);
                (kept.check, kept.severity) == (finding.check, finding.severity)
                    && !finding.affected.is_empty()
                    && (kept.affected == finding.affected || is_part)
            };
            match merged.iter_mut().find(covers) {
                Some(kept) => {
                    let also = match kept.rows == finding.rows {
                        true => format!(" They also {}.", finding.predicate),
                        false => format!(" Of them, {} {}.", number(finding.affected.len()), finding.predicate),
                    };
                    // The text that is shown stays last.
                    kept.message.insert_str(kept.message.find(SHOWN).unwrap_or(kept.message.len()), &also);
                }
                None => merged.push(finding),
            }
        }
        self.findings = merged;
    }
}

pub(in crate::curate) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 { "<0.1%".to_owned() } else { format!("{}%", rounded(100.0 * share, 1)) }
}

/// A value of the user's, as a sentence quotes it.
pub(in crate::curate) fn quoted(text: &str) -> String {
    format!("`{}`", clipped(text, 40))
}
