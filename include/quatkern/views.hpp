// Views that know their length. Include quatkern.hpp or kernels.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_VIEWS_HPP
#define QUATKERN_VIEWS_HPP

#include "kernels.h"
#include "span.hpp"
#include "storage.hpp"

namespace qk {

/// The status of a call: QK_OK or an error. It converts to true for success.
class [[nodiscard]] Result {
public:
    constexpr Result(qk_status code = QK_OK) : code_(code) {}
    constexpr explicit operator bool() const { return code_ == QK_OK; }
    constexpr qk_status code() const { return code_; }
    friend constexpr bool operator==(Result a, Result b) { return a.code_ == b.code_; }
    friend constexpr bool operator!=(Result a, Result b) { return a.code_ != b.code_; }
    const char *message() const { return qk_status_message(code_); }

private:
    qk_status code_;
};

namespace detail {

struct Count;

/// The last argument of functions to which the animation headers add overloads. Through it,
/// argument-dependent lookup finds those that are declared after the template that calls them.
struct Fallback {};
struct Overload : Fallback {};

// The C helpers under one name each: readable, start_at, from_row, stack and real_first.
#include "generated/view_overloads.inc"

template <class Mut, class Raw>
using IfReadsAs = std::enable_if_t<std::is_same_v<decltype(readable(std::declval<Mut>())), Raw>>;

/// The C grid that has the elements of a C view in rows of `columns`.
template <class Raw>
auto cut(Raw v, size_t columns, qk_status &fault) -> decltype(stack(v, 0)) {
    // Small arrays of structs are the usual case, and need no call to check them.
    if (v.lanes == 1 && v.element <= QK_F64 && (v.stride | columns) < 0x8000) return stack(v, v.stride * columns);
    size_t bytes = 0;
    if (!fault && v.lanes) fault = qk_view_offset(&bytes, v.stride, v.lanes, v.element, columns);
    return stack(v, bytes);
}
template <class Poses, class T>
Poses cut_parts(T t, size_t n, qk_status &fault) {
    return {cut(t.rotations, n, fault), cut(t.translations, n, fault), cut(t.scales, n, fault)};
}
inline qk_poses cut(qk_transforms t, size_t columns, qk_status &fault) {
    return cut_parts<qk_poses>(t, columns, fault);
}
inline qk_poses_mut cut(qk_transforms_mut t, size_t columns, qk_status &fault) {
    return cut_parts<qk_poses_mut>(t, columns, fault);
}

/// Gives `length` the value of `other` if it has none yet. If both have one and they differ, sets
/// `fault`, unless that already holds an earlier error.
inline void agree(size_t &length, size_t other, qk_status &fault) {
    if (length == any_length) length = other;
    if (other != any_length && other != length && !fault) fault = QK_ERROR_LENGTH_MISMATCH;
}

}  // namespace detail

/// A C view with its length. Making a view never fails: any mistake is reported by the call that
/// you pass it to. `Rows` and `Columns` are those of a matrix.
template <class Raw, int Rows = 0, int Columns = 0>
struct View {
    Raw raw{};
    size_t count = any_length;
    qk_status fault = QK_OK;

    View() = default;
    View(Raw view, size_t length, qk_status status = QK_OK)
        : raw(view), count(length), fault(status) {}
    /// An output view converts to an input view, so that a call can work in place.
    template <class Mut, class = detail::IfReadsAs<Mut, Raw>>
    View(const View<Mut, Rows, Columns> &v) : View(detail::readable(v.raw), v.count, v.fault) {}

    /// Returns `length` elements from `first`, to give a job its own part. In SoA data, `first`
    /// must be at the start of a block.
    [[nodiscard]] View slice(size_t first, size_t length) const {
        View part = *this;
        if (fault || count == any_length) return part;
        const bool fits = first <= count && length <= count - first;
        part.fault =
            fits ? start_at(part.raw, first, detail::Overload{}) : QK_ERROR_INDEX_OUT_OF_RANGE;
        part.count = length;
        return part;
    }
};

/// A C grid with its size. A row is a pose or a character, and a column is usually a joint.
template <class Raw, int Rows = 0, int Columns = 0>
struct Grid {
    Raw raw{};
    size_t rows = any_length, columns = any_length;
    qk_status fault = QK_OK;

    Grid() = default;
    Grid(Raw grid, size_t row_count, size_t column_count, qk_status status = QK_OK)
        : raw(grid), rows(row_count), columns(column_count), fault(status) {}
    template <class Mut, class = detail::IfReadsAs<Mut, Raw>>
    Grid(const Grid<Mut, Rows, Columns> &g)
        : Grid(detail::readable(g.raw), g.rows, g.columns, g.fault) {}

    /// Returns `count` rows from `first`, to give a job its own characters.
    [[nodiscard]] Grid slice_rows(size_t first, size_t count) const {
        if (fault || rows == any_length) return *this;
        if (first > rows || count > rows - first)
            return {raw, count, columns, QK_ERROR_INDEX_OUT_OF_RANGE};
        return {detail::from_row(raw, first), count, columns};
    }
};

using Quats = View<qk_quats>;
using QuatsMut = View<qk_quats_mut>;
using Vec3s = View<qk_vec3s>;
using Vec3sMut = View<qk_vec3s_mut>;
using Floats = View<qk_floats>;
using FloatsMut = View<qk_floats_mut>;
using Transforms = View<qk_transforms>;
using TransformsMut = View<qk_transforms_mut>;
template <int Rows, int Columns>
using Matrices = View<qk_matrices, Rows, Columns>;
template <int Rows, int Columns>
using MatricesMut = View<qk_matrices_mut, Rows, Columns>;

using QuatGrid = Grid<qk_quat_grid>;
using QuatGridMut = Grid<qk_quat_grid_mut>;
using Vec3Grid = Grid<qk_vec3_grid>;
using Vec3GridMut = Grid<qk_vec3_grid_mut>;
using FloatGrid = Grid<qk_float_grid>;
using FloatGridMut = Grid<qk_float_grid_mut>;
using Poses = Grid<qk_poses>;
using PosesMut = Grid<qk_poses_mut>;
template <int Rows, int Columns>
using MatrixGridMut = Grid<qk_matrix_grid_mut, Rows, Columns>;

/// An argument that is a view of numbers, or one number for all elements. It may hold that number
/// itself, so it can be neither copied nor stored as a view.
class Numbers {
public:
    Numbers() = default;
    Numbers(Floats view) : view_(view) {}
    Numbers(FloatsMut view) : view_(view) {}
    Numbers(float value) : float_(value) { view_.raw = qk_floats_one(&float_); }
    Numbers(double value) : double_(value) { view_.raw = qk_floats_of(&double_, 0, 1, QK_F64); }
    Numbers(int value) : Numbers(static_cast<double>(value)) {}
    Numbers(const Numbers &) = delete;
    Numbers &operator=(const Numbers &) = delete;

private:
    friend struct detail::Count;
    Floats view_;
    float float_ = 0;
    double double_ = 0;
};

namespace detail {

template <class Scalar>
constexpr uint32_t element_of() {
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                  "components are float or double");
    return std::is_same_v<Scalar, double> ? QK_F64 : QK_F32;
}

/// Makes a view with the C helper `read` if the objects are const, and with `write` if they are not.
template <class Scalar, class T, class Read, class Write>
auto view_of(Strided<T> objects, Read read, Write write) {
    static_assert(may_hold<T, Scalar>,
                  "the type has components of another type");
    if constexpr (std::is_const_v<T>) {
        return View(read(objects.first, objects.stride, 1, element_of<Scalar>()), objects.count);
    } else {
        return View(write(objects.first, objects.stride, 1, element_of<Scalar>()), objects.count);
    }
}

template <class Named, bool RealFirst, class T, class Scalar = ScalarOf<Named, T>>
auto quats_of(Strided<T> objects) {
    static_assert(sizeof(T) == 4 * sizeof(Scalar), "a quaternion has four components; if its type hides that they are doubles, add <double>");
    auto view = view_of<Scalar>(objects, qk_quats_of, qk_quats_mut_of);
    if constexpr (RealFirst) view.raw = real_first(view.raw);
    return view;
}

template <int Rows, int Columns, class Named, bool ByColumn, class T,
          class Scalar = ScalarOf<Named, T>>
auto matrices_of(Strided<T> objects) {
    constexpr int lines = ByColumn ? Columns : Rows, length = ByColumn ? Rows : Columns;
    static_assert(may_have_lines<typename MatrixOf<std::remove_cv_t<T>>::Type, lines, ByColumn>,
                  "the type is a matrix of another shape or order; glm::mat4x3 is "
                  "column_major<3, 4>, glm::mat3x4 is row_major<3, 4>, and an Eigen matrix is "
                  "row_major only if it has Eigen::RowMajor");
    constexpr size_t line = sizeof(T) / lines;
    static_assert(
        may_hold<T, Scalar> && (line == length * sizeof(Scalar) || line == 4 * sizeof(Scalar)),
        "the type does not have the size of such a matrix; if it hides that its entries are "
        "doubles, add <..., double>");
    using Raw = std::conditional_t<std::is_const_v<T>, qk_matrices, qk_matrices_mut>;
    const Raw raw{objects.first,
                  ByColumn ? sizeof(Scalar) : line,
                  ByColumn ? line : sizeof(Scalar),
                  objects.stride,
                  1,
                  element_of<Scalar>()};
    return View<Raw, Rows, Columns>(raw, objects.count);
}

}  // namespace detail

// The functions below view a range, or with a second argument one member of each of its objects:
// qk::xyzw(rotations), qk::xyzw(scene, &Transform::rotation), qk::xyzw(qk::Span(pointer, count)).
// A plain value, such as one glm::vec3 or one struct of yours, is a view of one element.
// The view is writable unless the range is const. It must not outlive the range. Floats and doubles
// are told apart by the type. If your type holds doubles but does not show it, name the scalar
// type, as in qk::xyzw<double>(range).

/// Quaternions with the real part last.
template <class Scalar = void, class Range, class... Member>
auto xyzw(Range &&range, Member... member) {
    const auto objects = detail::compounds(std::forward<Range>(range), member...);
    using Item = std::remove_cv_t<typename decltype(objects)::Item>;
    static_assert(detail::named_real_part<Item> != detail::RealPart::first,
                  "the type stores its real part first; view it with qk::quats or qk::wxyz");
    return detail::quats_of<Scalar, false>(objects);
}

/// Quaternions with the real part first.
template <class Scalar = void, class Range, class... Member>
auto wxyz(Range &&range, Member... member) {
    const auto objects = detail::compounds(std::forward<Range>(range), member...);
    using Item = std::remove_cv_t<typename decltype(objects)::Item>;
    static_assert(
        !detail::is_quaternion<Item> || detail::named_real_part<Item> != detail::RealPart::last,
        "the type stores its real part last; view it with qk::quats or qk::xyzw");
    return detail::quats_of<Scalar, true>(objects);
}

/// Quaternions in the order that their type declares. That serves GLM, whose order depends on its
/// version and settings, Eigen, and any struct that has a member `w`.
template <class Scalar = void, class Range, class... Member>
auto quats(Range &&range, Member... member) {
    const auto objects = detail::compounds(std::forward<Range>(range), member...);
    constexpr auto real = detail::named_real_part<std::remove_cv_t<typename decltype(objects)::Item>>;
    static_assert(real != detail::RealPart::unknown,
                  "the type does not say where its real part is; view it with qk::xyzw or qk::wxyz");
    return detail::quats_of<Scalar, real == detail::RealPart::first>(objects);
}

/// Vectors, which may be padded to four components.
template <class Scalar = void, class Range, class... Member>
auto xyz(Range &&range, Member... member) {
    const auto objects = detail::compounds(std::forward<Range>(range), member...);
    using Number = detail::ScalarOf<Scalar, typename decltype(objects)::Item>;
    static_assert(
        sizeof(*objects.first) == 3 * sizeof(Number) || sizeof(*objects.first) == 4 * sizeof(Number),
        "a vector has three components");
    return detail::view_of<Number>(objects, qk_vec3s_of, qk_vec3s_mut_of);
}

/// Single numbers: floats or doubles.
template <class Scalar = void, class Range, class... Member>
auto floats(Range &&range, Member... member) {
    auto objects = detail::strided(std::forward<Range>(range), member...);
    using Number = std::remove_const_t<typename decltype(objects)::Item>;
    static_assert(std::is_void_v<Scalar> || std::is_same_v<Scalar, Number>,
                  "the range has numbers of another type");
    return detail::view_of<Number>(objects, qk_floats_of, qk_floats_mut_of);
}

/// Matrices stored column by column, as Eigen's and GLM's are. Columns may be padded to four.
/// GLM names columns first, so `column_major<3, 4>` is its `mat4x3`.
template <int Rows, int Columns, class Scalar = void, class Range, class... Member>
auto column_major(Range &&range, Member... member) {
    const auto objects = detail::compounds(std::forward<Range>(range), member...);
    return detail::matrices_of<Rows, Columns, Scalar, true>(objects);
}

/// Matrices stored row by row. Rows may be padded to four.
template <int Rows, int Columns, class Scalar = void, class Range, class... Member>
auto row_major(Range &&range, Member... member) {
    const auto objects = detail::compounds(std::forward<Range>(range), member...);
    return detail::matrices_of<Rows, Columns, Scalar, false>(objects);
}

/// Three or four separate arrays of one type, as vectors or as quaternions (x, y, z, w).
template <class Range, class... Rest>
auto arrays(Range &&x, Rest &&...rest) {
    static_assert(sizeof...(Rest) == 2 || sizeof...(Rest) == 3, "pass three or four arrays");
    static_assert((std::is_same_v<decltype(std::data(x)), decltype(std::data(rest))> && ...),
                  "the arrays hold one type, and are all const or all not");
    static_assert((detail::lasts<Range> && ... && detail::lasts<Rest>), "name the arrays first");
    auto first = floats(x);
    (detail::agree(first.count, std::size(rest), first.fault), ...);
    constexpr bool writable = std::is_same_v<decltype(first), FloatsMut>;
    using Raw = std::conditional_t<sizeof...(Rest) == 3,
                                   std::conditional_t<writable, qk_quats_mut, qk_quats>,
                                   std::conditional_t<writable, qk_vec3s_mut, qk_vec3s>>;
    const Raw raw{std::data(x), std::data(rest)..., first.raw.stride, 1, first.raw.element};
    return View(raw, first.count, first.fault);
}

/// Rotations, translations and optional scales as one view of transforms. It is writable if all its
/// parts are.
template <class Rotations, class Translations, class Scales = Vec3sMut>
auto transforms(Rotations rotations, Translations translations, Scales scales = {}) {
    qk_status fault = rotations.fault      ? rotations.fault
                      : translations.fault ? translations.fault
                                           : scales.fault;
    size_t count = rotations.count;
    detail::agree(count, translations.count, fault);
    detail::agree(count, scales.count, fault);
    if constexpr (std::is_same_v<Rotations, QuatsMut> && std::is_same_v<Translations, Vec3sMut> &&
                  std::is_same_v<Scales, Vec3sMut>) {
        return TransformsMut({rotations.raw, translations.raw, scales.raw}, count, fault);
    } else {
        return Transforms({Quats(rotations).raw, Vec3s(translations).raw, Vec3s(scales).raw}, count,
                          fault);
    }
}

/// A view cut into rows of `columns` elements: poses of that many joints, one after another.
template <class Raw, int Rows, int Columns>
auto rows_of(View<Raw, Rows, Columns> view, size_t columns) {
    const bool any = view.count == any_length;
    if (!view.fault && (columns == 0 || (!any && view.count % columns)))
        view.fault = QK_ERROR_LENGTH_MISMATCH;
    auto raw = detail::cut(view.raw, columns, view.fault);
    const size_t rows = any || view.fault ? any_length : view.count / columns;
    return Grid<decltype(raw), Rows, Columns>(raw, rows, columns, view.fault);
}

/// The same row for every pose or character.
template <class Raw, int Rows, int Columns>
auto every_row(View<Raw, Rows, Columns> view) {
    auto raw = detail::cut(view.raw, 0, view.fault);
    return Grid<decltype(raw), Rows, Columns>(raw, any_length, view.count, view.fault);
}

/// One number for the whole of each row, such as a weight per pose.
inline FloatGrid per_row(Floats values) {
    qk_float_grid raw = detail::cut(values.raw, 1, values.fault);
    raw.row.stride = 0;
    return {raw, values.count, any_length, values.fault};
}

}  // namespace qk

#endif
