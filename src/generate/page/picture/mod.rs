//! Pictures that hold no personal data: drawn here, or taken from a user's folder.

mod canvas;
mod scenes;

use std::path::Path;

use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use walkdir::WalkDir;

use super::decode::decode;
use super::encode::{ImageFormat, Origin};
use super::page_row::PageRow;
use super::raster::Page;
use crate::base::content::Inputs;
use crate::base::error::{Error, Location, Result};
use crate::base::seed::Seed;

/// A user's picture is scaled down to at most this many pixels a side.
const LONGEST_SIDE: u32 = 1280;

pub(crate) enum Pictures {
    Drawn {
        seed: Seed,
        count: u64,
        format: ImageFormat,
    },
    /// Encoded when they were read, so that a broken file shows before any work starts.
    Given(Vec<PageRow>),
}

impl Pictures {
    /// The first `most` PNG and JPEG files under `folder`, by name. They are re-encoded, which drops their file names
    /// and metadata, since those may reveal a location or an owner.
    pub fn read(
        folder: &Path,
        most: u64,
        format: ImageFormat,
        asked_at: &Location,
        inputs: &mut Inputs,
    ) -> Result<Self> {
        let mut rows = Vec::new();
        each_picture(folder, most, asked_at, inputs, |pixels| {
            rows.push(row(rows.len() as u64, pixels, format, Origin::User)?);
            Ok(())
        })?;
        Ok(Self::Given(rows))
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Drawn { count, .. } => *count,
            Self::Given(rows) => rows.len() as u64,
        }
    }

    pub fn id(index: u64) -> String {
        format!("picture-{index:05}")
    }

    pub fn row(&self, index: u64) -> Result<PageRow> {
        match self {
            Self::Drawn { seed, format, .. } => row(index, scenes::draw(*seed, index), *format, Origin::Synthetic),
            Self::Given(rows) => Ok(rows[index as usize].clone()),
        }
    }
}

/// Gives `take` the first `most` PNG and JPEG files under `folder`, by name and scaled down. There must be one.
pub(crate) fn each_picture(
    folder: &Path,
    most: u64,
    asked_at: &Location,
    inputs: &mut Inputs,
    mut take: impl FnMut(RgbImage) -> Result<()>,
) -> Result<()> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let mut taken = 0;
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let entry = entry.map_err(|error| Error::io("read", folder)(error.into()))?;
        let known = matches!(
            image::ImageFormat::from_path(entry.path()),
            Ok(image::ImageFormat::Png | image::ImageFormat::Jpeg)
        );
        if known && taken < most {
            take(scaled_down(decode(&inputs.read(entry.path())?)?))?;
            taken += 1;
        }
    }
    let problem = format_args!("{} holds no PNG or JPEG file", folder.display());
    asked_at.require(most == 0 || taken > 0, problem, "name a folder of pictures")
}

fn row(index: u64, pixels: RgbImage, format: ImageFormat, origin: Origin) -> Result<PageRow> {
    PageRow::new(Pictures::id(index), "picture", Page::picture(pixels), format, origin)
}

fn scaled_down(picture: RgbImage) -> RgbImage {
    if picture.width().max(picture.height()) <= LONGEST_SIDE {
        return picture;
    }
    DynamicImage::from(picture).resize(LONGEST_SIDE, LONGEST_SIDE, FilterType::Triangle).into_rgb8()
}
