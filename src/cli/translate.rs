//! `translate`, and the flags that it shares with `locale translate`.

use std::path::PathBuf;

use clap::Args;
use privforge::{Destination, TranslateOptions, TranslationModel};

use super::Outcome;
use super::bar::Bar;
use super::build::announce;
use super::model::Model;
use super::reading::Reading;

#[derive(Args)]
pub struct Translate {
    /// A dataset, Priv-IQ's JSON or the folder that holds it, or a table of items
    input: PathBuf,
    /// The language, such as th_TH; it needs no pack
    #[arg(long, value_name = "LOCALE")]
    to: String,
    /// The folder to write [default: the next version under generated/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The split of the items [default: the first, or test in place of train]
    #[arg(long)]
    split: Option<String>,
    #[command(flatten)]
    translator: Translator,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Translator {
    /// The model that translates, such as openai:NAME
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: String,
    /// A table of english and translation, whose terms the model is told to use
    #[arg(long, value_name = "FILE")]
    glossary: Option<PathBuf>,
    /// The JSON Lines file that caches the model's replies, so that a run can resume
    #[arg(long, value_name = "FILE", default_value = "translate-replies.jsonl")]
    replies: PathBuf,
    #[command(flatten)]
    settings: Model,
}

impl Translator {
    pub fn model(self) -> TranslationModel {
        let mut model = TranslationModel::new(self.model, self.replies);
        (model.sampling, model.server) = self.settings.options(None);
        model.glossary = self.glossary;
        model
    }
}

pub fn run(args: Translate) -> Outcome {
    let mut options = TranslateOptions::new(args.input, args.to, args.translator.model());
    (options.split, options.reading) = (args.split, args.reading.options());
    let destination = args.out.map(Destination::Exactly).unwrap_or_default();
    announce(&privforge::translate(&options, &destination, &Bar::new())?)
}
