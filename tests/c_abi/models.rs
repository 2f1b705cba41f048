//! Joint models, blend spaces, eigenpostures and chain IK.
//!
//! Fitting promises no identical bits, so the models here are built from seeded parameters. The
//! fits are called only where the `fit` feature is seen, which leaves them out of `hashes.rs`.

use super::arguments::{Argument, Shape, Values, options};
use super::case::Case;
use super::rig::CHAIN;
use super::{borrowed, entries, init};
use quatkern::ffi::*;
use std::ptr::null;

const COMPONENTS: usize = 5;
const NUMBERS: usize = 3;

entries! { c;
    qk_joint_model_init { init(c, qk_joint_model_init) };
    qk_joint_model_hinge {
        let (rest, axis) = (value::<4>(c, Values::Rotations), value::<3>(c, Values::Signed));
        let (low, high) = (c.number(-1.0, 0.0), c.number(0.1, 2.0));
        let mut model = joint_model(c);
        // The call uses the platform's sine, so only the status is compared.
        c.check(qk_joint_model_hinge(&mut model, c.input(&rest), c.input(&axis), low, high))
    };
    qk_joint_model_degrees_of_freedom(
        {c.output(&[0])}, {c.nullable(c.output(&[0.0; 3]))}, {c.input(&[joint_model(c)])}
    );
    qk_joint_models_create { c.any::<*const qk_joint_models>() };
    qk_joint_models_fit {
        let fit = |c: &Case, out| {
            qk_joint_models_fit(c.rows, c.count, out, c.any(), c.any(), c.any())
        };
        if let Some(models) = fitted(c, fit, qk_joint_models_destroy) {
            c.check(qk_project_to_limits(
                c.backend, c.rows, c.count, c.any(), models, c.any(), null(),
            ));
        }
    };
    qk_joint_models_from_parameters {
        let parameters = borrowed(c, qk_joint_models_parameters, c.any());
        let create =
            |c: &Case, out| rebuild(c, qk_joint_models_from_parameters, out, parameters.clone());
        let models = c.handle(create, qk_joint_models_destroy);
        c.check(qk_random_poses(c.backend, c.rows, c.count, c.any(), models, 1, 0))
    };
    qk_joint_models_joint(
        {c.output(&[joint_model(c)])}, _, {c.integer(0..c.count as u32) as usize}
    );
    qk_random_motion(
        backend, rows, count, _, _, _, {c.holding(Values::Rising, 1, c.rows)}, {c.seed()}
    );

    qk_blend_space_fit {
        let fit = |c: &Case, out| {
            qk_blend_space_fit(c.rows, c.count, out, c.any(), c.any(), c.any(), c.any())
        };
        if let Some(space) = fitted(c, fit, qk_blend_space_destroy) {
            let residual = c.view(c.rows);
            c.check(qk_blend_space_poses(
                c.backend, c.rows, c.count, c.any(), residual, space, c.any(), c.any(),
            ));
        }
    };
    qk_blend_space_from_parameters { c.any::<*const qk_blend_space>() };
    qk_blend_space_poses(backend, rows, count, _, {c.optional(c.view(c.rows))}, _, _, _);
    qk_blend_space_weights(backend, rows, rows, [c.rows], _, _, _);

    qk_eigenpostures_fit {
        // The decomposition is cubic in the joints.
        let joints = c.count.min(9);
        let fit = |c: &Case, out| {
            qk_eigenpostures_fit(c.rows, joints, out, c.view(joints), c.any(), c.any())
        };
        if let Some(postures) = fitted(c, fit, qk_eigenpostures_destroy) {
            c.check(qk_project_postures(
                c.backend, c.rows, joints, c.view(joints), postures, c.view(joints),
            ));
        }
    };
    qk_eigenpostures_from_parameters { c.any::<*const qk_eigenpostures>() };
    qk_encode_postures(backend, rows, count, {COMPONENTS}, [COMPONENTS], _, _);
    qk_decode_postures(backend, rows, count, {COMPONENTS}, _, _, [COMPONENTS]);

    qk_chain_create { c.any::<*const qk_chain>() };
    qk_chain_joints {
        borrowed(c, qk_chain_joints, c.any()).iter().for_each(|&j| c.record(j as u64))
    };
    qk_solve_chain(
        backend, rows, count, _, {c.optional(c.view(c.rows))}, {c.optional(c.view(c.rows))}, _, _,
        [c.rows], {c.optional(c.view(c.rows))}, _
    );
    qk_solve_expressive(
        backend, rows, count, _, {c.optional(c.view(c.rows))}, {c.optional(c.view(c.rows))}, _, _,
        [c.rows], {c.optional(c.view(c.rows))}, _, _
    );
}

options! { c;
    qk_joint_fit_options { lock_threshold: c.number(1e-5, 0.3) }
    qk_limit_options { projection: c.integer(0..2), softness: c.optional(c.number(0.0, 1.0)) }
    qk_blend_space_fit_options {
        width: c.optional(c.number(0.5, 2.0)),
        smoothing: c.optional(c.number(0.01, 1.0)),
    }
    qk_blend_space_options {
        method: c.integer(0..3),
        tolerance: c.number(0.0, 1e-5),
        max_steps: c.integer(1..12),
    }
    qk_eigenposture_fit_options {
        max_components: c.integer(1..40),
        target_error: c.optional(c.number(0.0, 1.0)),
        left_out_count: c.below(2) as u32,
        left_out: c.input(&[c.integer(0..3) as usize]),
    }
    qk_expressive_options {
        rounds: c.integer(0..3),
        blend_space: c.optional(blend_space(c, 0)),
        postures: c.optional(c.any()),
        posture_pull: c.number(0.0, 1.0),
        reserved: c.integer(0..1),
    }
}

impl Argument for *const qk_chain_options {
    fn make(c: &Case, _: Shape) -> Self {
        let models: *const qk_joint_models = c.optional(c.any());
        let options = qk_chain_options {
            size: c.struct_size::<qk_chain_options>(),
            limits: c.integer(0..2),
            models,
            projection: c.integer(0..2),
            pull: if models.is_null() { 0.0 } else { c.optional(c.number(0.0, 1.0)) },
            sweep: c.integer(0..2),
            max_sweeps: c.integer(1..12),
            tolerance: c.number(0.0, 0.1),
            momentum: c.number(0.0, 1.0),
            restarts: c.integer(0..3),
            reserved: c.integer(0..1),
            max_turn: c.number(0.0, 6.0),
            reserved2: 0,
        };
        c.nullable(c.input(&[options]))
    }
}

fn value<const N: usize>(c: &Case, values: Values) -> [f32; N] {
    let mut value = [0.0; N];
    c.element(values, 0, &mut value);
    value.map(|component| component as f32)
}

fn joint_model(c: &Case) -> qk_joint_model {
    qk_joint_model {
        size: size_of::<qk_joint_model>() as u32,
        mean: value(c, Values::Rotations),
        axes: value(c, Values::Rotations),
        deviations: value::<3>(c, Values::Positive).map(|deviation| c.optional(0.3 * deviation)),
        radius: 4.0 * value::<1>(c, Values::Positive)[0],
        lock_threshold: 1e-4,
        play: 1e-3 * value::<1>(c, Values::Positive)[0],
        low_stops: value::<3>(c, Values::Positive).map(|size| c.optional(-0.2 * size)),
        high_stops: value::<3>(c, Values::Positive).map(|size| c.optional(0.4 * size)),
    }
}

fn fitted<T: 'static>(
    c: &Case,
    fit: impl Fn(&Case, *mut *mut T) -> qk_status,
    destroy: unsafe extern "C" fn(*mut T),
) -> Option<*const T> {
    cfg!(feature = "fit").then(|| c.handle(fit, destroy))
}

type FromParameters<T> =
    unsafe extern "C" fn(usize, *mut *mut T, *const f32, *mut qk_error_info) -> qk_status;

/// Builds a model from parameters, which a wild case may first damage or cut short.
fn rebuild<T>(
    c: &Case,
    from: FromParameters<T>,
    out: *mut *mut T,
    mut parameters: Vec<f32>,
) -> qk_status {
    if c.misbehaves(2) && !parameters.is_empty() {
        let at = c.below(c.pick(&[6, usize::MAX]).min(parameters.len()));
        let mut number = [parameters[at].into()];
        c.spoil(&mut number);
        parameters[at] = number[0] as f32;
    }
    if c.misbehaves(10) {
        parameters.truncate(c.below(parameters.len()));
    }
    // SAFETY: the case owns the memory behind each argument.
    unsafe { from(parameters.len(), out, c.input(&parameters), c.any()) }
}

fn table<const N: usize>(c: &Case, values: Values, count: usize) -> Vec<f32> {
    (0..count).flat_map(|_| value::<N>(c, values)).collect()
}

impl Argument for *const qk_joint_models {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let joints: Vec<_> = (0..c.count).map(|_| joint_model(c)).collect();
            // SAFETY: the case owns the memory behind each argument.
            unsafe { qk_joint_models_create(c.count, out, c.input(&joints), c.any()) }
        };
        case.handle(create, qk_joint_models_destroy)
    }
}

/// The inputs are three numbers and one rotation.
impl Argument for qk_blend_space_inputs {
    fn make(c: &Case, _: Shape) -> Self {
        Self {
            numbers: c.view(NUMBERS),
            number_count: NUMBERS,
            rotations: c.view(1),
            rotation_count: 1,
        }
    }
}

impl Argument for *const qk_blend_space {
    fn make(case: &Case, _: Shape) -> Self {
        blend_space(case, 1)
    }
}

fn blend_space(case: &Case, rotations: usize) -> *const qk_blend_space {
    let create = |c: &Case, out| {
        let (examples, joints) = (c.rows, c.count);
        let parameters = [
            [2, 1, examples, joints, NUMBERS, rotations].map(|n| n as f32).to_vec(),
            table::<1>(c, Values::Positive, (NUMBERS + 9 * rotations) * examples),
            table::<1>(c, Values::Positive, examples).iter().map(|width| 4.0 * width).collect(),
            table::<1>(c, Values::Signed, examples * examples),
            table::<4>(c, Values::Rotations, (1 + examples) * joints),
            table::<3>(c, Values::Signed, examples * joints),
        ];
        rebuild(c, qk_blend_space_from_parameters, out, parameters.concat())
    };
    case.handle(create, qk_blend_space_destroy)
}

impl Argument for *const qk_eigenpostures {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let numbers = 3 * c.count;
            // Each component moves one number of the second or third joint.
            let component = |k| (0..numbers).map(move |i| f32::from(i == 3 + k));
            let parameters = [
                [3, 1, c.count, COMPONENTS].map(|n| n as f32).to_vec(),
                vec![1.0; c.count],
                table::<4>(c, Values::Rotations, c.count),
                table::<3>(c, Values::Signed, c.count).iter().map(|x| 0.1 * x).collect(),
                (0..COMPONENTS).flat_map(component).collect(),
                (0..=numbers).rev().map(|k| k as f32 / 256.0).collect(),
            ];
            rebuild(c, qk_eigenpostures_from_parameters, out, parameters.concat())
        };
        case.handle(create, qk_eigenpostures_destroy)
    }
}

impl Argument for *const qk_chain {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let (base, tip) = (c.integer(0..2) as usize, c.count.clamp(1, CHAIN) - 1);
            let stiffness = table::<1>(c, Values::Positive, (tip + 1).saturating_sub(base));
            let settings = qk_chain_build_options {
                size: c.struct_size::<qk_chain_build_options>(),
                effector: c.optional(value(c, Values::Signed)),
                stiffness: c.input(&stiffness),
                stiffness_count: c.optional(stiffness.len()),
            };
            // SAFETY: the case owns the memory behind each argument.
            unsafe {
                qk_chain_create(out, c.any(), base, tip, c.nullable(c.input(&[settings])), c.any())
            }
        };
        case.handle(create, qk_chain_destroy)
    }
}
