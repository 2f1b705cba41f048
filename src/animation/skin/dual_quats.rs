//! Skinning matrices as dual quaternions.

use crate::animation::kernel::affine::Affine;
use crate::animation::kernel::skin::{Deformation, DualQuaternion, needs_stretch};
use crate::animation::view::{DualQuatGridMut, Origin};
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, Isa, Mask, Shuffles, dispatch, each, lane_starts};
use crate::view::{Components, Group};
use crate::{Mat3, Quat, Vec3};

const TILE_GROUPS: usize = 4;

/// One tile of dual quaternions and stretches, before it is stored.
#[derive(Default)]
struct DualQuatTile {
    real: [Group<Quat>; TILE_GROUPS],
    dual: [Group<Quat>; TILE_GROUPS],
    stretches: [Group<Mat3>; TILE_GROUPS],
}

/// Whether any of the matrices scales, shears or mirrors.
#[inline(never)]
pub fn need_stretches(isa: Isa, matrices: &[Affine]) -> bool {
    dispatch!(isa, L => {
        let mut any = false;
        for first in lane_starts::<L>(matrices.len()) {
            let [x, y, z, _] = gather::<L>(matrices, first);
            any |= needs_stretch([x, y, z]).any();
        }
        any
    })
}

/// Writes `matrices`, moved by `origin`, to a row from column `first`, which must start a group.
#[inline(never)]
pub fn write(
    isa: Isa,
    out: &DualQuatGridMut<'_>,
    (row, first): (usize, usize),
    matrices: &[Affine],
    origin: Origin,
) {
    let (mut parts, shift) = (DualQuatTile::default(), origin.less(Origin::default()));
    for (index, some) in matrices.chunks(TILE_GROUPS * BLOCK).enumerate() {
        dispatch!(isa, L => parts.fill::<L>(some, shift));
        let (place, count) = ((row, first + index * TILE_GROUPS * BLOCK), some.len());
        tile::store(isa, &out.real, place, count, bytemuck::cast_slice(&parts.real));
        tile::store(isa, &out.dual, place, count, bytemuck::cast_slice(&parts.dual));
        tile::store(isa, &out.stretches, place, count, bytemuck::cast_slice(&parts.stretches));
    }
}

/// The columns of the matrices from `first` on, one in each lane. The last fills any spare lanes.
#[inline(always)]
fn gather<L: Shuffles>(matrices: &[Affine], first: usize) -> [Vector<L>; 4] {
    let last = matrices.len() - 1;
    each!(4, |column| {
        let [x, y, z, _] = L::from_rows(
            #[inline(always)]
            |lane| matrices[last.min(first + lane)][column].into(),
        );
        Vector::new(x, y, z)
    })
}

impl DualQuatTile {
    #[inline(always)]
    fn fill<L: Shuffles>(&mut self, matrices: &[Affine], shift: Vec3) {
        for first in lane_starts::<L>(matrices.len()) {
            let [x, y, z, translation] = gather::<L>(matrices, first);
            let (rotation, stretch) = Deformation::of([x, y, z]).split();
            let DualQuaternion { real, dual } =
                DualQuaternion::new(rotation, translation + shift.broadcast::<L>());
            let (group, lane) = (first / BLOCK, first % BLOCK);
            self.real[group].set::<L>(lane, real);
            self.dual[group].set::<L>(lane, dual);
            self.stretches[group].set::<L>(lane, stretch);
        }
    }
}
