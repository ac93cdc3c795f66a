//! A dataset that is planned and checked but not yet made. A benchmark gives one; a build writes it.

use std::io::Write;
use std::ops::Range;

use rayon::prelude::*;

use super::{Description, Excerpt, IntendedMix, Parent, Publication, SplitEntry};
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::progress::{Progress, advance_unless_cancelled};
use crate::dataset::row::{Cell, Image, Kind};
use crate::dataset::table::{self, ParquetWriter};

/// Rows in a file. Changing either changes which file a row is in.
const ROWS_PER_FILE: u64 = 20_000;
const IMAGES_PER_FILE: u64 = 250;
/// A row group is made in memory, and readers load one at a time.
const IMAGES_PER_ROW_GROUP: u64 = 25;
const ROWS_PER_ROW_GROUP: u64 = 1_000;
/// A file is read whole, so it holds fewer images where they are large.
const IMAGE_BYTES_PER_FILE: u64 = 128 << 20;

pub(crate) struct Blueprint {
    /// The recipe as TOML, with every key.
    pub recipe: String,
    /// The first one's table is the dataset's default.
    pub splits: Vec<Split>,
    pub previews: Vec<Preview>,
    pub description: Description,
    pub publication: Publication,
    pub parent: Option<Parent>,
    /// The words that a scorer needs to read responses in the dataset's language.
    pub vocabulary: Option<File>,
    /// What the user should know about the result.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Blueprint {
    /// With no previews, parent, vocabulary, notes or warnings.
    pub fn new(recipe: String, splits: Vec<Split>, description: Description) -> Self {
        let (previews, publication, notes, warnings) = Default::default();
        Self { recipe, splits, previews, description, publication, parent: None, vocabulary: None, notes, warnings }
    }

    /// The [`Split::blocks`] of every split, in order.
    pub fn blocks(&self) -> impl Iterator<Item = (&Split, (String, Range<u64>))> {
        self.splits.iter().flat_map(|split| split.blocks().map(move |block| (split, block)))
    }
}

/// Makes one of the images in preview/.
pub(crate) type Preview = Box<dyn Fn() -> Result<Image> + Send + Sync>;

type Encoder = Box<dyn Fn(Range<u64>, u64, &mut dyn Write, &dyn Progress) -> Result<()> + Send + Sync>;

/// One split of one table.
pub(crate) struct Split {
    pub table: String,
    pub name: String,
    pub kind: Kind,
    pub rows: u64,
    /// The split of the same table that holds all these rows too.
    pub subset_of: Option<String>,
    /// Whether its rows are changed copies of other splits' rows.
    pub altered: bool,
    pub mix: Option<IntendedMix>,
    pub uneven: Vec<String>,
    rows_per_file: u64,
    rows_per_group: u64,
    encoder: Encoder,
}

impl Split {
    /// `row` must depend on nothing but its index: it is called on any thread, in any order.
    pub fn new<R: Cell + Send>(
        table: &str,
        name: &str,
        rows: u64,
        row: impl Fn(u64) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        let encoder = move |block: Range<u64>, rows_per_group: u64, sink: &mut dyn Write, progress: &dyn Progress| {
            let mut writer = ParquetWriter::new::<R>(sink)?;
            for group in table::split(block, rows_per_group) {
                let rows = group.into_par_iter().map(&row).collect::<Result<Vec<R>>>()?;
                writer.write(&rows)?;
                advance_unless_cancelled(progress, rows.len() as u64)?;
            }
            writer.finish()
        };
        Self::encoded(table, name, R::kind(), rows, Box::new(encoder))
    }

    pub fn of_rows<R: Cell + Clone + Send + Sync + 'static>(table: &str, name: &str, rows: Vec<R>) -> Self {
        Self::new(table, name, rows.len() as u64, move |index| Ok(rows[index as usize].clone()))
    }

    /// Rows whose columns are known only at run time, and hold no images.
    pub fn of_table(table: &str, name: &str, rows: table::Table) -> Self {
        let (kind, count) = (rows.kind(), rows.len() as u64);
        let encoder = move |block: Range<u64>, rows_per_group: u64, sink: &mut dyn Write, progress: &dyn Progress| {
            let length = block.end - block.start;
            rows.slice(block.start as usize, length as usize).write_dataset_file(sink, rows_per_group as usize)?;
            advance_unless_cancelled(progress, length)
        };
        Self::encoded(table, name, kind, count, Box::new(encoder))
    }

    /// Rows of another dataset, as they are there.
    pub fn copied(name: &str, excerpt: Excerpt) -> Result<Self> {
        let (table, rows, bytes) = (excerpt.split.table.clone(), excerpt.len() as u64, excerpt.bytes_per_row());
        let (kind, uneven) = (excerpt.table(0..0)?.kind(), excerpt.split.uneven.clone());
        let encoder = move |block: Range<u64>, rows_per_group: u64, sink: &mut dyn Write, progress: &dyn Progress| {
            let stretch = excerpt.table(block.start as usize..block.end as usize)?;
            stretch.write_dataset_file(sink, rows_per_group as usize)?;
            advance_unless_cancelled(progress, block.end - block.start)
        };
        let split = Self { uneven, ..Self::encoded(&table, name, kind, rows, Box::new(encoder)) };
        Ok(if split.kind.has_images() { split.with_images_of(bytes) } else { split })
    }

    fn encoded(table: &str, name: &str, kind: Kind, rows: u64, encoder: Encoder) -> Self {
        let (rows_per_file, rows_per_group) = if kind.has_images() {
            (IMAGES_PER_FILE, IMAGES_PER_ROW_GROUP)
        } else {
            (ROWS_PER_FILE, ROWS_PER_ROW_GROUP)
        };
        let (table, name) = (table.to_owned(), name.to_owned());
        Self {
            table,
            name,
            kind,
            rows,
            subset_of: None,
            altered: false,
            mix: None,
            uneven: Vec::new(),
            rows_per_file,
            rows_per_group,
            encoder,
        }
    }

    /// The same split, declaring that these columns are not meant to be even, or independent of the others.
    pub fn uneven_in(self, columns: &[&str]) -> Self {
        Self { uneven: columns.iter().map(|column| (*column).to_owned()).collect(), ..self }
    }

    /// The same split, declaring what `entry` does.
    pub fn declared_as(self, entry: &SplitEntry) -> Self {
        Self {
            subset_of: entry.subset_of.clone(),
            altered: entry.altered,
            mix: entry.mix.clone(),
            uneven: entry.uneven.clone(),
            ..self
        }
    }

    /// The same split, given that an image takes about `bytes`.
    pub fn with_images_of(self, bytes: u64) -> Self {
        let rows_per_file = (IMAGE_BYTES_PER_FILE / bytes.max(1)).clamp(1, IMAGES_PER_FILE);
        Self { rows_per_file, rows_per_group: rows_per_file.div_ceil(IMAGES_PER_FILE / IMAGES_PER_ROW_GROUP), ..self }
    }

    /// Each file's path in the dataset, and the rows that it holds.
    pub fn blocks(&self) -> impl Iterator<Item = (String, Range<u64>)> {
        table::split(0..self.rows, self.rows_per_file)
            .enumerate()
            .map(|(at, block)| (self.path(&format!("{at:05}")), block))
    }

    /// The path of the file that `number` names; `*` gives a pattern for all of them.
    pub fn path(&self, number: &str) -> String {
        format!("data/{}/{}-{number}.parquet", self.table, self.name)
    }

    /// Writes the Parquet file of one of [`Self::blocks`].
    pub fn encode(&self, block: Range<u64>, sink: &mut dyn Write, progress: &dyn Progress) -> Result<()> {
        (self.encoder)(block, self.rows_per_group, sink, progress)
    }
}
