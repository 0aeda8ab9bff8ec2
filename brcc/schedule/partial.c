#include "schedule/partial.h"

#include "ir/rewrite.h"
#include "schedule/whole.h"

typedef struct Inliner {
    Rewriter rewriter;
    const Kernel *kernel;
    LeafSource *source;
    void *context;
    Instr **outputs;
} Inliner;

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Inliner *inliner = (Inliner *)rewriter;
    Builder *builder = &rewriter->builder;
    if (old->op == OP_OUTPUT) {
        if (!inliner->outputs)
            inliner->outputs = NEW_ARRAY(builder->kernel->arena, Instr *,
                                         ir_layout(inliner->kernel, old->slot)->leaves);
        inliner->outputs[old->part] =
            as_stored(builder, copied_arg(rewriter, old, 0), ir_leaf(inliner->kernel, old).scalar);
        return NULL;
    }
    Instr *given = old->args.count ? NULL : inliner->source(inliner->context, builder, old);
    return given ? given : copy_instr(rewriter, old);
}

static Inliner run_inliner(Builder *builder, const Kernel *kernel, LeafSource *source,
                           void *context)
{
    Instr **copies = NEW_ARRAY(builder->kernel->arena, Instr *, kernel->instrs.count);
    Inliner inliner = {{*builder, visit, copies}, kernel, source, context, NULL};
    rewrite_block(&inliner.rewriter, kernel->body);
    *builder = inliner.rewriter.builder;
    return inliner;
}

Instr **inline_kernel(Builder *builder, const Kernel *kernel, LeafSource *source, void *context)
{
    return run_inliner(builder, kernel, source, context).outputs;
}

Partial new_partial(const Order *order)
{
    return NEW_ARRAY(order->kernel->arena, Instr *, partial_size(order));
}

Partial lone_partial(const Order *order, Instr *const *leaves, Instr *place)
{
    Partial partial = new_partial(order);
    for (int i = 0; i < partial_size(order); i++)
        partial[i] = i < order->layout->leaves ? leaves[i] : place;
    return partial;
}

typedef struct Operands {
    const Order *order;
    Partial earlier, later;
} Operands;

static Partial operand_of(const Operands *operands, const Instr *input)
{
    return input->slot == operands->order->earlier ? operands->earlier : operands->later;
}

static Instr *read_operand(void *operands, Builder *builder, const Instr *leaf)
{
    (void)builder;
    return leaf->op == OP_INPUT ? operand_of(operands, leaf)[leaf->part] : NULL;
}

/* Makes a choice once more, between the operands' values at `index`. */
static Instr *choose_again(Builder *builder, const Rewriter *copied, const Operands *operands,
                           const Instr *choice, int index)
{
    if (choice->op == OP_INPUT)
        return operand_of(operands, choice)[index];
    Instr *if_true = choose_again(builder, copied, operands, arg(choice, 1), index);
    Instr *if_false = choose_again(builder, copied, operands, arg(choice, 2), index);
    return ir_select(builder, copied_arg(copied, choice, 0), if_true, if_false);
}

Partial combine_in_order(Builder *builder, const Order *order, Partial earlier, Partial later)
{
    Operands operands = {order, earlier, later};
    Inliner inliner = run_inliner(builder, order->kernel, read_operand, &operands);
    Partial total = lone_partial(order, inliner.outputs, NULL);
    int index = order->layout->leaves;
    FOR_EACH (choice, order->choices) {
        total[index] = choose_again(builder, &inliner.rewriter, &operands, *choice, index);
        index++;
    }
    return total;
}

Partial combine_freely(Builder *builder, const Order *order, Partial a, Partial b)
{
    Partial total = combine_in_order(builder, order, a, b);
    if (order->choices.count == 0)
        return total;
    Partial reversed = combine_in_order(builder, order, b, a);
    int leaves = order->layout->leaves;
    for (int i = 0; i < partial_size(order); i++) {
        int choice = i < leaves ? order->choice_of[i] : i - leaves;
        if (choice == NO_CHOICE)
            continue;
        Instr *b_is_earlier = ir_binary(builder, OP_SLT, b[leaves + choice], a[leaves + choice]);
        total[i] = ir_select(builder, b_is_earlier, reversed[i], total[i]);
    }
    return total;
}

Partial select_partial(Builder *builder, const Order *order, Instr *condition, Partial if_true,
                       Partial if_false)
{
    Partial chosen = new_partial(order);
    for (int i = 0; i < partial_size(order); i++)
        chosen[i] = ir_select(builder, condition, if_true[i], if_false[i]);
    return chosen;
}

StateLoop open_state_loop(Builder *builder, Instr **state, int count)
{
    Instr *loop = ir_open_loop(builder);
    for (int i = 0; i < count; i++) {
        ir_add_result(builder, loop, state[i]->type);
        state[i] = ir_add_carried(builder, loop, state[i]);
    }
    return (StateLoop){loop, state, count};
}

void repeat_while(Builder *builder, const StateLoop *loop, Instr *condition)
{
    ir_break(builder, loop->loop, ir_unary(builder, OP_NOT, condition), loop->state);
}

void close_state_loop(Builder *builder, const StateLoop *loop)
{
    for (int i = 0; i < loop->count; i++)
        ir_carry(loop->loop->control->carried.items[i], loop->state[i]);
    memcpy(loop->state, ir_close_loop(builder, loop->loop), (size_t)loop->count * sizeof(Instr *));
}
