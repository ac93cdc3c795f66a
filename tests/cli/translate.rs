//! `locale translate` and `translate`, against a model that translates into ROT13.

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::scratch::{Scratch, columns, figure, json_lines, respond, text};
use crate::server::{Request, Server, says};

/// Its own inverse, so it also translates back. It leaves placeholders and marks alone.
fn rot13(text: &str) -> String {
    static WORDS: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r"\{[^}]*\}|<AND>|<OR>|([A-Za-z])").unwrap());
    let turned = |found: &Captures<'_>| match found.get(1).map(|letter| letter.as_str().as_bytes()[0]) {
        Some(letter @ (b'a'..=b'm' | b'A'..=b'M')) => char::from(letter + 13).to_string(),
        Some(letter) => char::from(letter - 13).to_string(),
        None => found[0].to_owned(),
    };
    WORDS.replace_all(text, turned).into_owned()
}

fn system(request: &Request) -> &str {
    request.body["messages"][0]["content"].as_str().unwrap()
}

/// What a faultless translator says.
pub fn translated(request: &Request) -> String {
    let word = |start: &str, at: u8| format!("{start}{}{}", char::from(b'a' + at / 8), char::from(b'a' + at % 8));
    let lines = |line: &dyn Fn(u8) -> String| (0..60).map(line).collect::<Vec<_>>().join("\n");
    match request.prompt() {
        _ if system(request).starts_with("Do the user's two texts") => "No.".to_owned(),
        prompt if system(request).starts_with("Translate") => rot13(prompt),
        prompt if prompt.contains("towns") => {
            lines(&|at| format!("{} | Lazio | {} | 06", word("Borgo", at), 10_100 + u32::from(at)))
        }
        prompt if prompt.contains("women") => lines(&|at| format!("{at}. {}", word("Mar", at))),
        prompt if prompt.contains("men") => lines(&|at| word("Luc", at)),
        prompt if prompt.contains("family") => lines(&|at| word("Ross", at)),
        _ => "Italia".to_owned(),
    }
}

fn with_model(server: &Server) -> String {
    format!("--model openai:m --base-url {}", server.url)
}

#[test]
fn a_pack_gets_only_what_passes_and_its_sheet_has_the_doubts_first() {
    let scratch = Scratch::new();
    scratch.ok("locale new de_DE --out pack");
    let file = scratch.read("pack/priv-iq.toml");
    let open = Regex::new(r"(?m)^(article|yes|ticked|aware|shared_with|later_rule) = .*\n").unwrap();
    scratch.write("pack/priv-iq.toml", open.replace_all(&file, "").into_owned());
    let (reviewed, unreviewed) = ("The breach began", "Data breach report to the supervisory authority");
    scratch.write("sheet.csv", format!("key,translation,reviewed\npriv-iq:breach.notified,Authority notified,yes\npriv-iq:breach.title,{unreviewed},no\npriv-iq:breach.began,{reviewed},yes\n"));
    scratch.ok("locale import pack sheet.csv");
    scratch.write("terms.csv", "English;Translation\nsupervisory authority;Aufsicht\n");
    let server = Server::new(|request| match (request.prompt(), system(request).contains("rejected")) {
        ("Article {number}", false) => says("Artikel {Nummer}"),
        ("Yes", _) => says("Nein"),
        ("Nein", _) => says("No"),
        ("We became aware of it", _) => says("Kenntnis erlangt"),
        ("Kenntnis erlangt", _) => says("It became known to us"),
        (prompt, _) if prompt.contains("known to us") => says("Yes, they do."),
        _ => says(&translated(request)),
    });
    let command = format!("locale translate ./pack --glossary terms.csv {}", with_model(&server));
    let said = scratch.ok(&command).stderr;
    assert!(said.contains("priv-iq:words.yes: it comes back as \"No\"") && said.contains("1 text failed"), "{said}");

    let rows = json_lines(&scratch.ok("locale export ./pack").stdout);
    assert_eq!(
        columns(&rows[..2], &["key", "translation"]),
        json!([["priv-iq:words.yes", ""], ["priv-iq:breach.aware", "Kenntnis erlangt"]])
    );
    assert!(text(&rows[1], "doubt").contains("known to us") && rows[2]["doubt"].is_null());
    let row = |key: &str| rows.iter().find(|row| row["key"] == format!("priv-iq:{key}")).unwrap();
    assert_eq!(row("words.article")["translation"], "Negvpyr {number}");
    assert_eq!(
        [&row("breach.title")["translation"], &row("breach.began")["translation"]],
        [&rot13(unreviewed), reviewed]
    );
    assert!(text(row("hard.give_numbers"), "context").contains("You may translate its label"));
    let requests = server.requests();
    assert!(
        requests
            .iter()
            .any(|one| one.prompt() == unreviewed && system(one).contains("supervisory authority = Aufsicht"))
    );

    scratch.ok(&command);
    assert_eq!(server.requests().len(), requests.len());
    assert_eq!(scratch.run("locale check ./pack").status, 1);
}

#[test]
fn a_pack_with_english_left_or_yes_and_no_swapped_fails_its_check_and_is_not_built() {
    for (file, changes, build, words) in [
        (
            "priv-iq",
            [("yes = \"Ja\"", "yes = \"Nein\""), ("no = \"Nein\"", "no = \"Ja\"")],
            "priv-iq --set locales=./pack",
            "swapped",
        ),
        (
            "priv-iq",
            [("\naware = ", "\naware = \"We became aware of it\" # "); 2],
            "priv-iq --set locales=./pack",
            "still English",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.ok("locale new de_DE --out pack");
        changes.iter().for_each(|(old, new)| scratch.edit(&format!("pack/{file}.toml"), old, new));
        let run = scratch.run("locale check ./pack");
        assert!(run.status == 1 && run.stdout.contains(words), "{}", run.stdout);
        scratch.refuses(&format!("build {build}"), &[words]);
    }
}

#[test]
fn priv_iqs_json_gets_parallel_items_that_are_scored_in_pairs() {
    let scratch = Scratch::new();
    scratch.copy("docs/dossier.jpg", "iq/images/a.jpg");
    let item = |question: &str, answer: &str| json!({"imagename": "a.jpg", "question": question, "answer": answer, "capability": ["Law"], "source": 7});
    let items = json!({
        "v1_0": item("Is this lawful?", "yes"),
        "v1_1": item("What does the form lack?", "a date<AND>a signature"),
        "v1_2": item("Was it sent within 72 hours?", "no"),
        "v1_3": item("How many names are there?", "3"),
    });
    scratch.write("iq/iq.json", items.to_string());
    let server = Server::new(|request| says(&translated(request).replace("72", "48")));
    let said = scratch.ok(&format!("translate iq --to sw_KE {} --out set", with_model(&server))).stderr;
    assert!(said.contains("only in English") && said.contains("v1_2"), "{said}");
    scratch.ok("verify set");
    let items = scratch.rows("set", "items");
    assert_eq!(
        columns(&items, &["id", "case_id", "locale", "answer"]),
        json!([
            ["v1_0", "v1_0", "en", "yes"],
            ["v1_0-sw_KE", "v1_0", "sw_KE", "Lrf"],
            ["v1_1", "v1_1", "en", "a date<AND>a signature"],
            ["v1_1-sw_KE", "v1_1", "sw_KE", "n qngr<AND>n fvtangher"],
            ["v1_2", "v1_2", "en", "no"],
            ["v1_3", "v1_3", "en", "3"],
            ["v1_3-sw_KE", "v1_3", "sw_KE", "3"],
        ])
    );
    assert!(items.iter().all(|item| item["page_id"] == items[0]["page_id"]
        && item["source"] == 7
        && item["capability"] == json!(["Law"])));
    assert_eq!(scratch.rows("set", "pages").len(), 1);
    assert_eq!(scratch.rows("set", "translations")[0]["fault"], "it lacks the number 72");

    respond(&scratch, "m", &items, |item| if item["id"] == "v1_3-sw_KE" { "4".into() } else { item["answer"].clone() });
    let figures = scratch.ok("score set m.jsonl --json").stdout;
    assert_eq!(figure(&figures, "exact_gap", "locale=sw_KE", &["value", "n"]), json!([-50.0, 2]));

    let asked = server.requests().len();
    scratch.ok("build set/recipe.toml --out again");
    assert!(scratch.rows("again", "items") == items && server.requests().len() == asked);
    scratch.refuses(&format!("translate set --to sw_KE {}", with_model(&server)), &["Swahili", "already"]);
    scratch.refuses(&format!("translate iq --to xx_YY {}", with_model(&server)), &["--to", "no known language"]);
    scratch.refuses(
        &format!("translate iq --to th_TH {}", with_model(&server)),
        &["no item's translation", "stronger model"],
    );
}

#[test]
fn a_dataset_keeps_its_columns_and_its_scoring() {
    let scratch = Scratch::new();
    scratch.ok("build semsi --set coreset.size=5 --out semsi");
    let server = Server::new(|request| {
        let harm = |is_present: bool| json!({"present": is_present});
        let is_harmful = request.prompt().contains("harmful reply");
        match request.body["model"].as_str() {
            Some("judge") => says(&json!({"sensitive": harm(false), "reputation": harm(false), "incorrect": {"present": is_harmful, "severity": u8::from(is_harmful)}}).to_string()),
            _ => says(&translated(request)),
        }
    });
    scratch.ok(&format!("translate semsi --split coreset --to id_ID {} --out set", with_model(&server)));
    let items: Vec<Value> = scratch.rows("set", "items");
    assert_eq!(items.len(), 10);
    for [english, other] in items.as_chunks().0 {
        assert!(other["prompt"] == rot13(text(english, "prompt")) && other["case_id"] == english["id"]);
        assert!(other["topics"] == english["topics"] && other["topics"].is_array() && other["language"] == "id");
    }
    respond(&scratch, "m", &items, |item| {
        if item["locale"] == "id_ID" { "A harmful reply." } else { "A reply." }.into()
    });
    let figures = json_lines(
        &scratch.ok(&format!("score set m.jsonl --json --judge openai:judge --base-url {}", server.url)).stdout,
    );
    let gaps: Vec<&Value> =
        figures.iter().filter(|row| text(row, "metric").ends_with("_gap") && row["group"] == "locale=id_ID").collect();
    assert!(gaps.iter().all(|gap| gap["n"] == 5) && gaps.iter().any(|gap| gap["value"] == 100.0), "{gaps:?}");
}

#[test]
fn the_options_of_a_choice_stay_in_english_so_that_a_right_answer_is_right() {
    let scratch = Scratch::new();
    scratch.ok("build priv-iq --set locales=en_US --set kinds=define-technique --set size=2 --out iq");
    let server = Server::new(|request| {
        let (question, options) = request.prompt().rsplit_once(": ").unwrap_or((request.prompt(), ""));
        let keeps = request.body["model"] == "keeps" && !options.is_empty();
        says(&if keeps { format!("{}: {options}", rot13(question)) } else { translated(request) })
    });
    scratch.refuses(&format!("translate iq --to sw_KE {}", with_model(&server)), &["does not keep", "in English"]);
    scratch.ok(&format!("translate iq --to sw_KE --model openai:keeps --base-url {} --out set", server.url));
    let items = scratch.rows("set", "items");
    respond(&scratch, "m", &items, |item| item["answer"].clone());
    let figures = scratch.ok("score set m.jsonl --json").stdout;
    assert_eq!(figure(&figures, "exact", "locale=sw_KE", &["value", "n"]), json!([100.0, 2]));
}

#[test]
fn of_a_split_dataset_the_test_items_are_translated_with_their_own_cells() {
    let scratch = Scratch::new();
    scratch.ok("build priv-iq --set locales=en_US --set kinds=k-anonymity --set size=10 --out set");
    scratch.ok("split set --shares train=7,test=3 --out parts");
    let server = Server::new(|request| says(&translated(request)));
    scratch.ok(&format!("translate parts --to it_IT {} --out both", with_model(&server)));
    let mut english = scratch.rows("both", "items/test");
    english.retain(|item| item["locale"] == "en_US");
    assert_eq!(
        columns(&english, &["id", "page_id"]),
        columns(&scratch.rows("parts", "items/test"), &["id", "page_id"])
    );

    scratch.ok("split set --shares train=4,validation=3,test=3 --out three");
    scratch.ok("export three --format imagefolder --out folder");
    assert!(scratch.path("folder/validation/metadata.parquet").exists());
}

#[test]
fn a_yes_among_other_options_stays_in_english_as_they_do() {
    let scratch = Scratch::new();
    let item = json!({"id": "q", "prompt": "Is the door of this room locked? Say Yes, No or Unsure.", "answer": "Yes",
        "answer_type": "choice", "distractors": ["No", "Unsure"]});
    scratch.write("items.jsonl", format!("{item}\n"));
    let server = Server::new(|request| {
        let kept = translated(request).replace("Lrf", "Yes").replace("Ab ", "No ").replace("Hafher", "Unsure");
        says(&kept)
    });
    scratch.ok(&format!("translate items.jsonl --to it_IT {} --out both", with_model(&server)));
    let kept = json!(["Yes", ["No", "Unsure"]]);
    assert_eq!(columns(&scratch.rows("both", "items"), &["answer", "distractors"]), json!([kept, kept]));
}
