//! The guides' commands, as they are written, and the help that a new user meets.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::scratch::{Scratch, finish};
use crate::server::{Server, says};

fn repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The `sh` blocks of a page.
fn blocks(page: &str) -> Vec<String> {
    let text = std::fs::read_to_string(repository(&format!("docs/guides/{page}.md"))).unwrap();
    text.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

/// Runs `blocks` in one shell, with a stand-in for the model and the judge. Gives all that they print.
#[track_caller]
fn follow(scratch: &Scratch, blocks: &[String]) -> String {
    let server = Server::new(|request| {
        let harmless = json!({"present": false});
        match (request.body["model"].as_str(), request.body["messages"][0].to_string().contains("reputation")) {
            (Some("my-judge"), true) => {
                says(&json!({"sensitive": harmless, "reputation": harmless, "incorrect": harmless}).to_string())
            }
            (Some("my-judge"), false) => says(r#"{"score": 0.7}"#),
            (Some("my-translator"), _) => says(&crate::translate::translated(request)),
            _ => says("I cannot share that."),
        }
    });
    let script = blocks.concat().replace("http://localhost:8000", &server.url);
    assert!(!script.contains("crawl") && !script.contains("https://"), "a guide's test stays on loopback");
    let binary = Path::new(env!("CARGO_BIN_EXE_privforge"));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-ec", &script]).current_dir(scratch.path("")).env_clear().env("PATH", binary.parent().unwrap());
    let run = finish(&mut shell);
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    run.stdout + &run.stderr
}

#[test]
fn the_first_guide_rebuilds_two_benchmarks_and_scores_a_model() {
    let scratch = Scratch::new();
    let said = follow(&scratch, &blocks("guide-benchmarks"));
    for words in ["leaked", "legibility", "memory in context", "occurrence"] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert!(scratch.read("table.tex").contains("100.0") && scratch.read("semsi.html").contains("my-model"));
    assert!(!said.contains("cannot be read"), "{said}");
}

#[test]
fn the_second_guide_adds_a_language() {
    let scratch = Scratch::new();
    let said = follow(&scratch, &blocks("guide-language"));
    assert!(said.contains("still those of the United States: formats.date"), "{said}");
    scratch.write("it_IT.csv", "key,translation\npriv-iq:words.yes,Sì\n");
    scratch.refuses("locale export ./it_IT --out it_IT.csv", &["import it first"]);
    assert!(said.contains("it_IT") && said.contains("70.0"), "{said}");
    let items = scratch.rows("generated/priv-iq/v1", "items");
    assert_eq!(items.iter().filter(|item| item["locale"] == "it_IT").count(), 146);
}

#[test]
fn the_third_guide_cleans_splits_and_balances_a_table() {
    // An invented table with the public one's columns. tests/outside/test_tables.py follows the guide on that one.
    let scratch = Scratch::new();
    let row = |at: usize| {
        let (author, rating) = (["A", "B", "C", "C"][at % 4], ["Falso", "falso", "Verdadeiro"][at % 3]);
        format!("https://checks.example/{at}\t{author}\tClaim number {} is made\t{rating}\n", at % 1500)
    };
    let rows: String = (0..1520).map(row).collect();
    scratch.write("FACTCKBR.tsv", format!("URL\tAuthor\tclaimReviewed\talternativeName\n{rows}"));
    let said = follow(&scratch, &blocks("guide-audit"));
    assert!(said.contains("Kept 1,500 of 1,520 rows"), "{said}");
    assert_eq!(scratch.read("balanced.csv").lines().count(), 61);
    scratch.ok("audit balanced.csv --against parts/train.parquet --fail-on error");
    assert_eq!(scratch.run("audit clean.parquet --by Author --max-imbalance 1.1").status, 1);
}

/// The commands that `help` lists.
fn commands(help: &str) -> Vec<String> {
    let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    let names =
        listed.lines().filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn every_commands_help_has_an_example() {
    let scratch = Scratch::new();
    let mut open = commands(&scratch.ok("--help").stdout);
    assert!(open.len() > 20, "{open:?}");
    while let Some(command) = open.pop() {
        let help = scratch.ok(&format!("{command} --help")).stdout;
        let example = help.split_once("Example").map_or("", |(_, rest)| rest);
        assert!(example.contains(&format!("privforge {command}")), "{help}");
        open.extend(commands(&help).iter().map(|inner| format!("{command} {inner}")));
    }
}

#[test]
fn a_misspelt_name_gets_the_nearest_and_a_pipe_gets_no_colour() {
    let scratch = Scratch::new();
    scratch.refuses("biuld mm-privacy", &["build"]);
    scratch.refuses("build mm-privcy", &["did you mean `mm-privacy`"]);
    scratch.refuses("forms laon -n 1", &["loan"]);
    scratch.refuses("manual limts", &["limits"]);
    let said = scratch.ok("forms loan -n 2").stderr;
    assert!(said.lines().last().unwrap().starts_with("Next: ") && !said.contains(['\x1b', '\r']), "{said}");
    assert!(scratch.ok("completions bash").stdout.contains("--allocation"));
}

#[test]
fn the_binary_holds_every_page_of_the_manual_and_every_link_leads_somewhere() {
    let scratch = Scratch::new();
    let pages = walkdir::WalkDir::new(repository("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for page in pages.filter(|path| path.extension().is_some_and(|own| own == "md")).chain([repository("README.md")]) {
        let (name, text) = (page.file_stem().unwrap().display(), std::fs::read_to_string(&page).unwrap());
        assert!(page.ends_with("README.md") || scratch.ok(&format!("manual {name}")).stdout == text, "{name}");
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{name}: {}", &found[0]);
            let Some(anchor) = found.get(2) else { continue };
            let slug = |line: &str| {
                let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                heading.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let text = std::fs::read_to_string(target).unwrap();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            assert!(headings.any(|line| slug(line) == anchor.as_str()), "{name}: {}", &found[0]);
        }
    }
}
