//! `crawl`, `claims` and `prompts`: their arguments, and what they say.

use std::path::PathBuf;

use chrono::NaiveDate;
use clap::Args;
use indicatif::HumanCount;
use privforge::{ClaimsOptions, CrawlOptions, ModelOptions, Output, PromptsOptions, Written};

use super::args::assignment;
use super::bar::Bar;
use super::reading::Reading;
use super::say::{self, word};
use super::{BAD_INPUT, DONE, Outcome};

#[derive(Args)]
pub struct Crawl {
    /// politifact, snopes, factcheck-org, data-commons, google-fact-check, the path of a source, or a web address
    #[arg(required = true)]
    sources: Vec<String>,
    /// The folder that keeps the replies; a crawl goes on from what it holds
    #[arg(long, value_name = "DIR", default_value = "raw")]
    raw: PathBuf,
    /// The most new pages to fetch from each source
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Leave out what a source's lists date before this day
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<NaiveDate>,
    /// Take only the source's routes of this kind, such as sitemap
    #[arg(long, value_name = "KIND")]
    route: Option<String>,
    /// The time between two requests to a host; a longer Crawl-delay still holds [default: the source's, or 1]
    #[arg(long, value_name = "SECONDS")]
    delay: Option<f64>,
    /// How long a server may stay silent [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// Tries after the first [default: 3]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
}

#[derive(Args)]
#[command(mut_arg("names", |names| names.visible_alias("header")))]
pub struct Claims {
    /// Tables, feeds, saved pages, folders of those, or a crawl's folder
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// A .jsonl, .csv or .parquet file [default: JSON Lines on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The header of a field: claim, id, verdict, claimant, date, source, url, language, tags or category; may be
    /// repeated
    #[arg(long, value_name = "FIELD=HEADER", value_parser = assignment)]
    column: Vec<(String, String)>,
    /// The source whose selectors read saved pages [default: by each page's address]
    #[arg(long)]
    source: Option<String>,
    /// Your own words for ratings; `privforge init vocabulary verdicts` writes a file to edit
    #[arg(long, value_name = "FILE")]
    verdicts: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Prompts {
    #[command(flatten)]
    claims: Claims,
    /// The languages to make prompts in: en, ar, es, fr, pl, pt, ru, tr, zh, all, or the path of a frame; with --model,
    /// many others too [default: en]
    #[arg(long, value_name = "CODE,...", value_delimiter = ',')]
    languages: Option<Vec<String>>,
    /// Write the claims that give no prompt, each with its reason: .jsonl, .csv or .parquet
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Your own topics, subjects and harms; `privforge init taxonomy` writes a file to edit
    #[arg(long, value_name = "FILE")]
    taxonomy: Option<String>,
    /// Have this model rewrite and label [default: rules, offline]
    #[arg(long, value_name = "PROVIDER:NAME", requires = "replies")]
    model: Option<String>,
    /// The JSON Lines file that keeps the model's replies
    #[arg(long, value_name = "FILE", requires = "model")]
    replies: Option<PathBuf>,
    /// Do not have the model word the claims that the rules reject as a fragment or a headline
    #[arg(long, requires = "model")]
    no_rescue: bool,
    /// The model's server [default: the provider's own]
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
}

pub fn crawl(args: Crawl) -> Outcome {
    let mut options = CrawlOptions::new(args.sources);
    (options.raw, options.limit, options.since) = (args.raw, args.limit, args.since);
    (options.route, options.delay) = (args.route, args.delay);
    options.timeout = args.timeout.unwrap_or(options.timeout);
    options.retries = args.retries.unwrap_or(options.retries);
    let sources = privforge::crawl(&options, &Bar::new())?;
    for one in &sources {
        let ([fetched, kept], claims) =
            ([one.fetched, one.kept].map(HumanCount), say::counted(one.claims as usize, "claim"));
        say!("{}: {fetched} replies fetched, with {claims}; {kept} were there already", one.source);
        one.notes.iter().for_each(say::note);
        one.failure.iter().for_each(|why| say::error(format_args!("{}: {why}", one.source)));
    }
    if sources.iter().any(|one| one.failure.is_some()) {
        return Ok(BAD_INPUT);
    }
    say::next(format_args!("privforge claims {} --out claims.csv", word(&options.raw)));
    Ok(DONE)
}

impl Claims {
    fn split(self) -> (ClaimsOptions, Output) {
        let mut options = ClaimsOptions::new(self.paths);
        (options.columns, options.reading, options.source) = (self.column, self.reading.options(), self.source);
        options.verdicts = self.verdicts.unwrap_or(options.verdicts);
        (options, self.out.map_or(Output::Stdout, Output::File))
    }
}

pub fn claims(args: Claims) -> Outcome {
    let (options, output) = args.split();
    let written = privforge::write_claims(&options, &output)?;
    report(&written, "claim", &output);
    match &output {
        _ if written.rows == 0 => {}
        Output::File(path) => say::next(format_args!("privforge prompts {} --out prompts.csv", word(path))),
        _ => say::next("privforge prompts, with the same arguments"),
    }
    Ok(DONE)
}

pub fn prompts(args: Prompts) -> Outcome {
    let (claims, output) = args.claims.split();
    let mut options = PromptsOptions::new(claims);
    options.languages = args.languages.unwrap_or(options.languages);
    options.rejects = args.rejects;
    options.taxonomy = args.taxonomy.unwrap_or(options.taxonomy);
    options.model = args.model.zip(args.replies).map(|(name, replies)| {
        let mut model = ModelOptions::new(name, replies);
        model.base_url = args.base_url.unwrap_or_default();
        model.rescue = !args.no_rescue;
        model
    });
    let written = privforge::write_prompts(&options, &output, &Bar::new())?;
    report(&written, "prompt", &output);
    say::wrote(&options.rejects);
    if written.rows == 0 {
        say::note("no claim gave a prompt; --rejects FILE gives each claim's reason, and --languages adds languages");
        return Ok(DONE);
    }
    let prompts = if let Output::File(path) = &output { word(path) } else { "FILE".to_owned() };
    let size = written.rows.div_ceil(2).min(100);
    say::next(format_args!("privforge coreset {prompts} -k {size} --strata verdict --out coreset.csv"));
    Ok(DONE)
}

fn report(written: &Written, noun: &str, output: &Output) {
    let place = if let Output::File(path) = output { format!(" to {}", path.display()) } else { String::new() };
    say!("Wrote {}{place}", say::counted(written.rows as usize, noun));
    written.notes.iter().for_each(say::note);
}
