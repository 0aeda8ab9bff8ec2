/* A loop that must keep its order may still walk along a row of its own, as a recurrence does. Its
 * neighbours' rows are far away, so a few trips are written out, and their loads become one. */
#include "gpu/map.h"
#include "gpu/samples.h"
#include "passes/counter.h"
#include "passes/passes.h"

enum { SECTOR = 32, MOST_RUN = 16, MOST_RUN_COST = 1536 };

static bool walks_row(brt_samples *samples, const Instr *access)
{
    if (access->op != OP_GATHER && access->op != OP_SCATTER)
        return false;
    int size = ir_layout(samples->kernel, access->slot)->size;
    return size < BRT_LOAD_BYTES && brt_stride(samples, BRT_NEXT_TRIP, access) == size &&
           brt_stride(samples, samples->range->extent[0] == 1, access) >= SECTOR;
}

bool brt_walks_own_rows(const brt_draft *draft, const Kernel *kernel)
{
    if (!kernel->body->has_loop)
        return false;
    brt_samples samples = brt_start_sampling(draft, hoist(kernel));
    Dependence own = brt_long_axes(draft->job) | on_trips(0); /* else it is worth keeping */
    FOR_EACH (access, samples.kernel->instrs)
        if (!(own & ~samples.dependence[(*access)->id]) && walks_row(&samples, *access))
            return true;
    return false;
}

/* The trips in which the loop's narrowest such access crosses a sector; 0 if it has none. */
static int find_run(brt_samples *samples, const Instr *loop)
{
    int run = 0;
    FOR_EACH_INSTR (access, &loop->control->blocks[0])
        if (walks_row(samples, access)) {
            int word = natural_alignment(ir_layout(samples->kernel, access->slot)->size);
            run = (int)brt_max((size_t)run, (size_t)(SECTOR / word));
        }
    run = (int)brt_min((size_t)run, MOST_RUN);
    while (run * loop->control->blocks[0].cost > MOST_RUN_COST)
        run /= 2;
    return run;
}

const Kernel *brt_unroll_along_rows(const brt_draft *draft, const Kernel *kernel)
{
    if (!kernel->body->has_loop || !draft->job->is_large)
        return kernel;
    kernel = hoist(kernel);
    brt_samples samples = brt_start_sampling(draft, kernel);
    int *runs = NEW_ARRAY(kernel->arena, int, kernel->instrs.count);
    FOR_EACH (loop, kernel->instrs)
        if ((*loop)->op == OP_LOOP && !(*loop)->control->blocks[0].has_loop)
            runs[(*loop)->id] = find_run(&samples, *loop);
    return unroll_runs(kernel, runs);
}
