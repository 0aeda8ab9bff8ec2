/* Blocks a loop in which neighbouring elements gather the same values, as in a matrix product.
 *
 * In each pass, a value that is the same all along a row of the launch need be gathered once for
 * the row, and likewise for a column. The kernel is cut into slices, from which the runtime builds
 * its tiled loops: <brook/private/blocking.h> describes them. Each slice is an ordinary kernel, and
 * one element's own operations keep their order. */
#ifndef BRCC_PASSES_BLOCKING_H
#define BRCC_PASSES_BLOCKING_H

#include "passes/counter.h"

/* What a value depends on. */
enum {
    ON_X = 1,
    ON_Y = 2,
    ON_PLANE = 4, /* z or w */
    ON_PASS = 8,
    ON_STREAM = 16,
    ON_HISTORY = 32,  /* control flow, or an element's own data: no slice can compute it afresh */
    ON_ROUNDING = 64, /* an operation whose last bits differ between the host and a device */
};

/* The groups of values that slices hand to each other, each as a struct. */
typedef enum Bundle { BUNDLE_ROW, BUNDLE_COLUMN, BUNDLE_STATE, BUNDLE_COUNT } Bundle;

typedef struct Blocking {
    const Kernel *kernel;
    const Instr *loop;
    const char *obstacle; /* if the loop cannot be blocked; it completes "the loop ..." */
    Counter counter;
    const unsigned *dependence; /* by id */
    /* An element's state is what the loop carries, and what it takes along from before. */
    InstrList bundles[BUNDLE_COUNT];
} Blocking;

/* Of the loop that shares most, or else the first loop. The kernel must be hoisted. */
Blocking find_blocking(const Kernel *kernel);

/* The 32-bit words that a bundle's values take. */
int bundle_words(const Blocking *blocking, Bundle bundle);
/* Whether its gathers find the next pass's element next in memory. */
bool bundle_follows_passes(const Blocking *blocking, Bundle bundle);

static inline bool is_two_dimensional(const Blocking *blocking)
{
    return blocking->bundles[BUNDLE_COLUMN].count > 0;
}

typedef enum Slice {
    SLICE_BEGIN,
    SLICE_ROW,
    SLICE_COLUMN,
    SLICE_STEP,
    SLICE_FINISH,
    SLICE_SWEEP,
    SLICE_PASSES,
    SLICE_COUNT
} Slice;

const char *slice_name(Slice slice);
Kernel *cut_slice(const Blocking *blocking, Slice slice);
/* The rows that a sweep computes at once. */
int sweep_rows(const Blocking *blocking);

#endif
