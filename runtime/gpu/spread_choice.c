/* Chooses the loops to spread. That changes how they round, so it goes by the kernel as written and
 * by the job's way alone. Only the number of owners may follow the job at hand. */
#include "gpu/spread.h"
#include "passes/counter.h"
#include "passes/passes.h"
#include "schedule/apart.h"
#include "schedule/dependence.h"
#include "schedule/sum.h"

#include <stdlib.h>

/* By the elements for each compute unit. */
typedef enum crowding { SPARSE, THIN, CROWDED } crowding;
enum { LEAST_THIN = 8, LEAST_CROWDED = 128 };

enum {
    GROUP = 256,
    RUN = 4,
    MOST_RUN_COST = 256, /* of a trip */
    NEAR = 8,            /* elements */
    MOST_OWNER_COST = 512,
    MOST_UNROLLED_COST = 512,
};

typedef struct chooser {
    const Kernel *kernel;
    bool is_large;
    bool may_round_otherwise; /* no fusion can make it another kernel */
    const Dependence *dependence;
    const Sum **sums;
    Dependence long_axes, first_axis;
    crowding crowding;
} chooser;

/* What the accesses of a loop's trips are like. */
typedef struct access_pattern {
    Dependence axes;
    bool walks_own_row; /* one goes along a row that is far from the neighbour's */
    bool shares;        /* one is the same for the positions along some axes, but not all */
} access_pattern;

static bool may_round_otherwise(const brt_gpu_job *job)
{
    return brt_last_step(&job->steps)->kernel->flags & BRT_KERNEL_SPREADS;
}

void brt_plan_spreading(brt_gpu_job *job)
{
    if (!job->loops && !may_round_otherwise(job))
        return;
    job->way[BRT_LONG_AXES] = brt_long_axes(job);
    size_t for_unit = brt_volume(job->range.extent) / job->gpu->limits.compute_units;
    job->way[BRT_CROWDING] = for_unit < LEAST_THIN      ? SPARSE
                             : for_unit < LEAST_CROWDED ? THIN
                                                        : CROWDED;
}

static const Instr *without_clamps(const chooser *self, const Instr *index)
{
    while (index->op == OP_SMIN || index->op == OP_SMAX || index->op == OP_UMIN)
        index = arg(index, self->dependence[arg(index, 0)->id] == 0);
    return index;
}

static bool follows_trips(const chooser *self, const Instr *loop, const Instr *index)
{
    const Sum *sum = self->sums[without_clamps(self, index)->id];
    int64_t step = 0;
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++)
        step += addend->factor * step_of(loop, addend->value);
    return step != 0 && llabs(step) <= NEAR;
}

static bool is_far_from_neighbours(const chooser *self, const Instr *index)
{
    const Sum *sum = self->sums[without_clamps(self, index)->id];
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        const Instr *value = addend->value;
        Dependence dependence = self->dependence[value->id];
        if (dependence & self->first_axis &&
            (llabs(addend->factor) > NEAR || value->op == OP_MUL ||
             dependence & (ON_GATHER | ON_ELEMENT) ||
             (value->op == OP_CARRIED && is_far_from_neighbours(self, arg(value, 0)))))
            return true;
    }
    return false;
}

static void note_access_pattern(const chooser *self, const Instr *loop, const Block *block,
                                access_pattern *found)
{
    FOR_EACH_INSTR (instr, block) {
        Dependence axes = self->dependence[instr->id] & self->long_axes;
        found->axes |= axes;
        for (int i = 0; instr->control && i < 2; i++)
            note_access_pattern(self, loop, &instr->control->blocks[i], found);
        if (instr->op != OP_ELEMENT)
            continue;
        bool is_far = is_far_from_neighbours(self, arg(instr, 0));
        for (int d = 1; d < MAX_RANK; d++)
            is_far |= (self->dependence[arg(instr, d)->id] & self->first_axis) != 0;
        found->shares |= axes && axes != self->long_axes;
        found->walks_own_row |= (is_far || !self->long_axes) && axes == self->long_axes &&
                                follows_trips(self, loop, arg(instr, 0));
    }
}

/* Of a loop that is not to be spread, `least_trips` is 0. */
static brt_loop_plan plan_loop(const chooser *self, const Instr *loop, bool *walks_row)
{
    access_pattern found = {0};
    note_access_pattern(self, loop, &loop->control->blocks[0], &found);
    bool is_ragged = self->dependence[loop->id] & self->long_axes;
    bool has_teams = self->may_round_otherwise && can_run_apart(self->kernel, loop);
    if (self->is_large && is_ragged && self->dependence[loop->id] & (ON_GATHER | ON_ELEMENT) &&
        found.walks_own_row && (self->crowding == CROWDED || !has_teams) &&
        brt_suits_segments(self->kernel, loop)) {
        *walks_row = true;
        return (brt_loop_plan){.is_segment = true, .least_trips = 1};
    }
    bool is_own = found.axes == self->long_axes && !found.shares;
    if (!has_teams ||
        (!found.walks_own_row && self->crowding != SPARSE && !(is_own && self->crowding == THIN)))
        return (brt_loop_plan){0};
    *walks_row |= found.walks_own_row;
    return (brt_loop_plan){
        .least_trips = is_ragged && found.walks_own_row ? LEAST_TRIPS_APART : RUN * BRT_WARP,
        .run = block_effort(&loop->control->blocks[0]).cost <= MOST_RUN_COST ? RUN : 1,
        .has_close_runs = !is_ragged,
    };
}

typedef struct splitter {
    Rewriter rewriter;
    const Block *body;
    const bool *is_fetchable;
} splitter;

static Instr *visit_product(Rewriter *rewriter, const Instr *old)
{
    const splitter *self = (const splitter *)rewriter;
    if (old->op != OP_FMA || old->block != self->body || self->is_fetchable[old->id] ||
        !self->is_fetchable[arg(old, 0)->id] || !self->is_fetchable[arg(old, 1)->id])
        return copy_instr(rewriter, old);
    Instr *product = ir_binary(&rewriter->builder, OP_MUL, copied_arg(rewriter, old, 0),
                               copied_arg(rewriter, old, 1));
    return ir_binary(&rewriter->builder, OP_ADD, product, copied_arg(rewriter, old, 2));
}

/* So that a group fetches a product, and not both its factors. */
static const Kernel *split_products(const Kernel *kernel, int slot)
{
    Instr **item = find_outer_loops(kernel).items;
    while ((*item)->slot != slot)
        item++;
    const Instr *loop = *item;
    splitter self = {.body = &loop->control->blocks[0], brt_find_fetchable(kernel, loop)};
    return rewrite_kernel(&self.rewriter, kernel, visit_product);
}

/* A copy in which the loops to be spread have their slots; NULL if there are none. */
static const Kernel *mark_loops(const brt_draft *draft, brt_spreading *spreading)
{
    const size_t *way = draft->job->way;
    const Kernel *kernel = hoist(draft->general);
    chooser self = {kernel,
                    draft->job->is_large,
                    may_round_otherwise(draft->job),
                    find_dependence(kernel),
                    find_sums(kernel),
                    way[BRT_LONG_AXES],
                    way[BRT_LONG_AXES] & -way[BRT_LONG_AXES],
                    (crowding)way[BRT_CROWDING]};
    InstrList loops = find_outer_loops(kernel);
    brt_loop_plan *plans = NEW_ARRAY(kernel->arena, brt_loop_plan, loops.count);
    int count = 0;
    bool walks_row = false;
    FOR_EACH (loop, loops) {
        plans[count] = plan_loop(&self, *loop, &walks_row);
        if (plans[count].least_trips)
            (*loop)->slot = ++count;
    }
    *spreading = (brt_spreading){.plans = plans, .is_interleaved = !walks_row};
    for (int i = 0; self.may_round_otherwise && i < count; i++)
        if (plans[i].is_segment)
            kernel = split_products(kernel, i + 1);
    return count ? kernel : NULL;
}

/* What is known of the marked loops, once the numbers are folded in. */
typedef struct outlook {
    int loops;
    bool has_segments;
    bool leaves_much; /* to the owners, or may */
} outlook;

static bool still_suits(const brt_spreading *spreading, const Instr *loop)
{
    brt_loop_plan plan = spreading->plans[loop->slot - 1];
    int64_t trips = fixed_trips(loop);
    if (plan.is_segment)
        return brt_suits_segments(spreading->kernel, loop);
    return (trips == 0 || trips >= plan.least_trips) && can_run_apart(spreading->kernel, loop);
}

/* Unmarks the loops that have turned out short. */
static outlook look_at_loops(const brt_spreading *spreading)
{
    outlook found = {0};
    InstrList loops = find_outer_loops(spreading->kernel);
    FOR_EACH (item, loops) {
        Instr *loop = *item;
        if (loop->slot && !still_suits(spreading, loop))
            loop->slot = 0;
        int64_t trips = fixed_trips(loop), cost = block_effort(&loop->control->blocks[0]).cost;
        found.loops += loop->slot != 0;
        found.has_segments |= loop->slot && spreading->plans[loop->slot - 1].is_segment;
        found.leaves_much |= trips == 0 || (!loop->slot && trips * cost > MOST_OWNER_COST);
    }
    return found;
}

/* With few owners more groups share the work, but only those items run what is not spread. */
static int count_owners(const brt_gpu_job *job, const brt_spreading *spreading, outlook found)
{
    int owners = spreading->group / spreading->lanes;
    size_t most = brt_volume(job->range.extent) / brt_groups_to_fill(job->gpu);
    while (found.leaves_much && !spreading->is_interleaved && owners < spreading->group &&
           2 * (size_t)owners <= most)
        owners *= 2;
    return found.has_segments ? spreading->group : owners;
}

bool brt_choose_spreading(brt_draft *draft, brt_spreading *spreading)
{
    const brt_gpu_job *job = draft->job;
    if (!(may_round_otherwise(job) || (job->loops && job->is_large)))
        return false;
    const Kernel *marked = mark_loops(draft, spreading);
    if (!marked)
        return false;
    brt_interior interior = brt_find_interior_of(draft, marked);
    const Kernel *known = interior.is_everywhere
                              ? interior.kernel
                              : specialise(marked, draft->whole.knows, draft->whole.context);
    spreading->kernel = hoist(unroll_within(known, 1, MOST_UNROLLED_COST));
    outlook found = look_at_loops(spreading);

    bool is_sparse = job->way[BRT_CROWDING] == SPARSE;
    spreading->group = (int)brt_min(GROUP, draft->most_items);
    spreading->lanes = (int)brt_min(is_sparse ? GROUP : BRT_WARP, (size_t)spreading->group);
    spreading->owners = count_owners(job, spreading, found);
    spreading->loops = found.loops;
    return found.loops > 0;
}
