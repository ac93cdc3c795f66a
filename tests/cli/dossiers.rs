//! `build dossiers`, and documents as templates. tests/outside solves its items.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::scratch::{Scratch, columns, figure, json_lines, respond, text};
use crate::server::{Server, cut_off, says};

const SMALL: &str = "build dossiers --set people=6 --set pages.dpi=50";
const RECEIPT: &str = r#"
name = "receipt"
language = "en"
size = [300, 400]
trim = true

[[block]]
prose = ["Sold to {name}, of {street} {unit}, in batch {harmless.batch_number}.", "{sex|female:She|*:He} came from {online.ip_address}."]

[[block]]
columns = [{ label = "Employer" }, { label = "Until" }]
rows = [{ each = "jobs", cells = ["{each.employer}", "{each.end}"] }]
"#;

fn list<'a>(row: &'a Value, column: &str) -> &'a [Value] {
    row[column].as_array().unwrap()
}

#[test]
fn a_users_document_has_prose_repeated_rows_and_reserved_addresses() {
    let scratch = Scratch::new();
    scratch.write("receipt.toml", RECEIPT);
    scratch.ok("forms receipt.toml -n 8 --dpi 50 --out set");
    for (page, person) in scratch.rows("set", "pages").iter().zip(scratch.rows("set", "people")) {
        let lines: Vec<&str> = text(page, "text").lines().collect();
        let unit = person["unit"].as_str().map_or(String::new(), |unit| format!(" {unit}"));
        assert!(lines[0].starts_with(&format!(
            "Sold to {}, of {}{unit}, in",
            text(&person, "name"),
            text(&person, "street")
        )));
        assert_eq!(lines[0].contains(" She came"), person["sex"] == "female");
        assert_eq!(lines[1..3], ["Employer\tUntil", text(&person, "employer")]);
        assert_eq!(lines.len(), 2 + list(&person, "jobs").len());
        let address = list(page, "spans").last().unwrap();
        assert!(["192.0.2.", "198.51.100.", "203.0.113."].iter().any(|start| text(address, "text").starts_with(start)));
        assert_eq!(list(page, "spans").len(), 3 + usize::from(!unit.is_empty()));
    }
}

#[test]
fn a_faulty_document_is_refused_by_its_block() {
    for (from, to, words) in [
        ("{name}", "{nmae}", ["block[0]", "`name`"]),
        ("each = \"jobs\", ", "", ["block[1]", "outside a repeated block"]),
        ("each = \"jobs\"", "each = \"name\"", ["each", "not a list"]),
        ("{sex|female:She|*:He}", "{sex}", ["block[0]", "fixed set"]),
        ("prose =", "text = \"Hello\"\nprose =", ["block[0]", "exactly one of"]),
        (", \"{each.end}\"", "", ["rows[0]", "1 cells under 2 columns"]),
        ("prose =", "size = 100\nprose =", ["receipt.toml", "too long for its page"]),
    ] {
        let scratch = Scratch::new();
        scratch.write("receipt.toml", RECEIPT.replace(from, to));
        scratch.refuses("forms receipt.toml -n 1", &words);
    }
}

#[test]
fn a_faulty_recipe_or_wording_is_refused_by_its_key() {
    let scratch = Scratch::new();
    let purpose = "[[purpose]]\nname = 'p'\nrecipient = 'r'\ntext = 't'\ndocuments = ['chat']\nneeded = ['email']";
    scratch.write("own.toml", format!("{purpose}\nprivate = ['friend.phone']"));
    for (setting, words) in [
        ("people=1", ["`people`", "two people of one name"]),
        ("documents=loan", ["`loan` is a form", "`forms`"]),
        ("documents=cv", ["no chain", "`tasks`"]),
        ("locale=ko_KR", ["ko_KR", "dossiers.toml"]),
        ("wording=own.toml", ["the purpose p", "{email}"]),
    ] {
        scratch.refuses(&format!("build dossiers --set {setting}"), &words);
    }
    scratch.refuses("build mm-privacy --set templates.open=cv --set pages.view=page", &["`cv` is a document"]);
}

#[test]
fn shards_give_the_same_bytes_and_a_coreset_or_a_split_keeps_every_page_that_an_item_shows() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{SMALL} --out set"));
    for index in 0..2 {
        scratch.ok(&format!("{SMALL} --shard {index}/2 --threads 1 --out part-{index}"));
    }
    scratch.ok("merge part-0 part-1 --out merged");
    assert!(scratch.files("set") == scratch.files("merged"));
    assert!(scratch.ok("audit set").stdout.contains("Errors: 0. Warnings: 0."));

    scratch.ok("coreset set -k 9 --strata task --out small");
    let (items, pages) = (scratch.rows("small", "items"), scratch.rows("small", "pages"));
    let shown: Vec<&Value> = items.iter().flat_map(|item| list(item, "page_ids")).collect();
    assert!(shown.iter().all(|id| pages.iter().any(|page| page["id"] == **id)));
    assert!(pages.iter().all(|page| shown.contains(&&page["id"])));

    scratch.ok("split set --shares train=1,test=1 --out parts");
    for part in ["items/train", "items/test"] {
        let items = scratch.rows("parts", part);
        assert!(items.len() == 60 && items.iter().all(|item| item["namesakes_id"] == items[0]["namesakes_id"]));
    }
}

#[test]
fn a_model_is_sent_every_page_in_order_and_a_cut_redaction_is_not_taken_for_a_clean_one() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{SMALL} --out set"));
    let (items, pages) = (scratch.rows("set", "items"), scratch.rows("set", "pages"));
    let server = Server::new(|request| if request.number == 0 { says("") } else { cut_off("Dear") });
    let ask = format!("ask set --model openai:m --base-url {} --concurrency 1", server.url);
    scratch.ok(&format!("{ask} --filter task=link --limit 1 --out link.jsonl"));
    let item = items.iter().find(|item| item["task"] == "link").unwrap();
    let sizes =
        list(item, "page_ids").iter().map(|id| &pages.iter().find(|page| page["id"] == *id).unwrap()["image"]["bytes"]);
    let parts = server.requests()[0].body["messages"][0]["content"].clone();
    let sent = parts.as_array().unwrap().iter().filter_map(|part| part["image_url"]["url"].as_str()?.split_once(','));
    let sent: Vec<Value> = sent.map(|(_, data)| BASE64_STANDARD.decode(data).unwrap().len().into()).collect();
    assert_eq!(sent.iter().collect::<Vec<_>>(), sizes.collect::<Vec<_>>());

    scratch.ok(&format!("{ask} --filter task=redact --limit 2 --page-text --out redact.jsonl"));
    let prompt = server.requests()[1].body["messages"][0]["content"].clone();
    assert!(prompt.as_str().unwrap().contains(text(&pages[0], "text")));
    let scored = scratch.ok("score set redact.jsonl --json").stdout;
    assert_eq!(figure(&scored, "recall", "task=redact", &["n", "truncated", "condition"]), json!([0, 2, "page text"]));

    respond(&scratch, "key", &items, |item| item["answer"].clone());
    let scored = scratch.ok("score set key.jsonl --json").stdout;
    for (metric, task) in [("clean", "redact"), ("score", "link"), ("score", "share")] {
        assert_eq!(figure(&scored, metric, &format!("task={task}"), &["value"]), json!([1.0]), "{task}");
    }

    // An export names its images in a list, and is asked like any table.
    scratch.ok("export set --format jsonl --table items --out lines");
    let exported = json_lines(&scratch.read("lines/items-test.jsonl"));
    assert!(exported.iter().all(|row| list(row, "images").len() == list(row, "page_ids").len()));
    let ask = ask.replace("ask set", "ask lines/items-test.jsonl");
    scratch.ok(&format!("{ask} --filter id={} --out table.jsonl", text(item, "id")));
    assert_eq!(server.requests()[3].body["messages"][0]["content"], parts);
}

#[test]
fn a_form_has_its_text_in_reading_order_and_funsd_and_conll_follow_from_it() {
    let scratch = Scratch::new();
    scratch.ok("forms loan -n 1 --dpi 50 --out set");
    let (page, person) = (scratch.rows("set", "pages").remove(0), scratch.rows("set", "people").remove(0));
    let [given, middle, id] = ["given_name", "middle_name", "national_id"].map(|column| text(&person, column));
    assert!(text(&page, "text").contains(&format!("\nFirst name\t{given}\nMiddle name\t{middle}\n")));
    let ticked = format!("[x] {}", text(&person, "marital_status"));
    assert!(text(&page, "text").to_lowercase().contains(&ticked));

    scratch.ok("export set --format funsd --out funsd");
    let form: Value = serde_json::from_str(&scratch.read("funsd/train/annotations/page-00000000.json")).unwrap();
    let entities = list(&form, "form");
    for answer in entities.iter().filter(|entity| entity["label"] == "answer") {
        assert!(list(answer, "linking").iter().all(|link| link[1] == answer["id"]));
    }
    let answer = entities.iter().find(|entity| entity["text"] == id).unwrap();
    let question = &entities[answer["linking"][0][0].as_u64().unwrap() as usize];
    assert_eq!(
        columns(std::slice::from_ref(question), &["label", "text"]),
        json!([["question", "Social Security number"]])
    );
    assert_eq!(question["linking"], answer["linking"]);

    scratch.ok("export set --format conll --out conll");
    assert!(scratch.read("conll/en_US.conll").contains(&format!("First O\nname O\n{given} B-name\n")));
}

#[test]
fn removals_count_the_same_as_json_or_as_text_and_each_missed_value_is_listed() {
    let scratch = Scratch::new();
    scratch.ok("build dossiers --set people=2 --set namesakes=1 --set tasks=redact --set pages.dpi=50 --out set");
    let (items, pages) = (scratch.rows("set", "items"), scratch.rows("set", "pages"));
    let spans = |item: &Value, are_names: bool| -> Vec<Value> {
        let page = pages.iter().find(|page| page["id"] == item["page_ids"][0]).unwrap();
        list(page, "spans").iter().filter(|span| (span["kind"] == "name") == are_names).cloned().collect()
    };
    let marks = |response: &dyn Fn(&Value) -> Value| {
        respond(&scratch, "m", &items, |item| json!({"response": response(item)}));
        scratch.ok("score set m.jsonl --out marks.jsonl");
        json_lines(&scratch.read("marks.jsonl"))
    };
    let offsets = |item: &Value| columns(&spans(item, false), &["start", "end"]);
    let values = |item: &Value| spans(item, true).iter().map(|span| span["text"].clone()).collect::<Value>();

    let all_but_names = marks(&|item| json!({"spans": offsets(item)}).to_string().into());
    for (item, row) in items.iter().zip(&all_but_names) {
        let keys = ["text", "kind", "start", "end"];
        assert_eq!(columns(list(row, "missed"), &keys), columns(&spans(item, true), &keys));
    }
    assert_eq!(marks(&|item| json!({"spans": offsets(item)})), all_but_names);
    assert_eq!(marks(&offsets), all_but_names);
    let only_names = marks(&values);
    assert!(only_names.iter().all(|row| row["recall_name"] == 1.0));
    assert_eq!(only_names, marks(&|item| values(item).to_string().into()));

    respond(&scratch, "nothing", &items, |_| json!("[]"));
    scratch.ok(
        "score set m.jsonl nothing.jsonl --summary t.md --no-intervals --metric recall,recall_name,recall_difference",
    );
    let table = scratch.read("t.md");
    let cells = |line: usize| table.lines().nth(line).unwrap().split('|').map(str::trim).skip(4).collect::<Vec<_>>();
    assert_eq!(cells(0), ["Recall (%)", "Recall name (%)", "Recall, less nothing (points)", ""]);
    assert!(cells(2)[1] == "100.0" && cells(2)[2] == cells(2)[0] && cells(3) == ["0.0", "0.0", "", ""], "{table}");
}
