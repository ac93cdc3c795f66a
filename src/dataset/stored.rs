//! Opens a finished dataset for reading. Every file that is read is checked against the manifest.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::versions::locate;
use super::{FileEntry, MANIFEST, Manifest, ManifestFile, SplitEntry, VOCABULARY};
use crate::base::config;
use crate::base::content::{File, sha256};
use crate::base::error::{Error, Location, Result, suggest};
use crate::dataset::table::{self, Column, Request, Row, Table};

const REBUILD: &str = "build it again, or get an undamaged copy; `privforge verify` names every fault";

fn manifest_changed(dataset: &Location) -> Error {
    dataset.error(format_args!("{MANIFEST} was changed after the build"), REBUILD)
}

#[derive(Clone)]
pub(crate) struct StoredDataset {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// Each file's bytes by its path, if the dataset was never written.
    in_memory: Option<Arc<HashMap<String, Vec<u8>>>>,
}

impl StoredDataset {
    /// The dataset in `folder`, whose manifest is known.
    pub fn at(folder: &Path, manifest: Manifest) -> Self {
        Self { folder: folder.to_owned(), manifest, in_memory: None }
    }

    /// A dataset whose `files` were never written. Messages call it by its name.
    pub fn in_memory(manifest: Manifest, files: HashMap<String, Vec<u8>>) -> Self {
        Self { folder: manifest.name.clone().into(), manifest, in_memory: Some(Arc::new(files)) }
    }

    /// The dataset at `path`, or the newest version under it.
    pub fn open(path: &Path) -> Result<Self> {
        let (dataset, intact) = Self::open_as_it_is(path)?;
        if intact { Ok(dataset) } else { Err(manifest_changed(&dataset.location())) }
    }

    /// The same, and whether its manifest is as it was written.
    pub fn open_as_it_is(path: &Path) -> Result<(Self, bool)> {
        let folder = locate(path)?;
        let location = Location::new(folder.display());
        location.require(folder.join(MANIFEST).is_file(), "the dataset is unfinished", "run the same build again")?;
        match Manifest::read(&folder.join(MANIFEST))? {
            ManifestFile::Intact(manifest) => Ok((Self::at(&folder, manifest), true)),
            ManifestFile::Changed(manifest) => Ok((Self::at(&folder, manifest), false)),
            ManifestFile::Unreadable => Err(manifest_changed(&location)),
        }
    }

    /// Whether `path` is one of ours, finished or not, and not a folder with somebody else's manifest.
    pub fn is_at(path: &Path) -> bool {
        locate(path)
            .is_ok_and(|folder| folder.join(super::RECIPE).is_file() || folder.join(super::UNFINISHED).is_file())
    }

    /// Whether `path` is to be opened as a dataset, sound or not, and not as a folder of tables.
    pub fn is_meant_by(path: &Path) -> bool {
        locate(path).is_ok() || path.join(super::PART).is_file()
    }

    pub fn location(&self) -> Location {
        Location::new(self.folder.display())
    }

    /// The split of `table` called `name`, or else its first.
    pub fn split(&self, table: &str, name: Option<&str>) -> Result<&SplitEntry> {
        let all = &self.manifest.splits;
        let splits: Vec<_> = all.iter().filter(|split| split.table == table).collect();
        let mut tables: Vec<_> = all.iter().map(|split| &split.table).collect();
        tables.dedup();
        self.location().require(
            !splits.is_empty(),
            format_args!("there is no table `{table}`"),
            suggest(table, tables),
        )?;
        let Some(name) = name else { return Ok(splits[0]) };
        splits.iter().copied().find(|split| split.split == name).ok_or_else(|| {
            let hint = suggest(name, splits.iter().map(|split| &split.split));
            self.location().error(format_args!("the table `{table}` has no split `{name}`"), hint)
        })
    }

    /// As [`Self::split`], but with no `name` it takes the one that [`SplitEntry::default_among`] chooses.
    pub fn split_to_evaluate(&self, table: &str, name: Option<&str>) -> Result<&SplitEntry> {
        let default = || SplitEntry::default_among(self.manifest.splits.iter().filter(|split| split.table == table));
        self.split(table, name.or_else(default))
    }

    /// The files of one split of `table`, or of all its splits, in order.
    pub fn files(&self, table: &str, split: Option<&str>) -> impl Iterator<Item = &FileEntry> {
        let start = format!("data/{table}/{}", split.map(|split| format!("{split}-")).unwrap_or_default());
        self.manifest.files.iter().filter(move |file| file.path.starts_with(&start))
    }

    /// The file and row of each page, by its id.
    pub fn pages(&self) -> Result<HashMap<String, (&FileEntry, usize)>> {
        let mut pages = HashMap::new();
        for entry in self.files("pages", None) {
            let rows = table::read(&self.read(entry)?, &[Column { headers: &["id"], required: true }])?;
            pages.extend(rows.into_iter().map(|mut row| (row.cells.remove(0), (entry, row.line - 1))));
        }
        Ok(pages)
    }

    /// The image in a row of one of those files, which [`Self::pages`] has checked.
    pub fn image(&self, entry: &FileEntry, row: usize) -> Result<Option<Vec<u8>>> {
        match self.in_memory {
            Some(_) => Ok(table::images(&self.read(entry)?)?.into_iter().nth(row).flatten()),
            None => table::image_at(&self.folder.join(&entry.path), row),
        }
    }

    /// The rows of one split of `table`, or of all its splits, as [`table::read`] reads a file.
    pub fn rows(&self, table: &str, split: Option<&str>, columns: &[Column<'_>]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for entry in self.files(table, split) {
            rows.extend(table::read(&self.read(entry)?, columns)?);
        }
        Ok(rows)
    }

    /// All the rows of `split`.
    pub fn table(&self, split: &SplitEntry, request: Request<'_>) -> Result<Table> {
        let files = self.files(&split.table, Some(&split.split));
        let parts = files.map(|entry| table::open(&self.read(entry)?, request)).collect::<Result<Vec<_>>>()?;
        self.location().require(!parts.is_empty(), "a split has no files", REBUILD)?;
        let mut table = Table::concat(parts)?;
        table.location = self.location();
        Ok(table)
    }

    /// The recipe that it was built from.
    pub fn recipe<T: DeserializeOwned>(&self) -> Result<T> {
        config::read(&self.file(super::RECIPE)?, "get an undamaged copy of the dataset")
    }

    /// Each dotted key of its recipe, and the value as `spelt` writes it.
    pub fn recipe_keys(&self, spelt: impl Fn(toml::Value) -> String) -> Result<BTreeMap<String, String>> {
        let table: toml::Table = self.recipe()?;
        let (mut keys, mut left) = (BTreeMap::new(), Vec::from_iter(table));
        while let Some((key, value)) = left.pop() {
            match value {
                toml::Value::Table(inner) => {
                    left.extend(inner.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)))
                }
                value => drop(keys.insert(key, spelt(value))),
            }
        }
        Ok(keys)
    }

    /// One of the files beside the manifest, such as the card.
    pub fn file(&self, path: &str) -> Result<File> {
        let entry = self.manifest.files.iter().find(|file| file.path == path);
        self.read(entry.ok_or_else(|| self.location().error(format_args!("there is no {path}"), REBUILD))?)
    }

    pub fn vocabulary(&self) -> Result<Option<File>> {
        self.manifest.files.iter().find(|file| file.path == VOCABULARY).map(|entry| self.read(entry)).transpose()
    }

    pub fn read(&self, entry: &FileEntry) -> Result<File> {
        if let Some(bytes) = self.in_memory.as_ref().and_then(|files| files.get(&entry.path)) {
            return Ok(File { name: entry.path.clone(), bytes: bytes.clone().into() });
        }
        let path = self.folder.join(&entry.path);
        self.location().require(path.is_file(), format_args!("{} is missing", entry.path), REBUILD)?;
        let file = File::read(&path)?;
        let is_intact = sha256(&file.bytes) == entry.sha256;
        file.location().require(is_intact, "the file was changed after the build", REBUILD)?;
        Ok(file)
    }
}
