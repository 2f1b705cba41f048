//! Learned models and chain IK, against `f64` references.
#![cfg(feature = "fit")]

#[path = "../../examples/support/mod.rs"]
mod mocap;
#[path = "../../examples/learn/reach.rs"]
mod reach;
#[path = "../../examples/learn/recording.rs"]
mod recording;
#[path = "../support/mod.rs"]
mod support;

mod blend;
mod chain;
mod clips;
mod contracts;
mod exports;
mod joint;
mod posture;
mod sampling;
mod stops;

use glam::DQuat;
use quatkern::{ErrorKind, Grid, GridMut, Quat, Result, Stored, Value};
use support::reference::{angle, wide};

fn grid<T: Value + Stored<T>>(values: &[T], columns: usize) -> Grid<'_, T> {
    Grid::new(values, columns).unwrap()
}

/// What `call` writes to a grid, row after row.
#[track_caller]
fn written<T: Value + Stored<T>>(
    rows: usize,
    columns: usize,
    call: impl FnOnce(GridMut<'_, T>) -> Result<()>,
) -> Vec<T> {
    let mut values = vec![T::default(); rows * columns];
    call(GridMut::new(&mut values, columns).unwrap()).unwrap();
    values
}

#[track_caller]
fn failure<T>(result: Result<T>) -> (ErrorKind, Option<usize>) {
    let error = result.err().expect("an error");
    (error.kind(), error.index())
}

fn worst_angle(a: &[Quat], b: &[Quat]) -> f64 {
    assert_eq!(a.len(), b.len());
    support::worst(a.iter().zip(b).map(|(&a, &b)| angle(wide(a), wide(b))))
}

fn narrowed(rotations: impl IntoIterator<Item = DQuat>) -> Vec<Quat> {
    rotations.into_iter().map(support::reference::narrow).collect()
}

fn is_nan(q: Quat) -> bool {
    q.to_array().iter().any(|c| c.is_nan())
}
