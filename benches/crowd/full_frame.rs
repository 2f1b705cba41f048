//! A game's frame from cooked clips on a rig like Mixamo's, whose armature has a scale of 0.01.
//! Each case adds one thing to a blend of two clips, and the last adds them all.

use crate::cooked::cook;
use crate::scene::{Character, Scene, advance};
use crate::support::Bench;
use crate::transitions::Switch;
use quatkern::clip::{Clip, ClipOptions, Indices, Playback, RootMotion};
use quatkern::crowd::{AnimateOptions, Layer, LayerMode, Outputs, scratch_size};
use quatkern::skeleton::{Poses, Transform};
use quatkern::skin::Skin;
use quatkern::{Backend, Ends, Grid, GridMut, Kernels, Mat4, Vec3, field};
use std::hint::black_box;

const CHARACTERS: usize = 1000;
const CHEST: usize = 4;

#[derive(Clone, Copy, Default)]
struct Extras {
    /// A third clip on the upper body.
    upper_body: Option<LayerMode>,
    transitions: bool,
    root_motion: bool,
    /// Skinning matrices in place of model matrices.
    palettes: bool,
}

fn travelling_clips(scene: &Scene) -> Vec<Clip> {
    let (skeleton, mut options) = (scene.skeleton(), ClipOptions::from(Ends::Loop));
    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    (options.root_joint, options.skeleton) = (1, Some(&skeleton));
    let clips = scene.clips.iter().map(|frames| {
        let poses = Poses::new(&frames.transforms, scene.parents.len()).expect("whole rows");
        Clip::from_frames(poses, frames.rate, &options).expect("a valid clip")
    });
    let mut clips: Vec<_> = clips.collect();
    cook(&mut clips, scene);
    clips
}

fn upper_body_mask(parents: &[Option<usize>]) -> Vec<f32> {
    let mut mask = vec![0.0; parents.len()];
    for (joint, parent) in parents.iter().enumerate() {
        mask[joint] = if joint == CHEST { 1.0 } else { parent.map_or(0.0, |parent| mask[parent]) };
    }
    mask
}

fn frame(kernels: Kernels, extras: Extras) -> impl FnMut() {
    let scene = Scene::under_an_armature();
    let (skeleton, joints) = (scene.skeleton(), scene.parents.len());
    let (clips, mask) = (travelling_clips(&scene), upper_body_mask(&scene.parents));
    let switch = Switch::with_shared_bones(&scene, CHARACTERS);
    let (states, mut characters) = (switch.states(), scene.characters(CHARACTERS));
    let inverse_binds = vec![Mat4::IDENTITY; joints];
    let (mut before, mut steps) = (vec![0.0; CHARACTERS], vec![Transform::IDENTITY; CHARACTERS]);
    let mut matrices = vec![Mat4::ZERO; CHARACTERS * joints];
    let mut scratch = vec![0; scratch_size(joints, 3)];
    move || {
        advance(&mut characters);
        let first = || Indices::field(&characters, |c| c.first.clip);
        let second = || Indices::field(&characters, |c| c.second.clip);
        let times = || field!(&characters, Character, first.time);
        if extras.root_motion {
            before.iter_mut().zip(&characters).for_each(|(t, c)| *t = c.first.time - 1.0 / 60.0);
            let from = Playback::new(&clips, first(), &before);
            kernels.root_motion(black_box(&mut steps), from, times()).expect("valid clips");
        }
        let layers = [
            Layer::new(Playback::new(&clips, first(), times())).with_weights(field!(
                &characters,
                Character,
                first.weight
            )),
            Layer::new(Playback::new(
                &clips,
                second(),
                field!(&characters, Character, second.time),
            ))
            .with_weights(field!(&characters, Character, second.weight)),
            Layer::new(Playback::new(&clips, second(), times()))
                .with_mode(extras.upper_body.unwrap_or(LayerMode::Blend))
                .with_mask(&mask),
        ];
        let layers = &layers[..2 + usize::from(extras.upper_body.is_some())];
        let (mut out, mut options) = (Outputs::default(), AnimateOptions::default());
        options.transitions = extras.transitions.then(|| switch.transitions(&states));
        let grid = GridMut::<Mat4>::new(black_box(&mut matrices), joints).expect("whole rows");
        if extras.palettes {
            options.skin = Some(Skin::new(Grid::<Mat4>::shared(&inverse_binds)));
            out.skinning = Some(grid.into());
        } else {
            out.matrices = Some(grid.into());
        }
        kernels.animate(&out, &skeleton, layers, &options, &mut scratch).expect("a valid frame");
    }
}

pub fn compare(bench: &mut Bench) {
    let plain = Extras::default();
    let upper_body = |mode| Extras { upper_body: Some(mode), ..plain };
    let overridden = upper_body(LayerMode::Override);
    let all = Extras { transitions: true, root_motion: true, palettes: true, ..overridden };
    for (name, backend, extras) in [
        ("two_clips", Backend::Fastest, plain),
        ("two_clips_fastest8", Backend::Fastest8, plain),
        ("masked_blend", Backend::Fastest, upper_body(LayerMode::Blend)),
        ("masked_override", Backend::Fastest, overridden),
        ("model_override", Backend::Fastest, upper_body(LayerMode::ModelOverride)),
        ("transitions", Backend::Fastest, Extras { transitions: true, ..plain }),
        ("root_motion", Backend::Fastest, Extras { root_motion: true, ..plain }),
        ("palettes", Backend::Fastest, Extras { palettes: true, ..plain }),
        ("all", Backend::Fastest, all),
    ] {
        bench.case("full_frame", name, CHARACTERS, || frame(Kernels::new(backend), extras));
    }
}
