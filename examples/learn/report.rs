//! Reads the clips, fits the models and says what was found.

use crate::mocap::motion::Motion;
use crate::mocap::{bvh, generated};
use crate::pictures;
use crate::reach::{Limb, METHODS};
use crate::recording::Recording;
use quatkern::Quat;
use quatkern::model::{EigenpostureFitOptions, Eigenpostures, JointModel, JointModels};
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: learn [--out FOLDER] [CLIP.bvh ...]
Prints each joint's model as `name x y z w sigma1 sigma2 sigma3 radius dof`, fitted to all frames of
clips that share a skeleton, and draws pictures in FOLDER (target/learn). Without files it uses
generated clips.";

/// The base and tip of an arm and of a leg, under their usual names.
const LIMBS: [[&str; 2]; 2] = [["RightArm", "RightHand"], ["LeftUpLeg", "LeftFoot"]];

pub fn run() -> Outcome {
    let out = &mut io::stdout().lock();
    let (mut folder, mut paths) = (PathBuf::from("target/learn"), Vec::new());
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("-h" | "--help") => return Ok(writeln!(out, "{USAGE}")?),
            Some("--out") => folder = arguments.next().ok_or(USAGE)?.into(),
            Some(flag) if flag.starts_with("--") => return Err(USAGE.into()),
            _ => paths.push(PathBuf::from(argument)),
        }
    }
    let clips = read(&paths)?;
    let all = Recording::of(&clips);

    let models = JointModels::fit(all.grid()?, &Default::default())?;
    let joints: Vec<JointModel> = (0..all.joints.len()).filter_map(|j| models.joint(j)).collect();
    for (joint, model) in all.joints.iter().zip(&joints) {
        let (Quat { x, y, z, w }, [a, b, c], radius) = (model.mean, model.deviations, model.radius);
        let (name, freedom) = (&joint.name, model.degrees_of_freedom());
        writeln!(
            out,
            "{name} {x:.7} {y:.7} {z:.7} {w:.7} {a:.7} {b:.7} {c:.7} {radius:.7} {freedom}"
        )?;
    }
    writeln!(out, "\nfitted to {} frames", all.frames())?;

    std::fs::create_dir_all(&folder).map_err(|e| format!("{}: {e}", folder.display()))?;
    let spread = |&j: &usize| (all.joints[j].parent.is_some(), joints[j].deviations[1].to_bits());
    let widest = (0..joints.len()).max_by_key(spread).unwrap_or(0);
    let joint = all.joint_named(LIMBS[0][0]).unwrap_or(widest);
    save(out, &folder.join("limit.svg"), pictures::limit(&all, joint, &joints[joint])?)?;
    postures(out, &folder, &all)?;
    reaches(out, &folder, &clips, &all)
}

fn read(paths: &[PathBuf]) -> Outcome<Vec<Motion>> {
    if paths.is_empty() {
        return Ok(vec![
            generated::reach(),
            generated::wave(),
            generated::run(),
            generated::walk(),
        ]);
    }
    let clips = paths.iter().map(bvh::read).collect::<Result<Vec<_>, _>>()?;
    let hierarchy =
        |clip: &Motion| clip.joints.iter().map(|j| (j.name.clone(), j.parent)).collect::<Vec<_>>();
    match clips.iter().position(|clip| hierarchy(clip) != hierarchy(&clips[0])) {
        Some(odd) => Err(format!(
            "{}: its joints are not those of {}",
            paths[odd].display(),
            paths[0].display()
        )
        .into()),
        None => Ok(clips),
    }
}

fn save(out: &mut impl Write, path: &Path, picture: String) -> Outcome {
    std::fs::write(path, picture).map_err(|e| format!("{}: {e}", path.display()))?;
    Ok(writeln!(out, "drew {}", path.display())?)
}

fn postures(out: &mut impl Write, folder: &Path, all: &Recording) -> Outcome {
    let (mut options, roots) = (EigenpostureFitOptions::default(), all.roots());
    if all.joints.len() > Eigenpostures::MAX_JOINTS {
        return Ok(writeln!(out, "too many joints for eigenpostures")?);
    } else if roots.len() < all.joints.len() {
        options.left_out = &roots;
    }
    let postures = Eigenpostures::fit(all.grid()?, &options)?;
    let curve = &postures.error_curve()[..=postures.component_count()];
    let degrees: Vec<f32> = curve.iter().map(|error| 2.0 * error.to_degrees()).collect();
    let [rough, fine] = [5.0, 1.0].map(|target| degrees.partition_point(|&error| error > target));
    let total = postures.component_count();
    writeln!(
        out,
        "\neigenpostures: {rough} of {total} leave under 5 degrees a joint, and {fine} under 1"
    )?;
    save(out, &folder.join("eigenpostures.svg"), pictures::error_curve(&degrees)?)
}

/// The named limbs that the skeleton has, or else the last three joints of its deepest branch.
fn limbs(all: &Recording) -> Vec<[usize; 2]> {
    let lineage = |joint| std::iter::successors(Some(joint), |&j: &usize| all.joints[j].parent);
    let named = LIMBS
        .iter()
        .filter_map(|[base, tip]| Some([all.joint_named(base)?, all.joint_named(tip)?]));
    let named: Vec<_> =
        named.filter(|&[base, tip]| lineage(tip).take(8).any(|j| j == base)).collect();
    let deepest = (0..all.joints.len()).max_by_key(|&joint| lineage(joint).count());
    let fallback = deepest.and_then(|tip| Some([lineage(tip).take(3).skip(1).last()?, tip]));
    if named.is_empty() { fallback.into_iter().collect() } else { named }
}

fn reaches(out: &mut impl Write, folder: &Path, clips: &[Motion], all: &Recording) -> Outcome {
    let (others, last) = clips.split_at(clips.len() - 1);
    let (others, test) = (Recording::of(others), Recording::of(last));
    let held_out = others.rotations.len() >= 2 * all.joints.len();
    let training = if held_out { &others } else { all };
    if all.joints.len() > Eigenpostures::MAX_JOINTS {
        return Ok(());
    }
    let source =
        if held_out { "the last clip, which is left out of this fit" } else { "the fitted frames" };
    writeln!(out, "\nIK on goals from {source}:")?;
    let mut picture = None;
    for [base, tip] in limbs(all) {
        let limb = Limb::learn(training, base, tip)?;
        let solved = limb.solve(&test)?;
        for (method, solved) in METHODS.iter().zip(&solved) {
            let (name, reached, distance) =
                (&all.joints[tip].name, solved.percent_reached(), solved.mean_distance());
            writeln!(
                out,
                "  {method:<10} {name:<10} reached {reached:5.1}%, {distance:4.1} degrees from the recording"
            )?;
        }
        if picture.is_none() {
            picture = Some(pictures::reach(&test, &limb)?);
        }
    }
    picture.map_or(Ok(()), |picture| save(out, &folder.join("reach.svg"), picture))
}
