/* Whole kernels, from their inputs to their outputs, and the limits on their size. */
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
    const Token *name = lowering->kernel->origin->function->name;
    if (!lowering->has_failed)
        FAIL_AT(lowering, name, "with its calls inlined, '%s' is %s", name->text,
                is_too_large ? "too large" : "nested too deeply");
    give_up(lowering->diagnostics);
    return false;
}

/* Updates such as `r.bins[k]++` can be followed through selects, but not through an array. */
static bool is_open_total(const Function *function, const Variable *parameter)
{
    enum { MAX_LEAVES_IN_SLOTS = 128 };
    if (parameter->kind != PARAMETER_REDUCE || parameter->type->leaves > MAX_LEAVES_IN_SLOTS)
        return false;
    FOR_EACH (other, function->parameters)
        if (variable_is_stream(*other) && (*other)->type != parameter->type)
            return true;
    return false;
}

static Home home_in_place(Lowering *lowering, const Variable *parameter)
{
    bool is_constant = parameter->kind == PARAMETER_CONSTANT;
    Home constant = {STORAGE_MEMBER, parameter->type, .stream = parameter->index, .is_fixed = true};
    Place place = is_constant ? whole_place(&constant) : own_element(lowering, parameter);
    Home home = place.root.is_fixed ? home_for_copy(lowering, parameter, &place)
                                    : home_for_alias(lowering, &place);
    home.stream = is_constant ? NO_STREAM : parameter->index;
    return home;
}

static Home home_for_parameter(Lowering *lowering, const Variable *parameter)
{
    const Type *type = parameter->type;
    int slot = parameter->index;
    bool has_overlays = is_overlaid(lowering->kernel->origin, parameter);
    if (variable_is_indexed(parameter))
        return (Home){has_overlays ? STORAGE_OVERLAYS : STORAGE_STREAM, type, .stream = slot,
                      .is_fixed = parameter->kind == PARAMETER_GATHER};
    if (parameter->kind == PARAMETER_VOUT)
        return home_for_vout(lowering, parameter);
    bool is_constant = parameter->kind == PARAMETER_CONSTANT;
    int most_copied = lowering->watch.is_on ? MAX_WATCHED_LEAVES : MAX_SELECTED_LEAVES;
    if (has_overlays || (is_constant && type->leaves > most_copied))
        return home_in_place(lowering, parameter);

    Value value = new_value(lowering, type);
    for (int leaf = 0; leaf < type->leaves; leaf++) {
        Scalar scalar = type_leaf(type, leaf).scalar;
        Instr *stored = ir_build(lowering->builder, is_constant ? OP_UNIFORM : OP_INPUT,
                                 ir_stored_type(scalar), slot, leaf, NULL);
        value[leaf] = from_stored(lowering->builder, scalar, stored);
    }
    Home home = is_open_total(lowering->kernel->origin->function, parameter)
                    ? home_for_slots(lowering, type, value)
                    : home_for_variable(lowering, parameter, value);
    trace_read(lowering, value, type->leaves);
    home.stream = is_constant ? NO_STREAM : slot;
    return home;
}

static Value stored_output(Lowering *lowering, const Frame *frame, int slot)
{
    VariableList declared = frame->function->parameters;
    if (slot == declared.count) /* a reduction's result */
        for (slot = 0; declared.items[slot]->kind != PARAMETER_REDUCE;)
            slot++;
    const Home *home = &frame->homes[slot];
    Value value = read_home(lowering, home);
    for (int leaf = 0; leaf < home->type->leaves; leaf++)
        value[leaf] = to_stored(lowering->builder, type_leaf(home->type, leaf).scalar, value[leaf]);
    if (declared.items[slot]->kind == PARAMETER_VOUT)
        *value = push_count(lowering, home);
    return value;
}

/* Every value is complete before the first is stored, since an output may be an input's memory. */
static void store_outputs(Lowering *lowering, const Frame *frame)
{
    Kernel *kernel = lowering->kernel;
    Value *values = NEW_ARRAY(lowering->arena, Value, kernel->parameters.count);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (kernel->parameters.items[slot].role == ROLE_OUTPUT)
            values[slot] = stored_output(lowering, frame, slot);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        for (int leaf = 0; values[slot] && leaf < ir_layout(kernel, slot)->leaves; leaf++)
            ir_build(lowering->builder, OP_OUTPUT, IR_VOID, slot, leaf, &values[slot][leaf]);
}

static void vet_part(Lowering *lowering, const Place *place, const Place *same)
{
    (void)same;
    vet_result(lowering, read_place(lowering, place), place->type->leaves);
}

static void vet_outputs(Lowering *lowering, const Frame *frame)
{
    FOR_EACH (parameter, frame->function->parameters) {
        Place place = whole_place(&frame->homes[(*parameter)->index]);
        if ((*parameter)->kind == PARAMETER_OUTPUT)
            visit_parts(lowering, &place, &place, vet_part);
    }
}

static void lower_body(Lowering *lowering, const Function *function)
{
    if (has_log(lowering->variant))
        start_reporter(lowering);
    else if (lowering->variant == VARIANT_CHECKER)
        start_checker(lowering);
    choose_functions(lowering, function);
    Frame frame = new_frame(lowering, function);
    FOR_EACH (parameter, function->parameters)
        frame.homes[(*parameter)->index] = home_for_parameter(lowering, *parameter);
    run_frame(lowering, &frame);
    lowering->builder->source = function->tokens.last;
    if (has_log(lowering->variant)) {
        finish_reporter(lowering);
    } else if (lowering->variant == VARIANT_CHECKER) {
        vet_outputs(lowering, &frame);
        finish_checker(lowering);
    } else {
        store_outputs(lowering, &frame);
    }
}

static bool must_take_structs_apart(const Lowering *lowering)
{
    Kernel *kernel = lowering->kernel;
    if (lowering->watch.is_on || kernel->origin->takes_structs_apart)
        return false;
    remove_dead_code(kernel);
    return overlays_hide_updates(kernel) ||
           (lowering->has_large_copies && ir_array_bytes(kernel, OP_LOAD) > MAX_PRIVATE_BYTES);
}

/* That a probe reads a scatter, or that large structs cannot stay in memory, shows only once a
 * kernel is lowered, and then it is lowered again. */
static Kernel *lower(Arena *arena, Diagnostics *diagnostics, Origin origin, Variant variant,
                     bool is_watched)
{
    for (bool rereads = false;;) {
        Kernel *kernel = declare_kernel(arena, origin, variant);
        kernel->rereads = rereads;
        Builder builder = ir_start(kernel);
        Lowering lowering = {
            .arena = arena,
            .diagnostics = diagnostics,
            .builder = &builder,
            .kernel = kernel,
            .variant = variant,
            .globals = {.arena = arena},
            .callees = {.arena = arena},
            .watch = {.is_on = is_watched, .copies = {.arena = arena}, .names = {.arena = arena}},
        };
        lower_body(&lowering, origin.function);
        if (lowering.has_failed)
            return NULL;
        if (!rereads && is_probe(variant) && ir_uses(kernel, OP_REREAD))
            rereads = true;
        else if (must_take_structs_apart(&lowering))
            origin.takes_structs_apart = true;
        else
            return kernel;
    }
}

Kernel *lower_kernel(Arena *arena, Diagnostics *diagnostics, const Function *function,
                     Variant variant)
{
    return lower(arena, diagnostics, (Origin){.function = function}, variant, false);
}

Kernel *lower_watched_kernel(const Kernel *plain, Diagnostics *diagnostics, Variant variant)
{
    Origin origin = {.function = plain->origin->function,
                     .takes_structs_apart = plain->origin->takes_structs_apart};
    return lower(plain->arena, diagnostics, origin, variant, true);
}
