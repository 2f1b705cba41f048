//! Angular velocities to orientations.
//!
//! Each orientation needs the one before, but products may be grouped freely. So each lane
//! multiplies up its own run of steps, the runs are chained to find where each starts, and every
//! partial product is then applied to the start of its run.

use crate::kernel::Quaternion;
use crate::kernel::exponential::{exp, turned};
use crate::run::doubles::{DoubleReader, write};
use crate::simd::{DOUBLES, DoubleLanes, Isa, dispatch_doubles, each};
use crate::{Floats, Frame, Input, Kernels, Output, Quat, Quats, QuatsMut, Result, Vec3, Vec3s};

/// The steps that a lane takes at a time.
const RUN: usize = 16;

impl Kernels {
    /// The orientations that a log of angular velocities leads through: `out[i]` is `start` after
    /// steps 0 to i, each at a steady velocity for its duration. A gyroscope measures in the body
    /// frame. `start` has one element, of any length, and zero stands for the identity.
    ///
    /// It is computed in `f64`, on doubles as they are given, so no rate is too slow. After an hour
    /// at 1 kHz it is within 1e-6 rad, plus 5e-16 of all the angle turned. To go on in another
    /// call with nothing lost, make `out` doubles and start from its last element.
    ///
    /// The results have unit length, and no sign flips between steps of under a half turn. A step
    /// that is not finite makes its result and all later ones NaN.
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
    let start = Quaternion::from_array(start.exact_reader()(0)).normalize().to_array();
    let steps = (&DoubleReader::of_view(velocities), &DoubleReader::of_view(durations));
    dispatch_doubles!(isa, D => follow::<D>(&out, start, steps, frame));
    Ok(())
}

#[inline(always)]
fn follow<D: DoubleLanes>(
    out: &QuatsMut<'_>,
    start: [f64; 4],
    (velocities, durations): (&DoubleReader<'_, Vec3>, &DoubleReader<'_, f32>),
    frame: Frame,
) {
    let mut reached = Quaternion::from_array(each!(4, |c| D::splat(start[c])));
    let mut partial = [Quaternion::<D>::identity(); RUN];
    let mut first = 0;
    while first < out.len() {
        let (firsts, steps) =
            (each!(DOUBLES, |lane| first + lane * RUN), RUN.min(out.len() - first));
        for step in 0..steps {
            let indices = each!(DOUBLES, |lane| firsts[lane] + step);
            let duration = durations.along::<D>(indices);
            partial[step] = exp(velocities.along::<D>(indices) * (duration * 0.5));
        }
        let mut whole = partial[0];
        for step in 1..steps {
            whole = turned(whole, partial[step], frame);
            partial[step] = whole;
        }
        let pairs = turned(shifted::<D, 1>(whole), whole, frame);
        let so_far = turned(shifted::<D, 2>(pairs), pairs, frame);
        let unit = reached.scaled(reached.dot(reached).sqrt().recip());
        let starts = turned(unit, shifted::<D, 1>(so_far), frame);
        for step in 0..steps {
            write(
                out,
                each!(DOUBLES, |lane| firsts[lane] + step),
                turned(starts, partial[step], frame),
            );
        }
        let ends = turned(starts, whole, frame).to_array();
        reached = Quaternion::from_array(each!(4, |c| D::splat(ends[c].to_doubles()[DOUBLES - 1])));
        first += DOUBLES * RUN;
    }
}

/// Each lane gets the rotation of the lane `BY` before it, or else the identity.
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
