//! Runs the examples and the programs in `c_examples` as a user would.

#[path = "programs/character.rs"]
mod character;
#[path = "../examples/support/mod.rs"]
mod clips;
#[cfg(unix)]
#[path = "programs/cpp_mistakes.rs"]
mod cpp_mistakes;
#[path = "programs/manual.rs"]
mod manual;
#[path = "programs/mistakes.rs"]
mod mistakes;
mod support;

use clips::{bvh, generated, motion::Motion};
use glam::DQuat;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use support::{assert_within, reference};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Cargo's list of what it built. After a plain `cargo test`, all of it is there already.
static ARTIFACTS: LazyLock<String> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT).args(["build", "--examples", "--message-format=json"]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    printed_by(&mut cargo)
});

fn artifact(wanted: impl Fn(&Path) -> bool) -> PathBuf {
    let mut paths = ARTIFACTS.split('"').map(|text| PathBuf::from(text.replace("\\\\", "\\")));
    paths.find(|path| wanted(path) && path.is_absolute()).expect("a file that Cargo built")
}

#[cfg(unix)]
fn archive() -> PathBuf {
    artifact(|path| path.extension().is_some_and(|e| e == "a"))
}

fn average() -> Command {
    example("average")
}

fn example(name: &str) -> Command {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    Command::new(artifact(|path| path.ends_with(&name)))
}

fn printed_by(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().expect("a program that starts");
    let stdout = String::from_utf8(stdout).unwrap();
    assert!(status.success(), "{command:?}\n{stdout}\n{}", String::from_utf8_lossy(&stderr));
    stdout
}

fn assert_means(printed: &str, motion: &Motion) {
    let mut lines = printed.lines();
    for (index, joint) in motion.joints.iter().enumerate() {
        let numbers = lines.next().and_then(|line| line.strip_prefix(&joint.name)).unwrap();
        let words: Vec<&str> = numbers.split_whitespace().take(4).collect();
        assert!(words.iter().all(|word| word.split_once('.').unwrap().1.len() == 7), "{numbers}");
        let found = DQuat::from_array(std::array::from_fn(|c| words[c].parse().unwrap()));
        let track = (0..motion.frame_count()).map(|frame| motion.rotation(frame, index));
        let (mean, gap) = reference::eigenvector_mean(track.map(|q| (DQuat::from_array(q), 1.0)));
        // Rounding the inputs moves a mean in inverse proportion to its gap.
        assert_within(reference::angle(found, mean), f64::max(2e-6, 4e-7 / gap), &joint.name);
        assert!(found.w >= 0.0);
    }
    let rest: Vec<&str> = lines.collect();
    assert!(rest[1].starts_with("back end: ") && rest[2].contains("scalar"), "{rest:?}");
    let kernels =
        ["multiply", "exp", "log", "sinc", "Blow's nlerp", "accumulation", "power iteration"];
    assert_eq!(rest.len(), 3 + kernels.len());
    for (line, name) in rest[3..].iter().zip(kernels) {
        let figures = line.strip_prefix(name).and_then(|line| line.strip_suffix('x')).unwrap();
        let figures: Vec<f64> = figures.split_whitespace().map(|x| x.parse().unwrap()).collect();
        // There is a time for each width, and then the speed-up.
        let widths = rest[2].matches("-wide").count() + 1;
        assert!(figures.len() == widths + 1 && figures.iter().all(|x| x.is_finite()), "{line}");
    }
}

#[test]
fn average_uses_a_generated_clip_by_default() {
    assert_means(&printed_by(&mut average()), &generated::walk());
}

#[test]
fn average_reads_a_file_and_names_the_line_of_a_fault() {
    let text = "HIERARCHY\nROOT Left Hip\n{\nOFFSET 0 0 0\nCHANNELS 2 Zrotation Xrotation\n}\n\
                MOTION\nFrames: 3\nFrame Time: 0.1\n170 5\n-170 -5\n180 20\n";
    let path = Path::new(SCRATCH).join("half turn.bvh");
    std::fs::write(&path, text).unwrap();
    assert_means(&printed_by(average().arg(&path)), &bvh::read(&path).unwrap());

    std::fs::write(&path, text.replace("-5", "five")).unwrap();
    let Output { status, stdout, stderr } = average().arg(&path).output().unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&stderr).contains("half turn.bvh: line 11: expected a number"));
}

#[test]
#[ignore = "needs recorded motion in QUATKERN_SHARED"]
fn average_is_right_on_every_recorded_clip() {
    for path in clips::recorded_clips() {
        assert_means(&printed_by(average().arg(&path)), &bvh::read(&path).unwrap());
    }
}

#[test]
fn pose_prints_each_joint_between_frames() {
    let text = "HIERARCHY\nROOT Hip\n{\nOFFSET 9 9 9\nCHANNELS 4 Xposition Yposition Zposition Zrotation\n\
                JOINT Knee\n{\nOFFSET 2 0 0\nCHANNELS 1 Zrotation\n}\n}\n\
                MOTION\nFrames: 2\nFrame Time: 1\n0 0 0 0 0\n0 0 4 120 0\n";
    let path = Path::new(SCRATCH).join("leg.bvh");
    std::fs::write(&path, text).unwrap();
    let printed = printed_by(example("pose").arg(&path).arg("0.5"));
    let wanted = [("Hip", [0.0, 0.0, 2.0]), ("Knee", [1.0, 3f64.sqrt(), 2.0])];
    assert_eq!(printed.lines().count(), 2);
    for (line, (name, position)) in printed.lines().zip(wanted) {
        let numbers = line.strip_prefix(name).unwrap().split_whitespace();
        let errors =
            position.iter().zip(numbers).map(|(x, word)| (x - word.parse::<f64>().unwrap()).abs());
        assert_within(support::worst(errors), 3e-6, line);
    }
}

#[test]
fn the_examples_that_draw_write_finite_pictures() {
    for (name, pictures) in [("compare", 4), ("learn", 3), ("crowd", 1)] {
        let folder = Path::new(SCRATCH).join(name);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        let flags: &[&str] = if name == "crowd" { &[] } else { &["--out", "."] };
        let printed = printed_by(example(name).current_dir(&folder).args(flags));
        assert!(!printed.contains("NaN"), "{printed}");
        let files = folder.read_dir().unwrap().map(|file| file.unwrap().path());
        let drawn: Vec<_> = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
        assert_eq!(drawn.len(), pictures);
        assert!(drawn.iter().all(|svg| svg.trim_end().ends_with("</svg>") && !svg.contains("NaN")));
    }
}

#[test]
fn threads_agree_with_one_thread() {
    assert!(printed_by(&mut example("threads")).contains("matrices that one thread gives"));
}

#[test]
#[cfg(unix)]
fn the_c_and_cpp_programs_pass_their_own_checks() {
    // Make cannot take spaces in paths, and the checkout's may have some.
    let folder = std::env::temp_dir().join(format!("quatkern-programs-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    std::os::unix::fs::symlink(archive(), folder.join("libquatkern.a")).unwrap();
    let printed = printed_by(
        Command::new("make")
            .current_dir(ROOT)
            .args(["-C", "c_examples", "run", "CFLAGS=-Werror", "CXXFLAGS=-Werror"])
            .arg(format!("BUILD={}", folder.display()))
            .arg(format!("ARCHIVE={}/libquatkern.a", folder.display())),
    );
    std::fs::remove_dir_all(folder).unwrap();
    assert!(printed.contains("mean of 1001 rotations") && printed.contains("spun 1003 transforms"));
    assert!(printed.contains("marker 7 at 2.50 s") && printed.contains("5 characters went"));
    assert!(
        printed.contains("marker \"RightFoot\" at 0.50 s") && printed.contains("\"brow\": 0.25")
    );
}

/// Builds and runs the program in one language's folder of `tests/interface`.
#[cfg(unix)]
fn run_interface_test(language: &str, compiler: &str, standard: &str) {
    let folder = Path::new(ROOT).join("tests/interface").join(language);
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let program = Path::new(SCRATCH).join(format!("interface-{language}"));
    printed_by(
        Command::new(compiler)
            .current_dir(ROOT)
            .args([standard, "-pedantic-errors", "-Iinclude", "-o"])
            .arg(&program)
            .args(files.filter(|path| path.extension().is_some_and(|e| e == language)))
            .arg(archive())
            .args(["-lpthread", "-ldl", "-lm"]),
    );
    let models = Path::new(ROOT).join("tests/released/1.0.0/models");
    assert_eq!(printed_by(Command::new(program).arg(models)), "0 failures\n");
}

#[test]
#[cfg(unix)]
fn each_part_of_the_c_interface_works() {
    run_interface_test("c", "cc", "-std=c99");
}

#[test]
#[cfg(unix)]
fn each_part_of_the_cpp_interface_works() {
    run_interface_test("cpp", "c++", "-std=c++17");
}

/// Builds C++ files of `tests/linking` into one program, and returns what it prints.
#[cfg(unix)]
fn run_cpp(name: &str, sources: &[&str]) -> String {
    let program = Path::new(SCRATCH).join(name);
    printed_by(
        Command::new("c++")
            .current_dir(ROOT)
            .args(["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude", "-o"])
            .arg(&program)
            .args(sources.iter().map(|source| format!("tests/linking/{source}")))
            .arg(archive())
            .args(["-lpthread", "-ldl", "-lm"]),
    );
    printed_by(&mut Command::new(program))
}

#[test]
#[cfg(unix)]
fn contiguous_cpp_ranges_reach_the_plain_pointer_calls() {
    assert_eq!(run_cpp("plain-pointers", &["plain_pointers.cpp"]), "0 failures\n");
}

#[test]
#[cfg(unix)]
fn the_kernels_header_and_the_whole_header_share_a_program() {
    let sources = ["features/kernels_only.cpp", "features/whole_header.cpp"];
    assert_eq!(run_cpp("two-headers", &sources), "");
}
