/* Turns the indices of each dimension into one. It comes last, since only until then can a pass
 * tell the dimensions apart. */
#include "passes/passes.h"

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    if (old->op != OP_ELEMENT)
        return copy_instr(rewriter, old);
    Builder *builder = &rewriter->builder;
    Instr *row = ir_integer(builder, IR_I32, 0);
    for (int dimension = MAX_RANK; --dimension > 0;) {
        Instr *pitch = ir_build(builder, OP_PITCH, IR_I32, old->slot, dimension, NULL);
        row = ir_binary(builder, OP_ADD, row,
                        ir_binary(builder, OP_MUL, copied_arg(rewriter, old, dimension), pitch));
    }
    return ir_binary(builder, OP_ADD, row, copied_arg(rewriter, old, 0));
}

const Kernel *flatten_indices(const Kernel *kernel)
{
    Rewriter rewriter;
    return ir_uses(kernel, OP_ELEMENT) ? hoist(rewrite_kernel(&rewriter, kernel, visit)) : kernel;
}
