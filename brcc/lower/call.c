/* Calls of sub-kernels, which are mostly inlined. Each gets a frame, as the kernel itself does. */
#include "lower/lowering.h"

Frame new_frame(Lowering *lowering, const Function *function)
{
    spend(lowering, function->variable_count);
    return (Frame){
        .function = function,
        .homes = NEW_ARRAY(lowering->arena, Home, function->variable_count),
        .result = home_for_result(lowering, function->result),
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

bool is_copied_out(const Variable *parameter)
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

/* Whether no parameter can change what another was given, so that none needs a copy of its own. */
static bool keeps_arguments_apart(const Lowering *lowering, const Function *callee,
                                  const Variable *parameter)
{
    FOR_EACH (other, callee->parameters)
        if (*other != parameter && is_copied_out(*other) &&
            (is_copied_out(parameter) || stays_in_memory(lowering, (*other)->type)))
            return false;
    return true;
}

static Home pass_large(Lowering *lowering, const Function *callee, const Variable *parameter,
                       const Place *place)
{
    bool is_own =
        place->root.storage == STORAGE_ARRAYS ||
        (place->is_in_range && lowering->kernel->parameters.items[place->root.stream].is_in_place);
    if (is_own && stays_in_memory(lowering, place->type) &&
        (is_copied_out(parameter) || !parameter->is_assigned) &&
        keeps_arguments_apart(lowering, callee, parameter))
        return home_for_alias(lowering, place);
    Variable array = {.type = place->type, .has_computed_index = true};
    return home_for_copy(lowering, place->type->kind == TYPE_ARRAY ? &array : parameter, place);
}

/* Sets `place` to where the argument is, if it is copied out. */
static Home pass_argument(Lowering *lowering, const Expr *call, int index, Place *place)
{
    const Variable *parameter = call->callee->parameters.items[index];
    const Expr *argument = operand(call, index);
    const Type *type = argument->type;
    if (type->kind != TYPE_ARRAY &&
        (variable_is_indexed(parameter) || parameter->kind == PARAMETER_VOUT))
        return lowering->frame->homes[argument->variable->index];
    Home home;
    if (type->kind == TYPE_ARRAY || type->leaves > MAX_SELECTED_LEAVES) {
        *place = lower_place(lowering, argument);
        home = pass_large(lowering, call->callee, parameter, place);
    } else {
        if (is_copied_out(parameter))
            *place = lower_place(lowering, argument);
        Value value =
            is_copied_out(parameter) ? read_place(lowering, place) : lower_expr(lowering, argument);
        trace_computed(lowering, call->token, value, type->leaves);
        home = home_for_variable(lowering, parameter,
                                 convert_value(lowering, value, type, parameter->type));
    }
    home.stream = origin(lowering, argument);
    return home;
}

static void copy_out(Lowering *lowering, const Place *target, const Home *home)
{
    Place source = whole_place(home);
    if (home->type != target->type)
        write_place(lowering, target,
                    convert_value(lowering, read_home(lowering, home), home->type, target->type));
    else if (home->storage != STORAGE_ALIAS)
        copy_place(lowering, target, &source);
}

/* Arguments are copied in, and outputs are copied back when the callee is done. */
Place lower_call(Lowering *lowering, const Expr *call)
{
    const Function *callee = call->callee;
    Frame frame = new_frame(lowering, callee);
    Place *targets = NEW_ARRAY(lowering->arena, Place, call->operands.count);
    for (int i = 0; i < call->operands.count; i++)
        frame.homes[i] = pass_argument(lowering, call, i, &targets[i]);
    if (!call_function(lowering, &frame))
        run_frame(lowering, &frame);
    for (int i = 0; i < call->operands.count; i++)
        if (is_copied_out(callee->parameters.items[i]))
            copy_out(lowering, &targets[i], &frame.homes[i]);
    return whole_place(&frame.result);
}
