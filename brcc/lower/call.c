/* Calls of sub-kernels, which are inlined. Each gets a frame, as the kernel itself does. */
#include "lower/lowering.h"

Frame new_frame(Lowering *lowering, const Function *function)
{
    spend(lowering, function->variable_count);
    return (Frame){
        .function = function,
        .homes = NEW_ARRAY(lowering->arena, Home, function->variable_count),
        .result = home_for_slots(lowering, function->result, NULL),
        .returned = new_slot(lowering, ir_bool(lowering->builder, false)),
        .broke = NO_SLOT,
        .continued = NO_SLOT,
    };
}

void run_frame(Lowering *lowering, Frame *frame)
{
    Frame *caller = lowering->frame;
    const Token *source = lowering->builder->source;
    lowering->frame = frame;
    WatchScope scope = open_watch_scope(lowering);
    FOR_EACH (parameter, frame->function->parameters)
        watch_variable(lowering, *parameter, &frame->homes[(*parameter)->index]);
    lower_statement(lowering, frame->function->body);
    lowering->frame = caller;
    lowering->builder->source = source;
    close_watch_scope(lowering, scope, source);
}

static bool is_copied_out(const Variable *parameter)
{
    return parameter->kind == PARAMETER_OUTPUT || parameter->kind == PARAMETER_REDUCE;
}

/* The stream whose position travels with an argument. */
static int origin(const Lowering *lowering, const Expr *argument)
{
    while (argument->kind == EXPR_CONVERT || argument->kind == EXPR_MEMBER ||
           argument->kind == EXPR_SWIZZLE)
        argument = operand(argument, 0);
    if (argument->kind != EXPR_NAME || !variable_is_parameter(argument->variable))
        return NO_STREAM;
    return lowering->frame->homes[argument->variable->index].stream;
}

/* Arguments are copied in, and outputs are copied back when the callee is done. */
Value lower_call(Lowering *lowering, const Expr *call)
{
    const Function *callee = call->callee;
    Frame frame = new_frame(lowering, callee);
    Place *targets = NEW_ARRAY(lowering->arena, Place, call->operands.count);
    for (int i = 0; i < call->operands.count; i++) {
        const Variable *parameter = callee->parameters.items[i];
        const Expr *argument = operand(call, i);
        if (argument->type->kind == TYPE_ARRAY) {
            Variable copy = {.type = argument->type, .has_computed_index = true};
            frame.homes[i] = home_for_variable(lowering, &copy, lower_expr(lowering, argument));
            continue;
        }
        if (variable_is_indexed(parameter) || parameter->kind == PARAMETER_VOUT) {
            frame.homes[i] = lowering->frame->homes[argument->variable->index];
            continue;
        }
        if (is_copied_out(parameter))
            targets[i] = lower_place(lowering, argument);
        Value value = is_copied_out(parameter) ? read_place(lowering, &targets[i])
                                               : lower_expr(lowering, argument);
        trace_computed(lowering, call->token, value, argument->type->leaves);
        frame.homes[i] = home_for_variable(
            lowering, parameter, convert_value(lowering, value, argument->type, parameter->type));
        frame.homes[i].stream = origin(lowering, argument);
    }
    run_frame(lowering, &frame);
    for (int i = 0; i < call->operands.count; i++) {
        const Home *home = &frame.homes[i];
        if (is_copied_out(callee->parameters.items[i]))
            write_place(
                lowering, &targets[i],
                convert_value(lowering, read_home(lowering, home), home->type, targets[i].type));
    }
    return read_home(lowering, &frame.result);
}
