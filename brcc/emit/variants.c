/* The variants that each kernel is lowered to. */
#include "emit/stages.h"
#include "passes/passes.h"

static bool has_vout(const Function *function)
{
    FOR_EACH (parameter, function->parameters)
        if ((*parameter)->kind == PARAMETER_VOUT)
            return true;
    return false;
}

/* These two return the probe's name, or NULL if there is none. */
static const char *add_checker(const Pipeline *pipeline, CompiledKernels *kernels,
                               const Kernel *kernel)
{
    const Kernel *form = optional_form(pipeline, "lowering the checker",
                                       lower_kernel(kernel->arena, unheard(kernel->arena),
                                                    kernel->origin->function, VARIANT_CHECKER));
    if (!form)
        return NULL;
    LIST_ADD(kernel->arena, *kernels, scalar_only(form, VARIANT_CHECKER));
    return LIST_LAST(*kernels).name;
}

static const char *add_reporter(const Pipeline *pipeline, CompiledKernels *kernels,
                                const Kernel *kernel)
{
    if (!kernel->has_reports)
        return NULL;
    Kernel *lowered = lower_kernel(kernel->arena, pipeline->diagnostics, kernel->origin->function,
                                   VARIANT_REPORTER);
    if (!lowered)
        return NULL;
    CompiledKernel reporter = run_passes(pipeline, lowered, VARIANT_REPORTER);
    int log = kernel->origin->function->parameters.count + 1;
    const bool *is_scattered = ir_used_slots(reporter.plain, OP_SCATTER, log + 1);
    if (!is_scattered[log]) /* all of them stand under `if (0)` */
        return NULL;
    LIST_ADD(kernel->arena, *kernels, reporter);
    return reporter.name;
}

/* It seldom runs, so it has no SIMD form. */
static const char *add_scout(const Pipeline *pipeline, CompiledKernels *kernels,
                             const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Kernel *lowered = lower_kernel(arena, unheard(arena), kernel->origin->function, VARIANT_SCOUT);
    if (!lowered)
        return NULL;
    remove_dead_code(lowered);
    const Kernel *form = find_whole_numbers(hoist(make_atomic(simplify(lowered), NULL, NULL)));
    form = stage(pipeline, "lowering the scout", spell_out_skips(form));
    LIST_ADD(arena, *kernels, scalar_only(form, VARIANT_SCOUT));
    return LIST_LAST(*kernels).name;
}

static const char *add_form(const Pipeline *pipeline, CompiledKernels *kernels, Kernel *lowered,
                            Variant lowered_as)
{
    CompiledKernel compiled = run_passes(pipeline, lowered, lowered_as);
    compiled.variant = pipeline->is_guarded ? VARIANT_GUARDED : VARIANT_UNSHARED;
    LIST_ADD(lowered->arena, *kernels, compiled);
    return compiled.name;
}

/* Where a call can show that no two positions update one element, it needs no atomics or guards. */
static void add_update_forms(const Pipeline *pipeline, CompiledKernels *kernels, Kernel *lowered,
                             CompiledKernel *shared)
{
    if (!ir_uses(lowered, OP_REREAD) || error_count(pipeline->diagnostics))
        return;
    const Kernel *kernel = simplify(lowered);
    const Note *clashes = guard_updates(kernel)->notes.items;
    int count = kernel->parameters.count;
    bool *slots = NEW_ARRAY(kernel->arena, bool, count);
    bool has_updates = make_atomic(kernel, NULL, slots) != kernel;
    Pipeline own = *pipeline;
    for (int slot = 0; slot < count; slot++) {
        slots[slot] |= clashes[slot].is_fault;
        own.is_guarded |= clashes[slot].is_fault;
    }
    if (own.is_guarded)
        shared->guarded = add_form(&own, kernels, lowered, shared->variant);

    const Kernel *question = has_updates || own.is_guarded ? ask_if_private(kernel, slots) : NULL;
    for (int slot = 0; slot < count; slot++)
        if (clashes[slot].is_fault && !slots[slot])
            question = NULL;
    if (!question)
        return;
    shared->is_unshared = compile_question(pipeline, "is_unshared", question);
    own = (Pipeline){pipeline->diagnostics, pipeline->dump, slots, false};
    shared->unshared = add_form(&own, kernels, lowered, shared->variant);
}

/* The counter and the pusher must agree, and only the pusher writes. */
static void check_counts(Diagnostics *diagnostics, const Kernel *counter, const Kernel *pusher)
{
    const Instr *read = find_disturbed_read(counter, pusher);
    if (read)
        report_error(diagnostics, read->source,
                     "whether '%s' pushes cannot depend on '%s', which it changes; store to a "
                     "scatter instead, as in 'list[atomicAdd(count[0], 1)] = value'",
                     pusher->name, counter->parameters.items[read->slot].name);
}

static void add_stager(const Pipeline *pipeline, CompiledKernels *kernels, const Kernel *lowered,
                       CompiledKernel *pusher)
{
    VariableList declared = lowered->origin->function->parameters;
    int *bounds = NEW_ARRAY(lowered->arena, int, declared.count);
    FOR_EACH (parameter, declared)
        bounds[(*parameter)->index] =
            (*parameter)->kind == PARAMETER_VOUT ? (*parameter)->max_pushes : -1;
    const Kernel *kernel = hoist(simplify(lowered));
    pusher->staging = plan_staging(kernel, bounds, declared.count);
    if (!pusher->staging.layout || error_count(pipeline->diagnostics))
        return;
    kernel = stage(pipeline, "make_stager", make_stager(&pusher->staging, kernel));
    CompiledKernel stager = optimise(pipeline, kernel, VARIANT_STAGER);
    stager.watched = pusher->watched ? make_stager(&pusher->staging, pusher->watched) : NULL;
    LIST_ADD(lowered->arena, *kernels, stager);
    pusher->stager = stager.name;
}

/* A descriptor names only those before it. */
static void add_variants(Arena *arena, const Pipeline *pipeline, CompiledKernels *kernels,
                         const Function *function)
{
    Variant variant = has_vout(function) ? VARIANT_PUSHER : VARIANT_WHOLE;
    Kernel *lowered = lower_kernel(arena, pipeline->diagnostics, function, variant);
    if (!lowered)
        return;
    if (function->is_reduction) {
        add_reduction(pipeline, kernels, lowered);
        return;
    }
    const char *checker = add_checker(pipeline, kernels, lowered);
    const char *reporter = add_reporter(pipeline, kernels, lowered);
    Kernel *counter = variant == VARIANT_PUSHER
                          ? lower_kernel(arena, pipeline->diagnostics, function, VARIANT_COUNTER)
                          : NULL;
    CompiledKernel compiled = run_passes(pipeline, lowered, variant);
    if (compiled.may_skip)
        compiled.scout = add_scout(pipeline, kernels, lowered);
    add_update_forms(pipeline, kernels, lowered, &compiled);
    if (counter) {
        add_stager(pipeline, kernels, lowered, &compiled);
        LIST_ADD(arena, *kernels, run_passes(pipeline, counter, VARIANT_COUNTER));
        check_counts(pipeline->diagnostics, LIST_LAST(*kernels).plain, compiled.plain);
    }
    compiled.checker = checker;
    compiled.reporter = reporter;
    LIST_ADD(arena, *kernels, compiled);
}

CompiledKernels compile_kernels(Arena *arena, Diagnostics *diagnostics, const Program *program,
                                FILE *dump)
{
    Pipeline pipeline = {.diagnostics = diagnostics, .dump = dump};
    CompiledKernels kernels = {0};
    FOR_EACH (function, program->functions)
        if (is_entry_point(*function))
            add_variants(arena, &pipeline, &kernels, *function);
    if (!error_count(diagnostics))
        add_reducers(&pipeline, kernels, program);
    return kernels;
}
