//! Finds content by built-in name or by path, and remembers what was read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use sha2::{Digest, Sha256};

use crate::base::confine::{leaves, stays_inside};
use crate::base::error::{Error, Location, Result, suggest};
use crate::base::limit;

/// The one of [`LOCALES`] that the others translate.
pub(crate) const ENGLISH_PACK: &str = "en_US";

pub(crate) static DEFENCES: Builtins =
    Builtins::new("defence", "defences", ".txt", &include_dir!("$CARGO_MANIFEST_DIR/content/defences"));
pub(crate) static FONTS: Builtins = Builtins::new("font", "fonts", "", &include_dir!("$CARGO_MANIFEST_DIR/fonts"));
pub(crate) static FRAMES: Builtins =
    Builtins::new("frame", "frames", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/content/frames"));
pub(crate) static JUDGES: Builtins =
    Builtins::new("judge prompt", "judges", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/content/judges"));
pub(crate) static LAYOUTS: Builtins =
    Builtins::new("layout", "layouts", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/content/layouts"));
pub(crate) static LOCALES: Builtins =
    Builtins::new("locale", "locales", "", &include_dir!("$CARGO_MANIFEST_DIR/content/locales"));
pub(crate) static POLICIES: Builtins =
    Builtins::new("file", "policies", "", &include_dir!("$CARGO_MANIFEST_DIR/content/policies"));
pub(crate) static SOURCES: Builtins =
    Builtins::new("source", "sources", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/content/sources"));
pub(crate) static TAXONOMIES: Builtins =
    Builtins::new("taxonomy", "taxonomies", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/content/taxonomies"));
pub(crate) static TEMPLATES: Builtins =
    Builtins::new("template", "templates", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/templates"));
pub(crate) static VOCABULARIES: Builtins =
    Builtins::new("vocabulary", "vocabularies", ".toml", &include_dir!("$CARGO_MANIFEST_DIR/content/vocabularies"));

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Passes bytes on to a sink, and keeps their SHA-256 and their number.
pub(crate) struct Hashed<W> {
    sink: W,
    hash: Sha256,
    pub bytes: u64,
    /// What the sink last failed with, which a library that writes to it may not pass on.
    pub failure: Option<io::Error>,
}

impl<W: Write> Hashed<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, hash: Sha256::new(), bytes: 0, failure: None }
    }

    pub fn sha256(self) -> String {
        hex::encode(self.hash.finalize())
    }
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write_all(bytes).map_err(|error| io::Error::from(self.failure.insert(error).kind()))?;
        self.hash.update(bytes);
        self.bytes += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Copies `from` to `to`, and gives the SHA-256 of what passed.
pub(crate) fn copy_hashed(from: impl Read, to: impl Write) -> io::Result<String> {
    let mut hashed = Hashed::new(to);
    let copied = io::copy(&mut io::BufReader::with_capacity(1 << 16, from), &mut hashed);
    hashed.failure.take().map_or(copied, Err).map(|_| hashed.sha256())
}

/// The SHA-256 of the file at `path`, which may be of any size.
pub(crate) fn file_sha256(path: &Path) -> Result<String> {
    fs::File::open(path).and_then(|file| copy_hashed(file, io::sink())).map_err(Error::io("read", path))
}

/// One hash of this crate's code and the versions of its libraries, from build.rs.
pub(crate) const CODE_HASH: &str = env!("PRIVFORGE_CODE_SHA256");

/// One hash of everything embedded that a build may read.
pub(crate) fn embedded_hash() -> String {
    fn list(dir: &Dir<'_>, folder: &str, lines: &mut Vec<String>) {
        for entry in dir.entries() {
            match entry {
                DirEntry::Dir(inner) => list(inner, folder, lines),
                DirEntry::File(file) => {
                    lines.push(format!("{folder}/{} {}", file.path().display(), sha256(file.contents())))
                }
            }
        }
    }
    let mut lines = Vec::new();
    for builtins in [&FONTS, &FRAMES, &LAYOUTS, &LOCALES, &POLICIES, &SOURCES, &TAXONOMIES, &TEMPLATES, &VOCABULARIES] {
        list(builtins.dir, builtins.folder, &mut lines);
    }
    lines.sort_unstable();
    sha256(lines.join("\n").as_bytes())
}

/// A file's bytes, and the name that errors give it.
#[derive(Clone)]
pub(crate) struct File {
    pub name: String,
    pub bytes: Cow<'static, [u8]>,
}

impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({} bytes)", self.name, self.bytes.len())
    }
}

impl File {
    /// A file whose hash is not wanted. The path `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            let (name, mut bytes) = ("standard input".to_owned(), Vec::new());
            let mut pipe = io::stdin().take(limit::PIPE.most as u64 + 1);
            pipe.read_to_end(&mut bytes).map_err(Error::io("read", name.as_ref()))?;
            limit::PIPE.check(bytes.len(), &Location::new(&name))?;
            return Ok(Self { name, bytes: bytes.into() });
        }
        let name = path.display().to_string();
        let size = fs::metadata(path).map_err(Error::io("read", path))?.len() as usize;
        limit::FILE.check(size, &Location::new(&name))?;
        // A pipe has no size, and may have no end.
        let (mut bytes, most) = (Vec::with_capacity(size), if size > 0 { limit::FILE } else { limit::PIPE });
        fs::File::open(path)
            .and_then(|file| file.take(most.most as u64 + 1).read_to_end(&mut bytes))
            .map_err(Error::io("read", path))?;
        most.check(bytes.len(), &Location::new(&name))?;
        Ok(Self { name, bytes: bytes.into() })
    }

    pub fn location(&self) -> Location {
        Location::new(&self.name)
    }

    /// Where its `decoded` text first has the character that stands for bytes which could not be read.
    pub fn first_malformed_line(&self, decoded: &str) -> Location {
        let before = decoded.split(char::REPLACEMENT_CHARACTER).next().unwrap_or("");
        self.location().line(before.matches('\n').count() + 1)
    }

    /// The file as text: UTF-8, or whatever its byte-order mark says.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&self.bytes);
        if malformed {
            let location = self.first_malformed_line(&text);
            return Err(location.error("the text is not UTF-8", "save the file with the encoding UTF-8"));
        }
        Ok(text)
    }
}

/// The user's files that a job has read: each path as it was given, and its SHA-256.
#[derive(Default)]
pub(crate) struct Inputs(pub BTreeMap<String, String>);

impl Inputs {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.keys().map(PathBuf::from).collect()
    }

    /// Records a file that is streamed, and so may be of any size.
    pub fn note(&mut self, path: &Path) -> Result<()> {
        self.0.insert(path.display().to_string(), file_sha256(path)?);
        Ok(())
    }

    pub fn read(&mut self, path: &Path) -> Result<File> {
        let file = File::read(path)?;
        self.add(&file);
        Ok(file)
    }

    pub fn add(&mut self, file: &File) {
        self.0.insert(file.name.clone(), sha256(&file.bytes));
    }
}

/// One embedded folder of content.
pub(crate) struct Builtins {
    noun: &'static str,
    folder: &'static str,
    suffix: &'static str,
    dir: &'static Dir<'static>,
}

impl Builtins {
    const fn new(noun: &'static str, folder: &'static str, suffix: &'static str, dir: &'static Dir<'static>) -> Self {
        Self { noun, folder, suffix, dir }
    }

    /// The built-in names.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.dir.entries().iter().filter_map(|entry| entry.path().to_str()?.strip_suffix(self.suffix))
    }

    /// The built-in files in one of its folders, each with its name less the suffix.
    pub fn files_in(&self, folder: &str) -> Vec<(&'static str, File)> {
        let files = self.dir.get_dir(folder).into_iter().flat_map(Dir::files);
        let named = |path: &'static Path| Some((path.file_stem()?.to_str()?, self.embedded(path.to_str()?)?));
        files.filter_map(|file| named(file.path())).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    fn embedded(&self, path: &str) -> Option<File> {
        let file = self.dir.get_file(path)?;
        Some(File { name: format!("built-in {}/{path}", self.folder), bytes: file.contents().into() })
    }

    fn unknown(&self, name: &str, asked_at: &Location) -> Error {
        asked_at.error(
            format_args!("`{name}` is neither a built-in {} nor a path to one", self.noun),
            suggest(name, self.names()),
        )
    }

    pub fn builtin(&self, name: &str, asked_at: &Location) -> Result<File> {
        self.embedded(&format!("{name}{}", self.suffix)).ok_or_else(|| self.unknown(name, asked_at))
    }

    /// The built-in file called `name`, or else the file at that path.
    pub fn file(&self, name: &str, asked_at: &Location, inputs: &mut Inputs) -> Result<File> {
        if !self.has(name) && Path::new(name).is_file() {
            inputs.read(Path::new(name))
        } else {
            self.builtin(name, asked_at)
        }
    }

    /// The built-in folder called `name`, or else the folder at that path.
    pub fn folder(&'static self, name: &str, asked_at: &Location) -> Result<Folder> {
        if self.has(name) {
            Ok(Folder::Embedded(self, name.to_owned()))
        } else if Path::new(name).is_dir() {
            Ok(Folder::Disk(name.into()))
        } else {
            Err(self.unknown(name, asked_at))
        }
    }
}

/// A folder of content, such as a locale pack.
pub(crate) enum Folder {
    Embedded(&'static Builtins, String),
    Disk(PathBuf),
}

impl Folder {
    pub fn location(&self) -> Location {
        match self {
            Self::Embedded(builtins, name) => Location::new(format_args!("built-in {}/{name}", builtins.folder)),
            Self::Disk(path) => Location::new(path.display()),
        }
    }

    /// The file at `path` inside this folder, if there is one.
    pub fn optional(&self, path: &str, inputs: &mut Inputs) -> Result<Option<File>> {
        self.location().require(
            stays_inside(path) && !matches!(self, Self::Disk(folder) if leaves(folder, &folder.join(path))),
            format_args!("`{path}` lies outside this folder"),
            "copy the file into the folder",
        )?;
        match self {
            Self::Embedded(builtins, name) => Ok(builtins.embedded(&format!("{name}/{path}"))),
            Self::Disk(folder) => {
                Some(folder.join(path)).filter(|path| path.is_file()).map(|path| inputs.read(&path)).transpose()
            }
        }
    }

    pub fn file(&self, path: &str, inputs: &mut Inputs) -> Result<File> {
        self.optional(path, inputs)?
            .ok_or_else(|| self.location().error(format_args!("{path} is missing"), "see `privforge manual locales`"))
    }
}
