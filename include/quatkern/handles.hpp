// The base class that owns a C handle, and other helpers that the animation headers share. Include
// quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_HANDLES_HPP
#define QUATKERN_HANDLES_HPP

#include "../quatkern.h"
#include "call.hpp"

namespace qk {

namespace detail {

// start_at for the views of playbacks, mixes and influences.
#include "generated/animation_overloads.inc"

inline bool is_given(const qk_playback &playback, Overload) { return playback.times.lanes != 0; }

/// Owns a handle. It can be moved but not copied, and is empty until it has been created.
template <class T, void (*Destroy)(T *)>
class Owner {
public:
    Owner() = default;
    Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Owner &operator=(Owner &&other) noexcept {
        reset(std::exchange(other.handle_, nullptr));
        return *this;
    }
    ~Owner() { reset(nullptr); }

    explicit operator bool() const { return handle_ != nullptr; }
    /// The raw handle, to pass to C calls. It cannot be taken from a temporary, since it would
    /// dangle.
    const T *get() const & { return handle_; }
    void get() const && = delete;
    /// The handle as a list of one, which lasts until this owner is moved or destroyed.
    Span<const T *const> as_list() const & { return {&handle_, 1}; }
    void as_list() const && = delete;

protected:
    T *owned() { return handle_; }
    /// Replaces the handle without destroying the old one, for a class that only borrows handles.
    void overwrite(T *handle) { handle_ = handle; }

    /// Marks the argument of a C constructor that receives the handle.
    static constexpr struct Made {
    } made{};

    /// Runs a C constructor. If it fails, the handle stays as it was.
    template <class Function, class... Arguments>
    Result adopt(Function create, const Arguments &...arguments) {
        T *handle = nullptr;
        const Result result = call(create, place(arguments, &handle)...);
        if (result) reset(handle);
        return result;
    }

private:
    static T **place(Made, T **handle) { return handle; }
    template <class Argument>
    static const Argument &place(const Argument &argument, T **) {
        return argument;
    }

    void reset(T *handle) {
        if (T *old = std::exchange(handle_, handle)) Destroy(old);
    }
    T *handle_ = nullptr;
};

/// The joint count of a skeleton or a model, for views to agree with. An empty owner sets no count,
/// so that the call reports its null handle rather than a length.
template <class Handle>
Count joints_of(const Handle &owner) {
    return {owner ? owner.joint_count() : any_length};
}

}  // namespace detail

}  // namespace qk

#endif
