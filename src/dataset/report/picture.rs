//! An image made small enough to stand in a page.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use serde::Serialize;

const LONGEST_SIDE: u32 = 900;
const QUALITY: u8 = 75;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Picture {
    url: String,
    /// Of the original, in whose pixels the polygons are.
    width: u32,
    height: u32,
    polygons: Vec<Vec<f64>>,
}

impl Picture {
    /// `None` unless `bytes` are a sound PNG or JPEG.
    pub fn new(bytes: &[u8], polygons: Vec<Vec<f64>>) -> Option<Self> {
        let image = image::load_from_memory(bytes).ok()?;
        let (width, height, mut jpeg) = (image.width(), image.height(), Vec::new());
        let small = shrunk(&image.into_rgb8(), width.max(height).div_ceil(LONGEST_SIDE));
        JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&small).ok()?;
        Some(Self { url: format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)), width, height, polygons })
    }
}

/// Each pixel is the mean of a square of `side` pixels. `image`'s own thumbnails take as long as drawing five pages.
fn shrunk(image: &RgbImage, side: u32) -> RgbImage {
    let mut small = RgbImage::new(image.width().div_ceil(side), image.height().div_ceil(side));
    let (side, stride, small_stride) = (side as usize, 3 * image.width() as usize, 3 * small.width() as usize);
    let mut columns = vec![0u32; stride];
    for (out, band) in small.chunks_exact_mut(small_stride).zip(image.chunks(side * stride)) {
        columns.fill(0);
        for row in band.chunks_exact(stride) {
            columns.iter_mut().zip(row).for_each(|(sum, value)| *sum += u32::from(*value));
        }
        let rows = band.len() / stride;
        for (out, square) in out.as_chunks_mut::<3>().0.iter_mut().zip(columns.as_chunks::<3>().0.chunks(side)) {
            let sums =
                square.iter().fold([0; 3], |[red, green, blue], own| [red + own[0], green + own[1], blue + own[2]]);
            let share = 1.0 / (rows * square.len()) as f32;
            *out = sums.map(|sum| (sum as f32 * share + 0.5) as u8);
        }
    }
    small
}
