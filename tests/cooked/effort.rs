//! Large inputs: what they cost, where the limit is, and reports of progress.

use crate::truth::*;
use std::cell::RefCell;

#[test]
fn a_skeleton_that_is_rounded_in_windows_holds_in_as_few_bytes() {
    // A tree in breadth-first order, so many joints are far from their parents.
    let bytes_per_joint = |joints: usize| {
        let parents: Vec<_> = (0..joints).map(|joint| Some(joint.checked_sub(1)? / 3)).collect();
        let (_, info) = Take::new(skeleton_of(&parents), 9, |_, _, _| ()).assert_held(TOLERANCE, 0);
        info.bytes as f64 / joints as f64
    };
    let [whole, in_windows] = [128, 136].map(bytes_per_joint);
    assert!(in_windows < 1.03 * whole, "{in_windows} against {whole}");
}

#[test]
fn too_many_joints_times_frames_are_refused_before_any_work() {
    // Only the first joint moves, so the stored clip is small for what it describes.
    let (frames, mut bytes) = (8200u32, Vec::new());
    let still = Skeleton::new(&vec![None; 32_768], &Transform::IDENTITY).unwrap();
    let pose = Clip::from_tracks(&still, &[], &Default::default()).unwrap();
    let file = cook(&pose, &still).0.bytes().unwrap().to_vec();
    // A still stream is its header and records, an entry of zeros for each segment, and more zeros.
    let (len, more) =
        (u32::from_le_bytes(file[52..56].try_into().unwrap()), 8 * (frames.div_ceil(4) - 1));
    let end = 56 + len as usize;
    bytes.extend([&file[..end], &vec![0; more as usize], &file[end..]].concat());
    bytes[52..56].copy_from_slice(&(len + more).to_le_bytes());
    bytes[60..64].copy_from_slice(&frames.to_le_bytes());
    crate::exercise::seal(&mut bytes);
    let long = Clip::from_bytes(&bytes).unwrap();
    let failure =
        long.cook_with_progress(&still, 1.0, 1.0, &Default::default(), &|_| panic!("it began"));
    assert_eq!(failure.unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn progress_rises_in_small_steps_to_1() {
    let (take, shares) = (Take::plain(3, 200), RefCell::new(vec![0.0]));
    let (source, note) = (take.clip(&Default::default()), |share| shares.borrow_mut().push(share));
    let (cooked, _) = source
        .cook_with_progress(&take.skeleton, TOLERANCE, SKIN, &Default::default(), &note)
        .unwrap();
    assert_eq!(cooked.bytes(), cook(&source, &take.skeleton).0.bytes());
    let shares = shares.into_inner();
    assert!(shares.is_sorted_by(|a, b| a < b && b - a < 0.2) && shares.len() <= 514, "{shares:?}");
    assert_eq!(shares.last(), Some(&1.0));
}
