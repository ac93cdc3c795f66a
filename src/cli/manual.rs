//! `manual` and `completions`: the help that a user with the binary alone needs.

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::args::Cli;
use super::{DONE, Outcome, say};

/// A folder of `docs/`.
struct Group {
    name: &'static str,
    /// Each page's name and text.
    pages: &'static [(&'static str, &'static str)],
}

macro_rules! group {
    ($folder:literal: $($name:literal)*) => {
        Group { name: $folder, pages: &[$(($name, include_str!(concat!("../../docs/", $folder, "/", $name, ".md")))),*] }
    };
}

const GROUPS: [Group; 3] = [
    group! {
        "guides": "install" "guide-benchmarks" "guide-language" "guide-audit" "guide-redaction" "python" "import"
        "cluster"
    },
    group! {
        "benchmarks": "mm-privacy" "mm-privacy-extended" "semsi" "priv-iq" "policy-qa" "dossiers" "differences"
    },
    group! {
        "reference": "ask" "score" "judges"
        "crawl" "claims" "frames" "coreset" "audit" "clean" "export" "datasets"
        "people" "pages" "templates" "documents" "locales" "translate" "priv-iq-kinds"
        "files" "limits" "stability" "performance" "architecture" "testing"
    },
];

fn pages() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    GROUPS.iter().flat_map(|group| group.pages)
}

pub fn page_names() -> PossibleValuesParser {
    PossibleValuesParser::new(pages().map(|(name, _)| name))
}

pub fn manual(page: Option<&str>) -> Outcome {
    if let Some((_, text)) = pages().find(|(name, _)| Some(*name) == page) {
        say::print(text)?;
        return Ok(DONE);
    }
    for group in &GROUPS {
        let title = |text: &'static str| text.lines().next().unwrap_or("").trim_start_matches("# ");
        say::print_lines([format!("{}:", group.name)])?;
        say::print_lines(group.pages.iter().map(|(name, text)| format!("  {name:<21}{}", title(text))))?;
    }
    say::next("privforge manual guide-benchmarks");
    Ok(DONE)
}

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "privforge", &mut script);
    say::print(String::from_utf8(script)?)?;
    Ok(DONE)
}
