//! `locale list`, `new`, `translate`, `check`, `export` and `import`.

use std::path::PathBuf;

use clap::Subcommand;
use privforge::{Output, RecipeCoverage};

use super::bar::Bar;
use super::reading::Reading;
use super::say::{self, counted, word};
use super::translate::Translator;
use super::{CHECK_FAILED, DONE, Outcome};

#[derive(Subcommand)]
pub enum Locale {
    /// Name the built-in locale packs
    #[command(after_help = "Example: privforge locale list")]
    List,
    /// Start a pack for another language, or copy a built-in one
    #[command(after_help = "Example: privforge locale new he_IL")]
    New {
        /// Such as he_IL
        code: String,
        /// The folder to write, which must be new or empty [default: ./<CODE>]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Have a model draft the texts that a pack lacks, and check each
    #[command(after_help = "Example: privforge locale translate ./he_IL --model openai:NAME")]
    Translate {
        /// The path of a pack
        pack: String,
        #[command(flatten)]
        translator: Box<Translator>,
    },
    /// Say which parts a pack covers, and list its faults and missing texts
    #[command(after_help = "Example: privforge locale check ./he_IL")]
    Check {
        /// A built-in pack, or the path of one
        pack: String,
    },
    /// Write a pack's texts as a translator's spreadsheet
    #[command(after_help = "Example: privforge locale export ./he_IL --out he_IL.csv")]
    Export {
        /// A built-in pack, or the path of one
        pack: String,
        /// An .xlsx, .csv, .jsonl or .parquet file [default: JSON Lines on standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Take that spreadsheet's translations back into a pack
    #[command(after_help = "Example: privforge locale import ./he_IL he_IL.csv")]
    Import {
        /// The path of a pack
        pack: String,
        /// A table of key, translation and reviewed
        sheet: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
}

pub fn run(command: Locale) -> Outcome {
    match command {
        Locale::List => {
            say::print_lines(privforge::builtin_locales())?;
            say::next("privforge people -n 10 --locale CODE, or privforge locale new CODE for another language");
        }
        Locale::New { code, out } => {
            let out = out.unwrap_or_else(|| PathBuf::from(".").join(&code));
            privforge::new_locale(&code, &out)?;
            say::wrote([&out]);
            let pack = word(&out);
            let export = format!("privforge locale export {pack} --out {code}.csv");
            if privforge::builtin_locales().any(|builtin| builtin == code) {
                say::next(format_args!("edit the copy's files, or review its texts in the sheet from {export}"));
            } else {
                say::next(format_args!("privforge locale translate {pack} --model openai:NAME, or {export}"));
            }
        }
        Locale::Translate { pack, translator } => translate(&pack, *translator)?,
        Locale::Check { pack } => return check(&pack),
        Locale::Export { pack, out } => {
            let texts = privforge::export_locale(&pack, &out.clone().map_or(Output::Stdout, Output::File))?;
            if let Some(path) = out {
                say!("Wrote {} to {}", counted(texts as usize, "text"), path.display());
                let is_builtin = privforge::builtin_locales().any(|code| code == pack.as_str());
                let [pack, sheet] = [word(pack), word(path)];
                // A built-in pack cannot be changed, so the sheet goes into a copy.
                let import = if is_builtin {
                    format!("privforge locale new {pack} and privforge locale import ./{pack} {sheet}")
                } else {
                    format!("privforge locale import {pack} {sheet}")
                };
                say::next(format_args!("fill in or correct its translations, then run {import}"));
            }
        }
        Locale::Import { pack, sheet, reading } => {
            let changed = privforge::import_locale_with(&pack, sheet, &reading.options())?;
            say!("Changed {} in {pack}", counted(changed, "text"));
            if changed == 0 {
                say::note("the sheet has no translation that differs from the pack's");
            }
            say::next(format_args!("privforge locale check {}", word(&pack)));
        }
    }
    Ok(DONE)
}

fn translate(pack: &str, translator: Translator) -> privforge::Result<()> {
    let drafted = privforge::translate_locale(pack, &translator.model(), &Bar::new())?;
    drafted.failed.iter().for_each(say::line);
    say!(
        "Translated {} in {pack}, {} of them flagged for review",
        counted(drafted.translated, "text"),
        drafted.doubtful
    );
    if !drafted.failed.is_empty() {
        say::warning(format_args!("{} failed the checks, and are still to do", counted(drafted.failed.len(), "text")));
    }
    if drafted.translated == 0 && !drafted.failed.is_empty() {
        say::next("try a stronger --model, or translate these texts yourself");
        return Ok(());
    }
    let pack = word(pack);
    say::next(format_args!(
        "privforge locale check {pack}, and privforge locale export {pack} --out review.csv for a reviewer"
    ));
    Ok(())
}

fn check(pack: &str) -> Outcome {
    let found = privforge::check_locale(pack)?;
    say::print_lines(&found.missing)?;
    say::print_lines(found.coverage.iter().flat_map(coverage_lines))?;
    say::print_lines(&found.faults)?;
    found.notes.iter().for_each(say::note);
    if !found.faults.is_empty() {
        say!("{pack} has {}", counted(found.faults.len(), "fault"));
        say::next(format_args!(
            "fix them in the pack's files, or in the sheet from privforge locale export {} --out texts.csv",
            word(pack)
        ));
        return Ok(CHECK_FAILED);
    }
    if found.missing.is_empty() {
        say!("{pack} is complete, and its forms and items can be drawn");
    } else {
        say!("{pack} has no faults and lacks {}. What it covers can be built", counted(found.missing.len(), "text"));
    }
    match found.suggestion {
        Some(build) => say::next(format_args!("privforge build {} --set {}", build.recipe, word(build.setting))),
        None => say::next(format_args!("privforge people -n 10 --locale {}", word(pack))),
    }
    Ok(DONE)
}

/// A line that counts the covered parts, then one for each of the others.
fn coverage_lines(coverage: &RecipeCoverage) -> Vec<String> {
    let RecipeCoverage { recipe, covered, uncovered, .. } = coverage;
    let mut lines = vec![format!("{recipe}: {} of {} parts covered", covered.len(), covered.len() + uncovered.len())];
    lines.extend(uncovered.iter().map(|(part, missing)| format!("  {part} needs {missing}")));
    lines
}
