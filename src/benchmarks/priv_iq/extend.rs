//! An existing benchmark in Priv-IQ's format, whose items are kept and whose ids are continued.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Item;
use crate::base::confine::{leaves_folder_of, stays_inside};
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::text::regex;
use crate::dataset::table::{self, Column};
use crate::generate::page::PageRow;

#[derive(Default)]
pub(super) struct Existing {
    pub items: Vec<Item>,
    pub pages: Vec<PageRow>,
    /// How its last id starts, and the number after the highest that ends one.
    pub next: Option<(String, u64)>,
}

impl Existing {
    /// `path` is the JSON file, or its folder.
    pub fn read(path: &Path, asked_at: &Location, inputs: &mut Inputs) -> Result<Self> {
        let not_one = || {
            asked_at.error(
                "this is not a JSON file with an images/ folder beside it",
                "name a benchmark in Priv-IQ's format",
            )
        };
        let path = if path.is_dir() { table::json_beside_images(path).ok_or_else(not_one)? } else { path.to_owned() };
        let headers: [&[&str]; 5] =
            [&["id"], &["imagename", "image"], &["question", "prompt"], &["answer"], &["capability"]];
        let (file, images) = (inputs.read(&path)?, path.with_file_name("images"));
        let (mut existing, mut pages, mut ids) = (Self::default(), BTreeMap::new(), BTreeSet::new());
        for row in table::read(&file, &headers.map(|headers| Column { headers, required: true }))? {
            let [id, image, prompt, answer, capability] =
                row.cells.try_into().expect("the reader gives a cell a column");
            let location = file.location().key(&id);
            location.require(
                !id.is_empty() && ids.insert(id.clone()),
                "the id is empty, or is used twice",
                "give each item its own",
            )?;
            let inside = image.is_empty() || (stays_inside(&image) && !leaves_folder_of(&path, &images.join(&image)));
            location.require(inside, format_args!("`{image}` lies outside images/"), "move it there")?;
            if !image.is_empty() && !pages.contains_key(&image) {
                pages.insert(image.clone(), format!("{id}-image"));
                existing.pages.push(PageRow::given(format!("{id}-image"), inputs.read(&images.join(&image))?)?);
            }
            let numbered = regex!(r"^(.*?)([0-9]{1,15})$").captures(&id);
            let (start, number) = numbered
                .map_or(("v1_".to_owned(), 0), |parts| (parts[1].to_owned(), parts[2].parse().unwrap_or(0) + 1));
            existing.next = Some((start, existing.next.map_or(number, |(_, highest)| number.max(highest))));
            let capability = table::entries(&capability).into_iter().filter(|name| !name.is_empty()).collect();
            existing.items.push(Item::kept(id, prompt, answer, pages.get(&image).cloned(), capability));
        }
        Ok(existing)
    }
}
