//! What an x86-64 CPU has. The standard library detects that once, and remembers it.

/// The proof that this CPU has AVX2 and FMA.
#[derive(Clone, Copy, Debug)]
pub struct HasAvx2(());

impl HasAvx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }
}

/// The proof that this CPU has AVX-512 F, VL, DQ and BW, besides AVX2, FMA and BMI2.
#[derive(Clone, Copy, Debug)]
pub struct HasAvx512(());

impl HasAvx512 {
    /// It is `None` in a build without the `avx512` feature.
    #[inline]
    pub fn detect(_: HasAvx2) -> Option<Self> {
        let in_hardware = || {
            is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("bmi2")
        };
        (cfg!(feature = "avx512") && (cfg!(quatkern_emulate_avx512) || in_hardware()))
            .then_some(Self(()))
    }

    /// Whether the CPU keeps its clock while it runs 512-bit instructions.
    ///
    /// Skylake, Cascade Lake and Cooper Lake slow down for a while afterwards, and that slows the
    /// rest of the program too. They have no VBMI2, while Ice Lake, Zen 4 and all later CPUs do.
    #[inline]
    pub fn keeps_its_clock(self) -> bool {
        cfg!(quatkern_emulate_avx512) || is_x86_feature_detected!("avx512vbmi2")
    }
}
