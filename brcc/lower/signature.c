/* The parameters of each variant of a kernel, as <brook/private/kernel.h> lays them down. */
#include "lower/lowering.h"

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
    if (has_log(variant)) {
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

Kernel *declare_kernel(Arena *arena, const Function *function, Variant variant)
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
