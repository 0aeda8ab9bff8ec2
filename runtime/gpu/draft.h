/* What a scheduler works on. It runs only when a job has no program yet, and allocates from the
 * kernels' arena without checks.
 *
 * Its kernel serves later jobs too. They agree with this one in what programs.c lists as their
 * kind, and in each number that `whole` gave as a constant; the rest of the job is only a guide to
 * cost. Which numbers come as constants depends on earlier jobs, so an order of float operations
 * must never depend on that. */
#ifndef BROOK_GPU_DRAFT_H
#define BROOK_GPU_DRAFT_H

#include "gpu/job.h"
#include "schedule/whole.h"

struct brt_draft {
    const brt_gpu_job *job;
    /* Has a parameter for each slot. One that was added to the job is a uint or a ulong, until the
     * scheduler sets its layout. The scheduler builds the body, and sets the group_size; or it puts
     * another kernel in the builder's place. */
    Whole whole;
    const Kernel *general;  /* the job's maps as one kernel; NULL if it has none */
    const Kernel *element;  /* the same, with the known numbers folded in */
    const Kernel *operator; /* its reduction, or NULL */
    /* The scheduler runs again with less, if the driver refuses what it made. */
    size_t most_items; /* a power of two */
    size_t most_local_bytes;
    brt_cut cut; /* the scheduler's to set, if the job is for brt_gpu_run */
};

static inline Kernel *brt_drafted(const brt_draft *draft)
{
    return draft->whole.builder.kernel;
}

/* For costs only: this job's bits for an operation without operands. */
uint64_t brt_number_at_hand(const brt_draft *, const Instr *number);

/* Whether the program may rely on each row of a stream, and the range in it, starting on a multiple
 * of so many bytes. */
bool brt_has_aligned_rows(brt_draft *, int slot, size_t bytes);

/* ---- The stages around a scheduler ---- */

/* Which of a job's numbers a new program may rely on. */
typedef struct brt_trust {
    bool is_full;
    const brt_fact *steady; /* else those among these that the job agrees with */
    int steady_count;
} brt_trust;

/* draft.c. The program is to be freed, after its handle. NULL after an error. */
brt_gpu_program *brt_gpu_build(const brt_gpu_job *, brt_trust, brt_error *);

/* fuse.c. Both kernels have a parameter for each slot. */
typedef struct brt_fused {
    const Kernel *model; /* only its parameters and arrays count */
    const Kernel *maps, *operator;
} brt_fused;

bool brt_fuse_steps(Arena *, const brt_gpu_job *, brt_fused *, brt_error *);

#endif
