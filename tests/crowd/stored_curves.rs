//! Curves and markers through cooking, saving and loading.

use crate::curves::{Given, still_clip};
use crate::fixtures::*;
use crate::support::{allocations, long_run};
use std::sync::Arc;

const CURVES: usize = 140;

/// With curves and markers, and then cooked.
fn source_and_cooked(random: &mut Random, curves: usize, ends: Ends) -> [Clip; 2] {
    let (mut clip, given) = (still_clip(1, 2.0, ends), Given::random(random, curves));
    clip.set_curves(&given.iter().map(Given::track).collect::<Vec<_>>()).unwrap();
    clip.set_markers(&[2.0, 0.0, 0.7].map(|time| Marker::new(time, random.bits() as u32))).unwrap();
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let (cooked, _) = clip.cook(&skeleton, 1e-3, 1.0, &Default::default()).unwrap();
    [clip, cooked]
}

fn played(clip: &Clip) -> (Vec<u32>, quatkern::Result<Vec<PassedMarker>>) {
    let (clips, times) = ([clip], [-3.1, 0.0, 0.4, 1.0, 1.7, 2.0, 9.3]);
    let (mut values, mut room) = (vec![0.0f32; times.len() * CURVES], [Default::default(); 128]);
    let (kernels, playback) = (Kernels::fastest(), Playback::new(&clips, 0, &times));
    kernels.sample_curves(GridMut::new(&mut values, CURVES).unwrap(), playback).unwrap();
    (bits(&values), kernels.passed_markers(&mut room, playback, 1.0).map(<[_]>::to_vec))
}

#[test]
fn every_way_of_loading_plays_the_same_bits() {
    for (seed, ends) in (0..8).zip([Ends::Loop, Ends::Clamp].into_iter().cycle()) {
        let [source, mut cooked] = source_and_cooked(&mut Random(seed), CURVES, ends);
        let bytes = cooked.bytes().unwrap().to_vec();
        // An odd offset leaves nothing aligned.
        let (pack, mut in_place) = (Arc::new([&[0][..], &bytes].concat()), None);
        let load = || in_place = Clip::from_shared_bytes(pack.clone(), 1..pack.len()).ok();
        assert_eq!(allocations::during(load), 0);
        let copy = || Clip::from_bytes(&bytes).map_err(|error| error.kind());
        let copied = allocations::fail_each(0, ErrorKind::OutOfMemory, copy);
        for clip in [&cooked, &copied, &in_place.unwrap()] {
            assert_eq!(played(clip), played(&source));
            assert_eq!(
                (clip.curve_count(), clip.marker(2)),
                (source.curve_count(), source.marker(2))
            );
        }
        assert!(source.size() > still_clip(1, 2.0, ends).size() + 4 * CURVES / 2);
        cooked.set_curves(&[]).unwrap();
        assert_eq!((cooked.curve_count(), cooked.marker_count()), (0, 3));
    }
}

#[test]
fn wild_sections_with_a_valid_checksum_are_refused_or_play() {
    let (random, mut outcomes) = (&mut Random(9), [0; 2]);
    let bare = {
        let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
        still_clip(1, 2.0, Ends::Loop)
            .cook(&skeleton, 1e-3, 1.0, &Default::default())
            .unwrap()
            .1
            .bytes
    };
    for _ in 0..long_run(40) {
        let [_, cooked] = source_and_cooked(random, 6, Ends::Loop);
        for _ in 0..50 {
            let mut bytes = cooked.bytes().unwrap().to_vec();
            // The records come first, and the markers last.
            let words = (bytes.len() - bare) / 4;
            let word = [random.below(16), random.below(words), words - 1 - random.below(10)];
            let wild =
                [0, 1, 3, 1 << 20, 0x7fef_ffff, u32::MAX, random.bits() as u32 >> random.below(32)];
            let at = bare + 4 * word[random.below(3)];
            bytes[at..at + 4].copy_from_slice(&wild[random.below(wild.len())].to_le_bytes());
            let checksum = crc32fast::hash(&bytes[16..]);
            bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
            match Clip::from_bytes(&bytes) {
                Ok(clip) => outcomes[0] += usize::from(played(&clip).1.is_ok()),
                Err(error) => {
                    assert!([ErrorKind::Damaged, ErrorKind::NewerFormat].contains(&error.kind()));
                    outcomes[1] += 1;
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}
