/* A row is taken in blocks, which keeps short both the runs of vectors and the runs of blocks.
 * Within a vector, ever longer stretches of lanes hand their total up to the next. The elements
 * after the last whole vector go one by one. */
#include "schedule/scanner.h"

#include "ir/rewrite.h"
#include "schedule/accumulators.h"
#include "schedule/partial.h"

enum { SOURCE, TARGET, CARRY, TOTAL, WORK };    /* slots */
enum { ROWS, LENGTH, HAS_CARRY, IS_EXCLUSIVE }; /* the leaves of brt_scanning */
enum { BLOCK = 128, MOST_LANES = 16, MAX_COST = 8 };

typedef struct Scanner {
    Builder *builder;
    Order order;
    Instr *width, *lane;
    bool is_exclusive;
} Scanner;

/* The total of some elements, of which there may be none. */
typedef struct Run {
    Instr *leaves[MAX_WIDTH];
    Instr *exists;
} Run;

static Instr *number(const Scanner *self, int value)
{
    return ir_integer(self->builder, IR_I32, value);
}

static Instr *given(const Scanner *self, int leaf)
{
    return ir_build(self->builder, OP_UNIFORM, IR_I32, WORK, leaf, NULL);
}

static Instr *is_set(const Scanner *self, Instr *value)
{
    return ir_binary(self->builder, OP_NE, value, number(self, 0));
}

static Run choose(const Scanner *self, Instr *condition, Run if_true, Run if_false)
{
    for (int i = 0; i < self->order.layout->leaves; i++)
        if_true.leaves[i] =
            ir_select(self->builder, condition, if_true.leaves[i], if_false.leaves[i]);
    if_true.exists = ir_select(self->builder, condition, if_true.exists, if_false.exists);
    return if_true;
}

static Run join(const Scanner *self, Run earlier, Run later)
{
    Run both = {.exists = later.exists};
    memcpy(both.leaves, combine_in_order(self->builder, &self->order, earlier.leaves, later.leaves),
           (size_t)self->order.layout->leaves * sizeof(Instr *));
    Run joined = choose(self, later.exists, choose(self, earlier.exists, both, later), earlier);
    joined.exists = ir_binary(self->builder, OP_OR, earlier.exists, later.exists);
    return joined;
}

/* An identity, where there is one, stands for no elements and so saves asking if there are any. */
static Run or_identity(const Scanner *self, Run run)
{
    Run identity = {.exists = ir_bool(self->builder, true)};
    for (int i = 0; i < self->order.layout->leaves; i++) {
        Op op = plain_operation(&self->order, i);
        if (op == OP_CONST)
            return run;
        identity.leaves[i] = identity_of(self->builder, op, run.leaves[i]->type);
    }
    run = choose(self, run.exists, run, identity);
    run.exists = identity.exists;
    return run;
}

static Run load(const Scanner *self, int slot, Instr *index, Instr *exists)
{
    Run run = {.exists = exists};
    for (int i = 0; i < self->order.layout->leaves; i++)
        run.leaves[i] =
            ir_build(self->builder, OP_GATHER, self->order.results[i]->type, slot, i, &index);
    return run;
}

static void store_one(const Scanner *self, int slot, Instr *index, Run run)
{
    for (int i = 0; i < self->order.layout->leaves; i++)
        ir_build(self->builder, OP_SCATTER_FIRST, IR_VOID, slot, i,
                 (Instr *[]){index, run.leaves[i]});
}

static Run merge(const Scanner *self, Instr *branch, Run if_true, Run if_false)
{
    for (int i = 0; i < self->order.layout->leaves; i++)
        if_true.leaves[i] = ir_merge(self->builder, branch, if_true.leaves[i], if_false.leaves[i]);
    if_true.exists = ir_merge(self->builder, branch, if_true.exists, if_false.exists);
    return if_true;
}

static Run hand_up(const Scanner *self, Run lower, Run run, int distance)
{
    for (int i = 0; i < self->order.layout->leaves; i++)
        lower.leaves[i] = ir_build(self->builder, OP_HAND_UP, run.leaves[i]->type, 0, distance,
                                   (Instr *[]){lower.leaves[i], run.leaves[i]});
    return lower;
}

/* Doubles the stretches of lanes that are scanned, if the vector is wide enough. */
static void double_stretches(const Scanner *self, int length, Run *inclusive, Run *exclusive)
{
    Builder *builder = self->builder;
    Run nothing = *inclusive;
    nothing.exists = ir_bool(builder, false);
    nothing = or_identity(self, nothing);
    Instr *is_upper = is_set(self, ir_binary(builder, OP_AND, self->lane, number(self, length)));
    nothing.exists = ir_binary(builder, OP_OR, nothing.exists, is_upper);
    Instr *branch =
        ir_open_if(builder, ir_binary(builder, OP_ULT, number(self, length), self->width));
    Run before = hand_up(self, nothing, *inclusive, length);
    Run with = join(self, before, *inclusive), without = join(self, before, *exclusive);
    ir_close_if(builder, branch);
    *inclusive = merge(self, branch, with, *inclusive);
    *exclusive = merge(self, branch, without, *exclusive);
}

/* A loop that carries a counter and two runs. */
typedef struct Sweep {
    StateLoop loop;
    Instr *state[1 + 2 * (MAX_WIDTH + 1)];
    Instr *counter;
    Run runs[2];
} Sweep;

/* Between the members and the state; returns the size of that. */
static int transfer(const Scanner *self, Sweep *sweep, bool to_state)
{
    Instr **members[sizeof sweep->state / sizeof *sweep->state] = {&sweep->counter};
    int count = 1;
    for (Run *run = sweep->runs; run < sweep->runs + 2; run++) {
        members[count++] = &run->exists;
        for (int i = 0; i < self->order.layout->leaves; i++)
            members[count++] = &run->leaves[i];
    }
    for (int i = 0; i < count; i++)
        *(to_state ? &sweep->state[i] : members[i]) = to_state ? *members[i] : sweep->state[i];
    return count;
}

/* For as long as `reach` more elements lie before the end. */
static void open_sweep(const Scanner *self, Sweep *sweep, Instr *reach, Instr *end)
{
    Builder *builder = self->builder;
    sweep->loop = open_state_loop(builder, sweep->state, transfer(self, sweep, true));
    transfer(self, sweep, false);
    Instr *last = ir_binary(builder, OP_ADD, sweep->counter, reach);
    repeat_while(builder, &sweep->loop, ir_binary(builder, OP_ULE, last, end));
}

/* The first run takes in a total, and the second becomes that after the base. */
static void close_sweep(const Scanner *self, Sweep *sweep, Instr *step, Run base, Run total)
{
    total.exists = ir_bool(self->builder, true);
    sweep->runs[0] = join(self, sweep->runs[0], total);
    sweep->runs[1] = join(self, base, sweep->runs[0]);
    sweep->counter = ir_binary(self->builder, OP_ADD, sweep->counter, step);
    transfer(self, sweep, true);
    close_state_loop(self->builder, &sweep->loop);
    transfer(self, sweep, false);
}

static Sweep start_sweep(const Scanner *self, Instr *first, Run base)
{
    Sweep sweep = {.counter = first, .runs = {base, base}};
    sweep.runs[0].exists = ir_bool(self->builder, false);
    sweep.runs[0] = or_identity(self, sweep.runs[0]);
    return sweep;
}

/* Returns its total. */
static Run scan_block(const Scanner *self, Instr *first, Instr *end, Run base)
{
    Builder *builder = self->builder;
    Instr *yes = ir_bool(builder, true), *one = number(self, 1);
    Instr *includes = ir_bool(builder, !self->is_exclusive);
    Sweep sweep = start_sweep(self, first, base);

    open_sweep(self, &sweep, self->width, end);
    Run inclusive = load(self, SOURCE, ir_run(builder, number(self, 0), sweep.counter, 1), yes);
    Run exclusive = inclusive;
    exclusive.exists = ir_bool(builder, false);
    exclusive = or_identity(self, exclusive);
    for (int length = 1; length < MOST_LANES; length *= 2)
        double_stretches(self, length, &inclusive, &exclusive);
    Run prefix = join(self, sweep.runs[1], self->is_exclusive ? exclusive : inclusive);
    Instr *elements = ir_run(builder, number(self, 0), sweep.counter, 1);
    for (int i = 0; i < self->order.layout->leaves; i++)
        ir_build(builder, OP_SCATTER, IR_VOID, TARGET, i,
                 (Instr *[]){elements, prefix.leaves[i], yes});
    close_sweep(self, &sweep, self->width, base, hand_up(self, inclusive, inclusive, 0));

    open_sweep(self, &sweep, one, end);
    prefix = load(self, SOURCE, sweep.counter, includes);
    store_one(self, TARGET, sweep.counter, join(self, sweep.runs[1], prefix));
    close_sweep(self, &sweep, one, base, prefix);
    return sweep.runs[0];
}

static void scan_row(const Scanner *self, Instr *first)
{
    Builder *builder = self->builder;
    Instr *end = ir_binary(builder, OP_ADD, first, given(self, LENGTH)),
          *block = number(self, BLOCK);
    Run carry =
        load(self, CARRY, number(self, 0),
             self->is_exclusive ? ir_bool(builder, true) : is_set(self, given(self, HAS_CARRY)));
    carry = or_identity(self, carry);
    Sweep blocks = start_sweep(self, first, carry);
    open_sweep(self, &blocks, number(self, 1), end);
    Instr *stop =
        ir_binary(builder, OP_UMIN, ir_binary(builder, OP_ADD, blocks.counter, block), end);
    Run total = scan_block(self, blocks.counter, stop, blocks.runs[1]);
    close_sweep(self, &blocks, block, carry, total);
    store_one(self, TOTAL, number(self, 0), blocks.runs[0]);
}

/* Lanes that do not count compute on whatever they hold, so it can have no loop. Few
 * reductions are ever scanned, so none may keep the C compiler long. */
static bool is_light(const Order *order)
{
    const Kernel *kernel = order->kernel;
    bool is_plain = kernel->parameters.count == 3 && kernel->arrays.count == 0;
    return is_plain && kernel->body->depth == 0 && order->layout->leaves <= MAX_WIDTH &&
           kernel->body->cost * order->layout->leaves <= MAX_COST;
}

Kernel *make_scanner(const Order *order)
{
    if (!is_light(order))
        return NULL;
    const Kernel *reduction = order->kernel;
    Kernel kernel = {reduction->arena, reduction->name, reduction->source,
                     .origin = reduction->origin};
    const Parameter parameters[] = {
        [SOURCE] = {"source", ROLE_GATHER, order->layout, .rank = 1},
        [TARGET] = {"target", ROLE_SCATTER, order->layout, .rank = 1},
        [CARRY] = {"carry", ROLE_GATHER, order->layout, .rank = 1},
        [TOTAL] = {"total", ROLE_SCATTER, order->layout, .rank = 1},
        [WORK] = {"work", ROLE_CONSTANT, .layout = vector_layout(SCALAR_UINT, 4)},
    };
    for (int slot = 0; slot <= WORK; slot++)
        LIST_ADD(kernel.arena, kernel.parameters, parameters[slot]);
    Builder builder = ir_start(&kernel);
    Scanner self = {&builder, *order, ir_build(&builder, OP_GANG_SIZE, IR_I32, 0, 0, NULL),
                    ir_build(&builder, OP_LANE, IR_I32, 0, 0, NULL), true};
    self.order.choices.count = 0; /* only neighbours meet, so no places are needed */

    Instr *row = number(&self, 0);
    StateLoop rows = open_state_loop(&builder, &row, 1);
    repeat_while(&builder, &rows, ir_binary(&builder, OP_ULT, row, given(&self, ROWS)));
    Instr *first = ir_binary(&builder, OP_MUL, row, given(&self, LENGTH));
    Instr *branch = ir_open_if(&builder, is_set(&self, given(&self, IS_EXCLUSIVE)));
    scan_row(&self, first);
    ir_else(&builder, branch);
    self.is_exclusive = false;
    scan_row(&self, first);
    ir_close_if(&builder, branch);
    row = ir_binary(&builder, OP_ADD, row, number(&self, 1));
    close_state_loop(&builder, &rows);
    remove_dead_code(&kernel);
    return simplify(&kernel);
}
