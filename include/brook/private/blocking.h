/* Private: how brcc describes a kernel's blocked gather loop. Only generated code may use it.
 *
 * In each pass of the loop, elements of one row of the launch share a ROW bundle of gathered
 * values, and those of one column a COLUMN bundle. Each element carries a STATE from pass to pass.
 * The slices compute these. Their parameters are the kernel's, and then the three bundles:
 *
 *     slice    position              reads                   writes
 *     begin    the element's         inputs                  STATE
 *     row      (pass, y, z, w)                               ROW
 *     column   (x, pass, z, w)                               COLUMN
 *     step     (pass, any, z, w)     ROW, COLUMN, STATE      STATE
 *     finish   the element's         inputs, STATE           outputs
 *
 * All may use constants and gathers. Row and column are safe at any position. */
#ifndef BROOK_PRIVATE_BLOCKING_H
#define BROOK_PRIVATE_BLOCKING_H

#include <brook/private/kernel.h>

typedef enum brt_bundle {
    BRT_BUNDLE_ROW,
    BRT_BUNDLE_COLUMN,
    BRT_BUNDLE_STATE,
    BRT_BUNDLE_COUNT
} brt_bundle;

typedef struct brt_blocking {
    /* Reads the kernel's constants, and writes the number of passes to a uint that follows its
     * parameters. With 0 the kernel must run as it is. */
    void (*count_passes)(const brt_span *);
    unsigned sizes[BRT_BUNDLE_COUNT]; /* COLUMN's is 0 if only rows share values */
    /* Whether ROW and COLUMN find the next pass's values next in memory. */
    int follows_passes[BRT_BUNDLE_STATE];
    int step_cost;

    /* Lines that follow the kernel's own. They define BRT_SELF(typeN) for the bundles, and
     * BRT_SELF(begin) and so on with the arguments of an element function. Bundles are outputs. */
    const char *const *opencl;
} brt_blocking;

#endif
