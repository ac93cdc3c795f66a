//! An audit for a terminal, and as a web page.

use std::fmt;
use std::path::Path;

use super::balance::{Factor, Level};
use super::cross::{Cross, THIN};
use super::finding::{Finding, Severity, percent};
use super::skipped::Skipped;
use super::{Audit, Summary};
use crate::base::error::Result;
use crate::base::text::{self, clipped, number, rounded};
use crate::dataset::report::{Block, Cell, Grid, Report, Section};

/// The most findings that a terminal shows.
const FINDINGS: usize = 12;
/// The most that the web page shows: levels of a factor, cross-tables, and rows or columns of a cross-table.
const LEVELS: usize = 20;
const CROSSES: usize = 5;
const CROSS_SIDE: usize = 14;

impl Audit {
    /// Writes a report that needs no other file and runs no script.
    ///
    /// # Errors
    ///
    /// If the name does not end in `.html`, or the file cannot be written.
    pub fn write_html(&self, path: &Path) -> Result<()> {
        self.report().write(path, &self.files)
    }

    /// That report, as text.
    ///
    /// # Errors
    ///
    /// If it cannot be rendered.
    pub fn html(&self) -> Result<String> {
        self.report().html()
    }

    fn sentence(&self, finding: &Finding) -> String {
        let elsewhere =
            if finding.table == self.tables[0].name { String::new() } else { format!("In `{}`: ", finding.table) };
        format!("{elsewhere}{}", finding.message)
    }

    fn sizes(&self) -> String {
        let size = |table: &Summary| {
            let splits: Vec<String> =
                table.splits.iter().map(|(name, rows)| format!("{} {}", clipped(name, 30), number(*rows))).collect();
            let splits =
                if splits.len() > 1 { format!(" ({})", clipped(&splits.join(", "), 200)) } else { String::new() };
            let name = if self.tables.len() > 1 { format!(" of {}", table.name) } else { String::new() };
            format!("{} rows{name}{splits}", number(table.rows))
        };
        self.tables.iter().map(size).collect::<Vec<_>>().join("; ")
    }

    fn verdict(&self) -> String {
        let count = |severity| self.findings.iter().filter(|finding| finding.severity == severity).count();
        format!(
            "Errors: {}. Warnings: {}. Notes: {}.",
            count(Severity::Error),
            count(Severity::Warning),
            count(Severity::Note)
        )
    }

    /// The skipped checks that are worth telling: the first table's, unless another table had that check, and those
    /// that left any table's images unchecked.
    fn skipped(&self) -> Vec<&Skipped> {
        let every_table_skipped =
            |check: &str| self.tables.iter().all(|table| table.skipped.iter().any(|why| why.check() == check));
        let of_other_tables = self.tables[1..].iter().flat_map(|table| &table.skipped);
        let unchecked_images: Vec<&Skipped> = of_other_tables.filter(|why| why.leaves_images_unchecked()).collect();
        let is_worth_telling = |why: &&Skipped| match why {
            Skipped::NoImages if !unchecked_images.is_empty() => false,
            _ => !why.may_apply_elsewhere() || every_table_skipped(why.check()),
        };
        self.tables[0].skipped.iter().filter(is_worth_telling).chain(unchecked_images.iter().copied()).collect()
    }

    pub(super) fn report(&self) -> Report {
        let findings = self.findings.iter().map(|finding| (finding.severity.to_string(), self.sentence(finding)));
        let findings: Vec<_> =
            self.failures.iter().map(|failure| ("error".to_owned(), failure.clone())).chain(findings).collect();
        let findings =
            if findings.is_empty() { Block::Text("Nothing was found.".to_owned()) } else { Block::List(findings) };
        let caveats = self
            .skipped()
            .into_iter()
            .map(|why| ("skipped".to_owned(), why.to_string()))
            .chain(self.notes.iter().map(|note| ("note".to_owned(), note.clone())));
        let first = &self.tables[0];
        let overview = (!first.factors.is_empty()).then(|| Block::Table(Grid::of_texts(overview(&first.factors), 3)));
        let gallery: Vec<_> = self.tables.iter().flat_map(|table| table.gallery.clone()).collect();
        let others = self.tables[1..].iter().flat_map(|table| {
            let factors =
                (!table.factors.is_empty()).then(|| Block::Table(Grid::of_texts(self::overview(&table.factors), 3)));
            [Block::Heading(table.name.clone())].into_iter().chain(factors)
        });
        let sections = vec![
            Section::new("Findings", [findings, Block::List(caveats.collect())]),
            Section::new("Balance", overview.into_iter().chain(first.factors.iter().flat_map(bars))),
            Section::new(
                "Cross-tables",
                associations(first).into_iter().chain(first.crosses.iter().take(CROSSES).flat_map(heat_map)),
            ),
            Section::new("Gallery", (!gallery.is_empty()).then_some(Block::Cards(gallery))),
            Section::new("Columns", [columns(first)]),
            Section::new("Other tables", others),
        ];
        Report {
            title: format!("Audit of {}", self.input),
            lead: format!("{}. {}", self.sizes(), self.verdict()),
            sections,
        }
    }
}

fn overview(factors: &[Factor]) -> Vec<Vec<String>> {
    let row = |factor: &Factor| {
        let end = |level: Option<&Level>| {
            level.map_or(String::new(), |one| format!("{} ({})", clipped(&one.level, 24), number(one.count)))
        };
        let (ratio, entropy) = (rounded(factor.imbalance_ratio, 1), rounded(factor.normalised_entropy, 2));
        vec![
            clipped(&factor.column, 30),
            end(factor.levels.first()),
            end(factor.levels.last()),
            number(factor.levels.len()),
            ratio,
            entropy,
        ]
    };
    [["factor", "largest", "smallest", "levels", "ratio", "entropy"].map(str::to_owned).into()]
        .into_iter()
        .chain(factors.iter().map(row))
        .collect()
}

fn bars(factor: &Factor) -> Vec<Block> {
    let chart = |title: String, levels: &[Level]| {
        let row = |one: &Level| {
            let margin = one.margin_of_error.map_or(String::new(), |margin| format!("±{}", rounded(100.0 * margin, 0)));
            let bar = Cell::from(number(one.count)).barred(one.count as f64 / levels[0].count.max(1) as f64);
            vec![one.level.as_str().into(), bar, percent(one.share).into(), margin.into(), number(one.add).into()]
        };
        let header = ["", "rows", "share", "margin", "to add"].map(str::to_owned).into();
        let cut = if levels.len() > LEVELS {
            format!(": the largest {LEVELS} of {}", number(levels.len()))
        } else {
            String::new()
        };
        [
            Block::Heading(title + &cut),
            Block::Table(Grid { header, labels: 1, rows: levels.iter().take(LEVELS).map(row).collect() }),
        ]
    };
    let mut blocks = Vec::from(chart(factor.column.clone(), &factor.levels));
    let distances =
        factor.distances.iter().take(LEVELS).map(|one| format!("{} {}", one.from, percent(one.total_variation)));
    if !factor.distances.is_empty() {
        blocks.push(Block::Text(format!("Total variation: {}.", distances.collect::<Vec<_>>().join(", "))));
    }
    if !factor.combinations.is_empty() {
        blocks.extend(chart(format!("{}, as combinations", factor.column), &factor.combinations));
    }
    blocks
}

/// Cramér's V of every pair.
fn associations(table: &Summary) -> Vec<Block> {
    if table.crosses.len() < 2 {
        return Vec::new();
    }
    let names: Vec<&String> = table
        .factors
        .iter()
        .map(|factor| &factor.column)
        .filter(|name| table.crosses.iter().any(|one| one.columns.contains(name)))
        .collect();
    let cell = |a: &String, b: &String| {
        let cross = table.crosses.iter().find(|one| a != b && one.columns.contains(a) && one.columns.contains(b));
        cross.map_or(Cell::default(), |one| Cell::from(rounded(one.cramers_v, 2)).heated(one.cramers_v))
    };
    let rows =
        names.iter().map(|a| [Cell::from(*a)].into_iter().chain(names.iter().map(|b| cell(a, b))).collect()).collect();
    let header = [String::new()].into_iter().chain(names.iter().map(|name| (*name).clone())).collect();
    let about = format!(
        "Cramér's V, from 0 for independent factors to 1. In the strongest pairs below, a cell with under {THIN} \
         rows is orange."
    );
    vec![Block::Text(about), Block::Table(Grid { header, labels: 1, rows })]
}

fn heat_map(cross: &Cross) -> [Block; 2] {
    let [down, across] = &cross.levels;
    let most = cross.counts.iter().flatten().copied().max().unwrap_or(1) as f64;
    let cell = |count: &usize| {
        Cell::from(number(*count)).heated(if *count < THIN { -0.25 } else { (*count as f64 / most).sqrt() })
    };
    let row = |(level, counts): (&String, &Vec<usize>)| {
        [Cell::from(level)].into_iter().chain(counts.iter().take(CROSS_SIDE).map(cell)).collect()
    };
    let header =
        [String::new()].into_iter().chain(across.iter().take(CROSS_SIDE).map(|level| clipped(level, 24))).collect();
    let cut = if down.len().max(across.len()) > CROSS_SIDE {
        format!(", the largest {CROSS_SIDE} of each")
    } else {
        String::new()
    };
    let title = format!("Rows by {} (V {}){cut}", cross.columns.join(" and "), rounded(cross.cramers_v, 2));
    [
        Block::Heading(title),
        Block::Table(Grid {
            header,
            labels: 1,
            rows: down.iter().zip(&cross.counts).take(CROSS_SIDE).map(row).collect(),
        }),
    ]
}

fn columns(table: &Summary) -> Block {
    let row = |one: &super::quality::Profile| {
        let lengths = one.lengths.map(|lengths| [number(one.missing)].into_iter().chain(lengths.map(number)));
        Some([one.column.clone()].into_iter().chain(lengths?).collect())
    };
    let header =
        ["column", "missing", "shortest", "median length", "95th percentile", "longest"].map(str::to_owned).into();
    Block::Table(Grid::of_texts([header].into_iter().chain(table.columns.iter().filter_map(row)).collect(), 1))
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}\n{}\n", self.input, self.sizes(), self.verdict())?;
        for finding in self.findings.iter().take(FINDINGS) {
            writeln!(f, "{:<8} {}", finding.severity.to_string(), self.sentence(finding))?;
        }
        if self.findings.len() > FINDINGS {
            writeln!(f, "         --json and --html have {} more.", self.findings.len() - FINDINGS)?;
        }
        if !self.tables[0].factors.is_empty() {
            writeln!(f, "\n{}", text::aligned(&overview(&self.tables[0].factors), 3, "  ").join("\n"))?;
        }
        writeln!(f)?;
        self.skipped().iter().try_for_each(|why| writeln!(f, "skipped  {why}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note     {note}"))
    }
}
