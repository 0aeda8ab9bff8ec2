/* Private: holds the host's `const` objects against the values that kernels were compiled with. C
 * has no constant expression for their bytes, so they are compared as the program starts. */
#ifndef BROOK_PRIVATE_CONSTANT_H
#define BROOK_PRIVATE_CONSTANT_H

#include <brook/private/cxx.h>
#include <brook/private/guard.h>

/* What follows `= ` after this is the initialiser that brcc saw. */
#define BRT_SAME_CONSTANT(name)                                                                    \
    static __typeof__(name) brt_was_##name;                                                        \
    __attribute__((__constructor__(101))) static void brt_compare_##name(void)                     \
    {                                                                                              \
        const volatile char *brt_is = (const volatile char *)&(name);                              \
        const volatile char *brt_was = (const volatile char *)&brt_was_##name;                     \
        for (unsigned long brt_i = 0; brt_i < sizeof(name); brt_i++)                               \
            if (brt_is[brt_i] != brt_was[brt_i]) {                                                 \
                brt_raise(BRT_HERE, #name, "its value" BRT_HAS_CHANGED);                           \
                return;                                                                            \
            }                                                                                      \
    }                                                                                              \
    static __typeof__(name) brt_was_##name

#endif
