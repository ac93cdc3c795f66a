//! Finds the tables in files and folders, and their splits, as Hugging Face and Hive lay them out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use walkdir::WalkDir;

use super::{ReadOptions, extension};
use crate::base::content::File;
use crate::base::error::{Error, Location, Result};
use crate::base::text::regex;

const TABLES: [&str; 10] = ["csv", "tsv", "jsonl", "ndjson", "json", "parquet", "arrow", "feather", "ipc", "xlsx"];
const COMPRESSED: [&str; 3] = ["gz", "zst", "zstd"];
const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
/// JSON files of these names describe a dataset, and hold none of it.
const ABOUT: [&str; 6] = ["dataset_info", "dataset_infos", "dataset_dict", "state", "croissant", "manifest"];
/// The split of files whose names say nothing, as `datasets` calls it.
const UNNAMED_SPLIT: &str = "train";
/// Hive's spelling of a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// One file of a table.
#[derive(Clone)]
pub(crate) struct FoundFile {
    pub path: PathBuf,
    /// Empty unless its folder names one.
    pub table: String,
    pub split: String,
    /// The columns that its folders give it, as `topic=law/` does.
    pub(super) partitions: Vec<(String, Option<String>)>,
    /// What a pipe gave, which it gives only once; or the table that a folder of images stands for.
    contents: Option<Arc<File>>,
}

impl FoundFile {
    pub fn new(path: PathBuf, split: &str) -> Self {
        Self { path, table: String::new(), split: split.to_owned(), partitions: Vec::new(), contents: None }
    }

    /// The same with `file` in place of what is at its path.
    pub fn with_contents(self, file: impl Into<Arc<File>>) -> Self {
        Self { contents: Some(file.into()), ..self }
    }

    pub fn read(&self) -> Result<Arc<File>> {
        self.contents.clone().map_or_else(|| File::read(&self.path).map(Arc::new), Ok)
    }

    pub(super) fn is_on_disk(&self) -> bool {
        self.contents.is_none()
    }

    /// Its file's name, with its folder's if files of other splits or partitions may have the same.
    pub fn short_name(&self) -> String {
        let is_shard = stem(&self.path) != self.split || !self.partitions.is_empty();
        last_components(&self.path, if is_shard { 2 } else { 1 }).display().to_string()
    }

    /// The name that it gives a table.
    pub(super) fn name(&self) -> String {
        name_of(&self.path)
    }
}

/// A file's name without its extensions, or the name of a table in memory.
pub(crate) fn name_of(path: &Path) -> String {
    match path.to_str().and_then(|path| path.strip_prefix('<')?.strip_suffix('>')) {
        Some(name) => name.to_owned(),
        None => without_compression(path).file_stem().unwrap_or_default().display().to_string(),
    }
}

/// Whether `path` is named as a table is, compressed or not.
pub(crate) fn is_table_name(path: &Path) -> bool {
    TABLES.contains(&extension(&without_compression(path)).as_str())
}

/// The one JSON file beside `images/` in `folder`, as Priv-IQ is published.
pub(crate) fn json_beside_images(folder: &Path) -> Option<PathBuf> {
    let files = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut found: Vec<PathBuf> = files.filter(|file| extension(file) == "json").collect();
    found.pop().filter(|_| found.is_empty() && folder.join("images").is_dir())
}

pub(super) fn sources(paths: &[PathBuf], reading: &ReadOptions) -> Result<Vec<FoundFile>> {
    let mut sources = Vec::new();
    for path in paths {
        if path.is_dir() {
            sources.extend(in_folder(path)?);
            continue;
        }
        let near = last_components(path, 2);
        let split = split_in(Path::new(near.file_name().unwrap_or_default())).or(split_in(&near));
        let source = FoundFile::new(path.clone(), &split.unwrap_or(stem(path)));
        sources.push(if path.is_file() { source } else { source.with_contents(reading.file(path)?) });
    }
    Location::new("the input").require(
        !sources.is_empty(),
        "no path was given",
        "name a dataset, a table or a folder",
    )?;
    Ok(sources)
}

fn in_folder(folder: &Path) -> Result<Vec<FoundFile>> {
    // `datasets` leaves its caches beside what it saved, and Excel a lock beside what is open.
    let is_hidden = regex!(r"^([._]|~\$|cache-[0-9a-f]{16})");
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden.is_match(&entry.file_name().to_string_lossy());
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|error| Error::io("read", folder)(error.into()))?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned());
        }
    }
    let is_about = |file: &Path| extension(file) == "json" && ABOUT.contains(&name_of(file).as_str());
    let tables = files.iter().filter(|file| is_table_name(file) && !is_about(file));
    let mut tables: Vec<FoundFile> = tables.map(|inner| table_file(folder, inner)).collect();
    name_as_exported(&mut tables);
    if tables.is_empty() { image_listings(folder, &files) } else { Ok(tables) }
}

/// `export` writes `<table>-<split>.jsonl`. Two of its tables may share most columns, and must not be taken for one.
fn name_as_exported(files: &mut [FoundFile]) {
    let parts = |file: &FoundFile| {
        let name = file.name();
        let (table, split) = name.split_once('-').filter(|_| file.table.is_empty())?;
        Some((table.to_owned(), split.to_owned()))
    };
    let Some(names) = files.iter().map(parts).collect::<Option<Vec<_>>>() else { return };
    if names.iter().any(|(table, _)| table == "items") && names.iter().any(|(table, _)| table != "items") {
        files.iter_mut().zip(names).for_each(|(file, name)| (file.table, file.split) = name);
    }
}

/// The file at `inner` in `folder`.
fn table_file(folder: &Path, inner: &Path) -> FoundFile {
    let (mut partitions, mut folders) = (Vec::new(), Vec::new());
    for name in inner.parent().into_iter().flatten().map(|name| name.to_string_lossy().into_owned()) {
        match name.split_once('=') {
            Some((key, value)) => {
                partitions.push((decoded(key), Some(decoded(value)).filter(|own| own != NULL_PARTITION)))
            }
            None => folders.push(name),
        }
    }
    let config = folders.iter().rev().find(|name| *name != "data" && split_in(Path::new(name)).is_none()).cloned();
    // In these layouts a folder is a split, whatever its name.
    let is_saved = folder.join(inner).with_file_name("state.json").is_file();
    let config_is_split = is_saved || stem(inner) == "metadata";
    let by_partition = partitions.iter().find(|(key, _)| key == "split").and_then(|(_, value)| value.clone());
    let plain: PathBuf = folders.iter().map(Path::new).chain(inner.file_name().map(Path::new)).collect();
    let by_folder = folders.last().filter(|_| is_saved).cloned();
    let is_shard = regex!(r"^(part|data|shard|chunk)?([-_.]?\d+([-_.].*)?)?$|^[0-9a-f-]{32,}").is_match(&stem(inner));
    let by_file = if is_shard || !partitions.is_empty() { UNNAMED_SPLIT.to_owned() } else { stem(inner) };
    let split = by_partition.or(by_folder).or(split_in(&plain)).or(config.clone().filter(|_| config_is_split));
    FoundFile {
        table: config.filter(|_| !config_is_split).unwrap_or_default(),
        partitions,
        ..FoundFile::new(folder.join(inner), &split.unwrap_or(by_file))
    }
}

/// Hive escapes a folder's name as a web address is.
fn decoded(name: &str) -> String {
    let protected = name.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    url::form_urlencoded::parse(protected.as_bytes()).map(|(text, _)| text).collect()
}

/// A table for each split of a folder of images, with the name of each image's folder as its label.
fn image_listings(folder: &Path, files: &[PathBuf]) -> Result<Vec<FoundFile>> {
    let mut listings: BTreeMap<String, String> = BTreeMap::new();
    for image in files.iter().filter(|file| IMAGES.contains(&extension(file).as_str())) {
        let label = image.parent().and_then(Path::file_name).filter(|name| split_in(Path::new(name)).is_none());
        let row = json!({"file_name": image, "label": label.map(|name| name.to_string_lossy())});
        let split = split_in(image.parent().unwrap_or(image)).unwrap_or(UNNAMED_SPLIT.to_owned());
        *listings.entry(split).or_default() += &format!("{row}\n");
    }
    let hint = "name a dataset, or a folder of tables or of images";
    Location::new(folder.display()).require(!listings.is_empty(), "the folder holds no table and no image", hint)?;
    let listed = |(split, rows): (String, String)| {
        let listing = File { name: folder.display().to_string(), bytes: rows.into_bytes().into() };
        FoundFile::new(folder.join("images"), &split).with_contents(listing)
    };
    Ok(listings.into_iter().map(listed).collect())
}

pub(super) fn is_split_name(word: &str) -> bool {
    regex!("^(?i)(train|training|test|testing|valid|validation|val|dev|eval|evaluation)$").is_match(word)
}

/// The last word of `path` that names a split.
fn split_in(path: &Path) -> Option<String> {
    let path = path.to_string_lossy().to_lowercase();
    path.rsplit(|c: char| !c.is_alphabetic()).find(|word| is_split_name(word)).map(str::to_owned)
}

fn last_components(path: &Path, count: usize) -> PathBuf {
    path.iter().skip(path.iter().count().saturating_sub(count)).collect()
}

fn without_compression(path: &Path) -> PathBuf {
    if COMPRESSED.contains(&extension(path).as_str()) { path.with_extension("") } else { path.to_owned() }
}

/// A file's name without its extension and its shard's number.
fn stem(path: &Path) -> String {
    regex!(r"[-_.]0\d+(-of-\d+)?(-[0-9a-f]{16})?$").replace(&name_of(path), "").into_owned()
}
