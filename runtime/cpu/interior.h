/* Shares a span out between a kernel's interior form and the one for any position. */
#ifndef BROOK_CPU_INTERIOR_H
#define BROOK_CPU_INTERIOR_H

#include "cpu/cpu.h"

typedef struct brt_split {
    const brt_kernel *kernel;
    brt_cpu_form general, interior; /* the second is not set if the launch has no interior */
    unsigned first[BRT_RANK], end[BRT_RANK];
    bool may_repeat; /* a position gives the same however often it runs */
} brt_split;

void brt_plan_split(brt_split *, const brt_record *);
/* `operands` are the span's. Both are as before on return. */
void brt_run_split(const brt_split *, brt_span *, brt_operand *operands);

#endif
