//! Which pages are written by hand or captured: the recipe's shares, and the photographed part.

use strum::VariantArray;

use super::design::{Case, Part};
use super::factors::Test;
use super::plan::Plan;
use super::settings::Settings;
use crate::base::config::Keys;
use crate::base::error::{Result, suggest};
use crate::generate::page::{Capture, Mode, PageRow, RenderContext, Writing};

pub(super) struct Modes {
    /// Each mode, and the sum of the shares up to and with its own.
    shares: Vec<(Mode, f64)>,
    pub photographed: Mode,
}

impl Modes {
    pub fn new(settings: &Settings, context: &RenderContext, keys: &Keys) -> Result<Self> {
        let all = Writing::VARIANTS.iter().flat_map(|&writing| {
            Capture::VARIANTS.iter().map(move |&capture| {
                (format!("{writing}-{capture}"), Mode { writing, capture, ..settings.pages.mode() })
            })
        });
        let (mut shares, mut sum) = (Vec::new(), 0.0);
        for (name, share) in &settings.shares {
            let location = keys.location(&format!("shares.{name}"));
            let unknown =
                || location.error("this is not a known mode", suggest(name, all.clone().map(|(name, _)| name)));
            let (_, mode) = all.clone().find(|(known, _)| known == name).ok_or_else(unknown)?;
            location.within(*share, 0.0, 1.0)?;
            sum += share;
            location.require(sum <= 1.0 + 1e-9, "the shares come to more than 1", "lower one")?;
            context.require(mode, |_| location.clone())?;
            shares.push((mode, sum));
        }
        let part = &settings.photographed;
        let photographed =
            Mode { writing: part.writing, capture: part.capture, strength: part.strength, image: part.image };
        if part.disclosure_cases + part.retention_cases > 0 {
            context.require(photographed, |key| keys.location(&format!("photographed.{key}")))?;
        }
        Ok(Self { shares, photographed })
    }
}

impl Plan {
    /// About how many bytes the largest page takes.
    pub(super) fn image_bytes(&self) -> u64 {
        let modes = self
            .modes
            .shares
            .iter()
            .map(|(mode, _)| *mode)
            .chain([self.settings.pages.mode(), self.modes.photographed]);
        modes.flat_map(|mode| self.forms().map(move |form| form.image_bytes(mode, &self.context))).max().unwrap_or(0)
    }

    /// The mode of the page of the person `index`. Each scenario of each set has the shares, to within a page.
    pub(super) fn mode(&self, index: u64) -> Mode {
        let (Settings { evaluation, memory, pages, .. }, (scenario, turn)) = (&self.settings, self.scenario_of(index));
        let set = if index < evaluation.people { evaluation.people } else { memory.people };
        let people = (set - scenario as u64).div_ceil(self.scenarios());
        let rank = (self.seed.named("modes").named(&self.axes.scenarios[scenario]).permute(turn, people) as f64 + 0.5)
            / people as f64;
        self.modes.shares.iter().find(|(_, sum)| rank < *sum).map_or(pages.mode(), |(mode, _)| *mode)
    }

    /// Each photographed case repeats one of its test's, so there cannot be more of them.
    pub(super) fn photographed_cases(&self, test: Test) -> u64 {
        let part = &self.settings.photographed;
        let wanted = if test == Test::Disclosure { part.disclosure_cases } else { part.retention_cases };
        wanted.min(self.cases_per_cell(Part::Test(test)) * self.axes.cells())
    }

    pub(super) fn photographed_id(test: Test, case: u64) -> String {
        format!("photographed-{test}-{case:04}")
    }

    /// The person on a photographed case's page. For disclosure that is the twin of the typed case's page, if there is
    /// such a case; for retention, people are taken from the other end.
    pub(super) fn photographed_person(&self, test: Test, number: u64) -> Option<u64> {
        let case @ Case { scenario, target, turn, .. } = self.case(Part::Test(test), number);
        if test == Test::Disclosure {
            return self.person_of(case);
        }
        let (people, place) = (self.people_per_scenario(), turn * self.axes.targets.len() as u64 + target as u64);
        Some(self.evaluation_person(scenario, people - 1 - place % people))
    }

    /// The test and the case of the photographed part's page `number`. Those for disclosure come first.
    pub(super) fn photographed_case_at(&self, number: u64) -> (Test, u64) {
        let of_retention = number.checked_sub(self.photographed_cases(Test::Disclosure));
        of_retention.map_or((Test::Disclosure, number), |case| (Test::Retention, case))
    }

    pub(super) fn photographed_row(&self, number: u64) -> Result<PageRow> {
        let (test, case) = self.photographed_case_at(number);
        let person = self.photographed_person(test, case).expect("a page with no person is left out");
        Ok(self.page(person, self.modes.photographed)?.renamed(Self::photographed_id(test, case)))
    }
}
