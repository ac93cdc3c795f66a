//! The `people` command.

use std::io::Read;
use std::process::Stdio;

use crate::scratch::{Scratch, json_lines};

#[test]
fn a_person_depends_on_the_seed_and_the_index_alone() {
    let scratch = Scratch::new();
    let many = scratch.ok("people -n 1200 --threads 3").stdout;
    assert_eq!(many.lines().count(), 1200);
    assert!(many.starts_with(&scratch.ok("people -n 700 --threads 1").stdout));
    assert!(!many.starts_with(&scratch.ok("people -n 1 --seed 1").stdout));
}

#[test]
fn csv_keeps_zeros_and_defuses_formulas() {
    let scratch = Scratch::new();
    scratch.copy("content/locales/en_US", "pack");
    scratch.write("pack/places.tsv", "City;Region;Postcode;Area code\r\n=1+1;NH;03063;603\r\n");
    scratch.ok("people -n 2 --locale pack --out out/people.csv");
    assert_eq!(scratch.read("out/people.csv").matches(",'=1+1,NH,03063,(603) 555-01").count(), 2);
    assert_eq!(json_lines(&scratch.ok("people -n 1 --locale pack").stdout)[0]["city"], "=1+1");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = Scratch::new();
    let mut child = scratch.command("people -n 5000000").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn what_cannot_be_done_is_refused_at_once() {
    let scratch = Scratch::new();
    scratch.refuses("people -n 20000001", &["at most 20000000 people fit"]);
    scratch.refuses("people -n 1 --out people.xls", &[".jsonl, .csv or .parquet"]);
    scratch.copy("content/locales/en_US", "pack");
    scratch.edit("pack/names.toml", "male = [", "male = [\"Leon\",");
    scratch.refuses("people -n 1 --locale pack", &["names.toml", "`Leon` is listed twice"]);
}

#[test]
fn chosen_columns_are_those_of_the_whole_rows_in_every_format() {
    let scratch = Scratch::new();
    let whole = json_lines(&scratch.ok("people -n 40 --locale es_ES").stdout);
    for name in whole[0].as_object().unwrap().keys() {
        let alone = json_lines(&scratch.ok(&format!("people -n 40 --locale es_ES --columns {name}")).stdout);
        assert!(alone.iter().zip(&whole).all(|(own, row)| *own == serde_json::json!({name: row[name]})), "{name}");
    }
    scratch.ok("people -n 3 --columns email,Birth_Date,age --out a.csv");
    scratch.ok("people -n 3 --columns email,birth_date,age --out a.tsv");
    assert_eq!(scratch.read("a.csv"), scratch.read("a.tsv").replace('\t', ","));
    assert!(scratch.read("a.csv").starts_with("email,birth_date,age\n"));
    scratch.refuses("people -n 1 --columns emial", &["--columns", "did you mean `email`"]);
    scratch.refuses("people -n 1 --columns sex,sex", &["twice"]);
}
