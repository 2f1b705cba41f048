//! Notes whether the build is optimised.

fn main() {
    // Without some such line, any file would run this again. A path would not do, since CMake
    // builds from a manifest in another folder.
    println!("cargo::rerun-if-env-changed=OPT_LEVEL");
    // Forced inlining without optimisation gives every temporary its own stack slot.
    println!(
        "cargo::rustc-check-cfg=cfg(unoptimized, quatkern_emulate_avx512, quatkern_freestanding)"
    );
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
}
