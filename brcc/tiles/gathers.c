/* How a routine gathers, by the way in which its lanes or rows lie in the stream. */
#include <stdlib.h>

#include "passes/counter.h"
#include "simd/simd.h"
#include "tiles/tiles.h"

/* Sums the terms of an element's number that do or do not depend on `mask`. Those that change least
 * often come first, so that their sums leave the loops. */
static Instr *sum_terms(Rewriter *rewriter, const Dependence *dependence, const Instr *element,
                        Dependence mask, bool depends)
{
    Builder *builder = &rewriter->builder;
    int order[MAX_RANK], count = 0;
    for (int dimension = 0; dimension < MAX_RANK; dimension++) {
        Dependence on = dependence[arg(element, dimension)->id];
        if (((on & mask) != 0) != depends)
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
static bool steps_along_rows(const Nest *nest, const Instr *element, Dependence on_lanes)
{
    enum { MOST_STEP_BYTES = 16 };
    const Dependence *dependence = nest->dependence;
    const Sum *index = nest->sums[without_clamps(dependence, arg(element, 0))->id];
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

Instr *copy_gather(Rewriter *rewriter, const Nest *nest, const Instr *old, Side lane_side)
{
    const Instr *element = arg(old, 0);
    if (element->op != OP_ELEMENT)
        return copy_instr(rewriter, old);
    const Dependence *dependence = nest->dependence;
    Dependence on_lanes = nest->sides.axes[lane_side] | on_history(0);
    bool has_lanes = dependence[old->id] & on_lanes;

    /* The lanes' terms are kept apart from the rest, which need not be tested for a run. So are a
     * row's: each row then has an address, and all use one offset from theirs. */
    Dependence mask = has_lanes ? on_lanes : nest->sides.axes[SIDE_ROWS];
    Instr *base = sum_terms(rewriter, dependence, element, mask, !has_lanes);
    Instr *offset = sum_terms(rewriter, dependence, element, mask, has_lanes);
    Builder *builder = &rewriter->builder;
    if (!has_lanes || !steps_along_rows(nest, element, on_lanes))
        return ir_build(builder, OP_GATHER_SUM, old->type, old->slot, old->part,
                        (Instr *[]){base, offset});
    Instr *index = ir_binary(builder, OP_ADD, offset, base);
    index = ir_build(builder, OP_ACROSS, IR_I32, old->slot, 0, &index);
    return ir_build(builder, OP_GATHER, old->type, old->slot, old->part, &index);
}
