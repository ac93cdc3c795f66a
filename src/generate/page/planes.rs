//! Images as YCbCr 4:2:0 planes, as in JPEG: luma, and two chroma planes at half the width and height. Capture effects
//! work on these, since they have half as many samples as RGB.

use fearless_simd::{Level, dispatch};
use image::RgbImage;

use super::canvas::Canvas;
use super::palette::{IndexedImage, STRETCH, is_uniform, look_up};
use super::truth::grey;

#[derive(Clone)]
pub(super) struct Plane {
    pub width: usize,
    pub samples: Vec<u8>,
}

#[derive(Clone)]
pub(crate) struct Planes {
    pub(super) luma: Plane,
    /// Blue and red, around 128. A fax has none.
    pub(super) chroma: Option<[Plane; 2]>,
}

/// Luma, and the two chromas around 0, by JFIF's weights.
#[inline(always)]
pub(super) fn ycc([red, green, blue]: [f32; 3]) -> [f32; 3] {
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    [luma, (blue - luma) * (1.0 / 1.772), (red - luma) * (1.0 / 1.402)]
}

/// `value` rounded into 0 to 255. Unlike a cast, this becomes a few vector instructions.
#[inline(always)]
pub(super) fn byte(value: f32) -> u8 {
    const SHIFT: f32 = (1 << 23) as f32;
    (value.clamp(0.0, 255.0) + SHIFT).to_bits() as u8
}

/// The greater of two numbers. Unlike `f32::max`, this is one vector instruction.
#[inline(always)]
pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl Plane {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, samples: vec![0; width * height] }
    }

    pub fn height(&self) -> usize {
        self.samples.len() / self.width
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.samples[y * self.width..][..self.width]
    }

    pub fn luma(canvas: &Canvas) -> Self {
        match canvas {
            Canvas::Indexed(image, _) => {
                let (mut plane, table) =
                    (Self::new(image.width as usize, image.height() as usize), image.palette.table(grey));
                dispatch!(Level::new(), _ => look_up(&image.indices, &table, &mut plane.samples));
                plane
            }
            Canvas::Rgb(image) => Self::luma_of_rgb(image),
        }
    }

    /// Each sample is the mean of four pixels.
    pub fn chroma(canvas: &Canvas) -> [Self; 2] {
        match canvas {
            Canvas::Indexed(image, _) => Self::chroma_of_indexed(image),
            Canvas::Rgb(image) => Self::chroma_of_rgb(image),
        }
    }

    fn chroma_of_indexed(image: &IndexedImage) -> [Self; 2] {
        let (stride, height) = (image.width as usize, image.height() as usize);
        let [mut blue, mut red] = [0; 2].map(|_| Self::new(stride.div_ceil(2), height.div_ceil(2)));
        // Both chromas in one number, so that one addition sums them.
        let table = image.palette.table(|color| {
            let [_, blue, red] = ycc(color.map(f32::from));
            u32::from(byte(blue + 128.0)) | u32::from(byte(red + 128.0)) << 16
        });
        let mean = |four: [u8; 4]| {
            let sum = four.iter().fold(0x0002_0002, |sum, index| sum + table[usize::from(*index)]) >> 2;
            (sum as u8, (sum >> 16) as u8)
        };
        let rows = blue.samples.chunks_exact_mut(blue.width).zip(red.samples.chunks_exact_mut(red.width));
        dispatch!(Level::new(), _ => for ((blue, red), pair) in rows.zip(image.indices.chunks(2 * stride)) {
            let (upper, lower) = (&pair[..stride], &pair[pair.len() - stride..]);
            let stretches = upper.as_chunks::<STRETCH>().0.iter().zip(lower.as_chunks::<STRETCH>().0);
            let out = blue.as_chunks_mut::<{ STRETCH / 2 }>().0.iter_mut().zip(red.as_chunks_mut::<{ STRETCH / 2 }>().0);
            for ((blue, red), (upper, lower)) in out.zip(stretches) {
                if is_uniform(upper) & is_uniform(lower) {
                    let (own_blue, own_red) = mean([upper[0], upper[0], lower[0], lower[0]]);
                    (*blue, *red) = ([own_blue; _], [own_red; _]);
                    continue;
                }
                for x in 0..STRETCH / 2 {
                    (blue[x], red[x]) = mean([upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]]);
                }
            }
            for x in stride / STRETCH * STRETCH / 2..blue.len() {
                let right = (2 * x + 1).min(stride - 1);
                (blue[x], red[x]) = mean([upper[2 * x], upper[right], lower[2 * x], lower[right]]);
            }
        });
        [blue, red]
    }

    /// Rows that repeat the one above are copied.
    fn luma_of_rgb(image: &RgbImage) -> Self {
        let width = image.width() as usize;
        let mut above = None;
        let mut samples = Vec::with_capacity(image.len() / 3);
        dispatch!(Level::new(), _ => for row in image.chunks_exact(3 * width) {
            if above.replace(row) == Some(row) {
                samples.extend_from_within(samples.len() - width..);
            } else {
                samples.extend(row.as_chunks().0.iter().map(|pixel| grey(*pixel)));
            }
        });
        Self { width, samples }
    }

    fn chroma_of_rgb(image: &RgbImage) -> [Self; 2] {
        let (stride, height) = (3 * image.width() as usize, image.height() as usize);
        let [mut blue, mut red] = [0; 2].map(|_| Self::new(stride.div_ceil(6), height.div_ceil(2)));
        let width = blue.width;
        let mut sums = vec![0u16; stride.next_multiple_of(6)];
        let mut above = None;
        dispatch!(Level::new(), _ => for (start, pair) in (0..).step_by(width).zip(image.chunks(2 * stride)) {
            if above.replace(pair) == Some(pair) {
                blue.samples.copy_within(start - width..start, start);
                red.samples.copy_within(start - width..start, start);
                continue;
            }
            for ((sum, upper), lower) in sums.iter_mut().zip(&pair[..stride]).zip(&pair[pair.len() - stride..]) {
                *sum = u16::from(*upper) + u16::from(*lower);
            }
            sums.copy_within(stride - 3..stride, 6 * width - 3);
            let out = blue.samples[start..][..width].iter_mut().zip(&mut red.samples[start..][..width]);
            for ((blue, red), six) in out.zip(sums.as_chunks::<6>().0) {
                let [_, cb, cr] = ycc([f32::from(six[0] + six[3]), f32::from(six[1] + six[4]), f32::from(six[2] + six[5])]);
                (*blue, *red) = (byte(cb * 0.25 + 128.0), byte(cr * 0.25 + 128.0));
            }
        });
        [blue, red]
    }
}

impl Planes {
    pub(super) fn of(canvas: &Canvas) -> Self {
        Self { luma: Plane::luma(canvas), chroma: Some(Plane::chroma(canvas)) }
    }

    pub(super) fn to_rgb(&self) -> RgbImage {
        let mut image = RgbImage::new(self.luma.width as u32, self.luma.height() as u32);
        self.write_pixels::<3>(0, image.as_chunks_mut().0);
        image
    }

    /// Fills `out` with the rows from `top` on, as RGB or as opaque RGBA.
    fn write_pixels<const CHANNELS: usize>(&self, top: usize, out: &mut [[u8; CHANNELS]]) {
        let width = self.luma.width;
        // What the chroma adds to each pixel of two rows, for red, green and blue.
        let mut offsets = [0; 3].map(|_| vec![[0i16; 2]; width.div_ceil(2)]);
        dispatch!(Level::new(), _ => for (y, row) in (top..).zip(out.chunks_exact_mut(width)) {
            if let Some([blue, red]) = self.chroma.as_ref().filter(|_| y % 2 == 0 || y == top) {
                // JFIF's weights of blue and red, in 1024ths.
                for (offsets, [of_blue, of_red]) in offsets.iter_mut().zip([[0, 1436], [-352, -731], [1815, 0]]) {
                    for (offset, (blue, red)) in offsets.iter_mut().zip(blue.row(y / 2).iter().zip(red.row(y / 2))) {
                        let sum = of_blue * (i32::from(*blue) - 128) + of_red * (i32::from(*red) - 128);
                        *offset = [((sum + 512) >> 10) as i16; 2];
                    }
                }
            }
            let [red, green, blue] = offsets.each_ref().map(|offsets| &offsets.as_flattened()[..width]);
            for (x, (pixel, luma)) in row.iter_mut().zip(self.luma.row(y)).enumerate() {
                let channel = |offset: i16| i16::from(*luma).wrapping_add(offset).clamp(0, 255) as u8;
                pixel.copy_from_slice(&[channel(red[x]), channel(green[x]), channel(blue[x]), u8::MAX][..CHANNELS]);
            }
        });
    }
}

/// A page's pixels, as they were drawn or as they were captured.
#[derive(Clone)]
pub(crate) enum Pixels {
    Drawn(Canvas),
    Captured(Planes),
}

impl Pixels {
    pub fn dimensions(&self) -> (u32, u32) {
        match self {
            Self::Drawn(image) => image.dimensions(),
            Self::Captured(planes) => (planes.luma.width as u32, planes.luma.height() as u32),
        }
    }

    pub(super) fn into_rgb(self) -> RgbImage {
        match self {
            Self::Drawn(canvas) => canvas.into_rgb(),
            Self::Captured(planes) => planes.to_rgb(),
        }
    }

    /// Fills `out` with whole rows from `top` on, as opaque RGBA.
    pub fn write_rgba(&self, top: usize, out: &mut [[u8; 4]]) {
        match self {
            Self::Drawn(canvas) => canvas.write_rgba(top, out),
            Self::Captured(planes) => planes.write_pixels(top, out),
        }
    }
}
