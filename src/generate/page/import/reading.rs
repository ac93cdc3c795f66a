//! Reads one text of a form, such as a tooltip or a printed label, with the vocabulary and perhaps a glossary.

use regex::Regex;

use super::glossary::Glossary;
use super::vocabulary::{BoxRule, TextRule, Topic, Vocabulary, WholeWords};
use crate::base::text::{self, regex};
use crate::generate::page::overlay::APPLICANT;

/// In words. A longer clause is prose, which may mention a value or a person without asking for it.
const LONGEST_LABEL: usize = 9;
const LONGEST_HEADING: usize = 14;
const LONGEST_BRACKET: usize = 6;
/// In words, the longest clause that narrows the one before it, as "County" does after "Mailing address".
const LONGEST_QUALIFIER: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DateUnit {
    Day,
    Month,
    Year,
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub rule: &'a TextRule,
    /// Whether the rule accounts for all the words.
    pub is_exact: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Asks(Request<'a>),
    /// It asks for something that only looks like a value of ours, such as a former name.
    Skipped,
    /// It has this many words that no rule knows.
    Unknown(usize),
    /// It has nothing but filler, a person or the units of a date.
    Silent,
}

pub(super) struct Reading<'a> {
    pub meaning: Meaning<'a>,
    pub owner: Option<String>,
    /// The one part of a date that it asks for.
    pub unit: Option<DateUnit>,
}

impl Reading<'_> {
    pub fn is_silent(&self) -> bool {
        matches!(self.meaning, Meaning::Silent)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub vocabulary: &'a Vocabulary,
    pub glossary: Option<&'a Glossary>,
}

impl<'a> Reader<'a> {
    /// A printed label starts with what it asks for, and goes on with advice.
    pub fn read_label(&self, text: &str) -> Reading<'a> {
        self.read(text, false)
    }

    /// A tooltip often runs from headings down to what it asks for, as in "Your address. 5. Enter the city".
    pub fn read_tooltip(&self, text: &str) -> Reading<'a> {
        self.read(text, true)
    }

    /// Whether `label` says something that the vocabulary knows.
    pub fn knows(&self, label: &str) -> bool {
        let reading = self.read_label(label);
        matches!(reading.meaning, Meaning::Asks(_) | Meaning::Skipped) || reading.unit.is_some()
    }

    fn read(&self, text: &str, is_last_best: bool) -> Reading<'a> {
        let texts = self.open_clauses(text);
        let clauses: Vec<Reading<'a>> = texts.iter().map(|clause| self.read_clause(clause)).collect();
        let is_order = |at: usize| starts_with(&self.vocabulary.orders, &self.words(&without_brackets(&texts[at])));
        let requests = clauses.iter().enumerate().filter_map(|(at, clause)| match clause.meaning {
            Meaning::Asks(request) => Some((at, request)),
            _ => None,
        });
        let requests: Vec<(usize, Request<'a>)> = requests.collect();
        let is_refined = |Request { rule, .. }: &Request<'_>| {
            rule.weak && requests.iter().any(|(_, other)| !other.rule.weak && other.rule.agrees_with(rule))
        };
        let best = requests.iter().filter(|(_, request)| !is_refined(request)).max_by_key(|(at, request)| {
            (is_order(*at) && is_last_best, request.is_exact, if is_last_best { *at } else { texts.len() - at })
        });
        let is_skipped = |at: &usize| matches!(clauses[*at].meaning, Meaning::Skipped);
        let owner_up_to = |end: usize| clauses[..end].iter().rev().find_map(|clause| clause.owner.clone());
        let mut lone_units = clauses.iter().filter(|clause| clause.is_silent()).filter_map(|clause| clause.unit);
        let lone_unit = lone_units.next().filter(|_| lone_units.next().is_none());

        let Some(&(at, mut request)) = best else {
            let unknown =
                clauses.iter().map(|one| if let Meaning::Unknown(words) = one.meaning { words } else { 0 }).sum();
            let meaning = match unknown {
                _ if (0..clauses.len()).any(|at| is_skipped(&at)) => Meaning::Skipped,
                0 => Meaning::Silent,
                words => Meaning::Unknown(words),
            };
            return Reading { meaning, owner: owner_up_to(clauses.len()), unit: lone_unit };
        };
        let is_qualifier = |at: &usize| self.words(&texts[*at]).split(' ').count() <= LONGEST_QUALIFIER;
        let mut meaning = None;
        if (0..at).filter(is_skipped).any(|before| self.is_about(&texts[before], request.rule))
            || (at + 1..clauses.len()).filter(is_skipped).any(|after| is_qualifier(&after))
        {
            meaning = Some(Meaning::Skipped);
        }
        // What follows may be the real request, of which this was only the heading.
        let narrows = |after: usize| {
            matches!(clauses[after].meaning, Meaning::Unknown(_)) && (is_qualifier(&after) || is_order(after))
        };
        if is_last_best && !is_order(at) && (at + 1..clauses.len()).any(narrows) {
            request.is_exact = false;
            meaning = meaning.or(request.rule.weak.then_some(Meaning::Unknown(2)));
        }
        let owner_after = || clauses.get(at + 1).filter(|next| next.is_silent())?.owner.clone();
        Reading {
            meaning: meaning.unwrap_or(Meaning::Asks(request)),
            owner: owner_up_to(at + 1).or_else(owner_after),
            unit: clauses[at].unit.or(lone_unit),
        }
    }

    fn read_clause(&self, clause: &str) -> Reading<'a> {
        // After "Social security number:", a tooltip's "first 3" and "last 4" are no names.
        let clause = &regex!(r"(?i)^(first|middle|last) [2-4]\W*$").replace(clause, "");
        // "First name (or entity name)" asks a person for the first name.
        let without_alternative = regex!(r"(?i)\(or [^)]* name\)").replace(clause, "");
        let (whole, bare) = (self.words(&without_alternative), self.words(&without_brackets(clause)));
        let is_short = |words: &str, most: usize| words.split(' ').count() <= most;
        let is_skipped = |words: &str, most| is_short(words, most) && self.vocabulary.skip.0.is_match(words);
        let unit = match self.units(&whole)[..] {
            [only] => Some(only),
            _ => None,
        };
        let without_units =
            |words: &str| self.unit_cues().iter().fold(words.to_owned(), |words, (_, cue)| without(&words, &cue.0));
        // What is in brackets may sharpen a label, as in "Name (last, first)", but does not make one.
        let attempts = [(&whole, 0), (&bare, LONGEST_LABEL)].into_iter().flat_map(|(words, short)| {
            let as_date = self.request(&without_units(words), short).filter(|one| one.rule.topic() == Topic::Date);
            [self.request(words, short).map(|one| (one, None)), as_date.map(|one| (one, unit))]
        });
        let without_advice = || {
            let advice = self.vocabulary.cues.advice.0.find(&bare)?;
            let request = self.request(&bare[..advice.start()], 0).filter(|request| request.is_exact)?;
            Some((request, None))
        };
        let best = attempts.flatten().min_by_key(|(request, _)| !request.is_exact).or_else(without_advice);
        let named = self
            .owner(&without_brackets(clause))
            .or_else(|| self.owner(clause).filter(|_| is_short(&whole, LONGEST_LABEL)));
        let left_over = self.without_owners(&without(&without_units(&whole), &self.vocabulary.filler.0));
        let unknown = left_over.split(' ').filter(|word| word.chars().count() > 2).count();
        let has_skipped_bracket = regex!(r"\([^)]*\)")
            .find_iter(clause)
            .any(|found| is_skipped(&self.words(found.as_str()), LONGEST_BRACKET));
        let (meaning, unit) = match best {
            _ if is_skipped(&bare, 2 * LONGEST_HEADING) || is_skipped(&whole, LONGEST_LABEL) || has_skipped_bracket => {
                (Meaning::Skipped, None)
            }
            // "Phone of the deceased" is somebody's whom the vocabulary does not know.
            Some((request, _)) if !request.is_exact && named.is_none() && has_possessor(&bare, request.rule) => {
                (Meaning::Unknown(unknown), None)
            }
            Some((request, unit)) => (Meaning::Asks(request), unit),
            None if unknown == 0 => (Meaning::Silent, unit),
            None => (Meaning::Unknown(unknown), None),
        };
        let is_prose = !is_short(&bare, LONGEST_HEADING) && !matches!(meaning, Meaning::Asks(_));
        Reading { meaning, owner: named.filter(|_| !is_prose), unit }
    }

    /// A match counts at the start of `words`, or anywhere if there are no more than `short` of them.
    fn request(&self, words: &str, short: usize) -> Option<Request<'a>> {
        let plain = without(words, &self.vocabulary.filler.0);
        // "Preparer's business name" needs its second person to mean anything.
        let named = self.vocabulary.owners.values().filter_map(|owner| owner.0.find(&plain));
        let first_named = named.min_by_key(|found| found.start()).map_or(0..0, |found| found.range());
        let without_first = text::squeeze(&[&plain[..first_named.start], &plain[first_named.end..]].concat());
        let ownerless = self.without_owners(&plain);
        let first_match = |words: &str| {
            let words = said_once(words);
            self.vocabulary.text.iter().find_map(|rule| {
                let found = rule.r#match.0.find(words)?;
                let counts = found.start() == 0 || words.split(' ').count() <= short;
                counts.then_some(Request { rule, is_exact: found.len() == words.len() })
            })
        };
        [plain, without_first, ownerless]
            .iter()
            .filter_map(|words| first_match(words))
            .min_by_key(|request| !request.is_exact)
    }

    /// Whether some words of `text` would ask for `rule` by themselves, as "name" does in "Name of vessel".
    pub fn mentions(&self, text: &str, rule: &TextRule) -> bool {
        let words = without(&self.words(text), &self.vocabulary.filler.0);
        let words: Vec<&str> = words.split(' ').collect();
        let mut stretches = (1..=2).flat_map(|length| words.windows(length));
        words.len() <= LONGEST_LABEL && stretches.any(|stretch| rule.r#match.0.is_match(&stretch.join(" ")))
    }

    /// Whether `text`, which is skipped, holds for `rule`. "Former address" does for a city, and not for a phone.
    pub fn is_about(&self, text: &str, rule: &TextRule) -> bool {
        let (words, cues) = (self.words(text), &self.vocabulary.cues);
        match (cues.name.0.is_match(&words), cues.place.0.is_match(&words)) {
            (false, false) => !rule.signature && words.split(' ').count() <= LONGEST_QUALIFIER + 1,
            (name, place) => (name && rule.topic() == Topic::Name) || (place && rule.topic() == Topic::Place),
        }
    }

    fn without_owners(&self, words: &str) -> String {
        self.vocabulary.owners.values().fold(words.to_owned(), |words, owner| without(&words, &owner.0))
    }

    /// Whoever `text` names first. "Parent 2" is `parent-2`, and "Applicant's mother" is `mother`.
    pub fn owner(&self, text: &str) -> Option<String> {
        let numbered = self.numbered_words(text);
        let words = without(&numbered, &self.vocabulary.filler.0);
        let found = self.vocabulary.owners.iter().filter_map(|(role, pattern)| Some((pattern.0.find(&words)?, role)));
        let mut named: Vec<_> = found.collect();
        named.sort_by_key(|(found, _)| (found.start(), std::cmp::Reverse(found.end())));
        let offers_choice = text.contains('/') || self.vocabulary.cues.either.0.is_match(&numbered);
        let first_end = named.first()?.0.end();
        let other = named.iter().find(|(found, role)| *role != APPLICANT && found.start() >= first_end);
        let (found, role) = other.filter(|_| named[0].1 == APPLICANT && !offers_choice).or(named.first())?;
        let number = regex!(r"^ ([2-9])( |$)").captures(&words[found.end()..]);
        Some(number.map_or_else(|| (*role).clone(), |number| format!("{role}-{}", &number[1])))
    }

    /// The last person that a tooltip's headings name.
    pub fn owner_in_tooltip(&self, tooltip: &str) -> Option<String> {
        let clauses = self.open_clauses(tooltip);
        clauses
            .iter()
            .take(clauses.len().saturating_sub(1).max(1))
            .rev()
            .find_map(|clause| self.read_clause(clause).owner)
    }

    /// Whether `text` is a heading such as "Spouse information".
    pub fn is_only_an_owner(&self, text: &str) -> bool {
        let plain = without(&self.words(&without_brackets(text)), &self.vocabulary.filler.0);
        let rest = without(&self.without_owners(&plain), &self.vocabulary.cues.details.0);
        rest.is_empty() && self.owner(text).is_some()
    }

    pub fn starts_section(&self, text: &str) -> bool {
        let words = self.numbered_words(text);
        let cue = self.vocabulary.cues.section.0.find(&words).filter(|found| found.start() == 0);
        cue.is_some_and(|cue| regex!(r"^ (\d+|[ivx]+|[a-h])\b").is_match(&words[cue.end()..]))
    }

    /// A heading without the instructions that follow it.
    pub fn heading_part(&self, text: &str) -> String {
        let clauses = self.clauses(&without_brackets(text));
        let has_words = |clause: &String| {
            without(&self.words(clause), &self.vocabulary.cues.section.0).split(' ').any(|word| word.len() > 3)
        };
        text::squeeze(&clauses[..=clauses.iter().position(has_words).unwrap_or(0)].concat())
    }

    /// Whether `text` has one of the words of `cue`.
    pub fn has(&self, cue: &WholeWords, text: &str) -> bool {
        cue.0.is_match(&self.words(text))
    }

    /// Whether `text` has no words but those of `cue`.
    pub fn is_only(&self, cue: &WholeWords, text: &str) -> bool {
        self.has(cue, text) && without(&self.words(text), &cue.0).is_empty()
    }

    fn unit_cues(&self) -> [(DateUnit, &'a WholeWords); 3] {
        let cues = &self.vocabulary.cues;
        [(DateUnit::Day, &cues.day), (DateUnit::Month, &cues.month), (DateUnit::Year, &cues.year)]
    }

    /// The units of a date in the order that `words` last has them.
    pub fn units(&self, words: &str) -> Vec<DateUnit> {
        let words = regex!("(?:mm|dd|yyyy|yy){2,3}").replace_all(words, |glued: &regex::Captures<'_>| {
            regex!("mm|dd|y+").replace_all(&glued[0], " $0 ").into_owned()
        });
        let found = self
            .unit_cues()
            .into_iter()
            .filter_map(|(unit, cue)| Some((cue.0.find_iter(&words).last()?.start(), unit)));
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|(start, _)| *start);
        found.into_iter().map(|(_, unit)| unit).collect()
    }

    /// What ticks a box that has this `label`, after this `question`. `None` if its clauses disagree.
    pub fn tick(&self, label: &str, question: &str) -> Option<String> {
        let first = |rules: &[BoxRule], text: &str| {
            rules.iter().find(|rule| rule.r#match.0.is_match(text)).map(|rule| rule.tick.clone())
        };
        let tick = |label: String| match label.as_str() {
            "yes" | "no" => first(&self.vocabulary.question, &self.words(question)).and_then(|key| {
                if key.contains('=') { (label == "yes").then_some(key) } else { Some(format!("{key}={label}")) }
            }),
            _ => first(&self.vocabulary.r#box, &label),
        };
        let clauses = self.clauses(&without_brackets(label));
        let mut ticks: Vec<String> = clauses.iter().filter_map(|clause| tick(self.words(clause))).collect();
        ticks.dedup();
        ticks.pop().filter(|_| ticks.is_empty())
    }

    /// The clauses after the last that closes a part of the form, as "End of office use" does.
    fn open_clauses(&self, text: &str) -> Vec<String> {
        let mut clauses = self.clauses(text);
        let closes = |clause: &String| self.has(&self.vocabulary.cues.closing, clause);
        let start = clauses.iter().rposition(closes).map_or(0, |at| at + 1);
        clauses.split_off(start)
    }

    /// Splits at the ends of sentences, but not inside brackets or after an abbreviation. The letter of an item, as in
    /// "5. D. Enter" or "(a) Name", is left out.
    fn clauses(&self, text: &str) -> Vec<String> {
        let item = regex!(r"^(\d*\.?\(?[a-tA-T][.)] )+(\w\w)");
        let known =
            || self.vocabulary.abbreviations.iter().chain(self.glossary.iter().flat_map(|own| &own.abbreviations));
        let is_abbreviation = |stem: &str| {
            (stem.len() == 1 && stem.starts_with(char::is_alphabetic))
                || known().any(|known| *known == stem.to_lowercase())
        };
        let (mut clauses, mut depth) = (vec![String::new()], 0i32);
        for word in text.split_whitespace() {
            let last = clauses.len() - 1;
            clauses[last] += &format!("{word} ");
            depth += word.matches('(').count() as i32 - word.matches(')').count() as i32;
            let stem =
                word.trim_end_matches(',').strip_suffix('.').and_then(|stem| stem.rsplit(['.', '/', '-']).next());
            if depth <= 0 && (word.ends_with([':', ';', '?']) || stem.is_some_and(|stem| !is_abbreviation(stem))) {
                clauses.push(String::new());
            }
        }
        if clauses.len() > 1 {
            clauses.pop_if(|last| last.is_empty());
        }
        clauses.iter().map(|clause| item.replace(clause, "$2").into_owned()).collect()
    }

    /// Lower-case English words and numbers: `txtFirstName2` is four.
    fn numbered_words(&self, text: &str) -> String {
        let hump = regex!(r"(\p{Ll})(\p{Lu})|(\p{Lu}{2})(\p{Lu}\p{Ll}{2})");
        let words = text::words(&hump.replace_all(text, "$1$3 $2$4"));
        let words = text::squeeze(&regex!(r"(\d+)(?:[a-z]\b)?").replace_all(&words, " $1 "));
        self.glossary.map(|glossary| glossary.translate(&words)).unwrap_or(words)
    }

    /// The same without the numbers.
    pub fn words(&self, text: &str) -> String {
        // Acrobat calls a second field "Address" `Address_2`, which is no second line.
        let words = self.numbered_words(&regex!(r"_\d+$").replace(text.trim_end(), ""));
        without(&regex!(r"\b(line|address|addr) 2\b").replace_all(&words, "$1 two"), regex!(r"\d+"))
    }
}

fn without(words: &str, pattern: &Regex) -> String {
    text::squeeze(&pattern.replace_all(words, " "))
}

fn without_brackets(text: &str) -> String {
    regex!(r"\([^)]*(\)|$)").replace_all(text, " ").into_owned()
}

fn starts_with(cue: &WholeWords, words: &str) -> bool {
    cue.0.find(words).is_some_and(|found| found.start() == 0)
}

/// A label in two languages says the same twice, once both are in English.
fn said_once(words: &str) -> &str {
    match words.split_at_checked(words.len() / 2) {
        Some((first, rest)) if rest.strip_prefix(' ') == Some(first) => first,
        _ => words,
    }
}

/// Whether `words` end by saying whose the value of `rule` is, in a word that the rule does not match.
fn has_possessor(words: &str, rule: &TextRule) -> bool {
    let possessor = regex!(r" of (?:the )?(\w+(?: \w+)?)$").captures(words);
    let is_of_the_rule = |noun: &str| rule.r#match.0.as_str().contains(noun);
    possessor.is_some_and(|found| !found[1].split(' ').all(is_of_the_rule))
}
