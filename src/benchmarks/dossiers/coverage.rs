//! What `dossiers` needs of a locale pack.

use crate::base::config::Keys;
use crate::base::content::{Folder, Inputs};
use crate::base::error::Result;
use crate::base::text::regex;
use crate::benchmarks::registry::PackUse;
use crate::generate::locale::{AFFAIRS_TEXTS, Coverage, MissingText, Pack, PackFile};
use crate::generate::page::{builtin_documents, missing_label};

pub(super) static PACK_USE: PackUse =
    PackUse { files: &[&WORDING_FILE, &AFFAIRS_TEXTS], prints_labels: true, kinds: || Ok(Vec::new()), coverage, trial };

pub(super) static WORDING_FILE: PackFile = PackFile {
    context: "Part of a prompt about a person's documents.",
    kept_in_english: &super::KEPT_IN_ENGLISH,
    is_optional: true,
    is_language: |key| regex!(r"^prompts\.|\.(question|recipient|text)$").is_match(key),
    ..PackFile::new("dossiers")
};

/// The benchmark is one part, which takes every text of the two files and of the documents.
fn coverage(folder: &Folder) -> Result<Vec<Coverage>> {
    Ok(vec![Coverage { part: "recipe `dossiers`".to_owned(), missing: first_missing(folder)? }])
}

fn first_missing(folder: &Folder) -> Result<Option<MissingText>> {
    let mut all = Vec::new();
    for (file, key) in [(&WORDING_FILE, "prompts"), (&AFFAIRS_TEXTS, "statement")] {
        let texts = file.read(folder, &mut Inputs::default())?;
        all.extend(MissingText::first_of(&[key], &texts, file.name));
        all.extend(MissingText::first_to_do(&texts, file.name));
    }
    for name in builtin_documents() {
        all.extend(missing_label(name, folder)?);
    }
    Ok(all.into_iter().next())
}

/// Planning a build checks each document, chain and purpose.
fn trial(keys: &Keys, name: &str, pack: &Pack) -> Result<Option<String>> {
    if first_missing(&pack.folder)?.is_some() {
        return Ok(None);
    }
    let mut keys = keys.clone();
    keys.table.insert("locale".to_owned(), name.into());
    super::Plan::load(&keys, &mut Inputs::default())?;
    Ok(Some(format!("locale={name}")))
}
