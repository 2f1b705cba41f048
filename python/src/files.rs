//! A file's motion, from the importers of the `quatkern` command. `_motion.py` shapes the arrays.

use crate::call::invalid;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use quatkern::clip::Playback;
use quatkern::skeleton::PosesMut;
use quatkern::{Kernels, TransformsMut, crowd};
use quatkern_tool::import::{Contents, MAX_BYTES, Model, bvh, file, motion::Motion};
use std::path::PathBuf;

type Numbers<'py, F> = Bound<'py, PyArray1<F>>;

/// A file that has been read.
#[pyclass(frozen, module = "quatkern._native")]
struct _File {
    model: Model,
    /// A BVH file's frames, in doubles. The model has them only as floats.
    frames: Option<Motion>,
}

#[pymethods]
impl _File {
    /// The most joints times frames that are sampled.
    #[classattr]
    const MAX_SAMPLES: usize = bvh::MAX_SAMPLES;

    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let read = || {
            let bytes = file::load(&path, MAX_BYTES)?;
            if !bvh::is_bvh(&bytes) {
                return Model::parse(&bytes, path.parent(), Contents::Motion)
                    .map(|model| Self { model, frames: None });
            }
            let (frames, warning) = bvh::parse_and_warn(&bytes)?;
            let warnings = warning.iter().map(ToString::to_string).collect();
            Ok(Self { model: Model { warnings, ..Model::from(&frames) }, frames: Some(frames) })
        };
        py.detach(read).map_err(|error| invalid(error.in_file(&path).to_string()))
    }

    /// The name and the parent of each joint.
    fn joints(&self) -> Vec<(&str, Option<usize>)> {
        self.model.joints.iter().map(|joint| (&*joint.name, joint.parent)).collect()
    }

    fn animations(&self) -> Vec<&str> {
        self.model.animations.iter().map(|animation| &*animation.name).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings.clone()
    }

    /// A BVH file's seconds for each frame, rotations and translations.
    fn frames<'py>(&self, py: Python<'py>) -> Option<(f64, Numbers<'py, f64>, Numbers<'py, f64>)> {
        let Motion { frame_time, rotations, translations, .. } = self.frames.as_ref()?;
        let [rotations, translations] = [rotations.as_flattened(), translations.as_flattened()];
        Some((
            *frame_time,
            PyArray1::from_slice(py, rotations),
            PyArray1::from_slice(py, translations),
        ))
    }

    /// Every time at which a joint has a key in this animation, with repeats.
    fn key_times<'py>(&self, py: Python<'py>, animation: usize) -> Numbers<'py, f64> {
        let channels =
            self.model.animations.get(animation).into_iter().flat_map(|own| &own.channels);
        let moving = channels.filter(|channel| channel.moves_joint());
        PyArray1::from_iter(py, moving.flat_map(|channel| channel.times.iter().copied()))
    }

    /// The rotations, translations and scales of every joint at each time.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        animation: usize,
        times: Vec<f64>,
    ) -> PyResult<[Numbers<'py, f32>; 3]> {
        let (model, joints) = (&self.model, self.model.joints.len());
        let sample = || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
            let animation = model.animations.get(animation).ok_or("there is no such animation")?;
            let clips = [model.clip(&model.skeleton()?, animation, &Default::default())?];
            let count = times.len() * joints;
            let (mut rotations, [mut translations, mut scales]) =
                (vec![[0.0f32; 4]; count], [vec![[0.0f32; 3]; count], vec![[0.0; 3]; count]]);
            let rigid = TransformsMut::new(&mut rotations, &mut translations);
            let out = PosesMut::new(
                TransformsMut { scales: Some((&mut scales).into()), ..rigid },
                joints,
            )?;
            let scratch = &mut vec![0; crowd::scratch_size(joints, 0)];
            Kernels::fastest().sample(out, None, Playback::new(&clips, 0, &times), scratch)?;
            Ok([rotations.into_flattened(), translations.into_flattened(), scales.into_flattened()])
        };
        let channels = py.detach(sample).map_err(|error| invalid(error.to_string()))?;
        Ok(channels.map(|numbers| numbers.into_pyarray(py)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<_File>()
}
