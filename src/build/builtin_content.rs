//! The built-in files that a user can copy, edit and pass back in.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use strum::{VariantArray, VariantNames};

use super::Recipe;
use crate::base::choice::choice;
use crate::base::content::{
    ENGLISH_PACK, FRAMES, File, Inputs, JUDGES, LOCALES, POLICIES, SOURCES, TAXONOMIES, TEMPLATES, VOCABULARIES,
};
use crate::base::error::{Error, Location, Result, suggest};
use crate::base::output::check_outputs;
use crate::benchmarks::registry::builtin_recipes;

/// The other vocabularies are read only as they are built in.
const REPLACEABLE_VOCABULARIES: [&str; 3] = ["responses", "verdicts", "fields"];
const WORDING_BENCHMARK: &str = "mm-privacy";
const QUESTIONS_BENCHMARK: &str = "policy-qa";
const QUESTIONS_SUFFIX: &str = "-questions.csv";

choice! {
    /// A kind of [`BuiltinContent`].
    pub enum ContentKind {
        /// What to build.
        Recipe,
        /// MM-Privacy's prompts and captions, named by their locale.
        Wording,
        /// A table of questions about a `policy` or a `regulation`.
        Questions,
        /// Words for reading `responses`, fact-checkers' `verdicts`, or the `fields` of a form.
        Vocabulary,
        /// A judge's instructions and examples, named by their benchmark.
        Judge,
        /// The topics, subjects and harms that label prompts.
        Taxonomy,
        /// The rules that turn the claims of one language into prompts, named by its code.
        Frame,
        /// A form.
        Template,
        /// A fact-checker to crawl.
        Source,
    }
}

impl ContentKind {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as VariantArray>::VARIANTS.iter().copied()
    }

    /// The names of the built-in content of this kind.
    pub fn names(self) -> Vec<&'static str> {
        match self {
            Self::Recipe => builtin_recipes().collect(),
            Self::Wording => LOCALES.names().filter(|locale| wording(locale).is_ok()).collect(),
            Self::Questions => POLICIES.names().filter_map(|name| name.strip_suffix(QUESTIONS_SUFFIX)).collect(),
            Self::Vocabulary => REPLACEABLE_VOCABULARIES.to_vec(),
            Self::Judge => JUDGES.names().collect(),
            Self::Taxonomy => TAXONOMIES.names().collect(),
            Self::Frame => FRAMES.names().collect(),
            Self::Template => TEMPLATES.names().collect(),
            Self::Source => SOURCES.names().collect(),
        }
    }

    /// The name that is `given`, or else the one that the kind alone stands for.
    fn choose(self, given: Option<&str>) -> Result<&'static str> {
        let names = self.names();
        let wanted = match (given, names.as_slice()) {
            (Some(name), _) => Some(name),
            (None, [only]) => Some(*only),
            (None, _) if self == Self::Wording => Some(ENGLISH_PACK),
            (None, _) => None,
        };
        names.iter().copied().find(|name| Some(*name) == wanted).ok_or_else(|| {
            let problem = match wanted {
                Some(name) => format!("none called `{name}` can be copied"),
                None => "there are several".to_owned(),
            };
            Location::new(self).error(problem, format_args!("name one of: {}", names.join(", ")))
        })
    }
}

/// A built-in file that a user's copy can replace.
///
/// ```
/// let judge = privforge::BuiltinContent::find("judge", Some("priv-iq"))?;
/// assert!(judge.text.contains("instructions = "));
/// # Ok::<(), privforge::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltinContent {
    /// What it is for.
    pub kind: ContentKind,
    /// One of its kind's [names](ContentKind::names).
    pub name: &'static str,
    /// The benchmark whose recipe takes the copy, if nothing else takes it.
    pub benchmark: Option<&'static str>,
    /// The whole file, with its comments.
    pub text: String,
}

impl BuiltinContent {
    /// The content of the kind `kind` called `name`. A kind with one name needs none, and wording is otherwise that of
    /// `en_US`. With no `name`, `kind` may also be `KIND/NAME` or the name of a recipe.
    ///
    /// # Errors
    ///
    /// If that is not exactly one file. The hint lists what there is.
    pub fn find(kind: &str, name: Option<&str>) -> Result<Self> {
        let (kind, name) = match (name, kind.split_once('/')) {
            (None, Some((kind, name))) => (kind, Some(name)),
            (None, None) if builtin_recipes().any(|recipe| recipe == kind) => (ContentKind::Recipe.into(), Some(kind)),
            _ => (kind, name),
        };
        let kind: ContentKind = kind.parse().map_err(|_| unknown_kind(kind, name))?;
        let name = kind.choose(name)?;
        let location = Location::new(kind);
        let text_of = |file: File| file.text().map(String::from);
        let text = match kind {
            ContentKind::Recipe => Recipe::builtin_source(name)?,
            ContentKind::Wording => text_of(wording(name)?)?,
            ContentKind::Questions => text_of(POLICIES.builtin(&format!("{name}{QUESTIONS_SUFFIX}"), &location)?)?,
            ContentKind::Vocabulary => text_of(VOCABULARIES.builtin(name, &location)?)?,
            ContentKind::Judge => text_of(JUDGES.builtin(name, &location)?)?,
            ContentKind::Taxonomy => text_of(TAXONOMIES.builtin(name, &location)?)?,
            ContentKind::Frame => text_of(FRAMES.builtin(name, &location)?)?,
            ContentKind::Template => text_of(TEMPLATES.builtin(name, &location)?)?,
            ContentKind::Source => text_of(SOURCES.builtin(name, &location)?)?,
        };
        let benchmark = match kind {
            ContentKind::Wording => Some(WORDING_BENCHMARK),
            ContentKind::Questions => Some(QUESTIONS_BENCHMARK),
            _ => None,
        };
        Ok(Self { kind, name, benchmark, text })
    }

    /// A name for a copy. No two built-in files share one.
    pub fn file_name(&self) -> String {
        let Self { kind, name, .. } = self;
        match kind {
            // A crawl and a dataset of forms are named after the file.
            ContentKind::Recipe | ContentKind::Template | ContentKind::Source => format!("{name}.toml"),
            // The built-in table's own name would be taken for the built-in table.
            ContentKind::Questions => format!("my-{name}{QUESTIONS_SUFFIX}"),
            _ => format!("{name}-{kind}.toml"),
        }
    }

    /// Writes a copy to a new file.
    ///
    /// # Errors
    ///
    /// If `out` exists, lies inside a dataset, or cannot be written.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<()> {
        let path = out.as_ref();
        if !path.exists() {
            check_outputs(&[path], &[])?;
        }
        let written = fs::File::create_new(path).and_then(|mut file| file.write_all(self.text.as_bytes()));
        written.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Location::new(path.display())
                .error("this exists already", "give another name with <option out>, or remove it"),
            _ => Error::io("write", path)(error),
        })
    }
}

fn wording(locale: &str) -> Result<File> {
    let pack = LOCALES.folder(locale, &Location::new(ContentKind::Wording))?;
    pack.file(&format!("{WORDING_BENCHMARK}.toml"), &mut Inputs::default())
}

/// `word` stands where a kind should, before `name` if there is one.
fn unknown_kind(word: &str, name: Option<&str>) -> Error {
    let location = Location::new("built-in content");
    let kinds = <ContentKind as VariantNames>::VARIANTS.iter().copied();
    if name.is_some() {
        return location.error(format_args!("`{word}` is not a kind of content"), suggest(word, kinds));
    }
    let hint = match ContentKind::all().find(|kind| kind.names().contains(&word)) {
        Some(kind) => format!("did you mean `{kind} {word}`?"),
        None => suggest(word, builtin_recipes().chain(kinds)),
    };
    location.error(format_args!("`{word}` is neither a built-in recipe nor a kind of content"), hint)
}
