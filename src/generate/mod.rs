//! Makes what benchmarks are built from: people, their locales, pages, claims and prompts. Imports `dataset`, `net` and
//! `base`.

pub(crate) mod claims;
pub(crate) mod locale;
pub(crate) mod page;
pub(crate) mod people;
pub(crate) mod prompts;
pub(crate) mod translate;
