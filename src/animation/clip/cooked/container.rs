//! What stored clips and stored rigs share: a checksummed prefix, and a list of tagged sections.

use super::reader::ByteReader;
use crate::{ErrorKind, Result};

/// The size of a file's prefix: the magic, the version, the file's size, and the checksum of all
/// that follows.
pub const PREFIX: usize = 16;

/// A library skips an unknown section whose tag is at least this. An unknown section with a lower
/// tag is an error.
pub const FIRST_OPTIONAL_TAG: u32 = 1 << 31;

/// One kind of stored file.
pub struct Container {
    pub magic: [u8; 4],
    /// The newest version that this library reads.
    pub version: u32,
    /// The error for bytes that start with another magic.
    pub other_magic: ErrorKind,
}

impl Container {
    /// Checks that a file is of this kind, of a known version, whole and undamaged.
    pub fn check_prefix(&self, file: &[u8]) -> Result<()> {
        self.other_magic.unless(file.iter().zip(self.magic).all(|(&byte, magic)| byte == magic))?;
        let mut reader = ByteReader(file.get(self.magic.len()..).unwrap_or_default());
        let mut next = || reader.u32().ok_or(ErrorKind::Truncated);
        let version = next()?;
        ErrorKind::NewerFormat.unless(version <= self.version)?;
        let (size, checksum) = (next()? as usize, next()?);
        ErrorKind::Truncated.unless(size <= file.len())?;
        ErrorKind::Damaged
            .unless(version > 0 && size == file.len() && checksum == crc32fast::hash(reader.0))
    }

    /// Fills in the prefix of a finished file, which starts with [`PREFIX`] bytes of room.
    pub fn write_prefix(&self, file: &mut [u8]) -> Result<()> {
        let size = u32::try_from(file.len()).map_err(|_| ErrorKind::TooLarge)?;
        let (prefix, body) = file.split_at_mut(PREFIX);
        let [version, size, checksum] =
            [self.version, size, crc32fast::hash(body)].map(u32::to_le_bytes);
        prefix.copy_from_slice([self.magic, version, size, checksum].as_flattened());
        Ok(())
    }
}

/// Reads sections until the bytes end. `take` gets each one's tag, its contents and the number of
/// bytes after it, and returns whether it knows the tag.
pub fn read_sections<'a>(
    mut reader: ByteReader<'a>,
    take: &mut dyn FnMut(u32, &'a [u8], usize) -> bool,
) -> Result<()> {
    let mut last_tag = 0;
    while !reader.0.is_empty() {
        let mut next = || Some((reader.u32()?, reader.count().and_then(|len| reader.bytes(len))?));
        let (tag, section) = next().filter(|&(tag, _)| tag > last_tag).ok_or(ErrorKind::Damaged)?;
        let is_known = take(tag, section, reader.0.len());
        ErrorKind::NewerFormat.unless(is_known || tag >= FIRST_OPTIONAL_TAG)?;
        last_tag = tag;
    }
    Ok(())
}
