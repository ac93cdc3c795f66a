//! Renders one page for one person: draws the form, fills in its fields, and applies the capture effects.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::alteration::Alteration;
use super::binding::Subject;
use super::capture::Effects;
use super::document::{Document, Piece, ShownValue};
use super::encode::Origin;
use super::hand::Hand;
use super::layout::{FilledCopy, Layout};
use super::page_row::{Capture, Fill, PageRow, View, Writing};
use super::planes::{Pixels, Plane};
use super::raster::Page;
use super::render_context::{Mode, RenderContext};
use super::slot::{Shape, Slot};
use super::transcript::Transcript;
use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::generate::people::{Affairs, Person, Sex};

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
    index: u64,
    person: Person,
    hand: Option<Hand>,
}

impl Writer {
    fn new(index: u64, writing: Writing, context: &RenderContext) -> Self {
        let hand = (writing == Writing::Hand).then(|| Hand::new(context.seed.named("hands").at(index), &context.fonts));
        Self { index, person: context.people.person(index), hand }
    }

    fn affairs(&self, context: &RenderContext) -> Affairs {
        context.people.affairs(self.index, &self.person, "form")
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

    /// As [`Self::new`], for a document. It is typed unless it has handwritten blocks, which may be an office's.
    pub fn of_document(index: u64, mode: Mode, document: &Document, context: &'a RenderContext) -> Self {
        let writing = if document.is_handwritten { mode.writing } else { Writing::Typed };
        let mut filling = Self::new(index, Mode { writing, ..mode }, context);
        if document.is_by_office {
            filling.applicant.hand = filling.applicant.hand.map(|hand| hand.another(&context.fonts));
        }
        filling
    }

    /// The row of what [`Self::draw`] or [`Self::draw_document`] gave. `page` counts from 0.
    pub fn row(
        self,
        id: String,
        template: &str,
        (drawn, effects): (Page<Pixels>, Effects),
        page: u64,
    ) -> Result<PageRow> {
        // An imported form has no sections, so it is whole in any view.
        let is_imported = drawn.transcript.is_none();
        let Self { mode, context, applicant: Writer { person, hand, .. }, .. } = self;
        Ok(PageRow {
            page: page as i64 + 1,
            locale: Some(person.locale),
            person_id: Some(person.id),
            writing: Some(mode.writing),
            capture: Some(mode.capture),
            fill: Some(context.settings.fill),
            view: Some(if is_imported { View::Page } else { context.settings.view }),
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
        let (mut page, item_ink) = layout.blank([width, height], sheet_height != layout.size[1], self.context);

        let roles: BTreeSet<&str> = layout.slots.iter().filter_map(|slot| slot.whose.as_deref()).collect();
        let others: Vec<(&str, Writer)> = roles.into_iter().map(|role| (role, self.third_party(role))).collect();
        let paperwork = people.paperwork(self.index, &self.applicant.person);
        let writers = others.iter().map(|(role, writer)| (Some(*role), writer)).chain([(None, &self.applicant)]);
        let shows_affairs = layout.slots.iter().flat_map(Slot::keys).any(|key| key.is_affair);
        let affairs: Vec<Option<Affairs>> =
            writers.clone().map(|(_, writer)| shows_affairs.then(|| writer.affairs(self.context))).collect();
        let writers: BTreeMap<_, _> = writers
            .zip(&affairs)
            .map(|((role, writer), affairs)| {
                (role, (Subject::new(&writer.person, &paperwork).with_affairs(affairs.as_ref()), writer.hand.as_ref()))
            })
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
        let position = |slot: &Slot| layout.slots.element_offset(slot).unwrap_or_default();
        let mut slot_ink = HashMap::new();
        for (slot, value) in &printed {
            slot_ink.insert(position(slot), page.print(&slot.item(value.clone(), None, fonts)?, scale, fonts));
        }
        if let Some((text, location)) = self.alteration.notice {
            page.add_notice(text, location, scale, fonts)?;
        }

        let empty = self.empty_twin(&page);
        let kept = kinds_to_fill(settings.fill, || fields.iter().map(|(slot, _)| slot.kind()).collect(), seed);
        fields.retain(|(slot, _)| kept.as_ref().is_none_or(|kinds| kinds.contains(&slot.kind())));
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
        let values = fields.iter().chain(&printed).map(|(slot, value)| (position(slot), value.as_str())).collect();
        let copy = FilledCopy { item_ink, slot_ink, values };
        page.transcript = layout.transcript(copy, &writers[&None].0, &people.pack.settings.formats);
        if let (Some(transcript), Some((notice, _))) = (&mut page.transcript, self.alteration.notice) {
            transcript.end_line();
            transcript.push(notice);
        }
        fields.into_iter().try_for_each(|(slot, value)| write(&mut page, slot, value))?;
        Ok(self.capture(page, empty, framed_height, seed))
    }

    /// The applicant's values that are spelt out on a form.
    pub fn shown_values(&self, layout: &Layout) -> Vec<ShownValue> {
        let (people, person) = (&self.context.people, &self.applicant.person);
        let (paperwork, affairs) = (people.paperwork(self.index, person), self.applicant.affairs(self.context));
        let (subject, formats) =
            (Subject::new(person, &paperwork).with_affairs(Some(&affairs)), &people.pack.settings.formats);
        let mut shown = Vec::new();
        for slot in layout.slots.iter().filter(|slot| slot.whose.is_none() && !matches!(slot.shape, Shape::Checks(_))) {
            let Some(written) = slot.value(&subject, &subject, formats) else { continue };
            let values = slot.binding.values_in(&written, &subject, formats).into_iter();
            shown.extend(
                values.map(|(key, bytes)| ShownValue { key: key.name.clone(), text: written[bytes].to_owned() }),
            );
        }
        shown
    }

    /// Draws this person's copy of `document` in one of its editions.
    pub fn draw_document(&self, document: &Document, edition: Option<Seed>) -> Result<(Page<Pixels>, Effects)> {
        let (fonts, scale) = (&self.context.fonts, self.context.scale());
        let seed = self.context.seed.at(self.index).named(&document.name);
        let Writer { person, hand, .. } = &self.applicant;
        let sheet = document.lay_out(self.index, person, edition, hand.as_ref(), self.context)?;
        let [width, height] = sheet.size.map(|length| (length * scale).round() as u32);
        let mut page = Page::blank(width, height);
        sheet.grounds.iter().for_each(|item| page.draw(item, scale, fonts));

        let kinds = || sheet.pieces.iter().filter_map(|piece| Some(piece.field()?.kind.clone())).collect();
        let kept = kinds_to_fill(self.context.settings.fill, kinds, seed);
        let (mut transcript, mut fields) = (Transcript::default(), Vec::new());
        for piece in sheet.pieces {
            match piece {
                Piece::Printed(item, label) => transcript.add_label(label, page.print(&item, scale, fonts)),
                Piece::Field(item, key) => {
                    let is_kept = |kind: &String| kept.as_ref().is_none_or(|kinds| kinds.contains(kind));
                    if let Some(field) = item.field_label.as_ref().filter(|field| is_kept(&field.kind)) {
                        transcript.expect_value(&key, &field.value, 0..field.value.len());
                        transcript.add_field(&field.name, &field.value);
                        fields.push(item);
                    }
                }
                Piece::Space(space) => transcript.push(space),
                Piece::EndLine => transcript.end_line(),
            }
        }
        page.transcript = Some(transcript);
        let empty = self.empty_twin(&page);
        fields.iter().for_each(|item| page.draw(item, scale, fonts));
        Ok(self.capture(page, empty, height, seed))
    }

    /// The luma of `page` before any field is filled, which a capture compares the filled page with.
    fn empty_twin(&self, page: &Page) -> Option<Plane> {
        (self.mode.capture != Capture::Clean).then(|| Plane::luma(&page.pixels))
    }

    fn capture(&self, page: Page, empty: Option<Plane>, framed_height: u32, seed: Seed) -> (Page<Pixels>, Effects) {
        let seed = seed.named(self.mode.capture.into());
        let effects = Effects::sample(self.mode.capture, self.mode.strength, seed);
        let page = match empty {
            Some(empty) => page.captured(&empty, framed_height, &effects, self.context.scale(), seed),
            None => page.into(),
        };
        (page, effects)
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

/// Which of a page's `kinds` of value are filled in; `None` for all. A partial fill keeps between a quarter and three
/// quarters of them.
fn kinds_to_fill(fill: Fill, kinds: impl FnOnce() -> BTreeSet<String>, seed: Seed) -> Option<Vec<String>> {
    match fill {
        Fill::Full => None,
        Fill::Blank => Some(Vec::new()),
        Fill::Partial => {
            let (mut kinds, seed) = (Vec::from_iter(kinds()), seed.named("partial"));
            kinds.sort_by_cached_key(|kind| seed.stream(kind).bits());
            kinds.truncate((kinds.len() as f64 * seed.stream("share").real(0.25, 0.75)).round() as usize);
            Some(kinds)
        }
    }
}
