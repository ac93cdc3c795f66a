//! The checks that an audit could not make on a table, or made only in part.

use std::fmt;

use serde::{Serialize, Serializer};

use super::cross::MOST_VALUES;
use super::finding::quoted;
use crate::base::option_names::spelt;
use crate::base::text::number;

/// Why a check was skipped. It displays and serialises as `check: reason`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Skipped {
    NoFactors,
    /// These columns look like factors, but enough others came first.
    SurplusFactors(Vec<String>),
    /// This factor has too many values for a cross-table.
    WideFactor(String),
    NoTextOrImages,
    OneSplit,
    NoAnswers,
    NoImages,
    ImageFilesMissing,
    /// The report that a build writes reads no images.
    ImagesNotRead,
    ImagesSampled {
        read: usize,
        decoded: usize,
    },
    NoPolygons,
    TextsSampled {
        read: usize,
        all: usize,
    },
}

impl Skipped {
    pub fn check(&self) -> &'static str {
        match self {
            Self::NoFactors | Self::SurplusFactors(_) => "balance",
            Self::WideFactor(_) => "cross-tables",
            Self::NoTextOrImages => "duplicates",
            Self::OneSplit => "shared between splits",
            Self::NoAnswers => "answers",
            Self::NoImages | Self::ImageFilesMissing | Self::ImagesNotRead | Self::ImagesSampled { .. } => "images",
            Self::NoPolygons => "polygons",
            Self::TextsSampled { .. } => "language",
        }
    }

    /// Whether the table only lacks something that another table of the dataset may hold.
    pub fn may_apply_elsewhere(&self) -> bool {
        matches!(self, Self::NoImages | Self::NoPolygons | Self::OneSplit)
    }

    /// Whether the table has images, and some of them were not checked.
    pub fn leaves_images_unchecked(&self) -> bool {
        matches!(self, Self::ImageFilesMissing | Self::ImagesNotRead | Self::ImagesSampled { .. })
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.check())?;
        match self {
            Self::NoFactors => {
                write!(f, "no column holds a few repeated values; name one with {}", spelt("<option by>"))
            }
            Self::SurplusFactors(columns) => {
                let columns: Vec<String> = columns.iter().map(|column| quoted(column)).collect();
                write!(f, "{} could be factors too; name them with {}", columns.join(", "), spelt("<option by>"))
            }
            Self::WideFactor(column) => write!(f, "{} has over {MOST_VALUES} values or combinations", quoted(column)),
            Self::NoTextOrImages => {
                write!(f, "no column holds text or images; name one with {}", spelt("<option content>"))
            }
            Self::OneSplit => f.write_str("there is one split"),
            Self::NoAnswers => f.write_str("there is no `answer` column"),
            Self::NoImages | Self::NoPolygons => f.write_str("there are none"),
            Self::ImageFilesMissing => f.write_str("none of the files is there"),
            Self::ImagesNotRead => f.write_str("not checked during a build; `privforge audit` checks them"),
            Self::TextsSampled { read, all } => {
                write!(f, "{} of {} distinct texts were read; --all-texts reads all", number(*read), number(*all))
            }
            Self::ImagesSampled { read, decoded } => {
                write!(
                    f,
                    "the first {} were read and {} decoded; {} checks all",
                    number(*read),
                    number(*decoded),
                    spelt("<option all_images>")
                )
            }
        }
    }
}

impl Serialize for Skipped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
