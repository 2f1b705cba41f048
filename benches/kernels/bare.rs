//! A multiply with nothing around it: no checks, no dispatch, one layout and no tail.

use crate::data::rotations;
use crate::work::{Race, Results, floats, work};
use quatkern::{Quat, Soa};
use std::arch::x86_64::*;

impl Results for Vec<[__m256; 4]> {
    fn elements(&self) -> Vec<Vec<f32>> {
        let lanes = |group: &[__m256; 4]| {
            let components = group.map(|block| floats(&block));
            (0..8).map(move |lane| components.iter().map(|block| block[lane]).collect())
        };
        self.iter().flat_map(lanes).collect()
    }
}

#[target_feature(enable = "avx2,fma")]
fn multiply(out: &mut [[__m256; 4]], a: &[[__m256; 4]], b: &[[__m256; 4]]) {
    use {_mm256_fmadd_ps as plus, _mm256_fnmadd_ps as minus, _mm256_mul_ps as times};
    for ((out, &[ax, ay, az, aw]), &[bx, by, bz, bw]) in out.iter_mut().zip(a).zip(b) {
        *out = [
            minus(az, by, plus(ay, bz, plus(ax, bw, times(aw, bx)))),
            minus(ax, bz, plus(az, bx, plus(ay, bw, times(aw, by)))),
            minus(ay, bx, plus(ax, by, plus(az, bw, times(aw, bz)))),
            minus(az, bz, minus(ay, by, minus(ax, bx, times(aw, bw)))),
        ];
    }
}

pub fn run(race: &mut Race, count: usize) {
    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
        return;
    }
    race.case("mul", "bare", count, &|count| {
        let [out, a, b] = [2, 0, 1].map(|seed| -> Vec<[__m256; 4]> {
            let values: Soa<Quat> = rotations(count, seed).into_iter().collect();
            values.blocks().iter().map(|&group| bytemuck::cast(group)).collect()
        });
        // SAFETY: this CPU has both features, as found above.
        work(out, move |out| unsafe { multiply(out, &a, &b) })
    });
}
