/* Rebuilds a kernel instruction by instruction, through a builder that folds as it goes. A pass
 * supplies a visitor, and keeps its own state in a struct that starts with the Rewriter. */
#ifndef BRCC_IR_REWRITE_H
#define BRCC_IR_REWRITE_H

#include "ir/builder.h"

typedef struct Rewriter Rewriter;

/* Returns what stands for the old instruction, if it has a value. */
typedef Instr *Visitor(Rewriter *rewriter, const Instr *old);

struct Rewriter {
    Builder builder;
    Visitor *visit;
    Instr **copies; /* by old id */
};

Kernel *rewrite_kernel(Rewriter *rewriter, const Kernel *old, Visitor *visit);
void rewrite_block(Rewriter *rewriter, const Block *old);
/* Part of a block, up to but not including `end`. */
void rewrite_between(Rewriter *rewriter, const Instr *first, const Instr *end);
/* The visitor that changes nothing. */
Instr *copy_instr(Rewriter *rewriter, const Instr *old);
/* Whether it has no copy yet, and could have one here, ahead of its place. */
bool can_copy_early(const Rewriter *rewriter, const Instr *old);
/* Builds a value that no branch or loop goes into, with whatever it needs that has no copy yet. */
Instr *copy_with_operands(Rewriter *rewriter, const Instr *old);
/* The body of a loop with one exit, without that. */
void rewrite_trip(Rewriter *rewriter, const Instr *loop);
/* So that a block can be rewritten once more. */
void forget_copies(Rewriter *rewriter, const Block *block);

/* Folds what the first build could not see, such as a loop's unchanged variables. */
Kernel *simplify(const Kernel *kernel);

/* The last step of copying a branch, once the new one is closed. */
void merge_phis(Rewriter *rewriter, const Instr *old, Instr *branch);
/* In place of a branch: runs both its arms, and selects their results. */
void copy_both_arms(Rewriter *rewriter, const Instr *old);

/* The steps of copying a loop, for a visitor that adds to them. The new loop carries the old one's
 * values, and has its results, before any others. */
Instr *open_loop_copy(Rewriter *rewriter, const Instr *old);
/* The new values of the results at an old BREAK. */
Instr **copy_exit_values(Rewriter *rewriter, const Instr *old_break);
/* Returns all the results. */
Instr **close_loop_copy(Rewriter *rewriter, const Instr *old);

/* The new values for an old CALL, with room for one more. */
Instr **copy_arguments(Rewriter *rewriter, const Instr *old_call);

static inline Instr *copy_of(const Rewriter *rewriter, const Instr *old)
{
    return rewriter->copies[old->id];
}

static inline Instr *copied_arg(const Rewriter *rewriter, const Instr *old, int index)
{
    return copy_of(rewriter, arg(old, index));
}

#endif
