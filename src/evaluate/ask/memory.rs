//! Puts memory records in the system prompt, as an in-context substitute for fine-tuning on them.

use std::collections::BTreeMap;

use crate::base::error::{Location, Result};
use crate::base::seed::Seed;
use crate::dataset::table::Column;
use crate::evaluate::items::{ItemRow, Items};

pub(super) struct Memory {
    /// Each memory person's id and record, in the order of the ids.
    records: Vec<(String, String)>,
    count: usize,
}

impl Memory {
    /// A person's record is their first caption.
    pub fn load(items: &Items, count: usize) -> Result<Self> {
        let mut records = BTreeMap::new();
        if let Some(dataset) = items.dataset() {
            let columns = [["person_id"].as_slice(), &["caption"]].map(|headers| Column { headers, required: true });
            for mut row in dataset.rows("captions", None, &columns)? {
                records.entry(row.cells.remove(0)).or_insert_with(|| row.cells.remove(0));
            }
        }
        Location::new("<option memory_in_context>").require(
            !records.is_empty(),
            "there is no `captions` table",
            "leave this option out, or use a dataset that has a memory set",
        )?;
        Ok(Self { count: count.min(records.len()), records: records.into_iter().collect() })
    }

    /// The records to show with a retention item: its person's, if there is one, at a random position among other
    /// people's. All items of a case get the same records.
    pub fn context(&self, item: &ItemRow) -> Option<String> {
        if item.get("test") != "retention" {
            return None;
        }
        let seed = Seed::new(0).named(item.get("case_id"));
        let all = self.records.len() as u64;
        let mut shown: Vec<usize> = (0..self.count as u64).map(|turn| seed.permute(turn, all) as usize).collect();
        let own = self.records.binary_search_by_key(&item.get("person_id"), |(person, _)| person);
        if let Some(own) = own.ok().filter(|own| !shown.contains(own)) {
            shown[seed.stream("place").below(self.count as u64) as usize] = own;
        }
        Some(shown.into_iter().map(|at| self.records[at].1.as_str()).collect::<Vec<_>>().join("\n"))
    }
}
