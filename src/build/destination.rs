//! Finds the folder that a build may write, and checks what is there already.

use std::path::{Path, PathBuf};

use super::build_dir::{self, BuildDir};
use crate::base::error::{Location, Result};
use crate::dataset::{self, MANIFEST, Manifest, ManifestFile, PART, StoredDataset, UNFINISHED};

/// Where a dataset goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Destination {
    /// `<folder>/<name>/v<N>/`: the version with the same fingerprint, or else the next one. A part goes to
    /// `<folder>/<name>/parts-<fingerprint>/<I>-of-<N>/`.
    Versioned(PathBuf),
    /// Exactly this folder, which must be new, empty, or hold this same dataset.
    Exactly(PathBuf),
}

impl Default for Destination {
    /// Versions under `generated/`.
    fn default() -> Self {
        Self::Versioned("generated".into())
    }
}

/// The folder that was found for a build.
pub(super) enum Claim {
    /// The dataset exists. `newer` is a later version beside it.
    Built { path: PathBuf, newer: Option<PathBuf> },
    /// The dataset is still to be written, and the folder is locked for it.
    Free(BuildDir),
}

impl Destination {
    pub(super) fn claim(&self, manifest: &Manifest) -> Result<Claim> {
        let claim_exactly = |path: &Path| {
            build_dir::claim(path, manifest)?.ok_or_else(|| {
                let holds = match [MANIFEST, PART, UNFINISHED].map(|file| path.join(file).exists()) {
                    [true, ..] => "holds another dataset",
                    [_, true, _] => "holds another part",
                    [.., true] => "holds an unfinished build of another recipe",
                    _ => "exists, and is not an empty folder",
                };
                Location::new(path.display())
                    .error(format_args!("this {holds}"), "give another <option out>, or remove it")
            })
        };
        match (self, manifest.shard) {
            (Self::Exactly(path), _) => claim_exactly(path),
            (Self::Versioned(root), Some([index, count])) => claim_exactly(
                &root.join(&manifest.name).join(format!("parts-{:.12}/{index}-of-{count}", manifest.fingerprint)),
            ),
            (Self::Versioned(root), None) => {
                let folder = root.join(&manifest.name);
                let versions = dataset::versions(&folder)?;
                let newest = versions.iter().map(|(_, path)| path).rfind(|path| path.join(MANIFEST).exists());
                let ours = versions
                    .iter()
                    .filter(|(_, path)| build_dir::stored_identity(path) == Some(build_dir::identity(manifest)));
                // A build may have been killed after it made the last folder and before it wrote its marker.
                let unmarked = versions.last().filter(|(_, path)| build_dir::stored_identity(path).is_none());
                // A number that another build takes in the meantime is passed over.
                let fresh = (versions.last().map_or(1, |(number, _)| number + 1)..)
                    .map(|number| folder.join(format!("v{number}")));
                let mut claims = ours
                    .chain(unmarked)
                    .map(|(_, path)| path.clone())
                    .chain(fresh)
                    .map(|path| build_dir::claim(&path, manifest));
                Ok(match claims.find_map(Result::transpose).expect("version numbers do not run out")? {
                    Claim::Built { path, .. } => {
                        Claim::Built { newer: newest.filter(|newest| **newest != path).cloned(), path }
                    }
                    free => free,
                })
            }
        }
    }
}

/// Opens the finished dataset or part at `path`. With `verify_files`, checks each file's hash, since a damaged dataset
/// is not up to date. Files that the user has added are ignored.
pub(super) fn open_finished(path: &Path, expected: &Manifest, verify_files: bool) -> Result<StoredDataset> {
    let name = build_dir::manifest_file_name(expected);
    let damaged = |fault: &dyn std::fmt::Display| {
        Location::new(path.display()).error(
            format_args!("this dataset was built here, but is damaged ({fault})"),
            "remove the folder and build again",
        )
    };
    let ManifestFile::Intact(manifest) = Manifest::read(&path.join(name))? else {
        return Err(damaged(&format_args!("changed: {name}")));
    };
    if verify_files {
        for file in &manifest.files {
            if let Some(fault) = dataset::check(path, file)? {
                return Err(damaged(&fault));
            }
        }
    }
    Ok(StoredDataset::at(path, manifest))
}
