//! Writes a coreset's rows, JSON report and chart, and formats its tables for a terminal.

use std::fmt;
use std::path::Path;

use super::{Accuracy, Coreset, Errors, Margin, chart};
use crate::base::error::{Error, Location, Result};
use crate::base::output;
use crate::base::text::{self, number};
use crate::dataset::table::{self, Output};

/// With more labels than this, the terminal gets a line for each column.
const MAX_LISTED_LABELS: usize = 40;

impl Coreset {
    /// Writes the chosen rows with all their columns and `weight`.
    ///
    /// # Errors
    ///
    /// If the file is one of the inputs, has an unknown extension or cannot be written.
    pub fn write_rows(&self, output: &Output) -> Result<()> {
        self.input.write(&self.rows, &self.options.reading, output, &self.inputs.paths())
    }

    /// Writes the figures as JSON, with as much of a [`curve`](Self::curve) as is given.
    ///
    /// # Errors
    ///
    /// If the file is one of the inputs or cannot be written.
    pub fn write_report(&self, path: &Path, curve: &[Accuracy]) -> Result<()> {
        let report = serde_json::json!({
            "rows": self.rows.len(), "input_rows": self.input_rows(), "seed": self.options.seed,
            "strata": self.design.strata.cells, "margins": self.margins, "accuracy": self.accuracy, "curve": curve,
            "notes": self.notes, "warnings": self.warnings,
        });
        output::write(path, &self.inputs.paths(), format!("{report:#}\n").as_bytes())
    }

    /// Draws a [`curve`](Self::curve) as SVG.
    ///
    /// # Errors
    ///
    /// If there are no scores, or the file is one of the inputs, is no `.svg` or cannot be written.
    pub fn write_chart(&self, path: &Path, curve: &[Accuracy]) -> Result<()> {
        let location = Location::new(path.display());
        location.require(table::extension(path) == "svg", "the chart is SVG", "end its name in .svg")?;
        location.require(
            !self.accuracy.is_empty(),
            "a chart of errors needs models' scores",
            "give them with <option scores>",
        )?;
        let svg = chart::draw(&self.accuracy, curve, self.options.max_error).map_err(Error::encode("SVG"))?;
        output::write(path, &self.inputs.paths(), svg.as_bytes())
    }

    fn strata_table(&self) -> String {
        let line = |Margin { column, label, rows, share, chosen }: &Margin| {
            vec![format!("{column}={label}"), number(*rows), format!("{share:.1}"), number(*chosen)]
        };
        let summary = |all: &[Margin]| {
            let gap = all.iter().map(|one| (one.chosen as f64 - one.share).abs()).fold(0.0, f64::max);
            let empty = all.iter().filter(|one| one.chosen == 0).count();
            vec![all[0].column.clone(), number(all.len()), number(empty), format!("{gap:.1}")]
        };
        if self.margins.len() <= MAX_LISTED_LABELS {
            let is_crossed = self.margins.iter().any(|margin| margin.column != self.margins[0].column);
            return aligned_table(
                &[if is_crossed { "label" } else { "stratum" }, "rows", "quota", "chosen"],
                self.margins.iter().map(line),
            );
        }
        let columns = self.margins.chunk_by(|a, b| a.column == b.column);
        aligned_table(&["column", "labels", "with no row", "largest gap in rows"], columns.map(summary))
    }

    fn errors_table(&self) -> String {
        let line = |one: &Accuracy| {
            // Enough decimals for three significant digits of the random sample's error, whatever the metric's unit.
            let scale = one.random.map(|errors| errors.mean).filter(|mean| *mean > 1e-9 && !one.in_points);
            let digits = scale.map_or(2, |mean| (2.0 - mean.log10().floor()).clamp(0.0, 9.0) as usize);
            let cell = |errors: Option<Errors>| match errors {
                Some(Errors { mean, rank_correlation: Some(rank), .. }) => format!("{mean:.digits$} ({rank:.3})"),
                other => other.map_or("-".to_owned(), |errors| format!("{:.digits$}", errors.mean)),
            };
            let name = if one.in_points { one.metric.clone() } else { format!("{} (own unit)", one.metric) };
            let interval = one.held_out.and_then(|errors| errors.interval);
            let interval = interval.map_or("-".to_owned(), |half_width| format!("±{half_width:.digits$}"));
            let errors = [one.fitted, one.held_out, one.stratified, one.random].map(cell);
            [name, number(one.models)].into_iter().chain(errors).chain([interval]).collect()
        };
        let stratified = if self.margins.is_empty() { "stratified by difficulty" } else { "stratified" };
        let header = ["metric", "models", "fitted", "held out", stratified, "random", "95% interval"];
        aligned_table(&header, self.accuracy.iter().map(line))
    }
}

fn aligned_table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let squeezed = |row: Vec<String>| row.iter().map(|cell| text::squeeze(cell)).collect();
    let header = header.iter().map(|name| (*name).to_owned()).collect();
    text::aligned(&[header].into_iter().chain(rows.map(squeezed)).collect::<Vec<_>>(), 1, "  ").join("\n") + "\n"
}

impl fmt::Display for Coreset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chose {} of {} rows", number(self.rows.len()), number(self.input_rows()))?;
        if self.margins.is_empty() {
            writeln!(f, ".")?;
        } else {
            let (cells, allocation) = (number(self.design.strata.cells), self.options.allocation);
            write!(f, ", from {cells} strata by {allocation} allocation.\n\n{}", self.strata_table())?;
        }
        if !self.accuracy.is_empty() {
            writeln!(f, "\nMean absolute error of a model's score in points, with the models' rank correlation")?;
            write!(f, "{}", self.errors_table())?;
            writeln!(
                f,
                "For a new model, expect the held-out error, which is cross-validated. The fitted error is optimistic."
            )?;
            writeln!(f, "The 95% interval is the margin of error of a new model's weighted mean on the coreset.")?;
        }
        Ok(())
    }
}
