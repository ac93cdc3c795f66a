//! Has a model draft the texts that a pack lacks.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Scope, TextFile, country, open, writable};
use crate::base::content::{Folder, Inputs};
use crate::base::error::{Error, Result};
use crate::base::output;
use crate::base::progress::Progress;
use crate::base::text::regex;
use crate::generate::locale::{Grammar, Reviews, SETTINGS_FILE, TODO, read_or_default};
use crate::generate::translate::{Draft, Glossary, Language, Original, TranslationModel, Translator};

const DOUBTS_FILE: &str = "doubts.toml";

/// What [`translate_locale`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DraftedLocale {
    /// How many texts passed every check, and are now in the pack.
    pub translated: usize,
    /// How many of those a reviewer should read first.
    pub doubtful: usize,
    /// The texts that are still to do, each with its key and the check that it failed.
    pub failed: Vec<String>,
}

/// For each `file:key` that a model drafted, why a reviewer should read it first.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Doubts(BTreeMap<String, Doubt>);

#[derive(Deserialize, Serialize)]
struct Doubt {
    /// What the pack had when this was noted, so that a later edit settles it.
    text: String,
    why: String,
}

impl Doubts {
    pub fn load(folder: &Folder) -> Result<Self> {
        read_or_default(folder, DOUBTS_FILE, &mut Inputs::default())
    }

    pub fn about(&self, name: &str, text: &str) -> Option<String> {
        self.0.get(name).filter(|doubt| doubt.text == text).map(|doubt| doubt.why.clone())
    }
}

/// A text to translate.
struct Wanted {
    /// A position among the pack's files.
    file: usize,
    key: String,
    english: String,
}

struct Drafter<'a> {
    path: &'a Path,
    files: Vec<TextFile>,
    grammar: Grammar,
    translator: Translator<'a>,
    doubts: Doubts,
    done: DraftedLocale,
}

/// Translates each text that the pack in `folder` lacks or still has in English, unless it is marked as reviewed. It also
/// drafts the names and the places, if those are still to do. Only what passes every check is written.
///
/// # Errors
///
/// If the pack is a built-in one, or a request fails. The model's replies are kept, so the same call goes on from there.
pub fn translate_locale(folder: &str, model: &TranslationModel, progress: &dyn Progress) -> Result<DraftedLocale> {
    translate_locale_for(folder, &[], model, progress)
}

/// As [`translate_locale`], for only the texts that some recipes or kinds of item need. With none, it translates all.
///
/// # Errors
///
/// As [`translate_locale`], or if one of `only` is not known.
pub fn translate_locale_for(
    folder: &str,
    only: &[String],
    model: &TranslationModel,
    progress: &dyn Progress,
) -> Result<DraftedLocale> {
    let scope = Scope::of(only)?;
    let (pack, inputs) = (open(folder)?, &mut Inputs::default());
    let path = writable(&pack, folder)?;
    let code = SETTINGS_FILE.read(&pack, inputs)?.by_key().remove("code").unwrap_or_default();
    let language = Language::of(&code, &pack.location().key("code"))?;
    pack.location().require(language.code() != "en", "this pack is in English", "edit its texts by hand")?;
    let glossary = Glossary::read(model.glossary.as_deref(), inputs)?;
    let translator = Translator { model, language: &language, glossary, progress };
    let failed = country::draft(&pack, path, &translator)?;

    let (files, grammar, reviews) =
        (TextFile::all(&pack, &scope)?, Grammar::load(&pack, inputs)?, Reviews::load(&pack, inputs)?);
    let done = DraftedLocale { failed, ..DraftedLocale::default() };
    let mut drafter = Drafter { path, files, grammar, translator, doubts: Doubts::load(&pack)?, done };
    // The terms come first, so that the sentences can use them.
    let (terms, sentences): (Vec<_>, Vec<_>) =
        drafter.wanted(&reviews).into_iter().partition(|one| Glossary::is_term(&one.english));
    for wanted in [terms, sentences] {
        drafter.learn_terms();
        drafter.translate(&wanted)?;
    }
    Ok(drafter.done)
}

impl Drafter<'_> {
    fn wanted(&self, reviews: &Reviews) -> Vec<Wanted> {
        let mut all = Vec::new();
        for (at, file) in self.files.iter().enumerate() {
            for (key, text) in file.list() {
                // An optional file starts as a copy of the English one, with nothing marked.
                let copied = file.english.get(&key).filter(|english| file.spec.is_optional && **english == text);
                let is_open = file.is_missing(&text) || file.is_still_english(&key, &text) || copied.is_some();
                // The country is the pack's own, and no translation of the United States.
                let is_country = file.spec.name == SETTINGS_FILE.name && key == "country";
                if is_open && !is_country && !reviews.has(&file.name_of(&key), &text) {
                    let english = file.source(&key, &text).map(str::to_owned).or(copied.cloned());
                    all.extend(english.map(|english| Wanted { file: at, key, english }));
                }
            }
        }
        all
    }

    fn learn_terms(&mut self) {
        for file in &self.files {
            for (key, text) in file.list().iter().filter(|(_, text)| !file.is_missing(text)) {
                if let Some(english) = file.source(key, text) {
                    self.translator.glossary.add(english, text);
                }
            }
        }
    }

    fn translate(&mut self, wanted: &[Wanted]) -> Result<()> {
        let original = |Wanted { file, key, english }: &Wanted| {
            let file = &self.files[*file];
            let kept = file.spec.kept_in_english.iter().map(ToString::to_string).collect();
            Original { text: english.clone(), context: file.context(key), may_stay: !file.spec.is_translation, kept }
        };
        let own_fault = |at: usize, text: &str| {
            let file = &self.files[wanted[at].file];
            file.check(&wanted[at].key, text, &self.grammar, &file.location).err().map(|error| error.problem())
        };
        let drafts = self.translator.translate(&Vec::from_iter(wanted.iter().map(original)), own_fault)?;
        let mut changes = BTreeMap::new();
        for (one, draft) in wanted.iter().zip(drafts) {
            let name = self.files[one.file].name_of(&one.key);
            changes.insert(name.clone(), self.record(name, &one.english, draft));
        }
        self.files.iter_mut().try_for_each(|file| file.update(&changes, self.path))?;
        output::update(
            &self.path.join(DOUBTS_FILE),
            toml::to_string(&self.doubts).map_err(Error::encode("TOML"))?.as_bytes(),
        )
    }

    /// Counts `draft` and notes any doubt. Gives the text that the pack gets.
    fn record(&mut self, name: String, english: &str, draft: Draft) -> String {
        let is_american =
            regex!(r"Social Security|\bSSN\b|\bZIP\b|mm/dd|\bState\b|United States|U\.S\.").is_match(english);
        let (text, why) = match draft.fault {
            Some(fault) => {
                self.done.failed.push(format!("{name}: {fault}"));
                (format!("{TODO}{english}"), Some(format!("the model's {:?} failed: {fault}", draft.text)))
            }
            None => {
                let why =
                    draft.doubt.or(is_american.then(|| "it should name the country's own counterpart".to_owned()));
                self.done.translated += 1;
                self.done.doubtful += usize::from(why.is_some());
                (draft.text, why)
            }
        };
        self.doubts.0.remove(&name);
        self.doubts.0.extend(why.map(|why| (name, Doubt { text: text.clone(), why })));
        text
    }
}
