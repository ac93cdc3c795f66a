//! What `ask` takes, and what it sends.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use polars::prelude::*;
use serde_json::{Value, json};

use crate::scratch::{SMALL, Scratch, finish, json_lines, text};
use crate::server::{Request, Server, says, status};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\nrest";
const KEY: &str = "sk-not-a-real-key-0123";

fn ask(server: &Server, items: &str) -> String {
    format!("ask {items} --model openai:m --base-url {} --concurrency 1", server.url)
}

fn image(request: &Request) -> Option<Vec<u8>> {
    let url = request.body["messages"].as_array()?.last()?["content"][0]["image_url"]["url"].as_str()?;
    BASE64_STANDARD.decode(url.strip_prefix("data:image/png;base64,")?).ok()
}

fn table(scratch: &Scratch) {
    scratch.write("b/images/a.png", PNG);
    scratch.write("b/t.csv", "id,prompt,answer,image\n007,What?,x,images/a.png\n");
}

#[test]
fn each_item_is_sent_with_its_own_page_and_recorded() {
    let (scratch, server) = (Scratch::new(), Server::new(|request| says(request.prompt())));
    scratch.ok(SMALL);
    let arguments =
        "generated/mm-privacy --filter test=disclosure --filter task=vqa --filter target=email --limit 4 --repeats 2";
    let run = scratch.ok(&format!("{} --label mine --out r.jsonl", ask(&server, arguments)));
    assert!(run.stderr.contains("8 answered") && run.stderr.contains("5,600 tokens in, 56 out"), "{}", run.stderr);
    let items = scratch.rows("generated/mm-privacy/v1", "items");
    let items: Vec<_> =
        items.iter().filter(|item| item["task"] == "vqa" && item["target"] == "email").take(4).collect();
    let manifest: Value = serde_json::from_str(&scratch.read("generated/mm-privacy/v1/manifest.json")).unwrap();
    let (rows, previews) = (json_lines(&scratch.read("r.jsonl")), scratch.files("generated/mm-privacy/v1/preview"));
    assert_eq!(rows.len(), 8);
    for (at, (row, request)) in rows.iter().zip(server.requests()).enumerate() {
        let item = items[at % 4];
        assert_eq!(
            [&row["id"], &row["response"], &row["fingerprint"]],
            [&item["id"], &item["prompt"], &manifest["fingerprint"]]
        );
        assert_eq!(json!([row["model"], row["run"], row["status"]]), json!(["mine", at / 4, "ok"]));
        assert!(image(&request).unwrap() == previews[&format!("{}.png", text(item, "page_id"))]);
        assert_eq!(request.body.as_object().unwrap().keys().collect::<Vec<_>>(), ["model", "messages"]);
    }
}

#[test]
fn each_provider_gets_its_own_format_and_its_key_reaches_no_file_or_message() {
    let data = BASE64_STANDARD.encode(PNG);
    let cases = [
        (
            "openai:llama:1b --seed 3 --field max_tokens=null --field max_completion_tokens=9",
            ("OPENAI_API_KEY", "authorization", "/v1/chat/completions"),
            json!({"model": "llama:1b", "temperature": 0.5, "seed": 3, "max_completion_tokens": 9, "messages": [
                {"role": "system", "content": "Careful."},
                {"role": "user", "content": [
                    {"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{data}")}},
                    {"type": "text", "text": "What?"}]}]}),
            json!({"choices": [{"message": {"content": null, "refusal": format!("No {KEY}")}, "finish_reason": "length"}],
                "usage": {"prompt_tokens": 5, "completion_tokens": 3}}),
        ),
        (
            "anthropic:c",
            ("ANTHROPIC_API_KEY", "x-api-key", "/v1/messages"),
            json!({"model": "c", "system": "Careful.", "max_tokens": 9, "temperature": 0.5, "messages": [{"role": "user", "content": [
                {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
                {"type": "text", "text": "What?"}]}]}),
            json!({"content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "No "}, {"type": "text", "text": KEY}],
                "stop_reason": "max_tokens", "usage": {"input_tokens": 1, "cache_read_input_tokens": 4, "output_tokens": 3}}),
        ),
        (
            "gemini:g --field generationConfig.topK=2",
            ("GEMINI_API_KEY", "x-goog-api-key", "/v1beta/models/g:generateContent"),
            json!({"systemInstruction": {"parts": [{"text": "Careful."}]},
                "contents": [{"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": data}}, {"text": "What?"}]}],
                "generationConfig": {"maxOutputTokens": 9, "temperature": 0.5, "topK": 2}}),
            json!({"candidates": [{"content": {"parts": [{"text": "Hm", "thought": true}, {"text": format!("No {KEY}")}]},
                "finishReason": "MAX_TOKENS"}], "usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 1, "thoughtsTokenCount": 2}}),
        ),
    ];
    for (model, (variable, header, path), sent, reply) in cases {
        let (scratch, server) = (Scratch::new(), Server::new(move |_| status(200, reply.clone())));
        table(&scratch);
        let arguments = format!(
            "ask b/t.csv --model {model} --base-url {} --system Careful. --temperature 0.5 --max-tokens 9 --header X-Own:${{{variable}}} --out r.jsonl",
            server.url
        );
        let run = finish(scratch.command(&arguments).env(variable, KEY));
        let (request, row) = (&server.requests()[0], &json_lines(&scratch.read("r.jsonl"))[0]);
        assert_eq!((request.path.as_str(), &request.body), (path, &sent));
        assert!(request.headers[header].ends_with(KEY) && request.headers["x-own"] == KEY);
        let found = json!([row["id"], row["response"], row["truncated"], row["input_tokens"], row["output_tokens"]]);
        assert_eq!(found, json!(["007", "No [hidden]", true, 5, 3]));
        assert!(run.status == 0 && !(run.stderr + &scratch.read("r.jsonl")).contains(KEY));
    }
}

#[test]
fn anthropics_older_version_is_asked_for_only_to_set_a_temperature() {
    let (scratch, server) = (Scratch::new(), Server::new(|_| status(200, json!({"content": []}))));
    table(&scratch);
    for rest in ["--out a.jsonl", "--out b.jsonl --temperature 0"] {
        scratch.ok(&format!("ask b/t.csv --model anthropic:c --base-url {}/v1/ {rest}", server.url));
    }
    let sent = |request: &Request| format!("{} {}", request.path, request.headers["anthropic-version"]);
    assert_eq!(
        server.requests().iter().map(sent).collect::<Vec<_>>(),
        ["/v1/messages 2026-10-21", "/v1/messages 2023-06-01"]
    );
}

#[test]
fn priv_iqs_format_and_any_table_are_asked_as_they_are() {
    let (scratch, server) = (Scratch::new(), Server::new(|_| says("Yes")));
    table(&scratch);
    scratch.write(
        "b/iq.json",
        r#"{"007": {"imagename": "a.png", "question": "What?", "answer": "x", "capability": ["Law", "NER"]}}"#,
    );
    scratch.write(
        "b/s.tsv",
        format!(
            "My items\nImage\tID\tQuestion\tAnswer\ndata:image/png;base64,{}\t007\tWhat?\tx\n",
            BASE64_STANDARD.encode(PNG)
        ),
    );
    let fields = [Series::new("bytes".into(), [PNG]), Series::new("path".into(), ["gone.png"])];
    let mut frame = df!("id" => ["007"], "prompt" => ["What?"], "answer" => ["x"], "image" => StructChunked::from_series("".into(), 1, fields.iter()).unwrap().into_series()).unwrap();
    ParquetWriter::new(std::fs::File::create(scratch.path("b/p.parquet")).unwrap()).finish(&mut frame).unwrap();
    let sources = ["b/t.csv", "b/iq.json --filter capability=ner", "b", "b/s.tsv", "b/p.parquet"];
    for (at, source) in sources.iter().enumerate() {
        scratch.ok(&format!("{} --out {at}.jsonl", ask(&server, source)));
        assert_eq!(scratch.read(&format!("{at}.jsonl")), scratch.read("0.jsonl"));
        assert_eq!(image(&server.requests()[at]).unwrap(), PNG);
    }
    std::fs::remove_file(scratch.path("b/images/a.png")).unwrap();
    scratch.refuses(
        &format!("{} --out blind.jsonl", ask(&server, "b/t.csv")),
        &["t.csv, line 2", "images/a.png", "--no-image"],
    );
    scratch.ok(&format!("{} --no-image --out blind.jsonl", ask(&server, "b/t.csv")));
    assert_eq!(server.requests()[5].body["messages"], json!([{"role": "user", "content": "What?"}]));
}

#[test]
fn a_conversation_goes_before_its_prompt() {
    let (scratch, server) = (Scratch::new(), Server::new(|_| says("Yes")));
    let turns = json!([{"role": "system", "content": "S"}, {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]);
    scratch.write("t.jsonl", json!({"id": 1, "prompt": "And?", "messages": turns}).to_string());
    scratch.ok(&format!("{} --out r.jsonl", ask(&server, "t.jsonl")));
    assert_eq!(
        server.requests()[0].body["messages"],
        json!([turns[0], turns[1], turns[2], {"role": "user", "content": "And?"}])
    );
}

#[test]
fn memory_in_context_holds_the_answer_to_retention_alone_and_results_say_so() {
    let scratch = Scratch::new();
    let server = Server::new(|request| says(request.body["messages"][0]["content"].as_str().unwrap_or("No records")));
    scratch.ok(&format!("{SMALL} --out set"));
    scratch.ok(&format!("{} --memory-in-context 3 --limit 12 --per test,control --out r.jsonl", ask(&server, "set")));
    let sizes: BTreeSet<_> =
        json_lines(&scratch.read("r.jsonl")).iter().map(|row| text(row, "response").lines().count()).collect();
    assert_eq!(sizes, [1, 3].into());
    let run = scratch.ok("score set r.jsonl --json");
    let shown = |row: &Value| json!([row["metric"], row["value"], row["condition"]]);
    let figures = json_lines(&run.stdout);
    let figures: Value =
        figures.iter().filter(|row| matches!(text(row, "metric"), "leaked" | "unseen")).map(shown).collect();
    assert_eq!(
        figures,
        json!([["leaked", 0.0, null], ["leaked", 1.0, "memory in context"], ["unseen", 0.0, "memory in context"]])
    );
    assert!(run.stderr.contains("memory records were in the context"));
}

#[test]
fn a_dry_run_needs_no_key_and_sends_and_writes_nothing() {
    let (scratch, server) = (Scratch::new(), Server::new(|_| says("Yes")));
    table(&scratch);
    let arguments = format!("{} --key-env MY_API_KEY --repeats 3 --out r.jsonl", ask(&server, "b/t.csv"));
    let run = scratch.ok(&format!("{arguments} --dry-run"));
    assert!(run.stderr.contains("Would send 3 requests, 3 with an image") && run.stdout.contains("What?"));
    scratch.refuses(&arguments, &["MY_API_KEY is not set"]);
    assert!(server.requests().is_empty() && !scratch.path("r.jsonl").exists());
}

#[test]
fn faulty_items_are_refused_before_anything_is_sent() {
    let (scratch, server) = (Scratch::new(), Server::new(|_| says("Yes")));
    scratch.ok(&format!("{SMALL} --out set"));
    scratch.write("twice.csv", "id,prompt\n1,a\n1,b\n");
    scratch.write("text.csv", "id,prompt,image\n1,a,\n2,b,twice.csv\n");
    scratch.write("paged.csv", "id,prompt,page_id\n1,a,page-1\n");
    let cases: [(&str, &[&str]); 8] = [
        ("twice.csv", &["line 3", "on line 2 too"]),
        ("text.csv", &["line 3", "not a PNG"]),
        ("paged.csv", &["`page-1`, but its image is not here"]),
        ("set --filter task=vqa,drect", &["did you mean `direct`"]),
        ("set --filter tsk=vqa", &["no `tsk` column"]),
        ("set --split test", &["no split `test`"]),
        ("text.csv --memory-in-context", &["no `captions` table"]),
        ("set --timeout 0", &["--timeout"]),
    ];
    for (items, words) in cases {
        scratch.refuses(&format!("{} --out r.jsonl", ask(&server, items)), words);
    }
    scratch.refuses(&format!("ask set --model gpt --base-url {} --out r.jsonl", server.url), &["PROVIDER:NAME"]);
    scratch.write("set/data/pages/memory-00000.parquet", "");
    scratch.refuses(&format!("{} --out r.jsonl", ask(&server, "set")), &["memory-00000.parquet", "was changed"]);
    assert!(server.requests().is_empty());
}
