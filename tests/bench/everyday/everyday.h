/* What the contestants of the everyday rows share: sizes, constants, and the inputs that are not
 * just random floats. problems.c says what each row computes. */
#ifndef EVERYDAY_H
#define EVERYDAY_H

#include <stddef.h>

#include "bench.h"

#define ARGMIN_ROW 1024
#define CHANNELS 64
#define IMAGE_SIDE 56
#define PADDED_SIDE (IMAGE_SIDE + 2)
#define BATCHED_SIDE 32
#define UNKNOWNS 256
#define THRESHOLD 1.0f
#define DARTS 256

/* The lattice D2Q9: rest, the four axes, and the four diagonals. */
#define DIRECTIONS 9
#define LATTICE_X 0, 1, 0, -1, 0, 1, -1, -1, 1
#define LATTICE_Y 0, 0, 1, 0, -1, 1, 1, -1, -1
#define FOUR_TIMES(x) x, x, x, x
#define LATTICE_WEIGHTS 4.0f / 9, FOUR_TIMES(1.0f / 9), FOUR_TIMES(1.0f / 36)
#define RELAXATION 1.2f

/* Turns a counter into random bits. */
#define SCRAMBLE(v)                                                                                \
    ((v) ^= (v) >> 16, (v) *= 0x7feb352du, (v) ^= (v) >> 15, (v) *= 0x846ca68bu, (v) ^= (v) >> 16)

#ifdef __cplusplus
extern "C" {
#endif

/* Memory on huge pages, which lasts as long as the process. */
void *lasting_memory(size_t bytes);

/* A square matrix of n compressed rows. */
typedef struct Sparse {
    int count;
    int *starts, *columns;
    float *values;
} Sparse;

const Sparse *sparse_matrix(const Task *);

/* The main diagonals of the tridiagonal systems. They outweigh the other two. */
const float *main_diagonals(const Task *);

double *as_doubles(const float *, size_t count);

/* Peers keep the lattice as one plane for each direction, `pitch` floats apart. */
float *lattice_planes(const Task *, size_t pitch);

/* Each stores results of another form in `out`. */
void deliver_bytes(const Task *, const unsigned char *, size_t count);
void deliver_ints(const Task *, const int *, size_t count);
void deliver_doubles(const Task *, const double *, size_t count);
void deliver_planes(const Task *, const float *planes, size_t pitch);

/* `out` starts with the values that a filter kept. Fills the rest with zeros. */
void deliver_kept(const Task *, size_t count);

#ifdef __cplusplus
}
#endif

#endif
