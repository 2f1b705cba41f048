//! Each character samples two clips, blends them and produces model matrices.

use crate::scene::{Character, Frames, Scene, advance};
use crate::support::{Bench, backends};
use glam::{Affine3A, Mat3A, Quat, Vec3A};
use quatkern::clip::{Clip, Indices, Playback};
use quatkern::crowd::{AnimateOptions, Layer, Outputs, scratch_size};
use quatkern::skeleton::{PoseBuffer, Poses, Skeleton, Transform};
use quatkern::{Ends, GridMut, Kernels, Mat4, field};
use std::hint::black_box;

pub struct Ours {
    kernels: Kernels,
    pub skeleton: Skeleton,
    pub clips: Vec<Clip>,
    options: AnimateOptions<'static>,
    scratch: Vec<u8>,
}

impl Ours {
    pub fn new(kernels: Kernels, scene: &Scene) -> Self {
        let joints = scene.parents.len();
        let clip = |frames: &Frames| {
            Clip::from_frames(
                Poses::new(&frames.transforms, joints)?,
                frames.rate,
                &Ends::Loop.into(),
            )
        };
        let clips = scene.clips.iter().map(|frames| clip(frames).expect("a valid clip")).collect();
        Self {
            kernels,
            skeleton: scene.skeleton(),
            clips,
            options: AnimateOptions::default(),
            scratch: vec![0; scratch_size(joints, 2)],
        }
    }

    fn animate(&mut self, characters: &[Character], out: &Outputs<'_>) {
        let layers = [
            Layer::new(Playback::new(
                &self.clips,
                Indices::field(characters, |c| c.first.clip),
                field!(characters, Character, first.time),
            ))
            .with_weights(field!(characters, Character, first.weight)),
            Layer::new(Playback::new(
                &self.clips,
                Indices::field(characters, |c| c.second.clip),
                field!(characters, Character, second.time),
            ))
            .with_weights(field!(characters, Character, second.weight)),
        ];
        self.kernels
            .animate(out, &self.skeleton, &layers, &self.options, &mut self.scratch)
            .expect("a valid frame");
    }

    pub fn matrices(&mut self, characters: &[Character], out: &mut [Mat4]) {
        let grid = GridMut::<Mat4>::new(out, self.skeleton.joint_count()).expect("whole rows");
        self.animate(characters, &Outputs::matrices(grid));
    }
}

pub fn matrices_from_rust(scene: &Scene, characters: &[Character]) -> Vec<Mat4> {
    let mut out = vec![Mat4::ZERO; characters.len() * scene.parents.len()];
    Ours::new(Kernels::fastest(), scene).matrices(characters, &mut out);
    out
}

/// The keys of one channel. Only the joints up to the last one that changes are stored per frame.
struct Channel {
    moving: usize,
    keys: Vec<Vec3A>,
    still: Vec<Vec3A>,
}

impl Channel {
    fn new(frames: &[Transform], joints: usize, part: fn(&Transform) -> quatkern::Vec3) -> Self {
        let value = |transform: &Transform| Vec3A::from(part(transform).to_array());
        let changes = |joint: usize| {
            frames.chunks(joints).any(|pose| part(&pose[joint]) != part(&frames[joint]))
        };
        let moving = (0..joints).rfind(|&joint| changes(joint)).map_or(0, |joint| joint + 1);
        let keys = frames.chunks(joints).flat_map(|pose| pose[..moving].iter().map(value));
        Self { moving, keys: keys.collect(), still: frames[..joints].iter().map(value).collect() }
    }

    fn sample(&self, frame: usize, t: f32, out: &mut [Vec3A]) {
        let (a, b) = self.keys[frame * self.moving..][..2 * self.moving].split_at(self.moving);
        for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
            *out = a.lerp(*b, t);
        }
        out[self.moving..].copy_from_slice(&self.still[self.moving..]);
    }
}

/// Rotations are unrolled beforehand and nlerped, which is less work than the library's slerp.
struct GlamClip {
    rate: f32,
    segments: usize,
    rotations: Vec<Quat>,
    translations: Channel,
    scales: Channel,
}

struct GlamPose {
    rotations: Vec<Quat>,
    translations: Vec<Vec3A>,
    scales: Vec<Vec3A>,
}

impl GlamClip {
    fn new(frames: &Frames, joints: usize) -> Self {
        let keys = &frames.transforms;
        let mut rotations: Vec<_> =
            keys.iter().map(|key| Quat::from_array(key.rotation.into())).collect();
        for i in joints..rotations.len() {
            if rotations[i].dot(rotations[i - joints]) < 0.0 {
                rotations[i] = -rotations[i];
            }
        }
        Self {
            rate: frames.rate as f32,
            segments: keys.len() / joints - 1,
            rotations,
            translations: Channel::new(keys, joints, |key| key.translation),
            scales: Channel::new(keys, joints, |key| key.scale),
        }
    }

    fn sample(&self, time: f32, pose: &mut GlamPose) {
        let (position, joints) = (time * self.rate, pose.rotations.len());
        let (frame, t) = (position as usize % self.segments, position - position as u32 as f32);
        let (a, b) = self.rotations[frame * joints..][..2 * joints].split_at(joints);
        for ((out, &a), &b) in pose.rotations.iter_mut().zip(a).zip(b) {
            *out = (a + (b - a) * t).normalize();
        }
        self.translations.sample(frame, t, &mut pose.translations);
        self.scales.sample(frame, t, &mut pose.scales);
    }
}

struct Glam {
    parents: Vec<Option<usize>>,
    clips: Vec<GlamClip>,
    poses: [GlamPose; 2],
}

impl Glam {
    fn new(scene: &Scene) -> Self {
        let joints = scene.parents.len();
        let vectors = || vec![Vec3A::ZERO; joints];
        Self {
            parents: scene.parents.clone(),
            clips: scene.clips.iter().map(|frames| GlamClip::new(frames, joints)).collect(),
            poses: [(); 2].map(|()| GlamPose {
                rotations: vec![Quat::IDENTITY; joints],
                translations: vectors(),
                scales: vectors(),
            }),
        }
    }

    /// `place` makes a joint in model space from its parent and its rotation, translation and scale.
    fn animate<T>(
        &mut self,
        characters: &[Character],
        out: &mut [T],
        place: impl Fn(Option<&T>, Quat, Vec3A, Vec3A) -> T,
    ) {
        let joints = self.parents.len();
        for (character, model) in characters.iter().zip(out.chunks_exact_mut(joints)) {
            let ([a, b], weight) = (&mut self.poses, character.second.weight);
            self.clips[character.first.clip].sample(character.first.time, a);
            self.clips[character.second.clip].sample(character.second.time, b);
            for (a, &b) in a.rotations.iter_mut().zip(&b.rotations) {
                *a = a.lerp(b, weight);
            }
            let translations =
                a.translations.iter().zip(&b.translations).map(|(a, &b)| a.lerp(b, weight));
            let scales = a.scales.iter().zip(&b.scales).map(|(a, &b)| a.lerp(b, weight));
            let locals = a.rotations.iter().zip(translations).zip(scales);
            for (joint, (parent, ((&rotation, translation), scale))) in
                self.parents.iter().zip(locals).enumerate()
            {
                model[joint] =
                    place(parent.map(|parent| &model[parent]), rotation, translation, scale);
            }
        }
    }

    fn transforms(&mut self, characters: &[Character], out: &mut [(Quat, Vec3A, Vec3A)]) {
        self.animate(characters, out, |parent, q, t, s| {
            parent.map_or((q, t, s), |&(turn, origin, scale)| {
                (turn * q, origin + turn * (scale * t), scale * s)
            })
        });
    }

    fn matrices(&mut self, characters: &[Character], out: &mut [Affine3A]) {
        self.animate(characters, out, |parent, rotation, translation, scale| {
            let m = Mat3A::from_quat(rotation);
            let matrix3 =
                Mat3A::from_cols(m.x_axis * scale.x, m.y_axis * scale.y, m.z_axis * scale.z);
            let local = Affine3A { matrix3, translation };
            parent.map_or(local, |parent| *parent * local)
        });
    }
}

/// Both sides must do the same work, as far as nlerp agrees with slerp.
fn check_agreement(scene: &Scene) {
    let (characters, joints) = (scene.characters(1), scene.parents.len());
    let (ours, mut theirs) = (matrices_from_rust(scene, &characters), vec![Affine3A::ZERO; joints]);
    let mut transforms = vec![Default::default(); joints];
    let mut glam = Glam::new(scene);
    glam.matrices(&characters, &mut theirs);
    glam.transforms(&characters, &mut transforms);
    for ((ours, matrix), (q, t, s)) in ours.iter().zip(theirs).zip(transforms) {
        let ours = glam::Mat4::from_cols_array_2d(&ours.columns);
        for theirs in [matrix, Affine3A::from_scale_rotation_translation(s.into(), q, t.into())] {
            assert!(ours.abs_diff_eq(theirs.into(), 0.01 * theirs.translation.length().max(1.0)));
        }
    }
}

pub fn compare(bench: &mut Bench, operation: &str, count: usize, scene: &dyn Fn() -> Scene) {
    bench.case(operation, "glam", count, || {
        let scene = scene();
        check_agreement(&scene);
        let (mut glam, mut characters) = (Glam::new(&scene), scene.characters(count));
        let mut out = vec![Affine3A::ZERO; count * scene.parents.len()];
        move || {
            advance(&mut characters);
            glam.matrices(&characters, black_box(&mut out));
        }
    });
    for (name, kernels) in backends() {
        bench.case(operation, name, count, || {
            let scene = scene();
            let (mut ours, mut characters) = (Ours::new(kernels, &scene), scene.characters(count));
            let mut out = vec![Mat4::ZERO; count * scene.parents.len()];
            move || {
                advance(&mut characters);
                ours.matrices(&characters, black_box(&mut out));
            }
        });
    }
}

/// The same frame for distant characters, who get only their first eight joints.
pub fn level_of_detail(bench: &mut Bench, count: usize, scene: &dyn Fn() -> Scene) {
    const NEEDED: usize = 8;
    bench.case("crowd_frame_first_8", "fastest", count, || {
        let scene = scene();
        let (mut ours, mut characters) =
            (Ours::new(Kernels::fastest(), &scene), scene.characters(count));
        ours.options = AnimateOptions::default().with_joint_counts(NEEDED);
        let (whole, joints) = (matrices_from_rust(&scene, &characters), scene.parents.len());
        let mut out = vec![Mat4::ZERO; whole.len()];
        ours.matrices(&characters, &mut out);
        let mut rows = out.chunks(joints).zip(whole.chunks(joints));
        assert!(rows.all(|(near, whole)| near[..NEEDED] == whole[..NEEDED]));
        move || {
            advance(&mut characters);
            ours.matrices(&characters, black_box(&mut out));
        }
    });
}

/// The same frame, ending in transforms.
pub fn model_transforms(bench: &mut Bench, count: usize, scene: &dyn Fn() -> Scene) {
    bench.case("crowd_frame_transforms", "glam", count, || {
        let scene = scene();
        check_agreement(&scene);
        let (mut glam, mut characters) = (Glam::new(&scene), scene.characters(count));
        let mut out = vec![(Quat::IDENTITY, Vec3A::ZERO, Vec3A::ONE); count * scene.parents.len()];
        move || {
            advance(&mut characters);
            glam.transforms(&characters, black_box(&mut out));
        }
    });
    bench.case("crowd_frame_transforms", "fastest", count, || {
        let scene = scene();
        let (mut ours, mut characters) =
            (Ours::new(Kernels::fastest(), &scene), scene.characters(count));
        let mut poses = PoseBuffer::new(count, scene.parents.len()).expect("memory");
        move || {
            advance(&mut characters);
            let mut out = Outputs::default();
            out.model = Some(black_box(&mut poses).poses_mut());
            ours.animate(&characters, &out);
        }
    });
}
