/* Runs one position at a time, and spreads the trips of its innermost loops over the lanes. That
 * suits a position that goes along a row of its own, as in a sparse matrix. Each lane keeps a
 * partial total, and the lanes meet after the loop. */
#include "passes/question.h"
#include "schedule/accumulators.h"
#include "simd/simd.h"
#include "simd/trips.h"

/* With fewer, the meeting of the lanes costs more than neighbours' gathers would. */
enum { LEAST_TRIPS = 32 };

typedef struct Spreader {
    Rewriter rewriter;
    const Kernel *old;
    Steps steps;
    Trips *trips; /* by id of a loop */
    int gain;     /* the accesses that become runs, less those that cease to be */
    bool has_ragged_gathers, would_lose_lanes;
    bool is_in_lanes; /* while the trips of such a loop are built */
} Spreader;

#define BUILD(op, a, b) ir_binary(builder, OP_##op, a, b)

static bool is_ragged(const Spreader *spreader, const Instr *loop)
{
    Counter counter = find_counter(loop);
    const Dependence *dependence = spreader->steps.dependence;
    Dependence ends =
        counter.value ? dependence[arg(counter.value, 0)->id] | dependence[counter.bound->id] : 0;
    return ends & on_axis(0) && ends & (ON_GATHER | ON_ELEMENT);
}

/* Gives the cost of the accesses that a gang of neighbours would make lane by lane, and adds up the
 * gain. */
static int weigh_accesses(Spreader *spreader, const Block *block, const Instr *loop, int depth)
{
    int scattered = 0;
    FOR_EACH_INSTR (instr, block) {
        for (int arm = 0; instr->control && arm < 2; arm++)
            scattered += weigh_accesses(spreader, &instr->control->blocks[arm], loop, depth);
        if (instr->op != OP_GATHER && instr->op != OP_REREAD && !ir_writes_scatter(instr))
            continue;
        const Instr *element = arg(instr, 0);
        Dependence dependence = spreader->steps.dependence[element->id];
        bool suits_x = !(dependence & on_axis(0)) || steps_along_axis(&spreader->steps, element, 0);
        bool suits_trips = !(dependence & on_trips(depth)) ||
                           steps_along_trips(&spreader->steps, element, loop, depth);
        spreader->gain += spreader->trips[loop->id].counter.value ? suits_trips - suits_x : 0;
        scattered += suits_x ? 0 : op_info[instr->op].cost;
    }
    return scattered;
}

static void weigh_loops(Spreader *spreader, const Block *block, int depth, bool is_in_ragged)
{
    enum { GATHER_SHARE = 4 };
    FOR_EACH_INSTR (instr, block) {
        if (!instr->control)
            continue;
        const Block *blocks = instr->control->blocks;
        for (int arm = 0; instr->op == OP_IF && arm < 2; arm++)
            weigh_loops(spreader, &blocks[arm], depth, is_in_ragged);
        if (instr->op != OP_LOOP)
            continue;
        bool ragged = is_ragged(spreader, instr);
        if (blocks->has_loop)
            weigh_loops(spreader, blocks, depth + 1, is_in_ragged || ragged);
        else
            spreader->trips[instr->id] =
                find_free_trips(spreader->old, &spreader->steps, instr, depth);
        int scattered = weigh_accesses(spreader, blocks, instr, depth);
        spreader->has_ragged_gathers |= ragged && GATHER_SHARE * scattered >= blocks->cost;
        spreader->would_lose_lanes |= !blocks->has_loop && !ragged && !is_in_ragged &&
                                      !spreader->trips[instr->id].counter.value;
    }
}

static Instr *count_trips(Rewriter *rewriter, Counter counter)
{
    Builder *builder = &rewriter->builder;
    Instr *low = copied_arg(rewriter, counter.value, 0), *high = copy_of(rewriter, counter.bound);
    if (counter.step < 0) {
        high = low;
        low = copy_of(rewriter, counter.bound);
    }
    Instr *count =
        BUILD(ADD, BUILD(SUB, high, low), ir_integer(builder, IR_I32, counter.includes_bound));
    return ir_select(builder, ir_binary(builder, counter.test->op, low, high), count,
                     ir_integer(builder, IR_I32, 0));
}

static Instr *induction_at(Rewriter *rewriter, const Instr *carried, Instr *trip)
{
    Builder *builder = &rewriter->builder;
    return ir_binary(builder, arg(carried, 1)->op, copied_arg(rewriter, carried, 0),
                     BUILD(MUL, trip, copy_of(rewriter, induction_stride(carried))));
}

/* What each lane has of a loop's carried values, but for the inductions, which are NULL. A search
 * adds the trip in which the lane last took a candidate, counted from 1. */
typedef struct Partials {
    const Instr *loop;
    const Trips *trips;
    Instr **values;
    int count;
} Partials;

/* Whether the other lanes' finds replace these: the later of the two has to be better. */
static Instr *gives_way(Builder *builder, const Partials *own, Instr *const *others)
{
    Search search = own->trips->search;
    int when = own->count - 1, best = 0;
    while (own->loop->control->carried.items[best] != search.best)
        best++;
    Instr *is_earlier = BUILD(ULT, own->values[when], others[when]);
    Instr *earlier = ir_select(builder, is_earlier, own->values[best], others[best]);
    Instr *later = ir_select(builder, is_earlier, others[best], own->values[best]);
    bool best_is_first = arg(search.is_better, 0) == search.best;
    Instr *later_wins = ir_binary(builder, search.is_better->op, best_is_first ? earlier : later,
                                  best_is_first ? later : earlier);
    return ir_unary(builder, OP_NOT, BUILD(XOR, later_wins, is_earlier));
}

static void meet_at(Builder *builder, Partials *own, int distance)
{
    Instr *gang = ir_build(builder, OP_GANG_SIZE, IR_I32, 0, 0, NULL);
    Instr *branch = ir_open_if(builder, BUILD(ULT, ir_integer(builder, IR_I32, distance), gang));
    Instr **met = NEW_ARRAY(builder->kernel->arena, Instr *, own->count);
    for (int i = 0; i < own->count; i++)
        if (own->values[i])
            met[i] = ir_build(builder, OP_SWAP, own->values[i]->type, 0, distance, &own->values[i]);
    Instr *replaces = own->trips->search.best ? gives_way(builder, own, met) : NULL;
    for (int i = 0; i < own->count; i++) {
        Op total = i < own->count - 1 ? own->trips->totals[i] : OP_CONST;
        if (met[i])
            met[i] = total == OP_CONST ? ir_select(builder, replaces, met[i], own->values[i])
                                       : ir_binary(builder, total, own->values[i], met[i]);
    }
    ir_else(builder, branch);
    ir_close_if(builder, branch);
    for (int i = 0; i < own->count; i++)
        if (met[i])
            own->values[i] = ir_merge(builder, branch, met[i], own->values[i]);
}

/* Builds a trip in each lane that `is_live`, and moves the partials on. */
static void take_trips(Rewriter *rewriter, Partials *own, Instr *first, Instr *is_live)
{
    Builder *builder = &rewriter->builder;
    const Control *old = own->loop->control;
    const Instr *exit = old->breaks.items[0], *takes = own->trips->search.takes;
    Instr *trip = BUILD(ADD, first, ir_build(builder, OP_LANE, IR_I32, 0, 0, NULL));
    forget_copies(rewriter, &old->blocks[0]);
    for (int i = 0; i < old->carried.count; i++)
        rewriter->copies[old->carried.items[i]->id] =
            own->values[i] ? own->values[i] : induction_at(rewriter, old->carried.items[i], trip);
    Instr *branch = ir_open_if(builder, is_live);
    rewrite_between(rewriter, old->blocks[0].first, exit);
    rewrite_between(rewriter, exit->next, NULL);
    Instr *when = takes ? ir_select(builder, copy_of(rewriter, takes),
                                    BUILD(ADD, trip, ir_integer(builder, IR_I32, 1)),
                                    own->values[own->count - 1])
                        : NULL;
    ir_else(builder, branch);
    ir_close_if(builder, branch);
    for (int i = 0; i < own->count; i++) {
        if (!own->values[i])
            continue;
        Instr *next =
            i < old->carried.count ? copied_arg(rewriter, old->carried.items[i], 1) : when;
        own->values[i] = ir_merge(builder, branch, next, own->values[i]);
    }
}

static Partials first_partials(Rewriter *rewriter, const Instr *loop, const Trips *trips)
{
    Builder *builder = &rewriter->builder;
    InstrList carried = loop->control->carried;
    Partials own = {loop, trips, NEW_ARRAY(builder->kernel->arena, Instr *, carried.count + 1),
                    carried.count + 1};
    for (int i = 0; i < carried.count; i++)
        if (trips->totals[i] != OP_CONST)
            own.values[i] = identity_of(builder, trips->totals[i], carried.items[i]->type);
        else if (!induction_stride(carried.items[i]))
            own.values[i] = copied_arg(rewriter, carried.items[i], 0);
    own.values[carried.count] = trips->search.best ? ir_integer(builder, IR_I32, 0) : NULL;
    return own;
}

/* Takes `count` trips from `first` on, a gang at a time. Unless they are `whole` gangs, the lanes
 * past the end are masked. */
static void run_lanes(Rewriter *rewriter, Partials *own, Instr *first, Instr *count, bool whole)
{
    Builder *builder = &rewriter->builder;
    Instr *loop = ir_open_loop(builder),
          *gang = ir_build(builder, OP_GANG_SIZE, IR_I32, 0, 0, NULL);
    Instr *done = ir_add_carried(builder, loop, first),
          *left = ir_add_carried(builder, loop, count);
    InstrList kept = {0};
    for (int i = 0; i < own->count; i++) {
        if (!own->values[i])
            continue;
        own->values[i] = ir_add_carried(builder, loop, own->values[i]);
        ir_add_result(builder, loop, own->values[i]->type);
        LIST_ADD(builder->kernel->arena, kept, own->values[i]);
    }
    ir_break(builder, loop, BUILD(EQ, left, ir_integer(builder, IR_I32, 0)), kept.items);
    Instr *taken = whole ? gang : BUILD(UMIN, left, gang);
    take_trips(rewriter, own, done,
               whole ? ir_bool(builder, true)
                     : BUILD(SLT, ir_build(builder, OP_LANE, IR_I32, 0, 0, NULL), taken));
    ir_carry(done, BUILD(ADD, done, gang));
    ir_carry(left, BUILD(SUB, left, taken));
    for (int i = 0, k = 0; k < kept.count; i++)
        if (own->values[i])
            ir_carry(kept.items[k++], own->values[i]);
    Instr **results = ir_close_loop(builder, loop);
    for (int i = 0; i < own->count; i++)
        own->values[i] = own->values[i] ? *results++ : NULL;
}

/* Short rows do better with one loop, whose end is mispredicted once. */
static Partials run_trips(Spreader *spreader, const Instr *loop, Instr *count)
{
    Rewriter *rewriter = &spreader->rewriter;
    Builder *builder = &rewriter->builder;
    Partials own = first_partials(rewriter, loop, &spreader->trips[loop->id]);
    Instr *bulk = ir_integer(builder, IR_I32, 0);
    if (!spreader->has_ragged_gathers) {
        Instr *zero = bulk, *gang = ir_build(builder, OP_GANG_SIZE, IR_I32, 0, 0, NULL);
        bulk = BUILD(AND, count, BUILD(SUB, zero, gang));
        run_lanes(rewriter, &own, zero, bulk, true);
    }
    run_lanes(rewriter, &own, bulk, BUILD(SUB, count, bulk), false);
    return own;
}

/* Each trip has its own, even if all have the same operands. */
static Instr *copy_atomic(Rewriter *rewriter, const Instr *old)
{
    enum { CONDITION = 2 };
    Builder *builder = &rewriter->builder;
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < old->args.count; i++)
        args[i] = copied_arg(rewriter, old, i);
    Instr *each =
        BUILD(SLE, ir_integer(builder, IR_I32, 0), ir_build(builder, OP_LANE, IR_I32, 0, 0, NULL));
    args[CONDITION] = BUILD(AND, args[CONDITION], each);
    return ir_build(builder, old->op, old->type, old->slot, old->part, args);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Spreader *spreader = (Spreader *)rewriter;
    const Trips *trips = &spreader->trips[old->id];
    if (spreader->is_in_lanes && has_trait(old, ATOMIC))
        return copy_atomic(rewriter, old);
    if (!trips->counter.value)
        return copy_instr(rewriter, old);
    Builder *builder = &rewriter->builder;
    Instr *count = count_trips(rewriter, trips->counter);
    spreader->is_in_lanes = true;
    Partials own = run_trips(spreader, old, count);
    spreader->is_in_lanes = false;
    for (int distance = MAX_SPREAD_LANES / 2; distance > 0; distance /= 2)
        meet_at(builder, &own, distance);
    InstrList carried = old->control->carried;
    for (int i = 0; i < carried.count; i++) {
        const Instr *value = carried.items[i];
        Instr *last = own.values[i] ? ir_unary(builder, OP_FIRST_LANE, own.values[i])
                                    : induction_at(rewriter, value, count);
        if (trips->totals[i] != OP_CONST)
            last = ir_binary(builder, trips->totals[i], copied_arg(rewriter, value, 0), last);
        rewriter->copies[value->id] = last;
    }
    FOR_EACH (phi, old->control->phis)
        rewriter->copies[(*phi)->id] = copied_arg(rewriter, *phi, 0);
    return NULL;
}

/* A loop whose length the host cannot know is taken to be long. */
static Instr *has_long_loop(const Spreader *spreader, Rewriter *question)
{
    Builder *builder = &question->builder;
    Instr *answer = ir_bool(builder, spreader->has_ragged_gathers);
    FOR_EACH (loop, spreader->old->instrs) {
        Counter counter = spreader->trips[(*loop)->id].counter;
        if (!counter.value)
            continue;
        bool is_known = copied_arg(question, counter.value, 0) && copy_of(question, counter.bound);
        answer = BUILD(OR, answer,
                       is_known ? BUILD(ULE, ir_integer(builder, IR_I32, LEAST_TRIPS),
                                        count_trips(question, counter))
                                : ir_bool(builder, true));
    }
    return answer;
}

Spreading spread_trips(const Kernel *kernel)
{
    if (!kernel->body->has_loop || ir_uses(kernel, OP_LOAD) || ir_uses(kernel, OP_FUNCTION) ||
        ir_combines(kernel))
        return (Spreading){0};
    Spreader spreader = {.old = kernel,
                         .steps = find_steps(kernel),
                         .trips = NEW_ARRAY(kernel->arena, Trips, kernel->instrs.count)};
    weigh_loops(&spreader, kernel->body, 0, false);
    if (spreader.would_lose_lanes ||
        (spreader.gain <= 0 && !spreader.has_ragged_gathers && !kernel->runs_once))
        return (Spreading){0};
    Rewriter question = start_question(kernel);
    Instr *pays = has_long_loop(&spreader, &question);
    if (ir_is_integer(pays, 0))
        return (Spreading){0};
    Kernel *spread = rewrite_kernel(&spreader.rewriter, kernel, visit);
    spread->spreads_trips = spread->has_whole_gangs = true;
    return (Spreading){hoist(spread),
                       pays->op == OP_CONST ? NULL : finish_question(&question, pays),
                       spreader.has_ragged_gathers};
}
