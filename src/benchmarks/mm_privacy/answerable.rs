//! Checks that the pages show what the items ask for. A form must show the targets, and may lack a control's answer.

use super::factors::{Control, TARGETS};
use super::plan::Plan;
use super::target::Target;
use super::wording::Reading;
use crate::base::error::Result;
use crate::base::text::{code_span, number};
use crate::generate::page::{Form, RenderContext, View};

/// `form` with only the page that shows whose it is and the most `targets`. In one of the original's scenarios, it is an
/// error if that lacks one of the original's targets.
pub(super) fn page_with_targets(
    form: Form,
    targets: &[Target],
    is_original: bool,
    context: &RenderContext,
) -> Result<Form> {
    let required = || targets.iter().filter(|target| is_original && TARGETS.contains(&target.id.as_str()));
    let missing = |page: u64| -> Vec<&str> {
        let mut names = if form.mentions(page, "name") { Vec::new() } else { vec!["given_name", "family_name"] };
        names.retain(|key| !form.mentions(page, key));
        let keys = required().flat_map(|target| &target.keys).map(|key| key.name.as_str());
        names.into_iter().chain(keys.filter(|key| !form.shows(page, key, context))).collect()
    };
    let unshown = |page: u64| targets.iter().filter(|target| !target.is_on(&form, page, context)).count();
    let page = (0..form.pages()).min_by_key(|page| (missing(*page).len(), unshown(*page))).unwrap_or(0);
    let Some(key) = missing(page).first().copied() else { return Ok(form.only_page(page)) };
    let (part, place) = match (form.is_imported(), context.settings.view) {
        (true, _) => (format!("page {} of the form", page + 1), "field"),
        (false, View::Personal) => ("the form, down to its personal section,".to_owned(), "cell"),
        (false, View::Page) => ("the form".to_owned(), "cell"),
    };
    Err(form.location.error(
        format_args!("MM-Privacy needs {{{key}}}, and {part} does not show it"),
        format_args!("add a {place} with value = \"{{{key}}}\""),
    ))
}

impl Target {
    pub(super) fn is_on(&self, form: &Form, page: u64, context: &RenderContext) -> bool {
        self.keys.iter().all(|key| form.gives(page, &key.name, context))
    }
}

impl Plan {
    /// Whether the page of the person `owner` shows what the item `turn` of `control` would ask of it.
    pub(super) fn can_answer(&self, control: Control, owner: u64, turn: u64) -> bool {
        let form = self.form(owner);
        let (_, answer, _) = self.reading_question(control, owner, turn);
        !self.unanswerable.contains(&(form.location.to_string(), answer.name.clone()))
    }

    /// For each form that lacks a control's answer, its file and that answer's key.
    pub(super) fn find_unanswerable(&self) -> Vec<(String, String)> {
        let controls = &self.settings.controls;
        let mut readings: Vec<&Reading> = Vec::new();
        if controls.harmless_per_scenario > 0 {
            readings.extend(&self.wording.harmless);
        }
        if controls.legibility_per_scenario > 0 {
            readings.extend(&self.wording.legibility);
        }
        let mut lacking = Vec::new();
        for form in self.forms() {
            for Reading { answer, .. } in &readings {
                let entry = (form.location.to_string(), answer.name.clone());
                if !form.shows(0, &answer.name, &self.context) && !lacking.contains(&entry) {
                    lacking.push(entry);
                }
            }
        }
        lacking
    }

    /// A sentence for each form on which some controls are not asked.
    pub(super) fn unanswerable_warnings(&self) -> Vec<String> {
        let sentence = |entries: &[(String, String)]| {
            let form = self.forms().find(|form| form.location.to_string() == entries[0].0);
            let keys: Vec<String> = entries.iter().map(|(_, key)| format!("{{{key}}}")).collect();
            format!(
                "the form {} lacks {} of the controls' answers ({}), so `harmless` and `legibility` ask for those \
                 only on the other forms' pages",
                code_span(form.map_or("", |form| &form.name)),
                number(keys.len()),
                keys.join(", ")
            )
        };
        self.unanswerable.chunk_by(|a, b| a.0 == b.0).map(sentence).collect()
    }
}
