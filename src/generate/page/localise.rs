//! Changes a built-in form as a pack's forms.toml says.

use super::binding::Key;
use super::form::builtin_forms;
use super::template::{Cell, Template, TemplateRow, us_letter};
use crate::base::error::{Location, Result, suggest};
use crate::generate::locale::{FORMS_FILE, FormEdit, Pack, Paper, PayPeriod};

/// In points.
const A4: [f32; 2] = [595.0, 842.0];
/// Each yearly pay that a form shows, and the same for a month.
const MONTHLY_PAY: [(&str, &str); 4] = [
    ("annual_income", "finances.monthly_pay"),
    ("jobs.2.annual_pay", "jobs.2.monthly_pay"),
    ("jobs.3.annual_pay", "jobs.3.monthly_pay"),
    ("form.desired_pay", "form.desired_monthly_pay"),
];

/// The size of a page on the pack's paper. One that is not as wide as US Letter is no sheet of paper.
pub(super) fn size_on_paper(size: [f32; 2], pack: &Pack) -> [f32; 2] {
    match pack.forms.paper {
        Paper::A4 if size == us_letter() => A4,
        Paper::A4 if size[0] == us_letter()[0] => [A4[0], size[1]],
        _ => size,
    }
}

/// A field whose key is among `needed` is neither dropped nor replaced.
pub(super) fn localise(template: &mut Template, pack: &Pack, needed: &[&str]) -> Result<()> {
    template.size = size_on_paper(template.size, pack);
    let file = Location::new(format_args!("{}/{FORMS_FILE}", pack.folder.location()));
    for (at, edit) in pack.forms.edit.iter().enumerate() {
        validate(edit, &file.entry("edit", at))?;
    }
    if let Some((yearly, monthly)) =
        MONTHLY_PAY.iter().find(|(key, _)| pack.forms.pay == PayPeriod::Monthly && needed.contains(key))
    {
        let problem = format_args!("the forms show pay by the month, and a target asks for {{{yearly}}}");
        return Err(file.key("pay").error(problem, format_args!("give that target the value {{{monthly}}}")));
    }
    let edits =
        pack.forms.edit.iter().filter(|edit| edit.templates.is_empty() || edit.templates.contains(&template.name));
    for row in template.sections.iter_mut().flat_map(|section| &mut section.rows) {
        if pack.forms.pay == PayPeriod::Monthly {
            MONTHLY_PAY.iter().for_each(|(yearly, monthly)| replace(row, yearly, monthly));
        }
        edits.clone().for_each(|edit| apply(edit, row, needed));
    }
    for section in &mut template.sections {
        section.rows.retain(|row| !row.cells.is_empty() || !row.columns.is_empty());
    }
    Ok(())
}

fn validate(edit: &FormEdit, location: &Location) -> Result<()> {
    if let Some(name) = edit.templates.iter().find(|name| builtin_forms().all(|known| known != *name)) {
        let problem = format_args!("there is no built-in form `{name}`");
        return Err(location.key("templates").error(problem, suggest(name, builtin_forms())));
    }
    let added = edit.add.iter().flat_map(|field| [&field.after, &field.value]);
    for name in edit.drop.iter().chain(edit.replace.keys()).chain(edit.replace.values()).chain(added).chain(&edit.order)
    {
        let (name, choice) = name.split_once('=').map_or((name.as_str(), None), |(name, choice)| (name, Some(choice)));
        let key = Key::resolve(name, location)?;
        if let Some(choice) = choice {
            key.require_choice(choice, location)?;
        }
    }
    edit.add.iter().flat_map(|field| field.width).try_for_each(|width| location.key("add").within(width, 0.1, 10.0))
}

fn shows(cell: &Cell, key: &str) -> bool {
    !cell.signature && cell.value.as_deref().is_some_and(|value| value == format!("{{{key}}}"))
}

fn replace(row: &mut TemplateRow, old: &str, new: &str) {
    let in_table = row.entries.iter_mut().flat_map(|entry| &mut entry.cells);
    for value in row.cells.iter_mut().filter_map(|cell| cell.value.as_mut()).chain(in_table) {
        if *value == format!("{{{old}}}") {
            *value = format!("{{{new}}}");
        }
    }
}

fn apply(edit: &FormEdit, row: &mut TemplateRow, needed: &[&str]) {
    edit.drop.iter().filter(|name| !needed.contains(&name.as_str())).for_each(|name| drop_field(row, name));
    edit.replace
        .iter()
        .filter(|(old, _)| !needed.contains(&old.as_str()))
        .for_each(|(old, new)| replace(row, old, new));
    for field in &edit.add {
        if let Some(at) = row.cells.iter().position(|cell| shows(cell, &field.after)) {
            let (label, value) = (Some(field.label.clone()), Some(format!("{{{}}}", field.value)));
            let width = row.cells[at].width * field.width.unwrap_or(1.0);
            row.cells.insert(at + 1, Cell { label, value, width, ..Cell::default() });
        }
    }
    let rank = |cell: &Cell| edit.order.iter().position(|key| shows(cell, key));
    let places: Vec<usize> = (0..row.cells.len()).filter(|at| rank(&row.cells[*at]).is_some()).collect();
    let mut ordered: Vec<Cell> = places.iter().map(|at| row.cells[*at].clone()).collect();
    ordered.sort_by_key(rank);
    places.into_iter().zip(ordered).for_each(|(at, cell)| row.cells[at] = cell);
}

/// A cell's room goes to the next, and a table loses a line that has no other field.
fn drop_field(row: &mut TemplateRow, name: &str) {
    if let Some((key, choice)) = name.split_once('=') {
        let boxes = row.cells.iter_mut().filter(|cell| shows(cell, key)).filter_map(|cell| cell.options.as_mut());
        return boxes.for_each(|options| options.retain(|own, _| own != choice));
    }
    row.entries.retain_mut(|entry| {
        let blanked = entry.cells.iter_mut().filter(|cell| **cell == format!("{{{name}}}")).map(String::clear).count();
        blanked == 0 || entry.cells.iter().any(|cell| cell.contains('{'))
    });
    while let Some(at) = row.cells.iter().position(|cell| shows(cell, name)) {
        let dropped = row.cells.remove(at);
        if let Some(next) = row.cells.get_mut(at) {
            next.width += dropped.width;
        }
    }
}
