/* Gives the groups of a large map their own copies of its small tallies, and gives float sums the
 * aids that keep them accurate. See tally.cl. */
#ifndef BROOK_OCL_TALLY_H
#define BROOK_OCL_TALLY_H

#include "ocl/program.h"

#include <stdio.h>

/* Gives the record's scatters the kinds of tally.cl, if the launch has so many groups. `kinds` are
 * the record's own. Returns the local memory that each tally's copies take, or 0 if there are none.
 */
size_t brt_ocl_find_tallies(const brt_record *, size_t groups, brt_kind *kinds);

/* The kind that takes the same aid, but no local memory. */
brt_kind brt_without_copies(brt_kind);

typedef struct brt_aids {
    size_t bytes;  /* of zeros; 0 if the launch takes no aids */
    size_t merged; /* the most floats of a scatter that a second launch has to merge */
} brt_aids;

brt_aids brt_ocl_plan_aids(const brt_record *, const brt_kind *kinds);

/* The glue that comes before the element function, where the kernel's first parameter has this
 * number, and the glue and the text of tally.cl. */
void brt_ocl_print_spaces(FILE *, const brt_specialisation *, int first);
void brt_ocl_print_tallies(FILE *, const brt_specialisation *, int first);

#endif
