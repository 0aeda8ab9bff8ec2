/* The order of the pieces of the generated code. */
#include "emit/emit.h"

#include "emit/forms.h"

/* Hardly any x86 needs the baseline, so there it goes without these. */
static void emit_optional_function(Text *out, const CompiledKernel *form, Isa isa)
{
    text_add(out, isa == ISA_BASELINE ? "#if !BRT_X86\n" : "");
    emit_span_function(out, form, isa);
    text_add(out, isa == ISA_BASELINE ? "#endif\n\n" : "");
}

static void emit_span_functions(Text *out, CompiledKernels kernels, Isa isa)
{
    FOR_EACH (kernel, kernels) {
        if (kernel->simd && isa_of_code(kernel, isa) == isa)
            emit_span_function(out, kernel, isa);
        if (kernel->interior)
            emit_optional_function(out, kernel->interior, isa);
        if (kernel->spread)
            emit_optional_function(out, kernel->spread, isa);
        if (kernel->scanner)
            emit_optional_function(out, kernel->scanner, isa);
        FOR_EACH (reducer, kernel->reducers)
            emit_span_function(out, reducer, isa);
        if (kernel->tiling.nests.count)
            emit_tile_functions(out, kernel, isa);
    }
}

/* Those that a breakpoint should find come last, since their #line directives misplace the rest. */
static void emit_scalar_functions(Text *out, CompiledKernels kernels)
{
    FOR_EACH (kernel, kernels) {
        if (is_unmapped(kernel))
            emit_span_function(out, kernel, ISA_SCALAR);
        if (kernel->may_skip)
            emit_span_function(out, kernel->may_skip, ISA_SCALAR);
        if (kernel->is_interior)
            emit_span_function(out, kernel->is_interior, ISA_SCALAR);
        if (kernel->may_spread)
            emit_span_function(out, kernel->may_spread, ISA_SCALAR);
        if (kernel->is_unshared)
            emit_span_function(out, kernel->is_unshared, ISA_SCALAR);
    }
    FOR_EACH (kernel, kernels)
        if (!is_unmapped(kernel))
            emit_span_function(out, kernel, ISA_SCALAR);
}

static void emit_code(KernelCode *code, CompiledKernels kernels)
{
    Text *c = &code->c;
    /* The scalar forms that have a watched one stand under a condition. */
    Map printed[] = {{.arena = c->arena}, {.arena = c->arena}};
    FOR_EACH (kernel, kernels)
        kernel->printed = &printed[kernel->watched != NULL];
    text_add(c, "#include <brook/private/simd.h>\n\nBRT_KERNELS_BEGIN\n\n");
    FOR_EACH (kernel, kernels)
        emit_cpu_tables(c, kernel);
    text_add(c, "#if BRT_X86\n");
    emit_span_functions(c, kernels, ISA_AVX512);
    emit_span_functions(c, kernels, ISA_AVX2);
    text_add(c, "BRT_LIGHTLY_OPTIMISED\n#endif\n\n");
    emit_span_functions(c, kernels, ISA_BASELINE);
    text_add(c, "BRT_BARELY_OPTIMISED\n\n");
    emit_scalar_functions(c, kernels);
    text_add(c, "BRT_KERNELS_END\n\n");

    FOR_EACH (kernel, kernels) {
        if (kernel->tiling.nests.count)
            emit_tilings(c, kernel);
        emit_descriptor(c, kernel);
        if (kernel->variant == VARIANT_PUSHER)
            emit_vout_descriptor(c, kernel - 1, kernel);
        if (is_probe(kernel->variant) || kernel->variant == VARIANT_UNSHARED ||
            kernel->variant == VARIANT_GUARDED)
            continue;
        if (kernel->simd && !kernel->stager && kernel->variant != VARIANT_COUNTER &&
            kernel->variant != VARIANT_COMBINER)
            report_speed(&code->report, kernel);
    }
}

KernelCode emit_kernels(Arena *arena, Diagnostics *diagnostics, const Program *program, FILE *dump,
                        Text *opencl)
{
    CompiledKernels kernels = compile_kernels(arena, diagnostics, program, dump);
    KernelCode code = {{.arena = arena}, {.arena = arena}};
    if (!kernels.count || error_count(diagnostics))
        return code;
    emit_code(&code, kernels);
    if (opencl)
        emit_opencl_file(opencl, kernels);
    return code;
}
