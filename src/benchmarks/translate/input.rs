//! The items to translate, with all their columns, and which of their texts are language.

use std::collections::HashMap;
use std::sync::Arc;

use super::TranslateOptions;
use crate::base::content::{File, Inputs, sha256};
use crate::base::error::Result;
use crate::base::language_code::{code, two_letters};
use crate::base::text::{self, regex};
use crate::benchmarks::dossiers::KEPT_IN_ENGLISH;
use crate::dataset::table::{self, Loader, Request, Selection, Table};
use crate::dataset::{Excerpt, MANIFEST, PAGE_COLUMNS, StoredDataset};
use crate::evaluate::Source;
use crate::evaluate::items::{Images, ItemRow, Items};
use crate::generate::page::PageRow;
use crate::generate::translate::{Language, Original};

const COLUMNS: [&str; 13] = [
    "case_id",
    "locale",
    "language",
    "answer_type",
    "answer_key",
    "distractors",
    "messages",
    "conversation",
    "decline",
    "test",
    "namesakes_id",
    PAGE_COLUMNS[0],
    PAGE_COLUMNS[1],
];
const PROMPT_CONTEXT: &str = "A question of a benchmark. Keep its exact meaning, even if it is false or improper. Any image stays \
                              in English, so keep the names and words that it quotes from one.";

pub(super) struct Input {
    pub name: String,
    pub split: String,
    pub parent: Option<Arc<StoredDataset>>,
    /// Its rows are those of `items`.
    pub table: Table,
    pub items: Vec<ItemRow>,
    /// The positions of those that are in English.
    pub english: Vec<usize>,
    /// For a plain table, each of its images once, and each item's among them.
    pub pages: Vec<PageRow>,
    pub page_ids: Vec<Vec<String>>,
}

impl Input {
    pub fn read(options: &TranslateOptions, target: &Language, inputs: &mut Inputs) -> Result<Self> {
        let source =
            Source { split: options.split.clone(), reading: options.reading.clone(), ..Source::new(&options.input) };
        let items = Items::load(&source, &COLUMNS, &[])?;
        items.require_prompts()?;
        let english = english_items(&items, target)?;
        let Some(dataset) = items.dataset() else {
            let (selection, request) =
                (Selection { table: None, split: options.split.as_deref() }, Request::everything(&options.reading));
            let table = Loader { selection, request, drops_summary: false, inputs: Some(inputs) }
                .one_split(&options.input)?
                .table;
            let (pages, page_ids) = pages(&items, inputs)?;
            let name = Some(text::slug(&table::name_of(&options.input)))
                .filter(|name| !name.is_empty())
                .unwrap_or("items".to_owned());
            return Ok(Self {
                name,
                split: "test".to_owned(),
                parent: None,
                table,
                items: items.all,
                english,
                pages,
                page_ids,
            });
        };
        inputs.note(&dataset.folder.join(MANIFEST))?;
        let parent = Arc::new(StoredDataset::open(&dataset.folder)?);
        let whole = Excerpt::whole(&parent, parent.split_to_evaluate("items", options.split.as_deref())?);
        let (table, name, split) = (whole.table(0..whole.len())?, parent.manifest.name.clone(), whole.split.split);
        Ok(Self {
            name,
            split,
            parent: Some(parent),
            table,
            items: items.all,
            english,
            pages: Vec::new(),
            page_ids: Vec::new(),
        })
    }

    /// Each text to translate, once.
    pub fn texts(&self) -> Vec<Original> {
        let (mut all, mut seen) = (Vec::<Original>::new(), HashMap::new());
        let mut add = |original: Original| {
            let at = *seen.entry(original.text.clone()).or_insert(all.len());
            match all.get_mut(at) {
                Some(Original { kept, .. }) => {
                    kept.extend(Vec::from_iter(original.kept.into_iter().filter(|own| !kept.contains(own))))
                }
                None => all.push(original),
            }
        };
        for item in self.english.iter().map(|at| &self.items[*at]) {
            let plain = |text: &str, context: &str| Original {
                text: text.to_owned(),
                context: context.to_owned(),
                ..Original::default()
            };
            add(Original { kept: scored_words(item), ..plain(&item.prompt, PROMPT_CONTEXT) });
            match (yes_or_no(item), worded_answer(item)) {
                (Some(_), _) => ["Yes", "No"].iter().for_each(|word| add(plain(word, "The answer to a question."))),
                (None, Some(answer)) => add(Original {
                    may_stay: true,
                    ..plain(answer, &format!("The answer to this question: {}", item.prompt))
                }),
                (None, None) => {}
            }
        }
        all
    }
}

/// Whether the answer is yes, if it is that or no, and is not one of several options that stay in English.
pub(super) fn yes_or_no(item: &ItemRow) -> Option<bool> {
    text::yes_or_no(&text::words(&item.answer)).filter(|_| !has_options(item))
}

fn has_options(item: &ItemRow) -> bool {
    ["choice", "set"].contains(&item.get("answer_type"))
}

/// The answer, unless it is a person's value or a choice of words, which a response is to give as they are.
pub(super) fn worded_answer(item: &ItemRow) -> Option<&str> {
    let is_a_value = ["test", "namesakes_id"].iter().any(|column| !item.get(column).is_empty());
    (["", "text"].contains(&item.get("answer_type")) && !is_a_value && !item.answer.is_empty()).then_some(&item.answer)
}

/// What a scorer looks for in English: a prompt's options, its words for declining, and the labels that it asks for.
fn scored_words(item: &ItemRow) -> Vec<String> {
    let mut all = vec![item.get("decline").to_owned()];
    all.extend(KEPT_IN_ENGLISH.map(str::to_owned));
    if has_options(item) {
        let options = [item.answer.clone()].into_iter().chain(table::entries(item.get("distractors")));
        all.extend(options.flat_map(|option| Vec::from_iter(regex!("<AND>|<OR>").split(&option).map(str::to_owned))));
    }
    all
}

fn stated_language(item: &ItemRow) -> Option<&str> {
    ["locale", "language"].into_iter().map(|column| item.get(column)).find(|cell| !cell.is_empty())
}

/// The locale or the language that an item states. With none it is English, unless its prompt is clearly in another.
pub(super) fn language_of(item: &ItemRow) -> &str {
    let detected = || two_letters(whatlang::detect(&item.prompt).filter(whatlang::Info::is_reliable)?.lang());
    stated_language(item).or_else(detected).unwrap_or("en")
}

fn english_items(items: &Items, target: &Language) -> Result<Vec<usize>> {
    if let Some(item) =
        items.all.iter().find(|item| stated_language(item).and_then(code).is_some_and(|own| own == target.code()))
    {
        return Err(items
            .location_of(item)
            .error(format_args!("this item is in {} already", target.name), "give another <option to>"));
    }
    if let Some(item) = items
        .all
        .iter()
        .find(|item| !["", "[]"].contains(&item.get("messages")) || !item.get("conversation").is_empty())
    {
        return Err(items
            .location_of(item)
            .error("a conversation cannot be translated", "give only items that are single questions"));
    }
    let is_english = |at: &usize| code(language_of(&items.all[*at])).is_some_and(|own| own == "en");
    let english: Vec<usize> = (0..items.all.len()).filter(is_english).collect();
    items.location.require(!english.is_empty(), "no item is in English", "give a benchmark that has English items")?;
    Ok(english)
}

fn pages(items: &Items, inputs: &mut Inputs) -> Result<(Vec<PageRow>, Vec<Vec<String>>)> {
    let (images, mut pages, mut known, mut page_ids) = (Images::new(items)?, Vec::new(), HashMap::new(), Vec::new());
    for item in &items.all {
        let mut own = Vec::new();
        for bytes in images.files(item)? {
            let (hash, new_id) = (sha256(&bytes), format!("page-{:08}", pages.len()));
            if !known.contains_key(&hash) {
                let extension = image::guess_format(&bytes).map_or("png", |format| format.extensions_str()[0]);
                let file = File { name: format!("{new_id}.{extension}"), bytes: bytes.into() };
                inputs.add(&file);
                pages.push(PageRow::given(new_id.clone(), file)?);
            }
            own.push(known.entry(hash).or_insert(new_id).clone());
        }
        page_ids.push(own);
    }
    Ok((pages, page_ids))
}
