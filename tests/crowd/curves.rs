//! Float curves, against textbook formulas in `f64`.

use crate::buffers::{Buffer, LAYOUTS};
use crate::fixtures::*;
use crate::support::{allocations, property_config};
use Interpolation::*;
use proptest::prelude::*;
use quatkern::AverageMethod;
use quatkern::ffi::*;

const JOINTS: usize = 3;
const LENGTH: f64 = 2.0;

pub fn still_clip(joints: usize, length: f64, ends: Ends) -> Clip {
    clip_of(&vec![Transform::IDENTITY; 2 * joints], joints, 1.0 / length, &ends.into())
}

pub struct Given {
    first: usize,
    width: usize,
    times: Vec<f64>,
    values: Vec<f32>,
    interpolation: Interpolation,
}

impl Given {
    /// Tracks up to about `curves`, with gaps between them and in no order.
    pub fn random(random: &mut Random, curves: usize) -> Vec<Self> {
        let (mut all, mut first) = (Vec::<Self>::new(), random.below(2));
        while first < curves {
            let (keys, width) = (1 + random.below(6), [1, 1, 2, 7, 50, 150][random.below(6)]);
            let shift = [0.0, 0.0, -0.3, 0.2][random.below(4)];
            let time = |key: usize| {
                let jitter =
                    if key == 0 || key + 1 == keys { 0.0 } else { random.uniform(-0.3, 0.3) };
                shift + LENGTH * (key as f64 + jitter) / (keys - 1).max(1) as f64
            };
            let mut times: Vec<_> = (0..keys).map(time).collect();
            if let Some(last) = all.last().filter(|_| random.below(3) == 0) {
                times.clone_from(&last.times);
            }
            let interpolation = [Step, Linear, CatmullRom, GltfCubic][random.below(4)];
            let count = times.len() * width * if interpolation == GltfCubic { 3 } else { 1 };
            let values = (0..count).map(|_| random.uniform(-1.0, 1.0) as f32).collect();
            all.push(Self { first, width, times, values, interpolation });
            first += width + random.below(2);
        }
        let turn = random.below(all.len().max(1));
        all.rotate_left(turn);
        all
    }

    pub fn track(&self) -> CurveTrack<'_> {
        let values = Grid::new(&self.values, self.width).unwrap();
        CurveTrack::new(self.first, &self.times, values, self.interpolation)
    }

    /// `lap` is the start and the end of a loop.
    fn value(&self, curve: usize, time: f64, lap: Option<[f64; 2]>) -> f64 {
        let (times, last) = (&self.times, self.times.len() - 1);
        let row = |row: usize| f64::from(self.values[row * self.width + curve - self.first]);
        let value =
            |key: usize| row(if self.interpolation == GltfCubic { 3 * key + 1 } else { key });
        let key = times.partition_point(|&key| key <= time).saturating_sub(1);
        if key == last || time <= times[0] || self.interpolation == Step {
            return value(key);
        }
        let span = |key: usize| times[key + 1] - times[key];
        let (t, rate) = ((time - times[key]) / span(key), |k| (value(k + 1) - value(k)) / span(k));
        let loops = lap.is_some_and(|[start, end]| times[0] == start && end - times[last] < 1e-9);
        // That of the parabola through a key and its neighbours, or at an end, of the chord.
        let slope = |key: usize| {
            let (before, after) = ((key + last - 1) % last, key % last);
            match key {
                0 if !loops => rate(0),
                _ if key == last && !loops => rate(before),
                _ => {
                    (rate(before) * span(after) + rate(after) * span(before))
                        / (span(before) + span(after))
                }
            }
        };
        let [leaving, arriving] = match self.interpolation {
            Linear => [rate(key); 2],
            CatmullRom => [slope(key), slope(key + 1)],
            _ => [row(3 * key + 2), row(3 * key + 3)],
        };
        let (u, h) = (1.0 - t, span(key));
        u * u * ((1.0 + 2.0 * t) * value(key) + t * h * leaving)
            + t * t * ((1.0 + 2.0 * u) * value(key + 1) - u * h * arriving)
    }
}

struct Scene {
    clips: Vec<Clip>,
    given: Vec<(Vec<Given>, Ends)>,
}

impl Scene {
    fn random(random: &mut Random, curves: usize) -> Self {
        let kinds = [
            (curves, Ends::Loop),
            (curves, Ends::Clamp),
            (curves / 2, Ends::Loop),
            (0, Ends::Clamp),
        ];
        let given: Vec<_> = kinds.map(|(own, ends)| (Given::random(random, own), ends)).into();
        let clip = |(tracks, ends): &(Vec<Given>, Ends)| {
            let mut clip = still_clip(JOINTS, LENGTH, *ends);
            clip.set_curves(&tracks.iter().map(Given::track).collect::<Vec<_>>()).unwrap();
            let end = tracks.iter().map(|track| track.first + track.width).max();
            assert_eq!(clip.curve_count(), end.unwrap_or(0));
            clip
        };
        Self { clips: given.iter().map(clip).collect(), given }
    }

    fn value(&self, (clip, time): (usize, f64), curve: usize) -> Option<f64> {
        let (tracks, ends) = &self.given[clip];
        // The clip lasts until its last key, and a clamped one rests only where every track does.
        let end = tracks.iter().flat_map(|track| &track.times).fold(LENGTH, |a, &b| a.max(b));
        let lap = (*ends == Ends::Loop).then_some([0.0, end]);
        let time = if lap.is_some() { time.rem_euclid(end) } else { time };
        let track = tracks.iter().find(|t| (t.first..t.first + t.width).contains(&curve))?;
        Some(track.value(curve, time, lap))
    }
}

fn random_cues(random: &mut Random, characters: usize) -> (Vec<usize>, Vec<f64>) {
    let cue =
        |_| (random.below(4), random.uniform(-1.0, 3.0) + [0.0, 0.0, -6.0, 1e6][random.below(4)]);
    (0..characters).map(cue).unzip()
}

/// What `call` writes on each back end, which must not allocate, and whose bits must agree.
fn on_every_backend(
    (rows, curves): (usize, usize),
    call: impl Fn(Kernels, GridMut<'_, f32>) -> quatkern::Result<()>,
) -> [Vec<f32>; 5] {
    let all = every_backend().map(|kernels| {
        let mut out = vec![f32::NAN; rows * curves];
        let grid = GridMut::new(&mut out, curves).unwrap();
        assert_eq!(allocations::during(|| call(kernels, grid).unwrap()), 0);
        out
    });
    assert!(all[2..].iter().all(|own| bits(own) == bits(&all[1])));
    all
}

fn sizes() -> impl Strategy<Value = (usize, usize)> {
    let curves = prop::sample::select(vec![1, 2, 3, 7, 8, 9, 52, 128, 129, 300]);
    (1..150usize, curves).prop_map(|(rows, curves)| (rows.min(1 + 1500 / curves), curves))
}

proptest! {
    #![proptest_config(property_config(48))]

    #[test]
    fn samples_follow_each_kind_of_curve(seed: u64, (rows, curves) in sizes()) {
        let random = &mut Random(seed);
        let (scene, (which, times)) = (Scene::random(random, curves), random_cues(random, rows));
        let playback = Playback::new(&scene.clips, &which, &times);
        for got in on_every_backend((rows, curves), |kernels, out| kernels.sample_curves(out, playback)) {
            for (cell, got) in got.into_iter().enumerate() {
                let (row, curve) = (cell / curves, cell % curves);
                let wanted = scene.value((which[row], times[row]), curve).unwrap_or(0.0);
                assert_within((f64::from(got) - wanted).abs(), 1e-6, (row, curve));
            }
        }
    }

    #[test]
    fn layers_blend_override_and_add(seed: u64, (rows, curves) in sizes()) {
        use LayerMode::*;
        let random = &mut Random(seed);
        let (scene, skeleton) = (Scene::random(random, curves), random_skeleton(random, JOINTS));
        let numbers = |random: &mut Random, count: usize| -> Vec<f32> {
            (0..count).map(|_| [0.0, 1.0, random.uniform(0.1, 1.5) as f32][random.below(3)]).collect()
        };
        let given: Vec<_> = (0..random.below(6))
            .map(|_| {
                let mode = [Blend, Blend, Blend, Override, Additive(Frame::Body)][random.below(5)];
                let mask = Some(numbers(random, JOINTS)).filter(|_| random.below(2) == 0);
                (mode, random_cues(random, rows), numbers(random, rows), mask)
            })
            .collect();
        let mut layers: Vec<_> = given.iter().map(|(mode, (which, times), weights, mask)| {
            let layer = Layer::new(Playback::new(&scene.clips, which, times));
            let layer = mask.as_ref().map_or(layer, |mask| layer.with_mask(mask));
            layer.with_mode(*mode).with_weights(weights)
        }).collect();
        let ragdolls = random_transforms(random, rows * JOINTS);
        layers.push(Layer::new(Poses::new(&ragdolls, JOINTS).unwrap()).with_mode(Override));

        let (slime, threshold) = (random.below(4) == 0, [0.0, 0.8][random.below(2)]);
        let (rest, joints) = (numbers(random, curves), (0..curves).map(|_| random.below(JOINTS)));
        let (joints, defaults): (Vec<_>, _) = (joints.collect(), random.below(3) == 0);
        let mut options = CurveOptions::default();
        options.blend = if slime { AverageMethod::Slime } else { AverageMethod::Flerp }.into();
        options.blend.rest_threshold = threshold;
        if !defaults {
            (options.rest, options.joints) = (Some((&rest).into()), Some((&joints).into()));
        }

        let wanted = |row: usize, curve: usize| {
            let (rest, joint) = if defaults { (0.0, 0) } else { (rest[curve].into(), joints[curve]) };
            let terms = given.iter().map(|(mode, (which, times), weights, mask)| {
                let weight = weights[row] * mask.as_ref().map_or(1.0, |mask| mask[joint]);
                (*mode, scene.value((which[row], times[row]), curve), f64::from(weight))
            });
            let blended = terms.clone().filter(|term| term.0 == Blend);
            let total: f64 = blended.clone().map(|term| term.2).sum();
            let offset: f64 = blended.map(|(_, v, w)| w * (v.unwrap_or(rest) - rest)).sum();
            let divisor = if slime || total == 0.0 { 1.0 } else { total.max(threshold.into()) };
            terms.fold(rest + offset / divisor, |so_far, (mode, value, weight)| match mode {
                Blend => so_far,
                Override => so_far + weight.min(1.0) * (value.unwrap_or(rest) - so_far),
                _ => so_far + weight * value.unwrap_or(0.0),
            })
        };
        let call = |kernels: Kernels, out: GridMut<'_, f32>| kernels.blend_curves(out, &skeleton, &layers, &options);
        for got in on_every_backend((rows, curves), call) {
            for (cell, got) in got.into_iter().enumerate() {
                assert_within((f64::from(got) - wanted(cell / curves, cell % curves)).abs(), 3e-6, cell);
            }
        }
    }
}

#[test]
fn keys_come_back_exactly_and_steps_show_at_their_times() {
    let times: Vec<f32> = (0..=60).map(|key| key as f32 / 30.0).collect();
    let random = &mut Random(1);
    let values: Vec<f32> = times.iter().map(|_| random.magnitude(1e-3, 1e3) as f32).collect();
    let (keys, mut clip) = (Grid::new(&values, 1).unwrap(), still_clip(1, LENGTH, Ends::Clamp));
    let kinds = [Step, Linear, CatmullRom];
    clip.set_curves(&[0, 1, 2].map(|at| CurveTrack::new(at, &times, keys, kinds[at]))).unwrap();
    let (clips, thirtieths): (_, Vec<_>) =
        ([clip], (0..=60).map(|n| f64::from(n) / 30.0).collect());
    let sampled =
        |playback, curves| on_every_backend((61, curves), |k, out| k.sample_curves(out, playback));
    for got in sampled(Playback::new(&clips, 0, &times), 3) {
        assert_eq!(got, values.iter().flat_map(|&value| [value; 3]).collect::<Vec<_>>());
    }
    assert!(sampled(Playback::new(&clips, 0, &thirtieths), 1).iter().all(|got| *got == values));
}

#[test]
fn every_layout_gets_the_same_bits() {
    let random = &mut Random(2);
    for (layout, curves) in LAYOUTS.into_iter().flat_map(|layout| [3, 13, 131].map(|n| (layout, n)))
    {
        let values: Vec<f32> = (0..2 * curves).map(|_| random.normal() as f32).collect();
        let keys = Buffer::with_rows(layout, 1, 2, curves).filled(values.chunks(1));
        let (key_times, times, rows) = ([0.0f32, 2.0], [0.1f32, 0.7, 1.9], 3);
        let mut clips = [still_clip(1, LENGTH, Ends::Loop)];
        let packed = Grid::new(&values, curves).unwrap();
        clips[0].set_curves(&[CurveTrack::new(0, &key_times, packed, Linear)]).unwrap();
        let playback = Playback::new(&clips, 0, &times);
        let [_, wanted, ..] =
            on_every_backend((rows, curves), |k, out| k.sample_curves(out, playback));

        let floats = |values: &[f32]| qk_floats {
            value: values.as_ptr().cast(),
            stride: 4,
            lanes: 1,
            element: QK_F32,
        };
        let track = qk_curve_track {
            size: size_of::<qk_curve_track>() as u32,
            first: 0,
            curve_count: curves as u32,
            interpolation: QK_INTERPOLATION_LINEAR,
            key_count: 2,
            times: floats(&key_times),
            values: (&keys).into(),
        };
        let (rotations, translations) = ([[0.0, 0.0, 0.0, 1.0]; 2], [[0.0; 3]; 2]);
        let rotations = Buffer::with_rows(layout, 4, 2, 1).filled(rotations.iter().map(|q| &q[..]));
        let translations =
            Buffer::with_rows(layout, 3, 2, 1).filled(translations.iter().map(|v| &v[..]));
        let frames = qk_poses {
            rotations: (&rotations).into(),
            translations: (&translations).into(),
            ..Default::default()
        };
        let (out, mut clip, error) = (
            Buffer::with_rows(layout, 1, rows, curves),
            std::ptr::null_mut(),
            std::ptr::null_mut(),
        );
        // SAFETY: each view describes a buffer above, and the clip is destroyed last.
        unsafe {
            assert_eq!(
                qk_clip_create_from_frames(2, 1, &mut clip, frames, 0.5, std::ptr::null(), error),
                QK_OK
            );
            assert_eq!(qk_clip_set_curves(1, clip, &track, error), QK_OK);
            let playback = qk_playback {
                clips: &clip.cast_const(),
                clip_count: 1,
                times: floats(&times),
                ..Default::default()
            };
            assert_eq!(
                qk_sample_curves(QK_REPRODUCIBLE, rows, curves, (&out).into(), playback, error),
                QK_OK
            );
            qk_clip_destroy(clip);
        }
        assert_eq!(bits(&out.values()), bits(&wanted), "{layout:?}");
    }
}

#[test]
fn a_weight_that_is_not_finite_spoils_its_character_alone() {
    let random = &mut Random(3);
    let (scene, skeleton) = (Scene::random(random, 3), random_skeleton(random, JOINTS));
    for mode in [LayerMode::Blend, LayerMode::Override, LayerMode::Additive(Frame::World)] {
        let weights = [0.5, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0];
        let layer = Layer::new(Playback::new(&scene.clips, 0, &[0.3f32; 5]));
        let (layers, options) =
            ([layer.with_weights(&weights).with_mode(mode)], Default::default());
        for got in
            on_every_backend((5, 3), |k, out| k.blend_curves(out, &skeleton, &layers, &options))
        {
            let sound =
                |(cell, value): (usize, &f32)| value.is_finite() == weights[cell / 3].is_finite();
            assert!(got.iter().enumerate().all(sound), "{mode:?} {got:?}");
        }
    }
}

#[test]
fn faults_are_named_and_change_nothing() {
    use ErrorKind::*;
    let mut clip = still_clip(JOINTS, LENGTH, Ends::Loop);
    let track = |first, times: &'static [f32], values: &'static [f32], interpolation| {
        CurveTrack::new(first, times, Grid::new(values, 2).unwrap(), interpolation)
    };
    let sound = track(0, &[0.0, 1.0], &[1.0; 4], Linear);
    clip.set_curves(&[sound]).unwrap();
    for (kind, bad) in [
        (Empty, track(2, &[], &[], Linear)),
        (UnsortedTimes, track(2, &[1.0, 0.0], &[1.0; 4], Linear)),
        (NonFiniteTime, track(2, &[f32::NAN], &[1.0; 2], Step)),
        (NonFinite, track(2, &[0.0], &[1.0, f32::INFINITY], Step)),
        (LengthMismatch, track(2, &[0.0, 1.0], &[1.0; 4], GltfCubic)),
        (InvalidOption, track(2, &[0.0, 1.0], &[1.0; 4], Squad)),
        (InvalidOption, track(1, &[0.0, 1.0], &[1.0; 4], Linear)),
        (TooLarge, track(usize::MAX, &[0.0], &[1.0; 2], Linear)),
    ] {
        assert_fails(clip.set_curves(&[sound, bad]), kind, Some(1));
        assert_eq!(clip.curve_count(), 2);
    }

    let (skeleton, clips, mut values) =
        (random_skeleton(&mut Random(4), JOINTS), [clip], [7.0f32; 4]);
    let (kernels, out) = (Kernels::fastest(), GridMut::new(&mut values, 2).unwrap());
    assert_fails(
        kernels.sample_curves(out, Playback::new(&clips, &[0u8, 1], &[0.0f32; 2])),
        ClipOutOfRange,
        Some(1),
    );
    assert_fails(
        kernels.sample_curves(out, Playback::new(&clips, 0, &[0.0, f32::NAN])),
        NonFiniteTime,
        Some(1),
    );
    let (layers, mut options) =
        ([Layer::new(Playback::new(&clips, 0, &[0.0f32; 2]))], CurveOptions::default());
    options.joints = Some((&[0, JOINTS]).into());
    assert_fails(kernels.blend_curves(out, &skeleton, &layers, &options), IndexOutOfRange, Some(1));
    (options.joints, options.rest) = (None, Some((&[0.0f32; 3]).into()));
    assert_fails(kernels.blend_curves(out, &skeleton, &layers, &options), LengthMismatch, None);
    assert_eq!(values, [7.0; 4]);
}

#[test]
fn building_fails_cleanly_without_memory() {
    let (given, mut clip) = (Given::random(&mut Random(5), 200), still_clip(1, LENGTH, Ends::Loop));
    let tracks: Vec<_> = given.iter().map(Given::track).collect();
    allocations::fail_each(0, ErrorKind::OutOfMemory, || {
        clip.set_curves(&tracks).map_err(|e| e.kind())
    });
    let markers: Vec<_> = (0..500).map(|id| Marker::new(f64::from(id % 7) / 4.0, id)).collect();
    allocations::fail_each(0, ErrorKind::OutOfMemory, || {
        clip.set_markers(&markers).map_err(|e| e.kind())
    });
    assert!(clip.curve_count() >= 199 && clip.marker_count() == 500);
    clip.set_curves(&[]).and(clip.set_markers(&[])).unwrap();
    assert_eq!((clip.curve_count(), clip.marker_count()), (0, 0));
}
