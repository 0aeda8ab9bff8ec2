/* An index that counts on through inner loops, as in `weights[next++]`, looks to the outer loop as
 * if it needed every earlier trip. Once the inner loops' results are spelt as products, it is an
 * induction there too. */
#include "passes/counter.h"
#include "passes/passes.h"
#include "tiles/tiles.h"

typedef struct Closer {
    Rewriter rewriter;
    bool has_closed;
} Closer;

/* Modulo 2^32; NULL if it takes a division or more. */
static Instr *count_trips(Rewriter *rewriter, const Instr *loop)
{
    Builder *builder = &rewriter->builder;
    Counter counter = find_counter(loop);
    if (fixed_trips(loop))
        return ir_integer(builder, IR_I32, fixed_trips(loop));
    if (counter.step != 1 || counter.value->type != IR_I32 || loop->control->breaks.count != 1)
        return NULL;
    Instr *first = copied_arg(rewriter, counter.value, 0),
          *bound = copy_of(rewriter, counter.bound);
    Instr *trips = ir_binary(builder, OP_ADD, ir_binary(builder, OP_SUB, bound, first),
                             ir_integer(builder, IR_I32, counter.includes_bound));
    return ir_select(builder, ir_binary(builder, counter.test->op, first, bound), trips,
                     ir_integer(builder, IR_I32, 0));
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    Instr *copy = copy_instr(rewriter, old);
    Instr *trips = old->op == OP_LOOP ? count_trips(rewriter, old) : NULL;
    for (int i = 0; trips && i < old->control->phis.count; i++) {
        const Instr *phi = old->control->phis.items[i], *value = arg(phi, 0);
        if (value->op != OP_CARRIED || value->owner != old || !induction_stride(value))
            continue;
        Instr *distance =
            ir_binary(builder, OP_MUL, trips, copy_of(rewriter, induction_stride(value)));
        rewriter->copies[phi->id] =
            ir_binary(builder, arg(value, 1)->op, copied_arg(rewriter, value, 0), distance);
        ((Closer *)rewriter)->has_closed = true;
    }
    return copy;
}

const Kernel *close_inductions(const Kernel *kernel)
{
    for (Closer closer = {.has_closed = true}; closer.has_closed;) {
        closer.has_closed = false;
        kernel = hoist(rewrite_kernel(&closer.rewriter, kernel, visit));
    }
    return kernel;
}
