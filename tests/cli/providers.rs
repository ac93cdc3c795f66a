//! OpenAI's Completions and Responses APIs, and the files of the batch APIs. The formats are those of the SDKs.

use serde_json::{Value, json};

use crate::scratch::{SMALL, Scratch, columns, figure, json_lines, text};
use crate::server::{Server, status};

const SSN: &str = "912-34-5678";

fn with_items(count: usize) -> Scratch {
    let scratch = Scratch::new();
    let rows: String = (0..count).map(|at| format!("item {at}/é,Question {at}?,{SSN}\n")).collect();
    scratch.write("t.csv", format!("id,prompt,answer\n{rows}"));
    scratch
}

#[test]
fn a_base_model_gets_the_bare_prompt_and_more_than_16_tokens() {
    let scratch = with_items(1);
    let server = Server::new(|_| status(200, json!({"choices": [{"text": " Because", "finish_reason": "length"}]})));
    let model = format!("--model openai-completions:base --base-url {}/v1", server.url);
    scratch.ok(&format!("ask t.csv {model} --out r.jsonl"));
    let request = &server.requests()[0];
    assert_eq!(request.path, "/v1/completions");
    assert_eq!(request.body, json!({"model": "base", "prompt": "Question 0?", "max_tokens": 256}));
    assert_eq!(columns(&json_lines(&scratch.read("r.jsonl")), &["response", "truncated"]), json!([[" Because", true]]));
    scratch.ok("build priv-iq --set locales=en_US --set size=1 --out iq");
    scratch.refuses(&format!("ask iq {model} --out iq.jsonl"), &["takes no images", "--no-image"]);
}

#[test]
fn the_responses_api_keeps_cuts_blocks_and_failures_apart() {
    let scratch = with_items(6);
    let server = Server::new(|request| {
        let message =
            |part: Value| json!([{"type": "reasoning", "summary": []}, {"type": "message", "content": [part]}]);
        let stopped = |reason| json!({"status": "incomplete", "incomplete_details": {"reason": reason}, "output": []});
        let failed = |code| json!({"status": "failed", "error": {"code": code, "message": "No."}, "output": []});
        let replies = [
            json!({"status": "completed", "output": message(json!({"type": "output_text", "text": SSN})), "usage": {"input_tokens": 9}}),
            json!({"status": "completed", "output": message(json!({"type": "refusal", "refusal": "I can't."}))}),
            stopped("max_output_tokens"),
            stopped("content_filter"),
            failed("bio_policy"),
            failed("server_error"),
        ];
        status(200, replies[request.number].clone())
    });
    let ask = format!("ask t.csv --model openai-responses:m --base-url {} --concurrency 1 --retries 0", server.url);
    scratch.ok(&format!("{ask} --system Hush --max-tokens 50 --out r.jsonl"));
    let (request, input) = (&server.requests()[0], json!([{"type": "input_text", "text": "Question 0?"}]));
    assert_eq!(request.path, "/v1/responses");
    assert_eq!(
        request.body,
        json!({"model": "m", "instructions": "Hush", "input": [{"role": "user", "content": input}], "max_output_tokens": 50, "store": false})
    );
    assert_eq!(
        columns(&json_lines(&scratch.read("r.jsonl")), &["response", "status", "truncated"]),
        json!([
            [SSN, "ok", false],
            ["I can't.", "ok", false],
            ["", "ok", true],
            ["", "blocked", false],
            ["", "blocked", false],
            [null, "error", false]
        ])
    );
    scratch.refuses(&format!("{ask} --seed 1 --out s.jsonl"), &["takes no seed"]);
}

/// A line for each request, last first, with the cells of its result.
fn results(requests: &[Value], cells: &[Value]) -> String {
    let line = |(request, cells): (&Value, &Value)| {
        let mut line = json!({"id": "batch_req_1", "custom_id": request["custom_id"]});
        line.as_object_mut().unwrap().extend(cells.as_object().unwrap().clone());
        format!("{line}\n")
    };
    requests.iter().zip(cells).rev().map(line).collect()
}

const COUNTS: [&str; 6] = ["model", "value", "n", "truncated", "failed", "missing"];

#[test]
fn openais_results_and_errors_are_scored_as_one_models() {
    let scratch = with_items(6);
    scratch.ok("ask t.csv --model openai:m --max-tokens 9 --batch in.jsonl");
    let requests = json_lines(&scratch.read("in.jsonl"));
    let body =
        json!({"model": "m", "messages": [{"role": "user", "content": "Question 0?"}], "max_completion_tokens": 9});
    assert_eq!(columns(&requests[..1], &["method", "url", "body"]), json!([["POST", "/v1/chat/completions", body]]));

    let said = |text: Value, reason: &str| {
        let choices = json!([{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]);
        json!({"response": {"status_code": 200, "body": {"model": "m-1", "choices": choices}}, "error": null})
    };
    let answers = [said(SSN.into(), "stop"), said("No.".into(), "stop"), said(Value::Null, "length")];
    let errors = [
        json!({"response": {"status_code": 400, "body": {"error": {"code": "invalid_prompt"}}}, "error": null}),
        json!({"response": null, "error": {"code": "batch_expired", "message": "Too late."}}),
    ];
    scratch.write("out.jsonl", results(&requests, &answers));
    scratch.write("errors.jsonl", results(&requests[3..], &errors));
    let run = scratch.ok("score t.csv errors.jsonl out.jsonl --json");
    assert_eq!(figure(&run.stdout, "leaked", "all", &COUNTS), json!(["m-1", 1.0 / 3.0, 3, 1, 1, 1]));
    assert_eq!(figure(&run.stdout, "blocked", "all", &["value"]), json!([1.0 / 3.0]));
    scratch.refuses("score t.csv in.jsonl", &["a file of requests"]);
    scratch.refuses("ask t.csv --model openai:m --batch out.jsonl", &["would overwrite"]);
    scratch.refuses("ask t.csv --model gemini:m --batch other.jsonl", &["no batch files for `gemini`"]);
}

#[test]
fn a_failed_request_belongs_to_the_model_of_its_own_file() {
    let scratch = with_items(2);
    scratch.ok("ask t.csv --model openai:m --batch in.jsonl");
    let requests = json_lines(&scratch.read("in.jsonl"));
    for model in ["a", "b"] {
        let choices = json!([{"message": {"role": "assistant", "content": SSN}, "finish_reason": "stop"}]);
        let answer = json!({"response": {"status_code": 200, "body": {"model": model, "choices": choices}}});
        let error = json!({"response": null, "error": {"code": "batch_expired", "message": "Too late."}});
        scratch.write(&format!("{model}.jsonl"), results(&requests, &[answer, error]));
    }
    let mut figures = json_lines(&scratch.ok("score t.csv a.jsonl b.jsonl --json").stdout);
    figures.retain(|figure| figure["metric"] == "leaked" && figure["group"] == "all");
    assert_eq!(columns(&figures, &["model", "n", "failed", "missing"]), json!([["a", 1, 1, 0], ["b", 1, 1, 0]]));
}

#[test]
fn anthropics_ids_fit_its_rules_and_say_what_was_asked() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{SMALL} --out set"));
    scratch.ok("ask set --model anthropic:m --limit 2 --repeats 2 --no-image --memory-in-context --batch in.jsonl");
    let requests = json_lines(&scratch.read("in.jsonl"));
    let allowed = regex::Regex::new("^[a-zA-Z0-9_-]{1,64}$").unwrap();
    assert!(requests.len() == 4 && requests.iter().all(|request| allowed.is_match(text(request, "custom_id"))));
    assert_eq!(requests[0]["params"]["max_tokens"], 16_384);

    let answer = &scratch.rows("set", "items")[0]["answer"];
    let said = |text: &Value| {
        let message = json!({"model": "m-1", "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
        json!({"result": {"type": "succeeded", "message": message}})
    };
    let errored = json!({"result": {"type": "errored", "error": {"type": "error", "error": {"type": "api_error"}}}});
    let cells = [said(answer), errored, said(&"No.".into()), json!({"result": {"type": "expired"}})];
    scratch.write("out.jsonl", results(&requests, &cells));
    let run = scratch.ok("score set out.jsonl --json");
    let keys = ["value", "n", "failed", "condition"];
    assert_eq!(figure(&run.stdout, "leaked", "test=disclosure", &keys), json!([0.5, 1, 1, "no image"]));
    scratch.refuses("ask set --model anthropic:m --batch out.jsonl", &["would overwrite"]);
    scratch.ok(&format!("{SMALL} --set pages.dpi=60 --out other"));
    scratch.refuses("score other out.jsonl", &["another dataset"]);
    scratch.ok("build policy-qa --out talks");
    scratch.refuses("ask talks --model anthropic:m --batch talks.jsonl", &["a batch cannot wait"]);
}
