//! Palettes of any length, those that lack stretches, and the manual's recipe for shaders.

use super::*;
use quatkern::crowd::{AnimateOptions, Outputs};

/// The dual quaternions and stretches of one character's skinning matrices.
fn for_gpu(kernels: Kernels, palette: &[Mat4]) -> (Vec<DualQuat>, Vec<Mat3>) {
    let count = palette.len();
    let (mut dual_quats, mut stretches) =
        (vec![DualQuat::IDENTITY; count], vec![Mat3::ZERO; count]);
    let out = DualQuatGridMut::new(&mut dual_quats, count)
        .unwrap()
        .with_stretches(GridMut::new(&mut stretches, count).unwrap());
    let (model, skin) = (
        Grid::<Mat4>::new(palette, count).unwrap(),
        Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY)),
    );
    kernels.skinning_dual_quats(&out, model, &skin, &mut vec![0; scratch_size(count, 0)]).unwrap();
    (dual_quats, stretches)
}

/// The steps of docs/skinning.md, in floats as a GPU has them.
fn shader(v: glam::Vec3, influences: &[(DualQuat, Mat3, f32)]) -> glam::Vec3 {
    let quat = |q: Quat| glam::Quat::from_array(q.to_array());
    let matrix = |stretch: &Mat3| glam::Mat3::from_cols_array_2d(&stretch.columns);
    let is_flat = |s: glam::Mat3| {
        s.determinant().abs() <= 2e-6 * s.x_axis.length() * s.y_axis.length() * s.z_axis.length()
    };
    let claim = |(_, stretch, weight): &(DualQuat, Mat3, f32)| (!is_flat(matrix(stretch)), *weight);
    let pivot = quat(
        influences.iter().max_by(|a, b| claim(a).partial_cmp(&claim(b)).unwrap()).unwrap().0.real,
    );
    let [mut real_sum, mut dual_sum] = [glam::Quat::from_array([0.0; 4]); 2];
    for (entry, stretch, weight) in influences {
        let (mut real, stretch) = (quat(entry.real), matrix(stretch));
        let mut dual =
            quat(entry.dual) + real * glam::Quat::from_vec4((stretch * v).extend(0.0)) * 0.5;
        if is_flat(stretch) {
            (real, dual) = (pivot, dual * real.conjugate() * pivot);
        }
        let weight = weight * real.dot(pivot).signum();
        (real_sum, dual_sum) = (real_sum + real * weight, dual_sum + dual * weight);
    }
    (dual_sum * real_sum.conjugate()).xyz() * 2.0 / real_sum.length_squared()
}

#[test]
fn the_recipe_for_shaders_matches_skin_vertices() {
    let (random, kernels) = (&mut Random(7), Kernels::fastest());
    for (kind, unit) in (0..4).flat_map(|kind| [(kind, 1.0), (kind, 1e-4)]) {
        let mut entries = palette(random, 9, kind);
        entries.extend(
            [DVec3::ZERO, DVec3::X, DVec3::new(1.0, 1.0, 0.0)]
                .map(|scale| arm(DMat4::from_quat(ry(70.0)), scale)[1]),
        );
        entries.iter_mut().for_each(|m| {
            *m = narrow_matrix(wide_matrix(*m) * DMat4::from_scale(DVec3::splat(unit)))
        });
        let mut mesh = Mesh::new(random, 60, 3, entries.len());
        mesh.vertices
            .iter_mut()
            .for_each(|v| v.position = narrow_vector(wide_vector(v.position) / unit));
        let (dual_quats, stretches) = for_gpu(kernels, &entries);
        for (index, wanted) in
            mesh.skin(kernels, &entries, SkinningMethod::DualQuat).iter().enumerate()
        {
            let influences = [0, 1, 2].map(|slot| {
                let entry = usize::from(mesh.joints[3 * index + slot]);
                (dual_quats[entry], stretches[entry], mesh.weights[3 * index + slot])
            });
            let found = shader(mesh.vertices[index].position.to_array().into(), &influences);
            assert_within(
                found.as_dvec3().distance(wide_vector(wanted.position)),
                4e-6,
                (kind, unit),
            );
        }
    }
}

#[test]
fn a_scaled_character_without_stretches_is_an_error() {
    let skin = Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY));
    let scales =
        [DVec3::splat(0.01), DVec3::new(1.0, 1.002, 1.0), DVec3::new(-1.0, 1.0, 1.0), DVec3::ZERO];
    for (kernels, scale) in every_backend().into_iter().flat_map(|k| scales.map(|scale| (k, scale)))
    {
        let mut model = palette(&mut Random(8), 3 * 11, 0);
        model[2 * 11 + 9] = narrow_matrix(wide_matrix(model[0]) * DMat4::from_scale(scale));
        let mut palettes = [DualQuat::IDENTITY; 3 * 11];
        let (out, model) = (
            DualQuatGridMut::new(&mut palettes, 11).unwrap(),
            Grid::<Mat4>::new(&model, 11).unwrap(),
        );
        let error = kernels
            .skinning_dual_quats(&out, model, &skin, &mut vec![0; scratch_size(11, 0)])
            .unwrap_err();
        assert_eq!((error.kind(), error.index()), (ErrorKind::NeedsStretches, Some(2)));
        assert_eq!(palettes, [DualQuat::IDENTITY; 3 * 11]);
    }

    // A Mixamo armature has a scale of 0.01.
    let rest = [
        Transform { scale: Vec3::new(0.01, 0.01, 0.01), ..Transform::IDENTITY },
        Transform::IDENTITY,
    ];
    let (skeleton, mut palettes) =
        (Skeleton::new(&[None, Some(0)], &rest).unwrap(), [DualQuat::IDENTITY; 2]);
    let (mut out, options) = (Outputs::default(), AnimateOptions::default().with_skin(skin));
    out.dual_quats = Some(DualQuatGridMut::new(&mut palettes, 2).unwrap());
    let error = Kernels::fastest()
        .animate(&out, &skeleton, &[], &options, &mut vec![0; scratch_size(2, 0)])
        .unwrap_err();
    assert_eq!((error.kind(), error.index()), (ErrorKind::NeedsStretches, Some(0)));
}

#[test]
fn a_palette_may_be_longer_than_the_skeleton() {
    let random = &mut Random(9);
    for (joint_count, entries) in [(3, 4), (3, 101), (8, 16), (19, 49)] {
        let rest: Vec<_> = (0..joint_count)
            .map(|_| Transform {
                rotation: narrow(random.rotation()),
                translation: narrow_vector(random.direction()),
                ..Transform::IDENTITY
            })
            .collect();
        let model: Vec<_> = rest
            .iter()
            .map(|t| {
                narrow_matrix(DMat4::from_rotation_translation(
                    wide(t.rotation),
                    wide_vector(t.translation),
                ))
            })
            .collect();
        let skeleton = Skeleton::new(&vec![None; joint_count], &rest).unwrap();
        let (binds, mut joints) = (palette(random, entries, 0), vec![0; entries]);
        joints.fill_with(|| random.below(joint_count));
        let mut skin = Skin::new(Grid::<Mat4>::shared(&binds));
        skin.joints = Some((&joints).into());
        let (given, scratch) =
            (Grid::<Mat4>::shared(&model), &mut vec![0; scratch_size(joint_count, 0)]);
        for (kernels, animates) in every_backend().into_iter().flat_map(|k| [(k, false), (k, true)])
        {
            let (mut matrices, mut dual_quats) =
                (vec![Mat4::ZERO; 2 * entries], vec![DualQuat::IDENTITY; 2 * entries]);
            let skinning = GridMut::<Mat4>::new(&mut matrices, entries).unwrap();
            let rigid = DualQuatGridMut::new(&mut dual_quats, entries).unwrap();
            if animates {
                let (mut out, options) =
                    (Outputs::default(), AnimateOptions::default().with_skin(skin));
                (out.skinning, out.dual_quats) = (Some(skinning.into()), Some(rigid));
                kernels.animate(&out, &skeleton, &[], &options, scratch).unwrap();
            } else {
                kernels.skinning_matrices(skinning, given, &skin, scratch).unwrap();
                kernels.skinning_dual_quats(&rigid, given, &skin, scratch).unwrap();
            }
            for (at, (&matrix, DualQuat { real, dual })) in
                matrices.iter().zip(dual_quats).enumerate()
            {
                let truth =
                    wide_matrix(model[joints[at % entries]]) * wide_matrix(binds[at % entries]);
                let shift = (wide(dual) * wide(real).conjugate()).xyz() * 2.0;
                for found in
                    [wide_matrix(matrix), DMat4::from_rotation_translation(wide(real), shift)]
                {
                    assert_within(matrix_error(found, truth, 2.0), 3e-6, (entries, at, kernels));
                }
            }
        }

        let (mut strays, mut matrices) = (joints.clone(), vec![Mat4::ZERO; entries]);
        strays[entries - 1] = joint_count;
        skin.joints = Some((&strays).into());
        let out = GridMut::<Mat4>::new(&mut matrices, entries).unwrap();
        let error = Kernels::fastest().skinning_matrices(out, given, &skin, scratch).unwrap_err();
        assert_eq!(
            (error.kind(), error.index(), matrices[0]),
            (ErrorKind::IndexOutOfRange, Some(entries - 1), Mat4::ZERO)
        );
    }
}
