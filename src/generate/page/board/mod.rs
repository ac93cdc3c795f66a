//! Renders pictures with text that are not forms: notices, chats, tables, cards and receipts. Every text on them is a
//! field, with its polygon.

mod clutter;
mod flow;
mod grid;
mod panel;
mod paste;
mod shapes;
mod surface;

use image::RgbImage;
use tiny_skia::{Pixmap, Transform};

pub(crate) use clutter::{OBJECTS_A_COLUMN, Setting};
pub(crate) use panel::{Block, Look, Panel};

use super::capture::Effects;
use super::encode::{ImageFormat, Origin};
use super::page_row::{Capture, PageRow};
use super::raster::{Page, opaque};
use super::text::Fonts;
use super::truth::{Field, move_corners};
use crate::base::error::{Location, Result};
use crate::base::seed::{Seed, Stream};

/// Pixels to the point.
const SCALE: f32 = 1.75;
/// In pixels: around and between panels on a screen, and on a surface.
const GAP: f32 = 22.0;
const SURFACE_GAP: f32 = 56.0;
/// An object's largest rotation, as the tangent of half the angle.
const TILT: f32 = 0.055;
const BACKDROPS: [[u8; 3]; 4] = [[236, 239, 243], [226, 232, 240], [240, 237, 232], [228, 234, 230]];

pub(crate) enum Scene {
    /// A screenshot, with its panels one under another, or side by side.
    Stacked(Vec<Panel>),
    Abreast(Vec<Panel>),
    /// Objects among other things on a table, perhaps under a caption.
    Surface(Vec<Panel>, Option<Panel>),
    /// Many small objects, a column after another.
    Clutter(Vec<Panel>, Setting),
}

/// How the scenes of a dataset are pictured.
pub(crate) struct Photography {
    pub capture: Capture,
    pub strength: f64,
    /// The user's photographs, of which one lies under the objects of each scene that has any.
    pub backgrounds: Vec<RgbImage>,
}

/// A panel's pixels.
struct RenderedPanel {
    page: Page,
    radius: f32,
}

impl RenderedPanel {
    fn size(&self) -> [f32; 2] {
        <[u32; 2]>::from(self.page.pixels.dimensions()).map(|pixels| pixels as f32)
    }
}

impl Scene {
    /// Renders the scene as a row of `pages`. `location` is where its texts come from, for errors.
    pub fn row(
        &self,
        id: String,
        template: &str,
        fonts: &Fonts,
        photography: &Photography,
        seed: Seed,
        location: &Location,
    ) -> Result<PageRow> {
        let (panels, caption) = match self {
            Self::Stacked(panels) | Self::Abreast(panels) | Self::Clutter(panels, _) => (panels, &None),
            Self::Surface(panels, caption) => (panels, caption),
        };
        let has_objects = matches!(self, Self::Surface(..) | Self::Clutter(..));
        // Panels that are to be compared look alike.
        let style = |at: usize| seed.at(if has_objects { at as u64 } else { 0 });
        let draw = |(at, panel): (usize, &Panel)| flow::draw(panel, at, fonts, style(at), location);
        let mut drawn = panels.iter().chain(caption).enumerate().map(draw).collect::<Result<Vec<_>>>()?;
        let caption = drawn.split_off(panels.len()).pop();
        let backgrounds = &photography.backgrounds;
        let background = (has_objects && !backgrounds.is_empty()).then(|| seed.stream("background").pick(backgrounds));
        let (canvas, mut fields, format) = match self {
            Self::Surface(..) => on_surface(&drawn, caption.as_ref(), background, seed),
            Self::Clutter(_, setting) => clutter::scatter(&drawn, *setting, background, seed),
            Self::Stacked(_) | Self::Abreast(_) => {
                let side_by_side = matches!(self, Self::Abreast(_));
                on_screen(&drawn, side_by_side, fonts.is_right_to_left(), &mut seed.stream("scene"))
            }
        };
        let (page, origin) =
            (Page::picture(opaque(&canvas)), if background.is_some() { Origin::User } else { Origin::Synthetic });
        let Photography { capture, strength, .. } = *photography;
        if capture == Capture::Clean {
            return Ok(PageRow { fields, ..PageRow::new(id, template, page, format, origin)? });
        }
        let seed = seed.named(capture.into());
        let effects = Effects::sample(capture, strength, seed);
        let page = page.captured_with(&mut fields, &effects, SCALE, seed);
        Ok(PageRow {
            fields,
            capture: Some(capture),
            effects,
            ..PageRow::new(id, template, page, ImageFormat::Jpeg, origin)?
        })
    }
}

type Composed = (Pixmap, Vec<Field>, ImageFormat);

fn on_screen(panels: &[RenderedPanel], side_by_side: bool, from_the_right: bool, random: &mut Stream) -> Composed {
    let (along, across) = (usize::from(!side_by_side), usize::from(side_by_side));
    let mut size = [0.0; 2];
    size[along] = panels.iter().map(|panel| panel.size()[along] + GAP).sum::<f32>() + GAP;
    size[across] = panels.iter().map(|panel| panel.size()[across]).fold(0.0, f32::max) + 2.0 * GAP;
    let (mut canvas, &[red, green, blue]) = (shapes::canvas(size), random.pick(&BACKDROPS));
    canvas.data_mut().as_chunks_mut().0.fill([red, green, blue, u8::MAX]);
    let mut at = [GAP; 2];
    let mut fields = Vec::new();
    for panel in panels {
        let x = if from_the_right { size[0] - at[0] - panel.size()[0] } else { at[0] };
        fields.extend(composite(&mut canvas, panel, Transform::from_translate(x, at[1])));
        at[along] += panel.size()[along] + GAP;
    }
    (canvas, fields, ImageFormat::Png)
}

fn on_surface(
    objects: &[RenderedPanel],
    caption: Option<&RenderedPanel>,
    background: Option<&RgbImage>,
    seed: Seed,
) -> Composed {
    let top = caption.map_or(0.0, |caption| caption.size()[1] + GAP);
    let width = objects.iter().map(|object| object.size()[0] + SURFACE_GAP).sum::<f32>();
    let height = objects.iter().map(|object| object.size()[1]).fold(0.0, f32::max) + SURFACE_GAP;
    let least = caption.map_or(0.0, |caption| caption.size()[0] + 2.0 * GAP);
    let size = [(width + 2.0 * surface::MARGIN).max(least), top + height + surface::MARGIN];
    let mut canvas = surface::material(size, background, seed);
    if background.is_none() {
        surface::add_props(&mut canvas, top, seed);
    }
    let mut fields = Vec::new();
    let mut x = (size[0] - width) / 2.0;
    let mut random = seed.stream("objects");
    for object in objects {
        let [own_width, own_height] = object.size();
        let centre =
            [x + (own_width + SURFACE_GAP) / 2.0, top + height / 2.0 + random.between(0.3, 0.6) * surface::MARGIN];
        let turned = shapes::rotation(random.between(-TILT, TILT), centre);
        fields.extend(composite(&mut canvas, object, turned.pre_translate(-own_width / 2.0, -own_height / 2.0)));
        x += own_width + SURFACE_GAP;
    }
    if let Some(caption) = caption {
        let x = ((size[0] - caption.size()[0]) / 2.0).round();
        fields.extend(composite(&mut canvas, caption, Transform::from_translate(x, GAP)));
    }
    (canvas, fields, ImageFormat::Jpeg)
}

/// Draws `panel` and its shadow on `canvas`, and returns its fields in the canvas's coordinates.
fn composite(canvas: &mut Pixmap, panel: &RenderedPanel, transform: Transform) -> Vec<Field> {
    paste::paste(canvas, &panel.page.pixels, panel.radius, transform);
    let mut fields = panel.page.fields();
    fields.iter_mut().flat_map(Field::polygons).for_each(|polygon| moved(polygon, transform));
    fields
}

fn moved(polygon: &mut [f64], transform: Transform) {
    move_corners(polygon, |[x, y]| {
        let mut point = tiny_skia::Point::from_xy(x, y);
        transform.map_point(&mut point);
        [point.x, point.y]
    });
}
