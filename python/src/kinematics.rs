//! Forward kinematics of whole recordings, and its inverse.

use crate::call::kinds::*;
use crate::call::{Call, Object, refused};
use pyo3::prelude::*;
use quatkern::skeleton::{Poses, PosesMut, Skeleton};
use quatkern::{Grid, Kernels, Transform, Vec3, crowd};

/// `(rotations, translations, scales)` in model space if `to_model`, and otherwise relative to the parents.
#[pyfunction]
fn _change_space<'py>(
    parents: Vec<Option<usize>>,
    rotations: &Object<'py>,
    translations: &Object<'py>,
    scales: Option<&Object<'py>>,
    to_model: bool,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let skeleton =
        Skeleton::new(&parents, &Transform::IDENTITY).map_err(|error| refused("parents", error))?;
    let (joints, mut call) = (parents.len(), Call::new(rotations.py(), scalar_first, false));
    let rotations = call.lists("rotations", rotations, ROTATION, Some(joints))?;
    let translations = call.lists("translations", translations, VECTOR, Some(joints))?;
    let scales = call.optional_lists("scales", scales, VECTOR, Some(joints))?;
    let turned = call.output_lists(QUATERNION, joints, None)?;
    let (moved, scaled) =
        (call.output_lists(VECTOR, joints, None)?, call.output_lists(VECTOR, joints, None)?);
    let mut scratch = vec![0; crowd::scratch_size(joints, 0)];
    call.run(|run| {
        let scales = scales.map_or(Grid::shared(&Vec3::ONE), |scales| run.lists(scales));
        let poses = Poses {
            rotations: run.lists(rotations),
            translations: run.lists(translations),
            scales,
        };
        let scales = Some(run.lists_mut(scaled));
        let out = PosesMut {
            rotations: run.lists_mut(turned),
            translations: run.lists_mut(moved),
            scales,
        };
        let change = if to_model { Kernels::local_to_model } else { Kernels::model_to_local };
        Ok(change(Kernels::fastest(), out, &skeleton, poses, &Default::default(), &mut scratch)?)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(module, _change_space);
    Ok(())
}
