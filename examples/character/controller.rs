//! The controller of one character. Every call in it takes any number of them.

use crate::mesh::Vertex;
use crate::model::Model;
use quatkern::crowd::{self, AnimateOptions, MovingPoses, Outputs, Transitions};
use quatkern::ik::Aim;
use quatkern::locomotion::{MixedClip, mixed_layers};
use quatkern::skeleton::{Poses, PosesMut, Transform, TransformsMut};
use quatkern::skin::{Skin, SkinningMethod, Vertices, VerticesMut};
use quatkern::{Grid, GridMut, Kernels, Mat4, Result, Vec3, field, fields_mut, influences};

const SLOTS: usize = 2;
/// Velocities at a switch are measured over this many seconds.
const INSTANT: f32 = 1e-3;

#[derive(Clone)]
pub struct Controller<'a> {
    model: &'a Model,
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
    pub fn new(model: &'a Model) -> Self {
        let joints = model.skeleton.joint_count();
        Self {
            model,
            kernels: Kernels::fastest(),
            speed: 0.0,
            phase: [0.0],
            mix: Default::default(),
            root: [Transform::IDENTITY],
            transition: vec![0.0; crowd::transition_size(joints)],
            duration: 0.0,
            elapsed: 0.0,
            scratch: vec![0; crowd::scratch_size(joints.max(model.mesh.palette.len()), SLOTS)],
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
            let glide = model.gaits[clip as usize].glide;
            step[0].translation.z += weight * glide * (time - previous_time) as f32;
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
        let joints = self.model.skeleton.joint_count();
        let (mut pose, mut out) = (vec![Transform::IDENTITY; joints], Outputs::default());
        out.local = Some(PosesMut::new(&mut pose, joints)?);
        self.animate(&out, &[])?;
        Ok(pose)
    }

    /// The mesh in the world, looking at a point, and the angle by which it misses that.
    pub fn skin(&mut self, target: glam::Vec3) -> Result<(Vec<Vertex>, f32)> {
        let (mesh, target, mut miss) = (&self.model.mesh, [target.to_array()], [0f32]);
        let aim = self.model.gaze.as_ref().map(|gaze| {
            let mut aim = Aim::new(&gaze.joints, gaze.forward, &target)
                .with_up(gaze.up, &const { Vec3::new(0.0, 1.0, 0.0) })
                .with_max_angles(&1.6f32);
            aim.misses = Some((&mut miss).into());
            aim
        });
        let (mut palette, mut out) = (vec![Mat4::ZERO; mesh.palette.len()], Outputs::default());
        out.skinning = Some(GridMut::<Mat4>::new(&mut palette, mesh.palette.len())?.into());
        self.animate(&out, aim.as_slice())?;

        let mut skinned = mesh.vertices.clone();
        let (positions, normals) = fields_mut!(&mut skinned, Vertex, position, normal);
        self.kernels.skin_vertices(
            &VerticesMut::new(positions).with_normals(normals),
            &Vertices::new(field!(&mesh.vertices, Vertex, position)).with_normals(field!(
                &mesh.vertices,
                Vertex,
                normal
            )),
            influences!(&mesh.vertices, Vertex, joints, weights),
            Grid::<Mat4>::shared(&palette),
            SkinningMethod::Linear,
            &mut self.scratch,
        )?;
        Ok((skinned, miss[0]))
    }

    fn animate(&mut self, out: &Outputs<'_>, aims: &[Aim<'_>]) -> Result<()> {
        let Model { skeleton, clips, mesh, .. } = self.model;
        let mut skin = Skin::new(Grid::<Mat4>::shared(&mesh.inverse_binds));
        skin.joints = Some((&mesh.palette).into());
        let transitions =
            Transitions::new(Grid::shared(&self.transition), &self.duration, &self.elapsed);
        let options = AnimateOptions::default()
            .with_transitions(transitions)
            .with_aims(aims)
            .with_roots(&self.root)
            .with_skin(skin);
        self.kernels.animate(
            out,
            skeleton,
            &mixed_layers(clips, &self.mix),
            &options,
            &mut self.scratch,
        )
    }
}
