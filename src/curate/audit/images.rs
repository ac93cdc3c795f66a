//! Checks a table's images and their polygons, and picks some for the gallery.

use std::collections::HashMap;
use std::io::Cursor;

use image::{ImageFormat, ImageReader};
use rayon::prelude::*;

use super::content::{Key, hash};
use super::finding::{Log, Severity};
use super::near::mixed;
use super::outline::KEPT_ROWS;
use super::skipped::Skipped;
use super::table::{AuditedTable, FIELDS, TextColumn};
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::text::clipped;
use crate::dataset::report::{Card, Picture};
use crate::dataset::table::{IMAGES, ImageAt, LoadedFile, find_image};

const GALLERY: usize = 6;
/// Files are read so many at a time.
const BATCH: usize = 256;
const CAPTIONS: [&str; 8] = ["template", "locale", "writing", "capture", "label", "prompt", "question", "text"];

/// How many images are read, and how many of those decoded. The others' headers and ends are checked.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub read: usize,
    pub decoded: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    Missing,
    Outside,
    Broken,
    /// With its size, unless it is in a format that cannot be decoded.
    Sound(Option<[f64; 2]>),
}

#[derive(Default)]
pub(super) struct Images {
    /// For each row: a hash of its image's bytes if they were read, and otherwise of its name.
    pub keys: Vec<Key>,
    pub gallery: Vec<Card>,
}

pub(super) fn check(table: &AuditedTable, budget: Budget, with_gallery: bool, log: &mut Log<'_>) -> Result<Images> {
    let mut states = Vec::new();
    let mut images = Images { keys: vec![None; table.len()], gallery: Vec::new() };
    let column = table.column(IMAGES.headers);
    if let Some(column) = column {
        for part in &table.files {
            let room = budget.read.saturating_sub(states.len()).min(part.rows.len());
            let embedded = if room > 0 { part.image_lists()? } else { Vec::new() };
            for batch in (part.rows.start..part.rows.start + room).collect::<Vec<_>>().chunks(BATCH) {
                let look = |row: &usize| {
                    let own = embedded.get(row - part.rows.start).cloned().filter(|images| !images.is_empty());
                    match own.map_or_else(|| load_all(column.cell(*row), part), Ok) {
                        Ok(all) => (state_of_all(&all, *row < budget.decoded), all.iter().map(hash).reduce(mixed)),
                        Err(state) => (state, None),
                    }
                };
                for (row, (state, key)) in batch.iter().zip(batch.par_iter().map(look).collect::<Vec<_>>()) {
                    images.keys[*row] = key;
                    states.push(state);
                }
            }
        }
        // A file that was not read is known by its name, or by the hash that an earlier row found for that.
        let read: HashMap<&str, u64> =
            column.cells().zip(&images.keys).filter_map(|(name, key)| Some((name, (*key)?))).collect();
        for (name, key) in column.cells().zip(&mut images.keys).filter(|(name, key)| !name.is_empty() && key.is_none())
        {
            *key = Some(read.get(name).copied().unwrap_or(hash(name)));
        }
        // An embedded image that was not read may differ from every other.
        let unread = (states.len()..table.len()).filter(|row| budget.read > 0 && table.file(*row).is_columnar);
        for row in unread {
            images.keys[row].get_or_insert_with(|| hash((&table.file(row).source.path, row)));
        }
    }
    let stated = |row: usize| {
        let [width, height] =
            ["width", "height"].map(|name| table.column(&[name]).and_then(|column| column.cell(row).parse().ok()));
        Some([width?, height?])
    };
    let found = |row: usize| if let Some(State::Sound(size)) = states.get(row) { *size } else { None };
    let rows_in = |wanted: State| (0..states.len()).filter(|row| states[*row] == wanted).collect::<Vec<_>>();
    if column.is_some() && budget.read == 0 {
        log.skip(Skipped::ImagesNotRead);
    } else if states.iter().all(|state| matches!(state, State::Absent | State::Missing)) {
        log.skip(if rows_in(State::Missing).is_empty() { Skipped::NoImages } else { Skipped::ImageFilesMissing });
    } else if let Some(column) = column {
        let resized: Vec<usize> =
            (0..states.len()).filter(|row| found(*row).zip(stated(*row)).is_some_and(|(a, b)| a != b)).collect();
        let faults = [
            (Severity::Error, rows_in(State::Broken), "have an image that cannot be read"),
            (Severity::Error, rows_in(State::Missing), "name an image that is not there"),
            (Severity::Warning, rows_in(State::Outside), "name an image outside the table's folder, which is not read"),
            (Severity::Error, resized, "have an image of another size than their `width` and `height`"),
        ];
        for (severity, rows, what) in faults {
            log.rows(severity, "broken-images", &rows, what).showing(column);
        }
        if budget.decoded > 0 && budget.decoded < table.len() {
            log.skip(Skipped::ImagesSampled { read: states.len(), decoded: budget.decoded });
        }
    }
    let outlines = || table.outlines.iter().enumerate();
    let off: Vec<usize> =
        outlines().filter(|(row, one)| one.is_off(found(*row).or(stated(*row)))).map(|(row, _)| row).collect();
    let collapsed: Vec<usize> = outlines().filter(|(_, one)| one.is_collapsed).map(|(row, _)| row).collect();
    let polygons = table.column(&[FIELDS, "polygon"]).map_or("", |column| &column.name);
    log.rows(Severity::Error, "polygons", &off, "have a polygon that runs off the page").naming(polygons, None);
    log.rows(Severity::Error, "polygons", &collapsed, "have a polygon with no area").naming(polygons, None);
    if table.outlines.is_empty() {
        log.skip(Skipped::NoPolygons);
    }
    if let Some(column) = column.filter(|_| with_gallery) {
        let sound: Vec<usize> =
            (0..table.len().min(KEPT_ROWS)).filter(|row| budget.read == 0 || found(*row).is_some()).collect();
        // Stepping by the golden ratio avoids sampling in phase with rows that cycle through languages or templates.
        let spread =
            (0..GALLERY).filter_map(|turn| sound.get(((turn as f64 * 0.618).fract() * sound.len() as f64) as usize));
        let mut rows: Vec<usize> =
            off.iter().take(2).chain(collapsed.iter().take(2)).chain(spread).copied().take(GALLERY).collect();
        rows.sort_unstable();
        rows.dedup();
        images.gallery = rows.par_iter().map(|row| card(table, column, *row)).collect::<Result<_>>()?;
    }
    Ok(images)
}

/// The files that a cell names, which may be a list.
fn load_all(cell: &str, part: &LoadedFile) -> Result<Vec<Vec<u8>>, State> {
    match serde_json::from_str::<Vec<String>>(cell) {
        Ok(names) if !names.is_empty() => names.iter().map(|name| load(name, part)).collect(),
        _ => Ok(vec![load(cell, part)?]),
    }
}

/// That of a row's first image, unless another is broken.
fn state_of_all(images: &[Vec<u8>], decode: bool) -> State {
    let states: Vec<State> = images.iter().map(|bytes| state(bytes, decode)).collect();
    if states.contains(&State::Broken) { State::Broken } else { states[0] }
}

/// The file that a cell names.
fn load(cell: &str, part: &LoadedFile) -> Result<Vec<u8>, State> {
    match find_image(cell, &part.source.path) {
        ImageAt::Nowhere | ImageAt::Url => Err(State::Absent),
        ImageAt::Missing => Err(State::Missing),
        ImageAt::Outside => Err(State::Outside),
        ImageAt::File(path) => File::read(&path).map(|file| file.bytes.into_owned()).map_err(|_| State::Broken),
    }
}

fn state(bytes: &[u8], decode: bool) -> State {
    let ends = |mark: &[u8]| bytes[bytes.len().saturating_sub(64)..].windows(mark.len()).any(|window| window == mark);
    let format = match image::guess_format(bytes) {
        Ok(format @ ImageFormat::Png) if ends(b"IEND") => format,
        // A camera may append its own data to a JPEG, so the end of its last scan is looked for.
        Ok(format @ ImageFormat::Jpeg)
            if bytes.windows(2).rfind(|pair| matches!(pair, [0xFF, 0xD9 | 0xDA])) == Some(&[0xFF, 0xD9]) =>
        {
            format
        }
        Ok(ImageFormat::Png | ImageFormat::Jpeg) | Err(_) => return State::Broken,
        Ok(_) => return State::Sound(None),
    };
    let reader = || ImageReader::with_format(Cursor::new(bytes), format);
    match reader().into_dimensions() {
        Ok((width, height)) if !decode || reader().decode().is_ok() => {
            State::Sound(Some([width.into(), height.into()]))
        }
        _ => State::Broken,
    }
}

fn card(table: &AuditedTable, column: &TextColumn, row: usize) -> Result<Card> {
    let part = table.file(row);
    let embedded = part.image_at(row)?;
    let polygons = table.outlines.get(row).map(|outline| outline.polygons.clone()).unwrap_or_default();
    let picture =
        embedded.or_else(|| load(column.cell(row), part).ok()).and_then(|bytes| Picture::new(&bytes, polygons));
    let line = |name: &&str| Some(((*name).to_owned(), clipped(table.filled(&[name])?.cell(row), 200)));
    let lines = CAPTIONS.iter().filter_map(line).filter(|(_, text)| !text.is_empty()).collect();
    Ok(Card { title: table.label(row), picture, lines })
}
