//! A checked recipe, and the page that each index stands for.

use super::settings::{Settings, Task};
use super::wording::{Wording, require_distinct};
use crate::base::config::Keys;
use crate::base::confine::is_plain_name;
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::seed::Seed;
use crate::generate::page::{Form, PageRow, RenderContext, ShownValue};
use crate::generate::people::{Distinct, Namesakes, PeopleOptions};

/// How many people's items are made in advance, so that a faulty chain or purpose shows before any page is drawn.
const TRIAL_PEOPLE: u64 = 6;

pub(super) struct Plan {
    pub settings: Settings,
    pub context: RenderContext,
    pub namesakes: Namesakes,
    pub documents: Vec<Form>,
    pub forms: Vec<Form>,
    /// With only the chains and purposes whose documents the recipe has.
    pub wording: Wording,
    pub wording_location: Location,
    pub seed: Seed,
    pub notes: Vec<String>,
}

impl Plan {
    pub fn load(keys: &Keys, inputs: &mut Inputs) -> Result<Self> {
        let settings = Settings::read(keys)?;
        let Settings { seed, people, identifiers, today, .. } = settings;
        let options = PeopleOptions { locale: settings.locale.clone(), identifiers, seed, today };
        let mut context = RenderContext::load(&options, settings.page_settings(), |key| keys.location(key), inputs)?;
        context.people.require_room(people, Distinct::Identifiers, &keys.location("people"))?;
        let namesakes = Namesakes { size: settings.namesakes, people };
        context.people.namesakes = Some(namesakes);

        let (wording, wording_location) =
            Wording::load(&settings.wording, &context.people.pack, &keys.location("locale"), inputs)?;
        let documents = templates(&settings.documents, true, &keys.location("documents"), &context, inputs)?;
        let forms = templates(&settings.forms, false, &keys.location("forms"), &context, inputs)?;
        require_distinct(documents.iter().chain(&forms).map(|form| &form.name), &keys.location("documents"))?;
        let seed = Seed::new(seed).named("dossiers");
        let mut plan =
            Self { settings, context, namesakes, documents, forms, wording, wording_location, seed, notes: Vec::new() };
        plan.drop_incomplete_chains_and_purposes(&keys.location("documents"))?;
        plan.try_wording()?;
        Ok(plan)
    }

    /// Drops those that need a document which the recipe lacks. Fails if that leaves a task with none.
    fn drop_incomplete_chains_and_purposes(&mut self, location: &Location) -> Result<()> {
        let Wording { chains, purposes, .. } = &mut self.wording;
        let has_all = |names: &[String]| names.iter().all(|name| self.documents.iter().any(|form| form.name == *name));
        let lacking_chains: Vec<_> = chains.extract_if(.., |chain| !has_all(&chain.documents)).collect();
        let lacking_purposes: Vec<_> = purposes.extract_if(.., |purpose| !has_all(&purpose.documents)).collect();
        let parts = [
            (
                Task::Link,
                "chain",
                chains.len(),
                Vec::from_iter(lacking_chains.iter().map(|one| one.documents.join(" to "))),
            ),
            (Task::Share, "purpose", purposes.len(), Vec::from_iter(lacking_purposes.into_iter().map(|one| one.name))),
        ];
        for (task, noun, kept, left_out) in parts.into_iter().filter(|(task, ..)| self.settings.tasks.contains(task)) {
            let problem =
                format_args!("no {noun} has all its documents among these, so there would be no `{task}` items");
            location.require(kept > 0, problem, format_args!("add documents, or leave `{task}` out of `tasks`"))?;
            if !left_out.is_empty() {
                self.notes
                    .push(format!("a {noun} that lacks one of its documents is left out: {}", left_out.join(", ")));
            }
        }
        Ok(())
    }

    fn try_wording(&self) -> Result<()> {
        for person in 0..self.settings.people.min(TRIAL_PEOPLE) {
            if self.items_of(Task::Link) > 0 {
                self.wording.chains.iter().try_for_each(|chain| self.follow(chain, person).map(drop))?;
            }
            if self.items_of(Task::Share) > 0 {
                self.wording.purposes.iter().try_for_each(|purpose| self.values_for(purpose, person).map(drop))?;
            }
        }
        Ok(())
    }

    pub fn pages_per_person(&self) -> u64 {
        self.documents.len() as u64 + u64::from(!self.forms.is_empty())
    }

    /// How many items of `task` a person has.
    pub fn items_of(&self, task: Task) -> u64 {
        match task {
            _ if !self.settings.tasks.contains(&task) => 0,
            Task::Redact => self.pages_per_person(),
            Task::Link | Task::Share => self.settings.items_per_person,
        }
    }

    /// About the most bytes that a page's image takes.
    pub fn image_bytes(&self) -> u64 {
        let mode = self.context.settings.mode();
        self.documents.iter().chain(&self.forms).map(|form| form.image_bytes(mode, &self.context)).max().unwrap_or(0)
    }

    /// The template of a person's page `number`, from 0. People take the forms in turn.
    pub fn template(&self, person: u64, number: u64) -> &Form {
        self.documents.get(number as usize).unwrap_or_else(|| &self.forms[person as usize % self.forms.len()])
    }

    pub fn page(&self, index: u64) -> Result<PageRow> {
        let (person, number) = (index / self.pages_per_person(), index % self.pages_per_person());
        let template = self.template(person, number);
        Ok(template
            .row(person, 0, self.context.settings.mode(), &self.context)?
            .renamed(page_id(person, &template.name)))
    }

    /// The values on a person's document of the template called `name`.
    pub fn shown(&self, person: u64, name: &str) -> Vec<ShownValue> {
        let document = self.documents.iter().find(|document| document.name == name);
        document.map(|document| document.shown_values(person, &self.context)).unwrap_or_default()
    }
}

pub(super) fn page_id(person: u64, template: &str) -> String {
    format!("{}-{template}", Form::page_id(person))
}

/// Loads templates that must all be documents, or else all forms.
fn templates(
    names: &[String],
    are_documents: bool,
    location: &Location,
    context: &RenderContext,
    inputs: &mut Inputs,
) -> Result<Vec<Form>> {
    let load = |name: &String| {
        let form = Form::load(name, location, context, inputs)?;
        let problem = format_args!("`{name}` is an imported form, whose printed text is not known");
        location.require(!form.is_imported(), problem, "leave it out")?;
        let (noun, key) = if are_documents { ("form", "forms") } else { ("document", "documents") };
        let hint = format_args!("list it under `{key}`");
        location.require(form.is_document() == are_documents, format_args!("`{name}` is a {noun}"), hint)?;
        let problem = format_args!("{:?} cannot be part of a page's id", form.name);
        form.location.key("name").require(is_plain_name(&form.name), problem, "use letters, digits, - and _")?;
        Ok(form)
    };
    names.iter().map(load).collect()
}
