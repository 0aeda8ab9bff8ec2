#include "schedule/signature.h"

#include "ir/text.h"

enum { POINTER_BYTES = 8, MOST_ALIGNMENT = 16 };

int natural_alignment(int size)
{
    return size % MOST_ALIGNMENT ? size & -size : MOST_ALIGNMENT;
}

bool needs_pool(size_t streams, size_t room)
{
    return (streams + 1) * POINTER_BYTES > room;
}

static bool is_argument(const Instr *instr)
{
    return instr->args.count == 0 && !has_trait(instr, ORDERED) && instr->op != OP_CONST &&
           instr->op != OP_ITEM && instr->op != OP_GROUP;
}

static Signature list_arguments(const Kernel *whole)
{
    Signature found = {0};
    bool *is_touched = NEW_ARRAY(whole->arena, bool, whole->parameters.count);
    FOR_EACH (item, whole->instrs) {
        const Instr *instr = *item;
        if (is_argument(instr)) {
            int size = instr->op == OP_UNIFORM ? scalar_size(ir_leaf(whole, instr).scalar)
                                               : ir_type_bits(instr->type) / 8;
            LIST_ADD(whole->arena, found.arguments,
                     (Argument){instr->op, instr->slot, instr->part, size, 0});
        } else if (ir_subject(instr->op) == SUBJECT_PARAMETER) {
            is_touched[instr->slot] = true;
        }
    }
    for (int slot = 0; slot < whole->parameters.count; slot++) {
        const Parameter *parameter = &whole->parameters.items[slot];
        if (!is_touched[slot] || parameter->role == ROLE_LOCAL)
            continue;
        Argument argument = {OP_CORNER, slot, .size = sizeof(uint64_t)};
        if (parameter->role == ROLE_CONSTANT)
            argument = (Argument){OP_MEMBER, slot, .size = parameter->layout->size};
        else
            LIST_ADD(whole->arena, found.streams, slot);
        if (!parameter->starts_buffer)
            LIST_ADD(whole->arena, found.arguments, argument);
    }
    return found;
}

Signature find_signature(const Kernel *whole, size_t room, bool pools)
{
    Signature found = list_arguments(whole), signature = {found.streams, .pools = pools};
    for (int alignment = MOST_ALIGNMENT; alignment > 0; alignment /= 2)
        FOR_EACH (argument, found.arguments)
            if (natural_alignment(argument->size) == alignment) {
                argument->offset = signature.bytes;
                signature.bytes += argument->size;
                LIST_ADD(whole->arena, signature.arguments, *argument);
            }
    if (signature.bytes) {
        int alignment = natural_alignment(signature.arguments.items[0].size);
        signature.bytes = (signature.bytes + alignment - 1) / alignment * alignment;
    }
    /* A driver may align the struct as it would a vector of its size. */
    size_t pointers = pools ? 1 : (size_t)signature.streams.count;
    signature.spills = (pointers + 3) * POINTER_BYTES + (size_t)signature.bytes > room;
    return signature;
}
