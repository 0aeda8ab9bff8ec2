/* The brt_kernel that tells the runtime what a kernel takes and where its forms are. */
#include "emit/forms.h"

static const char *role_name(VariableKind kind)
{
    static const char *const names[] = {
        [PARAMETER_CONSTANT] = "CONSTANT", [PARAMETER_INPUT] = "INPUT",
        [PARAMETER_ITERATOR] = "ITERATOR", [PARAMETER_OUTPUT] = "OUTPUT",
        [PARAMETER_GATHER] = "GATHER",     [PARAMETER_SCATTER] = "SCATTER",
        [PARAMETER_REDUCE] = "REDUCE",
    };
    return names[kind];
}

static void add_scalar_name(Text *out, const Type *type)
{
    text_add(out, "BRT_");
    for (const char *letter = type->kind == TYPE_VECTOR ? scalar_type(type->scalar)->name
                                                        : "struct";
         *letter; letter++)
        text_format(out, "%c", *letter - 'a' + 'A');
}

static void add_flag(Text *out, bool is_set, const char *name)
{
    if (is_set)
        text_format(out, "%s | ", name);
}

static void emit_parameter(Text *out, const Kernel *kernel, int slot)
{
    const Parameter *parameter = &kernel->parameters.items[slot];
    const Variable *declared = parameter->declared;
    text_add(out, "    {");
    text_add_quoted(out, declared->name->text, strlen(declared->name->text));
    text_format(out, ", BRT_ROLE_%s, {", role_name(parameter->kind));
    add_scalar_name(out, declared->type);
    text_format(out, ", %d}, ", declared->type->size);
    add_flag(out, parameter->kind == PARAMETER_OUTPUT && ir_uses(kernel, OP_INPUT, slot),
             "BRT_PARAMETER_READS_OLD");
    add_flag(out, parameter->has_float_positions, "BRT_PARAMETER_INDEXOF");
    const int *extents = declared->extents;
    text_format(out, "0, %d, {%d, %d, %d, %d}},\n", declared->rank, extents[0], extents[1],
                extents[2], extents[3]);
}

static bool uses_double(const Kernel *kernel)
{
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->type == IR_F64)
            return true;
    FOR_EACH (parameter, kernel->parameters)
        for (int leaf = 0; leaf < parameter->declared->type->leaves; leaf++)
            if (type_leaf(parameter->declared->type, leaf).scalar == SCALAR_DOUBLE)
                return true;
    return false;
}

static void emit_lines(Text *out, const char *lines)
{
    for (size_t length; *lines; lines += length) {
        length = strcspn(lines, "\n") + 1;
        text_add(out, "    ");
        text_add_quoted(out, lines, length);
        text_add(out, ",\n");
    }
}

static void emit_cpu_forms(Text *out, const CompiledKernel *kernel)
{
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (isa == ISA_AVX2)
            text_add(out, "#if BRT_X86\n");
        text_format(out, "        {brt_%s_run_%s, %d},\n", isa_name(isa), kernel->name,
                    gang_size(kernel, isa));
    }
    text_add(out, "#endif\n");
}

void emit_descriptor(Text *out, const CompiledKernel *kernel, const char *opencl)
{
    const Kernel *plain = kernel->plain;
    const char *name = kernel->name;
    text_format(out, "static const char *const brt_opencl_%s[] = {\n", name);
    emit_lines(out, opencl);
    text_format(out, "    0,\n};\n\nstatic const brt_parameter brt_parameters_%s[] = {\n", name);
    for (int slot = 0; slot < plain->parameters.count; slot++)
        emit_parameter(out, plain, slot);

    text_format(out, "};\n\nstatic const brt_kernel brt_kernel_%s = {\n    .name = ", name);
    text_add_quoted(out, name, strlen(name));
    text_format(
        out,
        ",\n    .parameters = brt_parameters_%s,\n    .parameter_count = %d,\n    .flags = ", name,
        plain->parameters.count);
    add_flag(out, ir_uses(plain, OP_POSITION, -1), "BRT_KERNEL_POSITION");
    add_flag(out, uses_double(plain), "BRT_KERNEL_DOUBLE");
    add_flag(out, plain->body->has_loop, "BRT_KERNEL_LOOPS");
    add_flag(out, plain->function->is_reduction, "BRT_KERNEL_REDUCTION");
    add_flag(out, kernel->commutes, "BRT_KERNEL_COMMUTES");
    text_format(out, "0,\n    .cost = %d,\n    .cpu = {\n", plain->body->cost + 1);
    emit_cpu_forms(out, kernel);
    text_format(out, "    },\n    .opencl = brt_opencl_%s,\n};\n\n", name);
}
