/* Part of simd.h: 8 lanes, with AVX2 and FMA. See simd_template.h for what is defined here. */

#define BRT_TARGET_avx2 __attribute__((__target__("avx2,fma")))

#define V(name) brt_avx2_##name
#define BRT_TARGET BRT_TARGET_avx2
#define BRT_LANES 8
#define BRT_BLOCK 4
#define BRT_LOW_LANES(f, x) f(0, x), f(1, x), f(2, x), f(3, x)
#define BRT_HIGH_LANES(f, x) f(4, x), f(5, x), f(6, x), f(7, x)

#define BRT_NATIVE_ANY(mask) __builtin_ia32_movmskps256((vf32)(mask))
#define BRT_NATIVE_BLEND(packed, mask, a, b) __builtin_ia32_blendv##packed##256(b, a, mask)
#define BRT_NATIVE_MIN(packed, a, b) __builtin_ia32_min##packed##256(a, b)
#define BRT_NATIVE_MAX(packed, a, b) __builtin_ia32_max##packed##256(a, b)
#define BRT_NATIVE_SQRT(packed, a) __builtin_ia32_sqrt##packed##256(a)
#define BRT_NATIVE_FMA(packed, a, b, c) __builtin_ia32_vfmadd##packed##256(a, b, c)
#define BRT_NATIVE_ROUND(packed, a, mode) __builtin_ia32_round##packed##256(a, mode)
#define BRT_NATIVE_STREAM(address, a) __builtin_ia32_movntps256(address, a)
#define BRT_NATIVE_MASKED_STORE(address, mask, a) __builtin_ia32_maskstored256(address, mask, a)
#define BRT_NATIVE_PERMUTE(a, places) __builtin_ia32_permvarsi256(a, places)
#define BRT_NATIVE_BYTE_SHUFFLE(a, places) __builtin_ia32_pshufb256(a, places)

/* The gathers are left out: on AMD, and on Intel with microcode against leaks, loads are quicker.
 */
#ifndef __clang__
#define BRT_NATIVE_EXTREME(instruction, a, b) __builtin_ia32_##instruction##256(a, b)
#define BRT_NATIVE_WIDEN_BYTES(a) __builtin_ia32_pmovzxbw256(a)
#define BRT_NATIVE_JOIN_QUADS(QUAD)                                                                \
    __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(QUAD(0)), QUAD(1), 1)
#define BRT_NATIVE_WIDE_PRODUCT(a, b) __builtin_ia32_pmuludq256(a, b)
#endif

#include <brook/private/simd_template.h>
