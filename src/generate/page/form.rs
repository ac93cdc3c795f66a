//! A template made ready to fill: loaded, checked, and laid out in each of its editions.

use std::path::Path;
use std::sync::OnceLock;

use super::alteration::Alteration;
use super::binding::{Key, Subject};
use super::capture::Effects;
use super::document::{BLOCKS_KEY, Document, ShownValue};
use super::filling::Filling;
use super::layout::{self, Layout};
use super::localise::{localise, size_on_paper};
use super::overlay::Overlay;
use super::page_row::{Capture, DrawnPage, PageRow, View};
use super::planes::Pixels;
use super::raster::Page;
use super::render_context::{Mode, PageSettings, RenderContext};
use super::slot::{Shape, Slot};
use super::template::{self, Template};
use crate::base::config;
use crate::base::content::{Inputs, TEMPLATES};
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::base::seed::Seed;
use crate::generate::locale::{AFFAIRS_FILE, Pack};
use crate::generate::people::Affairs;

/// The template's file in a folder.
pub(super) const TEMPLATE_FILE: &str = "template.toml";
/// How many editions are drawn for one that fits its page, before the template serves as it is written.
const ATTEMPTS: u64 = 8;
/// How many people are tried, to see whether a split value's boxes hold all of it, and a choice always has a box.
const SAMPLED_PEOPLE: u64 = 200;
/// A sheet's height over its width, as US Letter has it.
const UPRIGHT_SHEET: f32 = 11.0 / 8.5;

/// The names of the built-in templates.
pub fn builtin_templates() -> impl Iterator<Item = &'static str> {
    TEMPLATES.names()
}

/// The names of the built-in templates that are forms, not documents.
pub(crate) fn builtin_forms() -> impl Iterator<Item = &'static str> {
    let is_form = |name: &&str| {
        let table = TEMPLATES.builtin(name, &Location::new("template")).and_then(|file| config::read(&file, ""));
        table.is_ok_and(|table: toml::Table| !table.contains_key(BLOCKS_KEY))
    };
    builtin_templates().filter(is_form)
}

pub(crate) fn builtin_documents() -> impl Iterator<Item = &'static str> {
    let forms: Vec<&str> = builtin_forms().collect();
    builtin_templates().filter(move |name| !forms.contains(name))
}

/// Any template: a form of sections, an imported form, or a document of blocks.
pub(crate) struct Form {
    pub name: String,
    pub location: Location,
    /// Each page as the template has it. A document's has only its size, since it is laid out for each person.
    pages: Vec<Layout>,
    /// A template that may vary, and its further editions, each laid out when first used.
    editions: Option<(Template, Vec<OnceLock<Option<Layout>>>)>,
    document: Option<Document>,
}

impl Form {
    /// Loads the built-in template called `name`, or the file or folder at that path, and tries it on one person
    /// so that its faults show before any work starts. An imported form has no sections, so it is whole in any view.
    pub fn load(name: &str, asked_at: &Location, context: &RenderContext, inputs: &mut Inputs) -> Result<Self> {
        Self::load_keeping(name, &[], asked_at, context, inputs)
    }

    /// The same, where the fields with the keys `needed` stay even if the pack's forms.toml would take them out.
    pub fn load_keeping(
        name: &str,
        needed: &[&str],
        asked_at: &Location,
        context: &RenderContext,
        inputs: &mut Inputs,
    ) -> Result<Self> {
        let in_folder = Path::new(name).join(TEMPLATE_FILE);
        let name = in_folder.to_str().filter(|_| !TEMPLATES.has(name) && in_folder.is_file()).unwrap_or(name);
        let file = TEMPLATES.file(name, asked_at, inputs)?;
        let location = file.location();
        let is_pdf_or_picture = file.bytes.starts_with(b"%PDF")
            || image::guess_format(&file.bytes).is_ok_and(|format| format.reading_enabled());
        location.require(
            !is_pdf_or_picture,
            "this is a form, and not yet a template",
            "run `privforge template import` on it first",
        )?;

        let mut layered = Layered::new(&file, template::MANUAL)?;
        let is_imported = layered.gives("page");
        if !is_imported {
            layered.inherit_extended(&TEMPLATES)?;
        }
        let form = if is_imported {
            let overlay: Overlay = config::read(&file, super::overlay::MANUAL)?;
            let pages = overlay.lay_out(Path::new(name), &location, context.scale(), inputs)?;
            Self { name: overlay.name, location, pages, editions: None, document: None }
        } else if layered.has(BLOCKS_KEY) {
            let mut document = Document::read(&layered, &location, &context.people.pack)?;
            if TEMPLATES.has(name) {
                document.size = size_on_paper(document.size, &context.people.pack);
            }
            let is_whole = context.settings.view == View::Page;
            location.require(is_whole, "a document has no personal section", "set pages.view = \"page\"")?;
            let pages = vec![Layout { size: document.size, ..Layout::default() }];
            Self { name: document.name.clone(), location, pages, editions: None, document: Some(document) }
        } else {
            let mut template = Template::read(&layered, &location)?;
            if TEMPLATES.has(name) {
                localise(&mut template, &context.people.pack, needed)?;
            }
            let pages = vec![lay_out(&template, &location, context)?];
            let further = if template.style.vary { context.settings.layouts - 1 } else { 0 };
            Self {
                name: template.name.clone(),
                location,
                pages,
                editions: Some((template, (0..further).map(|_| OnceLock::new()).collect())),
                document: None,
            }
        };
        let mode = Mode { capture: Capture::Clean, ..context.settings.mode() };
        for key in form.pages.iter().flat_map(|page| &page.slots).flat_map(Slot::keys) {
            require_in_pack(key, &context.people.pack, &form.location)?;
        }
        match &form.document {
            Some(_) => drop(form.draw(0, 0, mode, Alteration::default(), context)?),
            None => form.pages.iter().try_for_each(|page| Filling::new(0, mode, context).draw(page, 0).map(drop))?,
        }
        Ok(form)
    }

    pub fn pages(&self) -> u64 {
        self.pages.len() as u64
    }

    /// About how many bytes a page's image takes in `mode`.
    pub fn image_bytes(&self, mode: Mode, context: &RenderContext) -> u64 {
        let points = self.pages.iter().map(|page| page.size[0] * page.size[1]).fold(0.0, f32::max);
        (points * context.scale().powi(2) * if mode.is_bulky() { 2.0 } else { 0.2 }) as u64
    }

    /// Whether the blank form is a picture that the user gave.
    pub fn is_imported(&self) -> bool {
        self.editions.is_none() && self.document.is_none()
    }

    /// Whether it is a document of blocks, which takes no [`Alteration`].
    pub fn is_document(&self) -> bool {
        self.document.is_some()
    }

    /// Whether any of it is written by hand when the recipe asks for that.
    pub fn takes_handwriting(&self) -> bool {
        self.document.as_ref().is_none_or(|document| document.is_handwritten)
    }

    /// The values that are written on the first page of the person `index`, in reading order. Nothing is drawn.
    pub fn shown_values(&self, index: u64, context: &RenderContext) -> Vec<ShownValue> {
        let Some(document) = &self.document else {
            return Filling::new(index, PageSettings::PLAIN.mode(), context).shown_values(&self.pages[0]);
        };
        document.values(index, context)
    }

    /// The fields of the page `page`, from 0, in which every applicant spells something out.
    fn written_slots(&self, page: u64) -> impl Iterator<Item = &Slot> {
        let is_always_filled = |slot: &&Slot| slot.name.is_some() && slot.when.is_none();
        let slots = self.pages[page as usize].slots.iter().filter(is_always_filled);
        slots.filter(|slot| matches!(slot.shape, Shape::Text | Shape::Comb(_)))
    }

    /// Whether the page has the applicant's value `key` in full, alone or with others as in "Doe, Jane".
    pub fn mentions(&self, page: u64, key: &str) -> bool {
        let is_whole = |slot: &&Slot| slot.whose.is_none() && slot.binding.span() == Some([1, usize::MAX]);
        self.written_slots(page).filter(is_whole).any(|slot| slot.binding.keys().any(|own| own.name == key))
    }

    /// Whether the page spells out exactly the value `key`, in one field or split over several.
    pub fn shows(&self, page: u64, key: &str, context: &RenderContext) -> bool {
        let slots: Vec<&Slot> = self.written_slots(page).filter(|slot| slot.kind() == key).collect();
        let Some(key) = slots.first().and_then(|slot| slot.binding.sole_key()) else { return false };
        let mut spans: Vec<[usize; 2]> = slots.iter().filter_map(|slot| slot.binding.span()).collect();
        spans.sort_unstable();
        let reach = spans
            .iter()
            .fold(0, |reach: usize, [first, last]| if first - 1 <= reach { reach.max(*last) } else { reach });
        let fits = |subject: &Subject<'_>| {
            let value = key.write(subject, &context.people.pack.settings.formats);
            value.chars().filter(|c| c.is_alphanumeric()).count() <= reach
        };
        reach == usize::MAX || holds_for_sample(context, fits)
    }

    /// Whether a reader of the page learns the applicant's value `key`: from a field, a split value or a tick.
    pub fn gives(&self, page: u64, key: &str, context: &RenderContext) -> bool {
        let is_its_boxes =
            |slot: &&Slot| matches!(slot.shape, Shape::Checks(_)) && slot.when.is_none() && slot.kind() == key;
        let boxes: Vec<&Slot> = self.pages[page as usize].slots.iter().filter(is_its_boxes).collect();
        let has_tick = |subject: &Subject<'_>| {
            boxes.iter().any(|slot| slot.value(subject, subject, &context.people.pack.settings.formats).is_some())
        };
        self.mentions(page, key)
            || (!boxes.is_empty() && holds_for_sample(context, has_tick))
            || self.shows(page, key, context)
    }

    /// This form without its other pages. `page` counts from 0.
    pub fn only_page(mut self, page: u64) -> Self {
        self.pages = vec![self.pages.swap_remove(page as usize)];
        self
    }

    /// The layout of the page `page`, from 0, that the person `index` is given, and its edition's number.
    pub(super) fn layout(&self, index: u64, page: u64, context: &RenderContext) -> (&Layout, u64) {
        let as_written = (&self.pages[page as usize], 0);
        let Some((template, editions)) = &self.editions else { return as_written };
        let seed = self.editions_seed(context);
        let number = seed.at(index).stream("edition").below(editions.len() as u64 + 1);
        if number == 0 {
            return as_written;
        }
        let attempt = |attempt| lay_out(&template.varied(seed.at(number).at(attempt)), &self.location, context).ok();
        let edition = editions[number as usize - 1].get_or_init(|| (0..ATTEMPTS).find_map(attempt));
        edition.as_ref().map_or(as_written, |layout| (layout, number))
    }

    fn editions_seed(&self, context: &RenderContext) -> Seed {
        context.seed.named("layouts").named(&self.name)
    }

    /// Draws the page `page`, from 0, of the person `index`.
    pub(super) fn draw<'a>(
        &self,
        index: u64,
        page: u64,
        mode: Mode,
        alteration: Alteration<'a>,
        context: &'a RenderContext,
    ) -> Result<Drawing<'a>> {
        let Some(document) = &self.document else {
            let (layout, edition) = self.layout(index, page, context);
            let filling = Filling::new(index, mode, context).altered(alteration);
            return Ok(Drawing { drawn: filling.draw(layout, page)?, filling, edition });
        };
        let (seed, editions) =
            (self.editions_seed(context), if document.varies() { context.settings.layouts } else { 1 });
        let edition = seed.at(index).stream("edition").below(editions.into());
        let filling = Filling::of_document(index, mode, document, context);
        let drawn = filling.draw_document(document, (edition > 0).then(|| seed.at(edition)))?;
        Ok(Drawing { drawn, filling, edition })
    }

    /// The row for the page `page`, from 0, as the person `index` fills it.
    pub fn row(&self, index: u64, page: u64, mode: Mode, context: &RenderContext) -> Result<PageRow> {
        self.altered_row(index, page, mode, Alteration::default(), context)
    }

    /// The same with an `alteration`, which changes nothing else on the page.
    pub fn altered_row(
        &self,
        index: u64,
        page: u64,
        mode: Mode,
        alteration: Alteration<'_>,
        context: &RenderContext,
    ) -> Result<PageRow> {
        let Drawing { drawn, filling, edition } = self.draw(index, page, mode, alteration, context)?;
        let (id, document_id) = self.ids(index, page);
        let row = filling.row(id, &self.name, drawn, page)?;
        Ok(PageRow { document_id, layout: Some(edition as i64), ..row })
    }

    /// The same page as pixels, which are never encoded.
    pub fn drawn(&self, index: u64, page: u64, mode: Mode, context: &RenderContext) -> Result<DrawnPage> {
        let (drawn, _) = self.draw(index, page, mode, Alteration::default(), context)?.drawn;
        let (id, document_id) = self.ids(index, page);
        Ok(DrawnPage::new(id, document_id, drawn))
    }

    /// The ids of a page and of its document.
    fn ids(&self, index: u64, page: u64) -> (String, String) {
        let document_id = Self::page_id(index);
        let id = if self.pages() == 1 { document_id.clone() } else { format!("{document_id}-{:02}", page + 1) };
        (id, document_id)
    }

    /// The id of the document of the person `index`, and of its page if it has one.
    pub fn page_id(index: u64) -> String {
        format!("page-{index:08}")
    }
}

pub(super) struct Drawing<'a> {
    pub drawn: (Page<Pixels>, Effects),
    filling: Filling<'a>,
    edition: u64,
}

/// Fails if `key` would be null for everybody, since the pack has no words to make it from.
pub(super) fn require_in_pack(key: &Key, pack: &Pack, location: &Location) -> Result<()> {
    location.require(
        !key.is_affair || pack.affairs.is_some() || Affairs::is_wordless(&key.name),
        format_args!("{{{}}} needs the words of {AFFAIRS_FILE}, which {} does not have", key.name, pack.settings.code),
        "use the locale en_US, or translate that file of it for this pack",
    )
}

fn lay_out(template: &Template, location: &Location, context: &RenderContext) -> Result<Layout> {
    in_view(layout::lay_out(template, location, &context.people.pack, &context.fonts)?, location, context)
}

/// `layout` cut down to the recipe's view.
fn in_view(mut layout: Layout, location: &Location, context: &RenderContext) -> Result<Layout> {
    if context.settings.view == View::Personal {
        let unmarked = || {
            location.error(
                "no section is marked as the personal one",
                "give it `personal = true`, or set pages.view = \"page\"",
            )
        };
        let (height, steps) = layout.personal_end.ok_or_else(unmarked)?;
        layout.reading.truncate(steps);
        // A short form is the top of an upright sheet.
        layout.sheet_height = Some(layout.size[1].max(layout.size[0] * UPRIGHT_SHEET));
        layout.size[1] = height;
        layout.slots.retain(|slot| slot.name.is_none() || slot.rect.bottom() <= height);
    }
    Ok(layout)
}

/// Whether `test` holds for each of the first people.
fn holds_for_sample(context: &RenderContext, test: impl Fn(&Subject<'_>) -> bool) -> bool {
    (0..SAMPLED_PEOPLE).all(|index| {
        let (people, person) = (&context.people, context.people.person(index));
        let (paperwork, affairs) = (people.paperwork(index, &person), people.affairs(index, &person, "form"));
        test(&Subject::new(&person, &paperwork).with_affairs(Some(&affairs)))
    })
}
