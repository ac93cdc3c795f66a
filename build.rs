//! Hashes the code for datasets' fingerprints, and rebuilds the crate when embedded content changes.

use std::fs;
use std::io;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Cargo cannot see by itself that the crate depends on these.
const CONTENT: [&str; 3] = ["content", "fonts", "templates"];
/// What is compiled in from `src/`. An editor's stray file there changes nothing.
const SOURCE_EXTENSIONS: [&str; 6] = ["rs", "md", "py", "html", "toml", "yaml"];
/// How the names of PyO3's packages start.
const ONLY_FOR_PYTHON: [&str; 2] = ["pyo3", "target-lexicon"];
const SAMPLE_CLAIMS: &str = "raw/sample.csv";

fn main() -> io::Result<()> {
    for path in CONTENT.into_iter().chain(["src", SAMPLE_CLAIMS, "Cargo.lock"]) {
        println!("cargo::rerun-if-changed={path}");
    }
    println!("cargo::rustc-env=PRIVFORGE_CODE_SHA256={}", code_hash()?);
    Ok(())
}

/// The same from a checkout, a packaged crate or a wheel: it sees no absolute path, line ending or build setting.
fn code_hash() -> io::Result<String> {
    let mut paths = vec![SAMPLE_CLAIMS.to_owned()];
    for entry in WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && path.extension().is_some_and(|own| SOURCE_EXTENSIONS.iter().any(|known| own == *known)) {
            paths.push(path.to_string_lossy().replace('\\', "/"));
        }
    }
    let mut hash = Sha256::new();
    for path in paths {
        hash.update(format!("{path}\0{}\0", fs::read_to_string(&path)?.replace("\r\n", "\n")));
    }
    // Packaging rewrites the lock file, and leaves out what only the Python package needs. The other checksums stay.
    for package in fs::read_to_string("Cargo.lock")?.split("[[package]]") {
        let is_for_python = ONLY_FOR_PYTHON.iter().any(|name| package.contains(&format!("name = \"{name}")));
        if !is_for_python && let Some(checksum) = package.lines().find(|line| line.starts_with("checksum")) {
            hash.update(checksum);
        }
    }
    Ok(hex::encode(hash.finalize()))
}
