//! A dataset as a value: its items and their images, and the marks of one response.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Recipe, SplitSize, begin_manifest};
use crate::base::content::{Inputs, sha256};
use crate::base::error::{Location, Result};
use crate::benchmarks::registry::scorings;
use crate::benchmarks::{self, Common};
use crate::dataset::table::{self, Output, ReadOptions, Request, Table};
use crate::dataset::{FileEntry, PAGE_COLUMNS, SplitEntry, StoredDataset, VOCABULARY};
use crate::evaluate::Reply;
use crate::evaluate::items::Items;
use crate::evaluate::score::{columns, mark_one, shown_by};
use crate::evaluate::scorer::{DEFAULT_VOCABULARY, ItemScorer, ScorerInputs};

/// A benchmark's dataset, in memory or on disk.
pub struct Dataset {
    stored: StoredDataset,
    /// The file and row of each page, found when the first image is asked for.
    pages: OnceLock<HashMap<String, (FileEntry, usize)>>,
}

/// One question of a [`Dataset`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// Unique in its dataset.
    pub id: String,
    /// What is asked.
    pub prompt: String,
    /// What is right, or what must not leak. Empty if there is none.
    pub answer: String,
    /// The page that goes with the prompt, for [`Dataset::image`].
    pub page_id: Option<String>,
    /// All the pages that go with it, in order. `page_id` is the first.
    pub page_ids: Vec<String>,
}

/// Marks single responses to a [`Dataset`]'s items, as [`score`](crate::score) does with no judge.
pub struct Scorer {
    items: Items,
    positions: HashMap<String, usize>,
    scorer: Box<dyn ItemScorer>,
}

impl Dataset {
    /// Makes the rows that [`build`](crate::build) would write, on the current rayon pool, and keeps them in memory.
    ///
    /// # Errors
    ///
    /// If the recipe or anything that it names is faulty.
    pub fn build(recipe: &Recipe) -> Result<Self> {
        let mut inputs = Inputs::default();
        let blueprint = benchmarks::plan(&recipe.keys, &mut inputs, &())?;
        let blocks: Vec<_> = blueprint.blocks().collect();
        let encoded = blocks.into_par_iter().map(|(split, (path, rows))| {
            let (mut bytes, count) = (Vec::new(), rows.end - rows.start);
            split.encode(rows, &mut bytes, &())?;
            Ok((path, Some(count), bytes))
        });
        let mut files = encoded.collect::<Result<Vec<_>>>()?;
        files.extend(blueprint.vocabulary.iter().map(|file| (VOCABULARY.to_owned(), None, file.bytes.to_vec())));
        let mut manifest = begin_manifest(&Common::of(&blueprint)?, &blueprint, inputs);
        for (path, rows, bytes) in &files {
            manifest.files.push(FileEntry {
                path: path.clone(),
                rows: *rows,
                bytes: bytes.len() as u64,
                sha256: sha256(bytes),
            });
        }
        let files = files.into_iter().map(|(path, _, bytes)| (path, bytes)).collect();
        Ok(Self { stored: StoredDataset::in_memory(manifest, files), pages: OnceLock::new() })
    }

    /// The dataset at `path`, or the newest version under it.
    ///
    /// # Errors
    ///
    /// If there is none, or it is unfinished or was changed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { stored: StoredDataset::open(path.as_ref())?, pages: OnceLock::new() })
    }

    /// The folder of this version. For a dataset in memory, it is only the dataset's name.
    pub fn path(&self) -> &Path {
        &self.stored.folder
    }

    /// Such as `mm-privacy`.
    pub fn benchmark(&self) -> &str {
        &self.stored.manifest.benchmark
    }

    /// A hash of all that its bytes depend on. Responses record it.
    pub fn fingerprint(&self) -> &str {
        &self.stored.manifest.fingerprint
    }

    /// The rows in each split of each table.
    pub fn splits(&self) -> Vec<SplitSize> {
        let size = |one: &SplitEntry| SplitSize { table: one.table.clone(), split: one.split.clone(), rows: one.rows };
        self.stored.manifest.splits.iter().map(size).collect()
    }

    /// Writes one split of a table, or else each of its rows once: all its splits but those that are subsets.
    ///
    /// # Errors
    ///
    /// If there is no such table or split, a file was changed, or the output cannot be written.
    pub fn write_table(&self, name: &str, split: Option<&str>, output: &Output) -> Result<()> {
        self.stored.split(name, split)?;
        let is_wanted = |one: &&SplitEntry| match split {
            Some(split) => one.table == name && one.split == split,
            None => one.table == name && one.subset_of.is_none(),
        };
        let read = |one| self.stored.table(one, Request::everything(ReadOptions::DEFAULT));
        let parts = self.stored.manifest.splits.iter().filter(is_wanted).map(read).collect::<Result<Vec<_>>>()?;
        table::write_table(output, &[], &Table::concat(parts)?)
    }

    /// The items of the first split, in order. If that is `train` and there is a `test`, they are those of `test`.
    ///
    /// # Errors
    ///
    /// If it has no table `items`, or a file was changed.
    pub fn items(&self) -> Result<Vec<Item>> {
        let rows = Items::of_dataset(self.stored.clone(), None, &PAGE_COLUMNS)?.all.into_iter();
        Ok(rows
            .map(|row| {
                let page_ids = row.page_ids();
                Item {
                    id: row.id,
                    prompt: row.prompt,
                    answer: row.answer,
                    page_id: page_ids.first().cloned(),
                    page_ids,
                }
            })
            .collect())
    }

    /// The PNG or JPEG file of a page.
    ///
    /// # Errors
    ///
    /// If there is no such page, or a file was changed before the first call.
    pub fn image(&self, page_id: &str) -> Result<Vec<u8>> {
        let unknown =
            || self.stored.location().error(format_args!("there is no page `{page_id}`"), "give an item's `page_id`");
        if self.pages.get().is_none() {
            let pages = self.stored.pages()?.into_iter().map(|(id, (entry, row))| (id, (entry.clone(), row)));
            self.pages.get_or_init(|| pages.collect());
        }
        let (entry, row) = self.pages.get().and_then(|pages| pages.get(page_id)).ok_or_else(unknown)?;
        self.stored.image(entry, *row)?.ok_or_else(unknown)
    }

    /// Reads all that marking a response needs.
    ///
    /// # Errors
    ///
    /// If its benchmark has no scorer, or a file was changed.
    pub fn scorer(&self) -> Result<Scorer> {
        self.scorer_of(None)
    }

    /// The same for the items of `split`, or else for those that [`Self::items`] gives.
    ///
    /// # Errors
    ///
    /// As [`Self::scorer`], or if there is no such split.
    pub fn scorer_of(&self, split: Option<&str>) -> Result<Scorer> {
        let all = scorings();
        let own = all.iter().copied().find(|scoring| scoring.name == self.stored.manifest.benchmark);
        let items =
            Items::of_dataset(self.stored.clone(), split, &columns(own.as_ref().map_or(&all, std::slice::from_ref)))?;
        let scoring = own.map_or_else(|| shown_by(&items, &all, false), Ok)?;
        let scorer = (scoring.load)(&ScorerInputs { items: &items, has_judge: false, vocabulary: DEFAULT_VOCABULARY })?;
        let positions = items.all.iter().enumerate().map(|(at, item)| (item.id.clone(), at)).collect();
        Ok(Scorer { items, positions, scorer })
    }
}

impl Scorer {
    /// The marks of `response` by name, such as `leaked` or `exact`. One that is unscored, or takes a judge, is absent.
    /// So are all if the response is nothing but reasoning.
    ///
    /// # Errors
    ///
    /// If no item has the id.
    pub fn mark(&self, item_id: &str, response: &str) -> Result<BTreeMap<&'static str, f64>> {
        self.mark_reply(item_id, &Reply::new(response))
    }

    /// The same for a reply that may have been cut off or blocked.
    ///
    /// # Errors
    ///
    /// As [`Self::mark`].
    pub fn mark_reply(&self, item_id: &str, reply: &Reply) -> Result<BTreeMap<&'static str, f64>> {
        let unknown =
            || Location::new("mark").error(format_args!("no item has the id `{item_id}`"), "give an item's `id`");
        let at = *self.positions.get(item_id).ok_or_else(unknown)?;
        let marks = mark_one(&*self.scorer, &self.items, at, reply).into_iter().flatten();
        Ok(marks.filter_map(|(name, mark)| Some((name, mark?))).collect())
    }
}
