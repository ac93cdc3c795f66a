//! Hugging Face's two layouts: Parquet with the images inline, and a folder of images for each split.

use super::folder::{Folder, safe};
use super::rows::{Batch, PageImage, Rows};
use crate::base::error::Result;
use crate::base::text::number;
use crate::dataset::row::{Image, Kind};
use crate::dataset::table::Table;
use crate::dataset::{CARD, Config, export_card};

/// Readers load a row group at a time.
const IMAGES_A_GROUP: usize = 100;
const METADATA_ROWS_A_GROUP: usize = 20_000;

pub(super) fn inline(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    let (has_images, mut kind) = (rows.has_images(), Kind::Record(Vec::new()));
    rows.each(|Batch { split, number, rows, mut table, .. }| {
        let mut bytes = Vec::new();
        if has_images {
            let image = |page: &PageImage| Image {
                bytes: page.bytes.to_vec(),
                path: format!("{}.{}", safe(&page.id), page.extension()),
            };
            table = if rows[0].lists_pages() {
                table.with_cells(
                    "images",
                    &Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.pages.iter().map(image)))),
                )?
            } else {
                table.with_cells("image", &Vec::from_iter(rows.iter().map(|row| row.pages.first().map(image))))?
            };
            table.write_with_shared_images(&mut bytes, IMAGES_A_GROUP)?;
        } else {
            table.write_dataset_file(&mut bytes, rows.len())?;
        }
        kind = table.kind();
        folder.write(&format!("data/{}-{number:05}.parquet", safe(&split.split)), bytes)
    })?;
    let splits = rows
        .splits
        .iter()
        .map(|split| (split.split.clone(), format!("data/{}-*.parquet", safe(&split.split))))
        .collect();
    let config = Config { name: "default", splits, kind: &kind };
    folder.write(CARD, export_card(rows.dataset, &rows.splits[0].table, config)?)?;
    Ok(vec!["load it with datasets.load_dataset(FOLDER), or upload the folder as it is".to_owned()])
}

pub(super) fn imagefolder(rows: &mut Rows<'_>, folder: &mut Folder) -> Result<Vec<String>> {
    // The loader finds only these splits, and skips a folder of any other name in silence.
    let usual = |split: &str| match split {
        "evaluation" | "test" | "coreset" => "test",
        "validation" | "valid" | "val" | "dev" => "validation",
        _ => "train",
    };
    let mut notes = rows.drop_subsets_beside(|subset, whole| usual(subset) == usual(whole));
    let (mut metadata, mut left_out) = (Vec::<(&str, Vec<Table>)>::new(), 0);
    rows.each(|Batch { split, rows, table, .. }| {
        let (name, pictured) =
            (usual(&split.split), (0..rows.len()).filter(|at| !rows[*at].pages.is_empty()).collect::<Vec<_>>());
        let mut files: Vec<Vec<String>> = Vec::new();
        for at in &pictured {
            files.push(rows[*at].pages.iter().map(|page| folder.image(name, page)).collect::<Result<_>>()?);
        }
        let table = if rows[0].lists_pages() {
            table.take(&pictured).with_cells("file_names", &files)?
        } else {
            table.take(&pictured).with_cells("file_name", &files.concat())?
        };
        left_out += rows.len() - files.len();
        match metadata.iter_mut().find(|(known, _)| *known == name) {
            Some((_, all)) => all.push(table),
            None if files.is_empty() => {}
            None => metadata.push((name, vec![table])),
        }
        Ok(())
    })?;
    // JSON Lines would leave the types to be guessed, and two splits could then disagree.
    for (name, parts) in metadata {
        let mut bytes = Vec::new();
        Table::concat(parts)?.write_dataset_file(&mut bytes, METADATA_ROWS_A_GROUP)?;
        folder.write(&format!("{name}/metadata.parquet"), bytes)?;
    }
    rows.left_out = left_out as u64;
    let renamed = rows.splits.iter().filter(|split| usual(&split.split) != split.split);
    notes.extend(renamed.map(|split| format!("the split `{}` is called `{}`", split.split, usual(&split.split))));
    if left_out > 0 {
        notes.push(format!("{} rows have no image, and are left out; `hf` holds them", number(left_out)));
    }
    notes.push("load it with datasets.load_dataset(\"imagefolder\", data_dir=FOLDER)".to_owned());
    Ok(notes)
}
