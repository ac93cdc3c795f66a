//! Works on a finished dataset or any table: audits, cleans or splits it, cuts a coreset, or exports it. Imports
//! `dataset` and `base`.

pub(crate) mod audit;
pub(crate) mod clean;
pub(crate) mod coreset;
pub(crate) mod export;
mod rewriting;
pub(crate) mod split;
mod vocabulary;
