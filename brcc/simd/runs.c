/* Chooses how each gather and scatter reaches its lanes' elements.
 *
 *     run      they lie at equal distances, so vectors move; where that needs a test, the other arm
 *              takes the indices as they are
 *     near     they probably lie within one vector of each other, as in g[x / 2]
 *     across   each lane goes along a row of its own, as in g[x][k], so rows are read ahead
 */
#include "simd/ramp.h"
#include "simd/simd.h"
#include "simd/steps.h"

#include <stdlib.h>

/* From here on each lane has a line of the cache to itself. */
enum { LEAST_ROW_STRIDE = 16 };

typedef struct RunFinder {
    Rewriter rewriter;
    RampFinder ramps;
    Steps steps;
    Instr **sure_runs; /* by id of an index: a run that needs no test */
    const Instr *loop; /* the innermost, */
    int depth;         /* and how many stand around that */
} RunFinder;

static bool varies(const RunFinder *finder, const Instr *value)
{
    return finder->ramps.variance[value->id] == VARIANCE_LANES;
}

/* Whether the next trip, or outside loops the next row of the launch, takes the next column. */
static bool goes_along_rows(const RunFinder *finder, const Instr *element)
{
    return finder->loop ? steps_along_trips(&finder->steps, element, finder->loop, finder->depth)
                        : steps_along_axis(&finder->steps, element, 1);
}

static bool is_in_one_row(const RunFinder *finder, const Instr *element)
{
    for (int d = 1; element->op == OP_ELEMENT && d < MAX_RANK; d++)
        if (varies(finder, arg(element, d)))
            return false;
    return true;
}

/* Whether it goes from a position through a division or a scaling, and so may creep along. */
static bool creeps(const RunFinder *finder, const Instr *index, int depth)
{
    enum { MAX_DEPTH = 8 };
    Op op = index->op;
    if (!varies(finder, index) || has_trait(index, ORDERED) || depth == MAX_DEPTH ||
        finder->steps.dependence[index->id] & (ON_GATHER | ON_ELEMENT))
        return false;
    if (op == OP_SDIV || op == OP_UDIV || op == OP_SSHR || op == OP_USHR || op == OP_FTOS ||
        op == OP_RESIZE)
        return true;
    for (int i = 0; op != OP_MUL && op != OP_AND && op != OP_SREM && i < index->args.count; i++)
        if (creeps(finder, arg(index, i), depth + 1))
            return true;
    return false;
}

static Instr *described(RunFinder *finder, Op op, const Instr *access, Instr *index)
{
    int size = ir_layout(finder->rewriter.builder.kernel, access->slot)->size;
    bool suits = access->op == OP_GATHER && can_read_ahead(size) && (op == OP_ACROSS || size <= 4);
    return suits ? ir_build(&finder->rewriter.builder, op, IR_I32, access->slot, 0, &index) : index;
}

static bool is_like(const Instr *next, const Instr *access)
{
    return next && next->op == access->op && next->slot == access->slot &&
           arg(next, 0) == arg(access, 0);
}

/* Copies the accesses to one element's leaves, which stand together from `old` on. */
static InstrList access_leaves(Rewriter *rewriter, const Instr *old, Instr *index)
{
    InstrList values = {0};
    for (const Instr *leaf = old; is_like(leaf, old); leaf = leaf->next) {
        Instr *args[MAX_OPERANDS] = {index};
        for (int i = 1; i < leaf->args.count; i++)
            args[i] = copied_arg(rewriter, leaf, i);
        Instr *value =
            ir_build(&rewriter->builder, leaf->op, leaf->type, leaf->slot, leaf->part, args);
        LIST_ADD(rewriter->builder.kernel->arena, values, value);
    }
    return values;
}

static Instr *access_all(Rewriter *rewriter, const Instr *old, Instr *index)
{
    InstrList values = access_leaves(rewriter, old, index);
    const Instr *leaf = old;
    for (int i = 0; i < values.count; i++, leaf = leaf->next)
        rewriter->copies[leaf->id] = values.items[i];
    return values.items[0];
}

static Instr *access_either(RunFinder *finder, const Instr *old, Instr *row, Ramp column)
{
    Rewriter *rewriter = &finder->rewriter;
    Builder *builder = &rewriter->builder;
    Instr *branch = ir_open_if(builder, finder->ramps.holds);
    InstrList quick =
        access_leaves(rewriter, old, ir_run(builder, row, column.first, column.stride));
    ir_else(builder, branch);
    Instr *index = recompute_lanes(&finder->ramps, arg(old, 0));
    bool is_near = column.stride == 0 || column.stride == 1;
    InstrList slow =
        access_leaves(rewriter, old, is_near ? described(finder, OP_NEAR, old, index) : index);
    ir_close_if(builder, branch);
    const Instr *leaf = old;
    for (int i = 0; i < quick.count; i++, leaf = leaf->next)
        rewriter->copies[leaf->id] = leaf->type == IR_VOID
                                         ? quick.items[i]
                                         : ir_merge(builder, branch, quick.items[i], slow.items[i]);
    return copy_of(rewriter, old);
}

/* The number of the first element in the lanes' row; NULL unless they probably share one. */
static Instr *find_row(RunFinder *finder, const Instr *element)
{
    Builder *builder = &finder->rewriter.builder;
    Instr *indices[MAX_RANK] = {ir_integer(builder, IR_I32, 0)};
    if (element->op != OP_ELEMENT)
        return indices[0];
    for (int d = 1; d < MAX_RANK; d++) {
        Ramp ramp = find_ramp(&finder->ramps, arg(element, d));
        if (!ramp.first || ramp.stride)
            return NULL;
        indices[d] = ramp.first;
    }
    return ir_build(builder, OP_ELEMENT, IR_I32, element->slot, 0, indices);
}

static Instr *copy_access(RunFinder *finder, const Instr *old)
{
    Rewriter *rewriter = &finder->rewriter;
    const Instr *element = arg(old, 0);
    Instr **sure = &finder->sure_runs[element->id], *index = copy_of(rewriter, element);
    if (*sure && (*sure)->block->is_open)
        return access_all(rewriter, old, *sure);
    start_ramps(&finder->ramps);
    Instr *row = find_row(finder, element);
    Ramp column = row ? find_ramp(&finder->ramps, column_of(element)) : (Ramp){0};
    bool is_run = column.first && !ir_is_integer(finder->ramps.holds, 0);
    if ((!is_run || abs(column.stride) >= LEAST_ROW_STRIDE) && goes_along_rows(finder, element)) {
        Instr *across = described(finder, OP_ACROSS, old, index);
        if (across != index)
            return access_all(rewriter, old, across);
    }
    if (is_run && ir_is_integer(finder->ramps.holds, 1))
        return access_all(rewriter, old,
                          *sure = ir_run(&rewriter->builder, row, column.first, column.stride));
    if (is_run)
        return access_either(finder, old, row, column);
    bool is_near = is_in_one_row(finder, element) && creeps(finder, column_of(element), 0);
    return access_all(rewriter, old, is_near ? described(finder, OP_NEAR, old, index) : index);
}

static bool divides(const Instr *instr)
{
    return instr->op == OP_SDIV || instr->op == OP_UDIV || instr->op == OP_SREM ||
           instr->op == OP_UREM;
}

/* Of `i / w` and `i % w`, one scalar division mostly serves the gang. */
static Instr *copy_division(RunFinder *finder, const Instr *old)
{
    Builder *builder = &finder->rewriter.builder;
    start_ramps(&finder->ramps);
    Ramp ramp = arg(old, 1)->op == OP_CONST ? (Ramp){0} : find_ramp(&finder->ramps, old);
    if (!ramp.first)
        return copy_instr(&finder->rewriter, old);
    Instr *steps = ir_binary(builder, OP_MUL, ir_build(builder, OP_LANE, IR_I32, 0, 0, NULL),
                             ir_integer(builder, IR_I32, ramp.stride));
    Instr *branch = ir_open_if(builder, finder->ramps.holds);
    Instr *quick = ir_binary(builder, OP_ADD, ramp.first, steps);
    ir_else(builder, branch);
    Instr *slow = recompute_lanes(&finder->ramps, old);
    ir_close_if(builder, branch);
    return ir_merge(builder, branch, quick, slow);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    RunFinder *finder = (RunFinder *)rewriter;
    if (old->op == OP_LOOP) {
        const Instr *outer = finder->loop;
        finder->loop = old;
        finder->depth++;
        copy_instr(rewriter, old);
        finder->depth--;
        finder->loop = outer;
        return NULL;
    }
    if (divides(old) && varies(finder, old))
        return copy_division(finder, old);
    bool is_access = old->op == OP_GATHER || old->op == OP_REREAD || old->op == OP_SCATTER;
    return is_access && varies(finder, arg(old, 0)) && arg(old, 0)->op != OP_RUN
               ? copy_access(finder, old)
               : copy_instr(rewriter, old);
}

Kernel *find_runs(const Kernel *kernel)
{
    RunFinder finder = {.steps = find_steps(kernel),
                        .sure_runs = NEW_ARRAY(kernel->arena, Instr *, kernel->instrs.count),
                        .depth = -1};
    finder.ramps = new_ramp_finder(&finder.rewriter, kernel, find_variance(kernel));
    return rewrite_kernel(&finder.rewriter, kernel, visit);
}

bool lanes_lie_apart(const Kernel *kernel)
{
    const Dependence *dependence = find_dependence(kernel);
    FOR_EACH (item, kernel->instrs) {
        const Instr *index = *item;
        if (index->op == OP_ACROSS ||
            (index->op == OP_RUN && llabs(ir_signed_value(arg(index, 2))) >= LEAST_ROW_STRIDE))
            return true;
        for (int d = 1; index->op == OP_ELEMENT && d < MAX_RANK; d++)
            if ((dependence[arg(index, d)->id] & (on_axis(0) | ON_GATHER | ON_ELEMENT)) ==
                on_axis(0))
                return true;
    }
    return false;
}
