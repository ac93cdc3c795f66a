//! Paired differences between the levels of one factor: a column of the items, or a setting of the runs.

use std::collections::BTreeMap;

use super::figures::{Figure, Figures};
use super::groups::{self, Factors, Group, LANGUAGE};
use super::replies::ModelReplies;
use super::settings::{self, UNSET};
use crate::base::error::{Error, Location, Result, suggest};
use crate::base::statistics::mean;
use crate::evaluate::items::ItemRow;
use crate::evaluate::metric::Metric;
use crate::evaluate::stats::Point;

/// What is compared with what. It is settled before any response is marked.
pub(super) enum Comparison {
    Items(Vec<ItemPairs>),
    Runs(Vec<RunPair>),
}

/// The items at one level, paired with those at the baseline.
pub(super) struct ItemPairs {
    group: Group,
    /// Such as `capture=clean`.
    versus: String,
    /// The positions of the items that ask one thing, at this level and at the baseline.
    pairs: Vec<[Vec<usize>; 2]>,
}

/// Two runs of one model that differ only in the factor.
pub(super) struct RunPair {
    /// The positions of the run and of its baseline.
    models: [usize; 2],
    /// The model's name without the factor.
    name: String,
    level: (String, String),
    versus: String,
}

impl Comparison {
    /// Compares the levels of a column, within each group of `by`.
    pub fn of_items(figures: &Figures<'_>, column: &str, by: &[String], baseline: Option<&str>) -> Result<Self> {
        let is_column = |name: &str| name.eq_ignore_ascii_case(column);
        let plain = figures.scoring.plain_levels().find(|(mode, _)| is_column(mode)).map(|(_, plain)| *plain);
        let level_of = |group: &Group| {
            let own = group.factors.iter().find(|(name, _)| is_column(name)).map_or(UNSET, |(_, level)| level);
            // An item with no form has no mode, and counts among the plain ones.
            plain.filter(|_| own == UNSET).unwrap_or(own).to_owned()
        };
        // One mode may change with another, as handwriting does with a photograph.
        let modes = || figures.scoring.modes.iter().map(|(mode, _)| *mode);
        let is_mode = |name: &str| modes().any(is_column) && modes().any(|mode| mode == name);
        let rest = |group: &Group| -> Factors {
            group.factors.iter().filter(|(name, _)| !is_column(name) && !is_mode(name)).cloned().collect()
        };
        let crossed: Vec<String> =
            by.iter().filter(|name| !is_column(name)).cloned().chain([column.to_owned()]).collect();
        let groups = figures.groups(&crossed);
        let levels: Vec<String> = groups.iter().map(level_of).collect();
        let is_usual = |level: &str| Some(level) == plain || (LANGUAGE.contains(&column) && groups::is_english(level));
        let base = baseline_among(&levels, baseline, is_usual, column)?;

        let (at_base, others): (Vec<Group>, Vec<Group>) = groups.into_iter().partition(|group| level_of(group) == base);
        let mut all = Vec::new();
        for group in others {
            let theirs =
                at_base.iter().filter(|other| rest(other) == rest(&group)).flat_map(|other| other.members.clone());
            let pairs = pair_up(figures, column, [&group.members, &theirs.collect::<Vec<_>>()]);
            if !pairs.is_empty() {
                all.push(ItemPairs { group, versus: format!("{column}={base}"), pairs });
            }
        }
        Location::new("<option compare>").require(
            !all.is_empty(),
            format_args!("no question is asked at two levels of `{column}`, so there are no pairs"),
            format_args!("for a figure at each level, use <option by> {column}"),
        )?;
        Ok(Self::Items(all))
    }

    /// Compares the runs that differ in `setting` and in nothing else.
    pub fn of_runs(models: &[ModelReplies], setting: &str, baseline: Option<&str>) -> Result<Self> {
        let varied = settings::varied(models);
        if !varied.contains(&setting) {
            return Err(nothing_to_compare(setting, &varied));
        }
        let shown = |model: &ModelReplies| settings::shown_level(setting, model.settings.level(setting), models);
        let levels: Vec<String> = models.iter().map(shown).collect();
        // A long value may be given whole.
        let named = models.iter().position(|model| Some(model.settings.level(setting)) == baseline);
        let base = baseline_among(&levels, named.map(|at| &*levels[at]).or(baseline), |level| level == UNSET, setting)?;
        let pair = |(at, model): (usize, &ModelReplies)| {
            let is_its_baseline = |other: &usize| {
                levels[*other] == base
                    && models[*other].label == model.label
                    && models[*other].settings.without(setting) == model.settings.without(setting)
            };
            Some(RunPair {
                models: [at, (0..models.len()).find(is_its_baseline).filter(|other| *other != at)?],
                name: settings::name_of(model, models, Some(setting)),
                level: (setting.to_owned(), levels[at].clone()),
                versus: format!("{setting}={base}"),
            })
        };
        let pairs: Vec<RunPair> = models.iter().enumerate().filter_map(pair).collect();
        Location::new("<option compare>").require(
            !pairs.is_empty(),
            format_args!("no two runs of a model differ in `{setting}` alone; they differ in {}", varied.join(", ")),
            "run `ask` again so that only this setting differs, or leave out <option compare> to compare the runs as \
             they are",
        )?;
        Ok(Self::Runs(pairs))
    }

    /// Each level less the baseline. Runs are compared in each of `groups`.
    pub fn gaps(&self, figures: &Figures<'_>, groups: &[Group], metrics: &[Metric]) -> Vec<Figure> {
        match self {
            Self::Items(all) => item_gaps(figures, all, metrics),
            Self::Runs(pairs) => pairs.iter().flat_map(|pair| run_gaps(figures, pair, groups, metrics)).collect(),
        }
    }
}

fn nothing_to_compare(factor: &str, varied: &[&str]) -> Error {
    let hint = match varied {
        [] => {
            "name a column of the items, or give one model's runs under two settings, with one name in <option labels>"
                .to_owned()
        }
        _ => format!("name a column of the items, or one of these settings: {}", varied.join(", ")),
    };
    let problem = format_args!("the items have no column `{factor}`, and no model was asked with two values of it");
    Location::new("<option compare>").error(problem, hint)
}

/// The level that the user `named`, or else the usual one, or else the first.
fn baseline_among(
    levels: &[String],
    named: Option<&str>,
    is_usual: impl Fn(&str) -> bool,
    factor: &str,
) -> Result<String> {
    let found = match named {
        Some(named) => levels.iter().find(|level| level.eq_ignore_ascii_case(named)),
        None => levels.iter().find(|level| is_usual(level)).or(levels.first()),
    };
    found.cloned().ok_or_else(|| {
        let (named, known) = (named.unwrap_or(""), levels.iter().collect::<std::collections::BTreeSet<_>>());
        Location::new("<option baseline>")
            .error(format_args!("`{factor}` has no level `{named}`"), suggest(named, known))
    })
}

type PairingKey<'a> = &'a dyn Fn(&ItemRow) -> Vec<String>;

/// Pairs the items of two `sides` as finely as they allow: by their case and their other factors, by their case, or by
/// their prompt and answer.
fn pair_up(figures: &Figures<'_>, column: &str, sides: [&[usize]; 2]) -> Vec<[Vec<usize>; 2]> {
    let scoring = figures.scoring;
    let others = || scoring.factors.iter().chain(scoring.profiles).filter(|other| !other.eq_ignore_ascii_case(column));
    let case = |item: &ItemRow| vec![(scoring.case_of)(item)];
    let case_and_factors =
        |item: &ItemRow| case(item).into_iter().chain(others().map(|other| item.get(other).to_owned())).collect();
    let question = |item: &ItemRow| vec![item.prompt.clone(), item.answer.clone()];
    let keys: [PairingKey<'_>; 3] = [&case_and_factors, &case, &question];
    let pairs_by = |key: PairingKey<'_>| {
        let mut pairs = BTreeMap::<Vec<String>, [Vec<usize>; 2]>::new();
        for (side, members) in sides.into_iter().enumerate() {
            members.iter().for_each(|at| pairs.entry(key(&figures.items.all[*at])).or_default()[side].push(*at));
        }
        pairs.retain(|key, pair| !key[0].is_empty() && pair.iter().all(|side| !side.is_empty()));
        pairs.into_values().collect::<Vec<_>>()
    };
    keys.into_iter().map(pairs_by).find(|pairs| !pairs.is_empty()).unwrap_or_default()
}

fn item_gaps(figures: &Figures<'_>, all: &[ItemPairs], metrics: &[Metric]) -> Vec<Figure> {
    let mut gaps = Vec::new();
    for marks in figures.all_marks {
        for ItemPairs { group, versus, pairs } in all {
            for metric in metrics.iter().filter(|metric| marks.given.contains(metric.name)) {
                let mark = |side: &[usize]| mean(side.iter().filter_map(|at| marks.mark(*at, metric.name)));
                let gap = |[own, base]: &[Vec<usize>; 2]| {
                    Some(Point { value: mark(own)? - mark(base)?, ..figures.design[own[0]] })
                };
                let figure = figures.gap_figure(&[marks], group, *metric, pairs.iter().filter_map(gap).collect());
                if figure.has_responses() {
                    gaps.push(Figure {
                        metric: format!("{}_gap", metric.name),
                        versus: Some(versus.clone()),
                        ..figure
                    });
                }
            }
        }
    }
    gaps
}

fn run_gaps(figures: &Figures<'_>, pair: &RunPair, groups: &[Group], metrics: &[Metric]) -> Vec<Figure> {
    let as_gap = |mut figure: Figure| {
        figure.factors.push(pair.level.clone());
        Figure {
            model: pair.name.clone(),
            metric: figure.metric.replace("_difference", "_gap"),
            group: groups::label(&figure.factors),
            versus: Some(pair.versus.clone()),
            ..figure
        }
    };
    figures.differences(&[pair.models], groups, metrics).into_iter().map(as_gap).collect()
}
