/* Fills and copies as kernels. They see rows of words, so that neighbouring items touch
 * neighbouring memory however large an element is. */
#include "gpu/draft.h"

enum { TARGET, SOURCE };
enum { GROUP = 256, BATCH = 4 };

static const Layout *layout_of_words(Arena *arena, size_t word, size_t bytes)
{
    Scalar scalar = word == 1 ? SCALAR_UCHAR : word == 2 ? SCALAR_USHORT : SCALAR_UINT;
    size_t leaves = bytes / (size_t)scalar_size(scalar);
    char *letters = NEW_ARRAY(arena, char, leaves + 1);
    return struct_layout(arena, "words", memset(letters, scalar_letter(scalar), leaves));
}

static Instr *fetch(brt_draft *draft, Position position, int leaf, Instr *when)
{
    Whole *whole = &draft->whole;
    Builder *builder = &whole->builder;
    if (draft->job->slots[SOURCE].role != BRT_ROLE_CONSTANT)
        return read_leaf(whole, SOURCE, leaf, stream_index(whole, SOURCE, position), when);
    size_t leaves = (size_t)ir_layout(builder->kernel, TARGET)->leaves;
    size_t words = (size_t)ir_layout(builder->kernel, SOURCE)->leaves / leaves;
    if (words == 1)
        return ir_build(builder, OP_UNIFORM, IR_I32, SOURCE, leaf, NULL);
    Instr *word = as_i32(whole, apply(whole, OP_UREM, position.at[0], words));
    Instr *distance = apply(whole, OP_MUL, word, leaves);
    return ir_build(builder, OP_MEMBER, IR_I32, SOURCE, leaf, &distance);
}

static void schedule_move(brt_draft *draft)
{
    static const size_t single[BRT_RANK] = {1, 1, 1, 1};
    Whole *whole = &draft->whole;
    Kernel *kernel = brt_drafted(draft);
    size_t word = draft->job->slots[TARGET].binding->region.element_size;
    for (int slot = TARGET; slot <= SOURCE; slot++)
        kernel->parameters.items[slot].layout = layout_of_words(
            kernel->arena, word, draft->job->slots[slot].binding->region.element_size);
    size_t group = brt_min(GROUP, draft->most_items), batch = word > sizeof(uint64_t) ? 1 : BATCH;
    kernel->group_size = (int)group;
    draft->cut.joined[0].axes = (1 << BRT_RANK) - 1;
    draft->cut.joined[0].tiles = group * batch;

    Instr *first = apply(whole, OP_MUL, launch_number(whole, OP_GROUP, 0, 0), group * batch);
    first = ir_binary(&whole->builder, OP_ADD, first,
                      as_index(whole, launch_number(whole, OP_ITEM, 0, 0)));
    int leaves = ir_layout(kernel, TARGET)->leaves;
    Instr *indices[BATCH], *conditions[BATCH], *values[BATCH][MAX_WIDTH];
    for (size_t i = 0; i < batch; i++) {
        Instr *number = apply(whole, OP_ADD, first, i * group);
        Position position = tile_corner(whole, number, single);
        conditions[i] = ir_binary(&whole->builder, OP_ULT, number, count_tiles(whole, single));
        indices[i] = stream_index(whole, TARGET, position);
        for (int leaf = 0; leaf < leaves; leaf++)
            values[i][leaf] = fetch(draft, position, leaf, conditions[i]);
    }
    for (size_t i = 0; i < batch; i++)
        for (int leaf = 0; leaf < leaves; leaf++)
            write_leaf(whole, TARGET, leaf, indices[i], values[i][leaf], conditions[i]);
}

static brt_binding as_words(const brt_region *region, bool is_line)
{
    size_t word = (size_t)natural_alignment((int)region->element_size);
    size_t words = region->element_size / word;
    brt_region own = *region;
    if (is_line)
        own = brt_dense_region(word, (size_t[]){brt_volume(region->extent), 1, 1, 1});
    own.buffer = region->buffer;
    own.element_size = word;
    own.offset = region->offset * words;
    own.extent[0] *= words;
    for (int d = 1; d < BRT_RANK; d++)
        own.pitch[d] *= words;
    return (brt_binding){.region = own};
}

static bool queue_move(const brt_binding *target, brt_role role, const brt_binding *source,
                       brt_error *error)
{
    brt_gpu *gpu = (brt_gpu *)target->region.buffer->device;
    brt_slot slots[2];
    brt_gpu_job job = brt_job_of(gpu, schedule_move, &(brt_steps){0}, slots);
    brt_job_cover(&job, target->region.extent);
    job.is_large = false; /* memory is all that it waits for */
    brt_job_add(&job, BRT_ROLE_OUTPUT, target);
    brt_job_add(&job, role, source);
    return brt_gpu_run(&job, error);
}

bool brt_gpu_copy(const brt_region *target, const brt_region *source, brt_error *error)
{
    brt_binding to = as_words(target, false), from = as_words(source, false);
    brt_gpu *gpu = (brt_gpu *)target->buffer->device;
    return gpu->driver->enter(gpu, error) &&
           gpu->driver->leave(gpu, queue_move(&to, BRT_ROLE_INPUT, &from, error), error);
}

bool brt_gpu_queue_fill(const brt_region *target, const void *element, brt_error *error)
{
    brt_binding to = as_words(target, !brt_has_gaps(target));
    brt_binding from = {.region.element_size = target->element_size, .host = (void *)element};
    return queue_move(&to, BRT_ROLE_CONSTANT, &from, error);
}

bool brt_gpu_fill(const brt_region *target, const void *element, brt_error *error)
{
    brt_gpu *gpu = (brt_gpu *)target->buffer->device;
    return gpu->driver->enter(gpu, error) &&
           gpu->driver->leave(gpu, brt_gpu_queue_fill(target, element, error), error);
}
