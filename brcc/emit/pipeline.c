/* The variants that each kernel is lowered to, and the order of their passes. */
#include "emit/pipeline.h"

#include "passes/passes.h"
#include "passes/reduction.h"

/* What C compilers, thread stacks and OpenCL's constant memory are sure to take. */
enum { MAX_NESTING = 200, MAX_PRIVATE_BYTES = 16 << 10, MAX_TABLE_BYTES = 60 << 10 };

typedef struct Pipeline {
    Diagnostics *diagnostics;
    FILE *dump;
    const bool *is_private; /* by parameter, in the unshared variant */
    bool is_guarded;
} Pipeline;

/* For one optional form, whose failure is no error and must not stop any other. */
static Diagnostics *unheard(Arena *arena)
{
    return diagnostics_new(arena, false);
}

static const Kernel *stage(const Pipeline *pipeline, const char *name, const Kernel *kernel)
{
    const Token *kernel_name = kernel->function->name;
    if (pipeline->dump) {
        fprintf(pipeline->dump, "%s, after %s:\n", kernel_name->text, name);
        ir_print(pipeline->dump, kernel);
    }
    const char *fault = ir_verify(kernel);
    if (fault)
        report_error(pipeline->diagnostics, kernel_name, "internal error after %s: %s", name,
                     fault);
    return kernel;
}

/* A table counts as it lies in a device's constant memory. */
static long array_bytes(const Kernel *kernel, Op reader)
{
    long bytes = 0;
    const bool *is_used = ir_used_slots(kernel, reader, kernel->arrays.count);
    for (int slot = 0; slot < kernel->arrays.count; slot++) {
        const Array *array = &kernel->arrays.items[slot];
        int cell = array->narrow_type ? array->narrow_type->size : ir_type_bits(array->type) / 8;
        if (is_used[slot])
            bytes += reader == OP_LOAD ? array->declared_bytes : (long)array->length * cell;
    }
    return bytes;
}

static void check_limits(Diagnostics *diagnostics, const Kernel *kernel)
{
    const Token *name = kernel->function->name;
    long private_bytes = array_bytes(kernel, OP_LOAD), table_bytes = array_bytes(kernel, OP_TABLE);
    const bool *is_indexed = ir_used_slots(kernel, OP_MEMBER, kernel->parameters.count);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        table_bytes += is_indexed[slot] ? ir_element_type(kernel, slot)->size : 0;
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

/* What stands before the user's name is a digit, so it cannot make another kernel's name. */
static const char *unique_name(const Kernel *kernel, Variant variant)
{
    const char *name = kernel->function->name->text;
    return variant == VARIANT_WHOLE ? name : arena_format(kernel->arena, "%d_%s", variant, name);
}

static const Kernel *vectorise(const Pipeline *pipeline, const Kernel *kernel)
{
    kernel = stage(pipeline, "find_runs", find_runs(kernel));
    return stage(pipeline, "predicate", predicate(kernel));
}

/* The CPU gains nothing from sharing along a row alone, which a gang does already. */
static const CompiledKernel *compile_slices(const Pipeline *pipeline, const CompiledKernel *whole)
{
    Arena *arena = whole->plain->arena;
    bool sweeps = is_two_dimensional(&whole->blocking);
    CompiledKernel *slices = NEW_ARRAY(arena, CompiledKernel, SLICE_COUNT);
    for (Slice slice = 0; slice < SLICE_COUNT; slice++) {
        if (slice == SLICE_SWEEP && !sweeps)
            continue;
        const char *name = slice_name(slice);
        const Kernel *plain = stage(pipeline, arena_format(arena, "cutting slice %s", name),
                                    cut_slice(&whole->blocking, slice));
        bool has_simd = sweeps && slice != SLICE_STEP && slice != SLICE_PASSES;
        slices[slice] = (CompiledKernel){
            .name = arena_format(arena, "0%s_%s", name, whole->name),
            .whole_name = whole->name,
            .plain = plain,
            .unrolled = stage(pipeline, "unroll", unroll(plain)),
            .simd = has_simd ? vectorise(pipeline, plain) : NULL,
            .is_sweep = slice == SLICE_SWEEP,
            .is_minor = slice != SLICE_SWEEP,
        };
    }
    return slices;
}

static const CompiledKernel *compile_adder(const Pipeline *pipeline, const CompiledKernel *whole)
{
    Arena *arena = whole->plain->arena;
    bool may_feed_sum = whole->variant == VARIANT_WHOLE || whole->variant == VARIANT_TERMS;
    const Kernel *plain = may_feed_sum ? make_adder(whole->plain) : NULL;
    if (!plain)
        return NULL;
    CompiledKernel *adder = NEW(arena, CompiledKernel);
    adder->name = arena_format(arena, "0adder_%s", whole->name);
    adder->whole_name = whole->name;
    adder->plain = stage(pipeline, "make_adder", plain);
    adder->simd = vectorise(pipeline, plain);
    return adder;
}

static const Kernel *settle_updates(const Pipeline *pipeline, const Kernel *kernel)
{
    return make_atomic(pipeline->is_guarded ? guard_updates(kernel) : kernel, pipeline->is_private,
                       NULL);
}

/* A form that only serves debugging is left out where it would pass a limit that the kernel itself
 * keeps. It is not optimised, so that it costs the compilers little time. */
static const Kernel *optional_form(const Pipeline *pipeline, const char *name, Kernel *lowered)
{
    if (!lowered)
        return NULL;
    remove_dead_code(lowered);
    if (lowered->body->depth > MAX_NESTING)
        return NULL;
    const Kernel *kernel = settle_updates(pipeline, lowered);
    return stage(pipeline, name, ir_uses(kernel, OP_FTOS) ? find_whole_numbers(kernel) : kernel);
}

static const CompiledKernel *compile_question(const Pipeline *pipeline, const char *topic,
                                              const Kernel *question)
{
    if (!question)
        return NULL;
    CompiledKernel *compiled = NEW(question->arena, CompiledKernel);
    compiled->name = compiled->whole_name =
        arena_format(question->arena, "0%s_%s", topic, question->function->name->text);
    compiled->plain = stage(pipeline, arena_format(question->arena, "asking %s", topic), question);
    compiled->is_minor = true;
    return compiled;
}

static const Kernel *watched_form(const Pipeline *pipeline, const Kernel *kernel, Variant variant)
{
    return optional_form(
        pipeline, "lowering for a debugger",
        lower_watched_kernel(kernel->arena, unheard(kernel->arena), kernel->function, variant));
}

static const Kernel *tidy(const Pipeline *pipeline, Kernel *lowered)
{
    remove_dead_code(lowered);
    const Kernel *kernel = stage(pipeline, "simplify", simplify(stage(pipeline, "lower", lowered)));
    check_limits(pipeline->diagnostics, kernel);
    return kernel;
}

static CompiledKernel optimise(const Pipeline *pipeline, const Kernel *kernel, Variant variant)
{
    const char *name = unique_name(kernel, variant);
    CompiledKernel compiled = {.name = name, .whole_name = name, .variant = variant};
    compiled.commutes = ir_combines(kernel) && reduction_commutes(kernel);
    if (ir_uses(kernel, OP_REREAD))
        kernel = stage(pipeline, "make_atomic", settle_updates(pipeline, kernel));
    kernel = stage(pipeline, "hoist", hoist(kernel));
    kernel = stage(pipeline, "find_whole_numbers", find_whole_numbers(kernel));
    if ((variant == VARIANT_WHOLE || variant == VARIANT_PUSHER) && !pipeline->is_private &&
        !pipeline->is_guarded)
        compiled.may_skip = compile_question(pipeline, "may_skip", ask_if_indices_skip(kernel));
    compiled.plain = stage(pipeline, "contract", contract(kernel));
    compiled.unrolled = stage(pipeline, "unroll", unroll(compiled.plain));
    compiled.simd = vectorise(pipeline, compiled.plain);
    if (variant == VARIANT_REPORTER)
        return compiled;
    compiled.adder = compile_adder(pipeline, &compiled);
    compiled.blocking = find_blocking(compiled.plain);
    if (compiled.blocking.loop && !compiled.blocking.obstacle)
        compiled.slices = compile_slices(pipeline, &compiled);
    return compiled;
}

static CompiledKernel run_passes(const Pipeline *pipeline, Kernel *lowered, Variant variant)
{
    const Kernel *watched = watched_form(pipeline, lowered, variant);
    CompiledKernel compiled = optimise(pipeline, tidy(pipeline, lowered), variant);
    compiled.watched = watched;
    return compiled;
}

static const Token *place_of(const Kernel *body, const TotalLeaf *leaf)
{
    const Instr *value = leaf->value;
    while (value->args.count && value->source == body->function->tokens.last) /* its store */
        value = arg(value, 0);
    return value->args.count ? value->source : body->function->name;
}

static void reject_open_body(Diagnostics *diagnostics, const Reduction *reduction)
{
    const Kernel *body = reduction->body;
    const Token *place = body->function->name;
    FOR_EACH (leaf, reduction->leaves)
        if (leaf->accumulation == ACCUMULATES_NOT && place == body->function->name)
            place = place_of(body, leaf);
    const char *total = body->parameters.items[reduction->total].name;
    report_error(diagnostics, place,
                 "'%s' must combine its partial results, so either give it one input, of the type "
                 "%s, or only accumulate into '%s' with one of + * min max & | ^ && ||",
                 body->function->name->text, ir_element_type(body, reduction->total)->name, total);
}

/* Returns false for a body that the indexed operations alone may use. */
static bool check_associative(Diagnostics *diagnostics, const Kernel *body, Shape shape)
{
    Reduction reduction = analyse_reduction(body);
    const TotalLeaf *leaf = find_unassociative_leaf(&reduction, shape);
    const char *total = body->parameters.items[reduction.total].name;
    if (leaf && !body->function->is_operator)
        report_error(diagnostics, place_of(body, leaf),
                     "'%s' is not associative, but a reduction also combines partial results; "
                     "accumulate terms that do not use '%s', as in '%s += -x', and do the rest to "
                     "the result",
                     body->function->name->text, total, total);
    return !leaf;
}

/* The whole keeps the body as it is written, for the indexed operations. */
static CompiledKernel add_halves(const Pipeline *pipeline, CompiledKernels *kernels,
                                 const Reduction *reduction, const Kernel *combiner)
{
    const Kernel *body = reduction->body, *watched = watched_form(pipeline, body, VARIANT_WHOLE);
    const Kernel *map = stage(pipeline, "make_terms", simplify(make_terms(reduction, body)));
    CompiledKernel terms = optimise(pipeline, map, VARIANT_TERMS);
    terms.watched = watched ? make_terms(reduction, watched) : NULL;
    LIST_ADD(body->arena, *kernels, terms);
    LIST_ADD(body->arena, *kernels, optimise(pipeline, combiner, VARIANT_COMBINER));
    LIST_LAST(*kernels).identity = reduction_identity(reduction);
    const char *name = unique_name(body, VARIANT_WHOLE);
    body = find_whole_numbers(hoist(body));
    return (CompiledKernel){.name = name,
                            .whole_name = name,
                            .plain = body,
                            .unrolled = body,
                            .may_skip =
                                compile_question(pipeline, "may_skip", ask_if_indices_skip(body)),
                            .terms = terms.name,
                            .combiner = LIST_LAST(*kernels).name};
}

static void add_reduction(const Pipeline *pipeline, CompiledKernels *kernels, Kernel *lowered)
{
    Reduction reduction = analyse_reduction(tidy(pipeline, lowered));
    Shape shape = reduction_shape(&reduction);
    bool is_split = shape == SHAPE_PLAIN || shape == SHAPE_MAPS;
    if (!is_split && !reduction.is_closed) {
        reject_open_body(pipeline->diagnostics, &reduction);
        return;
    }
    const Kernel *combiner =
        is_split ? stage(pipeline, "make_combiner", make_combiner(&reduction)) : reduction.body;
    CompiledKernel whole = shape == SHAPE_MAPS ? add_halves(pipeline, kernels, &reduction, combiner)
                                               : optimise(pipeline, combiner, VARIANT_WHOLE);
    if (shape != SHAPE_MAPS)
        whole.watched = watched_form(pipeline, lowered, VARIANT_WHOLE);
    whole.identity = is_split ? reduction_identity(&reduction) : NULL;
    whole.is_unassociative = !check_associative(pipeline->diagnostics, combiner, shape);
    LIST_ADD(lowered->arena, *kernels, whole);
}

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
    const Kernel *form = optional_form(
        pipeline, "lowering the checker",
        lower_kernel(kernel->arena, unheard(kernel->arena), kernel->function, VARIANT_CHECKER));
    if (!form)
        return NULL;
    const char *name = unique_name(form, VARIANT_CHECKER);
    LIST_ADD(kernel->arena, *kernels,
             (CompiledKernel){.name = name,
                              .whole_name = name,
                              .variant = VARIANT_CHECKER,
                              .plain = form,
                              .unrolled = form});
    return name;
}

static const char *add_reporter(const Pipeline *pipeline, CompiledKernels *kernels,
                                const Kernel *kernel)
{
    if (!kernel->has_reports)
        return NULL;
    Kernel *lowered =
        lower_kernel(kernel->arena, pipeline->diagnostics, kernel->function, VARIANT_REPORTER);
    if (!lowered)
        return NULL;
    CompiledKernel reporter = run_passes(pipeline, lowered, VARIANT_REPORTER);
    int log = lowered->parameters.count - 1;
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
    Kernel *lowered = lower_kernel(arena, unheard(arena), kernel->function, VARIANT_SCOUT);
    if (!lowered)
        return NULL;
    remove_dead_code(lowered);
    const Kernel *form = find_whole_numbers(hoist(make_atomic(simplify(lowered), NULL, NULL)));
    form = stage(pipeline, "lowering the scout", spell_out_skips(form));
    const char *name = unique_name(form, VARIANT_SCOUT);
    LIST_ADD(arena, *kernels,
             (CompiledKernel){.name = name,
                              .whole_name = name,
                              .variant = VARIANT_SCOUT,
                              .plain = form,
                              .unrolled = form});
    return name;
}

static const char *add_form(const Pipeline *pipeline, CompiledKernels *kernels, Kernel *lowered,
                            Variant lowered_as)
{
    CompiledKernel compiled = run_passes(pipeline, lowered, lowered_as);
    compiled.variant = pipeline->is_guarded ? VARIANT_GUARDED : VARIANT_UNSHARED;
    compiled.name = compiled.whole_name = unique_name(lowered, compiled.variant);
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
                     pusher->function->name->text, pusher->parameters.items[read->slot].name);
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
    if (compiled.may_skip && !function->is_reduction)
        compiled.scout = add_scout(pipeline, kernels, lowered);
    add_update_forms(pipeline, kernels, lowered, &compiled);
    if (counter) {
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
    return kernels;
}
