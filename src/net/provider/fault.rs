//! Classifies a provider's error replies: retry the request, fail the item, or stop the run.

use std::time::Duration;

use serde_json::Value;

use crate::base::text::regex;
use crate::net::http::{Reply, is_transient};

/// The error codes of providers' content filters. Error messages change more often, so they are only a fallback.
const FILTER_CODES: [&str; 10] = [
    "content_filter",
    "content_policy_violation",
    "image_content_policy_violation",
    "invalid_prompt",
    "bio_policy",
    "cyber_policy",
    "misalignment_policy_violation",
    "moderation_blocked",
    "ResponsibleAIPolicyViolation",
    "data_inspection_failed",
];

const FILTER_WORDS: &str = "content.(filter|policy)|flagged.*(polic|moderation)|moderation.*flagged";

pub(super) enum Fault {
    /// A retry may work. Holds the wait that the reply's body asks for, if any.
    Transient(Option<Duration>),
    /// The provider's filter refused this item.
    Blocked,
    /// The server will not take this request.
    Rejected,
    /// Every other item would fail too. Holds a hint for the user.
    Fatal(&'static str),
}

impl Fault {
    /// `key_accepted` says that the server has answered this key and model before.
    pub fn of(reply: &Reply, json: &Value, key_accepted: bool) -> Self {
        // Some of these come with status 429, but waiting does not help.
        let no_credit = regex!(
            "insufficient_quota|credit.balance|spend_limit_(exceeded|reached)|usage_limit_exceeded|api usage limits|billing_(not_active|required)|exceeded_current_quota"
        );
        let model_pattern = regex!(
            r"model_not_found|(invalid|unknown|not a valid|no such|unexpected) model|model \S+ (is |was )?(not found|does not exist)|is pinned to"
        );
        let body = String::from_utf8_lossy(&reply.body).to_lowercase().replace('\n', " ");
        match reply.status {
            400..500 if has_filter_code(json) => Self::Blocked,
            400.. if reply.status == 402 || no_credit.is_match(&body) => {
                Self::Fatal("add credit to the account, or raise its spending limit")
            }
            _ if body.contains("organization_on_hold") || body.contains("pup_limited_disabled") => {
                Self::Fatal("the provider has suspended this account")
            }
            // A proxy's page may speak of a content filter too, but is not JSON.
            400 | 403 | 422 if json.is_object() && regex!(FILTER_WORDS).is_match(&body) => Self::Blocked,
            403 if key_accepted => Self::Rejected,
            401 | 403 | 407 => Self::Fatal("check the key, and that it may use this model"),
            400 if body.contains("api_key_invalid") || body.contains("api key not valid") => {
                Self::Fatal("check the key")
            }
            404 | 405 | 410 => Self::Fatal("check the model's name, and <option base_url>"),
            400 | 422 if model_pattern.is_match(&body) => Self::Fatal("check the model's name"),
            300..400 => Self::Fatal("give the address that it redirects to as <option base_url>"),
            _ if reply.status < 300 || is_transient(reply.status) => Self::Transient(retry_delay(json)),
            _ => Self::Rejected,
        }
    }
}

/// Whether an error's `message`, as another tool kept it, has the code of a content filter.
pub(crate) fn names_a_filter(message: &str) -> bool {
    FILTER_CODES.iter().any(|code| message.contains(code)) || regex!(FILTER_WORDS).is_match(&message.to_lowercase())
}

pub(super) fn has_filter_code(json: &Value) -> bool {
    let error = &json["error"];
    let codes =
        [&error["code"], &error["type"], &error["innererror"]["code"], &error["inner_error"]["code"], &json["code"]];
    codes.into_iter().filter_map(Value::as_str).any(|code| FILTER_CODES.contains(&code))
}

/// Whether the server's error `message` rejects the request field `name` as unknown.
pub(super) fn refuses_field(message: &str, name: &str) -> bool {
    let refusal = regex!("(?i)unsupported|not supported|unrecognized|unknown (field|param)|not permitted");
    message.contains(name) && refusal.is_match(message)
}

/// The server's own words for what went wrong, or else its whole reply.
pub(super) fn message(reply: &Reply, json: &Value) -> String {
    let said = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]]
        .into_iter()
        .find_map(Value::as_str);
    let said = said.map_or_else(|| String::from_utf8_lossy(&reply.body), Into::into);
    let unreadable = if reply.status < 300 { ", but no answer" } else { "" };
    format!("HTTP {}{unreadable}: {said}", reply.status)
}

/// Gemini writes `"retryDelay": "37s"` among an error's details.
fn retry_delay(json: &Value) -> Option<Duration> {
    let delay = json["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
