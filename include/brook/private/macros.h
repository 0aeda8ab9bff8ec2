/* Private: what the macros of <brook/brook.h> are made of. */
#ifndef BROOK_PRIVATE_MACROS_H
#define BROOK_PRIVATE_MACROS_H

#ifdef __cplusplus
#define BRT_API extern "C" __attribute__((visibility("default")))
#else
#define BRT_API __attribute__((visibility("default")))
#endif

#define BRT_PASTE(a, b) a##b
#define BRT_QUOTE(text) #text
#define BRT_PLACE_AT(line) __FILE__ ":" BRT_QUOTE(line)

/* The name of a stream that has none. */
#define BRT_PLACE BRT_PLACE_AT(__LINE__)

#ifdef __cplusplus

#define BRT_VALUE(T, value) (::brook::detail::address_of<T>(value))
#define BRT_TYPED(value) BRT_TYPED_AS(::brook::detail::passed_as<decltype(value)>, value)
#define BRT_TYPED_AS(T, value)                                                                     \
    (::brook::detail::type_of_value<T>()), BRT_LAYOUT_OF(T), BRT_VALUE(T, static_cast<T>(value))
#define BRT_EXTENTS(...) (::brook::detail::numbers(__VA_ARGS__).at)

#else

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define BRT_WIDTHS(Lane, name, to, scalar)                                                         \
    Lane to: scalar, brt_host_##name##2 to: scalar, brt_host_##name##3 to: scalar,                 \
    brt_host_##name##4 to: scalar
/* NOLINTEND(bugprone-macro-parentheses) */

/* The scalar of the lanes of T; or with a star, of those that a T points to. */
#define BRT_SCALAR_OF(T) BRT_SCALAR_BEHIND(T, , BRT_SCALAR_OF_ENUM(T))
#define BRT_SCALAR_BEHIND(T, star, otherwise)                                                      \
    BRT_SCALAR_AT((T const volatile *)0, star const volatile *, otherwise)
#define BRT_SCALAR_AT(pointer, to, otherwise)                                                      \
    _Generic(pointer,                                                                              \
        BRT_WIDTHS(_Bool, bool, to, BRT_BOOL),                                                     \
        BRT_WIDTHS(char, char, to, BRT_CHAR),                                                      \
        BRT_WIDTHS(unsigned char, uchar, to, BRT_UCHAR),                                           \
        BRT_WIDTHS(short, short, to, BRT_SHORT),                                                   \
        BRT_WIDTHS(unsigned short, ushort, to, BRT_USHORT),                                        \
        BRT_WIDTHS(int, int, to, BRT_INT),                                                         \
        BRT_WIDTHS(unsigned, uint, to, BRT_UINT),                                                  \
        BRT_WIDTHS(long, long, to, BRT_LONG),                                                      \
        BRT_WIDTHS(unsigned long, ulong, to, BRT_ULONG),                                           \
        BRT_WIDTHS(brt_host_fixed, fixed, to, BRT_FIXED),                                          \
        BRT_WIDTHS(brt_host_shortfixed, shortfixed, to, BRT_SHORTFIXED),                           \
        BRT_WIDTHS(float, float, to, BRT_FLOAT),                                                   \
        BRT_WIDTHS(double, double, to, BRT_DOUBLE),                                                \
        signed char to: BRT_CHAR,                                                                  \
        long long to: BRT_LONG,                                                                    \
        unsigned long long to: BRT_ULONG,                                                          \
        default: otherwise)

/* _Generic does not match a qualified enum with its integer. */
#define BRT_SCALAR_OF_ENUM(T)                                                                      \
    (__builtin_types_compatible_p(T, unsigned) ? BRT_UINT :                                        \
     __builtin_types_compatible_p(T, int) ? BRT_INT :                                              \
     __builtin_types_compatible_p(T, unsigned long) ? BRT_ULONG :                                  \
     __builtin_types_compatible_p(T, long) ? BRT_LONG :                                            \
     __builtin_types_compatible_p(T, unsigned short) ? BRT_USHORT :                                \
     __builtin_types_compatible_p(T, short) ? BRT_SHORT :                                          \
     __builtin_types_compatible_p(T, unsigned char) ? BRT_UCHAR :                                  \
     __builtin_types_compatible_p(T, signed char) ? BRT_CHAR : BRT_STRUCT)
/* clang-format on */

/* The address of a value as a T. The conditional refuses a scalar where T is a vector. */
#define BRT_VALUE(T, value) ((const T[]){1 ? (value) : *(T *)0})

/* A number of a type that kernels lack, such as a long double or a bit-field, becomes the nearest
 * that they have. */
#define BRT_IS_ODD(T, like)                                                                        \
    (BRT_SCALAR_OF(T) == BRT_STRUCT &&                                                             \
     __builtin_classify_type(*(T *)0) == __builtin_classify_type(like))
#define BRT_PASSED_AS(T)                                                                           \
    __typeof__(__builtin_choose_expr(                                                              \
        BRT_IS_ODD(T, 0.0), 0.0,                                                                   \
        __builtin_choose_expr(BRT_IS_ODD(T, 0) && sizeof(T) <= sizeof(long long), 0LL, *(T *)0)))

/* Three arguments: the type of a value, its layout and its address. The comma drops its qualifiers.
 */
#define BRT_TYPED(value) BRT_TYPED_AS(BRT_PASSED_AS(__typeof__((void)0, value)), value)
#define BRT_TYPED_AS(T, value)                                                                     \
    __extension__({                                                                                \
        _Static_assert(__builtin_classify_type(*(T *)0) != __builtin_classify_type(""),            \
                       "this takes a value, not a pointer or a stream");                           \
        BRT_TYPE_OF(T);                                                                            \
    }),                                                                                            \
        BRT_LAYOUT_OF(T), ((const T[]){value})

#define BRT_EXTENTS(...) ((const long long[]){__VA_ARGS__})

#endif

/* Two arguments: how many numbers there are, and their array. Without the typeof, clang warns of
 * side effects in sizeof. */
#define BRT_NUMBERS(...)                                                                           \
    (int)(sizeof(__typeof__(BRT_EXTENTS(__VA_ARGS__))) / sizeof(long long)),                       \
        BRT_EXTENTS(__VA_ARGS__)

#define BRT_FIRST(first, ...) first

#endif
