/* The problems of the benchmark: their sizes, their work and their answers. */
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include <stddef.h>

#include "bench.h"

typedef enum Scale { SMALL, CPU, GPU, SCALE_COUNT } Scale;

/* A count that depends on n: factor * n^power. */
typedef struct Amount {
    double factor;
    int power;
} Amount;

typedef struct Problem {
    const char *name;
    const char *kernel; /* the row of the table, if that is not `name` */
    int n[SCALE_COUNT];
    Amount a, b, c, out; /* in floats */
    Amount work;
    const char *unit; /* for a billion of `work` a second */
    double (*answer)(const Task *, size_t index);
    double
        tolerance; /* on the summed error of the sampled outputs, relative to their summed size */
} Problem;

/* NULL for an unknown name. */
const Problem *find_problem(const char *name);

#endif
