/* How a routine gathers, by the way in which its lanes or rows lie in the stream. */
#include <stdlib.h>

#include "passes/counter.h"
#include "passes/passes.h"
#include "schedule/sum.h"
#include "simd/simd.h"
#include "tiles/tiles.h"

typedef struct GatherSplitter {
    Rewriter rewriter;
    const Nest *nest;
    const Sum **sums;
} GatherSplitter;

/* Sums the terms of an element's number for some dimensions, one to a bit. Those that change least
 * often come first, so that their sums leave the loops. */
static Instr *sum_terms(GatherSplitter *splitter, const Instr *element, unsigned dimensions)
{
    Rewriter *rewriter = &splitter->rewriter;
    Builder *builder = &rewriter->builder;
    const Dependence *dependence = splitter->nest->dependence;
    int order[MAX_RANK], count = 0;
    for (int dimension = 0; dimension < MAX_RANK; dimension++) {
        Dependence on = dependence[arg(element, dimension)->id];
        if (!(dimensions >> dimension & 1))
            continue;
        int place = count++;
        for (; place > 0 && dependence[arg(element, order[place - 1])->id] > on; place--)
            order[place] = order[place - 1];
        order[place] = dimension;
    }
    Instr *sum = ir_integer(builder, IR_I32, 0);
    for (int i = 0; i < count; i++) {
        Instr *term = copied_arg(rewriter, element, order[i]);
        if (order[i] > 0)
            term = ir_binary(builder, OP_MUL, term,
                             ir_build(builder, OP_PITCH, IR_I32, element->slot, order[i], NULL));
        sum = ir_binary(builder, OP_ADD, sum, term);
    }
    return sum;
}

static const Instr *without_clamps(const Dependence *dependence, const Instr *index)
{
    while (index->op == OP_SMIN || index->op == OP_SMAX)
        index = arg(index, dependence[arg(index, 0)->id] < dependence[arg(index, 1)->id]);
    return index;
}

/* Whether each lane has a row of its own, and the innermost loop only steps along that. */
static bool steps_along_rows(const GatherSplitter *splitter, const Instr *element,
                             Dependence on_lanes)
{
    enum { MOST_STEP_BYTES = 16 };
    const Nest *nest = splitter->nest;
    const Dependence *dependence = nest->dependence;
    const Sum *index = splitter->sums[without_clamps(dependence, arg(element, 0))->id];
    Dependence innermost = (Dependence)1 << (63 - __builtin_clzll(dependence[element->id]));
    int64_t step = 0;
    for (const Addend *addend = index->addends; addend < index->addends + index->count; addend++) {
        const Instr *value = addend->value;
        if (value->op == OP_POSITION && dependence[value->id] & on_lanes)
            return false;
        if (!(dependence[value->id] & innermost))
            continue;
        if (value->op != OP_CARRIED || !step_of(value->owner, value))
            return false;
        step += addend->factor * step_of(value->owner, value);
    }
    for (int dimension = 1; dimension < MAX_RANK; dimension++)
        if (dependence[arg(element, dimension)->id] & innermost)
            return false;
    int size = ir_layout(nest->kernel, element->slot)->size;
    return step != 0 && llabs(step) * size <= MOST_STEP_BYTES && can_read_ahead(size);
}

/* What a gather's lanes differ in, in the routine that will make it; 0 for a scalar one. */
static Dependence lanes_of(const Nest *nest, const Instr *gather)
{
    switch (sharers_of(nest->sides, nest->dependence[gather->id])) {
    case SHARERS_PLANE:
        return 0;
    case SHARERS_ROW:
        return nest->packs[SHARERS_ROW] ? nest->sides.axes[SIDE_ROWS] : 0;
    default:
        return nest->sides.axes[SIDE_COLUMNS] | own_dependence(nest->sides);
    }
}

/* The lanes' terms are kept apart from the rest, which need not be tested for a run. Without lanes,
 * each row has an address, and all use one offset from theirs. */
static bool is_offset(const Nest *nest, Dependence on, Dependence on_lanes)
{
    return on_lanes ? on & on_lanes : on >= on_trips(0) && !(on & nest->sides.axes[SIDE_ROWS]);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    if (old->op != OP_GATHER || arg(old, 0)->op != OP_ELEMENT)
        return copy_instr(rewriter, old);
    GatherSplitter *splitter = (GatherSplitter *)rewriter;
    const Nest *nest = splitter->nest;
    const Instr *element = arg(old, 0);
    Dependence on_lanes = lanes_of(nest, old);
    unsigned in_offset = 0;
    for (int dimension = 0; dimension < MAX_RANK; dimension++)
        if (is_offset(nest, nest->dependence[arg(element, dimension)->id], on_lanes))
            in_offset |= 1U << dimension;
    Instr *base = sum_terms(splitter, element, ~in_offset);
    Instr *offset = sum_terms(splitter, element, in_offset);

    Builder *builder = &rewriter->builder;
    if (!on_lanes || !steps_along_rows(splitter, element, on_lanes))
        return ir_build(builder, OP_GATHER_SUM, old->type, old->slot, old->part,
                        (Instr *[]){base, offset});
    Instr *index = ir_binary(builder, OP_ADD, offset, base);
    index = ir_build(builder, OP_ACROSS, IR_I32, old->slot, 0, &index);
    return ir_build(builder, OP_GATHER, old->type, old->slot, old->part, &index);
}

const Kernel *split_gathers(const Nest *nest)
{
    GatherSplitter splitter = {.nest = nest, .sums = find_sums(nest->kernel)};
    return hoist(rewrite_kernel(&splitter.rewriter, nest->kernel, visit));
}
