//! Reading a file's bytes, and its text.

use super::error::Error;
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The contents of a file or a pipe. One that has over `limit` bytes is an error.
pub fn load(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let read = || {
        let file = File::open(path).map_err(Error::new)?;
        check_size(file.metadata().map_err(Error::new)?.len(), limit)?;
        let mut bytes = Vec::new();
        // A pipe has no length to check beforehand.
        file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(Error::new)?;
        check_size(bytes.len() as u64, limit).map(|()| bytes)
    };
    read().map_err(|error| error.in_file(path))
}

pub(super) fn check_size(bytes: u64, limit: usize) -> Result<(), Error> {
    if bytes > limit as u64 {
        return Err(Error::new(format!("larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(())
}

/// The first printed characters of a file, which tell its format. Only ASCII is looked for, so
/// dropping the other bytes serves for every encoding.
pub(super) fn opening(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(u8::is_ascii_graphic).take(24).collect()
}

/// The text of a file in UTF-8, UTF-16 or Latin-1, without its byte order mark.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // The file starts with ASCII, so a zero byte shows UTF-16 without its mark.
        [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => bytes.iter().copied().map(char::from).collect(),
        },
    }
}
