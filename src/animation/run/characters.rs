//! The loop over characters, for work that must follow the joints in order.

use super::strided::Strided;
use crate::animation::view::Origin;
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, FloatLanes, Isa, Quad, Shuffles, lane_starts};
use crate::view::{Block, Components, Group};
use crate::{Grid, GridMut, Value, Vec3, View, ViewMut};

/// Splits `count` characters into runs of up to `L::WIDTH`.
#[inline(always)]
pub fn characters<L: FloatLanes>(isa: Isa, count: usize) -> impl Iterator<Item = Characters> {
    lane_starts::<L>(count).map(move |first| Characters {
        isa,
        first,
        count: L::WIDTH.min(count - first),
    })
}

/// Consecutive characters, one for each lane. On loading, spare lanes repeat the last character,
/// and an element that a view lacks reads as 0.
#[derive(Clone, Copy)]
pub struct Characters {
    isa: Isa,
    first: usize,
    count: usize,
}

/// A view with an element for each character. If all characters share one value, it is copied here
/// at once, so that writing an output cannot change it.
pub struct PerCharacter<'a, T: Value> {
    view: &'a View<'a, T>,
    shared: Option<T::Array<f64>>,
}

impl<'a, T: Value> From<&'a View<'a, T>> for PerCharacter<'a, T> {
    #[inline(always)]
    fn from(view: &'a View<'a, T>) -> Self {
        Self { view, shared: view.shared_f64() }
    }
}

impl<T: Value> PerCharacter<'_, T> {
    /// A character's value as doubles.
    #[inline]
    pub fn exact(&self, character: usize) -> T::Array<f64> {
        self.shared.or_else(|| self.view.get_f64(character)).unwrap_or(T::repeat(0.0))
    }
}

impl Characters {
    #[inline(always)]
    pub fn range(self) -> core::ops::Range<usize> {
        self.first..self.first + self.count
    }

    /// The same characters, numbered for views that have `earlier` more characters in front.
    #[inline(always)]
    pub fn among(self, earlier: usize) -> Self {
        Self { first: self.first + earlier, ..self }
    }

    #[inline(always)]
    pub fn load<T: Value, L: Shuffles>(self, values: &PerCharacter<'_, T>) -> T::Lanes<L> {
        if let Some(value) = values.shared {
            return T::narrowed(value).broadcast::<L>();
        }
        match Strided::along(&values.view.raw, self.first, self.count) {
            // SAFETY: `along` checked that the elements are in the view, and a view's memory is
            // readable.
            Some(elements) => unsafe { elements.read::<L>() },
            None => self.gathered(values.view).get::<L>(0),
        }
    }

    #[inline(always)]
    pub fn store<T: Value, L: Shuffles>(self, view: &ViewMut<'_, T>, value: T::Lanes<L>) {
        match Strided::along(&view.raw, self.first, self.count) {
            // SAFETY: `along` checked that the elements are in the view, and a mutable view's
            // memory is writable.
            Some(elements) => unsafe { elements.write::<L>(value) },
            None => self.scatter(view, &group_of::<T, L>(value)),
        }
    }

    /// Loads one joint of these characters, from a grid with a row for each character.
    #[inline(always)]
    pub fn load_joint<T: Value, L: Shuffles>(
        self,
        grid: &Grid<'_, T>,
        joint: usize,
    ) -> T::Lanes<L> {
        match Strided::down(grid, joint, self.first, self.count) {
            // SAFETY: `down` checked that the elements are in the grid, and a grid's memory is
            // readable.
            Some(elements) => unsafe { elements.read::<L>() },
            None => self.gathered_column(grid, joint).get::<L>(0),
        }
    }

    #[inline(always)]
    pub fn store_joint<T: Value, L: Shuffles>(
        self,
        grid: &GridMut<'_, T>,
        joint: usize,
        value: T::Lanes<L>,
    ) {
        match Strided::down(&grid.0, joint, self.first, self.count) {
            // SAFETY: `down` checked that the elements are in the grid, and a mutable grid's memory
            // is writable.
            Some(elements) => unsafe { elements.write::<L>(value) },
            None => self.scatter_column(grid, joint, &group_of::<T, L>(value)),
        }
    }

    /// `to − from`. The subtraction is in `f64` if either view holds doubles.
    #[inline(always)]
    pub fn between<L: Shuffles>(
        self,
        from: &PerCharacter<'_, Vec3>,
        to: &PerCharacter<'_, Vec3>,
    ) -> Vector<L> {
        if from.view.is_double() || to.view.is_double() {
            return self.exactly_between(from, to).get::<L>(0);
        }
        self.load::<Vec3, L>(to) - self.load::<Vec3, L>(from)
    }

    #[inline(never)]
    fn scatter<T: Value>(self, view: &ViewMut<'_, T>, group: &Group<T>) {
        tile::store(self.isa, view, (0, self.first), self.count, group.0.as_ref());
    }

    #[inline(never)]
    fn scatter_column<T: Value>(self, grid: &GridMut<'_, T>, joint: usize, group: &Group<T>) {
        if let Ok(column) = &grid.column(joint) {
            self.scatter(column, group);
        }
    }

    #[inline(never)]
    fn gathered_column<T: Value>(self, grid: &Grid<'_, T>, joint: usize) -> Group<T> {
        grid.column(joint).map_or(Group::default(), |column| self.gathered(&column))
    }

    #[inline(never)]
    fn gathered<T: Value>(self, view: &View<'_, T>) -> Group<T> {
        let mut group = Group::<T>::default();
        tile::load(self.isa, view, (0, self.first), self.count, group.0.as_mut());
        group
    }

    #[inline(never)]
    fn exactly_between(
        self,
        from: &PerCharacter<'_, Vec3>,
        to: &PerCharacter<'_, Vec3>,
    ) -> Group<Vec3> {
        self.each_lane(&|lane| {
            let [from, to] = [from, to].map(|points| Origin(points.exact(self.first + lane)));
            to.less(from)
        })
    }

    /// Gathers `vector(lane)` for each character into a group. Spare lanes repeat the last.
    #[inline]
    pub fn each_lane(self, vector: &dyn Fn(usize) -> Vec3) -> Group<Vec3> {
        let (mut group, mut last) = (Group::default(), Vec3::ZERO);
        for lane in 0..BLOCK {
            last = if lane < self.count { vector(lane) } else { last };
            group.set::<f32>(lane, last.broadcast());
        }
        group
    }
}

#[inline(always)]
fn group_of<T: Value, L: FloatLanes>(value: T::Lanes<L>) -> Group<T> {
    let mut group = Group::<T>::default();
    group.set::<L>(0, value);
    group
}

/// Transposes eight consecutive poses in blocks. Before, pose `k` is character `k`, with a joint in
/// each lane. After, it holds joint `k` of each group, with a character in each lane. A second call
/// undoes the first.
#[inline(always)]
pub fn transpose_blocks<L: Shuffles>(blocks: &mut [Block]) {
    let len = blocks.len() / BLOCK;
    debug_assert!(blocks.len().is_multiple_of(BLOCK));
    for place in 0..len {
        let mut turned = [Block::ZERO; BLOCK];
        for first in lane_starts::<L>(BLOCK) {
            for half in 0..2 {
                let columns = L::from_rows(
                    #[inline(always)]
                    |lane| {
                        debug_assert!(first + lane < BLOCK);
                        // SAFETY: `first + lane` is below 8 and `place` is below `len`, and
                        // `blocks` has at least `8 * len` blocks.
                        let block = unsafe { blocks.get_unchecked((first + lane) * len + place) };
                        bytemuck::cast::<Block, [Quad; 2]>(*block)[half]
                    },
                );
                for i in 0..4 {
                    columns[i].store(&mut turned[4 * half + i].0[first..]);
                }
            }
        }
        for pose in 0..BLOCK {
            blocks[pose * len + place] = turned[pose];
        }
    }
}
