/* What the body of a reduction means. Lowering makes it a map from the total and the inputs to a
 * new total. Where that only accumulates, as `r += a * b` does, the body becomes two kernels: a map
 * that computes each element's term, and a reduction that combines the terms. */
#ifndef BRCC_PASSES_REDUCTION_H
#define BRCC_PASSES_REDUCTION_H

#include "ir/ir.h"

/* What a body does to one leaf of its total, with values that do not depend on the total. */
typedef enum Accumulation {
    ACCUMULATES_NOT, /* something else */
    ACCUMULATES_NOTHING,
    ACCUMULATES_SUM,
    ACCUMULATES_PRODUCT,
    ACCUMULATES_MIN,
    ACCUMULATES_MAX,
    ACCUMULATES_AND,
    ACCUMULATES_OR,
    ACCUMULATES_XOR,
    ACCUMULATES_ALL,
    ACCUMULATES_ANY,
} Accumulation;

typedef struct TotalLeaf {
    Scalar scalar;
    const Instr *value; /* that the body leaves in it */
    Accumulation accumulation;
    bool has_term;        /* it accumulates something other than its own leaf of the input */
    bool changes_operand; /* and that is not just a matter of when, as in `if (a > 0) r += a` */
} TotalLeaf;

typedef struct Reduction {
    const Kernel *body;
    int total, input; /* the slots of the `reduce` parameter and the first input */
    bool is_closed;   /* it has one input, of the total's type */
    LIST(TotalLeaf) leaves;
} Reduction;

/* sources.c: by id, the leaf of a stream that each value depends on, or one of these. */
enum { NO_LEAF = -1, MANY_LEAVES = -2 };
const int *find_sources(const Kernel *kernel, int slot);

/* accumulation.c: the body must be simplified. */
Reduction analyse_reduction(const Kernel *body);

/* terms.c */
typedef enum Shape {
    SHAPE_COMBINES,  /* the body combines two partial results as it is */
    SHAPE_PLAIN,     /* it accumulates, and each element is its own term */
    SHAPE_MAPS,      /* it needs a map for its terms */
    SHAPE_ENTANGLED, /* it combines, though a leaf that others read changes its operand */
} Shape;

Shape reduction_shape(const Reduction *reduction);
/* `form` is the body, or another lowering of it. The total becomes the map's output. */
Kernel *make_terms(const Reduction *reduction, const Kernel *form);
/* Its first input takes the terms, and any other is a constant of one byte. */
Kernel *make_combiner(const Reduction *reduction);
/* The bytes of the result for no elements, or NULL if there is none. */
const unsigned char *reduction_identity(const Reduction *reduction);

/* associative.c: a leaf that the body provably does not combine associatively, or NULL. */
const TotalLeaf *find_unassociative_leaf(const Reduction *reduction, Shape shape);

#endif
