/* The arrays of the tasks, in host memory. */
#ifndef ARRAYS_H
#define ARRAYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Array {
    uint64_t seed;
    float *floats;
    size_t count;
} Array;

uint32_t random_bits(uint64_t seed, uint64_t index);

/* At least `count` floats from 0.5 up to 1.5, which depend only on the seed. An array only grows,
 * since filling a large one takes longer than most rows do. */
float *reserve(Array *, size_t count);

void fill_with_nans(float *, size_t count);
bool are_finite(float *, size_t count);

#endif
