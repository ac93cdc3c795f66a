//! Names the model whose scores fill one file.

use std::path::{Path, PathBuf};

use crate::base::text::regex;

/// The file's name without its extension. Where that tells no model, because another of `all` has it too or
/// lm-evaluation-harness gave it, it is as many of the file's last folders as tell it from the others.
pub(super) fn model_name(path: &Path, all: &[PathBuf]) -> String {
    let (own_stem, own_folders) = (stem(path), folders(path));
    let namesakes = all.iter().filter(|other| stem(other) == own_stem);
    let others: Vec<Vec<String>> =
        namesakes.map(|other| folders(other)).filter(|other| *other != own_folders).collect();
    match own_stem {
        Some(stem) if others.is_empty() => stem,
        _ => {
            let mut endings = (0..own_folders.len()).rev().map(|start| &own_folders[start..]);
            let unique = endings.find(|ending| others.iter().all(|other| !other.ends_with(ending)));
            unique.unwrap_or(&own_folders).join("/")
        }
    }
}

/// `None` for `samples_<task>_<time>.jsonl`, which the harness writes into a folder for each model.
fn stem(path: &Path) -> Option<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A table in memory has its name in angle brackets.
    let stem = regex!(r"^<|>$|(\.[A-Za-z]+)?(\.gz|\.zstd?)?$").replace_all(&name, "");
    (!regex!(r"^samples_.+_\d{4}-\d\d-\d\dT").is_match(&stem)).then(|| stem.into_owned())
}

fn folders(path: &Path) -> Vec<String> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.parent().into_iter().flatten().map(|folder| folder.to_string_lossy().into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_named_for_its_file_or_else_for_the_folders_that_tell_it_apart() {
        for (paths, names) in [
            (["runs/llama-3.1.jsonl", "runs/qwen2.5.csv.gz"], ["llama-3.1", "qwen2.5"]),
            (["a/scores.csv", "b/scores.csv"], ["a", "b"]),
            (["runs/a/gsm/scores.csv", "runs/b/gsm/scores.csv"], ["a/gsm", "b/gsm"]),
            (
                [
                    "org__a/samples_gsm8k_2025-01-02T03-04-05.6.jsonl",
                    "org__b/samples_gsm8k_2025-02-03T04-05-06.7.jsonl",
                ],
                ["org__a", "org__b"],
            ),
        ] {
            let paths = paths.map(PathBuf::from);
            assert_eq!(paths.each_ref().map(|path| model_name(path, &paths)), names);
        }
    }
}
