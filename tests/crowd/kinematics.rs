use crate::fixtures::*;
use quatkern::{SoaBlock, View};

struct Crowd {
    skeleton: Skeleton,
    joints: usize,
    local: Vec<Transform>,
    roots: Vec<Transform>,
}

impl Crowd {
    fn new(characters: usize, joints: usize) -> Self {
        let mut random = Random((characters * 1000 + joints) as u64);
        let [local, roots] =
            [characters * joints, characters].map(|count| random_transforms(&mut random, count));
        Self { skeleton: random_skeleton(&mut random, joints), joints, local, roots }
    }

    fn poses(&self) -> Poses<'_> {
        Poses::new(&self.local, self.joints).unwrap()
    }

    fn options(&self) -> KinematicsOptions<'_> {
        KinematicsOptions::default().with_roots(&self.roots)
    }

    fn model(&self, kernels: Kernels, options: &KinematicsOptions<'_>) -> Vec<Transform> {
        poses_from(self.roots.len(), self.joints, |out| {
            kernels.local_to_model(
                out,
                &self.skeleton,
                self.poses(),
                options,
                &mut scratch(self.joints, 0),
            )
        })
    }

    fn write<'a>(
        &self,
        kernels: Kernels,
        out: impl Into<AffineGridMut<'a>>,
        options: &KinematicsOptions<'_>,
    ) {
        kernels
            .local_to_matrices(
                out,
                &self.skeleton,
                self.poses(),
                options,
                &mut scratch(self.joints, 0),
            )
            .unwrap();
    }

    fn matrices(&self, kernels: Kernels, options: &KinematicsOptions<'_>) -> Vec<Mat4> {
        let mut out = vec![Mat4::ZERO; self.local.len()];
        self.write(kernels, GridMut::<Mat4>::new(&mut out, self.joints).unwrap(), options);
        out
    }

    fn exact_matrices(&self) -> Vec<DMat4> {
        let matrix = |transform: Transform| Exact::from(transform).matrix();
        let characters = self.local.chunks(self.joints).zip(&self.roots);
        characters
            .flat_map(|(local, &root)| {
                accumulate(&self.skeleton, matrix(root), |j| matrix(local[j]), |a, b| a * b)
            })
            .collect()
    }
}

#[test]
fn model_to_local_undoes_local_to_model() {
    for (characters, joints) in [(1, 1), (1, 31), (2, 8), (8, 22), (9, 9), (19, 64)] {
        let crowd = Crowd::new(characters, joints);
        for kernels in every_backend() {
            let (options, scratch) = (crowd.options(), &mut scratch(joints, 0));
            let model = crowd.model(kernels, &options);
            let back = poses_from(characters, joints, |out| {
                kernels.model_to_local(
                    out,
                    &crowd.skeleton,
                    Poses::new(&model, joints)?,
                    &options,
                    scratch,
                )
            });
            for (got, &wanted) in back.into_iter().zip(&crowd.local) {
                assert_close(got, wanted.into(), 4e-6);
            }
        }
    }
}

#[test]
fn a_pose_in_blocks_of_four_drops_in() {
    #[derive(Clone, Copy, bytemuck::Zeroable)]
    struct SoaTransform {
        translation: SoaBlock<3, 4>,
        rotation: SoaBlock<4, 4>,
        scale: SoaBlock<3, 4>,
    }
    let (crowd, kernels) = (Crowd::new(1, 22), Kernels::fastest());
    let mut blocks = [<SoaTransform as bytemuck::Zeroable>::zeroed(); 6];
    let cells = std::cell::Cell::from_mut(&mut blocks[..]).as_slice_of_cells();
    let mut pose = TransformsMut::new(
        quatkern::field_mut!(cells, SoaTransform, rotation),
        quatkern::field_mut!(cells, SoaTransform, translation),
    );
    pose.scales = Some(quatkern::field_mut!(cells, SoaTransform, scale));
    let pose = pose.slice(0, 22).unwrap();
    (0..22).for_each(|joint| pose.set(joint, crowd.local[joint]).unwrap());
    kernels
        .local_to_model(
            pose.into(),
            &crowd.skeleton,
            Poses::shared(pose),
            &crowd.options(),
            &mut scratch(22, 0),
        )
        .unwrap();
    let wanted = crowd.model(kernels, &crowd.options());
    assert!((0..22).all(|joint| Transforms::from(pose).get(joint) == Some(wanted[joint])));
    assert_eq!(blocks[5].rotation.0[3][2..], [0.0; 2]);
}

#[test]
fn a_subtree_writes_its_joints_alone() {
    let (crowd, kernels) = (Crowd::new(9, 40), Kernels::fastest());
    let (model, matrices) =
        (crowd.model(kernels, &crowd.options()), crowd.matrices(kernels, &crowd.options()));
    let mut options = crowd.options();
    for top in 0..40 {
        options.subtree = Some(top);
        let part = (crowd.model(kernels, &options), crowd.matrices(kernels, &options));
        for i in 0..model.len() {
            let inside = std::iter::successors(Some(i % 40), |&j| crowd.skeleton.parent(j))
                .any(|j| j == top);
            let wanted =
                if inside { (model[i], matrices[i]) } else { (Transform::IDENTITY, Mat4::ZERO) };
            assert_eq!((part.0[i], part.1[i]), wanted);
        }
    }
    options.subtree = Some(40);
    let mut out = PoseBuffer::new(9, 40).unwrap();
    let result = kernels.local_to_model(
        out.poses_mut(),
        &crowd.skeleton,
        crowd.poses(),
        &options,
        &mut scratch(40, 0),
    );
    assert_fails(result, ErrorKind::IndexOutOfRange, None);
}

#[test]
fn a_far_root_in_doubles_costs_no_digits() {
    let (crowd, kernels, far) =
        (Crowd::new(2, 12), Kernels::fastest(), [1e8 + 0.125f64, -3e7, 0.1]);
    let near = crowd.model(kernels, &Default::default());
    let options =
        KinematicsOptions::default().with_roots(Transforms::new(&Quat::IDENTITY, View::one(&far)));
    let (mut rotations, mut positions, mut scales) =
        ([Quat::IDENTITY; 24], [[0.0f64; 3]; 24], [Vec3::ONE; 24]);
    let mut model = TransformsMut::new(&mut rotations, &mut positions);
    model.scales = Some((&mut scales).into());
    let model = PosesMut::new(model, 12).unwrap();
    kernels
        .local_to_model(model, &crowd.skeleton, crowd.poses(), &options, &mut scratch(12, 0))
        .unwrap();
    let back = poses_from(2, 12, |out| {
        kernels.model_to_local(out, &crowd.skeleton, model.into(), &options, &mut scratch(12, 0))
    });
    let (mut matrices, mut skinned) = ([[0.0f64; 16]; 24], [[0.0f64; 16]; 24]);
    crowd.write(kernels, GridMut::<Mat4>::new(&mut matrices, 12).unwrap(), &options);
    let (skin, out) = (
        Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY)),
        GridMut::<Mat4>::new(&mut skinned, 12).unwrap(),
    );
    kernels
        .skinning_matrices(
            out,
            Grid::<Mat4>::new(&matrices, 12).unwrap(),
            &skin,
            &mut scratch(12, 0),
        )
        .unwrap();
    let near_matrices = crowd.matrices(kernels, &Default::default());
    for i in 0..24 {
        assert_eq!(DVec3::from(positions[i]), wide_vector(near[i].translation) + DVec3::from(far));
        assert_eq!(matrices[i][12], f64::from(near_matrices[i].columns[3][0]) + far[0]);
        assert_within((skinned[i][12] - matrices[i][12]).abs(), 1e-6, i);
        assert_close(back[i], crowd.local[i].into(), 3e-6);
    }
}

#[test]
fn skinning_follows_the_palette() {
    let crowd = Crowd::new(3, 22);
    let binds = Crowd::new(1, 5).matrices(Kernels::fastest(), &Default::default());
    let (model, mut palette) = (crowd.exact_matrices(), [21u16, 0, 7, 7, 13]);
    let skinned = |kernels: Kernels, palette: &[u16]| {
        let (matrices, mut out) = (crowd.matrices(kernels, &crowd.options()), [Mat4::ZERO; 15]);
        let mut skin = Skin::new(Grid::<Mat4>::shared(&binds));
        skin.joints = Some(palette.into());
        let (grid, matrices) =
            (GridMut::<Mat4>::new(&mut out, 5)?, Grid::<Mat4>::new(&matrices, 22)?);
        kernels.skinning_matrices(grid, matrices, &skin, &mut scratch(22, 0)).map(|()| out)
    };
    for kernels in every_backend() {
        for (i, got) in skinned(kernels, &palette).unwrap().into_iter().enumerate() {
            let bind = glam::Mat4::from_cols_array_2d(&binds[i % 5].columns).as_dmat4();
            assert_matrix(got, model[i / 5 * 22 + usize::from(palette[i % 5])] * bind, 2e-6);
        }
    }
    palette[3] = 22;
    assert_fails(skinned(Kernels::fastest(), &palette), ErrorKind::IndexOutOfRange, Some(3));
}

#[test]
fn a_nan_reaches_its_descendants_alone() {
    let mut crowd = Crowd::new(9, 13);
    crowd.local[13 + 5].rotation.x = f32::NAN;
    for kernels in every_backend() {
        let (model, matrices) =
            (crowd.model(kernels, &crowd.options()), crowd.matrices(kernels, &crowd.options()));
        for i in 0..model.len() {
            let below = i / 13 == 1
                && std::iter::successors(Some(i % 13), |&j| crowd.skeleton.parent(j))
                    .any(|j| j == 5);
            assert_eq!(
                [model[i].rotation.w.is_nan(), matrices[i].columns[1][1].is_nan()],
                [below; 2]
            );
        }
    }
}
