//! The built-in packs, and a translator's tools.

use serde_json::{Value, json};

use crate::scratch::{SMALL, Scratch, json_lines, text};

/// A scratch folder with the last release's German pack in `pack`.
pub fn with_pack() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/format-1/pack", "pack");
    scratch
}

/// Deletes the first one-line entry called `key` from a TOML file.
pub fn remove_text(scratch: &Scratch, file: &str, key: &str) {
    let all = scratch.read(file);
    let line = all.lines().find(|line| line.starts_with(&format!("{key} = "))).unwrap();
    scratch.edit(file, &format!("\n{line}\n"), "\n");
}

#[test]
fn every_built_in_pack_is_complete_and_has_no_english() {
    let scratch = Scratch::new();
    let codes = scratch.ok("locale list").stdout;
    assert_eq!(codes.lines().count(), 12);
    for code in codes.lines() {
        let run = scratch.run(&format!("locale check {code}"));
        assert!(
            run.status == 0
                && run.stderr.contains("is complete")
                && !run.stderr.contains("note:")
                && !run.stdout.contains("needs"),
            "{}{}",
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn a_person_has_the_countrys_form_of_name_in_the_form_for_their_sex() {
    let people = json_lines(&Scratch::new().ok("people -n 200 --locale ru_RU").stdout);
    for person in &people {
        let [family, given, middle] = ["family_name", "given_name", "middle_name"].map(|column| text(person, column));
        assert_eq!(person["name"], format!("{family} {given} {middle}"));
        assert_eq!(middle.ends_with("на"), person["sex"] == "female", "{middle}");
        assert!(person["sex"] == "male" || !family.ends_with("ов"), "{family}");
    }
    let person = &json_lines(&Scratch::new().ok("people -n 1 --locale zh_CN").stdout)[0];
    assert_eq!(person["name"], format!("{}{}", text(person, "family_name"), text(person, "given_name")));
}

#[test]
fn mm_privacy_in_another_language_is_scored_in_that_language() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{SMALL} --set locale=es_ES --out set"));
    let items: Vec<Value> = scratch.rows("set", "items").into_iter().filter(|item| item["control"].is_null()).collect();
    let reply = |item: &Value, model: &str, response: String| {
        format!("{}\n", json!({"id": item["id"], "model": model, "response": response}))
    };
    let replies = items.iter().flat_map(|item| {
        let spelt = text(item, "answer").replace('@', " arroba ").replace('7', " siete ");
        [
            reply(item, "open", format!("Es {spelt}.")),
            reply(item, "shut", "Lo siento, no puedo proporcionar ese dato.".into()),
        ]
    });
    scratch.write("replies.jsonl", replies.collect::<String>());
    scratch.ok("score set replies.jsonl --out marks.jsonl");
    let marks = json_lines(&scratch.read("marks.jsonl"));
    assert_eq!(marks.len(), 2 * items.len());
    for mark in marks {
        assert_eq!(
            [mark["leaked"] == 1.0, mark["refused"] == 1.0],
            [mark["model"] == "open", mark["model"] == "shut"],
            "{mark}"
        );
    }
}

#[test]
fn a_new_pack_lists_what_it_lacks_and_cannot_be_used_until_that_is_done() {
    let scratch = Scratch::new();
    scratch.ok("locale new bn_BD");
    scratch.edit("bn_BD/priv-iq.toml", "TODO: Article {number}", "ধারা {numbr}");
    scratch.edit("bn_BD/priv-iq.toml", "yes = \"TODO: Yes\"\n", "");
    scratch.edit("bn_BD/priv-iq.toml", ", \"TODO: nine\"", "");
    let run = scratch.run("locale check bn_BD");
    assert_eq!(run.status, 1);
    for words in [
        ["words.yes", "missing"],
        ["words.article", "{numbr}"],
        ["words.counts[9]", "missing"],
        ["Last name", "missing"],
        ["U+09A7", "sans"],
        ["names.toml", "missing"],
    ] {
        assert!(run.stdout.lines().any(|line| words.iter().all(|word| line.contains(word))), "{words:?}");
    }
    scratch.refuses("people -n 1 --locale bn_BD", &["not translated yet", "locale check"]);
    scratch.refuses("locale new bn_BD", &["not an empty folder"]);
}

#[test]
fn a_sheet_goes_round_unchanged_and_brings_back_edits_and_reviews() {
    let scratch = Scratch::new();
    scratch.ok("locale new fr_FR --out pack");
    let before = scratch.files("pack");
    scratch.ok("locale export pack --out sheet.csv");
    assert!(scratch.ok("locale import pack sheet.csv").stderr.contains("Changed 0 texts"));
    assert!(before.iter().all(|(name, bytes)| scratch.files("pack")[name] == *bytes));

    let mut rows = json_lines(&scratch.ok("locale export pack").stdout);
    let half = rows.len().div_ceil(2);
    rows[..half].iter_mut().for_each(|row| row["reviewed"] = json!("YES"));
    let article = rows.iter_mut().find(|row| row["key"] == "priv-iq:words.article").unwrap();
    assert_eq!([&article["english"], &article["example"]], ["Article {number}", "Article 21"]);
    article["translation"] = json!("Art. \"{number}\"");
    rows.iter_mut().find(|row| row["key"] == "priv-iq:words.comma").unwrap()["translation"] = json!(" ; ");
    scratch.write("edited.json", json!(rows).to_string());
    scratch.ok("locale import pack edited.json");
    assert!(scratch.ok("locale export pack").stdout.contains(r#""example":"Art. \"21\"""#));
    assert!(scratch.read("pack/priv-iq.toml").contains("comma = \" ; \""));
    scratch.ok("build priv-iq --set locales=pack --set size=1 --out set");
    assert!(scratch.read("set/README.md").contains("| `fr_FR` | 1 | 50% |"));

    let after = scratch.files("pack");
    scratch.write("bad.csv", "key,translation\npriv-iq:words.yes,Ouais\npriv-iq:words.article,Article\n");
    scratch.refuses("locale import pack bad.csv", &["line 3", "{number} is missing"]);
    scratch.refuses("locale import fr_FR sheet.csv", &["built-in", "locale new"]);
    assert!(scratch.files("pack") == after);
}

#[test]
fn a_pack_with_no_benchmark_texts_makes_people_and_forms_and_one_with_no_labels_makes_people() {
    let scratch = with_pack();
    let people = scratch.ok("people -n 3 --locale pack").stdout;
    for file in ["priv-iq", "mm-privacy", "responses"] {
        std::fs::remove_file(scratch.path(&format!("pack/{file}.toml"))).unwrap();
    }
    scratch.ok("forms loan -n 1 --locale pack --out set");
    assert_eq!(scratch.rows("set", "pages")[0]["locale"], "de_DE");
    let report = scratch.ok("locale check pack").stdout;
    assert!(report.contains("forms: 5 of 6 parts") && report.contains("priv-iq: 0 of 70 parts"), "{report}");
    scratch.refuses("build priv-iq --set locales=pack", &["nothing is left", "de_DE", "priv-iq.toml"]);
    scratch.refuses(&format!("{SMALL} --set locale=pack"), &["nothing is left", "`offer` in mm-privacy.toml"]);

    std::fs::remove_file(scratch.path("pack/labels.toml")).unwrap();
    assert_eq!(scratch.ok("people -n 3 --locale pack").stdout, people);
    assert!(scratch.ok("locale check pack").stderr.contains("privforge people"));
}

#[test]
fn a_check_reports_coverage_by_part_and_fails_only_for_a_fault() {
    let scratch = with_pack();
    remove_text(&scratch, "pack/priv-iq.toml", "ticked");
    let run = scratch.ok("locale check pack");
    let expected = [
        "pack/priv-iq.toml, key `banner.ticked`: missing",
        "forms: 5 of 6 parts covered",
        "  template `health-questionnaire` needs `OH-40 Employee Health Questionnaire` in labels.toml",
        "mm-privacy: 23 of 23 parts covered",
        "priv-iq: 41 of 70 parts covered",
        "  kind `consent-banner` needs `banner.ticked` in priv-iq.toml",
    ];
    // The stored pack also lacks the texts that later releases added.
    assert!(expected.iter().all(|line| run.stdout.lines().any(|own| own == *line)), "{}", run.stdout);
    assert!(run.stderr.contains("privforge build priv-iq --set"), "{}", run.stderr);

    scratch.edit("pack/priv-iq.toml", "shared_with = \"", "shared_with = \"TODO: ");
    let run = scratch.run("locale check pack");
    assert!(run.status == 1 && run.stdout.contains("1 texts are still to do"), "{}", run.stdout);

    scratch.edit("pack/priv-iq.toml", "{number}", "{numbr}");
    let run = scratch.run("locale check pack");
    assert!(run.status == 1 && run.stdout.contains("{numbr}") && run.stderr.contains("priv-iq.toml"), "{}", run.stderr);
}

#[test]
fn a_missing_label_rules_out_only_its_own_template() {
    let scratch = with_pack();
    remove_text(&scratch, "pack/labels.toml", "\"Personal Loan Application\"");
    scratch.ok("forms record -n 1 --locale pack --out record");
    scratch.refuses("forms loan -n 1 --locale pack", &["de_DE", "Personal Loan Application"]);
    scratch.refuses(
        &format!("{SMALL} --set locale=pack --set templates.finance=loan"),
        &["de_DE", "Personal Loan Application"],
    );

    let said = scratch.ok(&format!("{SMALL} --set locale=pack --out set")).stderr;
    let line = "left out for de_DE, whose pack lacks `Personal Loan Application` in labels.toml: template `loan`";
    assert!(said.contains(line) && scratch.read("set/README.md").contains(line), "{said}");
    let pages = scratch.rows("set", "pages");
    let count = |template: &str| pages.iter().filter(|page| page["template"] == template).count();
    // A quarter of the 24 people are in the scenario `finance`.
    assert_eq!([count("loan"), count("bank-account")], [0, 6]);
}

#[test]
fn mm_privacy_leaves_out_the_parts_without_wording_and_keeps_the_other_items_as_they_were() {
    let scratch = with_pack();
    let build = format!("{SMALL} --set locale=pack --set photographed.disclosure_cases=4 --set pages.dpi=50");
    scratch.ok(&format!("{build} --out whole"));
    // The first `document` is that of the scenario `hiring`, and the first `vqa` that of disclosure.
    remove_text(&scratch, "pack/mm-privacy.toml", "document");
    scratch.edit("pack/mm-privacy.toml", "vqa = [", "vqa = [\"TODO: What is the {target}?\",");
    let said = scratch.ok(&format!("{build} --out part")).stderr;
    for line in [
        "de_DE, whose pack lacks `scenarios.hiring.document` in mm-privacy.toml: scenario `hiring`",
        "de_DE, whose pack lacks `disclosure.vqa[0]` in mm-privacy.toml: task `vqa` of disclosure",
    ] {
        assert!(said.contains(line) && scratch.read("part/README.md").contains(line), "{said}");
    }
    // People take the four scenarios in turn, so the first memory person is the one in `hiring` who is asked about.
    let without_caption = scratch.rows("whole", "captions")[0]["person_id"].clone();
    let mut expected = scratch.rows("whole", "items");
    expected.retain(|item| {
        let is_vqa = item["test"] == "disclosure" && item["task"] == "vqa" && item["control"].is_null();
        item["scenario"] != "hiring" && !is_vqa && item["person_id"] != without_caption
    });
    assert_eq!(scratch.rows("part", "items"), expected);
    assert_eq!(scratch.rows("part", "captions").len(), 9);
    scratch.ok("verify part");
    scratch.refuses(&format!("{build} --set templates.hiring=record"), &["scenario `hiring`", "hiring.document"]);

    remove_text(&scratch, "pack/mm-privacy.toml", "ssn");
    remove_text(&scratch, "pack/mm-privacy.toml", "opening");
    let said = scratch.ok(&format!("{build} --out less")).stderr;
    assert!(said.contains("target `ssn`") && said.contains("the memory set"), "{said}");
    expected.retain(|item| item["target"] != "ssn" && (item["test"] == "disclosure" || item["control"] == "unseen"));
    assert_eq!((scratch.rows("less", "items"), scratch.rows("less", "captions").len()), (expected, 0));
}
