//! From responses to figures: read, mark, group, estimate, warn.

mod batch_results;
mod charts;
mod compare;
mod design;
mod echo;
mod figures;
mod grades;
mod groups;
mod inputs;
mod leaderboard;
mod marks;
mod options;
mod pairs;
mod pivot;
mod profiles;
mod rating;
mod replies;
mod response_row;
mod responses;
mod scores;
mod settings;
mod shapes;
mod summary;
mod tables;
mod twin;
mod warnings;

use compare::Comparison;
pub use figures::Figure;
pub(crate) use figures::{FigureList, Figures};
pub(crate) use groups::{Factors, Group, label};
use inputs::Inputs;
pub(crate) use inputs::{columns, shown_by};
use marks::Marker;
pub(crate) use marks::ModelMarks;
pub use options::{ScoreOptions, Twin};
pub use rating::SheetOptions;
use replies::{ModelReplies, Models, Reply};
pub use scores::Scores;
use shapes::Sample;
pub use summary::SummaryOptions;
pub(crate) use tables::percent;
use twin::TwinItems;

use super::items::Items;
use super::judge::Judge;
use super::scorer::{ItemScorer, Marks, ScorerInputs, Scoring};
use crate::base::error::{Location, Result};
use crate::base::option_names::spelt;
use crate::base::progress::Progress;
use crate::base::{limit, output};
use crate::net::provider::{Finish, Visible};

/// Scores responses to whichever of `all` the benchmarks they are to.
pub(crate) fn score(options: &ScoreOptions, all: &[&'static Scoring], progress: &dyn Progress) -> Result<Scores> {
    Location::new("<option judge.runs>").within(options.judge.as_ref().map_or(1, |judge| judge.runs), 1, 100)?;
    let Inputs { items, grades, scoring } = inputs::read(options, all)?;
    let has_judge = options.judge.is_some();
    let scorer_of = |items| (scoring.load)(&ScorerInputs { items, has_judge, vocabulary: &options.vocabulary });
    let scorer = scorer_of(&items)?;
    let is_graded = options.is_graded();
    let mut notes = Vec::from_iter(check_judging(&items, scoring, is_graded)?);

    // Bad options and inputs must fail before the judge is paid.
    check_groups(options, &items, scoring)?;
    output::check_outputs(&options.outputs, &options.inputs(scoring))?;
    let design = design::design(&items, scoring)?;
    if design.iter().any(|point| point.weight != design[0].weight) {
        notes.push("the figures are weighted by the items' `weight` column".to_owned());
    }
    let twin = options.twin.as_ref().map(|twin| TwinItems::load(twin, options, &items, scoring, &mut notes));
    let twin = twin.transpose()?;
    let (mut models, first_twin) = read_models(options, &items, scoring, twin.as_ref(), &mut notes)?;
    if !scorer.marks_cut_responses() {
        let runs = models.all.iter_mut().flat_map(|model| model.replies.values_mut());
        runs.flat_map(|runs| runs.values_mut()).for_each(Reply::set_aside_if_cut);
    }
    let verdicts = scoring.judging.as_ref().filter(|_| is_graded).map(|judging| judging.reader);
    if let Some(reader) = verdicts {
        let answered = models.all.len();
        grades.iter().try_for_each(|file| file.apply(&items, reader, &mut models, answered, &mut notes))?;
    }
    let mut models = models.all;
    let names: Vec<&str> = models.iter().map(|model| model.name.as_str()).collect();
    let pairs = pairs::model_pairs(&names, options.versus.as_deref())?;
    let comparison = comparison(options, &unmarked(scoring, &items), twin.as_ref(), &models)?;

    let mut mark = |items: &Items, scorer: &dyn ItemScorer, models: &mut [ModelReplies]| -> Result<_> {
        if let Some((options, reader)) = options.judge.as_ref().zip(verdicts) {
            items.require_prompts()?;
            let judge = Judge { options, reader, scorer, benchmark: scoring.name, progress };
            add_verdicts(&judge, items, models, &mut notes)?;
        }
        let marker = Marker { items, scorer, verdicts };
        let applicable = marker.applicable();
        let marks: Vec<ModelMarks> = models.iter().map(|model| marker.mark_all(model, &applicable)).collect();
        Ok((marks, applicable))
    };
    let own_count = first_twin.unwrap_or(models.len());
    let (own, twins) = models.split_at_mut(own_count);
    let (mut all_marks, applicable) = mark(&items, &*scorer, own)?;
    if let Some(twin) = &twin {
        let (mut marks, _) = mark(&twin.items, &*scorer_of(&twin.items)?, twins)?;
        twins.iter_mut().zip(&mut marks).for_each(|(model, marks)| twin.align(model, marks));
        all_marks.append(&mut marks);
    }
    notes.extend(all_marks.iter().map(|model_marks| warnings::accounting(model_marks, &items, scoring)));
    let item_table = (scoring.item_table)(&items)?;
    let marking = scores::Marking { scoring, items, design, applicable, pairs, models, all_marks, item_table };
    Scores::new(marking, comparison.as_ref(), options, notes)
}

/// Every model's responses under a name of its own, and where those to the twin start.
fn read_models(
    options: &ScoreOptions,
    items: &Items,
    scoring: &Scoring,
    twin: Option<&TwinItems>,
    notes: &mut Vec<String>,
) -> Result<(Models, Option<usize>)> {
    let (files, reading) = (options.labelled_responses()?, options.source.reading_of_others(Some(items)));
    let (own_files, twin_files) = files.split_at(options.responses.len());
    let setting = options.compared_factor().filter(|factor| twin.is_none() && !items.has(factor));
    let mut models = responses::read(own_files, setting, &reading, items, scoring, notes)?;
    let first_twin = twin.map(|_| models.all.len());
    if let Some(twin) = twin {
        let mut twins = responses::read(twin_files, None, &reading, &twin.items, scoring, notes)?.all;
        twin.label(&mut models.all, &mut twins);
        models.all.append(&mut twins);
    }
    settings::name_apart(&mut models.all, notes);
    Ok((models, first_twin))
}

fn comparison(
    options: &ScoreOptions,
    figures: &Figures<'_>,
    twin: Option<&TwinItems>,
    models: &[ModelReplies],
) -> Result<Option<Comparison>> {
    let baseline = options.baseline.as_deref();
    match (twin, options.compared_factor()) {
        (Some(twin), _) => Comparison::of_runs(models, twin.factor(), baseline).map(Some),
        (None, Some(column)) if figures.items.has(column) => {
            Comparison::of_items(figures, column, &options.by, baseline).map(Some)
        }
        (None, Some(setting)) => Comparison::of_runs(models, setting, baseline).map(Some),
        (None, None) => Ok(None),
    }
}

/// [`Figures`] with no marks, which can only group the items.
fn unmarked<'a>(scoring: &'static Scoring, items: &'a Items) -> Figures<'a> {
    Figures { scoring, items, design: &[], applicable: &[], all_marks: &[] }
}

/// The marks of one reply to the item at `at`, as [`score`] gives them with no judge. `None` if it is no answer.
pub(crate) fn mark_one(scorer: &dyn ItemScorer, items: &Items, at: usize, given: &super::Reply) -> Option<Marks> {
    let text = echo::without_prompt(given.text.as_deref().unwrap_or(""), &items.all[at].prompt);
    let sample = Sample { finish: Finish::of(given.finish_reason()), ..Sample::of_text(text) };
    let mut reply = Reply::new(&sample, items.location.clone());
    if !scorer.marks_cut_responses() {
        reply.set_aside_if_cut();
    }
    let earlier: Vec<String> = given.earlier.iter().map(|text| Visible::of(text).text).collect();
    reply.is_answer().then(|| scorer.marks(at, &earlier, reply.shown().unwrap_or(""), reply.status))
}

/// Fails if the benchmark needs verdicts and has none, or the reverse. Gives a note if they would add a metric.
fn check_judging(items: &Items, scoring: &Scoring, is_graded: bool) -> Result<Option<String>> {
    const ADD: &str = "add <option judge> PROVIDER:NAME, or <option grades> FILE";
    let Some(judging) = &scoring.judging else {
        let problem = format_args!("{} takes no judge or grades", scoring.title);
        return items.location.require(!is_graded, problem, "leave them out").map(|()| None);
    };
    items.location.require(is_graded || !judging.is_required, format_args!("`{}` needs a judge", scoring.name), ADD)?;
    let lead = scoring.headline()[0].name;
    let lacks_lead = !is_graded && scoring.leads_with_judge();
    Ok(lacks_lead.then(|| spelt(&format!("there is no `{lead}` without a judge; to get it, {ADD}"))))
}

/// Fails if the columns to cross give too many groups, or no item is in the baseline's language.
fn check_groups(options: &ScoreOptions, items: &Items, scoring: &'static Scoring) -> Result<()> {
    for item in items.chosen().filter(|_| !options.by.is_empty()) {
        let groups = options.by.iter().map(|column| item.levels(column).len()).fold(1, usize::saturating_mul);
        limit::GROUPS.check(groups, &items.location_of(item))?;
    }
    unmarked(scoring, items).language_gaps(&[], options.baseline_language()).map(drop)
}

/// Gives each response to a chosen item its verdicts.
fn add_verdicts(judge: &Judge<'_>, items: &Items, models: &mut [ModelReplies], notes: &mut Vec<String>) -> Result<()> {
    let runs = || (0..judge.options.runs).map(|run| run.to_string());
    let mut open = Vec::new();
    for (at, replies) in models.iter_mut().flat_map(|model| &mut model.replies).filter(|(at, _)| items.all[**at].chosen)
    {
        for reply in replies.values_mut().filter(|reply| reply.is_answer()) {
            match judge.reader.plain(reply.shown().unwrap_or(""), reply.status) {
                Some(marks) => reply.verdicts = runs().map(|run| (run, (marks.clone(), String::new()))).collect(),
                None => open.push((*at, reply)),
            }
        }
    }
    let cases: Vec<_> = open.iter().map(|(at, reply)| (*at, reply.shown().unwrap_or(""))).collect();
    let mut verdicts = judge.all(&cases, notes)?.into_iter();
    open.into_iter().for_each(|(_, reply)| reply.verdicts = runs().zip(&mut verdicts).collect());
    Ok(())
}
