// What a type says about how it stores its components, as GLM's and Eigen's types do. A view that
// contradicts it does not compile. Include quatkern.hpp or kernels.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_STORAGE_HPP
#define QUATKERN_STORAGE_HPP

#include <cstddef>
#include <type_traits>
#include <utility>

namespace qk::detail {

/// ComponentOf<T>::Type is the number type inside an array, a GLM or standard type, or an Eigen type.
/// For any other type it is the type itself.
template <class T, class = void>
struct ValueTypeOf {
    using Type = T;
};
template <class T, class = void>
struct ComponentOf : ValueTypeOf<T> {};
template <class T>
struct ComponentOf<T, std::void_t<typename T::Scalar>> {
    using Type = typename T::Scalar;
};
template <class T, std::size_t N>
struct ComponentOf<T[N]> : ComponentOf<T> {};
template <class T>
struct ValueTypeOf<T, std::void_t<typename T::value_type>> : ComponentOf<typename T::value_type> {};

/// False if `T` says that its components are numbers of another type than `Scalar`.
template <class T, class Scalar, class Component = typename ComponentOf<std::remove_cv_t<T>>::Type>
inline constexpr bool may_hold =
    !std::is_arithmetic_v<Component> || std::is_same_v<std::remove_cv_t<Component>, Scalar>;

/// The type of the member called `x`, or void.
template <class T, class = void>
struct TypeOfX {
    using Type = void;
};
template <class T>
struct TypeOfX<T, std::void_t<decltype(T::x)>> {
    using Type = std::remove_cv_t<decltype(T::x)>;
};

/// The number type of a view of `T`s. It is `Named` if the caller named one. Otherwise it is double if
/// `T` says that it holds doubles, by its component type or its member `x`, and else float.
template <class Named, class T, class Plain = std::remove_cv_t<T>>
using ScalarOf = std::conditional_t<
    !std::is_void_v<Named>, Named,
    std::conditional_t<std::is_same_v<std::remove_cv_t<typename ComponentOf<Plain>::Type>, double> ||
                           std::is_same_v<typename TypeOfX<Plain>::Type, double>,
                       double, float>>;

enum class RealPart { unknown, first, last };

/// Eigen's quaternions are always stored x, y, z, w.
template <class T, class = void>
inline constexpr bool is_eigen_quaternion = false;
template <class T>
inline constexpr bool is_eigen_quaternion<T, std::void_t<decltype(std::declval<T &>().vec()),
                                                         decltype(std::declval<T &>().coeffs())>> =
    true;

/// Where the member called `w` lies.
template <class T, class = void>
inline constexpr RealPart named_real_part =
    is_eigen_quaternion<T> ? RealPart::last : RealPart::unknown;
template <class T>
inline constexpr RealPart named_real_part<
    T, std::enable_if_t<std::is_standard_layout_v<T> && std::is_arithmetic_v<decltype(T::w)>>> =
    offsetof(T, w) == 0 ? RealPart::first : RealPart::last;

/// A type with members x, y, z, w may be a plain vector, whose `x` is free to hold the real part.
/// One that has a conjugate, as GLM's quaternion does, means what its names say.
template <class T, class = void>
inline constexpr bool is_quaternion = is_eigen_quaternion<T>;
template <class T>
inline constexpr bool is_quaternion<T, std::void_t<decltype(conjugate(std::declval<T &>()))>> = true;

/// The matrix inside an Eigen transform, or else the type itself.
template <class T, class = void>
struct MatrixOf {
    using Type = T;
};
template <class T>
struct MatrixOf<T, std::void_t<typename T::AffinePart>> {
    using Type = typename T::MatrixType;
};

/// Whether a matrix type can be `Lines` columns one after another, or rows if not `ByColumn`. A GLM
/// matrix that is used as `point * matrix` holds rows, so only its number of lines is checked.
template <class T, int Lines, bool ByColumn, class = void>
inline constexpr bool may_have_lines = true;
template <class T, int Lines, bool ByColumn>
inline constexpr bool may_have_lines<T, Lines, ByColumn, std::void_t<typename T::col_type>> =
    sizeof(T) == Lines * sizeof(typename T::col_type);
template <class T, int Lines, bool ByColumn>
inline constexpr bool
    may_have_lines<T, Lines, ByColumn, std::enable_if_t<T::IsVectorAtCompileTime == 0>> =
        bool(T::IsRowMajor) != ByColumn &&
        (ByColumn ? int{T::ColsAtCompileTime} : int{T::RowsAtCompileTime}) == Lines;

}  // namespace qk::detail

#endif
