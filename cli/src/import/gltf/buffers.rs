//! The bytes of a glTF file's buffers and buffer views. Each is loaded when it is first needed, so
//! a missing buffer of textures does no harm.

use super::meshopt;
use super::schema::{Buffer, Root, Whole};
use crate::import::{Error, MAX_BYTES, Result, quoted};
use base64::Engine;
use std::cell::{Cell, OnceCell};
use std::io::Read;
use std::path::{Component, Path};

/// The most bytes that reading one file may produce. A few bytes of JSON can claim any number of
/// zeros, or use one accessor many times, so the file's size is no bound.
const MOST_PRODUCED: usize = 2 * MAX_BYTES;

type Loaded = OnceCell<std::result::Result<Vec<u8>, String>>;

pub struct Buffers<'a> {
    pub root: &'a Root,
    binary: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    buffers: Vec<Loaded>,
    decompressed_views: Vec<Loaded>,
    produced: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, binary: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self {
            root,
            binary,
            folder,
            buffers: vec![Loaded::new(); root.buffers.len()],
            decompressed_views: vec![Loaded::new(); root.buffer_views.len()],
            produced: Cell::new(0),
        }
    }

    /// Counts `count` items of `size` bytes against the limit, before they are allocated.
    pub fn allow(&self, count: usize, size: usize) -> Result<()> {
        let produced = self.produced.get().saturating_add(count.saturating_mul(size));
        if produced > MOST_PRODUCED {
            let limit = MOST_PRODUCED >> 30;
            return Err(Error::new(format!(
                "the file's data unpack to over the limit of {limit} GiB"
            )));
        }
        self.produced.set(produced);
        Ok(())
    }

    /// The bytes of a buffer view, and its stride, which is 0 if its elements are packed.
    pub fn view(&self, index: Whole) -> Result<(&[u8], usize)> {
        let view = index.find(&self.root.buffer_views, "buffer view")?;
        let bytes = match view.extensions.as_ref().and_then(|own| own.meshopt.as_ref()) {
            None => self.slice(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => once(&self.decompressed_views[index.0], || {
                let bytes = self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
                self.allow(packed.count.0, packed.byte_stride.0)?;
                meshopt::decode(packed, bytes)
            }),
        };
        let bytes = bytes.map_err(|error| error.within(format!("buffer view {}", index.0)))?;
        Ok((bytes, view.byte_stride.0))
    }

    fn slice(&self, index: Whole, offset: Whole, length: Whole) -> Result<&[u8]> {
        let buffer = index.find(&self.root.buffers, "buffer")?;
        let bytes = match (&buffer.uri, self.binary) {
            (None, Some(binary)) if index.0 == 0 => binary,
            _ => once(&self.buffers[index.0], || self.load(buffer))
                .map_err(|error| error.within(format!("buffer {}", index.0)))?,
        };
        bytes.get(offset.0..).and_then(|rest| rest.get(..length.0)).ok_or_else(|| {
            let size = bytes.len();
            Error::new(format!(
                "it runs past the end of buffer {}, which has {size} bytes",
                index.0
            ))
        })
    }

    fn load(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let uri = buffer.uri.as_deref().ok_or(Error::new("it has no data"))?;
        if let Some((_, text)) = uri.strip_prefix("data:").and_then(|own| own.split_once("base64,"))
        {
            return base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT
                .decode(text)
                .map_err(Error::new);
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let read = || {
            let folder = self.folder.ok_or(Error::new("no folder was given to find it in"))?;
            check_relative(&name)?;
            let path = folder.join(&name);
            // Opening a pipe or a device could wait for ever.
            if !path.is_file() {
                return Err(Error::new("there is no such file beside the model"));
            }
            self.allow(buffer.byte_length.0, 1)?;
            let (file, mut bytes) = (std::fs::File::open(path).map_err(Error::new)?, Vec::new());
            file.take(buffer.byte_length.0 as u64).read_to_end(&mut bytes).map_err(Error::new)?;
            Ok(bytes)
        };
        read().map_err(|error| error.within(quoted(&name)))
    }
}

/// A downloaded model must not be able to copy any file of the user's into what is cooked from it.
fn check_relative(name: &str) -> Result<()> {
    let path = Path::new(name);
    if path.has_root() || name.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(Error::new("only paths that are relative to the model are read"));
    }
    let is_named_as_buffer = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("bin"));
    if path.components().any(|part| part == Component::ParentDir) && !is_named_as_buffer {
        return Err(Error::new("a buffer outside the model's folder must be a .bin file"));
    }
    Ok(())
}

fn once(cell: &Loaded, load: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    cell.get_or_init(|| load().map_err(|error| error.cause)).as_deref().map_err(Error::new)
}
