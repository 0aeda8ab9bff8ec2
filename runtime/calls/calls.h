/* What the files of this folder share. They build a program's calls out of the core's requests. */
#ifndef BROOK_CALLS_CALLS_H
#define BROOK_CALLS_CALLS_H

#include "core/request.h"

/* range.c: what domainOffset and domainSize asked of one call. */
typedef struct brt_range_wish {
    uint4 offset, size;
    bool has_size;
} brt_range_wish;

/* Removes this thread's wish for a kernel. Returns false if there is none. */
bool brt_take_range_wish(const brt_kernel *, brt_range_wish *);
/* The positions that a wish stands for in a call. */
bool brt_grant_range_wish(brt_box *, const brt_range_wish *, const brt_request *, brt_error *);

/* vout.c: brt_submit for a kernel that pushes. */
void brt_submit_vout(const brt_request *);

/* host_copy.c: a stream's elements in host memory, to be freed. Returns NULL after an error. */
void *brt_host_copy(brt_stream, brt_error *);

/* Of a type that is not a struct: its lanes, and lane `index` of an array of it, as a kernel would
 * see that. */
size_t brt_lane_count(brt_type);
long double brt_lane_value(brt_scalar, const void *lanes, size_t index);

static inline bool brt_same_type(brt_type a, brt_type b)
{
    return a.scalar == b.scalar && a.size == b.size;
}

#endif
