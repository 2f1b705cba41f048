//! Buffer views that gltfpack has compressed, by `EXT_meshopt_compression` or its `KHR_` form.

use super::schema::Meshopt;
use crate::import::{Error, Result, quoted};
use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

pub fn decode(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let damaged = |_| Error::new("its meshopt data are damaged");
    let unsuitable = |what: &str| {
        Error::new(format!(
            "meshopt's {} cannot have {count} items of {stride} bytes",
            quoted(what)
        ))
    };
    match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            // These are words so that the filters can view them as any of their types.
            let mut words = vec![0u32; count * stride / 4];
            vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, packed)
                .map_err(damaged)?;
            match (view.filter.as_deref().unwrap_or("NONE"), stride) {
                ("NONE", _) => {}
                ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(&mut words)),
                ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(&mut words)),
                ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(&mut words)),
                ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
                (filter, _) => return Err(unsuitable(filter)),
            }
            Ok(cast_slice(&words).to_vec())
        }
        (mode @ ("TRIANGLES" | "INDICES"), 2 | 4) => {
            let mut indices = vec![0u32; count];
            let decoded = match mode {
                "INDICES" => indexcodec::decode_index_sequence(&mut indices, packed),
                _ if count.is_multiple_of(3) => {
                    indexcodec::decode_index_buffer(&mut indices, packed)
                }
                _ => return Err(unsuitable(mode)),
            };
            decoded.map_err(|_| Error::new("its meshopt indices are damaged"))?;
            Ok(indices.iter().flat_map(|own| own.to_le_bytes().into_iter().take(stride)).collect())
        }
        (mode, _) => Err(unsuitable(mode)),
    }
}
