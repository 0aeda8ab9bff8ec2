/* The problems of the benchmark: their sizes, their work and their answers. */
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include <stddef.h>

#include "bench.h"

typedef enum Scale { SMALL, CPU, GPU, SCALE_COUNT } Scale;

/* A polynomial in n, by its coefficients. */
typedef struct Amount {
    double one, n, n2, n3;
} Amount;

typedef struct Problem {
    const char *name;
    int n[SCALE_COUNT];
    double (*answer)(const Task *, size_t index);
    double tolerance; /* on the summed error of the sampled outputs, over their summed size */
    const char *unit; /* for a billion of `work` a second */
    Amount work;
    Amount a, b, c, out; /* in floats */
    int skew;            /* a product's width is this much under n, and its depth this much over */
} Problem;

extern const Problem everyday_problems[]; /* these end with one of nulls */

/* NULL for an unknown name. */
const Problem *find_problem(const char *name);

#endif
