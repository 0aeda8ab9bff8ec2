/* Private: a tally is a scatter that only gets atomics of one kind, whose results nobody reads. A
 * thread or group may then work on a copy that starts as identities, and merge that in at its end.
 */
#ifndef BROOK_PRIVATE_TALLY_H
#define BROOK_PRIVATE_TALLY_H

/* X(operation, type, the bits of its identity). For floats those are -0 and a NaN. */
#define BRT_TALLIES(X)                                                                             \
    X(atomic_add, i32, 0)                                                                          \
    X(atomic_and, i32, 0xffffffff)                                                                 \
    X(atomic_or, i32, 0)                                                                           \
    X(atomic_xor, i32, 0)                                                                          \
    X(atomic_smin, i32, 0x7fffffff)                                                                \
    X(atomic_smax, i32, 0x80000000)                                                                \
    X(atomic_umin, i32, 0xffffffff)                                                                \
    X(atomic_umax, i32, 0)                                                                         \
    X(atomic_add, f32, 0x80000000)                                                                 \
    X(atomic_min, f32, 0x7fc00000)                                                                 \
    X(atomic_max, f32, 0x7fc00000)                                                                 \
    X(atomic_add, i64, 0)                                                                          \
    X(atomic_add, f64, 0x8000000000000000)

#define BRT_TALLY(operation, type, identity) BRT_TALLY_##operation##_##type,
typedef enum brt_tally { BRT_NO_TALLY, BRT_TALLIES(BRT_TALLY) } brt_tally;
#undef BRT_TALLY

/* A float that grows drops more and more of what is added to it. The runtime keeps count of that,
 * and is told of each leaf that held `a` when a noticeable part of `b` was rounded away. */
typedef struct brt_losses {
    void (*make_up)(struct brt_losses *, char *leaf, float a, float b);
} brt_losses;

/* What a thread's atomics have to know of a scatter. */
typedef struct brt_sharing {
    int is_shared; /* other threads may be writing to it */
    /* Float sums go to a copy that has a double for each float, or else are minded by this. */
    brt_losses *losses;
} brt_sharing;

#endif
