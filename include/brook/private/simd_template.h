/* Part of simd.h: every vector operation, for the instruction set that these describe.
 *
 *     V(name), BRT_TARGET      its prefix and its target attribute
 *     BRT_LANES                its width
 *     BRT_BLOCK                the width of the aligned blocks within which shuffles are cheap
 *     BRT_LOW_LANES(f, x)      f(lane, x), for each lane of the low half; likewise BRT_HIGH_LANES
 *
 * It may also spell instructions, for each of which there is portable code otherwise. `packed` is
 * ps for floats and pd for doubles.
 *
 *     BRT_NATIVE_ANY           a bit for each lane that is set
 *     BRT_NATIVE_BLEND         a select of floats
 *     BRT_NATIVE_MIN, _MAX     of floats; the second operand if either is a NaN
 *     BRT_NATIVE_EXTREME       the minimum or maximum of integers, which gcc does not recognise
 *     BRT_NATIVE_WIDE_PRODUCT  of the even lanes, unsigned, in 64 bits; likewise
 *     BRT_NATIVE_SQRT, _FMA
 *     BRT_NATIVE_MASKED_FMA    of floats; the addend outside the mask
 *     BRT_NATIVE_ROUND         to a whole number, in one of x86's modes
 *     BRT_NATIVE_RSQRT14       an estimate good to 14 bits, also for denormals
 *     BRT_NATIVE_STREAM        a store that bypasses the cache
 *     BRT_NATIVE_MASKED_STORE  of words; it touches none of the others
 *     BRT_NATIVE_PERMUTE       of words, by a vector of their places
 *     BRT_NATIVE_BYTE_SHUFFLE  likewise of bytes, within each 16; a negative place gives 0
 *     BRT_NATIVE_WIDEN_BYTES   to shorts, unsigned, which gcc would do in halves
 *     BRT_NATIVE_JOIN_QUADS    see simd_quads.h; gcc would zero and shuffle each
 *     BRT_NATIVE_GATHER        32-bit values, at signed 32-bit indices
 *     BRT_NATIVE_WIDE_GATHER   64-bit values, at 64-bit byte offsets
 */

/* Each builds on those above it. */
/* clang-format off */
#include <brook/private/simd_types.h>
#include <brook/private/simd_real.h>
#include <brook/private/simd_convert.h>
#include <brook/private/simd_integer.h>
#include <brook/private/simd_wide.h>
#include <brook/private/simd_quads.h>
#include <brook/private/simd_memory.h>
#include <brook/private/simd_narrow.h>
#include <brook/private/simd_gather.h>
#include <brook/private/simd_ahead.h>
#include <brook/private/simd_lanes.h>
#include <brook/private/simd_tiles.h>
#include <brook/private/simd_atomic.h>
#include <brook/private/simd_math.h>
#include <brook/private/simd_exp.h>
#include <brook/private/simd_special.h>
#include <brook/private/simd_trig.h>
#define BRT_BITS 16
#include <brook/private/simd_small.h>
#define BRT_BITS 8
#include <brook/private/simd_small.h>
/* clang-format on */

#undef V
#undef BRT_TARGET
#undef BRT_LANES
#undef BRT_BLOCK
#undef BRT_LOW_LANES
#undef BRT_HIGH_LANES
#undef BRT_NATIVE_ANY
#undef BRT_NATIVE_BLEND
#undef BRT_NATIVE_MIN
#undef BRT_NATIVE_MAX
#undef BRT_NATIVE_EXTREME
#undef BRT_NATIVE_WIDE_PRODUCT
#undef BRT_NATIVE_SQRT
#undef BRT_NATIVE_FMA
#undef BRT_NATIVE_MASKED_FMA
#undef BRT_NATIVE_ROUND
#undef BRT_NATIVE_RSQRT14
#undef BRT_NATIVE_STREAM
#undef BRT_NATIVE_MASKED_STORE
#undef BRT_NATIVE_PERMUTE
#undef BRT_NATIVE_BYTE_SHUFFLE
#undef BRT_NATIVE_WIDEN_BYTES
#undef BRT_NATIVE_JOIN_QUADS
#undef BRT_NATIVE_GATHER
#undef BRT_NATIVE_WIDE_GATHER
