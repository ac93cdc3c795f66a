//! The charts of a scoring, for its leaderboard and as SVG files.

use std::path::{Path, PathBuf};

use super::Scores;
use super::figures::Figure;
use super::leaderboard::Leaderboard;
use super::profiles::{Profile, for_radar, scale};
use crate::base::error::Result;
use crate::base::output;
use crate::dataset::report::{Chart, Dot, Spread};
use crate::evaluate::scorer::Growth;

/// A chart, and a name for its file.
pub(super) type NamedChart = (String, Chart);

impl Scores {
    /// The leaderboard's charts as SVG, each under a name such as `radar` or `trade-off-disclosure`.
    ///
    /// # Errors
    ///
    /// If one cannot be drawn.
    pub fn charts(&self) -> Result<Vec<(String, String)>> {
        let board = Leaderboard::new(self);
        let profiles = board.profiles();
        let first = for_radar(&profiles);
        let all = board
            .radar(first)?
            .into_iter()
            .chain(board.spreads(first)?)
            .chain(board.trade_offs()?)
            .chain(board.growths()?);
        Ok(all.map(|(name, chart)| (name, chart.svg().to_owned())).collect())
    }

    /// Writes each of [`Self::charts`] into `folder`, and gives their paths.
    ///
    /// # Errors
    ///
    /// If one cannot be drawn or written.
    pub fn write_charts(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let write = |(name, svg): (String, String)| {
            let path = folder.join(format!("{name}.svg"));
            output::write(&path, &self.inputs, svg.as_bytes()).map(|()| path)
        };
        self.charts()?.into_iter().map(write).collect()
    }
}

impl Leaderboard<'_> {
    /// Of the best models, as many as have a colour each.
    pub fn radar(&self, profile: Option<&Profile>) -> Result<Option<NamedChart>> {
        let Some(profile) = profile else { return Ok(None) };
        let series: Vec<_> = self.names().cloned().zip(profile.values()).take(Chart::SERIES).collect();
        Ok(Some(("radar".to_owned(), Chart::radar(&profile.axes, &series, scale(profile.metric))?)))
    }

    /// One for each group of the headline. Its rings are the figures of `profile`.
    pub fn spreads(&self, profile: Option<&Profile>) -> Result<Vec<NamedChart>> {
        let profile = profile.filter(|profile| profile.metric.name == self.lead.name);
        let row = |figure: &Figure| {
            let shown = |value: &f64| figure.unit.shown(*value);
            let parts = profile.iter().flat_map(|profile| profile.figures.iter().flatten().flatten());
            let parts = parts.filter(|part| {
                part.model == figure.model
                    && part.has_value()
                    && part.factors.split_last().is_none_or(|(_, rest)| rest == figure.factors)
            });
            Spread {
                label: figure.model.clone(),
                value: shown(&figure.value),
                interval: shown(&figure.low)..shown(&figure.high),
                runs: figure.runs.iter().map(shown).collect(),
                parts: parts.map(|part| shown(&part.value)).collect(),
            }
        };
        let chart = |group: &[Figure]| {
            let rows: Vec<Spread> = group.iter().map(row).collect();
            Ok((name("spread", &group[0]), Chart::spread(&rows, &self.axis(&group[0]), scale(self.lead))?))
        };
        self.leads().chunk_by(|a, b| a.group == b.group).map(chart).collect()
    }

    /// The lead metric against its control, for each group of the headline that has that control.
    pub fn trade_offs(&self) -> Result<Vec<NamedChart>> {
        let (scores, scoring) = (self.scores, self.scores.marking.scoring);
        let Some(metric) = scoring.trade_off else { return Ok(Vec::new()) };
        let shown = |figure: &Figure| [figure.value, figure.low, figure.high].map(|value| figure.unit.shown(value));
        let mut charts = Vec::new();
        for group in self.leads().chunk_by(|a, b| a.group == b.group) {
            let dot = |lead: &Figure| {
                let control =
                    (scoring.controls_of)(lead, &scores.further).into_iter().find(|one| one.metric == metric)?;
                Some(Dot { label: lead.model.clone(), x: shown(&control), y: shown(lead) })
            };
            let dots: Vec<Dot> = group.iter().filter_map(dot).collect();
            if !dots.is_empty() {
                let axes = [scores.header(metric, self.lead.unit), self.axis(&group[0])];
                charts.push((name("trade-off", &group[0]), Chart::scatter(&dots, axes, scale(self.lead))?));
            }
        }
        Ok(charts)
    }

    /// For each group, a line for each of the best models.
    pub fn growths(&self) -> Result<Vec<NamedChart>> {
        let marking = &self.scores.marking;
        let mut all = (marking.scoring.growth)(&marking.figures());
        all.sort_by_cached_key(|(figure, _)| {
            (figure.group.clone(), self.names().position(|name| *name == figure.model))
        });
        let chart = |group: &[Growth]| {
            let line = |(figure, values): &Growth| {
                (figure.model.clone(), values.iter().map(|value| figure.unit.shown(*value)).collect())
            };
            let lines: Vec<_> = group.iter().map(line).take(Chart::SERIES).collect();
            let axes = ["Tries of each case".to_owned(), self.axis(&group[0].0)];
            Ok((name("tries", &group[0].0), Chart::lines(&lines, axes, scale(self.lead))?))
        };
        all.chunk_by(|a, b| a.0.group == b.0.group).map(chart).collect()
    }

    /// The lead metric's figures by group, and in each by rank. Variants are left to the heat maps.
    fn leads(&self) -> Vec<Figure> {
        let is_plain = |figure: &Figure| !self.scores.marking.scoring.is_variant(&figure.factors);
        self.ranked()
            .into_iter()
            .filter(|figure| figure.metric == self.lead.name && figure.has_value() && is_plain(figure))
            .collect()
    }

    /// Such as `Leaked (%), disclosure`.
    fn axis(&self, figure: &Figure) -> String {
        let levels = figure.levels().map(str::to_owned);
        [self.scores.header(&figure.metric, figure.unit)].into_iter().chain(levels).collect::<Vec<_>>().join(", ")
    }
}

/// Such as `spread-disclosure`.
fn name(kind: &str, figure: &Figure) -> String {
    let levels = figure.levels().map(|level| level.replace(|c: char| !c.is_alphanumeric(), "-"));
    [kind.to_owned()].into_iter().chain(levels).collect::<Vec<_>>().join("-")
}
