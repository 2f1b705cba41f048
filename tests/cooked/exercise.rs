//! Loads any bytes under a right checksum and plays what they give. The fuzzer shares this.

use quatkern::clip::{Clip, Marker, PassedMarker, Playback, Velocities};
use quatkern::crowd::scratch_size;
use quatkern::skeleton::{PosesMut, Transform};
use quatkern::{Backend, ErrorKind, GridMut, Kernels, Vec3};

#[path = "seal.rs"]
mod seal;
pub use seal::seal;

/// Says whether they were a clip.
pub fn exercise(bytes: &[u8]) -> bool {
    use ErrorKind::{Damaged, NewerFormat, NotAClip, Truncated};
    let mut bytes = bytes.to_vec();
    seal(&mut bytes);
    match Clip::from_bytes(&bytes) {
        Ok(clip) => play(&clip),
        Err(error) => {
            assert!([NotAClip, Truncated, Damaged, NewerFormat].contains(&error.kind()), "{error}");
            return false;
        }
    }
    true
}

fn play(clip: &Clip) {
    let mut marked = clip.clone();
    marked.set_markers(&[Marker::new(clip.start(), 1)]).unwrap();
    assert_eq!(Clip::from_bytes(marked.bytes().unwrap()).unwrap().marker_count(), 1);

    let (joints, clips, length) = (clip.joint_count(), [clip], clip.duration() - clip.start());
    let times = [0.0, 0.13, 0.37, 0.5, 0.99, 1.0].map(|share| clip.start() + share * length);
    let times = [&times.map(|time| time.clamp(f64::MIN, f64::MAX))[..], &[-1e300, 1e9]].concat();
    let mut poses = vec![Transform::IDENTITY; times.len() * joints];
    let (mut spins, mut scratch) =
        (vec![Vec3::ZERO; poses.len()], vec![0; scratch_size(joints, 0)]);
    for kernels in [Backend::Fastest, Backend::Simd4].map(Kernels::new) {
        let (playback, mut velocities) = (Playback::new(&clips, 0, &times), Velocities::default());
        velocities.angular = GridMut::new(&mut spins, joints).ok();
        let out = PosesMut::new(&mut poses, joints).unwrap();
        kernels.sample(out, Some(&velocities), playback, &mut scratch).unwrap();
        kernels.root_motion(&mut poses[..times.len()], playback, 0.25).unwrap();
        kernels.sample_curves(GridMut::new(&mut [0.0f32; 8 * 3], 3).unwrap(), playback).unwrap();
        // There may be too many to list.
        let _ = kernels.passed_markers(&mut [PassedMarker::default(); 64], playback, 0.25);
    }
}
