/* The host's side of tallies: which scatters get copies and aids, and how large those are. */
#include "gpu/tally.h"

#include "core/tally.h"

enum {
    USUAL_BYTES = 8 << 10, /* for all of a group's tallies, so that a unit holds many groups */
    LEAST_BYTES = 32,      /* the largest element */
    LEAST_ELEMENTS = 1 << 16,
    /* With fewer terms for each float than this, carries are too rare to cost much. */
    LEAST_WIDE_TERMS = 8,
    MOST_WIDE_BYTES = 64 << 20,
    AID_ALIGNMENT = 256,
    ALL_SETS_BYTES = 512 << 10,
    MOST_SETS = 32,
    MERGING_GROUP = 256,
};

/* A loop of unknown length counts as usual. */
static size_t count_terms(const brt_record *record)
{
    size_t trips = record->kernel->flags & BRT_KERNEL_LOOPS ? BRT_ASSUMED_TRIPS : 1;
    return brt_min(brt_volume(record->range.extent), SIZE_MAX / trips) * trips;
}

/* A copy pays if its group has an element for each word that must be cleared and merged. */
static size_t largest_copy(const brt_gpu_job *job, size_t arrays)
{
    size_t count = brt_volume(job->range.extent), share = BRT_PROMISED_LOCAL_BYTES;
    while (share * arrays > brt_min(BRT_PROMISED_LOCAL_BYTES, job->gpu->limits.local_bytes))
        share /= 2;
    if (count < LEAST_ELEMENTS || share < LEAST_BYTES)
        return 0;
    return brt_min(share, count / brt_groups_to_fill(job->gpu) * sizeof(uint32_t));
}

static unsigned char way_of_sums(const brt_gpu_limits *limits, const brt_record *record, int index)
{
    size_t bytes = brt_tally_bytes(record, index), terms = count_terms(record);
    bool widens = limits->has_doubles && limits->has_long_atomics && bytes > 0 &&
                  bytes <= brt_min(MOST_WIDE_BYTES, limits->buffer_bytes / 8) &&
                  terms >= LEAST_ELEMENTS && bytes / sizeof(float) < terms / LEAST_WIDE_TERMS;
    return widens ? BRT_WIDENED : BRT_CARRIED;
}

/* `slots` are the record's own. */
static void plan_copies(brt_gpu_job *job, const brt_record *record, brt_slot *slots)
{
    size_t tallies = 0, arrays = 0;
    for (int i = 0; i < record->binding_count; i++)
        if (brt_tally_bytes(record, i) > 0) {
            tallies++;
            arrays += slots[i].way == BRT_CARRIED ? 2 : 1;
        }
    size_t largest = tallies ? largest_copy(job, arrays) : 0, needed = 0;
    for (int i = 0; i < record->binding_count; i++) {
        size_t bytes = brt_tally_bytes(record, i);
        if (bytes > 0 && bytes <= largest) {
            slots[i].way |= BRT_COPIED;
            needed = brt_max(needed, bytes);
        }
    }
    if (needed == 0)
        return;
    /* Powers of two keep the programs few. */
    size_t bytes = LEAST_BYTES;
    while (bytes < needed || 2 * bytes <= brt_min(USUAL_BYTES / tallies, largest))
        bytes *= 2;
    job->way[BRT_COPY_BYTES] = bytes;
}

/* Few doubles come in several sets, which the groups take by turns. */
static brt_region plan_aid(size_t scatter_bytes, bool is_widened, size_t offset)
{
    size_t size = is_widened ? sizeof(double) : sizeof(uint32_t);
    size_t floats = brt_max(scatter_bytes / sizeof(float), 1);
    size_t set_bytes = brt_round_up(floats * size, AID_ALIGNMENT);
    size_t sets = is_widened ? brt_max(brt_min(ALL_SETS_BYTES / set_bytes, MOST_SETS), 1) : 1;
    brt_region aid = brt_dense_region(size, (size_t[]){set_bytes / size, sets, 1, 1});
    aid.offset = offset / size;
    return aid;
}

size_t brt_plan_tallies(brt_gpu_job *job, brt_binding *aids)
{
    const brt_record *record = brt_last_step(&job->steps);
    brt_slot *slots = job->slots + job->steps.parameter_count - record->binding_count;
    if (!(record->kernel->flags & BRT_KERNEL_ATOMICS))
        return 0;
    size_t bytes = 0;
    for (int i = 0; i < record->binding_count; i++) {
        if (!brt_takes_sums(record->kernel, i))
            continue;
        slots[i].way = way_of_sums(&job->gpu->limits, record, i);
        *aids = (brt_binding){
            .region = plan_aid(brt_scatter_bytes(record, i), slots[i].way == BRT_WIDENED, bytes)};
        bytes += brt_region_bytes(&aids->region);
        brt_job_add(job, BRT_ROLE_SCATTER, aids++);
    }
    plan_copies(job, record, slots);
    return bytes;
}

/* The loop over a group's tiles stands around the retries of its atomics. */
size_t brt_count_tally_groups(const brt_gpu_job *job, const brt_gpu_program *program)
{
    enum { MOST_UNCUT_ELEMENTS = 128 };
    size_t groups = brt_count_groups(&program->cut, job->range.extent);
    if (!brt_has_copies(job))
        return groups;
    size_t for_item = brt_volume(job->range.extent) / program->group;
    size_t least = job->gpu->limits.cuts_loops ? brt_divide_up(for_item, MOST_UNCUT_ELEMENTS) : 1;
    return brt_min(groups, brt_max(brt_groups_to_fill(job->gpu), least));
}

enum { FLOATS, DOUBLES };

static void schedule_merge(brt_draft *draft)
{
    Whole *whole = &draft->whole;
    Builder *builder = &whole->builder;
    Kernel *kernel = brt_drafted(draft);
    kernel->parameters.items[FLOATS].layout = scalar_layout(SCALAR_FLOAT);
    kernel->parameters.items[DOUBLES].layout = scalar_layout(SCALAR_DOUBLE);
    kernel->group_size = (int)brt_min(MERGING_GROUP, draft->most_items);
    draft->cut.joined[0].axes = 1;
    draft->cut.joined[0].tiles = (size_t)kernel->group_size;

    Instr *branch, *index = open_own_tile(whole, draft->cut.tile, &branch).at[0];
    Instr *pitch = launch_number(whole, OP_PITCH, DOUBLES, 1), *zero = ir_float(builder, IR_F64, 0);
    Instr *end = ir_binary(builder, OP_MUL, launch_number(whole, OP_EXTENT, DOUBLES, 1), pitch);
    Count sets = open_count(whole, index, end, pitch, (InstrList){&zero, 1, 1});
    Instr *sum = ir_binary(builder, OP_ADD, sets.values[0],
                           read_leaf(whole, DOUBLES, 0, sets.counter, NULL));
    sum = close_count(whole, sets, &sum)[0];
    Instr *changes = ir_binary(builder, OP_NE, sum, zero);
    Instr *old = ir_convert(builder, OP_FTOF, IR_F64, read_leaf(whole, FLOATS, 0, index, changes));
    sum = ir_convert(builder, OP_FTOF, IR_F32, ir_binary(builder, OP_ADD, old, sum));
    write_leaf(whole, FLOATS, 0, index, sum, changes);
    ir_close_if(builder, branch);
}

/* The scatter is taken as a line of floats. The gaps of a view have no terms. */
static bool merge_aid(brt_gpu *gpu, const brt_region *scatter, const brt_binding *aid,
                      brt_error *error)
{
    size_t lanes = scatter->element_size / sizeof(float);
    size_t extent[BRT_RANK] = {brt_reach(scatter->extent, scatter->pitch) * lanes, 1, 1, 1};
    brt_binding floats = {.region = brt_dense_region(sizeof(float), extent)};
    floats.region.buffer = scatter->buffer;
    floats.region.offset = scatter->offset * lanes;
    brt_slot slots[2];
    brt_gpu_job job = brt_job_of(gpu, schedule_merge, &(brt_steps){0}, slots);
    brt_job_cover(&job, extent);
    job.is_large = false; /* one program is enough */
    brt_job_add(&job, BRT_ROLE_SCATTER, &floats);
    brt_job_add(&job, BRT_ROLE_GATHER, aid);
    return brt_gpu_run(&job, error);
}

bool brt_merge_aids(const brt_gpu_job *job, brt_error *error)
{
    const brt_slot *aid = &job->slots[job->steps.parameter_count];
    for (const brt_slot *slot = job->slots; aid < job->slots + job->slot_count; slot++) {
        if (slot->way & BRT_WIDENED &&
            !merge_aid(job->gpu, &slot->binding->region, aid->binding, error))
            return false;
        aid += (slot->way & (BRT_CARRIED | BRT_WIDENED)) != 0;
    }
    return true;
}
