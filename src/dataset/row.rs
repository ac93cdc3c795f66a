//! Rows that know their own schema.
//!
//! One declaration, with [`record!`], gives a struct its JSON, its Parquet columns, its entry in the
//! dataset card and the names that templates may use.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate};
use serde::Serialize;

use crate::base::choice::Choice;

/// The name of a column.
pub(crate) type Name = Cow<'static, str>;

/// The type of a column. Any column may hold nulls.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Text,
    /// Text from a closed set.
    Choice(&'static [&'static str]),
    /// Stored as ISO 8601 text.
    Date,
    /// Whole units of the locale's currency.
    Money,
    Int,
    Float,
    Bool,
    Bytes,
    /// Stored as Hugging Face stores one: a record of `bytes` and `path`.
    Image,
    List(Box<Kind>),
    Record(Vec<(Name, Kind)>),
}

impl Kind {
    /// The columns of a record; none for any other kind.
    pub fn columns(&self) -> &[(Name, Kind)] {
        match self {
            Self::Record(columns) => columns,
            _ => &[],
        }
    }

    pub fn has_images(&self) -> bool {
        self.columns().iter().any(|(_, kind)| *kind == Self::Image)
    }
}

/// A borrowed view of one cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Null,
    Text(&'a str),
    Date(NaiveDate),
    Money(i64),
    /// Hundredths of the currency's unit. Only documents show these, and no table stores them.
    Cents(i64),
    Int(i64),
    Float(f64),
    Bool(bool),
    Bytes(&'a [u8]),
    /// A list of numbers, such as a polygon. A page has thousands, so they are not each made a value.
    Floats(&'a [f64]),
    /// The entries of any other list, or the cells of a record in the order of its columns.
    Many(Vec<Value<'a>>),
}

impl Value<'_> {
    /// The entry or cell at `index`; null where there is none.
    pub fn get(&self, index: usize) -> &Self {
        match self {
            Self::Many(values) => values.get(index).unwrap_or(&Value::Null),
            _ => &Value::Null,
        }
    }
}

/// Something that can stand in a column.
pub(crate) trait Cell: Sized {
    fn kind() -> Kind;
    fn value(&self) -> Value<'_>;

    /// The value of a list of these.
    fn list(cells: &[Self]) -> Value<'_> {
        Value::Many(cells.iter().map(Self::value).collect())
    }

    /// Adds the same JSON as `serde_json`, faster: a record's keys are not scanned for characters to escape, and dates
    /// skip the formatter.
    ///
    /// A person takes 1.5 µs, against 4.2 µs with `serde_json` (one Xeon core, `opt-level = 3`). `people` takes about
    /// 7.5 µs a row to JSON Lines, so this saves a quarter of the time that it would otherwise take.
    fn json(&self, bytes: &mut Vec<u8>);
}

/// A [`Cell`] whose type is known only at run time.
pub(crate) trait AnyCell: Send {
    fn as_value(&self) -> Value<'_>;
    fn add_json(&self, bytes: &mut Vec<u8>);
    fn boxed(&self) -> Box<dyn AnyCell>;
}

impl<T: Cell + Clone + Send + 'static> AnyCell for T {
    fn as_value(&self) -> Value<'_> {
        self.value()
    }

    fn add_json(&self, bytes: &mut Vec<u8>) {
        self.json(bytes);
    }

    fn boxed(&self) -> Box<dyn AnyCell> {
        Box::new(self.clone())
    }
}

pub(crate) fn by_serde(cell: &impl Serialize, bytes: &mut Vec<u8>) {
    serde_json::to_writer(bytes, cell).expect("a cell has no map, and a vector takes any bytes");
}

#[inline]
pub(crate) fn text_json(text: &str, bytes: &mut Vec<u8>) {
    // Eight bytes at a time: a byte below `limit` borrows from its own highest bit.
    const ONES: u64 = u64::MAX / 255;
    let has_below = |eight: u64, limit: u8| eight.wrapping_sub(ONES * u64::from(limit)) & !eight & ONES << 7;
    let has = |eight: u64, byte: u8| has_below(eight ^ (ONES * u64::from(byte)), 1);
    let needs_escape = |eight: &[u8; 8]| {
        let eight = u64::from_le_bytes(*eight);
        has_below(eight, 0x20) | has(eight, b'"') | has(eight, b'\\') != 0
    };
    let is_escaped = match text.as_bytes().last_chunk() {
        Some(last) => needs_escape(last) || text.as_bytes().as_chunks().0.iter().any(needs_escape),
        None => text.bytes().fold(false, |any, byte| any | (byte < 0x20) | (byte == b'"') | (byte == b'\\')),
    };
    if is_escaped {
        return by_serde(&text, bytes);
    }
    bytes.push(b'"');
    bytes.extend_from_slice(text.as_bytes());
    bytes.push(b'"');
}

fn date_json(date: &NaiveDate, bytes: &mut Vec<u8>) {
    let Some(year) = u32::try_from(date.year()).ok().filter(|year| *year < 10_000) else {
        return by_serde(date, bytes);
    };
    let [a, b, c, d, e, f, g, h] =
        [year / 1000, year / 100, year / 10, year, date.month() / 10, date.month(), date.day() / 10, date.day()]
            .map(|part| b'0' + (part % 10) as u8);
    bytes.extend_from_slice(&[b'"', a, b, c, d, b'-', e, f, b'-', g, h, b'"']);
}

/// Declares a struct whose fields are the columns of a table. It is `pub(crate)` unless it says otherwise.
macro_rules! record {
    ($(#[$meta:meta])* struct $($rest:tt)*) => {
        $crate::dataset::row::record! { $(#[$meta])* pub(crate) struct $($rest)* }
    };
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, serde::Serialize)]
        #[non_exhaustive]
        $visibility struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $crate::dataset::row::Cell for $name {
            fn kind() -> $crate::dataset::row::Kind {
                $crate::dataset::row::Kind::Record(vec![$((stringify!($field).into(), <$type as $crate::dataset::row::Cell>::kind())),*])
            }

            fn value(&self) -> $crate::dataset::row::Value<'_> {
                $crate::dataset::row::Value::Many(vec![$($crate::dataset::row::Cell::value(&self.$field)),*])
            }

            fn json(&self, bytes: &mut Vec<u8>) {
                let start = bytes.len();
                $(
                    bytes.extend_from_slice(concat!(",\"", stringify!($field), "\":").as_bytes());
                    $crate::dataset::row::Cell::json(&self.$field, bytes);
                )*
                bytes[start] = b'{';
                bytes.push(b'}');
            }
        }
    };
}

pub(crate) use record;

impl<T: Choice> Cell for T {
    fn kind() -> Kind {
        Kind::Choice(T::VARIANTS)
    }

    fn value(&self) -> Value<'_> {
        Value::Text((*self).into())
    }

    fn json(&self, bytes: &mut Vec<u8>) {
        text_json((*self).into(), bytes);
    }
}

/// A row with the columns of two records.
#[derive(Clone, Serialize)]
pub(crate) struct Joined<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

impl<A, B> Joined<A, B> {
    pub fn new(first: A, second: B) -> Self {
        Self { first, second }
    }
}

impl<A: Cell, B: Cell> Cell for Joined<A, B> {
    fn kind() -> Kind {
        Kind::Record([A::kind().columns(), B::kind().columns()].concat())
    }

    fn value(&self) -> Value<'_> {
        let cells = |record| if let Value::Many(cells) = record { cells } else { Vec::new() };
        Value::Many([self.first.value(), self.second.value()].into_iter().flat_map(cells).collect())
    }

    fn json(&self, bytes: &mut Vec<u8>) {
        self.first.json(bytes);
        bytes.pop();
        let joint = bytes.len();
        self.second.json(bytes);
        bytes[joint] = b',';
    }
}

/// An amount in whole units of the locale's currency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Money(
    /// The amount.
    pub i64,
);

impl Money {
    /// `amount` to the nearest multiple of `step`.
    pub(crate) fn rounded(amount: f64, step: i64) -> Self {
        Self((amount / step as f64).round() as i64 * step)
    }
}

/// An amount in hundredths of the currency's unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Cents(pub i64);

/// An encoded image, and the file name to give it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Image {
    pub bytes: Vec<u8>,
    pub path: String,
}

macro_rules! cell {
    ($type:ty, $kind:ident, $json:path, |$this:ident| $value:expr) => {
        impl Cell for $type {
            fn kind() -> Kind {
                Kind::$kind
            }

            fn value(&self) -> Value<'_> {
                let $this = self;
                $value
            }

            #[inline]
            fn json(&self, bytes: &mut Vec<u8>) {
                $json(self, bytes);
            }
        }
    };
}

cell!(String, Text, text_json, |text| Value::Text(text));
cell!(NaiveDate, Date, date_json, |date| Value::Date(*date));
cell!(Money, Money, by_serde, |money| Value::Money(money.0));
cell!(Cents, Money, by_serde, |cents| Value::Cents(cents.0));
cell!(i64, Int, by_serde, |number| Value::Int(*number));
cell!(bool, Bool, by_serde, |flag| Value::Bool(*flag));
cell!(Image, Image, by_serde, |image| Value::Many(vec![Value::Bytes(&image.bytes), Value::Text(&image.path)]));

impl Cell for f64 {
    fn kind() -> Kind {
        Kind::Float
    }

    fn value(&self) -> Value<'_> {
        Value::Float(*self)
    }

    fn list(cells: &[Self]) -> Value<'_> {
        Value::Floats(cells)
    }

    fn json(&self, bytes: &mut Vec<u8>) {
        by_serde(self, bytes);
    }
}

impl<T: Cell> Cell for Option<T> {
    fn kind() -> Kind {
        T::kind()
    }

    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::value)
    }

    fn json(&self, bytes: &mut Vec<u8>) {
        match self {
            Some(cell) => cell.json(bytes),
            None => bytes.extend_from_slice(b"null"),
        }
    }
}

impl<T: Cell> Cell for Vec<T> {
    fn kind() -> Kind {
        Kind::List(Box::new(T::kind()))
    }

    fn value(&self) -> Value<'_> {
        T::list(self)
    }

    fn json(&self, bytes: &mut Vec<u8>) {
        bytes.push(b'[');
        for (at, cell) in self.iter().enumerate() {
            bytes.extend((at > 0).then_some(b','));
            cell.json(bytes);
        }
        bytes.push(b']');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    record! {
        struct Inner {
            text: String,
            dates: Vec<Option<NaiveDate>>,
        }
    }

    record! {
        struct Outer {
            inner: Vec<Inner>,
            rate: f64,
        }
    }

    #[test]
    fn a_rows_own_json_is_serdes() {
        for text in [
            "",
            "plain é 中",
            "\"",
            "a\\b",
            "\n\u{1}\u{7f}",
            "\"at the start",
            "near the end\\",
            "in the \t middle of it",
        ] {
            let dates = [7, 2026, 12_345, -1]
                .map(|year| NaiveDate::from_ymd_opt(year, 11, 3))
                .into_iter()
                .chain([None])
                .collect();
            let inner = Inner { text: text.to_owned(), dates };
            let (row, mut bytes) =
                (Joined::new(Outer { inner: vec![inner.clone(); text.len()], rate: 0.1 }, inner), Vec::new());
            row.json(&mut bytes);
            assert_eq!(String::from_utf8(bytes).unwrap(), serde_json::to_string(&row).unwrap());
        }
    }
}
