//! The source keeps the layout that docs/reference/architecture.md describes.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// From the top. A wing imports only from later layers.
const LAYERS: [&[&str]; 8] = [
    &["cli"],
    &["packs"],
    &["build"],
    &["benchmarks"],
    &["generate", "curate", "evaluate"],
    &["dataset"],
    &["net"],
    &["base"],
];

/// The path and code of each file under `src/<wing>`, without its comments and its tests.
fn sources(wing: &str) -> Vec<(String, String)> {
    let files =
        WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(wing)).into_iter().map(Result::unwrap);
    let files =
        files.filter(|file| file.path().extension().is_some_and(|own| own == "rs") && file.file_name() != "tests.rs");
    let code = |text: &str| {
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    files.map(|file| (file.path().display().to_string(), code(&fs::read_to_string(file.path()).unwrap()))).collect()
}

/// Each match of `pattern` in a wing's code that is not `allowed`, with its file.
fn offences(wing: &str, pattern: &str, allowed: impl Fn(&str) -> bool) -> Vec<String> {
    let (pattern, mut found) = (Regex::new(pattern).unwrap(), Vec::new());
    for (path, code) in sources(wing) {
        let names = pattern.captures_iter(&code).map(|found| found[1].to_owned());
        found.extend(names.filter(|name| !allowed(name)).map(|name| format!("{path}: {name}")));
    }
    found
}

#[test]
fn every_folder_is_a_wing_and_imports_point_down() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(
            LAYERS.concat().contains(&&*name) || ["lib.rs", "main.rs", "properties.rs"].contains(&&*name),
            "{name}"
        );
    }
    for (at, layer) in LAYERS.iter().enumerate() {
        for wing in *layer {
            // A name from the crate's root, or a list of them, could hide any import.
            let is_allowed = |name: &str| name == *wing || LAYERS[at + 1..].concat().contains(&name);
            assert_eq!(offences(wing, r"crate::(\w+|\{)", is_allowed), [""; 0]);
        }
    }
}

#[test]
fn shared_code_names_no_benchmark() {
    // `forms`, `coreset`, `clean`, `split` and `translate` are also commands, and `Format::PrivIq` is a file format.
    let names: Vec<String> = privforge::builtin_recipes()
        .filter(|name| !["forms", "coreset", "clean", "split", "translate"].contains(name))
        .map(|name| name.replace('-', "[-_]"))
        .collect();
    let pattern = format!("(?im)^(.*(?:{}).*)$", names.join("|"));
    // The examples in the help and the list of the manual's pages are text for people.
    let is_list_of_pages = Regex::new(r#"^\s*(?:"[a-z-]+":? ){4,}"#).unwrap();
    let is_help = |line: &str| line.contains("Example: ") || is_list_of_pages.is_match(line);
    for wing in ["evaluate", "curate/export", "cli"] {
        assert_eq!(offences(wing, &pattern, is_help), [""; 0]);
    }
}
