//! Encodes pixels as PNG or JPEG, with a note in the metadata that the image is synthetic.

use image::RgbImage;

use super::canvas::Canvas;
use super::palette::IndexedImage;
use super::planes::{Pixels, Planes};
use super::{deflate, jpeg};
use crate::base::choice::choice;
use crate::base::error::{Error, Result};

const NOTICE: &str = "Synthetic image made by privforge. Any person shown is invented.";

choice! {
    pub(crate) enum ImageFormat {
        Png,
        Jpeg,
    }
}

/// Who made an image's pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Synthetic,
    /// A user's own picture, which must not be passed off as ours.
    User,
}

impl ImageFormat {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
        }
    }

    pub(super) fn encode(self, pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
        let note = || if origin == Origin::Synthetic { xmp() } else { String::new() };
        match (self, pixels) {
            (Self::Png, Pixels::Drawn(Canvas::Indexed(image, _))) => png(PngPixels::Indexed(image), origin),
            (Self::Png, Pixels::Drawn(Canvas::Rgb(image))) => smallest_png(image, origin),
            (Self::Png, Pixels::Captured(planes)) => smallest_png(&planes.to_rgb(), origin),
            (Self::Jpeg, Pixels::Drawn(image)) => Ok(jpeg::encode(&Planes::of(image), note().as_bytes())),
            (Self::Jpeg, Pixels::Captured(planes)) => Ok(jpeg::encode(planes, note().as_bytes())),
        }
    }
}

#[derive(Clone, Copy)]
enum PngPixels<'a> {
    Indexed(&'a IndexedImage),
    Rgb(&'a RgbImage),
}

/// With a palette if the image has at most 256 colours, which is lossless.
fn smallest_png(image: &RgbImage, origin: Origin) -> Result<Vec<u8>> {
    png(IndexedImage::of(image).as_ref().map_or(PngPixels::Rgb(image), PngPixels::Indexed), origin)
}

fn png(pixels: PngPixels<'_>, origin: Origin) -> Result<Vec<u8>> {
    let (width, height) = match pixels {
        PngPixels::Indexed(image) => (image.width, image.height()),
        PngPixels::Rgb(image) => image.dimensions(),
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    if let PngPixels::Indexed(image) = pixels {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(image.palette.colors().as_flattened());
    } else {
        // Noise does not repeat, so looking for repeats takes ten times as long and gains little.
        encoder.set_compression(png::Compression::Fast);
        encoder.set_color(png::ColorType::Rgb);
    }
    let write = || {
        if origin == Origin::Synthetic {
            encoder.add_text_chunk("Comment".to_owned(), NOTICE.to_owned())?;
        }
        let mut writer = encoder.write_header()?;
        match pixels {
            PngPixels::Indexed(image) => {
                writer.write_chunk(png::chunk::IDAT, &deflate::compress(&image.indices, width as usize))?
            }
            PngPixels::Rgb(image) => writer.write_image_data(image)?,
        }
        writer.finish()
    };
    write().map_err(Error::encode("PNG"))?;
    Ok(bytes)
}

fn xmp() -> String {
    format!(
        "http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x='adobe:ns:meta/'>\
         <rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\
         <rdf:Description rdf:about='' xmlns:dc='http://purl.org/dc/elements/1.1/'>\
         <dc:description><rdf:Alt><rdf:li xml:lang='x-default'>{NOTICE}</rdf:li></rdf:Alt></dc:description>\
         </rdf:Description></rdf:RDF></x:xmpmeta>"
    )
}
