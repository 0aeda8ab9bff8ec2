#include "simd/trips.h"

#include <stdlib.h>

#include "passes/accesses.h"
#include "passes/passes.h"
#include "schedule/accumulators.h"

enum { MAX_ACCESSES = 64 }; /* each is held against every other */

/* It tests its counter first, and gives only what it carries. */
static bool is_plainly_counted(const Instr *loop, Counter counter)
{
    const Control *control = loop->control;
    if (!counter.value || counter.value->type != IR_I32 || abs(counter.step) != 1 ||
        control->breaks.count != 1)
        return false;
    for (const Instr *instr = control->blocks[0].first; instr->op != OP_BREAK; instr = instr->next)
        if (has_trait(instr, ORDERED))
            return false;
    FOR_EACH (phi, control->phis)
        if (arg(*phi, 0)->id > loop->id && arg(*phi, 0)->op != OP_CARRIED)
            return false;
    return true;
}

/* The lanes of one access go in order, but all of them before those of the next. */
static bool keeps_order(const Kernel *kernel, const Steps *steps, const Instr *loop, int depth)
{
    const Instr *accesses[MAX_ACCESSES];
    int count = 0;
    for (int id = loop->id, last = last_id(loop); id <= last; id++) {
        const Instr *access = kernel->instrs.items[id];
        if (access->op != OP_REREAD && !ir_writes_scatter(access))
            continue;
        for (const Instr **other = accesses; other < accesses + count; other++)
            if ((*other)->slot == access->slot && (*other)->part == access->part &&
                !((*other)->op == access->op &&
                  (access->op == OP_REREAD || is_order_free(access))) &&
                !(arg(*other, 0) == arg(access, 0) && !may_stall(steps, arg(access, 0), depth) &&
                  steps_along_trips(steps, arg(access, 0), loop, depth)))
                return false;
        if (count == MAX_ACCESSES)
            return false;
        accesses[count++] = access;
    }
    return true;
}

/* The operand of a comparison of order that is not `best`; else NULL. */
static const Instr *candidate_in(const Instr *test, const Instr *best)
{
    if (!has_trait(test, COMPARES) || has_trait(test, COMMUTES) || test->args.count != 2)
        return NULL;
    return arg(test, 0) == best ? arg(test, 1) : arg(test, 1) == best ? arg(test, 0) : NULL;
}

/* For integers, the builder has made the choice a minimum or a maximum. */
static bool takes_candidate(const Instr *carried, const Instr *takes, const Instr *is_better)
{
    const Instr *next = arg(carried, 1), *candidate = candidate_in(is_better, carried);
    if (!candidate || next->op == OP_SELECT)
        return candidate && arg(next, 0) == takes && arg(next, 1) == candidate &&
               arg(next, 2) == carried;
    bool is_signed = is_better->op == OP_SLT || is_better->op == OP_SLE;
    bool seeks_least = arg(is_better, 0) == candidate;
    Op extreme = is_signed ? (seeks_least ? OP_SMIN : OP_SMAX) : (seeks_least ? OP_UMIN : OP_UMAX);
    return takes == is_better && next->op == extreme &&
           arg(next, arg(next, 0) == carried) == candidate &&
           arg(next, arg(next, 0) != carried) == carried;
}

static Search find_search(InstrList members)
{
    const Instr *takes = NULL;
    FOR_EACH (member, members)
        if (arg(*member, 1)->op == OP_SELECT)
            takes = arg(arg(*member, 1), 0);
    for (int side = 0; takes && side < (takes->op == OP_AND ? 2 : 1); side++) {
        const Instr *is_better = takes->op == OP_AND ? arg(takes, side) : takes;
        FOR_EACH (member, members)
            if (takes_candidate(*member, takes, is_better))
                return (Search){*member, is_better, takes};
    }
    return (Search){0};
}

/* Whether nothing but the search itself looks at what it has found so far. */
static bool is_sealed(const Kernel *kernel, Search search, InstrList members)
{
    const Instr *loop = search.best->owner;
    int *uses = NEW_ARRAY(kernel->arena, int, kernel->instrs.count), takers = 0;
    for (int id = loop->id, last = last_id(loop); id <= last; id++) {
        const Instr *user = kernel->instrs.items[id];
        for (int i = 0; i < user->args.count && (user->op != OP_PHI || user->owner != loop); i++)
            uses[arg(user, i)->id]++;
    }
    FOR_EACH (member, members) {
        const Instr *next = arg(*member, 1);
        bool is_best = *member == search.best;
        bool follows =
            next->op == OP_SELECT && arg(next, 0) == search.takes && arg(next, 2) == *member;
        if ((!follows && !is_best) || uses[(*member)->id] != 1 + is_best || uses[next->id] != 1)
            return false;
        takers += follows;
    }
    return uses[search.takes->id] == takers &&
           (search.takes == search.is_better || uses[search.is_better->id] == 1);
}

Trips find_free_trips(const Kernel *kernel, const Steps *steps, const Instr *loop, int depth)
{
    InstrList carried = loop->control->carried, members = {0};
    Trips trips = {find_counter(loop), .totals = NEW_ARRAY(kernel->arena, Op, carried.count)};
    if (!is_plainly_counted(loop, trips.counter) || !keeps_order(kernel, steps, loop, depth))
        return (Trips){0};
    for (int i = 0; i < carried.count; i++) {
        if (induction_stride(carried.items[i]))
            continue;
        trips.totals[i] = accumulation_of(kernel, carried.items[i]);
        if (trips.totals[i] == OP_CONST)
            LIST_ADD(kernel->arena, members, carried.items[i]);
    }
    if (members.count == 0)
        return trips;
    trips.search = find_search(members);
    return trips.search.best && is_sealed(kernel, trips.search, members) ? trips : (Trips){0};
}
