//! manifest.json: what a dataset was made from, and every file in it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::confine::{is_plain_name, leaves_folder_of, stays_inside};
use crate::base::content::{File, sha256};
use crate::base::error::{Error, Location, Result};

pub(crate) const FORMAT_VERSION: u32 = 1;
/// The key that holds the SHA-256 of the rest of the manifest, written as compact JSON.
const SEAL: &str = "manifest_sha256";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    pub tool_version: String,
    /// Tells two builds of one version apart. Version 0.1 did not write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_sha256: Option<String>,
    pub benchmark: String,
    pub name: String,
    pub seed: u64,
    pub fingerprint: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Box<Parent>>,
    /// In a part: its index from 0, and how many there are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<[u32; 2]>,
    /// Each of the user's files that was read, and its SHA-256.
    pub inputs: BTreeMap<String, String>,
    pub splits: Vec<SplitEntry>,
    pub files: Vec<FileEntry>,
}

/// The dataset that this one was cut, cleaned or split from.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parent {
    pub benchmark: String,
    pub name: String,
    pub fingerprint: String,
    pub table: String,
    /// Several have commas between them.
    pub split: String,
    /// The fingerprints of its own parent, and so on.
    pub ancestors: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SplitEntry {
    pub table: String,
    pub split: String,
    pub rows: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subset_of: Option<String>,
    /// Whether its rows are changed copies of other splits' rows, such as pages with a value masked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub altered: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mix: Option<IntendedMix>,
    /// The columns that are not meant to be even, or independent of the others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uneven: Vec<String>,
}

impl SplitEntry {
    /// The name of the split to use if the user names none: the first, but `test` in place of `train`. Figures on the
    /// rows that a model may have been trained on are seldom what is wanted.
    pub fn default_among<'a>(splits: impl Iterator<Item = &'a Self>) -> Option<&'a str> {
        let mut names = splits.map(|split| split.split.as_str());
        let first = names.next()?;
        Some(if first == "train" && names.any(|name| name == "test") { "test" } else { first })
    }
}

/// The shares that a split was drawn to, which it may have missed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct IntendedMix {
    pub by: String,
    pub shares: BTreeMap<String, f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FileEntry {
    /// From the dataset's folder, with `/` between its parts.
    pub path: String,
    pub sha256: String,
    pub bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
}

/// What a manifest's file turned out to hold.
pub(crate) enum ManifestFile {
    /// The manifest as it was written.
    Intact(Manifest),
    /// A manifest that no longer matches its own hash.
    Changed(Manifest),
    /// Something that is no manifest.
    Unreadable,
}

impl Manifest {
    /// Its fingerprint, then those of the datasets that hold all its items.
    pub fn lineage(&self) -> impl Iterator<Item = &String> {
        let above = self.parent.iter().flat_map(|parent| [&parent.fingerprint].into_iter().chain(&parent.ancestors));
        [&self.fingerprint].into_iter().chain(above)
    }

    pub fn to_json(&self) -> Result<String> {
        let mut json = serde_json::to_value(self).map_err(Error::encode("JSON"))?;
        json[SEAL] = sha256(json.to_string().as_bytes()).into();
        Ok(format!("{json:#}\n"))
    }

    /// Reads the manifest of a dataset, or of one of its parts.
    pub fn read(path: &Path) -> Result<ManifestFile> {
        let Ok(mut json) = serde_json::from_slice::<Value>(&File::read(path)?.bytes) else {
            return Ok(ManifestFile::Unreadable);
        };
        let location = Location::new(path.display());
        if let Some(version) = json["format_version"].as_u64().filter(|version| *version > FORMAT_VERSION.into()) {
            return Err(location.error(
                format_args!("the dataset is in format {version}, and this privforge reads up to {FORMAT_VERSION}"),
                "upgrade privforge",
            ));
        }
        let seal = json.as_object_mut().and_then(|keys| keys.shift_remove(SEAL));
        let intact = seal == Some(sha256(json.to_string().as_bytes()).into());
        let Ok(manifest) = serde_json::from_value::<Self>(json) else { return Ok(ManifestFile::Unreadable) };
        let hint = "get an undamaged copy of the dataset, with files in place of any links";
        for FileEntry { path: inner, .. } in &manifest.files {
            let inside = stays_inside(inner) && !leaves_folder_of(path, &path.with_file_name("").join(inner));
            location.require(inside, format_args!("`{inner}` lies outside the dataset"), hint)?;
        }
        // Other commands name the files that they write after these.
        for name in manifest.splits.iter().flat_map(|split| [&split.table, &split.split]).chain([&manifest.name]) {
            location.require(is_plain_name(name), format_args!("{name:?} cannot name a file"), hint)?;
        }
        Ok(if intact { ManifestFile::Intact(manifest) } else { ManifestFile::Changed(manifest) })
    }
}
