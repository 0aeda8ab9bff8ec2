/* Private: assertions that hold what brcc saw against what the C or C++ compiler sees. */
#ifndef BROOK_PRIVATE_GUARD_H
#define BROOK_PRIVATE_GUARD_H

#ifdef __cplusplus
#define BRT_STATIC_ASSERT static_assert
#else
#define BRT_STATIC_ASSERT _Static_assert
#endif

#define BRT_HAS_CHANGED " has changed since brcc ran; run brcc again"

#define BRT_UNCHANGED(what, condition) BRT_STATIC_ASSERT(condition, what BRT_HAS_CHANGED)

/* In this form gcc and clang take strings and floats in an integer constant. */
#define BRT_FOLDED(condition) (__builtin_constant_p(condition) ? (condition) : 0)

#define BRT_SPELLING(...) #__VA_ARGS__

#define BRT_SAME_SPELLING(what, is, was) \
    __extension__ BRT_UNCHANGED(what, BRT_FOLDED(!__builtin_strcmp(BRT_SPELLING(is), BRT_SPELLING(was))))

/* The spelling settles what cannot be folded, and a NaN. */
#define BRT_SAME_REAL(what, is, was) \
    __extension__ BRT_UNCHANGED(what, BRT_FOLDED(!__builtin_strcmp(BRT_SPELLING(is), BRT_SPELLING(was))) || BRT_FOLDED((is) == (was)))

#define BRT_IS_FLOATING(x) (__builtin_classify_type(x) == __builtin_classify_type(0.0))

#define BRT_SAME_FIELD(Struct, field, offset, size)                                                \
    BRT_UNCHANGED("the layout of " #Struct, __builtin_offsetof(Struct, field) == (offset) &&       \
                                                sizeof(((Struct *)0)->field) == (size))

#endif
