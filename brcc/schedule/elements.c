/* The positions of a whole kernel, and the elements that it computes there. */
#include "schedule/whole.h"

Instr *tiles_along(Whole *whole, int axis, const size_t tile[MAX_RANK])
{
    Instr *extent = launch_number(whole, OP_RANGE_EXTENT, 0, axis);
    return apply(whole, OP_UDIV, apply(whole, OP_ADD, extent, tile[axis] - 1), tile[axis]);
}

Instr *count_tiles(Whole *whole, const size_t tile[MAX_RANK])
{
    Instr *count = index_constant(whole, 1);
    for (int axis = 0; axis < MAX_RANK; axis++)
        count = ir_binary(&whole->builder, OP_MUL, count, tiles_along(whole, axis, tile));
    return count;
}

Position tile_corner(Whole *whole, Instr *number, const size_t tile[MAX_RANK])
{
    Builder *builder = &whole->builder;
    int outermost = MAX_RANK - 1;
    while (outermost > 0 && ir_is_integer(tiles_along(whole, outermost, tile), 1))
        outermost--;
    Position corner;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        Instr *count = tiles_along(whole, axis, tile);
        Instr *place = axis < outermost    ? ir_binary(builder, OP_UREM, number, count)
                       : axis == outermost ? number
                                           : index_constant(whole, 0);
        number = ir_binary(builder, OP_UDIV, number, count);
        corner.at[axis] = ir_binary(builder, OP_ADD, apply(whole, OP_MUL, place, tile[axis]),
                                    launch_number(whole, OP_RANGE_ORIGIN, 0, axis));
    }
    return corner;
}

Position move_position(Whole *whole, Position position, int axis, Instr *distance)
{
    position.at[axis] =
        ir_binary(&whole->builder, OP_ADD, position.at[axis], as_index(whole, distance));
    return position;
}

/* The range's last position on an axis along which tiles may reach past it; else NULL. */
static Instr *overhung_end(Whole *whole, int axis, const size_t tile[MAX_RANK])
{
    Builder *builder = &whole->builder;
    Instr *extent = launch_number(whole, OP_RANGE_EXTENT, 0, axis);
    if (ir_is_integer(apply(whole, OP_UREM, extent, tile[axis]), 0))
        return NULL;
    Instr *end = ir_binary(builder, OP_ADD, launch_number(whole, OP_RANGE_ORIGIN, 0, axis), extent);
    return apply(whole, OP_SUB, end, 1);
}

Instr *is_inside(Whole *whole, Position position, const size_t tile[MAX_RANK])
{
    Builder *builder = &whole->builder;
    Instr *inside = ir_bool(builder, true);
    for (int axis = 0; axis < MAX_RANK; axis++) {
        Instr *last = overhung_end(whole, axis, tile);
        if (last)
            inside = ir_binary(builder, OP_AND, inside,
                               ir_binary(builder, OP_ULE, position.at[axis], last));
    }
    return inside;
}

Instr *stream_index(Whole *whole, int slot, Position position)
{
    Builder *builder = &whole->builder;
    Instr *index = index_constant(whole, 0);
    for (int axis = MAX_RANK; axis-- > 0;) {
        if (ir_is_integer(position.at[axis], 0))
            continue;
        Instr *at = ir_binary(builder, OP_MUL, position.at[axis],
                              launch_number(whole, OP_NUMERATOR, slot, axis));
        at = ir_binary(builder, OP_UDIV, at, launch_number(whole, OP_DENOMINATOR, slot, axis));
        if (axis > 0)
            at = ir_binary(builder, OP_MUL, at, launch_number(whole, OP_PITCH, slot, axis));
        index = ir_binary(builder, OP_ADD, index, at);
    }
    return index;
}

Element new_element(Whole *whole, Position position)
{
    const Kernel *kernel = whole->builder.kernel;
    Element element = {position, NEW_ARRAY(kernel->arena, Instr **, kernel->parameters.count)};
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        element.leaves[slot] = NEW_ARRAY(kernel->arena, Instr *, ir_layout(kernel, slot)->leaves);
    return element;
}

Element load_element(Whole *whole, const Kernel *kernel, Position position, Instr *when)
{
    Element element = new_element(whole, position);
    FOR_EACH_INSTR (input, kernel->body)
        if (input->op == OP_INPUT)
            element.leaves[input->slot][input->part] = read_leaf(
                whole, input->slot, input->part, stream_index(whole, input->slot, position), when);
    return element;
}

typedef struct Inliner {
    Rewriter rewriter;
    Instr *at[MAX_RANK];
    Instr ***leaves;
} Inliner;

static Instr *visit_element(Rewriter *rewriter, const Instr *old)
{
    Inliner *self = (Inliner *)rewriter;
    Builder *builder = &rewriter->builder;
    switch (old->op) {
    case OP_POSITION:
        return self->at[old->part];
    case OP_INPUT:
        return self->leaves[old->slot][old->part];
    case OP_OUTPUT:
        self->leaves[old->slot][old->part] =
            as_stored(builder, copied_arg(rewriter, old, 0), ir_leaf(builder->kernel, old).scalar);
        return NULL;
    default:
        return copy_instr(rewriter, old);
    }
}

void compute_element(Whole *whole, const Kernel *kernel, Element *element)
{
    Kernel *target = whole->builder.kernel;
    while (target->arrays.count < kernel->arrays.count) /* a transform has added some */
        LIST_ADD(target->arena, target->arrays, kernel->arrays.items[target->arrays.count]);
    Inliner self = {.leaves = element->leaves};
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (element->position.at[axis])
            self.at[axis] = as_i32(whole, element->position.at[axis]);
    self.rewriter = (Rewriter){whole->builder, visit_element,
                               NEW_ARRAY(target->arena, Instr *, kernel->instrs.count)};
    rewrite_block(&self.rewriter, kernel->body);
    whole->builder = self.rewriter.builder;
}

void store_element(Whole *whole, const Kernel *kernel, const Element *element, Instr *when)
{
    FOR_EACH_INSTR (output, kernel->body)
        if (output->op == OP_OUTPUT)
            write_leaf(whole, output->slot, output->part,
                       stream_index(whole, output->slot, element->position),
                       element->leaves[output->slot][output->part], when);
}

void run_element(Whole *whole, const Kernel *kernel, Position position)
{
    Element element = load_element(whole, kernel, position, NULL);
    compute_element(whole, kernel, &element);
    store_element(whole, kernel, &element, NULL);
}

Instr *copy_at(Whole *whole, const Instr *old, Position position)
{
    if (old->op == OP_POSITION)
        return as_i32(whole, position.at[old->part]);
    if (old->op != OP_INPUT && old->op != OP_OUTPUT)
        return copy_instr(&whole->rewriter, old);
    Instr *index = stream_index(whole, old->slot, position);
    if (old->op == OP_INPUT)
        return read_leaf(whole, old->slot, old->part, index, NULL);
    write_leaf(whole, old->slot, old->part, index, copied_arg(&whole->rewriter, old, 0), NULL);
    return NULL;
}

Position open_own_tile(Whole *whole, const size_t tile[MAX_RANK], Instr **branch)
{
    Builder *builder = &whole->builder;
    Instr *first = apply(whole, OP_MUL, launch_number(whole, OP_GROUP, 0, 0),
                         (size_t)builder->kernel->group_size);
    Instr *number =
        ir_binary(builder, OP_ADD, first, as_index(whole, launch_number(whole, OP_ITEM, 0, 0)));
    *branch = ir_open_if(builder, ir_binary(builder, OP_ULT, number, count_tiles(whole, tile)));
    return tile_corner(whole, number, tile);
}

void schedule_plainly(Whole *whole, const Kernel *kernel, int group_size)
{
    whole->builder.kernel->group_size = group_size;
    Instr *branch;
    run_element(whole, kernel, open_own_tile(whole, (size_t[]){1, 1, 1, 1}, &branch));
    ir_close_if(&whole->builder, branch);
}
