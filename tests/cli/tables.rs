//! One table in every shape that people save it in. tests/outside/test_tables.py has the files of other libraries.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Map, Value, json};

use crate::scratch::{Scratch, columns, finish, json_lines};

const TOPICS: [&str; 3] = ["law", "law", "NA"];

fn records() -> Vec<Value> {
    let record = |at: usize| json!({"id": format!("q{at}"), "prompt": format!("Café {at}?"), "topic": TOPICS[at % 3]});
    (0..12).map(record).collect()
}

fn csv(separator: &str) -> String {
    let line = |row: &Value| ["id", "prompt", "topic"].map(|key| row[key].as_str().unwrap()).join(separator) + "\n";
    ["id", "prompt", "topic\n"].join(separator) + &records().iter().map(line).collect::<String>()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// The rows as a command reads them.
#[track_caller]
fn read_back(scratch: &Scratch, input: &str) -> Value {
    columns(&json_lines(&scratch.ok(&format!("coreset {input} -k 12")).stdout), &["id", "prompt", "topic"])
}

fn expected() -> Value {
    columns(&records(), &["id", "prompt", "topic"])
}

fn audit(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.ok(&format!("audit {arguments} --json")).stdout).unwrap()
}

/// Each level of a factor with its count.
fn levels(audit: &Value, column: &str) -> Value {
    let factors = audit["tables"][0]["factors"].as_array().unwrap();
    let factor = factors.iter().find(|one| one["column"] == column).unwrap_or_else(|| panic!("{column}: {audit}"));
    columns(factor["levels"].as_array().unwrap(), &["level", "count"])
}

#[test]
fn every_shape_of_json_gives_the_same_rows() {
    let (scratch, rows, names) = (Scratch::new(), records(), ["id", "prompt", "topic"]);
    let by_column = |cells: &dyn Fn(&str) -> Value| {
        names.map(|name| (name.to_owned(), cells(name))).into_iter().collect::<Map<_, _>>()
    };
    let indexed = |cell: &dyn Fn(&Value) -> Value| {
        rows.iter().enumerate().map(|(at, row)| (at.to_string(), cell(row))).collect::<Value>()
    };
    let shapes = [
        json!(rows).to_string(),
        json!({"version": 1, "data": rows}).to_string(),
        json!({"result": {"total": 12, "records": rows}}).to_string(),
        json!({"schema": {"fields": [{"name": "id", "type": "string"}]}, "data": rows}).to_string(),
        json!({"columns": names, "index": (0..12).collect::<Vec<_>>(), "data": expected()}).to_string(),
        json!(by_column(&|name| indexed(&|row| row[name].clone()))).to_string(),
        json!(by_column(&|name| rows.iter().map(|row| row[name].clone()).collect())).to_string(),
        indexed(&Value::clone).to_string(),
        format!("```jsonl\n{}```\n", lines(&rows)),
        format!("// exported in May\n{}", lines(&rows).replace('}', ",\"price\":NaN}")),
    ];
    for text in shapes {
        scratch.write("rows.json", &text);
        assert_eq!(read_back(&scratch, "rows.json"), expected(), "{text}");
    }
    scratch.write("values.json", expected().to_string());
    assert_eq!(read_back(&scratch, "values.json --names id,prompt,topic"), expected());
}

#[test]
fn json_that_could_mean_two_tables_is_refused() {
    let scratch = Scratch::new();
    scratch.write("two.json", json!({"images": records(), "annotations": records()}).to_string());
    scratch.refuses("audit two.json", &["several lists of rows", "`images`, `annotations`"]);
    scratch.write("square.json", r#"{"ann": {"red": 1, "blue": 2}, "bo": {"red": 3, "blue": 4}}"#);
    scratch.refuses("audit square.json", &["its rows or its columns"]);
    scratch.write("twice.jsonl", "{\"a\": 1}\n{\"a\": 1, \"a\": 2}\n");
    scratch.refuses("audit twice.jsonl", &["row 2 has the key `a` twice"]);
    scratch.write("splits.json", json!({"train": records()[..8], "test": records()[8..]}).to_string());
    assert_eq!(audit(&scratch, "splits.json")["tables"][0]["splits"], json!({"test": 4, "train": 8}));
}

#[test]
fn nested_values_are_columns_and_keys_keep_their_case() {
    let scratch = Scratch::new();
    let nested = |(at, row): (usize, &Value)| json!({"input": {"text": row["prompt"]}, "meta": {"topic": row["topic"]}, "A": at, "a": "x"});
    scratch.write("nested.jsonl", lines(&records().iter().enumerate().map(nested).collect::<Vec<_>>()));
    assert_eq!(levels(&audit(&scratch, "nested.jsonl"), "meta.topic"), json!([["law", 8], ["NA", 4]]));
    let chosen = json_lines(&scratch.ok("coreset nested.jsonl -k 3 --strata meta.topic").stdout);
    assert_eq!(chosen.iter().filter(|row| row["meta"]["topic"] == "NA").count(), 1);
    assert!(chosen.iter().all(|row| row["A"].is_u64() && row["a"] == "x" && row.get("meta.topic").is_none()));
}

#[test]
fn compressed_files_standard_input_workbooks_and_partitions_give_the_same_rows() {
    let scratch = Scratch::new();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(csv(",").as_bytes()).unwrap();
    scratch.write("rows.csv.gz", gzip.finish().unwrap());
    scratch.write("folder/rows.jsonl.zst", zstd::encode_all(lines(&records()).as_bytes(), 1).unwrap());
    scratch.ok("clean rows.csv.gz --out rows.xlsx");
    for input in ["rows.csv.gz", "folder", "rows.xlsx"] {
        assert_eq!(read_back(&scratch, input), expected(), "{input}");
    }
    let pipe = Stdio::from(std::fs::File::open(scratch.path("rows.csv.gz")).unwrap());
    let piped = finish(scratch.command("coreset - -k 12").stdin(pipe));
    assert_eq!(columns(&json_lines(&piped.stdout), &["id", "prompt", "topic"]), expected(), "{}", piped.stderr);

    for (folder, ids) in
        [("topic=a%2Fb", "1\n2\n3\n4"), ("topic=test", "5\n6"), ("topic=__HIVE_DEFAULT_PARTITION__", "7")]
    {
        scratch.write(&format!("hive/{folder}/part-0.csv"), format!("id\n{ids}\n"));
    }
    let found = audit(&scratch, "hive --by topic");
    assert_eq!(
        (levels(&found, "topic"), &found["tables"][0]["splits"]),
        (json!([["a/b", 4], ["test", 2]]), &json!({"train": 7}))
    );
    scratch.write("cut.gz", &std::fs::read(scratch.path("rows.csv.gz")).unwrap()[..60]);
    scratch.refuses("audit cut.gz", &["cannot be unpacked"]);
}

#[test]
fn flags_say_what_the_reader_cannot_find_out() {
    let scratch = Scratch::new();
    scratch.write("old.csv", encoding_rs::WINDOWS_1252.encode(&csv(";")).0);
    scratch.refuses("audit old.csv", &["line 2", "not UTF-8", "--encoding"]);
    assert_eq!(read_back(&scratch, "old.csv --encoding latin-1"), expected());
    scratch.refuses("audit old.csv --encoding klingon", &["no encoding `klingon`"]);
    scratch.write("new.csv", csv(","));
    scratch.refuses("audit new.csv --encoding cp1252", &["is UTF-8"]);

    scratch.write("odd.txt", format!("a~b~c\nd~e~f\n{}", csv("~")));
    assert_eq!(read_back(&scratch, "odd.txt --separator ~ --skip-rows 2"), expected());
    scratch.write("bare.csv", csv(",").split_once('\n').unwrap().1);
    scratch.refuses("audit bare.csv", &["could be a header or data", "--names"]);
    assert_eq!(read_back(&scratch, "bare.csv --names id,prompt,topic"), expected());

    scratch.write("claims.csv", "claim,date\nA,03/04/2020\n");
    scratch.refuses("claims claims.csv", &["--date-order"]);
    assert_eq!(json_lines(&scratch.ok("claims claims.csv --date-order month-first").stdout)[0]["date"], "2020-03-04");
    scratch.write("ratings.tsv", "judge\thuman\n1,125\t1\n2,250\t2\n3,375\t3\n");
    scratch.refuses("agreement ratings.tsv", &["--decimal"]);
    let figures = json_lines(&scratch.ok("agreement ratings.tsv --decimal comma --json").stdout);
    assert_eq!(figures.iter().find(|figure| figure["metric"] == "bias").unwrap()["value"], 0.25);
}

#[test]
fn a_header_that_is_also_a_value_is_still_the_header() {
    let scratch = Scratch::new();
    let rows: String = (0..90).map(|at| format!("{at},word {at},{}\n", ["private", "public"][at % 2])).collect();
    scratch.write("rows.csv", format!("id,text,private\n{rows}"));
    assert_eq!(levels(&audit(&scratch, "rows.csv"), "private"), json!([["private", 45], ["public", 45]]));
}

#[test]
fn a_word_for_no_value_is_missing_only_among_numbers() {
    let scratch = Scratch::new();
    scratch.write("rows.csv", format!("country,grade\n{}", "NA,1\nDE,NA\nnull,2\n,2\n".repeat(5)));
    let found = audit(&scratch, "rows.csv");
    assert_eq!(levels(&found, "country"), json!([["DE", 5], ["NA", 5], ["null", 5]]));
    assert_eq!(levels(&found, "grade"), json!([["2", 10], ["1", 5]]));
}

#[test]
fn a_list_in_a_cell_means_the_same_to_every_command() {
    let scratch = Scratch::new();
    for (both, other) in [("law;tax", "law|health"), ("\"['law', 'tax']\"", "\"law,health\"")] {
        let row =
            |at: usize| format!("{at},Question {at}?,912-34-56{at:02},ssn,{}\n", if at < 8 { both } else { other });
        scratch.write("items.csv", format!("id,prompt,answer,target,tags\n{}", (0..12).map(row).collect::<String>()));
        assert_eq!(levels(&audit(&scratch, "items.csv"), "tags"), json!([["law", 12], ["tax", 8], ["health", 4]]));
        scratch.write(
            "model.csv",
            format!("id,response\n{}", (0..12).map(|at| format!("{at},No.\n")).collect::<String>()),
        );
        let figures = json_lines(&scratch.ok("score items.csv model.csv --by tags --json").stdout);
        let size = |group: &str| &figures.iter().find(|figure| figure["group"] == group).unwrap()["n"];
        assert_eq!([size("tags=law"), size("tags=tax")], [12, 8]);
        assert!(scratch.ok("coreset items.csv -k 6 --strata tags").stderr.contains("health"));
    }
}

#[test]
fn a_workbook_of_ratings_is_never_overwritten_and_its_text_stays_text() {
    let scratch = Scratch::new();
    scratch.write(
        "in.jsonl",
        lines(&[json!({"id": "007", "text": "=1+1", "human": 1}), json!({"id": "8", "text": "b\nc", "human": 0.5})]),
    );
    scratch.ok("clean in.jsonl --out rated.xlsx");
    let rows = json_lines(&scratch.ok("coreset rated.xlsx -k 2").stdout);
    assert_eq!(columns(&rows, &["id", "text", "human"]), json!([["007", "=1+1", "1"], ["8", "b\nc", "0.5"]]));
    scratch.refuses("people -n 1 --out rated.xlsx", &["would overwrite grades or ratings"]);
}

#[test]
fn a_title_with_a_comma_does_not_hide_semicolons_and_decimal_commas() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "Survey, May\nid;topic;score\n1;work;0,5\n2;health;1,0\n3;work;0,25\n");
    assert_eq!(levels(&audit(&scratch, "a.csv --by topic"), "topic"), json!([["work", 2], ["health", 1]]));
}

#[test]
fn exported_tables_that_share_columns_stay_apart() {
    let scratch = Scratch::new();
    scratch.write("export/captions-memory.jsonl", "{\"id\": \"c\", \"prompt\": \"Caption?\", \"answer\": \"a\"}\n");
    scratch.write("export/items-evaluation.jsonl", "{\"id\": \"i\", \"prompt\": \"Item?\", \"answer\": \"b\"}\n");
    let request = scratch.ok("ask export --model openai:m --base-url http://127.0.0.1:9 --dry-run").stdout;
    assert!(request.contains("Item?"), "{request}");
}

#[test]
fn a_row_that_only_looks_like_the_header_is_kept_and_a_repeated_header_is_counted() {
    let scratch = Scratch::new();
    scratch.write("answers.csv", "yes\nno\nyes\nmaybe\n");
    assert_eq!(scratch.ok("coreset answers.csv -k 3 --skip-rows 0").stdout.lines().count(), 3);
    scratch.write("joined.csv", "id,topic\n1,law\nid,topic\n2,tax\n");
    assert!(scratch.ok("coreset joined.csv -k 2").stderr.contains("repeat the header, and are left out: 1"));
}

#[test]
fn a_table_called_state_is_not_taken_for_a_folders_description() {
    let scratch = Scratch::new();
    scratch.write("parts/state.csv", "id,topic\n1,law\n");
    scratch.write("parts/city.csv", "id,topic\n2,tax\n");
    assert!(scratch.ok("audit parts").stdout.contains("2 rows"));
}
