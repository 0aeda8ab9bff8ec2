/* Runs a loop over a segment of some streams, such as a sparse row, where the segments of a group's
 * elements lie close together. The group goes through their hull lot by lot, and fetches into local
 * memory all that depends on the counter alone. Each owner then makes its own trips, in their
 * order. */
#include "gpu/spread.h"
#include "passes/counter.h"
#include "schedule/apart.h"

enum {
    LOT_BYTES = 16 << 10,
    MOST_FETCHES = 16, /* for an item in one lot */
    MOST_FETCHED_BYTES = 32,
    MOST_TRIP_COST = 12, /* that is left to the owner, while the others wait */
    RUN = 4,             /* trips whose values an owner reads at once */
    LONG_RUN = 16,
    MOST_WASTE = 4, /* the hull may be so many times as long as its segments */
    LONGEST_COUNTED = 1 << 21,
};

bool *brt_find_fetchable(const Kernel *kernel, const Instr *loop)
{
    const Instr *counter = find_counter(loop).value;
    bool *is_fetchable = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        bool is_own = instr->op == OP_POSITION || has_trait(instr, ORDERED | VARYING);
        is_fetchable[instr->id] = !is_own || instr == counter;
        for (int i = 0; !is_own && i < instr->args.count; i++)
            is_fetchable[instr->id] &= is_fetchable[arg(instr, i)->id];
    }
    return is_fetchable;
}

typedef struct division {
    const Block *body;
    const bool *is_fetchable;
    bool *has_gather; /* by id: in this trip, and on the way to it */
    InstrList fetched;
    int owner_cost;
} division;

static void use(division *self, Arena *arena, InstrList values)
{
    FOR_EACH (value, values)
        if (self->has_gather[(*value)->id]) {
            self->has_gather[(*value)->id] = false;
            LIST_ADD(arena, self->fetched, *value);
        }
}

static void use_in_block(division *self, Arena *arena, const Block *block)
{
    FOR_EACH_INSTR (instr, block) {
        if (block == self->body && self->is_fetchable[instr->id])
            continue;
        self->owner_cost += op_info[instr->op].cost;
        use(self, arena, instr->args);
        for (int i = 0; instr->control && i < 2; i++)
            use_in_block(self, arena, &instr->control->blocks[i]);
        for (int i = 0; instr->control && i < instr->control->phis.count; i++)
            use(self, arena, instr->control->phis.items[i]->args);
    }
}

/* The last values of a trip that the group can compute. */
static division divide(const Kernel *kernel, const Instr *loop)
{
    division self = {&loop->control->blocks[0], brt_find_fetchable(kernel, loop),
                     .has_gather = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count)};
    FOR_EACH_INSTR (instr, self.body) {
        bool *own = &self.has_gather[instr->id];
        *own = instr->op == OP_GATHER;
        FOR_EACH (operand, instr->args)
            *own |= self.has_gather[(*operand)->id];
        *own &= self.is_fetchable[instr->id];
    }
    use_in_block(&self, kernel->arena, self.body);
    FOR_EACH (carried, loop->control->carried)
        use(&self, kernel->arena, (*carried)->args);
    return self;
}

static size_t bytes_of(InstrList values)
{
    size_t bytes = 0;
    FOR_EACH (value, values)
        bytes += brt_max((size_t)ir_type_bits((*value)->type) / 8, sizeof(uint32_t));
    return bytes;
}

bool brt_suits_segments(const Kernel *kernel, const Instr *loop)
{
    if (!only_counts(loop) || find_counter(loop).step != 1)
        return false;
    division parts = divide(kernel, loop);
    return parts.fetched.count > 0 && bytes_of(parts.fetched) <= MOST_FETCHED_BYTES &&
           parts.owner_cost <= MOST_TRIP_COST;
}

typedef struct reader {
    Whole *whole;
    const Kernel *kernel;
    const Instr *loop, *counter;
    InstrList fetched;
    int *cells; /* the slot for each */
    size_t group, lot;
    Instr *start, *length; /* of the hull */
    Instr *first, *trips;  /* of the item's segment, from that start */
} reader;

/* Sets the hull, whose length is 0 if it has too many gaps. */
static void find_hull(reader *self, Instr *has_segment, Instr *first, Instr *trips)
{
    enum { START, END, TOTAL, WORDS };
    static const Op merges[WORDS] = {OP_ATOMIC_SMIN, OP_ATOMIC_SMAX, OP_ATOMIC_ADD};
    static const int32_t identities[WORDS] = {INT32_MAX, INT32_MIN, 0};
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    int slot = add_local(whole, vector_layout(SCALAR_INT, WORDS), 1);
    Instr *zero = i32_constant(whole, 0);
    Instr *is_first = apply(whole, OP_EQ, launch_number(whole, OP_ITEM, 0, 0), 0);
    for (int word = 0; word < WORDS; word++)
        write_leaf(whole, slot, word, zero, i32_constant(whole, identities[word]), is_first);
    add_barrier(whole);
    Instr *words[WORDS] = {first, ir_binary(builder, OP_ADD, first, trips),
                           apply(whole, OP_UMIN, trips, LONGEST_COUNTED)};
    for (int word = 0; word < WORDS; word++)
        ir_build(builder, merges[word], IR_VOID, slot, word,
                 (Instr *[]){zero, words[word], has_segment});
    add_barrier(whole);
    for (int word = 0; word < WORDS; word++)
        words[word] = read_leaf(whole, slot, word, zero, NULL);
    self->start = words[START];
    Instr *length = ir_binary(builder, OP_SUB, words[END], self->start);
    Instr *is_dense =
        ir_binary(builder, OP_ULT, apply(whole, OP_UDIV, length, MOST_WASTE), words[TOTAL]);
    self->length = ir_select(builder, is_dense, length, zero);
}

/* Past the hull's end, items fetch its last value again. */
static void fetch_lot(reader *self, Instr *offset)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Instr **owner_copies = whole->rewriter.copies, *item = launch_number(whole, OP_ITEM, 0, 0);
    Instr *last = apply(whole, OP_SUB, self->length, 1);
    for (size_t first = 0; first < self->lot; first += self->group) {
        Instr *cell = apply(whole, OP_ADD, item, first);
        Instr *trip = ir_binary(builder, OP_UMIN, ir_binary(builder, OP_ADD, offset, cell), last);
        start_rewriting(whole, self->kernel, whole->rewriter.visit);
        whole->rewriter.copies[self->counter->id] = ir_binary(builder, OP_ADD, self->start, trip);
        for (int i = 0; i < self->fetched.count; i++)
            write_cell(whole, self->cells[i], cell,
                       copy_with_operands(&whole->rewriter, self->fetched.items[i]), NULL);
    }
    whole->rewriter.copies = owner_copies;
}

/* `state` has the loop's carried values, and `values` the fetched ones. */
static void make_trip(reader *self, Instr *is_own, Instr *const *values, Instr **state)
{
    Rewriter *rewriter = &self->whole->rewriter;
    InstrList carried = self->loop->control->carried;
    Instr *branch = ir_open_if(&rewriter->builder, is_own);
    forget_copies(rewriter, &self->loop->control->blocks[0]);
    for (int i = 0; i < carried.count; i++)
        rewriter->copies[carried.items[i]->id] = state[i];
    for (int i = 0; i < self->fetched.count; i++)
        rewriter->copies[self->fetched.items[i]->id] = values[i];
    rewrite_trip(rewriter, self->loop);
    ir_else(&rewriter->builder, branch);
    ir_close_if(&rewriter->builder, branch);
    for (int i = 0; i < carried.count; i++)
        state[i] = ir_merge(&rewriter->builder, branch, copied_arg(rewriter, carried.items[i], 1),
                            state[i]);
}

/* Makes the trips for a lot's cells from `from` up to `end`, reading a run of them at a time.
 * Unless `first` is NULL, it passes over those that are not the item's, whose own begin there. */
static void use_cells(reader *self, Instr *from, Instr *end, size_t run, Instr *first,
                      InstrList state)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Count runs = open_count(whole, from, end, i32_constant(whole, (int64_t)run), state);
    runs.loop->part = 1;
    memcpy(state.items, runs.values, (size_t)state.count * sizeof(Instr *));
    size_t count = (size_t)self->fetched.count;
    Instr **values = NEW_ARRAY(builder->kernel->arena, Instr *, run * count);
    for (size_t i = 0; i < run * count; i++)
        values[i] = read_cell(whole, self->cells[i % count], self->fetched.items[i % count]->type,
                              apply(whole, OP_ADD, runs.counter, i / count));
    for (size_t k = 0; k < run; k++) {
        Instr *is_own = ir_bool(builder, true), *cell = apply(whole, OP_ADD, runs.counter, k);
        if (first)
            is_own =
                ir_binary(builder, OP_ULT, ir_binary(builder, OP_SUB, cell, first), self->trips);
        make_trip(self, is_own, values + k * count, state.items);
    }
    memcpy(state.items, close_count(whole, runs, state.items),
           (size_t)state.count * sizeof(Instr *));
}

/* The item's trips within a lot. The group waits for its longest segment, whose middle so goes in
 * long runs without tests. */
static void use_lot(reader *self, Instr *offset, InstrList state)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Instr *first = ir_binary(builder, OP_SUB, self->first, offset);
    Instr *from = apply(whole, OP_SMAX, first, 0);
    Instr *end = apply(whole, OP_SMIN, ir_binary(builder, OP_ADD, first, self->trips), self->lot);
    end = apply(whole, OP_SMAX, end, 0);
    size_t run = RUN, long_run = LONG_RUN;
    Instr *middle = apply(whole, OP_AND, apply(whole, OP_ADD, from, run - 1), ~(run - 1));
    Instr *length = apply(whole, OP_SMAX, ir_binary(builder, OP_SUB, end, middle), 0);
    Instr *tail = ir_binary(builder, OP_ADD, middle, apply(whole, OP_AND, length, ~(long_run - 1)));
    use_cells(self, apply(whole, OP_AND, from, ~(run - 1)),
              ir_binary(builder, OP_UMIN, middle, end), run, first, state);
    use_cells(self, middle, tail, long_run, NULL, state);
    use_cells(self, tail, end, run, first, state);
}

Instr **brt_run_in_lots(brt_spreader *spreader, const Instr *loop, Instr **is_served, Instr *trips)
{
    Whole *whole = &spreader->whole;
    Builder *builder = &whole->builder;
    const Kernel *old = spreader->spreading->kernel;
    reader self = {whole,
                   old,
                   loop,
                   find_counter(loop).value,
                   divide(old, loop).fetched,
                   .group = (size_t)spreader->spreading->group};
    size_t row_bytes = brt_max(self.group * bytes_of(self.fetched), 1);
    size_t fitting = brt_min(LOT_BYTES, spreader->local_bytes) / row_bytes;
    self.lot = brt_round_up(self.group * brt_max(brt_min(fitting, MOST_FETCHES), 1), RUN);
    self.cells = NEW_ARRAY(old->arena, int, self.fetched.count);
    for (int i = 0; i < self.fetched.count; i++)
        self.cells[i] = add_cells(whole, self.fetched.items[i]->type, self.lot);

    Instr *first = copied_arg(&whole->rewriter, self.counter, 0), *zero = i32_constant(whole, 0);
    find_hull(&self, *is_served, first, trips);
    *is_served = ir_binary(builder, OP_AND, *is_served, apply(whole, OP_NE, self.length, 0));
    self.first =
        ir_select(builder, *is_served, ir_binary(builder, OP_SUB, first, self.start), zero);
    self.trips = ir_select(builder, *is_served, trips, zero);

    InstrList state = {0};
    FOR_EACH (carried, loop->control->carried)
        LIST_ADD(old->arena, state, copied_arg(&whole->rewriter, *carried, 0));
    Count lots =
        open_count(whole, zero, self.length, i32_constant(whole, (int64_t)self.lot), state);
    state.items = arena_copy(old->arena, lots.values, (size_t)state.count * sizeof(Instr *));
    fetch_lot(&self, lots.counter);
    add_barrier(whole);
    use_lot(&self, lots.counter, state);
    add_barrier(whole);
    return close_count(whole, lots, state.items);
}
