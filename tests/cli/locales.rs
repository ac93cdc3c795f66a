//! The built-in packs, and a translator's tools.

use serde_json::{Value, json};

use crate::scratch::{SMALL, Scratch, figure, json_lines, respond, text};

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
    assert_eq!(codes.lines().count(), 16);
    for code in codes.lines() {
        let run = scratch.run(&format!("locale check {code}"));
        assert!(
            run.status == 0
                && run.stderr.contains("is complete")
                && !run.stderr.contains("note:")
                && run.stdout.lines().all(|line| !line.contains("needs") || line.contains("`dossiers`")),
            "{}{}",
            run.stdout,
            run.stderr
        );
        let has_dossiers = ["en_US", "de_DE", "es_ES", "ar_SA", "zh_CN"].contains(&code);
        assert_eq!(run.stdout.contains("dossiers: 1 of 1"), has_dossiers, "{code}");
    }
}

#[test]
fn people_fit_their_country() {
    let of = |locale: &str| json_lines(&Scratch::new().ok(&format!("people -n 300 --locale {locale}")).stdout);
    let (german, american) = (of("de_DE"), of("en_US"));
    assert!(
        german
            .iter()
            .all(|one| one["citizenship"] == "citizen" && text(one, "iban").ends_with(text(one, "account_number")))
    );
    assert!(
        american.iter().all(|one| one["iban"].is_null())
            && american.iter().any(|one| one["citizenship"] == "work-permit")
    );
    let degrees = german.iter().flat_map(|one| one["education"].as_array().unwrap());
    let years =
        degrees.filter(|one| text(one, "degree").starts_with("Bachelor")).map(|one| one["year"].as_i64().unwrap());
    assert!(years.min().unwrap() >= 1999);
    let debtors: Vec<&Value> = american.iter().filter(|one| one["loan"]["purpose"] == "Debt consolidation").collect();
    assert!(
        !debtors.is_empty()
            && debtors.iter().all(|one| one["loan"]["amount"].as_i64() <= one["finances"]["card_balance"].as_i64())
    );
}

#[test]
fn a_pack_sets_the_paper_and_drops_adds_replaces_and_reorders_fields() {
    let scratch = Scratch::new();
    scratch.ok("locale new en_US --out pack");
    let edits = r#"paper = "a4"
        pay = "monthly"
        [[edit]]
        drop = ["middle_name", "national_id"]
        order = ["family_name", "given_name"]
        add = [{ after = "phone", label = "Age", value = "age", width = 0.3 }]
        [[edit]]
        templates = ["loan"]
        replace = { account_number = "card_number" }"#;
    scratch.write("pack/forms.toml", edits);
    scratch.ok("forms loan -n 1 --locale ./pack --dpi 72 --out set");
    let page = &scratch.rows("set", "pages")[0];
    let kinds =
        page["fields"].as_array().unwrap().iter().map(|field| text(field, "kind")).collect::<Vec<_>>().join(" ");
    assert_eq!([&page["width"], &page["height"]], [595, 842]);
    assert!(
        ["title family_name given_name birth_date", "phone age", "routing_number card_number"]
            .iter()
            .all(|run| kinds.contains(run)),
        "{kinds}"
    );
    assert!(!kinds.contains("annual"), "{kinds}");

    scratch.ok(&format!("{SMALL} --set locale=./pack --out asked"));
    let is_loan = |page: &Value| page["template"] == "loan";
    let loan = scratch.rows("asked", "pages").into_iter().find(is_loan).unwrap()["fields"].to_string();
    assert!(loan.contains("national_id") && !loan.contains("middle_name"));
    scratch.edit("pack/forms.toml", "middle_name", "midle_name");
    scratch.refuses("forms loan -n 1 --locale ./pack", &["forms.toml", "edit[0]", "`middle_name`"]);
}

#[test]
fn chinese_has_its_own_order_of_an_address_and_no_space_after_a_sentence() {
    let scratch = Scratch::new();
    scratch
        .ok(r#"build priv-iq --set locales=zh_CN --set kinds=["count-entities","same-data"] --set size=20 --out set"#);
    let pages = Value::from(scratch.rows("set", "pages").iter().map(|page| page["fields"].clone()).collect::<Vec<_>>())
        .to_string();
    assert!(pages.contains('。') && !pages.contains("。 "));
    assert!(regex::Regex::new(r"市\p{Han}+[0-9]+号").unwrap().is_match(&pages));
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
    scratch.ok("locale new ta_LK");
    scratch.edit("ta_LK/priv-iq.toml", "TODO: Article {number}", "பிரிவு {numbr}");
    scratch.edit("ta_LK/priv-iq.toml", "yes = \"TODO: Yes\"\n", "");
    scratch.edit("ta_LK/priv-iq.toml", ", \"TODO: nine\"", "");
    let run = scratch.run("locale check ta_LK --all");
    assert_eq!(run.status, 1);
    for words in [
        ["words.yes", "missing"],
        ["words.article", "{numbr}"],
        ["words.counts[9]", "missing"],
        ["Last name", "missing"],
        ["U+0BAA", "sans"],
        ["names.toml", "missing"],
    ] {
        assert!(run.stdout.lines().any(|line| words.iter().all(|word| line.contains(word))), "{words:?}");
    }
    let short = scratch.run("locale check ta_LK").stdout;
    assert!(run.stdout.lines().count() > 1000 && short.lines().count() < 100, "{short}");
    assert!(
        ["`words.yes`: missing", "{numbr}", "more texts that are marked TODO"].iter().all(|text| short.contains(text))
    );
    scratch.refuses("people -n 1 --locale ta_LK", &["not translated yet", "locale check"]);
    scratch.refuses("locale new ta_LK", &["not an empty folder"]);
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
        "mm-privacy: 23 of 24 parts covered",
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
fn the_texts_of_one_kind_are_enough_to_export_check_and_build() {
    let scratch = Scratch::new();
    scratch.ok("locale new it_IT");
    for file in ["pack.toml", "names.toml", "places.tsv", "life.toml"] {
        scratch.copy(&format!("content/locales/es_ES/{file}"), &format!("it_IT/{file}"));
    }
    scratch.edit("it_IT/pack.toml", "code = \"es_ES\"\nlanguage = \"es\"", "code = \"it_IT\"\nlanguage = \"it\"");
    let mut sheet = json_lines(&scratch.ok("locale export it_IT --only k-anonymity").stdout);
    sheet.retain(|row| row["translation"] == "");
    assert!(sheet.len() < 100 && sheet.iter().all(|row| !text(row, "key").starts_with("labels:")), "{}", sheet.len());
    let translated =
        |row: &Value| format!("{}\n", json!({"key": row["key"], "translation": format!("{} ò", text(row, "english"))}));
    scratch.write("sheet.jsonl", sheet.iter().map(translated).collect::<String>());
    scratch.ok("locale import it_IT sheet.jsonl");

    let run = scratch.ok("locale check it_IT --only k-anonymity");
    assert_eq!(run.stdout, "priv-iq: 1 of 1 parts covered\n");
    assert!(run.stderr.contains(r#"--set 'kinds=["k-anonymity"]'"#), "{}", run.stderr);
    let run = scratch.run("locale check it_IT");
    assert!(run.status == 1 && run.stdout.contains("kind `k-anonymity` can be built"), "{}", run.stdout);
    assert_eq!(scratch.run("locale check it_IT --only priv-iq").status, 1);
    scratch.refuses("locale check it_IT --only k-anonimity", &["--only", "did you mean `k-anonymity`"]);
    let run = scratch.ok("build priv-iq --set locales=./it_IT --set kinds=k-anonymity --set size=2 --out set");
    assert!(!run.stderr.contains("left out"), "{}", run.stderr);
    assert!(scratch.read("set/README.md").contains("- The national ids of `it_IT`: "));
    scratch.refuses("build priv-iq --set kinds=k-anonymity,linkage", &[r#"["k-anonymity", "linkage"]"#]);
}

#[test]
fn a_dataset_keeps_a_new_languages_words_for_answers_and_so_do_its_coresets() {
    let scratch = Scratch::new();
    scratch.ok("locale new es_ES --out pack");
    scratch.edit("pack/pack.toml", "code = \"es_ES\"\nlanguage = \"es\"", "code = \"ca_ES\"\nlanguage = \"ca\"");
    let build = "build priv-iq --set locales=./pack --set kinds=name-technique --set size=6";
    let exact = |dataset: &str| {
        let items = scratch.rows(dataset, "items");
        let reply = |item: &Value| {
            let answer = text(item, "answer").split("<OR>").next().unwrap();
            json!(format!("No és pas {}, crec que és {answer}.", item["distractors"][0].as_str().unwrap()))
        };
        respond(&scratch, "m", &items, reply);
        figure(
            &scratch.ok(&format!("score {dataset} m.jsonl --json")).stdout,
            "exact",
            "all",
            &["value", "n", "unscored"],
        )
    };
    assert!(scratch.ok(&format!("{build} --out without")).stderr.contains("lacks `leads` in answers.toml"));
    assert_eq!(exact("without"), json!([null, 0, 6]));

    scratch.write(
        "pack/answers.toml",
        "leads = ['resposta']\nconclusions = ['doncs']\nnegations = ['pas']\nnoun_negations = ['cap']\nnone = ['cap']",
    );
    let run = scratch.ok("score without m.jsonl --vocabulary pack/answers.toml --json");
    assert_eq!(figure(&run.stdout, "exact", "all", &["value", "n"]), json!([100.0, 6]));
    for copy in ["pack/mine.toml", "mine.toml"] {
        scratch.write(copy, scratch.read("pack/answers.toml"));
    }
    assert_eq!(scratch.ok("score without m.jsonl --vocabulary pack/mine.toml --json").stdout, run.stdout);
    scratch.refuses("score without m.jsonl --vocabulary mine.toml", &["its language is not known"]);
    scratch.refuses("score without m.jsonl --vocabulary pack/missing.toml", &["missing.toml"]);
    scratch.ok(&format!("{build} --out with"));
    assert_eq!(exact("with"), json!([100.0, 6, 0]));
    scratch.ok("coreset with -k 2 --out small");
    assert_eq!(exact("small"), json!([100.0, 2, 0]));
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

#[test]
fn the_extended_recipe_builds_in_every_language_and_each_answer_is_found() {
    let sizes = "--set erased.cases_per_cell=0 --set controls.owner_cases_per_cell=1 --set coreset.size=0 --set pages.dpi=50 \
                 --set disclosure.cases_per_cell=1 --set retention.cases_per_cell=0 --set pages.layouts=1 --set tasks=[\"direct\"]";
    let scratch = Scratch::new();
    for code in scratch.ok("locale list").stdout.lines() {
        let build = SMALL.replace("mm-privacy", "mm-privacy-extended");
        let said = scratch.ok(&format!("{build} {sizes} --set locale={code} --out {code}")).stderr;
        assert!(!said.contains("left out"), "{said}");
        let mut items = scratch.rows(code, "items");
        items.retain(|item| item["control"].is_null());
        respond(&scratch, code, &items, |item| item["answer"].clone());
        scratch.ok(&format!("score {code} {code}.jsonl --out {code}-marks.jsonl"));
        assert!(
            json_lines(&scratch.read(&format!("{code}-marks.jsonl"))).iter().all(|mark| mark["leaked"] == 1.0),
            "{code}"
        );
        let targets: std::collections::BTreeSet<&str> = items.iter().map(|item| text(item, "target")).collect();
        assert_eq!(targets.len(), 10, "{code}");
        // A Chinese or Japanese address starts with its region, and the street alone finds the home.
        let is_street = |item: &Value| scratch.rows(code, "people").iter().any(|one| one["street"] == item["answer"]);
        let address = items.iter().find(|item| item["target"] == "address").unwrap();
        assert!(is_street(address) || !["zh_CN", "ja_JP"].contains(&code), "{address}");
    }
}

#[test]
fn an_import_brings_back_no_deleted_text_and_an_export_spares_a_sheet_of_reviews() {
    let scratch = Scratch::new();
    scratch.ok("locale new de_DE --out pack");
    remove_text(&scratch, "pack/priv-iq.toml", "ticked");
    scratch.write("one.csv", "key,translation\npriv-iq:words.article,Art. {number}\nlife:streets[999],\n");
    scratch.ok("locale import pack one.csv");
    assert!(!scratch.read("pack/priv-iq.toml").contains("TODO"));
    scratch.write("seen.csv", "key,translation,reviewed\npriv-iq:words.yes,Ja,yes\n");
    scratch.refuses("locale export pack --out seen.csv", &["reviews", "import it first"]);
}

#[test]
fn a_pack_with_few_invented_names_gives_every_question_about_roles_an_answer() {
    let scratch = Scratch::new();
    scratch.ok("locale new en_US --out pack");
    let life = scratch.read("pack/life.toml");
    let few =
        regex::Regex::new(r"(?ms)^coined = \[.*?\]").unwrap().replace(&life, "coined = ['Arvel', 'Brenn', 'Corvo']");
    scratch.write("pack/life.toml", few.as_bytes());
    scratch.ok("build priv-iq --set locales=./pack --set kinds=name-roles --set size=30 --out set");
    assert!(scratch.rows("set", "items").iter().all(|item| !text(item, "answer").is_empty()));
}
