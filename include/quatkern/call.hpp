// From checked views to a C call, and owners for handles. Include quatkern.hpp rather than this.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_CALL_HPP
#define QUATKERN_CALL_HPP

#include <memory>

#include "views.hpp"

namespace qk {

/// The library's version, to compare with QK_VERSION.
inline uint32_t version() { return qk_version(); }
inline const char *version_string() { return qk_version_string(); }
/// Whether the library has everything that these headers declare.
inline Status check_version() { return qk_check_version(QK_VERSION); }

namespace detail {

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

/// Whether a C view is not omitted, for those that can be one value for all. Pass 0.
template <class Raw>
auto is_given(const Raw &view, int) -> decltype(view.lanes != 0) {
    return view.lanes != 0;
}
template <class Raw>
auto is_given(const Raw &grid, int) -> decltype(grid.row.lanes != 0) {
    return grid.row.lanes != 0;
}
template <class Raw>
bool is_given(const Raw &, long) {
    return false;
}
inline bool is_given(const qk_transforms &all, int) { return is_given(all.rotations, 0); }
inline bool is_given(const qk_poses &all, int) { return is_given(all.rotations, 0); }
inline bool is_given(const qk_playback &all, int) { return is_given(all.times, 0); }

/// A count that the views of a call must agree on. The first to have a length sets it. If none has,
/// it is 1 for shared values and 0 for omitted ones.
struct Count {
    size_t value = any_length;
    bool has_view = false;

    template <class Raw, int Rows, int Columns>
    Checked<Raw> operator()(View<Raw, Rows, Columns> view) {
        qk_status fault = QK_OK;
        has_view |= is_given(view.raw, 0);
        return {joined(value, view, fault), fault};
    }
    Checked<qk_floats> operator()(const Numbers &numbers) { return (*this)(numbers.view_); }
    template <class T>
    Checked<T *> operator()(Span<T> span) {
        // C reads it as an array, so qk::one is one element here.
        return (*this)(View<T *>(span.first, span.count == any_length ? 1 : span.count));
    }
    /// The C form of a grid with this many rows.
    template <class Raw, int Rows, int Columns>
    const Raw &join(Count &columns, const Grid<Raw, Rows, Columns> &grid, qk_status &fault) {
        if (!fault) fault = grid.fault;
        if (is_given(grid.raw, 0)) has_view = columns.has_view = true;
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

/// Counts come by reference, so they are read only after every view has had its say.
template <class Function, class... Arguments>
Status call(Function function, const Arguments &...arguments) {
    for (qk_status fault : {fault_of(arguments)...}) {
        if (fault) return fault;
    }
    return function(raw_of(arguments)...);
}

/// Gives `work` room for `Most` of a C struct, on a stack frame that no other size shares.
template <class T, size_t Most, class Work>
#ifdef _MSC_VER
__declspec(noinline)
#else
__attribute__((noinline))
#endif
Status in_room(Work &work) {
    T room[Most];
    return work(+room);
}

/// Gives `work` room for `count` of a C struct, up to `Most`. A few take little of a fiber's stack.
template <class T, size_t Most, class Work>
Status with_room(size_t count, Work work) {
    constexpr size_t few = 6;
    if (count > Most) return QK_ERROR_TOO_LARGE;
    return count == 0     ? work(static_cast<T *>(nullptr))
           : count <= few ? in_room<T, few>(work)
                          : in_room<T, Most>(work);
}

template <int Rows, int Columns>
constexpr qk_matrix_shape shape_of() {
    static_assert((Rows == 3 && Columns == 3) || ((Rows == 3 || Rows == 4) && Columns == 4),
                  "matrices are 3x3, 3x4 or 4x4");
    return Rows == 4 ? QK_MAT4 : Columns == 4 ? QK_MAT3X4 : QK_MAT3;
}

template <class T>
struct Undeduced {
    using Type = T;
};

/// Owns a handle. It can be moved but not copied, and is empty until it has been created.
template <class T, void (*Destroy)(T *)>
class Owner {
public:
    explicit operator bool() const { return handle_ != nullptr; }
    /// For the C calls. The handle of a temporary would dangle.
    const T *get() const & { return handle_.get(); }
    void get() const && = delete;

protected:
    T *owned() { return handle_.get(); }

    /// Marks the argument of a C constructor that receives the handle.
    static constexpr struct Made {
    } made{};

    /// Runs a C constructor. If it fails, the handle stays as it was.
    template <class Function, class... Arguments>
    Status adopt(Function create, const Arguments &...arguments) {
        T *handle = nullptr;
        const Status status = call(create, place(arguments, &handle)...);
        if (status) handle_.reset(handle);
        return status;
    }

private:
    static T **place(Made, T **handle) { return handle; }
    template <class Argument>
    static const Argument &place(const Argument &argument, T **) {
        return argument;
    }

    struct Deleter {
        void operator()(T *handle) const { Destroy(handle); }
    };
    std::unique_ptr<T, Deleter> handle_;
};

}  // namespace detail

/// An options struct with its defaults, as in `auto options =
/// qk::defaults(qk_average_options_init)`.
template <class Options>
Options defaults(qk_status (*init)(Options *, uint32_t)) {
    Options options{};
    init(&options, sizeof options);
    return options;
}

/// An info struct that is ready to be filled, as in `auto info = qk::info<qk_mean_info>()`.
template <class Info>
Info info() {
    Info empty{};
    empty.size = sizeof empty;
    return empty;
}

}  // namespace qk

#endif
