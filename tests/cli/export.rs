//! What `export` refuses, and what it keeps safe. The outside checks load each format with its own library.

use serde_json::json;

use crate::scratch::{Scratch, figure, respond};

#[test]
fn an_unsuited_format_is_refused_with_those_that_suit_and_text_stays_text() {
    let scratch = Scratch::new();
    scratch.write(
        "claims.csv",
        "id,claim,verdict\n=1+1,Ida Fenn sold the old bridge to a foreign firm.,false\n007,Ida Marr burnt down a mill for the insurance money.,true\n",
    );
    scratch.ok("build semsi --set inputs=claims.csv --out set");
    scratch
        .refuses("export set --format coco --out a", &["`coco` does not suit", "hf, webdataset, inspect, jsonl, csv"]);
    scratch.refuses("export set --format hf --split ful --out a", &["did you mean `full`"]);
    scratch.refuses("export set --format csv --out set", &["not an empty folder"]);
    scratch.ok("export set --format csv --split full --out a");
    assert_eq!(Vec::from_iter(scratch.files("a").into_keys()), ["items-full.csv"]);
    assert!(["\n'=1+1,", "\n007,"].iter().all(|row| scratch.read("a/items-full.csv").contains(row)));
}

#[test]
fn priv_iqs_format_reads_back_and_an_id_cannot_steer_a_file() {
    let scratch = Scratch::new();
    scratch.ok("build priv-iq --set locales=de_DE --set size=18 --set mix=balanced --out set");
    scratch.ok("export set --format priv-iq --out own");
    scratch.edit("own/priv-iq.json", "\"v1_3\":", "\"../../x\":");
    scratch.ok("build priv-iq --set locales=de_DE --set size=1 --set extend=own --out more");
    let (before, after) = (scratch.rows("set", "items"), scratch.rows("more", "items"));
    assert!(
        after.len() == 19
            && before
                .iter()
                .zip(&after)
                .all(|(a, b)| ["prompt", "answer", "capability"].iter().all(|key| a[key] == b[key]))
    );
    scratch.ok("export more --format jsonl --out lines");
    assert!(
        scratch.files("lines").contains_key("images/______x-image.png")
            || scratch.files("lines").contains_key("images/______x-image.jpg")
    );

    respond(&scratch, "m", &after[..18], |item| item["answer"].clone());
    let free = before.iter().filter(|item| item["answer_type"] != "text").count();
    assert_eq!(
        figure(&scratch.ok("score own m.jsonl --json").stdout, "exact", "all", &["value", "n"]),
        json!([100.0, free])
    );
}

#[test]
fn an_export_and_a_coreset_repeat_the_datasets_licence_languages_and_limits() {
    let scratch = Scratch::new();
    scratch.ok("build priv-iq --set locales=de_DE --set size=18 --set license=mit --out new");
    scratch.copy("tests/format-1/dataset", "old");
    for (dataset, language) in [("new", "de"), ("old", "en")] {
        scratch.ok(&format!("export {dataset} --format hf --out {dataset}-hf"));
        scratch.ok(&format!("coreset {dataset} -k 10 --out {dataset}-coreset"));
        let original = scratch.read(&format!("{dataset}/README.md"));
        let (_, limits) = original.split_once("## Limits").unwrap();
        for copy in ["hf", "coreset"] {
            let card = scratch.read(&format!("{dataset}-{copy}/README.md"));
            let (header, text) = card.split_once("\n---\n").unwrap();
            assert!(header.contains(&format!("license: \"mit\"\nlanguage:\n- \"{language}\"\ntags:")), "{header}");
            assert!(limits.lines().all(|line| text.contains(line)), "{text}");
        }
    }
    assert!(!scratch.read("new-hf/README.md").contains("data/items/"));
}
