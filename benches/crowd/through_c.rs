//! What the shape of a call adds to a frame, through C: one character at a time, or more outputs.

use crate::c_types::{Handles, floats, matrices_mut, poses_mut, sized};
use crate::frame::matrices_from_rust;
use crate::scene::{Character, Playing, Scene, advance};
use crate::support::Bench;
use quatkern::Mat4;
use quatkern::ffi::*;
use quatkern::skeleton::Transform;
use std::hint::black_box;
use std::ptr::{from_ref, null, null_mut};

const CHARACTERS: usize = 1000;

struct Crowd {
    handles: Handles,
    joints: usize,
    characters: Vec<Character>,
    matrices: Vec<Mat4>,
    locals: Vec<Transform>,
    scratch: Vec<u8>,
}

impl Crowd {
    fn new(scene: &Scene) -> Self {
        let joints = scene.parents.len();
        Self {
            handles: Handles::new(&scene.parents, &scene.clips),
            joints,
            characters: scene.characters(CHARACTERS),
            matrices: vec![Mat4::ZERO; CHARACTERS * joints],
            locals: vec![Transform::IDENTITY; CHARACTERS * joints],
            scratch: vec![0; qk_scratch_size(joints, 2)],
        }
    }

    /// That member of each character, from the one that holds `first` on.
    fn playback(&self, first: &Playing) -> qk_playback {
        let (value, stride) = (from_ref(&first.clip).cast(), size_of::<Character>());
        qk_playback {
            clips: self.handles.clips.as_ptr(),
            clip_count: self.handles.clips.len(),
            indices: qk_indices { value, stride, bytes: size_of::<usize>() },
            times: floats::<Character>(&first.time),
        }
    }

    /// The structs are made once, and each call points them at its characters.
    fn animate(&mut self, per_call: usize, with_locals: bool) {
        let mut layers = [qk_layer { size: sized::<qk_layer>(), ..Default::default() }; 2];
        let mut out =
            qk_outputs { size: sized::<qk_outputs>(), matrix_shape: QK_MAT4, ..Default::default() };
        let (scratch, room) = (self.scratch.as_mut_ptr().cast(), self.scratch.len());
        for (call, characters) in self.characters.chunks(per_call).enumerate() {
            let Character { first, second } = &characters[0];
            for (layer, playing) in layers.iter_mut().zip([first, second]) {
                layer.playback = self.playback(playing);
                layer.weights = floats::<Character>(&playing.weight);
            }
            let start = call * per_call * self.joints;
            out.matrices = matrices_mut(&mut self.matrices[start..], self.joints);
            if with_locals {
                out.local = poses_mut(&mut self.locals[start..], self.joints);
            }
            let (count, skeleton, layers) =
                (characters.len(), self.handles.skeleton, layers.as_ptr());
            // SAFETY: each view has a row or an element for each of these characters.
            let status = unsafe {
                qk_animate(
                    QK_FASTEST,
                    count,
                    2,
                    &out,
                    skeleton,
                    layers,
                    null(),
                    scratch,
                    room,
                    null_mut(),
                )
            };
            assert_eq!(status, QK_OK);
        }
    }

    /// Each character's first clip, into its structs.
    fn sample(&mut self) {
        let (joints, playback) = (self.joints, self.playback(&self.characters[0].first));
        let out = poses_mut(&mut self.locals, joints);
        let (scratch, room) = (self.scratch.as_mut_ptr().cast(), self.scratch.len());
        // SAFETY: each view has a row or an element for each character.
        let status = unsafe {
            qk_sample(
                QK_FASTEST,
                CHARACTERS,
                joints,
                out,
                null(),
                playback,
                scratch,
                room,
                null_mut(),
            )
        };
        assert_eq!(status, QK_OK);
    }
}

pub fn compare(bench: &mut Bench) {
    for (contender, per_call, with_locals) in
        [("c", CHARACTERS, false), ("c_single", 1, false), ("c_locals", CHARACTERS, true)]
    {
        bench.case("crowd_frame_31", contender, CHARACTERS, || {
            let scene = Scene::generated_31();
            let mut crowd = Crowd::new(&scene);
            crowd.animate(per_call, with_locals);
            let expected = matrices_from_rust(&scene, &crowd.characters);
            assert!(crowd.matrices == expected, "each shape of call must give the same frame");
            move || {
                advance(&mut crowd.characters);
                black_box(&mut crowd).animate(per_call, with_locals);
            }
        });
    }
    bench.case("sample_31", "c", CHARACTERS, || {
        let mut crowd = Crowd::new(&Scene::generated_31());
        move || {
            advance(&mut crowd.characters);
            black_box(&mut crowd).sample();
        }
    });
}
