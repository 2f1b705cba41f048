//! What an x86-64 CPU has. It is detected once, and kept in one byte, since every C call asks.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

// The levels of CPU. Each has all that the ones before it have.
const NOT_DETECTED_YET: u8 = 0;
const BASELINE: u8 = 1;
const AVX2: u8 = 2;
const AVX512_AT_A_LOWER_CLOCK: u8 = 3;
const AVX512_AT_FULL_SPEED: u8 = 4;

static LEVEL: AtomicU8 = AtomicU8::new(NOT_DETECTED_YET);

#[cold]
fn detect_level() -> u8 {
    cpufeatures::new!(avx2, "avx2", "fma");
    cpufeatures::new!(avx512, "avx512f", "avx512vl", "avx512dq", "avx512bw", "bmi2");
    cpufeatures::new!(vbmi2, "avx512vbmi2");
    let has_avx512 = avx512::get();
    // Skylake, Cascade Lake and Cooper Lake slow down for a while after 512-bit instructions, and that
    // slows the rest of the program too. They have no VBMI2, while Ice Lake, Zen 4 and later CPUs do.
    let keeps_its_clock = vbmi2::get();
    let level = if !avx2::get() {
        BASELINE
    } else if cfg!(quatkern_emulate_avx512) || (has_avx512 && keeps_its_clock) {
        AVX512_AT_FULL_SPEED
    } else if has_avx512 {
        AVX512_AT_A_LOWER_CLOCK
    } else {
        AVX2
    };
    LEVEL.store(level, Relaxed);
    level
}

/// This CPU.
#[derive(Clone, Copy)]
pub struct Cpu {
    level: u8,
}

impl Cpu {
    #[inline(always)]
    pub fn detect() -> Self {
        let level = LEVEL.load(Relaxed);
        Self { level: if level == NOT_DETECTED_YET { detect_level() } else { level } }
    }

    #[inline(always)]
    pub fn avx2(self) -> Option<HasAvx2> {
        (self.level >= AVX2).then_some(HasAvx2(()))
    }

    /// It is `None` in a build without the `avx512` feature.
    #[inline(always)]
    pub fn avx512(self, even_if_the_clock_drops: bool) -> Option<HasAvx512> {
        let least =
            if even_if_the_clock_drops { AVX512_AT_A_LOWER_CLOCK } else { AVX512_AT_FULL_SPEED };
        (cfg!(feature = "avx512") && self.level >= least).then_some(HasAvx512(()))
    }
}

/// The proof that this CPU has AVX2 and FMA.
#[derive(Clone, Copy, Debug)]
pub struct HasAvx2(());

/// The proof that this CPU has AVX-512 F, VL, DQ and BW, besides AVX2, FMA and BMI2.
#[derive(Clone, Copy, Debug)]
pub struct HasAvx512(());
