//! Skinning matrices as dual quaternions.

use crate::kernel::Vector;
use crate::kernel::affine::Affine;
use crate::kernel::skin::{Deformation, DualQuaternion, strain};
use crate::run::tile;
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, each, lane_starts};
use crate::view::{Components, DualQuatGridMut, Group, Origin};
use crate::{Mat3, Quat, Vec3};

/// The most that an entry may stretch if there is nowhere to say so.
const UNREPORTED_STRAIN: f32 = 1e-3;
const TILE_GROUPS: usize = 4;

#[derive(Default)]
struct Parts {
    real: [Group<Quat>; TILE_GROUPS],
    dual: [Group<Quat>; TILE_GROUPS],
    stretches: [Group<Mat3>; TILE_GROUPS],
}

/// Writes `matrices`, moved by `origin`, to a row.
#[inline(never)]
pub fn write(isa: Isa, out: &DualQuatGridMut<'_>, row: usize, matrices: &[Affine], origin: Origin) {
    let (mut parts, shift) = (Parts::default(), origin.less(Origin::default()));
    let rigid_only = out.stretches.is_none();
    for (index, some) in matrices.chunks(TILE_GROUPS * BLOCK).enumerate() {
        dispatch!(isa, L => parts.fill::<L>(some, shift, rigid_only));
        let (place, count) = ((row, index * TILE_GROUPS * BLOCK), some.len());
        tile::store(isa, &out.real, place, count, bytemuck::cast_slice(&parts.real));
        tile::store(isa, &out.dual, place, count, bytemuck::cast_slice(&parts.dual));
        tile::store(isa, &out.stretches, place, count, bytemuck::cast_slice(&parts.stretches));
    }
}

impl Parts {
    #[inline(always)]
    fn fill<L: Shuffles>(&mut self, matrices: &[Affine], shift: Vec3, rigid_only: bool) {
        let Some(last) = matrices.len().checked_sub(1) else { return };
        for first in lane_starts::<L>(matrices.len()) {
            let [x, y, z, translation] = each!(4, |column| {
                let [x, y, z, _] = L::from_rows(
                    #[inline(always)]
                    |lane| matrices[last.min(first + lane)][column].into(),
                );
                Vector::new(x, y, z)
            });
            let (mut rotation, stretch) = Deformation::of([x, y, z]).split();
            if rigid_only {
                let is_lost = strain(stretch).gt(L::splat(UNREPORTED_STRAIN));
                rotation = rotation.tainted_by(L::splat(f32::NAN).keep_if(is_lost));
            }
            let DualQuaternion { real, dual } =
                DualQuaternion::new(rotation, translation + shift.broadcast::<L>());
            let (group, lane) = (first / BLOCK, first % BLOCK);
            self.real[group].set::<L>(lane, real);
            self.dual[group].set::<L>(lane, dual);
            self.stretches[group].set::<L>(lane, stretch);
        }
    }
}
