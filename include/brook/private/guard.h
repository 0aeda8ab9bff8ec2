/* Private: assertions that hold what brcc saw against what the C or C++ compiler sees. */
#ifndef BROOK_PRIVATE_GUARD_H
#define BROOK_PRIVATE_GUARD_H

#ifdef __cplusplus
#define BRT_STATIC_ASSERT static_assert
#else
#define BRT_STATIC_ASSERT _Static_assert
#endif

#define BRT_UNCHANGED(what, condition)                                                             \
    BRT_STATIC_ASSERT(condition, what " has changed since brcc ran; run brcc again")

#define BRT_SAME_FIELD(Struct, field, offset, size)                                                \
    BRT_UNCHANGED("the layout of " #Struct, __builtin_offsetof(Struct, field) == (offset) &&       \
                                                sizeof(((Struct *)0)->field) == (size))

#endif
