/* Whole kernels, the calls that are inlined into them, and the limits on both. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

enum {
    MAX_STEPS = 2000000,
    MAX_INSTRUCTIONS = 200000,
    MAX_DEPTH = 5000,
};

bool spend(Lowering *lowering, int steps)
{
    if (has_given_up(lowering->diagnostics)) {
        lowering->has_failed = true;
        return false;
    }
    lowering->steps += steps;
    bool is_too_large =
        lowering->steps > MAX_STEPS || lowering->kernel->instrs.count > MAX_INSTRUCTIONS;
    if (!is_too_large && lowering->depth <= MAX_DEPTH)
        return true;
    const Token *name = lowering->kernel->function->name;
    if (!lowering->has_failed)
        FAIL_AT(lowering, name, "with its calls inlined, '%s' is %s", name->text,
                is_too_large ? "too large" : "nested too deeply");
    give_up(lowering->diagnostics);
    return false;
}

static Frame new_frame(Lowering *lowering, const Function *function)
{
    spend(lowering, function->variable_count);
    return (Frame){
        .function = function,
        .bindings = NEW_ARRAY(lowering->arena, Binding, function->variable_count),
        .result = bind_slots(lowering, function->result, NULL),
        .returned = new_slot(lowering, ir_bool(lowering->builder, false)),
        .broke = NO_SLOT,
        .continued = NO_SLOT,
    };
}

static void run_frame(Lowering *lowering, Frame *frame)
{
    Frame *caller = lowering->frame;
    const Token *source = lowering->builder->source;
    lowering->frame = frame;
    WatchScope scope = open_watch_scope(lowering);
    FOR_EACH (parameter, frame->function->parameters)
        watch_variable(lowering, *parameter, &frame->bindings[(*parameter)->index]);
    lower_statement(lowering, frame->function->body);
    lowering->frame = caller;
    lowering->builder->source = source;
    close_watch_scope(lowering, scope, source);
}

static Value read_binding(Lowering *lowering, const Binding *binding)
{
    Place place = whole_place(binding);
    return read_place(lowering, &place);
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
    return lowering->frame->bindings[argument->variable->index].stream;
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
            Variable copy = {.type = argument->type, .is_const = true, .has_computed_index = true};
            frame.bindings[i] = bind_variable(lowering, &copy, lower_expr(lowering, argument));
            continue;
        }
        if (variable_is_indexed(parameter) || parameter->kind == PARAMETER_VOUT) {
            frame.bindings[i] = lowering->frame->bindings[argument->variable->index];
            continue;
        }
        if (is_copied_out(parameter))
            targets[i] = lower_place(lowering, argument);
        Value value = is_copied_out(parameter) ? read_place(lowering, &targets[i])
                                               : lower_expr(lowering, argument);
        trace_computed(lowering, call->token, value, argument->type->leaves);
        frame.bindings[i] = bind_variable(
            lowering, parameter, convert_value(lowering, value, argument->type, parameter->type));
        frame.bindings[i].stream = origin(lowering, argument);
    }
    run_frame(lowering, &frame);
    for (int i = 0; i < call->operands.count; i++) {
        const Binding *binding = &frame.bindings[i];
        if (is_copied_out(callee->parameters.items[i]))
            write_place(lowering, &targets[i],
                        convert_value(lowering, read_binding(lowering, binding), binding->type,
                                      targets[i].type));
    }
    return read_binding(lowering, &frame.result);
}

static int push_count_slot(const Binding *vout)
{
    return vout->first_slot + vout->slot_count - 1;
}

/* The pusher's added inputs come in the order of the vouts. */
static Instr *first_push_position(Lowering *lowering, int vout)
{
    VariableList declared = lowering->kernel->function->parameters;
    int slot = declared.count;
    for (int i = 0; i < vout; i++)
        slot += declared.items[i]->kind == PARAMETER_VOUT;
    return ir_build(lowering->builder, OP_INPUT, IR_I32, slot, 0, NULL);
}

Value lower_push(Lowering *lowering, const Expr *push)
{
    Builder *builder = lowering->builder;
    const Binding *vout = &lowering->frame->bindings[push->variable->index];
    Instr *count = get_slot(lowering, push_count_slot(vout));
    int bound = lowering->kernel->function->parameters.items[vout->stream]->max_pushes;
    /* Without a bound the count sticks at its highest, which no stream can hold. */
    Instr *has_room =
        ir_binary(builder, OP_NE, count, ir_integer(builder, IR_I32, bound ? bound : -1));
    if (lowering->variant == VARIANT_CHECKER)
        doubt_result(lowering, read_binding(lowering, vout), vout->type->leaves);
    if (lowering->variant == VARIANT_PUSHER) {
        Place place = whole_place(vout);
        place.root.storage = STORAGE_STREAM;
        place.element =
            ir_binary(builder, OP_ADD, first_push_position(lowering, vout->stream), count);
        Instr *room = ir_build(builder, OP_EXTENT, IR_I32, vout->stream, 0, NULL);
        place.is_in_range =
            ir_binary(builder, OP_AND, has_room, ir_binary(builder, OP_ULT, place.element, room));
        write_place(lowering, &place, read_binding(lowering, vout));
    }
    set_slot(lowering, push_count_slot(vout),
             ir_binary(builder, OP_ADD, count,
                       convert_scalar(builder, has_room, SCALAR_BOOL, SCALAR_UINT)));
    return new_value(lowering, &void_type);
}

static Binding bind_parameter(Lowering *lowering, const Variable *parameter)
{
    const Type *type = parameter->type;
    int slot = parameter->index;
    if (variable_is_indexed(parameter))
        return (Binding){.storage = STORAGE_STREAM, .type = type, .stream = slot};

    if (parameter->kind == PARAMETER_VOUT) {
        Binding vout = bind_slots(lowering, type, NULL);
        new_slot(lowering, ir_integer(lowering->builder, IR_I32, 0));
        vout.slot_count++;
        vout.stream = slot;
        return vout;
    }

    bool is_constant = parameter->kind == PARAMETER_CONSTANT;
    Value value = new_value(lowering, type);
    for (int leaf = 0; leaf < type->leaves; leaf++) {
        Scalar scalar = type_leaf(type, leaf).scalar;
        Instr *stored = ir_build(lowering->builder, is_constant ? OP_UNIFORM : OP_INPUT,
                                 ir_stored_type(scalar), slot, leaf, NULL);
        value[leaf] = from_stored(lowering->builder, scalar, stored);
    }
    trace_read(lowering, value, type->leaves);
    Binding binding = bind_variable(lowering, parameter, value);
    binding.stream = is_constant ? NO_STREAM : slot;
    return binding;
}

static Value stored_output(Lowering *lowering, const Frame *frame, int slot)
{
    VariableList declared = frame->function->parameters;
    if (slot == declared.count) /* a reduction's result */
        for (slot = 0; declared.items[slot]->kind != PARAMETER_REDUCE;)
            slot++;
    const Binding *binding = &frame->bindings[slot];
    Value value = read_binding(lowering, binding);
    for (int leaf = 0; leaf < binding->type->leaves; leaf++)
        value[leaf] =
            to_stored(lowering->builder, type_leaf(binding->type, leaf).scalar, value[leaf]);
    if (declared.items[slot]->kind == PARAMETER_VOUT)
        *value = get_slot(lowering, push_count_slot(binding));
    return value;
}

/* Every value is complete before the first is stored, since an output may be an input's memory. */
static void store_outputs(Lowering *lowering, const Frame *frame)
{
    Kernel *kernel = lowering->kernel;
    Value *values = NEW_ARRAY(lowering->arena, Value, kernel->parameters.count);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (kernel->parameters.items[slot].kind == PARAMETER_OUTPUT)
            values[slot] = stored_output(lowering, frame, slot);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        for (int leaf = 0; values[slot] && leaf < ir_element_type(kernel, slot)->leaves; leaf++)
            ir_build(lowering->builder, OP_OUTPUT, IR_VOID, slot, leaf, &values[slot][leaf]);
}

static void doubt_outputs(Lowering *lowering, const Frame *frame)
{
    FOR_EACH (parameter, frame->function->parameters)
        if ((*parameter)->kind == PARAMETER_OUTPUT)
            doubt_result(lowering, read_binding(lowering, &frame->bindings[(*parameter)->index]),
                         (*parameter)->type->leaves);
}

static Parameter kernel_parameter(const Variable *declared, Variant variant)
{
    Parameter parameter = {.name = declared->name->text,
                           .kind = declared->kind,
                           .type = declared->type,
                           .rank = declared->rank};
    memcpy(parameter.extents, declared->extents, sizeof parameter.extents);
    if (variant == VARIANT_PUSHER && declared->kind == PARAMETER_VOUT) {
        parameter.kind = PARAMETER_SCATTER;
        parameter.rank = 1;
    } else if (variant == VARIANT_COUNTER && declared->kind == PARAMETER_VOUT) {
        parameter.kind = PARAMETER_OUTPUT;
        parameter.type = scalar_type(SCALAR_UINT);
    } else if (is_probe(variant) && declared->kind == PARAMETER_VOUT) {
        parameter.kind = PARAMETER_CONSTANT;
        parameter.type = scalar_type(SCALAR_UCHAR);
    } else if ((variant == VARIANT_COUNTER || is_probe(variant)) &&
               declared->kind == PARAMETER_OUTPUT) {
        parameter.kind = PARAMETER_INPUT;
    }
    return parameter;
}

static void add_probe_parameters(Kernel *kernel, Variant variant)
{
    Parameter output = {
        .name = "finding", .kind = PARAMETER_OUTPUT, .type = vector_type(SCALAR_ULONG, 2)};
    Parameter indexed = {
        .name = "muted", .kind = PARAMETER_GATHER, .type = scalar_type(SCALAR_UCHAR), .rank = 1};
    if (variant == VARIANT_REPORTER) {
        output =
            (Parameter){.name = "last", .kind = PARAMETER_OUTPUT, .type = scalar_type(SCALAR_UINT)};
        indexed = (Parameter){.name = "log",
                              .kind = PARAMETER_SCATTER,
                              .type = vector_type(SCALAR_UINT, 4),
                              .rank = 1};
    }
    LIST_ADD(kernel->arena, kernel->parameters, output);
    LIST_ADD(kernel->arena, kernel->parameters, indexed);
}

static Kernel *declare_kernel(Arena *arena, const Function *function, Variant variant)
{
    Kernel *kernel = NEW(arena, Kernel);
    *kernel = (Kernel){.arena = arena, .function = function};
    FOR_EACH (declared, function->parameters)
        LIST_ADD(arena, kernel->parameters, kernel_parameter(*declared, variant));
    FOR_EACH (declared, function->parameters) {
        Parameter added = {
            .name = (*declared)->name->text, .kind = PARAMETER_OUTPUT, .type = (*declared)->type};
        if ((*declared)->kind == PARAMETER_VOUT && variant == VARIANT_PUSHER) {
            added.kind = PARAMETER_INPUT;
            added.type = scalar_type(SCALAR_UINT);
        } else if ((*declared)->kind != PARAMETER_REDUCE) {
            continue;
        }
        LIST_ADD(arena, kernel->parameters, added);
    }
    if (is_probe(variant))
        add_probe_parameters(kernel, variant);
    return kernel;
}

static void lower_body(Lowering *lowering, const Function *function)
{
    if (lowering->variant == VARIANT_REPORTER)
        start_reporter(lowering);
    else if (lowering->variant == VARIANT_CHECKER)
        start_checker(lowering);
    Frame frame = new_frame(lowering, function);
    FOR_EACH (parameter, function->parameters)
        frame.bindings[(*parameter)->index] = bind_parameter(lowering, *parameter);
    run_frame(lowering, &frame);
    lowering->builder->source = function->tokens.last;
    if (lowering->variant == VARIANT_REPORTER) {
        finish_reporter(lowering);
    } else if (lowering->variant == VARIANT_CHECKER) {
        doubt_outputs(lowering, &frame);
        finish_checker(lowering);
    } else {
        store_outputs(lowering, &frame);
    }
}

/* That a probe reads a scatter shows only once it is lowered, and then it is lowered again. */
static Kernel *lower(Arena *arena, Diagnostics *diagnostics, const Function *function,
                     Variant variant, bool is_watched)
{
    for (bool rereads = false;; rereads = true) {
        Kernel *kernel = declare_kernel(arena, function, variant);
        kernel->rereads = rereads;
        Builder builder = ir_start(kernel);
        Lowering lowering = {
            .arena = arena,
            .diagnostics = diagnostics,
            .builder = &builder,
            .kernel = kernel,
            .variant = variant,
            .globals = {.arena = arena},
            .watch = {.is_on = is_watched, .copies = {.arena = arena}, .names = {.arena = arena}},
        };
        lower_body(&lowering, function);
        if (lowering.has_failed)
            return NULL;
        if (rereads || !is_probe(variant) || !ir_uses(kernel, OP_REREAD))
            return kernel;
    }
}

Kernel *lower_kernel(Arena *arena, Diagnostics *diagnostics, const Function *function,
                     Variant variant)
{
    return lower(arena, diagnostics, function, variant, false);
}

Kernel *lower_watched_kernel(Arena *arena, Diagnostics *diagnostics, const Function *function,
                             Variant variant)
{
    return lower(arena, diagnostics, function, variant, true);
}
