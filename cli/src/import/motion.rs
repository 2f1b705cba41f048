//! A skeleton with evenly spaced poses, as plain data.

use super::rotation::{IDENTITY, Rotation, Vector, add, mul, rotate};

/// A joint of a [`Motion`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// Its name in the file.
    pub name: String,
    /// Always before this joint. `None` for a root, of which there may be several.
    pub parent: Option<usize>,
    /// The rest position, in the parent's frame.
    pub offset: Vector,
    /// Where the last bone of a limb ends, in this joint's frame.
    pub end_site: Option<Vector>,
}

/// At least one joint and one frame. Frame 0 is at time 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// Each comes after its parent.
    pub joints: Vec<Joint>,
    /// Seconds from one frame to the next.
    pub frame_time: f64,
    /// Relative to the parent, frame by frame: joint `j` of frame `f` is at `f * joints.len() + j`.
    /// Signs are as the angles give them, so they may flip between frames.
    pub rotations: Vec<Rotation>,
    /// In the parent's frame and in the same order: the joint's offset, unless it is animated.
    pub translations: Vec<Vector>,
}

impl Motion {
    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.rotations.len() / self.joints.len()
    }

    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        (self.frame_count() - 1) as f64 * self.frame_time
    }

    /// The first joint that has this name, in any letter case.
    pub fn joint_named(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name.eq_ignore_ascii_case(name))
    }

    /// A joint's rotation in a frame, relative to its parent.
    pub fn rotation(&self, frame: usize, joint: usize) -> Rotation {
        self.rotations[frame * self.joints.len() + joint]
    }

    /// A joint's translation in a frame, relative to its parent.
    pub fn translation(&self, frame: usize, joint: usize) -> Vector {
        self.translations[frame * self.joints.len() + joint]
    }

    /// [`Self::rotations`], narrowed.
    pub fn rotations_f32(&self) -> Vec<[f32; 4]> {
        self.rotations.iter().copied().map(narrow).collect()
    }

    /// [`Self::translations`], narrowed.
    pub fn translations_f32(&self) -> Vec<[f32; 3]> {
        self.translations.iter().copied().map(narrow).collect()
    }

    /// One joint's rotation in every frame, narrowed.
    pub fn track_f32(&self, joint: usize) -> Vec<[f32; 4]> {
        (0..self.frame_count()).map(|frame| narrow(self.rotation(frame, joint))).collect()
    }

    /// Every joint's rotation and position in model space.
    pub fn model_pose(&self, frame: usize) -> Vec<(Rotation, Vector)> {
        let mut pose: Vec<(Rotation, Vector)> = Vec::with_capacity(self.joints.len());
        for (index, joint) in self.joints.iter().enumerate() {
            let (turn, origin) = joint.parent.map_or((IDENTITY, [0.0; 3]), |parent| pose[parent]);
            pose.push((
                mul(turn, self.rotation(frame, index)),
                add(origin, rotate(turn, self.translation(frame, index))),
            ));
        }
        pose
    }
}

/// Rounds doubles to floats.
pub fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}
