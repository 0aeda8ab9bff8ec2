/* In `for (i = x; ...; i += n)` neighbours stay neighbours, which find_runs sees only once i is
 * x plus something uniform. */
#include "passes/counter.h"
#include "schedule/dependence.h"
#include "simd/simd.h"

typedef struct Sharer {
    Rewriter rewriter;
    const Variance *variance;
    const Dependence *dependence;
} Sharer;

static bool can_share(const Sharer *sharer, const Instr *carried)
{
    const Instr *stride = induction_stride(carried), *first = arg(carried, 0);
    return stride && sharer->variance[stride->id] != VARIANCE_LANES &&
           sharer->variance[first->id] == VARIANCE_LANES &&
           !(sharer->dependence[first->id] & (ON_GATHER | ON_ELEMENT));
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    if (old->op != OP_LOOP)
        return copy_instr(rewriter, old);
    Builder *builder = &rewriter->builder;
    InstrList carried = old->control->carried;
    Instr *loop = open_loop_copy(rewriter, old);
    Instr **own = NEW_ARRAY(builder->kernel->arena, Instr *, carried.count);
    for (int i = 0; i < carried.count; i++) {
        const Instr *value = carried.items[i];
        own[i] = copy_of(rewriter, value);
        if (!can_share((Sharer *)rewriter, value))
            continue;
        Instr *way = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
        ir_carry(way, ir_binary(builder, arg(value, 1)->op, way,
                                copy_of(rewriter, induction_stride(value))));
        rewriter->copies[value->id] =
            ir_binary(builder, OP_ADD, copied_arg(rewriter, value, 0), way);
    }
    rewrite_block(rewriter, &old->control->blocks[0]);
    for (int i = 0; i < carried.count; i++)
        rewriter->copies[carried.items[i]->id] = own[i];
    close_loop_copy(rewriter, old);
    return NULL;
}

Kernel *share_inductions(const Kernel *kernel)
{
    Sharer sharer = {.variance = find_variance(kernel), .dependence = find_dependence(kernel)};
    return rewrite_kernel(&sharer.rewriter, kernel, visit);
}
