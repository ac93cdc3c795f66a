//! `manual` and `completions`: the help that a user with the binary alone needs.

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::args::Cli;
use super::{DONE, Outcome, say};

macro_rules! pages {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../docs/", $name, ".md")))),*]
    };
}

const PAGES: &[(&str, &str)] = pages! {
    "guide-benchmarks" "guide-language" "guide-audit" "differences"
    "python" "mm-privacy" "mm-privacy-extended" "semsi" "priv-iq" "priv-iq-kinds" "policy-qa" "dossiers"
    "ask" "score" "judges"
    "crawl" "claims" "coreset" "audit" "clean" "export" "datasets" "cluster"
    "people" "pages" "import" "templates" "documents" "locales" "translate"
    "install" "files" "limits" "stability" "performance" "architecture" "testing"
};

pub fn page_names() -> PossibleValuesParser {
    PossibleValuesParser::new(PAGES.iter().map(|(name, _)| name))
}

pub fn manual(page: Option<&str>) -> Outcome {
    if let Some((_, text)) = PAGES.iter().find(|(name, _)| Some(*name) == page) {
        say::print(text)?;
    } else {
        let title = |text: &'static str| text.lines().next().unwrap_or("").trim_start_matches("# ");
        say::print_lines(PAGES.iter().map(|(name, text)| format!("{name:<18}{}", title(text))))?;
        say::next("privforge manual guide-benchmarks");
    }
    Ok(DONE)
}

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "privforge", &mut script);
    say::print(String::from_utf8(script)?)?;
    Ok(DONE)
}
