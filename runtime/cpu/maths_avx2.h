#ifndef BROOK_CPU_MATHS_AVX2_H
#define BROOK_CPU_MATHS_AVX2_H

#include <brook/private/maths.h>

/* As brt_apply_maths, for a multiple of 4 lanes. */
void brt_apply_maths_avx2(brt_maths, int lanes, void *a, const void *b);

#endif
