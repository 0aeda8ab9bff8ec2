/* A sort runs through sort.cl. */
#ifndef BROOK_OCL_SORT_H
#define BROOK_OCL_SORT_H

#include "ocl/program.h"

#include <stdio.h>

/* The keys' order, its glue and the skeleton. */
void brt_ocl_print_sort(FILE *, const brt_specialisation *);

#endif
