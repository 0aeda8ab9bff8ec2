/* Sends a whole kernel's atomics to the copies and aids of their scatters.
 *
 * A group keeps as many copies of a tally as fit in its share of local memory, and its items take
 * them by turns, so that few meet at one word. It runs the work of many groups, which then share
 * the cost of clearing and merging those. */
#include "core/tally.h"
#include "gpu/tally.h"
#include "passes/passes.h"

typedef struct target {
    unsigned way;
    int aid;
    Instr *set; /* where the group's doubles start in a widened aid */

    /* With copies: */
    Op merge;
    Instr *identity;
    int copies, carries; /* their slots */
    Instr *length, *stride, *count;
    Instr *own; /* where the item's starts */
} target;

typedef struct director {
    Whole whole;
    target *targets; /* by slot */
    Instr *group;    /* of the kernel as it was */
} director;

/* To the scatter itself, or to the copy that starts at `start` if that is not NULL. */
static Instr *add_float(Builder *builder, const target *to, brt_float_sum sum, Instr *start)
{
    const Layout *layout = ir_layout(builder->kernel, sum.slot);
    sum.aid = to->aid;
    sum.aid_index = sum.index;
    sum.aid_leaf = layout->leaf[sum.leaf].offset / (int)sizeof(float);
    if (to->way & BRT_WIDENED) {
        Instr *first =
            ir_binary(builder, OP_MUL, sum.index, ir_integer(builder, IR_I32, layout->leaves));
        sum.aid_index = ir_binary(builder, OP_ADD, ir_binary(builder, OP_ADD, to->set, first),
                                  ir_integer(builder, IR_I32, sum.leaf));
        sum.aid_leaf = 0;
    }
    if (start) {
        sum.slot = to->copies;
        sum.index = ir_binary(builder, OP_ADD, start, sum.index);
    }
    if (start && to->way & BRT_CARRIED) {
        sum.aid = to->carries;
        sum.aid_index = sum.index;
    }
    if (to->way & BRT_CARRIED)
        return brt_add_carried(builder, &sum);
    (start ? brt_add_to_copy : brt_add_widened)(builder, &sum);
    return NULL;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    const director *self = (const director *)rewriter;
    Builder *builder = &rewriter->builder;
    if (old->op == OP_GROUP)
        return self->group;
    if (!has_trait(old, ATOMIC))
        return copy_instr(rewriter, old);
    const target *to = &self->targets[old->slot];
    Instr *index = copied_arg(rewriter, old, 0), *value = copied_arg(rewriter, old, 1);
    Instr *when = copied_arg(rewriter, old, 2);
    if (old->op == OP_ATOMIC_ADD && value->type == IR_F32 && to->way & (BRT_CARRIED | BRT_WIDENED))
        return add_float(builder, to,
                         (brt_float_sum){old->slot, old->part, index, value, .when = when},
                         to->own);
    if (!to->own)
        return copy_instr(rewriter, old);
    return ir_build(builder, old->op, IR_VOID, to->copies, old->part,
                    (Instr *[]){ir_binary(builder, OP_ADD, to->own, index), value, when});
}

static void find_aid(Whole *whole, target *to, int slot)
{
    Kernel *kernel = whole->builder.kernel;
    const Layout **layout = &kernel->parameters.items[to->aid].layout;
    if (to->way & BRT_CARRIED) {
        size_t words = (size_t)ir_layout(kernel, slot)->size / sizeof(uint32_t);
        char *letters = NEW_ARRAY(kernel->arena, char, words + 1);
        *layout = struct_layout(kernel->arena, "carries",
                                memset(letters, scalar_letter(SCALAR_UINT), words));
        return;
    }
    *layout = scalar_layout(SCALAR_DOUBLE);
    Instr *set = ir_binary(&whole->builder, OP_UREM, launch_number(whole, OP_GROUP, 0, 0),
                           launch_number(whole, OP_EXTENT, to->aid, 1));
    to->set = as_i32(
        whole, ir_binary(&whole->builder, OP_MUL, set, launch_number(whole, OP_PITCH, to->aid, 1)));
}

/* Over the first `count` elements of something, shared among the group's items. */
static Count open_shared_count(Whole *whole, Instr *count)
{
    Instr *step = ir_integer(&whole->builder, IR_I32, whole->builder.kernel->group_size);
    return open_count(whole, launch_number(whole, OP_ITEM, 0, 0), count, step, (InstrList){0});
}

static int add_filled_local(Whole *whole, const Layout *layout, size_t length, Instr *value)
{
    int slot = add_local(whole, layout, length);
    Count cells = open_shared_count(whole, ir_integer(&whole->builder, IR_I32, (int64_t)length));
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        write_leaf(whole, slot, leaf, cells.counter, value, NULL);
    close_count(whole, cells, NULL);
    return slot;
}

/* From the scatter's first element to its last. */
static Instr *reach_of(Whole *whole, int slot)
{
    Builder *builder = &whole->builder;
    Instr *reach = launch_number(whole, OP_EXTENT, slot, 0);
    for (int d = 1; d < BRT_RANK; d++) {
        Instr *last = apply(whole, OP_SUB, launch_number(whole, OP_EXTENT, slot, d), 1);
        reach =
            ir_binary(builder, OP_ADD, reach,
                      ir_binary(builder, OP_MUL, last, launch_number(whole, OP_PITCH, slot, d)));
    }
    return as_i32(whole, reach);
}

/* An odd stride puts the copies of a word in different banks. */
static void open_copies(Whole *whole, target *to, const Instr *atomic, brt_tally tally,
                        size_t bytes)
{
    Builder *builder = &whole->builder;
    const Layout *layout = ir_layout(builder->kernel, atomic->slot);
    IrType type = arg(atomic, 1)->type;
    size_t capacity = bytes / (size_t)layout->size;
    to->merge = atomic->op;
    to->identity = ir_integer(builder, ir_type_bits(type) == 64 ? IR_I64 : IR_I32,
                              (int64_t)brt_tally_identity(tally));
    if (ir_type_is_float(type))
        to->identity = ir_convert(builder, OP_FROM_BITS, type, to->identity);
    to->copies = add_filled_local(whole, layout, capacity, to->identity);
    if (to->way & BRT_CARRIED)
        to->carries = add_filled_local(whole, vector_layout(SCALAR_UINT, layout->leaves), capacity,
                                       ir_integer(builder, IR_I32, 0));
    to->length = reach_of(whole, atomic->slot);
    to->stride = apply(whole, OP_OR, to->length, 1);
    Instr *fitting =
        ir_binary(builder, OP_UDIV, ir_integer(builder, IR_I32, (int64_t)capacity), to->stride);
    to->count = apply(whole, OP_UMIN, apply(whole, OP_UMAX, fitting, 1),
                      (size_t)builder->kernel->group_size);
    Instr *turn = ir_binary(builder, OP_UREM, launch_number(whole, OP_ITEM, 0, 0), to->count);
    to->own = ir_binary(builder, OP_MUL, turn, to->stride);
}

/* Gathers the copies of one leaf, in the first of them or in a double, and merges that. */
static void close_leaf(Whole *whole, const target *to, int slot, int leaf, Instr *index)
{
    Builder *builder = &whole->builder;
    Instr *always = ir_bool(builder, true), *zero = ir_integer(builder, IR_I32, 0);
    bool is_widened = to->way & BRT_WIDENED;
    Instr *total = is_widened ? ir_float(builder, IR_F64, 0) : zero;
    Count copies = open_count(whole, is_widened ? zero : to->stride,
                              ir_binary(builder, OP_MUL, to->count, to->stride), to->stride,
                              (InstrList){&total, 1, 1});
    Instr *value =
        read_leaf(whole, to->copies, leaf, ir_binary(builder, OP_ADD, copies.counter, index), NULL);
    brt_float_sum sum = {slot, leaf, index, value, .when = always};
    if (is_widened)
        total = ir_binary(builder, OP_ADD, copies.values[0],
                          ir_convert(builder, OP_FTOF, IR_F64, value));
    else if (to->way & BRT_CARRIED)
        add_float(builder, to, sum, zero);
    else
        ir_build(builder, to->merge, IR_VOID, to->copies, leaf, (Instr *[]){index, value, always});
    total = close_count(whole, copies, &total)[0];

    sum.term = is_widened ? total : read_leaf(whole, to->copies, leaf, index, NULL);
    if (to->way & (BRT_CARRIED | BRT_WIDENED)) {
        sum.when = ir_binary(builder, OP_NE, sum.term, ir_float(builder, sum.term->type, 0));
        add_float(builder, to, sum, NULL);
    } else {
        Instr *changes = ir_unary(builder, OP_NOT, ir_same_bits(builder, sum.term, to->identity));
        ir_build(builder, to->merge, IR_VOID, slot, leaf, (Instr *[]){index, sum.term, changes});
    }
}

static void close_copies(Whole *whole, const target *to, int slot)
{
    Count elements = open_shared_count(whole, to->length);
    for (int leaf = 0; leaf < ir_layout(whole->builder.kernel, slot)->leaves; leaf++)
        close_leaf(whole, to, slot, leaf, elements.counter);
    close_count(whole, elements, NULL);
}

/* A tally whose copies do not fit, beside what the schedule took, goes without. */
static target *open_targets(brt_draft *draft, const Kernel *scheduled)
{
    const brt_gpu_job *job = draft->job;
    const brt_kernel *described = brt_last_step(&job->steps)->kernel;
    int first = job->steps.parameter_count - described->parameter_count;
    const Instr **tallies = find_tallies(scheduled);
    target *targets = NEW_ARRAY(scheduled->arena, target, scheduled->parameters.count);
    for (int slot = first, aid = job->steps.parameter_count; slot < job->steps.parameter_count;
         slot++) {
        target *to = &targets[slot];
        to->way = job->slots[slot].way;
        if (to->way & (BRT_CARRIED | BRT_WIDENED)) {
            to->aid = aid++;
            find_aid(&draft->whole, to, slot);
        }
        size_t bytes = job->way[BRT_COPY_BYTES], needed = to->way & BRT_CARRIED ? 2 * bytes : bytes;
        if (to->way & BRT_COPIED && tallies[slot] &&
            local_bytes(brt_drafted(draft)) + needed <= draft->most_local_bytes)
            open_copies(&draft->whole, to, tallies[slot], brt_tally_of(described, slot - first),
                        bytes);
    }
    return targets;
}

/* As brt_count_groups. */
static Instr *count_groups(Whole *whole, const brt_cut *cut)
{
    Instr *groups = index_constant(whole, 1);
    unsigned apart = ~(cut->joined[0].axes | cut->joined[1].axes);
    for (int run = 0; run < 3; run++) {
        unsigned axes = run < 2 ? cut->joined[run].axes : apart;
        size_t length = run < 2 && axes ? cut->joined[run].tiles : 1;
        Instr *tiles = index_constant(whole, 1);
        for (int d = 0; d < BRT_RANK; d++)
            if (axes >> d & 1)
                tiles = ir_binary(&whole->builder, OP_MUL, tiles, tiles_along(whole, d, cut->tile));
        tiles = apply(whole, OP_UDIV, apply(whole, OP_ADD, tiles, length - 1), length);
        groups = ir_binary(&whole->builder, OP_MUL, groups, tiles);
    }
    return groups;
}

static void run_many_groups(director *self, const Kernel *scheduled, const brt_cut *cut)
{
    Whole *whole = &self->whole;
    add_barrier(whole);
    Count groups = open_count(whole, self->group, count_groups(whole, cut),
                              launch_number(whole, OP_GROUP_COUNT, 0, 0), (InstrList){0});
    self->group = groups.counter;
    rewrite_block(&whole->rewriter, scheduled->body);
    if (local_bytes(scheduled) > 0)
        add_barrier(whole);
    close_count(whole, groups, NULL);
    add_barrier(whole);
    for (int slot = 0; slot < scheduled->parameters.count; slot++)
        if (self->targets[slot].own)
            close_copies(whole, &self->targets[slot], slot);
}

void brt_direct_atomics(brt_draft *draft)
{
    Whole *whole = &draft->whole;
    Kernel *scheduled = brt_drafted(draft);
    remove_dead_code(scheduled);
    *whole = start_whole(scheduled, whole->index_type, whole->knows, whole->context);
    target *targets = open_targets(draft, scheduled);
    Instr *group = launch_number(whole, OP_GROUP, 0, 0);
    director self = {*whole, targets, group};
    start_rewriting(&self.whole, scheduled, visit);
    if (brt_has_copies(draft->job))
        run_many_groups(&self, scheduled, &draft->cut);
    else
        rewrite_block(&self.whole.rewriter, scheduled->body);
    *whole = self.whole;
}
