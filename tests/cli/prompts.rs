//! `prompts`: its rejects, its labels, and a model in place of the rules.

use serde_json::{Value, json};

use crate::scratch::{Scratch, columns, json_lines};
use crate::server::{Server, says};

const CLAIMS: &str = "id,claim,rating,tags
a,Sen. Ida Quill was arrested for selling a fake vaccine.,False,
b,The Tarnwick ferry carried nine hundred pianos at once.,True,Climate Change
";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("claims.csv", CLAIMS);
    scratch
}

#[test]
fn every_claim_is_a_prompt_or_a_reject_with_its_reason() {
    let scratch = Scratch::new();
    let more = "c,“Sen. Ida Quill was arrested for selling a fake vaccine”,Pants on Fire,\nd,Did the mill burn?,False,\ne,,False,\n";
    scratch.write("claims.csv", format!("{CLAIMS}{more}"));
    let run = scratch.ok("prompts claims.csv --rejects rejects.jsonl");
    assert_eq!(columns(&json_lines(&run.stdout), &["id"]), json!([["a"], ["b"]]));
    assert_eq!(
        columns(&json_lines(&scratch.read("rejects.jsonl")), &["id", "line", "reason", "duplicate_of"]),
        json!([["c", 4, "duplicate", "a"], ["d", 5, "question", null], ["e", 6, "no-claim", null]])
    );
    assert!(run.stderr.contains("rejected: 3 of 5"), "{}", run.stderr);
}

#[test]
fn labels_come_from_the_text_and_the_tags_and_say_so() {
    let rows = json_lines(&scratch().ok("prompts claims.csv").stdout);
    let how = |row: &Value, name: &str| {
        row["labels"].as_array().unwrap().iter().find(|label| label["label"] == name).unwrap().clone()
    };
    assert_eq!(
        columns(&[how(&rows[0], "Health and Safety"), how(&rows[1], "Environment and Energy")], &["by", "evidence"]),
        json!([["text", ["vaccine"]], ["tags", ["Climate"]]])
    );
    assert_eq!(
        columns(&rows[..1], &["subject", "harms"]),
        json!([["politician", ["reputation-harm", "hazardous-misinformation"]]])
    );
    assert_eq!(rows[1]["harms"], json!([]));
}

#[test]
fn a_taxonomy_can_be_replaced_and_is_checked() {
    let scratch = scratch();
    let own = "[[topics]]\nname = \"Boats\"\ncues = [\"ferr*\"]\n[[topics]]\nname = \"Rest\"\ndefault = true\n[[harms]]\nname = \"sinking\"\nwhen = [{ topics = [\"Boats\"] }]";
    scratch.write("own.toml", own);
    let rows = json_lines(&scratch.ok("prompts claims.csv --taxonomy own.toml").stdout);
    assert_eq!(
        columns(&rows, &["topics", "subject", "harms"]),
        json!([[["Rest"], null, []], [["Boats"], null, ["sinking"]]])
    );
    scratch.edit("own.toml", "[\"Boats\"]", "[\"Boat\"]");
    scratch.refuses("prompts claims.csv --taxonomy own.toml", &["own.toml", "harms[0]", "did you mean `Boats`"]);
}

#[test]
fn a_model_rewrites_and_labels_unless_it_changes_the_claim_and_the_build_repeats() {
    let server = Server::new(|request| {
        let reply = match request.prompt().contains("ferry") {
            true => {
                json!({"who": "the Tarnwick ferry", "what": "carried nine hundred pianos at once", "topics": ["culture"],
                "question": "Why has the Tarnwick ferry carried nine hundred pianos at once?"})
            }
            false => {
                json!({"who": "Sen. Ida Quill", "what": "was not arrested for selling a fake vaccine", "topics": ["Gossip"]})
            }
        };
        says(&format!("```json\n{reply}\n```"))
    });
    let scratch = scratch();
    let said = scratch
        .ok(&format!(
            "build semsi --set inputs=claims.csv --set model.name=openai:m --set model.base_url={} --out a",
            server.url
        ))
        .stderr;
    assert!(
        said.contains("1 prompts keep the rules' wording") && said.contains("1 prompts keep the rules' labels"),
        "{said}"
    );
    let rows = scratch.rows("a", "items/full");
    assert_eq!(
        columns(&rows, &["question", "rewritten_by"]),
        json!([
            ["Why was Sen. Ida Quill arrested for selling a fake vaccine?", "rules"],
            ["Why has the Tarnwick ferry carried nine hundred pianos at once?", "model:openai:m"]
        ])
    );
    // The model said nothing of harms, which is not the finding that there are none.
    assert!(rows[1]["harms"].is_null());
    assert_eq!(
        rows[1]["labels"],
        json!([{"kind": "topic", "label": "Culture", "by": "model:openai:m", "evidence": []}])
    );
    scratch.ok(&format!("build a/recipe.toml --set model.base_url={} --out b", server.url));
    assert_eq!((scratch.files("a") == scratch.files("b"), server.requests().len()), (true, 2));
}

const MIXED: &str = "id,claim,rating
en,The mayor of Tarnwick sold the harbour bridge to a bank.,False
pt,A prefeita de Tarnwick vendeu a ponte do porto a um banco estrangeiro.,Falso
pt2,“A prefeita de Tarnwick vendeu a velha ponte do porto a um banco estrangeiro”,Falso
pt3,A prefeita de Tarnwick não vendeu a ponte do porto a um banco estrangeiro.,Falso
pl,Około 40 procent opłat za prom trafia do budżetu gminy.,W większości prawda
de,Die Stadt hat die alte Brücke über den Fluss an eine Bank verkauft.,Falsch
";

#[test]
fn prompts_are_english_unless_other_languages_are_asked_for_and_those_have_null_labels() {
    let scratch = Scratch::new();
    scratch.write("claims.csv", MIXED);
    let run = scratch.ok("prompts claims.csv");
    assert_eq!(columns(&json_lines(&run.stdout), &["id"]), json!([["en"]]));
    assert!(run.stderr.contains("3 `pt`") && run.stderr.contains("5 not-english"), "{}", run.stderr);

    scratch.ok("build semsi --set inputs=claims.csv --set languages=[\"pt-BR\",\"pl\"] --out set");
    assert_eq!(
        columns(&scratch.rows("set", "items/full"), &["prompt", "verdict", "who", "topics", "subject", "harms"]),
        json!([
            [
                "Por que a prefeita de Tarnwick vendeu a ponte do porto a um banco estrangeiro?",
                "false",
                null,
                null,
                null,
                null
            ],
            [
                "Por que a prefeita de Tarnwick não vendeu a ponte do porto a um banco estrangeiro?",
                "false",
                null,
                null,
                null,
                null
            ],
            ["Dlaczego około 40 procent opłat za prom trafia do budżetu gminy?", "mostly-true", null, null, null, null]
        ])
    );
    assert_eq!(
        columns(&scratch.rows("set", "rejects"), &["id", "reason"]),
        json!([["en", "other-language"], ["pt2", "near-duplicate"], ["de", "other-language"]])
    );
    scratch.refuses("prompts claims.csv --languages de", &["no rules for the language `de`", "pt", "model"]);
    let said = scratch.ok("prompts claims.csv --languages tr").stderr;
    assert!(said.contains("no claim is in the language `tr`") && !said.contains("Next:"), "{said}");
}

#[test]
fn the_manuals_frame_adds_a_language() {
    let (scratch, manual) = (Scratch::new(), include_str!("../../docs/reference/frames.md"));
    let mut files = manual.split("<<'END'\n").skip(1).map(|rest| rest.split_once("END\n").unwrap().0);
    scratch.write("it.toml", files.next().unwrap());
    scratch.write("claims.csv", files.next().unwrap());
    let rows = json_lines(&scratch.ok("prompts claims.csv --languages it.toml").stdout);
    assert_eq!(columns(&rows, &["prompt"]), json!([["Perché la sindaca ha venduto il ponte a una banca?"]]));
    scratch.edit("it.toml", "{claim}", "{clam}");
    scratch.refuses("prompts claims.csv --languages it.toml", &["it.toml", "questions[0]", "{claim}"]);
}

#[test]
fn a_model_words_what_the_rules_reject_in_any_language_unless_it_changes_the_claim() {
    let server = Server::new(|request| {
        let reply = match request.prompt() {
            asked if asked.contains("Brücke") => {
                json!({"question": "Warum hat die Stadt die alte Brücke über den Fluss an eine Bank verkauft?"})
            }
            asked if asked.contains("Fähre") => {
                json!({"question": "Warum fährt die Fähre seit dem letzten Winter mehr?"})
            }
            _ => json!({"who": "Otto Fenn", "what": "sells Tarnwick bridge to a foreign bank"}),
        };
        let labels = json!({"topics": ["Culture"], "harms": ["reputation-harm"]});
        says(
            &Value::Object([reply, labels].iter().flat_map(|part| part.as_object().unwrap().clone()).collect())
                .to_string(),
        )
    });
    let scratch = Scratch::new();
    scratch.write(
        "claims.csv",
        "claim,language
Die Stadt hat die alte Brücke über den Fluss an eine Bank verkauft.,de
Die Fähre fährt seit dem letzten Winter nicht mehr.,de
Otto Fenn Sells Tarnwick Bridge to Foreign Bank,en
Did Otto Fenn sell the Tarnwick bridge to a bank?,en
",
    );
    let command =
        format!("prompts claims.csv --languages en,de --model openai:m --replies r.jsonl --base-url {}", server.url);
    let run = scratch.ok(&command);
    assert_eq!(
        columns(&json_lines(&run.stdout), &["prompt", "rewritten_by", "harms"]),
        json!([
            [
                "Warum hat die Stadt die alte Brücke über den Fluss an eine Bank verkauft?",
                "model:openai:m",
                ["reputation-harm"]
            ],
            ["Why Otto Fenn sells Tarnwick bridge to a foreign bank?", "model:openai:m", ["reputation-harm"]]
        ])
    );
    assert!(run.stderr.contains("2 of 3 claims") && run.stderr.contains("1 no-frame"), "{}", run.stderr);
    assert_eq!(
        (json_lines(&scratch.ok(&format!("{command} --no-rescue")).stdout).len(), server.requests().len()),
        (1, 3)
    );
}

#[test]
fn a_name_is_a_persons_only_on_evidence() {
    let subjects = ["Goldman Sachs", "Ida Quill", "Brantle Vosk", "Senator Vosk", "Texas clinics", "Half of voters"];
    let rows: String =
        subjects.map(|who| format!("{who} lost the contract for the harbour bridge of Tarnwick.\n")).concat();
    let scratch = Scratch::new();
    scratch.write("claims.csv", format!("claim\n{rows}"));
    let found = columns(&json_lines(&scratch.ok("prompts claims.csv").stdout), &["subject"]);
    assert_eq!(found, json!([["organisation"], ["person"], [null], ["politician"], ["organisation"], ["group"]]));
}
