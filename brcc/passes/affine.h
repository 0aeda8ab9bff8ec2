/* Whole numbers as sums of multiples of positions and of loops' passes, with factors that a
 * question can compute. An integer equals its sum modulo 2^32. */
#ifndef BRCC_PASSES_AFFINE_H
#define BRCC_PASSES_AFFINE_H

#include "passes/question.h"

enum { MAX_TERMS = 6 };

typedef struct Term {
    const Instr *unit; /* a POSITION, or a LOOP for the number of its pass */
    Instr *factor;
} Term;

typedef struct Affine {
    Instr *base;
    Instr *holds; /* what the call has to meet for all this to be so */
    Term terms[MAX_TERMS];
    int count;
} Affine;

typedef struct Affines {
    Rewriter *question;
    const Affine **sums; /* by id; NULL for a value that is none */
    Instr **passes;      /* by a LOOP's id: the most that it makes; NULL if that is not known */
} Affines;

Affines find_affines(Rewriter *question, const Kernel *kernel);
/* A unit goes from 0 up to but not including this; NULL if that is not known. */
Instr *unit_count(const Affines *affines, const Instr *unit);

#endif
