/* An update is a read of one leaf of a scatter's element, with the stores to that same leaf that
 * depend on it, in their values or in whether they happen. That covers o[i]++, o[i] = v + o[i],
 * `if (v > o[i]) o[i] = v`, and all of these through temporaries and sub-kernels. */
#ifndef BRCC_PASSES_UPDATES_H
#define BRCC_PASSES_UPDATES_H

#include "ir/ir.h"

typedef struct Update {
    const Instr *read;
    InstrList stores;
    /* These two stand in the read's block. The atomic step comes just before `start`, which is the
     * read itself wherever that can be, so that all its users see what the step saw. */
    const Instr *start, *end;
    InstrList slice; /* what has to be computed anew there, in order to know what is stored */
    /* Writes to the leaf between the read and `start`, which probably go to other elements. The
     * inner ones repeat, or have indices that are out of reach at `start`. */
    InstrList passed, inner;
    /* The atomic that does it all; OP_ATOMIC_REPLACE if it takes a loop of tries; OP_CONST if the
     * stores only put back what was read. */
    Op op;
} Update;

typedef LIST(Update) Updates;

/* In a kernel that has been through merge_rereads, leaving out the slots that are marked. */
Updates find_updates(const Kernel *kernel, const bool *is_private);

#endif
