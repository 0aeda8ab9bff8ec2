/* A job is one launch of a whole kernel. Its program is scheduled, printed and built when it is
 * first needed, and then serves every job of the same kind. */
#ifndef BROOK_GPU_JOB_H
#define BROOK_GPU_JOB_H

#include "gpu/gpu.h"

typedef struct brt_steps {
    const brt_record *records[BRT_MOST_STEPS];
    int count, parameter_count;
} brt_steps;

brt_steps brt_steps_of(const brt_record *);

/* The one that the others feed. */
static inline const brt_record *brt_last_step(const brt_steps *steps)
{
    return steps->records[steps->count - 1];
}

/* A parameter of the whole kernel. */
typedef struct brt_slot {
    brt_role role;
    /* NULL if its values never leave the registers: both ends of a fusion, and the three operands
     * of a reduction. */
    const brt_binding *binding;
    int feeder;        /* the slot of the output that a fused input takes; else -1 */
    unsigned char way; /* as the job's */
} brt_slot;

typedef struct brt_draft brt_draft;

/* Builds the whole kernel; see draft.h. */
typedef void brt_scheduler(brt_draft *);

enum { BRT_WAY_WORDS = 6 };

typedef struct brt_gpu_job {
    brt_gpu *gpu;
    brt_scheduler *scheduler;
    brt_steps steps;
    brt_slot *slots; /* the parameters of each step in turn, and then any that were added */
    int slot_count;

    size_t extent[BRT_RANK]; /* of the launch */
    brt_box range;
    bool is_flat;  /* nothing tells its rows apart, and so the range is a line through them */
    bool is_wide;  /* its indices need 64 bits */
    bool is_large; /* enough to be worth a program for its own shapes and constants */
    size_t work;   /* roughly, in instructions */
    bool loops;    /* so that `work` is a guess */

    /* What the host has decided for the scheduler. Jobs that differ in these share no program. */
    size_t way[BRT_WAY_WORDS];
    int choice; /* the tuner's; every one must give the same bits */
} brt_gpu_job;

/* Its positions are those of the last map among the steps. `slots` has room for the steps'
 * parameters and for all that will be added. */
brt_gpu_job brt_job_of(brt_gpu *, brt_scheduler *, const brt_steps *, brt_slot *slots);
/* Gives it other positions: all those of this extent. */
void brt_job_cover(brt_gpu_job *, const size_t extent[BRT_RANK]);
/* Returns the slot. The binding must last as long as the job, and a constant's has its size as
 * the element_size of its region. */
int brt_job_add(brt_gpu_job *, brt_role, const brt_binding *);

static inline bool brt_is_stream(const brt_slot *slot)
{
    return slot->binding && slot->role != BRT_ROLE_CONSTANT;
}

static inline bool brt_is_resized(const brt_slot *slot)
{
    return brt_is_streamed(slot->role) && slot->binding->resized;
}

/* Whether its corner lies on a boundary of BRT_LOAD_BYTES, and the job's program may rely on it. */
bool brt_is_aligned(const brt_gpu_job *, int slot);
/* Likewise, whether that is the start of its buffer. */
bool brt_starts_buffer(const brt_gpu_job *, int slot);
/* The dimensions in which a position may not be 0: 1, 2 or 4. */
int brt_job_depth(const brt_gpu_job *);
/* Those along which it has several positions; x is the lowest bit. */
unsigned brt_long_axes(const brt_gpu_job *);
bool brt_starts_at_zero(const brt_gpu_job *);
/* Whether the device takes too few pointers, so that its streams must share a buffer. */
bool brt_job_pools(const brt_gpu_job *);

/* Whether an index can come too near 2^32 for a kernel's arithmetic. */
static inline bool brt_needs_wide(size_t index)
{
    return index >= (size_t)1 << 31;
}

/* Names a number of a job, as an Argument does; but a constant's `part` counts bytes. */
typedef struct brt_number {
    Op op;
    int slot, part, size;
} brt_number;

/* Its bits. */
uint64_t brt_job_number(const brt_gpu_job *, brt_number);

/* How groups share the range. Each takes one tile; but along the axes of a `joined`, where tiles
 * are numbered x first, it takes a run of so many. */
typedef struct brt_cut {
    size_t tile[BRT_RANK];
    struct {
        unsigned axes; /* x is the lowest bit */
        size_t tiles;
    } joined[2];
} brt_cut;

size_t brt_count_groups(const brt_cut *, const size_t extent[BRT_RANK]);

/* A number that a program relies on. */
typedef struct brt_fact {
    brt_number number;
    uint64_t bits;
} brt_fact;

typedef struct brt_gpu_program {
    struct brt_gpu_program *next;
    void *handle;
    size_t group; /* as the device accepted it */
    brt_cut cut;
    bool is_exact; /* it relies on every number that it could use */

    brt_fact *facts;
    const brt_number *arguments; /* in the order of the Signature, as are the streams */
    const int *streams;
    int fact_count, argument_count, stream_count;
    size_t argument_bytes;
    bool spills, pools;
} brt_gpu_program;

/* These two need the driver's lock. The first builds if it must, and gives NULL after an error. */
const brt_gpu_program *brt_gpu_prepare(const brt_gpu_job *, brt_error *);
bool brt_gpu_launch(const brt_gpu_program *, const brt_gpu_job *, size_t groups, brt_error *);
/* Both, with the groups that the program's cut asks for. */
bool brt_gpu_run(const brt_gpu_job *, brt_error *);

#endif
