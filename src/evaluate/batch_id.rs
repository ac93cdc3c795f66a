//! The `custom_id` of a request in a batch. It is all that comes back with the result, so it says what was asked.
//!
//! Anthropic allows 64 letters, digits, `-` and `_`, which is too few for an item's id. So the id holds hashes.

use std::fmt;

use serde_json::{Value, json};

use super::items::ItemRow;
use crate::base::content::sha256;
use crate::base::text::regex;

pub(super) struct BatchId {
    /// As [`Self::item_key`] gives it.
    pub item: String,
    /// The start of the dataset's fingerprint.
    pub fingerprint: String,
    pub run: u32,
    /// A hash of the settings, but for the token limit.
    settings: String,
    no_image: bool,
    page_text: bool,
    memory_in_context: bool,
}

impl BatchId {
    /// `settings` are as a response records them.
    pub fn new(item: &ItemRow, run: u32, fingerprint: &str, settings: &Value) -> Self {
        let mut hashed = settings.clone();
        hashed["max_tokens"] = Value::Null;
        Self {
            item: Self::item_key(item),
            fingerprint: format!("{fingerprint:.12}"),
            run,
            settings: format!("{:.8}", sha256(hashed.to_string().as_bytes())),
            no_image: settings["no_image"] == true,
            page_text: settings["page_text"] == true,
            memory_in_context: !settings["memory_in_context"].is_null(),
        }
    }

    /// A hash of an item's id, prompt and answer.
    pub fn item_key(item: &ItemRow) -> String {
        format!("{:.20}", sha256(format!("{}\0{}", item.id, item.digest()).as_bytes()))
    }

    /// `None` for an id that somebody else made.
    pub fn parse(text: &str) -> Option<Self> {
        let found =
            regex!(r"^pf-([0-9a-f]{20})-([0-9a-f]{12})-([0-9a-f]{8})-(\d+)(-blind|-text)?(-mem)?$").captures(text)?;
        Some(Self {
            item: found[1].to_owned(),
            fingerprint: found[2].to_owned(),
            settings: found[3].to_owned(),
            run: found[4].parse().ok()?,
            no_image: found.get(5).is_some_and(|sent| sent.as_str() == "-blind"),
            page_text: found.get(5).is_some_and(|sent| sent.as_str() == "-text"),
            memory_in_context: found.get(6).is_some(),
        })
    }

    /// What is known of the settings, as a response records them.
    pub fn settings(&self) -> Value {
        json!({
            "batch": self.settings, "no_image": self.no_image, "page_text": self.page_text,
            "memory_in_context": self.memory_in_context.then_some(true),
        })
    }
}

impl fmt::Display for BatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { item, fingerprint, run, settings, .. } = self;
        let sent = if self.no_image {
            "-blind"
        } else if self.page_text {
            "-text"
        } else {
            ""
        };
        let memory = if self.memory_in_context { "-mem" } else { "" };
        write!(f, "pf-{item}-{fingerprint}-{settings}-{run}{sent}{memory}")
    }
}
