//! The paths that a mesh's length, its layout and its palette choose between.

use super::*;
use quatkern::field_mut;
use std::cell::Cell;

/// A position, a gap, a normal and another gap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Spaced<const BETWEEN: usize, const AFTER: usize> {
    position: Vec3,
    between: [u32; BETWEEN],
    normal: Vec3,
    after: [u32; AFTER],
}

/// Skins the first `count` vertices of `mesh` in place, and checks that nothing else changes.
fn skin_in_place<const BETWEEN: usize, const AFTER: usize>(
    kernels: Kernels,
    (mesh, count): (&Mesh, usize),
    palette: &[Mat4],
    expected: &[Vertex],
) {
    let spaced = |v: &Vertex| Spaced {
        position: v.position,
        between: [7; BETWEEN],
        normal: v.normal,
        after: [9; AFTER],
    };
    let mut items: Vec<_> = mesh.vertices[..=count].iter().map(spaced).collect();
    let cells = Cell::from_mut(&mut items[..count]).as_slice_of_cells();
    let positions: Vec3sMut<'_> = field_mut!(cells, Spaced<BETWEEN, AFTER>, position);
    let normals: Vec3sMut<'_> = field_mut!(cells, Spaced<BETWEEN, AFTER>, normal);
    let result = kernels.skin_vertices(
        &VerticesMut::new(positions).with_normals(normals),
        &Vertices::new(positions).with_normals(normals),
        mesh.influences().slice(0, count).unwrap(),
        Grid::<Mat4>::shared(palette),
        Linear,
        &mut vec![0; scratch_size(palette.len(), 0)],
    );
    result.unwrap();
    let expected = expected[..count].iter().chain([&mesh.vertices[count]]).map(spaced);
    assert!(items.into_iter().eq(expected), "{count} vertices on {kernels:?}");
}

#[test]
fn every_length_and_stride_gives_the_same_bits() {
    let random = &mut Random(21);
    let (palette, mut mesh) = (palette(random, 20, 0), Mesh::new(random, 100, 4, 20));
    // A weightless vertex sends its whole run down another path.
    mesh.weights[4 * 40..4 * 41].fill(0.0);
    for kernels in distinct_backends() {
        let expected = mesh.skin(kernels, &palette, Linear);
        for count in [0, 1, 7, 15, 16, 17, 31, 40, 48, 63, 64, 65, 79, 80, 99] {
            skin_in_place::<0, 0>(kernels, (&mesh, count), &palette, &expected);
            skin_in_place::<0, 2>(kernels, (&mesh, count), &palette, &expected);
            skin_in_place::<1, 0>(kernels, (&mesh, count), &palette, &expected);
        }
    }
}

#[test]
fn a_long_palette_gives_the_bits_of_a_short_one() {
    let random = &mut Random(22);
    let (short, mesh) = (palette(random, 20, 0), Mesh::new(random, 20, 4, 20));
    for entries in [8192, 8193] {
        let (mut long, mut far) = (vec![Mat4::IDENTITY; entries], mesh.clone());
        long[entries - 20..].copy_from_slice(&short);
        far.joints.iter_mut().for_each(|joint| *joint += entries as u16 - 20);
        for kernels in [Kernels::fastest(), Kernels::reproducible()] {
            assert_eq!(far.skin(kernels, &long, Linear), mesh.skin(kernels, &short, Linear));
        }
    }
}

#[test]
fn any_float_of_a_palette_may_be_the_bad_one() {
    let random = &mut Random(23);
    let (good, mesh) = (palette(random, 19, 0), Mesh::new(random, 1, 1, 19));
    for (kernels, method) in backends_and_methods() {
        for float in 0..16 {
            let (mut palette, entry) = (good.clone(), random.below(19));
            palette[entry].columns[float / 4][float % 4] =
                [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][random.below(3)];
            let found = mesh.skin_with(kernels, mesh.influences(), &palette, method);
            // The last row is not read.
            let expected = if float % 4 == 3 {
                Ok(mesh.skin(kernels, &good, method))
            } else {
                Err(Some(entry))
            };
            assert_eq!(found.map_err(|error| error.index()), expected);
        }
    }
}

#[test]
fn float_palettes_of_either_major_order_give_the_same_bits() {
    let random = &mut Random(24);
    let (palette, mesh) = (palette(random, 19, 1), Mesh::new(random, 20, 4, 19));
    let rows: Vec<_> =
        palette.iter().map(|m| [0, 1, 2].map(|row| m.columns.map(|column| column[row]))).collect();
    let columns: Vec<_> = palette.iter().map(|m| m.columns.map(|[x, y, z, _]| [x, y, z])).collect();
    for (kernels, method) in backends_and_methods() {
        for grid in [Grid::<Mat3x4>::shared(&rows), Grid::<Mat3x4>::shared(&columns)] {
            let (mut out, scratch) =
                (vec![Vertex::default(); 20], &mut vec![0; scratch_size(19, 0)]);
            let given = attributes(&mesh.vertices);
            kernels
                .skin_vertices(
                    &attributes_mut(&mut out),
                    &given,
                    mesh.influences(),
                    grid,
                    method,
                    scratch,
                )
                .unwrap();
            assert_eq!(out, mesh.skin(kernels, &palette, method));
        }
    }
}
