//! Puts the speaker's name for "I", and for the "he" of "Says he".

use std::collections::HashMap;

use regex::Captures;

use super::Reason;
use super::english::words::{ARTICLES, CONJUNCTIONS, INTRANSITIVE, PREPOSITIONS, QUANTIFIERS, SUBORDINATORS, Words};
use super::english::{Sentence, Token, third_person};
use crate::base::text::{capitalised, regex};

/// A claimant with one of these words is no person.
static BODIES: Words = Words::new(
    "post posts image images video videos viral blog blogs blogger bloggers email emails e-mail message messages tweet \
     tweets meme user users social media facebook instagram tiktok twitter youtube whatsapp website websites various \
     multiple sources people party committee campaign association council union fund pac group coalition institute center \
     foundation action alliance league network news times daily project club chamber department office administration \
     government house senate democrats republicans democratic republican national american americans america united \
     citizens for of the and",
);

/// The claimant's name as it is written in a sentence, if it is a person's.
pub(super) fn person(claimant: &str) -> Option<String> {
    let is_slug = !claimant.contains(|c: char| c == ' ' || c.is_uppercase());
    let spell = |part: &str| match part.strip_prefix("mc") {
        Some(rest) => format!("Mc{}", capitalised(rest)),
        None if part.len() == 1 || ["jr", "sr"].contains(&part) => format!("{}.", capitalised(part)),
        None => capitalised(part),
    };
    let name =
        if is_slug { claimant.split(['-', '_']).map(spell).collect::<Vec<_>>().join(" ") } else { claimant.to_owned() };
    let words: Vec<&str> = name.split(' ').collect();
    let is_name = (2..=5).contains(&words.len())
        && name.starts_with(char::is_uppercase)
        && !words.iter().any(|word| {
            BODIES.has(&word.to_lowercase()) || word.contains(|c: char| c.is_ascii_digit() || "@/:".contains(c))
        });
    is_name.then_some(name)
}

/// `text` in the third person. Words that the claim quotes or reports are someone else's, and stay.
pub(super) fn name(text: &str, reported: bool, claimant: Option<&str>) -> Result<String, Reason> {
    let text = spell_out(text);
    let sentence = Sentence::new(&text);
    let tokens = &sentence.tokens;
    let opening = tokens.iter().position(Token::is_word).unwrap_or(0);
    let is_first_person = |at: usize| {
        matches!(tokens[at].text, "my" | "me" | "myself")
            || (tokens[at].text == "My" && at == opening)
            || (tokens[at].is(&["i", "i'd"]) && tokens[at].is_capitalised())
    };
    let speech = tokens
        .iter()
        .position(|token| token.is_reporting() && token.forms.base.is_none() || token.is(&[":", "reads", "reading"]));
    let own = |at: &usize| {
        let in_later_quote =
            sentence.quotations.iter().any(|(open, close)| *open > opening && (*open..*close).contains(at));
        let is_reported = speech.is_some_and(|speech| speech < *at && !(0..speech).any(is_first_person));
        // After any name or noun that could be its subject, "he" may be another.
        let is_first_named =
            tokens[..*at].iter().enumerate().all(|(before, token)| before == opening || !token.is_capitalised())
                && (*at == opening
                    || tokens[opening].is_grammatical()
                        && !tokens[opening].among(&ARTICLES)
                        && !tokens[opening].among(&QUANTIFIERS));
        let is_says_he = reported
            && is_first_named
            && tokens[*at].is(&["he", "she", "his", "her", "he'd", "she'd"])
            && !(tokens[*at].is(&["her"])
                && tokens.get(at + 1).is_none_or(|next| next.is_grammatical() || !next.is_word()));
        is_says_he || (is_first_person(*at) && !is_reported && (!in_later_quote || (reported && speech.is_none())))
    };
    let pronouns: Vec<usize> = (0..tokens.len()).filter(own).collect();
    if pronouns.is_empty() {
        return Ok(text.clone());
    }
    let full = claimant.and_then(person).ok_or(Reason::UnknownSpeaker)?;
    let short = full
        .rsplit(' ')
        .find(|word| !word.ends_with('.') && !["Jr", "Sr"].contains(word) && word.contains(char::is_lowercase))
        .unwrap_or(&full);
    // A lead such as "In my first term," moves to the end of the prompt, so the subject after it gets the full name.
    let has_lead =
        tokens[opening].among(&PREPOSITIONS) || tokens[opening].among(&SUBORDINATORS) || tokens[opening].is(&["when"]);
    let is_subject = |at: &&usize| has_lead && tokens[**at].is(&["i", "he", "she"]) && tokens[**at - 1].text == ",";
    let named_in_full = *pronouns.iter().find(is_subject).unwrap_or(&pronouns[0]);
    let mut edits = HashMap::new();
    for at in pronouns.iter().copied() {
        let name = if at == named_in_full { &full } else { short };
        let words = match tokens[at].lower.as_str() {
            "myself" | "i'd" | "he'd" | "she'd" => return Err(Reason::UnknownSpeaker),
            "my" | "his" | "her" => format!("{name}'s"),
            _ => name.to_owned(),
        };
        edits.insert(at, words);
        if tokens[at].text == "I"
            && !(at == opening + 2 && tokens[at - 1].is(&["and"])
                || at > 1 && tokens[at - 1].is(&["and"]) && tokens[at - 2].is_capitalised())
        {
            edits.extend(agreement(&sentence, at)?);
        }
    }
    Ok(sentence.edited(0..tokens.len(), |at, _| edits.get(&at).cloned()))
}

/// The verb of the "I" at `at` in the third person, if that is another form.
fn agreement(sentence: &Sentence<'_>, at: usize) -> Result<Option<(usize, String)>, Reason> {
    let Some(verb) = sentence.after(at) else { return Ok(None) };
    let token = &sentence.tokens[verb];
    let form = match token.lower.as_str() {
        "am" => "is".to_owned(),
        "have" => "has".to_owned(),
        "haven't" => "hasn't".to_owned(),
        "do" => "does".to_owned(),
        "don't" => "doesn't".to_owned(),
        base if token.forms.base.is_some() && !token.forms.past && !token.is_auxiliary() => third_person(base),
        _ => return Ok(None),
    };
    // A second verb would have to agree too, and cannot be told from a noun.
    let joined = sentence.tokens[verb..].windows(2).any(|pair| {
        pair[0].among(&CONJUNCTIONS)
            && (pair[1].is(&["am", "have", "do", "don't"]) || (!token.is_auxiliary() && pair[1].forms.base.is_some()))
    });
    if joined { Err(Reason::UnknownSpeaker) } else { Ok(Some((verb, form))) }
}

/// Writes out the verb of "I'm" or "there's", outside quotations that follow a word.
fn spell_out(text: &str) -> String {
    let contraction = regex!(r"\b(I|(?i:there|it|he|she|that|we|they|you))['’](m|ve|ll|re|s)\b");
    let spell = |found: &Captures<'_>| {
        let before = &text[..found.get(0).map_or(0, |whole| whole.start())];
        let verb = match &found[2] {
            _ if regex!(r#"\w.*(?:["“‘]| ')"#).is_match(before) => return found[0].to_owned(),
            "m" => "am",
            "ve" => "have",
            "ll" => "will",
            "re" => "are",
            _ if is_perfect(&text[before.len() + found[0].len()..]) => "has",
            _ => "is",
        };
        format!("{} {verb}", &found[1])
    };
    regex!(r"(\w)['’]s been\b").replace_all(&contraction.replace_all(text, spell), "$1 has been").into_owned()
}

/// Whether the words after a "'s" show that it stands for "has".
fn is_perfect(rest: &str) -> bool {
    let tokens = Sentence::new(rest).tokens;
    let mut words = tokens.iter().skip_while(|token| token.is_adverb());
    let Some(verb) = words.next().filter(|verb| verb.forms.participle || verb.is(&["got"])) else { return false };
    let has_object = words.next().is_some_and(|next| {
        next.is_word() && (!next.is_grammatical() || next.among(&ARTICLES) || next.among(&QUANTIFIERS))
    });
    INTRANSITIVE.has(&verb.forms.lemma)
        || verb.is(&["been", "got", "had"])
        || (has_object && !verb.is(&["called", "considered", "named"]))
}
