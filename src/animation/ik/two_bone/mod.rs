//! Two-bone IK, on bare joint positions and on poses. Each lane is a character.

mod job;
mod legs;
mod limb;
mod natural_hinge;

pub(crate) use {job::solve_limb, legs::solve_legs};
pub use {legs::Legs, limb::Limb};

use crate::animation::kernel::two_bone::is_nearly_straight;
use crate::animation::kernel::two_bone::{self, Problem, Solution};
use crate::animation::run::{Characters, PerCharacter, characters};
use crate::kernel::Vector;
use crate::run::elements;
use crate::simd::{FloatLanes, Isa, Mask, Shuffles, dispatch};
use crate::{
    ErrorKind, Floats, FloatsMut, Input, Kernels, Output, Quat, QuatsMut, Result, Vec3, Vec3s, View,
};

/// The goals of two-bone IK. Each view has one element per character.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TwoBoneGoals<'a> {
    /// The target position of the end joint, such as the ankle. If it is out of reach, the limb
    /// straightens and points at it.
    pub targets: Vec3s<'a>,
    /// The pole vector: the direction that the knee or elbow should point in. It is a direction of
    /// any length, not a position. If it is zero, the default, or in line with the target, the limb
    /// takes the shortest swing and does not roll.
    pub poles: Vec3s<'a>,
    /// How strongly the IK applies, clamped to 0..1. The default is 1.
    pub weights: Floats<'a>,
    /// Soft IK, as a fraction of the limb's length from 0 to 1. Within that distance of full
    /// stretch, the end falls short of the target and the limb straightens gradually, so that the
    /// knee does not snap straight. The default is 0.
    pub softening: f32,
    /// Receives 1 if the weight is 1 and the end joint reaches its target, to within 1e-5 of the
    /// limb's length, and otherwise 0. In calls on poses this is measured with the model matrices,
    /// so a non-uniform scale that shears the limb gives 0.
    pub reached: Option<FloatsMut<'a>>,
}

impl<'a> TwoBoneGoals<'a> {
    /// Goals with these targets, and the default for every other field.
    pub fn new(targets: impl Into<Vec3s<'a>>) -> Self {
        let (poles, weights) = (View::one(&Vec3::ZERO), View::one(&1.0f32));
        Self { targets: targets.into(), poles, weights, softening: 0.0, reached: None }
    }

    /// Sets the [`poles`](Self::poles).
    #[must_use]
    pub fn with_poles(self, poles: impl Into<Vec3s<'a>>) -> Self {
        Self { poles: poles.into(), ..self }
    }

    #[inline(always)]
    fn check(&self, count: usize) -> Result<()> {
        ErrorKind::InvalidOption.unless((0.0..=1.0).contains(&self.softening))?;
        self.targets.expect_len(count)?;
        self.poles.expect_len(count)?;
        self.weights.expect_len(count)?;
        self.reached.map_or(Ok(()), |reached| reached.expect_len(count))
    }
}

/// [`TwoBoneGoals`], ready to be read a group of characters at a time.
struct Goals<'a> {
    given: &'a TwoBoneGoals<'a>,
    targets: PerCharacter<'a, Vec3>,
    poles: PerCharacter<'a, Vec3>,
    weights: PerCharacter<'a, f32>,
}

impl<'a> Goals<'a> {
    #[inline(always)]
    fn new(given: &'a TwoBoneGoals<'a>) -> Self {
        let TwoBoneGoals { targets, poles, weights, .. } = given;
        Self { given, targets: targets.into(), poles: poles.into(), weights: weights.into() }
    }

    /// The problem of a group of characters, from their two bones, their targets relative to the
    /// first joint, and their hinges.
    #[inline(always)]
    fn problem<L: Shuffles>(
        &self,
        group: Characters,
        [upper, lower, target, hinge]: [Vector<L>; 4],
    ) -> Problem<L> {
        let (pole, weight) =
            (group.load::<Vec3, L>(&self.poles), group.load::<f32, L>(&self.weights));
        let softening = self.given.softening;
        Problem { upper, lower, target, hinge, natural_hinge: None, pole, weight, softening }
    }

    #[inline(always)]
    fn any_lacks_a_pole<L: Shuffles>(&self, group: Characters) -> bool {
        let pole = group.load::<Vec3, L>(&self.poles);
        pole.dot(pole).eq(L::zero()).any()
    }
}

/// Returns an error for the first character of the group whose limb is straight, must bend, and has
/// nothing to say which way.
#[inline(always)]
fn check_decided<L: FloatLanes>(group: Characters, problem: &Problem<L>) -> Result<()> {
    if !is_nearly_straight(problem.upper, problem.lower).any() {
        return Ok(());
    }
    let undecided = L::one().keep_if(problem.is_undecided()).to_array();
    for character in group.range() {
        if undecided[character - group.range().start] != 0.0 {
            return Err(ErrorKind::NeedsHinge.at(character));
        }
    }
    Ok(())
}

impl Kernels {
    /// Two-bone IK on the positions of a limb's three joints, such as hip, knee and ankle. It
    /// writes a correction for the upper bone and one for the lower. Multiply each on the left of
    /// that bone's rotation, in the space that the positions are in.
    ///
    /// `hinges` are the axes that the middle joints bend about, along upper × lower for a bent
    /// limb; the bones roll with them into the plane of the pole. A zero hinge is computed from the
    /// two bones, or from the pole if the limb is straight. A limb with a bone of length 0 does not
    /// bend. Bones and poles may be from 1e-6 to 1e6 long.
    ///
    /// Positions do not tell which way a straight limb bends. If one has to bend, and has neither a
    /// hinge nor a pole, the error `NeedsHinge` names it.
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
    let count = out[0].len();
    out[1].expect_len(count)?;
    inputs.iter().try_for_each(|input| input.expect_len(count))?;
    goals.check(count)?;
    let (by_character, ready) = (inputs.each_ref().map(PerCharacter::from), Goals::new(goals));
    // All characters are checked first, so that a call which fails has written nothing.
    dispatch!(isa, L => check_all_decided::<L>(isa, count, &by_character, &ready))?;
    let ([upper, lower], reached) = (out, FloatsMut::or_discard(goals.reached));
    if View::from(upper).is_double()
        | View::from(lower).is_double()
        | View::from(reached).is_double()
    {
        return turns_in_doubles(isa, out, reached, inputs, goals);
    }
    dispatch!(isa, L => turn_lanes::<L>(isa, &out, &by_character, &ready));
    Ok(())
}

/// Floats have a loop of their own, which subtracts positions in doubles before it rounds them.
fn turns_in_doubles(
    isa: Isa,
    [aims, turns]: [QuatsMut<'_>; 2],
    reached: FloatsMut<'_>,
    [start, middle, end, hinge]: [Vec3s<'_>; 4],
    &TwoBoneGoals { targets: target, poles: pole, weights: weight, softening, .. }: &TwoBoneGoals<
        '_,
    >,
) -> Result<()> {
    elements!(isa, (aims: Quat, turns: Quat, reached: f32) = (
        start: Vec3, middle: Vec3, end: Vec3, hinge: Vec3, target: Vec3, pole: Vec3, weight: f32; softening: f32
    ) => {
        let (upper, lower, target) = (middle - start, end - middle, target - start);
        let problem = Problem { upper, lower, target, hinge, natural_hinge: None, pole, weight, softening };
        let Solution { aim, bend, reached } = two_bone::solve(&problem);
        (aim, aim * bend, reached)
    })
}

#[inline(always)]
fn problem_of<L: Shuffles>(
    group: Characters,
    [starts, middles, ends, hinges]: &[PerCharacter<'_, Vec3>; 4],
    goals: &Goals<'_>,
) -> Problem<L> {
    let [upper, lower] = [group.between(starts, middles), group.between(middles, ends)];
    let (target, hinge) = (group.between(starts, &goals.targets), group.load::<Vec3, L>(hinges));
    goals.problem(group, [upper, lower, target, hinge])
}

#[inline(always)]
fn check_all_decided<L: Shuffles>(
    isa: Isa,
    count: usize,
    inputs: &[PerCharacter<'_, Vec3>; 4],
    goals: &Goals<'_>,
) -> Result<()> {
    for group in characters::<L>(isa, count) {
        if goals.any_lacks_a_pole::<L>(group) {
            let hinge = group.load::<Vec3, L>(&inputs[3]);
            if hinge.dot(hinge).eq(L::zero()).any() {
                check_decided(group, &problem_of::<L>(group, inputs, goals))?;
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn turn_lanes<L: Shuffles>(
    isa: Isa,
    out: &[QuatsMut<'_>; 2],
    inputs: &[PerCharacter<'_, Vec3>; 4],
    goals: &Goals<'_>,
) {
    for group in characters::<L>(isa, out[0].len()) {
        let Solution { aim, bend, reached } =
            two_bone::solve(&problem_of::<L>(group, inputs, goals));
        if let Some(out) = &goals.given.reached {
            group.store::<f32, L>(out, reached);
        }
        group.store::<Quat, L>(&out[0], aim);
        group.store::<Quat, L>(&out[1], aim * bend);
    }
}
