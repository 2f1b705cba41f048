// Ranges of the caller's objects, and the checks that keep them from dangling.
// Include quatkern.hpp or kernels.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_SPAN_HPP
#define QUATKERN_SPAN_HPP

// <array> is the smallest standard header that declares std::data and std::size.
#include <array>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace qk {

using std::size_t;

/// The length of a view that matches any other length: a single value that all elements share, or
/// an omitted argument.
inline constexpr size_t any_length = static_cast<size_t>(-1);

namespace detail {

/// Whether a range refers to objects that live elsewhere, as a span does. A const span still gives
/// the same pointer, while a const container gives a pointer to const.
template <class Range>
inline constexpr bool only_refers =
    std::is_same_v<decltype(std::data(std::declval<Range &>())),
                   decltype(std::data(std::declval<const Range &>()))>;
// These own their objects, but give a pointer to const either way.
template <class T>
inline constexpr bool only_refers<std::initializer_list<T>> = false;
template <class T, size_t N>
inline constexpr bool only_refers<std::array<T, N>> = false;

/// Whether the objects of a forwarded range outlive the statement, so that a view can be stored.
template <class Range>
inline constexpr bool lasts = std::is_lvalue_reference_v<Range> ||
                              only_refers<std::remove_cv_t<std::remove_reference_t<Range>>>;

template <class Range, class T,
          class Element = std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>>
using IfHolds = std::enable_if_t<std::is_same_v<const Element, const T> &&
                                 std::is_convertible_v<Element *, T *>>;

}  // namespace detail

/// A pointer and a count, for contiguous objects that it does not own. A named array, std::array or
/// std::vector converts to it, and so does a std::span. A temporary container does not, since the
/// span would dangle.
template <class T>
struct Span {
    T *first = nullptr;
    size_t count = 0;

    Span() = default;
    Span(T *pointer, size_t length) : first(pointer), count(length) {}
    template <class Range, class = detail::IfHolds<Range, T>,
              class = std::enable_if_t<detail::lasts<Range>>>
    Span(Range &&range) : first(std::data(range)), count(std::size(range)) {}

    T *data() const { return first; }
    size_t size() const { return count; }
};

/// Uses one object for every element of an input, as in `qk::xyzw(qk::one(rest))`.
template <class T>
struct One {
    const T *value;
    const T *data() const { return value; }
    size_t size() const { return any_length; }
};

template <class T>
One<T> one(const T &value) {
    return {&value};
}
/// A view of a temporary would dangle as soon as it was stored.
template <class T>
void one(const T &&) = delete;

namespace detail {

/// The parameter of a call that reads a list and keeps no pointer to it. Unlike a Span, it also
/// takes a temporary container, which lives until the call returns.
template <class T>
struct ListArgument : Span<const T> {
    using Span<const T>::Span;
    ListArgument() = default;
    template <class Range, class = IfHolds<Range, const T>>
    ListArgument(Range &&range) : Span<const T>(std::data(range), std::size(range)) {}
};

/// The address, count and byte stride of a range's objects, or of one member of each. `T` is const
/// if the objects are.
template <class T>
struct Strided {
    using Item = T;
    T *first;
    size_t count, stride;
};

/// The type of the objects of a range, or void if `T` is no range.
template <class T, class = void>
struct ElementOf {
    using Type = void;
};
template <class T>
struct ElementOf<T, std::void_t<decltype(std::data(std::declval<T &>()), std::size(std::declval<T &>()))>> {
    using Type = std::remove_pointer_t<decltype(std::data(std::declval<T &>()))>;
};

/// Whether `T` is one plain object, and not a range of them.
template <class T>
inline constexpr bool is_plain_value =
    std::is_void_v<typename ElementOf<T>::Type> && std::is_trivially_destructible_v<T>;

/// Whether `T` has a fixed number of numbers within itself, as `float[3]` and Eigen::Vector3f have.
template <class T, class = void>
inline constexpr bool has_numbers_inside = std::is_array_v<T>;
template <class T, size_t N>
inline constexpr bool has_numbers_inside<std::array<T, N>> = true;
template <class T>
inline constexpr bool has_numbers_inside<T, std::void_t<typename T::PlainObject>> =
    std::is_same_v<T, typename T::PlainObject> && std::is_trivially_destructible_v<T>;

/// The objects of a range, or a plain value as a range of one.
template <class Range, bool IsValue = is_plain_value<std::remove_reference_t<Range>>>
auto strided(Range &&range) {
    if constexpr (IsValue) {
        static_assert(std::is_lvalue_reference_v<Range>,
                      "a view of a temporary would dangle; name the value first");
        return Strided<std::remove_reference_t<Range>>{&range, 1, sizeof range};
    } else {
        static_assert(lasts<Range>, "a view of a temporary would dangle; name the range first");
        using T = std::remove_pointer_t<decltype(std::data(range))>;
        const size_t count = std::size(range);
        return Strided<T>{std::data(range), count, count == any_length ? 0 : sizeof(T)};
    }
}

template <class Range, class Member, class Owner>
auto strided(Range &&range, Member Owner::*member) {
    const auto owners = strided(std::forward<Range>(range));
    using T = std::remove_reference_t<decltype(owners.first->*member)>;
    return Strided<T>{owners.count ? &(owners.first->*member) : nullptr, owners.count, owners.stride};
}

/// `strided` for quaternions, vectors and matrices, where a few numbers are one value and not a range.
template <class Range, class... Member>
auto compounds(Range &&range, Member... member) {
    using T = std::remove_reference_t<Range>;
    if constexpr (sizeof...(Member) == 0 && has_numbers_inside<std::remove_cv_t<T>> &&
                  std::is_arithmetic_v<typename ElementOf<T>::Type>) {
        return strided<Range, true>(std::forward<Range>(range));
    } else {
        return strided(std::forward<Range>(range), member...);
    }
}

}  // namespace detail
}  // namespace qk

#endif
