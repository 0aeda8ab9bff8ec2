/* Gives the groups of a large map their own copies of its small tallies. See tally.cl. */
#ifndef BROOK_OCL_TALLY_H
#define BROOK_OCL_TALLY_H

#include "ocl/program.h"

#include <stdio.h>

/* Turns the record's scatters into TALLY kinds where that pays, if the launch has so many groups.
 * `kinds` are the record's own. Returns the local memory that each takes, or 0 if there are none.
 */
size_t brt_ocl_find_tallies(const brt_record *, size_t groups, brt_kind *kinds);

/* The glue and the text of tally.cl, where the kernel's first parameter has this number. */
void brt_ocl_print_tallies(FILE *, const brt_variant *, int first);

#endif
