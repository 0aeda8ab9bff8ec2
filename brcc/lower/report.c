/* printf and assert. The reporter appends their notes to its log; every other variant only
 * evaluates their arguments. */
#include "lower/lowering.h"

enum { PLACE, LOG }; /* the reporter's added parameters */

void start_reporter(Lowering *lowering)
{
    Builder *builder = lowering->builder;
    Instr *start = ir_build(builder, OP_INPUT, IR_I32, probe_parameter(lowering, PLACE), 0, NULL);
    lowering->reporter.place = new_cell(lowering, start);
    lowering->reporter.failed = new_cell(lowering, ir_integer(builder, IR_I32, 0));
}

void finish_reporter(Lowering *lowering)
{
    Instr *end = get_cell(lowering, lowering->reporter.place);
    ir_build(lowering->builder, OP_OUTPUT, IR_VOID, probe_parameter(lowering, PLACE), 0, &end);
}

static void append(Lowering *lowering, Note note, Instr *value)
{
    Builder *builder = lowering->builder;
    int log = probe_parameter(lowering, LOG);
    Instr *place = get_cell(lowering, lowering->reporter.place);
    Instr *has_room =
        ir_binary(builder, OP_ULT, place, ir_build(builder, OP_EXTENT, IR_I32, log, 0, NULL));
    Instr *entry[] = {add_note(lowering, note), value};
    for (int leaf = 0; leaf < 2; leaf++)
        ir_build(builder, OP_SCATTER, IR_VOID, log, leaf,
                 (Instr *[]){place, note_bits(builder, entry[leaf]), has_room});
    set_cell(lowering, lowering->reporter.place,
             ir_binary(builder, OP_ADD, place, ir_integer(builder, IR_I32, 1)));
}

/* Returns whether this variant is the one that reports. */
static bool meet_report(Lowering *lowering, const Expr *call)
{
    if (lowering->kernel->function->is_reduction)
        FAIL_AT(lowering, call->token,
                "a reduction combines partial results in no fixed way, so it cannot call '%s'",
                call->token->text);
    lowering->kernel->has_reports = true;
    return lowering->variant == VARIANT_REPORTER;
}

/* There is a note for each lane of each number, and one for the text after the last. */
Value lower_printf(Lowering *lowering, const Expr *call)
{
    int count = call->operands.count;
    Value *values = NEW_ARRAY(lowering->arena, Value, count);
    for (int i = 0; i < count; i++)
        values[i] = lower_expr(lowering, operand(call, i));
    if (!meet_report(lowering, call))
        return new_value(lowering, &void_type);

    for (int i = 0; i < count; i++) {
        const Type *type = operand(call, i)->type;
        for (int lane = 0; lane < type->width; lane++) {
            const char *format =
                arena_format(lowering->arena, "%s%s", lane ? ", " : call->pieces[i].text,
                             call->pieces[i].number);
            append(lowering, (Note){call->token, format, type->scalar, NO_STREAM, false},
                   values[i][lane]);
        }
    }
    if (*call->pieces[count].text)
        append(lowering,
               (Note){call->token, call->pieces[count].text, SCALAR_INT, NO_STREAM, false}, NULL);
    return new_value(lowering, &void_type);
}

Value lower_assert(Lowering *lowering, const Expr *call)
{
    Builder *builder = lowering->builder;
    Value lanes = lower_expr(lowering, operand(call, 0));
    if (!meet_report(lowering, call))
        return new_value(lowering, &void_type);

    Instr *holds = lanes[0];
    for (int lane = 1; lane < operand(call, 0)->type->width; lane++)
        holds = ir_binary(builder, OP_AND, holds, lanes[lane]);
    Branch branch = open_branch(lowering, ir_unary(builder, OP_NOT, holds));
    append(lowering, (Note){call->token, call->failure, SCALAR_INT, NO_STREAM, true}, NULL);
    set_cell(lowering, lowering->reporter.failed, ir_integer(builder, IR_I32, 1));
    close_branch(lowering, &branch);
    lowering->reporter.can_fail = true;
    return new_value(lowering, &void_type);
}

Instr *has_failed_assertion(Lowering *lowering)
{
    if (!lowering->reporter.can_fail)
        return ir_bool(lowering->builder, false);
    return ir_unary(lowering->builder, OP_NOT, cell_is_zero(lowering, lowering->reporter.failed));
}
