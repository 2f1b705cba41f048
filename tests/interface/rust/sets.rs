//! Means, averages and tracks of turns about one axis.

use super::*;
use quatkern::{
    Average, AverageAngle, AverageMethod, AverageOptions, Ends, Grid, GridMut, Interpolation, Mat4,
    Mean, MeanAccumulator, PowerOptions, ResampleOptions, SplineForm, SquaringOptions, VectorSpace,
};

fn turns() -> [Quat; 3] {
    [0.2, 0.6, 1.0].map(turn)
}

#[test]
fn means() -> Result<()> {
    let (k, set) = (kernels(), turns());
    let Mean { rotation, doubt, gap, .. } = k.mean(set, 1.0)?;
    assert_rotation(rotation, turn(0.6));
    assert!(doubt < 1e-3 && gap > 0.5);
    let (poses, weights) = (Grid::new(&set, 1)?, Grid::per_row(&[1.0f32, 1.0, 0.0])?);
    assert_rotation(one(|out| k.mean_poses(out, None, poses, weights)), turn(0.4));

    let (mut sum, mut other) = (MeanAccumulator::default(), MeanAccumulator::default());
    k.accumulate(&mut sum, &set[..2], 2.0)?;
    k.accumulate(&mut other, &set[2..], 2.0)?;
    sum.merge(&other);
    assert_eq!((sum.count(), sum.weight(), sum.matrix()[0][0]), (3, 6.0, 0.0));
    assert_rotation(k.accumulated_mean(&sum)?.rotation, turn(0.6));
    Ok(())
}

#[test]
fn eigenvectors() {
    let k = kernels();
    let sum: Mat4 = one(|out| k.add_outer_product(out, Mat4::IDENTITY, turn(0.6), 9.0));
    let (mut squaring, mut power) = (SquaringOptions::default(), PowerOptions::default());
    (squaring.max_squarings, power.max_steps, power.tolerance) = (8, 30, 1e-6);
    assert_rotation(one(|out| k.eigenvector(out, None, sum, &squaring)), turn(0.6));
    assert_rotation(one(|out| k.power_iteration(out, None, sum, turn(0.0), &power)), turn(0.6));
}

#[test]
fn averages() -> Result<()> {
    use AverageMethod::*;
    let (k, set, middle, third) = (kernels(), turns(), turn(0.6), 1.0f32 / 3.0);
    let (poses, weights) = (Grid::new(&set, 1)?, Grid::shared(&third));
    for method in [
        Eigenvector,
        Nlerp,
        NlerpPositive,
        Flerp,
        Linear,
        Logarithmic,
        Slime,
        Sasquatch,
        Circular,
        SmoothedCircular,
    ] {
        let mut options = AverageOptions::from(method).with_reference(&middle);
        options.smoothing = 0.0;
        assert_rotation(k.average(set, third, &options)?.rotation, middle);
        assert_rotation(one(|out| k.average_poses(out, None, poses, weights, &options)), middle);
    }

    let mut options = AverageOptions::default();
    (options.method, options.reference, options.step) = (Sasquatch, None, 1.0);
    (options.tolerance, options.max_steps, options.smoothing) = (1e-6, 20, 0.1);
    let Average { rotation, doubt, steps, .. } = k.average(set, [1.0f32, 0.0, 3.0], &options)?;
    assert_rotation(rotation, turn(0.8));
    assert!(doubt < 1e-3 && steps <= 20);

    let logs = [0.1, 0.2, 0.3].map(along_z);
    let logs = Grid::new(&logs, 1)?;
    assert_rotation(one(|out| k.slime_poses_from_logs(out, logs, weights, middle)), turn(1.0));

    let angles = [0.2f32, 0.6, 1.0];
    let AverageAngle { angle, doubt, .. } = k.average_angle(angles, 1.0, 0.0)?;
    assert!((angle - 0.6).abs() < 1e-5 && doubt.is_finite());
    let angles = Grid::new(&angles, 1)?;
    assert_number(one(|out| k.average_angle_poses(out, None, angles, weights, 0.0)), 0.6);
    Ok(())
}

#[test]
fn signs() -> Result<()> {
    let (k, mut mixed) = (kernels(), turns());
    mixed[1] = mixed[1].to_array().map(|c| -c).into();
    let [mut unrolled, mut by_pose, mut gathered] = [[Quat::IDENTITY; 3]; 3];
    k.unroll(&mut unrolled, mixed)?;
    k.unroll_poses(GridMut::new(&mut by_pose, 1)?, Grid::new(&mixed, 1)?)?;
    assert_rotation(k.hemispherize(&mut gathered, mixed, 1.0)?.rotation, turn(0.6));
    assert_eq!([unrolled, by_pose, gathered], [turns(); 3]);
    Ok(())
}

#[test]
fn tracks() {
    let (k, times, keys) = (kernels(), [0.0f64, 1.0, 2.0], turns());
    let at = |time: f64, options: ResampleOptions<'_>| -> Quat {
        one(|out| k.resample(out, None, times, keys, time, &options))
    };
    assert_rotation(at(1.5, Interpolation::Step.into()), keys[1]);
    assert_rotation(at(1.0, Interpolation::CatmullRom.into()), keys[1]);
    assert_rotation(at(1.0, Interpolation::Squad.into()), keys[1]);
    let linear = ResampleOptions::from(Interpolation::Linear);
    assert_rotation(at(2.5, linear.with_ends(Ends::Clamp)), keys[2]);
    assert_rotation(at(2.5, linear.with_ends(Ends::Loop)), turn(0.4));

    let (mut options, flat) = (ResampleOptions::default(), [Quat::new(0.0, 0.0, 0.0, 0.0); 3]);
    options.interpolation = Interpolation::GltfCubic;
    options.arriving_tangents = Some((&flat).into());
    options.leaving_tangents = Some((&flat).into());
    assert_rotation(at(0.5, options), turn(0.4));

    let mut options = ResampleOptions::from(Interpolation::Hermite);
    let (points, slopes) = ([0.0, 2.0, 4.0].map(along_z), [along_z(2.0); 3]);
    (options.form, options.space) = (SplineForm::Exact, VectorSpace::Position);
    options.arriving_velocities = Some((&slopes).into());
    options.leaving_velocities = Some((&slopes).into());
    let point = one(|out| k.resample_vectors(out, None, times, points, 1.25, &options));
    assert_vector(point, along_z(2.5));
}
