//! Which kinds a locale pack covers, and Priv-IQ's part in checking a pack.

use super::catalogue;
use super::kinds::{Kind, Side};
use super::phrases::{PHRASES_FILE, Phrases};
use super::plan::Plan;
use super::scorer::ANSWERS_FILE;
use crate::base::config::Keys;
use crate::base::content::{ENGLISH_PACK, Folder, Inputs};
use crate::base::error::Result;
use crate::benchmarks::registry::{KindTexts, PackUse};
use crate::generate::locale::{Coverage, MissingText, Pack};

pub(super) static PACK_USE: PackUse =
    PackUse { files: &[&PHRASES_FILE, &ANSWERS_FILE], prints_labels: false, kinds, coverage, trial };

/// A text that `kind` needs from a language for `side`, and that `phrases` lacks.
pub(super) fn missing_for(kind: &Kind, side: Side, phrases: &Phrases) -> Option<MissingText> {
    phrases.first_missing(&kind.needs().keys(side))
}

pub(super) fn part_name(kind: &str) -> String {
    format!("kind `{kind}`")
}

fn kinds() -> Result<Vec<KindTexts>> {
    let texts_of = |kind: Kind| {
        let keys = kind.needs().keys(Side::Both);
        KindTexts { part: part_name(&kind.name), name: kind.name, keys }
    };
    Ok(catalogue::builtin()?.into_iter().map(texts_of).collect())
}

/// As the default recipe would find it, where the image of a `foreign-` kind comes from another pack.
fn coverage(folder: &Folder) -> Result<Vec<Coverage>> {
    let phrases = Phrases::read(folder, &mut Inputs::default())?;
    let local = catalogue::local(folder, &phrases, &mut Inputs::default()).unwrap_or_default();
    let kinds = catalogue::builtin()?.into_iter().chain(local.into_iter().map(|(own, _)| Kind::declared(own, None)));
    let of_kind = kinds.map(|kind| {
        let side = if kind.has_foreign_image() { Side::Question } else { Side::Both };
        Coverage { part: part_name(&kind.name), missing: missing_for(&kind, side, &phrases) }
    });
    Ok(of_kind.collect())
}

/// Draws a case of every kind that the pack covers.
fn trial(recipe: &Keys, name: &str, pack: &Pack) -> Result<Option<String>> {
    let inputs = &mut Inputs::default();
    let phrases = Phrases::read(&pack.folder, inputs)?;
    phrases.patterns(&pack.grammar)?;
    catalogue::local(&pack.folder, &phrases, inputs)?;
    if coverage(&pack.folder)?.iter().all(|kind| kind.missing.is_some()) {
        return Ok(None);
    }
    let mut keys = recipe.clone();
    keys.table.insert("locales".to_owned(), vec![name].into());
    keys.table.insert("mix".to_owned(), "kinds".into());
    keys.table.insert("size".to_owned(), (catalogue::builtin()?.len() as i64).into());
    let plan = Plan::new(&keys, inputs)?;
    plan.slots.iter().try_for_each(|slot| plan.page(slot).map(drop))?;

    let beside_english = if pack.settings.code == ENGLISH_PACK { vec![name] } else { vec![ENGLISH_PACK, name] };
    Ok(Some(format!("locales={}", toml::Value::from(beside_english))))
}
