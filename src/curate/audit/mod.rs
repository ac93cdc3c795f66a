//! The balance and quality of any dataset, and what changed between two.

mod balance;
mod balance_findings;
mod content;
mod corpus;
mod cross;
mod diff;
mod duplicates;
pub(super) mod factors;
mod finding;
mod identifiers;
mod images;
mod joint;
mod language;
mod near;
mod options;
mod outline;
mod overlap;
mod quality;
mod roles;
mod skipped;
pub(super) mod spellings;
mod table;
mod tables;
mod views;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use balance::Factor;
pub(super) use content::Content;
pub(super) use corpus::{Choices, Corpus};
use cross::Cross;
pub use diff::{Diff, diff};
pub(super) use duplicates::rows_with_repeated_id;
use factors::Coded;
use finding::Log;
pub use finding::{Finding, Severity};
pub(super) use finding::{percent, quoted};
use images::Budget;
use joint::Joint;
pub use options::{AuditOptions, Limits};
pub(super) use overlap::{Match, Shared};
use rayon::prelude::*;
use serde::Serialize;
use skipped::Skipped;
pub(super) use table::{AuditedTable, TextColumn};
pub use tables::AuditTable;

use crate::base::disjoint_sets::DisjointSets;
use crate::base::error::{Location, Result};
use crate::dataset::report::Card;
use crate::dataset::table::Selection;
use crate::dataset::{PAGE_COLUMNS, StoredDataset, page_ids};

const USUAL_IMAGES: Budget = Budget { read: 5000, decoded: 300 };

/// What [`audit`] found. It displays as a short summary, and serialises with every figure.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// What was audited.
    pub input: String,
    /// The worst first.
    pub findings: Vec<Finding>,
    /// A sentence for each limit that is exceeded.
    pub failures: Vec<String>,
    /// What the reader had to assume or leave out.
    pub notes: Vec<String>,
    tables: Vec<Summary>,
    #[serde(skip)]
    files: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
struct Summary {
    name: String,
    rows: usize,
    splits: BTreeMap<String, usize>,
    factors: Vec<Factor>,
    crosses: Vec<Cross>,
    columns: Vec<quality::Profile>,
    /// Each check that could not be made, and why.
    skipped: Vec<Skipped>,
    #[serde(skip)]
    gallery: Vec<Card>,
    /// The table with only what names its rows.
    #[serde(skip)]
    row_names: Arc<AuditedTable>,
}

/// Audits a dataset of ours or of anybody's.
///
/// # Errors
///
/// If the input cannot be read, or an option names a column that is not there. An exceeded limit is no error: it is
/// one of the audit's `failures`.
pub fn audit(options: &AuditOptions) -> Result<Audit> {
    options.limits.validate()?;
    let selection = Selection { table: options.table.as_deref(), split: options.split.as_deref() };
    let named = &options.by.iter().chain(options.targets.iter().map(|(name, _)| name)).cloned().collect::<Vec<_>>();
    let choices = Choices {
        selection,
        reading: &options.reading,
        content: &options.content,
        label: options.label.as_deref(),
        named,
    };
    let corpus = Corpus::open(&options.inputs, choices)?;
    let other = Corpus::open_other(&options.against, choices)?;
    let budget = if options.all_images { Budget { read: usize::MAX, decoded: usize::MAX } } else { USUAL_IMAGES };
    let mut audit = run(&corpus, other.as_ref(), options, budget)?;
    audit.failures = options.limits.failures(&audit)?;
    Ok(audit)
}

/// The report of a dataset that has just been written. It reads the start of each split and no image but its
/// gallery's, so that it takes the same time and memory at any size.
pub(crate) fn report(dataset: StoredDataset) -> Result<String> {
    let corpus = Corpus::of_dataset(dataset, Choices::NONE, true)?;
    run(&corpus, None, &AuditOptions::default(), Budget { read: 0, decoded: 0 })?.report().html()
}

/// What the rows of each table say, with every image read.
pub(super) fn contents(corpus: &Corpus) -> Result<Vec<Content<'_>>> {
    let all = read_contents(corpus, Budget { read: usize::MAX, decoded: 0 }, false)?;
    Ok(all.into_iter().map(|(content, ..)| content).collect())
}

fn run(corpus: &Corpus, other: Option<&Corpus>, options: &AuditOptions, budget: Budget) -> Result<Audit> {
    let theirs = other.map(|other| read_contents(other, Budget { decoded: 0, ..budget }, false)).transpose()?;
    let theirs: Vec<Content<'_>> = theirs.into_iter().flatten().map(|(content, ..)| content).collect();
    let (mut findings, mut tables, mut notes) = (Vec::new(), Vec::new(), corpus.notes.clone());
    for (at, (content, mut log, gallery)) in read_contents(corpus, budget, true)?.into_iter().enumerate() {
        let table = content.table;
        let (factors, crosses) = measure_balance(corpus, at, other, options, &mut log)?;
        notes.extend(factors.iter().filter_map(|factor| quality::note_on_spaces(table.column(&[&factor.column])?)));
        // In our own datasets a null has a meaning, such as "no control".
        let needed =
            factors.iter().filter(|_| corpus.manifest().is_none() && at == 0).map(|factor| factor.column.as_str());
        let columns = quality::profiles(table, &needed.collect::<Vec<_>>(), &mut log);
        if corpus.sets_aside(table) {
            log.findings.clear();
            quality::set_aside(table, &mut log);
        } else {
            overlap::check_splits(&content, &mut log);
            duplicates::check(&content, &mut log);
            quality::answers(table, &mut log);
            language::check(table, options.all_texts, &mut log);
            if let Some(other) = other {
                let manifests = corpus.manifest().zip(other.manifest());
                let is_kin = manifests
                    .is_some_and(|(own, other)| own.lineage().any(|one| other.lineage().any(|its| its == one)));
                let is_kin = is_kin || content.is_coreset_of(&theirs);
                let severity = if is_kin { Severity::Note } else { Severity::Error };
                overlap::compare(&content, &theirs, &other.name, severity, &mut log);
            }
        }
        if at == 0 && !corpus.changed.is_empty() {
            log.say(
                Severity::Error,
                "changed",
                1.0,
                format!("These files were changed after the build: {}.", corpus.changed.join(", ")),
            );
        }
        let splits = table.splits.iter().map(|split| split.split.clone()).zip(table.split_sizes()).collect();
        log.merge();
        findings.append(&mut log.findings);
        tables.push(Summary {
            name: table.name.clone(),
            rows: table.len(),
            splits,
            factors,
            crosses,
            columns,
            skipped: log.skipped,
            gallery,
            row_names: table.row_names().into(),
        });
    }
    findings.sort_by(|a, b| a.severity.cmp(&b.severity).then(b.extent.total_cmp(&a.extent)));
    let files = [corpus].into_iter().chain(other).flat_map(Corpus::files).collect();
    Ok(Audit { input: corpus.name.clone(), findings, failures: Vec::new(), notes, tables, files })
}

/// Each table's content, the findings about its images and identifiers, and its gallery.
fn read_contents(
    corpus: &Corpus,
    budget: Budget,
    with_gallery: bool,
) -> Result<Vec<(Content<'_>, Log<'_>, Vec<Card>)>> {
    let read = |table, pages: &HashMap<&str, u64>| {
        let mut log = Log::new(table);
        let (images, identifiers) =
            (images::check(table, budget, with_gallery, &mut log)?, identifiers::check(table, &mut log));
        Ok((Content::new(table, images.keys, pages, identifiers), log, images.gallery))
    };
    let is_pages = |table: &&AuditedTable| table.name == "pages" && table.filled(&["id"]).is_some();
    let mut pages = corpus.tables.iter().find(is_pages).map(|table| read(table, &HashMap::new())).transpose()?;
    let mut keys = HashMap::new();
    if let Some((Content { table, keys: own, .. }, ..)) = &pages {
        // An altered page may differ from its original in nothing but its pixels.
        let key = |(row, id)| (id, if table.split(row).altered { content::hash(id) } else { own[row].unwrap_or(0) });
        keys.extend(table.filled(&["id"]).iter().flat_map(|ids| ids.cells()).enumerate().map(key));
    }
    let are_all_known = pages.as_ref().is_some_and(|(content, ..)| !content.table.is_sample);
    let mut all = Vec::new();
    for table in &corpus.tables {
        let (content, mut log, gallery) = pages.take_if(|_| is_pages(&table)).map_or_else(|| read(table, &keys), Ok)?;
        if let Some(ids) = table.filled(&PAGE_COLUMNS).filter(|_| are_all_known) {
            let dangling = ids.rows(|cell| page_ids(cell).iter().any(|id| !keys.contains_key(&**id)));
            log.rows(Severity::Error, "broken-images", &dangling, "name a page that is not there").about(ids);
        }
        all.push((content, log, gallery));
    }
    Ok(all)
}

/// The factors and cross-tables of the table at `at`. Only the first table gets cross-tables and findings: the others,
/// such as the pages that its items refer to, get their counts alone.
fn measure_balance(
    corpus: &Corpus,
    at: usize,
    other: Option<&Corpus>,
    options: &AuditOptions,
    log: &mut Log<'_>,
) -> Result<(Vec<Factor>, Vec<Cross>)> {
    let (table, is_judged) = (&corpus.tables[at], at == 0);
    let (mut coded, surplus) =
        if is_judged && !options.by.is_empty() { Default::default() } else { factors::find(table) };
    if !surplus.is_empty() {
        log.skip(Skipped::SurplusFactors(surplus));
    }
    let mut targets = HashMap::new();
    if is_judged {
        let named = options
            .by
            .iter()
            .map(|name| (name, None, "<option by>"))
            .chain(options.targets.iter().map(|(name, mix)| (name, Some(mix), "<option targets>")));
        for (name, mix, flag) in named {
            let factor = Coded::named(table, name, &Location::new(flag))?;
            if let Some(mix) = mix {
                targets.insert(factor.name.clone(), options::target(mix, &factor.levels)?);
            }
            if coded.iter().all(|known| known.name != factor.name) {
                coded.push(factor);
            }
        }
    }
    if coded.is_empty() {
        log.skip(Skipped::NoFactors);
        return Ok(Default::default());
    }
    let joint = Joint::new(table, &coded);
    for mix in table.splits.iter().filter_map(|split| split.mix.as_ref()) {
        targets.entry(mix.by.clone()).or_insert(mix.shares.clone());
    }
    let theirs = other
        .map(|other| other.tables.iter().find(|own| own.name == table.name).unwrap_or(&other.tables[0]))
        .filter(|_| is_judged);
    let factor = |one: &Coded| {
        Factor::new(one, &joint, targets.get(&one.name), theirs.and_then(|theirs| mix_of(theirs, &one.name)).as_ref())
    };
    let factors: Vec<Factor> = coded.par_iter().map(factor).collect();
    if !is_judged {
        return Ok((factors, Vec::new()));
    }
    let (crossed, wide): (Vec<&Coded>, Vec<&Coded>) =
        coded.iter().partition(|one| one.combinations.len() <= cross::MOST_VALUES);
    for factor in wide {
        log.skip(Skipped::WideFactor(factor.name.clone()));
    }
    let pairs: Vec<_> =
        crossed.iter().enumerate().flat_map(|(at, a)| crossed[at + 1..].iter().map(move |b| (*a, *b))).collect();
    let mut crosses: Vec<Cross> = pairs.par_iter().filter_map(|(a, b)| Cross::new(a, b, &joint)).collect();
    crosses.sort_by(|a, b| b.cramers_v.total_cmp(&a.cramers_v));
    let declares = |column: &String| table.splits.iter().any(|split| split.uneven.contains(column));
    // A factor that only renames an earlier one would restate all its findings.
    let renamed: HashSet<&String> =
        crosses.iter().filter(|one| one.is_one_to_one()).map(|one| &one.columns[1]).collect();
    for factor in factors.iter().filter(|one| !renamed.contains(&one.column) || targets.contains_key(&one.column)) {
        factor.describe(declares(&factor.column), other.map_or("", |other| &other.name), log);
    }
    let is_restated = |cross: &Cross| {
        renamed.contains(&cross.columns[0]) || (renamed.contains(&cross.columns[1]) && !cross.is_one_to_one())
    };
    // Two confounded factors are not reported if each is more strongly confounded with a third.
    let mut confounded = DisjointSets::new(factors.len());
    for cross in crosses.iter().filter(|one| !is_restated(one) && !one.columns.iter().any(declares)) {
        let [a, b] =
            cross.columns.each_ref().map(|name| factors.iter().position(|one| one.column == *name).unwrap_or(0));
        if !cross.is_confounded() || confounded.join(a, b) {
            cross.describe(log);
        }
    }
    Ok((factors, crosses))
}

/// How many rows of `table` have each value of a column, if it has that column.
fn mix_of(table: &AuditedTable, column: &str) -> Option<balance::Mix> {
    let coded = [Coded::named(table, column, &Location::new(&table.name)).ok()?];
    Some(balance::mix(&coded[0], &Joint::new(table, &coded).margin(&coded[0], None)))
}
