#include "schedule/decide.h"

typedef struct Decider {
    Rewriter rewriter;
    Bounds bounds;
    int untested_loops; /* whose counters may be past their bounds here */
} Decider;

static bool is_at_most(const Decider *decider, const Instr *a, const Instr *b)
{
    const Instr *high = interval_of(&decider->bounds, a).high;
    const Instr *low = interval_of(&decider->bounds, b).low;
    return high->op == OP_CONST && low->op == OP_CONST &&
           ir_signed_value(high) <= ir_signed_value(low);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Decider *decider = (Decider *)rewriter;
    if (old->op == OP_LOOP) {
        int outside = decider->untested_loops++;
        copy_instr(rewriter, old);
        decider->untested_loops = outside;
        return NULL;
    }
    decider->untested_loops -= old->op == OP_BREAK && old->part == 0;
    if (old->type == IR_BOOL && has_trait(old, COMPARES)) {
        Interval truth = interval_of(&decider->bounds, old);
        if (ir_is_integer(truth.low, 1) || ir_is_integer(truth.high, 0))
            return ir_bool(&rewriter->builder, ir_is_integer(truth.low, 1));
    }
    if (old->type == IR_I32 && (old->op == OP_SMIN || old->op == OP_SMAX) &&
        !decider->untested_loops)
        for (int lesser = 0; lesser < 2; lesser++)
            if (is_at_most(decider, arg(old, lesser), arg(old, !lesser)))
                return copied_arg(rewriter, old, old->op == OP_SMIN ? lesser : !lesser);
    return copy_instr(rewriter, old);
}

const Kernel *decide_within(Builder *builder, const Kernel *kernel, const Box *box)
{
    Decider decider = {.bounds = find_bounds(builder, kernel, box)};
    return rewrite_kernel(&decider.rewriter, kernel, visit);
}
