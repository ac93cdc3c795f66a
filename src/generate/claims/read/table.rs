//! Reads a table of claims under whichever headers its collector chose.

use super::Found;
use crate::base::content::File;
use crate::base::error::{Location, Result, suggest};
use crate::base::text;
use crate::dataset::table::{self, Column, LabelRule, Layout, ReadOptions, Request, Row};
use crate::generate::claims::{ClaimsOptions, address};

/// The headers that may stand for each of [`FIELDS`], best first.
const HEADERS: [&str; 12] = [
    "claim statement claim_text claimReviewed claimReview_claimReviewed statement_text text",
    "id claim_id statement_id",
    "verdict",
    "verdict_text verdict rating label ruling trust veracity verasity evaluation textualRating alternateName alternativeName \
     rating_alternateName reviewRating_alternateName truth_rating fact_rating status conclusion",
    "claimant speaker statement_originator claim_author claimer",
    "date review_date factcheck_date datePublished claimReview_datePublished date_posted published posted publish_date \
     published_date claim_date statement_date",
    "source publisher site claimReview_source",
    "url link review_url claimReview_url fact_checking_article factcheck_url factcheck_analysis_link article_url",
    "language lang languageCode",
    "tags keywords extra_tags subjects subject issues",
    "category categories rubrique",
    "headline",
];
/// What `--column` calls each. Those with no name are only read back from our own output.
const FIELDS: [&str; 12] =
    ["claim", "id", "", "verdict", "claimant", "date", "source", "url", "language", "tags", "category", ""];
const CLAIMANT: usize = 4;
const DATE: usize = 5;
const SOURCE: usize = 6;
const URL: usize = 7;
const TAGS: usize = 9;

pub(super) fn check_columns(options: &ClaimsOptions) -> Result<()> {
    let fields = || FIELDS.into_iter().filter(|field| !field.is_empty());
    options.columns.iter().try_for_each(|(field, _)| {
        let known = fields().any(|known| known == field);
        Location::new("the columns").require(
            known,
            format_args!("there is no field `{field}`"),
            suggest(field, fields()),
        )
    })
}

/// A claim for every row of `file`, even one whose claim is empty. What could not be read goes to `notes`.
pub(super) fn read(file: &File, options: &ClaimsOptions, notes: &mut Vec<String>) -> Result<Vec<Found>> {
    let names = if options.header.is_empty() { &options.reading.names } else { &options.header };
    let mut reading = options.reading.clone();
    reading.names.clone_from(names);
    let (mut rows, layout) = rows(file, &reading, &options.columns)?;
    // After the claim, its id and its rating, `NA` can only mean that there is no value.
    rows.iter_mut()
        .flat_map(|row| &mut row.cells[CLAIMANT..])
        .filter(|cell| table::is_missing(cell))
        .for_each(String::clear);
    file.location().require(!rows.is_empty(), "the table has a header and no rows", "leave it out")?;
    let dates = table::read_dates(
        &rows.iter().map(|row| (row.line, row.cells[DATE].as_str())).collect::<Vec<_>>(),
        reading.date_order,
        &file.location(),
    )?;
    let mistyped = rows.iter().zip(&dates).filter(|(row, date)| date.is_none() && !row.cells[DATE].is_empty());
    let lines: Vec<usize> = mistyped.map(|(row, _)| row.line).collect();
    if let Some(first) = lines.first() {
        let (name, count) = (text::code_span(&file.name), lines.len());
        notes.push(format!("dates in {name} that cannot be read are null: {count}, from line {first}"));
    }
    // PolitiFact calls the speaker the source, and puts their name in the address.
    let source_is_speaker =
        2 * rows.iter().filter(|row| address::names_a_folder(&row.cells[SOURCE], &row.cells[URL])).count() > rows.len();
    let spaces_part_tags =
        rows.iter().all(|row| !row.cells[TAGS].contains(|c: char| ",;|".contains(c) || c.is_uppercase()))
            && rows.iter().any(|row| row.cells[TAGS].split(' ').count() > 4);

    let found = |(Row { line, cells, .. }, date): (Row, _)| {
        let cells: [String; 12] = cells.try_into().expect("the reader gives a cell a column");
        let [claim, id, verdict, rating, mut claimant, _, mut source, url, language, tags, category, headline] =
            cells.map(|cell| text::squeeze(&cell));
        if source_is_speaker && claimant.is_empty() {
            claimant = std::mem::take(&mut source);
        }
        if layout.is_some_and(|layout| layout.names_are_slugs) {
            claimant = address::name_of_slug(&claimant);
        }
        let source = layout.and_then(|layout| layout.publisher.clone()).unwrap_or(source);
        let (speaker, claim) =
            if claimant.is_empty() { address::split_speaker(&claim, &url) } else { (&*claimant, &*claim) };
        let tags = if spaces_part_tags { tags.replace(' ', ",") } else { tags };
        // A verdict that we wrote, and that the user may have corrected since, outranks its text. In any other table
        // the two are one cell, which the vocabulary reads.
        let is_ours = !headline.is_empty() || verdict != rating;
        let stated_verdict = text::words(&verdict).replace(' ', "-").parse().ok().filter(|_| is_ours);
        Found {
            line,
            id,
            claim: claim.to_owned(),
            verdict: stated_verdict,
            // Our own `other` for a claim with no rating is not a rating.
            rating: if rating == "other" && !headline.is_empty() { String::new() } else { rating },
            claimant: speaker.to_owned(),
            date,
            source,
            url,
            language,
            tags: [split_tags(&category), split_tags(&tags)].concat(),
            headline: headline.eq_ignore_ascii_case("true"),
            ..Found::default()
        }
    };
    Ok(rows.into_iter().zip(dates).map(found).collect())
}

/// A header that the user gave for a field is the only one for it, and must be there.
fn rows(file: &File, reading: &ReadOptions, given: &[(String, String)]) -> Result<(Vec<Row>, Option<&'static Layout>)> {
    let own = |field: &str| given.iter().rfind(|(name, _)| name == field).map(|(_, header)| header.as_str());
    let taken = |name: &&str| given.iter().any(|(_, header)| text::ascii_key(header) == text::ascii_key(name));
    let names = |(usual, field): (&'static str, &str)| match own(field) {
        Some(header) => vec![header],
        None if usual == "verdict" && own("verdict").is_some() => Vec::new(),
        None => usual.split(' ').filter(|name| field == "claim" && *name == field || !taken(name)).collect(),
    };
    let headers: Vec<Vec<&str>> = HEADERS.into_iter().zip(FIELDS).map(names).collect();
    let column = |(headers, field): (_, &str)| Column {
        headers: Vec::as_slice(headers),
        required: field == "claim" || own(field).is_some(),
    };
    let columns: Vec<Column<'_>> = headers.iter().zip(FIELDS).map(column).collect();
    let table = table::open(file, Request::columns(&columns, reading))?;
    Ok((table.rows(&columns)?, table.layout()))
}

/// A cell of tags is known to be a list, so every comma in it parts two.
pub(super) fn split_tags(cell: &str) -> Vec<String> {
    let unquoted = if table::entries(cell) == [cell] { cell.trim_matches(['[', ']']) } else { cell };
    let tags = LabelRule::OF_LISTS.labels(unquoted).into_iter();
    tags.map(|tag| tag.trim_matches(['\'', '"']).to_owned()).filter(|tag| !tag.is_empty()).collect()
}
