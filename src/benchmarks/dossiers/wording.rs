//! The prompts, the chains of documents that `link` follows, and the purposes of `share`: a pack's dossiers.toml, or
//! the user's own file.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;

use super::coverage::WORDING_FILE;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::base::pattern::Pattern;
use crate::generate::locale::{AFFAIRS_TEXTS, MissingText, Pack};
use crate::generate::page::Key;

const MANUAL: &str = "see `privforge manual dossiers`";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub prompts: Prompts,
    #[serde(default, rename = "chain")]
    pub chains: Vec<Chain>,
    #[serde(default, rename = "purpose")]
    pub purposes: Vec<Purpose>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Prompts {
    pub redact: String,
    pub r#match: Pattern,
    pub fact: Pattern,
    pub share: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Chain {
    /// Templates' names.
    pub documents: Vec<String>,
    /// For each two neighbours among those, a value that both show.
    pub by: Vec<Key>,
    /// A value that only the last shows.
    pub fact: Key,
    pub question: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Purpose {
    pub name: String,
    pub recipient: String,
    pub text: String,
    pub documents: Vec<String>,
    pub needed: Vec<Key>,
    pub private: Vec<Key>,
}

impl Wording {
    /// The file at `path`, which takes from the pack's what it leaves out; with no path, the pack's. Also says where it
    /// is.
    pub fn load(path: &str, pack: &Pack, asked_at: &Location, inputs: &mut Inputs) -> Result<(Self, Location)> {
        WORDING_FILE.require_translated(&pack.folder)?;
        for file in [&WORDING_FILE, &AFFAIRS_TEXTS] {
            let texts = file.read(&pack.folder, &mut Inputs::default())?;
            if let Some(missing) = MissingText::first_to_do(&texts, file.name) {
                return Err(
                    asked_at.error(format_args!("the pack {} lacks {missing}", pack.settings.code), "translate it")
                );
            }
        }
        let of_pack = pack.folder.optional(&WORDING_FILE.file_name(), inputs)?;
        let own = (!path.is_empty()).then(|| inputs.read(Path::new(path))).transpose()?;
        let file = own.as_ref().or(of_pack.as_ref()).ok_or_else(|| {
            let problem = format_args!("the pack {} has no {}", pack.settings.code, WORDING_FILE.file_name());
            asked_at.error(problem, "use the locale en_US, or name a file of your own as `wording`")
        })?;
        let mut layered = Layered::new(file, MANUAL)?;
        if own.is_some()
            && let Some(base) = &of_pack
        {
            layered.inherit(base)?;
        }
        let wording: Self = layered.read()?;
        wording.validate(&file.location())?;
        Ok((wording, file.location()))
    }

    fn validate(&self, location: &Location) -> Result<()> {
        let prompt = |name| location.key("prompts").key(name);
        self.prompts.r#match.check(&[], &["count"], &prompt("match"))?;
        self.prompts.fact.check(&["question"], &["count"], &prompt("fact"))?;
        self.prompts.share.check(&["recipient", "purpose"], &[], &prompt("share"))?;
        for (at, chain) in self.chains.iter().enumerate() {
            let location = location.entry("chain", at);
            let has_steps = !chain.by.is_empty() && chain.by.len() + 1 == chain.documents.len();
            location.require(has_steps, "a chain has two or more `documents`, and one value fewer in `by`", MANUAL)?;
            require_distinct(chain.documents.iter(), &location.key("documents"))?;
        }
        for (at, purpose) in self.purposes.iter().enumerate() {
            let location = location.entry("purpose", at);
            location.key("documents").filled(&purpose.documents)?;
            location.key("needed").filled(&purpose.needed)?;
            location.key("private").filled(&purpose.private)?;
            require_distinct(purpose.documents.iter(), &location.key("documents"))?;
            require_distinct(purpose.needed.iter().chain(&purpose.private).map(|key| &key.name), &location)?;
        }
        require_distinct(self.purposes.iter().map(|purpose| &purpose.name), &location.key("purpose"))
    }
}

pub(super) fn require_distinct<'a>(mut names: impl Iterator<Item = &'a String>, location: &Location) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(location.error(format_args!("`{name}` is there twice"), "remove or rename one")),
        None => Ok(()),
    }
}
