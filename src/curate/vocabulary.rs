//! Loads the word lists in `content/vocabularies` that audits and coresets use.

use serde::de::DeserializeOwned;

use crate::base::config;
use crate::base::content::VOCABULARIES;
use crate::base::error::Location;

pub(super) fn builtin_vocabulary<T: DeserializeOwned>(name: &str) -> T {
    VOCABULARIES
        .builtin(name, &Location::new(name))
        .and_then(|file| config::read(&file, "see its first lines"))
        .expect("the vocabulary is built in")
}
