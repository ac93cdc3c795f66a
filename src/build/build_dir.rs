//! The folder that a build writes to, locked while it runs. Files are written atomically, so a build that was killed
//! can resume from the files that exist.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::destination::Claim;
use crate::base::confine::stays_inside;
use crate::base::content::{self, Hashed, copy_hashed};
use crate::base::error::{Error, Location, Result};
use crate::base::output::{StagedFile, is_free, is_temporary, require_outside_datasets};
use crate::dataset::{CARD, CROISSANT, FileEntry, MANIFEST, Manifest, PART, RECIPE, REPORT, UNFINISHED, VOCABULARY};

pub(super) struct BuildDir {
    pub path: PathBuf,
    /// Locked for as long as it is open.
    _marker: File,
    /// How many files were reused from an earlier, interrupted build.
    reused_files: AtomicUsize,
}

/// The fingerprint and shard, which together identify a build's output.
pub(super) fn identity(manifest: &Manifest) -> Value {
    json!({"fingerprint": manifest.fingerprint, "shard": manifest.shard})
}

/// The name of the manifest file. It is written last, so its presence marks the folder as finished.
pub(super) fn manifest_file_name(manifest: &Manifest) -> &'static str {
    if manifest.shard.is_some() { PART } else { MANIFEST }
}

/// The identity of what is in `folder`, finished or not.
pub(super) fn stored_identity(folder: &Path) -> Option<Value> {
    let file = [MANIFEST, PART, UNFINISHED].iter().find_map(|file| content::File::read(&folder.join(file)).ok())?;
    let json: Value = serde_json::from_slice(&file.bytes).ok()?;
    Some(json!({"fingerprint": json["fingerprint"].as_str()?, "shard": json["shard"]}))
}

/// Locks `path` for the build of `manifest`, or finds that build finished there. `None` if `path` holds something else.
pub(super) fn claim(path: &Path, manifest: &Manifest) -> Result<Option<Claim>> {
    let ours = identity(manifest);
    let marker_path = path.join(UNFINISHED);
    let is_finished = || [MANIFEST, PART].iter().any(|file| path.join(file).exists());
    let built =
        || (stored_identity(path).as_ref() == Some(&ours)).then(|| Claim::Built { path: path.to_owned(), newer: None });
    let holds_other_build = || stored_identity(path).is_some_and(|other| other != ours);
    if !is_free(path) && !marker_path.exists() {
        return Ok(if is_finished() { built() } else { None });
    }
    require_outside_datasets(path)?;
    fs::create_dir_all(path).map_err(Error::io("create", path))?;
    let mut marker = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(&marker_path)
        .map_err(Error::io("write", &marker_path))?;
    match marker.try_lock() {
        // Some network file systems cannot lock. The fingerprint still keeps other recipes out, and two builds of one
        // recipe write the same files.
        Ok(()) | Err(TryLockError::Error(_)) => {}
        Err(TryLockError::WouldBlock) if holds_other_build() => return Ok(None),
        Err(TryLockError::WouldBlock) => {
            return Err(Location::new(path.display()).error("another build is writing here", "wait for it to end"));
        }
    }
    if is_finished() {
        // Another build finished since the first look, or was killed before it took its marker away.
        let _ = fs::remove_file(&marker_path);
        return Ok(built());
    }
    if holds_other_build() {
        return Ok(None);
    }
    let is_resumed = stored_identity(path).is_some();
    // If the marker names no build, data files that are already there could come from any recipe.
    let is_stale = |file: &Path| is_temporary(file) || (!is_resumed && file.starts_with(path.join("data")));
    for entry in
        WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_file() && is_stale(entry.path()))
    {
        fs::remove_file(entry.path()).map_err(Error::io("remove", entry.path()))?;
    }
    if !is_resumed {
        let mut mark = || {
            marker
                .set_len(0)
                .and_then(|()| marker.write_all(ours.to_string().as_bytes()))
                .and_then(|()| marker.sync_all())
        };
        mark().map_err(Error::io("write", &marker_path))?;
    }
    Ok(Some(Claim::Free(BuildDir { path: path.to_owned(), _marker: marker, reused_files: AtomicUsize::new(0) })))
}

impl BuildDir {
    /// The entry for the file at `relative_path`, if an earlier build finished writing it.
    pub fn reuse(&self, relative_path: &str) -> Result<Option<FileEntry>> {
        let path = self.path.join(relative_path);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Error::io("read", &path))?,
        };
        let read = || Ok((copy_hashed(&file, io::sink())?, file.metadata()?.len()));
        let (sha256, bytes) = read().map_err(Error::io("read", &path))?;
        self.reused_files.fetch_add(1, Relaxed);
        Ok(Some(FileEntry { path: relative_path.to_owned(), sha256, bytes, rows: None }))
    }

    /// A note for the user, if any files were reused.
    pub fn resume_note(&self) -> Option<String> {
        let count = self.reused_files.load(Relaxed);
        (count > 0).then(|| format!("resumed, with {count} files that were written already"))
    }

    pub fn write(&self, relative_path: &str, bytes: &[u8]) -> Result<FileEntry> {
        self.stream(relative_path, |sink| {
            sink.write_all(bytes).map_err(Error::io("write", &self.path.join(relative_path)))
        })
    }

    pub fn stream(&self, relative_path: &str, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<FileEntry> {
        let problem = format_args!("`{relative_path}` lies outside the dataset");
        Location::new(self.path.display()).require(
            stays_inside(relative_path),
            problem,
            "use letters, digits, - and _ in names",
        )?;
        let path = self.path.join(relative_path);
        let staged = StagedFile::new(&path)?;
        // Parquet's headers come a few bytes at a time.
        let mut hashed = Hashed::new(BufWriter::new(&staged.file));
        let filled = fill(&mut hashed).and_then(|()| hashed.flush().map_err(Error::io("write", &path)));
        hashed.failure.take().map_or(filled, |failure| Err(Error::io("write", &path)(failure)))?;
        let entry =
            FileEntry { path: relative_path.to_owned(), bytes: hashed.bytes, sha256: hashed.sha256(), rows: None };
        staged.finish()?;
        Ok(entry)
    }

    /// Writes the manifest over the marker file and then renames it, so the folder always holds exactly one of the two.
    pub fn finish(self, manifest: &Manifest) -> Result<PathBuf> {
        let marker = self.path.join(UNFINISHED);
        let path = self.path.join(manifest_file_name(manifest));
        let mut staged = StagedFile::new(&marker)?;
        staged.file.write_all(manifest.to_json()?.as_bytes()).map_err(Error::io("write", &path))?;
        let _locked = staged.finish()?;
        fs::rename(marker, &path).map_err(Error::io("write", &path))?;
        Ok(self.path)
    }

    /// Removes what a build writes. What cannot be removed stays marked as unfinished.
    pub fn abandon(self) {
        let gone = |result: io::Result<()>| result.map_or_else(|error| error.kind() == ErrorKind::NotFound, |()| true);
        if ["data", "preview"].iter().all(|folder| gone(fs::remove_dir_all(self.path.join(folder))))
            && [RECIPE, VOCABULARY, CARD, CROISSANT, REPORT, UNFINISHED]
                .iter()
                .all(|file| gone(fs::remove_file(self.path.join(file))))
        {
            let _ = fs::remove_dir(&self.path);
        }
    }
}
