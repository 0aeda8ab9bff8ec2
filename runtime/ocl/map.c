/* Runs a map: chooses the specialisation of map.cl that fits the launch, and lays its groups out.
 */
#include "core/tally.h"
#include "ocl/blocked.h"
#include "ocl/operands.h"
#include "ocl/tally.h"

#include <string.h>

enum {
    GROUP_BYTES = 64 << 10, /* the most that the elements of a group should take in registers */
    USUAL_BATCH = 4,
    LOOP_BATCH = 2,
    TALLY_BATCH = 16, /* its inputs are often bytes, and it has no stores to overlap them with */
    MOST_TALLY_COST = 64,
    LEAST_LOOP_BATCHED_ELEMENTS = 16 << 10, /* for each compute unit, as loops end unevenly */
    MOST_BATCHED_COST = 256,
    MOST_STENCIL_COST = 2048,
    WIDE_STENCIL_BATCH = 8,
    LEAST_FILTERED_ELEMENTS = 1 << 20,
    MOST_FILTER_ELEMENTS = 256,
    GROUPS_TO_FILL_UNIT = 8,
};

/* A way to launch a map. Each number is the most that the kernel and the range may get. */
typedef struct way {
    size_t group;
    size_t batch; /* of 4-byte elements for each item; 0 stands for the usual */
    size_t shift; /* a grid's groups are 2^shift items wide */
} way;

/* The default, then those that tuning tries. The last ones differ only on a grid. */
static const way ways[] = {{256, 0, 6}, {64, 0, 5},  {128, 0, 6}, {512, 0, 7}, {256, 1, 6},
                           {256, 2, 6}, {256, 8, 6}, {256, 0, 4}, {256, 0, 8}};
enum { GRID_WAYS = sizeof ways / sizeof *ways, LINE_WAYS = GRID_WAYS - 2 };

/* What a launch's ways have in common. */
typedef struct plan {
    brt_steps steps;
    brt_specialisation spec;
    size_t cost, bytes; /* of an element, over all steps and streams */
    size_t widest;      /* of the streams' elements */
    bool loops;         /* and `cost` counts one trip */
    brt_aids aids;
    brt_buffer *aid_buffer; /* while it is launched */
} plan;

/* The range as the skeleton walks it. */
typedef struct tiling {
    size_t origin[BRT_RANK], end[BRT_RANK], groups[BRT_RANK];
    size_t shift;
} tiling;

static size_t groups_to_fill(const brt_record *record)
{
    return ((const brt_ocl *)record->device)->limits.compute_units * GROUPS_TO_FILL_UNIT;
}

/* Its successive rows share most of their gathers. */
static bool is_wide_stencil(const plan *self)
{
    return self->spec.depth > 1 && !self->loops && self->cost >= MOST_BATCHED_COST &&
           self->cost < MOST_STENCIL_COST && brt_find_role(self->spec.kernel, BRT_ROLE_GATHER) >= 0;
}

/* A large launch of a wide stencil is worth a program for the shape of its weights. */
static void find_filter(plan *self, brt_kind *kinds)
{
    const brt_record *record = brt_last_step(&self->steps);
    if (!is_wide_stencil(self) || brt_volume(record->range.extent) < LEAST_FILTERED_ELEMENTS)
        return;
    for (int i = 0; i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (kinds[i] == BRT_KIND_GATHER && brt_volume(region->extent) <= MOST_FILTER_ELEMENTS &&
            region->extent[2] * region->extent[3] == 1 && !brt_has_gaps(region)) {
            kinds[i] = BRT_KIND_FILTER;
            self->spec.filter[0] = region->extent[0];
            self->spec.filter[1] = region->extent[1];
            return;
        }
    }
}

static plan plan_of(const brt_steps *steps, brt_kind *kinds)
{
    plan self = {*steps, brt_spec_of(steps, BRT_MAP, 1, kinds), .widest = sizeof(float)};
    for (int step = 0; step < steps->count; step++) {
        const brt_kernel *kernel = steps->records[step]->kernel;
        self.cost += (size_t)kernel->cost;
        self.loops |= kernel->flags & BRT_KERNEL_LOOPS;
        for (int i = 0; i < kernel->parameter_count; i++)
            if (brt_is_streamed(kernel->parameters[i].role)) {
                self.bytes += kernel->parameters[i].type.size;
                self.widest = brt_max(self.widest, kernel->parameters[i].type.size);
            }
    }
    const brt_record *last = brt_last_step(steps);
    brt_kind *own_kinds = kinds + steps->parameter_count - last->kernel->parameter_count;
    find_filter(&self, own_kinds);
    self.spec.tally_bytes = brt_ocl_find_tallies(last, groups_to_fill(last), own_kinds);
    self.aids = brt_ocl_plan_aids(last, own_kinds);
    return self;
}

static size_t usual_batch(const plan *self)
{
    const brt_record *record = brt_last_step(&self->steps);
    size_t units = ((const brt_ocl *)record->device)->limits.compute_units;
    if (self->loops) {
        bool is_large = brt_volume(record->range.extent) >= units * LEAST_LOOP_BATCHED_ELEMENTS;
        return is_large && self->cost < MOST_BATCHED_COST ? LOOP_BATCH : 1;
    }
    if (is_wide_stencil(self))
        return WIDE_STENCIL_BATCH;
    if (self->spec.tally_bytes && self->cost < MOST_TALLY_COST)
        return TALLY_BATCH;
    return self->cost < MOST_BATCHED_COST ? USUAL_BATCH : 1;
}

/* A launch too small to fill the device with batches gets a program without them. */
static bool fills_batches(const plan *self, const brt_specialisation *spec)
{
    const brt_record *record = brt_last_step(&self->steps);
    return brt_volume(record->range.extent) >= groups_to_fill(record) * spec->group * spec->batch &&
           (spec->depth == 1 || record->range.extent[1] >= spec->batch);
}

static brt_program *find_program(const plan *self, const way *how, brt_error *error)
{
    size_t batch = how->batch ? how->batch : usual_batch(self);
    brt_specialisation spec = self->spec;
    spec.batch = brt_max(batch * sizeof(float) / self->widest, 1);
    spec.group = how->group;
    while (spec.group > 1 && spec.group * self->bytes > GROUP_BYTES)
        spec.group /= 2;
    if (!fills_batches(self, &spec))
        spec.batch = 1;
    return brt_ocl_program((brt_ocl *)self->steps.records[0]->device, &spec, error);
}

bool brt_ocl_builds_map(const brt_record *record)
{
    brt_steps steps = brt_steps_of(record);
    brt_kind kinds[steps.parameter_count];
    plan self = plan_of(&steps, kinds);
    brt_error ignored;
    return find_program(&self, &ways[0], &ignored);
}

static tiling tile_line(const brt_record *record, size_t group, size_t batch)
{
    size_t count = brt_volume(record->range.extent);
    return (tiling){
        .origin = {record->first},
        .end = {record->first + count},
        .groups = {brt_divide_up(count, group * batch), 1, 1, 1},
    };
}

static tiling tile_grid(const brt_box *range, size_t group, size_t batch, size_t shift)
{
    const size_t *extent = range->extent;
    tiling tiles = {0};
    size_t width = 1;
    while (width < brt_min(group, extent[0]) &&
           (tiles.shift < shift || group / width * batch > extent[1])) {
        width *= 2;
        tiles.shift++;
    }
    size_t group_extent[BRT_RANK] = {width, group / width * batch, 1, 1};
    for (int d = 0; d < BRT_RANK; d++) {
        tiles.origin[d] = range->origin[d];
        tiles.end[d] = range->origin[d] + extent[d];
        tiles.groups[d] = brt_divide_up(extent[d], group_extent[d]);
    }
    return tiles;
}

/* Each takes many tiles, in a loop around the retries of its atomics. */
static size_t count_tally_groups(const brt_record *record, size_t tiles, size_t batch)
{
    enum { MOST_UNCUT_ELEMENTS = 128 };
    bool cuts_loops = ((const brt_ocl *)record->device)->limits.cuts_loops;
    size_t least = cuts_loops ? brt_divide_up(tiles * batch, MOST_UNCUT_ELEMENTS) : 1;
    return brt_min(tiles, brt_max(groups_to_fill(record), least));
}

static bool queue_tiles(const plan *self, brt_program *program, const tiling *tiles, size_t groups,
                        brt_error *error)
{
    const brt_record *record = brt_last_step(&self->steps);
    brt_launch launch = brt_launch_begin(program, BRT_ENTRY_MAP);
    brt_pass_index4(&launch, tiles->origin);
    brt_pass_index4(&launch, tiles->end);
    brt_pass_index4(&launch, tiles->groups);
    brt_pass_uint4(&launch, record->extent);
    brt_pass_uint(&launch, tiles->shift);
    if (self->aid_buffer)
        brt_pass_memory(&launch, self->aid_buffer);
    return brt_launch_steps((brt_ocl *)record->device, &launch, &self->steps, groups, error);
}

static bool queue_map(const plan *self, const way *how, brt_error *error)
{
    const brt_record *record = brt_last_step(&self->steps);
    brt_program *program = find_program(self, how, error);
    if (!program)
        return false;

    const brt_specialisation *spec = &program->spec;
    tiling tiles = spec->depth == 1
                       ? tile_line(record, spec->group, spec->batch)
                       : tile_grid(&record->range, spec->group, spec->batch, how->shift);
    size_t groups = brt_volume(tiles.groups);
    if (spec->tally_bytes)
        groups = count_tally_groups(record, groups, spec->batch);
    if (!queue_tiles(self, program, &tiles, groups, error))
        return false;
    groups = brt_min(brt_divide_up(self->aids.merged, spec->group), groups_to_fill(record));
    return groups == 0 || queue_tiles(self, program, &(tiling){.groups = {1, 1, 1}}, groups, error);
}

static bool run_map(void *context, int choice, brt_error *error)
{
    plan *self = context;
    brt_ocl *ocl = (brt_ocl *)self->steps.records[0]->device;
    bool is_ready = true;
    if (self->aids.bytes) {
        self->aid_buffer = brt_buffer_promise(&ocl->device, self->aids.bytes, error);
        is_ready = self->aid_buffer && brt_buffer_settle(self->aid_buffer, error);
    }
    bool is_queued = is_ready && brt_ocl_enter(ocl, error) &&
                     brt_ocl_leave(ocl, queue_map(self, &ways[choice], error), error);
    brt_buffer_release(self->aid_buffer);
    return is_queued;
}

static bool prepare_map(void *context, int choice)
{
    const plan *self = context;
    brt_ocl *ocl = (brt_ocl *)self->steps.records[0]->device;
    brt_error ignored;
    return brt_ocl_enter(ocl, &ignored) &&
           brt_ocl_unlock(ocl, find_program(self, &ways[choice], &ignored));
}

/* An atomic on a narrow leaf takes the word around it, which may reach past the buffer's end. */
static int find_overhang(const brt_record *record)
{
    for (int i = 0; i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (record->kernel->parameters[i].flags & BRT_PARAMETER_NARROW_ATOMICS &&
            brt_volume(region->extent) > 0 &&
            region->offset * region->element_size + brt_scatter_bytes(record, i) >
                region->buffer->bytes / sizeof(cl_uint) * sizeof(cl_uint))
            return i;
    }
    return -1;
}

static bool map_on_padded_copy(const brt_record *record, int scatter, brt_error *error)
{
    size_t size = sizeof *record + (size_t)record->binding_count * sizeof(brt_binding);
    brt_record *padded = memcpy(__builtin_alloca(size), record, size);
    const brt_region *home = &record->bindings[scatter].region;
    brt_region *copy = &padded->bindings[scatter].region;
    *copy = brt_dense_region(home->element_size, home->extent);
    size_t bytes = brt_round_up(brt_region_bytes(copy), sizeof(cl_uint));
    copy->buffer = brt_buffer_promise(record->device, bytes, error);
    bool done = copy->buffer && brt_buffer_settle(copy->buffer, error) &&
                brt_ocl_copy(copy, home, error) && brt_ocl_map(padded, error) &&
                brt_ocl_copy(home, copy, error);
    brt_buffer_release(copy->buffer);
    return done;
}

bool brt_ocl_map(const brt_record *record, brt_error *error)
{
    int overhang = record->kernel->flags & BRT_KERNEL_ATOMICS ? find_overhang(record) : -1;
    if (overhang >= 0)
        return map_on_padded_copy(record, overhang, error);
    size_t passes = brt_ocl_blocked_passes(record);
    if (passes)
        return brt_ocl_map_blocked(record, passes, error);
    brt_steps steps = brt_steps_of(record);
    brt_kind kinds[steps.parameter_count];
    plan self = plan_of(&steps, kinds);
    brt_question question = {
        .topic = "map",
        .record = record,
        .kind = (uint64_t)self.spec.depth,
        .work = brt_volume(record->range.extent) * self.cost * (self.loops ? BRT_ASSUMED_TRIPS : 1),
        .candidates = self.spec.depth == 1 ? LINE_WAYS : GRID_WAYS,
        .prepare = prepare_map,
    };
    return brt_tune(&question, run_map, &self, error);
}
