//! Finds claims in JSON: schema.org's ClaimReview however it is wrapped, and Google's Fact Check records.

use serde_json::Value;

use super::Found;
use super::table::split_tags;
use crate::base::html::fragment_text;

/// Adds every review in `value` to `found`, even one whose claim is empty. A reference by `@id` is looked
/// up in `root`.
pub(super) fn collect(value: &Value, root: &Value, found: &mut Vec<Found>) {
    match value {
        Value::Object(_) if is_review(value) => found.push(claim_review(value, root)),
        Value::Object(record)
            if record.contains_key("text")
                && (record.contains_key("claimReview") || record.contains_key("claimDate")) =>
        {
            let reviews = entries(&value["claimReview"]);
            found.extend(
                reviews.iter().chain(reviews.is_empty().then_some(&Value::Null)).map(|review| google(value, review)),
            );
        }
        Value::Object(object) => object.values().for_each(|inner| collect(inner, root, found)),
        Value::Array(list) => list.iter().for_each(|inner| collect(inner, root, found)),
        _ => {}
    }
}

fn is_review(value: &Value) -> bool {
    let types = entries(&value["@type"]).iter().chain(entries(&value["type"]));
    value.get("claimReviewed").is_some()
        || types.filter_map(Value::as_str).any(|name| name.to_lowercase().ends_with("claimreview"))
}

fn claim_review(review: &Value, root: &Value) -> Found {
    let first = |value| entries(value).first().map_or(&Value::Null, |first| resolve(first, root));
    let (item, rating) = (first(&review["itemReviewed"]), first(&review["reviewRating"]));
    let authors = entries(&item["author"]).iter().map(|author| words(resolve(author, root)));
    // A number means nothing across sites, but some put their word where the number belongs.
    let ratings =
        [&rating["alternateName"], &rating["alternativeName"], &rating["name"], rating, &rating["ratingValue"]];
    let page = &review["mainEntityOfPage"];
    Found {
        claim: claim_text(first(&review["claimReviewed"])),
        rating: ratings.into_iter().map(words).find(|text| text.contains(char::is_alphabetic)).unwrap_or_default(),
        claimant: authors.filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", "),
        url: [&review["url"], page, &page["@id"]]
            .into_iter()
            .filter_map(|url| first(url).as_str())
            .find(|url| !url.is_empty())
            .unwrap_or("")
            .trim()
            .to_owned(),
        page_language: Some(words(review["inLanguage"].get("alternateName").unwrap_or(&review["inLanguage"])))
            .filter(|code| !code.is_empty()),
        tags: entries(&review["keywords"]).iter().flat_map(|tags| split_tags(&words(tags))).collect(),
        ..Found::dated(&["datePublished", "dateCreated"].map(|key| words(&review[key])))
    }
}

/// `claimReviewed` should be a text. Some sites put a `Claim` there, whose `name` is only a title.
fn claim_text(claim: &Value) -> String {
    words(claim.get("text").unwrap_or(claim))
}

fn google(claim: &Value, review: &Value) -> Found {
    Found {
        claim: words(&claim["text"]),
        rating: words(&review["textualRating"]),
        claimant: words(&claim["claimant"]),
        source: words(&review["publisher"]["site"]),
        url: review["url"].as_str().unwrap_or("").to_owned(),
        language: words(&review["languageCode"]),
        ..Found::dated(&[words(&review["reviewDate"])])
    }
}

/// A list's entries, or the one value that stands in its place.
pub(super) fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Array(list) => list,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn resolve<'a>(value: &'a Value, root: &'a Value) -> &'a Value {
    let id =
        value.as_object().filter(|keys| keys.keys().all(|key| key.starts_with('@'))).and_then(|keys| keys.get("@id"));
    let mut nodes = entries(root).iter().flat_map(|block| entries(&block["@graph"]).iter().chain([block]));
    id.and_then(|id| nodes.find(|node| node["@id"] == *id)).unwrap_or(value)
}

/// A text, the first of a list, or a thing's name.
fn words(value: &Value) -> String {
    match value {
        Value::String(text) => fragment_text(text),
        Value::Bool(flag) => flag.to_string(),
        Value::Array(list) => list.first().map(words).unwrap_or_default(),
        Value::Object(thing) => thing.get("name").or(thing.get("@value")).map(words).unwrap_or_default(),
        _ => String::new(),
    }
}
