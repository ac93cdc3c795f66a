//! Builds that are split, killed or starved give the bytes of one that is left alone.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::scratch::{SMALL, Scratch, finish};

/// Four files of pages, and one of people.
const FORMS: &str = "forms record -n 800 --dpi 50";

#[test]
fn any_number_of_parts_merges_into_the_bytes_of_one_build() {
    let scratch = Scratch::new();
    for (name, command, counts) in [("forms", FORMS, [1, 3]), ("mm", SMALL, [2, 7])] {
        scratch.ok(&format!("{command} --out {name}"));
        for count in counts {
            let parts: Vec<String> = (0..count).rev().map(|index| format!("{name}-{count}-{index}")).collect();
            for (index, part) in (0..count).rev().zip(&parts) {
                scratch.ok(&format!("{command} --shard {index}/{count} --threads {} --out {part}", 1 + index % 2));
            }
            scratch.ok(&format!("merge {} --out {name}-{count}", parts.join(" ")));
            assert!(scratch.files(name) == scratch.files(&format!("{name}-{count}")), "{name} in {count}");
        }
    }
}

#[test]
fn merge_refuses_parts_that_are_missing_doubled_damaged_or_strangers() {
    let scratch = Scratch::new();
    for (part, flags) in [("a", "0/2"), ("b", "1/2"), ("third", "1/3"), ("other", "1/2 --seed 1")] {
        scratch.ok(&format!("forms record -n 3 --shard {flags} --out {part}"));
    }
    assert!(scratch.ok("forms record -n 3 --shard 0/2 --out a").stderr.contains("up to date"));
    scratch.refuses("forms record -n 3 --shard 1/2 --out a", &["another part"]);
    scratch.refuses("forms record -n 3 --shard 2/2", &["count from 0"]);
    scratch.refuses("build semsi --shard 0/2", &["cannot be split"]);
    scratch.refuses("verify a", &["privforge merge"]);
    scratch.refuses("merge a --out set", &["missing: 1/2"]);
    scratch.refuses("merge a b a --out set", &["twice"]);
    scratch.refuses("merge a third --out set", &["same N"]);
    scratch.refuses("merge a other --out set", &["different recipes"]);
    let people = scratch.files("b")["data/people/train-00000.parquet"].clone();
    scratch.write("b/data/people/train-00000.parquet", &people[1..]);
    scratch.refuses("merge a b --out set", &["b: the part is damaged", "people"]);
    assert!(!scratch.path("set").exists());
    scratch.write("b/data/people/train-00000.parquet", people);
    assert!(scratch.ok("merge a b").stderr.contains("Wrote generated/forms-record/v1"));
    scratch.edit("b/part.json", "\"rows\": 3", "\"rows\": 2");
    scratch.refuses("merge a b --out set", &["changed: part.json"]);
}

#[test]
fn merge_refuses_a_part_that_other_code_made() {
    let scratch = Scratch::new();
    scratch.ok("forms record -n 3 --shard 0/1 --out a");
    let mut part: Value = serde_json::from_str(&scratch.read("a/part.json")).unwrap();
    assert_eq!(part["code_sha256"], env!("PRIVFORGE_CODE_SHA256"));
    part["code_sha256"] = "0".repeat(64).into();
    part.as_object_mut().unwrap().shift_remove("manifest_sha256");
    part["manifest_sha256"] = hex::encode(Sha256::digest(part.to_string())).into();
    scratch.write("a/part.json", format!("{part:#}\n"));
    scratch.refuses("merge a --out set", &["from other code"]);
}

#[test]
fn a_killed_or_starved_build_is_no_dataset_and_resumes_to_the_same_bytes() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{FORMS} --out whole"));
    let (folder, first) = ("generated/forms-record/v1", "data/pages/train-00000.parquet");
    let mut build = scratch.command(&format!("{FORMS} --threads 1")).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path(&format!("{folder}/{first}")).exists() {
        assert!(build.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    build.kill().and_then(|()| build.wait()).unwrap();
    assert_eq!(scratch.run(&format!("verify {folder}")).status, 1);
    let written = || fs::metadata(scratch.path(&format!("{folder}/{first}"))).unwrap().modified().unwrap();
    let before = written();
    scratch.write(&format!("{folder}/data/pages/train-00001.parquet.1.partial"), "half");

    // A limit on the size of a file fails a write as a full disk does.
    let limited = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {FORMS}");
    let starved = finish(
        Command::new("sh").args(["-c", &limited, env!("CARGO_BIN_EXE_privforge")]).current_dir(scratch.path("")),
    );
    assert!(starved.status == 2 && starved.stderr.contains("cannot write"), "{}", starved.stderr);
    assert_eq!(scratch.run(&format!("verify {folder}")).status, 1);

    assert!(scratch.ok(FORMS).stderr.contains("resumed"));
    assert!(written() == before && scratch.files(folder) == scratch.files("whole"));
}
