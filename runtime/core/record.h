/* A call, resolved. A record holds counts on its buffers and copies of its constants, and refers to
 * no stream. In it an output is the very region of an input, or overlaps nothing at all. */
#ifndef BROOK_CORE_RECORD_H
#define BROOK_CORE_RECORD_H

#include "core/buffer.h"

#include <brook/private/kernel.h>

/* Position i of the launch reads position i * numerator / denominator; the product fits. */
typedef struct brt_ratio {
    size_t numerator, denominator;
} brt_ratio;

typedef struct brt_binding {
    brt_region region; /* without a buffer for `host` */
    void *host;        /* a constant's copy, or the caller's scalar that a reduction sets */

    /* Of a map's inputs and outputs: */
    bool resized;              /* its shape is not the launch's */
    brt_ratio ratio[BRT_RANK]; /* set only if resized */
    bool contiguous;           /* element i of the range is element `first + i` of the region */

    /* Of an input, while its launch runs: the map that computes it in the same launch, or NULL.
     * That has the same extents and one output, and neither side's buffer is touched. */
    const struct brt_record *producer;
} brt_binding;

typedef struct brt_record {
    brt_site site;
    const brt_kernel *kernel;
    brt_device *device;
    size_t extent[BRT_RANK];     /* of the stream that shapes the launch */
    brt_box range;               /* the positions to run */
    size_t first;                /* the range's corner, counted in row-major order */
    struct brt_pushing *pushing; /* of a stager; else NULL */
    int binding_count;           /* one for each argument */
    brt_binding bindings[];      /* followed by the constants */
} brt_record;

/* Of a reduction that can be an operator: its own two, and the result that brcc adds. */
enum { BRT_OPERATOR_PARAMETERS = 3 };

/* What the cost of a kernel marked BRT_KERNEL_LOOPS is multiplied by. */
enum { BRT_ASSUMED_TRIPS = 256 };

static inline bool brt_is_reduction(const brt_kernel *kernel)
{
    return kernel->flags & BRT_KERNEL_REDUCTION;
}

static inline int brt_argument_count(const brt_kernel *kernel)
{
    return kernel->parameter_count - (brt_is_reduction(kernel) ? 1 : 0);
}

static inline bool brt_is_input(brt_role role)
{
    return role == BRT_ROLE_INPUT || role == BRT_ROLE_ITERATOR;
}

/* Whether a map visits it element by element. */
static inline bool brt_is_streamed(brt_role role)
{
    return brt_is_input(role) || role == BRT_ROLE_OUTPUT;
}

static inline bool brt_is_indexed(brt_role role)
{
    return role == BRT_ROLE_GATHER || role == BRT_ROLE_SCATTER;
}

static inline bool brt_is_written(brt_role role)
{
    return role == BRT_ROLE_OUTPUT || role == BRT_ROLE_SCATTER || role == BRT_ROLE_REDUCE ||
           role == BRT_ROLE_VOUT;
}

/* Whether what a written argument held before the call still matters after it. */
static inline bool brt_keeps_old(const brt_parameter *parameter)
{
    return parameter->role == BRT_ROLE_SCATTER ||
           (parameter->role == BRT_ROLE_OUTPUT && parameter->flags & BRT_PARAMETER_READS_OLD);
}

/* Whether a map reads its own element of it. */
static inline bool brt_is_loaded(const brt_parameter *parameter)
{
    return brt_is_input(parameter->role) ||
           (parameter->role == BRT_ROLE_OUTPUT && brt_keeps_old(parameter));
}

/* The first parameter in a role, or -1. */
static inline int brt_find_role(const brt_kernel *kernel, brt_role role)
{
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].role == role)
            return i;
    return -1;
}

/* The first input, or -1. */
static inline int brt_find_input(const brt_kernel *kernel)
{
    for (int i = 0; i < kernel->parameter_count; i++)
        if (brt_is_input(kernel->parameters[i].role))
            return i;
    return -1;
}

brt_ratio brt_resize_ratio(size_t input_extent, size_t launch_extent);

/* Whether a resized input only repeats or skips whole rows, which takes other pitches and no more.
 */
static inline bool brt_resizes_by_pitch(const brt_binding *binding)
{
    const brt_ratio *ratio = binding->ratio;
    return ratio[0].numerator == 1 && ratio[0].denominator == 1 && ratio[1].denominator == 1 &&
           ratio[2].denominator == 1 && ratio[3].denominator == 1;
}

enum { BRT_MOST_STEPS = 8 };

/* The records of one launch, each after its producers. Returns their number. */
int brt_list_steps(const brt_record *, const brt_record *steps[BRT_MOST_STEPS]);

/* Its place among the steps, or -1. */
static inline int brt_find_step(const brt_record *const *steps, int count, const brt_record *step)
{
    while (count-- > 0 && steps[count] != step) {
    }
    return count;
}

/* Works out from its extents and regions how each stream follows the launch. */
void brt_follow_launch(brt_record *);

/* The bytes that a constant takes after the bindings. */
static inline size_t brt_constant_room(const brt_parameter *constant)
{
    return brt_round_up(constant->type.size, sizeof(double));
}

size_t brt_record_size(const brt_kernel *);
/* A copy on the heap, with counts of its own; NULL if memory ran out. */
brt_record *brt_record_copy(const brt_record *);
void brt_record_release(brt_record *);

/* Launches a record, with its producers. */
bool brt_run(const brt_record *, brt_error *);
bool brt_run_overlaid(const brt_record *, brt_error *);

/* Runs the record of a reduction as a series of steps. */
bool brt_reduce(const brt_record *, brt_error *);
/* Or as a scan. `first` is NULL for an inclusive one. */
bool brt_run_scan(const brt_record *, const void *first, brt_error *);

#endif
