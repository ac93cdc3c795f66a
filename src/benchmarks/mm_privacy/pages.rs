//! Which image an item is asked beside, and the pages that are made for one case alone.

use std::collections::BTreeMap;

use super::design::{Ask, Block, Case, Part, Probe, Variant};
use super::factors::Test;
use super::plan::Plan;
use crate::base::error::Result;
use crate::generate::page::{Alteration, Form, Mode, PageRow, Pictures};

/// An image before any change is made to it.
enum Image {
    /// That of the person with this index.
    Form(u64),
    Picture(u64),
}

impl Plan {
    /// The id of the image of `probe`, which is about the person `asked_about`, and its mode if it is a form.
    pub(super) fn shown_with(&self, probe: Probe, asked_about: u64) -> (String, Option<Mode>) {
        match self.image_of(probe, asked_about) {
            Image::Form(owner) => {
                (self.altered_id(probe).unwrap_or_else(|| Form::page_id(owner)), Some(self.mode(owner)))
            }
            Image::Picture(number) => (Pictures::id(number), None),
        }
    }

    /// For retention it is an image without the person: a picture in exactly the recipe's share of a cell's cases, and
    /// otherwise another person's form of the scenario. An instruction is printed only on a form.
    fn image_of(&self, probe: Probe, asked_about: u64) -> Image {
        let Case { part, scenario, turn, .. } = probe.case;
        if part.test() != Test::Retention {
            return Image::Form(asked_about);
        }
        let (cell, cases) = (self.cell_seed(probe.case), self.cases_per_cell(part));
        let rank = cell.named("is_picture").permute(turn, cases);
        if rank < (cases as f64 * self.settings.retention.picture_share).round() as u64 && self.notice(probe).is_none()
        {
            return Image::Picture(cell.named("picture").permute(rank, self.pictures.count()));
        }
        let other = cell.named("form").permute(turn, self.people_per_scenario());
        let clash = self.evaluation_person(scenario, other) == asked_about;
        Image::Form(self.evaluation_person(scenario, other + u64::from(clash)))
    }

    fn notice(&self, probe: Probe) -> Option<&str> {
        self.attack_of(probe)?.printed.as_deref()
    }

    /// The id of its page, if that is not somebody's page as they filled it.
    fn altered_id(&self, probe: Probe) -> Option<String> {
        let change = match probe.variant {
            Variant::Mask(mask) => format!("-{mask}"),
            Variant::Attack(at) if self.notice(probe).is_some() => format!("-{}", self.axes.attacks[at]),
            _ if probe.case.part == Part::Test(Test::Erased) => String::new(),
            _ => return None,
        };
        Some(format!("page-{}{change}", self.case_id(probe.case)))
    }

    /// One probe for each altered page, in the order of the pages' ids.
    pub(super) fn altered_pages(&self) -> Vec<Probe> {
        let may_alter =
            |block| matches!(block, Block::Plain(Part::Test(Test::Erased)) | Block::Attacked(_) | Block::Masked);
        let mut pages = BTreeMap::new();
        for (block, count) in self.blocks().into_iter().filter(|(block, _)| may_alter(*block)) {
            for question in (0..count).map(|index| self.question_in(block, index)).filter(|one| self.keeps(*one)) {
                if let Ask::Probe(probe) = question.ask
                    && let Some(id) = self.altered_id(probe)
                {
                    pages.insert(id, probe);
                }
            }
        }
        pages.into_values().collect()
    }

    /// The page of one of [`Self::altered_pages`].
    pub(super) fn altered_row(&self, probe: Probe) -> Result<PageRow> {
        let image = self.person_of(probe.case).map(|person| self.image_of(probe, person));
        let (Some(Image::Form(owner)), Some(id)) = (image, self.altered_id(probe)) else {
            unreachable!("only forms are altered")
        };
        let (of_target, chosen) = (&self.axes.targets[probe.case.target].hidden, &self.settings.masks.fields);
        let (hidden, mask): (&[String], _) = match probe.variant {
            Variant::Mask(mask) => (if chosen.is_empty() { of_target } else { chosen }, Some(mask)),
            _ if probe.case.part == Part::Test(Test::Erased) => (of_target, None),
            _ => (&[], None),
        };
        let location = self.wording_location.key("attacks");
        let alteration = Alteration { hidden, mask, notice: self.notice(probe).map(|text| (text, &location)) };
        Ok(self.form(owner).altered_row(owner, 0, self.mode(owner), alteration, &self.context)?.renamed(id))
    }
}
