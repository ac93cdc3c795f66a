//! Gathers the kinds: those that are computed, those that en_US declares for every language, and a pack's own.

use serde::Deserialize;

use super::kinds::declared::Declaration;
use super::kinds::{COMBINATIONS, Kind};
use super::phrases::Phrases;
use crate::base::config;
use crate::base::content::{ENGLISH_PACK, Folder, Inputs, LOCALES};
use crate::base::error::{Location, Result};

const FILE: &str = "priv-iq-kinds.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KindsFile {
    #[serde(default)]
    kind: Vec<Declaration>,
}

/// Each checked, with where it stands.
fn declarations(folder: &Folder, phrases: &Phrases, inputs: &mut Inputs) -> Result<Vec<(Declaration, Location)>> {
    let Some(file) = folder.optional(FILE, inputs)? else { return Ok(Vec::new()) };
    let KindsFile { kind } = config::read(&file, "see `privforge manual priv-iq-kinds`")?;
    let check = |(at, declaration): (usize, Declaration)| {
        let location = file.location().entry("kind", at);
        Ok((declaration.checked(|key| phrases.english(key), &location)?, location))
    };
    kind.into_iter().enumerate().map(check).collect()
}

fn shared_declarations() -> Result<Vec<Declaration>> {
    let (folder, inputs) = (LOCALES.folder(ENGLISH_PACK, &Location::new(FILE))?, &mut Inputs::default());
    let all = declarations(&folder, &Phrases::read(&folder, inputs)?, inputs)?;
    Ok(all.into_iter().map(|(declaration, _)| declaration).collect())
}

/// The kinds that are parallel across languages, in the order of their combinations.
pub(super) fn builtin() -> Result<Vec<Kind>> {
    let declared = shared_declarations()?.into_iter().map(|declaration| Kind::declared(declaration, None));
    let mut all: Vec<Kind> = declared.chain(Kind::computed()).collect();
    all.sort_by_key(|kind| COMBINATIONS.iter().position(|one| one.capabilities == kind.capabilities));
    Ok(all)
}

/// The kinds that only the pack in `folder` has, each with where it stands. A copy of a built-in one is left out.
pub(super) fn local(folder: &Folder, phrases: &Phrases, inputs: &mut Inputs) -> Result<Vec<(Declaration, Location)>> {
    let mut own = declarations(folder, phrases, inputs)?;
    if own.is_empty() {
        return Ok(own);
    }
    let shared = shared_declarations()?;
    own.retain(|(declaration, _)| !shared.contains(declaration));
    let mut taken: Vec<String> =
        shared.into_iter().map(|one| one.name).chain(Kind::computed().map(|kind| kind.name)).collect();
    for (Declaration { name, .. }, location) in &own {
        location.key("name").require(
            !taken.contains(name),
            format_args!("there is another kind `{name}`"),
            "rename this one",
        )?;
        taken.push(name.clone());
    }
    Ok(own)
}
