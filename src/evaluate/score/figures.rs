//! Means of marks with their intervals, and the gaps between models.

use std::collections::BTreeMap;

use serde::Serialize;

use super::groups::{self, Factors, Group};
use super::marks::{ModelMarks, Run};
use crate::base::statistics::mean;
use crate::dataset::row::Kind;
use crate::evaluate::items::Items;
use crate::evaluate::metric::{Metric, Unit};
use crate::evaluate::response::Status;
use crate::evaluate::scorer::{Marks, Scoring, has_mark, mark_of};
use crate::evaluate::stats::{self, Estimate, Point};

/// One number, with its 95% interval.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// Whose responses it is of.
    pub model: String,
    /// Such as `leaked` or `score`; docs/reference/score.md and docs/reference/judges.md list them.
    pub metric: String,
    /// `all`, or such as `test=disclosure,task=vqa`.
    pub group: String,
    /// The weighted mean over items: in the unit of its benchmark's paper. Where `n` is 0,
    /// it and the interval's ends are NaN, which JSON writes as null.
    pub value: f64,
    /// How many items it is taken over.
    pub n: usize,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
    pub(crate) unit: Unit,
    /// How many people, cases or kinds those items fall into.
    pub clusters: usize,
    /// The group's items that are left out because their responses could not be marked.
    pub unscored: usize,
    /// The group's items that are left out because their responses ended before any answer.
    pub truncated: usize,
    /// The group's items that are left out because their requests failed.
    pub failed: usize,
    /// The group's items that are left out because they have no response.
    pub missing: usize,
    /// Its value in each run, if there are several.
    pub runs: Vec<f64>,
    /// The standard deviation of those, divided by their number as NumPy does.
    pub sd: Option<f64>,
    /// For a difference, the model or the group that is subtracted.
    pub versus: Option<String>,
    /// `memory in context`, `no image` or `page text`, if any response was asked so.
    pub condition: Option<String>,
    #[serde(skip)]
    pub(crate) factors: Factors,
}

impl Figure {
    /// Its fields that are serialised, as the columns of a table.
    pub(super) fn columns() -> [(&'static str, Kind); 17] {
        use Kind::{Float, Int, List, Text};
        [
            ("model", Text),
            ("metric", Text),
            ("group", Text),
            ("value", Float),
            ("n", Int),
            ("low", Float),
            ("high", Float),
            ("unit", Text),
            ("clusters", Int),
            ("unscored", Int),
            ("truncated", Int),
            ("failed", Int),
            ("missing", Int),
            ("runs", List(Float.into())),
            ("sd", Float),
            ("versus", Text),
            ("condition", Text),
        ]
    }

    pub(crate) fn estimate(&self) -> Estimate {
        let Self { value, low, high, n, clusters, .. } = *self;
        Estimate { value, low, high, n, clusters }
    }

    pub(crate) fn with(self, Estimate { value, low, high, n, clusters }: Estimate) -> Self {
        Self { value, low, high, n, clusters, runs: Vec::new(), sd: None, ..self }
    }

    /// Its group's value in each column, such as `disclosure` and `vqa`.
    pub(super) fn levels(&self) -> impl Iterator<Item = &str> {
        self.factors.iter().map(|(_, level)| level.as_str())
    }

    /// Whether any item has a mark, so that there is a value.
    pub(crate) fn has_value(&self) -> bool {
        self.n > 0
    }

    /// Whether any item has a response, with a mark or without.
    pub(crate) fn has_responses(&self) -> bool {
        self.n + self.unscored + self.truncated + self.failed > 0
    }

    pub(crate) fn interval(&self) -> String {
        if !self.has_value() {
            return "-".to_owned();
        }
        let [value, low, high] = [self.value, self.low, self.high].map(|value| self.unit.spelt(value));
        format!("{value} [{low}, {high}]")
    }
}

/// Some figures under a title, which are shown one to a row.
pub(crate) type FigureList = (&'static str, Vec<Figure>);

/// Makes figures from marks.
pub(crate) struct Figures<'a> {
    pub scoring: &'static Scoring,
    pub items: &'a Items,
    pub design: &'a [Point],
    pub applicable: &'a [Marks],
    pub all_marks: &'a [ModelMarks],
}

impl Figures<'_> {
    /// Each model's figures in each group in which it has responses, and in every language.
    pub fn rates(&self, groups: &[Group], metrics: &[Metric]) -> Vec<Figure> {
        let cells = self.all_marks.iter().flat_map(|model_marks| groups.iter().map(move |group| (model_marks, group)));
        cells
            .flat_map(|(model_marks, group)| {
                metrics.iter().filter_map(move |metric| self.rate(model_marks, group, *metric))
            })
            .collect()
    }

    /// For each of `pairs`, the first model less the second, over the items that both have a mark on.
    pub fn differences(&self, pairs: &[[usize; 2]], groups: &[Group], metrics: &[Metric]) -> Vec<Figure> {
        let mut figures = Vec::new();
        for [first, second] in pairs.iter().map(|pair| pair.map(|at| &self.all_marks[at])) {
            for (group, metric) in groups.iter().flat_map(|group| metrics.iter().map(move |metric| (group, metric))) {
                let gap = |at: usize| Some(first.mark(at, metric.name)? - second.mark(at, metric.name)?);
                let figure = self.gap_figure(&[first, second], group, *metric, self.points(group, gap));
                if figure.has_responses() {
                    let metric = format!("{}_difference", metric.name);
                    figures.push(Figure { metric, versus: Some(second.model.clone()), ..figure });
                }
            }
        }
        figures
    }

    pub fn rate(&self, model_marks: &ModelMarks, group: &Group, metric: Metric) -> Option<Figure> {
        if !model_marks.given.contains(metric.name) {
            return None;
        }
        let figure =
            self.mean_figure(model_marks, group, metric, self.points(group, |at| model_marks.mark(at, metric.name)));
        if !figure.has_responses() && !group.is_language() {
            return None;
        }
        let mut sums: BTreeMap<&Run, (f64, f64)> = BTreeMap::new();
        for at in &group.members {
            for (run, marks) in model_marks.marks[*at].iter().flat_map(|marked| &marked.runs) {
                if let Some(mark) = mark_of(marks, metric.name) {
                    let (sum, weight) = (sums.entry(run).or_default(), self.design[*at].weight);
                    *sum = (sum.0 + weight * mark, sum.1 + weight);
                }
            }
        }
        let runs = sums.values().map(|(sum, weight)| tidy(metric.scale() * sum / weight));
        let runs: Vec<f64> = runs.filter(|_| sums.len() > 1).collect();
        let variance =
            mean(runs.iter().copied()).and_then(|centre| mean(runs.iter().map(|run| (run - centre).powi(2))));
        Some(Figure { runs, sd: variance.map(|variance| tidy(variance.sqrt())), ..figure })
    }

    pub fn points(&self, group: &Group, value: impl Fn(usize) -> Option<f64>) -> Vec<Point> {
        group.members.iter().filter_map(|at| Some(Point { value: value(*at)?, ..self.design[*at] })).collect()
    }

    /// The mean of `marks`.
    pub fn mean_figure(
        &self,
        model_marks: &ModelMarks,
        group: &Group,
        metric: Metric,
        mut marks: Vec<Point>,
    ) -> Figure {
        let [low, high] = metric.range;
        marks.iter_mut().for_each(|point| point.value = (point.value - low) / (high - low));
        self.figure(&[model_marks], group, metric, stats::rate(&marks), low)
    }

    /// The mean of `gaps`, each the difference of two marks.
    pub fn gap_figure(&self, all_marks: &[&ModelMarks], group: &Group, metric: Metric, mut gaps: Vec<Point>) -> Figure {
        gaps.iter_mut().for_each(|point| point.value /= metric.range[1] - metric.range[0]);
        self.figure(all_marks, group, metric, stats::paired(&gaps), 0.0)
    }

    /// `estimate` is in shares of the metric's range, from `origin`.
    fn figure(
        &self,
        all_marks: &[&ModelMarks],
        group: &Group,
        metric: Metric,
        estimate: Option<Estimate>,
        origin: f64,
    ) -> Figure {
        let marks = |at: usize| all_marks.iter().map(move |model_marks| model_marks.marks[at].as_ref());
        let (mut unscored, mut truncated, mut failed, mut missing) = (0, 0, 0, 0);
        for at in group.members.iter().copied().filter(|at| has_mark(&self.applicable[*at], metric.name)) {
            // The worst of the models' statuses; none if one has no response.
            match marks(at).try_fold(Status::Ok, |worst, marks| Some(worst.max(marks?.status))) {
                None => missing += 1,
                Some(Status::Error) => failed += 1,
                Some(Status::Truncated) => truncated += 1,
                Some(_) => {
                    unscored +=
                        usize::from(all_marks.iter().any(|model_marks| model_marks.is_unscored(at, metric.name)))
                }
            }
        }
        let estimate =
            estimate.unwrap_or(Estimate { value: f64::NAN, low: f64::NAN, high: f64::NAN, n: 0, clusters: 0 });
        let in_unit = |share: f64| tidy(metric.scale() * (origin + share * (metric.range[1] - metric.range[0])));
        Figure {
            model: all_marks[0].model.clone(),
            metric: metric.name.to_owned(),
            group: groups::label(&group.factors),
            value: in_unit(estimate.value),
            n: estimate.n,
            low: in_unit(estimate.low),
            high: in_unit(estimate.high),
            unit: metric.unit,
            clusters: estimate.clusters,
            unscored,
            truncated,
            failed,
            missing,
            runs: Vec::new(),
            sd: None,
            versus: None,
            condition: group.members.iter().flat_map(|at| marks(*at)).find_map(|marks| marks?.condition.clone()),
            factors: group.factors.clone(),
        }
    }
}

/// Without the error that summing leaves in the last bits, which would break a tie when the figure is rounded.
fn tidy(value: f64) -> f64 {
    let round = (value * 1e6).round() / 1e6 + 0.0;
    if (value - round).abs() < 1e-11 { round } else { value }
}
