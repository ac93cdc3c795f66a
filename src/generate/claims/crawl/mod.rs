//! Fetches fact-checks into a raw folder: each source on a thread of its own, each host at its own pace.

mod fetch;
mod hosts;
mod links;
mod paged;
mod robots;
mod site;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread;

use chrono::NaiveDate;
use strum::VariantNames;

use super::raw::Raw;
use super::source::{Address, RouteKind, Source, authority};
use crate::base::content::{File, Inputs, SOURCES};
use crate::base::environment;
use crate::base::error::{Location, Result, suggest};
use crate::base::output;
use crate::base::progress::Progress;
use hosts::Hosts;
use walk::Walk;

/// What [`crawl`] should do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrawlOptions {
    /// Each is a built-in source, the path of a source, or a web address.
    pub sources: Vec<String>,
    /// The folder that keeps the replies.
    pub raw: PathBuf,
    /// The most new pages to fetch from each source. Sitemaps and other lists of links are not counted.
    pub limit: Option<u64>,
    /// Leave out what a source's lists date before this day.
    pub since: Option<NaiveDate>,
    /// Take only the routes of this kind, such as `sitemap`.
    pub route: Option<String>,
    /// Seconds between two requests to a host, in place of the source's. A longer Crawl-delay still holds.
    pub delay: Option<f64>,
    /// Seconds that a server may stay silent.
    pub timeout: f64,
    /// Tries after the first.
    pub retries: u32,
}

impl CrawlOptions {
    /// Crawls all of `sources` into `raw`.
    pub fn new(sources: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            sources: sources.into_iter().map(Into::into).collect(),
            raw: "raw".into(),
            limit: None,
            since: None,
            route: None,
            delay: None,
            timeout: 30.0,
            retries: 3,
        }
    }
}

/// What [`crawl`] did with one source.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Crawled {
    /// The source's name, or its host.
    pub source: String,
    /// Replies that are new or have changed.
    pub fetched: u64,
    /// Replies that the folder held already.
    pub kept: u64,
    /// Distinct claims in the replies that were fetched.
    pub claims: u64,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// Why the source gave no claim, or could not be crawled to its end.
    pub failure: Option<String>,
}

/// A source that is ready to crawl.
struct Job {
    name: String,
    source: Source,
    /// `None` for a bare address.
    file: Option<File>,
}

/// Fetches what `options.raw` does not hold yet. A source that fails says so in its [`Crawled`], and does
/// not stop the others.
///
/// # Errors
///
/// If a source or an option is faulty, a key is not set, or the folder cannot be written.
pub fn crawl(options: &CrawlOptions, progress: &dyn Progress) -> Result<Vec<Crawled>> {
    let flag = Location::new;
    flag("<option delay>").within(options.delay.unwrap_or(0.0), 0.0, 600.0)?;
    flag("<option timeout>").within(options.timeout, 0.01, 3600.0)?;
    flag("<option retries>").within(options.retries, 0, 10)?;
    flag("<option limit>").require(options.limit != Some(0), "0 would fetch nothing", "ask for at least 1")?;
    let jobs = options.sources.iter().map(|name| job(name, options)).collect::<Result<Vec<_>>>()?;
    let mut named = HashMap::new();
    for (name, file) in jobs.iter().filter_map(|job| Some((&job.name, job.file.as_ref()?))) {
        let is_own = named.insert(name, &file.bytes).is_none_or(|other| *other == file.bytes);
        file.location().require(is_own, format_args!("another source is called `{name}` too"), "rename one's file")?;
    }

    let raw = Raw::open(&options.raw)?;
    for job in &jobs {
        job.file.as_ref().map_or(Ok(()), |file| output::update(&raw.source_file(&job.name), &file.bytes))?;
    }
    let (hosts, builtin) = (Hosts::new(options, progress), Source::builtin()?);
    progress.start(0);
    thread::scope(|scope| {
        let walk = |job| Walk::new(job, &builtin, &raw, &hosts).all();
        let threads: Vec<_> = jobs.iter().map(|job| scope.spawn(move || walk(job))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

fn job(name: &str, options: &CrawlOptions) -> Result<Job> {
    let location = Location::new("source");
    let mut job = if name.contains("://") {
        let hint = "give the address of a site, a listing, a sitemap or a feed; a source's `key_env` takes a key";
        let address = Address::try_from(name.to_owned()).map_err(|problem| location.error(problem, hint))?;
        // No file's stem has a slash, so this never takes another source's selectors.
        Job { name: format!("{}/", authority(&address.0)), source: Source::of_address(address), file: None }
    } else {
        let file = SOURCES.file(name, &location, &mut Inputs::default())?;
        let name = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Job { name, source: Source::parse(&file)?, file: Some(Source::whole_file(&file)?) }
    };
    let (location, routes) = (job.file.as_ref().map_or(location, File::location), &mut job.source.routes);
    if let Some(name) = &options.route {
        let unknown = |_| {
            Location::new("<option route>")
                .error(format_args!("`{name}` is no kind of route"), suggest(name, RouteKind::VARIANTS))
        };
        let kind: RouteKind = name.parse().map_err(unknown)?;
        let hint = suggest("", routes.iter().map(|route| route.kind.to_string()));
        routes.retain(|route| route.kind == kind);
        location.require(!routes.is_empty(), format_args!("the source has no `{kind}` route"), hint)?;
    }
    location.key("routes").filled(routes)?;
    for variable in routes.iter().filter_map(|route| route.key_env.as_deref()) {
        location.key("key_env").require(
            environment::is_name(variable),
            "this is not the name of a variable",
            "name it in capitals, and keep the key out of the file",
        )?;
        location.require(
            environment::variable(variable).is_some(),
            format_args!("{variable} is not set"),
            "put the key in that environment variable",
        )?;
    }
    Ok(job)
}
