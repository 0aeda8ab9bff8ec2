#include "schedule/apart.h"

#include "passes/counter.h"
#include "passes/passes.h"
#include "schedule/accumulators.h"
#include "schedule/sum.h"

typedef struct Trips {
    const Kernel *kernel;
    const Instr *loop;
    const Instr **tallies;
    const Sum **sums;
    const Instr **stores; /* by slot: one of the loop's */
} Trips;

static bool is_invariant(const Trips *trips, const Instr *value)
{
    return value->id < trips->loop->id;
}

/* Whether an index moves by a constant in each trip, and by nothing else. */
static bool advances(const Trips *trips, const Instr *index)
{
    const Sum *sum = trips->sums[index->id];
    int64_t step = 0;
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        if (!is_invariant(trips, addend->value) && !step_of(trips->loop, addend->value))
            return false;
        step += addend->factor * step_of(trips->loop, addend->value);
    }
    return step % 2 != 0; /* so that it cannot come round again */
}

/* No two trips leave different values in one leaf. */
static bool stores_in_any_order(Trips *trips, const Instr *store)
{
    const Instr *element = arg(store, 0), *other = trips->stores[store->slot];
    trips->stores[store->slot] = store;
    bool is_own = false;
    for (int d = 0; element->op == OP_ELEMENT && d < MAX_RANK; d++)
        is_own |= advances(trips, arg(element, d));
    if (is_own)
        return !other || arg(other, 0) == element;
    return !other && is_invariant(trips, arg(store, 1));
}

static bool takes_any_order(Trips *trips, const Block *block)
{
    FOR_EACH_INSTR (instr, block) {
        bool is_free = !has_trait(instr, ORDERED) || instr->op == OP_BREAK;
        if (instr->op == OP_IF || instr->op == OP_LOOP)
            is_free = takes_any_order(trips, &instr->control->blocks[0]) &&
                      takes_any_order(trips, &instr->control->blocks[1]);
        else if (instr->op == OP_SCATTER)
            is_free = stores_in_any_order(trips, instr);
        else if (has_trait(instr, ATOMIC))
            is_free = trips->tallies[instr->slot];
        if (!is_free)
            return false;
    }
    return true;
}

bool only_counts(const Instr *loop)
{
    Counter counter = find_counter(loop);
    if (!counter.step || counter.value->type != IR_I32)
        return false;
    const Instr *instr = loop->control->blocks[0].first;
    while (!has_trait(instr, ORDERED))
        instr = instr->next;
    FOR_EACH (phi, loop->control->phis)
        if (arg(*phi, 0)->owner != loop)
            return false;
    return instr->op == OP_BREAK && loop->control->breaks.count == 1;
}

bool can_run_apart(const Kernel *kernel, const Instr *loop)
{
    if (!only_counts(loop))
        return false;
    FOR_EACH (carried, loop->control->carried)
        if (!induction_stride(*carried) && accumulation_of(kernel, *carried) == OP_CONST)
            return false;
    Trips trips = {kernel, loop, find_tallies(kernel), find_sums(kernel),
                   NEW_ARRAY(kernel->arena, const Instr *, kernel->parameters.count)};
    return takes_any_order(&trips, &loop->control->blocks[0]);
}

static void add_loops(const Kernel *kernel, const Block *block, InstrList *found)
{
    FOR_EACH_INSTR (instr, block) {
        for (int arm = 0; instr->op == OP_IF && arm < 2; arm++)
            add_loops(kernel, &instr->control->blocks[arm], found);
        if (instr->op == OP_LOOP)
            LIST_ADD(kernel->arena, *found, instr);
    }
}

InstrList find_outer_loops(const Kernel *kernel)
{
    InstrList found = {0};
    if (!ir_uses(kernel, OP_FUNCTION))
        add_loops(kernel, kernel->body, &found);
    return found;
}

bool has_loop_apart(const Kernel *kernel)
{
    InstrList loops = find_outer_loops(kernel);
    FOR_EACH (loop, loops) {
        int64_t trips = fixed_trips(*loop);
        if ((trips == 0 || trips >= LEAST_TRIPS_APART) && can_run_apart(kernel, *loop))
            return true;
    }
    return false;
}
