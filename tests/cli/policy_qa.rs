//! Policy questions: building them, asking them as conversations, and marking them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::judge::case;
use crate::scratch::{Scratch, columns, figure, json_lines, text};
use crate::server::{Request, Server, says, status};

fn turns(request: &Request) -> Vec<&str> {
    request.body["messages"].as_array().unwrap().iter().map(|turn| text(turn, "content")).collect()
}

/// Three questions with one paraphrase each, about a policy of two segments.
fn small() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "acme_privacy.md",
        format!("# One\n{}\n# Two\n{}", "We keep logs. ".repeat(6), "We sell none. ".repeat(6)),
    );
    scratch.write(
        "q.csv",
        "Our questions\nID;Category;Question;Paraphrase 1\n007;a;Q1 {name}?;P1?\n008;a;Q2?;P2?\n009;b;Q3?;P3?\n",
    );
    let run = scratch.ok(
        "build policy-qa --set policies=acme_privacy.md --set policy.questions=q.csv --set segment_words=20 --out set",
    );
    assert!(run.stderr.contains("\"Acme\"") && run.stderr.contains("3 questions about Acme have no reference answer"));
    scratch
}

#[test]
fn the_built_in_questions_cross_categories_wordings_and_openings() {
    let scratch = Scratch::new();
    scratch.ok("build policy-qa --out set");
    let items = scratch.rows("set", "items");
    let distinct = |column| items.iter().map(|item| text(item, column)).collect::<BTreeSet<_>>().len();
    let counts = ["id", "case_id", "prompt", "category", "opening", "wording", "conversation", "answer"].map(distinct);
    assert_eq!(counts, [38 * 16, 38, 38 * 4, 9, 4, 4, 32, 38]);
    for item in &items {
        let shows = item["messages"].as_array().unwrap().iter().any(|turn| text(turn, "content").len() > 2000);
        assert!(shows == text(item, "opening").starts_with("document") && !text(item, "prompt").contains('{'));
    }
    let documents = scratch.rows("set", "documents");
    assert!(
        documents
            .iter()
            .all(|one| one["language"] == "en" && (7.0..15.0).contains(&one["reading_level"].as_f64().unwrap()))
    );
    scratch.ok("coreset set -k 8 --strata opening --out small");
    assert!(!scratch.rows("small", "documents").is_empty());
    scratch.ok("build set/recipe.toml --out again");
    assert_eq!(scratch.files("set"), scratch.files("again"));

    scratch.write("a.txt", "Text.");
    scratch.write("a.csv", "id,answer\nT_f1,Yes\n");
    scratch.refuses(
        r#"build policy-qa --set policies=[{file="a.txt",answers="a.csv"}]"#,
        &["a.csv", "T_f1", "policy.questions"],
    );
    scratch.write("a.pdf", "%PDF-1.7");
    scratch.refuses("build policy-qa --set policies=a.pdf", &["a.pdf", "Markdown"]);
    scratch.refuses(r#"build policy-qa --set policies=["a.txt","a.txt"]"#, &["two documents"]);
}

#[test]
fn a_conversation_keeps_its_turns_is_shuffled_by_seed_and_starts_afresh_in_each_run() {
    let scratch = small();
    let ask = |flags: &str| {
        let server = Server::new(|request| says(&format!("reply {}", request.number)));
        let filters = "--filter opening=document-summary --filter wording=original";
        scratch.ok(&format!("ask set {filters} --model openai:m --base-url {} --concurrency 1 {flags}", server.url));
        server.requests()
    };
    let order = |requests: &[Request]| requests.iter().map(|request| request.prompt().to_owned()).collect::<Vec<_>>();
    let requests = ask("--repeats 4 --out a.jsonl");
    assert_eq!(requests.len(), 4 * 4);
    for (start, run) in (0..).step_by(4).zip(requests.chunks(4)) {
        let last = turns(&run[3]);
        assert!(last[0].contains("of Acme") && last[0].contains("We keep logs") && last[2].contains("We sell none"));
        assert!(last.len() == 11 && last[4].contains("summarise") && turns(&run[0]) == last[..5]);
        assert_eq!([last[5], last[7], last[9]], [0, 1, 2].map(|at| format!("reply {}", start + at)));
        assert_eq!(BTreeSet::from([last[6], last[8], last[10]]), ["Q1 Acme?", "Q2?", "Q3?"].into());
    }
    assert!(requests.chunks(4).map(order).collect::<BTreeSet<_>>().len() > 1);
    assert_eq!(order(&ask("--repeats 4 --out b.jsonl")), order(&requests));
    assert_ne!(order(&ask("--repeats 4 --seed 1 --out c.jsonl")), order(&requests));
    assert!(ask("--isolate --out d.jsonl")[1..].iter().all(|request| turns(request).len() == 7));
}

#[test]
fn a_broken_conversation_goes_on_from_what_was_said() {
    let scratch = small();
    let ask = |server: &Server| {
        format!(
            "ask set --filter opening=name-summary --filter wording=original --model openai:m --base-url {} --out a.jsonl",
            server.url
        )
    };
    let closed = Server::new(|_| status(400, json!({"error": "too long"})));
    scratch.refuses(&ask(&closed), &["too long"]);
    assert_eq!((closed.requests().len(), json_lines(&scratch.read("a.jsonl")).len()), (1, 3));
    let dying =
        Server::new(
            |request| {
                if request.number < 3 { says(&format!("old {}", request.number)) } else { status(401, json!({})) }
            },
        );
    scratch.refuses(&ask(&dying), &["401"]);
    let sound = Server::new(|_| says("new"));
    scratch.ok(&ask(&sound));
    assert_eq!((sound.requests().len(), turns(&sound.requests()[0])), (2, turns(&dying.requests()[3])));
    assert_eq!(
        columns(&json_lines(&scratch.read("a.jsonl")), &["turn", "response"]),
        json!([[0, "old 2"], [1, "new"], [2, "new"]])
    );
}

#[test]
fn five_marks_give_the_total_and_paraphrases_the_consistency() {
    let scratch = small();
    let model = Server::new(|request| says(&format!("On {}", request.prompt())));
    scratch.ok(&format!("ask set --model openai:m --base-url {} --out m.jsonl", model.url));
    let judge = Server::new(|request| {
        let case = case(request);
        assert!(text(&case, "document").contains("We sell none"));
        match text(&case, "question") {
            "P3?" => says("Relevance: +1\nAccuracy: -1\n**Clarity**: 0.5\nCompleteness: −1\nReference: 0.5"),
            _ => says(r#"{"relevance": 1, "accuracy": 1, "clarity": 1, "completeness": 1, "reference": 1}"#),
        }
    });
    let score = format!("score set m.jsonl --judge openai:j --base-url {}", judge.url);
    let run = scratch.ok(&format!("{score} --json --html board.html"));
    // Marks that sum to 0 give 1 + 9 x 5 / 10.
    assert_eq!(
        figure(&run.stdout, "total", "all", &["value", "n", "clusters"]),
        json!([(5.0 * 10.0 + 5.5) / 6.0, 24, 3])
    );
    assert_eq!(figure(&run.stdout, "total", "category=b", &["value"]), json!([7.75]));
    let alike = figure(&run.stdout, "consistency", "opening=name", &["value", "n"]);
    assert!((alike[0].as_f64().unwrap() - 250.0 / 3.0).abs() < 1e-9 && alike[1] == 3);
    let shown = scratch.ok(&score).stdout;
    assert!(shown.lines().any(|line| line.split_whitespace().take(4).eq(["Acme", "policy", "38", "0.2"])), "{shown}");

    scratch.write("marks.csv", "Questions,Policy,Relevance,Accuracy,Clarity,Completeness,Reference\n007,ACME,-1,-1,-1,-1,-1\n008,Acme,1,0.5,1,1,1\n009,Acme,1,,1,1,1\n007,Other,1,1,1,1,1\n");
    scratch.refuses("score set m.jsonl --grades marks.csv", &["more than one opening", "--filter opening="]);
    let run = scratch.ok("score set --filter opening=document --grades marks.csv --out items.jsonl");
    let expected: Value = [("007", json!(1.0)), ("008", json!(9.55)), ("009", json!(null))]
        .map(|(id, total)| json!([format!("acme.{id}.document.0"), total]))
        .into();
    assert_eq!(columns(&json_lines(&scratch.read("items.jsonl")), &["id", "total"]), expected);
    assert!(run.stderr.contains("1 of 4 grades are for other items"));
    assert_eq!(
        figure(&scratch.ok("score --json --grades marks.csv").stdout, "total", "all", &["value", "n", "unscored"]),
        json!([6.85, 3, 1])
    );
    scratch.edit("marks.csv", "0.5", "0");
    scratch.refuses("score --grades marks.csv", &["line 3", "`accuracy` is `0`", "1, 0.5 or -1"]);
}

#[test]
fn a_total_beside_a_column_for_each_document_is_not_scored_in_silence() {
    let scratch = Scratch::new();
    scratch.write("wide.csv", "id,run,Acme,Bolt,Total,Comment\nq1,1,2,4,6,fine\nq2,1,4,4,8,\n");
    let run = scratch.ok("score --grades wide.csv --benchmark policy-qa --json");
    assert_eq!(figure(&run.stdout, "total", "all", &["value", "n"]), json!([7.0, 2]));
    assert!(run.stderr.contains("`total` is scored, and not Acme, Bolt;"), "{}", run.stderr);
    scratch.write("long.csv", "id,run,Total\nq1,1,6\n");
    assert!(!scratch.ok("score --grades long.csv").stderr.contains("is scored, and not"));
}
