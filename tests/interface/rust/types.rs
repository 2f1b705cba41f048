//! Plain types, errors, and the standard traits that each public type has.

use super::*;
use quatkern::{clip::*, crowd::*, ik::*, model::*, skeleton::*, skin::Skin, *};
use std::fmt::Debug;
use std::hash::Hash;

/// Compiles only if each type has the traits.
macro_rules! have {
    ([$($traits:tt)+] $($name:ty),+) => {{
        fn check<T: $($traits)+>() {}
        $(check::<$name>();)+
    }};
}

const _: fn() = || {
    have!([Copy + Debug + Eq + Hash + Send + Sync] Frame, EulerOrder, Error, ErrorKind);
    have!([Copy + Debug + Default + Eq + Hash + Send + Sync]
        Backend, SpeedCorrection, AverageMethod, SplineForm, VectorSpace, Interpolation, Ends,
        Projection, LayerMode, Sweep, BlendSpaceMethod);
    have!([Copy + Debug + Default + PartialEq + Send + Sync]
        Quat, Vec3, Mat3, Mat3x4, Mat4, Transform, MeanAccumulator, SquaringOptions, PowerOptions,
        RootMotion, JointModel, LimitOptions, BlendSpaceOptions, ChainBuildOptions<'_>);
    have!([Copy + Debug + PartialEq + Send + Sync] Mean, Average, AverageAngle, SoaBlock<4>);
    have!([bytemuck::Pod] Quat, Vec3, Mat3, Mat3x4, Mat4, Transform, SoaBlock<3, 4, f64>);
    have!([Value] f32, Quat, Vec3, Mat3, Mat3x4, Mat4);
    have!([Copy + Debug + Default + Send + Sync] Kernels);
    have!([Clone + Debug + Send + Sync + 'static]
        Skeleton, Clip, Chain, JointModels, BlendSpace, Eigenpostures, PoseBuffer, Soa<Quat>,
        SoaGrid<Vec3>);
    have!([Copy + Debug + Default]
        AverageOptions<'_>, ResampleOptions<'_>, ClipOptions<'_>, Velocities<'_>, Outputs<'_>,
        AnimateOptions<'_>, BlendOptions<'_>, KinematicsOptions<'_>, ChainOptions<'_>,
        ExpressiveOptions<'_>, BlendSpaceInputs<'_>);
    have!([Copy + Debug]
        Quats<'_>, QuatsMut<'_>, Grid<'_, Quat>, GridMut<'_, Quat>, Transforms<'_>,
        TransformsMut<'_>, Poses<'_>, PosesMut<'_>, AffineGrid<'_>, AffineGridMut<'_>, Skin<'_>,
        Keys<'_>, Track<'_>, Indices<'_>, Playback<'_>, Source<'_>, Layer<'_>, Limb<'_>,
        TwoBoneGoals<'_>, ChainGoals<'_>);
    have!([std::error::Error + 'static] Error);
};

#[test]
fn values() {
    assert_eq!(Quat::default(), Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 });
    assert_eq!(<[f32; 3]>::from(Vec3 { x: 1.0, y: 2.0, z: 3.0 }), [1.0, 2.0, 3.0]);
    assert_eq!(Mat3x4::ZERO, Mat3x4 { columns: [[0.0; 3]; 4] });
    assert_eq!(<[[f32; 4]; 4]>::from(Mat4::IDENTITY)[2], [0.0, 0.0, 1.0, 0.0]);
    let still = Transform { rotation: Quat::IDENTITY, translation: Vec3::ZERO, scale: Vec3::ONE };
    assert_eq!(still, Transform::IDENTITY);
}

/// These two can be matched in full.
#[test]
fn frames_and_orders() {
    use EulerOrder::*;
    let repeats = |order| match order {
        Xyz | Xzy | Yxz | Yzx | Zxy | Zyx => false,
        Xyx | Xzx | Yxy | Yzy | Zxz | Zyz => true,
    };
    let (Frame::Body | Frame::World) = Frame::Body;
    assert!(repeats(Zxz) && Yzx.axes() == [1, 2, 0]);
}

#[test]
fn back_ends() {
    use Backend::*;
    for backend in [Fastest, Reproducible, Scalar, Simd4, Simd8] {
        let kernels = Kernels::new(backend);
        assert!(!kernels.name().is_empty());
        assert_rotation(one(|out| kernels.mul(out, turn(0.1), turn(0.2))), turn(0.3));
    }
    assert_eq!(Kernels::reproducible().name(), Kernels::new(Reproducible).name());
}

#[test]
fn errors() {
    use ErrorKind::*;
    let kinds = [
        NullPointer,
        Misaligned,
        ZeroLanes,
        UnknownElement,
        UnknownBackend,
        UnknownChoice,
        SizeOverflow,
        LengthMismatch,
        OverlappingOutput,
        InsideBlock,
        LayoutMismatch,
        IndexOutOfRange,
        StructSize,
        InvalidOption,
        Empty,
        NonFinite,
        WeightSumNotPositive,
        OutOfMemory,
        Internal,
        VersionMismatch,
        UnsortedTimes,
        RepeatedTime,
        NonFiniteTime,
        ParentOutOfRange,
        ParentAfterChild,
        ParentCycle,
        TooManyJoints,
        JointCountMismatch,
        ClipOutOfRange,
        ScratchTooSmall,
        NotAChain,
        TooFewSamples,
        TooLarge,
        InvalidParameters,
        NotPositive,
        FeatureDisabled,
    ];
    for (status, kind) in (1..).zip(kinds) {
        assert_eq!((kind as i32, Error::from(kind).kind()), (status, kind));
    }
    let error = kernels().conjugate(&mut [Quat::IDENTITY; 2], [Quat::IDENTITY; 3]).unwrap_err();
    assert_eq!((error.kind(), error.index()), (LengthMismatch, None));
    assert!(!error.to_string().is_empty());
}
