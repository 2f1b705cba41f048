//! Registers as rows of quads, for work that keeps a whole vector in four adjacent lanes.

use super::{Moves, each};

/// A register of one, two or four quads. Shuffles within the quads are the cheapest that a CPU has.
pub trait Quads: Moves {
    const QUADS: usize = Self::WIDTH / 4;

    /// Fills quad `i` with the three floats at `from(i)`, and a zero. The closure must be
    /// `#[inline(always)]`.
    ///
    /// # Safety
    /// Those floats are aligned and readable for each quad.
    unsafe fn read_triples(from: impl Fn(usize) -> *const f32) -> Self;

    /// The same four floats in every quad. They are read by one load, which the compiler does not
    /// split into a load for each float that is then [spread](Self::spread).
    fn repeated(quad: [f32; 4]) -> Self;

    /// Makes each quad from two floats of that quad of `self`, and then two of `other`. Each two
    /// bits of `PICKS`, from the lowest, say which.
    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self;

    /// Regroups `QUADS` matrices of four columns, which lie back to back in the registers. Quad `i`
    /// of result `c` is column `c` of matrix `i`.
    fn by_columns(matrices: [Self; 4]) -> [Self; 4];

    /// Which matrix one of the registers of [`Self::by_columns`] holds, and from which of its floats.
    #[inline(always)]
    fn place_in_matrices(register: usize) -> (usize, usize) {
        (register * Self::WIDTH / 16, register * Self::WIDTH % 16)
    }

    /// Writes the first quad of each register, then the second of each, and so on.
    ///
    /// # Safety
    /// `to` is writable for `6 * WIDTH` floats.
    unsafe fn write_by_quads(registers: [Self; 6], to: *mut f32);

    /// Transposes to `WIDTH` adjacent rows of six floats, in the order of the lanes.
    ///
    /// # Safety
    /// `to` is writable for `6 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_packed_sixes(columns: [Self; 6], to: *mut f32) {
        let [a, b, c] = each!(3, |i| columns[2 * i].shuffle_quads::<0x44>(columns[2 * i + 1]));
        let [d, e, f] = each!(3, |i| columns[2 * i].shuffle_quads::<0xee>(columns[2 * i + 1]));
        // Three quads hold the rows of two lanes.
        let quads = [
            a.shuffle_quads::<0x88>(b),
            c.shuffle_quads::<0xd8>(a),
            b.shuffle_quads::<0xdd>(c),
            d.shuffle_quads::<0x88>(e),
            f.shuffle_quads::<0xd8>(d),
            e.shuffle_quads::<0xdd>(f),
        ];
        // SAFETY: the caller guarantees the floats.
        unsafe { Self::write_by_quads(quads, to) }
    }

    /// Each float of each quad, repeated through that quad.
    #[inline(always)]
    fn spread(self) -> [Self; 4] {
        [
            self.shuffle_quads::<0x00>(self),
            self.shuffle_quads::<0x55>(self),
            self.shuffle_quads::<0xaa>(self),
            self.shuffle_quads::<0xff>(self),
        ]
    }

    /// Transposes each quad on its own: quad `i` of `rows[r]` goes to lane `4 * i + r`.
    #[inline(always)]
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4] {
        const EVEN: i32 = 0b10_00_10_00;
        const ODD: i32 = 0b11_01_11_01;
        let even = each!(2, |i| rows[2 * i].shuffle_quads::<EVEN>(rows[2 * i + 1]));
        let odd = each!(2, |i| rows[2 * i].shuffle_quads::<ODD>(rows[2 * i + 1]));
        [
            even[0].shuffle_quads::<EVEN>(even[1]),
            odd[0].shuffle_quads::<EVEN>(odd[1]),
            even[0].shuffle_quads::<ODD>(even[1]),
            odd[0].shuffle_quads::<ODD>(odd[1]),
        ]
    }
}

/// [`dispatch!`](super::dispatch) with `L` naming a type of [`Quads`], which may have sixteen lanes.
/// The scalar back end and the portable ones all run as four lanes, which give the same bits.
macro_rules! dispatch_quads {
    ($isa:expr, $L:ident => $work:expr) => {{
        use $crate::simd::{self as simd, Isa as Choice};
        let isa: Choice = $isa;
        match simd::sixteen_lanes_of!(isa, $L => simd::dispatch!(@apart [] $L, $work)) {
            Some(result) => result,
            None => match isa {
                #[cfg(target_arch = "x86_64")]
                Choice::Avx2(proof) => {
                    simd::lanes_of!(@avx2 proof, $L = Floats<false>, simd::dispatch!(@apart [] $L, $work))
                }
                #[cfg(target_arch = "x86_64")]
                Choice::Avx2Fused(proof) | Choice::Avx512(proof, _) => {
                    simd::lanes_of!(@avx2 proof, $L = Floats<true>, simd::dispatch!(@apart [] $L, $work))
                }
                #[cfg(target_arch = "aarch64")]
                Choice::Portable8Fused => {
                    simd::lanes_of!(@named $L = simd::portable::X4<true>, simd::dispatch!(@apart [] $L, $work))
                }
                _ => simd::lanes_of!(@named $L = simd::portable::X4<false>, simd::dispatch!(@apart [] $L, $work)),
            },
        }
    }};
}
pub(crate) use dispatch_quads;
