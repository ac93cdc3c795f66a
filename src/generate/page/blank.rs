//! The printed form before anybody fills it in. It is drawn once for each layout, and copied for each page.

use std::sync::OnceLock;

use super::canvas::{Blends, Canvas};
use super::layout::Layout;
use super::palette::IndexedImage;
use super::raster::Page;
use super::render_context::RenderContext;
use super::truth::InkLines;

/// Blank forms are kept only if all the layouts of a template have at most so many pixels together.
const MOST_PIXELS_KEPT: u64 = 100_000_000;

/// A layout's blank forms. A photograph shows more of the sheet than other captures do, so there may be two.
#[derive(Default)]
pub(super) struct BlankForms([OnceLock<Option<BlankForm>>; 2]);

struct BlankForm {
    /// Without the rows that repeat the one above, which are half of them.
    image: IndexedImage,
    blends: Blends,
    /// For each row of the form, its row in `image`.
    rows: Vec<u32>,
    item_ink: Vec<InkLines>,
}

impl Layout {
    /// The blank form at this size in pixels, and the ink of each of its printed items.
    pub(super) fn blank(
        &self,
        [width, height]: [u32; 2],
        is_whole_sheet: bool,
        context: &RenderContext,
    ) -> (Page, Vec<InkLines>) {
        let draw = || {
            let mut page = self.background.clone().map_or_else(|| Page::blank(width, height), Page::picture);
            let item_ink = self.printed.iter().map(|item| page.print(item, context.scale(), &context.fonts)).collect();
            (page, item_ink)
        };
        let pixels = u64::from(width) * u64::from(height) * u64::from(context.settings.layouts);
        if self.background.is_some() || pixels > MOST_PIXELS_KEPT {
            return draw();
        }
        let kept = self.blank_forms.0[usize::from(is_whole_sheet)].get_or_init(|| BlankForm::of(draw()));
        kept.as_ref().map_or_else(draw, BlankForm::copy)
    }
}

impl BlankForm {
    /// `None` if it has too many colours for a palette.
    fn of((page, item_ink): (Page, Vec<InkLines>)) -> Option<Self> {
        let Canvas::Indexed(mut image, blends) = page.pixels else { return None };
        let (all, width) = (std::mem::take(&mut image.indices), image.width as usize);
        let mut rows = Vec::new();
        for row in all.chunks_exact(width) {
            if !image.indices.ends_with(row) {
                image.indices.extend_from_slice(row);
            }
            rows.push(image.height() - 1);
        }
        image.indices.shrink_to_fit();
        Some(Self { image, blends, rows, item_ink })
    }

    fn copy(&self) -> (Page, Vec<InkLines>) {
        let width = self.image.width as usize;
        let mut indices = Vec::with_capacity(width * self.rows.len());
        for row in &self.rows {
            indices.extend_from_slice(&self.image.indices[*row as usize * width..][..width]);
        }
        let image = IndexedImage { width: self.image.width, indices, palette: self.image.palette.clone() };
        (Page::on(Canvas::Indexed(image, self.blends.clone())), self.item_ink.clone())
    }
}
