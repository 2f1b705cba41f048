//! Views, grids, containers, the traits behind them, and the macros.

use super::*;
use quatkern::{
    Floats, FloatsMut, Grid, GridMut, Input, Mat3, Mat3x4, Mat4, Output, Quats, QuatsMut, Soa,
    SoaBlock, SoaGrid, Stored, Vec3s, Vec3sMut, View, ViewMut, field, field_mut, field_rows,
    field_rows_mut,
};
use std::cell::Cell;

const Q: Quat = Quat::new(1.0, 2.0, 3.0, 4.0);

fn first<T: Value>(input: impl Input<T>) -> T {
    input.view().get(0).unwrap()
}

fn first_stored<T: Value, S: Stored<T>>(items: &[S]) -> T {
    first(items)
}

#[test]
fn inputs() -> Result<()> {
    assert_eq!(first_stored::<Quat, _>(&[[1.0f32, 2.0, 3.0, 4.0]]), Q);
    assert_eq!(first_stored::<Quat, _>(&[[1.0f64, 2.0, 3.0, 4.0]]), Q);
    assert_eq!(first_stored::<Quat, _>(&[SoaBlock([1.0f32, 2.0, 3.0, 4.0].map(|c| [c; 4]))]), Q);
    assert_eq!(first(Quats::from(&vec![[4.0f32, 1.0, 2.0, 3.0]]).wxyz()), Q);
    assert_eq!(first(Quats::from_components([&[1.0f32], &[2.0], &[3.0], &[4.0]])?), Q);
    assert_eq!(first(Vec3s::from_components([&[1.0f64]; 3])?), Vec3::ONE);

    let rows = [[[1.0f32, 2.0, 3.0, 4.0], [0.0; 4], [0.0; 4]]];
    assert_eq!(first::<Mat3x4>(rows).columns[3], [4.0, 0.0, 0.0]);
    let matrix = Mat3::from([[1.0, 2.0, 3.0], [0.0; 3], [0.0; 3]]);
    assert_eq!(first(View::<Mat3>::one(&matrix).transposed()).columns[2], [3.0, 0.0, 0.0]);
    assert_eq!(first(View::<Mat4>::from(&[[2.0f64; 16]]).transposed()).columns, [[2.0; 4]; 4]);

    let numbers = Floats::from(&[1.0f64, 2.0, 3.0]).slice(1, 2)?;
    assert_eq!((numbers.count(), numbers.get(0), numbers.get(2)), (Some(2), Some(2.0), None));
    assert_eq!(Floats::one(&1.0f32).count(), None);
    Ok(())
}

#[test]
fn outputs() -> Result<()> {
    let mut packed = [[0.0f32; 4]; 2];
    let view = QuatsMut::from(&mut packed).wxyz().slice(1, 1)?;
    view.set(0, Q)?;
    kernels().conjugate(view, view)?;
    assert_eq!((view.count(), view.get(0)), (1, Quats::from(view).get(0)));
    assert_eq!(packed[1], [4.0, -1.0, -2.0, -3.0]);

    let mut arrays = [[0.0f32]; 4];
    QuatsMut::from_components(arrays.each_mut())?.set(0, Q)?;
    let [x, y, z, w] = &mut arrays;
    Vec3sMut::from_components([z, y, x])?.set(0, Vec3::new(7.0, 8.0, 9.0))?;
    FloatsMut::from(w).set(0, 6.0)?;
    assert_eq!(arrays, [[9.0], [8.0], [7.0], [6.0]]);
    Ok(())
}

#[test]
fn a_type_of_our_own_is_an_input_and_an_output() -> Result<()> {
    struct Track(Vec<Quat>);
    impl Input<Quat> for Track {
        fn view(&self) -> View<'_, Quat> {
            (&self.0).into()
        }
    }
    impl Output<Quat> for Track {
        fn view_mut(&mut self) -> ViewMut<'_, Quat> {
            (&mut self.0).into()
        }
    }
    let mut out = Track(vec![Quat::IDENTITY]);
    kernels().copy(&mut out, Track(vec![Q]))?;
    assert_eq!(out.0, [Q]);
    Ok(())
}

#[test]
fn grids() -> Result<()> {
    let mut numbers = [0.0f32, 1.0, 2.0, 3.0, 4.0, 5.0];
    let grid = Grid::<f32>::new(&numbers, 3)?;
    assert_eq!((grid.rows(), grid.columns()), (Some(2), Some(3)));
    assert_eq!(first(grid.slice_rows(1, 1)?.slice_columns(2, 1)?.row(0)?), 5.0);
    assert_eq!(first(grid.transposed()?.row(2)?), 2.0);
    assert_eq!(first(Grid::<f32>::per_row(&numbers)?.row(4)?), 4.0);
    assert_eq!(Grid::<f32>::shared(&numbers).rows(), None);

    let grid = GridMut::<f32>::new(&mut numbers, 3)?;
    assert_eq!((grid.rows(), grid.columns()), (2, 3));
    grid.transposed()?.slice_rows(2, 1)?.slice_columns(1, 1)?.row(0)?.set(0, 9.0)?;
    assert_eq!(Grid::from(grid).row(1)?.get(2), Some(9.0));
    assert_eq!(GridMut::from(grid.row(0)?).rows(), 1);
    Ok(())
}

#[test]
fn containers() -> Result<()> {
    let mut soa: Soa<Quat> = [Q; 8].into_iter().collect();
    soa.extend([Q]);
    soa.set(8, Quat::IDENTITY)?;
    assert_eq!((soa.len(), soa.get(8), soa.iter().count()), (9, Some(Quat::IDENTITY), 9));
    let block: <Quat as Value>::Block = soa.blocks()[0];
    soa.blocks_mut()[1] = SoaBlock::<4>(block.0);
    assert_eq!(soa.get(8), Some(Q));

    let mut copy = Soa::<Quat>::new(9)?;
    kernels().copy(&mut copy, &soa)?;
    assert!(copy == soa && Soa::<Vec3>::default().is_empty());

    let mut table = SoaGrid::<Quat>::new(2, 9)?;
    kernels().copy(table.grid_mut().row(1)?, &soa)?;
    assert_eq!(first(table.grid().row(1)?), Q);
    Ok(())
}

#[test]
fn macros() -> Result<()> {
    struct Place {
        rotation: [f32; 4],
    }
    struct Character {
        place: Place,
        spin: Vec3,
        pose: [Quat; 2],
    }
    let place = Place { rotation: turn(0.4).into() };
    let mut crowd = vec![Character { place, spin: Vec3::ZERO, pose: [Q; 2] }];
    let cells = Cell::from_mut(&mut crowd[..]).as_slice_of_cells();
    kernels()
        .log(field_mut!(cells, Character, spin), field_mut!(cells, Character, place.rotation))?;
    assert_vector(first(field!(&crowd, Character, spin)), along_z(0.2));

    let poses: GridMut<'_, Quat> = field_rows_mut!(&mut crowd, Character, pose);
    poses.row(0)?.set(0, Quat::IDENTITY)?;
    let poses: Grid<'_, Quat> = field_rows!(&crowd, Character, pose);
    assert_eq!((first(poses.row(0)?), poses.columns()), (Quat::IDENTITY, Some(2)));
    Ok(())
}

#[cfg(feature = "glam-0-34")]
#[test]
fn glam_types() {
    assert_eq!(first::<Quat>([glam::Quat::from(Q)]), Q);
    assert_eq!(first::<Vec3>([glam::Vec3A::ONE]), Vec3::from(glam::Vec3::ONE));
    assert_eq!(first::<Mat4>([glam::DMat4::IDENTITY]), Mat4::IDENTITY);
}

#[cfg(feature = "mint-0-5")]
#[test]
fn mint_types() {
    assert_eq!(first::<Quat>([mint::Quaternion::<f32>::from(Q)]), Q);
}

#[cfg(feature = "approx-0-7")]
#[test]
fn approx_comparisons() {
    approx::assert_abs_diff_eq!(turn(0.0), turn(1e-4), epsilon = 1e-3);
    approx::assert_relative_ne!(Vec3::ONE, Vec3::ZERO);
    approx::assert_ulps_eq!(Mat3::IDENTITY, Mat3::default());
}
