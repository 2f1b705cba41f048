//! Random rotations, poses and motion.

use crate::animation::kernel::random::Generators;
use crate::animation::limits::tables::{ModelsAt, TABLE_JOINTS};
use crate::animation::limits::{JointModels, LimitOptions};
use crate::run::{elements, grids};
use crate::simd::Isa;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::{Floats, Grid, GridMut, Input, Kernels, Output, Quat, Quats, QuatsMut, Result};

/// Random motion works on this many joints at a time, which bounds the stack that its keys take.
const JOINTS_PER_PASS: usize = 32;

/// Random motion is back at its start after this many keys.
const KEYS_PER_ROUND: i64 = 3;

/// Each value depends only on the seed and its place in the sequence. Jobs that each pass their own
/// `first` therefore give the same values as one call would.
impl Kernels {
    /// Writes uniformly distributed random rotations, of either sign. Each `seed` defines an
    /// endless sequence, and the call writes its elements from index `first` on. So jobs can each
    /// generate their own part of one sequence.
    pub fn random_rotations(self, out: impl Output<Quat>, seed: u64, first: u64) -> Result<()> {
        elements!(in f32; self.isa, (out: Quat) = (; seed: u64, first: u64) at position => {
            Generators::new::<L>(seed, first.wrapping_add(position.column as u64), 0, true).rotation()
        })
    }

    /// Writes random poses. Each joint is drawn independently from its model, within its limit.
    /// Each `seed` defines an endless sequence, and the call writes its poses from index `first`
    /// on. A fixed joint, or one of radius 0, gives its mean. The time per pose is bounded,
    /// whatever the models.
    pub fn random_poses(
        self,
        out: GridMut<'_, Quat>,
        models: &JointModels,
        seed: u64,
        first: u64,
    ) -> Result<()> {
        out.0.expect_poses(out.rows(), models.joint_count())?;
        let at = models.for_grid(out.rows(), || out.transposed().is_ok());
        draw(self.isa, if at.down { out.transposed()? } else { out }, at, seed, (first, 0))
    }

    /// Samples an endless random motion that stays within the joints' limits. `out` gets a pose for
    /// each of `times`.
    ///
    /// The motion is a squad spline that is at the pose `start` at times 0, 3, 6 and so on, and at each
    /// other whole time t is at pose t of [`random_poses`](Self::random_poses). Where the spline or
    /// `start` is beyond a limit, the joint slides along that limit. A time that is not finite gives
    /// a row of NaN.
    pub fn random_motion(
        self,
        out: GridMut<'_, Quat>,
        models: &JointModels,
        start: impl Input<Quat>,
        times: impl Input<f32>,
        seed: u64,
    ) -> Result<()> {
        motion(self.isa, out, models, start.view(), times.view(), seed)
    }
}

/// Draws random poses. `first` has the number of the first row in the sequence, and the number of
/// the first joint, which must start a table of the models.
fn draw(
    isa: Isa,
    out: GridMut<'_, Quat>,
    at: ModelsAt<'_>,
    seed: u64,
    first: (u64, usize),
) -> Result<()> {
    let at = ModelsAt { tables: &at.tables[first.1 / TABLE_JOINTS..], ..at };
    grids!(in f32; isa, (out: Quat) = (; at: ModelsAt<'a>, seed: u64, first: (u64, usize)) at position => {
        let (row, joint) = if at.down { (position.column, position.row) } else { (position.row, position.column) };
        Generators::new::<L>(seed, first.0.wrapping_add(row as u64), first.1 + joint, at.down).sample(at.model_at(position))
    })
}

fn motion(
    isa: Isa,
    out: GridMut<'_, Quat>,
    models: &JointModels,
    start: Quats<'_>,
    times: Floats<'_>,
    seed: u64,
) -> Result<()> {
    out.0.expect_poses(out.rows(), models.joint_count())?;
    Grid::shared(start).expect_poses(out.rows(), models.joint_count())?;
    times.expect_len(out.rows())?;
    let (kernels, joints) = (Kernels { isa }, models.joint_count());
    for first in (0..joints).step_by(JOINTS_PER_PASS) {
        let (mut keys, mut prepared) = ([[Quat::IDENTITY; JOINTS_PER_PASS]; 4], None);
        let [mut rest, mut leaving, mut arriving, mut pose] = keys;
        for (offset, rotation) in rest.iter_mut().enumerate() {
            *rotation = start.get(first + offset).unwrap_or_default();
        }
        for row in 0..out.rows() {
            let [time] = times.get_f64(row).unwrap_or([f64::NAN]);
            let segment = time.floor() as i64;
            if prepared.replace(segment) != Some(segment) {
                for (key, step) in keys.iter_mut().zip(-1..) {
                    match segment.wrapping_add(step) {
                        index if index % KEYS_PER_ROUND == 0 => *key = rest,
                        index => {
                            let key =
                                QuatsMut::from(&mut key[..JOINTS_PER_PASS.min(joints - first)]);
                            draw(
                                isa,
                                key.into(),
                                models.for_grid(1, || false),
                                seed,
                                (index as u64, first),
                            )?;
                        }
                    }
                }
                let [before, from, to, after] = &keys;
                kernels.squad_control(&mut leaving, before, from, to)?;
                kernels.squad_control(&mut arriving, from, to, after)?;
            }
            let ([_, from, to, _], t) = (&keys, (time - time.floor()) as f32);
            kernels.squad(&mut pose, from, to, leaving, arriving, t)?;
            let out = out.row(row)?;
            (first..joints).zip(pose).try_for_each(|(joint, rotation)| out.set(joint, rotation))?;
        }
    }
    kernels.project_to_limits(out, models, out.into(), &LimitOptions::default())
}
