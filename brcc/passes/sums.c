/* Marks the reductions that the CPU scans in registers. */
#include "passes/passes.h"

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
