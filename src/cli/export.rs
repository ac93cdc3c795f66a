//! `export`: its arguments, and what it says.

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanCount;
use privforge::{ExportOptions, Format};

use super::args::one_of;
use super::bar::Bar;
use super::say::{self, word};
use super::{DONE, Outcome};

#[derive(Args)]
pub struct Export {
    /// A dataset's folder
    dataset: PathBuf,
    /// What to write
    #[arg(long, value_parser = one_of::<Format>())]
    format: Format,
    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only this table [default: the one that the format is for; all of them as jsonl or csv]
    #[arg(long)]
    table: Option<String>,
    /// Only this split
    #[arg(long)]
    split: Option<String>,
}

pub fn run(args: Export) -> Outcome {
    let mut options = ExportOptions::new(args.dataset, args.format, args.out);
    (options.table, options.split) = (args.table, args.split);
    let exported = privforge::export(&options, &Bar::new())?;
    say!("Wrote {} rows to {}", HumanCount(exported.rows), options.out.display());
    exported.notes.iter().for_each(say::note);
    say::next(next_step(options.format, &options.out));
    Ok(DONE)
}

fn next_step(format: Format, out: &Path) -> String {
    match format {
        Format::Hf => format!("hf upload USER/NAME {} --repo-type dataset", word(out)),
        Format::Imagefolder => format!("in Python, datasets.load_dataset(\"imagefolder\", data_dir={out:?})"),
        Format::Inspect => format!("cd {}, and run the `inspect eval` command above", word(out)),
        Format::LmmsEval => format!("cd {}, and run the `lmms-eval` command above", word(out)),
        Format::PrivIq => format!("privforge ask {} --model openai:NAME --out responses.jsonl", word(out)),
        _ => "privforge manual export says what the files hold, and what loads them".to_owned(),
    }
}
