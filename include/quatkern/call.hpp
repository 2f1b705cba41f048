// Turns the arguments of a C++ method into a C call.
//
// A method declares a Count for each size that the C function takes, and passes each view through
// its Count, which compares the lengths. `call` then returns the first fault that any argument has,
// or else unwraps them all and calls C. Include quatkern.hpp or kernels.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_CALL_HPP
#define QUATKERN_CALL_HPP

#include "views.hpp"

namespace qk {

/// The library's version, to compare with QK_VERSION.
inline uint32_t version() { return qk_version(); }
inline const char *version_string() { return qk_version_string(); }
/// Whether the library has everything that these headers declare.
inline Result check_version() { return qk_check_version(QK_VERSION); }

namespace detail {

/// The C form of an argument, and the first error that was found in it.
template <class Raw>
struct Checked {
    Raw raw;
    qk_status fault;
};

/// The C form of a view, whose length must agree with `length`.
template <class Raw, int Rows, int Columns>
Raw joined(size_t &length, const View<Raw, Rows, Columns> &view, qk_status &fault) {
    if (!fault) fault = view.fault;
    agree(length, view.count, fault);
    return view.raw;
}

/// A struct that C takes by pointer. It must last for the call, as a temporary does.
template <class Raw>
View<const Raw *> by_pointer(const View<Raw> &view) {
    return {&view.raw, view.count, view.fault};
}

/// Whether a C view was given, rather than omitted. Types that cannot be one value for all elements
/// always have a length, so they need no answer and take the fallback.
template <class Raw>
auto is_given(const Raw &view, Overload) -> decltype(view.lanes != 0) {
    return view.lanes != 0;
}
template <class Raw>
auto is_given(const Raw &grid, Overload) -> decltype(grid.row.lanes != 0) {
    return grid.row.lanes != 0;
}
inline bool is_given(const qk_transforms &all, Overload) { return all.rotations.lanes != 0; }
inline bool is_given(const qk_poses &all, Overload) { return all.rotations.row.lanes != 0; }
template <class Raw>
bool is_given(const Raw &, Fallback) {
    return false;
}

/// A count that the views of a call must agree on. The first view that has a length sets it. If
/// every view is a single shared value, the count is 1, and if all are omitted it is 0.
struct Count {
    size_t value = any_length;
    bool has_view = false;

    template <class Raw, int Rows, int Columns>
    Checked<Raw> operator()(View<Raw, Rows, Columns> view) {
        qk_status fault = QK_OK;
        has_view |= is_given(view.raw, Overload{});
        return {joined(value, view, fault), fault};
    }
    Checked<qk_floats> operator()(const Numbers &numbers) { return (*this)(numbers.view_); }
    template <class T>
    Checked<T *> operator()(Span<T> span) {
        // C reads it as an array, so qk::one is one element here.
        return (*this)(View<T *>(span.first, span.count == any_length ? 1 : span.count));
    }
    /// The C form of a grid, whose rows must agree with this count, and its columns with `columns`.
    template <class Raw, int Rows, int Columns>
    const Raw &join(Count &columns, const Grid<Raw, Rows, Columns> &grid, qk_status &fault) {
        if (!fault) fault = grid.fault;
        if (is_given(grid.raw, Overload{})) has_view = columns.has_view = true;
        agree(columns.value, grid.columns, fault);
        agree(value, grid.rows, fault);
        return grid.raw;
    }
    template <class Raw, int Rows, int Columns>
    Checked<Raw> operator()(Count &columns, const Grid<Raw, Rows, Columns> &grid) {
        qk_status fault = QK_OK;
        return {join(columns, grid, fault), fault};
    }
    /// Numbers and pointers have no length.
    template <class T, class = std::enable_if_t<std::is_scalar_v<T>>>
    T operator()(T other) {
        return other;
    }
    template <class T, class = std::enable_if_t<std::is_scalar_v<T>>>
    T operator()(Count &, T other) {
        return other;
    }
};

template <class T>
qk_status fault_of(const T &) {
    return QK_OK;
}
template <class Raw>
qk_status fault_of(const Checked<Raw> &argument) {
    return argument.fault;
}

template <class T>
T raw_of(const T &argument) {
    return argument;
}
template <class Raw>
Raw raw_of(const Checked<Raw> &argument) {
    return argument.raw;
}
inline size_t raw_of(const Count &count) {
    return count.value == any_length ? size_t{count.has_view} : count.value;
}

/// Arguments are evaluated in no fixed order. Counts therefore come by reference, and are read only
/// here, after every view has passed through them.
template <class Function, class... Arguments>
Result call(Function function, const Arguments &...arguments) {
    for (qk_status fault : {fault_of(arguments)...}) {
        if (fault) return fault;
    }
    return function(raw_of(arguments)...);
}

template <int Rows, int Columns>
constexpr qk_matrix_shape shape_of() {
    static_assert((Rows == 3 && Columns == 3) || ((Rows == 3 || Rows == 4) && Columns == 4),
                  "matrices are 3x3, 3x4 or 4x4");
    return Rows == 4 ? QK_MAT4 : Columns == 4 ? QK_MAT3X4 : QK_MAT3;
}

/// Keeps a parameter out of template deduction, so that an output can convert to an input.
template <class T>
struct Undeduced {
    using Type = T;
};

}  // namespace detail

/// Returns an options struct that is filled with its defaults.
///
/// For example: `auto options = qk::defaults(qk_average_options_init);`
template <class Options>
Options defaults(qk_status (*init)(Options *, uint32_t)) {
    Options options{};
    init(&options, sizeof options);
    return options;
}

/// Returns an info struct with its size set, as in `auto info = qk::info<qk_mean_info>()`.
template <class Info>
Info info() {
    Info empty{};
    empty.size = sizeof empty;
    return empty;
}

}  // namespace qk

#endif
