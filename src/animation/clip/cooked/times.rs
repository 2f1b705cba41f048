//! Lists of times as a file holds them: as floats if that loses nothing, and otherwise as doubles.

use super::reader::ByteReader;
use crate::track::check_key_times;

#[derive(Clone, Copy)]
pub enum StoredTimes<'a> {
    Floats(&'a [[u8; 4]]),
    Doubles(&'a [[u8; 8]]),
}

impl<'a> StoredTimes<'a> {
    /// Reads a list from the start of `bytes`: its length, the size of each time, and the times.
    #[inline]
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = ByteReader(bytes);
        match (reader.count()?, reader.count()?) {
            (len, 4) => reader.0.as_chunks().0.get(..len).map(Self::Floats),
            (len, 8) => reader.0.as_chunks().0.get(..len).map(Self::Doubles),
            _ => None,
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Floats(times) => times.len(),
            Self::Doubles(times) => times.len(),
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> f64 {
        match self {
            Self::Floats(times) => f32::from_le_bytes(times[index]).into(),
            Self::Doubles(times) => f64::from_le_bytes(times[index]),
        }
    }

    /// Whether there is a time, and all are finite and rising.
    pub fn is_valid(self) -> bool {
        self.len() > 0 && check_key_times((0..self.len()).map(|index| self.get(index))).is_ok()
    }
}
