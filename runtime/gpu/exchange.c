/* Lets a group compute a tile's elements in one order and move its streams in another, by way of
 * local memory.
 *
 * Where the gathers and scatters run along another axis than x, as in a transposition, neighbouring
 * items compute along that one. Where an output's elements are larger than one store, they are
 * written word by word, so that neighbouring items fill whole sectors. */
#include "gpu/map.h"
#include "gpu/samples.h"
#include "passes/counter.h"
#include "passes/passes.h"

enum {
    GROUP = 256,
    SIDE = 32,
    LEAST_SIDE = 8,
    WIDTH = 64, /* of a tile that is computed along x, on a grid */
    WORD_BYTES = 4,
    MOST_ELEMENT_COST = 2048,
    /* Costs are the bytes that an access takes of its sectors, for one item. */
    SECTOR = 32,
    EXCHANGE_COST = 4,
    GUESSED_TRIPS = 16,
};

typedef struct exchange {
    Whole whole;
    const Kernel *kernel;
    size_t group;
    int axis; /* along which neighbouring items compute */
    int down; /* the tile's second axis */
    size_t tile[BRT_RANK];
    size_t pitch;       /* of its rows in local memory */
    bool *is_fetched;   /* by id: an INPUT or GATHER that is loaded along x beforehand */
    int *fetched_cells; /* by id: the slot for that */
    int *output_cells;  /* by slot; 0 for an output that is stored at once */
    Position corner, position;
    Instr *cell; /* of that position */
} exchange;

/* ---- The choice ---- */

/* By id: whether it could be computed first of all. */
static bool *find_ready(const Kernel *kernel)
{
    bool *is_ready = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    FOR_EACH_INSTR (instr, kernel->body) {
        is_ready[instr->id] = !has_trait(instr, ORDERED);
        FOR_EACH (operand, instr->args)
            is_ready[instr->id] &= is_ready[(*operand)->id];
    }
    return is_ready;
}

static double access_cost(brt_samples *samples, const Instr *access, int axis)
{
    size_t stride = (size_t)brt_stride(samples, axis, access);
    return (double)brt_min(brt_max(stride, 1), SECTOR) * (access->op == OP_SCATTER ? 2 : 1);
}

/* Of computing along an axis. It marks the gathers that are better fetched. */
static double block_cost(brt_samples *samples, const Block *block, int axis, bool *is_fetched)
{
    double total = 0;
    FOR_EACH_INSTR (instr, block) {
        for (int i = 0; instr->control && i < 2; i++) {
            int64_t trips = instr->op == OP_LOOP ? fixed_trips(instr) : 1;
            total += block_cost(samples, &instr->control->blocks[i], axis, is_fetched) *
                     (double)(trips ? trips : GUESSED_TRIPS);
        }
        double cost =
            instr->op == OP_INPUT || instr->op == OP_OUTPUT ? (axis ? EXCHANGE_COST : 0) : 0;
        if (instr->op == OP_GATHER || instr->op == OP_REREAD || instr->op == OP_SCATTER)
            cost = access_cost(samples, instr, axis);
        if (instr->op == OP_GATHER && is_fetched[instr->id]) {
            double fetched = access_cost(samples, instr, 0) + EXCHANGE_COST;
            is_fetched[instr->id] = fetched < cost;
            cost = fetched < cost ? fetched : cost;
        } else {
            is_fetched[instr->id] = instr->op == OP_INPUT && axis > 0;
        }
        total += cost;
    }
    return total;
}

static void choose_axis(exchange *self, const brt_draft *draft)
{
    const size_t *extent = draft->job->range.extent;
    brt_samples samples = brt_start_sampling(draft, self->kernel);
    self->is_fetched = find_ready(self->kernel);
    double least = 0.7 * block_cost(&samples, self->kernel->body, 0, self->is_fetched);
    for (int axis = 1; extent[0] >= LEAST_SIDE && axis < BRT_RANK; axis++) {
        if (extent[axis] < LEAST_SIDE)
            continue;
        bool *is_fetched = find_ready(self->kernel);
        double cost = block_cost(&samples, self->kernel->body, axis, is_fetched) + EXCHANGE_COST;
        if (cost < least) {
            least = cost;
            self->axis = axis;
            self->is_fetched = is_fetched;
        }
    }
}

/* The leaves of an output that the kernel gives. */
static int count_outputs(const Kernel *kernel, int slot)
{
    int count = 0;
    FOR_EACH_INSTR (instr, kernel->body)
        count += instr->op == OP_OUTPUT && instr->slot == slot;
    return count;
}

static bool goes_by_words(const Kernel *kernel, int slot)
{
    const Layout *layout = ir_layout(kernel, slot);
    return layout->size % WORD_BYTES == 0 && layout->size > BRT_LOAD_BYTES &&
           count_outputs(kernel, slot) == layout->leaves;
}

static bool is_exchanged(const exchange *self, int slot)
{
    return self->axis ? count_outputs(self->kernel, slot) > 0 : goes_by_words(self->kernel, slot);
}

static size_t cell_bytes(const exchange *self)
{
    size_t bytes = 0;
    for (int slot = 0; slot < self->kernel->parameters.count; slot++)
        bytes += is_exchanged(self, slot) ? (size_t)ir_layout(self->kernel, slot)->size : 0;
    FOR_EACH_INSTR (instr, self->kernel->body)
        bytes += self->is_fetched[instr->id] ? (size_t)ir_type_bits(instr->type) / 8 : 0;
    return bytes;
}

static size_t fit_side(size_t most, size_t extent)
{
    while (most / 2 >= extent)
        most /= 2;
    return most;
}

/* Returns false if no tile that is worth having fits in local memory. */
static bool choose_tile(exchange *self, const brt_draft *draft)
{
    const size_t *extent = draft->job->range.extent;
    size_t room = brt_min(draft->most_local_bytes, BRT_PROMISED_LOCAL_BYTES);
    size_t cells = self->axis ? SIDE * SIDE : GROUP, bytes = cell_bytes(self);
    while (cells >= BRT_WARP && (cells + (self->axis ? cells / LEAST_SIDE : 0)) * bytes > room)
        cells /= 2;
    if (cells < (self->axis ? LEAST_SIDE * LEAST_SIDE : BRT_WARP))
        return false;
    self->down = self->axis ? self->axis : 1;
    size_t width = self->axis ? cells < SIDE * SIDE / 2 ? SIDE / 2 : SIDE : WIDTH;
    size_t height =
        fit_side(cells / fit_side(brt_min(width, cells), extent[0]), extent[self->down]);
    for (int d = 0; d < BRT_RANK; d++)
        self->tile[d] = d == self->down ? height : 1;
    self->tile[0] = fit_side(cells / height, extent[0]);
    self->pitch = self->tile[0] + (self->axis > 0); /* so that a column lies in many banks */
    self->group = brt_min(brt_min(GROUP, draft->most_items), self->tile[0] * height);
    return self->group >= brt_min(BRT_WARP, draft->most_items);
}

/* ---- The kernel ---- */

/* Goes to the tile's element of this number, counted along x or along its second axis. */
static void focus(exchange *self, Instr *number, bool is_along_x)
{
    Whole *whole = &self->whole;
    size_t length = self->tile[is_along_x ? 0 : self->down];
    Instr *along = apply(whole, OP_UREM, number, length),
          *across = apply(whole, OP_UDIV, number, length);
    Instr *x = is_along_x ? along : across, *y = is_along_x ? across : along;
    self->position = move_position(whole, move_position(whole, self->corner, 0, x), self->down, y);
    self->cell = ir_binary(&whole->builder, OP_ADD, apply(whole, OP_MUL, y, self->pitch), x);
}

/* Does something for the element in focus, or for its word. */
typedef void errand(exchange *, int slot, Instr *word);

/* Shares out an errand for each of the tile's elements, which may have several words. */
static void share(exchange *self, errand *run, int slot, size_t words, bool is_along_x)
{
    Whole *whole = &self->whole;
    Builder *builder = &whole->builder;
    size_t count = self->tile[0] * self->tile[self->down] * words;
    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    focus(self, i32_constant(whole, (int64_t)(count / words - 1)), true);
    Instr *is_full = is_inside(whole, self->position, self->tile);
    Instr *branch = ir_open_if(builder, is_full);
    for (size_t first = 0; first < count; first += self->group) {
        Instr *number = apply(whole, OP_ADD, item, first);
        focus(self, apply(whole, OP_UDIV, number, words), is_along_x);
        run(self, slot, apply(whole, OP_UREM, number, words));
    }
    ir_else(builder, branch);
    if (!ir_is_integer(is_full, 1)) {
        Count numbers = open_count(whole, item, i32_constant(whole, (int64_t)count),
                                   i32_constant(whole, (int64_t)self->group), (InstrList){0});
        focus(self, apply(whole, OP_UDIV, numbers.counter, words), is_along_x);
        Instr *guard = ir_open_if(builder, is_inside(whole, self->position, self->tile));
        run(self, slot, apply(whole, OP_UREM, numbers.counter, words));
        ir_close_if(builder, guard);
        close_count(whole, numbers, NULL);
    }
    ir_close_if(builder, branch);
}

static Instr *visit_directly(Rewriter *rewriter, const Instr *old)
{
    exchange *self = (exchange *)rewriter;
    return copy_at(&self->whole, old, self->position);
}

static void fetch(exchange *self, int slot, Instr *word)
{
    (void)slot, (void)word;
    start_rewriting(&self->whole, self->kernel, visit_directly);
    FOR_EACH_INSTR (old, self->kernel->body)
        if (self->is_fetched[old->id])
            write_cell(&self->whole, self->fetched_cells[old->id], self->cell,
                       copy_with_operands(&self->whole.rewriter, old), NULL);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    exchange *self = (exchange *)rewriter;
    if (self->is_fetched[old->id])
        return read_cell(&self->whole, self->fetched_cells[old->id], old->type, self->cell);
    if (old->op != OP_OUTPUT || !self->output_cells[old->slot])
        return visit_directly(rewriter, old);
    write_leaf(&self->whole, self->output_cells[old->slot], old->part, self->cell,
               copied_arg(rewriter, old, 0), NULL);
    return NULL;
}

static void compute(exchange *self, int slot, Instr *word)
{
    (void)slot, (void)word;
    start_rewriting(&self->whole, self->kernel, visit);
    rewrite_block(&self->whole.rewriter, self->kernel->body);
}

static void store_leaves(exchange *self, int slot, Instr *word)
{
    (void)word;
    Whole *whole = &self->whole;
    Element element = new_element(whole, self->position);
    FOR_EACH_INSTR (old, self->kernel->body)
        if (old->op == OP_OUTPUT && old->slot == slot)
            element.leaves[slot][old->part] =
                read_leaf(whole, self->output_cells[slot], old->part, self->cell, NULL);
    for (int leaf = 0; leaf < ir_layout(self->kernel, slot)->leaves; leaf++)
        if (element.leaves[slot][leaf])
            write_leaf(whole, slot, leaf, stream_index(whole, slot, self->position),
                       element.leaves[slot][leaf], NULL);
}

static void store_word(exchange *self, int slot, Instr *word)
{
    Whole *whole = &self->whole;
    Builder *builder = &whole->builder;
    int size = natural_alignment(ir_layout(self->kernel, slot)->size);
    Instr *byte = apply(whole, OP_MUL, word, (size_t)size), *always = ir_bool(builder, true);
    Instr *from = ir_binary(builder, OP_WITHIN, self->cell, byte);
    Instr *to = ir_binary(builder, OP_WITHIN, stream_index(whole, slot, self->position),
                          as_index(whole, byte));
    Instr *value = ir_build(builder, OP_READ_PACK, pack_type(size), self->output_cells[slot], 0,
                            (Instr *[]){from, always});
    ir_build(builder, OP_WRITE_PACK, IR_VOID, slot, 0, (Instr *[]){to, value, always});
}

static void build(exchange *self)
{
    Whole *whole = &self->whole;
    const Kernel *kernel = self->kernel;
    size_t cells = self->pitch * self->tile[self->down];
    self->corner = tile_corner(whole, launch_number(whole, OP_GROUP, 0, 0), self->tile);
    self->fetched_cells = NEW_ARRAY(kernel->arena, int, kernel->instrs.count);
    FOR_EACH_INSTR (old, kernel->body)
        if (self->is_fetched[old->id])
            self->fetched_cells[old->id] = add_cells(whole, old->type, cells);
    if (local_bytes(whole->builder.kernel) > 0) {
        share(self, fetch, 0, 1, true);
        add_barrier(whole);
    }
    self->output_cells = NEW_ARRAY(kernel->arena, int, kernel->parameters.count);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (is_exchanged(self, slot))
            self->output_cells[slot] = add_local(whole, ir_layout(kernel, slot), cells);
    share(self, compute, 0, 1, self->axis == 0);
    /* An output may be the very memory of an input that another item has read. */
    if (ir_uses(kernel, OP_OUTPUT))
        ir_build(&whole->builder, OP_BARRIER, IR_VOID, 0, ir_uses(kernel, OP_INPUT), NULL);
    for (int slot = 0; slot < kernel->parameters.count; slot++) {
        int size = ir_layout(kernel, slot)->size;
        if (goes_by_words(kernel, slot))
            share(self, store_word, slot, (size_t)(size / natural_alignment(size)), true);
        else if (self->output_cells[slot])
            share(self, store_leaves, slot, 1, true);
    }
}

bool brt_schedule_exchange(brt_draft *draft, const Kernel *kernel)
{
    exchange self = {.kernel = hoist(unroll(kernel))};
    if (!draft->job->is_large)
        return false;
    choose_axis(&self, draft);
    if (self.axis && self.kernel->body->cost > MOST_ELEMENT_COST)
        return false;
    if ((!self.axis && !cell_bytes(&self)) || !choose_tile(&self, draft))
        return false;
    if (!self.axis) {
        self.kernel = hoist(brt_unroll_along_rows(draft, self.kernel));
        self.is_fetched = NEW_ARRAY(kernel->arena, bool, self.kernel->instrs.count);
    }
    brt_drafted(draft)->group_size = (int)self.group;
    memcpy(draft->cut.tile, self.tile, sizeof self.tile);
    self.whole = draft->whole;
    build(&self);
    draft->whole = self.whole;
    return true;
}
