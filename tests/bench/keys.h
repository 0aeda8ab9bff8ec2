/* The keys of the sorts. They are the same for every contestant, and last until it asks for another
 * number of them. */
#ifndef KEYS_H
#define KEYS_H

#include <stddef.h>

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

const unsigned *unsorted_keys(const Task *);
/* 0, 1, 2 and so on: the values that go with them. */
const unsigned *key_positions(const Task *);

/* Stores n results in `out`, each as two floats so that every bit counts. */
void deliver_uints(const Task *, const unsigned *);

/* What `out` must then hold. */
double sorted_key(const Task *, size_t index);
double sorted_position(const Task *, size_t index);

#ifdef __cplusplus
}
#endif

#endif
