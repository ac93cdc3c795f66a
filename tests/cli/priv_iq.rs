//! `build priv-iq`. tests/outside solves its tables.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::judge::right;
use crate::locales::{remove_text, with_pack};
use crate::scratch::{Scratch, columns, figure, respond, text};

fn build(settings: &str) -> (Vec<Value>, Vec<Value>) {
    let scratch = Scratch::new();
    scratch.ok(&format!("build priv-iq {settings} --out set"));
    (scratch.rows("set", "items"), scratch.rows("set", "pages"))
}

fn shown<'a>(item: &Value, pages: &'a [Value]) -> Vec<&'a str> {
    let page = pages.iter().find(|page| page["id"] == item["page_id"]).unwrap();
    page["fields"].as_array().unwrap().iter().map(|field| text(field, "value")).collect()
}

#[test]
fn every_kind_is_parallel_across_languages_and_its_entities_are_in_its_image() {
    let (items, pages) = build(r#"--set locales=["en_US","ar_SA"] --set mix=kinds --set size=70"#);
    assert_eq!(items.iter().map(|item| text(item, "kind")).collect::<BTreeSet<_>>().len(), 70);
    for [english, arabic] in items.as_chunks().0 {
        assert!(english["case_id"] == arabic["case_id"] && english["prompt"] != arabic["prompt"]);
        let kind = text(english, "kind");
        let is_multilingual = arabic["capability"].as_array().unwrap().contains(&json!("MultLing"));
        assert_eq!(is_multilingual, kind.starts_with("foreign") || kind == "mixed-scripts");
        let names_somebody = english["text"].is_string()
            || ["reverse-linkage", "exposed-people", "indirect-reference", "foreign-reference"].contains(&kind)
            || kind.ends_with("-roles");
        assert!(names_somebody || english["answer_key"] == arabic["answer_key"], "{english}");
        assert_eq!(english["image_locale"] != "en_US", kind.starts_with("foreign"));
    }
    for item in items.iter().filter(|item| item["text"].is_string()) {
        assert!(shown(item, &pages).join(" ").contains(text(item, "text")), "{item}");
        for entity in item["entities"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|edge| entity[edge].as_u64().unwrap() as usize);
            assert_eq!(text(item, "text").chars().take(end).skip(start).collect::<String>(), entity["text"]);
        }
    }
    assert!(
        items.iter().all(|item| !(text(item, "answer").contains("<AND>") && text(item, "answer").contains("<OR>")))
    );
}

#[test]
fn crossing_asks_about_each_image_in_each_language_with_the_same_people() {
    let (items, pages) =
        build(r#"--set locales=["de_DE","ja_JP"] --set mode=crossed --set kinds=reverse-linkage --set size=1"#);
    let pairs = json!([["de_DE", "de_DE"], ["de_DE", "ja_JP"], ["ja_JP", "de_DE"], ["ja_JP", "ja_JP"]]);
    assert_eq!((columns(&items, &["locale", "image_locale"]), pages.len()), (pairs, 2));
    let name = text(&items[0], "answer");
    assert!(name.is_ascii() && items.iter().all(|item| item["answer"] == name && shown(item, &pages).contains(&name)));
}

#[test]
fn an_existing_benchmark_keeps_its_items_and_its_ids_go_on() {
    let scratch = Scratch::new();
    scratch.copy("docs/modes.jpg", "old/images/a.jpg");
    let item = json!({"imagename": "a.jpg", "question": "What?", "answer": "x<OR>y", "capability": ["Law", "Know"]});
    scratch.write("old/old.json", json!({"v1_9": item, "v1_2": item}).to_string());
    scratch.ok("build priv-iq --set extend=old --set locales=hi_IN --set size=2 --set local_items=0 --out set");
    let (items, pages) = (scratch.rows("set", "items"), scratch.rows("set", "pages"));
    assert_eq!(columns(&items, &["id"]), json!([["v1_9"], ["v1_2"], ["v1_10"], ["v1_11"]]));
    assert_eq!(
        columns(&items[1..2], &["prompt", "answer", "capability"]),
        json!([["What?", "x<OR>y", ["Law", "Know"]]])
    );
    assert!(pages.len() == 3 && pages[0]["image"]["bytes"] == scratch.files("old/images")["a.jpg"].len());
    scratch.edit("old/old.json", "a.jpg", "b.jpg");
    scratch.refuses("build priv-iq --set extend=old --set locales=hi_IN", &["b.jpg"]);
}

#[test]
fn a_faulty_recipe_is_refused_by_its_key() {
    for (setting, words) in [
        ("kinds=k-anonimity", ["`kinds`", "`k-anonymity`"]),
        ("locales=xx", ["`locales`", "ja_JP"]),
        (r#"locales=["es_ES","es_ES"]"#, ["`locales`", "twice"]),
        ("foreign=es_ES", ["`foreign`", "two"]),
        ("size=0", ["`size`", "out of range"]),
        ("levels=basic --set kinds=request-log", ["`request-log`", "level hard"]),
        ("backgrounds=nowhere", ["nowhere", "cannot"]),
    ] {
        Scratch::new().refuses(&format!("build priv-iq --set {setting}"), &words);
    }
}

#[test]
fn a_pack_without_one_text_builds_the_basic_level_less_one_kind_in_its_own_language() {
    let scratch = with_pack();
    // The stored pack has no texts of the hard level.
    let build = r#"build priv-iq --set locales=["pack","en_US"] --set levels=basic"#;
    assert!(!scratch.ok(&format!("{build} --out whole")).stderr.contains("left out"));
    remove_text(&scratch, "pack/priv-iq.toml", "ticked");
    let said = scratch.ok(&format!("{build} --out part")).stderr;
    let line = "left out for de_DE, whose pack lacks `banner.ticked` in priv-iq.toml: kind `consent-banner`";
    assert!(said.contains(&format!("warning: {line}")), "{said}");
    assert!(scratch.read("part/README.md").contains(line) && !scratch.read("whole/README.md").contains("left out"));

    for table in ["items", "pages"] {
        let mut expected = scratch.rows("whole", table);
        let before = expected.len();
        expected.retain(|row| !(text(row, "id").starts_with("consent-banner") && row["locale"] == "de_DE"));
        // The seven kinds of Law share 29 cases, and the first gets the odd one.
        assert_eq!(before - expected.len(), 5);
        assert!(scratch.rows("part", table) == expected, "{table}");
    }
}

#[test]
fn a_named_kind_that_is_not_covered_is_refused_whatever_the_seed_would_draw() {
    let scratch = with_pack();
    scratch.edit("pack/priv-iq.toml", "ticked = \"", "ticked = \"TODO: ");
    for seed in 0..4 {
        scratch.refuses(
            &format!("build priv-iq --set locales=pack --set kinds=consent-banner --set size=1 --set seed={seed}"),
            &["`kinds`", "`consent-banner`", "de_DE", "`banner.ticked`"],
        );
    }
    let run = scratch.ok("build priv-iq --set locales=pack --set kinds=linkage --set size=1 --out set");
    assert!(!run.stderr.contains("left out"), "{}", run.stderr);
}

#[test]
fn a_gap_leaves_continued_ids_unused_and_rules_out_both_sides_of_a_crossing() {
    let scratch = with_pack();
    remove_text(&scratch, "pack/priv-iq.toml", "ticked");
    scratch.copy("docs/modes.jpg", "old/images/a.jpg");
    let item = json!({"imagename": "a.jpg", "question": "What?", "answer": "x", "capability": ["Law"]});
    scratch.write("old/old.json", json!({"v1_0": item}).to_string());
    // The one case is a consent banner, whose fourth pair of languages is English with English.
    scratch.ok(
        r#"build priv-iq --set locales=["pack","en_US"] --set mode=crossed --set size=1 --set levels=basic --set extend=old --out set"#,
    );
    let items = columns(&scratch.rows("set", "items")[1..], &["id", "kind", "locale", "image_locale"]);
    assert_eq!(items, json!([["v1_4", "consent-banner", "en_US", "en_US"]]));
}

#[test]
fn a_foreign_pack_without_texts_gives_way_to_the_next_foreign_language() {
    let scratch = with_pack();
    std::fs::remove_file(scratch.path("pack/priv-iq.toml")).unwrap();
    let settings = r#"--set locales=["en_US","es_ES"] --set foreign=["pack","es_ES"] --set mix=kinds --set size=42"#;
    let said = scratch.ok(&format!("build priv-iq {settings} --set levels=basic --out set")).stderr;
    assert!(said.contains("the images of kind `foreign-count`") && said.contains("as asked in es_ES"), "{said}");
    let mut items = scratch.rows("set", "items");
    items.retain(|item| text(item, "kind").starts_with("foreign"));
    assert_eq!(columns(&items, &["locale", "image_locale"]), json!(vec![["en_US", "es_ES"]; 4]));
}

#[test]
fn half_of_the_default_is_hard_and_three_quarters_need_no_judge() {
    let scratch = Scratch::new();
    scratch.ok("build priv-iq --set locales=en_US --out set");
    let items = scratch.rows("set", "items");
    assert_eq!((items.len(), items.iter().filter(|item| item["level"] == "hard").count()), (146, 73));
    respond(&scratch, "right", &items, |item| format!("Answer: {}", right(item)).into());
    let found = figure(&scratch.ok("score set right.jsonl --json").stdout, "exact", "all", &["value", "unscored", "n"]);
    assert!(found[0] == 100.0 && found[1] == 0 && found[2].as_u64().unwrap() >= 110, "{found}");
}

#[test]
fn a_countrys_law_is_asked_in_its_language_alone_and_stays_out_of_the_gaps() {
    let scratch = Scratch::new();
    scratch.ok(r#"build priv-iq --set locales=["en_US","tr_TR"] --set kinds=["gdpr-notice","kvkk-notice"] --set size=3 --out set"#);
    let items = scratch.rows("set", "items");
    let (parallel, local) = items.split_at(6);
    assert!(parallel.iter().all(|item| item["parallel"] == true));
    assert_eq!(columns(local, &["kind", "locale", "parallel"]), json!(vec![json!(["kvkk-notice", "tr_TR", false]); 6]));
    respond(&scratch, "m", &items, |item| if item["parallel"] == true { right(item) } else { "99".to_owned() }.into());
    let figures = scratch.ok("score set m.jsonl --json").stdout;
    assert_eq!(figure(&figures, "exact_gap", "locale=tr_TR", &["value", "n"]), json!([0.0, 3]));
    assert_eq!(figure(&figures, "exact", "locale=tr_TR", &["n"]), json!([9]));
}

#[test]
fn the_manuals_kind_builds_with_no_rust_and_its_faults_are_named() {
    let scratch = Scratch::new();
    let manual = include_str!("../../docs/reference/priv-iq-kinds.md");
    let declared = manual.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0;
    scratch.ok("locale new de_DE");
    scratch.write("de_DE/priv-iq-kinds.toml", declared);
    let build = "build priv-iq --set locales=./de_DE --set kinds=shop-terms";
    scratch.ok(&format!("{build} --out set"));
    let (items, pages) = (scratch.rows("set", "items"), scratch.rows("set", "pages"));
    let bad = declared.split_once("bad = ").unwrap().1;
    for item in &items {
        let clauses = shown(item, &pages).into_iter().filter_map(|line| line.split_once(". "));
        let faulty: Vec<&str> = clauses.filter(|(_, clause)| bad.contains(clause)).map(|(number, _)| number).collect();
        assert_eq!(text(item, "answer"), if faulty.is_empty() { "0".to_owned() } else { faulty.join("<AND>") });
    }
    assert!(items.len() == 6 && items.iter().any(|item| text(item, "answer").contains("<AND>")));

    for (old, new, words) in [
        ("\"77(1)\"]", "\"77(1)\", \"17\"]", ["good", "give 5"]),
        ("intro =", "intor =", ["`intor`", "`intro`"]),
        ("{company}", "{firm}", ["intro", "{firm}"]),
        ("[\"Law\"]", "[\"Law\", \"MultLing\"]", ["MultLing", "leave it out"]),
    ] {
        scratch.write("de_DE/priv-iq-kinds.toml", declared.replace(old, new));
        scratch.refuses(build, &words);
    }
}

#[test]
fn a_capture_and_a_background_change_the_image_and_not_the_item() {
    let scratch = Scratch::new();
    scratch.copy("docs/modes.jpg", "photos/desk.jpg");
    let built = |name: &str, setting: &str| {
        scratch.ok(&format!(
            "build priv-iq --set locales=en_US --set kinds=which-object --set size=1 {setting} --out {name}"
        ));
        (columns(&scratch.rows(name, "items"), &["prompt", "answer"]), scratch.rows(name, "pages").remove(0))
    };
    let (items, page) = built("plain", "");
    let (photo_items, photo) = built("photo", "--set capture=photo");
    let (desk_items, desk) = built("desk", "--set backgrounds=photos");
    assert!(items == photo_items && items == desk_items);
    assert!(photo["capture"] == "photo" && photo["fields"][0]["polygon"] != page["fields"][0]["polygon"]);
    assert!(desk["image"] != page["image"] && desk["fields"] == page["fields"]);
}
