//! The order in which the header reads.
//!
//! A chapter is a list of files, and each file is a section. A type comes with its own file, or
//! earlier if a call needs it, or with the first call that does if its file is in no chapter. Its
//! constants follow it.

use super::declarations::{Declaration, Kind};

/// Files are named by the start of their path in `src/ffi`, or by all of it and a dot.
const CHAPTERS: &[(&str, &[&str])] = &[
    ("Statuses, versions and back ends", &["status", "version"]),
    ("Views of your memory", &["views", "generated/twins", "calls/copies"]),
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
    ("Transforms and poses", &["generated/pose_", "handles/pose"]),
    (
        "Skeletons, clips and kinematics",
        &[
            "handles/animation",
            "calls/import",
            "check/scratch",
            "generated/skeleton.",
            "generated/skeleton_kinematics",
            "generated/skeleton_matrices",
            "generated/clip.",
            "generated/clip_playback",
            "calls/cooking",
        ],
    ),
    ("Animating a crowd", &["calls/crowd", "handles/crowd", "calls/curves"]),
    (
        "Transitions and locomotion",
        &["calls/transitions", "calls/locomotion", "generated/clip_space", "generated/cycles"],
    ),
    ("Skinning", &["calls/skinning"]),
    (
        "Retargeting and mirroring",
        &[
            "handles/retargeting",
            "generated/retarget",
            "generated/skeleton_retarget",
            "generated/mirror",
            "generated/skeleton_mirror",
        ],
    ),
    ("Inverse kinematics", &["calls/ik", "generated/ik_", "generated/chain"]),
    (
        "Learning from motion",
        &[
            "handles/models",
            "generated/joint_models",
            "generated/limits_",
"generated/learned_sample",
            "generated/blend_space",
            "generated/learned_blend",
            "generated/eigenpostures",
            "generated/learned_posture",
        ],
    ),
    // Any file with calls that is not named above.
    ("Other calls", &[]),
];

const HELPERS: &str = "Inline helpers that make views";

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
            if this.kind == Kind::Type && this.source.name.starts_with("check/") {
                // Its limits, which have no section to go in.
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

/// The table of contents, and the chapters up to the title of the helpers.
pub fn arrange(declarations: Vec<Declaration<'_>>) -> (String, String) {
    let mut printer = Printer { waiting: declarations, text: String::new() };
    let mut chapters = Vec::new();
    for (title, files) in CHAPTERS {
        for file in *files {
            printer
                .sections(|declaration| format!("{}.", declaration.source.name).starts_with(file));
        }
        if files.is_empty() {
            printer.sections(|declaration| declaration.kind == Kind::Function);
            printer.print(&|_| true);
        }
        if !printer.text.is_empty() {
            chapters.push((*title, std::mem::take(&mut printer.text)));
        }
    }
    chapters.push((HELPERS, String::new()));

    let (mut contents, mut body, rule) = (Vec::new(), Vec::new(), "=".repeat(96));
    for (number, (title, text)) in (1..).zip(chapters) {
        contents.push(format!(" *   {number:2}. {title}"));
        body.push(format!("/* {rule}\n * {number}. {title}\n * {rule} */\n{text}"));
    }
    (contents.join("\n"), body.join("\n"))
}
