/* Private: a tally is a scatter that only gets atomics of one kind, whose results nobody reads. A
 * thread or group may then work on a copy that starts as identities, and merge that in at its end.
 */
#ifndef BROOK_PRIVATE_TALLY_H
#define BROOK_PRIVATE_TALLY_H

/* X(operation, type, the bits of its identity). For floats those are -0 and a NaN. */
#define BRT_TALLIES(X)                                                                             \
    X(atomic_add, i32, 0)                                                                          \
    X(atomic_smin, i32, 0x7fffffff)                                                                \
    X(atomic_smax, i32, 0x80000000)                                                                \
    X(atomic_umin, i32, 0xffffffff)                                                                \
    X(atomic_umax, i32, 0)                                                                         \
    X(atomic_add, f32, 0x80000000)                                                                 \
    X(atomic_min, f32, 0x7fc00000)                                                                 \
    X(atomic_max, f32, 0x7fc00000)

#define BRT_TALLY(operation, type, identity) BRT_TALLY_##operation##_##type,
typedef enum brt_tally { BRT_NO_TALLY, BRT_TALLIES(BRT_TALLY) } brt_tally;
#undef BRT_TALLY

#endif
