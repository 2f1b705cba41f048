//! The rows of the spline segments. Their reference velocities are finite differences.

use super::Domain::*;
use super::*;
use crate::support::exact::curves::*;
use crate::support::exact::{Real, Tuple};
use crate::support::worst;
use quatkern::SplineForm;
use quatkern::ffi::*;
use std::f64::consts::{FRAC_PI_2, PI};

/// Short of a half turn, where either arc would be right.
const NEXT: Domain = Within(PI - 1e-3, 1);
const T: Domain = Number(0.0, 1.0);
const DURATION: Domain = Number(0.5, 1.0);
const POSITION: Domain = Cube(-100.0, 100.0);
const SCALE: Domain = Cube(0.3, 3.0);

/// `bounds` are stated for floats, and `factors` multiply them in either precision.
fn curve_error(
    [value, velocity]: [Element; 2],
    truth: (Quaternion, Tuple<3>),
    bounds: [f64; 2],
    factors: [f64; 2],
) -> f64 {
    worst([
        rotation_error_within(value, truth.0, value.bound(bounds[0]) * factors[0]),
        velocity.v().distance(truth.1) / (value.bound(bounds[1]) * factors[1]),
    ])
}

fn position_error(
    [value, velocity]: [Element; 2],
    truth: (Tuple<3>, Tuple<3>),
    keys: &[Element],
) -> f64 {
    let size = worst(keys.iter().map(|key| key.v().length().rounded()));
    worst([
        value.v().distance(truth.0) / (value.bound(1e-6) * size),
        velocity.v().distance(truth.1) / (value.bound(3e-6) * size),
    ])
}

fn scale_error([value, velocity]: [Element; 2], logs: (Tuple<3>, Tuple<3>)) -> f64 {
    worst([
        worst((ln(value) - logs.0).rounded().map(f64::abs)) / value.bound(2e-6),
        velocity.v().distance(logs.1) / value.bound(1e-5),
    ])
}

fn ln(scale: Element) -> Tuple<3> {
    Tuple(scale.v().0.map(Real::ln))
}

#[rustfmt::skip]
pub fn rows() -> Vec<Operation> {
    let mut rows = vec![
        row!(qk_catmull_rom(4, 3; Unit, NEXT, NEXT, NEXT, T) |[a, b, c, d, t], [out, spin]| {
            let truth = catmull_rom([a, b, c, d].map(Element::q), t.x(), [Real::ONE; 3], SplineForm::Exact);
            curve_error([out, spin], truth, [1.5e-6, 3e-6], [1.0; 2])
        }),
        row!(qk_gltf_cubic(4, 3; Unit, Within(1.5, 1), Tangent(0.5), Tangent(0.5), T, DURATION) |[a, b, m0, m1, t, h], [out, spin]| {
            if (a.q() + cubic(b.q() - a.q(), m0.q() * h.x(), m1.q() * h.x(), t.x())).length() < 0.5 {
                return out.off_unit() / out.bound(1e-6);
            }
            let truth = raw_cubic([a.q(), b.q()], [m0.q(), m1.q()], t.x(), h.x());
            // A short cubic spins at up to 15 rad/s, and the 1e-14 of doubles is relative to a result above 1.
            let speed = out.precision.pick(1.0, truth.1.length().rounded().max(1.0));
            curve_error([out, spin], truth, [1e-6, 1e-5], [1.0, speed])
        }),
        row!(qk_squad_control(4; Unit, NEXT, NEXT) |[a, b, c], [out]| rotation_error(out, squad_control(a.q(), b.q(), c.q()), 1e-6)),
        row!(qk_squad(4; Unit, NEXT, Within(FRAC_PI_2, 2), Within(FRAC_PI_2, 2), T) |[a, b, sa, sb, t], [out]| {
            rotation_error(out, squad([a.q(), b.q()], [sa.q(), sb.q()], t.x()), 1.5e-6)
        }),
        row!(qk_catmull_rom_vectors(3, 3; POSITION, POSITION, POSITION, POSITION, T; QK_SPACE_POSITION) |[a, b, c, d, t], [out, rate]| {
            position_error([out, rate], catmull_rom_vector([a, b, c, d].map(Element::v), t.x(), [Real::ONE; 3]), &[a, b, c, d])
        }),
        row!(qk_catmull_rom_vectors(3, 3; SCALE, SCALE, SCALE, SCALE, T; QK_SPACE_SCALE) |[a, b, c, d, t], [out, rate]| {
            scale_error([out, rate], catmull_rom_vector([a, b, c, d].map(ln), t.x(), [Real::ONE; 3]))
        }),
        row!(qk_catmull_rom_vectors_timed(3, 3; POSITION, POSITION, POSITION, POSITION, T, DURATION, DURATION, DURATION; QK_SPACE_POSITION)
            |[a, b, c, d, t, h0, h1, h2], [out, rate]| {
            let truth = catmull_rom_vector([a, b, c, d].map(Element::v), t.x(), [h0, h1, h2].map(Element::x));
            position_error([out, rate], truth, &[a, b, c, d])
        }),
        row!(qk_hermite_vectors(3, 3; POSITION, POSITION, POSITION, POSITION, T, DURATION; QK_SPACE_POSITION) |[a, b, v0, v1, t, h], [out, rate]| {
            position_error([out, rate], hermite_vector([a.v(), b.v()], [v0.v(), v1.v()], t.x(), h.x()), &[a, b, v0, v1])
        }),
        row!(qk_hermite_vectors(3, 3; SCALE, SCALE, Cube(-2.0, 2.0), Cube(-2.0, 2.0), T, DURATION; QK_SPACE_SCALE) |[a, b, v0, v1, t, h], [out, rate]| {
            scale_error([out, rate], hermite_vector([ln(a), ln(b)], [v0.v(), v1.v()], t.x(), h.x()))
        }),
    ];
    for (code, form) in (0u32..).zip([SplineForm::Exact, SplineForm::Holden, SplineForm::Raw]) {
        rows.extend([
            row!(qk_hermite(4, 3; Unit, NEXT, Vector(1e-6, PI), Vector(1e-6, PI), T, DURATION; code) |[a, b, v0, v1, t, h], [out, spin]| {
                curve_error([out, spin], hermite([a.q(), b.q()], [v0.v(), v1.v()], t.x(), h.x(), form), [1.5e-6, 5e-6], [1.0, 1.0 / h.values[0]])
            }),
            row!(qk_catmull_rom_timed(4, 3; Unit, NEXT, NEXT, NEXT, T, DURATION, DURATION, DURATION; code) |[a, b, c, d, t, h0, h1, h2], [out, spin]| {
                let truth = catmull_rom([a, b, c, d].map(Element::q), t.x(), [h0, h1, h2].map(Element::x), form);
                let ratio = (h1.values[0] / h0.values[0].min(h2.values[0])).max(1.0);
                curve_error([out, spin], truth, [1.5e-6, 3e-6], [ratio, ratio / h1.values[0]])
            }),
        ]);
    }
    rows
}
