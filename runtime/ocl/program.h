/* A program is the element functions of one launch inside a skeleton, specialised for a kind of
 * launch. Everything here needs the device's lock. */
#ifndef BROOK_OCL_PROGRAM_H
#define BROOK_OCL_PROGRAM_H

#include "gpu/job.h"
#include "ocl/ocl.h"

typedef enum brt_skeleton { BRT_REDUCE, BRT_SCAN, BRT_SORT } brt_skeleton;

/* How a skeleton treats a parameter; the .cl files have macros for each. Those from INPUT to
 * UPDATED are streams in memory. FED + n is the output of producer n. */
/* clang-format off */
#define BRT_KINDS(X)                                                                               \
    X(CONSTANT) X(GATHER)                                                                          \
    X(INPUT) X(COLUMN) X(RESIZED) X(PACKED) X(PACKED_ROWS) X(OUTPUT) X(UPDATED)                    \
    X(EARLIER) X(LATER) X(RESULT) X(TEMPORARY) X(FED)
/* clang-format on */

#define BRT_KIND(name) BRT_KIND_##name,
typedef enum brt_kind { BRT_KINDS(BRT_KIND) } brt_kind;
#undef BRT_KIND

static inline const char *brt_kind_name(brt_kind kind)
{
#define BRT_KIND(name) #name,
    static const char *const names[] = {BRT_KINDS(BRT_KIND)};
#undef BRT_KIND
    return names[brt_min(kind, BRT_KIND_FED)];
}

static inline bool brt_is_in_memory(brt_kind kind)
{
    return kind >= BRT_KIND_INPUT && kind <= BRT_KIND_UPDATED;
}

static inline bool brt_takes_pointer(brt_kind kind)
{
    return kind != BRT_KIND_CONSTANT && kind <= BRT_KIND_UPDATED;
}

/* What sort.cl is specialised for. Without values, their size is 0. */
typedef struct brt_sort_kind {
    brt_key_order order;
    size_t key_size, value_size, digit_bits;
} brt_sort_kind;

typedef struct brt_specialisation {
    const brt_kernel *kernel;
    const brt_kernel *producers[BRT_MOST_STEPS - 1];
    int producer_count;
    brt_skeleton skeleton;
    bool wide;             /* indices need 64 bits */
    int depth;             /* the dimensions that positions need: 1, 2 or 4 */
    const brt_kind *kinds; /* one for each parameter of the producers, then of the kernel */
    size_t group;          /* a power of two, and the most to try */
    size_t batch, pack;
    bool spills, pools; /* these follow from the rest, when it is built */
    brt_sort_kind sort;
} brt_specialisation;

static inline const brt_kernel *brt_spec_step(const brt_specialisation *spec, int step)
{
    return step < spec->producer_count ? spec->producers[step] : spec->kernel;
}

/* Each skeleton numbers its own entries. */
enum { BRT_ENTRY_COLUMNS, BRT_ENTRY_ROWS };
enum { BRT_ENTRY_SCAN };
enum { BRT_ENTRY_TILE, BRT_ENTRY_MERGE, BRT_ENTRY_COUNT, BRT_ENTRY_SUM, BRT_ENTRY_SCATTER };
enum { BRT_MOST_ENTRIES = BRT_ENTRY_SCATTER + 1 };

typedef struct brt_entry {
    cl_kernel kernel;
    bool has_run;
    /* The first values that it was last given, one after another. Passing one costs the driver more
     * than comparing it does. */
    size_t passed_bytes;
    unsigned char passed[512];
} brt_entry;

typedef struct brt_program {
    struct brt_program *next;
    brt_specialisation asked;
    brt_specialisation spec; /* as the device accepted it */
    bool loops;
    size_t group_work; /* roughly, the instructions that a group runs */
    brt_entry entries[BRT_MOST_ENTRIES];
    brt_kind kinds[]; /* of `spec`, then of `asked` */
} brt_program;

/* Builds it on first use. Returns NULL after an error. */
brt_program *brt_ocl_program(brt_ocl *, const brt_specialisation *, brt_error *);

/* Halves a group until its items' local memory is within what the device has and OpenCL promises.
 */
size_t brt_fit_group(const brt_ocl *, size_t group, size_t item_bytes);

/* spill.c: sets `spills` and `pools` if the arguments would take more than so many bytes. */
void brt_fit_arguments(brt_specialisation *, size_t room);

/* Its whole text, to be freed; NULL after an error. */
char *brt_ocl_source(const brt_specialisation *, brt_error *);

#endif
