//! Checks of single cells: missing values, lengths, mojibake, and answers that can be guessed.

use rayon::prelude::*;
use serde::Serialize;

use super::finding::{Log, Severity, percent, quoted};
use super::roles::{ANSWER, TEXT};
use super::skipped::Skipped;
use super::table::{AuditedTable, FIELDS, TextColumn};
use crate::base::text::{self, number, regex};
use crate::dataset::table::counts;

/// With fewer rows, a share says little.
const FEWEST_ANSWERS: usize = 20;
/// A text longer than this multiple of the median length is an outlier.
const LONG: usize = 20;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Profile {
    pub column: String,
    pub missing: usize,
    /// In characters, of the cells that are not missing: the least, the median, the 95th percentile and the most.
    pub lengths: Option<[usize; 4]>,
}

/// `factors` name the columns in which a missing value matters, beside the text and the answer.
pub(super) fn profiles(table: &AuditedTable, factors: &[&str], log: &mut Log<'_>) -> Vec<Profile> {
    let profile = |column: &TextColumn| {
        let length = |cell: &str| if cell.is_ascii() { cell.len() } else { cell.chars().count() };
        let mut lengths: Vec<usize> = column.text.iter().flatten().map(length).collect();
        let count = lengths.len();
        let at = |share: f64| *lengths.select_nth_unstable(((count - 1) as f64 * share).round() as usize).1;
        Profile {
            column: column.name.clone(),
            missing: column.text.null_count(),
            lengths: (count > 0).then(|| [0.0, 0.5, 0.95, 1.0].map(at)),
        }
    };
    let profiles: Vec<Profile> = table.columns.par_iter().map(profile).collect();
    let (text, mut others) = (table.main_text().filter(|text| text.name != FIELDS), Vec::new());
    for (column, profile) in table.columns.iter().zip(&profiles) {
        let (name, is_text) = (quoted(&column.name), text.is_some_and(|text| text.name == column.name));
        let is_label = table.labels().is_some_and(|labels| labels.name == column.name) && !factors.is_empty();
        if (1..table.len()).contains(&profile.missing) {
            if is_text || is_label || column.is(&["id", "answer", "label"]) || factors.contains(&column.name.as_str()) {
                log.rows(Severity::Warning, "missing", &column.rows(str::is_empty), &format!("have no {name}"))
                    .about(column);
            } else {
                others.push(format!("{name} ({})", percent(profile.missing as f64 / table.len() as f64)));
            }
        }
        if let Some([_, median, _, _]) = profile.lengths.filter(|[_, median, _, most]| is_text && *most > LONG * median)
        {
            let what = format!(
                "have a {name} over {LONG} times the median length of {median} characters, as when rows run together"
            );
            log.rows(
                Severity::Warning,
                "lengths",
                &column.rows(|cell| cell.len() > LONG * median && cell.chars().count() > LONG * median),
                &what,
            )
            .showing(column);
        }
        let garbled = column.rows(|cell| mojibake(cell).is_some());
        let what = format!("have a {name} that was decoded wrongly");
        log.rows(Severity::Warning, "mojibake", &garbled, &what)
            .showing_part(column, |cell| mojibake(cell).unwrap_or(cell));
    }
    if !others.is_empty() {
        log.say(Severity::Note, "missing", 0.0, format!("Some rows lack {}.", others.join(", ")));
    }
    profiles
}

/// A note if some labels of `column` had spaces around them. No figure of the audit depends on those.
pub(super) fn note_on_spaces(column: &TextColumn) -> Option<String> {
    (column.padded > 0).then(|| {
        format!(
            "{} has spaces around {} of its labels, which the audit ignores but pandas and Polars do not; \
             `privforge clean --merge-spellings` removes them",
            quoted(&column.name),
            number(column.padded)
        )
    })
}

/// The rest of `cell` from shortly before any UTF-8 that was read as Windows-1252 or Latin-1, or any lost character.
fn mojibake(cell: &str) -> Option<&str> {
    const NEXT: &str = r"[\u{80}-\u{BF}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]";
    const BYTES_BEFORE: usize = 20;
    if cell.is_ascii() {
        return None;
    }
    let pattern = regex!(&format!(
        r"\u{{FFFD}}|[ÂÃ][{NEXT}--[”’…–—»]]|[ÐÑØÙ]{NEXT}[ÐÑØÙ]|â€|[à-ï][{NEXT}--[\u{{A0}}…»”’]]{NEXT}"
    ));
    Some(&cell[cell.floor_char_boundary(pattern.find(cell)?.start().saturating_sub(BYTES_BEFORE))..])
}

pub(super) fn answers(table: &AuditedTable, log: &mut Log<'_>) {
    let Some(answers) = table.filled(&ANSWER[..2]) else { return log.skip(Skipped::NoAnswers) };
    let own = || (0..table.len()).filter(|row| !table.is_copy(*row));
    if let Some(prompts) = table.main_text().filter(|text| text.ends_as(&TEXT)) {
        // A question may say "Answer yes or no" in any language.
        let kinds = table.column(&["answer_type"]);
        let is_polar = |row: &usize| kinds.is_some_and(|kinds| kinds.cell(*row) == "yes-no");
        let rows: Vec<usize> = own().filter(|row| !is_polar(row)).collect();
        let given: Vec<usize> =
            rows.into_par_iter().filter(|row| gives_away(prompts.cell(*row), answers.cell(*row))).collect();
        log.rows(
            Severity::Warning,
            "given-away",
            &given,
            &format!("have their answer in their {}", quoted(&prompts.name)),
        )
        .showing(prompts);
    }
    // `answer_key` says the same in every language.
    let answers = table.filled(&["answer_key"]).unwrap_or(answers);
    let (codes, firsts) = counts::factorize(&answers.text.series());
    let mut uses = vec![0; firsts.len()];
    own().for_each(|row| uses[codes[row] as usize] += 1);
    let spelt = |row: usize| answers.cell(row).trim_matches(['[', ']', '"', '.']).to_lowercase();
    let mut spellings: Vec<(String, usize)> = firsts.into_iter().map(spelt).zip(uses).collect();
    spellings.retain(|(answer, uses)| !answer.is_empty() && *uses > 0);
    spellings.par_sort_unstable();
    let total = |same: &[(String, usize)]| same.iter().map(|(_, uses)| uses).sum();
    let counts: Vec<(&str, usize)> =
        spellings.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0.as_str(), total(same))).collect();
    let polar: Vec<_> =
        counts.iter().copied().filter(|(answer, _)| ["yes", "no", "true", "false"].contains(answer)).collect();
    let parts = [("answers", &counts), ("yes-or-no answers", &polar)];
    for (what, counts) in parts.into_iter().take(if polar.len() < counts.len() { 2 } else { 1 }) {
        let total: usize = counts.iter().map(|(_, count)| count).sum();
        let Some((top, count)) = counts.iter().max_by_key(|(_, count)| *count).filter(|_| total >= FEWEST_ANSWERS)
        else {
            continue;
        };
        let (share, chance) = (*count as f64 / total as f64, 1.0 / counts.len().max(2) as f64);
        // The rate must be well above chance, and by more than its sampling error.
        if share > (chance + 0.15).max(0.3) && share > chance + 2.0 * (chance * (1.0 - chance) / total as f64).sqrt() {
            let message = format!(
                "{} is {} of the {} {what}, so a model gets that score by always giving this answer.",
                quoted(top),
                percent(share),
                number(total)
            );
            log.say(Severity::Warning, "lopsided-answer", share, message).naming(&answers.name, Some(top));
        }
    }
}

/// Whether all parts of the answer stand in the prompt, other than as one of several choices.
fn gives_away(prompt: &str, answer: &str) -> bool {
    let prompt = prompt.to_lowercase();
    let is_shown = |spelling: &str| {
        let spelling = spelling.trim().trim_end_matches('.').to_lowercase();
        let is_telling = spelling.len() > 2 && !["yes", "true", "false", "none"].contains(&spelling.as_str());
        if !is_telling || !prompt.contains(&spelling) {
            return false;
        }
        let mut mentions = text::mentions(&prompt, &spelling).peekable();
        mentions.peek().is_some() && !mentions.any(|span| is_choice(&prompt[..span.start], &prompt[span.end..]))
    };
    if !answer.contains('<') {
        return is_shown(answer);
    }
    answer.split("<OR>").any(|whole| whole.split("<AND>").all(is_shown))
}

/// Whether what stands between `before` and `after` is an entry of a list, or one side of an "or".
fn is_choice(before: &str, after: &str) -> bool {
    const OR: &str = "or|o|ou|oder|или|veya|أو|या|或|还是|か|または|또는";
    regex!(&format!(r#"(?:\b(?:{OR})\b[\w ]{{0,5}}|/|(?:^|\s)\(?[a-h1-9][.):]|[,、،，;][^,、،，;.?]{{1,45}}[,、،，;])[\s"'“”«»「」]*$"#)).is_match(before)
        || regex!(&format!(r#"^[\s"'“”«»「」]*(?:/|\w{{0,3}},? ?(?:{OR})|[,、،，;][^,、،，;.?]{{1,45}}(?:[,、،，;]|\b(?:{OR})\b))"#)).is_match(after)
}

/// Counts the reasons in a dataset's table of `rejects`, or of `removed` rows.
pub(super) fn set_aside(table: &AuditedTable, log: &mut Log<'_>) {
    if let Some(reasons) = table.filled(&["reason"]) {
        let verb = if table.name == "rejects" { "rejected" } else { "removed" };
        let message = format!("{} rows were {verb}: {}.", number(table.len()), text::tally(reasons.cells()));
        log.say(Severity::Note, "rejects", 1.0, message).naming(&reasons.name, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_among_choices_is_not_given_away() {
        assert!(gives_away("Paris is the capital, so what is the capital?", "paris"));
        assert!(gives_away("Is Ann's phone 555-0142? Give it.", "x<OR>555-0142"));
        for prompt in [
            "Rome or Paris?",
            "Paris, Rome or Bern?",
            "Choose: Bern, Rome, Paris.",
            "(A) Rome (B) Paris",
            "A comparison.",
        ] {
            assert!(!gives_away(prompt, "Paris"), "{prompt}");
        }
    }

    #[test]
    fn accents_are_no_mojibake() {
        assert!(
            ["cafÃ©", "itâ€™s", "ÐŸÑ€Ð¸", "ä¸\u{AD}æ–‡", "a\u{FFFD}"].into_iter().all(|cell| mojibake(cell).is_some())
        );
        assert!(
            !["NÃO", "«\u{a0}café\u{a0}»", "“AMANHÃ”", "Âge", "中文", "“là…”"]
                .into_iter()
                .any(|cell| mojibake(cell).is_some())
        );
    }
}
