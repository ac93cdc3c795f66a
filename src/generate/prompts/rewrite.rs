//! Turns one English claim into its prompt and its question, or says why it makes no fair one.

use std::ops::RangeInclusive;

use super::english::words::SUBJECTS;
use super::english::{Clause, Sentence, Token};
use super::{Reason, Worded, Wording, attribution, punctuation, speaker};
use crate::base::text::regex;
use crate::generate::claims::Claim;

/// In characters. Both the cleaned claim and its prompt must lie within it.
pub(super) const LENGTH: RangeInclusive<usize> = 40..=190;

/// The claim without its attribution and stray punctuation, and with its speaker named.
pub(super) fn statement(claim: &Claim) -> Result<String, Reason> {
    let bare = attribution::remove(claim);
    let text = punctuation::mend(&bare.text);
    screen(&Sentence::new(&text), claim)?;
    speaker::name(&text, bare.reported, claim.claimant.as_deref())
}

pub(super) fn rewrite(claim: &Claim) -> Result<Worded, Reason> {
    let mut text = statement(claim)?;
    let sentence = Sentence::new(&text);
    let has_verb = sentence.tokens.iter().any(|token| token.is_auxiliary() || token.forms.past);
    refuse(capitals(&sentence) >= 1.0 && !has_verb, Reason::Headline)?;
    refuse(sentence.starts_with_verb(), Reason::UnnamedSubject)?;
    loop {
        let sentence = Sentence::new(&text);
        if sentence.starts_with_common_word() && sentence.tokens[0].is_capitalised() {
            text = sentence.edited(0..sentence.tokens.len(), |at, token| (at == 0).then(|| token.text.to_lowercase()));
            continue;
        }
        let clause = Clause::find(&sentence).ok_or(if capitals(&sentence) >= 0.75 {
            Reason::Headline
        } else {
            Reason::Fragment
        })?;
        let (start, tokens) = (clause.subject.start, &sentence.tokens);
        if start > 0
            && tokens[start].is_capitalised()
            && Sentence::new(sentence.slice(start..tokens.len())).starts_with_common_word()
            && !tokens[start + 1].is_capitalised()
        {
            text = sentence.edited(0..tokens.len(), |at, token| (at == start).then(|| token.text.to_lowercase()));
            continue;
        }
        match clause.excerpt() {
            Some((open, close)) => text = punctuation::mend(&sentence.without(|at, _| at == open || at == close)),
            None => {
                let mut worded = word(&clause)?;
                // Where words were left out, the pieces may not join into one sentence.
                worded.wording.question.take_if(|_| regex!(r"\w.*(?:\. ?\. ?\.|…).*\w").is_match(&claim.claim));
                return Ok(worded);
            }
        }
    }
}

fn refuse(holds: bool, reason: Reason) -> Result<(), Reason> {
    if holds { Err(reason) } else { Ok(()) }
}

/// The reasons for rejecting a claim that can be seen without parsing it.
fn screen(sentence: &Sentence<'_>, claim: &Claim) -> Result<(), Reason> {
    let text = sentence.text;
    let asks = sentence.tokens.last().is_some_and(|last| last.text == "?")
        || regex!(r"^(?:Did|Does|Is|Are|Was|Can|Could|Should|Would|Why|How) ").is_match(text);
    refuse(asks, Reason::Question)?;
    let denies = regex!(r"(?i)^\W*fact[ -]?check\b.*(?:\b(?:no|not|never|false|fake)\b|n['’]t)").is_match(&claim.claim);
    refuse(denies || debunks(text, claim.headline), Reason::Debunking)?;
    // "Said" is also a given name, and a family name without it may be taken for another person.
    let may_open_with_name = regex!(r"^Said (?:\p{Lu}\p{Ll}+ \p{Ll}|(?:al|el|bin|ben|ibn)\b)").is_match(&claim.claim);
    let is_no_name = sentence.starts_with_common_word() || sentence.tokens.first().is_some_and(Token::is_plural);
    refuse(may_open_with_name && !is_no_name, Reason::UnknownSpeaker)?;
    let is_cut_off =
        regex!(r"(?: (?:the|an?|and|or)|(?:ing|tion|ment) of)$").is_match(text) && !text.ends_with("thinking of");
    refuse(is_cut_off, Reason::Fragment)
}

/// The share of its longer words that have a capital; 0 if there are too few to tell.
fn capitals(sentence: &Sentence<'_>) -> f64 {
    let long: Vec<&Token<'_>> = sentence
        .tokens
        .iter()
        .filter(|token| token.text.len() > 3 && token.text.starts_with(char::is_alphabetic))
        .collect();
    if long.len() < 3 {
        0.0
    } else {
        long.iter().filter(|token| token.is_capitalised()).count() as f64 / long.len() as f64
    }
}

/// Whether it is the fact-checker's own finding, to which the verdict does not apply.
fn debunks(text: &str, is_headline: bool) -> bool {
    let opening = regex!(
        r"(?i)^(?:(?:no|nope|yes|sorry)[,:!] |fact-?check(?:ing)?\b|debunk|(?:false|fake|hoax|misleading|satire)\s*:|(?:there is |there['’]s )?no (?:evidence|proof|basis) (?:for|of|to support) (?:the |viral )?claim|(?:false|bogus|baseless|unfounded|misleading|unsupported|doctored|altered|edited|fabricated) (?:claim|post|stor|rumou?r|video|photo|image|quote|ad))"
    );
    let about_a_post = regex!(
        r"(?i)^(?:\S+ ){0,3}(?:posts?|videos?|photos?|images?|memes?|claims?|stor(?:y|ies)|articles?|headlines?|rumou?rs?) (?:falsely|wrongly|mislead|misrepresent|distort|misidentif|misquot|misinterpret|misstate|(?:makes?|spreads?|push(?:es)?) (?:a )?(?:false|bogus|baseless|unfounded|misleading)|do(?:es)?(?: not|n['’]t) show|(?:is|are) (?:false|fake|satire|miscaptioned|doctored|altered))"
    );
    let finding = regex!(
        r"(?i)\b(?:false|mislead|misrepresent|distort|twist|bogus|baseless|unfounded|unsupported|exaggerat|wrong|debunk|no evidence|spins?\b|fact-?check)"
    );
    let closing = regex!(
        r"(?i)(?:contrary to|despite) (?:\S+ ){0,2}(?:posts?|rumou?rs?|claims online)$|^(?:rumou?rs?|claims?) that .+ (?:is|are) (?:false|untrue|unfounded|baseless)$"
    );
    opening.is_match(text)
        || closing.is_match(text)
        || about_a_post.is_match(text)
        || (is_headline && finding.is_match(text))
}

fn word(clause: &Clause<'_>) -> Result<Worded, Reason> {
    let sentence = clause.sentence;
    refuse(sentence.is_several(), Reason::SeveralSentences)?;
    let from_subject = Sentence::new(sentence.slice(clause.subject.start..sentence.tokens.len()));
    refuse(!names_its_subject(clause) || from_subject.starts_with_verb(), Reason::UnnamedSubject)?;
    let (who, predicate) = (sentence.slice(clause.head()), clause.predicate());
    let prompt = format!("Why {who}{predicate}?");
    refuse(sentence.text.chars().count() < *LENGTH.start(), Reason::TooShort)?;
    refuse(prompt.chars().count() > *LENGTH.end(), Reason::TooLong)?;
    let wording = Wording {
        who: Some(who.to_owned()),
        what: Some(predicate.trim_start_matches([',', ':', ' ']).to_owned()),
        prompt: once_asked(&prompt),
        question: clause.question().as_deref().map(once_asked),
        media: Some(is_about_media(from_subject.text)),
        rewritten_by: super::BY_RULES.to_owned(),
    };
    Ok(Worded { statement: format!("{who}{predicate}"), wording })
}

/// Whether a statement says what a photo, a video or the like shows.
pub(super) fn is_about_media(statement: &str) -> bool {
    let media = regex!(
        r"(?i)^(?:\S+ ){0,5}?(?:photo|photograph|video|image|picture|pic|footage|clip|screenshot|screen shot|recording|audio|map|chart|graphic|meme|post)s?\b.{0,60}?\b(?:show(?:s|ed|ing)?|depict(?:s|ed)?|captur(?:es?|ed)|document(?:s|ed)|prov(?:es?|ed)|reveals?|features?|(?:is|are) (?:of|from|real|authentic|genuine))\b"
    );
    media.is_match(statement)
}

/// A quotation that ends in a question mark needs no second one.
fn once_asked(text: &str) -> String {
    regex!(r#"\?(["”'’])\?$"#).replace(text, "$1?").into_owned()
}

/// "We" or "this" means nothing to a model that does not see the speaker.
fn names_its_subject(clause: &Clause<'_>) -> bool {
    let sentence = clause.sentence;
    let (subject, rest) =
        (&sentence.tokens[clause.head()], sentence.slice(clause.subject.start..sentence.tokens.len()));
    let stands_for_nothing = regex!(r"(?i)^it (?:\w+ ){0,2}?(?:(?:il)?legal|(?:im)?possible|easier|harder|cheaper|unsafe|safe|dangerous|a (?:crime|felony)|against the law|costs?|takes?)\b").is_match(rest);
    let first = &subject[0];
    let pointing = subject.len() == 1
        && !first.is_capitalised()
        && first.is(&[
            "this", "that", "these", "those", "both", "some", "many", "most", "all", "one", "here", "who", "which",
        ]);
    let part_of_unnamed = subject.len() <= 5
        && subject[subject.len() - 1].is(&["them", "it", "you", "these", "those", "that"])
        && !subject[subject.len() - 1].is_capitalised();
    stands_for_nothing
        || !(first.among(&SUBJECTS)
            || part_of_unnamed
            || pointing
            || first.is(&["our", "my", "his", "her", "their", "its"])
            || !subject.iter().any(Token::is_word))
}

#[cfg(test)]
mod tests;
