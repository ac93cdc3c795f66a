//! The figures of a scoring as one web page.

use std::collections::HashSet;
use std::path::Path;

use super::Scores;
use super::figures::Figure;
use super::profiles::{MOST_ROWS, Profile, RADAR_AXES, for_radar, scale};
use super::tables::Table;
use crate::base::error::Result;
use crate::base::statistics::mean;
use crate::base::text::{clipped, number, rounded};
use crate::dataset::report::{Block, Card, Cell, Chart, Grid, Picture, Report, Section};
use crate::evaluate::items::Images;
use crate::evaluate::metric::Metric;
use crate::evaluate::stats::correlation;

const WORST: usize = 12;
/// Responses shown for each of those, and their length.
const QUOTED: usize = 3;
const LONGEST_QUOTE: usize = 700;

pub(super) struct Leaderboard<'a> {
    pub scores: &'a Scores,
    /// What ranks the models, and their positions from the best.
    pub lead: Metric,
    order: Vec<usize>,
}

impl Scores {
    /// Writes a leaderboard that needs no other file and runs no script.
    ///
    /// # Errors
    ///
    /// If the name does not end in `.html`, or the file cannot be written.
    pub fn write_html(&self, path: &Path) -> Result<()> {
        Leaderboard::new(self).report()?.write(path, &self.inputs)
    }

    /// That leaderboard, as text.
    ///
    /// # Errors
    ///
    /// If it cannot be rendered.
    pub fn html(&self) -> Result<String> {
        Leaderboard::new(self).report()?.html()
    }

    /// The first metric of the headline that has a value.
    pub(super) fn lead(&self) -> Metric {
        let metrics = self.marking.scoring.headline();
        let given =
            |metric: &&Metric| self.headline.iter().any(|figure| figure.metric == metric.name && figure.has_value());
        *metrics.iter().find(given).unwrap_or(&metrics[0])
    }
}

impl<'a> Leaderboard<'a> {
    pub fn new(scores: &'a Scores) -> Self {
        let (lead, all_marks) = (scores.lead(), &scores.marking.all_marks);
        let mut board = Self { scores, lead, order: (0..all_marks.len()).collect() };
        let rank = |at: usize| {
            let figure =
                scores.headline.iter().find(|figure| figure.model == all_marks[at].model && figure.metric == lead.name);
            figure.filter(|figure| figure.has_value()).map_or(f64::INFINITY, |figure| -board.merit(figure.value))
        };
        let ranks: Vec<f64> = (0..all_marks.len()).map(rank).collect();
        board.order.sort_by(|a, b| ranks[*a].total_cmp(&ranks[*b]));
        board
    }

    fn report(&self) -> Result<Report> {
        let (scores, marking) = (self.scores, &self.scores.marking);
        let profiles = self.profiles();
        let first = for_radar(&profiles);
        let tagged = |tag: &str, texts: &[String]| texts.iter().map(|text| (tag.to_owned(), text.clone())).collect();
        let lists = scores.lists.iter().filter(|(_, figures)| !figures.is_empty());
        let lists =
            lists.map(|(title, figures)| Section::new(*title, [Block::Table(Table::of_figures(figures).grid())]));
        let item_table = marking.item_table.iter();
        let item_table =
            item_table.map(|(title, rows)| Section::new(*title, [Block::Table(Grid::of_texts(rows.clone(), 2))]));
        let sections = [
            Section::new(
                "Ranking",
                self.tables().into_iter().chain([Block::List(tagged("warning", &scores.warnings))]),
            ),
            Section::new("Radar", self.radar_blocks(first)?),
            Section::new("Spread", self.spread_blocks(first)?),
            Section::new("Trade-off", self.trade_offs()?.into_iter().map(|(_, chart)| Block::Chart(chart))),
            Section::new("Tries", self.growths()?.into_iter().map(|(_, chart)| Block::Chart(chart))),
            Section::new("Heat maps", profiles.iter().flat_map(|profile| self.heat_map(profile))),
            Section::new("Correlation", self.correlation(first.or(profiles.first()))),
            Section::new("Worst items", self.worst()?),
        ];
        let notes = Section::new("Notes", [Block::List(tagged("note", &scores.notes))]);
        let better = if marking.scoring.higher_is_better { "higher" } else { "lower" };
        let (items, lead) = (number(marking.items.chosen().count()), self.lead.name);
        Ok(Report {
            title: format!("{} leaderboard", marking.scoring.title),
            lead: format!(
                "{items} items. Models are in the order of {lead}, where {better} is better. {}",
                scores.method
            ),
            sections: sections.into_iter().chain(item_table).chain(lists).chain([notes]).collect(),
        })
    }

    /// A mark or figure with its sign turned, if need be, so that more is better.
    fn merit(&self, value: f64) -> f64 {
        if self.scores.marking.scoring.higher_is_better { value } else { -value }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.order.iter().map(|at| &self.scores.marking.all_marks[*at].model)
    }

    /// The headline by its groups, and in each by rank.
    pub fn ranked(&self) -> Vec<Figure> {
        let (mut figures, headline) = (self.scores.headline.clone(), &self.scores.headline);
        figures.sort_by_cached_key(|figure| {
            (
                headline.iter().position(|other| other.group == figure.group),
                self.names().position(|name| *name == figure.model),
            )
        });
        figures
    }

    fn tables(&self) -> Vec<Block> {
        let figures = self.ranked();
        let tables =
            self.scores.marking.scoring.tables.iter().map(|(title, metrics)| {
                (title, Table::of_rates(&figures, metrics, self.scores.marking.scoring, false))
            });
        let tables = tables.filter(|(_, table)| table.has_rows());
        tables.flat_map(|(title, table)| [Block::Heading((*title).to_owned()), Block::Table(table.grid())]).collect()
    }

    fn radar_blocks(&self, profile: Option<&Profile>) -> Result<Vec<Block>> {
        let Some(((_, chart), profile)) = self.radar(profile)?.zip(profile) else { return Ok(Vec::new()) };
        let is_cut = self.order.len() > Chart::SERIES;
        let cut = if is_cut { format!(", for the first {} models", Chart::SERIES) } else { String::new() };
        Ok(vec![Block::Heading(format!("{}{cut}", profile.title)), Block::Chart(chart)])
    }

    fn spread_blocks(&self, profile: Option<&Profile>) -> Result<Vec<Block>> {
        let rings = profile.filter(|profile| profile.metric.name == self.lead.name);
        let rings = rings.map(|profile| format!(" Each ring is one figure of {}.", profile.title)).unwrap_or_default();
        let about = Block::Text(format!("The dot is the figure, the bar its interval, and each tick a run.{rings}"));
        Ok([about]
            .into_iter()
            .chain(self.spreads(profile)?.into_iter().map(|(_, chart)| Block::Chart(chart)))
            .collect())
    }

    fn heat_map(&self, profile: &Profile) -> [Block; 2] {
        let range = scale(profile.metric);
        let cell = |figure: &Option<Figure>| {
            let Some(figure) = figure else { return Cell::default() };
            let Figure { value, unit, n, unscored, truncated, .. } = *figure;
            let heat = self.merit((unit.shown(value) - range.start) / (range.end - range.start));
            let cell =
                if figure.has_value() { Cell::from(unit.spelt(value)).heated(heat) } else { figure.interval().into() };
            cell.explained(format!("{}; n = {n}, {unscored} unscored, {truncated} truncated", figure.interval()))
        };
        let row = |(at, axis): (usize, &String)| {
            let most = profile.figures.iter().filter_map(|model| Some(model[at].as_ref()?.n)).max().unwrap_or(0);
            [axis.clone(), number(most)]
                .map(Cell::from)
                .into_iter()
                .chain(profile.figures.iter().map(|model| cell(&model[at])))
                .collect()
        };
        let header = ["", "n"].map(str::to_owned).into_iter().chain(self.names().cloned()).collect();
        let cut = if profile.axes.len() > MOST_ROWS {
            format!(": the first {MOST_ROWS} of {}", profile.axes.len())
        } else {
            String::new()
        };
        let rows = profile.axes.iter().take(MOST_ROWS).enumerate().map(row).collect();
        [Block::Heading(format!("{}{cut}", profile.title)), Block::Table(Grid { header, labels: 1, rows })]
    }

    fn correlation(&self, profile: Option<&Profile>) -> Vec<Block> {
        let Some(profile) = profile.filter(|profile| profile.axes.len() <= *RADAR_AXES.end()) else {
            return Vec::new();
        };
        let (values, models) = (profile.values(), profile.figures.len());
        if models < 3 {
            return vec![Block::Text("A correlation across models takes at least three of them.".to_owned())];
        }
        let cell = |a: usize, b: usize| {
            let pairs: Vec<(f64, f64)> = values.iter().filter_map(|model| model[a].zip(model[b])).collect();
            correlation(&pairs).map_or(Cell::default(), |r| Cell::from(rounded(r, 2)).heated(r))
        };
        let row = |(a, axis): (usize, &String)| {
            [axis.into()].into_iter().chain((0..profile.axes.len()).map(|b| cell(a, b))).collect()
        };
        let header = [String::new()].into_iter().chain(profile.axes.iter().cloned()).collect();
        let about = format!(
            "Pearson's r across {models} models, for {}. With few models it is a rough estimate, and groups that \
             share items correlate partly because of that overlap.",
            profile.title
        );
        vec![
            Block::Text(about),
            Block::Table(Grid { header, labels: 1, rows: profile.axes.iter().enumerate().map(row).collect() }),
        ]
    }

    /// The cases with the worst mean mark, with the worst responses to each.
    fn worst(&self) -> Result<Vec<Block>> {
        let (marking, lead) = (&self.scores.marking, self.lead);
        let marks = |at: usize| {
            marking
                .all_marks
                .iter()
                .enumerate()
                .filter_map(move |(model, model_marks)| Some((model, model_marks.mark(at, lead.name)?)))
        };
        let members = marking.figures().groups(&[]).into_iter().flat_map(|group| group.members);
        let mut means: Vec<(usize, f64)> =
            members.filter_map(|at| Some((at, mean(marks(at).map(|(_, mark)| mark))?))).collect();
        let best = lead.range[usize::from(marking.scoring.higher_is_better)];
        means.retain(|(_, mark)| *mark != best);
        means.sort_by(|a, b| self.merit(a.1).total_cmp(&self.merit(b.1)));
        let mut cases = HashSet::new();
        means.retain(|(at, _)| {
            let case = marking.items.all[*at].get("case_id");
            case.is_empty() || cases.insert(case)
        });
        let (images, spelt) = (Images::new(&marking.items)?, |mark: f64| lead.unit.spelt(mark * lead.scale()));
        let card = |(at, mean): &(usize, f64)| {
            let item = &marking.items.all[*at];
            let mut lines =
                vec![("prompt".to_owned(), item.prompt.clone()), ("answer".to_owned(), item.answer.clone())];
            let mut marks: Vec<(usize, f64)> = marks(*at).collect();
            marks.sort_by(|a, b| self.merit(a.1).total_cmp(&self.merit(b.1)));
            for (model, mark) in marks.into_iter().take(QUOTED) {
                let (name, reply) = (&marking.models[model].name, marking.models[model].first_answer(*at));
                lines.push((
                    format!("{name}: {}", spelt(mark)),
                    reply.and_then(|(_, reply)| reply.shown()).unwrap_or("").to_owned(),
                ));
                let mistakes = marking.all_marks[model].marks[*at].as_ref().and_then(|marked| marked.mistakes.as_ref());
                if let Some((column, mistakes)) = marking.scoring.mistakes_column.zip(mistakes) {
                    let texts: Vec<&str> = mistakes.iter().map(|mistake| mistake.text.as_str()).collect();
                    lines.push((format!("{column} by {name}"), texts.join("; ")));
                }
                let said = reply.and_then(|(_, reply)| reply.verdicts.values().next());
                lines.extend(said.map(|(_, said)| ("the judge".to_owned(), said.clone())));
            }
            let files = images.files(item);
            let has_no_image = files.as_ref().is_ok_and(|files| files.is_empty());
            let files = files.unwrap_or_default();
            if files.len() > 1 {
                lines.insert(0, ("image".to_owned(), format!("The first of {}.", files.len())));
            }
            let picture = files.first().and_then(|bytes| Picture::new(bytes, Vec::new()));
            if picture.is_none() && !has_no_image {
                lines.insert(0, ("image".to_owned(), "It is missing, or is not a PNG or JPEG.".to_owned()));
            }
            let lines = lines
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(label, text)| (label, clipped(&text, LONGEST_QUOTE)));
            Card { title: format!("{}: {}", item.id, spelt(*mean)), picture, lines: lines.collect() }
        };
        let about = format!(
            "By the mean of {} over the models, one item per case. An item that every model fails may itself be \
             faulty.",
            lead.name
        );
        let cards: Vec<Card> = means.iter().take(WORST).map(card).collect();
        Ok(if cards.is_empty() { Vec::new() } else { vec![Block::Text(about), Block::Cards(cards)] })
    }
}
