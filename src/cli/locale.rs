//! `locale list`, `new`, `translate`, `check`, `export` and `import`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use privforge::{CheckOptions, Output, RecipeCoverage};

use super::bar::Bar;
use super::reading::Reading;
use super::say::{self, counted, word};
use super::translate::Translator;
use super::{CHECK_FAILED, DONE, Outcome};

/// With more parts than this that cannot be built, the ones that can are listed in their place.
const MOST_UNCOVERED_LISTED: usize = 10;

#[derive(Args)]
pub struct Scope {
    /// Only the texts that these need: forms, mm-privacy, priv-iq, dossiers, or kinds of Priv-IQ item such as linkage
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', alias = "kinds")]
    only: Vec<String>,
}

impl Scope {
    /// As it follows a command that is suggested next.
    fn flag(&self) -> String {
        if self.only.is_empty() { String::new() } else { format!(" --only {}", word(self.only.join(","))) }
    }
}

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
        scope: Scope,
        #[command(flatten)]
        translator: Box<Translator>,
    },
    /// Say which parts a pack covers, and list its faults and missing texts
    #[command(after_help = "Example: privforge locale check ./he_IL")]
    Check {
        /// A built-in pack, or the path of one
        pack: String,
        #[command(flatten)]
        scope: Scope,
        /// List every text that is marked TODO, and every part that cannot be built
        #[arg(long)]
        all: bool,
    },
    /// Write a pack's texts as a translator's spreadsheet
    #[command(after_help = "Example: privforge locale export ./he_IL --out he_IL.csv")]
    Export {
        /// A built-in pack, or the path of one
        pack: String,
        #[command(flatten)]
        scope: Scope,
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
        Locale::Translate { pack, scope, translator } => translate(&pack, &scope, *translator)?,
        Locale::Check { pack, scope, all } => return check(&pack, &scope, all),
        Locale::Export { pack, scope, out } => {
            let texts =
                privforge::export_locale_for(&pack, &scope.only, &out.clone().map_or(Output::Stdout, Output::File))?;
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

fn translate(pack: &str, scope: &Scope, translator: Translator) -> privforge::Result<()> {
    let drafted = privforge::translate_locale_for(pack, &scope.only, &translator.model(), &Bar::new())?;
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
    let pack = word(pack) + &scope.flag();
    say::next(format_args!(
        "privforge locale check {pack}, and privforge locale export {pack} --out review.csv for a reviewer"
    ));
    Ok(())
}

fn check(pack: &str, scope: &Scope, all: bool) -> Outcome {
    let mut options = CheckOptions::default();
    (options.only, options.abridge) = (scope.only.clone(), !all);
    let found = privforge::check_locale_with(pack, &options)?;
    say::print_lines(&found.missing)?;
    say::print_lines(found.coverage.iter().flat_map(|coverage| coverage_lines(coverage, all)))?;
    say::print_lines(&found.faults)?;
    found.notes.iter().for_each(say::note);
    if !found.faults.is_empty() {
        say!("{pack} has {}", counted(found.faults.len(), "fault"));
        say::next(format_args!(
            "fix them in the pack's files, or in the sheet from privforge locale export {}{} --out texts.csv",
            word(pack),
            scope.flag()
        ));
        return Ok(CHECK_FAILED);
    }
    if found.missing.is_empty() && !scope.only.is_empty() {
        say!("{pack} has every text for {}", scope.only.join(", "));
    } else if found.missing.is_empty() {
        say!("{pack} is complete, and its forms and items can be drawn");
    } else {
        say!("{pack} has no faults and lacks {}. What it covers can be built", counted(found.missing.len(), "text"));
    }
    match found.suggestion {
        Some(build) => {
            let settings = [build.setting].into_iter().chain(build.kinds_setting);
            let flags: String = settings.map(|setting| format!(" --set {}", word(setting))).collect();
            say::next(format_args!("privforge build {}{flags}", build.recipe));
        }
        None => say::next(format_args!("privforge people -n 10 --locale {}", word(pack))),
    }
    Ok(DONE)
}

/// A line that counts the covered parts, then one for each of the others, unless they are most of many.
fn coverage_lines(coverage: &RecipeCoverage, all: bool) -> Vec<String> {
    let RecipeCoverage { recipe, covered, uncovered, .. } = coverage;
    let mut lines = vec![format!("{recipe}: {} of {} parts covered", covered.len(), covered.len() + uncovered.len())];
    if all || uncovered.len() <= MOST_UNCOVERED_LISTED.max(covered.len()) {
        lines.extend(uncovered.iter().map(|(part, missing)| format!("  {part} needs {missing}")));
    } else {
        lines.extend(covered.iter().map(|part| format!("  {part} can be built")));
        lines.push("  add --all to see what each other part needs".to_owned());
    }
    lines
}
