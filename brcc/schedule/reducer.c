/* A piece is taken in trips, each a small tree of vectors, and then in single vectors, of which the
 * last steps back so as to end with the piece. At last the lanes are combined in pairs until one is
 * left.
 *
 * Mostly a lane just combines with the same lane of the next vector. If the order is strict, two
 * vectors are instead laid end to end and neighbours are combined, which gives one vector whose
 * lanes still cover the elements in order. No identity is needed either way. */
#include "schedule/reducer.h"

#include "ir/rewrite.h"
#include "schedule/partial.h"

enum { LENGTH, COUNT, STEP_X, STEP_Y, STRIDE, GAP }; /* the leaves of brt_pieces */
enum { PIECE_PITCH = 1, GAP_PITCH, AHEAD_PITCH };
enum { MAX_LEAVES = 32, MAX_COST = 200, SOURCE_COST = 16 };
enum { MAX_VECTORS = 8, TRIP_COST = 80, TRIP_VALUES = 24 };

typedef struct Reducer {
    Builder *builder;
    const Order *order;
    const Kernel *source;
    int target, pieces; /* slots */
    Instr *width;       /* of a vector */
    Instr *lane, *piece;
    /* Where the vector that is being computed lies in its piece: its start, and each lane. */
    Instr *offset, *places;
    bool is_past_gap; /* which `offset` leaves out */
} Reducer;

typedef struct Lanes {
    Partial totals;
    Instr *counts; /* false in a lane that only repeats other elements */
} Lanes;

/* Whether it reads nothing but its own elements, its position, and constants at fixed places. */
static bool is_self_contained(const Kernel *kernel)
{
    FOR_EACH (item, kernel->instrs) {
        Op op = (*item)->op;
        if (op == OP_TABLE || op == OP_LOAD || op == OP_STORE ||
            (ir_touches_leaf(*item) && op != OP_INPUT && op != OP_OUTPUT && op != OP_UNIFORM))
            return false;
    }
    return true;
}

int vectors_in_trip(const Order *order)
{
    const Kernel *kernel = order->kernel;
    int cost = kernel->body->cost, vectors = MAX_VECTORS;
    if (order->layout->leaves > MAX_LEAVES || cost > MAX_COST || !is_self_contained(kernel) ||
        ir_uses(kernel, OP_UNIFORM) || ir_uses(kernel, OP_EXTENT))
        return 0;
    while (vectors > 2 &&
           (vectors * cost > TRIP_COST || vectors * partial_size(order) > TRIP_VALUES))
        vectors /= 2;
    return vectors;
}

static int find_output(const Kernel *map)
{
    int found = -1;
    for (int slot = 0; slot < map->parameters.count; slot++) {
        Role role = map->parameters.items[slot].role;
        if (role == ROLE_SCATTER || role == ROLE_REDUCE || (role == ROLE_OUTPUT && found >= 0))
            return -1;
        if (role == ROLE_OUTPUT)
            found = slot;
    }
    return found;
}

/* Short rows take the reducer of a narrower instruction set. */
static bool rounds_alike_everywhere(const Kernel *map)
{
    FOR_EACH (instr, map->instrs)
        if ((*instr)->op == OP_RSQRT || ((*instr)->op >= OP_EXP && (*instr)->op <= OP_HYPOT))
            return false;
    return true;
}

bool is_worth_inlining(const Order *order, const Kernel *map)
{
    int output = find_output(map);
    return output >= 0 && same_layout(ir_layout(map, output), order->layout) &&
           !ir_used_slots(map, OP_INPUT, map->parameters.count)[output] && is_self_contained(map) &&
           rounds_alike_everywhere(map) &&
           map->body->cost <= SOURCE_COST + 4 * order->layout->leaves;
}

Kernel *plain_source(const Order *order)
{
    const Kernel *reduction = order->kernel;
    Arena *arena = reduction->arena;
    Kernel *map = NEW(arena, Kernel);
    *map = (Kernel){arena, reduction->name, reduction->source, .origin = reduction->origin};
    LIST_ADD(arena, map->parameters, reduction->parameters.items[order->later]);
    LIST_ADD(arena, map->parameters, LIST_LAST(reduction->parameters));
    Builder builder = ir_start(map);
    Partial leaves = new_partial(order);
    for (int i = 0; i < order->layout->leaves; i++)
        leaves[i] = ir_build(&builder, OP_INPUT, order->results[i]->type, 0, i, NULL);
    for (int i = 0; i < order->layout->leaves; i++)
        ir_build(&builder, OP_OUTPUT, IR_VOID, 1, i, &leaves[i]);
    remove_dead_code(map);
    return map;
}

static Instr *number(const Reducer *self, Op op, int slot, int part)
{
    return ir_build(self->builder, op, IR_I32, slot, part, NULL);
}

static Instr *add(const Reducer *self, Instr *a, Instr *b)
{
    return ir_binary(self->builder, OP_ADD, a, b);
}

static Instr *times(const Reducer *self, Instr *a, int factor)
{
    return ir_binary(self->builder, OP_MUL, a, ir_integer(self->builder, IR_I32, factor));
}

/* How far the present piece is from the first, if each is `step` from the one before. */
static Instr *advance(const Reducer *self, Instr *step)
{
    return ir_binary(self->builder, OP_MUL, self->piece, step);
}

static Instr *index_in(const Reducer *self, int slot, Instr *offset)
{
    Instr *start = advance(self, number(self, OP_PITCH, slot, PIECE_PITCH));
    if (self->is_past_gap)
        start = add(self, start, number(self, OP_PITCH, slot, GAP_PITCH));
    return add(self, start, offset);
}

static void prefetch(Reducer *self, int slot, Instr *offset)
{
    Builder *builder = self->builder;
    Instr *ahead = number(self, OP_PITCH, slot, AHEAD_PITCH);
    Instr *branch = ir_open_if(builder, ir_binary(builder, OP_NE, ahead, times(self, ahead, 0)));
    for (int half = 0; half < 2; half++) {
        self->is_past_gap = half > 0;
        Instr *start = add(self, index_in(self, slot, offset), ahead);
        for (int vector = 0; vector < vectors_in_trip(self->order) / 2; vector += 2) {
            Instr *first = add(self, start, times(self, self->width, vector));
            ir_build(builder, OP_PREFETCH, IR_VOID, slot, 0, &first);
        }
    }
    ir_else(builder, branch);
    ir_close_if(builder, branch);
}

static Instr *locate(void *context, Builder *builder, const Instr *leaf)
{
    const Reducer *self = context;
    if (leaf->op == OP_INPUT) {
        Instr *first = index_in(self, leaf->slot, self->offset);
        Instr *run = ir_run(builder, ir_integer(builder, IR_I32, 0), first, 1);
        return ir_build(builder, OP_GATHER, leaf->type, leaf->slot, leaf->part, &run);
    }
    if (leaf->op != OP_POSITION || leaf->part > 1)
        return NULL;
    Instr *step = number(self, OP_UNIFORM, self->pieces, STEP_X + leaf->part);
    Instr *start = number(self, leaf->part == 0 ? OP_GANG_START : OP_POSITION, 0, leaf->part);
    start = add(self, start, advance(self, step));
    return leaf->part == 0 ? add(self, start, self->places) : start;
}

static Lanes compute_vector(Reducer *self, Instr *offset, Instr *places)
{
    self->offset = offset;
    self->places = places;
    Instr **leaves = inline_kernel(self->builder, self->source, locate, self);
    return (Lanes){lone_partial(self->order, leaves, places), ir_bool(self->builder, true)};
}

static Instr *unzip(const Reducer *self, Op op, Instr *a, Instr *b)
{
    return a == b && a->op == OP_CONST ? a : ir_binary(self->builder, op, a, b);
}

static Lanes unzip_lanes(const Reducer *self, Op op, Lanes a, Lanes b)
{
    Lanes half = {new_partial(self->order), unzip(self, op, a.counts, b.counts)};
    for (int i = 0; i < partial_size(self->order); i++)
        half.totals[i] = unzip(self, op, a.totals[i], b.totals[i]);
    return half;
}

/* `both` stands where both operands count. */
static Lanes heed_counts(const Reducer *self, Partial both, Lanes a, Lanes b)
{
    Builder *builder = self->builder;
    Partial with_b = select_partial(builder, self->order, a.counts, both, b.totals);
    return (Lanes){select_partial(builder, self->order, b.counts, with_b, a.totals),
                   ir_binary(builder, OP_OR, a.counts, b.counts)};
}

static Lanes combine_neighbours(const Reducer *self, Lanes a, Lanes b)
{
    Lanes evens = unzip_lanes(self, OP_EVENS, a, b), odds = unzip_lanes(self, OP_ODDS, a, b);
    Partial both = combine_freely(self->builder, self->order, evens.totals, odds.totals);
    return heed_counts(self, both, evens, odds);
}

static Lanes append(const Reducer *self, Lanes earlier, Lanes later)
{
    if (self->order->is_strict)
        return combine_neighbours(self, earlier, later);
    Partial both = combine_in_order(self->builder, self->order, earlier.totals, later.totals);
    return heed_counts(self, both, earlier, later);
}

static Lanes compute_tree(Reducer *self, Instr *offset, Instr *places, int first, int count)
{
    Instr *skip = times(self, self->width, first);
    if (count == 1)
        return compute_vector(self, add(self, offset, skip), add(self, places, skip));
    Lanes earlier = compute_tree(self, offset, places, first, count / 2);
    return append(self, earlier, compute_tree(self, offset, places, first + count / 2, count / 2));
}

static Lanes compute_trip(Reducer *self, Instr *offset, Instr *places)
{
    int slots = self->source->parameters.count, half = vectors_in_trip(self->order) / 2;
    const bool *is_read = ir_used_slots(self->source, OP_INPUT, slots);
    for (int slot = 0; slot < slots; slot++)
        if (is_read[slot])
            prefetch(self, slot, offset);
    self->is_past_gap = false;
    Lanes earlier = compute_tree(self, offset, places, 0, half);
    self->is_past_gap = true;
    places = add(self, places, number(self, OP_UNIFORM, self->pieces, GAP));
    Lanes later = compute_tree(self, offset, places, 0, half);
    self->is_past_gap = false;
    return append(self, earlier, later);
}

/* What the loops over a piece carry: a Partial, and then these. */
enum { COUNTS, COUNTER, PLACES, EXTRAS };

static Lanes lanes_in(const Reducer *self, Instr **state)
{
    return (Lanes){state, state[partial_size(self->order) + COUNTS]};
}

static void keep_lanes(const Reducer *self, Instr **state, Lanes lanes)
{
    int size = partial_size(self->order);
    memcpy(state, lanes.totals, (size_t)size * sizeof *state);
    state[size + COUNTS] = lanes.counts;
}

static void take_trips(Reducer *self, Instr **state, Instr *length)
{
    Builder *builder = self->builder;
    int size = partial_size(self->order);
    StateLoop loop = open_state_loop(builder, state, size + EXTRAS);
    Instr *offset = state[size + COUNTER], *places = state[size + PLACES];
    Instr *stride = number(self, OP_UNIFORM, self->pieces, STRIDE);
    Instr *end = add(self, offset, stride);
    repeat_while(builder, &loop, ir_binary(builder, OP_ULE, end, length));
    keep_lanes(self, state,
               append(self, lanes_in(self, state), compute_trip(self, offset, places)));
    state[size + COUNTER] = end;
    state[size + PLACES] = add(self, places, stride);
    close_state_loop(builder, &loop);
}

static void take_vectors(Reducer *self, Instr **state, Instr *length)
{
    Builder *builder = self->builder;
    int size = partial_size(self->order);
    Instr *last = ir_binary(builder, OP_SUB, length, self->width);
    StateLoop loop = open_state_loop(builder, state, size + EXTRAS);
    Instr *offset = state[size + COUNTER];
    repeat_while(builder, &loop, ir_binary(builder, OP_ULT, offset, length));
    Instr *start = ir_binary(builder, OP_UMIN, offset, last);
    Lanes next = compute_vector(self, start, add(self, self->lane, start));
    next.counts = ir_binary(builder, OP_SLE, offset, self->places);
    keep_lanes(self, state, append(self, lanes_in(self, state), next));
    state[size + COUNTER] = add(self, offset, self->width);
    close_state_loop(builder, &loop);
}

static void combine_lanes(const Reducer *self, Instr **state)
{
    Builder *builder = self->builder;
    int size = partial_size(self->order);
    Instr *one = ir_integer(builder, IR_I32, 1);
    state[size + COUNTER] = self->width;
    StateLoop loop = open_state_loop(builder, state, size + EXTRAS);
    repeat_while(builder, &loop, ir_binary(builder, OP_NE, state[size + COUNTER], one));
    Lanes lanes =
        self->order->is_strict ? lanes_in(self, state) : (Lanes){state, ir_bool(builder, true)};
    keep_lanes(self, state, combine_neighbours(self, lanes, lanes));
    state[size + COUNTER] = ir_binary(builder, OP_USHR, state[size + COUNTER], one);
    close_state_loop(builder, &loop);
}

static void reduce_piece(Reducer *self)
{
    Builder *builder = self->builder;
    int size = partial_size(self->order);
    Instr **state = NEW_ARRAY(builder->kernel->arena, Instr *, size + EXTRAS);
    Instr *length = number(self, OP_UNIFORM, self->pieces, LENGTH);
    state[size + COUNTER] = ir_integer(builder, IR_I32, 0);
    state[size + PLACES] = self->lane;
    /* Lanes that do not count still hold real elements, so they meet no slow or endless case. */
    Lanes start = compute_vector(self, state[size + COUNTER], self->lane);
    keep_lanes(self, state, (Lanes){start.totals, ir_bool(builder, false)});
    take_trips(self, state, length);
    take_vectors(self, state, length);
    combine_lanes(self, state);
    for (int leaf = 0; leaf < self->order->layout->leaves; leaf++)
        ir_build(builder, OP_SCATTER_FIRST, IR_VOID, self->target, leaf,
                 (Instr *[]){self->piece, state[leaf]});
}

Kernel *make_reducer(const Order *order, const Kernel *source)
{
    Kernel kernel = with_own_parameters(source);
    Parameter pieces = {
        .name = "pieces", ROLE_CONSTANT, struct_layout(kernel.arena, "brt_pieces", "IIIIII")};
    LIST_ADD(kernel.arena, kernel.parameters, pieces);
    Builder builder = ir_start(&kernel);
    Reducer self = {&builder, order, source, find_output(source),
                    .pieces = source->parameters.count};
    self.width = number(&self, OP_GANG_SIZE, 0, 0);
    self.lane = number(&self, OP_LANE, 0, 0);
    self.piece = ir_integer(&builder, IR_I32, 0);

    StateLoop loop = open_state_loop(&builder, &self.piece, 1);
    Instr *count = number(&self, OP_UNIFORM, self.pieces, COUNT);
    repeat_while(&builder, &loop, ir_binary(&builder, OP_ULT, self.piece, count));
    reduce_piece(&self);
    self.piece = add(&self, self.piece, ir_integer(&builder, IR_I32, 1));
    close_state_loop(&builder, &loop);
    remove_dead_code(&kernel);
    return simplify(&kernel);
}
