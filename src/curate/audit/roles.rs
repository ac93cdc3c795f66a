//! Tells which columns hold what a row says, and which its label.

use super::table::{AuditedTable, FIELDS, TextColumn};
use crate::base::error::{Location, Result};
use crate::base::text::{ascii_key, counts, regex};
use crate::dataset::table::IMAGES;

/// The names of a column of text, best first.
pub(super) const TEXT: [&str; 12] = [
    "prompt",
    "question",
    "text",
    "statement",
    "claim",
    "claimReviewed",
    "sentence",
    "instruction",
    "content",
    "caption",
    "query",
    FIELDS,
];
/// A prompt is made from one of these, so it adds nothing to the prompt.
const CLAIMS: [&str; 3] = ["statement", "claim", "claimReviewed"];
pub(super) const ANSWER: [&str; 7] = ["answer", "answers", "label", "verdict", "labels", "gold_label", "class"];
/// Two rows with the same text are no duplicates if they differ in one of these columns.
const CONTEXT: [&str; 20] = [
    "context",
    "passage",
    "input",
    "messages",
    "conversation",
    "conversations",
    "system",
    "system_prompt",
    "options",
    "choices",
    "premise",
    "hypothesis",
    "response",
    "output",
    "completion",
    "chosen",
    "rejected",
    "summary",
    "writing",
    "capture",
];
/// Columns whose values identify a person.
pub(super) const PERSON: [&str; 12] = [
    "person_id",
    "person",
    "name",
    "full_name",
    "user_id",
    "patient_id",
    "subject_id",
    "customer_id",
    "email",
    "phone",
    "national_id",
    "ssn",
];
/// These only number the rows.
const BOOKKEEPING: [&str; 7] = ["id", "split", "column_1", "index", "idx", "Unnamed: 0", "__index_level_0__"];

/// Columns are told by at most this many of their cells.
const SAMPLED_CELLS: usize = 5000;
const WORDS_OF_PROSE: usize = 4;
/// A placeholder has at most so many words, and fills at least so many of the sampled cells, and such a share of them.
const PLACEHOLDER_WORDS: usize = 4;
const PLACEHOLDER_CELLS: usize = 10;
const PLACEHOLDER_SHARE: f64 = 0.02;

/// Columns are given by their positions.
#[derive(Clone, Default)]
pub(in crate::curate) struct Roles {
    /// What a row says.
    pub text: Option<usize>,
    /// What else must be equal in two rows, if one is to repeat the other. With no text, it is nearly every column.
    pub context: Vec<usize>,
    /// The other columns of sentences, which tell rows apart where the text is only a placeholder.
    pub(super) other_prose: Vec<usize>,
    pub label: Option<usize>,
    /// Each column of sentences that has a stand-in such as `Empty` in many rows, and that stand-in.
    pub(super) placeholders: Vec<(usize, String)>,
}

impl Roles {
    pub(super) fn found(table: &AuditedTable) -> Self {
        Self::new(table, &[], None)
    }

    /// The first of `content` is the text, and the others are all its context. What is not given is found.
    pub(super) fn chosen(table: &AuditedTable, content: &[String], label: Option<&str>) -> Result<Self> {
        let named = |name: &str, option: &str| {
            let (at, location) = (table.position_named(name, &Location::new(option))?, Location::new(option));
            let problem = format_args!("the column `{name}` is empty");
            location.require(table.columns[at].is_filled(), problem, "name another").map(|()| at)
        };
        let content = content.iter().map(|name| named(name, "<option content>")).collect::<Result<Vec<_>>>()?;
        Ok(Self::new(table, &content, label.map(|name| named(name, "<option label>")).transpose()?))
    }

    fn new(table: &AuditedTable, content: &[usize], label: Option<usize>) -> Self {
        let columns = &table.columns;
        let by_name = |names: &[&str]| {
            let nested = |name: &&str| columns.iter().position(|one| one.ends_as(&[name]) && one.is_filled());
            table.position(names, TextColumn::is_filled).or_else(|| names.iter().find_map(nested))
        };
        let label = label.or_else(|| by_name(&ANSWER)).filter(|at| !content.contains(at));
        let free = || (0..columns.len()).filter(|at| Some(*at) != label && !columns[*at].is(&ANSWER));
        let prose: Vec<usize> = free().filter(|at| is_prose(&columns[*at])).collect();
        let placeholders: Vec<_> = prose.iter().filter_map(|at| Some((*at, placeholder(&columns[*at])?))).collect();

        // One of our pages has a `text` too, most of which is its template's.
        let of_page = || by_name(&[FIELDS]).filter(|_| table.column(&["template"]).is_some());
        let named =
            content.first().copied().or_else(of_page).or_else(|| by_name(&TEXT).filter(|at| Some(*at) != label));
        let merit = |at: &usize| (placeholders.iter().all(|(other, _)| other != at), columns[*at].text.bytes());
        let text = named.or_else(|| prose.iter().copied().max_by_key(merit));
        let others = || free().filter(|at| Some(*at) != text);
        let other_prose: Vec<usize> = prose.iter().copied().filter(|at| Some(*at) != text).collect();
        let context = match (content, named, text) {
            ([_, rest @ ..], ..) => rest.to_vec(),
            (_, Some(_), _) => others().filter(|at| is_context(&columns[*at])).collect(),
            // No name says which column is the text, so all the sentences count.
            (_, _, Some(_)) => others().filter(|at| is_context(&columns[*at]) || other_prose.contains(at)).collect(),
            _ => (0..columns.len()).filter(|at| !columns[*at].is(&BOOKKEEPING)).collect(),
        };
        Self { text, context, other_prose, label, placeholders }
    }
}

impl AuditedTable {
    /// The column that holds what a row says.
    pub fn main_text(&self) -> Option<&TextColumn> {
        self.roles.text.map(|at| &self.columns[at])
    }

    /// The column of answers or labels.
    pub fn labels(&self) -> Option<&TextColumn> {
        self.roles.label.map(|at| &self.columns[at])
    }

    /// Whether its rows are pages, whose text is the values of their fields.
    pub(super) fn is_of_pages(&self) -> bool {
        self.main_text().is_some_and(|text| text.name == FIELDS)
    }
}

fn is_context(column: &TextColumn) -> bool {
    // The options of a multiple-choice question, and the second text of a pair.
    let numbered = regex!(
        r"^([a-e]|(option|opt|choice|ending|sol|answer)[a-j\d]|(sentence|text|question)[12ab]|(choices|options).+)$"
    );
    let is_other_text = column.ends_as(&TEXT) && !column.ends_as(&CLAIMS);
    let is_inside_context = column.name.split_once('.').is_some_and(|(outer, _)| CONTEXT.contains(&outer));
    column.ends_as(&CONTEXT) || is_other_text || is_inside_context || numbered.is_match(&ascii_key(&column.name))
}

/// Cells from all parts of a column.
fn sample(column: &TextColumn) -> impl Iterator<Item = &str> + Clone {
    let rows = column.text.len();
    // An odd step that is no multiple of 3 or 5 is not in phase with rows that take turns.
    let step = (rows.div_ceil(SAMPLED_CELLS)..).find(|step| [2, 3, 5].iter().all(|turn| step % turn != 0));
    (0..rows).step_by(step.unwrap_or(1)).map(|row| column.cell(row))
}

/// Whether it is in sentences. A character of a script without spaces counts as a word.
fn is_prose(column: &TextColumn) -> bool {
    let words = sample(column).flat_map(str::bytes).filter(|byte| *byte == b' ' || *byte > 0xE0).count();
    column.is_filled() && !column.is(IMAGES.headers) && words >= WORDS_OF_PROSE * sample(column).count()
}

/// The short text that fills many cells of a column whose other cells nearly all differ.
fn placeholder(column: &TextColumn) -> Option<String> {
    let uses = counts(sample(column).filter(|cell| !cell.is_empty()));
    let (filled, (text, count)) = (uses.values().sum::<usize>(), uses.iter().max_by_key(|(_, count)| **count)?);
    let is_common = *count >= PLACEHOLDER_CELLS && *count as f64 >= PLACEHOLDER_SHARE * filled as f64;
    let do_others_differ = uses.len() > PLACEHOLDER_CELLS && 2 * uses.len() > filled - count;
    let is_short = text.split_whitespace().count() <= PLACEHOLDER_WORDS && text.len() < 40;
    (is_common && do_others_differ && is_short).then(|| (*text).to_owned())
}
