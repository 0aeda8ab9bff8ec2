/* Private: what generated host code calls. Only generated code may use it. */
#ifndef BROOK_PRIVATE_CALL_H
#define BROOK_PRIVATE_CALL_H

#include <brook/private/kernel.h>

/* A stream, or host memory: a constant, a reduction's scalar, or the array of a sized gather. */
typedef struct brt_argument {
    brt_stream stream;
    void *host;         /* NULL for a stream */
    __SIZE_TYPE__ room; /* at a gather's array, as in brt_object; 0 also stands for unknown */
} brt_argument;

/* Host memory is read or written before this returns. */
BRT_API void brt_call(brt_site, const brt_kernel *, const brt_argument *);

/* Reports a call through a prototype that differs from the kernel's definition. */
BRT_API void brt_refuse_prototype(brt_site, const brt_kernel *);

/* A view from `low` up to but not including `high`, which have `rank` values each, x first. */
BRT_API brt_stream brt_domain(brt_site, brt_stream, int rank, const long long *low,
                              const long long *high);

/* Each thread keeps a stack of the views that its expressions have made. Holding one takes over its
 * count, and releasing brings the stack back to an earlier height. */
BRT_API brt_stream brt_hold_view(brt_stream);
BRT_API int brt_count_views(void);
BRT_API void brt_release_views(const int *height);

/* A library that may hold kernels is about to be closed, so nothing may go on pointing into it. */
BRT_API void brt_unload(void);

/* For the cleanup attribute. */
BRT_API void brt_leave_scope(brt_stream *);
/* `*target = source`, with their counts; returns the source. */
BRT_API brt_stream brt_assign(brt_stream *target, brt_stream source);
BRT_API brt_stream brt_assign_at(brt_site, brt_stream *target, brt_stream source);

#endif
