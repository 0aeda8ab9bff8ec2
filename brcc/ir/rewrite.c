#include "ir/rewrite.h"

void merge_phis(Rewriter *rewriter, const Instr *old, Instr *branch)
{
    FOR_EACH (phi, old->control->phis)
        rewriter->copies[(*phi)->id] =
            ir_merge(&rewriter->builder, branch, copied_arg(rewriter, *phi, 0),
                     copied_arg(rewriter, *phi, 1));
}

void copy_both_arms(Rewriter *rewriter, const Instr *old)
{
    rewrite_block(rewriter, &old->control->blocks[0]);
    rewrite_block(rewriter, &old->control->blocks[1]);
    FOR_EACH (phi, old->control->phis)
        rewriter->copies[(*phi)->id] =
            ir_select(&rewriter->builder, copied_arg(rewriter, old, 0),
                      copied_arg(rewriter, *phi, 0), copied_arg(rewriter, *phi, 1));
}

static void copy_if(Rewriter *rewriter, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    Instr *branch = ir_open_if(builder, copied_arg(rewriter, old, 0));
    rewrite_block(rewriter, &old->control->blocks[0]);
    ir_else(builder, branch);
    rewrite_block(rewriter, &old->control->blocks[1]);
    ir_close_if(builder, branch);
    merge_phis(rewriter, old, branch);
}

static bool never_changes(const Instr *carried)
{
    return arg(carried, 1) == carried || arg(carried, 1) == arg(carried, 0);
}

Instr *open_loop_copy(Rewriter *rewriter, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    Instr *loop = rewriter->copies[old->id] = ir_open_loop(builder);
    loop->slot = old->slot;
    loop->part = old->part;
    FOR_EACH (carried, old->control->carried) {
        Instr *initial = copied_arg(rewriter, *carried, 0);
        rewriter->copies[(*carried)->id] =
            never_changes(*carried) ? initial : ir_add_carried(builder, loop, initial);
    }
    FOR_EACH (phi, old->control->phis)
        ir_add_result(builder, loop, (*phi)->type);
    return loop;
}

Instr **copy_exit_values(Rewriter *rewriter, const Instr *old_break)
{
    InstrList phis = old_break->owner->control->phis;
    Instr **values = NEW_ARRAY(rewriter->builder.kernel->arena, Instr *, phis.count);
    for (int i = 0; i < phis.count; i++)
        values[i] = copied_arg(rewriter, phis.items[i], old_break->part);
    return values;
}

Instr **close_loop_copy(Rewriter *rewriter, const Instr *old)
{
    const Control *control = old->control;
    FOR_EACH (carried, control->carried)
        if (!never_changes(*carried))
            ir_carry(copy_of(rewriter, *carried), copied_arg(rewriter, *carried, 1));
    Instr **results = ir_close_loop(&rewriter->builder, copy_of(rewriter, old));
    for (int i = 0; i < control->phis.count; i++)
        rewriter->copies[control->phis.items[i]->id] = results[i];
    return results;
}

/* An operand that the function does not use becomes a constant, so that its computation can go. */
Instr **copy_arguments(Rewriter *rewriter, const Instr *old_call)
{
    Instr **values = NEW_ARRAY(rewriter->builder.kernel->arena, Instr *, old_call->args.count);
    for (int i = 1; i < old_call->args.count; i++)
        values[i - 1] = ir_argument_for(old_call, i)
                            ? copied_arg(rewriter, old_call, i)
                            : ir_number(&rewriter->builder, arg(old_call, i)->type, 0);
    return values;
}

static Instr *copy_function(Rewriter *rewriter, const Instr *old)
{
    Instr *function = ir_open_function(&rewriter->builder, old->part);
    rewrite_block(rewriter, &old->control->blocks[0]);
    ir_close_function(&rewriter->builder, function);
    return function;
}

Instr *copy_instr(Rewriter *rewriter, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    switch (old->op) {
    case OP_CONST:
        return ir_constant(builder, old);
    case OP_IF:
        copy_if(rewriter, old);
        return NULL;
    case OP_LOOP:
        open_loop_copy(rewriter, old);
        rewrite_block(rewriter, &old->control->blocks[0]);
        close_loop_copy(rewriter, old);
        return NULL;
    case OP_FUNCTION:
        return copy_function(rewriter, old);
    case OP_CALL:
        return ir_call(builder, copied_arg(rewriter, old, 0), copy_arguments(rewriter, old));
    case OP_BREAK:
        ir_break(builder, copy_of(rewriter, old->owner), copied_arg(rewriter, old, 0),
                 copy_exit_values(rewriter, old));
        return NULL;
    default: {
        Instr *args[MAX_OPERANDS] = {0};
        for (int i = 0; i < old->args.count; i++)
            args[i] = copied_arg(rewriter, old, i);
        return ir_build(builder, old->op, old->type, old->slot, old->part, args);
    }
    }
}

void rewrite_between(Rewriter *rewriter, const Instr *first, const Instr *end)
{
    for (const Instr *instr = first; instr != end; instr = instr->next) {
        rewriter->builder.source = instr->source;
        if (!copy_of(rewriter, instr)) /* a visitor may have dealt with several at once */
            rewriter->copies[instr->id] = rewriter->visit(rewriter, instr);
    }
}

void rewrite_block(Rewriter *rewriter, const Block *old)
{
    rewrite_between(rewriter, old->first, NULL);
}

bool can_copy_early(const Rewriter *rewriter, const Instr *old)
{
    FOR_EACH (item, old->args)
        if (!copy_of(rewriter, *item))
            return false;
    return !copy_of(rewriter, old) && !has_trait(old, ORDERED);
}

void forget_copies(Rewriter *rewriter, const Block *block)
{
    FOR_EACH_INSTR (old, block) {
        rewriter->copies[old->id] = NULL;
        for (int i = 0; old->control && i < 2; i++)
            forget_copies(rewriter, &old->control->blocks[i]);
    }
}

Instr *copy_with_operands(Rewriter *rewriter, const Instr *old)
{
    if (copy_of(rewriter, old))
        return copy_of(rewriter, old);
    FOR_EACH (operand, old->args)
        copy_with_operands(rewriter, *operand);
    return rewriter->copies[old->id] = rewriter->visit(rewriter, old);
}

void rewrite_trip(Rewriter *rewriter, const Instr *loop)
{
    const Instr *exit = loop->control->breaks.items[0];
    rewrite_between(rewriter, loop->control->blocks[0].first, exit);
    rewrite_between(rewriter, exit->next, NULL);
}

Kernel *rewrite_kernel(Rewriter *rewriter, const Kernel *old, Visitor *visit)
{
    Kernel *kernel = arena_copy(old->arena, old, sizeof *old);
    *rewriter =
        (Rewriter){ir_start(kernel), visit, NEW_ARRAY(old->arena, Instr *, old->instrs.count)};
    rewrite_block(rewriter, old->body);
    remove_dead_code(kernel);
    return kernel;
}

Kernel *simplify(const Kernel *kernel)
{
    /* Each round frees the unchanged variables of one more level of loops. */
    enum { MAX_ROUNDS = 4 };
    for (int round = 1;; round++) {
        Rewriter rewriter;
        Kernel *simpler = rewrite_kernel(&rewriter, kernel, copy_instr);
        if (simpler->instrs.count == kernel->instrs.count || round == MAX_ROUNDS)
            return simpler;
        kernel = simpler;
    }
}
