/* The atomics of the IR. OpenCL C 1.2 has no pointer that reaches both global and local memory, so
 * each is defined for either, and BRT_IN picks one. */

#define BRT_IN(space, name) BRT_NAME_IN(space, name)
#define BRT_NAME_IN(space, name) brt_##name##_##space

/* OpenCL C 1.2 has no atomic load. NVIDIA's volatile loads are such. */
#ifdef cl_nv_pragma_unroll
#define BRT_PEEK(word) (*(word))
#else
#define BRT_PEEK(word) atomic_or(word, 0)
#endif

/* `next` is what the leaf becomes if it holds `a`. */
#define BRT_RETRY(space, name, next)                                                               \
    static inline float name(volatile space float *leaf, float b)                                  \
    {                                                                                              \
        volatile space uint *word = (volatile space uint *)leaf;                                   \
        uint seen = BRT_PEEK(word);                                                                \
        BRT_LOOP                                                                                   \
        {                                                                                          \
            float a = as_float(seen);                                                              \
            uint bits = as_uint(next);                                                             \
            uint found = bits == seen ? seen : atomic_cmpxchg(word, seen, bits);                   \
            if (found == seen)                                                                     \
                break;                                                                             \
            seen = found;                                                                          \
        }                                                                                          \
        return as_float(seen);                                                                     \
    }

#define BRT_ATOMIC(space, name, type, value)                                                       \
    BRT_DEFINE(type, brt_atomic_##name##_##space, (volatile space type * leaf, type b), value)
#define BRT_REPLACE(space, name, type, value)                                                      \
    BRT_DEFINE(type, brt_atomic_##name##_##space, (volatile space type * leaf, type a, type b),    \
               value)

#define BRT_ATOMICS(space)                                                                         \
    BRT_ATOMIC(space, add_i32, uint, atomic_add(leaf, b))                                          \
    BRT_ATOMIC(space, smin_i32, uint, atomic_min((volatile space int *)leaf, (int)b))              \
    BRT_ATOMIC(space, smax_i32, uint, atomic_max((volatile space int *)leaf, (int)b))              \
    BRT_ATOMIC(space, umin_i32, uint, atomic_min(leaf, b))                                         \
    BRT_ATOMIC(space, umax_i32, uint, atomic_max(leaf, b))                                         \
    BRT_ATOMIC(space, exchange_i32, uint, atomic_xchg(leaf, b))                                    \
    BRT_REPLACE(space, replace_i32, uint, atomic_cmpxchg(leaf, a, b))                              \
    BRT_ATOMIC(space, exchange_f32, float, atomic_xchg(leaf, b))                                   \
    BRT_REPLACE(space, replace_f32, float,                                                         \
                as_float(atomic_cmpxchg((volatile space uint *)leaf, as_uint(a), as_uint(b))))     \
    BRT_RETRY(space, brt_retried_add_##space, a + b)                                               \
    BRT_RETRY(space, brt_atomic_min_f32_##space, fmin(a, b))                                       \
    BRT_RETRY(space, brt_atomic_max_f32_##space, fmax(a, b))

BRT_ATOMICS(global)
BRT_ATOMICS(local)

BRT_ATOMIC(local, add_f32, float, brt_retried_add_local(leaf, b))

/* NVIDIA's own sum needs no retries, but flushes denormals. Beside a `b` that is large enough, a
 * denormal operand is lost in rounding anyway, and the sum is never one. */
static inline float brt_atomic_add_f32_global(volatile global float *leaf, float b)
{
#ifdef cl_nv_pragma_unroll
    if (fabs(b) >= 0x1p-100f) {
        float a;
        __asm__ volatile("atom.global.add.f32 %0, [%1], %2;"
                         : "=f"(a)
                         : "l"(leaf), "f"(b)
                         : "memory");
        return a;
    }
#endif
    return brt_retried_add_global(leaf, b);
}
