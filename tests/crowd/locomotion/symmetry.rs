//! Symmetric examples get symmetric weights, in any order.

use super::weights::{Mix, mixes, seventeen_directions, space_of};
use crate::fixtures::*;
use glam::{DVec2, Vec2};
use std::f64::consts::TAU;

type Set = Vec<[f32; 2]>;

fn grid(xs: &[f32], ys: &[f32]) -> Set {
    xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])).collect()
}

fn ring(count: u32) -> Set {
    let at = |i| DVec2::from_angle(f64::from(i) * TAU / f64::from(count)).perp().as_vec2().into();
    (0..count).map(at).collect()
}

/// Sets that are symmetric in x, but none of whose Delaunay triangulations is.
pub fn cells_across_the_axis() -> [Set; 3] {
    [
        [grid(&[-1.0, 1.0], &[-1.0, 1.0]), grid(&[0.0], &[-5.0, 5.0])].concat(),
        [grid(&[-1.0, 1.0], &[0.0, 1.0, 2.0, 3.0]), grid(&[0.0], &[-2.0, 6.0])].concat(),
        [grid(&[-1.0, 1.0], &[3.0, 4.0]), vec![[0.0, 0.0]]].concat(),
    ]
}

fn weight_of(mix: &Mix, example: usize) -> f64 {
    mix.iter().filter(|slot| slot.clip as usize == example).map(|slot| f64::from(slot.weight)).sum()
}

/// Mirrored queries give mirrored examples the same weights, and so does another order.
fn assert_symmetric(set: &Set, normal: Vec2, random: &mut Random) {
    let image = |at: [f32; 2]| Vec2::from(at).reflect(normal).to_array();
    let nearest = |set: &Set, at: [f32; 2]| {
        let distance = |own: usize| Vec2::from(set[own]).distance(at.into());
        (0..set.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap()
    };
    let mut shuffled = set.clone();
    (1..set.len()).for_each(|last| shuffled.swap(last, random.below(last + 1)));
    let query = |_| {
        let [a, b, c] = [(); 3].map(|()| Vec2::from(set[random.below(set.len())]));
        let [s, t] = [(); 2].map(|()| random.uniform(0.0, 1.0) as f32);
        a.lerp(b, s).lerp(c, t).to_array()
    };
    let queries: Set = (0..100).map(query).collect();
    let images: Set = queries.iter().copied().map(image).collect();
    let [given, mirrored, reordered] = [(set, &queries), (set, &images), (&shuffled, &queries)]
        .map(|(set, queries)| mixes(Kernels::fastest(), &space_of(set), queries.as_flattened()));
    for (example, &at) in set.iter().enumerate() {
        let (partner, moved) = (nearest(set, image(at)), nearest(&shuffled, at));
        for (index, query) in queries.iter().enumerate() {
            let weight = weight_of(&given[index], example);
            assert_within(
                (weight - weight_of(&mirrored[index], partner)).abs(),
                1e-4,
                (set, query),
            );
            assert_within((weight - weight_of(&reordered[index], moved)).abs(), 1e-4, (set, query));
        }
    }
}

#[test]
fn grids_and_rings_are_symmetric_in_each_of_their_mirrors() {
    let (random, three) = (&mut Random(7), [-1.0, 0.0, 1.0]);
    let five = [-2.0, -1.0, 0.0, 1.0, 2.0];
    for set in [grid(&three, &three), grid(&five, &five), seventeen_directions()] {
        for normal in [Vec2::X, Vec2::Y, Vec2::ONE.normalize()] {
            assert_symmetric(&set, normal, random);
        }
    }
    for set in [ring(4), ring(8), ring(16), grid(&five, &three)] {
        assert_symmetric(&set, Vec2::X, random);
        assert_symmetric(&set, Vec2::Y, random);
    }
}

#[test]
fn turns_by_speeds_are_symmetric_whichever_way_they_lie() {
    let random = &mut Random(8);
    let sets = [
        grid(&[-1.0, 0.0, 1.0], &[0.0, 1.0, 2.0]),
        grid(&[-1.5, 0.0, 1.5], &[0.0, 1.2, 2.62]),
        grid(&[-90.0, -45.0, 0.0, 45.0, 90.0], &[0.0, 1.2, 2.62, 4.0]),
        grid(&[-1.0, 0.0, 1.0], &[1.0, 3.0]),
    ];
    for set in sets.into_iter().chain(cells_across_the_axis()) {
        let is_thin = set[0][0] < -10.0;
        for normal in
            [Vec2::X, Vec2::Y, Vec2::from_angle(0.4)].into_iter().take(3 - usize::from(is_thin))
        {
            let turned = set.iter().map(|&at| normal.rotate(at.into()).to_array()).collect();
            assert_symmetric(&turned, normal, random);
        }
    }
    for count in [5, 6, 7] {
        assert_symmetric(&ring(count), Vec2::X, random);
    }
}

/// With an example on the axis at each end, symmetric triangles always exist.
#[test]
fn any_symmetric_part_of_a_lattice_is_symmetric() {
    let random = &mut Random(9);
    for _ in 0..40 {
        let mut set = vec![[0.0, -1.0], [0.0, 7.0]];
        for [x, y] in grid(&[0.0, 1.0, 2.0, 3.0], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]) {
            if random.below(if x == 0.0 { 6 } else { 2 }) == 0 {
                set.extend([[x, y], [-x, y]].into_iter().take(if x == 0.0 { 1 } else { 2 }));
            }
        }
        assert_symmetric(&set, Vec2::X, random);
    }
}
