/* From a checked kernel to IR. This is where the language gets its meaning: most sub-kernels are
 * inlined, and conversions, clamps and guards are spelled out. */
#ifndef BRCC_LOWER_LOWER_H
#define BRCC_LOWER_LOWER_H

#include "check/tree.h"
#include "ir/ir.h"
#include "source/diagnostics.h"

/* A variable of the user's that a debugger can show. */
typedef struct WatchedVariable {
    const char *name;
    const Type *type;
    int stream; /* the gather or scatter that it points at; else negative */
} WatchedVariable;

struct Origin {
    const Function *function;
    bool takes_structs_apart; /* large ones too, but for those in gathers */
    LIST(WatchedVariable) watched;
};

/* Of a kernel's private arrays: what thread stacks are sure to take. */
enum { MAX_PRIVATE_BYTES = 16 << 10 };

Role declared_role(const Variable *parameter);

/* A kernel with vout parameters runs twice: to count each element's pushes, and then to store them.
 * The probes run before a kernel, without its effects: the reporter for printf and assert, and the
 * checker under BRT_CHECK. <brook/private/kernel.h> gives the parameters of each. */
typedef enum Variant {
    VARIANT_WHOLE,
    VARIANT_COUNTER,
    VARIANT_PUSHER,
    VARIANT_REPORTER,
    VARIANT_CHECKER,
    VARIANT_SCOUT,    /* a probe for float indices that pass 2^24 */
    VARIANT_UNSHARED, /* a whole or a pusher, for calls in which its updates need no atomics */
    VARIANT_GUARDED,  /* or for the other calls, if some cannot have any */
    /* The halves of a reduction, which are cut from its whole and not lowered. */
    VARIANT_TERMS,
    VARIANT_COMBINER,
    VARIANT_STAGER, /* made from a pusher */
} Variant;

static inline bool has_log(Variant variant)
{
    return variant == VARIANT_REPORTER || variant == VARIANT_SCOUT;
}

static inline bool is_probe(Variant variant)
{
    return has_log(variant) || variant == VARIANT_CHECKER;
}

/* A reduction becomes the map that combines two values into an added last parameter. Returns NULL
 * after reporting what only inlining shows, such as a kernel past the limits. */
Kernel *lower_kernel(Arena *arena, Diagnostics *diagnostics, const Function *function,
                     Variant variant);
/* That kernel again, with a SHOW for each change of a variable. */
Kernel *lower_watched_kernel(const Kernel *plain, Diagnostics *diagnostics, Variant variant);

#endif
