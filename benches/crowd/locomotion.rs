//! Locomotion weights against a search of the same triangles in glam, and the calls that follow.

use crate::cooked::cook;
use crate::scene::Scene;
use crate::support::Bench;
use crate::support::random::Random;
use glam::Vec2;
use quatkern::clip::{Clip, ClipOptions, Marker, RootMotion};
use quatkern::locomotion::{ClipSpace, Cycles, MixedClip};
use quatkern::skeleton::{Poses, Transform};
use quatkern::{Ends, Grid, Kernels, Vec3};
use std::f32::consts::TAU;
use std::hint::black_box;

type Mix = [MixedClip; 3];

/// Standing, and eight directions at a walk and at a run.
fn examples() -> Vec<Vec2> {
    let ring = |speed: f32| (0..8).map(move |i| Vec2::from_angle(i as f32 * TAU / 8.0) * speed);
    [Vec2::ZERO].into_iter().chain(ring(1.2)).chain(ring(2.62)).collect()
}

/// It stops at the first triangle that holds the query, and neither sorts nor normalises.
struct Peer {
    /// With the first corner, and what takes an offset from it to the weights of the others.
    triangles: Vec<([u32; 3], Vec2, glam::Mat2)>,
    /// With the start, the way to the end, and that over its squared length.
    edges: Vec<([u32; 3], [Vec2; 3])>,
}

impl Peer {
    fn new(at: &[Vec2]) -> Self {
        let sectors = (0..8).map(|i| (1 + i, 1 + (i + 1) % 8));
        let triangle = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|corner| at[corner as usize]);
            (corners, a, glam::Mat2::from_cols(b - a, c - a).inverse())
        };
        let edge = |(a, b): (u32, u32)| {
            let (start, way) = (at[a as usize + 8], at[b as usize + 8] - at[a as usize + 8]);
            ([a + 8, b + 8, 0], [start, way, way / way.length_squared()])
        };
        let corners =
            sectors.clone().flat_map(|(a, b)| [[0, a, b], [a, a + 8, b + 8], [a, b + 8, b]]);
        Self { triangles: corners.map(triangle).collect(), edges: sectors.map(edge).collect() }
    }

    #[inline(always)]
    fn find(&self, query: Vec2) -> ([u32; 3], [f32; 3]) {
        for &(corners, origin, inverse) in &self.triangles {
            let shares = inverse * (query - origin);
            let rest = 1.0 - shares.x - shares.y;
            if shares.min_element().min(rest) >= -1e-6 {
                return (corners, [rest, shares.x, shares.y]);
            }
        }
        let mut best = (f32::INFINITY, [0; 3], 0.0);
        for &(corners, [start, way, along]) in &self.edges {
            let share = (query - start).dot(along).clamp(0.0, 1.0);
            let miss = (start + way * share).distance_squared(query);
            if miss < best.0 {
                best = (miss, corners, share);
            }
        }
        (best.1, [1.0 - best.2, best.2, 0.0])
    }

    fn weigh(&self, mixes: &mut [Mix], queries: &[[f32; 2]]) {
        for (mix, &query) in mixes.iter_mut().zip(queries) {
            let (clips, weights) = self.find(query.into());
            (0..3)
                .for_each(|slot| (mix[slot].clip, mix[slot].weight) = (clips[slot], weights[slot]));
        }
    }
}

fn clips(count: usize) -> Vec<Clip> {
    let (scene, mut options) = (Scene::generated_31(), ClipOptions::from(Ends::Loop));
    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    let clip = |index: usize| {
        let frames =
            Poses::new(&scene.clips[index % 8].transforms[..31 * 31], 31).expect("whole rows");
        let mut clip = Clip::from_frames(frames, 30.0 + index as f64, &options).expect("a clip");
        clip.set_markers(&[Marker::new(0.1, 0), Marker::new(0.4, 1)]).expect("markers within it");
        clip
    };
    (0..count).map(clip).collect()
}

pub fn compare(bench: &mut Bench) {
    let (kernels, at, mut random) = (Kernels::fastest(), examples(), Random(5));
    let numbers: Vec<f32> = at.iter().flat_map(Vec2::to_array).collect();
    let space = ClipSpace::new(Grid::new(&numbers, 2).expect("pairs"), None).expect("examples");
    // Each call takes the next queries, so that no branch predictor learns them.
    let velocity = |_| {
        (Vec2::from_angle(random.uniform(0.0, 7.0) as f32) * random.uniform(0.0, 3.0) as f32).into()
    };
    let (queries, peer): (Vec<[f32; 2]>, _) = ((0..32_000).map(velocity).collect(), Peer::new(&at));
    let weigh = |mixes: &mut [Mix], queries: &[[f32; 2]]| {
        let queries = Grid::new(queries.as_flattened(), 2).expect("pairs");
        kernels.locomotion_weights(mixes, &space, queries).expect("three slots");
    };
    let [mut ours, mut theirs] = [(); 2].map(|()| vec![Mix::default(); 1000]);
    weigh(&mut ours, &queries[..1000]);
    peer.weigh(&mut theirs, &queries);
    let mean =
        |mix: &Mix| mix.iter().map(|slot| at[slot.clip as usize] * slot.weight).sum::<Vec2>();
    let agree = |(a, b)| mean(a).distance(mean(b)) < 1e-3;
    assert!(ours.iter().zip(&theirs).all(agree), "both sides must do the same work");

    for characters in [1, 1000] {
        let start = || (ours[..characters].to_vec(), queries.chunks(characters).cycle());
        bench.case("locomotion_weights", "glam", characters, || {
            let ((mut mixes, mut batches), peer) = (start(), &peer);
            move || peer.weigh(black_box(&mut mixes), batches.next().expect("a cycle"))
        });
        bench.case("locomotion_weights", "fastest", characters, || {
            let (mut mixes, mut batches) = start();
            move || weigh(black_box(&mut mixes), batches.next().expect("a cycle"))
        });
        let playing = || {
            let (clips, mut mixes) = (clips(at.len()), start().0);
            let cycles = Cycles::new(&clips, &[0, 1]).expect("whole cycles");
            let mut phases: Vec<f32> = (0..characters).map(|i| i as f32 * 0.618).collect();
            kernels.advance_phases(&mut phases, &mut mixes, &cycles, 1.0 / 60.0).expect("loops");
            (clips, cycles, phases, mixes)
        };
        bench.case("advance_phases", "fastest", characters, || {
            let (_, cycles, mut phases, mut mixes) = playing();
            move || {
                kernels
                    .advance_phases(&mut phases, black_box(&mut mixes), &cycles, 1.0 / 60.0)
                    .expect("loops")
            }
        });
        for name in ["fastest", "cooked"] {
            bench.case("blend_root_motion", name, characters, || {
                let ((mut clips, .., mixes), mut steps) =
                    (playing(), vec![Transform::IDENTITY; characters]);
                if name == "cooked" {
                    cook(&mut clips, &Scene::generated_31());
                }
                move || {
                    kernels.blend_root_motion(black_box(&mut steps), &clips, &mixes).expect("clips")
                }
            });
        }
    }
}
