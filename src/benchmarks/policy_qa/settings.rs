//! The settings of a `policy-qa` recipe.

use serde::{Deserialize, Serialize};
use toml::Value;

use crate::base::choice::choice;
use crate::base::config::Keys;
use crate::base::error::Result;
use crate::base::pattern::Pattern;

choice! {
    pub(crate) enum Opening {
        Name,
        Document,
        NameSummary,
        DocumentSummary,
    }
}

impl Opening {
    pub fn shows_text(self) -> bool {
        matches!(self, Self::Document | Self::DocumentSummary)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    pub openings: Vec<Opening>,
    pub segment_words: usize,
    pub max_paraphrases: usize,
    pub policies: Vec<Entry>,
    pub regulations: Vec<Entry>,
    pub policy: Asking,
    pub regulation: Asking,
    pub wording: Wording,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Entry {
    pub file: String,
    pub name: String,
    pub answers: String,
}

/// How one kind of document is asked about: the table `[policy]` or `[regulation]`.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asking {
    pub questions: String,
    pub paraphrases: String,
    pub subject: String,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub name: String,
    pub document: String,
    pub segment: String,
    pub summary: String,
    pub acknowledgement: String,
}

impl Settings {
    pub fn read(keys: &Keys) -> Result<Self> {
        // A plain string in either list is short for `{ file = "..." }`.
        let mut expanded = keys.clone();
        let lists = expanded.table.iter_mut().filter(|(key, _)| ["policies", "regulations"].contains(&key.as_str()));
        for entry in lists.filter_map(|(_, list)| list.as_array_mut()).flatten().filter(|entry| entry.is_str()) {
            *entry = Value::Table([("file".to_owned(), entry.clone())].into_iter().collect());
        }
        let mut settings: Self = expanded.read()?;
        keys.location("openings").filled(&settings.openings)?;
        keys.location("segment_words").within(settings.segment_words, 20, 10_000_000)?;
        settings.openings.sort_unstable();
        settings.openings.dedup();
        if settings.policies.is_empty() && settings.regulations.is_empty() {
            // The samples' answers are to the built-in questions.
            let sample = |kind: &str, name: &str, asking: &Asking| Entry {
                file: format!("sample-{kind}.md"),
                name: name.to_owned(),
                answers: if asking.questions.is_empty() { format!("sample-{kind}.csv") } else { String::new() },
            };
            settings.policies.push(sample("policy", "Quillmarsh", &settings.policy));
            settings.regulations.push(sample("regulation", "Personal Records Act of Veldoria", &settings.regulation));
        }
        Ok(settings)
    }
}

/// The text of the recipe's `key`, filled in. It must use those of `values` that are `required`.
pub(super) fn fill_wording(
    text: &str,
    key: &str,
    required: &[&str],
    values: &[(&str, &str)],
    keys: &Keys,
) -> Result<String> {
    let pattern = Pattern::parse(text, &keys.location(key))?;
    pattern.check(required, &values.iter().map(|(name, _)| *name).collect::<Vec<_>>(), &keys.location(key))?;
    Ok(pattern.fill(values))
}
