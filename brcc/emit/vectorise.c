/* Chooses a kernel's SIMD forms: one for any position, perhaps a leaner one for the interior, and
 * perhaps one that spreads loops over the lanes.
 */
#include "emit/stages.h"
#include "passes/question.h"
#include "schedule/interior.h"
#include "simd/simd.h"

static const Kernel *find_lanes(const Pipeline *pipeline, const Kernel *kernel)
{
    if (kernel->body->has_loop)
        kernel = stage(pipeline, "share_inductions", share_inductions(kernel));
    return stage(pipeline, "find_runs", find_runs(kernel));
}

static const Kernel *masked(const Pipeline *pipeline, const Kernel *with_runs)
{
    return stage(pipeline, "predicate", predicate(flatten_indices(with_runs)));
}

const Kernel *simd_form(const Pipeline *pipeline, const Kernel *kernel)
{
    return masked(pipeline, find_lanes(pipeline, kernel));
}

/* In instructions: what is always worth unrolling, what may be, and what is not tried. */
enum { SHORT_CODE = 480, LONG_CODE = 1600, MAX_EFFORT = 8000 };

/* Gives the kernel itself if the result would be long. */
static const Kernel *unrolled(const Kernel *kernel)
{
    const Kernel *flat = kernel;
    for (int round = 0; round < 2;
         round++) /* the rows of a triangle are fixed only in the second */
        if (flat->body->has_loop && block_effort(flat->body).cost <= MAX_EFFORT << 2 * round)
            flat = hoist(unroll_within(flat, 0, MAX_EFFORT));
    if (flat != kernel)
        flat = promote_arrays(flat);
    return flat->body->cost <= LONG_CODE ? flat : kernel;
}

/* Constant indices make tables, private arrays and clamps fold away. Where little does, a test for
 * each gather only keeps the C compiler. */
static const Kernel *worth_unrolling(const Pipeline *pipeline, const Kernel *kernel)
{
    const Kernel *flat = unrolled(kernel);
    int cost = flat->body->cost;
    bool pays = cost <= SHORT_CODE || 2 * cost <= block_effort(kernel->body).cost ||
                ir_uses(kernel, OP_LOAD) > ir_uses(flat, OP_LOAD);
    return flat != kernel && pays ? stage(pipeline, "unroll", flat) : kernel;
}

/* The scalar and the vector forms of a function may differ in the last bit. */
static bool rounds_alike(const Kernel *inside, const Kernel *kernel)
{
    const Variance *own = find_variance(inside), *general = find_variance(kernel);
    FOR_EACH (instr, inside->instrs) {
        Op op = (*instr)->op;
        if (op == OP_FMA || !ir_rounds_by_target(op) || own[(*instr)->id] == VARIANCE_LANES)
            continue;
        FOR_EACH (other, kernel->instrs)
            if ((*other)->op == op && (*other)->source == (*instr)->source &&
                general[(*other)->id] == VARIANCE_LANES)
                return false;
    }
    return true;
}

/* Each run saves a test, at the least. */
static bool is_much_leaner(const Kernel *inside, const Kernel *with_runs, const Kernel *kernel)
{
    enum { RUN_SAVING = 8, SHARE = 8 };
    int runs = 0;
    FOR_EACH (instr, with_runs->instrs)
        runs += (*instr)->op == OP_RUN;
    int saved = kernel->body->cost - inside->body->cost + RUN_SAVING * runs;
    return (runs > 0 || ir_uses(with_runs, OP_ACROSS)) && SHARE * saved >= kernel->body->cost;
}

static CompiledKernel *added_form(const CompiledKernel *compiled, const char *kind)
{
    Arena *arena = compiled->plain->arena;
    CompiledKernel *form = NEW(arena, CompiledKernel);
    form->name = arena_format(arena, "0%s_%s", kind, compiled->name);
    form->whole_name = compiled->whole_name;
    form->plain = compiled->plain;
    form->watched = compiled->watched;
    return form;
}

/* Each variant of a kernel has questions of its own. */
static const CompiledKernel *ask(const Pipeline *pipeline, const CompiledKernel *compiled,
                                 const char *topic, const Kernel *question)
{
    return compile_question(
        pipeline, arena_format(compiled->plain->arena, "%s_%s", topic, compiled->name), question);
}

static void add_interior(const Pipeline *pipeline, CompiledKernel *compiled, const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Kernel *general = arena_copy(arena, kernel, sizeof *kernel);
    general->keeps_rounding = true;
    const Kernel *exact = unrolled(general);
    Rewriter question = {.builder = ir_start(arena_copy(arena, kernel, sizeof *kernel))};
    Box box = add_box_parameter(&question.builder);
    Interior interior = assume_interior(&question.builder, exact, &box, on_axis(0));
    if (!rounds_alike(interior.kernel, kernel))
        return;
    Kernel *inside =
        arena_copy(arena, stage(pipeline, "assume_interior", interior.kernel), sizeof *inside);
    inside->has_whole_gangs = true;
    const Kernel *with_runs = find_lanes(pipeline, inside);
    bool is_leaner = interior.kernel != exact && is_much_leaner(inside, with_runs, exact);
    const Kernel *joined = join_channels(with_runs);
    if (joined != with_runs)
        with_runs = stage(pipeline, "join_channels", joined);
    const Kernel *narrow = narrow_lanes(with_runs, &question.builder, &box, &interior.holds);
    if (narrow)
        with_runs = stage(pipeline, "narrow_lanes", narrow);
    if (!is_leaner && !narrow && !(with_runs->channels && writes_only_narrow(with_runs)))
        return;
    add_answer(question.builder.kernel);
    compiled->is_interior =
        ask(pipeline, compiled, "is_interior", finish_question(&question, interior.holds));
    if (!compiled->is_interior)
        return;
    CompiledKernel *form = added_form(compiled, "interior");
    form->simd = masked(pipeline, with_runs);
    form->goes_in_strips = compiled->goes_in_strips;
    compiled->interior = form;
}

/* A probe or a counter has to foresee the very sums that the kernel makes. */
static bool may_spread(const CompiledKernel *compiled)
{
    Variant variant = compiled->variant;
    return (variant == VARIANT_WHOLE || variant == VARIANT_TERMS) &&
           !compiled->plain->has_reports && !compiled->tiling.nests.count;
}

static void add_spread(const Pipeline *pipeline, CompiledKernel *compiled, Spreading spreading)
{
    CompiledKernel *form = compiled;
    if (spreading.question) {
        compiled->spread = form = added_form(compiled, "spread");
        compiled->may_spread = ask(pipeline, compiled, "may_spread", spreading.question);
    }
    form->is_ragged = spreading.is_ragged;
    form->simd = simd_form(pipeline, stage(pipeline, "spread_trips", spreading.kernel));
}

void vectorise(const Pipeline *pipeline, CompiledKernel *compiled)
{
    const Kernel *kernel = worth_unrolling(pipeline, compiled->plain);
    Spreading spreading = may_spread(compiled) ? spread_trips(kernel) : (Spreading){0};
    if (spreading.kernel)
        add_spread(pipeline, compiled, spreading);
    if (compiled->simd)
        return;
    const Kernel *with_runs = find_lanes(pipeline, kernel);
    compiled->goes_in_strips = lanes_lie_apart(with_runs);
    compiled->simd = masked(pipeline, with_runs);
    bool may_gain = ir_uses(kernel, OP_POSITION) || writes_only_narrow(kernel);
    if (may_gain && compiled->variant != VARIANT_REPORTER && !ir_combines(kernel))
        add_interior(pipeline, compiled, kernel);
}
