/* Part of simd_template.h: instantiates simd_float.h for floats and for halves of doubles. */

#define BRT_F(name) V(name##_f32)
#define BRT_SCALAR brt_f32
#define BRT_REAL vf32
#define BRT_BITS vi32
#define BRT_REAL_LANES BRT_EACH_LANE
#define BRT_PACKED(native, ...) native(ps, __VA_ARGS__)
#define BRT_FRACTION_BITS 23
#define BRT_BIAS 127
#define BRT_SMALLEST_NORMAL 0x1p-126f
#define BRT_ALL_WHOLE 0x1p23f
#include <brook/private/simd_float.h>

#define BRT_F(name) V(name##_h64)
#define BRT_SCALAR brt_f64
#define BRT_REAL hf64
#define BRT_BITS hi64
#define BRT_REAL_LANES BRT_LOW_LANES
#define BRT_PACKED(native, ...) native(pd, __VA_ARGS__)
#define BRT_FRACTION_BITS 52
#define BRT_BIAS 1023
#define BRT_SMALLEST_NORMAL 0x1p-1022
#define BRT_ALL_WHOLE 0x1p52
#include <brook/private/simd_float.h>
