//! Notices from a server's count of input tokens that it left out part of what it was sent. Ollama does that past its
//! context length, and still answers with status 200.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Question;
use crate::base::option_names::spelt;

/// A stand-in or a proxy may give one made-up count every time. Such counts are lower than this.
const LARGEST_PLACEHOLDER: u64 = 1000;
const SHORTEST_CONTEXT: u64 = 500;
/// A word takes at least one token. This leaves a margin for tokenisers that join words.
const LEAST_TOKENS_A_WORD: f64 = 0.95;

const ADVICE: &str = "raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)";

fn least_tokens<'a>(texts: impl IntoIterator<Item = &'a String>) -> u64 {
    let words: usize = texts.into_iter().map(|text| text.split_whitespace().count()).sum();
    (words as f64 * LEAST_TOKENS_A_WORD) as u64
}

/// What one server has counted so far.
#[derive(Default)]
pub(super) struct Counts {
    first: OnceLock<u64>,
    have_varied: AtomicBool,
}

impl Counts {
    /// Why `counted` tokens cannot be all of `question`, if they cannot. A low count is believed once counts have
    /// varied.
    pub fn too_few(&self, question: &Question, counted: u64) -> Option<String> {
        if counted != *self.first.get_or_init(|| counted) {
            self.have_varied.store(true, Relaxed);
        }
        let history = question.history.iter().map(|turn| &turn.content);
        let least = least_tokens(history.chain([&question.system, &question.prompt]));
        let is_believed = counted > LARGEST_PLACEHOLDER || (counted > 0 && self.have_varied.load(Relaxed));
        // A request this short fits any context.
        (is_believed && least > SHORTEST_CONTEXT && counted < least).then(|| {
            format!("the server dropped earlier turns or text: it counted {counted} input tokens of at least {least}; {ADVICE}")
        })
    }
}

/// A conversation's input tokens so far. Each request holds the one before it, so they must rise.
#[derive(Clone, Copy, Default)]
pub(crate) struct TokenCount {
    last: Option<u64>,
    /// A stand-in or a proxy may give one number every time.
    has_risen: bool,
}

impl TokenCount {
    pub fn starting_at(last: Option<u64>) -> Self {
        Self { last, has_risen: false }
    }

    /// Takes the count for the conversation's next `question`. Fails with the cause if earlier turns were dropped.
    pub fn advance(&mut self, question: &Question, counted: Option<u64>) -> Result<(), String> {
        let counted = counted.filter(|counted| *counted > 0);
        if let Some((last, counted)) = self.last.zip(counted) {
            let added =
                least_tokens(question.history.last().map(|turn| &turn.content).into_iter().chain([&question.prompt]));
            let least = if last > LARGEST_PLACEHOLDER { last + added.max(1) } else { last + u64::from(self.has_risen) };
            if counted < least {
                return Err(spelt(&format!(
                    "the server dropped earlier turns: the conversation grew, but its input tokens went from {last} to \
                     {counted}; {ADVICE}, or use <option isolate>"
                )));
            }
            self.has_risen |= counted > last;
        }
        // An image is not sent again, so the next request may well be smaller.
        self.last = counted.filter(|_| question.images.is_empty());
        Ok(())
    }
}
