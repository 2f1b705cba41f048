//! Float curves and markers.

use super::arguments::Values::Rising;
use super::case::Case;
use super::entries;
use super::rig::{indices, interpolation, layers, scratch, times};
use quatkern::ffi::*;

entries! { c;
    qk_clip_set_curves { c.record(qk_clip_curve_count(clip(c)) as u64) };
    qk_clip_set_markers { c.record(qk_clip_marker_count(clip(c)) as u64) };
    qk_clip_marker {
        let mut marker = qk_marker::default();
        c.check(qk_clip_marker(&mut marker, clip(c), c.size(&[0, 2], &[3, usize::MAX])));
        c.record(marker.time.to_bits() ^ u64::from(marker.id))
    };
    qk_sample_curves {
        let curves = curve_count(c);
        let out = c.grid(c.rows, curves);
        c.check(qk_sample_curves(c.backend, c.rows, curves, out, playback(c), c.any()))
    };
    qk_blend_curves {
        let (curves, count) = (curve_count(c), c.size(&[1, 2, 4], &[0]));
        // SAFETY: the case allocated an array of `count` layers.
        let mut all = std::slice::from_raw_parts(layers(c, count), count).to_vec();
        all.iter_mut().for_each(|layer| layer.playback = playback(c));
        let options = c.input(&[qk_curve_options {
layer_stride: 0,
            size: c.struct_size::<qk_curve_options>(),
            blend: c.any(),
            rest: c.optional(c.view(curves)),
            joints: c.optional(indices(c, curves, c.count)),
        }]);
        let ((memory, size), out) = (scratch(c, count), c.grid(c.rows, curves));
        c.check(qk_blend_curves(
            c.backend, c.rows, curves, count, out, c.any(), c.input(&all), c.nullable(options),
            memory, size, c.any(),
        ))
    };
    qk_passed_markers {
        let (room, mut count) = (c.size(&[4096], &[0, 5]), 0);
        let out = c.output(&vec![qk_passed_marker::default(); room]);
        c.check(qk_passed_markers(
            c.backend, c.rows, room, out, &mut count, playback(c), times(c), c.any(),
        ));
        c.record(count as u64)
    };
}

fn curve_count(c: &Case) -> usize {
    c.size(&[1, 3, 8, 21, 140], &[0])
}

fn playback(c: &Case) -> qk_playback {
    let indices = c.optional(indices(c, c.rows, 2));
    qk_playback { clips: c.input(&[clip(c), clip(c)]), clip_count: 2, indices, times: times(c) }
}

/// A clip that lasts a second.
fn clip(case: &Case) -> *const qk_clip {
    let create = |c: &Case, out: *mut *mut qk_clip| {
        let track = |number: u32| {
            let (keys, width) = (c.size(&[1, 2, 5], &[1, 1, 0]), c.size(&[1, 2, 9], &[0, 12]));
            qk_curve_track {
                size: size_of::<qk_curve_track>() as u32,
                first: c.integer(10 * number..10 * number + 2),
                curve_count: width as u32,
                interpolation: interpolation(c),
                key_count: keys,
                times: c.holding(Rising, 1, keys),
                values: c.grid(3 * keys, width),
            }
        };
        let tracks = [0, 13, 1].map(track);
        let markers = [0, 1, 2].map(|id| qk_marker { time: c.number(0.0, 1.0).into(), id });
        let options = qk_clip_options { ends: c.below(2) as u32, ..Default::default() };
        // SAFETY: the case owns the memory behind each argument, and no one else has the clip.
        unsafe {
            let (frames, error) = (c.grid(2, c.count), std::ptr::null_mut());
            let mut status =
                qk_clip_create_from_frames(2, c.count, out, frames, 1.0, &options, error);
            if status == QK_OK {
                status = qk_clip_set_curves(tracks.len(), *out, c.input(&tracks), c.any());
            }
            if status == QK_OK {
                status = qk_clip_set_markers(markers.len(), *out, markers.as_ptr(), error);
            }
            if status != QK_OK {
                qk_clip_destroy(out.replace(std::ptr::null_mut()));
            }
            status
        }
    };
    case.handle(create, qk_clip_destroy)
}
