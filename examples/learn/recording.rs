//! Clips of one skeleton, end to end, in the forms that the library takes.

use crate::mocap::motion::{Joint, Motion};
use quatkern::skeleton::{Poses, Skeleton, Transform};
use quatkern::{Grid, Quat, Result};

#[derive(Clone)]
pub struct Recording {
    pub joints: Vec<Joint>,
    pub rotations: Vec<Quat>,
    pub transforms: Vec<Transform>,
}

impl Recording {
    /// The clips must have the same joints, though their bones may differ in length.
    pub fn of<'a>(clips: impl IntoIterator<Item = &'a Motion>) -> Self {
        let mut all = Self { joints: Vec::new(), rotations: Vec::new(), transforms: Vec::new() };
        for clip in clips {
            all.joints.clone_from(&clip.joints);
            for (q, position) in clip.rotations_f32().into_iter().zip(clip.translations_f32()) {
                all.rotations.push(q.into());
                all.transforms.push(Transform::new(q.into(), position.into()));
            }
        }
        all
    }

    pub fn frames(&self) -> usize {
        self.rotations.len() / self.joints.len()
    }

    pub fn joint_named(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name.eq_ignore_ascii_case(name))
    }

    pub fn roots(&self) -> Vec<usize> {
        (0..self.joints.len()).filter(|&joint| self.joints[joint].parent.is_none()).collect()
    }

    pub fn skeleton(&self) -> Result<Skeleton> {
        let parents: Vec<_> = self.joints.iter().map(|joint| joint.parent).collect();
        Skeleton::new(&parents, &self.transforms[..parents.len()])
    }

    pub fn grid(&self) -> Result<Grid<'_, Quat>> {
        Grid::new(&self.rotations, self.joints.len())
    }

    pub fn poses(&self) -> Result<Poses<'_>> {
        Poses::new(&self.transforms, self.joints.len())
    }
}
