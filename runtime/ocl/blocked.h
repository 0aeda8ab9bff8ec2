/* A map runs through blocked.cl if it has blocked passes. */
#ifndef BROOK_OCL_BLOCKED_H
#define BROOK_OCL_BLOCKED_H

#include "ocl/program.h"

#include <stdio.h>

size_t brt_ocl_blocked_passes(const brt_record *);
bool brt_ocl_map_blocked(const brt_record *, size_t passes, brt_error *);

/* The slices, their glue and the skeleton. An item takes `pack` by `batch` elements. */
void brt_ocl_print_blocked(FILE *, const brt_specialisation *);

#endif
