//! `template list`, `import` and `preview`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use privforge::{FormLanguage, ImportModel, ImportOptions};

use super::bar::Bar;
use super::build::{Pages, Settings, forms_recipe, with_settings};
use super::model::Model;
use super::say::{self, word};
use super::{DONE, Outcome};

#[derive(Subcommand)]
pub enum Template {
    /// Name the built-in templates
    #[command(after_help = "Example: privforge template list")]
    List,
    /// Make an editable template from a blank form
    #[command(after_help = "Example: privforge template import i-9.pdf --out my-i9")]
    Import(Box<Import>),
    /// Draw a filled page with its polygons and field names over it
    #[command(after_help = "Example: privforge template preview my-i9 --out preview.png --writing hand")]
    Preview {
        #[command(flatten)]
        pages: Pages,
        /// A .png or .jpg file
        #[arg(long, value_name = "PNG")]
        out: PathBuf,
        /// Which page, from 1
        #[arg(long, value_name = "N", default_value_t = 1)]
        page: u64,
        /// A built-in locale pack, or the path of one [default: en_US]
        #[arg(long)]
        locale: Option<String>,
        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(Args)]
pub struct Import {
    /// A PDF with form fields, or a PNG or JPEG
    form: PathBuf,
    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The PDF's pages to take, such as 1,3 [default: all]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pages: Vec<usize>,
    /// Take a PDF's pages as pictures, to write the fields' rectangles yourself
    #[arg(long)]
    pictures_only: bool,
    /// Your own rules for guessing; `privforge init vocabulary fields` writes a file to edit
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<String>,
    /// The locale pack used to recognise the form's labels, as a code or a path [default: by the form's language]
    #[arg(long)]
    locale: Option<String>,
    /// Ask this model about the fields that the rules leave empty [default: rules, offline]
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: Option<String>,
    /// The JSON Lines file that keeps the model's replies [default: import-replies.jsonl, beside DIR]
    #[arg(long, value_name = "FILE", requires = "model")]
    replies: Option<PathBuf>,
    #[command(flatten)]
    asking: Model,
}

pub fn run(command: Template) -> Outcome {
    match command {
        Template::List => {
            say::print_lines(privforge::builtin_templates())?;
            say::next("privforge forms NAME -n 100");
        }
        Template::Import(args) => import(*args)?,
        Template::Preview { pages, out, page, locale, settings } => {
            let template = word(&pages.template) + &locale_flag(locale.as_deref());
            let recipe = forms_recipe(pages, [("locale", locale), ("pages.layouts", Some("1".to_owned()))])?;
            privforge::preview(&with_settings(recipe, settings)?, page, &out)?;
            say::wrote([&out]);
            say::next(format_args!("privforge forms {template} -n 100"));
        }
    }
    Ok(DONE)
}

fn locale_flag(locale: Option<&str>) -> String {
    locale.map(|locale| format!(" --locale {}", word(locale))).unwrap_or_default()
}

fn import(args: Import) -> privforge::Result<()> {
    let mut options = ImportOptions::new(args.form, args.out);
    (options.pages, options.pictures_only, options.locale) = (args.pages, args.pictures_only, args.locale);
    options.vocabulary = args.vocabulary.unwrap_or(options.vocabulary);
    options.model = args.model.map(|name| {
        let folder = std::path::absolute(&options.out).unwrap_or_else(|_| options.out.clone());
        let mut model = ImportModel::new(name, args.replies.unwrap_or(folder.with_file_name("import-replies.jsonl")));
        (model.sampling, model.server) = args.asking.options(None);
        model
    });
    let imported = privforge::import_template_with_progress(&options, &Bar::new())?;
    for page in 1..=imported.pages {
        let fields: Vec<_> = imported.fields.iter().filter(|field| field.page == page).collect();
        let placed = fields.iter().filter(|field| field.unplaced.is_none()).count();
        say!("Page {page}: {placed} of {} fields have a value", fields.len());
        for field in fields {
            let label: String = field.label.chars().take(50).collect();
            if let Some(why) = field.unplaced {
                say!("  left empty: {} ({label:?}): {why}", field.name);
            } else if field.is_by_model {
                say!("  chosen by the model: {} ({label:?})", field.name);
            }
        }
    }
    if imported.unusable_replies > 0 {
        let count = imported.unusable_replies;
        say::note(format_args!("{count} of the model's replies chose no known value, so their fields stay empty"));
    }
    let foreign = imported.language.filter(|language| language.code != "en" || options.locale.is_some());
    foreign.iter().for_each(report_language);
    let left = if imported.fields.is_empty() { "Add its fields" } else { "The values are guesses, so check them" };
    say!("Wrote {}. {left}.", imported.template.display());
    let locale = locale_flag(foreign.and_then(|language| language.locale).as_deref());
    // A bare name would mean the built-in template.
    let is_taken = privforge::builtin_templates().any(|name| options.out.as_os_str() == name);
    let folder = if is_taken { PathBuf::from(".").join(&options.out) } else { options.out.clone() };
    say::next(format_args!("privforge template preview {}{locale} --out preview.png", word(folder)));
    Ok(())
}

fn report_language(FormLanguage { code, locale, has_vocabulary, .. }: &FormLanguage) {
    if !has_vocabulary {
        say::note(format_args!(
            "there is no vocabulary for the form's language ({code}), so only its English words were read. Give \
             --locale a pack that has a fields.toml, or use --model"
        ));
    }
    if locale.is_some() {
        say::note(format_args!("the form's language is {code}, so fill it with{}", locale_flag(locale.as_deref())));
    }
}
