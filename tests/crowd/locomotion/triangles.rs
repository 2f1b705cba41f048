//! The triangles of a clip space, as its mixes show them.

use super::weights::{mixes, seventeen_directions, space_of};
use crate::fixtures::*;
use crate::support::allocations;
use glam::{DVec2, Vec2};
use quatkern::locomotion::ClipSpace;

/// Sets on which a sweep starts with long slivers: scattered points, a parabola, and grids whose
/// columns are straight only to within rounding.
fn awkward_sets(random: &mut Random) -> Vec<Vec<Vec2>> {
    let scattered = (0..1024).map(|_| DVec2::new(random.normal(), random.normal())).collect();
    let parabola = (0..300).map(|i| f64::from(i) / 300.0).map(|x| DVec2::new(x, x * x)).collect();
    let mut sets: Vec<Vec<DVec2>> = vec![scattered, parabola];
    for jitter in [0.0, 1e-30, 1e-7, 1e-5, 1e-3] {
        for turn in [0.0, 1e-7, 0.4].map(DVec2::from_angle) {
            let place = |i: i32| {
                let noise = DVec2::new(random.normal(), random.normal()) * jitter;
                turn.rotate(DVec2::new((i % 12).into(), (i / 12).into())) + noise
            };
            sets.push((0..120).map(place).collect());
        }
    }
    sets.iter().map(|set| set.iter().map(|at| at.as_vec2()).collect()).collect()
}

fn circumcentre([a, b, c]: [DVec2; 3]) -> DVec2 {
    let (b, c) = (b - a, c - a);
    a + (c * b.length_squared() - b * c.length_squared()).perp() / (2.0 * c.perp_dot(b))
}

#[test]
fn triangles_cover_the_hull_and_their_circles_hold_no_example() {
    let random = &mut Random(3);
    for set in awkward_sets(random) {
        let space = space_of(&set.iter().map(Vec2::to_array).collect::<Vec<_>>());
        let inside = |_| {
            let [a, b, c] = [(); 3].map(|()| set[random.below(set.len())]);
            (0.41 * a + 0.36 * b + 0.23 * c).to_array()
        };
        let queries: Vec<_> = (0..400).map(inside).collect();
        let mut triangles = 0;
        for (mix, query) in
            mixes(Kernels::fastest(), &space, queries.as_flattened()).iter().zip(queries)
        {
            let corners = mix.map(|slot| set[slot.clip as usize].as_dvec2());
            let mean: DVec2 = (0..3).map(|i| corners[i] * f64::from(mix[i].weight)).sum();
            assert_within(mean.distance(Vec2::from(query).as_dvec2()), 2e-4, mix);
            if mix[2].weight > 1e-3 {
                let centre = circumcentre(corners);
                let nearest =
                    set.iter().map(|at| at.as_dvec2().distance(centre)).fold(f64::MAX, f64::min);
                assert_within(1.0 - nearest / corners[0].distance(centre), 3e-4, corners);
                triangles += 1;
            }
        }
        assert!(triangles > 300, "{triangles}");
    }
}

#[test]
fn every_allocation_of_a_space_may_fail() {
    for set in [seventeen_directions()].into_iter().chain(super::symmetry::cells_across_the_axis())
    {
        let space = allocations::fail_each(0, ErrorKind::OutOfMemory, || {
            ClipSpace::new(Grid::new(set.as_flattened(), 2).unwrap(), None)
                .map_err(|error| error.kind())
        });
        assert_eq!(space.slot_count(), 3);
    }
}
