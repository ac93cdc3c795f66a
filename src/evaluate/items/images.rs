//! Finds each item's images before a run starts, and reads them when they are sent.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use sha2::{Digest, Sha256};

use super::{ItemRow, Items, Origin};
use crate::base::content::{File, sha256};
use crate::base::error::{Location, Result};
use crate::base::text::clipped;
use crate::dataset::table::{self, ImageAt, LoadedFile, find_image};
use crate::net::provider::Image;

pub(crate) struct Images<'a> {
    items: &'a Items,
    /// For a dataset, the file and row of each page.
    pages: HashMap<String, (PathBuf, usize)>,
    /// For a Parquet or Arrow table, the images in each of its rows.
    embedded: Vec<Vec<Vec<u8>>>,
}

impl<'a> Images<'a> {
    /// `items` must have been loaded with the columns `page_id` and `page_ids`.
    pub fn new(items: &'a Items) -> Result<Self> {
        let mut images = Self { items, pages: HashMap::new(), embedded: Vec::new() };
        match &items.origin {
            Origin::Dataset { dataset, .. } => {
                let pages = dataset.pages()?.into_iter();
                images.pages = pages.map(|(id, (entry, row))| (id, (dataset.folder.join(&entry.path), row))).collect();
            }
            Origin::Table(files) => {
                for file in files {
                    images.embedded.resize(file.rows.start, Vec::new());
                    images.embedded.extend(file.image_lists()?);
                }
            }
        }
        Ok(images)
    }

    /// Whether `item` has any image. Fails if one could not be sent.
    pub fn check(&self, item: &ItemRow) -> Result<bool> {
        let ids = item.page_ids();
        Ok((!ids.is_empty() && ids.iter().all(|id| self.pages.contains_key(id))) || !self.load(item)?.is_empty())
    }

    pub fn load(&self, item: &ItemRow) -> Result<Vec<Image>> {
        let image = |bytes: Vec<u8>| match image::guess_format(&bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif | ImageFormat::WebP)) => {
                Ok(Image { media_type: format.to_mime_type(), base64: BASE64_STANDARD.encode(bytes) })
            }
            _ => Err(self
                .items
                .location_of(item)
                .error("the image is not a PNG, JPEG, GIF or WebP", "convert it to PNG")),
        };
        self.files(item)?.into_iter().map(image).collect()
    }

    /// What tells these items from any others: a dataset's own fingerprint, or a hash of a table's
    /// questions and images, which saving it in another way does not change.
    pub fn fingerprint(&self, with_images: bool) -> String {
        if let Some(dataset) = self.items.dataset() {
            return dataset.manifest.fingerprint.clone();
        }
        let mut items: Vec<&ItemRow> = self.items.all.iter().collect();
        items.sort_by_key(|item| &item.id);
        let mut hash = Sha256::new();
        for item in items {
            // An image that cannot be read is an error only once its item is asked.
            let image = with_images.then(|| self.files(item).ok()).flatten().unwrap_or_default().concat();
            hash.update([&item.id, &item.digest(), item.get("messages"), &sha256(&image), ""].join("\0"));
        }
        hex::encode(hash.finalize())
    }

    /// The bytes of each of the item's images, in order.
    pub fn files(&self, item: &ItemRow) -> Result<Vec<Vec<u8>>> {
        let (cell, location) = (item.get("image"), self.items.location_of(item));
        if let Some(images) = self.embedded.get(item.row).filter(|images| !images.is_empty()) {
            return Ok(images.clone());
        }
        if let (Origin::Table(files), false) = (&self.items.origin, cell.is_empty()) {
            let table = &LoadedFile::holding(files, item.row).source.path;
            return entries(cell).iter().filter_map(|entry| named(entry, table, &location).transpose()).collect();
        }
        let page = |id: &String| {
            let image = self.pages.get(id).map(|(path, row)| table::image_at(path, *row)).transpose()?.flatten();
            image.ok_or_else(|| {
                let hint = "give the dataset's folder, or a table from `privforge export DATASET --format csv`, which \
                     includes the images";
                location.error(format_args!("the item shows the page `{id}`, but its image is not here"), hint)
            })
        };
        item.page_ids().iter().map(page).collect()
    }
}

/// Each entry of a cell that is a list in JSON, or else the cell.
fn entries(cell: &str) -> Vec<String> {
    let entry = |entry: serde_json::Value| entry.as_str().map_or_else(|| entry.to_string(), str::to_owned);
    serde_json::from_str::<Vec<_>>(cell)
        .map_or_else(|_| vec![cell.to_owned()], |all| all.into_iter().map(entry).collect())
}

/// The image that a table's cell gives: a `data:` URL, or a path from the table's folder or its `images/`.
fn named(cell: &str, table: &Path, location: &Location) -> Result<Option<Vec<u8>>> {
    if let Some((_, data)) = cell.strip_prefix("data:").and_then(|url| url.split_once(";base64,")) {
        return BASE64_STANDARD
            .decode(data)
            .map(Some)
            .map_err(|error| location.error(error, "fix the image's data: URL"));
    }
    let (problem, hint) = match find_image(cell, table) {
        ImageAt::Nowhere => return Ok(None),
        ImageAt::File(path) => return Ok(Some(File::read(&path)?.bytes.into_owned())),
        ImageAt::Url => ("is a web address", "download it, and give its path"),
        ImageAt::Missing => (
            "is neither beside the table nor in images/ there",
            "put it there; for a blind baseline, `ask` leaves the images out with <option no_image>",
        ),
        ImageAt::Outside => ("lies outside the table's folder", "keep the table in a folder that holds its images"),
    };
    Err(location.error(format_args!("the image `{}` {problem}", clipped(cell, 120)), hint))
}
