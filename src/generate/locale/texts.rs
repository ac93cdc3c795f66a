//! A pack's TOML file as a list of texts, each under a key such as `scenarios.hiring.contexts[0]`.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::MANUAL;
use crate::base::config;
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::limit;
use crate::base::text::regex;

/// Starts a text that is not translated yet.
pub(crate) const TODO: &str = "TODO: ";

pub(crate) fn is_untranslated(text: &str) -> bool {
    text.trim().is_empty() || text.starts_with(TODO)
}

/// Whether `key` is `outer`, or lies in the list or table of that name.
pub(crate) fn is_under(key: &str, outer: &str) -> bool {
    key.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Whether `text` is its `english` original, and too long for that to be chance.
pub(crate) fn is_still_english<'a>(text: &'a str, english: &'a str) -> bool {
    let prose = || regex!(r"\{[^}]*\}").replace_all(english, "");
    let letters = |text: &'a str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    letters(text).eq(letters(english)) && regex!(r"\b[a-z]{2,}\b").find_iter(&prose()).count() >= 3
}

/// A TOML file that keeps its comments and its layout when a text is changed.
#[derive(Clone, Default)]
pub(crate) struct Texts(pub DocumentMut);

impl Texts {
    pub fn read(file: &File) -> Result<Self> {
        limit::TOML.check(file.bytes.len(), &file.location())?;
        // On a syntax error, parse again with `config::read`, whose message has the line and a hint.
        let parsed = file.text()?.parse().map(Self);
        parsed.or_else(|error| config::read::<toml::Table>(file, MANUAL).and(Err(file.location().error(error, MANUAL))))
    }

    pub fn list(&self) -> Vec<(String, String)> {
        let mut all = Vec::new();
        self.clone().edit(|key, text| {
            all.push((key.to_owned(), text.to_owned()));
            None
        });
        all
    }

    pub fn by_key(&self) -> BTreeMap<String, String> {
        self.list().into_iter().collect()
    }

    /// The comments above the table and the list that hold the text under `key`.
    pub fn comments(&self, key: &str) -> String {
        let (mut table, mut found): (&dyn TableLike, _) = (self.0.as_table(), Vec::new());
        for name in key.split('.').map(|step| step.split('[').next().unwrap_or(step)) {
            let Some((own, item)) = table.get_key_value(name) else { break };
            let decor = item.as_table().map_or(own.leaf_decor(), toml_edit::Table::decor);
            let lines = decor.prefix().and_then(|text| text.as_str()).unwrap_or("").lines();
            found.extend(lines.filter_map(|line| Some(line.trim().strip_prefix('#')?.trim())));
            let Some(inner) = item.as_table_like() else { break };
            table = inner;
        }
        found.join(" ")
    }

    /// Replaces each text for which `change`, given its key, has another.
    pub fn edit(&mut self, mut change: impl FnMut(&str, &str) -> Option<String>) {
        in_table(self.0.as_table_mut(), "", &mut change);
    }

    /// Removes the text, list or table under the dotted `key`, if there is one.
    pub fn remove(&mut self, key: &str) {
        remove_from(self.0.as_table_mut(), key);
    }

    /// Removes each text or list that has only texts of which `is_unwanted` holds, given their keys. A table that is
    /// left empty goes too.
    pub fn remove_if_all(&mut self, is_unwanted: impl Fn(&str, &str) -> bool) {
        prune(self.0.as_table_mut(), "", &is_unwanted);
    }

    /// Copies in each key that only `other` has. If `is_fixed` holds for a list's name, a short list is also extended
    /// with the remaining entries of `other`'s.
    pub fn complete(&mut self, other: &Self, is_fixed: impl Fn(&str) -> bool) {
        merge(self.0.as_table_mut(), other.0.as_table(), &is_fixed);
    }
}

fn remove_from(table: &mut dyn TableLike, key: &str) {
    match key.split_once('.') {
        Some((outer, inner)) => {
            if let Some(table) = table.get_mut(outer).and_then(Item::as_table_like_mut) {
                remove_from(table, inner);
            }
        }
        None => drop(table.remove(key)),
    }
}

fn prune(table: &mut dyn TableLike, path: &str, is_unwanted: &dyn Fn(&str, &str) -> bool) {
    let mut unwanted = Vec::new();
    for (name, item) in table.iter_mut() {
        let key = if path.is_empty() { name.get().to_owned() } else { format!("{path}.{}", name.get()) };
        let mut verdicts = Vec::new();
        if let Some(inner) = item.as_table_like_mut().filter(|inner| !inner.is_empty()) {
            prune(inner, &key, is_unwanted);
            verdicts.push(inner.is_empty());
        } else if let Some(value) = item.as_value_mut() {
            in_value(value, &key, &mut |key, text| {
                verdicts.push(is_unwanted(key, text));
                None
            });
        }
        if !verdicts.is_empty() && !verdicts.contains(&false) {
            unwanted.push(name.get().to_owned());
        }
    }
    unwanted.iter().for_each(|name| drop(table.remove(name)));
}

fn merge(own: &mut dyn TableLike, other: &dyn TableLike, is_fixed: &dyn Fn(&str) -> bool) {
    for (key, theirs) in other.iter() {
        let ours = own.entry(key).or_insert(theirs.clone());
        if let (Some(ours), Some(theirs)) = (ours.as_table_like_mut(), theirs.as_table_like()) {
            merge(ours, theirs, is_fixed);
        } else if let (Some(ours), Some(theirs), true) = (ours.as_array_mut(), theirs.as_array(), is_fixed(key)) {
            ours.extend(theirs.iter().skip(ours.len()).cloned());
        }
    }
}

type Change<'a> = &'a mut dyn FnMut(&str, &str) -> Option<String>;

fn in_table(table: &mut dyn TableLike, path: &str, change: Change<'_>) {
    for (name, item) in table.iter_mut() {
        let key = if path.is_empty() { name.get().to_owned() } else { format!("{path}.{}", name.get()) };
        match item {
            Item::Value(value) => in_value(value, &key, change),
            Item::Table(table) => in_table(table, &key, change),
            Item::ArrayOfTables(tables) => {
                tables.iter_mut().enumerate().for_each(|(at, table)| in_table(table, &format!("{key}[{at}]"), change));
            }
            Item::None => {}
        }
    }
}

fn in_value(value: &mut Value, key: &str, change: Change<'_>) {
    match value {
        Value::String(text) => {
            if let Some(changed) = change(key, text.value()) {
                let decor = text.decor().clone();
                *value = changed.into();
                *value.decor_mut() = decor;
            }
        }
        Value::Array(list) => {
            list.iter_mut().enumerate().for_each(|(at, one)| in_value(one, &format!("{key}[{at}]"), change))
        }
        Value::InlineTable(table) => in_table(table, key, change),
        _ => {}
    }
}
