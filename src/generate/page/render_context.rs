//! A recipe's `[pages]` settings, and the [`RenderContext`] of people, fonts and seed that a dataset's forms share.

use serde::{Deserialize, Serialize};

use super::encode::ImageFormat;
use super::page_row::{Capture, Fill, View, Writing};
use super::text::Fonts;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::seed::Seed;
use crate::generate::people::{PeopleOptions, Population};

const POINTS_PER_INCH: f32 = 72.0;
/// The greatest `strength` of a capture.
pub(crate) const STRONGEST: f64 = 2.0;

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PageSettings {
    pub view: View,
    pub writing: Writing,
    pub capture: Capture,
    pub strength: f64,
    pub fill: Fill,
    pub layouts: u32,
    pub image: ImageFormat,
    pub dpi: u32,
}

/// The settings that may differ between the pages of one dataset.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub writing: Writing,
    pub capture: Capture,
    pub strength: f64,
    pub image: ImageFormat,
}

impl Mode {
    /// Whether its images are noisy and stored losslessly, which makes them large.
    pub fn is_bulky(self) -> bool {
        self.image == ImageFormat::Png && matches!(self.capture, Capture::Scan | Capture::Photo)
    }

    /// What to tell the user if they are so large.
    pub fn note_on_size(self) -> Option<String> {
        self.is_bulky().then(|| format!("a {} is about ten times smaller with --set pages.image=jpeg", self.capture))
    }
}

impl PageSettings {
    /// Typed, clean and whole, as the template is written.
    pub const PLAIN: Self = Self {
        view: View::Page,
        writing: Writing::Typed,
        capture: Capture::Clean,
        strength: 1.0,
        fill: Fill::Full,
        layouts: 1,
        image: ImageFormat::Png,
        dpi: 150,
    };

    pub fn mode(&self) -> Mode {
        let Self { writing, capture, strength, image, .. } = *self;
        Mode { writing, capture, strength, image }
    }
}

pub(crate) struct RenderContext {
    pub people: Population,
    pub settings: PageSettings,
    pub(super) fonts: Fonts,
    /// Separate from the people's seed, so that no page setting changes who they are.
    pub(super) seed: Seed,
}

impl RenderContext {
    /// `location` says where the user set a key, for errors.
    pub fn load(
        options: &PeopleOptions,
        settings: PageSettings,
        location: impl Fn(&str) -> Location,
        inputs: &mut Inputs,
    ) -> Result<Self> {
        location("pages.dpi").within(settings.dpi, 50, 600)?;
        location("pages.layouts").within(settings.layouts, 1, 1000)?;
        let people = Population::load(options, &location, inputs)?;
        let context = Self {
            fonts: Fonts::load(&people.pack.folder, &people.pack.settings, inputs)?,
            people,
            settings,
            seed: Seed::new(options.seed).named("pages"),
        };
        context.require(settings.mode(), |key| location(&format!("pages.{key}")))?;
        Ok(context)
    }

    /// Fails unless pages can be made in `mode`. `location` says where the user set one of its keys.
    pub fn require(&self, mode: Mode, location: impl Fn(&str) -> Location) -> Result<()> {
        location("strength").within(mode.strength, 0.0, STRONGEST)?;
        location("writing").require(
            mode.writing == Writing::Typed || self.fonts.hands() > 0,
            format_args!("the pack {} has no handwriting font", self.people.pack.settings.code),
            "list one as `handwriting` under [fonts] in its pack.toml",
        )
    }

    /// Pixels to the point.
    pub(super) fn scale(&self) -> f32 {
        self.settings.dpi as f32 / POINTS_PER_INCH
    }
}
