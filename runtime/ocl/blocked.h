/* A map runs through blocked.cl if it has blocked passes. */
#ifndef BROOK_OCL_BLOCKED_H
#define BROOK_OCL_BLOCKED_H

#include "ocl/program.h"

#include <stdio.h>

/* The slices, their glue and the skeleton. An item takes `pack` by `batch` elements. */
void brt_ocl_print_blocked(FILE *, const brt_specialisation *);

#endif
