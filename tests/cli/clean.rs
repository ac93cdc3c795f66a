//! `clean` and `split`, and what `audit` says before and after them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::scratch::{Scratch, columns, finish, json_lines, text};

const OF_ROWS: [&str; 5] = ["duplicates", "near-duplicates", "conflicting-answers", "shared", "spellings"];

/// Ten words that no other number's sentence has.
fn sentence(number: usize) -> String {
    let letters: String = number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
    "abcdefghij".chars().map(|start| format!("{start}{letters}x")).collect::<Vec<_>>().join(" ")
}

fn findings(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    let audit: Value = serde_json::from_str(&scratch.ok(&format!("audit {arguments} --json")).stdout).unwrap();
    audit["findings"].as_array().unwrap().clone()
}

/// Those of [`OF_ROWS`] that an audit has findings of.
fn faults(scratch: &Scratch, arguments: &str) -> Vec<&'static str> {
    let found = findings(scratch, arguments);
    OF_ROWS.into_iter().filter(|check| found.iter().any(|finding| finding["check"] == *check)).collect()
}

fn messy_table() -> Scratch {
    let scratch = Scratch::new();
    let sound: String =
        (0..40).map(|at| format!("r{at},{},{}\n", sentence(at), ["Half True", "False"][at % 2])).collect();
    let planted = [
        ("same", sentence(0).to_uppercase(), "half-true"),
        ("near", sentence(1) + " more", "False"),
        ("near-but-other-label", sentence(2) + " not", "False"),
        ("conflict", sentence(3), "Half True"),
        ("unlabelled", sentence(4), ""),
        ("respelt", sentence(50), "half_true"),
    ];
    let planted: String = planted.iter().map(|(id, text, label)| format!("{id},{text},{label}\n")).collect();
    scratch.write("messy.csv", format!("id,text,label\n{sound}{planted}"));
    scratch
        .write("test.csv", format!("id,question\nt1,{}\nt2,{} too\nt3,{}\n", sentence(5), sentence(6), sentence(60)));
    scratch
}

#[test]
fn every_removed_row_is_kept_with_its_reason_and_the_row_that_it_repeats() {
    let scratch = messy_table();
    assert_eq!(faults(&scratch, "messy.csv --against test.csv"), OF_ROWS);
    let said = scratch.ok("clean messy.csv --against test.csv --merge-spellings --out clean.jsonl").stderr;
    assert!(said.contains("Kept 39 of 46 rows") && said.contains("`half_true` became `Half True`"), "{said}");
    let removed = json_lines(&scratch.read("clean.removed.jsonl"));
    let expected = json!([
        ["r3", "conflicting-label", "conflict", "messy"],
        ["r5", "shared-content", "t1", "test.csv"],
        ["r6", "shared-content", "t2", "test.csv"],
        ["same", "duplicate", "r0", "messy"],
        ["near", "near-duplicate", "r1", "messy"],
        ["conflict", "conflicting-label", "r3", "messy"],
        ["unlabelled", "duplicate", "r4", "messy"],
    ]);
    assert_eq!(columns(&removed, &["id", "reason", "repeats", "repeats_in"]), expected);
    assert_eq!(removed[3]["label"], "half-true");
    let kept = json_lines(&scratch.read("clean.jsonl"));
    assert_eq!((kept.len(), &kept[38]), (39, &json!({"id": "respelt", "text": sentence(50), "label": "Half True"})));
    assert_eq!(faults(&scratch, "clean.jsonl --against test.csv"), [""; 0]);

    scratch.refuses("clean messy.csv --out messy.csv", &["overwrite an input"]);
    scratch.refuses("clean messy.csv --out a.csv --removed a.csv", &["two outputs"]);
    scratch.refuses("clean messy.csv --against messy.csv --out a.csv", &["no row would be left"]);
    scratch.refuses("clean messy.csv --content txt --out a.csv", &["no column `txt`", "`text`"]);
    assert!(!scratch.path("a.csv").exists());
}

#[test]
fn rows_that_differ_in_their_options_or_only_share_a_placeholder_stay() {
    let scratch = Scratch::new();
    let options: String = (0..30).map(|at| format!("Which is true?,{},b\n", sentence(at % 29))).collect();
    scratch.write("options.csv", format!("question,A,B\n{options}"));
    assert!(scratch.ok("clean options.csv --out a.csv").stderr.contains("Kept 29 of 30"));

    let review = |at: usize| if at < 20 { "Empty".to_owned() } else { format!("{0} {0}", sentence(at + 100)) };
    let rows: String = (0..50).map(|at| format!("{},{}\n", sentence(at % 48), review(at))).collect();
    scratch.write("reviews.csv", format!("claimReviewed,reviewBody\n{rows}"));
    let found = columns(&findings(&scratch, "reviews.csv"), &["check", "column", "rows", "text"]);
    assert_eq!(
        found,
        json!([["duplicates", "claimReviewed", 2, sentence(0)], ["placeholder", "reviewBody", 20, "Empty"]])
    );
    assert_eq!(columns(&findings(&scratch, "reviews.csv --content reviewBody"), &["check"]), json!([["placeholder"]]));
}

#[test]
fn a_long_chain_of_near_duplicates_loses_only_rows_that_are_near_one_that_stays() {
    let scratch = Scratch::new();
    let words: Vec<String> =
        (0..8).flat_map(|at| sentence(at).split(' ').map(str::to_owned).collect::<Vec<_>>()).collect();
    // Each row has 19 of the 20 words of the one before it, so rows that are 3 apart are no longer near.
    scratch
        .write("chain.csv", format!("text\n{}", words.windows(20).map(|row| row.join(" ") + "\n").collect::<String>()));
    scratch.ok("clean chain.csv --out kept.csv");
    assert!((13..=21).contains(&(scratch.read("kept.csv").lines().count() - 1)), "{}", scratch.read("kept.csv"));
    assert_eq!(faults(&scratch, "kept.csv"), [""; 0]);
}

#[test]
fn the_test_split_keeps_a_row_that_training_has_too() {
    let scratch = Scratch::new();
    scratch.write("data/train.csv", format!("text\n{}\n{}\n{} too\n", sentence(1), sentence(2), sentence(3)));
    scratch.write("data/test.csv", format!("text\n{}\n{}\n", sentence(2), sentence(3)));
    scratch.ok("clean data --out all.jsonl --removed gone.jsonl");
    assert_eq!(columns(&json_lines(&scratch.read("all.jsonl")), &["split"]), json!([["test"], ["test"], ["train"]]));
    let removed = columns(&json_lines(&scratch.read("gone.jsonl")), &["split", "repeats"]);
    assert_eq!(removed, json!([["train", "line 2 of test.csv"], ["train", "line 3 of test.csv"]]));
    assert_eq!(faults(&scratch, "all.jsonl"), [""; 0]);
}

#[test]
fn findings_name_their_column_and_one_cause_is_one_finding() {
    let scratch = Scratch::new();
    let row = |at: usize| {
        format!(
            "r{at},{},{},{}\n",
            sentence(at),
            ["law", "tax"][usize::from(at.is_multiple_of(20))],
            usize::from(at.is_multiple_of(20))
        )
    };
    scratch.write("rows.csv", format!("id,text,topic,code\n{}", (0..200).map(row).collect::<String>()));
    let found = columns(&findings(&scratch, "rows.csv"), &["check", "column", "text"]);
    assert_eq!(found, json!([["imbalance", "topic", "tax"], ["confounded", "topic", "tax"]]));

    let people: String = (0..30).map(|at| format!("p{at},{},a{at}@example.com\n", sentence(at))).collect();
    for split in ["train", "test"] {
        scratch.write(&format!("{split}.csv"), format!("id,text,email\n{people}"));
    }
    let found = findings(&scratch, "train.csv test.csv --tables out")[..1].to_vec();
    assert_eq!(columns(&found, &["check", "column", "rows"]), json!([["shared", "text", 30]]));
    assert!(text(&found[0], "message").contains("They also share their `email`"), "{found:?}");
    let written = json_lines(&scratch.ok("coreset out/findings.parquet -k 2").stdout);
    assert_eq!(columns(&written, &["check"]), json!([["shared"], ["small-groups"]]));
    assert_eq!(written[0]["ids"], json!((0..30).map(|at| format!("p{at}")).collect::<Vec<_>>()));
}

/// The rows of each part that `split` writes.
fn parts(scratch: &Scratch, arguments: &str) -> BTreeMap<String, Vec<Value>> {
    let _ = std::fs::remove_dir_all(scratch.path("parts"));
    scratch.ok(&format!("split {arguments} --out parts --format jsonl"));
    let rows =
        |(name, bytes): (String, Vec<u8>)| (name.replace(".jsonl", ""), json_lines(str::from_utf8(&bytes).unwrap()));
    scratch.files("parts").into_iter().map(rows).collect()
}

#[test]
fn parts_have_their_shares_of_every_stratum_whatever_the_order_of_the_rows() {
    let scratch = Scratch::new();
    let mut rows: Vec<String> =
        (0..200).map(|at| format!("r{at},{},{}\n", sentence(at), ["a", "a", "a", "b"][at % 4])).collect();
    scratch.write("rows.csv", format!("id,text,label\n{}", rows.concat()));
    rows.reverse();
    scratch.write("reversed.csv", format!("id,text,label\n{}", rows.concat()));
    let made = parts(&scratch, "rows.csv --shares train=4,test=1");
    let count = |part: &str, label: &str| made[part].iter().filter(|row| row["label"] == label).count();
    assert_eq!([count("train", "a"), count("train", "b"), count("test", "a"), count("test", "b")], [120, 40, 30, 10]);
    let tested = |arguments: &str| {
        parts(&scratch, arguments)["test"].iter().map(|row| row["id"].to_string()).collect::<BTreeSet<_>>()
    };
    assert_eq!(tested("rows.csv"), tested("reversed.csv"));
    assert_ne!(tested("rows.csv"), tested("rows.csv --seed 1"));

    scratch.refuses(
        "split rows.csv --shares train=1,test=1 --out parts --format jsonl",
        &["validation.jsonl", "mistaken for"],
    );
    scratch.refuses("split rows.csv --shares train=1,../x=1 --out other", &["cannot name a split"]);
    scratch.refuses("split rows.csv --shares train=1,test=0 --out other", &["`test` is not a number above 0"]);
    scratch.refuses("split rows.csv --group label --out other", &["would be empty", "`label`", "150 of the 200"]);
}

#[test]
fn a_person_a_named_group_and_a_cluster_of_near_duplicates_each_stay_on_one_side() {
    let scratch = Scratch::new();
    let row = |at: usize| match at / 100 {
        0 => format!("r{at},{} {},p{at},s{at},old\n", sentence(at / 4), ["", "too", "also", "again"][at % 4]),
        1 => format!("r{at},{},p{}x,s{at},old\n", sentence(at), at / 5),
        _ => format!("r{at},{},p{at},s{}x,old\n", sentence(at), at / 5),
    };
    scratch.write("rows.csv", format!("id,text,person_id,site,split\n{}", (0..300).map(row).collect::<String>()));
    let made = parts(&scratch, "rows.csv --group site");
    assert_eq!(made.values().map(Vec::len).sum::<usize>(), 300);
    assert!(made.iter().all(|(name, rows)| rows.len().abs_diff(if name == "train" { 240 } else { 30 }) <= 5));
    let sites: Vec<BTreeSet<&str>> =
        made.values().map(|rows| rows.iter().map(|row| text(row, "site")).collect()).collect();
    assert_eq!(sites.iter().map(BTreeSet::len).sum::<usize>(), 220);
    assert_eq!(columns(&made["test"][..1], &["split", "input_split"]), json!([["test", "old"]]));
    assert!(!faults(&scratch, "parts").contains(&"shared"));
    for (group, groups) in [("none", "in 225 groups"), ("none,site", "in 145 groups")] {
        let said = scratch.ok(&format!("split rows.csv --group {group} --out other")).stderr;
        assert!(said.contains(groups), "{said}");
    }
}

#[test]
fn a_dataset_gets_new_versions_that_name_their_parents_and_can_be_built_again() {
    let scratch = Scratch::new();
    scratch.ok("build semsi --set inputs=sample");
    let manifest =
        |folder: &str| serde_json::from_str::<Value>(&scratch.read(&format!("{folder}/manifest.json"))).unwrap();
    let (items, in_coreset) =
        (scratch.rows("generated/semsi/v1", "items/full"), scratch.rows("generated/semsi/v1", "items/coreset"));
    scratch.write("seen.jsonl", json!({"prompt": in_coreset[0]["prompt"], "note": 1}).to_string());
    scratch.ok("clean generated/semsi --against seen.jsonl");
    scratch.ok("split generated/semsi --shares train=3,test=1");
    let [first, cleaned, split] = [1, 2, 3].map(|version| manifest(&format!("generated/semsi/v{version}")));
    assert_eq!(
        (&cleaned["parent"]["fingerprint"], &split["parent"]["fingerprint"]),
        (&first["fingerprint"], &cleaned["fingerprint"])
    );
    assert_eq!((&split["benchmark"], &split["parent"]["ancestors"]), (&json!("semsi"), &json!([first["fingerprint"]])));

    let removed = scratch.rows("generated/semsi/v2", "removed/");
    assert!(removed.iter().any(|row| row["id"] == in_coreset[0]["id"] && row["reason"] == "shared-content"));
    assert_eq!(scratch.rows("generated/semsi/v2", "items/full").len() + removed.len(), items.len());
    assert!(scratch.rows("generated/semsi/v2", "items/coreset").iter().all(|row| row["id"] != in_coreset[0]["id"]));
    assert_eq!(scratch.rows("generated/semsi/v3", "items/").len() + removed.len(), items.len());
    for version in ["v2", "v3"] {
        assert_eq!(faults(&scratch, &format!("generated/semsi/{version} --against seen.jsonl")), [""; 0]);
        scratch.ok(&format!("verify generated/semsi/{version}"));
        scratch.write("again.toml", scratch.read(&format!("generated/semsi/{version}/recipe.toml")));
        scratch.ok(&format!("build again.toml --out again-{version}"));
        assert_eq!(
            scratch.files(&format!("again-{version}/data")),
            scratch.files(&format!("generated/semsi/{version}/data"))
        );
    }
}

#[test]
fn items_that_show_other_peoples_pages_are_split_by_person() {
    let scratch = Scratch::new();
    let row = |at: usize| format!("r{at},{},p{},page{}\n", sentence(at), at / 2, at.div_ceil(2));
    scratch.write("rows.csv", format!("id,text,person_id,page_id\n{}", (0..100).map(row).collect::<String>()));
    assert_eq!(parts(&scratch, "rows.csv --shares train=4,test=1")["test"].len(), 20);
    assert!(!faults(&scratch, "parts").contains(&"shared"));
}

#[test]
fn near_duplicates_can_be_kept_and_many_of_them_get_a_note() {
    let scratch = Scratch::new();
    let rows: String = (0..25).map(|at| format!("{0} share\n{0} sell\n", sentence(at))).collect();
    scratch.write("rows.csv", format!("prompt\n{rows}{} share\n", sentence(0)));
    let said = scratch.ok("clean rows.csv --out fewer.csv").stderr;
    assert!(said.contains("Kept 25 of 51 rows") && said.contains("--keep-near-duplicates"), "{said}");
    assert!(scratch.ok("clean rows.csv --keep-near-duplicates --out more.csv").stderr.contains("Kept 50 of 51 rows"));
}

#[test]
fn rows_with_an_empty_label_stay_with_a_note_unless_the_column_is_required() {
    let scratch = Scratch::new();
    let row = |at: usize| format!("r{at},{},{}\n", sentence(at), ["yes", "no", " ", "no"][at % 4]);
    scratch.write("t.csv", format!("id,text,label\n{}", (0..8).map(row).collect::<String>()));
    assert!(scratch.ok("clean t.csv --out all.csv").stderr.contains("`label` is empty in 2 of the rows that stay"));
    assert!(!scratch.ok("clean t.csv --drop-missing Label --out some.jsonl").stderr.contains("is empty"));
    let removed = json_lines(&scratch.read("some.removed.jsonl"));
    assert_eq!(columns(&removed, &["id", "reason"]), json!([["r2", "missing-value"], ["r6", "missing-value"]]));
    assert_eq!(scratch.read("some.jsonl").lines().count(), 6);
    scratch.refuses("clean t.csv --drop-missing lable --out other.csv", &["--drop-missing", "`label`"]);
}

#[test]
fn advice_on_balance_counts_the_spellings_of_a_label_together() {
    let scratch = Scratch::new();
    let labels = [("False", 150), ("false", 2), ("True", 39), ("TRUE", 1)];
    let labels = labels.into_iter().flat_map(|(label, count)| std::iter::repeat_n(label, count));
    let rows: String = labels.enumerate().map(|(at, label)| format!("{},it is {label}\n", sentence(at))).collect();
    scratch.write("t.csv", format!("text,label\n{rows}"));
    let found = findings(&scratch, "t.csv").into_iter().find(|finding| finding["check"] == "imbalance").unwrap();
    assert!(
        found.to_string().contains("3.8 times the 40 of `it is True`. To even it, add 112 `it is True`."),
        "{found}"
    );
}

#[test]
fn rows_that_differ_in_a_sign_or_in_a_later_image_are_no_duplicates() {
    let scratch = Scratch::new();
    let sums =
        ["6 × 3", "6 ÷ 3", "6 - 3", "6 + 3", "6 3"].map(|sum| format!("What is the value of {sum}?,{}\n", sum.len()));
    scratch.write("sums.csv", format!("question,answer\n{}", sums.concat()));
    assert!(scratch.ok("clean sums.csv --out a.csv").stderr.contains("Kept 5 of 5"));

    ["a", "b", "c"].iter().for_each(|name| scratch.write(&format!("{name}.png"), name));
    let row = |second: &str| format!("{}\n", json!({"question": sentence(1), "images": ["a.png", second]}));
    scratch.write("pairs.jsonl", ["b.png", "c.png", "b.png"].map(row).concat());
    assert!(scratch.ok("clean pairs.jsonl --out b.jsonl").stderr.contains("Kept 2 of 3"));
}

#[test]
fn merging_spellings_also_takes_the_spaces_off_labels() {
    let scratch = Scratch::new();
    let row =
        |at: usize| format!("{},\"{}\",{}\n", sentence(at), ["safe", "safe ", " unsafe", "unsafe"][at % 4], at % 2);
    scratch.write("t.csv", format!("text,label,round\n{}", (0..40).map(row).collect::<String>()));
    scratch.ok("clean t.csv --merge-spellings --out out.jsonl");
    let rows = json_lines(&scratch.read("out.jsonl"));
    assert_eq!(rows.iter().map(|row| text(row, "label")).collect::<BTreeSet<_>>(), BTreeSet::from(["safe", "unsafe"]));
}

#[test]
fn labels_are_replaced_before_rows_are_compared() {
    let scratch = Scratch::new();
    let rows =
        [("a", 1, "yes"), ("b", 1, "Yse"), ("c", 2, "no"), ("d", 3, "N/A"), ("e", 4, "yse"), ("f", 5, "no; yse")];
    let rows: String = rows.iter().map(|(id, at, label)| format!("{id},{},{label}\n", sentence(*at))).collect();
    scratch.write("t.csv", format!("id,text,label\n{rows}"));
    let mut command = scratch.command("clean t.csv --out c.jsonl --relabel Label yse yes --relabel label N/A");
    let said = finish(command.arg("")).stderr;
    assert!(said.contains("`yse` became `yes`. Rows: 2.") && said.contains("`N/A` became empty"), "{said}");
    let rows_of = |file: &str, names: &[&str]| columns(&json_lines(&scratch.read(file)), names);
    let kept = json!([["a", "yes"], ["c", "no"], ["d", null], ["e", "yes"], ["f", "no; yes"]]);
    assert_eq!(rows_of("c.jsonl", &["id", "label"]), kept);
    assert_eq!(rows_of("c.removed.jsonl", &["id", "label", "reason"]), json!([["b", "Yse", "duplicate"]]));

    scratch.refuses("clean t.csv --out x.csv --relabel label yess no", &["no label `yess`", "did you mean `yes`"]);
    scratch.refuses("clean t.csv --out x.csv --relabel label yse no --relabel label YSE yes", &["two new labels"]);
    scratch.write("n.jsonl", "{\"text\": \"a b\", \"label\": 1}\n{\"text\": \"c d\", \"label\": 2}\n");
    scratch.refuses("clean n.jsonl --out x.csv --relabel label 1 2", &["only text can be relabelled"]);
    assert!(!scratch.path("x.csv").exists());
}

#[test]
fn a_relabelled_dataset_is_built_again_from_its_recipe_and_its_card_names_no_flag() {
    let scratch = Scratch::new();
    scratch.ok("build semsi --set inputs=sample --out set");
    scratch.ok("clean set --relabel verdict mostly-false false --out cleaned");
    let has_label = |dataset: &str| scratch.rows(dataset, "items").iter().any(|row| row["verdict"] == "mostly-false");
    assert!(has_label("set") && !has_label("cleaned"));
    scratch.ok("build cleaned/recipe.toml --out again");
    assert!(scratch.files("again") == scratch.files("cleaned"));

    assert!(scratch.ok("split set --out parts").stderr.contains("--strata"));
    let card = scratch.read("parts/README.md");
    assert!(card.contains("Each part has the same mix of") && !card.contains("--strata"), "{card}");
}

#[test]
fn spaces_around_labels_get_a_note_until_they_are_removed() {
    let scratch = Scratch::new();
    let rows: String =
        (0..12).map(|at| format!("{},{}\n", sentence(at), ["yes", "no", "yes ", "no"][at % 4])).collect();
    scratch.write("t.csv", format!("text,label\n{rows}"));
    let said = scratch.ok("audit t.csv").stdout;
    assert!(said.contains("`label` has spaces around 3 of its labels"), "{said}");
    scratch.ok("clean t.csv --merge-spellings --out c.csv");
    assert!(!scratch.ok("audit c.csv").stdout.contains("spaces"));
}

#[test]
fn an_id_that_two_different_rows_share_gets_a_note() {
    let scratch = Scratch::new();
    let rows: String = (0..20).map(|at| format!("r{},{}\n", at.min(18), sentence(at))).collect();
    scratch.write("t.csv", format!("id,text\n{rows}"));
    for command in ["clean t.csv --out c.csv", "split t.csv --out parts"] {
        let said = scratch.ok(command).stderr;
        assert!(said.contains("1 of the rows have the `id` of an earlier row, such as `r18`"), "{said}");
    }
}
