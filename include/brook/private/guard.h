/* Private: assertions that hold what brcc saw against what the C or C++ compiler sees. */
#ifndef BROOK_PRIVATE_GUARD_H
#define BROOK_PRIVATE_GUARD_H

#ifdef __cplusplus
#define BRT_STATIC_ASSERT static_assert
#else
#define BRT_STATIC_ASSERT _Static_assert
#endif

#define BRT_HAS_CHANGED                                                                            \
    " has changed since brcc ran; run brcc again, with the C flags after --cflags"

#define BRT_UNCHANGED(what, condition) BRT_STATIC_ASSERT(condition, what BRT_HAS_CHANGED)

/* In this form gcc and clang take strings and floats in an integer constant. */
#define BRT_FOLDED(condition) (__builtin_constant_p(condition) ? (condition) : 0)

#define BRT_SPELLING(...) #__VA_ARGS__

#define BRT_SAME_SPELLING(what, is, was)                                                           \
    __extension__ BRT_UNCHANGED(                                                                   \
        what, BRT_FOLDED(!__builtin_strcmp(BRT_SPELLING(is), BRT_SPELLING(was))))

/* Differs between signed, unsigned and floating numbers. */
#define BRT_KIND_OF(x) ((0 * (x)-1) / 2)

/* The spelling settles what cannot be folded, and a NaN. Else the kind counts too, as 1 / 2 and
 * 1.0 / 2 differ; and so do missing parentheses, which a product brings to light. */
#define BRT_SAME_NUMBER(what, is, was)                                                             \
    __extension__ BRT_UNCHANGED(                                                                   \
        what, BRT_FOLDED(!__builtin_strcmp(BRT_SPELLING(is), BRT_SPELLING(was))) ||                \
                  BRT_FOLDED((is) == (was) && BRT_KIND_OF(is) == BRT_KIND_OF(was) &&               \
                             (0 * is) == (0 * was)))

/* Whether a number or a vector has lanes of the type with this name. In C++, one such as wchar_t is
 * a type of its own, and passes. */
#ifdef __cplusplus
#define BRT_LANES_OF(T) (::brook::detail::scalar_of<std::remove_cv<T>::type>::value)
#define BRT_HAS_LANES(x, name)                                                                     \
    (BRT_LANES_OF(__typeof__(x)) == BRT_LANES_OF(brt_host_##name##2) ||                            \
     BRT_LANES_OF(__typeof__(x)) == BRT_STRUCT)
#else
#define BRT_HAS_LANES(x, name) (BRT_SCALAR_OF(__typeof__(x)) == BRT_SCALAR_OF(brt_host_##name##2))
#endif

#define BRT_SAME_FIELD(Struct, field, offset, size, has_lanes)                                     \
    BRT_UNCHANGED("the layout of " #Struct, __builtin_offsetof(Struct, field) == (offset) &&       \
                                                sizeof(((Struct *)0)->field) == (size) &&          \
                                                (has_lanes))

#endif
