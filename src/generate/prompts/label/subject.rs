//! The kind of an English subject, such as a person or an organisation.

use super::cues::{self, Hit};
use super::taxonomy::Subject;
use super::{Label, LabelKind, Taxonomy};
use crate::base::text::regex;
use crate::generate::prompts::english::{is_given_name, is_title};
use crate::generate::prompts::speaker;

impl Taxonomy {
    /// `None` for a name of no known kind, which may be a person's, a company's or a place's.
    pub(super) fn subject_of(&self, who: &str, claimant: Option<&str>) -> Option<Label> {
        let label = |subject: &Subject, by, evidence| Label::new(LabelKind::Subject, &subject.name, by, evidence);
        // "Bank of America" is a cue as a whole, and "the bank of the river" is not.
        let head = head(who);
        let whole = self.subject_cues.find(who.trim_start_matches("the ")).into_iter().filter(|hit| hit.whole);
        let whole = whole.min_by_key(|hit| (!hit.exact, *hit.meaning));
        if let Some(hit) = whole.or_else(|| self.deciding_cue(head)) {
            return Some(label(&self.subjects[*hit.meaning], "text", vec![hit.words]));
        }
        let Some(name) = regex!(r"(?:^| )((?:\p{Lu}[\p{L}.'’-]* ?)+)$").captures(head) else {
            let default = self.subjects.iter().find(|subject| subject.default)?;
            return Some(label(default, "default", Vec::new()));
        };
        let (name, words) = (&name[1], name[1].split(' ').collect::<Vec<_>>());
        let is_speaker = claimant.and_then(speaker::person).is_some_and(|speaker| speaker == name);
        let has_article = regex!(r"(?i)^(?:the|an?) ").is_match(head);
        let has_given_name = (2..=4).contains(&words.len()) && is_given_name(words[0]) && !has_article;
        let person = self.subjects.iter().find(|subject| subject.names && (is_speaker || has_given_name))?;
        Some(label(person, "name", vec![name.to_owned()]))
    }

    /// The last cue that ends `head`, where English puts the noun, or that introduces a name, as in "Senator Ida Quill".
    /// In "Texas clinics" and "Trump Tower" the cue only describes another noun.
    fn deciding_cue(&self, head: &str) -> Option<Hit<'_, usize>> {
        let words: Vec<&str> = cues::split(head).collect();
        let decides = |hit: &Hit<'_, usize>| {
            let (last, rest) = (words[hit.end - 1], &words[hit.end..]);
            let is_last = rest.iter().all(|word| ["s", "Jr", "Sr", "II", "III", "Inc"].contains(word));
            let introduces = (is_title(last) || last.starts_with(char::is_lowercase))
                && rest.iter().all(|word| word.starts_with(char::is_uppercase));
            is_last || introduces
        };
        let hits = self.subject_cues.find(head).into_iter().filter(decides);
        hits.min_by_key(|hit| (std::cmp::Reverse(hit.end), !hit.exact, *hit.meaning))
    }
}

/// The words of a subject up to its main noun: "Ohio's voters" in "half of Ohio's voters in 2020".
fn head(who: &str) -> &str {
    let share = regex!(
        r"(?i)^(?:\S+ ){0,3}?(?:percent|%|\S*\d%?|half|thirds?|quarters?|most|many|some|all|none|one|two|three|four|five|six|seven|eight|nine|majority|dozens|hundreds|thousands|millions) (?:out of|of|in) "
    );
    let whole = share.find(who).map_or(who, |found| &who[found.end()..]);
    regex!(r", | \(| (?:of|in|at|from|for|with|on|across|under|about) ").split(whole).next().unwrap_or(whole)
}
