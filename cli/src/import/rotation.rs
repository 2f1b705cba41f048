//! The little `f64` quaternion algebra that reading and generating motion needs.

/// A quaternion, stored as x, y, z, w.
pub type Rotation = [f64; 4];
/// A position or an offset.
pub type Vector = [f64; 3];

/// No rotation.
pub const IDENTITY: Rotation = [0.0, 0.0, 0.0, 1.0];
/// The index of the x axis.
pub const X: usize = 0;
/// The index of the y axis.
pub const Y: usize = 1;
/// The index of the z axis.
pub const Z: usize = 2;

/// A right-handed turn about the axis [`X`], [`Y`] or [`Z`].
pub fn about(axis: usize, radians: f64) -> Rotation {
    let mut q = [0.0; 4];
    (q[axis], q[3]) = (radians / 2.0).sin_cos();
    q
}

/// The Hamilton product: `b` is applied first.
pub fn mul([ax, ay, az, aw]: Rotation, [bx, by, bz, bw]: Rotation) -> Rotation {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

/// The opposite turn.
pub fn conjugate([x, y, z, w]: Rotation) -> Rotation {
    [-x, -y, -z, w]
}

/// A vector, turned by `q`.
pub fn rotate(q: Rotation, [x, y, z]: Vector) -> Vector {
    let [x, y, z, _] = mul(mul(q, [x, y, z, 0.0]), conjugate(q));
    [x, y, z]
}

/// The angle in radians of the shortest turn from `a` to `b`.
pub fn angle_between(a: Rotation, b: Rotation) -> f64 {
    let [x, y, z, w] = mul(conjugate(a), b);
    2.0 * x.hypot(y).hypot(z).atan2(w.abs())
}

/// `a + b`
pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// `a - b`
pub fn sub(a: Vector, b: Vector) -> Vector {
    add(a, b.map(|c| -c))
}

/// The length of a vector.
pub fn length([x, y, z]: Vector) -> f64 {
    x.hypot(y).hypot(z)
}
