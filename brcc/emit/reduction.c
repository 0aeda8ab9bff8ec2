/* The variants of a reduction, and the bodies that cannot be one. */
#include "passes/reduction.h"
#include "emit/stages.h"
#include "passes/passes.h"
#include "schedule/order.h"

static const Token *place_of(const Kernel *body, const TotalLeaf *leaf)
{
    const Instr *value = leaf->value;
    while (value->args.count &&
           value->source == body->origin->function->tokens.last) /* its store */
        value = arg(value, 0);
    return value->args.count ? value->source : body->source;
}

static void reject_open_body(Diagnostics *diagnostics, const Reduction *reduction)
{
    const Kernel *body = reduction->body;
    const Token *place = body->source;
    FOR_EACH (leaf, reduction->leaves)
        if (leaf->accumulation == ACCUMULATES_NOT && place == body->source)
            place = place_of(body, leaf);
    const char *total = body->parameters.items[reduction->total].name;
    report_error(diagnostics, place,
                 "'%s' must combine its partial results, so either give it one input, of the type "
                 "%s, or only accumulate into '%s' with one of + * min max & | ^ && ||",
                 body->name, ir_layout(body, reduction->total)->name, total);
}

/* Returns false for a body that the indexed operations alone may use. */
static bool check_associative(Diagnostics *diagnostics, const Kernel *body, Shape shape)
{
    Reduction reduction = analyse_reduction(body);
    const TotalLeaf *leaf = find_unassociative_leaf(&reduction, shape);
    const char *total = body->parameters.items[reduction.total].name;
    if (leaf && !body->origin->function->is_operator)
        report_error(diagnostics, place_of(body, leaf),
                     "'%s' is not associative, but a reduction also combines partial results; "
                     "accumulate terms that do not use '%s', as in '%s += -x', and do the rest to "
                     "the result",
                     body->name, total, total);
    return !leaf;
}

static CompiledKernel compile_combiner(const Pipeline *pipeline, const Kernel *combiner,
                                       Variant variant)
{
    CompiledKernel compiled = optimise(pipeline, combiner, variant);
    Order order = find_order(combiner);
    compiled.commutes = order_commutes(&order);
    compiled.is_strict = order.is_strict;
    return compiled;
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
    LIST_ADD(body->arena, *kernels, compile_combiner(pipeline, combiner, VARIANT_COMBINER));
    LIST_LAST(*kernels).identity = reduction_identity(reduction);
    CompiledKernel whole = scalar_only(find_whole_numbers(hoist(body)), VARIANT_WHOLE);
    whole.may_skip = compile_question(pipeline, "may_skip", ask_if_indices_skip(whole.plain));
    whole.terms = terms.name;
    whole.combiner = LIST_LAST(*kernels).name;
    return whole;
}

static int count_float_extremes(const Kernel *kernel)
{
    int count = 0;
    FOR_EACH (instr, kernel->instrs)
        count += (*instr)->op == OP_MIN || (*instr)->op == OP_MAX;
    return count;
}

/* A comparison that has become a `max` would keep a NaN, if a debugger's form ran it as written. */
static bool runs_as_written(const Kernel *body, const Kernel *combiner)
{
    return count_float_extremes(combiner) <= count_float_extremes(body);
}

void add_reduction(const Pipeline *pipeline, CompiledKernels *kernels, Kernel *lowered)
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
    CompiledKernel whole = shape == SHAPE_MAPS
                               ? add_halves(pipeline, kernels, &reduction, combiner)
                               : compile_combiner(pipeline, combiner, VARIANT_WHOLE);
    if (shape != SHAPE_MAPS && runs_as_written(reduction.body, combiner))
        whole.watched = watched_form(pipeline, lowered, VARIANT_WHOLE);
    whole.identity = is_split ? reduction_identity(&reduction) : NULL;
    whole.is_unassociative = !check_associative(pipeline->diagnostics, combiner, shape);
    LIST_ADD(lowered->arena, *kernels, whole);
}
