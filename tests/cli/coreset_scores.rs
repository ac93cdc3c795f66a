//! `coreset --scores` with a file for each model, and with columns that are no scores.

use serde_json::{Value, json};

use crate::scratch::{Scratch, text};

const ITEMS: usize = 60;

fn right(model: usize, item: usize) -> usize {
    usize::from((item * item + 3 * model * item + model) % 7 < 3 + model)
}

fn csv(header: &str, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..ITEMS).map(|item| format!("{item},{}\n", row(item))).collect::<String>())
}

/// items.csv, and the scores of the models `a`, `b` and `c` as wide.csv.
fn with_wide_scores() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("items.csv", csv("doc_id,text", |item| format!("item {item}")));
    scratch.write("wide.csv", csv("doc_id,a,b,c", wide_row));
    scratch
}

fn wide_row(item: usize) -> String {
    format!("{},{},{}", right(0, item), right(1, item), right(2, item))
}

/// The chosen rows, the metrics, and the notes.
fn coreset(scratch: &Scratch, scores: &str) -> (String, Vec<String>, String) {
    let run = scratch.ok(&format!("coreset items.csv --id doc_id -k 10 {scores} --report report.json"));
    let report: Value = serde_json::from_str(&scratch.read("report.json")).unwrap();
    let metrics = report["accuracy"].as_array().unwrap().iter().map(|one| text(one, "metric").to_owned()).collect();
    (run.stdout, metrics, run.stderr)
}

/// Writes a file for each model, and gives the arguments that name them.
fn own_files(scratch: &Scratch, path: &str, contents: impl Fn(usize) -> String) -> String {
    let write = |(model, name)| {
        let path = path.replace("MODEL", name);
        scratch.write(&path, contents(model));
        format!(" --scores {path}")
    };
    ["a", "b", "c"].into_iter().enumerate().map(write).collect()
}

#[test]
fn a_file_for_each_model_gives_the_rows_of_the_wide_table() {
    let scratch = with_wide_scores();
    let (expected, ..) = coreset(&scratch, "--scores wide.csv");
    let row = |model, item| format!("{},{}", 20 + item, right(model, item));
    for path in ["MODEL.csv", "MODEL/scores.csv"] {
        let files = own_files(&scratch, path, |model| csv("doc_id,target,exact_match", |item| row(model, item)));
        let (rows, metrics, notes) = coreset(&scratch, &files);
        assert_eq!((&rows, metrics), (&expected, vec!["exact_match".to_owned()]));
        assert!(notes.contains("folders: a, b, c") && notes.contains("those files: target"), "{notes}");
    }
    let files = own_files(&scratch, "MODEL.csv", |model| csv("doc_id,year,own", |item| row(model, item)));
    scratch.refuses(&format!("coreset items.csv --id doc_id -k 10 {files}"), &["b.csv", "--metrics"]);
    assert_eq!(coreset(&scratch, &format!("{files} --metrics own")).0, expected);
}

#[test]
fn each_filter_of_a_harness_log_is_a_metric() {
    let scratch = with_wide_scores();
    let log = |model: usize| {
        let line = |at: usize| {
            let (item, filter) = (at % ITEMS, at / ITEMS);
            let (name, score) = (["strict", "loose"][filter], right(model + filter, item));
            let doc = json!({"year": 1990 + item});
            json!({"doc_id": item, "doc": doc, "target": item, "filter": name, "metrics": ["own"], "own": score})
        };
        (0..2 * ITEMS).map(|at| format!("{}\n", line(at))).collect()
    };
    let files = own_files(&scratch, "out/MODEL/samples_sums_2025-01-02T03-04-05.678.jsonl", log);
    let (_, metrics, notes) = coreset(&scratch, &files);
    assert_eq!(metrics, ["own/loose", "own/strict"]);
    assert!(notes.contains("folders: a, b, c"), "{notes}");
    assert_eq!(coreset(&scratch, &format!("{files} --metrics own/strict")).0, coreset(&scratch, "--scores wide.csv").0);
    scratch.refuses(&format!("coreset items.csv --id doc_id -k 10 {files} --metrics own/lax"), &["`own/lax`"]);
}

#[test]
fn a_column_of_another_scale_is_left_out_by_its_name_or_else_refused() {
    let scratch = with_wide_scores();
    let with_column = |name| csv(&format!("doc_id,a,b,c,{name}"), |item| format!("{},{}", wide_row(item), 300 + item));
    scratch.write("tokens.csv", with_column("n_tokens"));
    let (rows, _, notes) = coreset(&scratch, "--scores tokens.csv");
    assert_eq!(rows, coreset(&scratch, "--scores wide.csv").0);
    assert!(notes.contains("not read as scores: n_tokens"), "{notes}");

    scratch.write("other.csv", with_column("views"));
    scratch.refuses("coreset items.csv --id doc_id -k 10 --scores other.csv", &["other.csv", "`views`", "359"]);
    let percent = |model| csv("doc_id,acc", |item| (right(model, item) * [1, 100, 1][model]).to_string());
    let files = own_files(&scratch, "MODEL.csv", percent);
    scratch.refuses(&format!("coreset items.csv --id doc_id -k 10 {files}"), &["b.csv", "`acc`", "another scale"]);
}
