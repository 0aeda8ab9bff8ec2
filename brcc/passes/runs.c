/* Finds gathers whose lanes probably read neighbouring elements, such as g[y][x + 1].
 *
 * The index is followed back to the x position. Each step is redone on the first lane alone, in
 * integers, along with the test that it keeps the lanes consecutive: no clamp bites, and floats
 * stay whole and exact. When all tests pass the gang loads a run; else it gathers as written. */
#include <brook/private/kernel.h>

#include "passes/passes.h"

enum { MAX_STEPS = 24 };

typedef struct RunFinder {
    Rewriter rewriter;
    const Variance *variance;
} RunFinder;

/* If `holds`, lane i of the value is `first` + i. */
typedef struct Run {
    Builder *builder;
    Instr *first, *holds;
} Run;

static bool varies(const RunFinder *finder, const Instr *value)
{
    return finder->variance[value->id] == VARIANCE_LANES;
}

/* The operand through which a run passes, or -1 if none can. */
static int run_operand(const RunFinder *finder, const Instr *instr)
{
    int found = -1;
    for (int i = 0; i < instr->args.count; i++) {
        if (varies(finder, arg(instr, i)) && found >= 0)
            return -1;
        found = varies(finder, arg(instr, i)) ? i : found;
    }
    if (instr->type != IR_I32 && instr->type != IR_F32)
        return -1;
    switch (instr->op) {
    case OP_ADD:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_MIN:
    case OP_MAX:
    case OP_STOF:
    case OP_FTOS:
    case OP_FLOOR:
        return found;
    case OP_SUB:
    case OP_RESIZE:
        return found == 0 ? 0 : -1;
    case OP_FMA:
        return found == 2 ? 2 : -1;
    default:
        return -1;
    }
}

/* Lists the steps from the index back to the position, and returns their count, or -1. */
static int trace(const RunFinder *finder, const Instr *index, const Instr **steps)
{
    int count = 0;
    for (; index->op != OP_POSITION; count++) {
        int next = run_operand(finder, index);
        if (next < 0 || count == MAX_STEPS)
            return -1;
        steps[count] = index;
        index = arg(index, next);
    }
    return count;
}

static void require(Run *run, Op comparison, Instr *a, Instr *b)
{
    run->holds =
        ir_binary(run->builder, OP_AND, run->holds, ir_binary(run->builder, comparison, a, b));
}

static Instr *constant(const Run *run, int64_t value)
{
    return ir_integer(run->builder, IR_I32, value);
}

static void require_exact(Run *run, Instr *whole)
{
    enum { LIMIT = EXACT_FLOATS - BRT_MAX_GANG };
    require(run, OP_ULE, ir_binary(run->builder, OP_ADD, whole, constant(run, LIMIT)),
            constant(run, 2 * (int64_t)LIMIT));
}

static Instr *require_whole(Run *run, Instr *value)
{
    Instr *whole = ir_convert(run->builder, OP_FTOS, IR_I32, value);
    require(run, OP_EQ, ir_convert(run->builder, OP_STOF, IR_F32, whole), value);
    return whole;
}

static void follow_integer_step(Run *run, Op op, Instr *other, Instr *third)
{
    Builder *builder = run->builder;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        run->first = ir_binary(builder, op, run->first, other);
        break;
    case OP_RESIZE:
        require(run, OP_EQ, other, third);
        break;
    case OP_SMAX:
        require(run, OP_SLE, other, run->first);
        require(run, OP_SLE, run->first, constant(run, INT32_MAX - BRT_MAX_GANG));
        break;
    case OP_SMIN:
    case OP_UMIN: {
        Instr *gang = ir_build(builder, OP_GANG_SIZE, IR_I32, 0, 0, NULL);
        require(run, op == OP_SMIN ? OP_SLE : OP_ULE, run->first, other);
        require(run, OP_ULE, ir_binary(builder, OP_SUB, gang, constant(run, 1)),
                ir_binary(builder, OP_SUB, other, run->first));
        break;
    }
    default: /* from a whole float */
        break;
    }
}

static void follow_float_step(Run *run, Op op, Instr *other, Instr *third)
{
    Builder *builder = run->builder;
    if (op == OP_FMA) {
        require_whole(run, other);
        require_whole(run, third);
        Instr *product = require_whole(run, ir_binary(builder, OP_MUL, other, third));
        require_exact(run, product);
        run->first = ir_binary(builder, OP_ADD, run->first, product);
    } else if (op == OP_MIN || op == OP_MAX) {
        follow_integer_step(run, op == OP_MIN ? OP_SMIN : OP_SMAX, require_whole(run, other), NULL);
    } else if (op == OP_ADD || op == OP_SUB) {
        follow_integer_step(run, op, require_whole(run, other), NULL);
    }
    require_exact(run, run->first);
}

/* The bias of a float index, `(int)(v + 0.25f)`, changes no whole number from 0 up. */
static bool is_index_bias(const Instr *step, const Instr *user)
{
    return ir_is_biased(step) && user->op == OP_FTOS;
}

static Run follow(RunFinder *finder, const Instr **steps, int count)
{
    Builder *builder = &finder->rewriter.builder;
    Run run = {builder, ir_build(builder, OP_GANG_START, IR_I32, 0, 0, NULL),
               ir_bool(builder, true)};
    for (int i = count; i-- > 0;) {
        const Instr *step = steps[i];
        Instr *others[2] = {0}, **next = others;
        FOR_EACH (item, step->args)
            if (!varies(finder, *item))
                *next++ = copy_of(&finder->rewriter, *item);
        if (i > 0 && is_index_bias(step, steps[i - 1]))
            require(&run, OP_SLE, constant(&run, 0), run.first);
        else if (step->type == IR_F32)
            follow_float_step(&run, step->op, others[0], others[1]);
        else
            follow_integer_step(&run, step->op, others[0], others[1]);
    }
    return run;
}

/* Computes the lanes' indices anew, so that the usual path never pays for them. */
static Instr *recompute(RunFinder *finder, const Instr **steps, int count)
{
    Builder *builder = &finder->rewriter.builder;
    Instr *index = ir_build(builder, OP_POSITION, IR_I32, 0, 0, NULL);
    builder->repeats_values = true;
    for (int i = count; i-- > 0;) {
        const Instr *step = steps[i];
        Instr *args[MAX_OPERANDS] = {0};
        for (int k = 0; k < step->args.count; k++)
            args[k] = varies(finder, arg(step, k)) ? index : copied_arg(&finder->rewriter, step, k);
        index = ir_build(builder, step->op, step->type, 0, 0, args);
    }
    builder->repeats_values = false;
    return index;
}

/* Builds the gathers of one element's leaves, which stand together from `old` on. */
static InstrList gather_leaves(Builder *builder, const Instr *old, Op op, Instr *index)
{
    InstrList leaves = {0};
    for (const Instr *leaf = old; leaf && leaf->op == OP_GATHER && arg(leaf, 0) == arg(old, 0);
         leaf = leaf->next) {
        Instr *value = ir_build(builder, op, leaf->type, leaf->slot, leaf->part, &index);
        LIST_ADD(builder->kernel->arena, leaves, value);
    }
    return leaves;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    RunFinder *finder = (RunFinder *)rewriter;
    Builder *builder = &rewriter->builder;
    const Instr *steps[MAX_STEPS];
    int count =
        old->op == OP_GATHER && varies(finder, old) ? trace(finder, arg(old, 0), steps) : -1;
    if (count < 0)
        return copy_instr(rewriter, old);

    Run run = follow(finder, steps, count);
    Instr *branch = ir_open_if(builder, run.holds);
    InstrList loaded = gather_leaves(builder, old, OP_GATHER_RUN, run.first);
    ir_else(builder, branch);
    InstrList gathered = gather_leaves(builder, old, OP_GATHER, recompute(finder, steps, count));
    ir_close_if(builder, branch);
    const Instr *leaf = old;
    for (int i = 0; i < loaded.count; i++, leaf = leaf->next)
        rewriter->copies[leaf->id] = ir_merge(builder, branch, loaded.items[i], gathered.items[i]);
    return copy_of(rewriter, old);
}

Kernel *find_runs(const Kernel *kernel)
{
    RunFinder finder = {.variance = find_variance(kernel)};
    return rewrite_kernel(&finder.rewriter, kernel, visit);
}
