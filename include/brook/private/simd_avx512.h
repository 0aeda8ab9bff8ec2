/* Part of simd.h: 16 lanes, with AVX-512. See simd_template.h for what is defined here.
 *
 * Most built-ins end with the result for masked lanes, the mask (-1: every lane is computed) and
 * the rounding mode. */

#define BRT_TARGET_avx512 __attribute__((__target__("avx512f,avx512dq,avx512bw,avx512vl,avx2,fma")))

#define V(name) brt_avx512_##name
#define BRT_TARGET BRT_TARGET_avx512
#define BRT_LANES 16
#define BRT_BLOCK 16
#define BRT_LOW_LANES(f, x) f(0, x), f(1, x), f(2, x), f(3, x), f(4, x), f(5, x), f(6, x), f(7, x)
#define BRT_HIGH_LANES(f, x)                                                                       \
    f(8, x), f(9, x), f(10, x), f(11, x), f(12, x), f(13, x), f(14, x), f(15, x)

#define BRT_CURRENT_ROUNDING 4

#define BRT_NATIVE_ANY(mask) __builtin_ia32_cvtd2mask512((vs32)(mask))
#define BRT_NATIVE_FMA(packed, a, b, c)                                                            \
    __builtin_ia32_vfmadd##packed##512_mask(a, b, c, -1, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_MASKED_FMA(a, b, c, mask)                                                       \
    __builtin_ia32_vfmaddps512_mask3(a, b, c, BRT_NATIVE_ANY(mask), BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_ROUND(packed, a, mode)                                                          \
    __builtin_ia32_rndscale##packed##_mask(a, mode, a, -1, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_RSQRT14(a) __builtin_ia32_rsqrt14ps512_mask(a, a, -1)
#define BRT_NATIVE_STREAM(address, a) __builtin_ia32_movntps512(address, a)
#define BRT_NATIVE_MASKED_STORE(address, mask, a)                                                  \
    __builtin_ia32_storedqusi512_mask(address, a, BRT_NATIVE_ANY(mask))
#define BRT_NATIVE_GATHER(base, index) __builtin_ia32_gathersiv16si((vs32){0}, base, index, -1, 4)
#define BRT_NATIVE_WIDE_GATHER(base, bytes)                                                        \
    __builtin_ia32_gatherdiv8di((hs64){0}, base, bytes, -1, 1)

#ifdef __clang__
#define BRT_NATIVE_MIN(packed, a, b) __builtin_ia32_min##packed##512(a, b, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_MAX(packed, a, b) __builtin_ia32_max##packed##512(a, b, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_SQRT(packed, a) __builtin_ia32_sqrt##packed##512(a, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_PERMUTE(a, places) __builtin_ia32_permvarsi512(a, places)
#define BRT_NATIVE_BYTE_SHUFFLE(a, places) __builtin_ia32_pshufb512(a, places)
#else
#define BRT_NATIVE_PERMUTE(a, places) __builtin_ia32_permvarsi512_mask(a, places, a, -1)
#define BRT_NATIVE_BYTE_SHUFFLE(a, places) __builtin_ia32_pshufb512_mask(a, places, a, -1)
#define BRT_NATIVE_MIN(packed, a, b)                                                               \
    __builtin_ia32_min##packed##512_mask(a, b, a, -1, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_MAX(packed, a, b)                                                               \
    __builtin_ia32_max##packed##512_mask(a, b, a, -1, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_SQRT(packed, a)                                                                 \
    __builtin_ia32_sqrt##packed##512_mask(a, a, -1, BRT_CURRENT_ROUNDING)
#define BRT_NATIVE_EXTREME(instruction, a, b) __builtin_ia32_##instruction##512_mask(a, b, a, -1)
#define BRT_NATIVE_WIDEN_BYTES(a) __builtin_ia32_pmovzxbw512_mask(a, (V(16_s32)){0}, -1)
#define BRT_INSERT_QUAD(into, QUAD, i)                                                             \
    __builtin_ia32_insertf32x4_mask(into, QUAD(i), i, (vf32){0}, -1)
#define BRT_NATIVE_JOIN_QUADS(QUAD)                                                                \
    BRT_INSERT_QUAD(                                                                               \
        BRT_INSERT_QUAD(BRT_INSERT_QUAD(__builtin_ia32_ps512_ps(QUAD(0)), QUAD, 1), QUAD, 2),      \
        QUAD, 3)
#define BRT_NATIVE_WIDE_PRODUCT(a, b) __builtin_ia32_pmuludq512_mask(a, b, (hs64){0}, -1)
#endif

#include <brook/private/simd_template.h>
