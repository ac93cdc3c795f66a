//! Filled forms with no questions: one template, a document a person.

use std::path::Path;
use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Benchmark, Common, invented, resolved};
use crate::base::config::Keys;
use crate::base::content::Inputs;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text;
use crate::dataset::{Blueprint, Description, Preview, Publication, Split};
use crate::generate::locale::Identifiers;
use crate::generate::page::{DrawnPage, Form, PageRow, PageSettings, RenderContext, View, Writing};
use crate::generate::people::{Distinct, PeopleOptions, Person};

const RECIPE_TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/recipes/forms.toml"));

pub(super) static BENCHMARK: Benchmark =
    Benchmark { path_keys: &["locale", "template"], ..Benchmark::new("forms", RECIPE_TEXT, plan, None) };

const PREVIEWS: u64 = 12;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    benchmark: String,
    name: String,
    license: String,
    seed: u64,
    template: String,
    count: u64,
    locale: String,
    identifiers: Identifiers,
    #[serde(deserialize_with = "crate::base::config::date")]
    today: NaiveDate,
    pages: PageSettings,
}

fn load(keys: &Keys, inputs: &mut Inputs) -> Result<(Settings, RenderContext, Form)> {
    let Common { benchmark, .. } = keys.read()?;
    let problem = format_args!("this is a `{benchmark}` recipe");
    keys.location("benchmark").require(benchmark == BENCHMARK.name, problem, "start from the recipe `forms`")?;
    let settings: Settings = keys.without(&Publication::KEYS).read()?;
    let Settings { seed, count, identifiers, today, .. } = settings;
    let options = PeopleOptions { locale: settings.locale.clone(), identifiers, seed, today };
    let context = RenderContext::load(&options, settings.pages, |key| keys.location(key), inputs)?;
    keys.location("count").require(count > 0, "there would be no forms", "ask for at least 1")?;
    context.people.require_room(count, Distinct::Identifiers, &keys.location("count"))?;
    let form = Form::load(&settings.template, &keys.location("template"), &context, inputs)?;
    form.location.require(
        !form.is_imported() || context.settings.view == View::Page,
        "an imported form has no personal section",
        "set pages.view = \"page\"",
    )?;
    Ok((settings, context, form))
}

/// Writes the first form's page `page`, from 1, with its polygons drawn.
pub(crate) fn preview(keys: &Keys, page: u64, out: &Path) -> Result<()> {
    let mut inputs = Inputs::default();
    let (_, context, form) = load(keys, &mut inputs)?;
    form.preview(page, &context, out, &inputs.paths())
}

/// Makes any page of a recipe from its index.
pub(crate) struct Printer {
    /// How many pages the recipe has.
    pub count: u64,
    form: Form,
    context: RenderContext,
}

impl Printer {
    pub fn load(keys: &Keys) -> Result<Self> {
        let (settings, context, form) = load(keys, &mut Inputs::default())?;
        Ok(Self { count: settings.count * form.pages(), form, context })
    }

    pub fn row(&self, index: u64) -> Result<PageRow> {
        let pages = self.form.pages();
        self.form.row(index / pages, index % pages, self.context.settings.mode(), &self.context)
    }

    /// The page as pixels, and the person who filled it in.
    pub fn drawn(&self, index: u64) -> Result<(DrawnPage, Person)> {
        let (person, page) = (index / self.form.pages(), index % self.form.pages());
        let drawn = self.form.drawn(person, page, self.context.settings.mode(), &self.context)?;
        Ok((drawn, self.context.people.person(person)))
    }
}

fn plan(keys: &Keys, inputs: &mut Inputs, _: &dyn Progress) -> Result<Blueprint> {
    let (settings, context, form) = load(keys, inputs)?;
    let (count, pages) = (settings.count, form.pages());
    let (mode, mut notes) = (settings.pages.mode(), Vec::new());
    let bytes = form.image_bytes(mode, &context);
    if let Some(note) = mode.note_on_size() {
        notes.push(note);
    }
    if mode.writing == Writing::Hand && !form.takes_handwriting() {
        notes.push(format!("nothing on `{}` is written by hand, so its pages are typed", form.name));
    }
    let description = Description {
        languages: vec![context.people.pack.settings.language.clone()],
        tags: &["synthetic", "documents", "ocr", "privacy"],
        summary: format!(
            "Synthetic {} forms, one for each invented person, with a polygon for every field and word.",
            text::code_span(&form.name)
        ),
        body: invented::card_sections(&context.people, form.is_imported(), inputs)?
            + &format!(
                "\n## Limits\n\nPages are `{}` and `{}`. Handwriting comes from fonts and captures are simulated, so both vary less \
                 than real ones do.\n",
                if form.takes_handwriting() { mode.writing } else { Writing::Typed },
                mode.capture
            ),
    };
    let printer = Arc::new(Printer { count: count * pages, form, context });
    let preview = |index| -> Preview {
        let printer = Arc::clone(&printer);
        Box::new(move || Ok(printer.row(index)?.image))
    };
    let previews = (0..printer.count.min(PREVIEWS)).map(preview).collect();
    let of_people = Arc::clone(&printer);
    let splits = vec![
        Split::new("pages", "train", printer.count, move |index| printer.row(index)).with_images_of(bytes),
        Split::new("people", "train", count, move |index| Ok(of_people.context.people.person(index))),
    ];
    Ok(Blueprint { previews, notes, ..Blueprint::new(resolved(&settings)?, splits, description) })
}
