/* The parameters of each variant of a kernel, as <brook/private/kernel.h> lays them down. */
#include "check/leaves.h"
#include "lower/lowering.h"

static const Layout *layout_of(Arena *arena, const Type *type)
{
    return type->kind == TYPE_VECTOR ? vector_layout(type->scalar, type->width)
                                     : struct_layout(arena, type->name, spell_leaves(arena, type));
}

Role declared_role(const Variable *parameter)
{
    static const Role roles[] = {
        [PARAMETER_CONSTANT] = ROLE_CONSTANT, [PARAMETER_INPUT] = ROLE_INPUT,
        [PARAMETER_ITERATOR] = ROLE_ITERATOR, [PARAMETER_OUTPUT] = ROLE_OUTPUT,
        [PARAMETER_GATHER] = ROLE_GATHER,     [PARAMETER_SCATTER] = ROLE_SCATTER,
        [PARAMETER_REDUCE] = ROLE_REDUCE,     [PARAMETER_VOUT] = ROLE_VOUT,
    };
    return roles[parameter->kind];
}

static Parameter kernel_parameter(Arena *arena, const Variable *declared, Variant variant)
{
    Parameter parameter = {.name = declared->name->text,
                           .role = declared_role(declared),
                           .layout = layout_of(arena, declared->type),
                           .rank = declared->rank};
    memcpy(parameter.extents, declared->extents, sizeof parameter.extents);
    if (variant == VARIANT_PUSHER && declared->kind == PARAMETER_VOUT) {
        parameter.role = ROLE_SCATTER;
        parameter.rank = 1;
    } else if (variant == VARIANT_COUNTER && declared->kind == PARAMETER_VOUT) {
        parameter.role = ROLE_OUTPUT;
        parameter.layout = scalar_layout(SCALAR_UINT);
    } else if (is_probe(variant) && declared->kind == PARAMETER_VOUT) {
        parameter.role = ROLE_CONSTANT;
        parameter.layout = scalar_layout(SCALAR_UCHAR);
    } else if ((variant == VARIANT_COUNTER || is_probe(variant)) &&
               declared->kind == PARAMETER_OUTPUT) {
        parameter.role = ROLE_INPUT;
    }
    return parameter;
}

static void add_probe_parameters(Kernel *kernel, Variant variant)
{
    Parameter output = {
        .name = "finding", .role = ROLE_OUTPUT, .layout = vector_layout(SCALAR_ULONG, 2)};
    Parameter indexed = {
        .name = "muted", .role = ROLE_GATHER, .layout = scalar_layout(SCALAR_UCHAR), .rank = 1};
    if (has_log(variant)) {
        output =
            (Parameter){.name = "last", .role = ROLE_OUTPUT, .layout = scalar_layout(SCALAR_UINT)};
        indexed = (Parameter){.name = "log",
                              .role = ROLE_SCATTER,
                              .layout = vector_layout(SCALAR_UINT, 4),
                              .rank = 1};
    }
    LIST_ADD(kernel->arena, kernel->parameters, output);
    LIST_ADD(kernel->arena, kernel->parameters, indexed);
}

Kernel *declare_kernel(Arena *arena, Origin origin, Variant variant)
{
    const Function *function = origin.function;
    Kernel *kernel = NEW(arena, Kernel);
    *kernel = (Kernel){.arena = arena,
                       .name = function->name->text,
                       .source = function->name,
                       .origin = arena_copy(arena, &origin, sizeof origin),
                       .runs_once = true};
    FOR_EACH (declared, function->parameters) {
        Parameter parameter = kernel_parameter(arena, *declared, variant);
        if (variable_is_stream(*declared) && is_overlaid(&origin, *declared)) {
            parameter.role = parameter.role == ROLE_OUTPUT ? ROLE_SCATTER : ROLE_GATHER;
            parameter.rank = MAX_RANK;
            parameter.is_in_place = true;
        }
        LIST_ADD(arena, kernel->parameters, parameter);
        kernel->runs_once &=
            (*declared)->kind == PARAMETER_CONSTANT || variable_is_indexed(*declared);
    }
    FOR_EACH (declared, function->parameters) {
        Parameter added = {.name = (*declared)->name->text,
                           .role = ROLE_OUTPUT,
                           .layout = ir_layout(kernel, (*declared)->index)};
        if ((*declared)->kind == PARAMETER_VOUT && variant == VARIANT_PUSHER) {
            added.role = ROLE_INPUT;
            added.layout = scalar_layout(SCALAR_UINT);
        } else if ((*declared)->kind != PARAMETER_REDUCE) {
            continue;
        }
        LIST_ADD(arena, kernel->parameters, added);
    }
    if (is_probe(variant))
        add_probe_parameters(kernel, variant);
    return kernel;
}
