//! The part of a pack that some benchmarks, or some kinds of item, need.

use std::collections::BTreeSet;

use crate::base::error::{Location, Result, suggest};
use crate::benchmarks::registry::pack_users;
use crate::generate::locale::{LABELS_FILE, PackFile, is_under};

/// The recipe that needs only the labels of its templates.
pub(super) const FORMS: &str = "forms";

#[derive(Clone, Default)]
pub(super) struct Scope {
    /// Whether it is all of the pack. The other fields are then empty.
    is_whole: bool,
    recipes: BTreeSet<&'static str>,
    whole_files: BTreeSet<&'static str>,
    /// The names of single parts in a report of coverage.
    parts: BTreeSet<String>,
    /// The kinds of item that those are.
    pub kinds: Vec<String>,
    /// A file's name, and the key of a text, list or table in it.
    keys: BTreeSet<(&'static str, String)>,
}

impl Scope {
    pub fn whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    /// Each of `names` is a recipe or a kind of item. With none, it is the whole pack.
    pub fn of(names: &[String]) -> Result<Self> {
        let mut scope = Self { is_whole: names.is_empty(), ..Self::default() };
        names.iter().try_for_each(|name| scope.add(&name.trim().to_lowercase()))?;
        Ok(scope)
    }

    fn add(&mut self, name: &str) -> Result<()> {
        if name == FORMS {
            self.recipes.insert(FORMS);
            self.whole_files.insert(LABELS_FILE.name);
            return Ok(());
        }
        let mut known = vec![FORMS.to_owned()];
        for (recipe, pack_use) in pack_users() {
            let mut files = pack_use.files.iter().map(|file| file.name);
            if name == recipe {
                self.recipes.insert(recipe);
                self.whole_files.extend(files.chain(pack_use.prints_labels.then_some(LABELS_FILE.name)));
                return Ok(());
            }
            known.push(recipe.to_owned());
            for kind in (pack_use.kinds)()? {
                if kind.name == name {
                    self.keys.extend(kind.keys.into_iter().map(|key| (pack_use.files[0].name, key)));
                    self.whole_files.extend(files.by_ref().skip(1));
                    self.parts.insert(kind.part);
                    self.kinds.push(kind.name);
                    return Ok(());
                }
                known.push(kind.name);
            }
        }
        let problem = format_args!("`{name}` is neither a recipe that uses a pack nor a kind of item");
        Err(Location::new("<option only>").error(problem, suggest(name, known)))
    }

    /// Every scope has the texts that people are made from.
    pub fn has_text(&self, file: &PackFile, key: &str) -> bool {
        self.is_whole
            || file.is_required
            || self.whole_files.contains(file.name)
            || self.keys.iter().any(|(name, outer)| *name == file.name && is_under(key, outer))
    }

    pub fn has_part(&self, recipe: &str, part: &str) -> bool {
        self.is_whole || self.recipes.contains(recipe) || self.parts.contains(part)
    }
}
