//! The stored form: loading it, refusing it, and surviving it.

use crate::exercise::{exercise, seal};
use crate::support::{allocations, long_run};
use crate::travelling::{assert_same_travel, sparse_traveller, uneven_tumble};
use crate::truth::*;
use std::sync::Arc;

/// A looping clip that uses every section: it has root motion, a scale, a step track, a jump,
/// curves and markers.
pub fn everything(joints: usize, keys: usize) -> (Skeleton, Clip) {
    let skeleton = body(joints);
    let times: Vec<f64> = (0..keys).map(|key| key as f64 / 24.0).collect();
    let of = |joint: usize| {
        times.iter().map(|&time| swinging(&skeleton, joint, time).narrow()).collect()
    };
    let mut locals: Vec<Vec<Transform>> = (0..joints).map(of).collect();
    for (key, local) in locals[joints - 1].iter_mut().enumerate() {
        local.scale.x += key as f32 * 0.02;
        local.translation.y += if key == keys / 2 { 900.0 } else { 0.0 };
    }
    let linear = |joint: usize, keys| Track::new(joint, &times, keys, Interpolation::Linear);
    let views: Vec<Transforms<'_>> = locals.iter().map(Into::into).collect();
    let mut tracks: Vec<_> =
        (0..joints - 1).map(|j| linear(j, Keys::Rotations(views[j].rotations))).collect();
    tracks.extend(
        [0, joints - 1].map(|joint| linear(joint, Keys::Translations(views[joint].translations))),
    );
    tracks.push(linear(joints - 1, Keys::Scales(views[joints - 1].scales)));
    let turns = [Quat::IDENTITY, narrow(rz(50.0))];
    tracks.push(Track::new(
        joints - 1,
        &[0.0, 0.0567],
        Keys::Rotations((&turns).into()),
        Interpolation::Step,
    ));
    let mut options = ClipOptions::from(Ends::Loop);
    (options.root_motion, options.heading) =
        (RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0)), Heading::None);
    let mut clip = Clip::from_tracks(&skeleton, &tracks, &options).unwrap();
    let values = Grid::new(&[0.0f32, 1.0, 1.0, 3.0], 2).unwrap();
    clip.set_curves(&[CurveTrack::new(0, &[0.0, 0.08], values, Interpolation::Linear)]).unwrap();
    clip.set_markers(&[Marker { time: 0.05, id: 7 }]).unwrap();
    (skeleton, clip)
}

/// `everything(10, 20)`, as version 1 of the format stored it. It is never edited.
pub const SAMPLES: [&[u8]; 1] = [include_bytes!("samples/version-1.qkclip")];

#[test]
fn every_stored_version_opens_whole() {
    let (skeleton, source) = everything(10, 20);
    for bytes in SAMPLES {
        let stored = Clip::from_static_bytes(bytes).unwrap();
        assert_follows(&skeleton, &source, &stored);
        let [wanted, got] = [&source, &stored]
            .map(|clip| crate::playing::root_motion(Kernels::fastest(), clip, 0.1, 3.0));
        assert_within(got.translation.distance(wanted.translation), TOLERANCE.into(), got);
        let mut curves = [0.0f32; 2];
        let out = GridMut::new(&mut curves, 2).unwrap();
        Kernels::fastest().sample_curves(out, Playback::new(&[&stored], 0, 0.04)).unwrap();
        assert_eq!((curves, stored.marker(0)), ([0.5, 2.0], Some(Marker { time: 0.05, id: 7 })));
    }
}

/// [`uneven_tumble`] and [`sparse_traveller`], as version 2 stored them. Between them they have all
/// its new sections, in each form. They are never edited.
pub const VERSION_2: [&[u8]; 2] = [
    include_bytes!("samples/version-2-uneven-tumble.qkclip"),
    include_bytes!("samples/version-2-kept-tracks.qkclip"),
];

#[test]
fn version_2_opens_whole_and_in_place() {
    for (bytes, (skeleton, source)) in
        VERSION_2.into_iter().zip([uneven_tumble(), sparse_traveller(5)])
    {
        assert_eq!(allocations::during(|| drop(Clip::from_static_bytes(bytes).unwrap())), 0);
        let (stored, joints) = (Clip::from_static_bytes(bytes).unwrap(), skeleton.joint_count());
        assert_same_travel(&skeleton, &source, &stored);
        assert_eq!(stored.check_skeleton(&skeleton), Ok(()));
        let other = skeleton_of(&vec![None; joints]);
        assert_fails(stored.check_skeleton(&other), ErrorKind::WrongSkeleton, None);
    }
}

#[test]
fn a_cooked_clip_takes_new_markers_and_curves_into_its_bytes() {
    let later_section = [&((1u32 << 31) + 9).to_le_bytes()[..], &[2, 0, 0, 0, 1, 2]].concat();
    for bytes in [SAMPLES[0], VERSION_2[0], VERSION_2[1]] {
        let mut bytes = [bytes, &later_section].concat();
        seal(&mut bytes);
        let old = Clip::from_bytes(&bytes).unwrap();
        let (mut clip, late) = (old.clone(), Marker::new(4.5, 3));
        assert_fails(clip.set_markers(&[late]), ErrorKind::IndexOutOfRange, Some(0));
        assert_eq!(clip.bytes(), old.bytes());

        let values = Grid::new(&[0.0f32, 1.0], 1).unwrap();
        clip.set_curves(&[CurveTrack::new(4, &[0.0, 5.0], values, Interpolation::Linear)]).unwrap();
        let mark = || clip.set_markers(&[late, Marker::new(0.1, 8)]).map_err(|error| error.kind());
        allocations::fail_each(0, ErrorKind::OutOfMemory, mark);
        let loaded = Clip::from_bytes(clip.bytes().unwrap()).unwrap();
        assert_eq!((loaded.marker_count(), loaded.marker(1)), (2, Some(late)));
        assert_eq!((loaded.curve_count(), loaded.duration()), (5, 5.0));
        assert!(loaded.bytes().unwrap().ends_with(&later_section));
        let [a, b] = [&old, &loaded].map(|clip| sample(Kernels::fastest(), clip, 0.21));
        assert_eq!(bits(&a), bits(&b));
    }
}

/// One joint of ten nods for a second and a curve runs for two, which takes the two sections that
/// [`everything`] lacks.
fn nod_and_smile() -> (Skeleton, Clip) {
    let parents: Vec<_> = (0..10usize).map(|joint| joint.checked_sub(1)).collect();
    let bone = Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.2, 0.0));
    let (skeleton, keys) =
        (Skeleton::new(&parents, &bone).unwrap(), [Quat::IDENTITY, narrow(rx(20.0))]);
    let track = Track::new(9, &[0.0, 1.0], Keys::Rotations((&keys).into()), Interpolation::Linear);
    let mut clip = Clip::from_tracks(&skeleton, &[track], &Default::default()).unwrap();
    let values = Grid::new(&[0.0f32, 1.0], 1).unwrap();
    clip.set_curves(&[CurveTrack::new(0, &[0.0, 2.0], values, Interpolation::Linear)]).unwrap();
    (skeleton, clip)
}

/// [`nod_and_smile`], as version 1 stored it. It is never edited.
const NOD_AND_SMILE: &[u8] = include_bytes!("samples/version-1-nod-and-smile.qkclip");

#[test]
fn a_stored_clip_keeps_its_keyed_channels_and_the_span_of_its_joints() {
    let (skeleton, source) = nod_and_smile();
    assert_eq!(allocations::during(|| drop(Clip::from_static_bytes(NOD_AND_SMILE).unwrap())), 0);
    for clip in [source, Clip::from_bytes(NOD_AND_SMILE).unwrap()] {
        let (kernels, clips) = (Kernels::fastest(), [&clip]);
        let layer = Layer::new(Playback::new(&clips, 0, 1.5));
        let layers = [layer.with_mode(LayerMode::Additive(Frame::Body))];
        let pose = poses_from(1, 10, |out| {
            kernels.blend(out, &skeleton, &layers, &Default::default(), &mut scratch(10, 1))
        });
        assert_close(pose[8], Exact::rigid(DQuat::IDENTITY, DVec3::Y * 0.2), 1e-7);
        assert_close(pose[9], Exact::rigid(rx(20.0), DVec3::Y * 0.2), 1e-2);
        let spin = sample_with_rates(kernels, &clip, 1.5, true).1[0][9];
        assert_eq!((clip.duration(), spin), (2.0, Vec3::ZERO));
    }
}

#[test]
fn a_span_or_a_content_that_cannot_be_is_refused() {
    let span = |times: [f64; 2]| times.map(f64::to_le_bytes).concat();
    let content = (1u32 << 31) + 7;
    for (tag, section) in [
        (6, span([0.5, 0.25])),
        (6, span([-1.0, 0.5])),
        (6, span([0.0, 9.0])),
        (6, span([0.0, f64::NAN])),
        (6, vec![0; 17]),
        (content, vec![3]),
        (content, vec![0, 0]),
        (content, vec![2; 6]),
    ] {
        let head = [tag, section.len() as u32].map(u32::to_le_bytes).concat();
        let mut bytes = [SAMPLES[0], &head, &section].concat();
        seal(&mut bytes);
        assert_fails(Clip::from_bytes(&bytes), ErrorKind::Damaged, None);
    }
}

#[test]
fn each_way_of_loading_plays_the_same_at_any_alignment() {
    let (skeleton, source) = everything(3, 10);
    let (cooked, info) = cook(&source, &skeleton);
    let bytes = cooked.bytes().unwrap();
    assert_eq!(cook(&source, &skeleton).0.bytes(), Ok(bytes));
    for offset in 0..5 {
        let pack = Arc::new([&vec![0; offset][..], bytes, &[9]].concat());
        let (range, mut in_place) = (offset..offset + bytes.len(), None);
        let load = || in_place = Clip::from_shared_bytes(pack.clone(), range.clone()).ok();
        assert_eq!(allocations::during(load), 0);
        assert_eq!(in_place.as_ref().unwrap().bytes().unwrap().as_ptr(), pack[offset..].as_ptr());
        for loaded in [in_place.unwrap(), Clip::from_bytes(&pack[range]).unwrap()] {
            let [a, b] = [&cooked, &loaded].map(|clip| sample(Kernels::fastest(), clip, 0.21));
            assert_eq!(bits(&a), bits(&b));
            assert!((info.bytes..info.bytes + 1024).contains(&loaded.size()));
        }
        assert_fails(
            Clip::from_shared_bytes(pack, 0..usize::MAX),
            ErrorKind::IndexOutOfRange,
            None,
        );
    }
    assert_eq!(allocations::during(|| drop(Clip::from_static_bytes(SAMPLES[0]).unwrap())), 0);
}

#[test]
fn every_cut_and_every_flipped_byte_has_its_error() {
    let bytes = SAMPLES[0];
    let kind = |bytes: &[u8]| Clip::from_bytes(bytes).unwrap_err().kind();
    for at in 0..bytes.len() {
        assert_eq!(kind(&bytes[..at]), ErrorKind::Truncated);
        let mut flipped = bytes.to_vec();
        flipped[at] ^= 2 << (at % 7);
        let expected = match at {
            0..4 => ErrorKind::NotAClip,
            4..8 => ErrorKind::NewerFormat,
            8..12 if flipped[at] > bytes[at] => ErrorKind::Truncated,
            _ => ErrorKind::Damaged,
        };
        assert_eq!(kind(&flipped), expected, "at {at}");
    }
    assert_eq!(kind(&[bytes, &[0]].concat()), ErrorKind::Damaged);
}

#[test]
fn an_unknown_section_is_skipped_only_if_it_says_so() {
    let with_section = |tag: u32| {
        let mut bytes = [SAMPLES[0], &tag.to_le_bytes(), &[2, 0, 0, 0, 1, 2]].concat();
        seal(&mut bytes);
        Clip::from_bytes(&bytes).map(|clip| clip.joint_count()).map_err(|error| error.kind())
    };
    assert_eq!(
        [1 << 31, 99, 1].map(with_section),
        [Ok(10), Err(ErrorKind::NewerFormat), Err(ErrorKind::Damaged)]
    );
}

#[test]
fn wild_contents_under_a_right_checksum_do_no_harm() {
    let (mut random, mut loaded, cases) = (Random(13), 0, long_run(1000));
    let wild =
        [0, 1, 0xf, 0xffff, 0x7fff_ffff, 0x7f7f_ffff, 0x7fef_ffff, 0xffff_ffff, 1 << 26, 32_768u32];
    for case in 0..cases {
        let mut bytes = [SAMPLES[0], VERSION_2[0], VERSION_2[1]][case % 3].to_vec();
        let sections = crate::format::sections(&bytes);
        for _ in 0..1 + random.below(4) {
            // The start of each section is a small part of the bytes, and most of the risk.
            let start = [16, sections[random.below(sections.len())].1.start][random.below(2)];
            let reach = [90, bytes.len()][random.below(2)];
            let at = (start + random.below(reach)).min(bytes.len() - 4);
            match random.below(8) {
                0..3 => bytes[at] = random.bits() as u8,
                3..7 => {
                    bytes[at..at + 4].copy_from_slice(&wild[random.below(wild.len())].to_le_bytes())
                }
                _ => bytes.truncate(at + 8),
            }
        }
        loaded += usize::from(exercise(&bytes));
    }
    assert!((cases / 10..cases).contains(&loaded), "{loaded} were played");
}
