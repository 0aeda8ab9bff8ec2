/* Private: what Brook's host forms are rewritten to. Only generated code may use it. */
#ifndef BROOK_PRIVATE_HOST_H
#define BROOK_PRIVATE_HOST_H

#pragma GCC system_header

#include <brook/private/call.h>
#include <brook/private/constant.h>
#include <brook/private/guard.h>

/* By this text brcc knows a program that it may replace. */
__attribute__((used)) static const char brt_stamp[] = "@(#) compiled by brcc";

/* This priority runs after the library's own destructors, which may call kernels. */
#if defined __PIC__ && !defined __PIE__
__attribute__((__destructor__(101))) static void brt_before_closing(void)
{
    brt_unload();
}
#endif

/* A static assertion as an expression. clang quotes the condition, so that is given a short name.
 */
#define BRT_REQUIRE(condition, message)                                                            \
    __extension__({                                                                                \
        typedef char brt_fits[(condition) ? 1 : 2];                                                \
        _Static_assert(sizeof(brt_fits) == 1, message);                                            \
    })

/* Streams. */

#define BRT_STREAM(name, T, extents)                                                               \
    brt_declare(BRT_HERE, #name, BRT_TYPE_OF(T), BRT_NUMBERS extents)

/* Where brcc cannot tell that T is no struct. */
#define BRT_STRUCT_STREAM(layout, name, T, extents)                                                \
    brt_lay_out(BRT_HERE, BRT_STREAM(name, T, extents), layout)

/* The layout that brcc has read, unless the C compiler sees another struct. */
#define BRT_LEAVES(T, size, leaves) ((brt_layout){sizeof(T) == (size) ? (leaves) : 0, 0, 0, 0})

#define BRT_ITERATOR(name, T, extents, low, high)                                                  \
    brt_declare_iterator(BRT_HERE, #name, BRT_TYPE_OF(T), BRT_NUMBERS extents, BRT_VALUE(T, low),  \
                         BRT_VALUE(T, high))

#define BRT_SCOPED __attribute__((__cleanup__(brt_leave_scope), __unused__))

static inline void brt_leave_function(brt_stream **brt_held)
{
    if (*brt_held)
        brt_leave_scope(*brt_held);
}

/* Gives a parameter a count of its own, since the function may assign to it. */
#define BRT_HOLD(name)                                                                             \
    brt_stream *brt_held_##name __attribute__((__cleanup__(brt_leave_function), __unused__)) =     \
        (name = brt_retain(name), &name)

/* Of threads that reach a static stream's declaration together, the first wins. */
static inline void brt_publish(brt_stream *brt_target, brt_stream brt_made)
{
    if (!__sync_bool_compare_and_swap(brt_target, (brt_stream)0, brt_made))
        brt_release(brt_made);
}

#define BRT_CREATE_ONCE(name, creation)                                                            \
    (__atomic_load_n(&name, __ATOMIC_ACQUIRE) ? (void)0 : brt_publish(&name, creation))

#define BRT_CREATE_AT_START(name, creation)                                                        \
    __attribute__((__constructor__)) static void brt_create_##name(void)                           \
    {                                                                                              \
        name = creation;                                                                           \
    }                                                                                              \
    extern brt_stream name

/* Ends one declaration in the head of a `for` and makes room for another of a different type. */
#define BRT_THEN_DECLARE(once)                                                                     \
    , *once = (void *)&once;                                                                       \
    once; once = 0) for (

#define BRT_IF_STREAM(x, otherwise) _Generic((x), brt_stream : (x), default : (otherwise))

/* For an assignment in a macro, which may be given streams at one use and numbers at the next. */
#define BRT_ASSIGN_ANY(target, source)                                                             \
    _Generic((target), brt_stream                                                                  \
             : brt_assign_at(BRT_HERE, (brt_stream *)(void *)&(target),                            \
                             BRT_IF_STREAM(source, (brt_stream)0)),                                \
               default                                                                             \
             : ((target) = (source)))

/* Likewise for a macro's own variable. */
#define BRT_HOLD_ANY(name)                                                                         \
    brt_stream *brt_held_##name __attribute__((__cleanup__(brt_leave_function), __unused__)) =     \
        _Generic(                                                                                  \
            (name), brt_stream                                                                     \
            : (brt_retain(BRT_IF_STREAM(name, (brt_stream)0)), (brt_stream *)(void *)&(name)),     \
              default                                                                              \
            : (brt_stream *)0)

/* Views. */

/* The views that are made from here on are released when the block ends. */
#define BRT_MARK_VIEWS                                                                             \
    int brt_mark __attribute__((__cleanup__(brt_release_views), __unused__)) = brt_count_views()

/* Around a full expression. */
/* clang-format off */
#define BRT_BEGIN_VIEWS __extension__({ BRT_MARK_VIEWS;
#define BRT_END_VIEWS ; })
/* clang-format on */

/* A new count of a stream or a view. */
#define BRT_ALIAS(stream)                                                                          \
    BRT_BEGIN_VIEWS brt_retain(stream)                                                             \
    BRT_END_VIEWS

typedef struct brt_corner {
    long long brt_at[4];
} brt_corner;

static inline brt_corner brt_corner_of_number(long long brt_x)
{
    return (brt_corner){{brt_x}};
}

#define BRT_CORNER_OF(Vector, ...)                                                                 \
    static inline brt_corner brt_corner_of_##Vector(Vector brt_v)                                  \
    {                                                                                              \
        return (brt_corner){{__VA_ARGS__}};                                                        \
    }

#define BRT_CORNERS_OF(name)                                                                       \
    BRT_CORNER_OF(name##2, brt_v.x, brt_v.y)                                                       \
    BRT_CORNER_OF(name##3, brt_v.x, brt_v.y, brt_v.z)                                              \
    BRT_CORNER_OF(name##4, brt_v.x, brt_v.y, brt_v.z, brt_v.w)

BRT_CORNERS_OF(int)
BRT_CORNERS_OF(uint)

/* clang-format off */
#define BRT_CORNER(x)                                                                              \
    _Generic((x), brt_host_int2: brt_corner_of_int2, brt_host_uint2: brt_corner_of_uint2,          \
                  brt_host_int3: brt_corner_of_int3, brt_host_uint3: brt_corner_of_uint3,          \
                  brt_host_int4: brt_corner_of_int4, brt_host_uint4: brt_corner_of_uint4,          \
                  default: brt_corner_of_number)(x).brt_at

#define BRT_RANK(x)                                                                                \
    _Generic((x), brt_host_int2: 2, brt_host_uint2: 2, brt_host_int3: 3, brt_host_uint3: 3,        \
                  brt_host_int4: 4, brt_host_uint4: 4, default: 1)
/* clang-format on */

/* The first macro lets an argument that is itself a macro expand to both corners. */
#define BRT_VIEW(...) BRT_VIEW_BETWEEN(__VA_ARGS__)
#define BRT_VIEW_BETWEEN(stream, low, high)                                                        \
    (BRT_REQUIRE(BRT_RANK(low) == BRT_RANK(high), "the corners of a domain differ in width"),      \
     brt_hold_view(                                                                                \
         brt_domain(BRT_HERE, stream, BRT_RANK(low), BRT_CORNER(low), BRT_CORNER(high))))

/* Kernels. */

#define BRT_USE_CONSTANT(name) BRT_UNUSED static const volatile void *const brt_use_##name = &name

/* A kernel may share its name with a library function that the compiler knows undeclared. Its
 * symbol is prefixed, so that it never takes that function's place. */
#ifdef __clang__
#define BRT_ALLOW_BUILTIN_NAME                                                                     \
    _Pragma("GCC diagnostic ignored \"-Wincompatible-library-redeclaration\"")
#else
#define BRT_ALLOW_BUILTIN_NAME _Pragma("GCC diagnostic ignored \"-Wbuiltin-declaration-mismatch\"")
#endif
#define BRT_BEGIN_KERNEL _Pragma("GCC diagnostic push") BRT_ALLOW_BUILTIN_NAME
#define BRT_END_KERNEL _Pragma("GCC diagnostic pop")

/* clang-format off */
/* A reduction's target: a stream or a variable. Twin is T, or another C type that holds the same
 * values, as `long long` does for `long`. */
#define BRT_RESULT(T, Twin, complaint, x)                                                          \
    (BRT_REQUIRE(BRT_CAN_STORE(T, BRT_ADDRESS(T, x)) || BRT_CAN_STORE(Twin, BRT_ADDRESS(T, x)),    \
                 complaint),                                                                       \
     (brt_argument){BRT_IF_STREAM(x, (brt_stream)0),                                               \
                    _Generic((x), brt_stream: (void *)0, default: (void *)BRT_ADDRESS(T, x)), 0})

#define BRT_ADDRESS(T, x) &_Generic((x), brt_stream: *(T *)0, default: (x))
#define BRT_CAN_STORE(T, pointer) _Generic(pointer, T *: 1, volatile T *: 1, default: 0)

#define BRT_IS_SHORTER_ARRAY(x, size)                                                              \
    __builtin_choose_expr(__builtin_constant_p(sizeof(__typeof__(x))),                             \
                          !__builtin_types_compatible_p(__typeof__(x), __typeof__(1 ? (x) : (x)))  \
                              && sizeof(__typeof__(x)) < (size), 0)

#define BRT_IS_TABLE(T, row, x)                                                                    \
    _Generic((x), T *: 1, const T *: 1, T (*)row: 1, const T (*)row: 1, void *: 1,                 \
             const void *: 1, default: 0)

#define BRT_ARRAY(T, Twin, row, x)                                                                 \
    __builtin_choose_expr(BRT_IS_TABLE(T, row, x) || BRT_IS_TABLE(Twin, row, x), (x), (void *)0)

/* A gather that gives every size: a stream or a host array, flat or with the gather's rows. */
#define BRT_TABLE(T, Twin, complaint, sizes, row, x)                                               \
    (BRT_REQUIRE(BRT_IS_TABLE(T, row, x) || BRT_IS_TABLE(Twin, row, x) ||                          \
                 _Generic((x), brt_stream: 1, default: 0), complaint),                             \
     BRT_REQUIRE(!BRT_IS_SHORTER_ARRAY(x, sizeof(T sizes)),                                        \
                 "this array is smaller than the gather"),                                         \
     (brt_argument){BRT_IF_STREAM(x, (brt_stream)0), (void *)BRT_ARRAY(T, Twin, row, x),           \
                    BRT_ROOM_AT(BRT_ARRAY(T, Twin, row, x))})
/* clang-format on */

#endif
