// Private: element types and lists of numbers, as the C++ headers hand them to the runtime.
#ifndef BROOK_PRIVATE_ELEMENT_HPP
#define BROOK_PRIVATE_ELEMENT_HPP

#include <type_traits>

namespace brook
{
namespace detail
{

template <class T, bool = std::is_enum<T>::value>
struct scalar_of : std::integral_constant<brt_scalar, BRT_STRUCT> {
};

template <class T> struct scalar_of<T, true> : scalar_of<typename std::underlying_type<T>::type> {
};

#define BRT_ONE_WIDTH(T, scalar)                                                                   \
    template <> struct scalar_of<T> : std::integral_constant<brt_scalar, scalar> {                 \
    }
#define BRT_ALL_WIDTHS(name, scalar)                                                               \
    BRT_ONE_WIDTH(name, scalar);                                                                   \
    BRT_ONE_WIDTH(name##2, scalar);                                                                \
    BRT_ONE_WIDTH(name##3, scalar);                                                                \
    BRT_ONE_WIDTH(name##4, scalar)

BRT_ALL_WIDTHS(bool, BRT_BOOL);
BRT_ALL_WIDTHS(char, BRT_CHAR);
BRT_ALL_WIDTHS(uchar, BRT_UCHAR);
BRT_ALL_WIDTHS(short, BRT_SHORT);
BRT_ALL_WIDTHS(ushort, BRT_USHORT);
BRT_ALL_WIDTHS(int, BRT_INT);
BRT_ALL_WIDTHS(uint, BRT_UINT);
BRT_ALL_WIDTHS(long, BRT_LONG);
BRT_ALL_WIDTHS(ulong, BRT_ULONG);
BRT_ALL_WIDTHS(::fixed, BRT_FIXED); // not std::fixed
BRT_ALL_WIDTHS(shortfixed, BRT_SHORTFIXED);
BRT_ALL_WIDTHS(float, BRT_FLOAT);
BRT_ALL_WIDTHS(double, BRT_DOUBLE);
BRT_ONE_WIDTH(signed char, BRT_CHAR);
BRT_ONE_WIDTH(long long, BRT_LONG);
BRT_ONE_WIDTH(unsigned long long, BRT_ULONG);

#undef BRT_ALL_WIDTHS
#undef BRT_ONE_WIDTH

template <class T> constexpr brt_type type_of()
{
    static_assert(std::is_trivially_copyable<T>::value, "a stream's elements are copied as bytes");
    return {scalar_of<T>::value, sizeof(T)};
}

// A number of a type that kernels lack, such as a long double, becomes the nearest that they have.
template <class Given, class T = typename std::decay<Given>::type>
using passed_as = typename std::conditional<
    scalar_of<T>::value != BRT_STRUCT, T,
    typename std::conditional<
        std::is_floating_point<T>::value, double,
        typename std::conditional<std::is_integral<T>::value && sizeof(T) <= sizeof(long long),
                                  long long, T>::type>::type>::type;

template <class T> constexpr brt_type type_of_value()
{
    static_assert(!std::is_pointer<T>::value, "this takes a value, not a pointer or a stream");
    return type_of<T>();
}

// Exists if a U can stand for a T, as `long long` does for `long`.
template <class U, class T>
using if_same_element = typename std::enable_if<std::is_same<U, T>::value ||
                                                (scalar_of<T>::value != BRT_STRUCT &&
                                                 scalar_of<U>::value == scalar_of<T>::value &&
                                                 sizeof(U) == sizeof(T))>::type;

template <unsigned N> struct number_list {
    long long at[N];
};

template <class... Numbers> number_list<sizeof...(Numbers)> numbers(Numbers... values)
{
    return {{static_cast<long long>(values)...}};
}

template <class T> const T *address_of(const T &value)
{
    return &value;
}

} // namespace detail
} // namespace brook

#endif
