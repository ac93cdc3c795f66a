//! Makes an editable template from a user's blank form: a PDF with fields, or a picture.
//!
//! `widgets` and `phrases` read the PDF, `guess` runs the steps that give each widget a value, and `draft` writes them.

mod draft;
mod evidence;
mod geometry;
mod glossary;
mod guess;
mod headings;
mod labels;
mod language;
mod model;
mod owners;
mod pdf;
mod phrases;
mod reading;
mod reconcile;
mod sections;
mod spelling;
mod split;
mod support;
mod surroundings;
mod trials;
mod unpacked;
mod vocabulary;
mod widgets;

use std::path::PathBuf;

use draft::Draft;
pub(crate) use glossary::Glossary;
use guess::Gap;
pub use language::FormLanguage;
pub use model::ImportModel;
use reading::Reader;
use trials::Trials;
use vocabulary::Vocabulary;

use super::canvas::Canvas;
use super::decode::decode;
use super::encode::{ImageFormat, Origin};
use super::form::TEMPLATE_FILE;
use super::overlay;
use super::planes::Pixels;
use super::render_context::{PageSettings, RenderContext};
use crate::base::content::{File, Inputs};
use crate::base::error::{Location, Result};
use crate::base::limit;
use crate::base::output::StagedFolder;
use crate::base::progress::Progress;
use crate::generate::people::PeopleOptions;

const HEAD: &str = "\
# A field's `rect` is [left, top, width, height] in its picture's pixels. One with no `value` or `tick` stays empty.
# `privforge manual import` explains every key, and `privforge template preview` shows the result.
";

/// What [`import_template`] should do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// A PDF, or a PNG or JPEG of a blank form.
    pub form: PathBuf,
    /// The folder to write, which must be new or empty.
    pub out: PathBuf,
    /// The PDF's pages to take, from 1; all if empty.
    pub pages: Vec<usize>,
    /// Take a PDF's pages as pictures and look for no fields.
    pub pictures_only: bool,
    /// The built-in `fields`, or the path of a file like it: the rules for guessing.
    pub vocabulary: String,
    /// The locale pack, by its code or path, whose words read the form. `None` detects the form's language.
    pub locale: Option<String>,
    /// A model to ask about the fields that the rules leave empty.
    pub model: Option<ImportModel>,
}

impl ImportOptions {
    /// Every page, with the built-in rules.
    pub fn new(form: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            form: form.into(),
            out: out.into(),
            pages: Vec::new(),
            pictures_only: false,
            vocabulary: "fields".to_owned(),
            locale: None,
            model: None,
        }
    }
}

/// What [`import_template`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The template's file.
    pub template: PathBuf,
    /// How many pages it has.
    pub pages: usize,
    /// Every widget of the form, in the template's order.
    pub fields: Vec<ImportedField>,
    /// `None` if no fields were read.
    pub language: Option<FormLanguage>,
    /// How many of the model's replies chose nothing that was on offer. Their fields stay empty.
    pub unusable_replies: usize,
}

/// One widget of an imported form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportedField {
    /// The template's page, from 1.
    pub page: usize,
    /// Its name in the template.
    pub name: String,
    /// What the form says of it.
    pub label: String,
    /// Why it is left empty; `None` if it was given a value.
    pub unplaced: Option<&'static str>,
    /// What a field that is left empty might hold.
    pub candidates: Vec<String>,
    /// Whether the model chose its value, and not the rules.
    pub is_by_model: bool,
}

/// Writes a template for a blank form, with a guess at what belongs in each of a PDF's fields.
///
/// # Errors
///
/// If the form cannot be read, is encrypted, has no fields, or has a page past the limits, or if the folder
/// holds something already.
pub fn import_template(options: &ImportOptions) -> Result<Imported> {
    import_template_with_progress(options, &())
}

/// As [`import_template`], and tells `progress` of the requests to a model.
///
/// # Errors
///
/// As for [`import_template`], and if the model cannot be asked.
pub fn import_template_with_progress(options: &ImportOptions, progress: &dyn Progress) -> Result<Imported> {
    let out = &options.out;
    if let Some(ImportModel { replies, .. }) = &options.model {
        let [replies, out] = [replies, out].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        let problem = "the replies would lie in the template's folder, which must be empty";
        Location::new("<option replies>").require(!replies.starts_with(out), problem, "name a file outside it")?;
    }
    let folder = StagedFolder::begin(out)?;
    let file = File::read(&options.form)?;
    let name = options.form.file_stem().unwrap_or_default().to_string_lossy();
    let mut toml = format!("{HEAD}name = {}\n", toml::Value::from(&*name));
    let mut files = Vec::new();
    let mut fields = Vec::new();
    let mut add = |draft: Draft| {
        let page = files.len() + 1;
        let image = format!("page-{page}.png");
        toml += &draft.toml(&image)?;
        files.push((image, ImageFormat::Png.encode(&Pixels::Drawn(Canvas::Rgb(draft.picture)), Origin::User)?));
        fields.extend(draft.fields.into_iter().map(|one| ImportedField {
            page,
            name: one.field.name.unwrap_or_default(),
            label: one.label,
            unplaced: one.gap.map(Gap::explain),
            candidates: one.candidates,
            is_by_model: one.model.is_some(),
        }));
        Ok(())
    };
    let (language, unusable_replies) = if image::guess_format(&file.bytes).is_ok() {
        add(Draft::of_picture(decode(&file)?))?;
        (None, 0)
    } else {
        read_pdf(&file, options, progress, add)?
    };

    let pages = files.len();
    for (name, bytes) in files.into_iter().chain([(TEMPLATE_FILE.to_owned(), toml.into_bytes())]) {
        folder.write(&name, &bytes)?;
    }
    folder.finish()?;
    Ok(Imported { template: out.join(TEMPLATE_FILE), pages, fields, language, unusable_replies })
}

/// Checks every chosen page, and then gives `add` each one's draft. Returns the form's language, and how many of a
/// model's replies were unusable.
fn read_pdf(
    file: &File,
    options: &ImportOptions,
    progress: &dyn Progress,
    mut add: impl FnMut(Draft) -> Result<()>,
) -> Result<(Option<FormLanguage>, usize)> {
    let pdf = pdf::open(file)?;
    let location = file.location();
    let all = pdf.pages();
    location.require(!all.is_empty(), "no page of the PDF can be read", "save it again from a PDF viewer")?;
    let numbers = if options.pages.is_empty() { (1..=all.len()).collect() } else { options.pages.clone() };
    limit::PAGES.check(numbers.len(), &location)?;
    let mut pages = Vec::new();
    for number in numbers {
        Location::new("<option pages>").within(number, 1, all.len())?;
        let page = &all[number - 1];
        let hint = "scale the page in a PDF tool, or leave it out with <option pages>";
        let location = Location::new(format_args!("{}, page {number}", file.name));
        overlay::require_size(page.render_dimensions().into(), &location, hint)?;
        unpacked::check_page(page, &location)?;
        let widgets = if options.pictures_only { Vec::new() } else { widgets::read(page) };
        limit::FIELDS.check(widgets.len(), &location)?;
        let phrases = if widgets.is_empty() { Vec::new() } else { phrases::read(page, &widgets) };
        pages.push((page, widgets, phrases));
    }
    if !options.pictures_only && pages.iter().all(|(_, widgets, _)| widgets.is_empty()) {
        return Err(if pdf::has_xfa(&pdf) {
            location.error(
                "the form is XFA only, which only Adobe's viewer can draw",
                "print it to a PDF from Adobe Acrobat Reader, and import that with <option pictures_only>",
            )
        } else {
            location.error(
                "there are no form fields (widgets) on its pages",
                "add <option pictures_only>, and write each field's rectangle in the template",
            )
        });
    }
    let vocabulary = Vocabulary::load(&options.vocabulary)?;
    let printed = pages.iter().flat_map(|(_, _, phrases)| phrases).map(|phrase| phrase.text.as_str());
    let widgets = || pages.iter().flat_map(|(_, widgets, _)| widgets);
    let mut texts: Vec<&str> = printed.collect();
    // Tooltips and names are often in a tool's language, so they count only on a scan.
    if texts.is_empty() {
        texts.extend(widgets().flat_map(|widget| [&widget.tooltip, widget.own_name()]));
    }
    let (language, glossary) = language::choose(&texts, options.locale.as_deref(), &vocabulary)?;
    let mut people = PeopleOptions::default();
    people.locale = language.locale.clone().unwrap_or(people.locale);
    let context = RenderContext::load(&people, PageSettings::PLAIN, |key| Location::new(key), &mut Inputs::default())?;
    let (reader, trials) = (Reader { vocabulary: &vocabulary, glossary: glossary.as_ref() }, Trials::new(&context));
    let mut unusable_replies = 0;
    for (page, widgets, phrases) in &pages {
        let mut guesses = guess::guess(widgets, phrases, &reader, &trials)?;
        if let Some(model) = &options.model {
            unusable_replies += model::consult(model, &mut guesses, &reader, &trials, progress)?;
        }
        add(Draft::of_pdf(page, guesses, &context)?)?;
    }
    Ok((Some(language).filter(|_| !options.pictures_only), unusable_replies))
}
