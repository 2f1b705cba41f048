//! Two-bone IK, on bare joint positions and on poses. Each lane is a character.

mod limb;

pub use limb::Limb;
pub(crate) use limb::solve_limb;

use crate::kernel::Vector;
use crate::kernel::rig::two_bone::{self, Problem, Solution};
use crate::layout::rig::Origin;
use crate::layout::{Block, Reader, Writer, lane_starts};
use crate::simd::{BLOCK, Isa, Lanes, dispatch};
use crate::{
    ErrorKind, Floats, FloatsMut, Input, Kernels, Output, Quat, QuatsMut, Result, Vec3, Vec3s,
    View, ViewMut,
};
use bytemuck::Zeroable;

/// Where each character's limb should go.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TwoBoneGoals<'a> {
    /// Where the end should be. Out of reach, the limb points there.
    pub targets: Vec3s<'a>,
    /// The direction, of any length, that the middle joint should point in. If it is zero, the
    /// default, or in line with the target, the limb takes the shortest swing and does not roll.
    pub poles: Vec3s<'a>,
    /// The share of the correction to make, clamped to 0..1. The default is 1.
    pub weights: Floats<'a>,
    /// Over this last share of its length, from 0 to 1, the limb lags the target and nears full
    /// stretch smoothly, so that the knee does not snap straight. The default is 0.
    pub softening: f32,
    /// Receives 1 where the weight is 1 and the end gets to the target, within 1e-5 of the limb's
    /// length, and else 0.
    pub reached: Option<FloatsMut<'a>>,
}

impl<'a> TwoBoneGoals<'a> {
    /// These targets, and the defaults.
    pub fn new(targets: impl Into<Vec3s<'a>>) -> Self {
        let (poles, weights) = (View::one(&Vec3::ZERO), View::one(&1.0f32));
        Self { targets: targets.into(), poles, weights, softening: 0.0, reached: None }
    }

    /// These goals with other [`poles`](Self::poles).
    #[must_use]
    pub fn with_poles(self, poles: impl Into<Vec3s<'a>>) -> Self {
        Self { poles: poles.into(), ..self }
    }

    fn check(&self, count: usize) -> Result<()> {
        ErrorKind::InvalidOption.unless((0.0..=1.0).contains(&self.softening))?;
        self.targets.expect_len(count)?;
        self.poles.expect_len(count)?;
        self.weights.expect_len(count)?;
        self.reached.map_or(Ok(()), |reached| reached.expect_len(count))
    }
}

/// [`TwoBoneGoals`], by lanes.
struct Goals<'a> {
    poles: Reader<'a, Vec3>,
    weights: Reader<'a, f32>,
    softening: f32,
    reached: Writer<'a, f32>,
}

impl<'a> Goals<'a> {
    fn new(isa: Isa, goals: &TwoBoneGoals<'a>) -> Self {
        Self {
            poles: Reader::new(isa, goals.poles),
            weights: Reader::new(isa, goals.weights),
            softening: goals.softening,
            reached: Writer::new(isa, ViewMut::or_discard(goals.reached)),
        }
    }

    /// From the two bones, the target as seen from the first joint, and the hinge.
    #[inline(always)]
    fn solve<L: Lanes>(
        &self,
        first: usize,
        [upper, lower, target, hinge]: [Vector<L>; 4],
    ) -> Solution<L> {
        let (pole, weight) = (self.poles.load::<L>(first), self.weights.load::<L>(first));
        let solution = two_bone::solve(Problem {
            upper,
            lower,
            target,
            hinge,
            pole,
            weight,
            softening: self.softening,
        });
        if !self.reached.is_discarded() {
            self.reached.store::<L>(first, solution.reached);
        }
        solution
    }
}

/// The vectors between two views of positions, subtracted in `f64` if either is.
struct Offsets<'a> {
    views: [Vec3s<'a>; 2],
    readers: Option<[Reader<'a, Vec3>; 2]>,
}

impl<'a> Offsets<'a> {
    fn new(isa: Isa, from: Vec3s<'a>, to: Vec3s<'a>) -> Self {
        let (views, floats) = ([from, to], !from.is_double() && !to.is_double());
        Self { views, readers: floats.then(|| views.map(|view| Reader::new(isa, view))) }
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, first: usize) -> Vector<L> {
        match &self.readers {
            Some([from, to]) => to.load::<L>(first) - from.load::<L>(first),
            None => Block::load::<Vec3, L>(&self.exact(first, L::WIDTH), 0),
        }
    }

    #[inline(never)]
    fn exact(&self, first: usize, count: usize) -> [Block; 3] {
        let mut blocks = [Block::zeroed(); 3];
        for lane in 0..count.min(BLOCK) {
            let [from, to] = self.views.map(|view| Origin::of(view, first + lane));
            (0..3).for_each(|c| blocks[c].0[lane] = to.less(from).to_array()[c]);
        }
        blocks
    }
}

impl Kernels {
    /// Two-bone IK on the positions of a limb's three joints, such as hip, knee and ankle. It
    /// gives the turn of each bone, to multiply on the left of its rotation in the same space.
    ///
    /// `hinges` are the axes that the middle joints bend about, along upper × lower for a bent
    /// limb; the bones roll with them into the plane of the pole. A zero hinge is taken from the
    /// bones, or if they are straight from the pole. A bone of no length does not bend. Bones and
    /// poles may be from 1e-6 to 1e6 long.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat, Vec3, ik::TwoBoneGoals};
    /// let [hip, knee, ankle] = [[0.0, 0.0, 0.0], [0.0, -0.4, 0.3], [0.0, -0.8, 0.0]].map(Vec3::from);
    /// let (target, mut thigh, mut shin) = (Vec3::new(0.0, -0.6, 0.0), [Quat::IDENTITY], [Quat::IDENTITY]);
    /// let goals = TwoBoneGoals::new(&target);
    /// Kernels::fastest().two_bone_turns(&mut thigh, &mut shin, hip, knee, ankle, Vec3::ZERO, &goals)?;
    /// assert!(thigh[0].x * thigh[0].w < 0.0 && shin[0].x * shin[0].w > 0.0);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn two_bone_turns(
        self,
        mut upper: impl Output<Quat>,
        mut lower: impl Output<Quat>,
        starts: impl Input<Vec3>,
        middles: impl Input<Vec3>,
        ends: impl Input<Vec3>,
        hinges: impl Input<Vec3>,
        goals: &TwoBoneGoals<'_>,
    ) -> Result<()> {
        let inputs = [starts.view(), middles.view(), ends.view(), hinges.view()];
        turns(self.isa, [upper.view_mut(), lower.view_mut()], inputs, goals)
    }
}

fn turns(
    isa: Isa,
    out: [QuatsMut<'_>; 2],
    inputs: [Vec3s<'_>; 4],
    goals: &TwoBoneGoals<'_>,
) -> Result<()> {
    let (count, [starts, middles, ends, hinges]) = (out[0].len(), inputs);
    out[1].expect_len(count)?;
    inputs.iter().try_for_each(|input| input.expect_len(count))?;
    goals.check(count)?;
    let offsets = [(starts, middles), (middles, ends), (starts, goals.targets)]
        .map(|(from, to)| Offsets::new(isa, from, to));
    let (out, hinges, goals) =
        (out.map(|out| Writer::new(isa, out)), Reader::new(isa, hinges), Goals::new(isa, goals));
    dispatch!(isa, L => turn_lanes::<L>(count, &out, &offsets, &hinges, &goals));
    Ok(())
}

#[inline(always)]
fn turn_lanes<L: Lanes>(
    count: usize,
    out: &[Writer<'_, Quat>; 2],
    offsets: &[Offsets<'_>; 3],
    hinges: &Reader<'_, Vec3>,
    goals: &Goals<'_>,
) {
    for first in lane_starts::<L>(count) {
        let mut vectors = [hinges.load::<L>(first); 4];
        for i in 0..3 {
            vectors[i] = offsets[i].load(first);
        }
        let Solution { aim, bend, .. } = goals.solve(first, vectors);
        out[0].store::<L>(first, aim);
        out[1].store::<L>(first, aim * bend);
    }
}
