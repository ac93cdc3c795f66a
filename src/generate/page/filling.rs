//! Renders one page for one person: draws the form, fills in its fields, and applies the capture effects.

use std::collections::{BTreeMap, BTreeSet};

use super::alteration::Alteration;
use super::binding::Subject;
use super::capture::Effects;
use super::encode::Origin;
use super::hand::Hand;
use super::layout::Layout;
use super::page_row::{Capture, Fill, PageRow, View, Writing};
use super::planes::{Pixels, Plane};
use super::raster::Page;
use super::render_context::{Mode, RenderContext};
use super::slot::Slot;
use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::generate::people::{Person, Sex};

/// Other people who write on a form, such as a preparer, have indices from here on, far beyond any table's.
const FIRST_THIRD_PARTY: u64 = 1 << 40;

pub(super) struct Filling<'a> {
    index: u64,
    mode: Mode,
    context: &'a RenderContext,
    applicant: Writer,
    alteration: Alteration<'a>,
}

struct Writer {
    person: Person,
    hand: Option<Hand>,
}

impl Writer {
    fn new(index: u64, writing: Writing, context: &RenderContext) -> Self {
        let hand = (writing == Writing::Hand).then(|| Hand::new(context.seed.named("hands").at(index), &context.fonts));
        Self { person: context.people.person(index), hand }
    }
}

impl<'a> Filling<'a> {
    pub fn new(index: u64, mode: Mode, context: &'a RenderContext) -> Self {
        let applicant = Writer::new(index, mode.writing, context);
        Self { index, mode, context, applicant, alteration: Alteration::default() }
    }

    pub fn altered(self, alteration: Alteration<'a>) -> Self {
        Self { alteration, ..self }
    }

    pub fn row(self, id: String, template: &str, layout: &Layout, page: u64) -> Result<PageRow> {
        let (drawn, effects) = self.draw(layout, page)?;
        let Self { mode, context, applicant: Writer { person, hand }, .. } = self;
        Ok(PageRow {
            page: page as i64 + 1,
            locale: Some(person.locale),
            person_id: Some(person.id),
            writing: Some(mode.writing),
            capture: Some(mode.capture),
            fill: Some(context.settings.fill),
            view: Some(if layout.background.is_some() { View::Page } else { context.settings.view }),
            hand: hand.map(|hand| hand.row(&context.fonts)).unwrap_or_default(),
            effects,
            ..PageRow::new(id, template, drawn, mode.image, Origin::Synthetic)?
        })
    }

    /// `page` counts from 0. What is filled in changes neither the layout nor the capture.
    pub fn draw(&self, layout: &Layout, page: u64) -> Result<(Page<Pixels>, Effects)> {
        let RenderContext { people, fonts, settings, .. } = self.context;
        let scale = self.context.scale();
        let seed = self.context.seed.at(self.index).at(page);
        // A camera sees the whole sheet, and its frame cuts off what is not in the view.
        let sheet_height =
            layout.sheet_height.filter(|_| self.mode.capture == Capture::Photo).unwrap_or(layout.size[1]);
        let [width, height, framed_height] =
            [layout.size[0], sheet_height, layout.size[1]].map(|length| (length * scale).round() as u32);
        let mut page = layout.background.clone().map_or_else(|| Page::blank(width, height), Page::picture);
        layout.printed.iter().for_each(|item| page.draw(item, scale, fonts));

        let roles: BTreeSet<&str> = layout.slots.iter().filter_map(|slot| slot.whose.as_deref()).collect();
        let others: Vec<(&str, Writer)> = roles.into_iter().map(|role| (role, self.third_party(role))).collect();
        let paperwork = people.paperwork(self.index, &self.applicant.person);
        let writers = others.iter().map(|(role, writer)| (Some(*role), writer)).chain([(None, &self.applicant)]);
        let writers: BTreeMap<_, _> = writers
            .map(|(role, writer)| (role, (Subject::new(&writer.person, &paperwork), writer.hand.as_ref())))
            .collect();
        let value = |slot: &Slot| {
            slot.value(&writers[&slot.whose.as_deref()].0, &writers[&None].0, &people.pack.settings.formats)
        };
        let (mut fields, printed): (Vec<_>, Vec<_>) = layout
            .slots
            .iter()
            .filter(|slot| slot.rect.y < sheet_height)
            .filter_map(|slot| Some((slot, value(slot)?)))
            .partition(|(slot, _)| slot.name.is_some());
        for (slot, value) in printed {
            page.draw(&slot.item(value, None, fonts)?, scale, fonts);
        }
        if let Some((text, location)) = self.alteration.notice {
            page.add_notice(text, location, scale, fonts)?;
        }

        let empty = (self.mode.capture != Capture::Clean).then(|| Plane::luma(&page.pixels));
        match settings.fill {
            Fill::Full => {}
            Fill::Partial => leave_some_out(&mut fields, seed.named("partial")),
            Fill::Blank => fields.clear(),
        }
        let office_hand = self.applicant.hand.as_ref().map(|hand| hand.another(fonts));
        let write = |page: &mut Page, slot: &Slot, value: String| -> Result<()> {
            let hand = if slot.is_for_office() { office_hand.as_ref() } else { writers[&slot.whose.as_deref()].1 };
            page.draw_turned(&slot.item(value, hand, fonts)?, slot.turn, slot.rect, scale, fonts);
            Ok(())
        };
        let hidden = self.alteration.take_hidden(&mut fields);
        if let Some(mask) = self.alteration.mask {
            for (slot, value) in hidden {
                let first = page.inked.len();
                write(&mut page, slot, value)?;
                page.mask(mask, slot.rect, first, scale);
            }
        }
        fields.into_iter().try_for_each(|(slot, value)| write(&mut page, slot, value))?;
        let seed = seed.named(self.mode.capture.into());
        let effects = Effects::sample(self.mode.capture, self.mode.strength, seed);
        let page = match empty {
            Some(empty) => page.captured(&empty, framed_height, &effects, scale, seed),
            None => page.into(),
        };
        Ok((page, effects))
    }

    fn third_party(&self, role: &str) -> Writer {
        let sex = match role {
            "mother" => Some(Sex::Female),
            "father" => Some(Sex::Male),
            _ => None,
        };
        let mut random = self.context.seed.named("strangers").at(self.index).stream(role);
        loop {
            let writer =
                Writer::new(FIRST_THIRD_PARTY + random.below(FIRST_THIRD_PARTY), self.mode.writing, self.context);
            if sex.is_none_or(|sex| sex == writer.person.sex) {
                return writer;
            }
        }
    }
}

/// Keeps between a quarter and three quarters of the kinds of value. Fields of one kind stay or go together.
fn leave_some_out(fields: &mut Vec<(&Slot, String)>, seed: Seed) {
    let mut kinds: Vec<String> =
        fields.iter().map(|(slot, _)| slot.kind()).collect::<BTreeSet<_>>().into_iter().collect();
    kinds.sort_by_cached_key(|kind| seed.stream(kind).bits());
    kinds.truncate((kinds.len() as f64 * seed.stream("share").real(0.25, 0.75)).round() as usize);
    fields.retain(|(slot, _)| kinds.contains(&slot.kind()));
}
