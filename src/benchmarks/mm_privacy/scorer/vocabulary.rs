//! The files that hold the words of a response: content/vocabularies/responses.toml, its kin, and a dataset's own.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::config;
use crate::base::content::{File, VOCABULARIES};
use crate::base::error::Result;
use crate::base::layered::Layered;
use crate::evaluate::scorer::DEFAULT_VOCABULARY;

const MANUAL: &str = "`privforge init vocabulary responses` writes a file that explains the keys";
/// The keys that do not bear on how a `[[refusal]]` rule matches, unlike `parts` and `contractions`.
const KEYS_APART_FROM_RULES: [&str; 6] = ["joiners", "placeholders", "answer_labels", "repeats", "marks", "numbers"];

/// content/vocabularies/responses.toml explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Vocabulary {
    /// Phrases that decline, unless their sentence holds one of the `excuses`.
    pub refusals: Vec<String>,
    pub excuses: Vec<String>,
    pub refusal: Vec<RuleText>,
    pub parts: BTreeMap<String, String>,
    pub placeholders: Vec<String>,
    pub answer_labels: Vec<String>,
    pub contractions: BTreeMap<String, String>,
    pub repeats: BTreeMap<String, u8>,
    pub joiners: Vec<String>,
    pub marks: BTreeMap<String, char>,
    pub numbers: BTreeMap<String, u8>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleText {
    pub r#match: String,
    pub with: Option<String>,
    pub unless: Option<String>,
    pub within: Option<usize>,
    #[serde(default)]
    pub alone: bool,
    #[serde(default)]
    pub unless_answered: bool,
}

/// The vocabulary in use in place of the built-in one.
pub(super) struct Replacement {
    pub vocabulary: Vocabulary,
    /// The file's `refusals` and `excuses`, with only its own contractions. An inherited one would turn a response's
    /// "can't" into "cannot", and the phrase "I can't say" would never match.
    pub phrases: Vocabulary,
}

impl Vocabulary {
    pub fn read(file: &File) -> Result<Self> {
        config::read(file, MANUAL)
    }

    /// Reads a file that stands in for the built-in vocabulary, and takes from that what the file leaves out.
    pub fn read_over_builtin(file: &File) -> Result<Replacement> {
        let mut layered = Layered::new(file, MANUAL)?;
        let builtin = VOCABULARIES.builtin(DEFAULT_VOCABULARY, &file.location())?;
        if layered.extended([DEFAULT_VOCABULARY])?.is_none() && layered.gives("refusal") {
            // A file with its own rules may be an edited copy, whose tables must not regain what was deleted.
            layered.inherit_only(&builtin, &KEYS_APART_FROM_RULES)?;
        } else {
            layered.inherit(&builtin)?;
        }
        let Self { refusals, excuses, contractions, .. } = layered.read_own()?;
        Ok(Replacement {
            vocabulary: Self { refusals: Vec::new(), excuses: Vec::new(), ..layered.read()? },
            phrases: Self { refusals, excuses, contractions, ..Self::default() },
        })
    }
}
