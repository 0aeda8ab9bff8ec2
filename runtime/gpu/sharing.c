#include "gpu/sharing.h"

#include "ir/rewrite.h"
#include "passes/counter.h"
#include "passes/passes.h"
#include "schedule/speculate.h"

#include <stdlib.h>

enum { MOST_UNROLLED_COST = 8192 };

/* ---- Exposing ---- */

typedef struct Lifter {
    Rewriter rewriter;
    bool *is_lifted; /* by old id: the gathers, and what they need */
} Lifter;

static void lift_from(Lifter *lifter, const Instr *branch)
{
    Rewriter *rewriter = &lifter->rewriter;
    for (int arm = 0; arm < 2; arm++)
        FOR_EACH_INSTR (old, &branch->control->blocks[arm]) {
            if (old->op == OP_IF)
                lift_from(lifter, old);
            else if (lifter->is_lifted[old->id] && can_copy_early(rewriter, old))
                rewriter->copies[old->id] = copy_instr(rewriter, old);
        }
}

static Instr *lift(Rewriter *rewriter, const Instr *old)
{
    if (old->op == OP_IF)
        lift_from((Lifter *)rewriter, old);
    return copy_instr(rewriter, old);
}

/* The rest of an arm stays behind its branch, unless the builder finds it cheap now. */
static const Kernel *lift_gathers(const Kernel *kernel)
{
    if (!ir_uses(kernel, OP_IF))
        return kernel;
    Lifter lifter = {.is_lifted = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count)};
    for (int id = kernel->instrs.count; id-- > 0;) {
        const Instr *instr = kernel->instrs.items[id];
        lifter.is_lifted[id] |= instr->op == OP_GATHER;
        if (lifter.is_lifted[id] && !has_trait(instr, ORDERED))
            FOR_EACH (operand, instr->args)
                lifter.is_lifted[(*operand)->id] = true;
    }
    return hoist(rewrite_kernel(&lifter.rewriter, kernel, lift));
}

/* Speculation also costs the branches that spare real work, so only a loop is worth it. */
static bool branches_around_loop(const Kernel *kernel)
{
    FOR_EACH (instr, kernel->instrs)
        for (int arm = 0; (*instr)->op == OP_IF && arm < 2; arm++)
            if ((*instr)->control->blocks[arm].has_loop)
                return true;
    return false;
}

/* Returns the depth of the deepest loop. */
static int find_contexts(const Dependence *dependence, const Block *block, Context context,
                         Context *contexts)
{
    int deepest = context.depth;
    FOR_EACH_INSTR (instr, block) {
        contexts[instr->id] = context;
        if (!instr->control)
            continue;
        Context inner = instr->op == OP_LOOP ? (Context){instr, context.depth + 1, 0} : context;
        inner.way = context.way | (dependence[instr->id] & ON_AXES);
        FOR_EACH (carried, instr->control->carried)
            contexts[(*carried)->id] = inner;
        FOR_EACH (phi, instr->control->phis)
            contexts[(*phi)->id] = context;
        for (int i = 0; i < 2; i++) {
            int depth = find_contexts(dependence, &instr->control->blocks[i], inner, contexts);
            deepest = depth > deepest ? depth : deepest;
        }
    }
    return deepest;
}

Sharing expose_sharing(const Kernel *element, int kept)
{
    const Kernel *kernel = hoist(unroll_within(element, kept, MOST_UNROLLED_COST));
    kernel = lift_gathers(branches_around_loop(kernel) ? speculate(kernel, ON_AXES) : kernel);
    const Dependence *dependence = find_dependence(kernel);
    Context *contexts = NEW_ARRAY(kernel->arena, Context, kernel->instrs.count);
    int depth = find_contexts(dependence, kernel->body, (Context){0}, contexts);
    return (Sharing){kernel, dependence, contexts, depth};
}

/* ---- Loops ---- */

bool can_stage(const Instr *loop)
{
    const Control *control = loop->control;
    Counter counter = find_counter(loop);
    if (control->blocks[0].has_loop || control->breaks.count != 1 || !counter.value ||
        counter.value->type != IR_I32)
        return false;
    /* A longer step might wrap round past the bound. */
    if (abs(counter.step) != 1 && !fixed_trips(loop))
        return false;
    /* The last, failing test must be all that a trip cut short does. */
    for (const Instr *instr = control->blocks[0].first; instr->op != OP_BREAK; instr = instr->next)
        if (has_trait(instr, ORDERED))
            return false;
    FOR_EACH (phi, control->phis)
        if (arg(*phi, 0)->op != OP_CARRIED && arg(*phi, 0)->id > loop->id)
            return false;
    return true;
}

Instr *count_trips(Builder *builder, const Instr *loop, Instr *first, Instr *bound)
{
    Counter counter = find_counter(loop);
    Instr *low = counter.step > 0 ? first : bound, *high = counter.step > 0 ? bound : first;
    Instr *span = ir_binary(builder, OP_SUB, high, low);
    span = ir_binary(builder, OP_ADD, span,
                     ir_integer(builder, IR_I32, abs(counter.step) - !counter.includes_bound));
    Instr *trips =
        ir_binary(builder, OP_UDIV, span, ir_integer(builder, IR_I32, abs(counter.step)));
    return ir_select(builder, ir_binary(builder, counter.test->op, low, high), trips,
                     ir_integer(builder, IR_I32, 0));
}

/* ---- Sharing out ---- */

typedef struct Division {
    const Sharing *sharing;
    const Side *sides;
    /* These go by id. */
    bool *is_staged_loop;
    bool *is_portable; /* any item can compute it for any position and trip of a staged loop */
    int *effort;       /* of its longest chain of operations in a trip */
} Division;

static bool is_portable(const Division *division, const Instr *instr)
{
    const Instr *loop = division->sharing->contexts[instr->id].loop;
    const Side *sides = division->sides;
    bool is_in_staged_loop = loop && division->is_staged_loop[loop->id];
    if (!is_in_staged_loop &&
        !(division->sharing->dependence[instr->id] & (sides[ACROSS].axes | sides[DOWN].axes)))
        return true;
    if (instr->op == OP_CARRIED && is_in_staged_loop && induction_stride(instr))
        return division->is_portable[arg(instr, 0)->id] &&
               division->is_portable[induction_stride(instr)->id];
    bool is_so = !has_trait(instr, ORDERED | VARYING);
    FOR_EACH (operand, instr->args)
        is_so &= division->is_portable[(*operand)->id];
    return is_so;
}

static void weigh(Division *division, const Instr *instr)
{
    const Sharing *sharing = division->sharing;
    const Instr *loop = sharing->contexts[instr->id].loop;
    if (instr->op == OP_LOOP)
        division->is_staged_loop[instr->id] =
            can_stage(instr) && !(axes_of(sharing, instr) &
                                  (division->sides[ACROSS].axes | division->sides[DOWN].axes));
    division->is_portable[instr->id] = is_portable(division, instr);
    if (!loop || instr->block != &loop->control->blocks[0] || !division->is_staged_loop[loop->id] ||
        has_trait(instr, ORDERED))
        return;
    int longest = 0;
    FOR_EACH (operand, instr->args)
        if (division->effort[(*operand)->id] > longest)
            longest = division->effort[(*operand)->id];
    division->effort[instr->id] = longest + op_info[instr->op].cost;
}

/* The side that stages a value if the items need it, or SIDES. */
static int stager_of(const Division *division, const Instr *value)
{
    if (!division->is_portable[value->id] || value->type == IR_BOOL || value->op == OP_ELEMENT ||
        division->effort[value->id] < op_info[OP_GATHER].cost)
        return SIDES;
    Dependence dependence = division->sharing->dependence[value->id];
    for (int s = 0; s < SIDES; s++) {
        const Side *side = &division->sides[s], *other = &division->sides[!s];
        if (side->is_staged && (dependence & side->axes || !side->axes) &&
            !(dependence & other->axes))
            return s;
    }
    return SIDES;
}

const Duty *share_out(const Sharing *sharing, const Side sides[SIDES])
{
    Arena *arena = sharing->kernel->arena;
    InstrList instrs = sharing->kernel->instrs;
    Division division = {sharing, sides, NEW_ARRAY(arena, bool, instrs.count),
                         NEW_ARRAY(arena, bool, instrs.count), NEW_ARRAY(arena, int, instrs.count)};
    Duty *duties = NEW_ARRAY(arena, Duty, instrs.count);
    FOR_EACH (instr, instrs) {
        weigh(&division, *instr);
        if (has_trait(*instr, ORDERED)) {
            duties[(*instr)->id].is_own = true;
            FOR_EACH (operand, (*instr)->args)
                duties[(*operand)->id].is_own = true;
        }
    }
    for (int id = instrs.count; id-- > 0;) {
        const Instr *instr = instrs.items[id];
        Duty *duty = &duties[id];
        int side = duty->is_own ? stager_of(&division, instr) : SIDES;
        if (side != SIDES) {
            duty->is_own = false;
            duty->is_staged = duty->is_fetched[side] = true;
        }
        if (has_trait(instr, ORDERED))
            continue;
        FOR_EACH (operand, instr->args) {
            Duty *theirs = &duties[(*operand)->id];
            theirs->is_own |= duty->is_own;
            for (int s = 0; s < SIDES; s++)
                theirs->is_fetched[s] |= duty->is_fetched[s];
        }
    }
    return duties;
}
