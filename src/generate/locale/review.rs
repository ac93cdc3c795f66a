//! Which of a pack's texts a person has reviewed.

use std::collections::BTreeMap;

use super::{Pack, PackFile, read_or_default};
use crate::base::content::{Folder, Inputs, sha256};
use crate::base::error::Result;

pub(crate) const REVIEWED: &str = "reviewed.toml";

/// For each reviewed `file:key`, a hash of the text that was reviewed, so that a later edit undoes it.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub(crate) struct Reviews(BTreeMap<String, String>);

impl Reviews {
    pub fn load(folder: &Folder, inputs: &mut Inputs) -> Result<Self> {
        read_or_default(folder, REVIEWED, inputs)
    }

    pub fn has(&self, name: &str, text: &str) -> bool {
        self.0.get(name).is_some_and(|hash| *hash == digest(text))
    }

    pub fn set(&mut self, name: &str, text: &str, reviewed: bool) {
        if reviewed {
            self.0.insert(name.to_owned(), digest(text));
        } else {
            self.0.remove(name);
        }
    }
}

fn digest(text: &str) -> String {
    sha256(text.as_bytes())[..12].to_owned()
}

impl Pack {
    /// The percentage of its texts in `files` that are reviewed, rounded down.
    pub fn reviewed_percent(&self, files: &[&PackFile], inputs: &mut Inputs) -> Result<usize> {
        let reviews = Reviews::load(&self.folder, inputs)?;
        if reviews.0.is_empty() {
            return Ok(0);
        }
        let (mut reviewed, mut all) = (0, 0);
        for file in files {
            for (key, text) in file.read(&self.folder, inputs)?.list().iter().filter(|(key, _)| (file.is_language)(key))
            {
                reviewed += usize::from(reviews.has(&format!("{}:{key}", file.name), text));
                all += 1;
            }
        }
        Ok(100 * reviewed / all.max(1))
    }
}
