//! Opens a PDF, and draws its pages without what anybody has typed into them.

use hayro::hayro_interpret::{
    Context, Device, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings, kurbo};
use image::RgbImage;

use super::unpacked;
use crate::base::content::File;
use crate::base::error::Result;

pub(super) fn open(file: &File) -> Result<Pdf> {
    unpacked::check_before_opening(&file.bytes, &file.location())?;
    let pdf = Pdf::new(file.bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => file
            .location()
            .error("the PDF is encrypted", "save a copy with no password, as with `qpdf --decrypt --password=...`"),
        LoadPdfError::Invalid => {
            file.location().error("this is not a readable PDF, PNG or JPEG", "save it again from a PDF viewer")
        }
    })?;
    unpacked::check_streams(&pdf, &file.location())?;
    Ok(pdf)
}

/// Whether the form is described in XFA, which only Adobe's viewer draws.
pub(super) fn has_xfa(pdf: &Pdf) -> bool {
    let form = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()).and_then(|root| root.get::<Dict<'_>>("AcroForm"));
    form.is_some_and(|form| form.contains_key("XFA"))
}

/// The page's own content. Annotations, which hold the fields' values and any comments, are left out.
fn settings() -> InterpreterSettings {
    InterpreterSettings { render_content: RenderContent::PAGE, ..InterpreterSettings::default() }
}

/// Gives `device` all that the page draws, in points from its top left corner as it is shown.
pub(super) fn interpret<'a>(page: &Page<'a>, device: &mut impl Device<'a>) {
    let (width, height) = page.render_dimensions();
    let (transform, cache) = (page.initial_transform(true).to_kurbo(), InterpreterCache::new());
    let all = kurbo::Rect::new(0.0, 0.0, width.into(), height.into());
    interpret_page(page, &mut Context::new(transform, all, &cache, page.xref(), settings()), device);
}

/// `scale` is pixels to the point.
pub(super) fn draw<'a>(page: &'a Page<'a>, scale: f32) -> RgbImage {
    let size = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let drawn = hayro::render(page, &RenderCache::new(), &settings(), &RenderSettings::default(), &size);
    let rgb = drawn.data().iter().flat_map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    RgbImage::from_raw(drawn.width().into(), drawn.height().into(), rgb).expect("there are three bytes a pixel")
}
