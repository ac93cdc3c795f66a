//! `build`, `forms`, `people`, `merge` and `verify`: their arguments, and what they say.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use clap::Args;
use indicatif::HumanCount;
use privforge::{Built, Destination, Identifiers, Output, PeopleOptions, Recipe};

use super::args::{assignment, one_of, seed};
use super::bar::Bar;
use super::say::{self, word};
use super::{CHECK_FAILED, DONE, Outcome};

#[derive(Args)]
pub struct Build {
    #[arg(help = format!("{}, or the path of a recipe", recipe_names()))]
    pub recipe: String,
    #[command(flatten)]
    pub dataset: Dataset,
}

/// What every command that runs a recipe takes.
#[derive(Args)]
pub struct Settings {
    /// Set a key of the recipe; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Another seed gives other rows [default: the recipe's]
    #[arg(long, value_name = "N", value_parser = seed())]
    pub seed: Option<u64>,
}

/// What every command that builds a dataset takes.
#[derive(Args)]
pub struct Dataset {
    #[command(flatten)]
    pub settings: Settings,
    /// Write exactly this folder [default: generated/<name>/v<N>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Build only part I of N, counting from 0, for `merge`
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(u32, u32)>,
}

/// Who the people are, wherever they are made.
#[derive(Args)]
pub struct Who {
    /// How many
    #[arg(short = 'n', long, value_name = "N")]
    pub count: u64,
    /// A built-in locale pack, or the path of one [default: en_US]
    #[arg(long)]
    pub locale: Option<String>,
    /// `reserved` identifiers are never issued, or are invalid; `realistic` ones pass validators and may be a real
    /// person's [default: reserved]
    #[arg(long, value_parser = one_of::<Identifiers>())]
    pub identifiers: Option<Identifiers>,
    /// The reference date for ages and other dates [default: 2026-06-30]
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub today: Option<NaiveDate>,
}

#[derive(Args)]
pub struct People {
    #[command(flatten)]
    pub who: Who,
    /// Another seed gives other people
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = seed())]
    pub seed: u64,
    /// Make only these columns, in this order, which is faster [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// A .jsonl, .csv or .parquet file [default: JSON Lines on standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Forms {
    #[command(flatten)]
    pub who: Who,
    #[command(flatten)]
    pub pages: Pages,
    /// png or jpeg [default: png]
    #[arg(long)]
    pub image: Option<String>,
    #[command(flatten)]
    pub dataset: Dataset,
}

/// Which form, and how its pages are made.
#[derive(Args)]
pub struct Pages {
    /// A form such as i9 or loan, a document such as pay-slip, or the path of a template or its folder; `privforge
    /// template list` names all
    pub template: String,
    /// typed or hand [default: typed]
    #[arg(long)]
    pub writing: Option<String>,
    /// clean, scan, photo or fax [default: clean]
    #[arg(long)]
    pub capture: Option<String>,
    /// full, partial or blank [default: full]
    #[arg(long)]
    pub fill: Option<String>,
    /// Pixels per inch, from 50 to 600 [default: 150]
    #[arg(long)]
    pub dpi: Option<u32>,
}

fn recipe_names() -> String {
    privforge::builtin_recipes().collect::<Vec<_>>().join(", ")
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    numbers.ok_or("write it as I/N, such as 0/4")
}

pub fn with_settings(mut recipe: Recipe, args: Settings) -> privforge::Result<Recipe> {
    for (key, value) in args.set.into_iter().chain(args.seed.map(|seed| ("seed".to_owned(), seed.to_string()))) {
        recipe.set(&key, &value)?;
    }
    Ok(recipe)
}

pub fn build(recipe: Recipe, args: Dataset) -> Outcome {
    let recipe = with_settings(recipe, args.settings)?;
    let destination = args.out.map(Destination::Exactly).unwrap_or_default();
    let Some((index, count)) = args.shard else {
        return announce(&privforge::build(&recipe, &destination, &Bar::new())?);
    };
    list(&privforge::build_shard(&recipe, index, count, &destination, &Bar::new())?);
    say::next(format_args!("privforge merge PART..., once all {count} parts are built"));
    Ok(DONE)
}

pub fn merge(parts: &[PathBuf], out: Option<PathBuf>) -> Outcome {
    announce(&privforge::merge(parts, &out.map(Destination::Exactly).unwrap_or_default(), &Bar::new())?)
}

pub fn announce(built: &Built) -> Outcome {
    list(built);
    say!("{} says what it holds and how to load it.", built.path.join("README.md").display());
    let (path, has) = (word(&built.path), |table: &str| built.splits.iter().any(|size| size.table == table));
    let has_coreset = built.splits.iter().skip(1).any(|size| size.table == "items" && size.split == "coreset");
    if has("items") {
        let split = if has_coreset { " --split coreset" } else { "" };
        let is_version =
            |part: &&OsStr| part.to_string_lossy().strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
        let name = built.path.iter().rfind(|part| !is_version(part)).unwrap_or_default().display();
        let out = word(format!("{name}-responses.jsonl"));
        say::next(format_args!("privforge ask {path}{split} --model openai:NAME --out {out}"));
    } else {
        let format = if has("pages") { "coco" } else { "hf" };
        say::next(format_args!("privforge export {path} --format {format} --out {format}"));
    }
    Ok(DONE)
}

fn list(built: &Built) {
    let path = built.path.display();
    if built.up_to_date {
        say!("{path} is up to date");
    } else {
        say!("Wrote {path}");
    }
    let width = built.splits.iter().map(|size| size.table.len()).fold(9, usize::max);
    for size in &built.splits {
        say!("  {:<width$} {:<11} {:>9} rows", size.table, size.split, HumanCount(size.rows).to_string());
    }
    built.notes.iter().for_each(say::note);
    built.warnings.iter().for_each(say::warning);
}

pub fn forms(args: Forms) -> Outcome {
    let keys = [
        ("count", Some(args.who.count.to_string())),
        ("locale", args.who.locale),
        ("identifiers", args.who.identifiers.map(|mode| mode.to_string())),
        ("today", args.who.today.map(|day| day.to_string())),
        ("pages.image", args.image),
    ];
    build(forms_recipe(args.pages, keys)?, args.dataset)
}

/// The built-in `forms` recipe with these pages, and those of the `further` keys that have a value.
pub fn forms_recipe<const N: usize>(pages: Pages, further: [(&str, Option<String>); N]) -> privforge::Result<Recipe> {
    let stem = Path::new(&pages.template).file_stem().unwrap_or_default().to_string_lossy();
    let keys = [
        ("name", Some(format!("forms-{}", stem.replace(|c: char| !c.is_alphanumeric(), "-")))),
        ("template", Some(pages.template)),
        ("pages.writing", pages.writing),
        ("pages.capture", pages.capture),
        ("pages.fill", pages.fill),
        ("pages.dpi", pages.dpi.map(|dpi| dpi.to_string())),
    ];
    let mut recipe = Recipe::load("forms")?;
    for (key, value) in keys.into_iter().chain(further) {
        value.map_or(Ok(()), |value| recipe.set(key, &value))?;
    }
    Ok(recipe)
}

pub fn people(args: People) -> Outcome {
    let mut options = PeopleOptions::default();
    options.seed = args.seed;
    options.locale = args.who.locale.unwrap_or(options.locale);
    options.identifiers = args.who.identifiers.unwrap_or(options.identifiers);
    options.today = args.who.today.unwrap_or(options.today);
    let output = args.out.clone().map_or(Output::Stdout, Output::File);
    // A bar would tear the rows on a terminal that shows both.
    if args.out.is_none() && io::stdout().is_terminal() {
        privforge::write_people_columns(&options, args.who.count, &args.columns, &output, &())?;
    } else {
        privforge::write_people_columns(&options, args.who.count, &args.columns, &output, &Bar::new())?;
    }
    if let Some(path) = args.out {
        say!("Wrote {} people to {}", HumanCount(args.who.count), path.display());
        if args.who.count == 0 {
            say::warning("the file has no rows, because -n is 0");
        } else {
            say::next(format_args!("privforge audit {}", word(&path)));
        }
    }
    Ok(DONE)
}

pub fn verify(dataset: &Path) -> Outcome {
    let found = privforge::verify(dataset)?;
    if found.faults.is_empty() {
        say!("{} is as it was built: {} files checked", found.path.display(), found.files);
        say::next(format_args!("privforge audit {}", word(&found.path)));
        return Ok(DONE);
    }
    say::print_lines(&found.faults)?;
    say!("{} is not as it was built", found.path.display());
    say::next("get an undamaged copy, or build its recipe.toml again into another folder");
    Ok(CHECK_FAILED)
}
