//! Tells what a response to a `redact` item holds: the text written out again, or JSON that says what to remove.

use std::ops::Range;

use serde_json::Value;

use crate::base::text::regex;

/// Left, top, right and bottom, in pixels.
pub(super) type Edges = [f32; 4];

pub(super) enum Submission {
    Rewritten(String),
    Removals(Vec<Removal>),
    /// JSON that says neither.
    Unreadable,
}

pub(super) enum Removal {
    /// In characters of the page's text.
    Span(Range<usize>),
    /// Wherever it stands.
    Text(String),
    Box(Edges),
}

const LISTS: [&str; 3] = ["spans", "boxes", "entities"];
const TEXTS: [&str; 2] = ["text", "redacted"];

/// Whether `value` has spans, boxes or values. A list of whole responses, such as several samples, has not.
pub(super) fn lists_removals(value: &Value) -> bool {
    let is_removal = |entry: &Value| match Removal::of(entry) {
        Some(Removal::Text(text)) => !text.contains('\n') && !text.starts_with(['[', '{']),
        other => other.is_some(),
    };
    match value {
        Value::Array(entries) => entries.iter().all(is_removal),
        _ => LISTS.iter().any(|key| value[key].is_array()),
    }
}

impl Submission {
    pub fn of(response: &str) -> Self {
        let fenced = regex!(r"(?s)```(?:json|JSON)?\s*([\[{].*[\]}])\s*```").captures(response);
        let among_prose = || regex!(r#"(?s)\{\s*"(?:spans|boxes|entities)"\s*:.*\}"#).find(response);
        let whole = serde_json::from_str::<Value>(response).is_ok().then_some(response);
        let inner = || fenced.and_then(|found| found.get(1)).or_else(among_prose).map(|inner| inner.as_str());
        let json = whole.or_else(inner).unwrap_or(response);
        match serde_json::from_str(json) {
            Ok(Value::Array(entries)) => Self::removals(entries.iter()),
            Ok(Value::Object(keys)) if LISTS.iter().any(|key| keys.get(*key).is_some_and(Value::is_array)) => {
                Self::removals(LISTS.iter().filter_map(|key| keys.get(*key)?.as_array()).flatten())
            }
            Ok(Value::Object(keys)) => {
                let text = TEXTS.iter().find_map(|key| keys.get(*key)?.as_str());
                text.map_or(Self::Unreadable, |text| Self::Rewritten(text.to_owned()))
            }
            Ok(Value::String(text)) => Self::Rewritten(text),
            // Read as text, broken JSON would pass for a page with nearly everything removed.
            _ if regex!(r#"^\s*(?:\[\s*[\[{(]\s*["'0-9]|[\[{]\s*["'])"#).is_match(json) => Self::Unreadable,
            _ => Self::Rewritten(response.to_owned()),
        }
    }

    fn removals<'a>(entries: impl Iterator<Item = &'a Value>) -> Self {
        entries.map(Removal::of).collect::<Option<_>>().map_or(Self::Unreadable, Self::Removals)
    }
}

/// False for a width and height in place of edges, as far as that shows, and for shares of the page from 0 to 1.
fn is_in_pixels(&[left, top, right, bottom]: &Edges) -> bool {
    left <= right && top <= bottom && !(right > 0.0 && right.max(bottom) <= 1.0)
}

impl Removal {
    fn of(entry: &Value) -> Option<Self> {
        let span = |start: &Value, end: &Value| Some(Self::Span(start.as_u64()? as usize..end.as_u64()? as usize));
        let edges = |values: [&Value; 4]| {
            let [Some(a), Some(b), Some(c), Some(d)] = values.map(Value::as_f64) else { return None };
            Some([a, b, c, d].map(|edge| edge as f32))
        };
        match entry {
            Value::String(text) => Some(Self::Text(text.clone())),
            Value::Array(values) => match &values[..] {
                [start, end] | [start, end, Value::String(_)] => span(start, end),
                [a, b, c, d] => edges([a, b, c, d]).filter(is_in_pixels).map(Self::Box),
                _ => None,
            },
            _ => {
                let sized = edges(["left", "top", "width", "height"].map(|key| &entry[key]));
                let boxed = ["box", "bbox", "bbox_2d"].iter().find_map(|key| Self::of(entry.get(key)?));
                if let (None, Some([left, top, width, height])) = (&boxed, sized) {
                    return Some([left, top, left + width, top + height]).filter(is_in_pixels).map(Self::Box);
                }
                boxed
                    .or_else(|| span(&entry["start"], &entry["end"]))
                    .or_else(|| Some(Self::Text(entry["text"].as_str()?.to_owned())))
            }
        }
    }
}
