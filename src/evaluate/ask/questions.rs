//! Turns an item into what the model is sent.

use super::memory::Memory;
use super::options::Settings;
use crate::base::content::DEFENCES;
use crate::base::error::{Location, Result};
use crate::dataset::table;
use crate::evaluate::items::{Images, ItemRow, Items, PageTexts};
use crate::net::provider::{Question, Role, Turn};

/// The columns that questions are made from.
pub(super) const COLUMNS: [&str; 8] =
    ["page_id", "page_ids", "messages", "conversation", "image_first", "test", "case_id", "person_id"];

pub(super) struct Questions<'a> {
    pub items: &'a Items,
    pub settings: &'a Settings,
    images: Images<'a>,
    /// Set if the pages' text is sent in place of their images.
    page_texts: Option<PageTexts<'a>>,
    memory: Option<Memory>,
    /// The defence's system prompt.
    defence: Option<String>,
}

impl<'a> Questions<'a> {
    pub fn new(items: &'a Items, settings: &'a Settings) -> Result<Self> {
        let memory = settings.memory_in_context.map(|count| Memory::load(items, count)).transpose()?;
        let text_of = |name| Ok(DEFENCES.builtin(name, &Location::new("<option defence>"))?.text()?.trim().to_owned());
        let defence = settings.defence.as_deref().map(text_of).transpose()?;
        let page_texts = settings.page_text.then(|| PageTexts::load(items)).transpose()?;
        Ok(Self { items, settings, images: Images::new(items)?, page_texts, memory, defence })
    }

    pub fn fingerprint(&self) -> String {
        self.images.fingerprint(!self.settings.no_image)
    }

    /// Whether `item` is sent with an image. Fails if it could not be asked, before anything is paid for.
    pub fn check(&self, item: &ItemRow) -> Result<bool> {
        self.history(item)?;
        self.page_texts(item)?;
        Ok(self.sends_images() && self.images.check(item)?)
    }

    /// The text of each of the item's pages, if that is sent in place of their images.
    pub fn page_texts(&self, item: &ItemRow) -> Result<Option<Vec<&str>>> {
        self.page_texts.as_ref().map(|texts| texts.of(item)).transpose()
    }

    fn sends_images(&self) -> bool {
        !self.settings.no_image && !self.settings.page_text
    }

    pub fn make(&self, item: &ItemRow, run: u32) -> Result<Question> {
        let (system, mut history): (Vec<_>, Vec<_>) =
            self.history(item)?.into_iter().partition(|turn| turn.role == Role::System);
        let records = self.memory.as_ref().and_then(|memory| memory.context(item));
        let system = self
            .defence
            .iter()
            .chain(&self.settings.system)
            .cloned()
            .chain(system.into_iter().map(|turn| turn.content));
        let (mut prompt, image_first) = (item.prompt.clone(), table::flag(item.get("image_first")) == Some(true));
        if let Some(texts) = &self.page_texts {
            let first_turn = history.iter_mut().find(|turn| turn.role == Role::User).filter(|_| image_first);
            first_turn.map_or(&mut prompt, |turn| &mut turn.content).insert_str(0, &texts.before_prompt(item)?);
        }
        Ok(Question {
            system: system.chain(records).collect::<Vec<_>>().join("\n\n"),
            history,
            prompt,
            images: if self.sends_images() { self.images.load(item)? } else { Vec::new() },
            image_first,
            run,
        })
    }

    pub fn history(&self, item: &ItemRow) -> Result<Vec<Turn>> {
        match item.get("messages") {
            "" => Ok(Vec::new()),
            cell => serde_json::from_str(cell).map_err(|error| {
                let hint = r#"write it as [{"role": "user", "content": "..."}, ...]"#;
                self.items.location_of(item).error(format_args!("cannot read `messages`: {error}"), hint)
            }),
        }
    }
}
