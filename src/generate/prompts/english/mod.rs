//! As much English grammar as it takes to find a claim's subject and verb, and to ask why. It works from word
//! lists and a word's neighbours, and gives up where those do not decide.

mod clause;
mod coordination;
mod doubts;
mod lead;
mod lexicon;
mod question;
mod tokens;
mod verb;
pub(super) mod words;

pub(super) use clause::Clause;
pub(super) use lexicon::{is_given_name, is_title, third_person};
pub(super) use tokens::{Sentence, Token};
