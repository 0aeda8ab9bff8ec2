/* Lists, for each leaf of a scatter and each private array, the instructions that touch it. */
#ifndef BRCC_PASSES_ACCESSES_H
#define BRCC_PASSES_ACCESSES_H

#include "ir/ir.h"

/* A search goes past no more accesses than this, so that its time stays in proportion. */
enum { MAX_PASSED = 32 };

typedef struct Accesses {
    InstrList **scatters; /* by slot and leaf, each in program order */
    InstrList *arrays;
    const Instr **enclosing; /* by id: the IF or LOOP that it is part of, or a result of */
} Accesses;

Accesses list_accesses(const Kernel *kernel);
/* The list that this belongs in, or NULL. */
InstrList *accesses_like(const Accesses *accesses, const Instr *instr);
/* The place in a list of the first whose id is at least this. */
int first_from(const InstrList *list, int id);

/* The highest id of an instruction and of all within it, its results included. */
int last_id(const Instr *instr);
/* The innermost loop around it, or NULL. */
const Instr *loop_around(const Accesses *accesses, const Instr *instr);
/* Whether the two stand in the two arms of one branch. */
bool are_exclusive(const Accesses *accesses, const Instr *earlier, const Instr *later);

#endif
