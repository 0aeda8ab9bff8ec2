/* Which leaf of one stream each value depends on, through data or control. */
#include "passes/reduction.h"

static bool join(int *source, int more)
{
    if (more == NO_LEAF || more == *source || *source == MANY_LEAVES)
        return false;
    *source = *source == NO_LEAF ? more : MANY_LEAVES;
    return true;
}

/* All private arrays count as one value, which every branch and loop may decide. */
static bool spread(int *sources, int *arrays, const Instr *instr)
{
    int *source = &sources[instr->id];
    bool has_changed = false;
    FOR_EACH (used, instr->args)
        has_changed |= join(source, sources[(*used)->id]);
    if (instr->op == OP_BREAK)
        has_changed |= join(&sources[instr->owner->id], *source);
    else if (instr->owner)
        has_changed |= join(source, sources[instr->owner->id]);
    else if (instr->op == OP_LOAD)
        has_changed |= join(source, *arrays);
    else if (instr->op == OP_STORE || instr->control)
        has_changed |= join(arrays, *source);
    return has_changed;
}

const int *find_sources(const Kernel *kernel, int slot)
{
    int *sources = NEW_ARRAY(kernel->arena, int, kernel->instrs.count), arrays = NO_LEAF;
    FOR_EACH (instr, kernel->instrs)
        sources[(*instr)->id] =
            (*instr)->op == OP_INPUT && (*instr)->slot == slot ? (*instr)->part : NO_LEAF;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH (instr, kernel->instrs)
            has_changed |= spread(sources, &arrays, *instr);
    }
    return sources;
}
