/* Tracks the current IR value of every slot. An arm's assignments are logged and undone at its end;
 * closing the branch then merges just the slots that either arm changed. */
#include "lower/lowering.h"

int new_slot(Lowering *lowering, Instr *value)
{
    LIST_ADD(lowering->arena, lowering->slots, (Slot){.value = value});
    return lowering->slots.count - 1;
}

Instr *get_slot(const Lowering *lowering, int slot)
{
    return lowering->slots.items[slot].value;
}

void set_slot(Lowering *lowering, int slot, Instr *value)
{
    if (get_slot(lowering, slot) == value)
        return;
    LIST_ADD(lowering->arena, lowering->undo_log, (Change){slot, get_slot(lowering, slot)});
    lowering->slots.items[slot].value = value;
}

Branch open_branch(Lowering *lowering, Instr *condition)
{
    return (Branch){
        .instr = ir_open_if(lowering->builder, condition),
        .slot_count = lowering->slots.count,
        .log_length = lowering->undo_log.count,
    };
}

/* Returns what the arm assigned to older slots, latest first. */
static ChangeList undo_arm(Lowering *lowering, const Branch *branch)
{
    ChangeList changes = {0};
    while (lowering->undo_log.count > branch->log_length) {
        Change undo = lowering->undo_log.items[--lowering->undo_log.count];
        if (undo.slot < branch->slot_count)
            LIST_ADD(lowering->arena, changes, (Change){undo.slot, get_slot(lowering, undo.slot)});
        lowering->slots.items[undo.slot].value = undo.value;
    }
    return changes;
}

void open_else(Lowering *lowering, Branch *branch)
{
    branch->changes[0] = undo_arm(lowering, branch);
    ir_else(lowering->builder, branch->instr);
}

static void merge_slot(Lowering *lowering, const Branch *branch, int index)
{
    Slot *slot = &lowering->slots.items[index];
    if (!slot->arms[0] && !slot->arms[1])
        return;
    Instr *merged =
        ir_merge(lowering->builder, branch->instr, slot->arms[0] ? slot->arms[0] : slot->value,
                 slot->arms[1] ? slot->arms[1] : slot->value);
    slot->arms[0] = slot->arms[1] = NULL;
    set_slot(lowering, index, merged);
}

void close_branch(Lowering *lowering, Branch *branch)
{
    if (branch->instr->control->blocks[0].is_open)
        open_else(lowering, branch);
    branch->changes[1] = undo_arm(lowering, branch);
    ir_close_if(lowering->builder, branch->instr);

    for (int arm = 0; arm < 2; arm++)
        for (int i = branch->changes[arm].count; i-- > 0;) {
            Change change = branch->changes[arm].items[i];
            lowering->slots.items[change.slot].arms[arm] = change.value;
        }
    for (int arm = 0; arm < 2; arm++)
        for (int i = branch->changes[arm].count; i-- > 0;)
            merge_slot(lowering, branch, branch->changes[arm].items[i].slot);
}
