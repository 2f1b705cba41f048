//! The BVH reader and the generated clips that the examples share.

#[path = "../examples/support/mod.rs"]
mod clips;

use clips::rotation::{angle_between, length, rotate, sub};
use clips::{bvh, generated, motion::Motion};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SAMPLE: &str = "\
HIERARCHY
ROOT Hips
{
  OFFSET 1 2 3
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT rig:Upper Arm
  {
    OFFSET 0 10 0
    CHANNELS 2 Yrotation Zposition
    End Site
    {
      OFFSET 0 0 4
    }
  }
}
MOTION
Frames: 2
Frame Time: .5
0 0 0 0 0 0 0 0
7 8 9 90 90 0 -90 2.5
";

fn parse(text: &str) -> Motion {
    bvh::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn refusal(text: &str) -> String {
    bvh::parse(text.as_bytes()).expect_err("a refusal").to_string()
}

fn single_joint(channels: &str, values: &str) -> Motion {
    parse(&format!(
        "HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS {channels} }} MOTION Frames: 1 Frame Time: 1\n{values}"
    ))
}

#[test]
fn reads_the_skeleton_and_the_frames() {
    let motion = parse(SAMPLE);
    let [hips, arm] = &motion.joints[..] else { panic!("two joints") };
    assert_eq!((&*hips.name, hips.parent, hips.offset), ("Hips", None, [1.0, 2.0, 3.0]));
    assert_eq!((&*arm.name, arm.parent), ("rig:Upper Arm", Some(0)));
    assert_eq!((hips.end_site, arm.end_site), (None, Some([0.0, 0.0, 4.0])));
    assert_eq!((motion.frame_count(), motion.duration()), (2, 0.5));
    assert!(angle_between(motion.rotation(1, 0), [0.5; 4]) < 1e-15);
    assert!(length(sub(motion.model_pose(1)[1].1, [9.5, 8.0, 19.0])) < 1e-14);
}

#[test]
fn position_channels_replace_only_their_component_of_the_offset() {
    let expected = [[0.0; 3], [0.0, 10.0, 0.0], [7.0, 8.0, 9.0], [0.0, 10.0, 2.5]];
    assert_eq!(parse(SAMPLE).translations, expected);
}

#[test]
fn every_rotation_order_matches_turning_a_point_axis_by_axis() {
    let angles = [25.0_f64, -140.0, 310.0];
    for order in (0..27).map(|n| [n % 3, n / 3 % 3, n / 9]) {
        let names = order.map(|axis| ["Xrotation", "Yrotation", "Zrotation"][axis]).join(" ");
        let motion = single_joint(&format!("3 {names}"), "25 -140 310");
        let mut point = [1.0, 2.0, 3.0];
        for (axis, angle) in order.into_iter().zip(angles).rev() {
            let (u, v, (sin, cos)) = ((axis + 1) % 3, (axis + 2) % 3, angle.to_radians().sin_cos());
            (point[u], point[v]) =
                (cos * point[u] - sin * point[v], sin * point[u] + cos * point[v]);
        }
        assert!(
            length(sub(rotate(motion.rotations[0], [1.0, 2.0, 3.0]), point)) < 1e-14,
            "{names}"
        );
    }
}

#[test]
fn takes_several_roots_and_joints_without_channels() {
    let motion = parse(
        "HIERARCHY ROOT a{OFFSET 1 0 0 CHANNELS 0 JOINT b{OFFSET 0 1 0}}
         ROOT c{CHANNELS 1 Yposition OFFSET 0 0 1}MOTION Frames:1 FrameTime:1 5",
    );
    assert_eq!(motion.joints.iter().map(|j| j.parent).collect::<Vec<_>>(), [None, Some(0), None]);
    assert_eq!(motion.translations, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 5.0, 1.0]]);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{SAMPLE}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace('\n', " \t\n\n"),
        SAMPLE.replace('\n', " "),
        SAMPLE.replace(": ", "\u{a0}:\t"),
        SAMPLE.replace("9 90", "+9.\n  9E1"),
        SAMPLE.replace("End Site", "End Site tip"),
        SAMPLE.trim_end().to_owned(),
        format!("\u{feff}{SAMPLE}"),
        format!("{SAMPLE}\x1a"),
    ];
    let wide = ["", "\u{feff}"].map(|m| [utf16(m, u16::to_le_bytes), utf16(m, u16::to_be_bytes)]);
    for bytes in texts.into_iter().map(String::into_bytes).chain(wide.into_iter().flatten()) {
        assert_eq!(bvh::parse(&bytes).unwrap(), parse(SAMPLE));
    }
    for text in [SAMPLE.to_lowercase(), SAMPLE.to_uppercase()] {
        assert_eq!(parse(&text).rotations, parse(SAMPLE).rotations);
    }
    let accented = SAMPLE.replace("Hips", "Hüfte");
    let latin1: Vec<u8> = accented.chars().map(|c| c as u8).collect();
    assert_eq!(bvh::parse(&latin1).unwrap(), parse(&accented));
}

#[test]
fn a_fault_is_reported_with_its_line_and_cause() {
    let faults = [
        ("HIERARCHY", "glTF", "line 1: expected HIERARCHY, but found \"glTF\""),
        ("ROOT Hips", "ROOT", "line 3: expected a joint's name"),
        ("1 2 3", "1 2", "line 5: expected three numbers after OFFSET, but found \"CHANNELS\""),
        ("CHANNELS 6", "CHANNELS 9", "line 5: 9 channels, but a joint has at most 6"),
        ("Yposition", "Xposition", "line 5: Xposition is listed twice"),
        ("2 Yrotation", "2 Yscale", "line 9: expected channel 1 of 2"),
        ("}\nMOTION", "MOTION", "line 15: expected JOINT, End Site or the } of joint \"Hips\""),
        ("MOTION", "}", "line 16: expected MOTION or another ROOT"),
        ("Frames: 2", "Frames: -2", "line 17: expected the number of frames"),
        ("Frames: 2", "Frames: 4000000000", "line 17: 4000000000 frames of 2 joints exceed"),
        ("Frames: 2", "Frames: 8000000", "line 20: the file ends after 2 of 8000000 frames"),
        (" 2.5", " 2.5\n1 2 3", "line 21: the file ends in frame 3 of 2, after 3 of its 8 values"),
        (": .5", ": 0", "line 18: the frame time is 0, but must be positive"),
        ("0 0 0 0\n", "0 0 0\n", "line 19: frame 1 has 7 values, but there are 8 channels"),
        ("0 0 0 0\n", "0 0 0 0 0\n", "line 19: frame 1 has 9 values, but there are 8 channels"),
        (" 2.5", "", "line 20: the file ends in frame 2 of 2, after 7 of its 8 values"),
        (
            "2.5",
            "2,5",
            "line 20: expected a number, but found \"2,5\"; write decimals with a point",
        ),
        ("2.5", "NaN", "line 20: expected a number, but found \"NaN\", which is not a finite"),
        ("2.5", "1e39", "line 20: expected a number, but found \"1e39\", which is not a finite"),
    ];
    for (from, to, message) in faults {
        for line_end in ["\n", "\r\n", "\r"] {
            let found = refusal(&SAMPLE.replace(from, to).replace('\n', line_end));
            assert!(found.starts_with(message), "{found:?} should start with {message:?}");
        }
    }
}

#[test]
fn every_truncation_before_the_last_number_is_refused() {
    for end in 0..=SAMPLE.rfind(' ').unwrap() {
        assert!(refusal(&SAMPLE[..end]).starts_with("line "));
    }
}

#[test]
fn the_limits_are_exact() {
    let file = |joints: String| {
        format!(
            "HIERARCHY ROOT r {{ OFFSET 0 0 0 CHANNELS 1 Xrotation\n{joints}}} MOTION Frames: 1 Frame Time: 1 0"
        )
    };
    let deep = |n: usize| file("JOINT j { OFFSET 0 1 0\n".repeat(n - 1) + &"}".repeat(n - 1));
    let wide = |n: usize| file("JOINT j { OFFSET 0 1 0 }\n".repeat(n - 1));
    assert_eq!(parse(&deep(bvh::MAX_DEPTH)).joint_count(), bvh::MAX_DEPTH);
    assert_eq!(parse(&wide(bvh::MAX_JOINTS)).joint_count(), bvh::MAX_JOINTS);
    assert_eq!(refusal(&deep(100_000)), "line 2049: joints nest deeper than the limit of 2048");
    assert_eq!(refusal(&wide(100_000)), "line 8193: more than the limit of 8192 joints");
}

#[test]
fn frames_beyond_those_announced_are_read_with_a_warning() {
    let (motion, warning) =
        bvh::parse_and_warn(SAMPLE.replace("Frames: 2", "Frames: 1").as_bytes()).unwrap();
    assert_eq!(motion, parse(SAMPLE));
    assert_eq!(
        warning.unwrap().to_string(),
        "the header announces 1 frames, but there are 2; all were read"
    );
    assert!(bvh::parse_and_warn(SAMPLE.as_bytes()).unwrap().1.is_none());
    assert_eq!(parse(&SAMPLE.replace("Frames: 2", "Frames: 0")), motion);
    let empty =
        "HIERARCHY ROOT r { OFFSET 0 0 0 CHANNELS 1 Xrotation } MOTION Frames: 0 Frame Time: 1";
    assert_eq!(refusal(empty), "line 1: the clip has no frames");

    let joints = "JOINT j { OFFSET 0 1 0 }".repeat(bvh::MAX_JOINTS - 1);
    let frames = "\n0".repeat(bvh::MAX_SAMPLES / bvh::MAX_JOINTS + 1);
    let endless = format!(
        "HIERARCHY ROOT r {{ OFFSET 0 0 0 CHANNELS 1 Xrotation {joints} }} MOTION Frames: 1 Frame Time: 1{frames}"
    );
    assert!(refusal(&endless).starts_with("line 2050: the frames exceed the limit"));
}

#[test]
fn a_missing_or_oversized_file_is_named() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("oversized.bvh");
    std::fs::File::create(&path).unwrap().set_len(bvh::MAX_BYTES as u64 + 1).unwrap();
    let oversized = bvh::read(&path).unwrap_err().to_string();
    std::fs::remove_file(&path).unwrap();
    assert!(oversized.ends_with("oversized.bvh: larger than the limit of 256 MiB"), "{oversized}");
    assert!(bvh::read(&path).unwrap_err().to_string().contains("oversized.bvh: "));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn damaged_bytes_give_a_refusal_or_a_sound_clip(
        damage in prop::collection::vec((0..SAMPLE.len(), any::<u8>()), 1..4)
    ) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for (at, byte) in damage {
            bytes[at] = byte;
        }
        match bvh::parse(&bytes) {
            Ok(motion) => assert_sound(&motion),
            Err(error) => prop_assert!(error.line.is_some()),
        }
    }
}

fn assert_sound(motion: &Motion) {
    assert_eq!(motion.rotations.len(), motion.frame_count() * motion.joint_count());
    assert_eq!(motion.rotations.len(), motion.translations.len());
    assert!(motion.translations_f32().as_flattened().iter().all(|c| c.is_finite()));
    for q in &motion.rotations {
        assert!((q.iter().map(|c| c * c).sum::<f64>() - 1.0).abs() < 1e-14);
    }
}

#[test]
fn generated_clips_loop_move_smoothly_and_have_hinges() {
    for (name, motion) in generated::all() {
        assert_sound(&motion);
        assert_eq!(motion.joints, generated::walk().joints);
        let last = motion.frame_count() - 1;
        for joint in 0..motion.joint_count() {
            let turn = |a, b| angle_between(motion.rotation(a, joint), motion.rotation(b, joint));
            assert!(turn(0, last) < 1e-9, "{name} does not loop at joint {joint}");
            let step = (0..last).map(|frame| turn(frame, frame + 1)).fold(0.0, f64::max);
            assert!(step.to_degrees() < 45.0, "{name} jumps by {step} at joint {joint}");
        }
        for hinge in ["LeftLeg", "RightLeg", "LeftForeArm", "RightForeArm"] {
            let track = motion.track_f32(motion.joint_named(hinge).unwrap());
            assert!(track.iter().all(|q| q[1] == 0.0 && q[2] == 0.0), "{name}: {hinge}");
        }
    }
}

#[test]
fn generated_feet_neither_slide_nor_sink() {
    for (name, motion) in generated::all() {
        for toe in ["LeftToeBase", "RightToeBase"].map(|toe| motion.joint_named(toe).unwrap()) {
            let path: Vec<_> =
                (0..motion.frame_count()).map(|f| motion.model_pose(f)[toe].1).collect();
            assert!(path.iter().all(|position| position[1] > -1e-9), "{name} sinks");
            let planted: Vec<_> = path.windows(2).filter(|w| w[0][1].max(w[1][1]) < 1e-9).collect();
            assert!(planted.len() > path.len() / 4, "{name} floats");
            assert!(planted.iter().all(|w| length(sub(w[0], w[1])) < 1e-9), "{name} slides");
        }
    }
}

#[test]
#[ignore = "needs recorded motion in QUATKERN_SHARED"]
fn reads_every_recorded_clip() {
    for path in clips::recorded_clips() {
        let motion = bvh::read(&path).unwrap();
        assert_sound(&motion);
        let text = std::fs::read_to_string(&path).unwrap();
        let rows = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
        assert_eq!(motion.frame_count(), rows.filter(|row| !row.trim().is_empty()).count());
        assert_eq!(motion.joint_count(), text.matches("CHANNELS").count());
    }
}
