//! Animates a crowd on every core with rayon, in place in the game's own structs.
//!
//! `cargo run --release --example threads`
//!
//! Threads share the skeleton, the clips and the options. Each job gets a part of the characters
//! and makes its own views of it.

use quatkern::clip::{Clip, Playback};
use quatkern::crowd::{self, AnimateOptions, Layer, Outputs};
use quatkern::skeleton::{Poses, Skeleton, Transform};
use quatkern::{AverageMethod, Ends, Kernels, Mat4, Quat, Result, SyncOptions, Vec3, fields_mut};
use rayon::prelude::*;

const JOINTS: usize = 31;
const CHARACTERS: usize = 1000;
const CHARACTERS_PER_JOB: usize = 64;

#[derive(Clone, PartialEq)]
struct Character {
    time: f64,
    calm: f32,
    excited: f32,
    matrices: [Mat4; JOINTS],
}

/// A second of a tail that swings each joint by up to `angle`.
fn wag(rest: Transform, angle: f32) -> Result<Clip> {
    let swung = |share: f32| {
        let (sine, cosine) = (0.5 * share * angle).sin_cos();
        [Transform { rotation: Quat::new(0.0, 0.0, sine, cosine), ..rest }; JOINTS]
    };
    let frames = [0.0, 1.0, 0.0, -1.0, 0.0].map(swung);
    Clip::from_frames(Poses::new(frames.as_flattened(), JOINTS)?, 4.0, &Ends::Loop.into())
}

fn main() -> Result<()> {
    let rest = Transform { translation: Vec3::new(0.1, 0.0, 0.0), ..Transform::IDENTITY };
    let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1)).collect();
    let skeleton = Skeleton::new(&parents, &[rest; JOINTS])?;
    let clips = [wag(rest, 0.02)?, wag(rest, 0.1)?];

    let mut options = AnimateOptions::default();
    options.blend = AverageMethod::Nlerp.into();
    let options = SyncOptions::new(options)?;

    let new_scratch = || vec![0; crowd::scratch_size(JOINTS, clips.len())];
    let animate = |scratch: &mut Vec<u8>, part: &mut [Character]| {
        let (time, calm, excited, matrices) =
            fields_mut!(part, Character, time, calm, excited, [matrices]);
        let layers = [
            Layer::new(Playback::new(&clips, 0, time)).with_weights(calm),
            Layer::new(Playback::new(&clips, 1, time)).with_weights(excited),
        ];
        let out = Outputs::matrices(matrices);
        Kernels::fastest().animate(&out, &skeleton, &layers, &options, scratch)
    };

    let character = |index: usize| {
        let excited = index as f32 / CHARACTERS as f32;
        let matrices = [Mat4::default(); JOINTS];
        Character { time: 0.37 * index as f64, calm: 1.0 - excited, excited, matrices }
    };
    let mut characters: Vec<_> = (0..CHARACTERS).map(character).collect();
    let mut on_one_thread = characters.clone();

    characters.par_chunks_mut(CHARACTERS_PER_JOB).try_for_each_init(new_scratch, animate)?;

    animate(&mut new_scratch(), &mut on_one_thread)?;
    assert!(characters == on_one_thread, "a character's result does not depend on its batch");
    let threads = rayon::current_num_threads();
    println!(
        "{CHARACTERS} characters on {threads} threads have the matrices that one thread gives"
    );
    Ok(())
}
