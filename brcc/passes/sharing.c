/* What the elements of a launch can learn of each other through the scatters that they share. */
#include "passes/passes.h"

bool is_order_free(const Instr *instr)
{
    return has_trait(instr, ATOMIC) && instr->type == IR_VOID && instr->op != OP_ATOMIC_EXCHANGE &&
           instr->op != OP_ATOMIC_REPLACE;
}

const Instr **find_tallies(const Kernel *kernel)
{
    const Instr **tallies = NEW_ARRAY(kernel->arena, const Instr *, kernel->parameters.count);
    bool *is_ruled_out = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        int slot = instr->slot;
        if (!ir_touches_leaf(instr))
            continue;
        is_ruled_out[slot] |= !is_order_free(instr) || ir_layout(kernel, slot)->letters ||
                              (tallies[slot] && tallies[slot]->op != instr->op);
        tallies[slot] = is_ruled_out[slot] ? NULL : instr;
    }
    return tallies;
}

const bool *find_float_sums(const Kernel *kernel)
{
    bool *has_sums = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op == OP_ATOMIC_ADD && arg(*instr, 1)->type == IR_F32)
            has_sums[(*instr)->slot] = true;
    return has_sums;
}

bool atomics_race(const Kernel *kernel)
{
    const Instr **tallies = find_tallies(kernel);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        bool rounds = instr->op == OP_ATOMIC_ADD && ir_type_is_float(arg(instr, 1)->type);
        if (has_trait(instr, ATOMIC) && (rounds || !tallies[instr->slot]))
            return true;
    }
    return false;
}

const Instr *find_disturbed_read(const Kernel *reader, const Kernel *writer)
{
    bool *is_written = NEW_ARRAY(writer->arena, bool, writer->parameters.count);
    FOR_EACH (instr, writer->instrs)
        if (ir_writes_scatter(*instr))
            is_written[ir_stream_of(writer, (*instr)->slot)] = true;
    FOR_EACH (instr, reader->instrs)
        if ((*instr)->op == OP_REREAD && is_written[ir_stream_of(reader, (*instr)->slot)])
            return *instr;
    return NULL;
}
