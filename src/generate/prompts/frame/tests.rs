use std::collections::BTreeMap;

use super::*;
use crate::base::error::Location;
use crate::base::seed::Seed;

fn builtin(language: &str) -> Frame {
    Frame::parse(&FRAMES.builtin(language, &Location::new("test")).unwrap()).unwrap()
}

/// tests/frames/ has each language's claims: those that give a prompt, and those that are rejected for a reason.
#[test]
fn every_built_in_frame_words_its_examples_and_rejects_the_unfit() {
    for language in FRAMES.names() {
        let path = format!("{}/tests/frames/{language}.toml", env!("CARGO_MANIFEST_DIR"));
        let cases: BTreeMap<String, BTreeMap<String, String>> =
            toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        let frame = builtin(language);
        assert!(frame.language == language && cases["prompts"].len() >= 10 && cases["rejects"].len() >= 10);
        for (claim, expected) in cases.values().flatten() {
            let found = frame
                .rewrite(claim, &Casing::default())
                .map_or_else(|reason| reason.to_string(), |worded| worded.wording.prompt);
            assert_eq!(found, *expected, "{claim}");
        }
    }
}

#[test]
fn quotes_around_a_claim_go_and_those_inside_it_stay() {
    for (claim, expected) in [
        ("«O porto fechou.»", "O porto fechou"),
        ("'O porto fechou.", "O porto fechou."),
        ("O porto fechou\".", "O porto fechou"),
        ("\"Ela disse \"não\" ao porto\"", "Ela disse \"não\" ao porto"),
        ("\"Porto\" virou \"cais\"", "\"Porto\" virou \"cais\""),
        ("... l'eau a monté !", "l'eau a monté"),
    ] {
        assert_eq!(tidy::trimmed(claim), expected);
    }
}

#[test]
fn no_mixture_of_words_and_marks_panics() {
    let pieces: Vec<&str> =
        "O|İ|é|não|Sr|J|7|市长|قال|l'| | | |\"|«|»|'|’|(|)|[|]|.|…|?|,|-|&#39;".split('|').collect();
    for frame in FRAMES.names().map(builtin) {
        for case in 0..500 {
            let mut random = Seed::new(case).stream("claim");
            let claim: String = (0..random.int(0, 30)).map(|_| *random.pick(&pieces)).collect();
            if let Ok(worded) = frame.rewrite(&claim, &Casing::default()) {
                assert!(worded.wording.prompt.contains(&worded.statement), "{claim}");
            }
        }
    }
}
