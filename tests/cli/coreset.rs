//! `coreset` on plain tables.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::scratch::{Scratch, json_lines, text};

const ITEMS: usize = 400;

/// A number from 0 to 1 that looks random.
fn noise(a: usize, b: usize) -> f64 {
    ((a as f64 * 12.9898 + b as f64 * 78.233).sin() * 43758.5453).rem_euclid(1.0)
}

/// Whether a model gets an item right: by its ability, its skill in the item's field, and a little luck.
fn right(model: usize, item: usize) -> u8 {
    let ability = noise(model, 1000) * 0.5 + noise(model, 1001 + item % 4) * 0.5;
    u8::from(ability + 0.2 * (noise(model + 7, item) - 0.5) > noise(2000, item))
}

fn lines(header: &str, rows: impl Iterator<Item = String>) -> String {
    [header.to_owned()].into_iter().chain(rows).map(|line| line + "\n").collect()
}

/// items.csv, and the scores of 16 models as wide.csv and long.csv.
fn with_scores() -> Scratch {
    let scratch = Scratch::new();
    let item = |at: usize| format!("{at:03},{},{}", ["law", "tax", "tax", "tax"][at % 4], at * 3);
    scratch.write("items.csv", lines("id,field,length", (0..ITEMS).map(item)));
    let models: String = (0..16).map(|model| format!(",m{model}")).collect();
    let wide = |at| format!("{at:03}") + &(0..16).map(|model| format!(",{}", right(model, at))).collect::<String>();
    scratch.write("wide.csv", lines(&format!("id{models}"), (0..ITEMS).map(wide)));
    let long = |at: usize| format!("m{},{:03},{},ok", at % 16, at / 16, right(at % 16, at / 16));
    scratch.write("long.csv", lines("model,id,right,status", (0..16 * ITEMS).map(long)));
    scratch
}

fn rows(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    json_lines(&scratch.ok(&format!("coreset {arguments}")).stdout)
}

fn ids(scratch: &Scratch, arguments: &str) -> BTreeSet<String> {
    rows(scratch, arguments).iter().map(|row| text(row, "id").to_owned()).collect()
}

fn tally(rows: &[Value], column: &str) -> Value {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(text(row, column)).or_insert(0) += 1);
    json!(counts)
}

/// The mean absolute error, in points, of these models on `rows`.
fn error(rows: &[Value], models: std::ops::Range<usize>) -> f64 {
    let gap = |model: usize| {
        let term =
            |row: &Value| row["weight"].as_f64().unwrap() * f64::from(right(model, text(row, "id").parse().unwrap()));
        (rows.iter().map(term).sum::<f64>() - (0..ITEMS).map(|at| f64::from(right(model, at))).sum::<f64>()).abs()
    };
    100.0 * models.clone().map(gap).sum::<f64>() / (models.len() * ITEMS) as f64
}

fn report(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("report.json")).unwrap()
}

#[test]
fn the_report_foretells_the_error_on_new_models_which_is_below_a_random_samples() {
    let scratch = with_scores();
    let (mut new, mut foretold, mut random) = (0.0, 0.0, 0.0);
    for seed in 0..5 {
        let chosen = rows(&scratch, &format!("items.csv -k 40 --scores wide.csv --seed {seed} --report report.json"));
        let figures = &report(&scratch)["accuracy"][0];
        let figure = |name: &str| figures[name]["mean"].as_f64().unwrap();
        assert!((figure("fitted") - error(&chosen, 0..16)).abs() < 1e-6 && figure("fitted") < figure("held_out"));
        (new, foretold, random) =
            (new + error(&chosen, 100..300), foretold + figure("held_out"), random + figure("random"));
    }
    // A sample of 40 from 400 coin flips is off by 6 points on average.
    assert!((25.0..32.0).contains(&random), "{random}");
    assert!(new < 0.6 * random && (0.7..1.4).contains(&(foretold / new)), "{new} {foretold} {random}");
}

#[test]
fn the_same_rows_come_from_any_order_any_layout_and_any_number_of_threads() {
    let scratch = with_scores();
    for name in ["items", "long"] {
        let table = scratch.read(&format!("{name}.csv")).replace(',', ";");
        let (header, body) = table.split_once('\n').unwrap();
        let body = body.lines().rev().map(str::to_owned);
        scratch.write(&format!("{name}2.csv"), lines(&format!("My table;;\n\n{}", header.to_uppercase()), body));
    }
    let chosen = ids(&scratch, "items.csv -k 30 --strata field,length --scores wide.csv");
    let again = rows(&scratch, "items2.csv -k 30 --strata field,length --scores long2.csv --threads 1");
    assert_eq!(chosen, again.iter().map(|row| text(row, "ID").to_owned()).collect());
    assert_ne!(chosen, ids(&scratch, "items.csv -k 30 --strata field,length --scores wide.csv --seed 1"));
}

#[test]
fn each_allocation_gives_its_counts_and_weights() {
    let scratch = with_scores();
    let equal = rows(&scratch, "items.csv -k 40 --strata field --allocation equal --scores wide.csv");
    assert_eq!(tally(&equal, "field"), json!({"law": 20, "tax": 20}));
    assert!(equal.iter().all(|row| row["weight"] == if row["field"] == "law" { 5.0 } else { 15.0 }));
    assert_eq!(tally(&rows(&scratch, "items.csv -k 40 --strata field"), "field"), json!({"law": 10, "tax": 30}));

    // Two strata of one size, whose standard deviations are as 1 to 3.
    let row = |at: usize| format!("{at},{},{}", at / 100, (at % 2) * [1, 3][at / 100]);
    scratch.write("spread.csv", lines("id,half,cost", (0..200).map(row)));
    let neyman = rows(&scratch, "spread.csv -k 40 --strata half --allocation neyman --variable cost");
    assert_eq!(tally(&neyman, "half"), json!({"0": 10, "1": 30}));
}

#[test]
fn with_no_scores_every_theme_is_covered_and_near_duplicates_are_passed_over() {
    let scratch = Scratch::new();
    let row = |at: usize| {
        let (theme, claim) = (at % 10, at % 100);
        let words: String = (0..5).map(|word| format!("theme{theme}x{word} claim{claim}x{word} ")).collect();
        json!({"id": at, "theme": theme.to_string(), "claim_of": claim, "prompt": format!("{words} copy{at}")})
            .to_string()
    };
    scratch.write("prompts.jsonl", lines("", (0..400).map(row)));
    let many = rows(&scratch, "prompts.jsonl -k 90");
    assert_eq!(many.iter().map(|row| row["claim_of"].as_u64().unwrap()).collect::<BTreeSet<_>>().len(), 90);
    let few = tally(&rows(&scratch, "prompts.jsonl -k 20"), "theme");
    assert_eq!(few.as_object().unwrap().values().collect::<Vec<_>>(), [&json!(2); 10]);
}

#[test]
fn max_error_finds_a_size_that_meets_it_and_the_chart_names_its_lines() {
    let scratch = with_scores();
    scratch.edit("long.csv", "right", "<right>");
    let size = |most: f64| {
        let chosen = rows(
            &scratch,
            &format!("items.csv --max-error {most} --scores long.csv --report report.json --chart k.svg"),
        );
        assert!(report(&scratch)["accuracy"][0]["held_out"]["mean"].as_f64().unwrap() <= most);
        chosen.len()
    };
    let (loose, tight) = (size(4.0), size(1.5));
    assert!(loose < tight && tight < ITEMS / 2, "{loose} {tight}");
    scratch.ok(&format!("coreset items.csv -k {} --scores long.csv --report report.json", tight - 1));
    assert!(report(&scratch)["accuracy"][0]["held_out"]["mean"].as_f64().unwrap() > 1.5);
    assert!(["held-out models", "random", "&lt;right&gt;"].iter().all(|words| scratch.read("k.svg").contains(words)));
}

#[test]
fn cells_come_out_as_they_went_in() {
    let scratch = Scratch::new();
    scratch.write("own.csv", ",id,delta,weight\n0,007,-1.5,80\n1,=A1,,70\n");
    scratch.ok("coreset own.csv -k 2 --out out.csv");
    assert_eq!(scratch.read("out.csv"), "column_1,id,delta,input_weight,weight\n0,007,-1.5,80,1.0\n1,'=A1,,70,1.0\n");

    let row = json!({"id": "007", "count": 3, "share": 0.123456789012, "tags": ["a", "b"], "good": true, "note": null});
    scratch.write("own.jsonl", row.to_string());
    scratch.ok("coreset own.jsonl -k 1 --out out.parquet");
    let mut expected = row;
    (expected["input_weight"], expected["weight"]) = (json!(1.0), json!(1.0));
    assert_eq!(rows(&scratch, "out.parquet -k 1 --strata tags"), [expected]);
}

#[test]
fn a_missing_score_is_left_out_of_both_means() {
    let scratch = Scratch::new();
    let row = |at: usize| format!("{at};{};{}", ["0,5", "NA", "1", ""][at % 4], at % 4 / 2);
    scratch.write("scores.csv", lines("id;a;b", (0..80).map(row)));
    scratch.ok("coreset scores.csv -k 20 --scores scores.csv --report report.json");
    assert!(report(&scratch)["accuracy"][0]["fitted"]["mean"].as_f64().unwrap() < 1e-9);
}

#[test]
fn what_cannot_be_done_is_refused_by_name() {
    let scratch = with_scores();
    scratch.write("twice.csv", "id,text\na,x\nb,y\na,z\n");
    scratch.write("bare.csv", "a,1\nb,2\n");
    scratch.write("loose.csv", "id,prompt\na,Yes, sir\nb,No, sir\n");
    scratch.write("others.csv", "id,m\nx,1\n");
    scratch.write("few.csv", "id,m\n001,1\n");
    scratch.write("words.csv", "id,m\n001,1\n002,yes please\n");
    scratch.write("again.csv", "id,model,score\n001,a,1\n001,a,0\n");
    for (arguments, words) in [
        ("items.csv -k 401", ["401", "only 400"]),
        ("items.csv -k 0", ["no rows", "at least 1"]),
        ("items.csv -k 5 --strata feild", ["no column `feild`", "`field`"]),
        ("items.csv -k 5 --strata field --min 3", ["2 strata", "6 rows"]),
        ("items.csv -k 5 --strata field --allocation neyman", ["--scores", "--variable"]),
        ("items.csv --max-error 2", ["--max-error", "--scores"]),
        ("items.csv -k 5 --out items.csv", ["items.csv", "overwrite"]),
        ("bare.csv -k 1", ["not look like a header", "--id"]),
        ("loose.csv -k 1", ["line 2", "3 cells"]),
        ("twice.csv -k 1", ["line 4", "duplicate id: `a`"]),
        ("items.csv -k 5 --scores others.csv", ["`x`", "`000`"]),
        ("items.csv -k 5 --scores few.csv", ["399 of the 400", "--allow-unscored"]),
        ("items.csv -k 5 --scores words.csv", ["line 3", "`yes please`"]),
        ("items.csv -k 5 --scores again.csv", ["line 3", "line 2"]),
        ("items.csv -k 5 --scores long.csv --metrics wrong", ["no column `wrong`", "right"]),
    ] {
        scratch.refuses(&format!("coreset {arguments}"), &words);
    }
    assert!(scratch.ok("coreset items.csv -k 5 --scores few.csv --allow-unscored").stderr.contains("only one model"));
}

#[test]
fn equal_allocation_warns_of_short_strata_and_of_rows_with_no_label() {
    let scratch = Scratch::new();
    let field = |at: usize| [("law", 4), ("", 30), ("tax", 100)].into_iter().find(|(_, end)| at < *end).unwrap().0;
    scratch.write("t.csv", lines("id,field", (0..100).map(|at| format!("{at},{}", field(at)))));
    let said = scratch.ok("coreset t.csv -k 24 --strata field --allocation equal").stderr;
    assert!(said.contains("1 of 3 have fewer rows than the others' quota of 10.0"), "{said}");
    assert!(said.contains("field=law, has 4, so equal strata allow a size of 12"), "{said}");
    assert!(said.contains("`field` is empty or `none` in 26 rows") && said.contains("give 10 of"), "{said}");
    assert!(!scratch.ok("coreset t.csv -k 12 --strata field --allocation equal").stderr.contains("not equal"));
}

#[test]
fn of_a_folder_with_train_and_test_the_test_rows_are_taken_and_named() {
    let scratch = Scratch::new();
    for split in ["train", "test"] {
        scratch.write(&format!("parts/{split}.csv"), lines("id,field", (0..9).map(|at| format!("{split}{at},law"))));
    }
    assert!(ids(&scratch, "parts -k 3").iter().all(|id| id.starts_with("test")));
    assert!(scratch.ok("coreset parts -k 3").stderr.contains("from the split `test`; --split"));
    assert!(ids(&scratch, "parts -k 3 --split train").iter().all(|id| id.starts_with("train")));
}
