//! The stored rig: building it, loading it, refusing it and surviving it.

mod exercise;
mod names;
mod order;

use crate::rig::*;
use crate::support::{allocations, long_run};
use exercise::{exercise, seal};
use quatkern::Mat3x4;
use quatkern::rig::{Rig, RigCurve, RigSkin};

/// [`figure`], as version 1 stored it. It is never edited. `figure-walk.qkclip` beside it is a clip
/// for it, which c_examples/shipped.cpp plays.
const VERSION_1: &[u8] = include_bytes!("../samples/version-1.qkrig");

/// Each joint's name, parent, and offset in centimetres.
const FIGURE: [(&str, Option<usize>, [f32; 3]); 11] = [
    ("Armature", None, [0.0, 0.0, 0.0]),
    ("Hips", Some(0), [0.0, 90.0, 0.0]),
    ("LeftUpLeg", Some(1), [10.0, 0.0, 0.0]),
    ("RightUpLeg", Some(1), [-10.0, 0.0, 0.0]),
    ("Spine", Some(1), [0.0, 15.0, 0.0]),
    ("LeftLeg", Some(2), [0.0, -42.0, 2.0]),
    ("RightLeg", Some(3), [0.0, -42.0, 2.0]),
    ("Head", Some(4), [0.0, 50.0, 0.0]),
    ("LeftFoot", Some(5), [0.0, -42.0, -2.0]),
    ("RightFoot", Some(6), [0.0, -42.0, -2.0]),
    ("Hüt <b>/..", Some(7), [0.0, 20.0, 0.0]),
];

fn figure() -> quatkern::Result<Rig> {
    let mut rest = FIGURE.map(|(.., offset)| Transform::new(Quat::IDENTITY, offset.into()));
    (rest[0].scale, rest[10].rotation) = (Vec3::from([0.01; 3]), Quat::new(0.0, 0.6, 0.0, 0.8));
    let skeleton = Skeleton::new(&FIGURE.map(|joint| joint.1), &rest)?;
    let mut rig = Rig::new(skeleton, &FIGURE.map(|joint| joint.0))?;

    let mut places = [[0.0; 3]; 11];
    for (joint, (_, parent, offset)) in FIGURE.into_iter().enumerate().skip(1) {
        places[joint] = [0, 1, 2].map(|c| places[parent.unwrap()][c] + offset[c]);
    }
    let inverse_bind = |joint: u32| -> Mat3x4 {
        let back = places[joint as usize].map(|x| 0.0 - x);
        bytemuck::cast([[100.0f32, 0.0, 0.0], [0.0, 100.0, 0.0], [0.0, 0.0, 100.0], back])
    };
    let (body, hat) = ([1, 4, 7, 2, 5, 8, 3, 6, 9], [7, 7]);
    rig.set_skins(&[
        RigSkin::new("body", &body, &body.map(inverse_bind)),
        RigSkin::new("", &[], &[]),
        RigSkin::new("hat", &hat, &[7, 10].map(inverse_bind)),
    ])?;
    rig.set_curves(&[RigCurve::new("smile", 0.0, 7), RigCurve::new("brow", 0.25, 7)])?;
    rig.set_marker_names(&["LeftFoot", "RightFoot"])?;
    Ok(rig)
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(
    result: quatkern::Result<T>,
    kind: ErrorKind,
    index: Option<usize>,
) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), error.index()), (kind, index));
}

#[test]
fn the_stored_sample_loads_whole_from_any_alignment() {
    let (built, shifted) = (figure().unwrap(), [&[0], VERSION_1].concat());
    let rig = Rig::from_bytes(&shifted[1..]).unwrap();
    assert_eq!(rig.skeleton().joint_count(), FIGURE.len());
    for (joint, (name, parent, _)) in FIGURE.into_iter().enumerate() {
        assert_eq!((rig.joint_name(joint), rig.find_joint(name)), (Some(name), Ok(joint)));
        assert_eq!(rig.skeleton().parent(joint), parent);
        assert_eq!(rig.skeleton().rest().get(joint), built.skeleton().rest().get(joint));
    }
    assert_eq!((rig.skin_count(), rig.curve_count(), rig.marker_count()), (3, 2, 2));
    assert!((0..4).all(|index| rig.skin(index) == built.skin(index)));
    assert_eq!((rig.find_skin("hat"), rig.skin(2).unwrap().joints), (Ok(2), &[7, 7][..]));
    assert_eq!(
        (rig.find_curve("brow"), rig.curve(1)),
        (Ok(1), Some(RigCurve::new("brow", 0.25, 7)))
    );
    assert_eq!((rig.find_marker("RightFoot"), rig.marker_name(0)), (Ok(1), Some("LeftFoot")));
    assert_eq!((rig.joint_name(11), rig.curve(2), rig.marker_name(2)), (None, None, None));
    assert!(exercise(VERSION_1) && exercise(&built.to_bytes().unwrap()));
}

/// Written from the tables in docs/rigs.md.
#[test]
fn the_format_is_as_documented() {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let floats = |floats: &[f32]| floats.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<u8>>();
    let matrix: [f32; 12] = std::array::from_fn(|entry| entry as f32);
    let sections = [
        [words(&[u32::MAX]), floats(&[0.0, 0.6, 0.0, 0.8, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0])].concat(),
        b"root\0".to_vec(),
        words(&[1]),
        [words(&[0]), floats(&matrix)].concat(),
        b"skin\0".to_vec(),
        [words(&[0]), floats(&[0.5])].concat(),
        b"blink\0".to_vec(),
        b"step\0\0".to_vec(),
    ];
    let mut file = [&b"QKRG"[..], &words(&[1, 0, 0])].concat();
    for (tag, section) in (1..).zip(sections) {
        file.extend([words(&[tag, section.len() as u32]), section].concat());
    }
    seal(&mut file);

    let rest = Transform::new(Quat::new(0.0, 0.6, 0.0, 0.8), Vec3::new(1.0, 2.0, 3.0));
    let rest = Transform { scale: Vec3::new(4.0, 5.0, 6.0), ..rest };
    let mut rig = Rig::new(Skeleton::new(&[None], &rest).unwrap(), &["root"]).unwrap();
    rig.set_skins(&[RigSkin::new("skin", &[0], &[bytemuck::cast(matrix)])]).unwrap();
    rig.set_curves(&[RigCurve::new("blink", 0.5, 0)]).unwrap();
    rig.set_marker_names(&["step", ""]).unwrap();
    assert_eq!(rig.to_bytes().unwrap(), file);
}

/// A clip recognises its skeleton, so storing one must not change a bit of it.
#[test]
fn a_rest_pose_comes_back_bit_for_bit() {
    let (random, joints) = (&mut Random(1), long_run(32_768));
    let mut joint = |_| {
        transform(random.rotation() * random.magnitude(0.1, 10.0), random.direction(), DVec3::ONE)
    };
    let rest: Vec<_> = (0..joints).map(&mut joint).collect();
    let rig = Rig::new(line(&rest), &vec![""; joints]).unwrap();
    let loaded = Rig::from_bytes(&rig.to_bytes().unwrap()).unwrap();
    let (built, loaded) = (rig.skeleton().rest(), loaded.skeleton().rest());
    assert_eq!((0..joints).find(|&joint| built.get(joint) != loaded.get(joint)), None);
}

#[test]
fn each_kind_of_wrong_file_has_its_own_error() {
    let kind = |bytes: &[u8]| Rig::from_bytes(bytes).err().map(|error| error.kind());
    for len in 0..VERSION_1.len() {
        assert_eq!(kind(&VERSION_1[..len]), Some(ErrorKind::Truncated));
        let mut flipped = VERSION_1.to_vec();
        flipped[len] ^= 1 << (len % 8);
        assert!(kind(&flipped).is_some_and(|kind| len < 12 || kind == ErrorKind::Damaged));
    }
    assert_eq!(kind(include_bytes!("../samples/figure-walk.qkclip")), Some(ErrorKind::NotARig));
    assert_eq!(kind(&[VERSION_1, &[0]].concat()), Some(ErrorKind::Damaged));
    assert_eq!(kind(b"QKRG\x02\0\0\0"), Some(ErrorKind::NewerFormat));

    let sealed = |mut bytes: Vec<u8>| {
        seal(&mut bytes);
        kind(&bytes)
    };
    let with_section =
        |tag: u32| sealed([VERSION_1, &tag.to_le_bytes(), &[1, 0, 0, 0, 7]].concat());
    assert_eq!(with_section(1 << 31), None);
    assert_eq!(with_section(9), Some(ErrorKind::NewerFormat));
    assert_eq!(with_section(8), Some(ErrorKind::Damaged));
    assert_eq!(sealed(VERSION_1[..16].to_vec()), Some(ErrorKind::Damaged));
}

#[test]
fn changed_bytes_under_a_right_checksum_do_no_harm() {
    let (random, cases, mut loaded) = (&mut Random(7), long_run(3000), 0);
    for _ in 0..cases {
        let mut bytes = VERSION_1.to_vec();
        for _ in 0..=random.below(2) {
            let at = 16 + random.below(bytes.len() - 20);
            let word = [0, 1, 11, u32::MAX, 1 << 31, f32::NAN.to_bits(), f32::MAX.to_bits()]
                [random.below(7)];
            match random.below(5) {
                0 => drop(bytes.remove(at)),
                1 | 2 => bytes[at] = random.bits() as u8,
                _ => bytes[at..at + 4].copy_from_slice(&word.to_le_bytes()),
            }
        }
        loaded += usize::from(exercise(&bytes));
    }
    assert!((cases / 10..cases).contains(&loaded), "{loaded} were used");
}

#[test]
fn a_fault_names_its_item_and_leaves_the_rig_as_it_was() {
    use ErrorKind::*;
    let (mut rig, fine) = (figure().unwrap(), RigSkin::new("", &[0], &[Mat3x4::ZERO]));
    let (nan, long) = ([bytemuck::cast([f32::NAN; 12])], "x".repeat(Rig::MAX_NAME_BYTES + 1));
    assert_fails(
        rig.set_skins(&[fine, RigSkin::new("", &[11], fine.inverse_binds)]),
        IndexOutOfRange,
        Some(1),
    );
    assert_fails(rig.set_skins(&[fine, RigSkin::new("", &[0], &nan)]), NonFinite, Some(1));
    assert_fails(
        rig.set_skins(&[RigSkin::new("", &[0, 1], fine.inverse_binds)]),
        LengthMismatch,
        None,
    );
    assert_fails(rig.set_curves(&[RigCurve::new("", 0.0, 11)]), IndexOutOfRange, Some(0));
    assert_fails(rig.set_curves(&[RigCurve::new("", f32::INFINITY, 0)]), NonFinite, Some(0));
    assert_fails(rig.set_curves(&[RigCurve::new("a\0b", 0.0, 0)]), InvalidName, Some(0));
    assert_fails(rig.set_marker_names(&[&long[1..], &long]), InvalidName, Some(1));
    assert_fails(rig.set_marker_names(&vec![""; Rig::MAX_ITEMS + 1]), TooLarge, None);
    assert_fails(Rig::new(rig.skeleton().clone(), &["one"]), JointCountMismatch, None);
    assert_eq!(rig.to_bytes(), figure().unwrap().to_bytes());
}

#[test]
fn every_allocation_may_fail() {
    fn built<T>(build: impl Fn() -> quatkern::Result<T>) -> T {
        allocations::fail_each(0, ErrorKind::OutOfMemory, || build().map_err(|error| error.kind()))
    }
    let rig = built(figure);
    built(|| rig.to_bytes());
    built(|| Rig::from_bytes(VERSION_1));
    built(|| rig.partners());
    built(|| rig.mask("Spine"));
    built(|| JointOrder::by_importance(&PARENTS, &Transform::IDENTITY, None));
}
