/* Private: the operations of scalar.h on vectors, once for each instruction set. Only generated
 * code may use it.
 *
 * brt_baseline_NAME works on 4 lanes, brt_avx2_NAME on 8 and brt_avx512_NAME on 16. A bool lane is
 * all ones or zero. Lanes may hold anything, and no lane's result depends on another lane.
 *
 * The header of an instruction set gives its width and spells its instructions; simd_template.h
 * then builds every operation from those. It is written in a shorthand, which is withdrawn below:
 *
 *     V(name)                  the name with the instruction set's prefix
 *     vbool vi32 vf32          one register
 *     vi64 vf64                as many lanes, in two registers: `low` and `high`
 *     hi64 hf64                one of those halves; functions on them end in _h64
 *     vs32 hs64                signed views of vi32 and hi64
 */
#ifndef BROOK_PRIVATE_SIMD_H
#define BROOK_PRIVATE_SIMD_H

#include <brook/private/atomic.h>
#include <brook/private/maths.h>
#include <brook/private/scalar.h>
#include <brook/private/tiles.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Brook's kernels need a little-endian machine"
#endif

#pragma push_macro("V")
#undef V
#define vbool V(bool)
#define vi32 V(i32)
#define vs32 V(s32)
#define vf32 V(f32)
#define vi64 V(i64)
#define vf64 V(f64)
#define hi64 V(half_i64)
#define hs64 V(half_s64)
#define hf64 V(half_f64)

#define BRT_VECTOR BRT_INLINE BRT_TARGET

/* For long or rare code. Without `inline`, gcc -O0 would emit it even where it is unused. */
#define BRT_OUTLINED                                                                               \
    static inline __attribute__((__noinline__, __unused__)) BRT_UNCONTRACTED BRT_TARGET

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
BRT_SUPPORT_BEGIN

#include <brook/private/simd_baseline.h>
#if BRT_X86
#include <brook/private/simd_avx2.h>
#include <brook/private/simd_avx512.h>
#endif

BRT_SUPPORT_END
#pragma GCC diagnostic pop

#undef vbool
#undef vi32
#undef vs32
#undef vf32
#undef vi64
#undef vf64
#undef hi64
#undef hs64
#undef hf64
#pragma pop_macro("V")

#endif
