/* What the files of this folder share. They build a program's calls out of the core's requests. */
#ifndef BROOK_CALLS_CALLS_H
#define BROOK_CALLS_CALLS_H

#include "core/request.h"

/* call.c: runs a call of the program's, and looks into it if that is asked for. */
void brt_submit_call(const brt_request *);

/* range.c: what domainOffset and domainSize asked of one call. */
typedef struct brt_range_wish {
    uint4 offset, size;
    bool has_size;
} brt_range_wish;

/* Removes this thread's wish for a kernel. Returns false if there is none. */
bool brt_take_range_wish(const brt_kernel *, brt_range_wish *);
/* The positions that a wish stands for in a call. */
bool brt_grant_range_wish(brt_box *, const brt_range_wish *, const brt_request *, brt_error *);
/* The shape that holds every position of a checked call. */
void brt_launch_extent(size_t extent[BRT_RANK], const brt_request *, int shaper);

/* vout.c: brt_submit for a kernel that pushes. */
bool brt_submit_vout(const brt_request *);

/* terms.c: the same for a reduction with terms. */
bool brt_submit_terms(const brt_request *);

/* places.c: turns a whole stream of counts into the places where they start. A total that is too
 * large is the highest uint. */
bool brt_find_places(brt_window *, unsigned *total, brt_error *);

/* guarded.c: brt_submit for a kernel with updates that cannot be atomic. */
bool brt_submit_guarded(const brt_request *);

static inline bool brt_submit_map(const brt_request *request)
{
    return request->kernel->guarded ? brt_submit_guarded(request) : brt_submit(request);
}

static inline bool brt_submit_plainly(const brt_request *request)
{
    if (request->kernel->terms)
        return brt_submit_terms(request);
    return request->kernel->pusher ? brt_submit_vout(request) : brt_submit_map(request);
}

/* convert.c: a value as an element of another type, made in `room` if it differs. Returns NULL
 * after an error. */
const void *brt_convert(brt_element wanted, brt_type from, brt_layout, const void *value,
                        double4 *room, brt_error *);

/* scratch.c: these return NULL after an error. Without contents a stream holds zeros. */
brt_window *brt_scratch_stream(brt_device *, const char *name, brt_type,
                               const size_t extent[BRT_RANK], const void *contents, brt_error *);
/* A dense copy, or zeros for a stream that cannot be read. */
brt_window *brt_stream_clone(brt_window *, brt_device *, brt_error *);

/* host_copy.c: a stream's elements in host memory, to be freed. Returns NULL after an error. */
void *brt_host_copy(brt_window *, brt_error *);

#endif
