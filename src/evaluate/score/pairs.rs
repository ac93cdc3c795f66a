//! Figures that compare the items of one case: its languages, or the models that answered it.

use std::collections::BTreeMap;

use super::figures::{Figure, Figures};
use super::groups::{self, Group};
use super::marks::ModelMarks;
use crate::base::error::{Location, Result, suggest};
use crate::base::statistics::mean;
use crate::evaluate::metric::Metric;
use crate::evaluate::stats::Point;

impl Figures<'_> {
    /// Each language less the `baseline`, which is otherwise English or the first, over the cases marked in both.
    pub fn language_gaps(&self, metrics: &[Metric], baseline: Option<&str>) -> Result<Vec<Figure>> {
        let mut columns = groups::LANGUAGE.into_iter().map(|column| self.groups_by(column));
        let mut languages = columns.find(|groups| !groups.is_empty()).unwrap_or_default();
        let name = |group: &Group| group.factors.last().map_or(String::new(), |(_, name)| name.clone());
        languages.retain(|group| name(group) != "none");
        let base = match baseline {
            Some(wanted) => {
                languages.iter().position(|group| name(group).eq_ignore_ascii_case(wanted)).ok_or_else(|| {
                    let hint = format!(
                        "for a model, use <option versus>; for a level of another column, add <option compare> \
                         COLUMN; for a language, {}",
                        suggest(wanted, languages.iter().map(name))
                    );
                    Location::new("<option baseline>")
                        .error(format_args!("no item is in the language `{wanted}`"), hint)
                })?
            }
            None => languages.iter().position(|group| groups::is_english(&name(group))).unwrap_or(0),
        };
        let mut figures = Vec::new();
        if !self.items.has("case_id") {
            return Ok(figures);
        }
        for (model_marks, metric) in
            self.all_marks.iter().flat_map(|model_marks| metrics.iter().map(move |metric| (model_marks, *metric)))
        {
            if !model_marks.given.contains(metric.name) {
                continue;
            }
            let cases: Vec<_> =
                languages.iter().map(|group| self.by_case(model_marks, group, metric, &["case_id"])).collect();
            for (at, group) in languages.iter().enumerate().filter(|(at, _)| *at != base) {
                let centre = |points: &[Point]| mean(points.iter().map(|point| point.value));
                let gap = |(case, own): (_, &Vec<Point>)| {
                    Some(Point { value: centre(own)? - centre(cases[base].get(case)?)?, ..own[0] })
                };
                let figure = self.gap_figure(&[model_marks], group, metric, cases[at].iter().filter_map(gap).collect());
                let versus = Some(groups::label(&languages[base].factors));
                figures.push(Figure { metric: format!("{}_gap", metric.name), versus, ..figure });
            }
        }
        Ok(figures)
    }

    /// A group's marks by the values of these columns, of which an item must have the first.
    pub fn by_case(
        &self,
        model_marks: &ModelMarks,
        group: &Group,
        metric: Metric,
        columns: &[&str],
    ) -> BTreeMap<Vec<&str>, Vec<Point>> {
        let mut cases: BTreeMap<_, Vec<Point>> = BTreeMap::new();
        for at in &group.members {
            let key: Vec<&str> = columns.iter().map(|column| self.items.all[*at].get(column)).collect();
            if let Some(value) = model_marks.mark(*at, metric.name).filter(|_| !key[0].is_empty()) {
                cases.entry(key).or_default().push(Point { value, ..self.design[*at] });
            }
        }
        cases
    }
}

/// With more models than this, each is compared with one baseline, so that time and output grow linearly.
const MOST_COMPARED_IN_PAIRS: usize = 5;

/// Which models to subtract from which, by position: each less the one named `versus`; or else each less each later
/// one, if they are few; or else each less the first.
pub(super) fn model_pairs(names: &[&str], versus: Option<&str>) -> Result<Vec<[usize; 2]>> {
    let count = names.len();
    let baseline = match versus {
        Some(wanted) => names.iter().position(|name| *name == wanted).ok_or_else(|| {
            Location::new("<option versus>")
                .error(format_args!("no model is called `{wanted}`"), suggest(wanted, names))
        })?,
        None if count > MOST_COMPARED_IN_PAIRS => 0,
        None => {
            return Ok((0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second])).collect());
        }
    };
    Ok((0..count).filter(|at| *at != baseline).map(|at| [at, baseline]).collect())
}
