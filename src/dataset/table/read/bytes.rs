//! Unpacks a compressed file, and decodes text.

use std::borrow::Cow;
use std::io::{self, Read};

use super::ReadOptions;
use super::budget::Budget;
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::limit;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// What a gzip or zstd file holds; `None` for any other file.
pub(super) fn unpacked(file: &File, budget: &Budget) -> Result<Option<File>> {
    let packed = &file.bytes[..];
    if !packed.starts_with(GZIP) && !packed.starts_with(ZSTD) {
        return Ok(None);
    }
    let open = || -> io::Result<Box<dyn Read + '_>> {
        Ok(match packed.starts_with(GZIP) {
            true => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            false => Box::new(zstd::Decoder::with_buffer(packed)?),
        })
    };
    let damaged = |error| {
        file.location().error(format_args!("it cannot be unpacked: {error}"), "get a complete copy of the file")
    };
    // It is measured first, so that no memory is taken for a file that is then refused.
    let most = budget.left().min(limit::FILE.most) as u64 + 1;
    let size = open().and_then(|all| io::copy(&mut all.take(most), &mut io::sink())).map_err(damaged)? as usize;
    budget.spend_bytes(size)?;
    limit::FILE.check(size, &file.location())?;
    let mut bytes = Vec::with_capacity(size);
    open().and_then(|mut all| all.read_to_end(&mut bytes)).map_err(damaged)?;
    Ok(Some(File { name: file.name.clone(), bytes: bytes.into() }))
}

pub(super) fn text<'a>(file: &'a File, options: &ReadOptions) -> Result<Cow<'a, str>> {
    let is_json = matches!(file.bytes.trim_ascii_start(), [b'{' | b'[', ..]);
    let named = options.encoding()?.filter(|_| !(is_json && options.json_is_utf8));
    let (text, used, is_malformed) = named.unwrap_or(encoding_rs::UTF_8).decode(&file.bytes);
    let location = file.location();
    if is_malformed {
        let hint = "save the file as UTF-8, or name its encoding, such as windows-1252, with <option encoding> where the \
             command has it";
        return Err(file.first_malformed_line(&text).error(format_args!("the text is not {}", used.name()), hint));
    }
    // Any bytes are valid in most of the old encodings, so the letters of a UTF-8 file would be garbled in silence.
    let is_garbled = used != encoding_rs::UTF_8 && !file.bytes.is_ascii() && str::from_utf8(&file.bytes).is_ok();
    let problem = format_args!("the file is UTF-8, and not {}", used.name());
    location.require(!is_garbled, problem, "save all the tables as UTF-8, and leave out <option encoding>")?;
    let hint = "if it is UTF-16, name that with <option encoding>";
    let nulls = text.bytes().take(1000).filter(|byte| *byte == 0).count();
    location.require(10 * nulls <= text.len().min(1000), "this is not a table: it is full of null bytes", hint)?;
    Ok(text)
}
