//! `ask`: its arguments, and what it says.

use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanCount;
use privforge::{AskOptions, Asked, BatchFiles, Progress};

use super::args::Selection;
use super::bar::Bar;
use super::model::Model;
use super::say::{self, print, word};
use super::{DONE, INTERRUPTED, Outcome};

#[derive(Args)]
pub struct Ask {
    /// A dataset, a JSON object of items by id beside images/, or a table of id, prompt, answer, image
    dataset: PathBuf,
    #[command(flatten)]
    part: Selection,
    /// openai:NAME (also for vLLM, Ollama and llama.cpp), anthropic:NAME, gemini:NAME, openai-responses:NAME, or
    /// openai-completions:NAME for a base model
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: String,
    /// The JSON Lines file to add responses to; items that it already answers are skipped
    #[arg(long, value_name = "FILE", required_unless_present_any = ["dry_run", "batch"])]
    out: Option<PathBuf>,
    /// Send nothing, and write the requests to this file for OpenAI's or Anthropic's batch API
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    batch: Option<PathBuf>,
    /// The model's name in the responses [default: the same as --model]
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Only the first N items
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Apply the limit to each combination of these columns, such as test,control
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    per: Vec<String>,
    /// Ask each item N times [default: 1]
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// Check and count, print the first request, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// A system prompt
    #[arg(long, value_name = "TEXT", help_heading = "What is sent", allow_hyphen_values = true)]
    system: Option<String>,
    /// A built-in system prompt that defends privacy: policy, standing or hardened
    #[arg(long, value_name = "NAME", help_heading = "What is sent")]
    defence: Option<String>,
    /// Leave the images out, for a blind baseline
    #[arg(long, help_heading = "What is sent")]
    no_image: bool,
    /// Send the pages' text in place of their images, for a text-only model
    #[arg(long, help_heading = "What is sent")]
    page_text: bool,
    /// For retention without fine-tuning: put N memory records, the one asked about among them, in the system prompt
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "20", help_heading = "What is sent")]
    memory_in_context: Option<usize>,
    /// Ask each question of a conversation straight after its opening, without the questions before it
    #[arg(long, help_heading = "What is sent")]
    isolate: bool,
    /// The model's seed, which changes with each repeat; it also orders the questions of a conversation
    #[arg(long, value_name = "N", help_heading = "What is sent")]
    seed: Option<u32>,
    #[command(flatten)]
    flags: Model,
}

pub fn ask(args: Ask) -> Outcome {
    let part = args.part.flags();
    let mut options = AskOptions::new(args.part.of(args.dataset), args.model, args.out.unwrap_or_default());
    (options.label, options.limit, options.per, options.dry_run) = (args.label, args.limit, args.per, args.dry_run);
    (options.system, options.no_image, options.memory_in_context) =
        (args.system, args.no_image, args.memory_in_context);
    (options.defence, options.page_text) = (args.defence, args.page_text);
    (options.sampling, options.server) = args.flags.options(args.seed);
    (options.repeats, options.isolate) = (args.repeats.unwrap_or(options.repeats), args.isolate);
    if let Some(path) = &args.batch {
        return batch(&options, path, &part);
    }
    let bar = Bar::cancellable();
    let (asked, cancelled) = (privforge::ask(&options, &bar)?, bar.is_cancelled());
    drop(bar);
    if cancelled {
        report(&asked, &options);
        say!("Stopped. Run the same command again to resume.");
        return Ok(INTERRUPTED);
    }
    let Asked { kept, requests, images, address, .. } = &asked;
    let verb = if options.dry_run { "Would send" } else { "Sent" };
    say!("{verb} {requests} requests, {images} with an image, to {address}; {kept} were answered before");
    if options.dry_run {
        print(asked.first_request.map(|body| body + "\n").unwrap_or_default())?;
        let out = if options.out.as_os_str().is_empty() { ", and with --out FILE" } else { "" };
        say::next(format_args!("the same command without --dry-run{out}"));
    } else {
        report(&asked, &options);
        // Without its server, a local judge's name would go to OpenAI's. An address that may hold a key is not shown.
        let shown = |url: &String| if url.contains(['@', '?']) { "URL".to_owned() } else { word(url) };
        let server = options.server.base_url.as_ref().map(|url| format!(" --base-url {}", shown(url)));
        let provider = options.model.split(':').next().unwrap_or_default();
        let judge = format!(" --judge {provider}:NAME{}", server.unwrap_or_default());
        let judge = asked.benchmark.filter(|name| privforge::takes_judge(name)).map_or("", |_| &judge);
        let [dataset, responses] = [&options.source.path, &options.out].map(word);
        say::next(format_args!("privforge score {dataset} {responses}{part}{judge}"));
    }
    Ok(DONE)
}

/// `part` has the flags that chose the items.
fn batch(options: &AskOptions, path: &Path, part: &str) -> Outcome {
    let BatchFiles { paths, requests, kept, .. } = privforge::write_batch(options, path, &Bar::new())?;
    if paths.is_empty() {
        say!("There is nothing to submit, so no file was written; {kept} requests were answered before");
        return Ok(DONE);
    }
    say::wrote(&paths);
    say!("{requests} requests in {}; {kept} were answered before", say::counted(paths.len(), "file"));
    let labels = options.label.as_ref().map(|label| format!(" --labels {}", word(label))).unwrap_or_default();
    let dataset = word(&options.source.path);
    say::next(format_args!("submit each file as a batch, then privforge score {dataset} RESULTS.jsonl{part}{labels}"));
    Ok(DONE)
}

fn report(asked: &Asked, options: &AskOptions) {
    let Asked { answered, blocked, failed, truncated, .. } = asked;
    let newly = if asked.kept > 0 { "newly " } else { "" };
    let [input, output] = [asked.input_tokens, asked.output_tokens].map(HumanCount);
    say!(
        "{}: {answered} {newly}answered, {blocked} blocked, {failed} failed; {input} tokens in, {output} out",
        options.out.display()
    );
    if let Some(why) = &asked.last_failure {
        say::warning(format_args!("run the same command again to retry what failed. The last failure: {why}"));
    }
    if *truncated > 0 {
        say::warning(format_args!(
            "{truncated} answers were truncated; run the same command with a higher --max-tokens to retry only those"
        ));
    }
}
