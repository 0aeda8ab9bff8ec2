#include "schedule/dependence.h"

#include "passes/counter.h"

typedef struct Analysis {
    const Kernel *kernel;
    Dependence *dependence;
    bool changed;
} Analysis;

static Dependence of_all(const Analysis *analysis, InstrList values)
{
    Dependence all = 0;
    FOR_EACH (value, values)
        all |= analysis->dependence[(*value)->id];
    return all;
}

static void add(Analysis *analysis, const Instr *instr, Dependence more)
{
    analysis->changed |= (more & ~analysis->dependence[instr->id]) != 0;
    analysis->dependence[instr->id] |= more;
}

/* Apart from its operands. */
static Dependence of_operation(const Kernel *kernel, const Instr *instr)
{
    if (instr->op == OP_REREAD && kernel->parameters.items[instr->slot].role == ROLE_LOCAL)
        return ON_GATHER; /* it changes only at barriers */
    switch (has_trait(instr, ATOMIC) ? OP_REREAD : instr->op) {
    case OP_POSITION:
        return on_axis(instr->part);
    case OP_GATHER:
        return ON_GATHER;
    case OP_FUNCTION:
    case OP_ARGUMENT:
    case OP_INPUT:
    case OP_OUTPUT:
    case OP_LOAD:
    case OP_STORE:
    case OP_REREAD:
        return ON_ELEMENT | ON_AXES;
    default:
        return 0;
    }
}

static void analyse_block(Analysis *analysis, const Block *block, int depth);

static void analyse_loop(Analysis *analysis, const Instr *loop, int depth)
{
    const Control *control = loop->control;
    FOR_EACH (carried, control->carried)
        add(analysis, *carried,
            of_all(analysis, (*carried)->args) | on_trips(depth) |
                (induction_stride(*carried) ? 0 : on_history(depth)));
    analyse_block(analysis, &control->blocks[0], depth + 1);

    Dependence outside = depth < DEEPEST_LOOP ? on_trips(depth) - 1 : ~(Dependence)0;
    add(analysis, loop, of_all(analysis, control->breaks) & outside);
    FOR_EACH (phi, control->phis)
        add(analysis, *phi,
            (of_all(analysis, (*phi)->args) & outside) | analysis->dependence[loop->id] | ON_LOOP);
}

static void analyse_if(Analysis *analysis, const Instr *branch, int depth)
{
    analyse_block(analysis, &branch->control->blocks[0], depth);
    analyse_block(analysis, &branch->control->blocks[1], depth);
    FOR_EACH (phi, branch->control->phis)
        add(analysis, *phi, of_all(analysis, (*phi)->args) | analysis->dependence[branch->id]);
}

static void analyse_block(Analysis *analysis, const Block *block, int depth)
{
    FOR_EACH_INSTR (instr, block) {
        add(analysis, instr, of_operation(analysis->kernel, instr) | of_all(analysis, instr->args));
        if (instr->control)
            (instr->op == OP_LOOP ? analyse_loop : analyse_if)(analysis, instr, depth);
    }
}

const Dependence *find_dependence(const Kernel *kernel)
{
    Analysis analysis = {kernel, NEW_ARRAY(kernel->arena, Dependence, kernel->instrs.count), true};
    while (analysis.changed) {
        analysis.changed = false;
        analyse_block(&analysis, kernel->body, 0);
    }
    return analysis.dependence;
}
