/* The schedule that suits any map. An item takes a batch of elements, and does all their loads
 * before any of their stores; that also lets an output be the very memory of an input.
 *
 * A batch is a few packs of neighbours in x, whose narrow leaves fill whole words. On a line the
 * packs lie a group apart, so every access is coalesced. On a grid they lie in successive rows,
 * where a stencil's gathers overlap. */
#include "gpu/map.h"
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
    WIDE_STENCIL_BATCH = 8,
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
} batching;

/* The bytes of an element, over the streams that a kernel visits. */
typedef struct traffic {
    size_t all, widest;
    size_t pack; /* that makes whole words of each */
} traffic;

static traffic find_traffic(const brt_gpu_job *job)
{
    traffic bytes = {0, WORD_BYTES, 1};
    for (int slot = 0; slot < job->steps.parameter_count; slot++) {
        if (!job->slots[slot].binding || !brt_is_streamed(job->slots[slot].role))
            continue;
        size_t size = job->slots[slot].binding->region.element_size;
        bytes.all += size;
        bytes.widest = brt_max(bytes.widest, size);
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
    if (brt_job_depth(job) > 1 && effort.cost >= MOST_BATCHED_COST &&
        effort.cost < MOST_STENCIL_COST && ir_uses(draft->element, OP_GATHER))
        return WIDE_STENCIL_BATCH; /* its successive rows share most of their gathers */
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

static batching choose_batching(const brt_draft *draft)
{
    const brt_gpu_job *job = draft->job;
    const size_t *extent = job->range.extent;
    choice wanted = choices[job->choice];
    traffic bytes = find_traffic(job);
    batching self = {brt_min(wanted.group, draft->most_items), 1, 1, 0, brt_job_depth(job) == 1};
    while (self.group > 1 && self.group * bytes.all > GROUP_BYTES)
        self.group /= 2;
    if (!job->is_large)
        return self;
    size_t words = wanted.words ? wanted.words : usual_words(draft);
    self.packs = brt_max(words * WORD_BYTES / bytes.widest, 1);
    size_t most = brt_volume(extent) / (brt_groups_to_fill(job->gpu) * self.group * self.pack);
    while (self.packs > 1 && (self.packs > most || (!self.is_line && self.packs > extent[1])))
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

static Instr *i32(Whole *whole, size_t value)
{
    return ir_integer(&whole->builder, IR_I32, (int64_t)value);
}

static void run_together(Whole *whole, const batching *self, const Kernel *kernel, Position first)
{
    size_t count = self->pack * self->packs;
    Element *elements = NEW_ARRAY(kernel->arena, Element, count);
    for (size_t i = 0; i < count; i++)
        elements[i] =
            load_element(whole, kernel, member_of(whole, self, first, i32(whole, i)), NULL);
    for (size_t i = 0; i < count; i++)
        compute_element(whole, kernel, &elements[i]);
    for (size_t i = 0; i < count; i++)
        store_element(whole, kernel, &elements[i], NULL);
}

static void run_one_by_one(brt_draft *draft, const batching *self, const Kernel *kernel,
                           Position first)
{
    Whole *whole = &draft->whole;
    Count members = open_count(whole, i32(whole, 0), i32(whole, self->pack * self->packs - 1),
                               i32(whole, 1), (InstrList){0});
    members.loop->part = 1;
    Position position = member_of(whole, self, first, members.counter);
    Instr *branch = ir_open_if(&whole->builder, is_inside(whole, position, draft->cut.tile));
    run_element(whole, kernel, position);
    ir_close_if(&whole->builder, branch);
    close_count(whole, members, NULL);
}

static void run_batch(brt_draft *draft, const batching *self, Position first)
{
    Whole *whole = &draft->whole;
    const Kernel *kernel = unroll(draft->element);
    size_t count = self->pack * self->packs;
    Position last = member_of(whole, self, first, i32(whole, count - 1));
    Instr *is_full = is_inside(whole, last, draft->cut.tile);
    Instr *branch = ir_open_if(&whole->builder, is_full);
    run_together(whole, self, kernel, first);
    ir_else(&whole->builder, branch);
    if (count > 1 && !ir_is_integer(is_full, 1))
        run_one_by_one(draft, self, kernel, first);
    ir_close_if(&whole->builder, branch);
}

void brt_schedule_batches(brt_draft *draft)
{
    Whole *whole = &draft->whole;
    batching self = choose_batching(draft);
    draft->cut = cut_of(&self);
    const size_t *tile = draft->cut.tile;
    brt_drafted(draft)->group_size = (int)self.group;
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
