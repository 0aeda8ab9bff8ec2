/* The bytes of the histogram, uniformly random and the same for every contestant. */
#ifndef BYTES_H
#define BYTES_H

#include <stddef.h>

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { BINS = 256 };

const unsigned char *random_bytes(const Task *);
/* How often a value occurs among them. */
double byte_count(const Task *, size_t value);

#ifdef __cplusplus
}
#endif

#endif
