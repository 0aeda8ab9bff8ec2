/* The order of the passes, and the limits that show after them. */
#include "emit/stages.h"
#include "ir/text.h"
#include "passes/passes.h"

/* What C compilers and OpenCL's constant memory are sure to take. */
enum { MAX_NESTING = 200, MAX_TABLE_BYTES = 60 << 10 };

Diagnostics *unheard(Arena *arena)
{
    return diagnostics_new(arena, false);
}

const Kernel *stage(const Pipeline *pipeline, const char *name, const Kernel *kernel)
{
    const Token *kernel_name = kernel->source;
    if (pipeline->dump)
        fprintf(pipeline->dump, "# after %s\n%s\n", name, ir_write(kernel));
    const char *fault = ir_verify(kernel);
    if (fault)
        report_error(pipeline->diagnostics, kernel_name, "internal error after %s: %s", name,
                     fault);
    return kernel;
}

static void check_limits(Diagnostics *diagnostics, const Kernel *kernel)
{
    const Token *name = kernel->source;
    long private_bytes = ir_array_bytes(kernel, OP_LOAD);
    long table_bytes = ir_array_bytes(kernel, OP_TABLE) + ir_indexed_constant_bytes(kernel);
    if (kernel->body->depth > MAX_NESTING)
        report_error(diagnostics, name, "'%s' nests branches and loops %d deep, and the most is %d",
                     name->text, kernel->body->depth, MAX_NESTING);
    if (private_bytes > MAX_PRIVATE_BYTES)
        report_error(diagnostics, name, "the arrays of '%s' take %ld bytes, and the most is %d",
                     name->text, private_bytes, MAX_PRIVATE_BYTES);
    if (table_bytes > MAX_TABLE_BYTES)
        report_error(diagnostics, name,
                     "the constant tables of '%s' take %ld bytes, and the most is %d; use a gather",
                     name->text, table_bytes, MAX_TABLE_BYTES);
}

const char *unique_name(const Kernel *kernel, Variant variant)
{
    const char *name = kernel->name;
    return variant == VARIANT_WHOLE ? name : arena_format(kernel->arena, "%d_%s", variant, name);
}

CompiledKernel scalar_only(const Kernel *form, Variant variant)
{
    const char *name = unique_name(form, variant);
    return (CompiledKernel){.name = name, .whole_name = name, .variant = variant, .plain = form};
}

static const Kernel *settle_updates(const Pipeline *pipeline, const Kernel *kernel)
{
    return make_atomic(pipeline->is_guarded ? guard_updates(kernel) : kernel, pipeline->is_private,
                       NULL);
}

const Kernel *optional_form(const Pipeline *pipeline, const char *name, Kernel *lowered)
{
    if (!lowered)
        return NULL;
    remove_dead_code(lowered);
    if (lowered->body->depth > MAX_NESTING)
        return NULL;
    const Kernel *kernel = settle_updates(pipeline, lowered);
    return stage(pipeline, name, ir_uses(kernel, OP_FTOS) ? find_whole_numbers(kernel) : kernel);
}

const CompiledKernel *compile_question(const Pipeline *pipeline, const char *topic,
                                       const Kernel *question)
{
    if (!question)
        return NULL;
    CompiledKernel *compiled = NEW(question->arena, CompiledKernel);
    compiled->name = compiled->whole_name =
        arena_format(question->arena, "0%s_%s", topic, question->name);
    compiled->plain = stage(pipeline, arena_format(question->arena, "asking %s", topic), question);
    compiled->is_minor = true;
    return compiled;
}

const Kernel *watched_form(const Pipeline *pipeline, const Kernel *kernel, Variant variant)
{
    return optional_form(pipeline, "lowering for a debugger",
                         lower_watched_kernel(kernel, unheard(kernel->arena), variant));
}

const Kernel *tidy(const Pipeline *pipeline, Kernel *lowered)
{
    remove_dead_code(lowered);
    const Kernel *kernel =
        stage(pipeline, "simplify", simplify(share_arguments(stage(pipeline, "lower", lowered))));
    check_limits(pipeline->diagnostics, kernel);
    return kernel;
}

CompiledKernel optimise(const Pipeline *pipeline, const Kernel *kernel, Variant variant)
{
    const char *name = unique_name(kernel, pipeline->is_guarded   ? VARIANT_GUARDED
                                           : pipeline->is_private ? VARIANT_UNSHARED
                                                                  : variant);
    CompiledKernel compiled = {.name = name, .whole_name = name, .variant = variant};
    if (ir_uses(kernel, OP_REREAD))
        kernel = stage(pipeline, "make_atomic", settle_updates(pipeline, kernel));
    kernel = stage(pipeline, "hoist", hoist(kernel));
    kernel = stage(pipeline, "find_whole_numbers", find_whole_numbers(kernel));
    if ((variant == VARIANT_WHOLE || variant == VARIANT_PUSHER) && !pipeline->is_private &&
        !pipeline->is_guarded)
        compiled.may_skip = compile_question(pipeline, "may_skip", ask_if_indices_skip(kernel));
    compiled.plain = stage(pipeline, "contract", contract(kernel));
    if (variant != VARIANT_REPORTER)
        compiled.tiling = choose_tiling(compiled.plain);
    vectorise(pipeline, &compiled);
    if (variant == VARIANT_REPORTER)
        return compiled;
    if (compiled.tiling.nests.count)
        compiled.tiles = compile_tiles(pipeline, &compiled);
    return compiled;
}

CompiledKernel run_passes(const Pipeline *pipeline, Kernel *lowered, Variant variant)
{
    const Kernel *watched = watched_form(pipeline, lowered, variant);
    CompiledKernel compiled = optimise(pipeline, tidy(pipeline, lowered), variant);
    compiled.watched = watched;
    return compiled;
}
