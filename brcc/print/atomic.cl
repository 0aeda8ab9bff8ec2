/* The atomics of the IR. OpenCL C 1.2 has no pointer that reaches both global and local memory, so
 * each is defined for either. */

/* OpenCL C 1.2 has no atomic load. The volatile loads of NVIDIA's driver and of PoCL are such. */
#if defined cl_nv_pragma_unroll || defined POCL_DEVICE_ADDRESS_BITS
#define BRT_PEEK(prefix, word) (*(word))
#else
#define BRT_PEEK(prefix, word) prefix##_add(word, 0)
#endif

/* `next` is what the leaf becomes if it holds `a`. U is an integer of its size, and `prefix` starts
 * the names of the atomics on that. */
#define BRT_RETRY(space, name, F, U, prefix, next)                                                 \
    static inline F name(volatile space F *leaf, F b)                                              \
    {                                                                                              \
        volatile space U *word = (volatile space U *)leaf;                                         \
        U seen = BRT_PEEK(prefix, word);                                                           \
        BRT_LOOP                                                                                   \
        {                                                                                          \
            F a = as_##F(seen);                                                                    \
            U bits = as_##U(next);                                                                 \
            U found = bits == seen ? seen : prefix##_cmpxchg(word, seen, bits);                    \
            if (found == seen)                                                                     \
                break;                                                                             \
            seen = found;                                                                          \
        }                                                                                          \
        return as_##F(seen);                                                                       \
    }

#define BRT_ATOMIC(space, name, type, value)                                                       \
    BRT_DEFINE(type, brt_atomic_##name##_##space, (volatile space type * leaf, type b), value)

#define BRT_ATOMICS(space)                                                                         \
    BRT_ATOMIC(space, add_i32, uint, atomic_add(leaf, b))                                          \
    BRT_ATOMIC(space, and_i32, uint, atomic_and(leaf, b))                                          \
    BRT_ATOMIC(space, or_i32, uint, atomic_or(leaf, b))                                            \
    BRT_ATOMIC(space, xor_i32, uint, atomic_xor(leaf, b))                                          \
    BRT_ATOMIC(space, smin_i32, uint, atomic_min((volatile space int *)leaf, (int)b))              \
    BRT_ATOMIC(space, smax_i32, uint, atomic_max((volatile space int *)leaf, (int)b))              \
    BRT_ATOMIC(space, umin_i32, uint, atomic_min(leaf, b))                                         \
    BRT_ATOMIC(space, umax_i32, uint, atomic_max(leaf, b))                                         \
    BRT_ATOMIC(space, exchange_i32, uint, atomic_xchg(leaf, b))                                    \
    BRT_ATOMIC(space, exchange_f32, float, atomic_xchg(leaf, b))                                   \
    BRT_RETRY(space, brt_retried_add_f32_##space, float, uint, atomic, a + b)                      \
    BRT_RETRY(space, brt_atomic_min_f32_##space, float, uint, atomic, fmin(a, b))                  \
    BRT_RETRY(space, brt_atomic_max_f32_##space, float, uint, atomic, fmax(a, b))

BRT_ATOMICS(global)
BRT_ATOMICS(local)

/* No tally takes these. */
#define BRT_REPLACE(format, T, U, prefix)                                                          \
    static inline T brt_atomic_replace_##format##_global(volatile global T *leaf, T a, T b)        \
    {                                                                                              \
        volatile global U *word = (volatile global U *)leaf;                                       \
        return as_##T(as_##U(a) == as_##U(b) ? BRT_PEEK(prefix, word)                              \
                                             : prefix##_cmpxchg(word, as_##U(a), as_##U(b)));      \
    }

BRT_REPLACE(i32, uint, uint, atomic)
BRT_REPLACE(f32, float, uint, atomic)

#ifdef __ENDIAN_LITTLE__
#define BRT_SHIFT(T, bytes) (8 * (bytes))
#else
#define BRT_SHIFT(T, bytes) (8 * (4 - sizeof(T) - (bytes)))
#endif

/* A narrow leaf is replaced with the word around it, which the runtime keeps within a buffer. */
#define BRT_REPLACE_NARROW(format, T, U)                                                           \
    static inline uint brt_atomic_replace_##format##_global(volatile global T *leaf, uint a,       \
                                                            uint b)                                \
    {                                                                                              \
        uint bytes = (uint)((uintptr_t)leaf % 4), shift = BRT_SHIFT(T, bytes);                     \
        volatile global uint *word = (volatile global uint *)((global char *)leaf - bytes);        \
        uint seen = BRT_PEEK(atomic, word), change = (uint)(U)(a ^ b) << shift;                    \
        BRT_LOOP                                                                                   \
        {                                                                                          \
            bool replaces = change != 0 && (U)(seen >> shift) == (U)a;                             \
            uint found = replaces ? atomic_cmpxchg(word, seen, seen ^ change) : seen;              \
            if (found == seen)                                                                     \
                break;                                                                             \
            seen = found;                                                                          \
        }                                                                                          \
        return as_##T((U)(seen >> shift));                                                         \
    }

BRT_REPLACE_NARROW(i8, char, uchar)
BRT_REPLACE_NARROW(u8, uchar, uchar)
BRT_REPLACE_NARROW(i16, short, ushort)
BRT_REPLACE_NARROW(u16, ushort, ushort)

/* NVIDIA's own sum is several times faster than retries. In local memory it keeps denormals. */
static inline float brt_atomic_add_f32_local(volatile local float *leaf, float b)
{
#ifdef cl_nv_pragma_unroll
    float a;
    __asm__ volatile("atom.shared.add.f32 %0, [%1], %2;" : "=f"(a) : "l"(leaf), "f"(b) : "memory");
    return a;
#else
    return brt_retried_add_f32_local(leaf, b);
#endif
}

/* In global memory it flushes them. Beside a `b` that is large enough, a denormal operand is lost
 * in rounding anyway, and the sum is never one. */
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
    return brt_retried_add_f32_global(leaf, b);
}

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

BRT_ATOMIC(global, add_i64, ulong, atom_add(leaf, b))
BRT_ATOMIC(local, add_i64, ulong, atom_add(leaf, b))
BRT_REPLACE(i64, ulong, ulong, atom)

#ifdef cl_khr_fp64
BRT_REPLACE(f64, double, ulong, atom)
BRT_RETRY(local, brt_atomic_add_f64_local, double, ulong, atom, a + b)

#if BRT_ADDS_DOUBLES
static inline double brt_atomic_add_f64_global(volatile global double *leaf, double b)
{
    double a;
    __asm__ volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(a) : "l"(leaf), "d"(b) : "memory");
    return a;
}
#else
BRT_RETRY(global, brt_atomic_add_f64_global, double, ulong, atom, a + b)
#endif
#endif
#endif
