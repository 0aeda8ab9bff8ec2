/* From a checked kernel to IR. This is where the language gets its meaning: sub-kernels are
 * inlined, and conversions, clamps and guards are spelled out. */
#ifndef BRCC_LOWER_LOWER_H
#define BRCC_LOWER_LOWER_H

#include "ir/ir.h"
#include "source/diagnostics.h"

/* A kernel with vout parameters runs twice: to count each element's pushes, and then to store them.
 * <brook/private/kernel.h> gives the parameters of each. */
typedef enum Variant { VARIANT_WHOLE, VARIANT_COUNTER, VARIANT_PUSHER } Variant;

/* A reduction becomes the map that combines two values into an added last parameter. Returns NULL
 * after reporting what only inlining shows, such as a kernel past the limits. */
Kernel *lower_kernel(Arena *arena, Diagnostics *diagnostics, const Function *function,
                     Variant variant);

#endif
