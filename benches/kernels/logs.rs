//! Integrating, fitting and smoothing logs. An element is a step, a set or a key.

use crate::data::*;
use crate::support::random::Random;
use crate::work::{Row, work};
use quatkern::TransformsMut;
use quatkern::{AverageMethod, EulerOrder, FitKind, Frame, Grid, Quat, Vec3};

/// A gyroscope at 1 kHz, with its clock's jitter.
fn gyroscope(count: usize) -> (Vec<[f64; 3]>, Vec<f64>) {
    let mut random = Random(1);
    let mut step = |_| {
        (
            (random.direction() * random.uniform(0.0, 10.0)).to_array(),
            random.uniform(0.0009, 0.0011),
        )
    };
    (0..count).map(&mut step).unzip()
}

const MARKERS: usize = 8;

/// For each set, a cluster of its own, and where that is seen, with 1% of noise.
fn clusters(count: usize) -> [Vec<Vec3>; 2] {
    let (mut random, mut sides) = (Random(2), [Vec::new(), Vec::new()]);
    for _ in 0..count {
        let (turn, shift) = (random.rotation(), random.direction() * 3.0);
        for _ in 0..MARKERS {
            let point = random.direction() * random.uniform(0.0, 1.0);
            let seen = turn * point + shift + random.direction() * 0.01;
            sides[0].push(point.as_vec3().to_array().into());
            sides[1].push(seen.as_vec3().to_array().into());
        }
    }
    sides
}

fn smoothing(name: &'static str, method: AverageMethod, weights: usize) -> Row {
    Row::new(name, &[], move |kernels, _, count| {
        let (track, window) = (clustered(count, 0), vec![1.0f32; weights]);
        work(Stored::new(Layout::Packed, rotations(count, 0)), move |out| {
            kernels.smooth_track(out.output(), None, &track, &window, &method.into()).unwrap()
        })
    })
}

/// Logs come as arrays of structs, so these are timed in no other layout.
pub fn rows() -> Vec<Row> {
    let out = |count| Stored::new(Layout::Packed, rotations(count, 0));
    vec![
        Row::new("integrate_track", &[], move |kernels, _, count| {
            let (velocities, durations) = gyroscope(count);
            work(out(count), move |out| {
                kernels
                    .integrate_track(
                        out.output(),
                        Quat::IDENTITY,
                        &velocities,
                        &durations,
                        Frame::Body,
                    )
                    .unwrap()
            })
        }),
        Row::new("rotation_fits_of_8", &[], move |kernels, _, count| {
            let sides = clusters(count);
            work(out(count), move |out| {
                let [from, to] = sides.each_ref().map(|side| Grid::new(side, MARKERS).unwrap());
                kernels.fit_rotations(out.output(), None, from, to, Grid::shared(&1.0)).unwrap()
            })
        }),
        Row::new("rigid_fits_of_8", &[], |kernels, _, count| {
            let (sides, mut rotations) = (clusters(count), rotations(count, 0));
            // The translations are checked, since they depend on the rotations.
            work(Stored::new(Layout::Packed, vectors(count, 0)), move |out| {
                let [from, to] = sides.each_ref().map(|side| Grid::new(side, MARKERS).unwrap());
                let out = TransformsMut::new(&mut rotations, out.output());
                kernels
                    .fit_transforms(out, None, None, from, to, Grid::shared(&1.0), FitKind::Rigid)
                    .unwrap()
            })
        }),
        Row::new("fit_rotation", &[], |kernels, _, count| {
            let [from, to] = [0, 1].map(|seed| vectors(count, seed));
            work(Quat::IDENTITY, move |out| {
                *out = kernels.fit_rotation(&from, &to, 1.0).unwrap().rotation
            })
        }),
        smoothing("smooth_by_9", AverageMethod::Eigenvector, 9),
        smoothing("smooth_by_101", AverageMethod::Eigenvector, 101),
        smoothing("smooth_by_median_of_9", AverageMethod::Median, 9),
        Row::new("to_euler_track", &[], |kernels, _, count| {
            let track = clustered(count, 0);
            work(Stored::new(Layout::Packed, vectors(count, 0)), move |out| {
                kernels.to_euler_track(out.output(), &track, EulerOrder::Zyx, Frame::Body).unwrap()
            })
        }),
    ]
}

/// A plain loop in `f64`, and nalgebra's SVD in the precision that a nearly straight set needs.
#[cfg(feature = "peers")]
pub mod peers {
    use super::{MARKERS, clusters, gyroscope};
    use crate::work::{Race, Results, work};
    use glam::{DQuat, DVec3};
    use nalgebra::{Matrix3, Rotation3, UnitQuaternion, Vector3};
    use quatkern::Vec3;
    use std::hint::black_box;

    struct Packed<const N: usize>(Vec<[f32; N]>);

    impl<const N: usize> Results for Packed<N> {
        fn elements(&self) -> Vec<Vec<f32>> {
            self.0.iter().map(|element| element.to_vec()).collect()
        }
    }

    #[inline(always)]
    fn wide(points: &[Vec3; MARKERS]) -> [Vector3<f64>; MARKERS] {
        points.map(|point| Vector3::from(point.to_array()).cast())
    }

    #[inline(always)]
    fn by_svd(from: [Vector3<f64>; MARKERS], to: [Vector3<f64>; MARKERS]) -> UnitQuaternion<f64> {
        let products: Matrix3<f64> = (0..MARKERS).map(|i| to[i] * from[i].transpose()).sum();
        let svd = products.svd(true, true);
        let (mut u, v_t) = (svd.u.unwrap(), svd.v_t.unwrap());
        if u.determinant() * v_t.determinant() < 0.0 {
            u.column_mut(2).neg_mut();
        }
        Rotation3::from_matrix_unchecked(u * v_t).into()
    }

    pub fn run(race: &mut Race, count: usize) {
        // In doubles it needs no normalising, which would only slow it.
        race.case("integrate_track", "glam", count, &|count| {
            let (velocities, durations) = gyroscope(count);
            work(Packed(vec![[0.0; 4]; count]), move |out| {
                let mut q = DQuat::IDENTITY;
                for ((out, &velocity), &duration) in
                    out.0.iter_mut().zip(black_box(&velocities)).zip(&durations)
                {
                    q *= DQuat::from_scaled_axis(DVec3::from(velocity) * duration);
                    *out = q.as_quat().to_array();
                }
            })
        });
        race.case("rotation_fits_of_8", "nalgebra", count, &|count| {
            let sides = clusters(count);
            work(Packed(vec![[0.0; 4]; count]), move |out| {
                let [from, to] = black_box(&sides).each_ref().map(|side| side.as_chunks().0);
                for (set, out) in out.0.iter_mut().enumerate() {
                    *out = by_svd(wide(&from[set]), wide(&to[set])).coords.cast().into();
                }
            })
        });
        race.case("rigid_fits_of_8", "nalgebra", count, &|count| {
            let (sides, mut rotations) = (clusters(count), vec![[0.0f32; 4]; count]);
            work(Packed(vec![[0.0; 3]; count]), move |out| {
                let [from, to] = black_box(&sides).each_ref().map(|side| side.as_chunks().0);
                for (set, out) in out.0.iter_mut().enumerate() {
                    let (from, to) = (wide(&from[set]), wide(&to[set]));
                    let [a, b] =
                        [from, to].map(|side| side.iter().sum::<Vector3<f64>>() / MARKERS as f64);
                    let rotation = by_svd(from.map(|point| point - a), to.map(|point| point - b));
                    rotations[set] = rotation.coords.cast().into();
                    *out = (b - rotation * a).cast().into();
                }
                black_box(&rotations);
            })
        });
    }
}
