//! The controller of one character. Every call in it takes any number of them.

use crate::model::Character;
use crate::picture::Shape;
use quatkern::crowd::{self, AnimateOptions, MovingPoses, Outputs, Transitions};
use quatkern::ik::Aim;
use quatkern::locomotion::{MixedClip, mixed_layers};
use quatkern::skeleton::{Poses, PosesMut, Transform, TransformsMut};
use quatkern::skin::{Influences, Skin, SkinningMethod, Vertices, VerticesMut};
use quatkern::{Grid, GridMut, Kernels, Mat4, Result, Vec3};

const SLOTS: usize = 2;
/// Velocities at a switch are measured over this many seconds.
const INSTANT: f32 = 1e-3;

#[derive(Clone)]
pub struct Controller<'a> {
    model: &'a Character,
    kernels: Kernels,
    pub speed: f32,
    phase: [f32; 1],
    mix: [[MixedClip; SLOTS]; 1],
    root: [Transform; 1],
    transition: Vec<f32>,
    duration: f32,
    elapsed: f32,
    scratch: Vec<u8>,
}

impl<'a> Controller<'a> {
    pub fn new(model: &'a Character) -> Self {
        let (joints, palette) = (model.joints.len(), model.body.surface.joints.len());
        Self {
            model,
            kernels: Kernels::fastest(),
            speed: 0.0,
            phase: [0.0],
            mix: Default::default(),
            root: [Transform::new(model.turn.to_array().into(), Vec3::ZERO)],
            transition: vec![0.0; crowd::transition_size(joints)],
            duration: 0.0,
            elapsed: 0.0,
            scratch: vec![0; crowd::scratch_size(joints.max(palette), SLOTS)],
        }
    }

    pub fn position(&self) -> glam::Vec3 {
        self.root[0].translation.to_array().into()
    }

    /// Chooses the clips for the speed, plays them on, and moves the character.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        let (kernels, model, mut step) = (self.kernels, self.model, [Transform::IDENTITY]);
        kernels.locomotion_weights(&mut self.mix, &model.space, Grid::shared(&self.speed))?;
        kernels.advance_phases(&mut self.phase, &mut self.mix, &model.cycles, seconds)?;
        kernels.blend_root_motion(&mut step, &model.clips, &self.mix)?;
        for MixedClip { time, previous_time, clip, weight } in self.mix[0] {
            let glide = model.gaits[clip as usize].glide * weight * (time - previous_time) as f32;
            step[0].translation =
                (glide + glam::Vec3::from(step[0].translation.to_array())).to_array().into();
        }
        let root = TransformsMut::from(&mut self.root);
        self.elapsed += seconds;
        kernels.compose_transforms(root, root, &step)
    }

    /// Jumps to another speed, and hides the jump over some seconds.
    pub fn switch_to(&mut self, speed: f32, duration: f32) -> Result<()> {
        let old = self.preview()?;
        (self.speed, self.duration) = (speed, 0.0);
        let new = self.preview()?;
        let [from, to] = [&old, &new].map(|[now, next]| {
            MovingPoses::new(Poses::shared(now)).with_nearby(Poses::shared(next), &INSTANT)
        });
        let size = self.transition.len();
        self.kernels.start_transitions(
            GridMut::new(&mut self.transition, size)?,
            &from,
            &to,
            None,
        )?;
        (self.duration, self.elapsed) = (duration, 0.0);
        Ok(())
    }

    /// The pose now, and an instant later.
    fn preview(&self) -> Result<[Vec<Transform>; 2]> {
        let mut copy = self.clone();
        let mut after = |seconds| copy.advance(seconds).and_then(|()| copy.pose());
        Ok([after(0.0)?, after(INSTANT)?])
    }

    /// Relative to the parents, with any transition under way, and before the head turns.
    pub fn pose(&mut self) -> Result<Vec<Transform>> {
        let joints = self.model.joints.len();
        let (mut pose, mut out) = (vec![Transform::IDENTITY; joints], Outputs::default());
        out.local = Some(PosesMut::new(&mut pose, joints)?);
        self.animate(&out, &[])?;
        Ok(pose)
    }

    /// The mesh in the world, looking at a point, and the angle by which it misses that.
    pub fn skin(&mut self, target: glam::Vec3) -> Result<(Shape<'a>, f32)> {
        let (mesh, target, mut miss) = (&self.model.body.surface, [target.to_array()], [0f32]);
        let aim = self.model.gaze.as_ref().map(|gaze| {
            let mut aim = Aim::new(&gaze.joints, gaze.forward, &target)
                .with_up(gaze.up, &const { Vec3::new(0.0, 1.0, 0.0) })
                .with_max_angles(&1.6f32);
            aim.misses = Some((&mut miss).into());
            aim
        });
        let (mut palette, mut out) = (vec![Mat4::ZERO; mesh.joints.len()], Outputs::default());
        out.skinning = Some(GridMut::<Mat4>::new(&mut palette, mesh.joints.len())?.into());
        self.animate(&out, aim.as_slice())?;

        let (mut positions, mut normals) = (mesh.positions.clone(), mesh.normals.clone());
        self.kernels.skin_vertices(
            &VerticesMut::new(&mut positions).with_normals(&mut normals),
            &Vertices::new(&self.model.positions).with_normals(&mesh.normals),
            Influences::new(&mesh.entries, &mesh.weights, mesh.influences)?,
            Grid::<Mat4>::shared(&palette),
            SkinningMethod::Linear,
            &mut self.scratch,
        )?;
        Ok((Shape { surface: mesh, positions, normals }, miss[0]))
    }

    fn animate(&mut self, out: &Outputs<'_>, aims: &[Aim<'_>]) -> Result<()> {
        let (Character { body, clips, .. }, mesh) = (self.model, &self.model.body.surface);
        let mut skin = Skin::new(Grid::<Mat4>::shared(&mesh.inverse_binds));
        skin.joints = Some((&mesh.joints).into());
        let transitions =
            Transitions::new(Grid::shared(&self.transition), &self.duration, &self.elapsed);
        let options = AnimateOptions::default()
            .with_transitions(transitions)
            .with_aims(aims)
            .with_roots(&self.root)
            .with_skin(skin);
        self.kernels.animate(
            out,
            &body.skeleton,
            &mixed_layers(clips, &self.mix),
            &options,
            &mut self.scratch,
        )
    }
}
