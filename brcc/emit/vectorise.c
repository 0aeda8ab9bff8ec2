/* Chooses a kernel's SIMD forms: one for any position, and perhaps a leaner one for the interior.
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

const Kernel *simd_form(const Pipeline *pipeline, const Kernel *kernel)
{
    return stage(pipeline, "predicate", predicate(flatten_indices(find_lanes(pipeline, kernel))));
}

/* Constant indices make tables, private arrays and clamps fold away. Where little does, the longer
 * code only keeps the C compiler. */
static const Kernel *worth_unrolling(const Pipeline *pipeline, const Kernel *kernel)
{
    enum { SHORT_CODE = 320, LONG_CODE = 1600, MAX_EFFORT = 8000 };
    int effort = block_effort(kernel->body).cost;
    if (!kernel->body->has_loop || effort > MAX_EFFORT)
        return kernel;
    const Kernel *unrolled = unroll_within(kernel, 0, MAX_EFFORT);
    int cost = unrolled->body->cost;
    bool pays = cost <= SHORT_CODE || (cost <= LONG_CODE && 2 * cost <= effort);
    return pays ? stage(pipeline, "unroll", hoist(unrolled)) : kernel;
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

static void add_interior(const Pipeline *pipeline, CompiledKernel *compiled, const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Kernel *exact = arena_copy(arena, kernel, sizeof *kernel);
    exact->keeps_rounding = true;
    Rewriter question = {.builder = ir_start(arena_copy(arena, kernel, sizeof *kernel))};
    Box box = add_box_parameter(&question.builder);
    Interior interior = assume_interior(&question.builder, exact, &box, on_axis(0));
    if (interior.kernel == exact || !rounds_alike(interior.kernel, kernel))
        return;
    Kernel *inside =
        arena_copy(arena, stage(pipeline, "assume_interior", interior.kernel), sizeof *inside);
    inside->has_whole_gangs = true;
    const Kernel *with_runs = find_lanes(pipeline, inside);
    if (!is_much_leaner(inside, with_runs, kernel))
        return;
    add_answer(question.builder.kernel);
    question.builder.kernel->name = compiled->name;
    compiled->is_interior =
        compile_question(pipeline, "is_interior", finish_question(&question, interior.holds));
    if (!compiled->is_interior)
        return;
    CompiledKernel *form = NEW(arena, CompiledKernel);
    *form = (CompiledKernel){
        .name = arena_format(arena, "0interior_%s", compiled->name),
        .whole_name = compiled->whole_name,
        .plain = inside,
        .simd = stage(pipeline, "predicate", predicate(flatten_indices(with_runs))),
    };
    compiled->interior = form;
}

void vectorise(const Pipeline *pipeline, CompiledKernel *compiled)
{
    const Kernel *kernel = worth_unrolling(pipeline, compiled->plain);
    compiled->simd = simd_form(pipeline, kernel);
    if (ir_uses(kernel, OP_POSITION) && compiled->variant != VARIANT_REPORTER)
        add_interior(pipeline, compiled, kernel);
}
