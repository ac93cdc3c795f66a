//! Takes off the words around an English claim that are about it and not part of it.

use regex::Captures;

use super::english::{Clause, Sentence};
use crate::base::text::{regex, squeeze};
use crate::generate::claims::Claim;

/// A claim without its label and its attribution.
pub(super) struct Bare {
    pub text: String,
    /// Whether it began with "Says", after which "he" is the speaker.
    pub reported: bool,
}

pub(super) fn remove(claim: &Claim) -> Bare {
    let label = regex!(
        r"(?i)^(?P<quote>[\x22“]?)(?:(?:the )?claim|breaking(?: news)?|beware|urgent|fact|busted|fact[ -]?check|update|just in|report|rumou?r|alert|watch|exclusive|news|bloggers?|viral (?:image|post|video)s?|(?:facebook|instagram|tiktok|threads|x|social media) posts?|tweets|chain e-?mail|\S+ website)(?:\s*[:–—]\s*|\s*-+\s+|-(?-i:\B\s*|(?P<first>[\p{Lu}\d“\x22])))"
    );
    let says = regex!(r"^(?:(?i:says)|Say|Said)\b[:,]?\s*(?:that\b,? )?");
    let filler = regex!(
        r#"^(["“]?)(?:(?:And|But) |(?:And|But|So|Well|Look|Now|In fact|Actually|However|You know|By the way|Of course|Also|Remember|Frankly|Meanwhile|Unfortunately|I mean), |(?:Believe it or not|Overall|Put simply), |The (?:fact|truth|reality) is(?: that|,) )"#
    );
    let (mut text, mut reported) = (restore_apostrophes(&squeeze(&claim.claim)), false);
    // Scrapers lose the space after "Says".
    text = regex!(r"^Says?([\p{Lu}\d]|the|that |he |she )").replace(&text, "Says $1").into_owned();
    // PolitiFact's lists put the speaker first, with a hyphen.
    if let Some(rest) = claim.claimant.as_ref().and_then(|name| text.strip_prefix(name.as_str())?.strip_prefix('-')) {
        text = if rest.starts_with(char::is_lowercase) { text.clone() } else { rest.trim_start().to_owned() };
    }
    // Where the table does not name the speaker, a word that only begins sentences shows where the name ends.
    let fused_speaker = regex!(
        r#"^(?:(?:\p{Lu}[\w.'’]* ){1,3}\p{Lu}[\w'’]+|\p{Lu}{3,})-(?P<first>["“]|(?:An?|Just|The|In|On|At|For|Under|After|Since|When|If|There|This|Every|It|We|Our|Says) )"#
    );
    text = fused_speaker.replace(&text, "$first").into_owned();
    loop {
        reported |= says.is_match(&text);
        let shorter = filler.replace(&says.replace(&label.replace(&text, "$quote$first"), ""), "$1").into_owned();
        if shorter == text {
            break;
        }
        text = shorter;
    }
    let text = regex!(r"^Quotes (.+?) (?:as )?saying\b").replace(&text, "$1 said");
    let text =
        regex!(r#"^((?:\p{Lu}[\w.'’-]* ){1,4}\p{Lu}[\w'’-]+): (["“‘'].+["”’']\.?)$"#).replace(&text, "$1 said, $2");
    let text = regex!(r"^Shows? ").replace(&text, "A post shows ");
    Bare { text: without_attribution(&text, claim), reported }
}

/// Where the rating judges who said it, or the claimant quotes another, the attribution is the claim, and goes first
/// instead.
fn without_attribution(text: &str, claim: &Claim) -> String {
    let patterns = [
        regex!(r#"^(?P<body>.{20,}?)(?:,(?P<close>["”']?)| -+| ?[–—]) (?i:according to) (?P<name>[^,;"“”]{2,70})$"#),
        regex!(
            r#"^(?P<body>.{20,}),(?P<close>["”']?) (?P<name>(?:[\w.'’-]+ ){0,5}[\w.-]+) (?:says?|said|claims?|claimed|reports?|reported|wrote|tweeted|warns?|finds?|shows?)\.?$"#
        ),
        regex!(
            r#"^(?P<body>.{20,}),(?P<close>["”']?) (?:says?|said|claims?|reports?|wrote) (?P<name>(?:[\w.'’-]+ ){0,5}[\w.'’-]+)$"#
        ),
        regex!(
            r#"^(?P<body>.{20,}(?:[^\p{Lu}]\.|[!"”]))(?P<close>) ?(?:-+|[–—~]) ?(?P<name>\p{Lu}[\w.'’-]*(?: [\w.'’-]+){0,4})$"#
        ),
    ];
    let Some(found) = patterns.iter().find_map(|pattern| pattern.captures(text)) else { return text.to_owned() };
    let (name, body) = (
        found["name"].trim_end_matches('.'),
        format!("{}{}", &found["body"], found.name("close").map_or("", |close| close.as_str())),
    );
    if regex!(r"^(?:and|but|or|as|which|who|that|so|then|contrary|despite|unlike|in|on|by|with|to|for)\b")
        .is_match(name)
    {
        return text.to_owned();
    }
    // In "Fenn, the mayor, said tolls rose", what stands before the verb is its subject.
    let is_only_a_subject = || Clause::find(&Sentence::new(&body)).is_none();
    if body.contains(", ") && !body.starts_with(['"', '“']) && is_only_a_subject() {
        return text.to_owned();
    }
    let judges_attribution =
        claim.verdict_text.as_deref().is_some_and(|rating| rating.to_lowercase().contains("attribut"));
    let is_meme = body.starts_with(['"', '“'])
        && name.starts_with(char::is_uppercase)
        && (claim
            .claimant
            .as_deref()
            .is_some_and(|claimant| !claimant.contains(name.rsplit(' ').next().unwrap_or(name)))
            || claim.source.as_deref().is_some_and(|source| source.to_lowercase().contains("snopes")));
    if judges_attribution || is_meme {
        format!("{name} said, “{}”", body.trim_matches(['"', '“', '”']))
    } else {
        body
    }
}

/// The LIAR dataset lost its curly apostrophes. Only spellings that are no other word are mended.
fn restore_apostrophes(text: &str) -> String {
    let lost = regex!(
        r"\b(?:((?i:do|does|did|is|are|was|were|has|have|had|would|could|should|ca|wo))nt|(I|[Ww]e|[Tt]hey|[Yy]ou)(ve)|([Tt]hey|[Yy]ou)(re|ll|d)|(I)(m)|([Tt]here|[Tt]hat|[Hh]e|[Ss]he|[Ww]hat|who)(s))\b"
    );
    let mend = |found: &Captures<'_>| {
        let mut parts = found.iter().skip(1).flatten().map(|part| part.as_str());
        match (parts.next().unwrap_or(""), parts.next()) {
            (word, Some(ending)) => format!("{word}'{ending}"),
            (word, None) => format!("{word}n't"),
        }
    };
    let text = lost.replace_all(text, mend);
    let text = regex!(r#"^(["“]?)(We)(re)\b( (?:\w+ly |now |not |still )?(?:\w+ing|the|a|in|at|on|number|No)\b)"#)
        .replace(&text, "$1$2'$3$4");
    regex!(r#"^(["“]?It)s (a|an|the|not|been|\w+ing)\b"#).replace(&text, "$1's $2").into_owned()
}
