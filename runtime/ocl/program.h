/* A program is a kernel's element function inside a skeleton, specialised for a kind of launch.
 * Everything here needs the device's lock. */
#ifndef BROOK_OCL_PROGRAM_H
#define BROOK_OCL_PROGRAM_H

#include "ocl/ocl.h"

typedef enum brt_skeleton { BRT_MAP_LINE, BRT_MAP_GRID, BRT_FOLD, BRT_SCAN } brt_skeleton;

/* How a skeleton treats a parameter; the .cl files have macros for each. */
#define BRT_KINDS(X)                                                                               \
    X(CONSTANT)                                                                                    \
    X(GATHER) X(SCATTER) X(INPUT) X(RESIZED) X(OUTPUT) X(UPDATED) X(EARLIER) X(LATER) X(RESULT)

#define BRT_KIND(name) BRT_KIND_##name,
typedef enum brt_kind { BRT_KINDS(BRT_KIND) } brt_kind;
#undef BRT_KIND

typedef struct brt_variant {
    const brt_kernel *kernel;
    brt_skeleton skeleton;
    bool wide;             /* indices need 64 bits */
    const brt_kind *kinds; /* one for each parameter */
    /* These follow from the kernel and the skeleton. */
    size_t group; /* a power of two, and the most to try */
    size_t batch, pack;
} brt_variant;

enum {
    BRT_ENTRY_MAP = 0,
    BRT_ENTRY_SCAN = 0,
    BRT_ENTRY_COLUMNS = 0,
    BRT_ENTRY_ROWS = 1,
    BRT_MOST_ENTRIES
};

typedef struct brt_program {
    struct brt_program *next;
    brt_variant variant; /* with the group that the device accepted */
    cl_kernel entries[BRT_MOST_ENTRIES];
    brt_kind kinds[];
} brt_program;

/* Builds it on first use. Returns NULL after an error. */
const brt_program *brt_ocl_program(brt_ocl *, const brt_variant *, brt_error *);

/* The whole text of a variant, to be freed; NULL if memory ran out. */
char *brt_ocl_source(const brt_variant *);

/* Whether an index can come too near 2^32 for the skeletons' arithmetic. */
static inline bool brt_needs_wide(size_t index)
{
    return index >= (size_t)1 << 31;
}

#endif
