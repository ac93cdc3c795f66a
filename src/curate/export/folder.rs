//! An export's output folder. It is written under a temporary name, and renamed when it is complete.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::rows::PageImage;
use crate::base::error::{Error, Result};
use crate::base::output::StagedFolder;
use crate::base::text::regex;

pub(super) struct Folder {
    staged: StagedFolder,
    /// The file name of each image that is written, by its folder and page id.
    images: HashMap<(String, String), String>,
    /// How many pages have asked for each file name, so that collisions can be numbered.
    names: HashMap<String, usize>,
}

impl Folder {
    pub fn begin(out: &Path) -> Result<Self> {
        Ok(Self { staged: StagedFolder::begin(out)?, images: HashMap::new(), names: HashMap::new() })
    }

    /// The absolute path that the folder will have.
    pub fn path(&self) -> &Path {
        &self.staged.target
    }

    /// Has `fill` write the file at `inner`, or add to it.
    pub fn append(&self, inner: &str, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        let write = || {
            let mut file = BufWriter::new(self.staged.append(inner)?);
            fill(&mut file).and_then(|()| file.flush())
        };
        write().map_err(Error::io("write", &self.path().join(inner)))
    }

    pub fn write(&self, inner: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.staged.write(inner, bytes.as_ref())
    }

    /// Writes a page's image into `folder` once, and returns its file name. The id is sanitised, so it cannot escape
    /// the folder.
    pub fn image(&mut self, folder: &str, page: &PageImage) -> Result<String> {
        let key = (folder.to_owned(), page.id.clone());
        if let Some(name) = self.images.get(&key) {
            return Ok(name.clone());
        }
        let stem = safe(&page.id);
        let uses =
            self.names.entry(format!("{folder}/{}", stem.to_lowercase())).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if *uses > 1 {
            format!("{stem}~{uses}.{}", page.extension())
        } else {
            format!("{stem}.{}", page.extension())
        };
        self.write(&format!("{folder}/{name}"), &*page.bytes)?;
        self.images.insert(key, name.clone());
        Ok(name)
    }

    /// Writes each of `pages` into `images/`, and gives their paths from the export's folder.
    pub fn image_paths(&mut self, pages: &[PageImage]) -> Result<Vec<String>> {
        pages.iter().map(|page| Ok(format!("images/{}", self.image("images", page)?))).collect()
    }

    pub fn finish(self) -> Result<()> {
        self.staged.finish()
    }
}

/// `name` sanitised for use in a file name.
pub(super) fn safe(name: &str) -> String {
    regex!("[^A-Za-z0-9_-]|^$").replace_all(&name.chars().take(100).collect::<String>(), "_").into_owned()
}
