/* Gives a kernel its arguments, in order, and queues it. Needs the device's lock. */
#ifndef BROOK_OCL_LAUNCH_H
#define BROOK_OCL_LAUNCH_H

#include "ocl/ocl.h"

typedef struct brt_entry {
    cl_kernel kernel;
    bool has_run;
    /* The first values that it was last given, one after another. Passing one costs the driver more
     * than comparing it does. */
    size_t passed_bytes;
    unsigned char passed[512];
} brt_entry;

typedef struct brt_launch {
    brt_entry *entry;
    size_t value_bytes; /* so far */
    cl_uint next;
    cl_int status; /* the first failure */
} brt_launch;

void brt_pass_value(brt_launch *, size_t size, const void *);
void brt_pass_memory(brt_launch *, const brt_buffer *);

/* Only the groups and the work of the dispatch count. */
bool brt_launch_queue(brt_ocl *, const brt_launch *, const brt_dispatch *, brt_error *);

#endif
