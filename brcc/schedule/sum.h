/* An i32 as a sum of constant multiples of other values. The two are equal modulo 2^32. */
#ifndef BRCC_SCHEDULE_SUM_H
#define BRCC_SCHEDULE_SUM_H

#include "ir/ir.h"

enum { MAX_ADDENDS = 8 };

typedef struct Addend {
    const Instr *value; /* no constant, and no such sum itself unless that grew too large */
    int64_t factor;
} Addend;

typedef struct Sum {
    int64_t offset;
    int count;
    Addend addends[MAX_ADDENDS];
} Sum;

/* By id; NULL for a value of another type. */
const Sum **find_sums(const Kernel *kernel);
/* Sets `sum` to a + factor * b. Returns false if that is too long or too large. */
bool add_sums(Sum *sum, const Sum *a, int64_t factor, const Sum *b);
/* 0 if the value is not among its addends. */
int64_t factor_in(const Sum *sum, const Instr *value);

#endif
