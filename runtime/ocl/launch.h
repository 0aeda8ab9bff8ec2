/* Gives an entry of a program its arguments, in order, and queues it. Needs the device's lock. */
#ifndef BROOK_OCL_LAUNCH_H
#define BROOK_OCL_LAUNCH_H

#include "ocl/program.h"

enum { BRT_SPILL_SLOT = sizeof(cl_ulong4) };

typedef struct brt_launch {
    brt_program *program; /* of a skeleton; else NULL */
    brt_entry *entry;
    size_t value_bytes; /* so far */
    char *spill;        /* if set, values go here and not to the entry */
    cl_uint next;
    cl_int status; /* the first failure */
} brt_launch;

static inline brt_launch brt_launch_begin(brt_program *program, int entry)
{
    return (brt_launch){.program = program, .entry = &program->entries[entry]};
}

/* Named for the types in the skeletons. */
void brt_pass_value(brt_launch *, size_t size, const void *);
void brt_pass_memory(brt_launch *, const brt_buffer *);
void brt_pass_uint(brt_launch *, size_t);
void brt_pass_ulong(brt_launch *, size_t);
void brt_pass_uint4(brt_launch *, const size_t[BRT_RANK]);
void brt_pass_index(brt_launch *, size_t);
void brt_pass_index4(brt_launch *, const size_t[BRT_RANK]);

/* Only the groups and the work of the dispatch count. */
bool brt_launch_groups(brt_ocl *, const brt_launch *, const brt_dispatch *, brt_error *);
/* For a skeleton. */
bool brt_launch_queue(brt_ocl *, const brt_launch *, size_t groups, brt_error *);

#endif
