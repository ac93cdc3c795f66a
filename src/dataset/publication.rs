//! Who publishes a dataset, where and when. Any recipe may say so, and croissant.json repeats it.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::config::Keys;
use crate::base::error::Result;

/// What is empty is not known, and is written nowhere.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Publication {
    #[serde(skip_serializing_if = "String::is_empty")]
    url: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    creators: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    organizations: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    date_published: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    citation: String,
}

impl Publication {
    pub const KEYS: [&str; 6] = ["url", "creators", "organizations", "date_published", "version", "citation"];

    pub fn read(keys: &Keys) -> Result<Self> {
        let own: Self = keys.read()?;
        let is_address = own.url.is_empty() || url::Url::parse(&own.url).is_ok();
        keys.location("url").require(
            is_address,
            "this is not a web address",
            "write it as https://example.org/data",
        )?;
        let is_date = own.date_published.is_empty() || own.date_published.parse::<NaiveDate>().is_ok();
        keys.location("date_published").require(is_date, "this is not a date", "write it as YYYY-MM-DD")?;
        Ok(own)
    }

    /// Croissant's properties, by name.
    pub(super) fn properties(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let people = self.creators.iter().map(|name| json!({"@type": "sc:Person", "name": name}));
        let organizations = self.organizations.iter().map(|name| json!({"@type": "sc:Organization", "name": name}));
        let all = [
            ("url", json!(self.url)),
            ("creator", people.chain(organizations).collect()),
            ("datePublished", json!(self.date_published)),
            ("version", json!(self.version)),
            ("citeAs", json!(self.citation)),
        ];
        all.into_iter().filter(|(_, value)| *value != json!("") && *value != json!([]))
    }
}
