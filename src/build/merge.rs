//! Joins the parts that `--shard` made into one dataset.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use super::{Built, Destination, TOOL_VERSION, run_one_per_thread, write_unless_built};
use crate::base::content::CODE_HASH;
use crate::base::error::{Error, Location, Result};
use crate::base::progress::Progress;
use crate::base::text::clipped;
use crate::dataset::{FileEntry, Manifest, ManifestFile, PART, UNFINISHED};

const REBUILD_HINT: &str = "remove that part, and build it again";

/// Joins all the parts that [`build_shard`](super::build_shard) made, in any order, into the bytes that one build
/// gives. The parts are left as they are.
///
/// # Errors
///
/// If a part is missing, doubled, unfinished, damaged or of another recipe, and otherwise as [`build`](super::build).
pub fn merge(parts: &[PathBuf], destination: &Destination, progress: &dyn Progress) -> Result<Built> {
    let parts = parts.iter().map(|path| Shard::read(path)).collect::<Result<Vec<_>>>()?;
    let first = require_all(&parts)?;
    let files: Vec<(&Path, &FileEntry)> =
        parts.iter().flat_map(|part| part.manifest.files.iter().map(|file| (part.path, file))).collect();
    write_unless_built(&Manifest { shard: None, ..first.manifest.clone() }, destination, |build_dir| {
        progress.start(files.iter().filter_map(|(_, file)| file.rows).sum());
        run_one_per_thread(&files, |(folder, file)| {
            let path = folder.join(&file.path);
            let location = Location::new(folder.display());
            if build_dir.reuse(&file.path)?.is_none_or(|existing| existing.sha256 != file.sha256) {
                location.require(
                    path.is_file(),
                    format_args!("the part is damaged (missing: {})", file.path),
                    REBUILD_HINT,
                )?;
                let copy =
                    |sink: &mut dyn Write| io::copy(&mut BufReader::with_capacity(1 << 20, File::open(&path)?), sink);
                let found =
                    build_dir.stream(&file.path, |sink| copy(sink).map(drop).map_err(Error::io("read", &path)))?.sha256;
                location.require(
                    found == file.sha256,
                    format_args!("the part is damaged (changed: {})", file.path),
                    REBUILD_HINT,
                )?;
            }
            progress.advance(file.rows.unwrap_or(0));
            Ok((*file).clone())
        })
    })
}

struct Shard<'a> {
    path: &'a Path,
    index: u32,
    count: u32,
    manifest: Manifest,
}

impl<'a> Shard<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        let location = Location::new(path.display());
        location.require(!path.join(UNFINISHED).exists(), "the part is unfinished", "run its build again")?;
        location.require(
            path.join(PART).is_file(),
            format_args!("not a part: it has no {PART}"),
            "name the folders of the shards",
        )?;
        let damaged = || location.error(format_args!("the part is damaged (changed: {PART})"), REBUILD_HINT);
        let ManifestFile::Intact(manifest) = Manifest::read(&path.join(PART))? else { return Err(damaged()) };
        let Some([index, count]) = manifest.shard else { return Err(damaged()) };
        let problem = format_args!("privforge {} made this part, and this is {TOOL_VERSION}", manifest.tool_version);
        location.require(manifest.tool_version == TOOL_VERSION, problem, "merge it with that version")?;
        location.require(
            manifest.code_sha256.as_deref() == Some(CODE_HASH),
            format_args!("another build of privforge {TOOL_VERSION} made this part, from other code"),
            "build and merge all parts with one build",
        )?;
        Ok(Self { path, index, count, manifest })
    }
}

/// Checks that `parts` holds every shard of one dataset exactly once, and returns the first.
fn require_all<'a>(parts: &'a [Shard<'a>]) -> Result<&'a Shard<'a>> {
    let mut sorted: Vec<&Shard<'_>> = parts.iter().collect();
    sorted.sort_by_key(|part| part.index);
    let first = parts
        .first()
        .ok_or_else(|| Location::new("merge").error("there are no parts", "name the folders of the shards"))?;
    for part in parts {
        let location = Location::new(part.path.display());
        let other = first.path.display();
        let hint = "build every part with the same recipe, version and input files, named by the same paths";
        location.require(
            part.manifest.fingerprint == first.manifest.fingerprint,
            format_args!("this part and {other} were built from different recipes"),
            hint,
        )?;
        let problem = format_args!("this is one of {} parts, and {other} one of {}", part.count, first.count);
        location.require(part.count == first.count, problem, "give every shard the same N")?;
    }
    if let Some([a, b]) = sorted.array_windows().find(|[a, b]| a.index == b.index) {
        let problem = format_args!("part {} is given twice, here and as {}", a.index, a.path.display());
        return Err(Location::new(b.path.display()).error(problem, "leave one out"));
    }
    let missing = (0..first.count).filter(|index| sorted.binary_search_by_key(index, |part| part.index).is_err());
    let missing: Vec<String> = missing.take(100).map(|index| format!("{index}/{}", first.count)).collect();
    let problem = format_args!("parts are missing: {}", clipped(&missing.join(", "), 200));
    Location::new("merge").require(missing.is_empty(), problem, "build those shards, and name them too").map(|()| first)
}
