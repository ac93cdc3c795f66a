//! Input past the limits is refused under a cap on memory and time, and no path leaves its folder.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::scratch::{Scratch, finish};

const DRY_RUN: &str = "--model openai:x --base-url http://localhost:9/v1 --dry-run";

/// As [`Scratch::refuses`], with 2 GiB of data and 20 seconds of CPU.
#[track_caller]
fn refuses_capped(scratch: &Scratch, arguments: &str, words: &str) {
    let script = format!("ulimit -d 2097152; ulimit -t 20; exec \"$0\" --threads 2 {arguments}");
    let mut shell = Command::new("/bin/sh");
    let run = finish(shell.args(["-ec", &script, env!("CARGO_BIN_EXE_privforge")]).current_dir(scratch.path("")));
    assert!(run.status == 2 && run.stderr.contains(words), "{arguments}: status {}: {}", run.status, run.stderr);
}

fn joined(count: usize, between: &str, one: impl Fn(usize) -> String) -> String {
    (0..count).map(one).collect::<Vec<_>>().join(between)
}

fn picture(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_depth(png::BitDepth::One);
    encoder.write_header().unwrap().write_image_data(&vec![255; (width.div_ceil(8) * height) as usize]).unwrap();
    bytes
}

/// A template of `pages` pictures, each with `fields` fields.
fn overlay(image: &str, pages: usize, fields: usize) -> String {
    let field = "[[page.field]]\nrect = [10, 10, 200, 20]\nvalue = \"{name}\"\n";
    format!("name = \"mine\"\n{}", format!("[[page]]\nimage = \"{image}\"\n{}", field.repeat(fields)).repeat(pages))
}

#[test]
fn a_file_that_is_too_large_or_endless_is_refused() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("huge.csv")).unwrap().set_len(5 << 30).unwrap();
    for command in ["claims huge.csv", "audit huge.csv", "coreset huge.csv -k 1"] {
        refuses_capped(&scratch, command, "limit of 1 GiB");
    }
    refuses_capped(&scratch, "agreement /dev/zero", "limit of 250 MiB");
    scratch.write("long.toml", format!("benchmark = \"forms\"\n{}", "# note\n".repeat(2_500_000)));
    refuses_capped(&scratch, "build long.toml", "limit of 16 MiB");
    scratch.write("long.txt", "word ".repeat(250_001));
    refuses_capped(&scratch, "build policy-qa --set policies=long.txt", "limit of 250,000 words");
    scratch.write("acme.txt", "We keep your data. ".repeat(60_000));
    scratch.write("many.csv", format!("id,question\n{}", joined(1000, "\n", |at| format!("{at},Why?"))));
    refuses_capped(&scratch, "build policy-qa --set policies=acme.txt --set policy.questions=many.csv", "items repeat");
}

#[test]
fn a_small_file_that_unpacks_past_the_limit_is_refused() {
    let scratch = Scratch::new();
    // Frames of zstd may follow one another.
    let frame = |text: &str, times: usize| zstd::encode_all(text.repeat(times).as_bytes(), 1).unwrap();
    scratch.write("long.zst", frame("a", 1 << 20).repeat(4000));
    scratch.write("many.zst", frame("a,b\n1,2\n", 1 << 17).repeat(100));
    scratch.write("sparse.csv", format!("{}\n{}", joined(10_000, ",", |at| format!("c{at}")), "1\n".repeat(20_000)));
    for file in ["long.zst", "many.zst", "sparse.csv --skip-rows 0"] {
        refuses_capped(&scratch, &format!("audit {file}"), "limit of 512 MiB");
    }
}

#[test]
fn nesting_that_is_too_deep_is_refused() {
    let (scratch, depth) = (Scratch::new(), 200_000);
    scratch.write("deep.html", format!("<html>{}", "<div>".repeat(depth)));
    scratch.write("deep.md", ">".repeat(depth) + " We keep your data.");
    for command in
        ["claims deep.html", "build policy-qa --set policies=deep.html", "build policy-qa --set policies=deep.md"]
    {
        refuses_capped(&scratch, command, "limit of 1,000 levels");
    }
    scratch.write("wide.html", format!("<html>{}", "<br>".repeat(2_100_000)));
    refuses_capped(&scratch, "claims wide.html", "limit of 2,000,000 elements");
    scratch.write("deep.jsonl", format!("{{\"claim\": {}{}}}", "[".repeat(depth), "]".repeat(depth)));
    refuses_capped(&scratch, "claims deep.jsonl", "recursion limit");
    scratch.write("deep.toml", format!("benchmark = \"forms\"\nseed = {}{}", "[".repeat(depth), "]".repeat(depth)));
    refuses_capped(&scratch, "build deep.toml", "recurs");
    scratch.write("dots.toml", format!("benchmark = \"forms\"\n{}a = 1", "a.".repeat(depth)));
    refuses_capped(&scratch, "build dots.toml", "recurs");
}

#[test]
fn too_many_columns_models_groups_or_rows_are_refused() {
    let scratch = Scratch::new();
    scratch.write("wide.csv", format!("id,{}\n1,2\n", joined(300_000, ",", |at| format!("c{at}"))));
    scratch.write("wide.jsonl", format!("{{\"id\":1,{}}}", joined(300_000, ",", |at| format!("\"c{at}\":1"))));
    for command in ["audit wide.csv", "audit wide.jsonl"] {
        refuses_capped(&scratch, command, "limit of 20,000 columns");
    }
    let list: Vec<usize> = (0..500).collect();
    let item = json!({"id": "a", "prompt": "?", "answer": "912-34-5678", "x": list, "y": list, "z": list});
    scratch.write("items.jsonl", item.to_string());
    scratch.write("said.csv", format!("id,model,response\n{}", joined(5000, "\n", |at| format!("a,m{at},No"))));
    refuses_capped(&scratch, "score items.jsonl said.csv", "limit of 200 models");
    refuses_capped(&scratch, "score items.jsonl said.csv --by x,y,z", "limit of 1,000 combinations");
    refuses_capped(&scratch, "build priv-iq --set size=1000000000", "out of range");
    refuses_capped(&scratch, "build mm-privacy --set retention.cases_per_cell=1000000000", "out of range");
    refuses_capped(&scratch, "people -n 1000000000000", "people");
}

#[test]
fn a_picture_or_a_template_that_is_too_large_is_refused() {
    let scratch = Scratch::new();
    scratch.write("vast.png", picture(30_000, 30_000));
    refuses_capped(&scratch, "template import vast.png --out mine", "limit of 128,000,000 pixels");
    scratch.write("page.png", picture(612, 792));
    for (pages, fields, words) in [(51, 1, "limit of 50 pages"), (1, 2001, "limit of 2,000 fields")] {
        scratch.write("mine.toml", overlay("page.png", pages, fields));
        refuses_capped(&scratch, "forms mine.toml -n 1", words);
    }
    scratch.write("mine.toml", overlay("page.png", 50, 1));
    refuses_capped(&scratch, "forms mine.toml -n 1 --dpi 600", "limit of 500,000,000 pixels");
    refuses_capped(&scratch, "forms loan -n 1 --dpi 60000", "out of range");
}

/// A picture outside the folder `in`, and three ways to name it from there.
fn secret(scratch: &Scratch) -> [String; 3] {
    scratch.write("secret.png", picture(612, 792));
    scratch.write("in/images/own.png", picture(612, 792));
    for link in ["in/link.png", "in/images/link.png"] {
        symlink(scratch.path("secret.png"), scratch.path(link)).unwrap();
    }
    ["../secret.png".to_owned(), scratch.path("secret.png").display().to_string(), "link.png".to_owned()]
}

#[test]
fn a_template_a_pack_or_a_benchmark_reads_nothing_outside_its_folder() {
    let scratch = Scratch::new();
    for name in secret(&scratch) {
        scratch.write("in/mine.toml", overlay(&name, 1, 1));
        scratch.refuses("forms in/mine.toml -n 1", &["lies outside"]);

        let item = json!({"imagename": name, "question": "Who?", "answer": "yes", "capability": ["Know"]});
        scratch.write("in/bench.json", json!({"v1_0": item}).to_string());
        scratch.refuses(&format!("ask in/bench.json {DRY_RUN}"), &["lies outside"]);
        scratch.refuses("build priv-iq --set extend=in/bench.json --set locales=en_US", &["lies outside"]);
        let said = scratch.ok("audit in/bench.json --html report.html").stdout;
        assert!(said.contains("outside") && !scratch.read("report.html").contains("data:image"), "{said}");

        scratch.copy("content/locales/en_US", "in");
        scratch.edit("in/pack.toml", "\nsans = [", &format!("\nsans = [\"{name}\", "));
        scratch.refuses("forms loan -n 1 --locale ./in", &["lies outside"]);
    }
    scratch.copy("content/locales/en_US", "in");
    scratch.edit("in/pack.toml", "code = \"en_US\"", "code = \"../../x\"");
    scratch.refuses("build priv-iq --set locales=./in", &["not a locale code"]);
    scratch.write("in/items.csv", "id,prompt,image\n1,Who?,own.png\n");
    scratch.ok(&format!("ask in/items.csv {DRY_RUN}"));
}

/// Changes a manifest and seals it again, as a forger would.
fn forge(scratch: &Scratch, path: &str, change: impl Fn(&mut Value)) {
    let mut manifest: Value = serde_json::from_str(&scratch.read(path)).unwrap();
    manifest.as_object_mut().unwrap().shift_remove("manifest_sha256");
    change(&mut manifest);
    manifest["manifest_sha256"] = hex::encode(Sha256::digest(manifest.to_string())).into();
    scratch.write(path, manifest.to_string());
}

#[test]
fn a_manifest_reads_and_writes_nothing_outside_its_folder() {
    let scratch = Scratch::new();
    scratch.ok("forms record -n 2 --out in");
    let sound = scratch.read("in/manifest.json");
    for name in secret(&scratch) {
        scratch.write("in/manifest.json", &sound);
        forge(&scratch, "in/manifest.json", |manifest| manifest["files"][0]["path"] = name.as_str().into());
        scratch.refuses("verify in", &["lies outside"]);
    }
    for key in ["/name", "/splits/0/split", "/splits/0/table"] {
        scratch.write("in/manifest.json", &sound);
        forge(&scratch, "in/manifest.json", |manifest| *manifest.pointer_mut(key).unwrap() = "../../x".into());
        scratch.refuses("export in --format csv --out out", &["cannot name a file"]);
    }
}

#[test]
fn a_dataset_opens_from_a_cache_that_links_its_files_to_blobs() {
    let scratch = Scratch::new();
    scratch.ok("forms record -n 2 --out built");
    for (at, (path, bytes)) in scratch.files("built").into_iter().enumerate() {
        let (blob, link) = (format!("blobs/{at}"), scratch.path("snapshot").join(path));
        scratch.write(&blob, bytes);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(scratch.path(&blob), link).unwrap();
    }
    scratch.ok("verify snapshot");
}

#[test]
fn an_id_does_not_steer_where_a_file_is_written() {
    let scratch = Scratch::new();
    scratch.write("in/images/own.png", picture(100, 100));
    let item = json!({"imagename": "own.png", "question": "Who?", "answer": "yes", "capability": ["Know"]});
    let absolute = scratch.path("escaped").display().to_string();
    scratch
        .write("in/bench.json", json!({"../../../escaped": item, absolute: item, "..\\..\\escaped": item}).to_string());
    scratch.ok("build priv-iq --set extend=in/bench.json --set locales=en_US --set size=2 --out a/b/c/set");
    for format in ["csv", "imagefolder", "webdataset", "inspect", "coco", "funsd", "priv-iq"] {
        scratch.ok(&format!("export a/b/c/set --format {format} --out a/b/c/{format}"));
    }
    for path in scratch.files("").into_keys() {
        let own = path.strip_prefix("a/b/c/").is_some_and(|inner| inner.contains('/') && !inner.starts_with("escaped"));
        assert!(own || path.starts_with("in/"), "{path}");
    }
}
