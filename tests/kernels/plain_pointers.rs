//! The calls on plain pointers give the bits of the calls on views, whose accuracy the harness checks.

use crate::buffers::{Buffer, Layout};
use crate::support::random::Random;
use crate::support::{DISTINCT_BACKENDS, bits};
use quatkern::ffi::*;
use std::ptr::{null, null_mut};

const T: f32 = 0.3;

/// The first float of a buffer, or for separate arrays the list of their first floats.
struct Pointers([*mut f32; 4]);

impl Pointers {
    fn of(buffer: &Buffer) -> Self {
        Self(std::array::from_fn(|c| buffer.start(c.min(buffer.components - 1)).cast()))
    }
}

fn random_input(layout: Layout, components: usize, count: usize, seed: u64) -> Buffer {
    let mut random = Random(seed);
    let values = Vec::from_iter((0..count).map(|_| random.rotation().to_array().map(|c| c as f32)));
    Buffer::new(layout, components, count).filled(values.iter().map(|value| &value[..components]))
}

/// `compare!(on_views, on_packed, on_blocks, on_arrays: output components <- inputs [; t])`
macro_rules! compare {
    ($views:ident, $packed:ident, $blocks:ident, $arrays:ident: $out:literal <- $($input:ident $size:literal),+ $(; $t:ident)?) => {
        for (backend, count) in DISTINCT_BACKENDS.into_iter().flat_map(|b| (0..=35).chain([64, 139]).map(move |n| (b, n))) {
            for layout in [Layout::Packed, Layout::Blocks, Layout::Arrays] {
                let mut seeds = 0..;
                $(let $input = random_input(layout, $size, count, seeds.next().unwrap());)+
                let [expected, found] = [(); 2].map(|()| Buffer::new(layout, $out, count));
                $(let $t = qk_floats { value: std::ptr::from_ref(&T).cast(), stride: 0, lanes: 1, element: QK_F32 };)?
                // SAFETY: each buffer has `count` values in that layout.
                let call = |out: &Buffer| unsafe {
                    let out = Pointers::of(out).0;
                    $(let $input = Pointers::of(&$input).0;)+
                    $(let $t = T;)?
                    match layout {
                        Layout::Packed => $packed(backend, count, out[0], $($input[0],)+ $($t)?),
                        Layout::Blocks => $blocks(backend, count, out[0], $($input[0],)+ $($t)?),
                        _ => $arrays(backend, count, out.as_ptr(), $($input.as_ptr().cast(),)+ $($t)?),
                    }
                };
                // SAFETY: each view describes a buffer of `count` values.
                assert_eq!(unsafe { $views(backend, count, (&expected).into(), $((&$input).into(),)+ $($t)?) }, QK_OK);
                let in_place = [$(&$input),+].into_iter().find(|input| input.components == $out);
                for out in [&found].into_iter().chain(in_place) {
                    let case = (stringify!($views), backend, count, layout);
                    assert_eq!(call(out), QK_OK, "{case:?}");
                    assert_eq!(bits(&out.values()), bits(&expected.values()), "{case:?}");
                    assert!(out.guards_are_intact(), "{case:?}");
                }
            }
        }
    };
}

#[test]
fn every_form_has_the_bits_of_the_call_on_views() {
    compare!(qk_mul, qk_mul_xyzw, qk_mul_blocks, qk_mul_arrays: 4 <- a 4, b 4);
    compare!(qk_rotate, qk_rotate_xyzw, qk_rotate_blocks, qk_rotate_arrays: 3 <- q 4, v 3);
    compare!(qk_normalize, qk_normalize_xyzw, qk_normalize_blocks, qk_normalize_arrays: 4 <- q 4);
    compare!(qk_nlerp, qk_nlerp_xyzw, qk_nlerp_blocks, qk_nlerp_arrays: 4 <- a 4, b 4; t);
    compare!(qk_nlerp_blow, qk_nlerp_blow_xyzw, qk_nlerp_blow_blocks, qk_nlerp_blow_arrays: 4 <- a 4, b 4; t);
    compare!(qk_slerp, qk_slerp_xyzw, qk_slerp_blocks, qk_slerp_arrays: 4 <- a 4, b 4; t);
    compare!(qk_exp, qk_exp_xyzw, qk_exp_blocks, qk_exp_arrays: 4 <- v 3);
    compare!(qk_log, qk_log_xyzw, qk_log_blocks, qk_log_arrays: 3 <- q 4);
}

#[test]
fn bad_arguments_are_named_and_nothing_is_written() {
    let (mut memory, input) = ([7.0f32; 40], [0.5f32; 32]);
    let (out, q) = (memory.as_mut_ptr(), input.as_ptr());
    let (inputs, overlapping) = ([q; 4], [0, 8, 16, 23].map(|start| out.wrapping_add(start)));
    // SAFETY: each call is refused, or has nothing to do, before it touches any value.
    let found = unsafe {
        [
            (qk_mul_xyzw(QK_FASTEST, 0, null_mut(), null(), null()), QK_OK),
            (qk_mul_arrays(QK_FASTEST, 0, null(), null(), null()), QK_OK),
            (qk_mul_xyzw(99, 0, out, q, q), QK_ERROR_UNKNOWN_BACKEND),
            (qk_mul_xyzw(QK_FASTEST, 8, out, q, null()), QK_ERROR_NULL_POINTER),
            (qk_mul_blocks(QK_FASTEST, 8, null_mut(), q, q), QK_ERROR_NULL_POINTER),
            (qk_mul_blocks(QK_FASTEST, 8, out, q.byte_add(2), q), QK_ERROR_MISALIGNED),
            (qk_mul_xyzw(QK_FASTEST, usize::MAX / 8, out, q, q), QK_ERROR_SIZE_OVERFLOW),
            (qk_mul_xyzw(QK_FASTEST, usize::MAX, out, q, q), QK_ERROR_SIZE_OVERFLOW),
            (qk_normalize_arrays(QK_FASTEST, 8, null(), inputs.as_ptr()), QK_ERROR_NULL_POINTER),
            (
                qk_normalize_arrays(
                    QK_FASTEST,
                    7,
                    overlapping.as_ptr(),
                    [q, q, null(), q].as_ptr(),
                ),
                QK_ERROR_NULL_POINTER,
            ),
            (
                qk_normalize_arrays(QK_FASTEST, 8, overlapping.as_ptr(), inputs.as_ptr()),
                QK_ERROR_OVERLAPPING_OUTPUT,
            ),
        ]
    };
    assert_eq!(found.map(|(status, _)| status), found.map(|(_, expected)| expected));
    assert_eq!(memory, [7.0; 40]);
}
