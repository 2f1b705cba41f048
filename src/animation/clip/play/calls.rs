//! The calls that sample each character's pose and root motion.

use super::cursor::ClipCursor;
use super::playback::Playback;
use super::sampler::{SampledPoses, Sampler};
use super::times::Times;
use crate::animation::clip::{BATCH, Carriers, RigidGroups};
use crate::animation::pose::{self, Channel, PoseWriter, SAMPLED_CHARACTERS, Scratch};
use crate::animation::view::PosesMut;
use crate::run::tile;
use crate::simd::{BLOCK, Isa};
use crate::view::{Block, TransformsMut};
use crate::{Floats, Grid, GridMut, Input, Kernels, Result, Vec3, View};

/// Outputs for each joint's velocities, per second and in its parent's frame. Each grid has a row
/// per character and a column per joint. The default asks for none. They are 0 for steps, and
/// beyond the ends of a clamped clip.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Velocities<'a> {
    /// The angular velocities, in radians per second.
    pub angular: Option<GridMut<'a, Vec3>>,
    /// The rates of the translations.
    pub linear: Option<GridMut<'a, Vec3>>,
    /// The rates of the scales.
    pub scale: Option<GridMut<'a, Vec3>>,
}

impl Kernels {
    /// Samples each character's clip into a local pose, which is a row of `out`. With linear
    /// interpolation, rotations are slerped, to within 1e-6 rad. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
    ///
    /// An error names a character whose index is out of range, whose time is not finite, or whose
    /// clip has another number of joints.
    ///
    /// ```
    /// use quatkern::Ends;
    /// use quatkern::clip::{Clip, Playback};
    /// use quatkern::skeleton::{Poses, PosesMut, Transform};
    /// use quatkern::{Kernels, Quat, Vec3, crowd};
    /// let frames = [Transform::IDENTITY, Transform::new(Quat::IDENTITY, Vec3::new(8.0, 0.0, 0.0))];
    /// let clips = [Clip::from_frames(Poses::new(&frames, 1)?, 1.0, &Ends::Loop.into())?];
    /// let (mut poses, mut scratch) = ([Transform::IDENTITY; 2], vec![0; crowd::scratch_size(1, 0)]);
    /// let playback = Playback::new(&clips, 0, &[0.25f32, 7.5]);
    /// Kernels::fastest().sample(PosesMut::new(&mut poses, 1)?, None, playback, &mut scratch)?;
    /// assert_eq!(poses.map(|pose| pose.translation.x), [2.0, 4.0]);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[inline]
    pub fn sample(
        self,
        out: PosesMut<'_>,
        velocities: Option<&Velocities<'_>>,
        playback: Playback<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        sample(self, &out, velocities, &playback, scratch)
    }

    /// The root motion of each character between its time in `from` and its time in `to`, as a step
    /// in the character's own frame. To move the character, [compose](Self::compose_transforms) its
    /// root transform with the step. Times may run backwards, and over any number of loop points. A
    /// clip with no [`RootMotion`](crate::clip::RootMotion) gives the identity. Errors are those of
    /// [`sample`](Self::sample).
    pub fn root_motion<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        from: Playback<'_>,
        to: impl Input<f32>,
    ) -> Result<()> {
        root_motion(self, out.into(), from, to.view())
    }
}

fn sample(
    kernels: Kernels,
    out: &PosesMut<'_>,
    velocities: Option<&Velocities<'_>>,
    playback: &Playback<'_>,
    scratch: &mut [u8],
) -> Result<()> {
    let joints = out.rotations.columns();
    let characters = out.checked_rows(joints)?;
    let wanted = velocities
        .map(|Velocities { angular, linear, scale }| [angular, linear, scale])
        .filter(|wanted| wanted.iter().any(|grid| grid.is_some()));
    if let Some(wanted) = wanted {
        for grid in wanted.into_iter().flatten() {
            Grid::from(*grid).expect_shape(characters, joints)?;
        }
    }
    playback.check(characters, Some(joints))?;
    let (scratch, writer) = (&mut Scratch::new(scratch, joints, 0)?, &PoseWriter::new(out));
    let linear = velocities.and_then(|velocities| velocities.linear.as_ref());
    let in_doubles =
        out.translations.0.is_double() || linear.is_some_and(|grid| grid.0.is_double());
    if wanted.is_none() && !in_doubles {
        // In a copy for one character, the compiler drops the loops and their set-up.
        return match characters {
            1 => sample_together(kernels, writer, playback, (1, joints), scratch),
            _ => sample_together(kernels, writer, playback, (characters, joints), scratch),
        };
    }
    let (pose, rates) =
        (scratch.take(pose::block_count(joints))?, scratch.take(pose::block_count(joints))?);
    for character in 0..characters {
        let cursor = &playback.cursor(character, joints)?;
        cursor.sample(kernels, pose, wanted.map(|_| &mut *rates))?;
        if let Some(wanted) = wanted {
            write_velocities(kernels.isa, wanted, character, rates);
        }
        writer.write(kernels.isa, pose, character, joints);
        if in_doubles && cursor.is_precise() {
            write_doubles(kernels, cursor, [Some(&out.translations), linear], character)?;
        }
    }
    Ok(())
}

/// The usual case of [`sample`], which is poses alone and in floats. It takes several characters at
/// a time.
#[inline(always)]
fn sample_together(
    kernels: Kernels,
    writer: &PoseWriter<'_>,
    playback: &Playback<'_>,
    (characters, joints): (usize, usize),
    scratch: &mut Scratch<'_>,
) -> Result<()> {
    let len = pose::block_count(joints);
    let (poses, sampler) = (&mut SampledPoses::new(len, scratch)?, &mut Sampler::new());
    let (mut first, mut unscaled) = (0, [false; SAMPLED_CHARACTERS]);
    while first < characters {
        let mut count = 0;
        while count < SAMPLED_CHARACTERS.min(characters - first)
            && (count + 1) * len <= poses.blocks.len()
        {
            let request =
                playback.request(first + count, joints, count * len, joints.div_ceil(BLOCK))?;
            unscaled[count] = request.leaves_out_scales();
            sampler.add(kernels, request, poses)?;
            count += 1;
        }
        sampler.finish(kernels, poses)?;
        for slot in 0..count {
            let pose = &mut poses.blocks[slot * len..][..len];
            match unscaled[slot] {
                true => writer.write_unscaled(kernels.isa, pose, first + slot, joints),
                false => writer.write(kernels.isa, pose, first + slot, joints),
            }
        }
        first += count;
    }
    Ok(())
}

fn write_velocities(
    isa: Isa,
    wanted: [&Option<GridMut<'_, Vec3>>; 3],
    character: usize,
    rates: &mut [Block],
) {
    // Angular velocities are stored like rotations, with four blocks to a group. Drop each fourth
    // block, so that they can be written as vectors.
    let groups = rates.len() / pose::GROUP_BLOCKS;
    (1..groups).for_each(|group| rates.copy_within(4 * group..4 * group + 3, 3 * group));
    for (grid, channel) in wanted.into_iter().zip(Channel::ALL) {
        tile::store(
            isa,
            grid,
            (character, 0),
            usize::MAX,
            &rates[channel.blocks(0, groups).start..],
        );
    }
}

/// Overwrites a character's translations and linear velocities with their values in doubles, in
/// those outputs that are doubles.
#[inline(never)]
fn write_doubles(
    kernels: Kernels,
    cursor: &ClipCursor<'_>,
    translations_and_velocities: [Option<&GridMut<'_, Vec3>>; 2],
    character: usize,
) -> Result<()> {
    let rows = translations_and_velocities
        .map(|grid| grid?.row(character).ok().filter(|&row| View::from(row).is_double()));
    cursor.precise_translations(kernels, &mut |joint, position, velocity| {
        let mut wanted =
            rows.iter().zip([Some(position), velocity]).filter_map(|(row, v)| row.zip(v));
        wanted.try_for_each(|(row, value)| row.set_f64(joint, value.to_array()))
    })
}

fn root_motion(
    kernels: Kernels,
    out: TransformsMut<'_>,
    from: Playback<'_>,
    to: Floats<'_>,
) -> Result<()> {
    let characters = out.checked_len()?;
    let to = Times::from(to);
    from.check(characters, None)?;
    Playback { times: to, ..from }.check(characters, None)?;
    // Each has its own `let`, since building them in a tuple would take their stack space twice.
    let mut carriers = Carriers::new();
    let mut steps = RigidGroups::default();
    let mut precise = [None; BATCH];
    for first in (0..characters).step_by(BATCH) {
        let count = BATCH.min(characters - first);
        for own in 0..count {
            let ((clip, start), end) = (from.of(first + own)?, to.finite(first + own)?);
            let between =
                [clip.playhead(start, from.times.is_double()), clip.playhead(end, to.is_double())];
            carriers.set(kernels, own, (clip, &between), &mut precise[own])?;
        }
        carriers.steps(kernels.isa, count, &mut steps);
        steps.write(kernels.isa, &out, first, count);
        for own in 0..count {
            precise[own].take().map_or(Ok(()), |step| out.set_doubles(first + own, step))?;
        }
    }
    Ok(())
}
