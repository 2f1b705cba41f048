//! An `f64` transform, random rigs, and short ways to call the library.

pub use crate::support::random::Random;
pub use crate::support::reference::*;
pub use crate::support::{assert_within, bits, every_backend, reproducible_backends};
pub use glam::{DMat4, DQuat, DVec3};
pub use quatkern::clip::*;
pub use quatkern::crowd::*;
pub use quatkern::skeleton::*;
pub use quatkern::skin::Skin;
pub use quatkern::{
    Ends, ErrorKind, Frame, Grid, GridMut, Interpolation, Kernels, Mat4, Quat, Vec3,
};

#[derive(Clone, Copy, Debug)]
pub struct Exact {
    pub rotation: DQuat,
    pub translation: DVec3,
    pub scale: DVec3,
}

impl From<Transform> for Exact {
    fn from(t: Transform) -> Self {
        Self {
            rotation: wide(t.rotation).normalize(),
            translation: wide_vector(t.translation),
            scale: wide_vector(t.scale),
        }
    }
}

impl Exact {
    pub fn rigid(rotation: DQuat, translation: DVec3) -> Self {
        Self { rotation, translation, scale: DVec3::ONE }
    }

    pub fn narrow(self) -> Transform {
        Transform {
            scale: narrow_vector(self.scale),
            ..Transform::new(narrow(self.rotation), narrow_vector(self.translation))
        }
    }

    pub fn compose(self, child: Self) -> Self {
        Self {
            rotation: self.rotation * child.rotation,
            translation: self.translation + self.rotation * (self.scale * child.translation),
            scale: self.scale * child.scale,
        }
    }

    pub fn matrix(self) -> DMat4 {
        DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn towards(self, other: Self, t: f64) -> Self {
        Self {
            rotation: slerp(self.rotation, other.rotation, t),
            translation: self.translation.lerp(other.translation, t),
            scale: self.scale.lerp(other.scale, t),
        }
    }
}

/// In angle, in the length of the rotation, and in each vector relative to its length or to 1.
pub fn transform_error(got: Transform, wanted: Exact) -> f64 {
    let miss = |got, wanted: DVec3| wide_vector(got).distance(wanted) / wanted.length().max(1.0);
    let rotation = wide(got.rotation);
    let errors = [
        angle(rotation.normalize(), wanted.rotation.normalize()),
        (rotation.length() - 1.0).abs(),
        miss(got.translation, wanted.translation),
        miss(got.scale, wanted.scale),
    ];
    crate::support::worst(errors)
}

#[track_caller]
pub fn assert_close(got: Transform, wanted: Exact, bound: f64) {
    assert_within(transform_error(got, wanted), bound, (got, wanted));
}

/// In the worst entry, relative to the largest or to 1.
pub fn matrix_error(got: DMat4, wanted: DMat4) -> f64 {
    let largest = |matrix: DMat4| crate::support::worst(matrix.to_cols_array().map(f64::abs));
    largest(got - wanted) / largest(wanted).max(1.0)
}

#[track_caller]
pub fn assert_matrix(got: Mat4, wanted: DMat4, bound: f64) {
    let got = DMat4::from_cols_array_2d(&got.columns.map(|column| column.map(f64::from)));
    assert_within(matrix_error(got, wanted), bound, (got, wanted));
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(
    result: quatkern::Result<T>,
    kind: ErrorKind,
    index: Option<usize>,
) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), error.index()), (kind, index));
}

pub fn random_transforms(random: &mut Random, count: usize) -> Vec<Transform> {
    let mut one = |_| {
        let scale = DVec3::from_array([(); 3].map(|()| random.uniform(0.8, 1.25)));
        Exact { scale, ..Exact::rigid(random.rotation(), random.direction() * 0.3) }.narrow()
    };
    (0..count).map(&mut one).collect()
}

/// A forest in no particular order but that parents come first.
pub fn random_skeleton(random: &mut Random, joints: usize) -> Skeleton {
    let mut parent =
        |joint: usize| (!joint.is_multiple_of(13)).then(|| joint - 1 - random.below(joint.min(9)));
    let parents: Vec<_> = (0..joints).map(&mut parent).collect();
    Skeleton::new(&parents, &random_transforms(random, joints)).unwrap()
}

/// Frames in which each rotation steps by up to `step` radians and changes sign at random.
pub fn random_frames(
    random: &mut Random,
    count: usize,
    joints: usize,
    step: f64,
) -> Vec<Transform> {
    let mut frames = random_transforms(random, count * joints);
    for i in joints..frames.len() {
        frames[i].rotation = narrow(
            random.near(wide(frames[i - joints].rotation).normalize(), step) * random.sign(),
        );
        // Some groups of joints have channels that never change.
        if i % joints >= 8 {
            frames[i].scale = frames[i - joints].scale;
        }
        if i % joints >= 16 {
            frames[i].translation = frames[i - joints].translation;
        }
        if i % joints / 8 == 1 {
            frames[i].rotation = frames[i - joints].rotation;
        }
    }
    frames
}

pub fn clip_of(frames: &[Transform], joints: usize, rate: f64, options: &ClipOptions<'_>) -> Clip {
    Clip::from_frames(Poses::new(frames, joints).unwrap(), rate, options).unwrap()
}

pub fn options(interpolation: Interpolation, ends: Ends) -> ClipOptions<'static> {
    let mut options = ClipOptions::default();
    (options.interpolation, options.ends) = (interpolation, ends);
    options
}

/// Full of NaNs, which would show if anything were read before it was written.
pub fn scratch(joints: usize, layers: usize) -> Vec<u8> {
    vec![0xff; scratch_size(joints, layers)]
}

/// What `call` writes to a table of poses.
pub fn poses_from(
    rows: usize,
    joints: usize,
    call: impl FnOnce(PosesMut<'_>) -> quatkern::Result<()>,
) -> Vec<Transform> {
    let mut out = vec![Transform::IDENTITY; rows * joints];
    call(PosesMut::new(&mut out, joints).unwrap()).unwrap();
    out
}

pub fn sample(kernels: Kernels, clip: &Clip, time: f64) -> Vec<Transform> {
    sample_with_rates(kernels, clip, time, false).0
}

/// The pose, and the angular, linear and scale rates.
pub fn sample_with_rates(
    kernels: Kernels,
    clip: &Clip,
    time: f64,
    wanted: bool,
) -> (Vec<Transform>, [Vec<Vec3>; 3]) {
    let joints = clip.joint_count();
    let mut rates = [(); 3].map(|()| vec![Vec3::ONE; joints]);
    let mut out = Velocities::default();
    [out.angular, out.linear, out.scale] =
        rates.each_mut().map(|rates| GridMut::new(rates, joints).ok());
    let (clips, times) = ([clip], [time]);
    let playback = Playback::new(&clips, 0, &times);
    let pose = poses_from(1, joints, |pose| {
        kernels.sample(pose, wanted.then_some(&out), playback, &mut scratch(joints, 0))
    });
    (pose, rates)
}

/// Checks the rates at `time` against central differences.
#[track_caller]
pub fn assert_rates_are_derivatives(kernels: Kernels, clip: &Clip, time: f64) {
    let (pose, rates) = sample_with_rates(kernels, clip, time, true);
    assert_eq!(bits(&pose), bits(&sample(kernels, clip, time)));
    let [before, after] = [-1e-3, 1e-3].map(|step| sample(kernels, clip, time + step));
    for joint in 0..pose.len() {
        let (a, b) = (Exact::from(before[joint]), Exact::from(after[joint]));
        let changes = [
            2.0 * log(positive(b.rotation * a.rotation.conjugate())),
            b.translation - a.translation,
            b.scale - a.scale,
        ];
        for (rates, change) in rates.iter().zip(changes) {
            let error = wide_vector(rates[joint]).distance(change / 2e-3)
                / (change / 2e-3).length().max(1.0);
            assert_within(error, 2e-3, (joint, time, rates[joint], change / 2e-3));
        }
    }
}

/// Forward kinematics with any product.
pub fn accumulate<T: Copy>(
    skeleton: &Skeleton,
    root: T,
    local: impl Fn(usize) -> T,
    product: impl Fn(T, T) -> T,
) -> Vec<T> {
    let mut model = Vec::new();
    for joint in 0..skeleton.joint_count() {
        model.push(product(
            skeleton.parent(joint).map_or(root, |parent| model[parent]),
            local(joint),
        ));
    }
    model
}

pub fn exact_model(skeleton: &Skeleton, root: Transform, local: &[Transform]) -> Vec<Exact> {
    accumulate(skeleton, root.into(), |joint| local[joint].into(), Exact::compose)
}
