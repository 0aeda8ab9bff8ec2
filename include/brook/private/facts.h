/* Private: what the C compiler knows of a struct or a pointer, in a form that the runtime can
 * check. The macros of <brook/brook.h> pass these facts to twins of the public functions. */
#ifndef BROOK_PRIVATE_FACTS_H
#define BROOK_PRIVATE_FACTS_H

/* The leaves of a struct. C cannot list them, but an initialiser without inner braces visits them
 * in order, so a sample that is filled in that way shows where each lies and what it is. */
typedef struct brt_layout {
    const char *brt_leaves; /* as in brt_kernel, if brcc has read the struct; or else */
    const void *brt_sample; /* or neither, if nothing is known */
    int brt_is_marked;      /* each leaf starts with its brt_scalar, instead of being BRT_SAMPLE */
    int brt_is_whole;       /* the initialiser reached every leaf */
} brt_layout;

#define BRT_SAMPLE (-3)

#define BRT_4_TIMES(x) x, x, x, x
#define BRT_SAMPLES(x) BRT_4_TIMES_OVER(BRT_4_TIMES_OVER(BRT_4_TIMES_OVER(BRT_4_TIMES(x))))
#define BRT_4_TIMES_OVER(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define BRT_SAMPLE_COUNT 256

/* What a pointer may lead to, besides a brt_scalar. */
enum { BRT_LONG_DOUBLES = BRT_DOUBLE + 1, BRT_POINTERS, BRT_A_STREAM };

/* The memory at a pointer. */
typedef struct brt_object {
    int brt_lanes;          /* BRT_STRUCT for a struct, and for void */
    __SIZE_TYPE__ brt_room; /* in bytes, up to the end of the whole object; or the highest size */
} brt_object;

#ifdef __has_builtin
#if __has_builtin(__builtin_dynamic_object_size)
#define BRT_ROOM_AT(pointer) __builtin_dynamic_object_size(pointer, 0)
#endif
#endif
#ifndef BRT_ROOM_AT
#define BRT_ROOM_AT(pointer) __builtin_object_size(pointer, 0)
#endif

/* Gives a new stream its layout, and returns it. After an error the stream is released. */
BRT_API brt_stream brt_lay_out(brt_site, brt_stream, brt_layout);

BRT_API brt_stream brt_wrap_checked(brt_site, const char *, brt_type, brt_layout, int,
                                    const long long *, void *, brt_object);
BRT_API void brt_read_checked(brt_site, brt_stream, const void *, brt_object);
BRT_API void brt_write_checked(brt_site, brt_stream, void *, brt_object);
BRT_API void brt_fill_checked(brt_site, brt_stream, brt_type, brt_layout, const void *);
BRT_API void brt_scan_exclusive_checked(brt_site, brt_stream, brt_stream, const brt_kernel *,
                                        brt_type, brt_layout, const void *);

#ifdef __cplusplus

/* For a function that takes a pointer, whose room the compiler knows only in the caller. */
#define BRT_AT_CALLER __attribute__((__always_inline__))

#define BRT_LAYOUT_OF(T) (::brook::detail::layout_of<T>(0))
#define BRT_OBJECT_AT(pointer)                                                                     \
    (brt_object{decltype(::brook::detail::lanes_at(pointer))::value, BRT_ROOM_AT(pointer)})

#else

/* clang-format off */
#define BRT_IGNORING(warning) _Pragma(BRT_QUOTE(GCC diagnostic ignored warning))

#define BRT_STRUCT_OR_CHAR(T)                                                                      \
    __typeof__(__builtin_choose_expr(                                                              \
        __builtin_classify_type(*(T *)0) == __builtin_classify_type(*(brt_site *)0),               \
        *(T *)0, *(char *)0))

#define BRT_LAYOUT_OF(T)                                                                           \
    __extension__({                                                                                \
        typedef struct {                                                                           \
            BRT_STRUCT_OR_CHAR(T) brt_element;                                                     \
            signed char brt_rest[BRT_SAMPLE_COUNT];                                                \
        } brt_sampled;                                                                             \
        _Pragma("GCC diagnostic push")                                                             \
        BRT_IGNORING("-Wmissing-braces") BRT_IGNORING("-Wmissing-field-initializers")              \
        BRT_IGNORING("-Wconversion") BRT_IGNORING("-Wsign-conversion")                             \
        BRT_IGNORING("-Wint-conversion") BRT_IGNORING("-Woverflow")                                \
        static const brt_sampled brt_filled = {BRT_SAMPLES(BRT_SAMPLE)};                           \
        _Pragma("GCC diagnostic pop")                                                              \
        (brt_layout){0, __builtin_types_compatible_p(BRT_STRUCT_OR_CHAR(T), T) ? &brt_filled : 0,  \
                     0, brt_filled.brt_rest[0] != 0};                                              \
    })

/* T may be incomplete. A parameter's qualifier counts only if the parameter is an array. */
#define BRT_IS_ARRAY(T) (!__builtin_types_compatible_p(void(T), void(T volatile)))
#define BRT_ELEMENT_OF(T) __typeof__(**__builtin_choose_expr(BRT_IS_ARRAY(T), (T *)0, (T **)0))

/* The `typeof` of a pointer to a variable-length array evaluates it, unless a condition forbids. */
#define BRT_POINTEE_OF(pointer)                                                                    \
    __typeof__(*_Generic((pointer), void *: (char *)0, const void *: (char *)0, int: (char *)0,    \
                         default: 1 ? 0 : (pointer)))

#define BRT_LANES_IN(T)                                                                            \
    _Generic((T const volatile *)0,                                                                \
        long double const volatile *: BRT_LONG_DOUBLES,                                            \
        float _Complex const volatile *: BRT_FLOAT,                                                \
        double _Complex const volatile *: BRT_DOUBLE,                                              \
        struct brt_stream_handle const volatile *: BRT_A_STREAM,                                   \
        default: BRT_SCALAR_BEHIND(T, *, BRT_STRUCT) != BRT_STRUCT ? BRT_POINTERS                  \
                                                                   : (int)BRT_SCALAR_OF(T))

#define BRT_OBJECT_AT(pointer)                                                                     \
    ((brt_object){__extension__({                                                                  \
                      typedef BRT_POINTEE_OF(pointer) brt_depth0;                                  \
                      typedef BRT_ELEMENT_OF(brt_depth0) brt_depth1;                               \
                      typedef BRT_ELEMENT_OF(brt_depth1) brt_depth2;                               \
                      typedef BRT_ELEMENT_OF(brt_depth2) brt_depth3;                               \
                      typedef BRT_ELEMENT_OF(brt_depth3) brt_depth4;                               \
                      typedef BRT_ELEMENT_OF(brt_depth4) brt_depth5;                               \
                      BRT_LANES_IN(brt_depth5);                                                    \
                  }),                                                                              \
                  BRT_ROOM_AT(pointer)})
/* clang-format on */

#endif

#endif
