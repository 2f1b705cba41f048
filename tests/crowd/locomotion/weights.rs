use crate::fixtures::*;
use crate::support::{allocations, long_run};
use glam::DVec2;
use quatkern::locomotion::*;
use std::f64::consts::TAU;

pub type Mix = [MixedClip; 3];

pub fn space_of(points: &[[f32; 2]]) -> ClipSpace {
    ClipSpace::new(Grid::new(points.as_flattened(), 2).unwrap(), None).unwrap()
}

pub fn mixes(kernels: Kernels, space: &ClipSpace, queries: &[f32]) -> Vec<Mix> {
    let queries = Grid::new(queries, space.dimension_count()).unwrap();
    let mut out = vec![Mix::default(); queries.rows().unwrap()];
    let call = || kernels.locomotion_weights(&mut out, space, queries).unwrap();
    assert_eq!(allocations::during(call), 0);
    out
}

fn playing(mix: &Mix) -> Vec<(u32, f32)> {
    mix.iter().filter(|slot| slot.weight != 0.0).map(|slot| (slot.clip, slot.weight)).collect()
}

fn point(at: [f32; 2]) -> DVec2 {
    glam::Vec2::from(at).as_dvec2()
}

/// The nearest point of the convex hull. It is on the way between two examples, unless none of
/// them lies beyond it.
fn nearest_in_hull(points: &[DVec2], query: DVec2) -> DVec2 {
    let on_way = |a: DVec2, b: DVec2| {
        if a == b {
            a
        } else {
            a.lerp(b, ((query - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
        }
    };
    let all = points.iter().flat_map(|&a| points.iter().map(move |&b| on_way(a, b)));
    let nearest = all.min_by(|a, b| a.distance(query).total_cmp(&b.distance(query))).unwrap();
    let outwards = (query - nearest).normalize_or_zero();
    let beyond = |&p: &DVec2| (p - nearest).dot(outwards) > 1e-7 * p.distance(nearest);
    if points.iter().any(beyond) { query } else { nearest }
}

pub fn seventeen_directions() -> Vec<[f32; 2]> {
    let ring =
        |speed: f64| (0..8).map(move |i| DVec2::from_angle(f64::from(i) * TAU / 8.0) * speed);
    [DVec2::ZERO]
        .into_iter()
        .chain(ring(1.2))
        .chain(ring(2.62))
        .map(|p| p.as_vec2().into())
        .collect()
}

fn example_sets(random: &mut Random) -> Vec<Vec<[f32; 2]>> {
    let mut sets = vec![seventeen_directions(), vec![[3.0, 4.0]], vec![[0.0; 2]; 3]];
    for round in 0..long_run(60) {
        let (count, size) = (2 + random.below(14), random.magnitude(1e-20, 1e20));
        let turn = DVec2::from_angle(if round % 4 == 0 { 0.0 } else { random.uniform(0.0, TAU) });
        let thickness = random.magnitude(1e-4, 1.0);
        let place = |i: usize| {
            let own = match round % 3 {
                0 => DVec2::new((i % 4) as f64, (i / 4) as f64),
                1 => DVec2::new(random.normal(), random.normal() * thickness),
                _ => DVec2::X * (i * 7 % 11) as f64,
            };
            (turn.rotate(own) * size).as_vec2().to_array()
        };
        sets.push((0..count).map(place).collect());
    }
    sets.extend(super::symmetry::cells_across_the_axis());
    sets
}

#[test]
fn weights_reproduce_the_query_or_the_nearest_point_of_the_boundary() {
    let random = &mut Random(1);
    for set in example_sets(random) {
        let (space, points) = (space_of(&set), set.iter().copied().map(point).collect::<Vec<_>>());
        let distances = points.iter().flat_map(|a| points.iter().map(|b| a.distance(*b)));
        let extent = distances.fold(0.0, f64::max);
        let query = |index: usize| {
            let [a, b, c] = [(); 3].map(|()| points[random.below(points.len())]);
            let between = a.lerp(b, random.uniform(0.0, 1.0));
            let aside = DVec2::from_angle(random.uniform(0.0, TAU)) * extent.max(1e-20);
            let at = match index % 3 {
                0 => between,
                1 => between.lerp(c, random.uniform(0.0, 1.0)),
                _ => between + aside * random.magnitude(1e-6, 3.0),
            };
            at.as_vec2().to_array()
        };
        let queries: Vec<_> = (0..75).map(query).collect();
        let all = every_backend().map(|kernels| mixes(kernels, &space, queries.as_flattened()));
        assert!(all.iter().all(|own| own == &all[0]));
        for (mix, &query) in all[0].iter().zip(&queries) {
            let weights = mix.map(|slot| f64::from(slot.weight));
            assert!(weights.is_sorted_by(|a, b| a >= b) && weights[2] >= 0.0, "{mix:?}");
            assert!(playing(mix).len() <= space.slot_count());
            assert_within((weights.iter().sum::<f64>() - 1.0).abs(), 3e-7, mix);
            let wanted = nearest_in_hull(&points, point(query));
            let offsets = (0..3).map(|i| (points[mix[i].clip as usize] - wanted) * weights[i]);
            assert_within(offsets.sum::<DVec2>().length(), 2e-6 * extent, (&set, query, mix));
        }
    }
}

#[test]
fn the_sides_of_thin_triangles_are_reproduced() {
    let turn = DVec2::from_angle(0.43);
    let set = [[-1.0, 0.0], [1.0, 0.0], [0.1, 3e-4], [-0.2, 6e-4]]
        .map(|at| turn.rotate(at.into()).as_vec2().to_array());
    let (space, points) = (space_of(&set), set.map(point));
    let along = |i: usize| points[2].lerp(points[i % 4], i as f64 / 200.0).as_vec2().to_array();
    let queries: Vec<_> = (0..200).map(along).collect();
    for (mix, &query) in
        mixes(Kernels::fastest(), &space, queries.as_flattened()).iter().zip(&queries)
    {
        let mean: DVec2 =
            mix.iter().map(|slot| points[slot.clip as usize] * f64::from(slot.weight)).sum();
        assert_within(mean.distance(point(query)), 4e-6, mix);
    }
}

#[test]
fn an_example_plays_alone_and_the_first_of_duplicates_counts() {
    for set in example_sets(&mut Random(2)) {
        let all = mixes(Kernels::fastest(), &space_of(&set), set.as_flattened());
        for (mix, at) in all.iter().zip(&set) {
            let first = set.iter().position(|other| other == at).unwrap() as u32;
            assert!(mix[0].clip == first && mix[0].weight > 0.998, "{set:?} {mix:?}");
        }
    }
    let set = seventeen_directions();
    for (index, mix) in
        mixes(Kernels::fastest(), &space_of(&set), set.as_flattened()).iter().enumerate()
    {
        assert_eq!(playing(mix), [(index as u32, 1.0)]);
    }
}

#[test]
fn speeds_blend_their_neighbours_and_clamp() {
    let speeds = Grid::new(&[2.62f32, 0.0, 1.2], 1).unwrap();
    let space = ClipSpace::new(speeds, Some((&[30u8, 10, 20]).into())).unwrap();
    let all = mixes(Kernels::fastest(), &space, &[4.0, -1.0, 0.3, f32::MAX, f32::MIN, 1.2, 1e-45]);
    let (idle, walk, run) = (vec![(10, 1.0)], vec![(20, 1.0)], vec![(30, 1.0)]);
    let wanted = [&run, &idle, &vec![(10, 0.75), (20, 0.25)], &run, &idle, &walk, &idle];
    assert_eq!(all.iter().map(playing).collect::<Vec<_>>(), wanted.map(Vec::clone));
}

#[test]
fn far_queries_keep_their_direction_and_bad_ones_stay_apart() {
    let space = space_of(&seventeen_directions());
    for kernels in every_backend() {
        let queries =
            [[0.0, 3e38], [f32::NAN, 0.0], [-1e30, -1e30], [0.0, f32::INFINITY], [1.2, 0.0]];
        let all = mixes(kernels, &space, queries.as_flattened());
        assert_eq!([0, 2, 4].map(|i| playing(&all[i])), [11, 14, 1].map(|clip| vec![(clip, 1.0)]));
        assert!([1, 3].iter().all(|&i| all[i][0].weight.is_nan() && all[i][0].clip < 17));
    }
}

#[test]
fn queries_may_be_doubles_columns_or_one_for_all() {
    let (kernels, space) = (Kernels::fastest(), space_of(&seventeen_directions()));
    let wanted = mixes(kernels, &space, &[0.5, 2.0, -1.0, 0.25]);
    let mut out = [[MixedClip { time: 7.0, weight: 1.0, ..Default::default() }; 5]; 2];
    let columns = Grid::new(&[0.5f64, -1.0, 2.0, 0.25], 2).unwrap().transposed().unwrap();
    for (queries, rows) in [(columns, [0, 1]), (Grid::shared(&[0.5f32, 2.0]), [0, 0])] {
        kernels.locomotion_weights(&mut out, &space, queries).unwrap();
        for (mix, row) in out.iter().zip(rows) {
            assert_eq!(playing(mix.first_chunk().unwrap()), playing(&wanted[row]));
            assert!(mix[3..].iter().all(|slot| slot.weight == 0.0 && slot.time == 7.0));
        }
    }
}

#[test]
fn faults_are_named() {
    let new = |numbers: &[f32], columns| ClipSpace::new(Grid::new(numbers, columns).unwrap(), None);
    assert_fails(new(&[], 1), ErrorKind::Empty, None);
    assert_fails(new(&[0.0; 3], 3), ErrorKind::TooLarge, None);
    assert_fails(new(&[0.0; 1025], 1), ErrorKind::TooLarge, None);
    assert_fails(new(&[0.0, 0.0, 1.0, f32::NAN], 2), ErrorKind::NonFinite, Some(1));
    let (kernels, space) = (Kernels::fastest(), space_of(&seventeen_directions()));
    let result =
        kernels.locomotion_weights(&mut [[MixedClip::default(); 2]], &space, Grid::shared(&0.0));
    assert_fails(result, ErrorKind::OutputTooSmall, Some(3));
    let result = kernels.locomotion_weights(&mut [Mix::default()], &space, Grid::shared(&[0.0f32]));
    assert_fails(result, ErrorKind::LengthMismatch, None);
}
