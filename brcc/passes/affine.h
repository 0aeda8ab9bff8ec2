/* Whole numbers as sums of multiples of positions and of loops' trips, with factors that a
 * question can compute. An integer equals its sum modulo 2^32. */
#ifndef BRCC_PASSES_AFFINE_H
#define BRCC_PASSES_AFFINE_H

#include "passes/question.h"

/* The part of a POSITION that stands for the remainder of x, where x is split; see find_affines. */
enum { MAX_TERMS = 6, REMAINDER = MAX_RANK, POSITION_PARTS };

typedef struct Term {
    const Instr *unit; /* a POSITION, a LOOP for the number of its trip, or a masked value */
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
    Instr **counts;      /* by id, for the units but positions */
    Instr *modulus;      /* that x is split by, or NULL */
    Instr *position_counts[POSITION_PARTS];
} Affines;

/* If it `splits`, x counts as its quotient and remainder by the first number that the kernel
 * divides it by, so that the indices of a butterfly are sums too. */
Affines find_affines(Rewriter *question, const Kernel *kernel, bool splits);
/* A unit goes from 0 up to but not including this; NULL if that is not known. */
Instr *unit_count(const Affines *affines, const Instr *unit);

#endif
