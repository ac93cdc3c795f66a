//! One page of a template that is being imported: its picture, its guessed fields, and their TOML.

use std::collections::HashSet;
use std::fmt::Write;

use hayro::hayro_syntax::page::Page as PdfPage;
use image::RgbImage;

use super::guess::{Gap, Guess};
use super::pdf;
use super::trials::Trials;
use super::widgets::Widget;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::generate::page::display::{Color, Item, Mark, Rect};
use crate::generate::page::overlay::Field;
use crate::generate::page::raster::Page;
use crate::generate::page::render_context::RenderContext;
use crate::generate::page::slot;
use crate::generate::page::turn::Turn;

/// Twice the usual resolution of a filled page, so that scaling down keeps thin rules.
const DPI: f32 = 300.0;
const SCALE: f32 = DPI / 72.0;

const EXAMPLE: &str = r#"
# [[page.field]]
# rect = [120, 340, 600, 48]
# value = "{name}"
"#;

pub(super) struct Draft {
    pub picture: RgbImage,
    dpi: Option<f32>,
    pub fields: Vec<DraftField>,
}

pub(super) struct DraftField {
    pub field: Field,
    pub label: String,
    pub gap: Option<Gap>,
    pub candidates: Vec<String>,
    pub model: Option<String>,
}

impl Draft {
    pub fn of_picture(picture: RgbImage) -> Self {
        Self { picture, dpi: None, fields: Vec::new() }
    }

    pub fn of_pdf<'a>(page: &'a PdfPage<'a>, guesses: Vec<Guess<'_>>, context: &RenderContext) -> Result<Self> {
        let mut drawn = Page::picture(pdf::draw(page, SCALE));
        for rule in guesses.iter().map(|guess| guess.widget).filter(|widget| widget.framed).flat_map(frame) {
            let item = Item { mark: Mark::Rect(rule), color: Color([60; 3]), field_label: None };
            drawn.draw(&item, SCALE, &context.fonts);
        }
        let (mut fields, mut names) = (Vec::new(), HashSet::new());
        for guess in guesses {
            let (label, turn) = (text::squeeze(guess.label()), guess.widget.turn);
            let (mut field, rect) = if guess.is_filled() {
                (guess.field.clone(), guess.rect())
            } else {
                (Field::default(), guess.widget.rect)
            };
            let words = || text::words(&label).split(' ').take(5).collect::<Vec<_>>().join("_");
            // These two kinds say nothing of what a field holds.
            let kind = Trials::kind(&field, rect)?.filter(|kind| !kind.ends_with("text") && kind != "check");
            let name = kind.or(Some(words()).filter(|words| !words.is_empty())).unwrap_or_else(|| "field".to_owned());
            field.name = Some(slot::unique(&name, |name| names.contains(name)));
            names.extend(field.name.clone());
            let Rect { x, y, width, height } = turn.rect(rect);
            let [left, top, right, bottom] = [x, y, x + width, y + height].map(|at| (at * SCALE).round().abs());
            field.rect = [left, top, right - left, bottom - top];
            field.turn = Some(turn).filter(|turn| *turn != Turn::NONE);
            let candidates = if guess.is_filled() { Vec::new() } else { guess.candidates };
            fields.push(DraftField { field, label, gap: guess.gap, candidates, model: guess.model });
        }
        Ok(Self { picture: drawn.pixels.into_rgb(), dpi: Some(DPI), fields })
    }

    /// `image` is the name of the picture's file.
    pub fn toml(&self, image: &str) -> Result<String> {
        let (width, height) = self.picture.dimensions();
        let mut toml = format!("\n[[page]]\n# {width}x{height} pixels.\nimage = \"{image}\"\n");
        if let Some(dpi) = self.dpi {
            toml += &format!("dpi = {dpi}\n");
        }
        if self.fields.is_empty() {
            toml += EXAMPLE;
        }
        for DraftField { field, label, gap, candidates, model } in &self.fields {
            let mut comments = vec![label.chars().take(110).collect()];
            comments.extend(gap.map(|gap| format!("Left empty: {}.", gap.explain())));
            comments.extend(candidates.iter().map(|candidate| format!("Candidate: {candidate}")));
            comments.extend(model.iter().map(|model| format!("Chosen by the model {model}. Check it.")));
            toml.extend(comments.iter().map(|comment| format!("\n# {}", text::squeeze(comment))));
            toml += "\n[[page.field]]\n";
            for (key, value) in toml::Table::try_from(field).map_err(Error::encode("TOML"))? {
                let value = if key == "rect" { value.to_string().replace(".0", "") } else { value.to_string() };
                let _ = writeln!(toml, "{key} = {value}");
            }
        }
        Ok(toml)
    }
}

/// The rules that a viewer draws around a widget, and between the cells of a comb.
fn frame(widget: &Widget) -> Vec<Rect> {
    const RULE: f32 = 0.6;
    let (rect, cells) = (widget.rect, widget.max_length.filter(|_| widget.comb).unwrap_or(1).min(200));
    let upright =
        (0..=cells).map(|at| Rect { x: rect.x + (rect.width - RULE) * at as f32 / cells as f32, width: RULE, ..rect });
    upright
        .chain([0.0, rect.height - RULE].map(|down| rect.band(down, RULE)))
        .map(|rule| widget.turn.rect(rule))
        .collect()
}
