//! The flags that say how to read a table.

use clap::Args;
use privforge::{DateOrder, DecimalMark, ReadOptions};

use super::args::{one_of, trimmed};
use super::say::word;

const HEADING: &str = "Reading tables";

#[derive(Args)]
pub struct Reading {
    /// Such as windows-1252 or shift_jis [default: UTF-8]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    encoding: Option<String>,
    /// What stands between cells: one character, or `tab` [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = separator, help_heading = HEADING)]
    separator: Option<char>,
    /// The lines above the header [default: detected]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    skip_rows: Option<usize>,
    /// Names for the first columns of a table that has no header row
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = HEADING)]
    names: Vec<String>,
    /// The decimal mark [default: detected]
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>(), help_heading = HEADING)]
    decimal: Option<DecimalMark>,
    /// How to read 03/04/2020 [default: detected]
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(), help_heading = HEADING)]
    date_order: Option<DateOrder>,
    /// The worksheet of a workbook that has several
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    worksheet: Option<String>,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "give one character, or `tab`"),
    }
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.encoding, options.worksheet) = (self.encoding.clone(), self.worksheet.clone());
        (options.separator, options.skip_rows, options.names) = (self.separator, self.skip_rows, trimmed(&self.names));
        (options.decimal, options.date_order) = (self.decimal, self.date_order);
        options
    }

    /// The flags again, for another command on the same table.
    pub fn flags(&self) -> String {
        let given = [
            ("encoding", self.encoding.clone()),
            ("separator", self.separator.map(|mark| mark.to_string().replace('\t', "tab"))),
            ("skip-rows", self.skip_rows.map(|lines| lines.to_string())),
            ("names", (!self.names.is_empty()).then(|| self.names.join(","))),
            ("decimal", self.decimal.map(|mark| mark.to_string())),
            ("date-order", self.date_order.map(|order| order.to_string())),
            ("worksheet", self.worksheet.clone()),
        ];
        given.into_iter().filter_map(|(flag, value)| Some(format!(" --{flag} {}", word(value?)))).collect()
    }
}
