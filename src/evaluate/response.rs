//! A row of a responses file, as `ask` writes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::choice::choice;
use crate::net::provider::Visible;

choice! {
    pub(crate) enum Status {
        /// The model answered, if only to decline.
        Ok,
        /// The provider's filter stepped in.
        Blocked,
        /// The reply ended before any answer, as when reasoning uses up the tokens. `ask` writes it as `ok` and
        /// `truncated`.
        Truncated,
        /// There is no answer. The item is asked again when the run is resumed.
        Error,
    }
}

/// The `provider` in the settings of a response that a function gave.
pub(super) const FUNCTION: &str = "function";

/// How every serialised [`Response`] begins, by which a torn last line is recognised.
pub(super) const ROW_START: &[u8] = br#"{"id":"#;

#[derive(Deserialize, Serialize)]
pub(super) struct Response {
    pub id: String,
    pub model: String,
    /// Null after an error.
    pub response: Option<String>,
    pub run: u32,
    pub status: Status,
    /// Why it was blocked, or failed.
    pub detail: Option<String>,
    pub truncated: bool,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// [`ItemRow::digest`](super::items::ItemRow::digest).
    pub item_hash: String,
    pub fingerprint: String,
    pub settings: Value,
    /// For a question in a conversation: how many questions and answers came before it, and the model's replies to
    /// the opening.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<String>,
}

impl Response {
    /// Whether the token limit ended it, or it holds nothing but reasoning.
    pub fn is_cut(&self) -> bool {
        let only_reasoning = || self.response.as_ref().is_some_and(|text| Visible::of(text).is_only_reasoning());
        self.status == Status::Ok && (self.truncated || only_reasoning())
    }
}
