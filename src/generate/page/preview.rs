//! A filled page with its polygons and field names drawn over it, for trying a template.
//!
//! A name is put only on blank paper, in its field or touching it. One that finds no room is listed in a margin.

use std::path::{Path, PathBuf};

use image::{RgbImage, imageops};
use tiny_skia::PathBuilder;

use super::alteration::Alteration;
use super::canvas::Canvas;
use super::display::{Color, Item, Mark, Rect};
use super::encode::{ImageFormat, Origin};
use super::form::Form;
use super::page_row::Capture;
use super::planes::Pixels;
use super::raster::Page;
use super::render_context::RenderContext;
use super::text::{Align, Anchor, FontRole, TextStyle};
use super::truth::{Bounds, Point, VISIBLE, grey};
use crate::base::error::{Location, Result};
use crate::base::output;

const FILLED: Color = Color([214, 40, 40]);
const EMPTY: Color = Color([40, 120, 200]);
const LABEL: TextStyle = TextStyle { role: FontRole::Sans, size: 5.0, align: Align::Center, anchor: Anchor::Middle };
/// In points.
const TAB_HEIGHT: f32 = 5.5;
const MARGIN_COLUMN: f32 = 110.0;

/// A field as the preview shows it, in points.
struct Outlined {
    name: String,
    corners: Vec<Point>,
    color: Color,
}

impl Outlined {
    fn new(name: &str, corners: Vec<Point>, color: Color) -> Self {
        Self { name: deunicode::deunicode(&name.chars().take(32).collect::<String>()), corners, color }
    }

    fn rect(&self) -> Rect {
        let first = Bounds::point(self.corners[0]);
        let Bounds { low, high } = self.corners.iter().copied().map(Bounds::point).fold(first, Bounds::union);
        Rect::new(low[0], low[1], high[0] - low[0], high[1] - low[1])
    }
}

struct Tab {
    text: String,
    rect: Rect,
    color: Color,
}

impl Form {
    /// Writes the first person's page `page`, from 1. On a clean page, fields that have no value are drawn too.
    pub fn preview(&self, page: u64, context: &RenderContext, out: &Path, inputs: &[PathBuf]) -> Result<()> {
        Location::new("<option page>").within(page, 1, self.pages())?;
        let format = match image::ImageFormat::from_path(out) {
            Ok(image::ImageFormat::Png) => ImageFormat::Png,
            Ok(image::ImageFormat::Jpeg) => ImageFormat::Jpeg,
            _ => {
                return Err(Location::new(out.display())
                    .error("the name does not say which format to write", "end it in .png or .jpg"));
            }
        };
        let layout = self.layout(0, page - 1, context).0;
        let mode = context.settings.mode();
        let drawn = self.draw(0, page - 1, mode, Alteration::default(), context)?.drawn.0.into_rgb();
        let (fields, mut outlined) = (drawn.fields(), Vec::new());
        for field in &fields {
            let corners = field.polygon.as_chunks().0.iter().map(|corner| corner.map(|at| at as f32 / context.scale()));
            outlined.push(Outlined::new(&field.name, corners.collect(), FILLED));
        }
        if mode.capture == Capture::Clean {
            let unfilled = layout.slots.iter().filter_map(|slot| Some((slot.name.as_ref()?, slot.rect)));
            let unfilled = unfilled.filter(|(name, _)| fields.iter().all(|field| field.name != **name));
            for (name, rect) in layout.unused.iter().map(|(name, rect)| (name, *rect)).chain(unfilled) {
                let corners = Bounds { low: [rect.x, rect.y], high: [rect.right(), rect.bottom()] }.corners();
                outlined.push(Outlined::new(name, corners.to_vec(), EMPTY));
            }
        }
        outlined.retain(|field| !field.corners.is_empty());
        outlined.sort_by(|a, b| a.rect().middle().total_cmp(&b.rect().middle()));
        let tabs = place_tabs(&outlined, &drawn.pixels, context);
        let bytes =
            format.encode(&Pixels::Drawn(annotated(&drawn.pixels, &outlined, &tabs, context)), Origin::Synthetic)?;
        output::write(out, inputs, &bytes)
    }
}

/// A tab with each field's name. Where there is no room, the field gets a number, and the margin its number and name.
fn place_tabs(fields: &[Outlined], page: &RgbImage, context: &RenderContext) -> Vec<Tab> {
    let scale = context.scale();
    let width_of = |text: &str| context.fonts.measure(text, LABEL, f32::MAX).map_or(0.0, |(width, _)| width) + 0.8;
    let rects: Vec<Rect> = fields.iter().map(Outlined::rect).collect();
    let (mut tabs, mut listed) = (Vec::<Tab>::new(), Vec::new());
    for (at, field) in fields.iter().enumerate() {
        let is_free = |spot: &Rect| {
            let mut others = rects.iter().enumerate().filter(|(other, _)| *other != at);
            !others.any(|(_, other)| overlap(other.inset(1.0, 1.0), *spot))
                && !tabs.iter().any(|tab| overlap(tab.rect, *spot))
                && is_blank(page, *spot, scale)
        };
        let tab = |text: &str| {
            let rect = spots(rects[at], width_of(text)).into_iter().find(is_free)?;
            Some(Tab { text: text.to_owned(), rect, color: field.color })
        };
        let placed = tab(&field.name).or_else(|| {
            listed.push(at);
            tab(&listed.len().to_string())
        });
        tabs.extend(placed);
    }
    let [page_width, page_height] = [page.width(), page.height()].map(|pixels| pixels as f32 / scale);
    let (mut x, mut free_from) = (page_width + 3.0, 0.0f32);
    for (at, number) in listed.into_iter().zip(1..) {
        if free_from + TAB_HEIGHT > page_height {
            (x, free_from) = (x + MARGIN_COLUMN, 0.0);
        }
        // As level with its field as the entries before it allow.
        let y = free_from.max(rects[at].y.min(page_height - TAB_HEIGHT));
        let text = format!("{number} {}", fields[at].name);
        let rect = Rect::new(x, y, width_of(&text).min(MARGIN_COLUMN - 3.0), TAB_HEIGHT);
        tabs.push(Tab { text, rect, color: fields[at].color });
        free_from = y + TAB_HEIGHT + 0.5;
    }
    tabs
}

/// Where a tab of this `width` is plainly the tab of `field`, best first: inside it, beside it, over it and under it.
fn spots(field: Rect, width: f32) -> Vec<Rect> {
    let (level, centre) = (field.middle() - TAB_HEIGHT / 2.0, field.x + (field.width - width) / 2.0);
    let mut corners = Vec::new();
    if width < field.width {
        corners.extend([[(field.x + 2.0).min(centre), level], [centre, level], [field.right() - width - 2.0, level]]);
    }
    corners.extend([[field.right() + 0.5, level], [field.x - width - 0.5, level]]);
    if width < field.width + 4.0 {
        corners.extend([[field.x, field.y - TAB_HEIGHT - 0.5], [field.x, field.bottom() + 0.5]]);
    }
    corners.into_iter().map(|[x, y]| Rect::new(x, y, width, TAB_HEIGHT)).collect()
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

/// Whether `spot` lies on the page, where nothing is printed or written.
fn is_blank(page: &RgbImage, spot: Rect, scale: f32) -> bool {
    let [left, top, right, bottom] = [spot.x, spot.y, spot.right(), spot.bottom()].map(|at| (at * scale).round());
    if left < 0.0 || top < 0.0 || right > page.width() as f32 || bottom > page.height() as f32 {
        return false;
    }
    let pixels = (top as u32..bottom as u32).flat_map(|y| (left as u32..right as u32).map(move |x| (x, y)));
    let greys = pixels.map(|(x, y)| grey(page.get_pixel(x, y).0));
    let (darkest, lightest) = greys.fold((u8::MAX, 0), |(low, high), grey| (low.min(grey), high.max(grey)));
    lightest.saturating_sub(darkest) < VISIBLE
}

/// `page` with the outlines and tabs, and as much wider as the tabs in its margin need.
fn annotated(page: &RgbImage, fields: &[Outlined], tabs: &[Tab], context: &RenderContext) -> Canvas {
    let (scale, fonts) = (context.scale(), &context.fonts);
    let width = tabs.iter().map(|tab| (tab.rect.right() * scale).round() as u32).fold(page.width(), u32::max);
    let mut canvas = Page::blank(width, page.height());
    imageops::replace(canvas.pixels.rgb_mut(), page, 0, 0);
    let mut draw = |mark, color| canvas.draw(&Item { mark, color, field_label: None }, scale, fonts);
    for Outlined { corners, color, .. } in fields {
        let mut path = PathBuilder::new();
        path.move_to(corners[0][0], corners[0][1]);
        corners.iter().for_each(|[x, y]| path.line_to(*x, *y));
        path.close();
        draw(Mark::path(path.finish(), 0.5), *color);
    }
    for tab in tabs {
        if let Ok(text) = fonts.fit(&tab.text, LABEL, tab.rect) {
            draw(Mark::Rect(tab.rect), tab.color);
            draw(Mark::Text(text), Color::WHITE);
        }
    }
    canvas.pixels
}
