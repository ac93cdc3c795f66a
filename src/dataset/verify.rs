//! Checks a dataset's files against its manifest.

use std::collections::BTreeSet;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::versions::locate;
use super::{FileEntry, MANIFEST, Manifest, ManifestFile, UNFINISHED};
use crate::base::content::file_sha256;
use crate::base::error::{Error, Result};

/// One way in which a dataset differs from what was built. Paths are from the dataset's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fault {
    /// The build that writes it is still running, or was stopped.
    Unfinished,
    /// This file's bytes differ.
    Changed(String),
    /// This file is gone.
    Missing(String),
    /// This file is not part of the dataset.
    Extra(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unfinished => write!(f, "unfinished: there is no {MANIFEST} yet; run the same build again"),
            Self::Changed(path) => write!(f, "changed: {path}"),
            Self::Missing(path) => write!(f, "missing: {path}"),
            Self::Extra(path) => write!(f, "extra: {path}"),
        }
    }
}

/// What [`verify`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The folder that was checked.
    pub path: PathBuf,
    /// How many files its manifest lists.
    pub files: usize,
    /// Empty if the dataset is as it was built.
    pub faults: Vec<Fault>,
}

/// Checks the dataset at `path`, or the newest version under it.
///
/// # Errors
///
/// If `path` is no dataset, or cannot be read. A damaged dataset is not an error: it has faults.
pub fn verify(path: impl AsRef<Path>) -> Result<Verification> {
    let path = locate(path.as_ref())?;
    let only = |fault| Ok(Verification { path: path.clone(), files: 0, faults: vec![fault] });
    if !path.join(MANIFEST).is_file() {
        return only(if path.join(UNFINISHED).is_file() {
            Fault::Unfinished
        } else {
            Fault::Missing(MANIFEST.to_owned())
        });
    }
    let (manifest, mut faults) = match Manifest::read(&path.join(MANIFEST))? {
        ManifestFile::Intact(manifest) => (manifest, Vec::<Fault>::new()),
        ManifestFile::Changed(manifest) => (manifest, vec![Fault::Changed(MANIFEST.to_owned())]),
        ManifestFile::Unreadable => return only(Fault::Changed(MANIFEST.to_owned())),
    };

    let checked = manifest.files.par_iter().map(|file| check(&path, file)).collect::<Result<Vec<_>>>()?;
    faults.extend(checked.into_iter().flatten());
    let listed: BTreeSet<&Path> =
        manifest.files.iter().map(|file| Path::new(&file.path)).chain([Path::new(MANIFEST)]).collect();
    for entry in WalkDir::new(&path).min_depth(1) {
        let entry = entry.map_err(|error| Error::io("read", &path)(error.into()))?;
        let inner = entry.path().strip_prefix(&path).unwrap_or(entry.path());
        if !entry.file_type().is_dir() && !listed.contains(inner) {
            faults.push(Fault::Extra(inner.display().to_string()));
        }
    }
    faults.sort();
    Ok(Verification { path, files: manifest.files.len(), faults })
}

pub(crate) fn check(folder: &Path, file: &FileEntry) -> Result<Option<Fault>> {
    let path = folder.join(&file.path);
    if !path.is_file() {
        return Ok(Some(Fault::Missing(file.path.clone())));
    }
    let size = fs::metadata(&path).map_err(Error::io("read", &path))?.len();
    let same = size == file.bytes && file_sha256(&path)? == file.sha256;
    Ok((!same).then(|| Fault::Changed(file.path.clone())))
}
