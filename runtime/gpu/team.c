/* Runs a loop in teams. Each owner whose loop is long posts it in local memory, with the values
 * that it takes from before. The teams then take a post each, round after round, and leave their
 * lanes' partial totals for the owner to combine. */
#include "gpu/spread.h"
#include "passes/counter.h"
#include "schedule/accumulators.h"

enum { MOST_COMBINED_AT_ONCE = 32 };

/* A value that the loop carries. */
typedef struct state {
    const Instr *carried;
    const Instr *stride; /* of an induction; else it is a total */
    Op accumulation;
    int partials; /* the slot of those, with one for each item */
} state;

typedef struct teamwork {
    Whole *whole;
    const brt_spreading *spreading;
    const Instr *loop;
    brt_loop_plan plan;
    state *states;
    int count;
    int teams;

    InstrList posted;    /* the old values that owners pass on */
    InstrList rebuilt;   /* those that lanes compute from them, each after its operands */
    int *slots;          /* of the posted ones */
    int lengths;         /* the slot of the trips, which are 0 in an empty post */
    bool *is_known;      /* by id: it is in one of the two lists */
    Instr **lane_copies; /* by id */
} teamwork;

/* Indices are worth building again, since their form shows which loads may be merged. */
static void need(teamwork *self, const Instr *value)
{
    if (value->id > self->loop->id || self->is_known[value->id])
        return;
    self->is_known[value->id] = true;
    bool is_index = value->op == OP_ADD || value->op == OP_MUL || value->op == OP_SHL;
    bool is_number = value->args.count == 0 && value->op != OP_POSITION && value->op != OP_INPUT &&
                     value->op != OP_PHI;
    bool is_rebuilt = is_number || (is_index && value->type == IR_I32) || value->op == OP_ELEMENT;
    for (int i = 0; is_rebuilt && i < value->args.count; i++)
        need(self, arg(value, i));
    InstrList *list = is_rebuilt ? &self->rebuilt : &self->posted;
    LIST_ADD(self->spreading->kernel->arena, *list, (Instr *)value);
}

static void need_operands(teamwork *self, InstrList users)
{
    FOR_EACH (user, users)
        FOR_EACH (operand, (*user)->args)
            need(self, *operand);
}

static void need_for_block(teamwork *self, const Block *block)
{
    FOR_EACH_INSTR (instr, block) {
        need_operands(self, (InstrList){&instr, 1, 1});
        if (!instr->control)
            continue;
        need_operands(self, instr->control->carried);
        need_operands(self, instr->control->phis);
        need_for_block(self, &instr->control->blocks[0]);
        need_for_block(self, &instr->control->blocks[1]);
    }
}

static void find_states(teamwork *self)
{
    const Kernel *kernel = self->spreading->kernel;
    InstrList carried = self->loop->control->carried;
    self->states = NEW_ARRAY(kernel->arena, state, self->count = carried.count);
    for (int i = 0; i < carried.count; i++) {
        state *own = &self->states[i];
        *own = (state){carried.items[i], .stride = induction_stride(carried.items[i])};
        if (own->stride) {
            need(self, arg(own->carried, 0));
            continue;
        }
        own->accumulation = accumulation_of(kernel, own->carried);
        own->partials = add_cells(self->whole, own->carried->type, (size_t)self->spreading->group);
    }
}

/* An induction, after so many trips. */
static Instr *induce(teamwork *self, const state *own, Instr *trips)
{
    Rewriter *rewriter = &self->whole->rewriter;
    Instr *way = ir_binary(&rewriter->builder, OP_MUL, trips, copy_of(rewriter, own->stride));
    return ir_binary(&rewriter->builder, arg(own->carried, 1)->op,
                     copied_arg(rewriter, own->carried, 0), way);
}

/* Here and below a list of values has one for each state, and those of inductions are idle. */
static void make_trip(teamwork *self, Instr *number, Instr **totals)
{
    Rewriter *rewriter = &self->whole->rewriter;
    const Control *control = self->loop->control;
    forget_copies(rewriter, &control->blocks[0]);
    for (int i = 0; i < self->count; i++) {
        const state *own = &self->states[i];
        rewriter->copies[own->carried->id] = own->stride ? induce(self, own, number) : totals[i];
    }
    rewrite_trip(rewriter, self->loop);
    for (int i = 0; i < self->count; i++)
        if (!self->states[i].stride)
            totals[i] = copied_arg(rewriter, self->states[i].carried, 1);
}

/* A loop that carries a list, and makes it the values of each trip. */
static Count open_carrying(teamwork *self, Instr *first, Instr *end, int step, Instr **values)
{
    Count count = open_count(self->whole, first, end, i32_constant(self->whole, step),
                             (InstrList){values, self->count, self->count});
    memcpy(values, count.values, (size_t)self->count * sizeof *values);
    return count;
}

static void close_carrying(teamwork *self, Count count, Instr **values)
{
    memcpy(values, close_count(self->whole, count, values), (size_t)self->count * sizeof *values);
}

/* A lane's share of the trips: runs of them while each lane has one, and then one at a time. */
static Instr **total_share(teamwork *self, Instr *trips, Instr *lane)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Instr **totals = NEW_ARRAY(builder->kernel->arena, Instr *, self->count);
    for (int i = 0; i < self->count; i++)
        totals[i] =
            identity_of(builder, self->states[i].accumulation, self->states[i].carried->type);
    size_t lanes = (size_t)self->spreading->lanes, run = (size_t)self->plan.run;
    Instr *in_runs = i32_constant(whole, 0);
    if (run > 1) {
        bool is_close = self->plan.has_close_runs;
        in_runs = apply(whole, OP_AND, trips, ~(lanes * run - 1));
        Count runs = open_carrying(self, apply(whole, OP_MUL, lane, is_close ? run : 1), in_runs,
                                   (int)(lanes * run), totals);
        runs.loop->part = is_close ? 2 : 1;
        for (size_t k = 0; k < run; k++)
            make_trip(self, apply(whole, OP_ADD, runs.counter, is_close ? k : k * lanes), totals);
        close_carrying(self, runs, totals);
    }
    Count rest =
        open_carrying(self, ir_binary(builder, OP_ADD, in_runs, lane), trips, (int)lanes, totals);
    rest.loop->part = 1;
    make_trip(self, rest.counter, totals);
    close_carrying(self, rest, totals);
    return totals;
}

/* `trips` are the item's own, and serve here only if they are a constant. */
static void serve_post(teamwork *self, Instr *first_post, Instr *post_count, Instr *trips)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    size_t lanes = (size_t)self->spreading->lanes, teams = (size_t)self->teams;
    bool is_interleaved = self->spreading->is_interleaved;
    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    Instr *team =
        apply(whole, is_interleaved ? OP_UREM : OP_UDIV, item, is_interleaved ? teams : lanes);
    Instr *lane =
        apply(whole, is_interleaved ? OP_UDIV : OP_UREM, item, is_interleaved ? teams : lanes);
    Instr *post = ir_binary(builder, OP_ADD, first_post, team);
    Instr *length =
        read_leaf(whole, self->lengths, 0, post, ir_binary(builder, OP_ULT, post, post_count));
    Instr *branch = ir_open_if(builder, apply(whole, OP_NE, length, 0));

    Instr **owner_copies = whole->rewriter.copies;
    whole->rewriter.copies = self->lane_copies;
    for (int i = 0; i < self->posted.count; i++)
        self->lane_copies[self->posted.items[i]->id] =
            read_cell(whole, self->slots[i], self->posted.items[i]->type, post);
    FOR_EACH (value, self->rebuilt)
        self->lane_copies[(*value)->id] = copy_instr(&whole->rewriter, *value);
    Instr **totals = total_share(self, trips->op == OP_CONST ? trips : length, lane);
    whole->rewriter.copies = owner_copies;

    Instr *cell = ir_binary(builder, OP_ADD, apply(whole, OP_MUL, team, lanes), lane);
    for (int i = 0; i < self->count; i++)
        if (!self->states[i].stride)
            write_cell(whole, self->states[i].partials, cell, totals[i], NULL);
    ir_close_if(builder, branch);
}

static Instr *combine_cells(Whole *whole, const state *own, Instr *first, size_t count)
{
    if (count == 1)
        return read_cell(whole, own->partials, own->carried->type, first);
    Instr *earlier = combine_cells(whole, own, first, count / 2);
    Instr *later = combine_cells(whole, own, apply(whole, OP_ADD, first, count / 2), count / 2);
    return ir_binary(&whole->builder, own->accumulation, earlier, later);
}

/* Adds a team's partial totals to the owner's, if `is_served`. */
static void collect(teamwork *self, Instr *is_served, Instr *team, Instr **totals)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    size_t lanes = (size_t)self->spreading->lanes, lot = brt_min(lanes, MOST_COMBINED_AT_ONCE);
    Instr *end =
        ir_select(builder, is_served, i32_constant(whole, (int64_t)lanes), i32_constant(whole, 0));
    Count lots = open_carrying(self, i32_constant(whole, 0), end, (int)lot, totals);
    lots.loop->part = 1;
    Instr *first = ir_binary(builder, OP_ADD, apply(whole, OP_MUL, team, lanes), lots.counter);
    for (int i = 0; i < self->count; i++)
        if (!self->states[i].stride)
            totals[i] = ir_binary(builder, self->states[i].accumulation, totals[i],
                                  combine_cells(whole, &self->states[i], first, lot));
    close_carrying(self, lots, totals);
}

/* So that an owner's own accesses keep their order with those that its team makes for it. */
static void meet(teamwork *self)
{
    bool has_effects = false;
    FOR_EACH (instr, self->spreading->kernel->instrs)
        has_effects |= ir_writes_scatter(*instr);
    ir_build(&self->whole->builder, OP_BARRIER, IR_VOID, 0, has_effects, NULL);
}

/* Returns the number of the item's post. With as many teams as owners each has its own, and else
 * they take numbers as they come. */
static Instr *post_loop(teamwork *self, Instr *is_long, Instr *trips, Instr **post_count)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    size_t owners = (size_t)self->spreading->owners;
    Instr *zero = i32_constant(whole, 0), *post = launch_number(whole, OP_ITEM, 0, 0);
    Instr *posts = apply(whole, OP_ULT, post, owners);
    int counter = owners > (size_t)self->teams ? add_cells(whole, IR_I32, 1) : -1;
    if (counter >= 0) {
        write_cell(whole, counter, zero, zero, apply(whole, OP_EQ, post, 0));
        add_barrier(whole);
        post = ir_build(builder, OP_ATOMIC_ADD, IR_I32, counter, 0,
                        (Instr *[]){zero, i32_constant(whole, 1), posts = is_long});
    }
    self->lengths = add_cells(whole, IR_I32, owners);
    write_cell(whole, self->lengths, post, ir_select(builder, is_long, trips, zero), posts);
    self->slots = NEW_ARRAY(builder->kernel->arena, int, self->posted.count);
    for (int i = 0; i < self->posted.count; i++) {
        const Instr *value = self->posted.items[i];
        self->slots[i] = add_cells(whole, value->type, owners);
        write_cell(whole, self->slots[i], post, copy_of(&whole->rewriter, value), is_long);
    }
    meet(self);
    *post_count =
        counter >= 0 ? read_cell(whole, counter, IR_I32, zero) : i32_constant(whole, self->teams);
    return post;
}

Instr **brt_run_in_teams(brt_spreader *spreader, const Instr *loop, Instr *is_long, Instr *trips)
{
    Whole *whole = &spreader->whole;
    Builder *builder = &whole->builder;
    const brt_spreading *spreading = spreader->spreading;
    const Kernel *old = spreading->kernel;
    teamwork self = {whole,
                     spreading,
                     loop,
                     spreading->plans[loop->slot - 1],
                     .teams = spreading->group / spreading->lanes,
                     .is_known = NEW_ARRAY(old->arena, bool, old->instrs.count),
                     .lane_copies = NEW_ARRAY(old->arena, Instr *, old->instrs.count)};
    find_states(&self);
    need_for_block(&self, &loop->control->blocks[0]);
    Instr *post_count, *post = post_loop(&self, is_long, trips, &post_count);

    Instr **ends = NEW_ARRAY(old->arena, Instr *, self.count);
    for (int i = 0; i < self.count; i++)
        ends[i] = self.states[i].stride ? induce(&self, &self.states[i], trips)
                                        : copied_arg(&whole->rewriter, self.states[i].carried, 0);
    Count rounds = open_carrying(&self, i32_constant(whole, 0), post_count, self.teams, ends);
    serve_post(&self, rounds.counter, post_count, trips);
    meet(&self);
    Instr *team = ir_binary(builder, OP_SUB, post, rounds.counter);
    collect(&self,
            ir_binary(builder, OP_AND, is_long, apply(whole, OP_ULT, team, (size_t)self.teams)),
            team, ends);
    add_barrier(whole);
    close_carrying(&self, rounds, ends);
    return ends;
}
