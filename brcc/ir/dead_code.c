/* Keeps what the outputs and scatters need. A loop that none of them needs goes, ending or not. */
#include "ir/ir.h"

typedef struct Liveness {
    Kernel *kernel;
    bool *is_live;        /* by id */
    bool *is_operand;     /* by id: of something live */
    Instr **enclosing;    /* by id: the IF or LOOP around it */
    InstrList *stores;    /* by array: needed once it is loaded from */
    InstrList unfollowed; /* live, but its needs are not marked yet */
} Liveness;

static void mark(Liveness *liveness, Instr *instr)
{
    if (!instr || liveness->is_live[instr->id])
        return;
    liveness->is_live[instr->id] = true;
    LIST_ADD(liveness->kernel->arena, liveness->unfollowed, instr);
}

static void mark_all(Liveness *liveness, InstrList instrs)
{
    FOR_EACH (instr, instrs)
        mark(liveness, *instr);
}

static void find_roots(Liveness *liveness, const Block *block, Instr *enclosing)
{
    FOR_EACH_INSTR (instr, block) {
        liveness->enclosing[instr->id] = enclosing;
        if (instr->op == OP_CALL && !liveness->is_live[arg(instr, 0)->id]) {
            mark(liveness, arg(instr, 0));
            find_roots(liveness, &arg(instr, 0)->control->blocks[0], arg(instr, 0));
        }
        if (instr->control && instr->op != OP_FUNCTION) {
            find_roots(liveness, &instr->control->blocks[0], instr);
            find_roots(liveness, &instr->control->blocks[1], instr);
        } else if (instr->op == OP_STORE) {
            LIST_ADD(liveness->kernel->arena, liveness->stores[instr->slot], instr);
        } else if (has_trait(instr, EFFECT)) {
            mark(liveness, instr);
        }
    }
}

static void follow(Liveness *liveness, const Instr *instr)
{
    FOR_EACH (value, instr->args) {
        liveness->is_operand[(*value)->id] = true;
        mark(liveness, *value);
    }
    mark(liveness, instr->owner);
    mark(liveness, liveness->enclosing[instr->id]);
    if (instr->control)
        mark_all(liveness, instr->control->breaks);
    if (instr->op == OP_LOAD) {
        mark_all(liveness, liveness->stores[instr->slot]);
        liveness->stores[instr->slot].count = 0;
    }
}

static bool keep(Liveness *liveness, Instr *instr)
{
    Kernel *kernel = liveness->kernel;
    if (!liveness->is_live[instr->id])
        return false;
    if (has_trait(instr, ATOMIC) && !liveness->is_operand[instr->id])
        instr->type = IR_VOID;
    instr->id = kernel->instrs.count;
    LIST_ADD(kernel->arena, kernel->instrs, instr);
    return true;
}

static void sweep_list(Liveness *liveness, InstrList *list)
{
    int kept = 0;
    FOR_EACH (instr, *list)
        if (keep(liveness, *instr))
            list->items[kept++] = *instr;
    list->count = kept;
}

static void sweep_block(Liveness *liveness, Block *block)
{
    Instr *first = block->first;
    *block = (Block){0};
    for (Instr *instr = first, *next; instr; instr = next) {
        next = instr->next;
        if (!keep(liveness, instr))
            continue;
        if (instr->control) {
            sweep_list(liveness, &instr->control->carried);
            sweep_block(liveness, &instr->control->blocks[0]);
            sweep_block(liveness, &instr->control->blocks[1]);
            sweep_list(liveness, &instr->control->phis);
        }
        block_append(block, instr);
    }
}

void remove_dead_code(Kernel *kernel)
{
    Liveness liveness = {
        .kernel = kernel,
        .is_live = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count),
        .is_operand = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count),
        .enclosing = NEW_ARRAY(kernel->arena, Instr *, kernel->instrs.count),
        .stores = NEW_ARRAY(kernel->arena, InstrList, kernel->arrays.count),
    };
    find_roots(&liveness, kernel->body, NULL);
    while (liveness.unfollowed.count)
        follow(&liveness, liveness.unfollowed.items[--liveness.unfollowed.count]);
    kernel->instrs.count = 0;
    sweep_block(&liveness, kernel->body);
}
