//! Reads claims from whatever a path holds: a table, a feed, a page, a folder of those, or a crawl.

mod crawled;
mod document;
mod feed;
mod layout;
mod page;
mod review;
mod table;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use rayon::prelude::*;
use walkdir::WalkDir;

pub(super) use document::{Document, FetchedPage, ReplyContent, Selectors, Shape, fetched_page};

use super::source::Source;
use super::{Claim, ClaimsOptions, Located, Verdict, Verdicts, address, language, raw};
use crate::base::content::{File, Inputs, SOURCES, sha256};
use crate::base::error::{Error, Location, Result};
use crate::base::html;
use crate::base::text::{code_span, number, tally};
use crate::dataset::table::{extension, find_date, is_table_name};

/// The name that stands for the built-in invented claims, where no file has it.
pub(crate) const SAMPLE: &str = "sample";
/// The files of a folder that are read, beside its tables.
const EXTENSIONS: [&str; 3] = ["txt", "html", "htm"];

/// A claim as its file gives it. What is missing is empty.
#[derive(Default)]
pub(super) struct Found {
    pub line: usize,
    pub id: String,
    pub claim: String,
    pub verdict: Option<Verdict>,
    pub rating: String,
    pub claimant: String,
    pub date: Option<NaiveDate>,
    /// Whether a page or feed gives anything as its date, readable or not.
    pub is_dated: bool,
    pub source: String,
    pub url: String,
    pub language: String,
    /// The language of its page or its source, which may not be the claim's.
    pub page_language: Option<String>,
    pub tags: Vec<String>,
    pub headline: bool,
}

/// What has been read so far.
#[derive(Default)]
struct Findings {
    /// Each with its file.
    found: Vec<(String, Found)>,
    pages_without: usize,
    entries_without: usize,
    notes: Vec<String>,
}

impl Findings {
    fn add(&mut self, name: &str, document: Document) {
        self.pages_without += usize::from(document.found.is_empty() && document.empty == 0);
        self.entries_without += document.empty;
        if document.broken > 0 {
            self.notes.push(format!(
                "{} has a ClaimReview block that is not JSON or has no claim, and was left out",
                code_span(name)
            ));
        }
        self.found.extend((1..).zip(document.found).map(|(line, one)| (name.to_owned(), Found { line, ..one })));
    }
}

pub(crate) struct Reader<'a> {
    options: &'a ClaimsOptions,
    verdicts: Verdicts,
    builtin_verdicts: Verdicts,
    named: Option<Source>,
    builtin: Vec<Source>,
}

impl<'a> Reader<'a> {
    /// `verdicts_at` is where the user chose the words for ratings.
    pub fn new(options: &'a ClaimsOptions, verdicts_at: &Location, inputs: &mut Inputs) -> Result<Self> {
        table::check_columns(options)?;
        let named = options
            .source
            .as_ref()
            .map(|name| Source::parse(&SOURCES.file(name, &Location::new("<option source>"), inputs)?));
        let named = named.transpose()?;
        Ok(Self {
            options,
            verdicts: Verdicts::load(&options.verdicts, verdicts_at, inputs)?,
            builtin_verdicts: Verdicts::builtin(verdicts_at)?,
            named,
            builtin: Source::builtin()?,
        })
    }

    /// Every claim, in the order of the paths, and what the user should know about them.
    pub fn all(&self, inputs: &mut Inputs) -> Result<(Vec<Located>, Vec<String>)> {
        let mut findings = Findings::default();
        for path in &self.options.paths {
            self.path(path, &mut findings, inputs)?;
        }
        let undated = findings.found.iter().filter(|(_, one)| one.is_dated && one.date.is_none()).count();
        let languages = languages(&findings.found);
        let found = findings.found.into_par_iter().zip(languages);
        let mut claims: Vec<(Located, bool)> =
            found.map(|((file, one), language)| self.finish(file, one, language)).collect();
        // The same claim at the same address is kept as often as it was read, under an id of its own.
        let mut seen = HashMap::new();
        for (located, _) in claims.iter_mut().filter(|(_, id_is_made)| *id_is_made) {
            let count = seen.entry(located.claim.id.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                located.claim.id += &format!("-{count}");
            }
        }
        let claims: Vec<Located> = claims.into_iter().map(|(located, _)| located).collect();

        let unplaced = || claims.iter().map(|one| &one.claim).filter(|claim| claim.verdict == Verdict::Other);
        let unknown = || {
            unplaced()
                .filter_map(|claim| claim.verdict_text.as_deref())
                .filter(|rating| self.verdicts.fold(rating).is_none())
        };
        let short = |rating: &str| if rating.len() > 40 { "in whole sentences".to_owned() } else { code_span(rating) };
        let counted = [
            (findings.pages_without, "pages that hold no claim".to_owned()),
            (findings.entries_without, "entries of feeds that hold no claim".to_owned()),
            (undated, "dates in pages and feeds that are ambiguous or cannot be read, and are null".to_owned()),
            (claims.iter().filter(|one| one.claim.claim.is_empty()).count(), "rows whose claim is empty".to_owned()),
            (
                claims.len() - claims.iter().map(|one| &one.claim.id).collect::<HashSet<_>>().len(),
                "claims that have the id of an earlier one".to_owned(),
            ),
            (
                claims.iter().filter(|one| one.claim.claim.contains(char::REPLACEMENT_CHARACTER)).count(),
                "claims with letters that were lost to a wrong character set".to_owned(),
            ),
            (
                unplaced().filter(|claim| claim.verdict_text.is_none()).count(),
                "claims with no rating, whose verdict is `other`".to_owned(),
            ),
            (
                unknown().count(),
                format!("ratings that are not listed, and became `other` ({})", tally(unknown().map(short))),
            ),
        ];
        for (count, what) in counted.iter().filter(|(count, _)| *count > 0) {
            findings.notes.push(format!("{what}: {}", number(*count)));
        }
        Ok((claims, findings.notes))
    }

    fn selectors(&self) -> Selectors<'_> {
        self.named.as_ref().map_or(Selectors::Builtin(&self.builtin), Selectors::Named)
    }

    fn path(&self, path: &Path, findings: &mut Findings, inputs: &mut Inputs) -> Result<()> {
        let name = path.display().to_string();
        if name == SAMPLE && !path.exists() {
            let bytes = include_bytes!("../../../../raw/sample.csv");
            inputs.0.insert(name, sha256(bytes));
            let note = "these are invented claims about invented people, for trying the tool; `privforge crawl` \
                fetches real ones";
            findings.notes.push(note.to_owned());
            return self.table(&File { name: "built-in sample".to_owned(), bytes: bytes.into() }, findings);
        }
        if raw::holds_a_crawl(path) {
            return crawled::read(path, self, findings, inputs);
        }
        if path.is_dir() {
            return self.folder(path, findings, inputs);
        }
        if name == "-" {
            return self.table(&inputs.read(path)?, findings);
        }
        let has_record_layout = self.selectors().records(None).is_some();
        match Shape::of(path)? {
            shape if shape == Shape::Feed || (shape == Shape::OtherJson && has_record_layout) => {
                inputs.note(path)?;
                findings.add(&name, self.selectors().feed(path, &name)?);
            }
            Shape::Sitemap | Shape::Rss => {
                return Err(Location::new(name)
                    .error("this lists pages, and holds no claims", "give its address to `privforge crawl`"));
            }
            shape if shape == Shape::Page || extension(path).starts_with("htm") => {
                let page = html::parse_bytes(&inputs.read(path)?.bytes, None, &Location::new(&name))?;
                findings.add(&name, self.selectors().page(&page, None));
            }
            _ => self.table(&inputs.read(path)?, findings)?,
        }
        Ok(())
    }

    /// A page that cannot be read is left out with a note. A table or a feed holds many claims, so its fault is an error.
    fn folder(&self, folder: &Path, findings: &mut Findings, inputs: &mut Inputs) -> Result<()> {
        for path in files_under(folder, findings)? {
            let Err(error) = self.path(&path, findings, inputs) else { continue };
            let is_markup = matches!(Shape::of(&path), Ok(Shape::Page | Shape::Sitemap | Shape::Rss));
            if !is_markup && !extension(&path).starts_with("htm") {
                return Err(error);
            }
            let name = code_span(&path.display().to_string());
            findings.notes.push(format!("{name} was left out ({})", error.problem()));
        }
        Ok(())
    }

    fn table(&self, file: &File, findings: &mut Findings) -> Result<()> {
        let mut found = table::read(file, self.options, &mut findings.notes)?;
        self.selectors().add_language(&mut found);
        findings.found.extend(found.into_iter().map(|one| (file.name.clone(), one)));
        Ok(())
    }

    /// The claim, and whether its id was made here.
    fn finish(&self, file: String, mut one: Found, language: Option<String>) -> (Located, bool) {
        let given = |text: String| (!text.is_empty()).then_some(text);
        let id_is_made = one.id.is_empty();
        let mut seen = HashSet::new();
        one.tags.retain(|tag| seen.insert(tag.clone()));
        // A stated `other` beside a rating that we know is the user's correction. Beside any other rating it means
        // only that the rating was unknown, and today's vocabulary may know it.
        let is_decided =
            |verdict: &Verdict| *verdict != Verdict::Other || self.builtin_verdicts.fold(&one.rating).is_some();
        let verdict = one.verdict.filter(is_decided).or_else(|| self.verdicts.fold(&one.rating));
        let claim = Claim {
            id: if id_is_made { one.key() } else { one.id },
            verdict: verdict.unwrap_or(Verdict::Other),
            verdict_text: given(one.rating),
            claimant: given(one.claimant),
            date: one.date,
            source: given(one.source).or_else(|| address::host(&one.url)),
            url: given(one.url),
            language,
            claim: one.claim,
            tags: one.tags,
            headline: one.headline,
        };
        (Located { claim, file, line: one.line }, id_is_made)
    }
}

/// Each claim's language. The claims of one file stand together.
fn languages(found: &[(String, Found)]) -> Vec<Option<String>> {
    let of_file = |file: &[(String, Found)]| {
        let texts = file.iter().map(|(_, one)| language::Text {
            text: &one.claim,
            declared: &one.language,
            of_page: one.page_language.as_deref(),
        });
        language::of_claims(&texts.collect::<Vec<_>>())
    };
    found.par_chunk_by(|one, next| one.0 == next.0).flat_map_iter(of_file).collect()
}

impl Found {
    /// With the first date in `texts` that has one reading, and nothing else.
    fn dated(texts: &[String]) -> Self {
        let (date, is_dated) =
            (texts.iter().find_map(|text| find_date(text)), texts.iter().any(|text| !text.is_empty()));
        Self { date, is_dated, ..Self::default() }
    }

    /// The same for the same claim at the same address, however it was read.
    pub fn key(&self) -> String {
        format!("claim-{}", &sha256(format!("{}\n{}", self.url, self.claim).as_bytes())[..16])
    }
}

fn files_under(folder: &Path, findings: &mut Findings) -> Result<Vec<PathBuf>> {
    let (mut files, mut others) = (Vec::new(), Vec::new());
    let mut entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| Error::io("read", folder)(error.into()))?;
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_crawl = raw::holds_a_crawl(entry.path());
        if entry.file_type().is_dir() && (hidden || is_crawl) {
            entries.skip_current_dir();
        }
        match extension(entry.path()) {
            _ if hidden || (entry.file_type().is_dir() && !is_crawl) => {}
            known if is_crawl || is_table_name(entry.path()) || EXTENSIONS.contains(&known.as_str()) => {
                files.push(entry.into_path())
            }
            other => others.push(code_span(&format!(".{other}"))),
        }
    }
    let name = folder.display().to_string();
    Location::new(&name).require(
        !files.is_empty(),
        "the folder holds no crawl, table, feed or page",
        "fill it with `privforge crawl`",
    )?;
    if !others.is_empty() {
        let extensions = tally(others.into_iter());
        findings.notes.push(format!("files in {} that were not read: {extensions}", code_span(&name)));
    }
    Ok(files)
}
