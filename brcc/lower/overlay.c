/* Streams whose elements hold long arrays. Their leaves are picked by computed indices, which the
 * IR has only for elements. So such a stream is reached through overlays: added gathers or scatters
 * that show its memory as numbers of one type, and whose rows are so many times as long. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

static int find_overlay(Kernel *kernel, int stream, Scalar scalar)
{
    const Layout *layout = scalar_layout(scalar);
    FOR_EACH (parameter, kernel->parameters)
        if (parameter->is_overlay && parameter->beneath == stream && parameter->layout == layout)
            return (int)(parameter - kernel->parameters.items);
    Parameter whole = kernel->parameters.items[stream];
    LIST_ADD(kernel->arena, kernel->parameters,
             (Parameter){whole.name, whole.role, layout, whole.rank, .is_overlay = true,
                         .beneath = stream});
    return kernel->parameters.count - 1;
}

Address address_of(Lowering *lowering, const Place *place, int leaf)
{
    const Home *root = &place->root;
    if (root->storage != STORAGE_OVERLAYS)
        return (Address){root->stream, leaf, place->element};
    Builder *builder = lowering->builder;
    Leaf found = type_leaf(root->type, leaf);
    int size = scalar_size(found.scalar);
    Instr *indices[MAX_RANK];
    memcpy(indices, place->element->args.items, sizeof indices);
    Instr *x = ir_binary(builder, OP_MUL, indices[0],
                         ir_integer(builder, IR_I32, root->type->size / size));
    if (place->shift)
        x = ir_binary(builder, OP_ADD, x, shift_in(builder, place, size));
    indices[0] = ir_binary(builder, OP_ADD, x, ir_integer(builder, IR_I32, found.offset / size));
    int slot = find_overlay(lowering->kernel, root->stream, found.scalar);
    return (Address){slot, 0, ir_build(builder, OP_ELEMENT, IR_I32, slot, 0, indices)};
}

/* The clamp is for the lanes that a gang has beyond the end of a row. */
Place own_element(Lowering *lowering, const Variable *parameter)
{
    Builder *builder = lowering->builder;
    int slot = parameter->index;
    Instr *indices[MAX_RANK];
    for (int dimension = 0; dimension < MAX_RANK; dimension++) {
        Instr *extent = ir_build(builder, OP_EXTENT, IR_I32, slot, dimension, NULL);
        indices[dimension] = position_in(lowering, slot, dimension);
        if (dimension == 0)
            indices[0] =
                clamped_index(builder, indices[0], SCALAR_UINT,
                              ir_binary(builder, OP_SUB, extent, ir_integer(builder, IR_I32, 1)));
    }
    bool is_written = lowering->kernel->parameters.items[slot].role == ROLE_SCATTER;
    return (Place){
        .root = {STORAGE_OVERLAYS, parameter->type, .stream = slot, .is_fixed = !is_written},
        .element = ir_build(builder, OP_ELEMENT, IR_I32, slot, 0, indices),
        .is_in_range = is_written ? ir_bool(builder, true) : NULL,
        .type = parameter->type,
    };
}

/* Whether the stores that may update what `*read` got are the next accesses to its overlay. */
static bool stands_alone(Instr *const *read, Instr *const *end)
{
    bool is_stored = false, has_others = false;
    for (Instr *const *next = read + 1; next < end; next++) {
        if ((*next)->slot != (*read)->slot)
            continue;
        bool is_same = arg(*next, 0) == arg(*read, 0), writes = (*next)->op != OP_REREAD;
        if (writes ? (is_same ? has_others : !is_stored) : is_same && is_stored)
            return !writes;
        is_stored |= writes;
        has_others |= !is_same;
    }
    return true;
}

bool overlays_hide_updates(const Kernel *kernel)
{
    InstrList accesses = {0};
    int count = 0; /* up to the last write */
    FOR_EACH (instr, kernel->instrs) {
        if (((*instr)->op != OP_REREAD && !ir_writes_scatter(*instr)) ||
            !kernel->parameters.items[(*instr)->slot].is_overlay ||
            ir_is_owned(kernel, (*instr)->slot))
            continue;
        LIST_ADD(kernel->arena, accesses, *instr);
        count = (*instr)->op == OP_REREAD ? count : accesses.count;
    }
    for (int i = 0; i < count; i++)
        if (accesses.items[i]->op == OP_REREAD &&
            !stands_alone(accesses.items + i, accesses.items + count))
            return true;
    return false;
}
