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
    (::brook::detail::type_of_value<T>()), BRT_VALUE(T, static_cast<T>(value))
#define BRT_EXTENTS(...) (::brook::detail::numbers(__VA_ARGS__).at)

#else

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define BRT_WIDTHS(Lane, name, scalar)                                                             \
    Lane *: scalar, brt_host_##name##2 *: scalar, brt_host_##name##3 *: scalar,                    \
    brt_host_##name##4 *: scalar
/* NOLINTEND(bugprone-macro-parentheses) */

#define BRT_SCALAR_OF(T)                                                                           \
    _Generic((T *)0,                                                                               \
        BRT_WIDTHS(_Bool, bool, BRT_BOOL),                                                         \
        BRT_WIDTHS(char, char, BRT_CHAR),                                                          \
        BRT_WIDTHS(unsigned char, uchar, BRT_UCHAR),                                               \
        BRT_WIDTHS(short, short, BRT_SHORT),                                                       \
        BRT_WIDTHS(unsigned short, ushort, BRT_USHORT),                                            \
        BRT_WIDTHS(int, int, BRT_INT),                                                             \
        BRT_WIDTHS(unsigned, uint, BRT_UINT),                                                      \
        BRT_WIDTHS(long, long, BRT_LONG),                                                          \
        BRT_WIDTHS(unsigned long, ulong, BRT_ULONG),                                               \
        BRT_WIDTHS(brt_host_fixed, fixed, BRT_FIXED),                                              \
        BRT_WIDTHS(brt_host_shortfixed, shortfixed, BRT_SHORTFIXED),                               \
        BRT_WIDTHS(float, float, BRT_FLOAT),                                                       \
        BRT_WIDTHS(double, double, BRT_DOUBLE),                                                    \
        signed char *: BRT_CHAR,                                                                   \
        long long *: BRT_LONG,                                                                     \
        unsigned long long *: BRT_ULONG,                                                           \
        default: BRT_STRUCT)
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

/* Two arguments: the type of a value, and its address. The comma drops its qualifiers. */
#define BRT_TYPED(value) BRT_TYPED_AS(BRT_PASSED_AS(__typeof__((void)0, value)), value)
#define BRT_TYPED_AS(T, value)                                                                     \
    __extension__({                                                                                \
        _Static_assert(__builtin_classify_type(*(T *)0) != __builtin_classify_type(""),            \
                       "this takes a value, not a pointer or a stream");                           \
        BRT_TYPE_OF(T);                                                                            \
    }),                                                                                            \
        ((const T[]){value})

#define BRT_EXTENTS(...) ((const long long[]){__VA_ARGS__})

#endif

/* Two arguments: how many numbers there are, and their array. Without the typeof, clang warns of
 * side effects in sizeof. */
#define BRT_NUMBERS(...)                                                                           \
    (int)(sizeof(__typeof__(BRT_EXTENTS(__VA_ARGS__))) / sizeof(long long)),                       \
        BRT_EXTENTS(__VA_ARGS__)

#define BRT_FIRST(first, ...) first

#endif
