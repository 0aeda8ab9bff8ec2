#include "passes/accesses.h"

static void enclose(Accesses *accesses, const Instr *owner)
{
    for (int i = 0; i < 2; i++)
        FOR_EACH_INSTR (instr, &owner->control->blocks[i])
            accesses->enclosing[instr->id] = owner;
}

Accesses list_accesses(const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Accesses accesses = {NEW_ARRAY(arena, InstrList *, kernel->parameters.count),
                         NEW_ARRAY(arena, InstrList, kernel->arrays.count),
                         NEW_ARRAY(arena, const Instr *, kernel->instrs.count)};
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (kernel->parameters.items[slot].role == ROLE_SCATTER)
            accesses.scatters[slot] = NEW_ARRAY(arena, InstrList, ir_layout(kernel, slot)->leaves);
    FOR_EACH (item, kernel->instrs) {
        Instr *instr = *item;
        InstrList *list = accesses_like(&accesses, instr);
        if (list)
            LIST_ADD(arena, *list, instr);
        if (instr->control)
            enclose(&accesses, instr);
        if (instr->owner)
            accesses.enclosing[instr->id] = instr->owner;
    }
    return accesses;
}

InstrList *accesses_like(const Accesses *accesses, const Instr *instr)
{
    if (instr->op == OP_LOAD || instr->op == OP_STORE)
        return &accesses->arrays[instr->slot];
    bool touches_scatter = instr->op == OP_REREAD || ir_writes_scatter(instr);
    return touches_scatter ? &accesses->scatters[instr->slot][instr->part] : NULL;
}

int first_from(const InstrList *list, int id)
{
    int low = 0, high = list->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (list->items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int last_id(const Instr *instr)
{
    const Control *control = instr->control;
    if (control && control->phis.count)
        return LIST_LAST(control->phis)->id;
    for (int i = 2; control && i-- > 0;)
        if (control->blocks[i].last)
            return last_id(control->blocks[i].last);
    return control && control->carried.count ? LIST_LAST(control->carried)->id : instr->id;
}

const Instr *loop_around(const Accesses *accesses, const Instr *instr)
{
    do
        instr = accesses->enclosing[instr->id];
    while (instr && instr->op != OP_LOOP);
    return instr;
}

bool are_exclusive(const Accesses *accesses, const Instr *earlier, const Instr *later)
{
    for (const Instr *owner; (owner = accesses->enclosing[later->id]); later = owner)
        if (owner->id < earlier->id)
            return later->block == &owner->control->blocks[1] &&
                   earlier->id < later->block->first->id;
    return false;
}
