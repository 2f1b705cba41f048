//! Building, storing, loading and searching a rig.

use super::arguments::{Argument, Shape};
use super::case::Case;
use super::entries;
use super::rig::indices;
use quatkern::ffi::*;
use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

entries! { c;
    qk_rig_create { c.any::<*const qk_rig>() };
    qk_rig_set_skins { bytes(c, c.any()) };
    qk_rig_set_curves { bytes(c, c.any()) };
    qk_rig_set_marker_names { bytes(c, c.any()) };
    qk_rig_to_bytes { bytes(c, c.any()).iter().for_each(|&byte| c.record(byte.into())) };
    qk_rig_from_bytes {
        let (mut stored, mut rig) = (bytes(c, c.any()), null_mut());
        if c.misbehaves(3) {
            stored.truncate(c.below(stored.len() + 1));
        }
        if c.check(qk_rig_from_bytes(stored.len(), &mut rig, stored.as_ptr().cast(), c.any())) {
            assert_eq!(bytes(c, rig), stored);
        }
        qk_rig_destroy(rig)
    };
    qk_rig_skeleton {
        let mut skeleton = null();
        c.check(qk_rig_skeleton(&mut skeleton, c.any()));
        c.record(qk_skeleton_joint_count(skeleton) as u64)
    };

    qk_rig_find_joint { find(c, qk_rig_find_joint) };
    qk_rig_find_skin { find(c, qk_rig_find_skin) };
    qk_rig_find_curve { find(c, qk_rig_find_curve) };
    qk_rig_find_marker { c.check(qk_rig_find_marker(c.output(&[0]), c.any(), wanted_name(c))) };
    qk_rig_joint_name { record_name(c, qk_rig_joint_name(c.any(), c.below(9))) };
    qk_rig_skin_name { record_name(c, qk_rig_skin_name(c.any(), c.below(3))) };
    qk_rig_curve_name { record_name(c, qk_rig_curve_name(c.any(), c.below(3))) };
    qk_rig_marker_name { record_name(c, qk_rig_marker_name(c.any(), c.integer(0..3))) };

    qk_rig_skin {
        let mut skin = qk_skin { size: c.struct_size::<qk_skin>(), ..Default::default() };
        c.check(qk_rig_skin(&mut skin, c.any(), c.integer(0..ITEMS as u32) as usize));
        c.record(skin.entry_count.into())
    };
    qk_rig_curve_options {
        let size = c.struct_size::<qk_curve_options>();
        c.check(qk_rig_curve_options(&mut qk_curve_options { size, ..Default::default() }, c.any()))
    };
    qk_rig_fill_mask(count, {c.output(&vec![0.0; c.count])}, _, {wanted_name(c)}, {c.number(0.0, 1.0)});
    qk_rig_partners(count, {c.output(&vec![0; c.count])}, _);

    qk_sort_by_importance {
        let parents: Vec<i32> = (0..c.count as u32).map(|joint| c.integer(0..joint + 1) as i32).collect();
        let parents: Vec<i32> = parents.iter().map(|parent| parent.wrapping_sub(1)).collect();
        let reach: Vec<f32> = parents.iter().map(|_| c.number(0.0, 1.0)).collect();
        let (sorted, [old, new]) = (c.output(&parents), [(); 2].map(|()| c.output(&vec![0; c.count])));
        let reach = c.optional(c.input(&reach));
        c.check(qk_sort_by_importance(c.count, sorted, old, new, c.input(&parents), c.any(), reach, c.any()))
    };
}

/// The number of skins, of curves and of marker names.
const ITEMS: usize = 2;

fn name(c: &Case, index: usize) -> *const c_char {
    let text = CString::new(format!("{}{}", ["Left", "Right"][index % 2], index / 2)).unwrap();
    match c.misbehaves(100) {
        true => c.pick(&[null(), c"\xff".as_ptr(), c"Left0".as_ptr()]),
        false => c.input(text.as_bytes_with_nul()).cast(),
    }
}

fn names(c: &Case, count: usize) -> *const *const c_char {
    c.input(&(0..count).map(|index| name(c, index)).collect::<Vec<_>>())
}

fn wanted_name(c: &Case) -> *const c_char {
    name(c, c.size(&[0, 1], &[999]))
}

fn record_name(c: &Case, name: *const c_char) {
    // SAFETY: a name that is not null belongs to a rig that is alive.
    c.record(if name.is_null() { 0 } else { unsafe { CStr::from_ptr(name) }.count_bytes() as u64 });
}

fn find(
    c: &Case,
    find: unsafe extern "C" fn(*mut usize, *const qk_rig, *const c_char) -> qk_status,
) {
    let mut index = 77;
    // SAFETY: the case owns the memory behind each argument.
    let found = c.check(unsafe { find(&mut index, c.any(), wanted_name(c)) });
    assert_eq!(found, index != 77);
    c.record(index as u64);
}

fn bytes(c: &Case, rig: *const qk_rig) -> Vec<u8> {
    let mut size = 0;
    // SAFETY: the handle is null or alive, and the bytes have the capacity that is passed.
    unsafe {
        c.check(qk_rig_to_bytes(0, null_mut(), &mut size, rig));
        let mut bytes = vec![0u8; size];
        if size > 0 {
            let short = qk_rig_to_bytes(size - 1, bytes.as_mut_ptr().cast(), &mut size, rig);
            assert_eq!(short, QK_ERROR_OUTPUT_TOO_SMALL);
            c.check(qk_rig_to_bytes(size, bytes.as_mut_ptr().cast(), &mut size, rig));
        }
        bytes
    }
}

impl Argument for *const qk_rig {
    fn make(case: &Case, _: Shape) -> Self {
        // SAFETY: the case owns the memory behind each argument, and no one else has the rig yet.
        let create = |c: &Case, out: *mut *mut qk_rig| unsafe {
            let status = qk_rig_create(c.count, out, c.any(), names(c, c.count), c.any());
            if status == QK_OK {
                let skins = [(); ITEMS].map(|()| *c.any::<*const qk_skin>());
                let (rest, joints) =
                    (c.optional(c.view(ITEMS)), c.optional(indices(c, ITEMS, c.count)));
                c.check(qk_rig_set_skins(ITEMS, *out, names(c, ITEMS), c.input(&skins), c.any()));
                c.check(qk_rig_set_curves(ITEMS, *out, names(c, ITEMS), rest, joints, c.any()));
                c.check(qk_rig_set_marker_names(ITEMS, *out, names(c, ITEMS), c.any()));
            }
            status
        };
        case.handle(create, qk_rig_destroy)
    }
}
