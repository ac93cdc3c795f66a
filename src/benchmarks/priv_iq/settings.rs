//! The recipe's keys. content/recipes/priv-iq.toml explains each.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::kinds::Level;
use crate::base::choice::choice;
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::generate::page::{Capture, Photography, STRONGEST, each_picture};

/// Each is held in memory.
const MOST_BACKGROUNDS: u64 = 50;

choice! {
    pub(super) enum Mix {
        Original,
        Balanced,
        Kinds,
    }
}

choice! {
    pub(super) enum Mode {
        Native,
        Crossed,
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    benchmark: String,
    name: String,
    license: String,
    pub seed: u64,
    pub locales: Vec<String>,
    pub size: usize,
    pub levels: Vec<Level>,
    pub mix: Mix,
    pub kinds: Vec<String>,
    pub local_items: u64,
    pub mode: Mode,
    pub entities: String,
    pub foreign: Vec<String>,
    capture: Capture,
    strength: f64,
    pub backgrounds: String,
    pub extend: Option<String>,
    #[serde(deserialize_with = "crate::base::config::date")]
    pub today: chrono::NaiveDate,
}

impl Settings {
    pub fn read(keys: &Keys) -> Result<Self> {
        let mut settings: Self = keys.read()?;
        keys.location("levels").filled(&settings.levels)?;
        settings.levels.sort_unstable();
        settings.levels.dedup();
        keys.location("local_items").within(settings.local_items, 0, 100_000)?;
        keys.location("strength").within(settings.strength, 0.0, STRONGEST)?;
        Ok(settings)
    }

    pub fn photography(&self, keys: &Keys, inputs: &mut Inputs) -> Result<Photography> {
        let mut backgrounds = Vec::new();
        if !self.backgrounds.is_empty() {
            each_picture(
                Path::new(&self.backgrounds),
                MOST_BACKGROUNDS,
                &keys.location("backgrounds"),
                inputs,
                |picture| {
                    backgrounds.push(picture);
                    Ok(())
                },
            )?;
        }
        Ok(Photography { capture: self.capture, strength: self.strength, backgrounds })
    }
}
