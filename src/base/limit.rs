//! The most that an input may hold. docs/reference/limits.md lists each.

use crate::base::error::{Location, Result};
use crate::base::text::number;

const MIB: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub most: usize,
    /// What is counted; empty for bytes.
    unit: &'static str,
    /// What is too large.
    subject: &'static str,
    hint: &'static str,
}

macro_rules! limits {
    ($($name:ident: $subject:literal, $most:expr, $unit:literal, $hint:literal;)*) => {
        $(pub(crate) const $name: Limit = Limit { most: $most, unit: $unit, subject: $subject, hint: $hint };)*
        #[cfg(test)]
        const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    FILE: "the file", 1024 * MIB, "", "split it";
    PIPE: "the pipe", 250 * MIB, "", "save it as a file";
    LINE: "the line", 128 * MIB, "", "check that this is the right file";
    TOML: "the TOML file", 16 * MIB, "", "check that this is the right file";
    COLUMNS: "the table", 20_000, "columns", "give each record a row, and not a column";
    UNPACKED: "the table's unpacked size, less 50 times its file size,", 512 * MIB, "",
        "split it, or leave out its largest columns";
    MARKUP: "the document", 64 * MIB, "", "save it as text, or without its images";
    DEPTH: "the page", 1_000, "levels of nesting", "save it again from a browser, or as text";
    NODES: "the page", 2_000_000, "elements and texts", "split it";
    WORDS: "the document", 250_000, "words", "split it";
    OPENINGS: "the text that the items repeat", 1024 * MIB, "", "ask fewer questions, paraphrases or documents";
    PIXELS: "the picture", 128_000_000, "pixels", "scale it down";
    BACKGROUNDS: "the template", 500_000_000, "pixels on all its pages", "lower `pages.dpi`, or split it";
    PAGES: "the template", 50, "pages", "use fewer pages; `privforge template import` chooses them with <option pages>";
    FIELDS: "the page", 2_000, "fields", "split it";
    MODELS: "the comparison", 200, "models", "score fewer at a time, and check the `model` column";
    GROUPS: "a row", 1_000, "combinations of its crossed columns", "cross fewer columns that hold lists";
    SCORES: "the coreset", 250_000_000, "rows times models times metrics", "use fewer models, or fewer <option metrics>";
    PDF_STREAMS: "the PDF's unpacked size", 256 * MIB, "", "print the pages that you need to a new PDF";
}

impl Limit {
    /// Fails at `location` if `found` is past this limit.
    pub fn check(self, found: usize, location: &Location) -> Result<()> {
        if found <= self.most {
            return Ok(());
        }
        Err(location.error(format_args!("{} is past the limit of {}", self.subject, self.spelt()), self.hint))
    }

    fn spelt(self) -> String {
        match (self.unit, self.most / MIB) {
            ("", mebibytes @ 1024..) => format!("{} GiB", mebibytes / 1024),
            ("", mebibytes) => format!("{mebibytes} MiB"),
            (unit, _) => format!("{} {unit}", number(self.most)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_states_every_limit() {
        for limit in super::ALL {
            assert!(include_str!("../../docs/reference/limits.md").contains(&limit.spelt()), "{}", limit.spelt());
        }
    }
}
