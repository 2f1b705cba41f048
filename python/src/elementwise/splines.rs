//! Interpolation between two keys, and cubic segments. `resample` runs these along a whole track.

use crate::call::kinds::*;
use crate::call::{Call, Object};
use pyo3::prelude::*;

elementwise! {
    /// Moves from `a` at t = 0 to `b` at t = 1, the short way and at a steady speed.
    ///
    /// Any other `t` extrapolates. For many keys at given times, use `resample`.
    ///
    /// >>> qk.slerp([0, 0, 0, 1], [0, 0, 1, 1], [0, 0.5, 1]).round(3)
    /// array([[0.   , 0.   , 0.   , 1.   ],
    ///        [0.   , 0.   , 0.383, 0.924],
    ///        [0.   , 0.   , 0.707, 0.707]])
    fn slerp(a: ROTATION, b: ROTATION, t: NUMBER) [scalar_first] -> QUATERNION;

    /// The normalised straight line from `a` to `b`: the arc of `slerp`, at an uneven speed.
    ///
    /// >>> qk.nlerp([0, 0, 0, 1], [0, 0, 1, 1], 0.25).round(3)
    /// array([0.   , 0.   , 0.187, 0.982])
    fn nlerp(a: ROTATION, b: ROTATION, t: NUMBER) [scalar_first] -> QUATERNION;

    /// `nlerp` with `normalize_blow`, so that its length is only within 5e-4 of 1. `t` is clamped to 0..1.
    ///
    /// >>> qk.nlerp_blow([0, 0, 0, 1], [0, 0, 1, 1], 0.25).round(2)
    /// array([0.  , 0.  , 0.19, 0.98])
    fn nlerp_blow(a: ROTATION, b: ROTATION, t: NUMBER) [scalar_first] -> QUATERNION;

    /// `nlerp` with `t` clamped to 0..1 and warped to even out the speed.
    ///
    /// `correction` is "kapoulkine", which is within 0.045 degrees of `slerp`, "blow", "blow_mirrored"
    /// or "blow_minimax".
    ///
    /// >>> qk.nlerp_corrected([0, 0, 0, 1], [0, 0, 1, 1], 0.25).round(3)
    /// array([0.   , 0.   , 0.195, 0.981])
    fn nlerp_corrected(a: ROTATION, b: ROTATION, t: NUMBER; correction = "kapoulkine")
        [scalar_first] -> QUATERNION;

    /// The Catmull-Rom curve from `q1` to `q2`, at `t` in 0..1, for keys one unit of time apart.
    ///
    /// The velocity is the angular velocity in the world frame.
    ///
    /// >>> keys = qk.from_euler([[0], [10], [20], [30]], "z", degrees=True)
    /// >>> q, velocity = qk.catmull_rom(*keys, 0.5, return_velocity=True, degrees=True)
    /// >>> float(velocity[2].round(3))
    /// 10.0
    fn catmull_rom(q0: ROTATION, q1: ROTATION, q2: ROTATION, q3: ROTATION, t: NUMBER)
        [degrees, scalar_first] -> QUATERNION, ANGLES if return_velocity;

    /// `catmull_rom` for segments that last `before`, `duration` and `after`.
    ///
    /// At the end of a track, pass 0 for the missing duration. `form` is "exact", "holden" or "raw".
    ///
    /// >>> keys = qk.from_euler([[0], [10], [30], [40]], "z", degrees=True)
    /// >>> qk.catmull_rom_timed(*keys, 0.5, 1, 2, 1).round(3)
    /// array([0.   , 0.   , 0.174, 0.985])
    fn catmull_rom_timed(
        q0: ROTATION, q1: ROTATION, q2: ROTATION, q3: ROTATION,
        t: NUMBER, before: NUMBER, duration: NUMBER, after: NUMBER; form = "exact"
    ) [degrees, scalar_first] -> QUATERNION, ANGLES if return_velocity;

    /// The cubic from `a` to `b` in `duration`, with these angular velocities at its ends.
    ///
    /// `t` is in 0..1, and all velocities are in the world frame. `form` is "exact", "holden" or "raw".
    ///
    /// >>> qk.hermite([0, 0, 0, 1], [0, 0, 1, 1], [0, 0, 0], [0, 0, 0], 0.25, 1).round(3)
    /// array([0.   , 0.   , 0.122, 0.992])
    fn hermite(
        a: ROTATION, b: ROTATION, velocity_a: ANGLES, velocity_b: ANGLES,
        t: NUMBER, duration: NUMBER; form = "exact"
    ) [degrees, scalar_first] -> QUATERNION, ANGLES if return_velocity;

    /// glTF's CUBICSPLINE from `a` with its out-tangent to `b` with its in-tangent, at `t` in 0..1.
    ///
    /// >>> qk.gltf_cubic([0, 0, 0, 1], [0, 0, 1, 1], np.zeros(4), np.zeros(4), 0.5, 1).round(3)
    /// array([0.   , 0.   , 0.383, 0.924])
    fn gltf_cubic(
        a: ROTATION, b: ROTATION, tangent_a: QUATERNION, tangent_b: QUATERNION, t: NUMBER, duration: NUMBER
    ) [degrees, scalar_first] -> QUATERNION, ANGLES if return_velocity;

    /// The control point of `squad` at `key`, for evenly spaced keys.
    ///
    /// >>> qk.squad_control([0, 0, 0, 1], [0, 0, 1, 1], [0, 0, 1, 1]).round(3)
    /// array([0.   , 0.   , 0.831, 0.556])
    fn squad_control(previous: ROTATION, key: ROTATION, next: ROTATION) [scalar_first] -> QUATERNION;

    /// Shoemake's squad from `a` to `b`, at `t` in 0..1, with control points from `squad_control`.
    ///
    /// >>> a, b = [0, 0, 0, 1], [0, 0, 1, 1]
    /// >>> qk.squad(a, b, a, b, 0.5).round(3)
    /// array([0.   , 0.   , 0.383, 0.924])
    fn squad(a: ROTATION, b: ROTATION, control_a: ROTATION, control_b: ROTATION, t: NUMBER)
        [scalar_first] -> QUATERNION;

    /// The Catmull-Rom curve from the vector `p1` to `p2`, at `t` in 0..1, for evenly spaced keys.
    ///
    /// `space` is "position", or "scale" for a curve through the logarithms.
    ///
    /// >>> qk.catmull_rom_vectors([0, 0, 0], [1, 1, 0], [2, 4, 0], [3, 9, 0], 0.5)
    /// array([1.5 , 2.25, 0.  ])
    fn catmull_rom_vectors(p0: VECTOR, p1: VECTOR, p2: VECTOR, p3: VECTOR, t: NUMBER; space = "position")
        [] -> VECTOR, VECTOR if return_velocity;

    /// `catmull_rom_vectors` for segments that last `before`, `duration` and `after`.
    ///
    /// >>> qk.catmull_rom_vectors_timed([0, 0, 0], [1, 0, 0], [3, 0, 0], [4, 0, 0], 0.25, 1, 2, 1).round(3)
    /// array([1.5, 0. , 0. ])
    fn catmull_rom_vectors_timed(
        p0: VECTOR, p1: VECTOR, p2: VECTOR, p3: VECTOR,
        t: NUMBER, before: NUMBER, duration: NUMBER, after: NUMBER; space = "position"
    ) [] -> VECTOR, VECTOR if return_velocity;

    /// The cubic from the vector `a` to `b` in `duration`, with these velocities at its ends.
    ///
    /// >>> qk.hermite_vectors([0, 0, 0], [1, 0, 0], [0, 4, 0], [0, 0, 0], 0.5, 1)
    /// array([0.5, 0.5, 0. ])
    fn hermite_vectors(
        a: VECTOR, b: VECTOR, velocity_a: VECTOR, velocity_b: VECTOR,
        t: NUMBER, duration: NUMBER; space = "position"
    ) [] -> VECTOR, VECTOR if return_velocity;
}
