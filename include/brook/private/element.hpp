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

// Initialises a leaf, or each lane of a vector, with its brt_scalar in the first byte.
struct marker {
    template <class Leaf,
              class = typename std::enable_if<scalar_of<Leaf>::value != BRT_STRUCT>::type>
    operator Leaf() const
    {
        constexpr size_t lane_sizes[] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 1, 2, 4, 8};
        unsigned char bytes[sizeof(Leaf)] = {};
        for (size_t at = 0; at < sizeof bytes; at += lane_sizes[scalar_of<Leaf>::value])
            bytes[at] = scalar_of<Leaf>::value;
        Leaf leaf;
        memcpy(static_cast<void *>(&leaf), bytes, sizeof leaf);
        return leaf;
    }
};

template <class T> struct sampled {
    T element;
    char rest[BRT_SAMPLE_COUNT];
};

// A class with a constructor, or with a member that kernels lack, has no sample.
template <class T, class = typename std::enable_if<std::is_class<T>::value>::type,
          class = decltype(sampled<T>{BRT_SAMPLES(marker())})>
brt_layout layout_of(int)
{
    static const sampled<T> filled = {BRT_SAMPLES(marker())};
    return {nullptr, &filled, true, filled.rest[0] != 0};
}

template <class T> brt_layout layout_of(long)
{
    return {};
}

template <int Lanes> using lanes = std::integral_constant<int, Lanes>;

template <class T> struct lanes_in : lanes<scalar_of<T>::value> {
};
template <class T> struct lanes_in<T *> : lanes<BRT_POINTERS> {
};
template <> struct lanes_in<brt_stream_handle> : lanes<BRT_A_STREAM> {
};
template <> struct lanes_in<long double> : lanes<BRT_LONG_DOUBLES> {
};

// For decltype alone.
template <class T>
lanes_in<typename std::remove_cv<typename std::remove_all_extents<T>::type>::type> lanes_at(T *);
lanes<BRT_A_STREAM> lanes_at(const class handle &);
lanes<BRT_STRUCT> lanes_at(const void *);

template <unsigned N> struct number_list {
    long long at[N];
};

template <class... Numbers> number_list<sizeof...(Numbers)> numbers(Numbers... values)
{
    return {{static_cast<long long>(values)...}};
}

// A lone number would fill only the first lane, though in a kernel it fills them all.
template <class Vector> struct whole_vector : Vector {
    using Vector::Vector;
    whole_vector() = default;
    whole_vector(const Vector &value) : Vector(value)
    {
    }
    whole_vector(decltype(Vector::x)) = delete; // give every lane
};

template <class T>
using whole_value =
    typename std::conditional<std::is_class<T>::value && scalar_of<T>::value != BRT_STRUCT &&
                                  std::is_convertible<int, T>::value,
                              whole_vector<T>, T>::type;

template <class T> const T *address_of(const whole_value<T> &value)
{
    return &value;
}

} // namespace detail
} // namespace brook

#endif
