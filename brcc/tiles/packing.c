/* Finds the values that go through the panels: the largest shared ones that a sweep needs. */
#include "tiles/tiles.h"

/* Even what the whole plane shares, such as a clamped offset, is quicker to load than to compute
 * for each strip. */
static bool can_pack(const Nest *nest, const Instr *value, Sharers sharers)
{
    bool follows_loop = value->block == nest->loop->block && value->id > nest->loop->id;
    if (sharers == SHARERS_NONE || value->owner || follows_loop)
        return false;
    return sharers == SHARERS_PLANE ? nest->dependence[value->id] >= on_trips(0)
                                    : nest->packs[sharers];
}

void find_packed(Nest *nest)
{
    const Kernel *kernel = nest->kernel;
    bool *is_packed = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    bool *is_needed = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    InstrList unfollowed = {0};
    FOR_EACH_INSTR (instr, kernel->body)
        if (instr->op == OP_OUTPUT)
            LIST_ADD(kernel->arena, unfollowed, instr);
    while (unfollowed.count) {
        const Instr *value = unfollowed.items[--unfollowed.count];
        if (is_needed[value->id])
            continue;
        is_needed[value->id] = true;
        Sharers sharers = sharers_of(nest->sides, nest->dependence[value->id]);
        if (can_pack(nest, value, sharers))
            is_packed[value->id] = nest->packs[sharers] = true;
        else if (sharers != SHARERS_PLANE || value->op != OP_CARRIED)
            FOR_EACH (operand, value->args)
                LIST_ADD(kernel->arena, unfollowed, *operand);
    }
    nest->is_packed = is_packed;
}
