/* quatkern: batched SIMD quaternion kernels for animation. C99 and C++11.
 * Generated from src/ffi by tools/header.sh. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Calls take a back end, counts, outputs, inputs and options, in that order, and return a status.
 * They may run on any number of threads at once. Only calls that create a handle allocate.
 *
 * Conventions. Quaternions are Hamilton's, and a*b applies b first. Angles are in radians. exp
 * and log use half-angle vectors; a rotation vector is twice as long. Error bounds assume
 * rotations of unit length within 1e-6.
 *
 * Views. Element i of a component is at
 *     pointer + (i / lanes) * stride + (i % lanes) * sizeof(element)
 * which describes the data that you already have:
 *     separate arrays            lanes 1, stride 4          qk_quats_arrays
 *     packed xyzw or wxyz        lanes 1, stride 16         qk_quats_xyzw, qk_quats_wxyz
 *     a field of your struct     lanes 1, stride its size   qk_quats_field
 *     blocks of 8 (quickest)     lanes 8, stride 128        qk_quats_blocks
 *     one value for all          lanes 1, stride 0          qk_quats_one
 * Nothing needs padding or more than its natural alignment, and no byte outside a view is
 * touched. Element i of an output may share memory with element i of an input; other overlap
 * gives unspecified values. An all-zero view omits an argument that is said to be optional.
 * A grid is rows of such views, outer_stride bytes apart: poses or characters by joints.
 *
 * Structs that start with size may grow. Fill options with their qk_*_options_init, or pass NULL
 * for the defaults. Set size in an info struct, or pass NULL. A library that is older than the
 * header refuses options in which a field that it does not know is set.
 *
 * Bad input. Null or misaligned pointers, unknown enumeration values, overflowing sizes and
 * outputs that overlap themselves are errors, found before anything is written. An element-wise
 * call with count 0 succeeds whatever the pointers. A NaN or an infinity affects its own element
 * alone, whose result is then not finite. Singular geometry gets a finite answer.
 */


#ifndef QUATKERN_H
#define QUATKERN_H

#include <stddef.h>
#include <stdint.h>

#define QK_BLEND_SPACE_MAX_EXAMPLES 1024

/**
 * A rotation counts as 9.
 */
#define QK_BLEND_SPACE_MAX_DIMENSIONS 256

#define QK_BLEND_SPACE_MAX_JOINTS 4096

#define QK_CHAIN_MAX_JOINTS 32

#define QK_EIGENPOSTURES_MAX_JOINTS 256

/**
 * The most limbs in one call of qk_animate.
 */
#define QK_MAX_LIMBS 32

/**
 * The most joints that a skeleton or a clip can have.
 */
#define QK_MAX_JOINTS 32768

/**
 * The parent of a root.
 */
#define QK_NO_PARENT -1

#define QK_VERSION_MAJOR 1

#define QK_VERSION_MINOR 0

#define QK_VERSION_PATCH 0

/**
 * The version of this header as one number.
 */
#define QK_VERSION (((QK_VERSION_MAJOR * 1000000) + (QK_VERSION_MINOR * 1000)) + QK_VERSION_PATCH)

/**
 * The element of a view is a float.
 */
#define QK_F32 0

/**
 * The element of a view is a double. It is converted at the edge: the arithmetic is in float.
 */
#define QK_F64 1

/**
 * A smooth map from some inputs to a pose, which passes through its examples. It is immutable, so
 * threads can share it.
 */
typedef struct qk_blend_space qk_blend_space;

/**
 * A run of joints in a skeleton, each the parent of the next. It is immutable, so threads can
 * share it, and it does not need the skeleton to last.
 */
typedef struct qk_chain qk_chain;

/**
 * The motion of every joint of a skeleton, relative to its parent. It is immutable, so threads
 * can share it, and playing it keeps no state.
 */
typedef struct qk_clip qk_clip;

/**
 * The few ways in which joints move together, so that a pose is a short list of coefficients. It
 * is immutable, so threads can share it.
 */
typedef struct qk_eigenpostures qk_eigenpostures;

/**
 * A qk_joint_model for each of up to QK_MAX_JOINTS joints. It is immutable, so threads can share
 * it.
 */
typedef struct qk_joint_models qk_joint_models;

/**
 * The parent and the rest transform of each joint. It is immutable, so threads can share it.
 */
typedef struct qk_skeleton qk_skeleton;

/**
 * QK_OK or an error. A call that fails has written nothing. Later versions may add errors.
 */
typedef int32_t qk_status;

/**
 * Which instructions to use. All but QK_FASTEST give identical bits on every CPU and target, for
 * one library version, round-to-nearest and the same flush-to-zero mode.
 */
typedef uint32_t qk_backend;

/**
 * Quaternions to write.
 */
typedef struct {
    void *x;
    void *y;
    void *z;
    void *w;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_quats_mut;

/**
 * Quaternions to read.
 */
typedef struct {
    const void *x;
    const void *y;
    const void *z;
    const void *w;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_quats;

/**
 * Numbers to write.
 */
typedef struct {
    void *value;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_floats_mut;

/**
 * Vectors to write.
 */
typedef struct {
    void *x;
    void *y;
    void *z;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_vec3s_mut;

/**
 * Vectors to read.
 */
typedef struct {
    const void *x;
    const void *y;
    const void *z;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_vec3s;

/**
 * QK_AVERAGE_*: a way to average rotations. Weights are divided by their sum, which must be
 * positive, except by slime. Results have w >= 0, except those of plain N-lerp and slime.
 */
typedef uint32_t qk_average_method;

/**
 * A method of averaging, with its settings.
 */
typedef struct {
    uint32_t size;
    /**
     * The default is QK_AVERAGE_EIGENVECTOR.
     */
    qk_average_method method;
    /**
     * Sasquatch: the share of the mean pull to take per step, between 0 and 2. The default is 1.
     */
    float step;
    /**
     * Sasquatch: it stops once the mean pull is this short. The default is 1e-6.
     */
    float tolerance;
    /**
     * Sasquatch: from 1 to 10000. The default is 32.
     */
    uint32_t max_steps;
    /**
     * SC-lerp: what is added to each mean cosine, from -1 to 1. The default is 0.25.
     */
    float smoothing;
    /**
     * Optional, one per result: the reference of the linear, logarithmic and slime methods, which
     * is otherwise the identity, and the start of sasquatch.
     */
    qk_quats reference;
} qk_average_options;

/**
 * Numbers to read.
 */
typedef struct {
    const void *value;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_floats;

/**
 * How well the data determines an average. Set size to sizeof before the call.
 */
typedef struct {
    uint32_t size;
    /**
     * Near 0 for a well-determined answer. Eigenvector: 0.5 or more at a tie. Sums and circular
     * means: the share that cancelled. Sasquatch: the residual, which is above the tolerance if
     * the cap ended it. Logarithmic and slime: 0.
     */
    float doubt;
    /**
     * The steps that sasquatch took.
     */
    uint32_t steps;
} qk_average_info;

/**
 * Rows of quaternions to read, outer_stride bytes apart; with 0, every row is the same.
 */
typedef struct {
    qk_quats row;
    size_t outer_stride;
} qk_quat_grid;

/**
 * Rows of numbers to read, outer_stride bytes apart; with 0, every row is the same.
 */
typedef struct {
    qk_floats row;
    size_t outer_stride;
} qk_float_grid;

/**
 * Rows of vectors to read, outer_stride bytes apart; with 0, every row is the same.
 */
typedef struct {
    qk_vec3s row;
    size_t outer_stride;
} qk_vec3_grid;

/**
 * How well the data determines a mean. Set size to sizeof before the call.
 */
typedef struct {
    uint32_t size;
    /**
     * Below 1e-6 if the mean is unique; 0.5 if two answers tie, and 0.75 if all rotations do.
     */
    float doubt;
    /**
     * 1 - (second eigenvalue / first): near 1 for a tight cluster, and 0 at a tie.
     */
    float gap;
} qk_mean_info;

/**
 * Rows of quaternions to write, outer_stride bytes apart.
 */
typedef struct {
    qk_quats_mut row;
    size_t outer_stride;
} qk_quat_grid_mut;

/**
 * Matrices to write, of the shape that the call names. They act on column vectors, and entry
 * (r, c) is the component that starts r * row_stride + c * column_stride bytes after first.
 */
typedef struct {
    void *first;
    size_t row_stride;
    size_t column_stride;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_matrices_mut;

/**
 * Matrices to read, of the shape that the call names. They act on column vectors, and entry
 * (r, c) is the component that starts r * row_stride + c * column_stride bytes after first.
 */
typedef struct {
    const void *first;
    size_t row_stride;
    size_t column_stride;
    size_t stride;
    uint32_t lanes;
    uint32_t element;
} qk_matrices;

/**
 * QK_EULER_*: the axes of three angles, as they are listed and applied. QK_EULER_ZYX with
 * angles (a, b, c) is Rz(a)*Ry(b)*Rx(c) in QK_FRAME_BODY, and Rx(c)*Ry(b)*Rz(a) in QK_FRAME_WORLD.
 */
typedef uint32_t qk_euler_order;

/**
 * Whose axes a turn is measured in: QK_FRAME_BODY or QK_FRAME_WORLD.
 */
typedef uint32_t qk_frame;

/**
 * Rows by columns: QK_MAT3, QK_MAT3X4 or QK_MAT4.
 */
typedef uint32_t qk_matrix_shape;

/**
 * QK_CORRECTION_*: how qk_nlerp_corrected evens out the speed.
 */
typedef uint32_t qk_speed_correction;

/**
 * The running sum of weight * q * q^T over a stream. All zero is empty; it may be copied freely.
 */
typedef struct {
    /**
     * The upper triangle, row by row.
     */
    double sums[10];
    double weight;
    uint64_t count;
} qk_mean_accumulator;

/**
 * Options of qk_eigenvector.
 */
typedef struct {
    uint32_t size;
    /**
     * From 1 to 64. The default, 16, resolves relative gaps down to about 2e-4.
     */
    uint32_t max_squarings;
} qk_squaring_options;

/**
 * Options of qk_power_iteration.
 */
typedef struct {
    uint32_t size;
    /**
     * From 1 to 10000. The default is 64.
     */
    uint32_t max_steps;
    /**
     * An element stops once a step moves it no further than this. The default is 1e-6.
     */
    float tolerance;
} qk_power_options;

/**
 * Options of qk_blend_space_fit.
 */
typedef struct {
    uint32_t size;
    /**
     * The deviation of each example's Gaussian, from 1e-15 to 1e15. The default, 0, takes the mean
     * distance from an example to its nearest neighbour.
     */
    float width;
    /**
     * The default, 0, passes through the examples. From 1e-4 to 1e4, the space passes smoothly
     * among them instead; about 0.1 suits recorded frames that disagree.
     */
    float smoothing;
} qk_blend_space_fit_options;

/**
 * The inputs of a blend space, with a row for each example or query. A grid of no columns is
 * ignored.
 */
typedef struct {
    /**
     * Distances are Euclidean, so scale the numbers to matter alike.
     */
    qk_float_grid numbers;
    size_t number_count;
    /**
     * Rotations an angle apart count as 2 * sin(angle / 2) apart.
     */
    qk_quat_grid rotations;
    size_t rotation_count;
} qk_blend_space_inputs;

/**
 * Which key, joint or character an error concerns. Set size to sizeof before the call.
 */
typedef struct {
    uint32_t size;
    /**
     * 1 if the call failed and index says where, else 0.
     */
    uint32_t has_index;
    uint64_t index;
} qk_error_info;

/**
 * How a blend space weighs its examples and blends them.
 */
typedef uint32_t qk_blend_space_method;

/**
 * Options of qk_blend_space_poses and qk_blend_space_weights.
 */
typedef struct {
    uint32_t size;
    /**
     * The default is QK_BLEND_SPACE_SLIME.
     */
    qk_blend_space_method method;
    /**
     * Sasquatch stops once its step is this short, in half-angle radians. The default is 1e-6.
     */
    float tolerance;
    /**
     * From 1 to 10000. The default is 32.
     */
    uint32_t max_steps;
} qk_blend_space_options;

/**
 * Rows of numbers to write, outer_stride bytes apart.
 */
typedef struct {
    qk_floats_mut row;
    size_t outer_stride;
} qk_float_grid_mut;

/**
 * Options of qk_chain_create.
 */
typedef struct {
    uint32_t size;
    /**
     * The point that goes to the goal, in the frame of the tip. The default is the tip itself.
     */
    float effector[3];
    /**
     * For each joint from the base to the tip, the share of each turn that it resists, from 0 to
     * 1, where it is held still.
     */
    const float *stiffness;
    /**
     * The joints in the chain, or 0, the default, for no stiffness.
     */
    size_t stiffness_count;
} qk_chain_build_options;

/**
 * Where on its limit a rotation that is outside it goes: QK_PROJECT_*.
 */
typedef uint32_t qk_projection;

/**
 * The order in which a chain's joints take their turns: QK_SWEEP_*.
 */
typedef uint32_t qk_sweep;

/**
 * Options of qk_solve_chain.
 */
typedef struct {
    uint32_t size;
    /**
     * 1, the default, to keep within the limits of the models; 0 to use them for the pull alone.
     */
    uint32_t limits;
    /**
     * Of every joint of the skeleton, or of the chain's joints alone. The default is NULL.
     */
    const qk_joint_models *models;
    /**
     * The default is QK_PROJECT_NEAREST.
     */
    qk_projection projection;
    /**
     * The share of the way, from 0 (the default) to 1, that each joint moves towards its model's
     * mean in the first sweep. It fades to nothing over eight sweeps.
     */
    float pull;
    /**
     * The default is QK_SWEEP_BASE_TO_TIP.
     */
    qk_sweep sweep;
    /**
     * The most sweeps for one character, from 1 to 10000. The default is 400.
     */
    uint32_t max_sweeps;
    /**
     * A character is done once it is this share of its chain's length from its goal, or from the
     * nearest that a straight chain could come. The default is 1e-3.
     */
    float tolerance;
    /**
     * From the third sweep on, the joints first carry on by a share of their last step, which
     * grows towards this, from 0 to 1. That is many times quicker for a nearly straight chain. The
     * default is 1; 0 is plain coordinate descent.
     */
    float momentum;
    /**
     * How often, from 0 to 16, a search that has stalled is tried again from a bent pose. The
     * default is 4.
     */
    uint32_t restarts;
    /**
     * Must be 0.
     */
    uint32_t reserved;
} qk_chain_options;

/**
 * Poses to read. A row is a character or a frame, and a column is a joint. scales may be
 * omitted, for 1.
 */
typedef struct {
    qk_quat_grid rotations;
    qk_vec3_grid translations;
    qk_vec3_grid scales;
} qk_poses;

/**
 * Options of qk_solve_expressive. Each model may be NULL, and is of every joint of the skeleton or
 * of the chain's joints alone.
 */
typedef struct {
    uint32_t size;
    /**
     * How often to pull and solve again, from 0 to 16. The default is 2.
     */
    uint32_t rounds;
    /**
     * Gives the chain's first pose, by slime. Its inputs are three numbers: the effector's
     * position, as qk_chain_effectors gives it.
     */
    const qk_blend_space *blend_space;
    const qk_eigenpostures *postures;
    /**
     * The share of the way to the eigenpostures that a round goes, from 0 to 1. The default is
     * 0.5.
     */
    float posture_pull;
    /**
     * Must be 0.
     */
    uint32_t reserved;
} qk_expressive_options;

/**
 * How one joint turns: a Gaussian about a mean rotation, cut off at an ellipsoid, its limit.
 *
 * A rotation q has the tangent y = U^T * log(conj(mean) * q), in half-angle radians, where the
 * columns of U are the axes. Its scaled tangent s is y / deviation on free axes, and 0 on locked
 * ones. It is within the limit if |s| <= radius, and |y| <= play on each locked axis. The numbers
 * may be from 0 to 1e9. Start from qk_joint_model_init.
 */
typedef struct {
    uint32_t size;
    /**
     * xyzw, relative to the parent like the joint's rotation.
     */
    float mean[4];
    /**
     * xyzw: turns x, y and z into the axes, in the joint's own frame.
     */
    float axes[4];
    /**
     * Along each axis, in half-angle radians. A fit puts the largest first.
     */
    float deviations[3];
    /**
     * Along axis k the joint can turn 2 * radius * deviations[k] rad either way.
     */
    float radius;
    /**
     * An axis is locked if its deviation is below this. The default is 1e-4.
     */
    float lock_threshold;
    /**
     * The default is 1e-4.
     */
    float play;
} qk_joint_model;

/**
 * Options of qk_joint_models_fit.
 */
typedef struct {
    uint32_t size;
    /**
     * An axis is locked if its deviation is below this. The default is 1e-4; noisy hinges need
     * more.
     */
    float lock_threshold;
} qk_joint_fit_options;

/**
 * Rows of vectors to write, outer_stride bytes apart.
 */
typedef struct {
    qk_vec3s_mut row;
    size_t outer_stride;
} qk_vec3_grid_mut;

/**
 * Options of qk_project_to_limits.
 */
typedef struct {
    uint32_t size;
    /**
     * The default is QK_PROJECT_NEAREST.
     */
    qk_projection projection;
    /**
     * The default, 0, is a hard limit. Otherwise a joint that is e radians beyond it is left
     * e * softness / (e + softness) beyond.
     */
    float softness;
} qk_limit_options;

/**
 * Options of qk_eigenpostures_fit. The defaults keep every component.
 */
typedef struct {
    uint32_t size;
    /**
     * The most components to keep. There are three for each joint that takes part.
     */
    uint32_t max_components;
    /**
     * If positive, keep the fewest components whose entry of the error curve is at most this.
     */
    float target_error;
    uint32_t left_out_count;
    /**
     * Joints that take no part, such as a root that turns freely.
     */
    const size_t *left_out;
} qk_eigenposture_fit_options;

/**
 * QK_INTERPOLATION_*: how a track runs from key to key.
 */
typedef uint32_t qk_interpolation;

/**
 * What a track does before its first key and after its last: QK_ENDS_CLAMP or QK_ENDS_LOOP.
 */
typedef uint32_t qk_ends;

/**
 * QK_SPLINE_*: how a cubic runs through rotations.
 */
typedef uint32_t qk_spline_form;

/**
 * How a cubic runs through vectors: QK_SPACE_POSITION or QK_SPACE_SCALE.
 */
typedef uint32_t qk_vector_space;

/**
 * Options of qk_resample and qk_resample_vectors. The views have an entry per key.
 */
typedef struct {
    uint32_t size;
    /**
     * The default is QK_INTERPOLATION_CATMULL_ROM.
     */
    qk_interpolation interpolation;
    /**
     * The default is QK_ENDS_CLAMP.
     */
    qk_ends ends;
    /**
     * For Catmull-Rom and Hermite through rotations. The default is QK_SPLINE_EXACT.
     */
    qk_spline_form form;
    /**
     * For vectors. The default, and what glTF's cubic always uses, is QK_SPACE_POSITION.
     */
    qk_vector_space space;
    /**
     * Must be 0.
     */
    uint32_t reserved;
    /**
     * The velocity on reaching each key, if it differs from that on leaving.
     */
    qk_vec3s arriving_velocities;
    /**
     * The velocity on leaving each key, which Hermite needs, as does glTF's cubic for vectors.
     */
    qk_vec3s leaving_velocities;
    /**
     * The in-tangent of each key, if it differs from the out-tangent.
     */
    qk_quats arriving_tangents;
    /**
     * The out-tangent of each key, which glTF's cubic needs for rotations.
     */
    qk_quats leaving_tangents;
} qk_resample_options;

/**
 * Transforms to write. scales may be omitted.
 */
typedef struct {
    qk_quats_mut rotations;
    qk_vec3s_mut translations;
    qk_vec3s_mut scales;
} qk_transforms_mut;

/**
 * Transforms to read: the joints of one pose, or the root of each character. Each scales, then
 * rotates, then translates. scales may be omitted, for 1.
 */
typedef struct {
    qk_quats rotations;
    qk_vec3s translations;
    qk_vec3s scales;
} qk_transforms;

/**
 * Rows of matrices to write, outer_stride bytes apart.
 */
typedef struct {
    qk_matrices_mut row;
    size_t outer_stride;
} qk_matrix_grid_mut;

/**
 * Poses to write. scales may be omitted.
 */
typedef struct {
    qk_quat_grid_mut rotations;
    qk_vec3_grid_mut translations;
    qk_vec3_grid_mut scales;
} qk_poses_mut;

/**
 * Where each character's limb should go. Zero it, and set size to sizeof.
 */
typedef struct {
    uint32_t size;
    /**
     * Over this last share of its length, from 0 to 1, the limb lags the target and nears full
     * stretch smoothly, so that the knee does not snap straight.
     */
    float softening;
    /**
     * Where the end should be. Out of reach, the limb points there.
     */
    qk_vec3s targets;
    /**
     * The direction, of any length, that the middle joint should point in. If it is omitted, zero
     * or in line with the target, the limb takes the shortest swing and does not roll.
     */
    qk_vec3s poles;
    /**
     * The share of the correction to make, clamped to 0..1. May be omitted, for 1.
     */
    qk_floats weights;
    /**
     * Optional. Receives 1 where the weight is 1 and the end gets to the target, within 1e-5 of
     * the limb's length, and else 0.
     */
    qk_floats_mut reached;
} qk_two_bone_goals;

/**
 * Three joints of a skeleton, and where each character's should go. Zero it, and set size to
 * sizeof.
 */
typedef struct {
    uint32_t size;
    /**
     * Such as hip, knee and ankle. Each is an ancestor of the next; twist joints may lie between.
     */
    uint32_t joints[3];
    /**
     * The axis that the middle joint bends about, in its own frame, such that a positive turn
     * bends it further. Zero takes it from the pose, which cannot tell a straight knee from one
     * bent backwards.
     */
    float hinge[3];
    /**
     * If not 0, turns the end joint back so that it keeps its rotation in model space.
     */
    uint32_t keep_end_rotation;
    /**
     * In model space, or in world space if the call has roots.
     */
    const qk_two_bone_goals *goals;
} qk_limb;

/**
 * How blend layers are averaged. All zero but size is the default.
 */
typedef struct {
    uint32_t size;
    /**
     * Where a joint's weights sum to less than this, the rest pose makes up the difference, so
     * that a layer can fade out smoothly. With 0, a joint takes the rest pose only if the sum is
     * not positive.
     */
    float rest_threshold;
    /**
     * For rotations. NULL is F-lerp, the quickest. The reference of the linear, logarithmic and
     * slime methods is the rest pose unless one is given. Translations and scales take the
     * weighted mean; with slime they are weighted offsets from the rest pose.
     */
    const qk_average_options *average;
} qk_blend_options;

/**
 * Where the characters are, and which joints are wanted. All zero but size is the default.
 */
typedef struct {
    uint32_t size;
    /**
     * If not 0, only subtree and its descendants are written, with the values that all joints
     * would get.
     */
    uint32_t has_subtree;
    size_t subtree;
    /**
     * Optional: a transform per character above its root joints, which makes model space world
     * space. Its translation is added last, and in double if it or the output is.
     */
    qk_transforms roots;
} qk_kinematics_options;

/**
 * Unsigned integers to read, stride bytes apart.
 */
typedef struct {
    const void *value;
    size_t stride;
    /**
     * The size of one: 1, 2, 4 or 8.
     */
    size_t bytes;
} qk_indices;

/**
 * What turns model matrices into skinning matrices. Zero it, and set size to sizeof.
 */
typedef struct {
    uint32_t size;
    /**
     * The entries of the palette, at most the joints.
     */
    uint32_t entry_count;
    /**
     * One per entry. Only the top three rows are read.
     */
    qk_matrices inverse_binds;
    /**
     * The joint of each entry. If omitted, there is an entry for each joint, in order.
     */
    qk_indices joints;
} qk_skin;

/**
 * The options of each stage of qk_animate. Any may be NULL; all zero but size is the default.
 */
typedef struct {
    uint32_t size;
    /**
     * At most QK_MAX_LIMBS.
     */
    uint32_t limb_count;
    /**
     * Two-bone IK to apply in order, after the layers.
     */
    const qk_limb *limbs;
    const qk_blend_options *blend;
    /**
     * Roots, which the limbs' goals are then relative to as well, and a subtree.
     */
    const qk_kinematics_options *kinematics;
    const qk_skin *skin;
} qk_animate_options;

/**
 * What qk_animate writes, each with a row per character. Any may be omitted, but not all, and
 * only the stages that the others need are run. Zero it, then set size to sizeof, and the shape
 * of each output of matrices.
 */
typedef struct {
    uint32_t size;
    /**
     * Of matrices: QK_MAT3X4 or QK_MAT4.
     */
    qk_matrix_shape matrix_shape;
    /**
     * Likewise of skinning.
     */
    qk_matrix_shape skinning_shape;
    /**
     * Poses relative to the parents, after the layers and the limbs.
     */
    qk_poses_mut local;
    /**
     * As qk_local_to_model gives them.
     */
    qk_poses_mut model;
    /**
     * As qk_local_to_matrices gives them.
     */
    qk_matrix_grid_mut matrices;
    /**
     * As qk_skinning_matrices gives them. They need a skin, and do not go with a subtree.
     */
    qk_matrix_grid_mut skinning;
} qk_outputs;

/**
 * QK_LAYER_*: how a layer acts. Blend layers are averaged first; the others then apply in order.
 */
typedef uint32_t qk_layer_mode;

/**
 * A list of clips, and for each character an index into it and a time.
 */
typedef struct {
    /**
     * An entry may be NULL, and an index to it is then out of range.
     */
    const qk_clip *const *clips;
    size_t clip_count;
    /**
     * May be omitted, for clip 0.
     */
    qk_indices indices;
    /**
     * In seconds. They may be a clock in doubles: a loop is unwound before they are narrowed.
     */
    qk_floats times;
} qk_playback;

/**
 * Poses, and how much of them each character and joint takes. Zero it, and set size to sizeof.
 */
typedef struct {
    uint32_t size;
    qk_layer_mode mode;
    /**
     * The clips to sample, if poses is omitted.
     */
    qk_playback playback;
    /**
     * Local poses from elsewhere, with a row per character.
     */
    qk_poses poses;
    /**
     * One per character; may be omitted, for 1. With 0, the layer is not even sampled.
     */
    qk_floats weights;
    /**
     * One per joint, for all characters, which multiplies the weight. May be omitted.
     */
    qk_floats mask;
} qk_layer;

/**
 * QK_ROOT_MOTION_*: the part of the root joint's motion that is taken out of sampled poses, so
 * that a clip plays on the spot, and comes out of qk_root_motion instead.
 */
typedef uint32_t qk_root_motion_kind;

/**
 * How a clip plays.
 */
typedef struct {
    uint32_t size;
    /**
     * The default is QK_ENDS_CLAMP. The last key of a loop is the first of the next lap, so apart from
     * the root's travel it should repeat the first.
     */
    qk_ends ends;
    /**
     * The default is QK_ROOT_MOTION_NONE.
     */
    qk_root_motion_kind root_motion;
    /**
     * The joint that it is taken from, which should have no parent. The default is 0.
     */
    uint32_t root_joint;
    /**
     * For QK_ROOT_MOTION_GROUND. The default is (0, 1, 0).
     */
    float up[3];
    /**
     * From frames: step, linear (the default), Catmull-Rom or glTF cubic.
     */
    qk_interpolation interpolation;
    /**
     * From frames, for glTF cubic: the tangents that arrive at each frame, as rates of the
     * components per second. Omitted scales have tangents of 0.
     */
    qk_poses arriving_tangents;
    /**
     * Likewise those that leave it.
     */
    qk_poses leaving_tangents;
    /**
     * From tracks: the length in seconds. 0, the default, means the time of the last key.
     * With frames it must be 0.
     */
    double duration;
} qk_clip_options;

/**
 * QK_CHANNEL_*: what a track animates.
 */
typedef uint32_t qk_channel;

/**
 * One channel of one joint, with its own key times. It rests before the first key and after the
 * last. Zero it, and set size to sizeof.
 */
typedef struct {
    uint32_t size;
    uint32_t joint;
    qk_channel channel;
    /**
     * Step, linear, Catmull-Rom or glTF cubic. The last has three values per key, as in a glTF
     * file: the tangent that arrives, the value, and the tangent that leaves.
     */
    qk_interpolation interpolation;
    size_t key_count;
    /**
     * Rising, in seconds.
     */
    qk_floats times;
    /**
     * The values of a rotation track.
     */
    qk_quats rotations;
    /**
     * The values of a translation or scale track.
     */
    qk_vec3s vectors;
} qk_track;

/**
 * Rows of matrices to read, outer_stride bytes apart; with 0, every row is the same.
 */
typedef struct {
    qk_matrices row;
    size_t outer_stride;
} qk_matrix_grid;

/**
 * Where to put the rate of each channel, per second and in the parent's frame. Any may be
 * omitted. Zero it, and set size to sizeof.
 */
typedef struct {
    uint32_t size;
    /**
     * In radians.
     */
    qk_vec3_grid_mut angular;
    qk_vec3_grid_mut linear;
    qk_vec3_grid_mut scale;
} qk_velocities;

/**
 * The best that the CPU has, with fused multiply-add.
 */
#define QK_FASTEST 0

/**
 * The quickest of QK_SCALAR, QK_SIMD4 and QK_SIMD8.
 */
#define QK_REPRODUCIBLE 1

#define QK_SCALAR 2

#define QK_SIMD4 3

#define QK_SIMD8 4

/**
 * The rotating object's own axes. Intrinsic Euler angles.
 */
#define QK_FRAME_BODY 0

/**
 * The fixed axes of its parent. Extrinsic Euler angles.
 */
#define QK_FRAME_WORLD 1

#define QK_EULER_XYZ 0

#define QK_EULER_XZY 1

#define QK_EULER_YXZ 2

#define QK_EULER_YZX 3

#define QK_EULER_ZXY 4

#define QK_EULER_ZYX 5

#define QK_EULER_XYX 6

#define QK_EULER_XZX 7

#define QK_EULER_YXY 8

#define QK_EULER_YZY 9

#define QK_EULER_ZXZ 10

#define QK_EULER_ZYZ 11

/**
 * Kapoulkine's quintic: within 0.045 degrees of slerp.
 */
#define QK_CORRECTION_KAPOULKINE 0

/**
 * Blow's fitted cubic: within 1.06 degrees, and 0.061 for inputs up to 90 apart.
 */
#define QK_CORRECTION_BLOW 1

/**
 * His mirrored constants: within 2.45 degrees, and 0.040 for inputs up to 90 apart.
 */
#define QK_CORRECTION_BLOW_MIRRORED 2

/**
 * The constants with the smallest worst error: within 0.451 degrees.
 */
#define QK_CORRECTION_BLOW_MINIMAX 3

#define QK_MAT3 0

/**
 * An affine transform, with the translation as its last column.
 */
#define QK_MAT3X4 1

#define QK_MAT4 2

/**
 * M-lerp, as qk_mean. Order and signs do not matter.
 */
#define QK_AVERAGE_EIGENVECTOR 0

/**
 * The normalised sum. The signs of the inputs must already agree.
 */
#define QK_AVERAGE_NLERP 1

/**
 * N-lerp of the inputs flipped to w >= 0.
 */
#define QK_AVERAGE_NLERP_POSITIVE 2

/**
 * Each input is flipped towards the running sum. Order matters.
 */
#define QK_AVERAGE_FLERP 3

/**
 * N-lerp of the inputs flipped towards the reference.
 */
#define QK_AVERAGE_LINEAR 4

/**
 * The mean of the logarithms about the reference.
 */
#define QK_AVERAGE_LOGARITHMIC 5

/**
 * The same with free weights: all zero gives the reference, and larger ones extrapolate.
 */
#define QK_AVERAGE_SLIME 6

/**
 * The geodesic mean, by iteration from the reference, or without one from the eigenvector mean.
 */
#define QK_AVERAGE_SASQUATCH 7

/**
 * C-lerp: the circular means of yaw, pitch and roll. It fails near a pitch of 90 degrees.
 */
#define QK_AVERAGE_CIRCULAR 8

/**
 * SC-lerp: C-lerp with each angle pulled towards 0.
 */
#define QK_AVERAGE_SMOOTHED_CIRCULAR 9

/**
 * The velocity is the true angular velocity, and is continuous at the keys.
 */
#define QK_SPLINE_EXACT 0

/**
 * Holden's cheaper form. The curve has corners at keys, and the velocity is not quite its own.
 */
#define QK_SPLINE_HOLDEN 1

/**
 * A cubic in the four components, normalised, with its true angular velocity.
 */
#define QK_SPLINE_RAW 2

/**
 * As they are.
 */
#define QK_SPACE_POSITION 0

/**
 * Through the logarithm of each axis, which must be positive. Velocities are its rates.
 */
#define QK_SPACE_SCALE 1

/**
 * Each key holds until the next.
 */
#define QK_INTERPOLATION_STEP 0

/**
 * At a steady rate, the short way.
 */
#define QK_INTERPOLATION_LINEAR 1

/**
 * A cubic whose velocity at each key is estimated from the keys on either side.
 */
#define QK_INTERPOLATION_CATMULL_ROM 2

/**
 * A cubic with given velocities at the keys.
 */
#define QK_INTERPOLATION_HERMITE 3

/**
 * Shoemake's slerp of slerps. For rotations only, and it gives no velocity.
 */
#define QK_INTERPOLATION_SQUAD 4

/**
 * glTF's CUBICSPLINE, with given tangents. No key's sign is changed.
 */
#define QK_INTERPOLATION_GLTF_CUBIC 5

/**
 * It rests at the nearer end.
 */
#define QK_ENDS_CLAMP 0

/**
 * It repeats. The last key is the first key of the next lap, so it should equal the first.
 */
#define QK_ENDS_LOOP 1

/**
 * A sum of logarithms about each joint's mean, by far the quickest. The weights are free, and fade
 * to 0 away from the examples, which leaves the mean pose. It does not suit a root.
 */
#define QK_BLEND_SPACE_SLIME 0

/**
 * The geodesic mean, with weights that sum to 1, some of them negative. Away from the examples,
 * the nearest one gradually takes all the weight.
 */
#define QK_BLEND_SPACE_SASQUATCH 1

/**
 * The same with negative weights set to 0 and the rest scaled to sum to 1, for blending clips.
 */
#define QK_BLEND_SPACE_CLAMPED_SASQUATCH 2

/**
 * The limb swings as a whole, and then bends.
 */
#define QK_SWEEP_BASE_TO_TIP 0

/**
 * The limb curls from its end.
 */
#define QK_SWEEP_TIP_TO_BASE 1

/**
 * To the nearest point in the tangent space, so that a joint slides along its limit.
 */
#define QK_PROJECT_NEAREST 0

/**
 * Straight towards the mean. It is quicker, but on a thin limit it can move far too much.
 */
#define QK_PROJECT_RADIAL 1

#define QK_ROOT_MOTION_NONE 0

/**
 * All of its rotation and translation.
 */
#define QK_ROOT_MOTION_FULL 1

/**
 * Its travel over the ground and its turning about the up axis. Height and lean stay.
 */
#define QK_ROOT_MOTION_GROUND 2

#define QK_CHANNEL_ROTATION 0

#define QK_CHANNEL_TRANSLATION 1

#define QK_CHANNEL_SCALE 2

/**
 * One term of a weighted average. Only the ratios of the weights matter.
 */
#define QK_LAYER_BLEND 0

/**
 * Moves the pose towards the layer's by the weight, which is clamped to 0..1.
 */
#define QK_LAYER_OVERRIDE 1

/**
 * Adds a difference from qk_make_additive with QK_FRAME_BODY, scaled by any weight:
 * pose * difference.
 */
#define QK_LAYER_ADDITIVE_BODY 2

/**
 * The same with QK_FRAME_WORLD, which here is the parent's frame: difference * pose.
 */
#define QK_LAYER_ADDITIVE_WORLD 3

#define QK_OK 0

#define QK_ERROR_NULL_POINTER 1

#define QK_ERROR_MISALIGNED 2

#define QK_ERROR_ZERO_LANES 3

#define QK_ERROR_UNKNOWN_ELEMENT 4

#define QK_ERROR_UNKNOWN_BACKEND 5

#define QK_ERROR_UNKNOWN_CHOICE 6

#define QK_ERROR_SIZE_OVERFLOW 7

#define QK_ERROR_LENGTH_MISMATCH 8

#define QK_ERROR_OVERLAPPING_OUTPUT 9

#define QK_ERROR_INSIDE_BLOCK 10

#define QK_ERROR_LAYOUT_MISMATCH 11

#define QK_ERROR_INDEX_OUT_OF_RANGE 12

#define QK_ERROR_STRUCT_SIZE 13

#define QK_ERROR_INVALID_OPTION 14

#define QK_ERROR_EMPTY 15

#define QK_ERROR_NON_FINITE 16

#define QK_ERROR_WEIGHT_SUM_NOT_POSITIVE 17

#define QK_ERROR_OUT_OF_MEMORY 18

#define QK_ERROR_INTERNAL 19

#define QK_ERROR_VERSION_MISMATCH 20

#define QK_ERROR_UNSORTED_TIMES 21

#define QK_ERROR_REPEATED_TIME 22

#define QK_ERROR_NON_FINITE_TIME 23

#define QK_ERROR_PARENT_OUT_OF_RANGE 24

#define QK_ERROR_PARENT_AFTER_CHILD 25

#define QK_ERROR_PARENT_CYCLE 26

#define QK_ERROR_TOO_MANY_JOINTS 27

#define QK_ERROR_JOINT_COUNT_MISMATCH 28

#define QK_ERROR_CLIP_OUT_OF_RANGE 29

#define QK_ERROR_SCRATCH_TOO_SMALL 30

#define QK_ERROR_NOT_A_CHAIN 31

#define QK_ERROR_TOO_FEW_SAMPLES 32

#define QK_ERROR_TOO_LARGE 33

#define QK_ERROR_INVALID_PARAMETERS 34

#define QK_ERROR_NOT_POSITIVE 35

#define QK_ERROR_FEATURE_DISABLED 36

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The product a*b, which rotates by b and then by a. Any lengths; within 5e-7 rad.
 */
qk_status qk_mul(qk_backend backend, size_t count, qk_quats_mut out, qk_quats a, qk_quats b);

/**
 * The product conj(a)*b: b as seen from a. Any lengths; within 5e-7 rad.
 */
qk_status qk_conjugate_mul(qk_backend backend,
                           size_t count,
                           qk_quats_mut out,
                           qk_quats a,
                           qk_quats b);

/**
 * The product a*conj(b): the turn that takes b to a. Any lengths; within 5e-7 rad.
 */
qk_status qk_mul_conjugate(qk_backend backend,
                           size_t count,
                           qk_quats_mut out,
                           qk_quats a,
                           qk_quats b);

/**
 * Negates x, y and z, which inverts a unit quaternion. Exact.
 */
qk_status qk_conjugate(qk_backend backend, size_t count, qk_quats_mut out, qk_quats q);

/**
 * The inverse, for any length whose reciprocal is a normal float; within 3e-7 relative. Zero gives
 * the identity.
 */
qk_status qk_inverse(qk_backend backend, size_t count, qk_quats_mut out, qk_quats q);

/**
 * The four-component dot product, within 2e-7*|a||b|.
 */
qk_status qk_dot(qk_backend backend, size_t count, qk_floats_mut out, qk_quats a, qk_quats b);

/**
 * Scales to unit length, within 2.5e-7, from any finite length. Zero gives the identity.
 */
qk_status qk_normalize(qk_backend backend, size_t count, qk_quats_mut out, qk_quats q);

/**
 * Blow's one-step normaliser, for undoing drift. The length is within 4e-5 of 1 if the squared
 * length was within 0.01, and within 4e-3 if it was within 0.1.
 */
qk_status qk_normalize_near_unit(qk_backend backend, size_t count, qk_quats_mut out, qk_quats q);

/**
 * Blow's refined normaliser, for squared lengths from 1/2 to 1, as after a lerp.
 *
 * The length is within 5e-4 of 1, even for unit input. That is too loose for the error bounds of
 * other calls, and outside the domain it is far worse.
 */
qk_status qk_normalize_blow(qk_backend backend, size_t count, qk_quats_mut out, qk_quats q);

/**
 * Rotates v by q, within 6e-7*|v| plus 4*|v| times the error in the length of q.
 */
qk_status qk_rotate(qk_backend backend, size_t count, qk_vec3s_mut out, qk_quats q, qk_vec3s v);

/**
 * Negates q where w < 0, which keeps the rotation. Exact.
 */
qk_status qk_make_positive(qk_backend backend, size_t count, qk_quats_mut out, qk_quats q);

/**
 * Negates q where its dot product with reference is below 0. Exact.
 */
qk_status qk_align(qk_backend backend,
                   size_t count,
                   qk_quats_mut out,
                   qk_quats q,
                   qk_quats reference);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_average_options_init(qk_average_options *options, uint32_t size);

/**
 * The weighted average of one set, by any method. weights may be omitted, and info NULL.
 *
 * It is an error if the set is empty, holds anything that is not finite, or (slime aside) has
 * weights whose sum is not positive.
 */
qk_status qk_average(qk_backend backend,
                     size_t count,
                     float out_xyzw[4],
                     qk_quats q,
                     qk_floats weights,
                     const qk_average_options *options,
                     qk_average_info *info);

/**
 * Blends pose_count poses, the rows of both grids, into one: the qk_average of each joint.
 *
 * doubt (see qk_average_info) and weights may be omitted; qk_float_grid_per_row gives a weight
 * per pose. A joint whose set qk_average would refuse gets NaN, and the others are unaffected.
 */
qk_status qk_average_poses(qk_backend backend,
                           size_t pose_count,
                           size_t joint_count,
                           qk_quats_mut out,
                           qk_floats_mut doubt,
                           qk_quat_grid poses,
                           qk_float_grid weights,
                           const qk_average_options *options);

/**
 * Slime of poses that do not change, from their logarithms about the reference as
 * qk_log_between(reference, pose) gives them.
 */
qk_status qk_slime_poses_from_logs(qk_backend backend,
                                   size_t pose_count,
                                   size_t joint_count,
                                   qk_quats_mut out,
                                   qk_vec3_grid logs,
                                   qk_float_grid weights,
                                   qk_quats reference);

/**
 * The circular mean of plain angles, in -pi..pi, with the errors of qk_mean. A smoothing of 0 is
 * C-lerp; other values, from -1 to 1, are SC-lerp. weights may be omitted, and info NULL.
 */
qk_status qk_average_angle(qk_backend backend,
                           size_t count,
                           float *out_angle,
                           qk_floats angles,
                           qk_floats weights,
                           float smoothing,
                           qk_average_info *info);

/**
 * The qk_average_angle of each joint over pose_count rows. doubt and weights may be omitted.
 */
qk_status qk_average_angle_poses(qk_backend backend,
                                 size_t pose_count,
                                 size_t joint_count,
                                 qk_floats_mut out,
                                 qk_floats_mut doubt,
                                 qk_float_grid angles,
                                 qk_float_grid weights,
                                 float smoothing);

/**
 * Flips each rotation onto the hemisphere of the set's qk_mean, which it also gives, with the
 * same errors. weights may be omitted, and info NULL.
 */
qk_status qk_hemispherize(qk_backend backend,
                          size_t count,
                          qk_quats_mut out,
                          float mean_xyzw[4],
                          qk_quats q,
                          qk_floats weights,
                          qk_mean_info *info);

/**
 * Flips each key of a track towards the one before. The first key keeps its sign, and a key that
 * is zero or not finite is passed over.
 */
qk_status qk_unroll(qk_backend backend, size_t count, qk_quats_mut out, qk_quats track);

/**
 * qk_unroll for each joint of a clip, whose rows are its frames.
 */
qk_status qk_unroll_poses(qk_backend backend,
                          size_t pose_count,
                          size_t joint_count,
                          qk_quat_grid_mut out,
                          qk_quat_grid poses);

/**
 * The 3x3 matrix that rotates column vectors as q does. Each entry is within 3e-7, plus 4 times
 * the error in the length of q.
 */
qk_status qk_to_matrix(qk_backend backend, size_t count, qk_matrices_mut out, qk_quats q);

/**
 * The rotation of a 3x3 rotation matrix, with w >= 0; within 6e-7 rad, half turns included.
 *
 * Any other finite matrix gives some unit quaternion, so divide out scale first.
 */
qk_status qk_from_matrix(qk_backend backend, size_t count, qk_quats_mut out, qk_matrices m);

/**
 * The rotation of three Euler angles, listed as order lists their axes: intrinsic in the body
 * frame, extrinsic in the world frame. Within 1e-6 rad for angles up to 100.
 */
qk_status qk_from_euler(qk_backend backend,
                        size_t count,
                        qk_quats_mut out,
                        qk_vec3s angles,
                        qk_euler_order order,
                        qk_frame frame);

/**
 * The inverse of qk_from_euler, for any length of q. The angles rebuild it within 1e-6 rad, at
 * gimbal lock too, where the third is 0.
 *
 * The first and third are in -pi..pi. The second is in -pi/2..pi/2, or in 0..pi if the order
 * repeats its first axis.
 */
qk_status qk_to_euler(qk_backend backend,
                      size_t count,
                      qk_vec3s_mut angles,
                      qk_quats q,
                      qk_euler_order order,
                      qk_frame frame);

/**
 * Copies quaternions between any two layouts. Exact, unless it goes from double to float.
 */
qk_status qk_copy_quats(qk_backend backend, size_t count, qk_quats_mut out, qk_quats input);

/**
 * Copies vectors between any two layouts. Exact, unless it goes from double to float.
 */
qk_status qk_copy_vec3s(qk_backend backend, size_t count, qk_vec3s_mut out, qk_vec3s input);

/**
 * Copies numbers between any two layouts. Exact, unless it goes from double to float.
 */
qk_status qk_copy_floats(qk_backend backend, size_t count, qk_floats_mut out, qk_floats input);

/**
 * Copies matrices of one shape between any two layouts. Exact, unless it goes from double to
 * float.
 */
qk_status qk_copy_matrices(qk_backend backend,
                           size_t count,
                           qk_matrices_mut out,
                           qk_matrices input,
                           qk_matrix_shape shape);

/**
 * sin(x)/x, and 1 at 0. Within 2.5e-7 for every finite x.
 */
qk_status qk_sinc(qk_backend backend, size_t count, qk_floats_mut out, qk_floats x);

/**
 * The rotation by twice the length of half_angle about its direction.
 *
 * Within 5e-7 rad up to a length of pi/2, and within 6e-7 times the length beyond, where it is
 * slower. Every finite vector gives a unit quaternion.
 */
qk_status qk_exp(qk_backend backend, size_t count, qk_quats_mut out, qk_vec3s half_angle);

/**
 * The half-angle vector of q, up to pi long; the inverse of qk_exp. Within 5e-7 relative.
 *
 * It keeps the sign of q and ignores its length. log(-1) is (pi, 0, 0) and log(0) is zero.
 */
qk_status qk_log(qk_backend backend, size_t count, qk_vec3s_mut out, qk_quats q);

/**
 * The half-angle vector of the short way from a to b, in the frame of a: the logarithm of
 * conj(a)*b flipped to w >= 0. Within 6e-7.
 */
qk_status qk_log_between(qk_backend backend,
                         size_t count,
                         qk_vec3s_mut out,
                         qk_quats a,
                         qk_quats b);

/**
 * The rotation of q with its angle, taken the short way, multiplied by exponent. Within 1e-6*(1 +
 * |exponent|) rad. The length of q is ignored.
 */
qk_status qk_pow(qk_backend backend,
                 size_t count,
                 qk_quats_mut out,
                 qk_quats q,
                 qk_floats exponent);

/**
 * The rotation by the length of v about its direction. This is qk_exp of half of v, with the same
 * bounds.
 */
qk_status qk_from_rotation_vector(qk_backend backend, size_t count, qk_quats_mut out, qk_vec3s v);

/**
 * The axis times the angle of q, taken the short way, so up to pi long. Within 5e-7 relative. The
 * length of q is ignored.
 */
qk_status qk_to_rotation_vector(qk_backend backend, size_t count, qk_vec3s_mut out, qk_quats q);

/**
 * The steady angular velocity, in radians per unit of time, that takes a the short way to b in
 * duration. A duration of 0 gives zero.
 *
 * Within 1e-6 relative, however small the turn, if the lengths are equal.
 */
qk_status qk_angular_velocity(qk_backend backend,
                              size_t count,
                              qk_vec3s_mut out,
                              qk_quats a,
                              qk_quats b,
                              qk_floats duration,
                              qk_frame frame);

/**
 * Turns q at a steady angular velocity for duration, and normalises it so that repeated steps do
 * not drift. Within 1e-6 rad for steps up to a half turn.
 */
qk_status qk_integrate(qk_backend backend,
                       size_t count,
                       qk_quats_mut out,
                       qk_quats q,
                       qk_vec3s velocity,
                       qk_floats duration,
                       qk_frame frame);

/**
 * The first-order form of qk_integrate. For a step of angle x it turns by 2*atan(x/2), within 1e-6
 * rad, which is about x*x*x/12 too little.
 */
qk_status qk_integrate_cheap(qk_backend backend,
                             size_t count,
                             qk_quats_mut out,
                             qk_quats q,
                             qk_vec3s velocity,
                             qk_floats duration,
                             qk_frame frame);

/**
 * The angle of the rotation from a to b, in 0..pi: the geodesic distance. Within 8e-7 rad, and
 * within 1e-6 relative down to 1e-9 rad if the lengths are equal.
 */
qk_status qk_angle_between(qk_backend backend,
                           size_t count,
                           qk_floats_mut out,
                           qk_quats a,
                           qk_quats b);

/**
 * The Frobenius distance between the two rotation matrices, which is the root of 8 times
 * qk_sine_distance. Within 1e-6.
 */
qk_status qk_chordal_distance(qk_backend backend,
                              size_t count,
                              qk_floats_mut out,
                              qk_quats a,
                              qk_quats b);

/**
 * The sine of half the angle from a to b, in 0..1; within 3e-7. The eigenvector mean minimises the
 * sum of its squares.
 */
qk_status qk_sine_distance(qk_backend backend,
                           size_t count,
                           qk_floats_mut out,
                           qk_quats a,
                           qk_quats b);

/**
 * The shortest rotation that turns the direction of from to that of to, missing by at most 1e-6
 * rad. Any finite lengths.
 *
 * A zero vector gives the identity, and opposite ones give a half turn about some perpendicular
 * axis.
 */
qk_status qk_rotation_between(qk_backend backend,
                              size_t count,
                              qk_quats_mut out,
                              qk_vec3s from,
                              qk_vec3s to);

/**
 * Turns a the short way towards b by at most max_angle, within 1e-6 rad. Once b is in reach, the
 * result is b exactly.
 *
 * A negative angle turns away, until b is a half turn off; if a is b there is no way to go, and it
 * stays.
 */
qk_status qk_rotate_towards(qk_backend backend,
                            size_t count,
                            qk_quats_mut out,
                            qk_quats a,
                            qk_quats b,
                            qk_floats max_angle);

/**
 * Splits q into a twist about axis, with w >= 0, and then a swing about a perpendicular axis. The
 * product swing*twist is q within 1e-6 rad.
 *
 * The axis has any length. If it is zero, or if the swing is a half turn and so any twist would
 * do, the twist is the identity.
 */
qk_status qk_swing_twist(qk_backend backend,
                         size_t count,
                         qk_quats_mut swing,
                         qk_quats_mut twist,
                         qk_quats q,
                         qk_vec3s axis);

/**
 * Moves from a to b the short way at a steady speed. b is negated only if a*b < 0; where |a*b| <
 * 2.5e-7, either arc is right.
 *
 * Within 5e-7 rad for t in 0..1, equal inputs included. Beyond that it extrapolates, more slowly,
 * within 5e-6 rad for t in -2..3.
 */
qk_status qk_slerp(qk_backend backend,
                   size_t count,
                   qk_quats_mut out,
                   qk_quats a,
                   qk_quats b,
                   qk_floats t);

/**
 * The normalised lerp from a to b, the short way, within 5e-7 rad for t in 0..1. Other t
 * extrapolates along the chord.
 *
 * It follows the arc of qk_slerp at an uneven speed: it strays 0.033 degrees for inputs 30 degrees
 * apart, and 8.15 degrees for a half turn.
 */
qk_status qk_nlerp(qk_backend backend,
                   size_t count,
                   qk_quats_mut out,
                   qk_quats a,
                   qk_quats b,
                   qk_floats t);

/**
 * qk_nlerp with qk_normalize_blow, and t clamped to 0..1.
 *
 * The rotation is within 5e-7 rad, but the length only within 5e-4 of 1, which is too loose for
 * the error bounds of other calls.
 */
qk_status qk_nlerp_blow(qk_backend backend,
                        size_t count,
                        qk_quats_mut out,
                        qk_quats a,
                        qk_quats b,
                        qk_floats t);

/**
 * qk_nlerp with t clamped to 0..1 and warped to even out the speed. Within 1e-6 rad of that
 * formula; the correction says how close it is to slerp.
 */
qk_status qk_nlerp_corrected(qk_backend backend,
                             size_t count,
                             qk_quats_mut out,
                             qk_quats a,
                             qk_quats b,
                             qk_floats t,
                             qk_speed_correction correction);

/**
 * The weighted eigenvector mean of one set, with w >= 0. Order and signs do not matter, and
 * half-turn means and negative weights are right. Within 2e-6 rad for clustered rotations.
 *
 * weights may be omitted, and info NULL. It is an error if the set is empty, holds anything that
 * is not finite, or has weights whose sum is not positive.
 */
qk_status qk_mean(qk_backend backend,
                  size_t count,
                  float out_xyzw[4],
                  qk_quats q,
                  qk_floats weights,
                  qk_mean_info *info);

/**
 * Adds rotations to an accumulator, which stays accurate beyond 1e8 of them. weights may be
 * omitted. Data that is not finite is an error.
 */
qk_status qk_accumulate(qk_backend backend,
                        size_t count,
                        qk_mean_accumulator *accumulator,
                        qk_quats q,
                        qk_floats weights);

/**
 * Adds what other has gathered. Identical bits need the same partition and order.
 */
qk_status qk_mean_accumulator_merge(qk_mean_accumulator *accumulator,
                                    const qk_mean_accumulator *other);

/**
 * The qk_mean of all that an accumulator has gathered, with the same errors.
 */
qk_status qk_accumulated_mean(qk_backend backend,
                              float out_xyzw[4],
                              const qk_mean_accumulator *accumulator,
                              qk_mean_info *info);

/**
 * The qk_mean of each joint over pose_count poses, which are the rows of both grids.
 *
 * doubt (see qk_mean_info) and weights may be omitted. A joint whose set qk_mean would refuse
 * gets NaN, and the others are unaffected.
 */
qk_status qk_mean_poses(qk_backend backend,
                        size_t pose_count,
                        size_t joint_count,
                        qk_quats_mut out,
                        qk_floats_mut doubt,
                        qk_quat_grid poses,
                        qk_float_grid weights);

/**
 * sums + weight * q * q^T, on 4x4 matrices: one running sum per element, for qk_eigenvector.
 *
 * Only the upper triangle of sums is read, and out may be the same memory. weights may be
 * omitted. The sums are floats, so beyond some thousands of terms use qk_accumulate.
 */
qk_status qk_add_outer_product(qk_backend backend,
                               size_t count,
                               qk_matrices_mut out,
                               qk_matrices sums,
                               qk_quats q,
                               qk_floats weights);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_squaring_options_init(qk_squaring_options *options, uint32_t size);

/**
 * The unit eigenvector, with w >= 0, of the largest eigenvalue of each symmetric 4x4 matrix, by
 * repeated squaring. Only the upper triangle is read, and eigenvalues may be negative.
 *
 * doubt (see qk_mean_info) may be omitted.
 */
qk_status qk_eigenvector(qk_backend backend,
                         size_t count,
                         qk_quats_mut out,
                         qk_floats_mut doubt,
                         qk_matrices matrices,
                         const qk_squaring_options *options);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_power_options_init(qk_power_options *options, uint32_t size);

/**
 * The same eigenvector by classic power iteration from start, such as last frame's answer.
 *
 * residual, which may be omitted, is the length of the last step: above the tolerance, the cap
 * ended the search. A start that settles on a lesser eigenvector is noticed and corrected.
 */
qk_status qk_power_iteration(qk_backend backend,
                             size_t count,
                             qk_quats_mut out,
                             qk_floats_mut residual,
                             qk_matrices matrices,
                             qk_quats start,
                             const qk_power_options *options);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_blend_space_fit_options_init(qk_blend_space_fit_options *options, uint32_t size);

/**
 * Fits a blend space to examples: a row of inputs and a row of poses for each.
 *
 * Without smoothing, each example comes back within 1e-4 rad; examples that crowd together get
 * narrower Gaussians to that end. Inputs closer than 1e-5 of their whole extent are duplicates,
 * which share one weight equally. error, which may be NULL, names the first example that is not
 * finite, has an input beyond 1e15, or has a zero rotation in its pose.
 */
qk_status qk_blend_space_fit(size_t example_count,
                             size_t joint_count,
                             qk_blend_space **out,
                             qk_blend_space_inputs inputs,
                             qk_quat_grid poses,
                             const qk_blend_space_fit_options *options,
                             qk_error_info *error);

/**
 * Rebuilds a model bit for bit from qk_blend_space_parameters, with checks. error may be NULL.
 */
qk_status qk_blend_space_from_parameters(size_t count,
                                         qk_blend_space **out,
                                         const float *parameters,
                                         qk_error_info *error);

/**
 * The floats that describe the model, which last as long as the handle. Later versions read them
 * too. For E examples, J joints, N numbers and R rotations, with tables row after row:
 *     6             2, 1, E, J, N, R
 *     (N + 9R) x E  the inputs: the numbers, then each rotation's matrix / sqrt(2), by columns
 *     E             the width of each example's Gaussian
 *     E x E         what each Gaussian adds to the weight of each example
 *     J x 4         the mean pose
 *     E x J x 4     the examples' poses
 *     E x J x 3     what each Gaussian adds to each joint's logarithm about its mean
 */
qk_status qk_blend_space_parameters(const float **out,
                                    size_t *out_count,
                                    const qk_blend_space *space);

/**
 * Frees a handle. NULL is allowed.
 */
void qk_blend_space_destroy(qk_blend_space *space);

/**
 * The number of examples, duplicates included; 0 for NULL.
 */
size_t qk_blend_space_example_count(const qk_blend_space *space);

/**
 * The number of joints in a pose; 0 for NULL.
 */
size_t qk_blend_space_joint_count(const qk_blend_space *space);

/**
 * The numbers among the inputs; 0 for NULL.
 */
size_t qk_blend_space_number_count(const qk_blend_space *space);

/**
 * The rotations among the inputs; 0 for NULL.
 */
size_t qk_blend_space_rotation_count(const qk_blend_space *space);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_blend_space_options_init(qk_blend_space_options *options, uint32_t size);

/**
 * The pose for each query. A query that is not finite gives a row of NaN.
 *
 * residual, which may be omitted, is for each query the largest of sasquatch's last steps: above
 * the tolerance, the cap ended it. Slime gives 0.
 */
qk_status qk_blend_space_poses(qk_backend backend,
                               size_t query_count,
                               size_t joint_count,
                               qk_quat_grid_mut out,
                               qk_floats_mut residual,
                               const qk_blend_space *space,
                               qk_blend_space_inputs queries,
                               const qk_blend_space_options *options);

/**
 * The weight of each example for each query: out has a row for each query and a column for each
 * example.
 */
qk_status qk_blend_space_weights(qk_backend backend,
                                 size_t query_count,
                                 size_t example_count,
                                 qk_float_grid_mut out,
                                 const qk_blend_space *space,
                                 qk_blend_space_inputs queries,
                                 const qk_blend_space_options *options);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_chain_build_options_init(qk_chain_build_options *options, uint32_t size);

/**
 * Builds the chain from base down to tip, both included. options may be NULL. error, which may be
 * NULL, names a joint that the skeleton does not have.
 */
qk_status qk_chain_create(qk_chain **out,
                          const qk_skeleton *skeleton,
                          size_t base,
                          size_t tip,
                          const qk_chain_build_options *options,
                          qk_error_info *error);

/**
 * Frees a handle. NULL is allowed.
 */
void qk_chain_destroy(qk_chain *chain);

/**
 * The joints, from the base to the tip. They last as long as the handle.
 */
qk_status qk_chain_joints(const size_t **out, size_t *out_count, const qk_chain *chain);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_chain_options_init(qk_chain_options *options, uint32_t size);

/**
 * Turns the joints of a chain until its effector is at each character's goal, which is in model
 * space.
 *
 * poses are relative to the parents, with a column for each joint of the skeleton. out has the
 * same shape, and may be their rotations; only the chain's columns are written. With
 * goal_orientations, the tip alone turns to them, as far as its limit allows, and the other joints
 * see to the position.
 *
 * The result is the closest pose found, and is within the limits if there are any. residual is its
 * distance from the goal, and angle_residual the tip's angle from its goal orientation. Those two
 * and goal_orientations may be omitted. A character whose goal, chain or its ancestors are not
 * finite gets NaN.
 */
qk_status qk_solve_chain(qk_backend backend,
                         size_t character_count,
                         size_t joint_count,
                         qk_quat_grid_mut out,
                         qk_floats_mut residual,
                         qk_floats_mut angle_residual,
                         const qk_chain *chain,
                         qk_poses poses,
                         qk_vec3s goals,
                         qk_quats goal_orientations,
                         const qk_chain_options *options);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_expressive_options_init(qk_expressive_options *options, uint32_t size);

/**
 * qk_solve_chain in the style of some recorded motion: it starts from the pose that a blend space
 * gives for the goal, solves within the limits, and then in each round pulls the chain towards the
 * eigenpostures and solves again. A round that loses the goal is undone.
 */
qk_status qk_solve_expressive(qk_backend backend,
                              size_t character_count,
                              size_t joint_count,
                              qk_quat_grid_mut out,
                              qk_floats_mut residual,
                              qk_floats_mut angle_residual,
                              const qk_chain *chain,
                              qk_poses poses,
                              qk_vec3s goals,
                              qk_quats goal_orientations,
                              const qk_chain_options *options,
                              const qk_expressive_options *expressive);

/**
 * Where the effector of each pose is, from the chain's base and along the axes of the base's
 * parent. These are the inputs to fit the blend space of qk_solve_expressive to.
 */
qk_status qk_chain_effectors(qk_backend backend,
                             size_t pose_count,
                             size_t joint_count,
                             qk_vec3s_mut out,
                             const qk_chain *chain,
                             qk_poses poses);

/**
 * Sets a model with no limit; size is sizeof *model.
 */
qk_status qk_joint_model_init(qk_joint_model *model, uint32_t size);

/**
 * Makes model, whose size is set, a joint that turns from rest by low to high radians about axis,
 * which is in its own frame.
 */
qk_status qk_joint_model_hinge(qk_joint_model *model,
                               const float rest_xyzw[4],
                               const float axis_xyz[3],
                               float low,
                               float high);

/**
 * The number of free axes: 0 for a fixed joint and 1 for a hinge. out_hinge_xyz, which may be
 * NULL, gets the unit axis of a hinge in the joint's own frame, and zeros for any other joint.
 */
qk_status qk_joint_model_degrees_of_freedom(uint32_t *out,
                                            float *out_hinge_xyz,
                                            const qk_joint_model *model);

/**
 * Builds the models of a skeleton from an array of them, which all have the same size. error,
 * which may be NULL, names a joint that is not finite or out of range.
 */
qk_status qk_joint_models_create(size_t joint_count,
                                 qk_joint_models **out,
                                 const qk_joint_model *joints,
                                 qk_error_info *error);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_joint_fit_options_init(qk_joint_fit_options *options, uint32_t size);

/**
 * Fits a model to each joint of two frames or more, in time linear in the frames. Each radius and
 * play is the least that holds every frame.
 *
 * error, which may be NULL, names the first frame with a rotation that is not finite, or is zero.
 * Like every fit, this is QK_ERROR_FEATURE_DISABLED in a library built without the fit feature.
 */
qk_status qk_joint_models_fit(size_t frame_count,
                              size_t joint_count,
                              qk_joint_models **out,
                              qk_quat_grid poses,
                              const qk_joint_fit_options *options,
                              qk_error_info *error);

/**
 * Rebuilds a model bit for bit from qk_joint_models_parameters, with checks. error may be NULL.
 */
qk_status qk_joint_models_from_parameters(size_t count,
                                          qk_joint_models **out,
                                          const float *parameters,
                                          qk_error_info *error);

/**
 * The floats that describe the model, which last as long as the handle. Later versions read them
 * too. They are 1, 1, the number of joints, and then for each joint the 14 floats of
 * qk_joint_model.
 */
qk_status qk_joint_models_parameters(const float **out,
                                     size_t *out_count,
                                     const qk_joint_models *models);

/**
 * Frees a handle. NULL is allowed.
 */
void qk_joint_models_destroy(qk_joint_models *models);

/**
 * The number of joints; 0 for NULL.
 */
size_t qk_joint_models_joint_count(const qk_joint_models *models);

/**
 * The model of one joint. Set size in out before the call.
 */
qk_status qk_joint_models_joint(qk_joint_model *out, const qk_joint_models *models, size_t joint);

/**
 * The scaled tangent of each rotation (see qk_joint_model). In this call and those that follow, a
 * grid has a row for each pose and a column for each joint of the models.
 */
qk_status qk_to_scaled_tangents(qk_backend backend,
                                size_t pose_count,
                                size_t joint_count,
                                qk_vec3_grid_mut out,
                                const qk_joint_models *models,
                                qk_quat_grid poses);

/**
 * The inverse of qk_to_scaled_tangents.
 */
qk_status qk_from_scaled_tangents(qk_backend backend,
                                  size_t pose_count,
                                  size_t joint_count,
                                  qk_quat_grid_mut out,
                                  const qk_joint_models *models,
                                  qk_vec3_grid tangents);

/**
 * The Mahalanobis distance of each rotation from its joint's mean: the length of its scaled
 * tangent.
 */
qk_status qk_mahalanobis_distance(qk_backend backend,
                                  size_t pose_count,
                                  size_t joint_count,
                                  qk_float_grid_mut out,
                                  const qk_joint_models *models,
                                  qk_quat_grid poses);

/**
 * The distance between the scaled tangents of a and b.
 */
qk_status qk_mahalanobis_between(qk_backend backend,
                                 size_t pose_count,
                                 size_t joint_count,
                                 qk_float_grid_mut out,
                                 const qk_joint_models *models,
                                 qk_quat_grid a,
                                 qk_quat_grid b);

/**
 * The density of each rotation relative to that of the mean: exp(-d * d / 2) at the Mahalanobis
 * distance d, and 0 outside the limit.
 */
qk_status qk_joint_density(qk_backend backend,
                           size_t pose_count,
                           size_t joint_count,
                           qk_float_grid_mut out,
                           const qk_joint_models *models,
                           qk_quat_grid poses);

/**
 * 1 for each rotation that is within its limit, and 0 for one that is not or is not finite. The
 * test forgives 4e-6 rad of rounding along each axis.
 */
qk_status qk_within_limits(qk_backend backend,
                           size_t pose_count,
                           size_t joint_count,
                           qk_float_grid_mut out,
                           const qk_joint_models *models,
                           qk_quat_grid poses);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_limit_options_init(qk_limit_options *options, uint32_t size);

/**
 * Copies each rotation that is within its limit, and moves the others to just inside it, keeping
 * their sign. With a hard limit the result passes qk_within_limits, and a second projection
 * changes no bit.
 */
qk_status qk_project_to_limits(qk_backend backend,
                               size_t pose_count,
                               size_t joint_count,
                               qk_quat_grid_mut out,
                               const qk_joint_models *models,
                               qk_quat_grid poses,
                               const qk_limit_options *options);

/**
 * Moves each rotation the share strength, clamped to 0..1, of the way to its joint's mean.
 */
qk_status qk_pull_to_means(qk_backend backend,
                           size_t pose_count,
                           size_t joint_count,
                           qk_quat_grid_mut out,
                           const qk_joint_models *models,
                           qk_quat_grid poses,
                           qk_float_grid strength);

/**
 * Rotations that are uniform over all rotations: those numbered from first in the endless sequence
 * of seed.
 */
qk_status qk_random_rotations(qk_backend backend,
                              size_t count,
                              qk_quats_mut out,
                              uint64_t seed,
                              uint64_t first);

/**
 * Poses whose joints are drawn from their models, within their limits: those numbered from first
 * in the endless sequence of seed. The work is bounded for every model.
 */
qk_status qk_random_poses(qk_backend backend,
                          size_t pose_count,
                          size_t joint_count,
                          qk_quat_grid_mut out,
                          const qk_joint_models *models,
                          uint64_t seed,
                          uint64_t first);

/**
 * One endless, smooth random motion, with a pose for each of times. It is at the pose start at
 * times 0, 3, 6 and so on, and at each other whole time t is at pose t of qk_random_poses. Between
 * them it can swing a little past a limit.
 */
qk_status qk_random_motion(qk_backend backend,
                           size_t pose_count,
                           size_t joint_count,
                           qk_quat_grid_mut out,
                           const qk_joint_models *models,
                           qk_quats start,
                           qk_floats times,
                           uint64_t seed);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_eigenposture_fit_options_init(qk_eigenposture_fit_options *options, uint32_t size);

/**
 * Fits eigenpostures to two frames or more, in time linear in the frames. error, which may be
 * NULL, names the first frame with a rotation that is not finite, or is zero.
 */
qk_status qk_eigenpostures_fit(size_t frame_count,
                               size_t joint_count,
                               qk_eigenpostures **out,
                               qk_quat_grid poses,
                               const qk_eigenposture_fit_options *options,
                               qk_error_info *error);

/**
 * Rebuilds a model bit for bit from qk_eigenpostures_parameters, with checks. error may be NULL.
 */
qk_status qk_eigenpostures_from_parameters(size_t count,
                                           qk_eigenpostures **out,
                                           const float *parameters,
                                           qk_error_info *error);

/**
 * The floats that describe the model, which last as long as the handle. Later versions read them
 * too. For J joints and K components:
 *     4          3, 1, J, K
 *     J          1 for a joint that takes part, 0 for one that is left out
 *     J x 4      the mean pose
 *     J x 3      the average logarithm about it
 *     K x J x 3  the components, of unit length, the most important first
 *     3J + 1     the error curve
 */
qk_status qk_eigenpostures_parameters(const float **out,
                                      size_t *out_count,
                                      const qk_eigenpostures *postures);

/**
 * Frees a handle. NULL is allowed.
 */
void qk_eigenpostures_destroy(qk_eigenpostures *postures);

/**
 * The number of joints in a pose; 0 for NULL.
 */
size_t qk_eigenpostures_joint_count(const qk_eigenpostures *postures);

/**
 * The number of components that were kept; 0 for NULL.
 */
size_t qk_eigenpostures_component_count(const qk_eigenpostures *postures);

/**
 * Entry k is the root mean square error, in half-angle radians, that k components leave on the
 * fitted frames, for k from 0 to three times the joints. The floats last as long as the handle.
 */
qk_status qk_eigenpostures_error_curve(const float **out,
                                       size_t *out_count,
                                       const qk_eigenpostures *postures);

/**
 * The coefficients of each pose: out has a column for each component. In this call and the next
 * two, a value that is not finite makes its whole row NaN, unless its joint is left out.
 */
qk_status qk_encode_postures(qk_backend backend,
                             size_t pose_count,
                             size_t joint_count,
                             size_t component_count,
                             qk_float_grid_mut out,
                             const qk_eigenpostures *postures,
                             qk_quat_grid poses);

/**
 * The pose for each row of coefficients. A joint that is left out gets its mean.
 */
qk_status qk_decode_postures(qk_backend backend,
                             size_t pose_count,
                             size_t joint_count,
                             size_t component_count,
                             qk_quat_grid_mut out,
                             const qk_eigenpostures *postures,
                             qk_float_grid coefficients);

/**
 * Encodes and decodes: the nearest pose that the components can make, with the signs of the input.
 * A joint that is left out is copied.
 */
qk_status qk_project_postures(qk_backend backend,
                              size_t pose_count,
                              size_t joint_count,
                              qk_quat_grid_mut out,
                              const qk_eigenpostures *postures,
                              qk_quat_grid poses);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_resample_options_init(qk_resample_options *options, uint32_t size);

/**
 * A track of key_count rotations at each of count times, which may come in any order. The
 * optional velocity is in the world frame, in radians per unit of time.
 *
 * Pass times as doubles to keep clock timestamps exact. One key is enough, and keys may be
 * unevenly spaced. A key time that is not finite, or not later than the one before, is an error
 * whose index is the key's; error may be NULL. A time in times that is not finite gives NaN.
 * A result takes the sign of the key before it; qk_unroll the keys for continuous components.
 * It does not work in place: the outputs must not share memory with the keys.
 */
qk_status qk_resample(qk_backend backend,
                      size_t count,
                      size_t key_count,
                      qk_quats_mut out,
                      qk_vec3s_mut velocity,
                      qk_floats key_times,
                      qk_quats keys,
                      qk_floats times,
                      const qk_resample_options *options,
                      qk_error_info *error);

/**
 * qk_resample for positions or scales.
 */
qk_status qk_resample_vectors(qk_backend backend,
                              size_t count,
                              size_t key_count,
                              qk_vec3s_mut out,
                              qk_vec3s_mut velocity,
                              qk_floats key_times,
                              qk_vec3s keys,
                              qk_floats times,
                              const qk_resample_options *options,
                              qk_error_info *error);

/**
 * a applied after b: a child in its parent, or a step of root motion.
 *
 * Scales multiply axis by axis, which is exact if that of a is uniform. If the translations of a
 * or out are doubles, the sum is taken in double. The rotation is not renormalised.
 */
qk_status qk_compose_transforms(qk_backend backend,
                                size_t count,
                                qk_transforms_mut out,
                                qk_transforms a,
                                qk_transforms b);

/**
 * The b for which qk_compose_transforms(a, b) is the identity. If the scale is uniform it is
 * the inverse in every sense. A scale of 0 stays 0.
 */
qk_status qk_invert_transforms(qk_backend backend,
                               size_t count,
                               qk_transforms_mut out,
                               qk_transforms a);

/**
 * The matrix of each transform, with no kinematics. The inverted model transforms of a bind pose
 * with uniform scales give a qk_skin its matrices this way. shape is QK_MAT3X4 or QK_MAT4.
 * Doubles are narrowed.
 */
qk_status qk_transforms_to_matrices(qk_backend backend,
                                    size_t pose_count,
                                    size_t joint_count,
                                    qk_matrix_grid_mut out,
                                    qk_matrix_shape shape,
                                    qk_poses poses);

/**
 * The poses that an additive layer of the same frame adds to reference to give poses.
 * Translations subtract, and scales divide.
 */
qk_status qk_make_additive(qk_backend backend,
                           size_t pose_count,
                           size_t joint_count,
                           qk_poses_mut out,
                           qk_poses poses,
                           qk_poses reference,
                           qk_frame frame);

/**
 * The distance from one posture to each row of many: the root of the weighted sum, over the
 * joints, of the squared half angle between them. weights has one per joint, and may be omitted.
 */
qk_status qk_posture_distances(qk_backend backend,
                               size_t pose_count,
                               size_t joint_count,
                               qk_floats_mut out,
                               qk_quats one,
                               qk_quat_grid many,
                               qk_floats weights);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_animate_options_init(qk_animate_options *options, uint32_t size);

/**
 * Samples and blends layers, solves limbs, and runs kinematics and skinning, a few characters at
 * a time so that they stay in cache. To share a crowd among jobs, give each its own characters
 * and its own scratch memory, of qk_scratch_size(joints, layer_count) bytes.
 *
 * error, which may be NULL, names a character whose clip index is out of range, whose time is
 * not finite, or whose clip has another number of joints.
 */
qk_status qk_animate(qk_backend backend,
                     size_t character_count,
                     size_t layer_count,
                     const qk_outputs *out,
                     const qk_skeleton *skeleton,
                     const qk_layer *layers,
                     const qk_animate_options *options,
                     void *scratch,
                     size_t scratch_size,
                     qk_error_info *error);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_clip_options_init(qk_clip_options *options, uint32_t size);

/**
 * Builds a clip from evenly spaced poses, with frame 0 at time 0. This form plays quickest.
 *
 * Rotations are normalised, and their signs do not matter, except to glTF cubic. error, which may
 * be NULL, names a joint that has a key that is not finite.
 */
qk_status qk_clip_create_from_frames(size_t frame_count,
                                     size_t joint_count,
                                     qk_clip **out,
                                     qk_poses frames,
                                     double frames_per_second,
                                     const qk_clip_options *options,
                                     qk_error_info *error);

/**
 * Builds a clip from tracks, as glTF has them. A channel with no track keeps the rest pose.
 *
 * error, which may be NULL, names the track: one with no keys, bad times, values that are not
 * finite or a joint out of range, or the second for one channel.
 */
qk_status qk_clip_create_from_tracks(size_t track_count,
                                     qk_clip **out,
                                     const qk_skeleton *skeleton,
                                     const qk_track *tracks,
                                     const qk_clip_options *options,
                                     qk_error_info *error);

/**
 * Frees a clip. NULL is allowed.
 */
void qk_clip_destroy(qk_clip *clip);

/**
 * The number of joints; 0 for NULL.
 */
size_t qk_clip_joint_count(const qk_clip *clip);

/**
 * Seconds from time 0 to the last key, which for a loop is its period; 0 for NULL.
 */
double qk_clip_duration(const qk_clip *clip);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_kinematics_options_init(qk_kinematics_options *options, uint32_t size);

/**
 * Forward kinematics to transforms in model space. It may work in place.
 *
 * A transform cannot shear, so scales multiply axis by axis: a non-uniform scale moves its
 * children as a matrix would, but stretches them along their own axes.
 */
qk_status qk_local_to_model(qk_backend backend,
                            size_t character_count,
                            qk_poses_mut out,
                            const qk_skeleton *skeleton,
                            qk_poses local,
                            const qk_kinematics_options *options,
                            void *scratch,
                            size_t scratch_size);

/**
 * Forward kinematics to matrices in model space. shape is QK_MAT3X4 or QK_MAT4.
 *
 * These are true products, as glTF defines them: a non-uniform scale shears rotated children.
 */
qk_status qk_local_to_matrices(qk_backend backend,
                               size_t character_count,
                               qk_matrix_grid_mut out,
                               qk_matrix_shape shape,
                               const qk_skeleton *skeleton,
                               qk_poses local,
                               const qk_kinematics_options *options,
                               void *scratch,
                               size_t scratch_size);

/**
 * The inverse of qk_local_to_model, with the same options. It may work in place. Below a scale
 * of 0, that axis of translation and scale comes back as 0.
 */
qk_status qk_model_to_local(qk_backend backend,
                            size_t character_count,
                            qk_poses_mut out,
                            const qk_skeleton *skeleton,
                            qk_poses model,
                            const qk_kinematics_options *options,
                            void *scratch,
                            size_t scratch_size);

/**
 * Each character's model matrices, of which only the top three rows are read, times the inverse
 * bind matrices. out has a column per entry of the palette, and may be model. Its shape is
 * QK_MAT3X4 or QK_MAT4. error, which may be NULL, names an entry whose joint is out of range.
 */
qk_status qk_skinning_matrices(qk_backend backend,
                               size_t character_count,
                               size_t joint_count,
                               qk_matrix_grid_mut out,
                               qk_matrix_shape shape,
                               qk_matrix_grid model,
                               const qk_skin *skin,
                               void *scratch,
                               size_t scratch_size,
                               qk_error_info *error);

/**
 * Sets the defaults; size is sizeof *options.
 */
qk_status qk_blend_options_init(qk_blend_options *options, uint32_t size);

/**
 * Combines layers into local poses: qk_animate with that output alone. A joint that no blend
 * layer gives weight to starts from the rest pose. It may work in place.
 */
qk_status qk_blend(qk_backend backend,
                   size_t character_count,
                   size_t layer_count,
                   qk_poses_mut out,
                   const qk_skeleton *skeleton,
                   const qk_layer *layers,
                   const qk_blend_options *options,
                   void *scratch,
                   size_t scratch_size,
                   qk_error_info *error);

/**
 * Samples each character's clip into a row of out. Linear rotations are slerped, to within 1e-6
 * rad. velocities may be NULL; they are 0 for steps, and beyond the ends of a clamped clip.
 *
 * error, which may be NULL, names a character whose index is out of range, whose time is not
 * finite, or whose clip has another number of joints.
 */
qk_status qk_sample(qk_backend backend,
                    size_t character_count,
                    size_t joint_count,
                    qk_poses_mut out,
                    const qk_velocities *velocities,
                    qk_playback playback,
                    void *scratch,
                    size_t scratch_size,
                    qk_error_info *error);

/**
 * How each character moves from its time in from to its time in to, in its own frame: compose
 * its root transform with this. Times may run backwards, and over any number of loop points. A
 * clip with QK_ROOT_MOTION_NONE gives the identity. error is as for qk_sample.
 */
qk_status qk_root_motion(qk_backend backend,
                         size_t character_count,
                         qk_transforms_mut out,
                         qk_playback from,
                         qk_floats to,
                         qk_error_info *error);

/**
 * The bytes of scratch memory that any call needs for this many joints and layers (0 for a call
 * that takes none), however many characters there are. It may have any alignment and contents.
 * Each thread needs its own.
 */
size_t qk_scratch_size(size_t joint_count, size_t layer_count);

/**
 * Builds a skeleton. Each parent comes before its children, and any number of joints may have
 * QK_NO_PARENT. rest is relative to the parents; its rotations are normalised.
 *
 * error, which may be NULL, names the joint whose parent is out of range, comes after it or
 * closes a cycle, or whose rest transform is not finite.
 */
qk_status qk_skeleton_create(size_t joint_count,
                             qk_skeleton **out,
                             const int32_t *parents,
                             qk_transforms rest,
                             qk_error_info *error);

/**
 * Frees a skeleton. NULL is allowed.
 */
void qk_skeleton_destroy(qk_skeleton *skeleton);

/**
 * The number of joints; 0 for NULL.
 */
size_t qk_skeleton_joint_count(const qk_skeleton *skeleton);

/**
 * QK_NO_PARENT for a root, for a joint that the skeleton does not have, and for NULL.
 */
int32_t qk_skeleton_parent(const qk_skeleton *skeleton, size_t joint);

/**
 * Copies the rest pose: one transform per joint.
 */
qk_status qk_skeleton_rest(qk_transforms_mut out, const qk_skeleton *skeleton);

/**
 * Two-bone IK on the positions of a limb's three joints, such as hip, knee and ankle. It gives
 * the turn of each bone, to multiply on the left of its rotation in the same space.
 *
 * hinges are the axes that the middle joints bend about, along cross(upper, lower) for a bent
 * limb; the bones roll with them into the plane of the pole. An omitted or zero hinge is taken
 * from the bones, or if they are straight from the pole. A bone of no length does not bend. Bones
 * and poles may be from 1e-6 to 1e6 long.
 */
qk_status qk_two_bone_turns(qk_backend backend,
                            size_t count,
                            qk_quats_mut out_upper,
                            qk_quats_mut out_lower,
                            qk_vec3s starts,
                            qk_vec3s middles,
                            qk_vec3s ends,
                            qk_vec3s hinges,
                            const qk_two_bone_goals *goals);

/**
 * Two-bone IK on local poses, in place. Only the rotations of the limb's joints change.
 * Positions are those of qk_local_to_model under the same roots, which may be omitted.
 *
 * error, which may be NULL, names a joint that is out of range or not below the one before it.
 */
qk_status qk_two_bone_ik(qk_backend backend,
                         size_t character_count,
                         qk_poses_mut local,
                         const qk_skeleton *skeleton,
                         const qk_limb *limb,
                         qk_transforms roots,
                         qk_error_info *error);

/**
 * The exact Catmull-Rom curve from q1 to q2, at t in 0..1, for keys one unit of time apart. Their
 * signs do not matter.
 *
 * The optional velocity is the true angular velocity, in the world frame, in radians per key. The
 * rotation is within 1.5e-6 rad, and the velocity within 3e-6.
 */
qk_status qk_catmull_rom(qk_backend backend,
                         size_t count,
                         qk_quats_mut out,
                         qk_vec3s_mut velocity,
                         qk_quats q0,
                         qk_quats q1,
                         qk_quats q2,
                         qk_quats q3,
                         qk_floats t);

/**
 * qk_catmull_rom in any form, for segments that last before, duration and after. The velocity is
 * per unit of that time.
 *
 * At the end of a track, pass 0 for the missing duration and any finite key. The bounds grow with
 * the ratio of duration to its neighbours.
 */
qk_status qk_catmull_rom_timed(qk_backend backend,
                               size_t count,
                               qk_quats_mut out,
                               qk_vec3s_mut velocity,
                               qk_quats q0,
                               qk_quats q1,
                               qk_quats q2,
                               qk_quats q3,
                               qk_floats t,
                               qk_floats before,
                               qk_floats duration,
                               qk_floats after,
                               qk_spline_form form);

/**
 * The cubic that goes the short way from a to b in duration, with the given angular velocities at
 * its ends, at t in 0..1. velocity is optional, and all velocities are in the world frame.
 *
 * While a velocity times the duration is at most pi, the rotation is within 1.5e-6 rad, and the
 * velocity within 5e-6 per duration. A duration of 0 gives no velocity.
 */
qk_status qk_hermite(qk_backend backend,
                     size_t count,
                     qk_quats_mut out,
                     qk_vec3s_mut velocity,
                     qk_quats a,
                     qk_quats b,
                     qk_vec3s velocity_a,
                     qk_vec3s velocity_b,
                     qk_floats t,
                     qk_floats duration,
                     qk_spline_form form);

/**
 * glTF's CUBICSPLINE from a with its out-tangent to b with its in-tangent, at t in 0..1: a cubic
 * in the four components, normalised. No sign is changed.
 *
 * The optional velocity is the angular velocity in the world frame. The rotation is within 1e-6
 * rad while the cubic stays longer than 1/2; a point where it vanishes gives the identity.
 */
qk_status qk_gltf_cubic(qk_backend backend,
                        size_t count,
                        qk_quats_mut out,
                        qk_vec3s_mut velocity,
                        qk_quats a,
                        qk_quats b,
                        qk_quats tangent_a,
                        qk_quats tangent_b,
                        qk_floats t,
                        qk_floats duration);

/**
 * The control point of qk_squad at key, for evenly spaced keys of any sign. Within 1e-6 rad. At
 * the end of a track, the key is its own control point.
 */
qk_status qk_squad_control(qk_backend backend,
                           size_t count,
                           qk_quats_mut out,
                           qk_quats previous,
                           qk_quats key,
                           qk_quats next);

/**
 * Shoemake's squad from a to b, the short way, at t in 0..1. The signs of keys and control points
 * do not matter. Within 1.5e-6 rad while each control point is within a quarter turn of its key.
 */
qk_status qk_squad(qk_backend backend,
                   size_t count,
                   qk_quats_mut out,
                   qk_quats a,
                   qk_quats b,
                   qk_quats control_a,
                   qk_quats control_b,
                   qk_floats t);

/**
 * The Catmull-Rom curve from p1 to p2, at t in 0..1, for keys one unit of time apart. velocity is
 * optional.
 *
 * A position is within 1e-6 of the longest key. A scale is within 2e-6 relative, for keys within a
 * factor of 10 of each other.
 */
qk_status qk_catmull_rom_vectors(qk_backend backend,
                                 size_t count,
                                 qk_vec3s_mut out,
                                 qk_vec3s_mut velocity,
                                 qk_vec3s p0,
                                 qk_vec3s p1,
                                 qk_vec3s p2,
                                 qk_vec3s p3,
                                 qk_floats t,
                                 qk_vector_space space);

/**
 * qk_catmull_rom_vectors for segments that last before, duration and after. At the end of a track,
 * pass 0 for the missing duration and repeat the end key.
 */
qk_status qk_catmull_rom_vectors_timed(qk_backend backend,
                                       size_t count,
                                       qk_vec3s_mut out,
                                       qk_vec3s_mut velocity,
                                       qk_vec3s p0,
                                       qk_vec3s p1,
                                       qk_vec3s p2,
                                       qk_vec3s p3,
                                       qk_floats t,
                                       qk_floats before,
                                       qk_floats duration,
                                       qk_floats after,
                                       qk_vector_space space);

/**
 * The cubic from a to b in duration, with the given velocities at its ends, at t in 0..1. velocity
 * is optional. For positions this is glTF's CUBICSPLINE. The bounds are those of
 * qk_catmull_rom_vectors.
 */
qk_status qk_hermite_vectors(qk_backend backend,
                             size_t count,
                             qk_vec3s_mut out,
                             qk_vec3s_mut velocity,
                             qk_vec3s a,
                             qk_vec3s b,
                             qk_vec3s velocity_a,
                             qk_vec3s velocity_b,
                             qk_floats t,
                             qk_floats duration,
                             qk_vector_space space);

/**
 * A sentence fragment that describes any status. It is static and never null.
 */
const char *qk_status_message(qk_status status);

/**
 * The QK_VERSION that the library was built with.
 */
uint32_t qk_version(void);

/**
 * The library's version as static text, such as "1.0.0".
 */
const char *qk_version_string(void);

/**
 * Pass QK_VERSION. QK_OK if the library has everything that this header declares: it is of the
 * same major version, and of this minor version or a later one.
 */
qk_status qk_check_version(uint32_t header_version);

/**
 * The instructions that a back end uses on this CPU, as static text: "avx2+fma", "avx2",
 * "neon+fma", "simd8", "simd4" or "scalar"; "unknown" for an unknown back end.
 */
const char *qk_backend_name(qk_backend backend);

/**
 * The bytes from element 0 of a view to element first, which must not be inside a block. The
 * qk_*_start_at helpers use it to hand part of a view to a job.
 */
qk_status qk_view_offset(size_t *out_bytes,
                         size_t stride,
                         uint32_t lanes,
                         uint32_t element,
                         size_t first);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* QUATKERN_H */

#ifndef QUATKERN_HELPERS_H
#define QUATKERN_HELPERS_H

#ifdef __cplusplus
#define QK_CAST_(type, value) static_cast<type>(value)
#define QK_NULL_ nullptr
#else
#define QK_CAST_(type, value) ((type)(value))
#define QK_NULL_ NULL
#endif

/* Names that end in an underscore are private to this header. */
static inline size_t qk_element_size_(uint32_t element) { return element == QK_F64 ? sizeof(double) : sizeof(float); }

/** The pointer that many bytes on. Null stays null, so that a call can report it. */
static inline const void *qk_after_(const void *pointer, size_t bytes) { return pointer ? QK_CAST_(const char *, pointer) + bytes : pointer; }
static inline void *qk_after_mut_(void *pointer, size_t bytes) { return pointer ? QK_CAST_(char *, pointer) + bytes : pointer; }

/* Views to read. element is QK_F32 or QK_F64, and strides are in bytes. */

/** Blocks of lanes elements, stride apart: lanes x's, then y's, z's and w's. */
static inline qk_quats qk_quats_of(const void *first, size_t stride, uint32_t lanes, uint32_t element) {
    size_t run = lanes * qk_element_size_(element);
    qk_quats view = {first, qk_after_(first, run), qk_after_(first, 2 * run), qk_after_(first, 3 * run), stride, lanes, element};
    return view;
}
/** The same memory, taken to hold the real part first. */
static inline qk_quats qk_quats_real_first(qk_quats q) {
    qk_quats view = {q.y, q.z, q.w, q.x, q.stride, q.lanes, q.element};
    return view;
}
static inline qk_quats qk_quats_arrays(const float *x, const float *y, const float *z, const float *w) {
    qk_quats view = {x, y, z, w, sizeof(float), 1, QK_F32};
    return view;
}
static inline qk_quats qk_quats_field(const float *xyzw, size_t stride) { return qk_quats_of(xyzw, stride, 1, QK_F32); }
static inline qk_quats qk_quats_xyzw(const float *xyzw) { return qk_quats_field(xyzw, 4 * sizeof(float)); }
static inline qk_quats qk_quats_wxyz(const float *wxyz) { return qk_quats_real_first(qk_quats_xyzw(wxyz)); }
static inline qk_quats qk_quats_blocks(const float *first) { return qk_quats_of(first, 32 * sizeof(float), 8, QK_F32); }

static inline qk_vec3s qk_vec3s_of(const void *first, size_t stride, uint32_t lanes, uint32_t element) {
    size_t run = lanes * qk_element_size_(element);
    qk_vec3s view = {first, qk_after_(first, run), qk_after_(first, 2 * run), stride, lanes, element};
    return view;
}
static inline qk_vec3s qk_vec3s_arrays(const float *x, const float *y, const float *z) {
    qk_vec3s view = {x, y, z, sizeof(float), 1, QK_F32};
    return view;
}
static inline qk_vec3s qk_vec3s_field(const float *xyz, size_t stride) { return qk_vec3s_of(xyz, stride, 1, QK_F32); }
static inline qk_vec3s qk_vec3s_xyz(const float *xyz) { return qk_vec3s_field(xyz, 3 * sizeof(float)); }
static inline qk_vec3s qk_vec3s_blocks(const float *first) { return qk_vec3s_of(first, 24 * sizeof(float), 8, QK_F32); }

static inline qk_floats qk_floats_of(const void *first, size_t stride, uint32_t lanes, uint32_t element) {
    qk_floats view = {first, stride, lanes, element};
    return view;
}
static inline qk_floats qk_floats_field(const float *first, size_t stride) { return qk_floats_of(first, stride, 1, QK_F32); }
static inline qk_floats qk_floats_array(const float *first) { return qk_floats_field(first, sizeof(float)); }
static inline qk_floats qk_floats_doubles(const double *first) { return qk_floats_of(first, sizeof(double), 1, QK_F64); }

/** Matrices, stride apart, with column_length floats from one column to the next. */
static inline qk_matrices qk_matrices_column_major(const float *first, size_t column_length, size_t stride) {
    qk_matrices view = {first, sizeof(float), column_length * sizeof(float), stride, 1, QK_F32};
    return view;
}
/** Matrices, stride apart, with row_length floats from one row to the next. */
static inline qk_matrices qk_matrices_row_major(const float *first, size_t row_length, size_t stride) {
    qk_matrices view = {first, row_length * sizeof(float), sizeof(float), stride, 1, QK_F32};
    return view;
}

static inline qk_quat_grid qk_quat_grid_of(qk_quats row, size_t outer_stride) {
    qk_quat_grid grid = {row, outer_stride};
    return grid;
}
static inline qk_vec3_grid qk_vec3_grid_of(qk_vec3s row, size_t outer_stride) {
    qk_vec3_grid grid = {row, outer_stride};
    return grid;
}
static inline qk_float_grid qk_float_grid_of(qk_floats row, size_t outer_stride) {
    qk_float_grid grid = {row, outer_stride};
    return grid;
}
static inline qk_matrix_grid qk_matrix_grid_of(qk_matrices row, size_t outer_stride) {
    qk_matrix_grid grid = {row, outer_stride};
    return grid;
}

/** The grid from row first on, for one job. */
static inline qk_quat_grid qk_quat_grid_from_row(qk_quat_grid grid, size_t first) {
    grid.row.x = qk_after_(grid.row.x, first * grid.outer_stride);
    grid.row.y = qk_after_(grid.row.y, first * grid.outer_stride);
    grid.row.z = qk_after_(grid.row.z, first * grid.outer_stride);
    grid.row.w = qk_after_(grid.row.w, first * grid.outer_stride);
    return grid;
}
static inline qk_vec3_grid qk_vec3_grid_from_row(qk_vec3_grid grid, size_t first) {
    grid.row.x = qk_after_(grid.row.x, first * grid.outer_stride);
    grid.row.y = qk_after_(grid.row.y, first * grid.outer_stride);
    grid.row.z = qk_after_(grid.row.z, first * grid.outer_stride);
    return grid;
}
static inline qk_float_grid qk_float_grid_from_row(qk_float_grid grid, size_t first) {
    grid.row.value = qk_after_(grid.row.value, first * grid.outer_stride);
    return grid;
}
static inline qk_matrix_grid qk_matrix_grid_from_row(qk_matrix_grid grid, size_t first) {
    grid.row.first = qk_after_(grid.row.first, first * grid.outer_stride);
    return grid;
}

/** All-zero views, which omit an optional argument. */
static inline qk_quats qk_quats_none(void) { return qk_quats_of(QK_NULL_, 0, 0, 0); }
static inline qk_vec3s qk_vec3s_none(void) { return qk_vec3s_of(QK_NULL_, 0, 0, 0); }
static inline qk_floats qk_floats_none(void) { return qk_floats_of(QK_NULL_, 0, 0, 0); }
static inline qk_float_grid qk_float_grid_none(void) { return qk_float_grid_of(qk_floats_none(), 0); }

/** Moves a view to start at element first, for one job. On an error it stays as it was. */
static inline qk_status qk_quats_start_at(qk_quats *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->x = qk_after_(view->x, bytes);
    view->y = qk_after_(view->y, bytes);
    view->z = qk_after_(view->z, bytes);
    view->w = qk_after_(view->w, bytes);
    return status;
}
static inline qk_status qk_vec3s_start_at(qk_vec3s *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->x = qk_after_(view->x, bytes);
    view->y = qk_after_(view->y, bytes);
    view->z = qk_after_(view->z, bytes);
    return status;
}
static inline qk_status qk_floats_start_at(qk_floats *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->value = qk_after_(view->value, bytes);
    return status;
}
static inline qk_status qk_matrices_start_at(qk_matrices *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->first = qk_after_(view->first, bytes);
    return status;
}

/** Transforms that are fields of your struct, stride apart. scale_xyz may be NULL. */
static inline qk_transforms qk_transforms_fields(const float *rotation_xyzw, const float *translation_xyz, const float *scale_xyz, size_t stride) {
    qk_transforms view = {qk_quats_field(rotation_xyzw, stride), qk_vec3s_field(translation_xyz, stride),
                          scale_xyz ? qk_vec3s_field(scale_xyz, stride) : qk_vec3s_none()};
    return view;
}
static inline qk_transforms qk_transforms_none(void) {
    qk_transforms view = {qk_quats_none(), qk_vec3s_none(), qk_vec3s_none()};
    return view;
}
/** Poses like row, outer_stride bytes apart. */
static inline qk_poses qk_poses_of(qk_transforms row, size_t outer_stride) {
    qk_poses poses = {{row.rotations, outer_stride}, {row.translations, outer_stride}, {row.scales, row.scales.x ? outer_stride : 0}};
    return poses;
}

/** Moves transforms to start at element first, for one job. On an error they stay as they were. */
static inline qk_status qk_transforms_start_at(qk_transforms *view, size_t first) {
    qk_transforms moved = *view;
    qk_status status = qk_quats_start_at(&moved.rotations, first);
    if (!status) status = qk_vec3s_start_at(&moved.translations, first);
    if (!status && moved.scales.x) status = qk_vec3s_start_at(&moved.scales, first);
    if (!status) *view = moved;
    return status;
}
/** The poses from row first on, for one job. */
static inline qk_poses qk_poses_from_row(qk_poses poses, size_t first) {
    qk_poses rest = {qk_quat_grid_from_row(poses.rotations, first), qk_vec3_grid_from_row(poses.translations, first),
                     qk_vec3_grid_from_row(poses.scales, first)};
    return rest;
}

/* Views to write. element is QK_F32 or QK_F64, and strides are in bytes. */

/** Blocks of lanes elements, stride apart: lanes x's, then y's, z's and w's. */
static inline qk_quats_mut qk_quats_mut_of(void *first, size_t stride, uint32_t lanes, uint32_t element) {
    size_t run = lanes * qk_element_size_(element);
    qk_quats_mut view = {first, qk_after_mut_(first, run), qk_after_mut_(first, 2 * run), qk_after_mut_(first, 3 * run), stride, lanes, element};
    return view;
}
/** The same memory, taken to hold the real part first. */
static inline qk_quats_mut qk_quats_mut_real_first(qk_quats_mut q) {
    qk_quats_mut view = {q.y, q.z, q.w, q.x, q.stride, q.lanes, q.element};
    return view;
}
static inline qk_quats_mut qk_quats_mut_arrays(float *x, float *y, float *z, float *w) {
    qk_quats_mut view = {x, y, z, w, sizeof(float), 1, QK_F32};
    return view;
}
static inline qk_quats_mut qk_quats_mut_field(float *xyzw, size_t stride) { return qk_quats_mut_of(xyzw, stride, 1, QK_F32); }
static inline qk_quats_mut qk_quats_mut_xyzw(float *xyzw) { return qk_quats_mut_field(xyzw, 4 * sizeof(float)); }
static inline qk_quats_mut qk_quats_mut_wxyz(float *wxyz) { return qk_quats_mut_real_first(qk_quats_mut_xyzw(wxyz)); }
static inline qk_quats_mut qk_quats_mut_blocks(float *first) { return qk_quats_mut_of(first, 32 * sizeof(float), 8, QK_F32); }

static inline qk_vec3s_mut qk_vec3s_mut_of(void *first, size_t stride, uint32_t lanes, uint32_t element) {
    size_t run = lanes * qk_element_size_(element);
    qk_vec3s_mut view = {first, qk_after_mut_(first, run), qk_after_mut_(first, 2 * run), stride, lanes, element};
    return view;
}
static inline qk_vec3s_mut qk_vec3s_mut_arrays(float *x, float *y, float *z) {
    qk_vec3s_mut view = {x, y, z, sizeof(float), 1, QK_F32};
    return view;
}
static inline qk_vec3s_mut qk_vec3s_mut_field(float *xyz, size_t stride) { return qk_vec3s_mut_of(xyz, stride, 1, QK_F32); }
static inline qk_vec3s_mut qk_vec3s_mut_xyz(float *xyz) { return qk_vec3s_mut_field(xyz, 3 * sizeof(float)); }
static inline qk_vec3s_mut qk_vec3s_mut_blocks(float *first) { return qk_vec3s_mut_of(first, 24 * sizeof(float), 8, QK_F32); }

static inline qk_floats_mut qk_floats_mut_of(void *first, size_t stride, uint32_t lanes, uint32_t element) {
    qk_floats_mut view = {first, stride, lanes, element};
    return view;
}
static inline qk_floats_mut qk_floats_mut_field(float *first, size_t stride) { return qk_floats_mut_of(first, stride, 1, QK_F32); }
static inline qk_floats_mut qk_floats_mut_array(float *first) { return qk_floats_mut_field(first, sizeof(float)); }
static inline qk_floats_mut qk_floats_mut_doubles(double *first) { return qk_floats_mut_of(first, sizeof(double), 1, QK_F64); }

/** Matrices, stride apart, with column_length floats from one column to the next. */
static inline qk_matrices_mut qk_matrices_mut_column_major(float *first, size_t column_length, size_t stride) {
    qk_matrices_mut view = {first, sizeof(float), column_length * sizeof(float), stride, 1, QK_F32};
    return view;
}
/** Matrices, stride apart, with row_length floats from one row to the next. */
static inline qk_matrices_mut qk_matrices_mut_row_major(float *first, size_t row_length, size_t stride) {
    qk_matrices_mut view = {first, row_length * sizeof(float), sizeof(float), stride, 1, QK_F32};
    return view;
}

static inline qk_quat_grid_mut qk_quat_grid_mut_of(qk_quats_mut row, size_t outer_stride) {
    qk_quat_grid_mut grid = {row, outer_stride};
    return grid;
}
static inline qk_vec3_grid_mut qk_vec3_grid_mut_of(qk_vec3s_mut row, size_t outer_stride) {
    qk_vec3_grid_mut grid = {row, outer_stride};
    return grid;
}
static inline qk_float_grid_mut qk_float_grid_mut_of(qk_floats_mut row, size_t outer_stride) {
    qk_float_grid_mut grid = {row, outer_stride};
    return grid;
}
static inline qk_matrix_grid_mut qk_matrix_grid_mut_of(qk_matrices_mut row, size_t outer_stride) {
    qk_matrix_grid_mut grid = {row, outer_stride};
    return grid;
}

/** The grid from row first on, for one job. */
static inline qk_quat_grid_mut qk_quat_grid_mut_from_row(qk_quat_grid_mut grid, size_t first) {
    grid.row.x = qk_after_mut_(grid.row.x, first * grid.outer_stride);
    grid.row.y = qk_after_mut_(grid.row.y, first * grid.outer_stride);
    grid.row.z = qk_after_mut_(grid.row.z, first * grid.outer_stride);
    grid.row.w = qk_after_mut_(grid.row.w, first * grid.outer_stride);
    return grid;
}
static inline qk_vec3_grid_mut qk_vec3_grid_mut_from_row(qk_vec3_grid_mut grid, size_t first) {
    grid.row.x = qk_after_mut_(grid.row.x, first * grid.outer_stride);
    grid.row.y = qk_after_mut_(grid.row.y, first * grid.outer_stride);
    grid.row.z = qk_after_mut_(grid.row.z, first * grid.outer_stride);
    return grid;
}
static inline qk_float_grid_mut qk_float_grid_mut_from_row(qk_float_grid_mut grid, size_t first) {
    grid.row.value = qk_after_mut_(grid.row.value, first * grid.outer_stride);
    return grid;
}
static inline qk_matrix_grid_mut qk_matrix_grid_mut_from_row(qk_matrix_grid_mut grid, size_t first) {
    grid.row.first = qk_after_mut_(grid.row.first, first * grid.outer_stride);
    return grid;
}

/** All-zero views, which omit an optional argument. */
static inline qk_quats_mut qk_quats_mut_none(void) { return qk_quats_mut_of(QK_NULL_, 0, 0, 0); }
static inline qk_vec3s_mut qk_vec3s_mut_none(void) { return qk_vec3s_mut_of(QK_NULL_, 0, 0, 0); }
static inline qk_floats_mut qk_floats_mut_none(void) { return qk_floats_mut_of(QK_NULL_, 0, 0, 0); }
static inline qk_float_grid_mut qk_float_grid_mut_none(void) { return qk_float_grid_mut_of(qk_floats_mut_none(), 0); }

/** Moves a view to start at element first, for one job. On an error it stays as it was. */
static inline qk_status qk_quats_mut_start_at(qk_quats_mut *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->x = qk_after_mut_(view->x, bytes);
    view->y = qk_after_mut_(view->y, bytes);
    view->z = qk_after_mut_(view->z, bytes);
    view->w = qk_after_mut_(view->w, bytes);
    return status;
}
static inline qk_status qk_vec3s_mut_start_at(qk_vec3s_mut *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->x = qk_after_mut_(view->x, bytes);
    view->y = qk_after_mut_(view->y, bytes);
    view->z = qk_after_mut_(view->z, bytes);
    return status;
}
static inline qk_status qk_floats_mut_start_at(qk_floats_mut *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->value = qk_after_mut_(view->value, bytes);
    return status;
}
static inline qk_status qk_matrices_mut_start_at(qk_matrices_mut *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->first = qk_after_mut_(view->first, bytes);
    return status;
}

/** Transforms that are fields of your struct, stride apart. scale_xyz may be NULL. */
static inline qk_transforms_mut qk_transforms_mut_fields(float *rotation_xyzw, float *translation_xyz, float *scale_xyz, size_t stride) {
    qk_transforms_mut view = {qk_quats_mut_field(rotation_xyzw, stride), qk_vec3s_mut_field(translation_xyz, stride),
                          scale_xyz ? qk_vec3s_mut_field(scale_xyz, stride) : qk_vec3s_mut_none()};
    return view;
}
static inline qk_transforms_mut qk_transforms_mut_none(void) {
    qk_transforms_mut view = {qk_quats_mut_none(), qk_vec3s_mut_none(), qk_vec3s_mut_none()};
    return view;
}
/** Poses like row, outer_stride bytes apart. */
static inline qk_poses_mut qk_poses_mut_of(qk_transforms_mut row, size_t outer_stride) {
    qk_poses_mut poses = {{row.rotations, outer_stride}, {row.translations, outer_stride}, {row.scales, row.scales.x ? outer_stride : 0}};
    return poses;
}

/** Moves transforms to start at element first, for one job. On an error they stay as they were. */
static inline qk_status qk_transforms_mut_start_at(qk_transforms_mut *view, size_t first) {
    qk_transforms_mut moved = *view;
    qk_status status = qk_quats_mut_start_at(&moved.rotations, first);
    if (!status) status = qk_vec3s_mut_start_at(&moved.translations, first);
    if (!status && moved.scales.x) status = qk_vec3s_mut_start_at(&moved.scales, first);
    if (!status) *view = moved;
    return status;
}
/** The poses from row first on, for one job. */
static inline qk_poses_mut qk_poses_mut_from_row(qk_poses_mut poses, size_t first) {
    qk_poses_mut rest = {qk_quat_grid_mut_from_row(poses.rotations, first), qk_vec3_grid_mut_from_row(poses.translations, first),
                     qk_vec3_grid_mut_from_row(poses.scales, first)};
    return rest;
}

/** One value for all elements. It must outlive the call. */
static inline qk_quats qk_quats_one(const float *xyzw) { return qk_quats_field(xyzw, 0); }
static inline qk_vec3s qk_vec3s_one(const float *xyz) { return qk_vec3s_field(xyz, 0); }
static inline qk_floats qk_floats_one(const float *value) { return qk_floats_field(value, 0); }

/** One value for the whole of each row, such as a weight per pose. */
static inline qk_float_grid qk_float_grid_per_row(const float *values) { return qk_float_grid_of(qk_floats_one(values), sizeof(float)); }

/** An output as an input, to work in place. */
static inline qk_quats qk_quats_const(qk_quats_mut q) {
    qk_quats view = {q.x, q.y, q.z, q.w, q.stride, q.lanes, q.element};
    return view;
}
static inline qk_vec3s qk_vec3s_const(qk_vec3s_mut v) {
    qk_vec3s view = {v.x, v.y, v.z, v.stride, v.lanes, v.element};
    return view;
}
static inline qk_floats qk_floats_const(qk_floats_mut f) { return qk_floats_of(f.value, f.stride, f.lanes, f.element); }
static inline qk_matrices qk_matrices_const(qk_matrices_mut m) {
    qk_matrices view = {m.first, m.row_stride, m.column_stride, m.stride, m.lanes, m.element};
    return view;
}
static inline qk_transforms qk_transforms_const(qk_transforms_mut t) {
    qk_transforms view = {qk_quats_const(t.rotations), qk_vec3s_const(t.translations), qk_vec3s_const(t.scales)};
    return view;
}
static inline qk_poses qk_poses_const(qk_poses_mut p) {
    qk_poses poses = {{qk_quats_const(p.rotations.row), p.rotations.outer_stride},
                      {qk_vec3s_const(p.translations.row), p.translations.outer_stride},
                      {qk_vec3s_const(p.scales.row), p.scales.outer_stride}};
    return poses;
}

/** Unsigned integers of 1, 2, 4 or 8 bytes, stride apart: an array, or a field of your struct. */
static inline qk_indices qk_indices_of(const void *first, size_t stride, size_t bytes) {
    qk_indices view = {first, stride, bytes};
    return view;
}
static inline qk_playback qk_playback_of(const qk_clip *const *clips, size_t clip_count, qk_indices indices, qk_floats times) {
    qk_playback playback = {clips, clip_count, indices, times};
    return playback;
}
/** Moves indices, or a playback, to start at character first, for one job. */
static inline qk_status qk_indices_start_at(qk_indices *view, size_t first) {
    view->value = qk_after_(view->value, first * view->stride);
    return QK_OK;
}
static inline qk_status qk_playback_start_at(qk_playback *playback, size_t first) {
    qk_status status = qk_floats_start_at(&playback->times, first);
    return status ? status : qk_indices_start_at(&playback->indices, first);
}

#undef QK_CAST_
#undef QK_NULL_

#endif /* QUATKERN_HELPERS_H */
