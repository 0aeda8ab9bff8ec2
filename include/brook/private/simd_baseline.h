/* Part of simd.h: 4 lanes, on any machine. See simd_template.h for what is defined here. */

#define BRT_TARGET_baseline

#define V(name) brt_baseline_##name
#define BRT_TARGET BRT_TARGET_baseline
#define BRT_LANES 4
#define BRT_BLOCK 4
#define BRT_LOW_LANES(f, x) f(0, x), f(1, x)
#define BRT_HIGH_LANES(f, x) f(2, x), f(3, x)

#if BRT_X86
#define BRT_NATIVE_ANY(mask) __builtin_ia32_movmskps((vf32)(mask))
#define BRT_NATIVE_MIN(packed, a, b) __builtin_ia32_min##packed(a, b)
#define BRT_NATIVE_MAX(packed, a, b) __builtin_ia32_max##packed(a, b)
#define BRT_NATIVE_SQRT(packed, a) __builtin_ia32_sqrt##packed(a)
#define BRT_NATIVE_WIDE_PRODUCT(a, b) __builtin_ia32_pmuludq128(a, b)
#define BRT_NATIVE_STREAM(address, a) __builtin_ia32_movntps(address, a)
#endif

#include <brook/private/simd_template.h>
