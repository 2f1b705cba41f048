//! Joint limits, blend spaces and eigenpostures: fitting them, their parameters, and trying them out.

use crate::call::kinds::*;
use crate::call::{Call, Fault, In, Object, Run, invalid, refused};
use crate::choices;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use quatkern::model::{self, BlendSpaceInputs};
use quatkern::{ErrorKind, Kernels, Quat};

/// Declares the class of a model, with what all models have and then its own methods.
macro_rules! model {
    ($(#[$doc:meta])* $name:ident { $($own:tt)* }) => {
        $(#[$doc])*
        #[pyclass(frozen, module = "quatkern")]
        struct $name(model::$name);

        #[pymethods]
        impl $name {
            /// The whole model as float32 numbers, which `from_parameters` loads here, in Rust and in C.
            fn parameters<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
                PyArray1::from_slice(py, self.0.parameters())
            }

            /// Checks the result of `parameters`, and rebuilds the model from it bit for bit.
            #[staticmethod]
            fn from_parameters(parameters: &Object<'_>) -> PyResult<Self> {
                let floats = parameters.py().import("quatkern._arrays")?.call_method1("parameters", (parameters,))?;
                let floats = floats.cast_into::<PyArray1<f32>>()?.to_vec()?;
                model::$name::from_parameters(&floats).map(Self).map_err(|error| invalid(format!("parameters: {error}")))
            }

            /// The number of joints in a pose.
            #[getter]
            fn joint_count(&self) -> usize {
                self.0.joint_count()
            }

            fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Object<'py>, (Object<'py>,))> {
                Ok((this.getattr("from_parameters")?, (this.get().parameters(this.py()).into_any(),)))
            }

            $($own)*
        }
    };
}

/// A call whose kernel gets all the frames at once, with `poses` as its first input.
fn call_on_frames<'py>(poses: &Object<'py>, scalar_first: bool) -> PyResult<(Call<'py>, In<Quat>)> {
    let mut call = Call::new(poses.py(), scalar_first, false);
    call.is_whole = true;
    let poses = call.lists("poses", poses, SCALED_ROTATION, None)?;
    Ok((call, poses))
}

/// Runs a fit, which is never reached if there are no frames.
fn fitted<M: Send>(
    mut call: Call<'_>,
    fit: impl Fn(&Run<'_>) -> Result<M, Fault> + Sync,
) -> PyResult<M> {
    let mut model = None;
    call.run(|run| fit(run).map(|fitted| model = Some(fitted)))?;
    model.ok_or_else(|| refused("poses", ErrorKind::TooFewSamples.into()))
}

model! {
    /// Each joint's mean rotation, spread and limit, learned from motion.
    ///
    /// >>> knee = qk.from_euler(np.linspace(0, 120, 50).reshape(50, 1, 1), "x", degrees=True)
    /// >>> qk.JointModels.fit(knee).joint(0)["degrees_of_freedom"]
    /// 1
    JointModels {
        /// Fits a model to each joint of `poses`, of shape (frames, joints, 4), that holds every frame.
        ///
        /// An axis is locked if its deviation is below `lock_threshold`, in half-angle radians.
        #[staticmethod]
        #[pyo3(signature = (poses, *, lock_threshold=1e-4, scalar_first=false))]
        fn fit(poses: &Object<'_>, lock_threshold: f32, scalar_first: bool) -> PyResult<Self> {
            let ((call, poses), mut options) = (call_on_frames(poses, scalar_first)?, model::JointFitOptions::default());
            options.lock_threshold = lock_threshold;
            let blame = Fault::of_options("lock_threshold");
            fitted(call, |run| model::JointModels::fit(run.lists(poses), &options).map(Self).map_err(&blame))
        }

        /// One joint's model. Its quaternions are x, y, z, w, and its angles are half-angle radians.
        fn joint<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Bound<'py, PyDict>> {
            let joint = index.try_into().ok().and_then(|index| self.0.joint(index));
            let joint = joint.ok_or_else(|| invalid(format!("index: there is no joint {index}")))?;
            let fields = PyDict::new(py);
            fields.set_item("mean", joint.mean.to_array())?;
            fields.set_item("axes", joint.axes.to_array())?;
            fields.set_item("deviations", joint.deviations)?;
            fields.set_item("radius", joint.radius)?;
            fields.set_item("low_stops", joint.low_stops)?;
            fields.set_item("high_stops", joint.high_stops)?;
            fields.set_item("degrees_of_freedom", joint.degrees_of_freedom())?;
            Ok(fields)
        }
    }
}

/// The inputs of a blend space, as a call has them.
#[derive(Clone, Copy)]
struct Inputs(Option<In<f32>>, Option<In<Quat>>);

impl Inputs {
    /// They must be those that `space` takes, if it has been fitted already.
    fn new<'py>(
        call: &mut Call<'py>,
        numbers: Option<&Object<'py>>,
        rotations: Option<&Object<'py>>,
        space: Option<&model::BlendSpace>,
    ) -> PyResult<Self> {
        let counts = space.map(|space| (space.number_count(), space.rotation_count())).unzip();
        for (name, given, count) in
            [("numbers", numbers, counts.0), ("rotations", rotations, counts.1)]
        {
            if let (None, Some(count @ 1..)) = (given, count) {
                return Err(invalid(format!(
                    "{name} is missing: the space takes {count} for each query"
                )));
            }
        }
        if numbers.or(rotations).is_none() {
            return Err(invalid("a blend space needs numbers, rotations or both".to_owned()));
        }
        let numbers = call.optional_lists("numbers", numbers, NUMBER, counts.0)?;
        Ok(Self(numbers, call.optional_lists("rotations", rotations, ROTATION, counts.1)?))
    }

    fn of<'a>(self, run: &'a Run<'_>) -> BlendSpaceInputs<'a> {
        let mut inputs = BlendSpaceInputs::default();
        (inputs.numbers, inputs.rotations) =
            (self.0.map(|all| run.lists(all)), self.1.map(|all| run.lists(all)));
        inputs
    }
}

model! {
    /// A smooth map from some inputs to a pose, which passes through its examples.
    ///
    /// >>> poses = qk.from_euler([[[0]], [[60]]], "z", degrees=True)
    /// >>> qk.BlendSpace.fit(poses, numbers=[[1.0], [4.0]]).joint_count
    /// 1
    BlendSpace {
        /// Fits a space to up to 1,024 `poses`, of shape (examples, joints, 4).
        ///
        /// Their inputs are `numbers`, of shape (examples, n), `rotations`, of shape (examples, n, 4), or
        /// both. `width` is that of each example's Gaussian, and 0 finds it from their spacing. With a
        /// `smoothing` from 1e-4 to 1e4, the space passes among the examples and not through each.
        #[staticmethod]
        #[pyo3(signature = (poses, numbers=None, rotations=None, *, width=0.0, smoothing=0.0, scalar_first=false))]
        fn fit<'py>(
            poses: &Object<'py>,
            numbers: Option<&Object<'py>>,
            rotations: Option<&Object<'py>>,
            width: f32,
            smoothing: f32,
            scalar_first: bool,
        ) -> PyResult<Self> {
            let (mut call, poses) = call_on_frames(poses, scalar_first)?;
            let (inputs, mut options) = (Inputs::new(&mut call, numbers, rotations, None)?, model::BlendSpaceFitOptions::default());
            (options.width, options.smoothing) = (width, smoothing);
            let blame = |error: quatkern::Error| match error.kind() {
                ErrorKind::InvalidOption => Fault::In("width or smoothing", error),
                _ => Fault::In("(poses, numbers or rotations)", error),
            };
            fitted(call, |run| model::BlendSpace::fit(inputs.of(run), run.lists(poses), &options).map(Self).map_err(blame))
        }
    }
}

model! {
    /// The few ways in which joints move together, so that a pose is a short list of coefficients.
    ///
    /// >>> poses = qk.from_euler(np.linspace(0, 1, 20)[:, None, None] * [[1], [2]], "x")
    /// >>> qk.Eigenpostures.fit(poses, target_error=1e-3).component_count
    /// 1
    Eigenpostures {
        /// Finds the principal components of `poses`, of shape (frames, joints, 4), for up to 256 joints.
        ///
        /// It keeps at most `max_components`, and if `target_error` is positive, the fewest that meet it.
        /// The joints in `left_out`, such as a root that turns freely, take no part.
        #[staticmethod]
        #[pyo3(signature = (poses, *, max_components=None, target_error=0.0, left_out=None, scalar_first=false))]
        fn fit(
            poses: &Object<'_>,
            max_components: Option<isize>,
            target_error: f32,
            left_out: Option<Vec<isize>>,
            scalar_first: bool,
        ) -> PyResult<Self> {
            let (call, poses) = call_on_frames(poses, scalar_first)?;
            let checked = |(index, joint): (usize, isize)| {
                let known = usize::try_from(joint).ok().filter(|&joint| joint < call.len(poses));
                known.ok_or_else(|| invalid(format!("left_out[{index}]: there is no joint {joint}")))
            };
            let left_out: Vec<usize> = left_out.into_iter().flatten().enumerate().map(checked).collect::<PyResult<_>>()?;
            let mut options = model::EigenpostureFitOptions::default();
            (options.target_error, options.left_out) = (target_error, &left_out);
            if let Some(most) = max_components {
                options.max_components = most.try_into().map_err(|_| invalid("max_components is negative".to_owned()))?;
            }
            let blame = Fault::of_options("target_error");
            fitted(call, |run| model::Eigenpostures::fit(run.lists(poses), &options).map(Self).map_err(&blame))
        }

        /// The number of components that were kept, and so of coefficients.
        #[getter]
        fn component_count(&self) -> usize {
            self.0.component_count()
        }

        /// Entry k is the root mean square error that k components leave, in half-angle radians.
        fn error_curve<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
            PyArray1::from_slice(py, self.0.error_curve())
        }
    }
}

/// Declares functions that call the method of `Kernels` that has their name, with a model and one list
/// for each place. Each kind is followed by the model's method that gives the length of its lists.
macro_rules! on_poses {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($model:ident: $class:ty, $input:ident: $kind:ident[$len:ident]) -> $result:ident[$result_len:ident];
    )*) => {$(
        $(#[$doc])*
        #[pyfunction]
        #[pyo3(signature = ($model, $input, *, scalar_first=false, out=None))]
        fn $name<'py>(
            $model: &$class,
            $input: &Object<'py>,
            scalar_first: bool,
            out: Option<&Object<'py>>,
        ) -> PyResult<Object<'py>> {
            let (model, mut call) = (&$model.0, Call::new($input.py(), scalar_first, false));
            let input = call.lists(stringify!($input), $input, $kind, Some(model.$len()))?;
            let out = call.output_lists($result, model.$result_len(), out)?;
            call.run(|run| Ok(Kernels::fastest().$name(run.lists_mut(out), model, run.lists(input))?))
        }
    )*};
}

on_poses! {
    /// How many deviations each joint is from its mean. Locked axes do not count.
    ///
    /// >>> knee = qk.from_euler([[[0]], [[30]], [[60]]], "x", degrees=True)
    /// >>> qk.mahalanobis_distance(qk.JointModels.fit(knee), knee)[:, 0].round(3)
    /// array([1., 0., 1.])
    fn mahalanobis_distance(models: JointModels, poses: ROTATION[joint_count]) -> NUMBER[joint_count];

    /// The coefficients of each pose, of shape (..., components).
    ///
    /// >>> poses = qk.from_euler([[[0]], [[0.4]]], "x")
    /// >>> abs(qk.encode_postures(qk.Eigenpostures.fit(poses, max_components=1), poses[0])).round(3)
    /// array([0.1])
    fn encode_postures(postures: Eigenpostures, poses: ROTATION[joint_count]) -> NUMBER[component_count];

    /// The pose, of shape (..., joints, 4), for each list of coefficients.
    ///
    /// >>> poses = qk.from_euler([[[0]], [[0.4]]], "x")
    /// >>> qk.decode_postures(qk.Eigenpostures.fit(poses, max_components=1), [0]).round(3)
    /// array([[0.1  , 0.   , 0.   , 0.995]])
    fn decode_postures(postures: Eigenpostures, coefficients: NUMBER[component_count]) -> QUATERNION[joint_count];

    /// The nearest pose that the components can make. A joint that was left out is copied.
    ///
    /// >>> postures = qk.Eigenpostures.fit(qk.from_euler([[[0]], [[0.4]]], "x"), max_components=1)
    /// >>> qk.project_postures(postures, [[0.1, 0.01, 0, 1]]).round(2)
    /// array([[0.1, 0. , 0. , 1. ]])
    fn project_postures(postures: Eigenpostures, poses: ROTATION[joint_count]) -> QUATERNION[joint_count];
}

/// Whether each joint is within its limit, as booleans of shape (..., joints).
///
/// >>> knee = qk.from_euler([[[0]], [[120]], [[-30]]], "x", degrees=True)
/// >>> qk.within_limits(qk.JointModels.fit(knee[:2]), knee)[:, 0]
/// array([ True,  True, False])
#[pyfunction]
#[pyo3(signature = (models, poses, *, scalar_first=false))]
fn within_limits<'py>(
    models: &JointModels,
    poses: &Object<'py>,
    scalar_first: bool,
) -> PyResult<Object<'py>> {
    let (joints, mut call) = (models.0.joint_count(), Call::new(poses.py(), scalar_first, false));
    let (poses, out) = (
        call.lists("poses", poses, ROTATION, Some(joints))?,
        call.output_lists(NUMBER, joints, None)?,
    );
    call.run(|run| {
        Ok(Kernels::fastest().within_limits(run.lists_mut(out), &models.0, run.lists(poses))?)
    })?
    .call_method1("astype", ("bool",))
}

/// Moves each joint that is beyond its limit to just inside it.
///
/// `projection` is "nearest" or "radial". With `softness`, a joint may sink up to that many radians
/// past its limit.
///
/// >>> knee = qk.from_euler([[[0]], [[90]], [[120]]], "x", degrees=True)
/// >>> qk.project_to_limits(qk.JointModels.fit(knee[:2]), knee[2]).round(3)
/// array([[0.707, 0.   , 0.   , 0.707]])
#[pyfunction]
#[pyo3(signature = (models, poses, *, projection="nearest", softness=0.0, scalar_first=false, out=None))]
fn project_to_limits<'py>(
    models: &JointModels,
    poses: &Object<'py>,
    projection: &str,
    softness: f32,
    scalar_first: bool,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let (mut options, joints) = (model::LimitOptions::default(), models.0.joint_count());
    (options.projection, options.softness) = (choices::projection(projection)?, softness);
    let mut call = Call::new(poses.py(), scalar_first, false);
    let (poses, out) = (
        call.lists("poses", poses, ROTATION, Some(joints))?,
        call.output_lists(QUATERNION, joints, out)?,
    );
    call.run(|run| {
        let projected = Kernels::fastest().project_to_limits(
            run.lists_mut(out),
            &models.0,
            run.lists(poses),
            &options,
        );
        projected.map_err(Fault::of_options("softness"))
    })
}

/// Declares the queries of a blend space. The library's second output, if it has one, is left out.
macro_rules! queries {
    ($($(#[$doc:meta])* fn $name:ident -> $result:ident[$len:ident] $(, $second:expr)?;)*) => {$(
        $(#[$doc])*
        #[pyfunction]
        #[pyo3(signature = (space, numbers=None, rotations=None, *, method="slime", scalar_first=false, out=None))]
        fn $name<'py>(
            py: Python<'py>,
            space: &BlendSpace,
            numbers: Option<&Object<'py>>,
            rotations: Option<&Object<'py>>,
            method: &str,
            scalar_first: bool,
            out: Option<&Object<'py>>,
        ) -> PyResult<Object<'py>> {
            let (options, mut call) = (choices::blend_method(method)?.into(), Call::new(py, scalar_first, false));
            let inputs = Inputs::new(&mut call, numbers, rotations, Some(&space.0))?;
            let out = call.output_lists($result, space.0.$len(), out)?;
            call.run(|run| Ok(Kernels::fastest().$name(run.lists_mut(out), $($second,)? &space.0, inputs.of(run), &options)?))
        }
    )*};
}

queries! {
    /// The pose, of shape (..., joints, 4), for `numbers` of shape (..., n) and `rotations` of (..., n, 4).
    ///
    /// `method` is "slime", "sasquatch" or "clamped_sasquatch".
    ///
    /// >>> space = qk.BlendSpace.fit(qk.from_euler([[[0]], [[60]]], "z", degrees=True), [[1], [4]])
    /// >>> qk.blend_space_poses(space, [2.5]).round(3)
    /// array([[0.   , 0.   , 0.259, 0.966]])
    fn blend_space_poses -> QUATERNION[joint_count], None;

    /// The weight of each example, of shape (..., examples), for the queries of `blend_space_poses`.
    ///
    /// >>> space = qk.BlendSpace.fit(qk.from_euler([[[0]], [[60]]], "z", degrees=True), [[1], [4]])
    /// >>> qk.blend_space_weights(space, [2.5], method="sasquatch").round(3)
    /// array([0.5, 0.5])
    fn blend_space_weights -> NUMBER[example_count];
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<JointModels>()?;
    module.add_class::<BlendSpace>()?;
    module.add_class::<Eigenpostures>()?;
    crate::add_functions!(module, within_limits, mahalanobis_distance, project_to_limits);
    crate::add_functions!(module, encode_postures, decode_postures, project_postures);
    crate::add_functions!(module, blend_space_poses, blend_space_weights);
    Ok(())
}
