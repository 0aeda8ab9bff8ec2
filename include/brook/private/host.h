/* Private: what Brook's host forms are rewritten to. Only generated code may use it. */
#ifndef BROOK_PRIVATE_HOST_H
#define BROOK_PRIVATE_HOST_H

#include <brook/private/call.h>
#include <brook/private/guard.h>

/* By this text brcc knows a program that it may replace. */
__attribute__((used)) static const char brt_stamp[] = "@(#) compiled by brcc";

#define BRT_UNUSED __attribute__((__unused__))

/* Streams. */

#define BRT_STREAM(name, T, rank, extents)                                                         \
    brt_declare(BRT_HERE, #name, BRT_TYPE_OF(T), rank, BRT_EXTENTS extents)

#define BRT_ITERATOR(name, T, rank, extents, low, high)                                            \
    brt_declare_iterator(BRT_HERE, #name, BRT_TYPE_OF(T), rank, BRT_EXTENTS extents,               \
                         BRT_VALUE(T, low), BRT_VALUE(T, high))

#define BRT_SCOPED __attribute__((__cleanup__(brt_leave_scope), __unused__))

static inline void brt_leave_function(brt_stream **brt_held)
{
    brt_leave_scope(*brt_held);
}

/* Gives a parameter a count of its own, since the function may assign to it. */
#define BRT_HOLD(name)                                                                             \
    brt_stream *brt_held_##name __attribute__((__cleanup__(brt_leave_function), __unused__)) =     \
        (brt_retain(name), &name)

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
#define BRT_THEN_DECLARE(pass)                                                                     \
    , *pass = (void *)&pass;                                                                       \
    pass; pass = 0) for (

#define BRT_IF_STREAM(x, otherwise) _Generic((x), brt_stream : (x), default : (otherwise))

/* For an assignment in a macro, which may be given streams at one use and numbers at the next. */
#define BRT_ASSIGN_ANY(target, source)                                                             \
    _Generic((target), brt_stream                                                                  \
             : brt_assign((brt_stream *)(void *)&(target), BRT_IF_STREAM(source, (brt_stream)0)),  \
               default                                                                             \
             : ((target) = (source)))

/* Kernels. */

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
#define BRT_RESULT(T, Twin, x)                                                                     \
    ((brt_argument){BRT_IF_STREAM(x, (brt_stream)0),                                               \
                    _Generic(_Generic((x), Twin: *(T *)0, default: (x)),                           \
                             brt_stream: (void *)0,                                                \
                             T: &_Generic((x), brt_stream: *(T *)0, default: (x)))})

#define BRT_IS_SHORTER_ARRAY(x, size)                                                              \
    __builtin_choose_expr(__builtin_constant_p(sizeof(__typeof__(x))),                             \
                          !__builtin_types_compatible_p(__typeof__(x), __typeof__(1 ? (x) : (x)))  \
                              && sizeof(__typeof__(x)) < (size), 0)

#define BRT_REFUSE_SHORT_ARRAY(x, size)                                                            \
    (void)sizeof(struct {                                                                          \
        _Static_assert(!BRT_IS_SHORTER_ARRAY(x, size), "this array is smaller than the gather");   \
        int brt_member;                                                                            \
    })

#define BRT_POINTERS_TO(T, row, result)                                                            \
    T *: result, const T *: result, T (*)row: result, const T (*)row: result

/* A gather that gives every size: a stream or a host array, flat or with the gather's rows. */
#define BRT_TABLE(T, Twin, sizes, row, x)                                                          \
    (BRT_REFUSE_SHORT_ARRAY(x, sizeof(T sizes)),                                                   \
     (brt_argument){BRT_IF_STREAM(x, (brt_stream)0),                                               \
                    (void *)_Generic(_Generic((x), BRT_POINTERS_TO(Twin, row, (T *)0),             \
                                              default: (x)),                                       \
                                     brt_stream: (void *)0, void *: (x), const void *: (x),        \
                                     BRT_POINTERS_TO(T, row, (x)))})
/* clang-format on */

#endif
