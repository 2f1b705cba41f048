//! Cooking, storing and loading. The bytes are in the hash, and so is what they decode to.

use super::case::Case;
use super::entries;
use quatkern::ffi::*;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

entries! { c;
    qk_clip_cook { play(c, cooked(c)) };
    qk_clip_bytes { bytes(c, cooked(c)).iter().for_each(|&byte| c.record(byte.into())) };
    qk_clip_from_bytes { load(c, qk_clip_from_bytes) };
    qk_clip_from_bytes_in_place { load(c, qk_clip_from_bytes_in_place) };
    // Two random handles seldom match, so any verdict is valid. Cooking checks a pair that does.
    qk_clip_check_skeleton { c.record(qk_clip_check_skeleton(c.any(), c.any()) as u64) };
    // The size itself depends on the target.
    qk_clip_size { c.record(u64::from(qk_clip_size(c.any()) > 0)) };
}

/// There are few joints, because cooking is slow.
const JOINTS: usize = 2;

fn cooked(case: &Case) -> *const qk_clip {
    let create = |c: &Case, out: *mut *mut qk_clip| {
        let (mut skeleton, mut source, frames) = (null_mut(), null_mut(), c.size(&[1, 3, 6], &[2]));
        let options = qk_clip_options { root_motion: c.pick(&[0, 0, 2]), ..Default::default() };
        let cook_options = c.input(&[qk_cook_options {
            size: c.struct_size::<qk_cook_options>(),
            max_rate: c.number(1.0, 60.0).into(),
            ..Default::default()
        }]);
        let mut info = qk_cook_info { size: c.struct_size::<qk_cook_info>(), ..Default::default() };
        // SAFETY: the case owns the memory behind each argument, and no one else has the handles.
        unsafe {
            qk_skeleton_create(JOINTS, &mut skeleton, [-1, 0].as_ptr(), c.view(JOINTS), null_mut());
            let poses = c.grid(frames, JOINTS);
            qk_clip_create_from_frames(
                frames,
                JOINTS,
                &mut source,
                poses,
                4.0,
                &options,
                null_mut(),
            );
            let (tolerance, skin) = (c.number(0.01, 0.1), c.number(0.0, 1.0));
            let status = qk_clip_cook(
                out,
                source,
                skeleton,
                tolerance,
                skin,
                c.nullable(cook_options),
                &mut info,
            );
            assert!(status != QK_OK || info.error <= tolerance);
            assert!(status != QK_OK || qk_clip_check_skeleton(*out, skeleton) == QK_OK);
            qk_clip_destroy(source);
            qk_skeleton_destroy(skeleton);
            status
        }
    };
    case.handle(create, qk_clip_destroy)
}

fn bytes(c: &Case, clip: *const qk_clip) -> Vec<u8> {
    let (mut first, mut size) = (null(), 0);
    // SAFETY: the handle is null or alive, and on success so are its bytes.
    unsafe {
        let lent = c.check(qk_clip_bytes(&mut first, &mut size, clip));
        if lent { std::slice::from_raw_parts(first.cast(), size).to_vec() } else { Vec::new() }
    }
}

type Loader =
    unsafe extern "C" fn(usize, *mut *mut qk_clip, *const c_void, *mut qk_error_info) -> qk_status;

fn load(c: &Case, loader: Loader) {
    let (mut bytes, mut clip) = (bytes(c, cooked(c)), null_mut());
    if c.misbehaves(3) {
        bytes.truncate(c.below(bytes.len() + 1));
    }
    // SAFETY: the bytes outlive the clip, which no one else has.
    unsafe {
        c.check(loader(bytes.len(), &mut clip, bytes.as_ptr().cast(), c.any()));
        play(c, clip);
        qk_clip_destroy(clip);
    }
}

fn play(c: &Case, clip: *const qk_clip) {
    let (indices, times) = (Default::default(), super::rig::times(c));
    let playback = qk_playback { clips: c.input(&[clip]), clip_count: 1, indices, times };
    let (out, size) = (c.grid(c.rows, JOINTS), qk_scratch_size(JOINTS, 0));
    // SAFETY: the case owns the memory behind each argument.
    c.check(unsafe {
        qk_sample(
            c.backend,
            c.rows,
            JOINTS,
            out,
            null(),
            playback,
            c.scratch(size).cast(),
            size,
            c.any(),
        )
    });
}
