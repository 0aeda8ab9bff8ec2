/* The schedule that suits any map. An item takes a batch of elements, and does all their loads
 * before any of their stores; that also lets an output be the very memory of an input.
 *
 * A batch is a few packs of neighbours in x, whose narrow leaves fill whole words. On a line the
 * packs lie a group apart, so every access is coalesced. On a grid they lie in successive rows,
 * where a stencil's gathers overlap. */
#include "gpu/map.h"
#include "gpu/samples.h"
#include "gpu/tally.h"
#include "passes/passes.h"

enum {
    GROUP_BYTES = 64 << 10, /* the most that the elements of a group should take in registers */
    USUAL_BATCH = 4,
    LOOP_BATCH = 2,
    TALLY_BATCH = 16, /* its inputs are often bytes, and it has no stores to overlap them with */
    MOST_TALLY_COST = 64,
    LEAST_LOOP_BATCHED_ELEMENTS = 16 << 10, /* for each compute unit, as loops end unevenly */
    MOST_BATCHED_COST = 256,
    MOST_STENCIL_COST = 2048,
    STENCIL_BATCH = 8,
    MOST_WINDOW_BYTES = 48,
    WORD_BYTES = 4,
};

/* Each number is the most that the kernel and the range may get. */
typedef struct choice {
    size_t group;
    size_t words; /* of its widest stream for each item; 0 stands for the usual */
    size_t width; /* of a group on a grid */
} choice;

static const choice choices[BRT_GRID_CHOICES] = {{256, 0, 64},  {64, 0, 32},  {128, 0, 64},
                                                 {512, 0, 128}, {256, 1, 64}, {256, 2, 64},
                                                 {256, 8, 64},  {256, 0, 16}, {256, 0, 256}};

typedef struct batching {
    size_t group;
    size_t pack, packs;
    size_t width; /* of a group on a grid, in items; 0 if they take batch after batch instead */
    bool is_line;
    const Kernel *together; /* for a whole batch */
    const Kernel *alone;    /* for an element anywhere */
    const brt_box *box;     /* that a batch must lie in, or NULL for the range */
    bool has_frame; /* all items share the rest, as so long a batch would hold its group up */
} batching;

/* The bytes of an element, over the streams that move with x. */
typedef struct traffic {
    size_t all, widest;
    size_t pack; /* that makes whole words of each */
} traffic;

/* Gathers and scatters count only without their clamps, which keep a pack's accesses apart. */
static traffic find_traffic(brt_draft *draft, const Kernel *kernel, bool has_clamps)
{
    brt_samples samples = brt_start_sampling(draft, kernel);
    bool *is_counted = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    traffic bytes = {0, WORD_BYTES, 1};
    FOR_EACH_INSTR (instr, kernel->body) {
        bool is_streamed = instr->op == OP_INPUT || instr->op == OP_OUTPUT;
        if (!is_streamed && instr->op != OP_GATHER && instr->op != OP_SCATTER)
            continue;
        size_t size = (size_t)ir_layout(kernel, instr->slot)->size;
        if (is_counted[instr->slot] ||
            !(is_streamed || brt_stride(&samples, 0, instr) == (int64_t)size))
            continue;
        is_counted[instr->slot] = true;
        bytes.all += size;
        bytes.widest = brt_max(bytes.widest, instr->op == OP_GATHER ? 0 : size);
        if (size % WORD_BYTES && (is_streamed || !has_clamps) &&
            brt_has_aligned_rows(draft, instr->slot, WORD_BYTES))
            bytes.pack = brt_max(bytes.pack, size % 2 ? WORD_BYTES : 2);
    }
    return bytes;
}

static size_t usual_words(const brt_draft *draft)
{
    const brt_gpu_job *job = draft->job;
    Effort effort = block_effort(draft->element->body);
    if (effort.is_lower_bound) {
        size_t least = job->gpu->limits.compute_units * LEAST_LOOP_BATCHED_ELEMENTS;
        bool is_large = brt_volume(job->range.extent) >= least;
        return is_large && effort.cost < MOST_BATCHED_COST ? LOOP_BATCH : 1;
    }
    if (brt_job_depth(job) > 1 && effort.cost < MOST_STENCIL_COST &&
        ir_uses(draft->element, OP_GATHER))
        return STENCIL_BATCH; /* its successive rows share gathers */
    if (brt_has_copies(job) && effort.cost < MOST_TALLY_COST)
        return TALLY_BATCH;
    return effort.cost < MOST_BATCHED_COST ? USUAL_BATCH : 1;
}

/* As wide as is wanted, or as the range's few rows ask; but none that leaves many items idle. */
static size_t choose_width(const batching *self, const size_t extent[BRT_RANK], size_t wanted)
{
    size_t columns = brt_divide_up(extent[0], self->pack);
    size_t rows = brt_divide_up(extent[1], self->packs), width = 1;
    while (width < brt_min(self->group, columns) && (width < wanted || self->group / width > rows))
        width *= 2;
    size_t padded = brt_round_up(columns, width) * brt_round_up(rows, self->group / width);
    return padded - columns * rows > padded / 8 ? 0 : width;
}

/* A warp that meets the edge runs both kernels, and the slower one element by element. */
static bool pays_to_split(const brt_gpu_job *job, const brt_interior *interior,
                          const Kernel *general)
{
    double inside = 1;
    for (int d = 0; d < BRT_RANK; d++) {
        size_t extent = job->range.extent[d], lost = extent - interior->box.extent[d];
        if (lost > 0 && d < 2)
            lost += d == 0 ? 2 * BRT_WARP : USUAL_BATCH;
        inside *= lost < extent ? 1 - (double)lost / (double)extent : 0;
    }
    const Kernel *inner = unroll(interior->kernel);
    double cost = block_effort(general->body).cost, inner_cost = block_effort(inner->body).cost;
    FOR_EACH_INSTR (instr, inner->body) /* those of a pack mostly become one */
        if (instr->op == OP_GATHER && ir_layout(inner, instr->slot)->size % WORD_BYTES)
            inner_cost -= 0.75 * op_info[OP_GATHER].cost;
    return inner_cost + 2 * (1 - inside) * cost < 0.95 * cost;
}

static void choose_kernels(batching *self, brt_draft *draft, const brt_interior *interior)
{
    self->alone = unroll(interior->is_everywhere ? interior->kernel : draft->element);
    self->together = self->alone = brt_unroll_along_rows(draft, self->alone);
    if (interior->kernel && !interior->is_everywhere &&
        pays_to_split(draft->job, interior, self->alone)) {
        self->together = brt_unroll_along_rows(draft, unroll(interior->kernel));
        self->box = &interior->box;
    }
}

static batching choose_batching(brt_draft *draft, const brt_interior *interior)
{
    const brt_gpu_job *job = draft->job;
    const size_t *extent = job->range.extent;
    choice wanted = choices[job->choice];
    batching self = {brt_min(wanted.group, draft->most_items), 1, 1,
                     .is_line = brt_job_depth(job) == 1};
    choose_kernels(&self, draft, interior);
    traffic bytes =
        find_traffic(draft, hoist(self.together), !self.box && !interior->is_everywhere);
    while (self.group > 1 && self.group * bytes.all > GROUP_BYTES)
        self.group /= 2;
    if (!job->is_large)
        return self;
    while (self.group > BRT_WARP &&
           brt_volume(extent) < 2 * job->gpu->limits.compute_units * self.group)
        self.group /= 2; /* so that every unit gets some */
    size_t words = wanted.words ? wanted.words : usual_words(draft);
    size_t elements = brt_max(words * WORD_BYTES / bytes.widest, 1);
    size_t most = brt_volume(extent) / (brt_groups_to_fill(job->gpu) * self.group);
    self.pack = words > 1 && bytes.pack <= brt_min(most, extent[0]) ? bytes.pack : 1;
    self.packs = elements;
    while (self.packs > 1 &&
           (self.pack * self.packs > most || (!self.is_line && self.packs > extent[1])))
        self.packs /= 2;
    if (!self.is_line)
        self.width = choose_width(&self, extent, wanted.width);
    return self;
}

static brt_cut cut_of(const batching *self)
{
    if (self->is_line)
        return (brt_cut){.tile = {self->group * self->pack * self->packs, 1, 1, 1}};
    if (self->width)
        return (brt_cut){
            .tile = {self->width * self->pack, self->group / self->width * self->packs, 1, 1}};
    return (brt_cut){{self->pack, self->packs, 1, 1}, {{(1 << BRT_RANK) - 1, self->group}}};
}

/* The position of an item's element; `number` is an i32. */
static Position member_of(Whole *whole, const batching *self, Position first, Instr *number)
{
    Instr *pack = apply(whole, OP_UDIV, number, self->pack);
    first = move_position(whole, first, 0, apply(whole, OP_UREM, number, self->pack));
    return self->is_line ? move_position(whole, first, 0,
                                         apply(whole, OP_MUL, pack, self->group * self->pack))
                         : move_position(whole, first, 1, pack);
}

static void run_together(Whole *whole, const batching *self, Position first)
{
    const Kernel *kernel = self->together;
    size_t count = self->pack * self->packs;
    Element *elements = NEW_ARRAY(kernel->arena, Element, count);
    for (size_t i = 0; i < count; i++)
        elements[i] = load_element(
            whole, kernel, member_of(whole, self, first, i32_constant(whole, (int64_t)i)), NULL);
    for (size_t i = 0; i < count; i++)
        compute_element(whole, kernel, &elements[i]);
    for (size_t i = 0; i < count; i++)
        store_element(whole, kernel, &elements[i], NULL);
}

static void run_one_by_one(brt_draft *draft, const batching *self, Position first)
{
    Whole *whole = &draft->whole;
    Instr *count = i32_constant(whole, (int64_t)(self->pack * self->packs));
    Count members =
        open_count(whole, i32_constant(whole, 0), count, i32_constant(whole, 1), (InstrList){0});
    members.loop->part = 1;
    Position position = member_of(whole, self, first, members.counter);
    Instr *branch = ir_open_if(&whole->builder, is_inside(whole, position, draft->cut.tile));
    run_element(whole, self->alone, position);
    ir_close_if(&whole->builder, branch);
    close_count(whole, members, NULL);
}

static void run_batch(brt_draft *draft, const batching *self, Position first)
{
    Whole *whole = &draft->whole;
    size_t count = self->pack * self->packs;
    Position last = member_of(whole, self, first, i32_constant(whole, (int64_t)count - 1));
    Instr *is_full = self->box ? brt_lies_in_box(whole, self->box, first, last)
                               : is_inside(whole, last, draft->cut.tile);
    Instr *branch = ir_open_if(&whole->builder, is_full);
    run_together(whole, self, first);
    ir_else(&whole->builder, branch);
    if (self->box ? !self->has_frame : count > 1 && !ir_is_integer(is_full, 1))
        run_one_by_one(draft, self, first);
    ir_close_if(&whole->builder, branch);
}

/* The part of the box that whole batches fill. */
static brt_box find_core(const batching *self, const brt_box *range)
{
    size_t steps[] = {self->pack, self->packs};
    if (self->is_line)
        steps[0] *= self->group * self->packs;
    brt_box core = *self->box;
    for (int d = 0; d < (self->is_line ? 1 : 2); d++) {
        size_t first = core.origin[d] - range->origin[d];
        size_t end = (first + core.extent[d]) / steps[d] * steps[d];
        first = brt_min(brt_round_up(first, steps[d]), end);
        core.origin[d] = range->origin[d] + first;
        core.extent[d] = end - first;
    }
    return core;
}

/* A small window is shared well enough among the rows of a batch. */
bool brt_suits_batches(const brt_draft *draft)
{
    if (brt_walks_own_rows(draft, draft->element))
        return true;
    const Kernel *kernel = unroll(draft->element);
    size_t bytes = 0;
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op == OP_GATHER)
            bytes += (size_t)scalar_size(ir_leaf(kernel, *instr).scalar);
    return !kernel->body->has_loop && bytes <= MOST_WINDOW_BYTES;
}

void brt_schedule_batches(brt_draft *draft, const brt_interior *interior)
{
    Whole *whole = &draft->whole;
    batching self = choose_batching(draft, interior);
    draft->cut = cut_of(&self);
    const size_t *tile = draft->cut.tile;
    brt_drafted(draft)->group_size = (int)self.group;
    brt_box core;
    self.has_frame = self.box && self.pack > 1;
    if (self.has_frame) {
        core = find_core(&self, &draft->job->range);
        self.box = &core;
        brt_run_frame(draft, &core, self.alone);
    }
    if (!self.is_line && !self.width) {
        Instr *branch;
        Position first = open_own_tile(whole, tile, &branch);
        run_batch(draft, &self, first);
        ir_close_if(&whole->builder, branch);
        return;
    }
    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    Position first = tile_corner(whole, launch_number(whole, OP_GROUP, 0, 0), tile);
    if (!self.is_line) {
        Instr *row = apply(whole, OP_UDIV, item, self.width);
        first = move_position(whole, first, 1, apply(whole, OP_MUL, row, self.packs));
        item = apply(whole, OP_UREM, item, self.width);
    }
    run_batch(draft, &self, move_position(whole, first, 0, apply(whole, OP_MUL, item, self.pack)));
}
