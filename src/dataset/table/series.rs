//! Turns the cells of our own rows into Polars' series.

use polars::prelude::*;
use polars_arrow::array::ListArray;
use polars_arrow::bitmap::Bitmap;
use polars_arrow::offset::Offsets;

use crate::base::error::{Error, Result};
use crate::dataset::row::{Kind, Name, Value};

pub(super) fn series(kind: &Kind, values: &[&Value<'_>]) -> Result<Series> {
    named_series("", kind, values).map_err(Error::encode("a table"))
}

pub(super) fn columns(kinds: &[(Name, Kind)], records: &[&Value<'_>]) -> PolarsResult<Vec<Series>> {
    let column = |(at, (name, kind)): (usize, &(Name, Kind))| {
        named_series(name, kind, &records.iter().map(|record| record.get(at)).collect::<Vec<_>>())
    };
    kinds.iter().enumerate().map(column).collect()
}

/// Which of `values` are not null; `None` if all are.
fn present(values: &[&Value<'_>]) -> Option<Bitmap> {
    let is_present = |value: &&Value<'_>| !matches!(value, Value::Null);
    (!values.iter().all(is_present)).then(|| values.iter().map(is_present).collect())
}

fn named_series(name: &str, kind: &Kind, values: &[&Value<'_>]) -> PolarsResult<Series> {
    let name = PlSmallStr::from(name);
    macro_rules! flat {
        ($array:ty, $pattern:pat => $cell:expr) => {
            <$array>::from_iter_options(
                name,
                values.iter().map(|value| if let $pattern = value { Some($cell) } else { None }),
            )
            .into_series()
        };
    }
    Ok(match kind {
        Kind::Text | Kind::Choice(_) => flat!(StringChunked, Value::Text(text) => *text),
        Kind::Date => flat!(StringChunked, Value::Date(date) => date.to_string()),
        Kind::Int | Kind::Money => flat!(Int64Chunked, Value::Int(number) | Value::Money(number) => *number),
        Kind::Float => flat!(Float64Chunked, Value::Float(number) => *number),
        Kind::Bool => flat!(BooleanChunked, Value::Bool(flag) => *flag),
        Kind::Bytes => flat!(BinaryChunked, Value::Bytes(bytes) => *bytes),
        Kind::Image => {
            let parts = columns(&[("bytes".into(), Kind::Bytes), ("path".into(), Kind::Text)], values)?;
            StructChunked::from_series(name, values.len(), parts.iter())?
                .with_outer_validity(present(values))
                .into_series()
        }
        Kind::Record(kinds) => {
            StructChunked::from_series(name, values.len(), columns(kinds, values)?.iter())?.into_series()
        }
        Kind::List(kind) => {
            let lists = || values.iter().map(|value| if let Value::Many(entries) = value { &entries[..] } else { &[] });
            let floats = || values.iter().map(|value| if let Value::Floats(numbers) = value { *numbers } else { &[] });
            let entries = match floats().collect::<Vec<_>>().concat() {
                numbers if numbers.is_empty() => named_series("item", kind, &lists().flatten().collect::<Vec<_>>())?,
                numbers => Float64Chunked::from_vec("item".into(), numbers).into_series(),
            };
            let entries = entries.rechunk().to_arrow(0, CompatLevel::newest());
            let lengths = lists().zip(floats()).map(|(entries, numbers)| entries.len() + numbers.len());
            let offsets = Offsets::<i64>::try_from_lengths(lengths)?;
            let dtype = ListArray::<i64>::default_datatype(entries.dtype().clone());
            Series::from_arrow(name, ListArray::try_new(dtype, offsets.into(), entries, present(values))?.boxed())?
        }
    })
}
