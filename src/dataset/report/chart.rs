//! Charts as SVG: a radar, the spread of scores, a scatter plot, lines, and Bland and Altman's plot.

use std::f64::consts::TAU;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text;

type Drawn = Result<(), Box<dyn std::error::Error>>;

const FONT: &str = "sans-serif";
const LONGEST_LABEL: usize = 26;
/// In pixels, the height of one line of a legend.
const LEGEND_ROW: u32 = 22;
/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
    RGBColor(170, 160, 30),
];

#[derive(Serialize)]
pub(crate) struct Chart(String);

/// One row of [`Chart::spread`].
pub(crate) struct Spread {
    pub label: String,
    pub value: f64,
    pub interval: Range<f64>,
    pub runs: Vec<f64>,
    pub parts: Vec<f64>,
}

/// One point of [`Chart::scatter`]. Each coordinate is a value, and the ends of its interval.
pub(crate) struct Dot {
    pub label: String,
    pub x: [f64; 3],
    pub y: [f64; 3],
}

impl Chart {
    /// The most series that have a colour each.
    pub const SERIES: usize = COLOURS.len();

    pub fn svg(&self) -> &str {
        &self.0
    }

    /// Each series has a name, and a value for each axis. One that lacks a value has no outline.
    pub fn radar(axes: &[String], series: &[(String, Vec<Option<f64>>)], range: Range<f64>) -> Result<Self> {
        const RINGS: u8 = 4;
        let (size, radius) = ((760, 450), 185.0);
        let angle = |axis: usize| TAU * axis as f64 / axes.len() as f64;
        let point = |axis: usize, reach: f64| {
            let (across, up) = angle(axis).sin_cos();
            (size.0 as i32 / 2 + (across * reach * radius) as i32, size.1 as i32 / 2 - (up * reach * radius) as i32)
        };
        let closed = |points: &[(i32, i32)]| [points, &points[..1]].concat();
        Self::draw((size.0, size.1 + LEGEND_ROW * series.len() as u32), |area| {
            legend(area, series.iter().map(|(name, _)| name.clone()), (24, size.1 as i32))?;
            for reach in (1..=RINGS).map(|ring| f64::from(ring) / f64::from(RINGS)) {
                let ring: Vec<_> = (0..axes.len()).map(|axis| point(axis, reach)).collect();
                area.draw(&PathElement::new(closed(&ring), BLACK.mix(0.15)))?;
                let (value, (x, y)) = (range.start + reach * (range.end - range.start), point(0, reach));
                area.draw(&Text::new(
                    format!("{value}"),
                    (x + 4, y + 2),
                    (FONT, 14).into_font().color(&BLACK.mix(0.6)),
                ))?;
            }
            for (axis, name) in axes.iter().enumerate() {
                area.draw(&PathElement::new([point(axis, 0.0), point(axis, 1.0)], BLACK.mix(0.15)))?;
                let side = match angle(axis).sin() {
                    ..-0.1 => HPos::Right,
                    0.1.. => HPos::Left,
                    _ => HPos::Center,
                };
                let style = TextStyle::from((FONT, 17)).pos(Pos::new(side, VPos::Center));
                area.draw(&Text::new(text::clipped(name, LONGEST_LABEL), point(axis, 1.08), style))?;
            }
            for ((_, values), colour) in series.iter().zip(COLOURS) {
                let reach = |value: f64| (value - range.start) / (range.end - range.start);
                let points = values.iter().enumerate().filter_map(|(axis, value)| Some(point(axis, reach((*value)?))));
                let points: Vec<_> = points.collect();
                if points.len() == axes.len() {
                    area.draw(&PathElement::new(closed(&points), colour.stroke_width(2)))?;
                }
                points.iter().try_for_each(|point| area.draw(&Circle::new(*point, 3, colour.filled())))?;
            }
            Ok(())
        })
    }

    /// A row for each model: a dot and a bar for its figure and interval, a tick a run, and a ring a part.
    pub fn spread(rows: &[Spread], axis: &str, range: Range<f64>) -> Result<Self> {
        const ROW: i32 = 52;
        Self::draw((660, (ROW as u32) * rows.len() as u32 + 66), |area| {
            let mut chart = ChartBuilder::on(area)
                .margin(10)
                .margin_left(18)
                .margin_right(18)
                .x_label_area_size(46)
                .build_cartesian_2d(range.clone(), rows.len() as f64..0.0)?;
            let mut mesh = chart.configure_mesh();
            mesh.disable_y_mesh().light_line_style(TRANSPARENT).bold_line_style(BLACK.mix(0.08));
            mesh.x_label_formatter(&short).x_desc(axis).label_style((FONT, 16)).draw()?;
            for (at, (row, colour)) in rows.iter().zip(COLOURS.iter().cycle()).enumerate() {
                let y = |down: f64| at as f64 + down;
                let name = Text::new(text::clipped(&row.label, 3 * LONGEST_LABEL), (range.start, y(0.08)), (FONT, 17));
                chart.draw_series([name])?;
                let bar = [(row.interval.start, y(0.55)), (row.interval.end, y(0.55))];
                chart.draw_series([PathElement::new(bar, colour.mix(0.4).stroke_width(7))])?;
                chart.draw_series([Circle::new((row.value, y(0.55)), 5, colour.filled())])?;
                chart.draw_series(
                    row.runs.iter().map(|run| PathElement::new([(*run, y(0.4)), (*run, y(0.7))], BLACK)),
                )?;
                chart.draw_series(row.parts.iter().map(|part| Circle::new((*part, y(0.82)), 3, colour)))?;
            }
            Ok(())
        })
    }

    /// Numbered dots with their intervals, on two axes that share a `range`.
    pub fn scatter(dots: &[Dot], [across, up]: [String; 2], range: Range<f64>) -> Result<Self> {
        const PLOT: u32 = 460;
        let pad = (range.end - range.start) * 0.03;
        let range = range.start - pad..range.end + pad;
        Self::draw((660, PLOT + LEGEND_ROW * dots.len() as u32 + 4), |area| {
            let names = dots.iter().enumerate().map(|(at, dot)| format!("{}. {}", at + 1, dot.label));
            legend(area, names, (78, PLOT as i32))?;
            let mut chart = ChartBuilder::on(area)
                .margin(16)
                .margin_bottom(area.dim_in_pixel().1 - PLOT + 8)
                .x_label_area_size(46)
                .y_label_area_size(60)
                .build_cartesian_2d(range.clone(), range)?;
            let mut mesh = chart.configure_mesh();
            mesh.light_line_style(TRANSPARENT).bold_line_style(BLACK.mix(0.06)).label_style((FONT, 16));
            mesh.x_label_formatter(&short).y_label_formatter(&short).x_desc(across).y_desc(up).draw()?;
            for (at, (dot, colour)) in dots.iter().zip(COLOURS.iter().cycle()).enumerate() {
                let ([x, left, right], [y, low, high]) = (dot.x, dot.y);
                let bars = [[(left, y), (right, y)], [(x, low), (x, high)]];
                chart.draw_series(bars.map(|bar| PathElement::new(bar, colour.mix(0.55).stroke_width(2))))?;
                let number = Text::new((at + 1).to_string(), (7, -17), (FONT, 16).into_font().color(colour));
                chart.draw_series([EmptyElement::at((x, y)) + Circle::new((0, 0), 5, colour.filled()) + number])?;
            }
            Ok(())
        })
    }

    /// A line for each series, whose values stand at 1, 2 and so on.
    pub fn lines(series: &[(String, Vec<f64>)], [across, up]: [String; 2], range: Range<f64>) -> Result<Self> {
        const PLOT: u32 = 400;
        let longest = series.iter().map(|(_, values)| values.len()).max().unwrap_or(0).max(2) as u32;
        Self::draw((660, PLOT + LEGEND_ROW * series.len() as u32 + 4), |area| {
            legend(area, series.iter().map(|(name, _)| name.clone()), (78, PLOT as i32))?;
            let mut chart = ChartBuilder::on(area)
                .margin(16)
                .margin_bottom(area.dim_in_pixel().1 - PLOT + 8)
                .x_label_area_size(46)
                .y_label_area_size(60)
                .build_cartesian_2d(1..longest, range)?;
            let mut mesh = chart.configure_mesh();
            mesh.light_line_style(TRANSPARENT).bold_line_style(BLACK.mix(0.06)).label_style((FONT, 16));
            mesh.y_label_formatter(&short).x_desc(across).y_desc(up).draw()?;
            for ((_, values), colour) in series.iter().zip(COLOURS) {
                chart.draw_series(LineSeries::new((1..).zip(values.iter().copied()), colour.stroke_width(2)))?;
            }
            Ok(())
        })
    }

    /// Differences against means, with a line for the bias and each limit. A dot's area counts the pairs on it.
    pub fn bland_altman(title: &str, pairs: &[(f64, f64)], bias: f64, limits: Range<f64>) -> Result<Self> {
        let padded = |values: Vec<f64>| {
            let (low, high) =
                values.iter().fold((f64::MAX, f64::MIN), |(low, high), one| (low.min(*one), high.max(*one)));
            let pad = if high > low { (high - low) * 0.1 } else { 0.5 };
            low - pad..high + pad
        };
        let across = padded(pairs.iter().map(|pair| pair.0).collect());
        let up = padded(pairs.iter().map(|pair| pair.1).chain([limits.start, limits.end]).collect());
        // Pairs nearer than can be seen are one dot.
        let step = [&across, &up].map(|range| (range.end - range.start) / 400.0);
        let dots =
            text::counts(pairs.iter().map(|(x, y)| ((x / step[0]).round() as i64, (y / step[1]).round() as i64)));
        let most = dots.values().copied().max().unwrap_or(1) as f64;
        Self::draw((660, 420), |area| {
            let mut chart = ChartBuilder::on(area)
                .caption(text::clipped(title, 3 * LONGEST_LABEL), (FONT, 20))
                .margin(12)
                .x_label_area_size(46)
                .y_label_area_size(60)
                .build_cartesian_2d(across.clone(), up)?;
            let mut mesh = chart.configure_mesh();
            mesh.light_line_style(TRANSPARENT).bold_line_style(BLACK.mix(0.06)).label_style((FONT, 16));
            mesh.x_label_formatter(&short).y_label_formatter(&short);
            mesh.x_desc("mean of judge and human").y_desc("judge less human").draw()?;
            chart.draw_series(dots.iter().map(|((x, y), count)| {
                let radius = (*count as f64).sqrt() * (18.0 / most.sqrt()).min(3.5);
                Circle::new((*x as f64 * step[0], *y as f64 * step[1]), radius.max(2.0), COLOURS[0].mix(0.5).filled())
            }))?;
            for (name, level, gap) in
                [("bias", bias, 0), ("lower limit", limits.start, 5), ("upper limit", limits.end, 5)]
            {
                let line = [(across.start, level), (across.end, level)];
                chart.draw_series(DashedLineSeries::new(line, 6, gap, COLOURS[1].into()))?;
                let style = (FONT, 16).into_font().color(&COLOURS[1]).pos(Pos::new(HPos::Right, VPos::Bottom));
                chart.draw_series([Text::new(format!("{name} {level:.2}"), line[1], style)])?;
            }
            Ok(())
        })
    }

    fn draw(size: (u32, u32), paint: impl FnOnce(&DrawingArea<SVGBackend<'_>, Shift>) -> Drawn) -> Result<Self> {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let drawn = || -> Drawn {
            area.fill(&WHITE)?;
            paint(&area)?;
            Ok(area.present()?)
        };
        drawn().map_err(Error::encode("SVG"))?;
        drop(area);
        Ok(Self(svg))
    }
}

/// A line for each of `names`, with its series' colour, from the corner `(left, top)` down.
fn legend(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    names: impl Iterator<Item = String>,
    (left, top): (i32, i32),
) -> Drawn {
    for (row, (name, colour)) in (0..).zip(names.zip(COLOURS.iter().cycle())) {
        let middle = top + LEGEND_ROW as i32 * row + LEGEND_ROW as i32 / 2;
        area.draw(&Circle::new((left, middle), 5, colour.filled()))?;
        let style = TextStyle::from((FONT, 17)).pos(Pos::new(HPos::Left, VPos::Center));
        area.draw(&Text::new(text::clipped(&name, 3 * LONGEST_LABEL), (left + 14, middle), style))?;
    }
    Ok(())
}

fn short(value: &f64) -> String {
    format!("{}", (value * 1e6).round() / 1e6 + 0.0)
}
