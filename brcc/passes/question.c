#include "passes/question.h"

static bool is_known(const Rewriter *question, const Instr *old)
{
    FOR_EACH (operand, old->args)
        if (!copy_of(question, *operand))
            return false;
    return ir_is_exact_on_host(old);
}

void add_answer(Kernel *question)
{
    question->parameters = with_own_parameters(question).parameters;
    LIST_ADD(
        question->arena, question->parameters,
        (Parameter){.name = "answer", .role = ROLE_OUTPUT, .layout = scalar_layout(SCALAR_UINT)});
}

Rewriter start_question(const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Kernel *asked = arena_copy(arena, kernel, sizeof *kernel);
    add_answer(asked);
    Rewriter question = {ir_start(asked), copy_instr,
                         NEW_ARRAY(arena, Instr *, kernel->instrs.count)};
    FOR_EACH (old, kernel->instrs)
        if (is_known(&question, *old))
            question.copies[(*old)->id] = copy_instr(&question, *old);
    return question;
}

Kernel *finish_question(Rewriter *question, Instr *answer)
{
    Builder *builder = &question->builder;
    if (ir_is_integer(answer, 0))
        return NULL;
    answer =
        ir_select(builder, answer, ir_integer(builder, IR_I32, 1), ir_integer(builder, IR_I32, 0));
    ir_build(builder, OP_OUTPUT, IR_VOID, builder->kernel->parameters.count - 1, 0, &answer);
    remove_dead_code(builder->kernel);
    return builder->kernel;
}

Instr *known_number(Rewriter *question, const Instr *old)
{
    Instr *value = old->type == IR_BOOL ? NULL : copy_of(question, old);
    if (!value || value->type == IR_F64)
        return value;
    return ir_convert(&question->builder, value->type == IR_F32 ? OP_FTOF : OP_STOF, IR_F64, value);
}

Instr *position_count(Rewriter *question, int dimension)
{
    Instr *last = ir_build(&question->builder, OP_POSITION, IR_I32, 0, dimension, NULL);
    return ASK2(ADD, ir_convert(&question->builder, OP_STOF, IR_F64, last), number(question, 1));
}
