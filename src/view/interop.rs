//! Other crates' types as storage, and conversions of single values.

#[cfg(feature = "glam-0-34")]
mod with_glam {
    use crate::view::{arguments::one_for_all, value::stored};
    use crate::{Mat3, Mat3x4, Mat4, Quat, Vec3};

    stored!(Vec3: f32 => [glam::Vec3, glam::Vec3A]);
    stored!(Vec3: f64 => [glam::DVec3]);
    stored!(Quat: f32 => [glam::Quat]);
    stored!(Quat: f64 => [glam::DQuat]);
    stored!(Mat3: f32 => [glam::Mat3]);
    stored!(Mat3: f32 => [glam::Mat3A], |c| c / 3 * 4 + c % 3);
    stored!(Mat3: f64 => [glam::DMat3]);
    stored!(Mat3x4: f32 => [glam::Affine3]);
    stored!(Mat3x4: f32 => [glam::Affine3A], |c| c / 3 * 4 + c % 3);
    stored!(Mat3x4: f64 => [glam::DAffine3]);
    stored!(Mat4: f32 => [glam::Mat4]);
    stored!(Mat4: f64 => [glam::DMat4]);
    one_for_all!(Vec3 => glam::Vec3, glam::Vec3A, glam::DVec3);
    one_for_all!(Quat => glam::Quat, glam::DQuat);

    super::converts!(Quat, glam::Quat, <[f32; 4]>::from, glam::Quat::from_array);
    super::converts!(Vec3, glam::Vec3, <[f32; 3]>::from, glam::Vec3::from_array);
}

#[cfg(feature = "mint-0-5")]
mod with_mint {
    use crate::view::{arguments::one_for_all, value::stored};
    use crate::{Mat3, Mat3x4, Mat4, Quat, Vec3};

    macro_rules! of {
        ($float:ty) => {
            stored!(Vec3: $float => [mint::Vector3<$float>, mint::Point3<$float>]);
            stored!(Quat: $float => [mint::Quaternion<$float>]);
            stored!(Mat3: $float => [mint::ColumnMatrix3<$float>]);
            stored!(Mat3: $float => [mint::RowMatrix3<$float>], |c| c % 3 * 3 + c / 3);
            stored!(Mat3x4: $float => [mint::ColumnMatrix3x4<$float>]);
            stored!(Mat3x4: $float => [mint::RowMatrix3x4<$float>], |c| c % 3 * 4 + c / 3);
            stored!(Mat4: $float => [mint::ColumnMatrix4<$float>]);
            stored!(Mat4: $float => [mint::RowMatrix4<$float>], |c| c % 4 * 4 + c / 4);
            one_for_all!(Vec3 => mint::Vector3<$float>, mint::Point3<$float>);
            one_for_all!(Quat => mint::Quaternion<$float>);
        };
    }
    of!(f32);
    of!(f64);

    super::converts!(Quat, mint::Quaternion<f32>, Into::<[f32; 4]>::into, Self::from);
    super::converts!(Vec3, mint::Vector3<f32>, Into::<[f32; 3]>::into, Self::from);
}

#[cfg(any(feature = "glam-0-34", feature = "mint-0-5"))]
macro_rules! converts {
    ($ours:ty, $theirs:ty, $to_array:expr, $from_array:expr) => {
        impl From<$theirs> for $ours {
            #[inline]
            fn from(value: $theirs) -> Self {
                $to_array(value).into()
            }
        }

        impl From<$ours> for $theirs {
            #[inline]
            fn from(value: $ours) -> Self {
                $from_array(value.to_array())
            }
        }
    };
}
#[cfg(any(feature = "glam-0-34", feature = "mint-0-5"))]
use converts;
