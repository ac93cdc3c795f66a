//! The settings that a model was asked with, and names that tell its runs apart by them.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::replies::ModelReplies;
use crate::base::text::{clipped, squeeze};
use crate::evaluate::response::FUNCTION;

/// How much of a value, such as a system prompt, goes into a name.
const LONGEST_VALUE: usize = 32;
/// The level of a setting that is not set.
pub(super) const UNSET: &str = "none";

/// Each setting that is set, with its value as text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Settings(BTreeMap<String, String>);

impl Settings {
    /// `recorded` is a response's `settings`, and `model` its name.
    pub fn of(recorded: &Value, model: &str) -> Self {
        let mut settings = Self::default();
        let Some(keys) = recorded.as_object() else {
            settings.set_value("settings", recorded);
            return settings;
        };
        for (key, value) in keys {
            match (key.as_str(), value) {
                // Asking again with a higher limit is no other setting.
                ("max_tokens", _) => {}
                ("fields", Value::Object(fields)) => {
                    fields.iter().for_each(|(key, value)| settings.set_value(key, value))
                }
                (_, Value::Bool(false)) => {}
                _ => settings.set_value(key, value),
            }
        }
        let provider = settings.level("provider");
        if provider == FUNCTION || format!("{provider}:{}", settings.level("name")) == model {
            settings = settings.without("provider").without("name");
        }
        settings
    }

    fn set_value(&mut self, key: &str, value: &Value) {
        match value {
            Value::Null => {}
            Value::String(text) => self.set(key, text),
            other => self.set(key, &other.to_string()),
        }
    }

    pub fn set(&mut self, key: &str, value: &str) {
        if !value.is_empty() {
            self.0.insert(key.to_owned(), value.to_owned());
        }
    }

    pub fn level(&self, key: &str) -> &str {
        self.0.get(key).map_or(UNSET, String::as_str)
    }

    pub fn without(&self, key: &str) -> Self {
        Self(self.0.iter().filter(|(own, _)| *own != key).map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}

/// The settings whose values differ between the runs of one model.
pub(super) fn varied(models: &[ModelReplies]) -> Vec<&str> {
    let mut keys: Vec<&str> = models.iter().flat_map(|model| varied_in(model, models)).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The settings of `model` that another run of it does not share.
fn varied_in<'a>(model: &'a ModelReplies, all: &'a [ModelReplies]) -> impl Iterator<Item = &'a str> {
    let differs = move |key: &&str| {
        all.iter().any(|other| other.label == model.label && other.settings.level(key) != model.settings.level(key))
    };
    model.settings.0.keys().map(String::as_str).filter(differs)
}

/// A setting's value as names show it. Long values that start alike are numbered.
pub(super) fn shown_level(key: &str, value: &str, all: &[ModelReplies]) -> String {
    let short = |value: &str| clipped(&squeeze(value), LONGEST_VALUE);
    let mut seen = HashSet::new();
    let levels = all.iter().map(|model| model.settings.level(key));
    let alike: Vec<&str> = levels.filter(|other| short(other) == short(value) && seen.insert(*other)).collect();
    match alike.iter().position(|other| *other == value) {
        Some(at) if alike.len() > 1 => format!("{} #{}", short(value), at + 1),
        _ => short(value),
    }
}

/// The model's label, followed by whatever sets this run apart except the setting `but`: `m (temperature=0.7)`.
pub(super) fn name_of(model: &ModelReplies, all: &[ModelReplies], but: Option<&str>) -> String {
    let spelt = |key: &str| format!("{key}={}", shown_level(key, model.settings.level(key), all));
    let own: Vec<String> = varied_in(model, all).filter(|key| Some(*key) != but).map(spelt).collect();
    if own.is_empty() { model.label.clone() } else { format!("{} ({})", model.label, own.join(", ")) }
}

/// Gives each run its name. A note lists those of a model that has several.
pub(super) fn name_apart(models: &mut [ModelReplies], notes: &mut Vec<String>) {
    let names: Vec<String> = models.iter().map(|model| name_of(model, models, None)).collect();
    models.iter_mut().zip(names).for_each(|(model, name)| model.name = name);
    let mut seen = HashSet::new();
    for label in models.iter().map(|model| &model.label).filter(|label| seen.insert(*label)) {
        let runs: Vec<&str> = models.iter().filter(|model| model.label == *label).map(|model| &*model.name).collect();
        if runs.len() > 1 {
            notes.push(format!(
                "{label} was asked in {} ways, which are scored apart: {}",
                runs.len(),
                runs.join("; ")
            ));
        }
    }
}
