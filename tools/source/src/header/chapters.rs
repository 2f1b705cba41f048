//! The order in which the header reads.
//!
//! A chapter is a list of files, and each file is a section. A type is printed in its file's
//! section, or just before the first declaration that uses it if that comes sooner. Its constants
//! follow it.

use super::declarations::{Declaration, Kind};

/// A title and its files. A file is named by the start of its path in `src/ffi`, or by all of the
/// path and a dot.
type Chapter = (&'static str, &'static [&'static str]);

/// The chapters that quatkern/kernels.h declares too.
const KERNEL_CHAPTERS: &[Chapter] = &[
    ("Statuses, versions and back ends", &["status", "version"]),
    ("Views of your memory", &["views", "generated/twins", "calls/offsets", "calls/copies"]),
    (
        "Rotations, element by element",
        &[
            "generated/batch_algebra",
            "generated/batch_exponential",
            "generated/batch_geometry",
            "generated/batch_convert",
            "generated/batch_interpolate",
            "generated/plain_pointers",
        ],
    ),
    ("Averages", &["calls/averages", "generated/average_", "calls/fits"]),
    (
        "Splines, tracks and logs",
        &["generated/batch_spline", "generated/batch_vector_spline", "generated/track_"],
    ),
];

/// The chapters that need a feature, which each title names.
const ANIMATION_CHAPTERS: &[Chapter] = &[
    ("Transforms and poses (animation)", &["generated/animation/pose_", "animation/handles/poses"]),
    (
        "Skeletons, clips and kinematics (animation)",
        &[
            "animation/handles/rig",
            "animation/calls/import",
            "animation/check/scratch",
            "generated/animation/handle_skeleton",
            "generated/animation/skeleton_kinematics",
            "generated/animation/skeleton_matrices",
            "generated/animation/skeleton_model_additive",
            "generated/animation/handle_clip.",
            "generated/animation/clip_",
            "animation/calls/cooked",
        ],
    ),
    (
        "Rigs: stored skeletons, names and skins (animation)",
        &["animation/handles/stored_rig", "animation/calls/rig", "generated/animation/handle_rig"],
    ),
    (
        "Animating a crowd (animation)",
        &["animation/calls/crowd", "animation/handles/crowd", "animation/calls/curves"],
    ),
    (
        "Transitions and locomotion (animation)",
        &[
            "animation/calls/transitions",
            "animation/calls/locomotion",
            "generated/animation/handle_clip_space",
            "generated/animation/handle_cycles",
        ],
    ),
    (
        "Skinning (animation)",
        &["animation/calls/skinning", "generated/animation/handle_prepared_mesh"],
    ),
    (
        "Retargeting and mirroring (animation)",
        &[
            "animation/handles/retargeting",
            "generated/animation/handle_retarget",
            "generated/animation/skeleton_retarget",
            "generated/animation/handle_mirror",
            "generated/animation/skeleton_mirror",
        ],
    ),
    (
        "Inverse kinematics (animation)",
        &["animation/calls/ik", "generated/animation/ik_", "generated/animation/handle_chain"],
    ),
    (
        "Joint limits (animation)",
        &[
            "animation/handles/joint_models",
            "generated/animation/handle_joint_models",
            "generated/animation/limits",
        ],
    ),
    ("Cooking a clip (cook)", &["cook"]),
    (
        "Learning from motion (learned)",
        &[
            "learned/fits",
            "generated/learned/handle_blend_space",
            "generated/learned/blend",
            "generated/learned/handle_eigenpostures",
            "generated/learned/posture",
            "generated/learned/sample",
            "learned/expressive",
        ],
    ),
];

/// The header's two parts, each of which ends in the title of its inline helpers.
pub struct Arranged {
    pub contents: String,
    pub kernels: String,
    pub animation: String,
}

struct Printer<'a> {
    waiting: Vec<Declaration<'a>>,
    text: String,
}

impl<'a> Printer<'a> {
    /// Prints each waiting declaration that is `wanted`, between what it needs and what follows it.
    fn print(&mut self, wanted: &dyn Fn(&Declaration<'a>) -> bool) {
        while let Some(index) = self.waiting.iter().position(wanted) {
            let this = self.waiting.remove(index);
            self.print(&|other| other.kind != Kind::Function && this.uses(&other.name));
            if this.kind == Kind::Type && this.source.name.contains("check/") {
                // A file of checks has no section, so its limits are printed with its first type.
                self.print(&|other| {
                    let is_limit = other.kind == Kind::Constant && other.follows.is_none();
                    is_limit && other.source.name == this.source.name
                });
            }
            let joins_its_type = this.kind == Kind::Constant && this.follows.is_some();
            self.text += if joins_its_type { "" } else { "\n" };
            self.text += &this.text;
            self.text += "\n";
            self.print(&|other| other.follows.as_ref() == Some(&this.name));
        }
    }

    /// The title of each file's section goes before it, unless it has nothing left to print.
    fn sections(&mut self, wanted: impl Fn(&Declaration<'a>) -> bool) {
        while let Some(first) = self.waiting.iter().find(|d| d.follows.is_none() && wanted(d)) {
            let source = first.source;
            self.text += &format!("\n/* ---- {} ---- */\n", source.title);
            self.print(&|other| other.follows.is_none() && other.source.name == source.name);
        }
    }
}

/// The title and text of each chapter. Calls of files that no chapter names get one more.
fn fill(chapters: &[Chapter], declarations: Vec<Declaration<'_>>) -> Vec<(&'static str, String)> {
    let mut printer = Printer { waiting: declarations, text: String::new() };
    let mut filled = Vec::new();
    for (title, files) in chapters {
        for file in *files {
            printer
                .sections(|declaration| format!("{}.", declaration.source.name).starts_with(file));
        }
        filled.push((*title, std::mem::take(&mut printer.text)));
    }
    printer.sections(|declaration| declaration.kind == Kind::Function);
    printer.print(&|_| true);
    if !printer.text.is_empty() {
        filled.push(("Other declarations", printer.text));
    }
    filled
}

pub fn arrange(declarations: Vec<Declaration<'_>>) -> Arranged {
    let (of_kernels, of_features) =
        declarations.into_iter().partition(|d| d.source.is_of_kernels());
    let (mut contents, rule) = (Vec::new(), "=".repeat(96));
    let mut part = |chapters, declarations, helpers| {
        let mut body = Vec::new();
        for (title, text) in fill(chapters, declarations).into_iter().chain([(helpers, "".into())])
        {
            let number = contents.len() + 1;
            contents.push(format!(" *   {number:2}. {title}"));
            body.push(format!("/* {rule}\n * {number}. {title}\n * {rule} */\n{text}"));
        }
        body.join("\n")
    };
    let kernels = part(KERNEL_CHAPTERS, of_kernels, "Inline helpers that make views");
    let animation = part(ANIMATION_CHAPTERS, of_features, "Inline helpers for animation");
    Arranged { contents: contents.join("\n"), kernels, animation }
}
