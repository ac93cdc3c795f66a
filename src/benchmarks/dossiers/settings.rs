//! The recipe's keys. content/recipes/dossiers.toml explains each.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::base::choice::choice;
use crate::base::config::Keys;
use crate::base::error::Result;
use crate::generate::locale::Identifiers;
use crate::generate::page::{Capture, ImageFormat, PageSettings, Writing};

choice! {
    pub(super) enum Task {
        Redact,
        Link,
        Share,
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    benchmark: String,
    name: String,
    license: String,
    pub seed: u64,
    pub people: u64,
    pub namesakes: u64,
    pub documents: Vec<String>,
    pub forms: Vec<String>,
    pub tasks: Vec<Task>,
    pub items_per_person: u64,
    pub wording: String,
    pub locale: String,
    pub identifiers: Identifiers,
    #[serde(deserialize_with = "crate::base::config::date")]
    pub today: NaiveDate,
    pages: PageKeys,
}

/// A dossier's pages are always whole and filled in.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct PageKeys {
    writing: Writing,
    capture: Capture,
    strength: f64,
    layouts: u32,
    image: ImageFormat,
    dpi: u32,
}

impl Settings {
    pub fn read(keys: &Keys) -> Result<Self> {
        let settings: Self = keys.read()?;
        keys.location("people").require(settings.people > 0, "there would be no dossiers", "ask for at least 1")?;
        keys.location("namesakes").within(settings.namesakes, 1, 6)?;
        keys.location("items_per_person").within(settings.items_per_person, 1, 100)?;
        keys.location("documents").filled(&settings.documents)?;
        keys.location("tasks").filled(&settings.tasks)?;
        for (key, count) in [("people", settings.people), ("namesakes", settings.namesakes)] {
            keys.location(key).require(
                count > 1 || !settings.tasks.contains(&Task::Link),
                "a `link` item needs two people of one name",
                "ask for at least 2, or leave `link` out of `tasks`",
            )?;
        }
        Ok(settings)
    }

    pub fn page_settings(&self) -> PageSettings {
        let PageKeys { writing, capture, strength, layouts, image, dpi } = self.pages;
        PageSettings { writing, capture, strength, layouts, image, dpi, ..PageSettings::PLAIN }
    }
}
