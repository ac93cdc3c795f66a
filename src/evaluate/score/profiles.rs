//! The models' figures by each factor, as a leaderboard's radar and heat maps show them.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::figures::Figure;
use super::groups;
use super::leaderboard::Leaderboard;
use crate::evaluate::metric::Metric;

pub(super) const RADAR_AXES: RangeInclusive<usize> = 3..=14;
pub(super) const MOST_ROWS: usize = 60;

/// The models' figures on some axes that share a scale.
pub(super) struct Profile {
    pub title: String,
    pub metric: Metric,
    pub axes: Vec<String>,
    /// By model, then by axis.
    pub figures: Vec<Vec<Option<Figure>>>,
}

impl Leaderboard<'_> {
    /// The lead metric by each factor, then each further table of metrics.
    pub fn profiles(&self) -> Vec<Profile> {
        let (marking, lead) = (&self.scores.marking, self.lead);
        let profile = |title: String, metric: Metric, figures: Vec<&Figure>, axis: &dyn Fn(&Figure) -> String| {
            let mut seen = HashSet::new();
            let axes: Vec<String> =
                figures.iter().map(|one| axis(one)).filter(|name| seen.insert(name.clone())).collect();
            let mut cells = HashMap::new();
            for one in &figures {
                cells.entry((one.model.as_str(), axis(one))).or_insert(*one);
            }
            let of = |model: &String| {
                let own = |name: &String| cells.get(&(model.as_str(), name.clone())).copied().cloned();
                axes.iter().take(MOST_ROWS).map(own).collect()
            };
            Profile { title, metric, figures: self.names().map(of).collect(), axes }
        };
        let levels = |figure: &Figure| figure.levels().collect::<Vec<_>>().join(", ");
        let columns = marking
            .scoring
            .factors
            .iter()
            .chain(marking.scoring.profiles)
            .chain(marking.scoring.variants.iter().map(|(column, _)| column));
        let rates = |column: &&str| {
            let mut groups = marking.figures().groups_by(column);
            // Other modes of the pages, and variants, would multiply the axes.
            let has_mode = |group: &groups::Group| {
                let mut others = marking.scoring.plain_levels().filter(|(mode, _)| mode != column);
                others.any(|(mode, _)| group.factors.iter().any(|(own, _)| own == mode))
            };
            if !groups.iter().all(has_mode) {
                groups.retain(|group| !has_mode(group));
            }
            (format!("by {column}"), marking.figures().rates(&groups, &[lead]))
        };
        let by_factor = columns.map(rates).chain([("by the crossed columns".to_owned(), self.scores.crossed.clone())]);
        let by_factor = by_factor.map(|(by, figures)| {
            profile(
                format!("{} {by}", lead.name),
                lead,
                figures.iter().filter(|one| one.metric == lead.name).collect(),
                &levels,
            )
        });
        let by_metric = marking.scoring.tables[1..].iter().map(|(title, metrics)| {
            let own =
                self.scores.headline.iter().filter(|figure| metrics.iter().any(|metric| metric.name == figure.metric));
            profile((*title).to_owned(), metrics[0], own.collect(), &|figure| {
                figure.metric.rsplit('_').next().unwrap_or("").to_owned()
            })
        });
        by_factor.chain(by_metric).filter(|profile| profile.axes.len() > 1).collect()
    }
}

/// The first that a radar can show.
pub(super) fn for_radar(profiles: &[Profile]) -> Option<&Profile> {
    profiles.iter().find(|profile| RADAR_AXES.contains(&profile.axes.len()))
}

impl Profile {
    pub fn values(&self) -> Vec<Vec<Option<f64>>> {
        let shown = |figure: &Option<Figure>| {
            figure.as_ref().filter(|figure| figure.has_value()).map(|figure| figure.unit.shown(figure.value))
        };
        self.figures.iter().map(|model| model.iter().map(shown).collect()).collect()
    }
}

/// From the lowest figure that can be shown to the highest.
pub(super) fn scale(metric: Metric) -> std::ops::Range<f64> {
    let [low, high] = metric.range.map(|end| metric.unit.shown(end * metric.scale()));
    low..high
}
