//! Files and folders that are written under a temporary name, and renamed once they are whole.
//!
//! An error or a signal removes the temporary one. After a kill, the next write to the same name does.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use tempfile::{Builder, TempDir, TempPath};

use super::{folder_of, is_free, require_outside_datasets};
use crate::base::error::{Error, Location, Result};
use crate::base::text::regex;

/// This process's temporary paths. Its lock is held while one is made, added to or renamed.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every file and folder that this process has begun and not finished. Call it just before the process ends on
/// a signal: a thread that goes on writing afterwards waits for ever.
pub fn discard_unfinished_files() {
    let paths = unfinished();
    paths.iter().for_each(|path| remove(path));
    std::mem::forget(paths);
}

/// The name of what `path` was to become, if it is a temporary file or folder. A build folder of format 1 may hold
/// files named `NAME.PID.partial`.
fn final_name(path: &Path) -> Option<&str> {
    let found = regex!(r"^\.(.+)\.[0-9A-Za-z]{6}\.tmp$|^(.+)\.\d+\.partial$").captures(path.file_name()?.to_str()?)?;
    found.get(1).or(found.get(2)).map(|name| name.as_str())
}

pub(crate) fn is_temporary(path: &Path) -> bool {
    final_name(path).is_some()
}

fn remove(path: &Path) {
    // Whatever stopped the job matters more than a failure here.
    let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}

/// Removes what killed runs left in `folder` on their way to `target`. A run that is alive holds a lock on its own.
fn remove_abandoned(folder: &Path, target: &Path) {
    let name = target.file_name().and_then(|name| name.to_str());
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if name.is_some() && final_name(&path) == name && File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            remove(&path);
        }
    }
}

/// One of tempfile's paths, which a signal removes too.
struct Temporary<P: AsRef<Path>>(P);

impl<P: AsRef<Path>> Temporary<P> {
    /// Has `create` make it in `folder`, under a hidden name that holds `target`'s.
    fn new<T>(
        folder: &Path,
        target: &Path,
        create: impl FnOnce(&Builder<'_, '_>) -> io::Result<(T, P)>,
    ) -> Result<(T, Self)> {
        let prefix = format!(".{}.", target.file_name().unwrap_or_default().display());
        let mut paths = unfinished();
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let (created, path) =
            create(Builder::new().prefix(&prefix).suffix(".tmp")).map_err(Error::io("write", target))?;
        paths.insert(path.as_ref().to_owned());
        Ok((created, Self(path)))
    }
}

impl<P: AsRef<Path>> Drop for Temporary<P> {
    fn drop(&mut self) {
        unfinished().remove(self.0.as_ref());
    }
}

const FLUSH_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct StagedFile {
    /// Locked, where the file system can lock.
    pub file: File,
    temporary: Temporary<TempPath>,
    target: PathBuf,
}

impl StagedFile {
    /// For a folder whose owner removes abandoned files itself, as a build does.
    pub fn new(target: &Path) -> Result<Self> {
        // tempfile's own files are for their owner's eyes alone, and an output is not.
        let create =
            |name: &Builder<'_, '_>| Ok(name.make_in(folder_of(target), |path| File::create_new(path))?.into_parts());
        let (file, temporary) = Temporary::new(folder_of(target), target, create)?;
        let _ = file.try_lock();
        Ok(Self { file, temporary, target: target.to_owned() })
    }

    /// The same, after removing what an earlier attempt left.
    pub fn replacing(target: &Path) -> Result<Self> {
        remove_abandoned(folder_of(target), target);
        Self::new(target)
    }

    /// Runs `write`, and meanwhile sends what it has written to the disk, so that little is left to wait for at the end.
    pub fn flushing_during(&self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let flusher = scope.spawn(move || {
                while ended.recv_timeout(FLUSH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.file.sync_data()?;
                }
                Ok(())
            });
            let written = write();
            drop(running);
            written.and(flusher.join().expect("it does not panic").map_err(Error::io("write", &self.target)))
        })
    }

    /// Gives the file its name. It stays locked for as long as the handle is kept.
    pub fn finish(self) -> Result<File> {
        self.file.sync_all().map_err(Error::io("write", &self.target))?;
        let renamed = {
            let _lock = unfinished();
            fs::rename(&self.temporary.0, &self.target)
        };
        renamed.map_err(Error::io("write", &self.target))?;
        Ok(self.file)
    }
}

pub(crate) struct StagedFolder {
    /// Where it will be, from the root.
    pub target: PathBuf,
    temporary: Temporary<TempDir>,
    _lock: Option<File>,
}

impl StagedFolder {
    /// Fails unless `out` is new or empty, and outside any dataset.
    pub fn begin(out: &Path) -> Result<Self> {
        let target: PathBuf = path::absolute(out).map_err(Error::io("create", out))?.components().collect();
        require_outside_datasets(out)?;
        remove_abandoned(folder_of(&target), &target);
        remove_abandoned(&target, &target);
        let hint = "give another <option out>, or remove it";
        Location::new(out.display()).require(is_free(out), "this exists, and is not an empty folder", hint)?;
        // An empty folder is filled and not replaced, since it may be the current one, a link or a mount.
        let folder = if target.is_dir() { &target } else { folder_of(&target) };
        let ((), temporary) = Temporary::new(folder, &target, |name| Ok(((), name.tempdir_in(folder)?)))?;
        let lock = File::open(&temporary.0).ok().filter(|folder| folder.try_lock().is_ok());
        Ok(Self { target, temporary, _lock: lock })
    }

    /// Opens the file at `inner` for adding to.
    pub fn append(&self, inner: &str) -> io::Result<File> {
        let (path, _lock) = (self.temporary.0.path().join(inner), unfinished());
        fs::create_dir_all(folder_of(&path))?;
        File::options().create(true).append(true).open(path)
    }

    pub fn write(&self, inner: &str, bytes: &[u8]) -> Result<()> {
        let written = self.append(inner).and_then(|mut file| io::Write::write_all(&mut file, bytes));
        written.map_err(Error::io("write", &self.target.join(inner)))
    }

    pub fn finish(self) -> Result<()> {
        let (from, to) = (self.temporary.0.path(), &self.target);
        let rename = || {
            let _lock = unfinished();
            if !from.starts_with(to) {
                return fs::rename(from, to);
            }
            let entries = fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()?;
            entries.iter().try_for_each(|entry| fs::rename(entry.path(), to.join(entry.file_name())))
        };
        rename().map_err(Error::io("write", to))
    }
}
