/* Reduces neighbours in x with a reducer, which keeps its totals in registers. If there is one with
 * the producer built in, that reads the producer's inputs. Otherwise the producer fills blocks that
 * stay in the first-level cache, as do the producers of those inputs. */
#include "core/elements.h"
#include "cpu/reduce.h"
#include "cpu/walk.h"

enum {
    LONGEST_RUN = 16, /* trips, which combine one after another: few enough for a tree's accuracy */
    LEAST_LENGTH = 5, /* of shorter rows, the span function takes many at once */
    LEAST_LINE = 256,
    LEAST_HALVED_BYTES = 1 << 20,
    PREFETCH_BYTES = 2 << 10,
    LEAST_PREFETCHING_COST = 4,
    BLOCK_BYTES = 4 << 10,
    MOST_REACH = 1 << 30, /* elements that a reducer's indices can count */
};

/* An input of the reducer. */
typedef struct inlet {
    int operand;
    size_t size;
    const char *memory; /* NULL if the walk computes it */
    bool is_flat;       /* its elements follow each other from row to row */
    bool is_column;     /* it has one for each row, which fills its block */
    size_t pitch[BRT_RANK];
    brt_walk walk;
    size_t walker_offset, block_offset; /* in scratch memory */
} inlet;

/* The source is cut into lines, and each line into `pieces`, of which the last takes the rest. */
typedef struct plan {
    brt_host_step step;
    brt_cpu_form form;
    const brt_record *source; /* the producer, if it is built in */
    int target_operand, operand_count;
    inlet *inlets;
    int inlet_count;
    bool has_columns;
    bool is_flat; /* rows make no difference to it */
    size_t line, piece, pieces;
    size_t trip; /* elements */
    /* A core gets more from memory if it reads in two distant places by turns. If this is not 0,
     * each piece but a line's last is two runs that lie so far apart. */
    size_t gap;
    size_t block; /* the most elements for one call */
    size_t cost, scratch_bytes;
} plan;

typedef struct worker {
    const plan *plan;
    char *scratch;
    brt_span span;
    brt_operand *operands;
    brt_pieces pieces;
} worker;

/* The widest instruction set whose vector a row fills, or BRT_ISA_SCALAR. */
static brt_isa choose_isa(const brt_host_step *step)
{
    const brt_reducer *plain = step->record->kernel->reducers;
    brt_isa isa = ((const brt_cpu *)step->record->device)->isa;
    while (isa != BRT_ISA_SCALAR && (size_t)plain->cpu[isa].gang > step->length)
        isa--;
    return isa;
}

bool brt_can_reduce_rows(const brt_host_step *step)
{
    return step->inner == 1 && step->length >= LEAST_LENGTH && step->record->kernel->reducers &&
           choose_isa(step) != BRT_ISA_SCALAR;
}

/* How many pieces from this position on lie evenly spaced, and how. */
static size_t space_pieces(worker *self, const size_t position[BRT_RANK], size_t length)
{
    const size_t *extent = self->plan->step.record->extent;
    bool are_rows = length == extent[0];
    self->pieces.step[0] = are_rows ? 0 : (unsigned)length;
    self->pieces.step[1] = are_rows;
    for (int d = 0; d < BRT_RANK; d++)
        self->span.position[d] = (unsigned)position[d];
    if (!are_rows)
        return (extent[0] - position[0]) / length;
    return self->plan->has_columns ? 1 : extent[1] - position[1];
}

static void supply(worker *self, const inlet *in, size_t first, const size_t position[BRT_RANK])
{
    brt_operand *operand = &self->operands[in->operand];
    const brt_pieces *pieces = &self->pieces;
    operand->pitch[1] = in->is_flat || !pieces->step[1] ? pieces->length : (unsigned)in->pitch[1];
    operand->pitch[2] = pieces->gap;
    if (in->memory) {
        size_t index = in->is_flat ? first : brt_offset(position, in->pitch);
        index -= in->is_column ? position[0] : 0;
        operand->data = (char *)in->memory + index * in->size;
        if (!in->is_column)
            return;
        brt_repeat(self->scratch + in->block_offset, operand->data, pieces->length, in->size);
        operand->data = self->scratch + in->block_offset;
        operand->pitch[1] = operand->pitch[2] = operand->pitch[3] = 0;
        return;
    }
    brt_walker *walker = (brt_walker *)(self->scratch + in->walker_offset);
    unsigned count = pieces->count * pieces->length;
    operand->data = self->scratch + in->block_offset;
    brt_walker_run(walker, first, count, operand->data);
    if (pieces->stride < self->plan->trip) {
        brt_walker_run(walker, first + pieces->gap, count, operand->data + count * in->size);
        operand->pitch[2] = count;
    }
}

/* Of `count` pieces that follow each other from element `first` on, and maybe also `gap` later. */
static void reduce_run(worker *self, size_t first, size_t gap, size_t length, size_t count,
                       char *target)
{
    const plan *whole = self->plan;
    size_t position[BRT_RANK] = {0}, most = brt_max(whole->block / (gap ? 2 * length : length), 1);
    self->pieces.length = (unsigned)length;
    self->pieces.stride = (unsigned)(gap ? whole->trip / 2 : whole->trip);
    self->pieces.gap = (unsigned)(gap ? gap : whole->trip / 2);
    while (count > 0) {
        size_t taken = brt_min(count, most);
        if (!whole->is_flat) {
            brt_position_of(position, first, whole->step.record->extent);
            taken = brt_min(taken, space_pieces(self, position, length));
        }
        self->pieces.count = (unsigned)taken;
        for (int i = 0; i < whole->inlet_count; i++)
            supply(self, &whole->inlets[i], first, position);
        self->operands[whole->target_operand].data = target;
        whole->form.run(&self->span);
        first += taken * length;
        target += taken * whole->step.size;
        count -= taken;
    }
}

/* Returns how many of the pieces from `first` to `end` were alike, and so are done. */
static size_t reduce_alike(worker *self, size_t first, size_t end)
{
    const plan *whole = self->plan;
    size_t last = whole->pieces - 1, rest = whole->line - last * whole->piece;
    size_t piece = first % whole->pieces, line = first / whole->pieces * whole->line;
    char *target = whole->step.target + first * whole->step.size;
    if (rest == whole->piece && !whole->gap) {
        reduce_run(self, first * rest, 0, rest, end - first, target);
        return end - first;
    }
    if (piece == last) {
        reduce_run(self, line + last * whole->piece, 0, rest, 1, target);
        return 1;
    }
    size_t count = brt_min(end - first, last - piece), run = whole->piece / (whole->gap ? 2 : 1);
    reduce_run(self, line + piece * run, whole->gap, run, count, target);
    return count;
}

/* A processor looks only so many instructions ahead, which are few bytes of a long body. Intel's
 * own prefetchers also stop at the end of each small page, while AMD's do best if left alone. */
static bool wants_prefetching(const plan *self)
{
#ifdef __x86_64__
    if (__builtin_cpu_is("intel"))
        return true;
#endif
    return brt_cpu_cost(self->step.record->kernel) >= LEAST_PREFETCHING_COST;
}

static void reduce_pieces(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *whole = context;
    brt_operand operands[whole->operand_count];
    worker self = {whole, scratch, .span.operands = operands, .operands = operands};
    if (whole->source)
        brt_cpu_describe(whole->source, &self.span, operands);
    self.span.count = (size_t)whole->form.gang;
    operands[whole->operand_count - 1].data = (char *)&self.pieces;
    size_t ahead = wants_prefetching(whole) ? PREFETCH_BYTES : 0;
    for (const inlet *in = whole->inlets; in < whole->inlets + whole->inlet_count; in++) {
        operands[in->operand].pitch[3] = in->memory ? (unsigned)brt_divide_up(ahead, in->size) : 0;
        if (!in->memory)
            brt_walker_start(&in->walk, scratch + in->walker_offset);
    }
    while (first < end)
        first += reduce_alike(&self, first, end);
}

/* Unless the launch's rows are short, no piece runs from one into the next. */
static void cut_into_pieces(plan *self)
{
    const brt_kernel *kernel = self->step.record->kernel;
    size_t width = self->step.record->extent[0], lanes = (size_t)self->form.gang;
    bool follows_rows = width >= LEAST_LINE && self->step.length % width == 0;
    self->line = follows_rows ? width : self->step.length;
    self->trip = (size_t)kernel->vectors_in_trip * lanes;
    self->piece = LONGEST_RUN * self->trip;
    self->pieces = brt_divide_up(self->line - (lanes - 1), self->piece);
    if (self->pieces == 1)
        self->piece = self->line;
    if (kernel->flags & BRT_KERNEL_COMMUTES && self->line <= MOST_REACH &&
        self->line * self->step.size >= LEAST_HALVED_BYTES)
        self->gap = (self->pieces - 1) * self->piece / 2;
}

static bool needs_rows(const brt_record *map)
{
    bool needs = map->kernel->flags & BRT_KERNEL_POSITION;
    for (int i = 0; i < map->binding_count; i++)
        needs |= brt_is_input(map->kernel->parameters[i].role) && !map->bindings[i].producer &&
                 !map->bindings[i].contiguous;
    return needs;
}

/* Whether each row of the launch reads one of its rows as it is, or else one element. */
static bool has_plain_rows(const brt_binding *input)
{
    brt_binding rows = *input;
    if (rows.resized && rows.region.extent[0] == 1)
        rows.ratio[0] = (brt_ratio){1, 1};
    return !rows.resized || brt_resizes_by_pitch(&rows);
}

/* The baseline has no multiply-adds, and so would round the producer's values differently. */
static const brt_reducer *find_built_in(const plan *self, brt_isa isa)
{
    const brt_record *record = self->step.record, *map = self->step.producer;
    if (isa < brt_min(((const brt_cpu *)record->device)->isa, BRT_ISA_AVX2) ||
        (needs_rows(map) && record->extent[0] % self->line != 0))
        return NULL;
    for (int i = 0; i < map->binding_count; i++)
        if (brt_is_input(map->kernel->parameters[i].role) && !has_plain_rows(&map->bindings[i]))
            return NULL;
    for (int i = 1; i < record->kernel->reducer_count; i++)
        if (record->kernel->reducers[i].source == map->kernel)
            return &record->kernel->reducers[i];
    return NULL;
}

static void reserve_block(plan *self, inlet *in)
{
    size_t most = brt_max(BLOCK_BYTES / in->size, self->piece + (size_t)self->form.gang);
    in->block_offset = self->scratch_bytes;
    self->scratch_bytes += brt_round_up((most + BRT_MAX_GANG) * in->size, BRT_CACHE_LINE);
}

static inlet *add_inlet(plan *self, int operand, size_t size, const brt_record *producer,
                        brt_track **tracks)
{
    inlet *in = &self->inlets[self->inlet_count++];
    in->operand = operand;
    in->size = size;
    in->memory = NULL;
    in->is_flat = true;
    in->is_column = false;
    if (!producer)
        return in;
    brt_walk_plan(&in->walk, producer, false, *tracks);
    *tracks += brt_walk_room(producer);
    self->cost += in->walk.cost;
    self->block = brt_min(self->block, BLOCK_BYTES / size);
    in->walker_offset = self->scratch_bytes;
    self->scratch_bytes += in->walk.scratch_bytes;
    reserve_block(self, in);
    return in;
}

static void read_region(plan *self, inlet *in, const brt_binding *binding)
{
    in->memory = brt_host_corner(&binding->region);
    in->is_flat = binding->contiguous;
    for (int d = 0; d < BRT_RANK; d++)
        in->pitch[d] =
            binding->region.pitch[d] * (binding->resized ? binding->ratio[d].numerator : 1);
    in->is_column = binding->resized && binding->ratio[0].numerator == 0;
    if (in->is_column)
        reserve_block(self, in);
    self->has_columns |= in->is_column;
    if (!in->is_flat && in->pitch[1] > self->line)
        self->block = brt_min(self->block, MOST_REACH / in->pitch[1] * self->line);
}

static void build_in(plan *self, const brt_record *map, brt_track *tracks)
{
    self->source = map;
    self->target_operand = brt_find_role(map->kernel, BRT_ROLE_OUTPUT);
    self->operand_count = map->binding_count + 1;
    self->is_flat = !needs_rows(map);
    self->cost += brt_cpu_cost(map->kernel);
    for (int i = 0; i < map->binding_count; i++) {
        const brt_parameter *parameter = &map->kernel->parameters[i];
        const brt_binding *binding = &map->bindings[i];
        if (!brt_is_input(parameter->role))
            continue;
        inlet *in = add_inlet(self, i, parameter->type.size, binding->producer, &tracks);
        if (!binding->producer)
            read_region(self, in, binding);
    }
}

bool brt_reduce_rows(const brt_host_step *step, brt_error *error)
{
    const brt_kernel *kernel = step->record->kernel;
    const brt_record *map = step->producer;
    brt_isa isa = choose_isa(step);
    inlet inlets[map ? map->binding_count : 1];
    brt_track tracks[map ? brt_walk_room(map) : 1];
    plan self = {*step,
                 kernel->reducers->cpu[isa],
                 .target_operand = 1,
                 .operand_count = 3,
                 .inlets = inlets,
                 .is_flat = true,
                 .block = MOST_REACH,
                 .cost = brt_cpu_cost(kernel)};
    cut_into_pieces(&self);
    const brt_reducer *built_in = map ? find_built_in(&self, isa) : NULL;
    if (built_in) {
        self.form = built_in->cpu[isa];
        build_in(&self, map, tracks);
    } else {
        add_inlet(&self, 0, step->size, map, &(brt_track *){tracks})->memory =
            map ? NULL : step->source;
    }
    size_t segments = step->length / self.line * self.pieces;
    brt_job job = {.run = reduce_pieces,
                   .context = &self,
                   .count = step->outer * segments,
                   .cost = self.cost * self.piece,
                   .multiple = 1,
                   .scratch_bytes = self.scratch_bytes};
    return brt_run_segments(&self.step, segments, &job, error);
}
