#include "gpu/group.h"

size_t brt_fit_items(const brt_gpu *gpu, size_t group, size_t item_bytes)
{
    size_t room = brt_min(gpu->limits.local_bytes, BRT_PROMISED_LOCAL_BYTES);
    while (group > 1 && (group > gpu->limits.group || group * item_bytes > room))
        group /= 2;
    return group;
}

brt_binding brt_bind_row(const brt_buffer *buffer, size_t size, size_t offset, size_t count)
{
    brt_binding row = {.region = brt_dense_region(size, (size_t[]){count, 1, 1, 1})};
    row.region.buffer = (brt_buffer *)buffer;
    row.region.offset = offset;
    return row;
}

Instr *brt_added_number(brt_draft *draft, int slot, int which)
{
    Kernel *kernel = brt_drafted(draft);
    size_t count = draft->job->slots[slot].binding->region.element_size / sizeof(uint64_t);
    char *letters = NEW_ARRAY(kernel->arena, char, count + 1);
    memset(letters, scalar_letter(SCALAR_ULONG), count);
    kernel->parameters.items[slot].layout = struct_layout(kernel->arena, "numbers", letters);
    return as_index(&draft->whole, launch_number(&draft->whole, OP_UNIFORM, slot, which));
}

Instr *brt_compute(Whole *whole, Op op, Instr *a, Instr *b)
{
    return ir_binary(&whole->builder, op, a, b);
}

Instr *brt_step_on(Whole *whole, Instr *a, Instr *b, Instr *c)
{
    return brt_compute(whole, OP_ADD, brt_compute(whole, OP_MUL, a, b), c);
}

Instr **brt_read_all(Whole *whole, int slot, Instr *index)
{
    const Kernel *kernel = whole->builder.kernel;
    int count = ir_layout(kernel, slot)->leaves;
    Instr **leaves = NEW_ARRAY(kernel->arena, Instr *, count);
    for (int leaf = 0; leaf < count; leaf++)
        leaves[leaf] = read_leaf(whole, slot, leaf, index, NULL);
    return leaves;
}

void brt_write_all(Whole *whole, int slot, Instr *index, Instr *const *leaves, Instr *when)
{
    Instr *branch = ir_open_if(&whole->builder, when ? when : ir_bool(&whole->builder, true));
    for (int leaf = 0; leaf < ir_layout(whole->builder.kernel, slot)->leaves; leaf++)
        write_leaf(whole, slot, leaf, index, leaves[leaf], NULL);
    ir_close_if(&whole->builder, branch);
}

Instr **brt_close_arm(Whole *whole, Instr *branch, Instr **taken, Instr **otherwise, int count)
{
    Builder *builder = &whole->builder;
    Instr **merged = NEW_ARRAY(builder->kernel->arena, Instr *, count);
    ir_close_if(builder, branch);
    for (int i = 0; i < count; i++)
        merged[i] = ir_merge(builder, branch, taken[i], otherwise[i]);
    return merged;
}

Partial brt_combine_if(Whole *whole, const Order *order, brt_combination *combine, Instr *condition,
                       Partial earlier, Partial later, Partial otherwise)
{
    Instr *branch = ir_open_if(&whole->builder, condition);
    Partial both = combine(&whole->builder, order, earlier, later);
    return brt_close_arm(whole, branch, both, otherwise, partial_size(order));
}

Position brt_locate_in_pack(Whole *whole, Instr *pack, size_t length, Instr *member,
                            bool stays_in_row)
{
    if (stays_in_row)
        return move_position(whole, tile_corner(whole, pack, (size_t[]){length, 1, 1, 1}), 0,
                             member);
    Instr *index = brt_step_on(whole, pack, index_constant(whole, length), as_index(whole, member));
    return tile_corner(whole, index, (size_t[]){1, 1, 1, 1});
}
