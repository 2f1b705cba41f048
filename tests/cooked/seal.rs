//! Lets changed bytes of a stored clip or rig past the checksum, to the checks behind it.

/// Puts the size and the checksum right.
pub fn seal(bytes: &mut [u8]) {
    if bytes.len() >= 16 {
        let words = [bytes.len() as u32, crc32fast::hash(&bytes[16..])];
        bytes[8..16].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }
}
