// The quaternion kernels for C++17, with nothing of skeletons, clips or IK. These calls are in every
// build of the library. quatkern.hpp says how methods map to C functions, and adds the other calls.
//
//     const qk::CoreKernels kernels;
//     qk::Result result = kernels.slerp(qk::xyzw(out), qk::xyzw(from), qk::xyzw(to), 0.1f);
//
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_KERNELS_HPP
#define QUATKERN_KERNELS_HPP

#include "call.hpp"
#include "plain_pointers.hpp"

namespace qk {

/// A choice of back end, whose methods are the quaternion kernels. qk::Kernels extends it.
class CoreKernels {
protected:
    using Count = detail::Count;
    qk_backend backend_;

    template <class Function, class... Arguments>
    Result call(Function function, const Arguments &...arguments) const {
        return detail::call(function, backend_, arguments...);
    }
    /// Calls a C function whose views must all have the same length.
    template <class Function, class... Arguments>
    Result each(Function function, const Arguments &...arguments) const {
        Count count;
        return call(function, count, count(arguments)...);
    }

public:
    constexpr explicit CoreKernels(qk_backend backend = QK_FASTEST) : backend_(backend) {}
    constexpr qk_backend backend() const { return backend_; }
    /// The instructions in use on this CPU.
    const char *name() const { return qk_backend_name(backend_); }

    // Most methods are generated from their Rust signatures. The generator skips those below.
#include "generated/kernel_methods.inc"

    // Copies

    Result copy(QuatsMut out, Quats input) const { return each(qk_copy_quats, out, input); }
    Result copy(Vec3sMut out, Vec3s input) const { return each(qk_copy_vec3s, out, input); }
    Result copy(FloatsMut out, Floats input) const { return each(qk_copy_floats, out, input); }
    template <int Rows, int Columns>
    Result copy(MatricesMut<Rows, Columns> out,
                typename detail::Undeduced<Matrices<Rows, Columns>>::Type input) const {
        return each(qk_copy_matrices, out, input, detail::shape_of<Rows, Columns>());
    }

    // The average of one set, or of a stream

    Result mean(float (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                qk_mean_info *info = nullptr) const {
        return each(qk_mean, +out_xyzw, q, weights, info);
    }
    Result accumulate(qk_mean_accumulator &accumulator, Quats q,
                      const Numbers &weights = {}) const {
        return each(qk_accumulate, &accumulator, q, weights);
    }
    Result accumulated_mean(float (&out_xyzw)[4], const qk_mean_accumulator &accumulator,
                            qk_mean_info *info = nullptr) const {
        return call(qk_accumulated_mean, +out_xyzw, &accumulator, info);
    }
    Result average(float (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                   const qk_average_options *options = nullptr,
                   qk_average_info *info = nullptr) const {
        return each(qk_average, +out_xyzw, q, weights, options, info);
    }
    Result average_angle(float &out_angle, const Numbers &angles, const Numbers &weights,
                         float smoothing, qk_average_info *info = nullptr) const {
        return each(qk_average_angle, &out_angle, angles, weights, smoothing, info);
    }
    Result hemispherize(QuatsMut out, float *mean_xyzw, Quats q, const Numbers &weights = {},
                        qk_mean_info *info = nullptr) const {
        return each(qk_hemispherize, out, mean_xyzw, q, weights, info);
    }

    // The averages and the fitted rotation of one set, computed and returned as doubles

    Result mean(double (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                qk_mean_info *info = nullptr) const {
        return each(qk_mean_f64, +out_xyzw, q, weights, info);
    }
    Result accumulated_mean(double (&out_xyzw)[4], const qk_mean_accumulator &accumulator,
                            qk_mean_info *info = nullptr) const {
        return call(qk_accumulated_mean_f64, +out_xyzw, &accumulator, info);
    }
    Result average(double (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                   const qk_average_options *options = nullptr,
                   qk_average_info *info = nullptr) const {
        return each(qk_average_f64, +out_xyzw, q, weights, options, info);
    }
    Result average_angle(double &out_angle, const Numbers &angles, const Numbers &weights,
                         float smoothing, qk_average_info *info = nullptr) const {
        return each(qk_average_angle_f64, &out_angle, angles, weights, smoothing, info);
    }

    // Fits of one set, and integrating a track

    Result fit_rotation(float (&out_xyzw)[4], Vec3s from, Vec3s to, const Numbers &weights = {},
                        qk_mean_info *info = nullptr) const {
        return each(qk_fit_rotation, +out_xyzw, from, to, weights, info);
    }
    Result fit_rotation(double (&out_xyzw)[4], Vec3s from, Vec3s to, const Numbers &weights = {},
                        qk_mean_info *info = nullptr) const {
        return each(qk_fit_rotation_f64, +out_xyzw, from, to, weights, info);
    }
    Result fit_transform(TransformsMut out, Vec3s from, Vec3s to, const Numbers &weights = {},
                         qk_fit_kind kind = QK_FIT_RIGID, qk_fit_info *info = nullptr) const {
        Count count, one{1};
        return call(qk_fit_transform, count, one(out), count(from), count(to), count(weights), kind,
                    info);
    }
    Result integrate_track(QuatsMut out, Quats start, Vec3s velocities, const Numbers &durations,
                           qk_frame frame) const {
        Count count, one{1};
        return call(qk_integrate_track, count, count(out), one(start), count(velocities),
                    count(durations), frame);
    }
};

inline Result merge(qk_mean_accumulator &accumulator, const qk_mean_accumulator &other) {
    return qk_mean_accumulator_merge(&accumulator, &other);
}

}  // namespace qk

#endif
