//! The safe views and containers.

use crate::support::every_backend;
use quatkern::*;
use std::cell::Cell;

fn numbered(count: usize) -> Vec<Quat> {
    (0..count).map(|i| [0.0, 0.25, 0.5, 0.75].map(|c| c + i as f32).into()).collect()
}

fn listed<T: Value>(view: impl Input<T>) -> Vec<T> {
    (0..).map_while(|i| view.view().get(i)).collect()
}

#[test]
fn fields_are_viewed_in_place_and_their_neighbours_kept() {
    struct Bone {
        name: String,
        pose: (u8, [f32; 4]),
        weight: f64,
    }
    let bone = |q: &Quat| Bone { name: format!("{q:?}"), pose: (7, q.to_array()), weight: 0.0 };
    let mut bones: Vec<_> = numbered(21).iter().map(bone).collect();
    assert_eq!(listed::<Quat>(field!(&bones, Bone, pose.1)), numbered(21));

    let cells = Cell::from_mut(&mut bones[..]).as_slice_of_cells();
    let rotations: QuatsMut = field_mut!(cells, Bone, pose.1);
    Kernels::fastest().conjugate(rotations, rotations).unwrap();
    Kernels::fastest()
        .dot(field_mut!(cells, Bone, weight), rotations, Quat::new(1.0, 0.0, 0.0, 0.0))
        .unwrap();
    for (i, (bone, q)) in bones.iter().zip(numbered(21)).enumerate() {
        assert_eq!((&bone.name, bone.pose.0, bone.weight), (&format!("{q:?}"), 7, -(i as f64)));
    }
}

#[test]
fn components_are_joined_if_they_agree() {
    let [mut x, mut y, mut z, mut w] = [(); 4].map(|()| vec![0.0f32; 11]);
    let joined = QuatsMut::from_components([&mut x, &mut y, &mut z, &mut w]).unwrap();
    Kernels::fastest().copy(joined, numbered(11)).unwrap();
    assert_eq!((x[10], w[10]), (10.0, 10.75));
    assert_eq!(listed(Quats::from_components([&x, &y, &z, &w]).unwrap()), numbered(11));

    let kind = |result: Result<Vec3s>| result.unwrap_err().kind();
    assert_eq!(kind(Vec3s::from_components([&x[..], &y[..], &z[1..]])), ErrorKind::LengthMismatch);
    assert_eq!(
        kind(Vec3s::from_components([Floats::from(&x), (&y).into(), (&[0.0f64; 11]).into()])),
        ErrorKind::LayoutMismatch
    );
    let same = FloatsMut::from(&mut x);
    assert_eq!(
        Vec3sMut::from_components([same; 3]).unwrap_err().kind(),
        ErrorKind::OverlappingOutput
    );
}

#[test]
fn components_can_be_reordered_in_place() {
    for kernels in every_backend() {
        let mut values = numbered(139);
        let view = QuatsMut::from(&mut values);
        kernels.copy(view.wxyz(), view).unwrap();
        assert_eq!(values[138].to_array(), [138.75, 138.0, 138.25, 138.5]);
        assert_eq!(listed(Quats::from(&values).wxyz()), numbered(139));
    }
}

#[test]
fn a_shared_input_is_read_before_it_is_overwritten() {
    for kernels in every_backend() {
        let mut values = vec![Quat::new(0.0, 0.0, 0.0, 2.0); 300];
        let view = QuatsMut::from(&mut values);
        let first = Grid::per_row(view).unwrap().row(0).unwrap();
        kernels.mul(view, view, first).unwrap();
        assert!(values.iter().all(|q| q.w == 4.0));
    }
}

#[test]
fn doubles_are_copied_exactly() {
    let source: Vec<[f64; 3]> = (0..20).map(|i| [0.1, 1e300, f64::from(i) + 1e-12]).collect();
    let mut blocks = [SoaBlock([[0.0f64; 4]; 3]); 5];
    Kernels::fastest().copy::<Vec3>(&mut blocks, &source).unwrap();
    assert_eq!([0, 1, 2].map(|c| blocks[4].0[c][3]), source[19]);
}

#[test]
fn matrices_come_in_either_major_order() {
    let quarter_turn = Quat::new(0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt());
    let [mut columns, mut rows] = [[[[0.0f32; 3]; 3]; 9]; 2];
    Kernels::fastest().to_matrix(&mut columns, quarter_turn).unwrap();
    Kernels::fastest()
        .to_matrix(ViewMut::<Mat3>::from(&mut rows).transposed(), quarter_turn)
        .unwrap();
    assert!(columns[8][0][1] > 0.99 && rows[8][0][1] < -0.99);

    let by_rows = [[[1.0f32, 0.0, 0.0, 7.0], [0.0, 1.0, 0.0, 8.0], [0.0, 0.0, 1.0, 9.0]]; 9];
    let mut affine = [Mat3x4::ZERO; 9];
    Kernels::fastest().copy::<Mat3x4>(&mut affine, by_rows).unwrap();
    assert_eq!(affine[8].columns[3], [7.0, 8.0, 9.0]);
}

#[test]
fn blocks_are_cut_only_at_their_edges_and_shared_among_threads() {
    let mut blocks: Soa<Quat> = numbered(29).into_iter().collect();
    assert_eq!(listed(blocks.view().slice(8, 21).unwrap()), numbered(29)[8..]);
    assert_eq!(blocks.view().slice(3, 2).unwrap_err().kind(), ErrorKind::InsideBlock);
    assert_eq!(blocks.view().slice(24, 6).unwrap_err().kind(), ErrorKind::IndexOutOfRange);
    assert_eq!(blocks.set(29, Quat::IDENTITY).unwrap_err().kind(), ErrorKind::IndexOutOfRange);

    std::thread::scope(|scope| {
        for part in blocks.blocks_mut().chunks_mut(2) {
            scope.spawn(|| {
                let part = QuatsMut::from(part);
                Kernels::fastest().conjugate(part, part).unwrap();
            });
        }
    });
    assert!(
        blocks.iter().zip(numbered(29)).all(|(found, q)| found == Quat::new(-q.x, -q.y, -q.z, q.w))
    );
}

#[test]
fn grids_are_cut_and_turned() {
    let values = numbered(12);
    let grid = Grid::<Quat>::new(&values, 4).unwrap();
    assert_eq!(
        listed(grid.slice_rows(1, 2).unwrap().slice_columns(1, 2).unwrap().row(1).unwrap()),
        values[9..11]
    );
    assert_eq!(
        listed(grid.transposed().unwrap().row(3).unwrap()),
        [values[3], values[7], values[11]]
    );
    assert_eq!(grid.row(3).unwrap_err().kind(), ErrorKind::IndexOutOfRange);
    assert_eq!(Grid::<Quat>::new(&values, 5).unwrap_err().kind(), ErrorKind::LengthMismatch);
    let blocks: Soa<Quat> = values.into_iter().collect();
    assert_eq!(Grid::new(&blocks, 4).unwrap_err().kind(), ErrorKind::InsideBlock);

    let mut table = SoaGrid::<Vec3>::new(3, 11).unwrap();
    table.grid_mut().row(1).unwrap().set(10, Vec3::ONE).unwrap();
    assert_eq!(
        [0, 1, 2].map(|row| table.grid().row(row).unwrap().get(10).unwrap().x),
        [0.0, 1.0, 0.0]
    );
}

#[test]
fn impossible_sizes_are_errors() {
    assert_eq!(Soa::<Quat>::new(usize::MAX).unwrap_err().kind(), ErrorKind::SizeOverflow);
    assert_eq!(
        SoaGrid::<Mat4>::new(9, usize::MAX / 4).unwrap_err().kind(),
        ErrorKind::SizeOverflow
    );
    assert_eq!(Soa::<Quat>::new(usize::MAX / 16).unwrap_err().kind(), ErrorKind::OutOfMemory);
}

#[cfg(feature = "glam-0-34")]
#[test]
fn glam_slices_are_used_in_place() {
    let (kernels, q) = (Kernels::fastest(), glam::Quat::from_rotation_y(0.7));
    let (mut padded, mut matrices) = ([glam::Vec3A::ZERO; 9], [glam::Mat3A::ZERO; 9]);
    kernels.rotate(&mut padded, q, [glam::DVec3::X; 9]).unwrap();
    kernels.to_matrix(&mut matrices, [q.as_dquat(); 9]).unwrap();
    assert!(
        padded[8].abs_diff_eq(q * glam::Vec3A::X, 1e-6)
            && matrices[8].abs_diff_eq(glam::Mat3A::from_quat(q), 1e-6)
    );

    let (affine, mut copied) =
        (glam::Affine3A::from_rotation_translation(q, glam::Vec3::Z), [glam::Affine3::ZERO; 9]);
    kernels.copy::<Mat3x4>(&mut copied, [affine; 9]).unwrap();
    assert_eq!(copied[8].to_cols_array(), affine.to_cols_array());
    assert_eq!(glam::Quat::from(Quat::from(q)), q);
}

#[cfg(feature = "mint-0-5")]
#[test]
fn mint_slices_are_used_in_place() {
    let half_turn = mint::Quaternion { v: [0.0f32, 0.0, 1.0].into(), s: 0.0 };
    let (mut points, mut matrices) =
        ([mint::Point3::from([0.0f64; 3]); 9], [mint::RowMatrix3::from([0.0f32; 9]); 9]);
    Kernels::fastest().rotate(&mut points, [half_turn; 9], Vec3::ONE).unwrap();
    Kernels::fastest().to_matrix(&mut matrices, Quat::new(0.5, 0.5, 0.5, 0.5)).unwrap();
    assert_eq!((points[8], matrices[8].x), ([-1.0, -1.0, 1.0].into(), [0.0, 0.0, 1.0].into()));
    assert_eq!(Quat::from(half_turn), Quat::new(0.0, 0.0, 1.0, 0.0));
}

#[cfg(feature = "approx-0-7")]
#[test]
fn values_compare_approximately() {
    approx::assert_abs_diff_eq!(Quat::IDENTITY, Quat::new(1e-4, 0.0, 0.0, 1.0), epsilon = 1e-3);
    approx::assert_relative_ne!(Vec3::ONE, Vec3::new(1.0, 1.0, 1.01));
    approx::assert_ulps_eq!(Mat3::IDENTITY, Mat3::default());
}

#[test]
fn a_shared_weight_is_read_before_it_is_overwritten() {
    for kernels in every_backend() {
        let (mut out, mut doubt) = ([Quat::new(1.0, 0.0, 0.0, 0.0); 9], [1.0f32; 9]);
        let mut doubt = FloatsMut::from(&mut doubt);
        let weight = Grid::shared(Grid::per_row(doubt).unwrap().row(0).unwrap());
        kernels
            .mean_poses(&mut out, Some((&mut doubt).into()), Grid::shared(&Quat::IDENTITY), weight)
            .unwrap();
        assert_eq!(out, [Quat::IDENTITY; 9]);
    }
}

#[test]
fn a_job_starts_at_a_block_and_an_omitted_view_stays_omitted() {
    let offset = |stride, lanes, first| {
        let mut bytes = 7;
        // SAFETY: the pointer is to a local.
        (unsafe { ffi::qk_view_offset(&mut bytes, stride, lanes, ffi::QK_F32, first) }, bytes)
    };
    assert_eq!(
        [offset(160, 4, 8), offset(44, 1, 3), offset(0, 0, 5)],
        [(0, 320), (0, 132), (0, 0)]
    );
    assert_eq!(offset(160, 4, 6), (ffi::QK_ERROR_INSIDE_BLOCK, 7));
}

#[test]
fn an_array_in_each_struct_is_a_row() {
    struct Character {
        name: String,
        pose: [Quat; 11],
    }
    let pose = numbered(11).try_into().unwrap();
    let mut crowd = ["a", "b"].map(|name| Character { name: name.into(), pose });
    let rows: GridMut<Quat> = field_rows_mut!(&mut crowd, Character, pose);
    assert_eq!((rows.rows(), rows.columns()), (2, 11));
    Kernels::fastest().copy(rows.row(1).unwrap(), Quat::IDENTITY).unwrap();
    assert_eq!((crowd[0].pose, crowd[1].pose), (pose, [Quat::IDENTITY; 11]));
    assert_eq!(listed(field_rows!(&crowd, Character, pose).row(0).unwrap()), numbered(11));
    assert!(crowd[0].name == "a" && crowd[1].name == "b");
}

#[test]
fn several_fields_are_read_and_written_at_once() {
    struct Body {
        state: (u8, [f64; 4]),
        turn: Quat,
        pose: [Quat; 2],
    }
    let (i, j) = (Quat::new(1.0, 0.0, 0.0, 0.0), Quat::new(0.0, 1.0, 0.0, 0.0));
    let body = |_| Body { state: (7, [1.0, 0.0, 0.0, 0.0]), turn: j, pose: [i; 2] };
    let mut bodies: Vec<_> = (0..11).map(body).collect();
    let (rotation, turn, pose) = fields_mut!(&mut bodies, Body, state.1, turn, [pose],);
    Kernels::fastest().mul(rotation, rotation, turn).unwrap();
    pose.row(10).unwrap().set(1, j).unwrap();
    assert!(bodies.iter().all(|body| body.state == (7, [0.0, 0.0, 1.0, 0.0]) && body.turn == j));
    assert_eq!((bodies[9].pose, bodies[10].pose), ([i, i], [i, j]));
}

#[test]
fn a_pointer_and_strides_describe_any_order_of_axes() {
    let numbers: Vec<f64> = (0..2 * 11 * 9).map(f64::from).collect();
    // The strides count numbers: packed by rows, packed by columns, planar, and one row for all.
    for strides in [[99, 9, 3, 1], [99, 9, 1, 3], [1, 2, 22, 66], [0, 9, 3, 1]] {
        let bytes = strides.map(|stride| stride * size_of::<f64>());
        // SAFETY: every stride stays within `numbers`, which does not change.
        let grid = unsafe { Grid::<Mat3>::from_raw_parts(numbers.as_ptr(), [2, 11], bytes) };
        for kernels in every_backend() {
            let mut read = [[0.0f32; 9]; 11];
            kernels.copy(&mut read, grid.row(1).unwrap()).unwrap();
            for (index, entry) in read.as_flattened().iter().enumerate() {
                let place = [1, index / 9, index % 3, index % 9 / 3];
                assert_eq!(*entry as usize, (0..4).map(|i| place[i] * strides[i]).sum());
            }
        }
    }
    // SAFETY: an empty grid reaches no memory.
    let empty = unsafe { Grid::<Quat>::from_raw_parts(std::ptr::null::<f32>(), [3, 0], [1; 4]) };
    assert_eq!((empty.rows(), empty.row(2).unwrap().count()), (Some(3), Some(0)));
}

#[test]
fn a_grid_from_a_pointer_is_written_with_its_real_parts_first() {
    let mut records = [[-1.0f32; 5]; 3];
    let first = records.as_flattened_mut().as_mut_ptr();
    // SAFETY: each row is the first four floats of a record, and nothing else uses them meanwhile.
    let grid = unsafe { GridMut::<Quat>::from_raw_parts(first, [3, 1], [20, 0, 4, 0]) }.wxyz();
    Kernels::fastest().copy(grid.transposed().unwrap().row(0).unwrap(), numbered(3)).unwrap();
    assert_eq!(Grid::from(grid).row(2).unwrap().get(0), Some(numbered(3)[2]));
    assert_eq!(records[2], [2.75, 2.0, 2.25, 2.5, -1.0]);
}
