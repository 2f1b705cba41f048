//! This must not compile without the feature `doubles`.

fn main() {
    let mut out = [[0.0f64; 4]];
    quatkern::Kernels::fastest().normalize(&mut out, quatkern::Quat::IDENTITY).unwrap();
}
