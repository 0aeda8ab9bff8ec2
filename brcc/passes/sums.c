/* Lets the CPU fuse a light map and a sum into one loop. They meet only at run time, so brcc marks
 * the sum, and gives the map a form that adds its result to what its output holds. */
#include "passes/passes.h"

/* In a heavier map, a second loop for the sum hardly shows. */
enum { MAX_COST = 8 };

static bool is_input_leaf(const Instr *value, int part)
{
    return value->op == OP_INPUT && value->part == part;
}

static bool holds_words(const Layout *layout)
{
    return !layout->letters && scalar_size(layout->leaf[0].scalar) >= 4;
}

bool reduction_adds(const Kernel *kernel)
{
    FOR_EACH_INSTR (output, kernel->body) {
        if (output->op != OP_OUTPUT)
            continue;
        const Instr *sum = arg(output, 0);
        if (!holds_words(ir_layout(kernel, output->slot)) || sum->op != OP_ADD ||
            !is_input_leaf(arg(sum, 0), output->part) ||
            !is_input_leaf(arg(sum, 1), output->part) || arg(sum, 0) == arg(sum, 1))
            return false;
    }
    return true;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    if (old->op != OP_OUTPUT)
        return copy_instr(rewriter, old);
    if (old->part > 0)
        return NULL;
    Builder *builder = &rewriter->builder;
    Instr *totals[MAX_WIDTH];
    int count = 0;
    for (const Instr *leaf = old; leaf; leaf = leaf->next) {
        Instr *value = copied_arg(rewriter, leaf, 0);
        Instr *total = ir_build(builder, OP_INPUT, value->type, leaf->slot, leaf->part, NULL);
        totals[count++] = ir_binary(builder, OP_ADD, total, value);
    }
    for (int part = 0; part < count; part++)
        ir_build(builder, OP_OUTPUT, IR_VOID, old->slot, part, &totals[part]);
    return NULL;
}

Kernel *make_adder(const Kernel *kernel)
{
    const Instr *last = kernel->body->last;
    if (ir_combines(kernel) || !last || last->op != OP_OUTPUT ||
        !holds_words(ir_layout(kernel, last->slot)) ||
        kernel->body->cost > MAX_COST * (last->part + 1) ||
        ir_used_slots(kernel, OP_INPUT, kernel->parameters.count)[last->slot] ||
        ir_uses(kernel, OP_POSITION))
        return NULL;
    FOR_EACH (instr, kernel->instrs)
        if (has_trait(*instr, ORDERED) &&
            ((*instr)->op != OP_OUTPUT || (*instr)->slot != last->slot))
            return NULL;
    Rewriter rewriter;
    return rewrite_kernel(&rewriter, kernel, visit);
}
