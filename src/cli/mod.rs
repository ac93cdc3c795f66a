//! Arguments, progress, messages and exit codes. It uses the library as any other program would, as `privforge::`.

/// [`say::line`] with a format string.
macro_rules! say {
    ($($argument:tt)*) => {
        crate::cli::say::line(format_args!($($argument)*))
    };
}

mod args;
mod ask;
mod audit;
mod bar;
mod build;
mod claims;
mod clean;
mod coreset;
mod export;
mod init;
mod locale;
mod manual;
mod model;
mod reading;
mod say;
mod score;
mod signals;
mod template;
mod translate;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;
use privforge::Recipe;

use args::{Cli, Command};

const DONE: u8 = 0;
const CHECK_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INTERRUPTED: u8 = 130;

/// The exit status.
type Outcome = Result<u8, Box<dyn Error>>;

/// Runs the `privforge` command, and gives its exit status. The first of `arguments` is the program's name.
///
/// It takes over the process's signals and panic hook, so call it once and then exit.
pub fn run_command_line(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    // The library turns Polars' panics on a damaged file into an error, which follows this line.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match panic.location() {
        Some(at) if at.file().contains("polars-") => say!("Polars: {}", panic.payload_as_str().unwrap_or("stopped")),
        _ => usual(panic),
    }));
    privforge::spell_options_with(flag_for);
    let status = dispatch(Cli::parse_from(arguments)).unwrap_or_else(|error| {
        let causes = std::iter::successors(Some(&*error), |error| (*error).source());
        say::error(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "));
        BAD_INPUT
    });
    // Only a Rust program does this when it exits.
    let _ = io::stdout().flush();
    status
}

/// The flag that sets one of the library's options.
fn flag_for(option: &str) -> String {
    match option {
        "overrides" => "the command line".to_owned(),
        "size" => "-k".to_owned(),
        "key_variable" => "--key-env".to_owned(),
        "filters" | "headers" | "targets" => format!("--{}", option.trim_end_matches('s')),
        _ => format!("--{}", option.replace(['_', '.'], "-")),
    }
}

fn dispatch(cli: Cli) -> Outcome {
    signals::watch()?;
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match cli.command {
        Command::Build(args) => build::build(Recipe::load(&args.recipe)?, args.dataset),
        Command::Init(args) => init::run(args),
        Command::People(args) => build::people(args),
        Command::Forms(args) => build::forms(args),
        Command::Template(command) => template::run(command),
        Command::Locale(command) => locale::run(command),
        Command::Translate(args) => translate::run(*args),
        Command::Crawl(args) => claims::crawl(args),
        Command::Claims(args) => claims::claims(args),
        Command::Prompts(args) => claims::prompts(args),
        Command::Coreset(args) => coreset::run(*args),
        Command::Merge { parts, out } => build::merge(&parts, out),
        Command::Audit(args) => audit::audit(*args),
        Command::Clean(args) => clean::clean(*args),
        Command::Split(args) => clean::split(*args),
        Command::Diff(args) => audit::diff(args),
        Command::Export(args) => export::run(args),
        Command::Verify { dataset } => build::verify(&dataset),
        Command::Ask(args) => ask::ask(*args),
        Command::Score(args) => score::score(*args),
        Command::Sheet(args) => score::sheet(*args),
        Command::Agreement(args) => score::agreement(args),
        Command::Manual { page } => manual::manual(page.as_deref()),
        Command::Completions { shell } => manual::completions(shell),
    }
}
