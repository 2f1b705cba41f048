"""What the Rust declarations do not say. An element-wise method needs no entry here.

Types are named by their public paths.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Call:
    """A method of `Kernels`."""

    # The counts that C passes; a grid has the first two. The default is `count`, or with a grid
    # `pose_count, joint_count`. A skeleton brings its own `joint_count`, after `character_count`.
    counts: tuple[str, ...] = ()
    # The size of an argument, which each view or struct of views needs if there are several counts.
    sizes: dict[str, str] = field(default_factory=dict)
    # Whether an error names an index, so that C passes a `qk_error_info`.
    error: bool = False
    cpp_defaults: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Options:
    """An options struct whose fields are numbers, choices, optional views and optional handles."""

    # The fields after `size`, if their order is not Rust's. `reserved` fills 4 bytes of padding.
    layout: tuple[str, ...] = ()


POSES, JOINTS, CHARACTERS, QUERIES = "pose_count", "joint_count", "character_count", "query_count"
ROOTS = {"options": CHARACTERS}
BLEND = {"out": JOINTS, "doubt": JOINTS}
TRACK = Call(
    counts=("count", "key_count"),
    sizes=dict.fromkeys(["out", "velocity", "times"], "count")
    | dict.fromkeys(["key_times", "keys", "options"], "key_count"),
    error=True,
)
FITS = ("set_count", "pair_count")
COMPONENTS, COEFFICIENTS = (POSES, JOINTS, "component_count"), "pose_count, component_count"

CALLS = {
    "mean_poses": Call(sizes=BLEND),
    "average_poses": Call(sizes=BLEND | {"options": JOINTS}),
    "average_angle_poses": Call(sizes=BLEND),
    "slime_poses_from_logs": Call(sizes={"out": JOINTS, "reference": JOINTS}),
    "resample": TRACK,
    "resample_vectors": TRACK,
    "integrate_track": Call(sizes={"start": "1"}),
    "smooth_track": Call(
        counts=("count", "window_count"),
        sizes=dict.fromkeys(["out", "doubt", "track", "options"], "count")
        | {"window": "window_count"},
    ),
    "fit_rotations": Call(FITS, dict.fromkeys(["out", "doubt"], "set_count")),
    "fit_transforms": Call(FITS, dict.fromkeys(["out", "doubt", "residual"], "set_count")),
    "posture_distances": Call(sizes={"out": POSES, "one": JOINTS, "weights": JOINTS}),
    "root_motion": Call(counts=(CHARACTERS,), error=True),
    "local_to_model": Call(sizes=ROOTS),
    "local_to_matrices": Call(sizes=ROOTS),
    "model_to_local": Call(sizes=ROOTS),
    "two_bone_ik": Call(sizes={"limb": CHARACTERS, "roots": CHARACTERS}, error=True),
    "aim_ik": Call(sizes={"aim": CHARACTERS, "roots": CHARACTERS}, error=True),
    "retarget_poses": Call(
        (POSES, JOINTS, "source_joint_count"), {"poses": "pose_count, source_joint_count"}
    ),
    "chain_effectors": Call(sizes={"out": POSES}),
    "random_rotations": Call(cpp_defaults={"first": "0"}),
    "random_poses": Call(cpp_defaults={"first": "0"}),
    "random_motion": Call(sizes={"start": JOINTS, "times": POSES}),
    "blend_space_poses": Call((QUERIES, JOINTS), {"residual": QUERIES, "queries": QUERIES}),
    "blend_space_weights": Call((QUERIES, "example_count"), {"queries": QUERIES}),
    "encode_postures": Call(COMPONENTS, {"out": COEFFICIENTS}),
    "decode_postures": Call(COMPONENTS, {"coefficients": COEFFICIENTS}),
}

OPTIONS = {
    "SquaringOptions": Options(),
    "PowerOptions": Options(),
    "AverageOptions": Options(
        layout=("method", "step", "tolerance", "max_steps", "smoothing", "reference")
    ),
    "ResampleOptions": Options(
        layout=(
            *("interpolation", "ends", "form", "space", "reserved"),
            *("arriving_velocities", "leaving_velocities", "arriving_tangents", "leaving_tangents"),
            *("repeated_times", "outside", "gaps", "normalize_keys", "longest_gap"),
        )
    ),
    "model::LimitOptions": Options(),
    "model::BlendSpaceOptions": Options(),
    "ik::ChainOptions": Options(
        layout=(
            *("limits", "models", "projection", "pull", "sweep", "max_sweeps", "tolerance"),
            *("momentum", "restarts", "reserved", "max_turn", "reserved2"),
        )
    ),
}

# Enumerations, and how their constants start. These count up from 0, so add variants at the end.
CHOICES = {
    "Backend": "QK",
    "Frame": "QK_FRAME",
    "EulerOrder": "QK_EULER",
    "SpeedCorrection": "QK_CORRECTION",
    "AverageMethod": "QK_AVERAGE",
    "FitKind": "QK_FIT",
    "SplineForm": "QK_SPLINE",
    "VectorSpace": "QK_SPACE",
    "Interpolation": "QK_INTERPOLATION",
    "Ends": "QK_ENDS",
    "RepeatedTimes": "QK_REPEATED",
    "Outside": "QK_OUTSIDE",
    "Gaps": "QK_GAPS",
    "clip::Heading": "QK_HEADING",
    "skin::SkinningMethod": "QK_SKINNING",
    "ik::Sweep": "QK_SWEEP",
    "model::Projection": "QK_PROJECT",
    "model::BlendSpaceMethod": "QK_BLEND_SPACE",
}

# Handles, and what a parameter of each is called.
HANDLES = {
    "skeleton::Skeleton": "skeleton",
    "skeleton::Mirror": "mirror",
    "skeleton::Retarget": "retarget",
    "clip::Clip": "clip",
    "rig::Rig": "rig",
    "skin::PreparedMesh": "mesh",
    "ik::Chain": "chain",
    "locomotion::ClipSpace": "space",
    "locomotion::Cycles": "cycles",
    "model::JointModels": "models",
    "model::BlendSpace": "space",
    "model::Eigenpostures": "postures",
}

# The structs of src/ffi/views.rs that have a twin to write.
TWINS = (
    *("qk_quats", "qk_vec3s", "qk_floats", "qk_matrices", "qk_transforms"),
    *("qk_quat_grid", "qk_vec3_grid", "qk_float_grid", "qk_matrix_grid", "qk_poses"),
)

# The C for what has no C name by rule, in docs and in declarations. A method that is named here
# is taken to be exported by hand.
NAMES = {
    "f32": "float",
    "f64": "double",
    "Kernels::copy": "qk_copy_*",
    "Average": "qk_average_info",
    "Mean": "qk_mean_info",
    "Fit": "qk_fit_info",
    "Mat4::ZERO": "zeros",
    "Grid::per_row": "qk_float_grid_per_row",
    "Grid::shared(&0.1)": "a grid with strides of 0",
    "LayerMode::Additive": "QK_LAYER_ADDITIVE_*",
    "LayerMode::ModelAdditive": "QK_LAYER_MODEL_ADDITIVE",
    "LayerMode::ModelOverride": "QK_LAYER_MODEL_OVERRIDE",
    "RootMotion": "root motion (QK_ROOT_MOTION_NONE)",
    "JointModels::new": "qk_joint_models_create",
    "Skeleton::MAX_JOINTS": "QK_MAX_JOINTS",
}

# What the C docs add to the Rust ones, which can leave it to a type or to a module's docs.
SPOILT_ROW = "A non-finite input makes its whole row NaN, unless the fit left out its joint."
NOTES = {
    "QK_AVERAGE_EIGENVECTOR": "It is the mean of qk_mean.",
    "qk_resample": "The outputs must not share memory with the keys.",
    "qk_resample_options": "Each view has an element per key. The default form is QK_SPLINE_EXACT, "
    "and the default space QK_SPACE_POSITION.",
    "qk_joint_models": "There are at most QK_MAX_JOINTS. In calls that take them, a grid has a row "
    "for each pose and a column for each joint of the models.",
    "qk_to_scaled_tangents": "See qk_joint_model.",
    "qk_encode_postures": SPOILT_ROW,
    "qk_decode_postures": SPOILT_ROW,
    "qk_project_postures": SPOILT_ROW,
}
