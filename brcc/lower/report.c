/* printf and assert. The reporter appends their notes to its log; every other variant only
 * evaluates their arguments. A scout has such a log too, for the assertions that brcc makes. */
#include "lower/lowering.h"

enum { LAST, LOG };             /* the reporter's added parameters */
enum { NOTE, LINK, LOW, HIGH }; /* the lanes of the log */

void start_reporter(Lowering *lowering)
{
    Instr *zero = ir_integer(lowering->builder, IR_I32, 0);
    lowering->reporter.last = new_cell(lowering, zero);
    lowering->reporter.failed = new_cell(lowering, zero);
}

static void store_in_log(Lowering *lowering, Instr *place, int lane, Instr *value, Instr *condition)
{
    ir_build(lowering->builder, OP_SCATTER, IR_VOID, probe_parameter(lowering, LOG), lane,
             (Instr *[]){place, value, condition});
}

static void store_bits(Lowering *lowering, Instr *place, Instr *value, Instr *condition)
{
    Builder *builder = lowering->builder;
    Instr *bits = note_bits(builder, value);
    store_in_log(lowering, place, LOW, ir_convert(builder, OP_NARROW, IR_I32, bits), condition);
    if (value->type == IR_I64 || value->type == IR_F64) {
        bits = ir_binary(builder, OP_USHR, bits, ir_integer(builder, IR_I64, 32));
        store_in_log(lowering, place, HIGH, ir_convert(builder, OP_NARROW, IR_I32, bits),
                     condition);
    }
}

/* Places are drawn as they are needed. A count from an earlier run would not hold, since what an
 * element says may depend on the order of atomics. */
static void append(Lowering *lowering, Instr *note, Instr *value)
{
    Builder *builder = lowering->builder;
    int log = probe_parameter(lowering, LOG);
    Instr *head = ir_integer(builder, IR_I32, 0), *one = ir_integer(builder, IR_I32, 1);
    Instr *always = ir_bool(builder, true);
    Instr *drawn =
        ir_build(builder, OP_ATOMIC_ADD, IR_I32, log, LINK, (Instr *[]){head, one, always});
    Instr *place = ir_binary(builder, OP_ADD, drawn, one);
    Instr *has_room =
        ir_binary(builder, OP_ULT, place, ir_build(builder, OP_EXTENT, IR_I32, log, 0, NULL));
    store_in_log(lowering, ir_select(builder, has_room, place, head), NOTE, note, always);
    store_in_log(lowering, place, LINK, get_cell(lowering, lowering->reporter.last), has_room);
    if (value)
        store_bits(lowering, place, value, has_room);
    set_cell(lowering, lowering->reporter.last, place);
}

/* A scout has a test at every index, and says only which was the first to fail. */
void finish_reporter(Lowering *lowering)
{
    if (lowering->variant == VARIANT_SCOUT) {
        Branch branch = open_branch(lowering, has_failed_assertion(lowering));
        append(lowering, get_cell(lowering, lowering->reporter.failed), NULL);
        close_branch(lowering, &branch);
    }
    Instr *last = get_cell(lowering, lowering->reporter.last);
    ir_build(lowering->builder, OP_OUTPUT, IR_VOID, probe_parameter(lowering, LAST), 0, &last);
}

/* Returns whether this variant is the one that reports. */
static bool meet_report(Lowering *lowering, const Expr *call)
{
    if (lowering->kernel->origin->function->is_reduction)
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
            Note note = {call->token, format, type->scalar, NO_STREAM, false};
            append(lowering, add_note(lowering, note), values[i][lane]);
        }
    }
    Note end = {call->token, call->pieces[count].text, SCALAR_INT, NO_STREAM, false};
    if (*end.format)
        append(lowering, add_note(lowering, end), NULL);
    return new_value(lowering, &void_type);
}

static void fail_if(Lowering *lowering, Instr *condition, Note note)
{
    Branch branch = open_branch(lowering, condition);
    Instr *number = add_note(lowering, note);
    Cell failed = lowering->reporter.failed;
    if (lowering->variant == VARIANT_REPORTER)
        append(lowering, number, NULL);
    Instr *earlier = get_cell(lowering, failed);
    Instr *is_first =
        ir_binary(lowering->builder, OP_EQ, earlier, ir_number(lowering->builder, IR_I32, 0));
    set_cell(lowering, failed, ir_select(lowering->builder, is_first, number, earlier));
    close_branch(lowering, &branch);
    lowering->reporter.can_fail = true;
}

void scout_element(Lowering *lowering, const Expr *at, const Place *place)
{
    if (lowering->variant != VARIANT_SCOUT)
        return;
    int stream = place->root.stream;
    const char *message = arena_format(
        lowering->arena,
        "a float in the index of '%s' reaches 2^24, where floats skip whole numbers; compute the "
        "index in integers, from instance()",
        lowering->kernel->parameters.items[stream].name);
    fail_if(lowering, ir_build(lowering->builder, OP_SKIPS, IR_BOOL, stream, 0, &place->element),
            (Note){at->token, message, SCALAR_INT, stream, true});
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
    fail_if(lowering, ir_unary(builder, OP_NOT, holds),
            (Note){call->token, call->failure, SCALAR_INT, NO_STREAM, true});
    return new_value(lowering, &void_type);
}

Instr *has_failed_assertion(Lowering *lowering)
{
    if (!lowering->reporter.can_fail)
        return ir_bool(lowering->builder, false);
    return ir_unary(lowering->builder, OP_NOT, cell_is_zero(lowering, lowering->reporter.failed));
}
