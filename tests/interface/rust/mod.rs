//! Uses each public module, trait and macro.

mod elements;
mod models;
mod rig;
mod sets;
mod types;
mod views;

use quatkern::{Kernels, Quat, Result, Value, Vec3};

fn kernels() -> Kernels {
    Kernels::fastest()
}

/// A turn by `angle` radians about z.
fn turn(angle: f32) -> Quat {
    Quat::new(0.0, 0.0, (angle / 2.0).sin(), (angle / 2.0).cos())
}

fn along_z(length: f32) -> Vec3 {
    Vec3::new(0.0, 0.0, length)
}

/// The one element that `call` writes.
#[track_caller]
fn one<T: Value>(call: impl FnOnce(&mut [T; 1]) -> Result<()>) -> T {
    let mut out = [T::default()];
    call(&mut out).unwrap();
    out[0]
}

fn near(found: &[f32], wanted: &[f32], bound: f32) -> bool {
    found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= bound)
}

#[track_caller]
fn assert_number(found: f32, wanted: f32) {
    assert!(near(&[found], &[wanted], 1e-5), "{found} is not {wanted}");
}

#[track_caller]
fn assert_vector(found: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!(near(&found.to_array(), &wanted.to_array(), 1e-5), "{found:?} is not {wanted:?}");
}

/// With either sign.
#[track_caller]
fn assert_rotation_within(found: Quat, wanted: Quat, bound: f32) {
    let is = |sign: f32| near(&found.to_array(), &wanted.to_array().map(|c| c * sign), bound);
    assert!(is(1.0) || is(-1.0), "{found:?} is not {wanted:?}");
}

#[track_caller]
fn assert_rotation(found: Quat, wanted: Quat) {
    assert_rotation_within(found, wanted, 1e-5);
}
