//! Plain, limited and expressive IK on goals from recorded poses.

use crate::recording::Recording;
use quatkern::ik::{Chain, ChainOptions, ExpressiveOptions};
use quatkern::model::{
    BlendSpace, BlendSpaceFitOptions, EigenpostureFitOptions, Eigenpostures, JointModels,
};
use quatkern::skeleton::{Poses, Transform};
use quatkern::{Grid, GridMut, Kernels, Quat, Result, Vec3};

/// The frames that the blend space takes as examples, evenly spaced among all.
const EXAMPLES: usize = 200;

/// In half-angle radians: about 6° a joint.
const POSTURE_ERROR: f32 = 0.05;

/// A goal is reached within this share of the chain's length.
const REACHED: f32 = 1e-3;

pub const METHODS: [&str; 3] = ["plain", "limited", "expressive"];

/// A limb, and all that was learned about it.
pub struct Limb {
    pub chain: Chain,
    pub models: JointModels,
    space: BlendSpace,
    postures: Eigenpostures,
}

/// One method's answers, frame by frame.
pub struct Solved {
    #[allow(dead_code, reason = "the tests check them against the limits")]
    pub rotations: Vec<Quat>,
    pub reached: Vec<bool>,
    /// From the recorded pose: the root mean square angle of the joints that move the effector, in
    /// degrees.
    pub distances: Vec<f32>,
}

impl Solved {
    pub fn percent_reached(&self) -> f32 {
        100.0 * self.reached.iter().filter(|&&reached| reached).count() as f32
            / self.reached.len() as f32
    }

    pub fn mean_distance(&self) -> f32 {
        self.distances.iter().sum::<f32>() / self.distances.len() as f32
    }
}

/// The model-space transform of a joint.
pub fn place(
    recording: &Recording,
    rotations: &[Quat],
    frame: usize,
    joint: usize,
) -> (glam::Quat, glam::Vec3) {
    let index = frame * recording.joints.len() + joint;
    let (turn, origin) = recording.joints[joint]
        .parent
        .map_or(Default::default(), |parent| place(recording, rotations, frame, parent));
    let offset = glam::Vec3::from(recording.transforms[index].translation.to_array());
    (turn * glam::Quat::from_array(rotations[index].to_array()), origin + turn * offset)
}

impl Limb {
    pub fn learn(training: &Recording, base: usize, tip: usize) -> Result<Self> {
        let (kernels, joints) = (Kernels::fastest(), training.joints.len());
        let chain = Chain::new(&training.skeleton()?, base, tip, &Default::default())?;
        let models = JointModels::fit(training.grid()?, &Default::default())?;

        let frames =
            training.transforms.chunks(joints).step_by(training.frames().div_ceil(EXAMPLES));
        let examples: Vec<Transform> = frames.flatten().copied().collect();
        let mut effectors = vec![[0.0f32; 3]; examples.len() / joints];
        let examples = Poses::new(&examples, joints)?;
        kernels.chain_effectors(&mut effectors, &chain, examples)?;
        let mut smoothly = BlendSpaceFitOptions::default();
        (smoothly.width, smoothly.smoothing) = (0.3 * length(training, &chain, 0), 0.1);
        let inputs = Grid::new(effectors.as_flattened(), 3)?;
        let space = BlendSpace::fit(inputs.into(), examples.rotations, &smoothly)?;

        let (mut few, roots) = (EigenpostureFitOptions::default(), training.roots());
        (few.target_error, few.left_out) = (POSTURE_ERROR, &roots);
        let postures = Eigenpostures::fit(training.grid()?, &few)?;
        Ok(Self { chain, models, space, postures })
    }

    /// By each of the [`METHODS`], reaches for where the tip is in each frame of `test`. The limb
    /// starts at its mean pose, and the rest of the body is as recorded.
    pub fn solve(&self, test: &Recording) -> Result<[Solved; 3]> {
        let limited = ChainOptions::from(&self.models);
        let mut expressive = ExpressiveOptions::from(limited);
        (expressive.blend_space, expressive.postures) = (Some(&self.space), Some(&self.postures));
        let [plain, limited] = [ChainOptions::default(), limited].map(ExpressiveOptions::from);
        Ok([
            self.solve_by(test, &plain)?,
            self.solve_by(test, &limited)?,
            self.solve_by(test, &expressive)?,
        ])
    }

    fn solve_by(&self, test: &Recording, options: &ExpressiveOptions<'_>) -> Result<Solved> {
        let (kernels, joints, frames) = (Kernels::fastest(), test.joints.len(), test.frames());
        let (movers, tip) = self.chain.joints().split_at(self.chain.joints().len() - 1);
        let goal = |frame| Vec3::from(place(test, &test.rotations, frame, tip[0]).1.to_array());
        let goals: Vec<Vec3> = (0..frames).map(goal).collect();
        let mut rotations = test.rotations.clone();
        for pose in rotations.chunks_mut(joints) {
            for &joint in movers {
                pose[joint] = self.models.joint(joint).unwrap_or_default().mean;
            }
        }

        let (out, mut residuals) = (GridMut::new(&mut rotations, joints)?, vec![0.0f32; frames]);
        let poses = Poses { rotations: out.into(), ..test.poses()? };
        kernels.solve_expressive(
            out,
            Some((&mut residuals).into()),
            None,
            &self.chain,
            poses,
            (&goals).into(),
            options,
        )?;

        let mut angles = vec![0.0f32; rotations.len()];
        kernels.angle_between(&mut angles, &rotations, &test.rotations)?;
        let distance = |angles: &[f32]| {
            let squares: f32 = movers.iter().map(|&joint| angles[joint].powi(2)).sum();
            (squares / movers.len() as f32).sqrt().to_degrees()
        };
        let reached = |frame: usize| residuals[frame] <= REACHED * length(test, &self.chain, frame);
        let (reached, distances) =
            ((0..frames).map(reached).collect(), angles.chunks(joints).map(distance).collect());
        Ok(Solved { rotations, reached, distances })
    }
}

fn length(recording: &Recording, chain: &Chain, frame: usize) -> f32 {
    let pose = &recording.transforms[frame * recording.joints.len()..];
    let bone = |&joint: &usize| glam::Vec3::from(pose[joint].translation.to_array()).length();
    chain.joints()[1..].iter().map(bone).sum()
}
