//! Templates made of pictures of a blank form, with a rectangle for each field. docs/guides/import.md lists their keys.

use std::collections::BTreeMap;
use std::path::Path;

use image::imageops::{self, FilterType};
use serde::{Deserialize, Serialize};

use super::binding::{Binding, Condition, ValueFormat};
use super::decode::{decode, dimensions};
use super::display::{Color, Rect};
use super::layout::{Layout, VALUE_SIZE};
use super::piece::ValuePiece;
use super::slot::{self, Shape, Slot};
use super::template::LONGEST_SIDE;
use super::text::{Align, Anchor, FontRole, TextStyle};
use super::turn::Turn;
use crate::base::content::{Folder, Inputs};
use crate::base::error::{Location, Result};
use crate::base::limit;

pub(super) const MANUAL: &str = "see `privforge manual import`";
/// The `whose` of the person that a document is about.
pub(super) const APPLICANT: &str = "applicant";
/// The `tick` of a box that everybody ticks.
pub(super) const ALWAYS: &str = "always";
/// In points, the shorter side of a page whose resolution is not given.
const LETTER_WIDTH: f32 = 612.0;
/// In points, the least side of a field that is filled.
pub(super) const SMALLEST: f32 = 2.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Overlay {
    pub name: String,
    ink: Option<Color>,
    #[serde(rename = "page")]
    pages: Vec<OverlayPage>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OverlayPage {
    image: String,
    dpi: Option<f32>,
    #[serde(default, rename = "field")]
    fields: Vec<Field>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field {
    pub name: Option<String>,
    /// Left, top, width and height, in the picture's pixels.
    pub rect: [f32; 4],
    pub value: Option<String>,
    pub tick: Option<String>,
    pub whose: Option<String>,
    pub when: Option<String>,
    pub comb: Option<usize>,
    pub signature: Option<bool>,
    pub wrap: Option<bool>,
    pub align: Option<Align>,
    pub part: Option<[usize; 2]>,
    pub piece: Option<ValuePiece>,
    pub turn: Option<Turn>,
    pub date: Option<String>,
    pub options: Option<BTreeMap<String, String>>,
}

impl Overlay {
    /// Each page, with its picture at `scale` pixels to the point. `file` is the template's path.
    pub fn lay_out(&self, file: &Path, location: &Location, scale: f32, inputs: &mut Inputs) -> Result<Vec<Layout>> {
        location.key("page").filled(&self.pages)?;
        limit::PAGES.check(self.pages.len(), location)?;
        let folder = Folder::Disk(file.parent().unwrap_or(Path::new("")).to_owned());
        let mut layouts = Vec::new();
        for (at, page) in self.pages.iter().enumerate() {
            let location = location.entry("page", at);
            let missing = || {
                location
                    .key("image")
                    .error(format_args!("there is no file `{}`", page.image), "put it beside the template")
            };
            let file = folder.optional(&page.image, inputs)?.ok_or_else(missing)?;
            let pixels = dimensions(&file)?.map(|length| length as f32);
            location.key("dpi").within(page.dpi.unwrap_or(72.0), 10.0, 2400.0)?;
            let unit = page.dpi.map_or(LETTER_WIDTH / pixels[0].min(pixels[1]), |dpi| 72.0 / dpi);
            let size = pixels.map(|length| length * unit);
            require_size(size, &location, "set `dpi` to the picture's pixels per inch")?;
            limit::FIELDS.check(page.fields.len(), &location)?;
            let mut layout = Layout { size, ..Layout::default() };
            for (at, field) in page.fields.iter().enumerate() {
                let location = location.entry("field", at);
                let [x, y, width, height] = field.rect;
                let hint = "write it as [left, top, width, height], in pixels";
                location.key("rect").require(
                    x >= 0.0
                        && y >= 0.0
                        && width > 0.0
                        && height > 0.0
                        && x + width <= pixels[0] + 1.0
                        && y + height <= pixels[1] + 1.0,
                    format_args!(
                        "the rectangle does not lie on the picture, which is {}x{} pixels",
                        pixels[0], pixels[1]
                    ),
                    hint,
                )?;
                match field.slot(unit, self.ink.unwrap_or(Color([10; 3])), &location)? {
                    Some(slot) => {
                        let problem = "the rectangle is too small to write in";
                        location.key("rect").require(width.min(height) * unit >= SMALLEST, problem, hint)?;
                        slot::add(&mut layout.slots, slot, field.name.as_deref())?
                    }
                    None => layout.unused.push((field.name.clone().unwrap_or_default(), field.area(unit))),
                }
            }
            layouts.push(layout);
        }
        let size_in_pixels = |layout: &Layout| layout.size.map(|length| (length * scale).round() as u32);
        let total_pixels =
            layouts.iter().map(size_in_pixels).map(|[width, height]| width as usize * height as usize).sum();
        limit::BACKGROUNDS.check(total_pixels, location)?;
        for (layout, page) in layouts.iter_mut().zip(&self.pages) {
            let picture = decode(&folder.file(&page.image, inputs)?)?;
            let [width, height] = size_in_pixels(layout);
            layout.background = Some(imageops::resize(&picture, width, height, FilterType::CatmullRom));
        }
        Ok(layouts)
    }
}

/// Fails unless a page of `size` points is one that can be drawn.
pub(super) fn require_size(size: [f32; 2], location: &Location, hint: &str) -> Result<()> {
    location.require(
        size.iter().all(|side| (72.0..=LONGEST_SIDE).contains(side)),
        format_args!(
            "the page is {:.1} by {:.1} inches, and a side must be from 1 to {}",
            size[0] / 72.0,
            size[1] / 72.0,
            LONGEST_SIDE / 72.0
        ),
        hint,
    )
}

impl Field {
    fn area(&self, unit: f32) -> Rect {
        let [x, y, width, height] = self.rect.map(|length| length * unit);
        Rect::new(x, y, width, height)
    }

    /// `unit` is points to the pixel. `None` for a field that stays empty.
    pub fn slot(&self, unit: f32, color: Color, location: &Location) -> Result<Option<Slot>> {
        let turn = self.turn.filter(|_| self.tick.is_none()).unwrap_or_default();
        let area = turn.in_place(self.area(unit));
        let signature = self.signature == Some(true);
        let wrap = self.wrap == Some(true);
        let kinds = [self.tick.is_some(), self.comb.is_some(), signature, wrap];
        let single =
            kinds.into_iter().filter(|set| *set).count() <= 1 && !(self.tick.is_some() && self.value.is_some());
        location.require(
            single,
            "a field has a `tick`, or a `value` with at most one of `comb`, `signature` and `wrap`",
            MANUAL,
        )?;
        let typed = TextStyle {
            role: FontRole::Sans,
            size: (area.height * 0.8).min(VALUE_SIZE + 0.5),
            align: self.align.unwrap_or_default(),
            anchor: if wrap { Anchor::Top } else { Anchor::Middle },
        };
        let inner = area.inset((area.width / 10.0).min(2.5), if wrap { 1.5 } else { 0.3 });
        let (binding, shape, rect, setting) = match (&self.tick, &self.value) {
            (None, None) => return Ok(None),
            (Some(tick), _) => {
                let (binding, choice) = ticked(tick, &location.key("tick"))?;
                let side = area.width.min(area.height);
                let square = area.inset((area.width - side) / 2.0, (area.height - side) / 2.0);
                (binding, Shape::Checks(vec![(choice, square)]), area, typed)
            }
            (None, Some(value)) => {
                let spelling = ValueFormat {
                    part: self.part,
                    piece: self.piece,
                    date: self.date.clone(),
                    options: self.options.clone().unwrap_or_default(),
                };
                let binding = Binding::new(value, &location.key("value"))?.with_format(spelling, location)?;
                match self.comb {
                    Some(cells) => {
                        location.key("comb").within(cells, 1, (area.width / 4.0) as usize)?;
                        (binding, Shape::Comb(cells), area, TextStyle { align: Align::Center, ..typed })
                    }
                    None if signature => {
                        (binding, Shape::Signature, inner, TextStyle { role: FontRole::Signature, size: 18.0, ..typed })
                    }
                    None => (binding, Shape::Text, inner, typed),
                }
            }
        };
        Ok(Some(Slot {
            in_office_section: false,
            location: location.clone(),
            name: None,
            whose: self.whose.as_ref().map(|whose| whose.trim().to_lowercase()).filter(|whose| whose != APPLICANT),
            binding,
            when: self.when.as_ref().map(|when| Condition::new(when, &location.key("when"))).transpose()?,
            shape,
            rect: turn.in_place(rect),
            turn,
            setting,
            color,
        }))
    }
}

/// The value that decides a box, and the choice for which it is ticked. A key alone means `key=yes`.
fn ticked(tick: &str, location: &Location) -> Result<(Binding, String)> {
    if tick == ALWAYS {
        return Ok((Binding::new("yes", location)?, "yes".to_owned()));
    }
    let (key, choice) = tick.split_once('=').unwrap_or((tick, "yes"));
    let binding = Binding::new(&format!("{{{key}}}"), location)?;
    let hint = "write a column and its value, with no braces, as in sex=female";
    let key = binding.sole_key().ok_or_else(|| location.error(format_args!("`{tick}` names no column"), hint))?;
    key.require_choice(choice.trim(), location)?;
    Ok((binding, choice.trim().to_owned()))
}
