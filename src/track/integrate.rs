//! Angular velocities to orientations.
//!
//! Each orientation depends on the one before, but multiplication is associative, so this is a
//! parallel prefix product. For each chunk of the log:
//!
//! 1. Each lane multiplies up its own run of steps, and keeps the partial products.
//! 2. The totals of the runs are chained to find the orientation at which each run starts.
//! 3. Every partial product is applied to the start of its run.
//!
//! A lost reading shows as a NaN in a total of step 1, which is then repeated with the lost values
//! filled in. So a log with no lost readings pays almost nothing for them.

use super::dropouts::DropoutFiller;
use crate::kernel::exponential::{exp, turned};
use crate::kernel::{Quaternion, Vector};
use crate::run::doubles::{DoubleReader, LaneIndices, write};
use crate::simd::{DOUBLES, DoubleLanes, Isa, Mask, cold_path, dispatch_doubles, each};
use crate::{Floats, Frame, Input, Kernels, Output, Quat, Quats, QuatsMut, Result, Vec3, Vec3s};

/// The steps that one lane multiplies up in each chunk.
const RUN: usize = 16;
/// The steps in a chunk: a run for each lane.
const CHUNK: usize = DOUBLES * RUN;

impl Kernels {
    /// Integrates a log of angular velocities into orientations: `out[i]` is `start` after steps 0
    /// to i, each at a constant velocity for its duration. A gyroscope measures in the body frame.
    /// `start` is one quaternion of any length, and zero stands for the identity.
    ///
    /// The call computes in `f64`, and does not round inputs that are doubles, so even the slowest
    /// rates are kept. After an hour at 1 kHz it is within 1e-6 rad, plus 5e-16 of the total angle
    /// turned. To continue in another call at full precision, make `out` doubles and start from its
    /// last element.
    ///
    /// The results have unit length, and no sign flips between steps of under a half turn.
    ///
    /// A velocity or a duration that is not finite counts as a lost sample. It is interpolated
    /// linearly, by index, between the valid ones on either side, or copied from the nearest valid
    /// one at an end of the log. If all velocities or all durations are lost, the error is
    /// [`NonFinite`](crate::ErrorKind::NonFinite).
    ///
    /// ```
    /// use quatkern::{Frame, Kernels, Quat};
    /// let gyroscope = vec![[0.0, 0.0, 2e-5]; 10_000];
    /// let mut track = vec![Quat::IDENTITY; 10_000];
    /// Kernels::fastest().integrate_track(&mut track, Quat::IDENTITY, &gyroscope, 0.001, Frame::Body)?;
    /// assert!((track[9_999].z - 1e-4).abs() < 1e-10);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn integrate_track(
        self,
        mut out: impl Output<Quat>,
        start: impl Input<Quat>,
        velocities: impl Input<Vec3>,
        durations: impl Input<f32>,
        frame: Frame,
    ) -> Result<()> {
        integrate(
            self.isa,
            out.view_mut(),
            start.view(),
            velocities.view(),
            durations.view(),
            frame,
        )
    }
}

fn integrate(
    isa: Isa,
    out: QuatsMut<'_>,
    start: Quats<'_>,
    velocities: Vec3s<'_>,
    durations: Floats<'_>,
    frame: Frame,
) -> Result<()> {
    start.expect_len(1)?;
    velocities.expect_len(out.len()).and(durations.expect_len(out.len()))?;
    if out.len() == 0 {
        return Ok(());
    }
    let start = Quaternion::from_array(start.exact_reader()(0)).normalize().to_array();
    let steps = (&DoubleReader::of_view(velocities), &DoubleReader::of_view(durations));
    let fillers = &mut Fillers {
        velocities: DropoutFiller::new(velocities, out.len())?,
        durations: DropoutFiller::new(durations, out.len())?,
    };
    dispatch_doubles!(isa, D => integrate_chunks::<D>(&out, start, steps, fillers, frame));
    Ok(())
}

/// Reads the log in the rare chunks that have lost readings.
struct Fillers<'a> {
    velocities: DropoutFiller<'a, Vec3>,
    durations: DropoutFiller<'a, f32>,
}

impl Fillers<'_> {
    /// The half-angle vector of each of `count` steps from `first`, padded with zeros.
    #[inline(never)]
    fn half_angles(&mut self, first: usize, count: usize) -> [[f64; 3]; CHUNK] {
        let mut half_angles = [[0.0; 3]; CHUNK];
        for (index, half_angle) in (first..first + count).zip(&mut half_angles) {
            let [duration] = self.durations.read(index);
            *half_angle = self.velocities.read(index).map(|rate| rate * (duration * 0.5));
        }
        half_angles
    }

    /// Passes over a chunk that has no lost readings, given the index of its last step.
    #[inline(never)]
    fn skip_to(&mut self, last: usize) {
        self.velocities.read(last);
        self.durations.read(last);
    }
}

#[inline(always)]
fn integrate_chunks<D: DoubleLanes>(
    out: &QuatsMut<'_>,
    start: [f64; 4],
    (velocities, durations): (&DoubleReader<'_, Vec3>, &DoubleReader<'_, f32>),
    fillers: &mut Fillers<'_>,
    frame: Frame,
) {
    let mut reached = Quaternion::from_array(each!(4, |c| D::splat(start[c])));
    let mut partial = [Quaternion::<D>::identity(); RUN];
    let mut first = 0;
    while first < out.len() {
        let (count, steps) = (CHUNK.min(out.len() - first), RUN.min(out.len() - first));
        for step in 0..steps {
            let indices = in_each_run(first + step);
            let duration = durations.along::<D>(indices);
            partial[step] = exp(velocities.along::<D>(indices) * (duration * 0.5));
        }
        let mut whole = multiply_up(&mut partial[..steps], frame);
        if whole.w.eq(whole.w).all() {
            fillers.skip_to(first + count - 1);
        } else {
            cold_path();
            whole = multiply_up_filled(
                &mut partial[..steps],
                &fillers.half_angles(first, count),
                frame,
            );
        }
        let pairs = turned(shifted::<D, 1>(whole), whole, frame);
        let so_far = turned(shifted::<D, 2>(pairs), pairs, frame);
        let unit = reached.scaled(reached.dot(reached).sqrt().recip());
        let starts = turned(unit, shifted::<D, 1>(so_far), frame);
        for step in 0..steps {
            write(out, in_each_run(first + step), turned(starts, partial[step], frame));
        }
        let ends = turned(starts, whole, frame).to_array();
        reached = Quaternion::from_array(each!(4, |c| D::splat(ends[c].to_doubles()[DOUBLES - 1])));
        first += CHUNK;
    }
}

/// The index of the same step in each lane's run, given its index in the first.
#[inline(always)]
fn in_each_run(index: usize) -> LaneIndices {
    each!(DOUBLES, |lane| index + lane * RUN)
}

/// Replaces each of `turns` by the product of all up to it, and returns the last product.
#[inline(always)]
fn multiply_up<D: DoubleLanes>(turns: &mut [Quaternion<D>], frame: Frame) -> Quaternion<D> {
    let mut whole = turns[0];
    for step in 1..turns.len() {
        whole = turned(whole, turns[step], frame);
        turns[step] = whole;
    }
    whole
}

/// [`multiply_up`] for a chunk whose steps are given as half-angle vectors, out of line.
#[inline(always)]
fn multiply_up_filled<D: DoubleLanes>(
    turns: &mut [Quaternion<D>],
    half_angles: &[[f64; 3]; CHUNK],
    frame: Frame,
) -> Quaternion<D> {
    D::out_of_line(
        #[inline(always)]
        move || {
            for step in 0..turns.len() {
                let indices = in_each_run(step);
                turns[step] = exp(Vector::from_array(each!(3, |c| {
                    D::from_doubles(each!(DOUBLES, |lane| half_angles[indices[lane]][c]))
                })));
            }
            multiply_up(turns, frame)
        },
    )
}

/// Moves the rotations up by `BY` lanes, and fills the first lanes with the identity.
#[inline(always)]
fn shifted<D: DoubleLanes, const BY: usize>(q: Quaternion<D>) -> Quaternion<D> {
    let identity = Quaternion::<f64>::identity().to_array();
    Quaternion::from_array(each!(4, |c| {
        let lanes = q.to_array()[c].to_doubles();
        D::from_doubles(each!(DOUBLES, |i| if i < BY {
            identity[c]
        } else {
            lanes[(i + DOUBLES - BY) % DOUBLES]
        }))
    }))
}
