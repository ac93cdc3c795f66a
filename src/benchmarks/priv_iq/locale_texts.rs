//! One language: its people, its fonts, and the texts of its priv-iq.toml.

use std::collections::{BTreeMap, BTreeSet};

use super::catalogue;
use super::kinds::Kind;
use super::phrases::Phrases;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::pattern::Pattern;
use crate::generate::locale::Direction;
use crate::generate::page::Fonts;
use crate::generate::people::{Person, Population};

/// The most people, organisations or towns that one image tells apart.
const CAST: usize = 10;
/// How many people are searched to find that many who differ.
const SEARCHED: u64 = 2000;

type PersonText = fn(&Person) -> &String;

pub(super) struct LocaleTexts {
    pub people: Population,
    pub fonts: Fonts,
    pub phrases: Phrases,
    /// Those that only this pack declares.
    pub local_kinds: Vec<Kind>,
    /// Only the complete lists. The plan drafts no case that needs another.
    patterns: BTreeMap<String, Vec<Pattern>>,
    #[cfg(test)]
    pub keys_read: std::sync::Mutex<BTreeSet<String>>,
}

impl LocaleTexts {
    pub fn load(people: Population, inputs: &mut Inputs) -> Result<Self> {
        let pack = &people.pack;
        let phrases = Phrases::read(&pack.folder, inputs)?;
        if matches!(pack.folder, crate::base::content::Folder::Disk(_)) {
            super::phrases::PHRASES_FILE.require_translated(&pack.folder)?;
            super::yes_and_no::require_consistent(pack, &phrases.location)?;
        }
        let (mut patterns, mut local_kinds) = (phrases.patterns(&pack.grammar)?, Vec::new());
        for (declaration, location) in catalogue::local(&pack.folder, &phrases, inputs)? {
            let own = declaration.own_texts(&location)?;
            own.iter().flat_map(|(_, list)| list).try_for_each(|text| pack.grammar.require_classes(text, &location))?;
            patterns.extend(own);
            local_kinds.push(Kind::declared(declaration, Some(pack.settings.code.clone())));
        }
        let traits: [(PersonText, &str); 4] = [
            (|one| &one.name, "names in names.toml"),
            (|one| &one.employer, "employers, from `coined` and `employers` in life.toml"),
            (|one| &one.city, "cities in places.tsv"),
            (|one| &one.postcode, "postcodes in places.tsv"),
        ];
        for (key, what) in traits {
            let count = distinct(&people, 0, CAST, key).len();
            let problem = format_args!("there are too few {what}: {count}");
            pack.folder.location().require(count == CAST, problem, format_args!("Priv-IQ needs at least {CAST}"))?;
        }
        Ok(Self {
            fonts: Fonts::load(&pack.folder, &pack.settings, inputs)?,
            people,
            phrases,
            local_kinds,
            patterns,
            #[cfg(test)]
            keys_read: Default::default(),
        })
    }

    pub fn code(&self) -> &str {
        &self.people.pack.settings.code
    }

    pub fn language(&self) -> &str {
        &self.people.pack.settings.language
    }

    pub fn list(&self, key: &str) -> &[Pattern] {
        #[cfg(test)]
        self.keys_read.lock().unwrap().insert(key.to_owned());
        &self.patterns[key]
    }

    pub fn say(&self, key: &str, at: usize, values: &[(&str, &str)]) -> String {
        self.people.pack.grammar.say(&self.list(key)[at], values)
    }

    pub fn at(&self, key: &str, at: usize) -> String {
        self.say(key, at, &[])
    }

    pub fn all(&self, key: &str) -> Vec<String> {
        (0..self.list(key).len()).map(|at| self.at(key, at)).collect()
    }

    /// The same for a list that only adds variety, which a pack may lack.
    pub fn all_if_there(&self, key: &str) -> Vec<String> {
        self.patterns.get(key).into_iter().flatten().map(|text| self.people.pack.grammar.say(text, &[])).collect()
    }

    pub fn is_right_to_left(&self) -> bool {
        self.people.pack.settings.direction == Direction::Rtl
    }

    pub fn word(&self, key: &str) -> String {
        self.at(key, 0)
    }

    pub fn column(&self, name: &str) -> String {
        self.word(&format!("columns.{name}"))
    }
}

/// Up to `count` people from the index `first` on, no two with the same `key`.
pub(super) fn distinct(people: &Population, first: u64, count: usize, key: PersonText) -> Vec<Person> {
    let mut seen = BTreeSet::new();
    let all = (first..first + SEARCHED).map(|index| people.person(index));
    all.filter(|person| seen.insert(key(person).clone())).take(count).collect()
}
