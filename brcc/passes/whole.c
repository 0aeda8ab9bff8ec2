/* Computes in integers the indices and loop counters that a program writes as floats.
 *
 * A float that is provably a small whole number gets a twin, the same number as an i32. Whatever
 * converts the float to an integer then takes the twin, and a float that only served as an index is
 * left dead. */
#include "passes/counter.h"
#include "passes/rewrite.h"

#include <math.h>
#include <stdlib.h>

enum {
    EXACT_FLOATS = 1 << 24,
    /* `indexof` comes right up to EXACT_FLOATS. An index a little beyond, as in g[p.x + 3], is
     * taken exactly where a float would have rounded. */
    INDEX_MARGIN = 1 << 12,
};

typedef struct Range {
    int64_t low, high;
} Range;

typedef struct Whole {
    Instr *twin; /* NULL if nothing is known */
    Range range;
    bool uses_margin;
} Whole;

typedef struct WholeFinder {
    Rewriter rewriter;
    const Kernel *old;
    Whole *wholes; /* by old id */
} WholeFinder;

static int64_t lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t higher(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static Range hull(Range a, Range b)
{
    return (Range){lower(a.low, b.low), higher(a.high, b.high)};
}

static Range scaled(Range range, int64_t factor)
{
    int64_t a = range.low * factor, b = range.high * factor;
    return (Range){lower(a, b), higher(a, b)};
}

static Range combined(Op op, Range a, Range b)
{
    switch (op) {
    case OP_ADD:
        return (Range){a.low + b.low, a.high + b.high};
    case OP_SUB:
        return (Range){a.low - b.high, a.high - b.low};
    case OP_MUL:
        return hull(scaled(a, b.low), scaled(a, b.high));
    case OP_SMIN:
        return (Range){lower(a.low, b.low), lower(a.high, b.high)};
    default:
        return (Range){higher(a.low, b.low), higher(a.high, b.high)};
    }
}

static Whole whole_in(Instr *twin, Range range, bool uses_margin)
{
    int64_t magnitude = higher(-range.low, range.high);
    if (magnitude > EXACT_FLOATS + INDEX_MARGIN)
        return (Whole){0};
    return (Whole){twin, range, uses_margin || magnitude > EXACT_FLOATS};
}

static Whole whole_of(const WholeFinder *finder, const Instr *old)
{
    return finder->wholes[old->id];
}

static Whole constant(WholeFinder *finder, double value)
{
    if (!(fabs(value) <= EXACT_FLOATS) || value != (int)value)
        return (Whole){0};
    int whole = (int)value;
    return whole_in(ir_integer(&finder->rewriter.builder, IR_I32, whole), (Range){whole, whole},
                    false);
}

static Whole combine(WholeFinder *finder, Op op, Whole a, Whole b)
{
    if (!a.twin || !b.twin)
        return (Whole){0};
    return whole_in(ir_binary(&finder->rewriter.builder, op, a.twin, b.twin),
                    combined(op, a.range, b.range), a.uses_margin || b.uses_margin);
}

/* The runtime keeps a stream's extents within EXACT_FLOATS if `indexof` is taken of it. */
static bool is_float_position(const Kernel *kernel, const Instr *position)
{
    if (position->op == OP_RESIZE)
        return kernel->parameters.items[arg(position, 1)->slot].has_float_positions;
    FOR_EACH (parameter, kernel->parameters)
        if (parameter->kind == PARAMETER_OUTPUT && parameter->has_float_positions)
            return true;
    return false;
}

/* Of `index + 0.25`, the index. */
static Whole unbiased(const WholeFinder *finder, const Instr *old)
{
    bool is_biased = old->op == OP_ADD && ir_is_float(arg(old, 1), 0.25);
    return is_biased ? whole_of(finder, arg(old, 0)) : (Whole){0};
}

static Whole find_whole(WholeFinder *finder, const Instr *old, Instr *copy)
{
    Whole operands[3] = {0};
    for (int i = 0; i < old->args.count; i++)
        operands[i] = whole_of(finder, arg(old, i));
    switch (old->op) {
    case OP_CONST:
        return constant(finder, old->type == IR_F32 ? old->floating : (double)ir_signed_value(old));
    case OP_POSITION:
    case OP_RESIZE:
        return is_float_position(finder->old, old)
                   ? whole_in(copy, (Range){0, EXACT_FLOATS - 1}, false)
                   : (Whole){0};
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SMIN:
    case OP_SMAX:
        return combine(finder, old->op, operands[0], operands[1]);
    case OP_MIN:
    case OP_MAX:
        return combine(finder, old->op == OP_MIN ? OP_SMIN : OP_SMAX, operands[0], operands[1]);
    case OP_NEG:
        return combine(finder, OP_SUB, constant(finder, 0), operands[0]);
    case OP_FLOOR:
        return operands[0].twin ? operands[0] : unbiased(finder, arg(old, 0));
    case OP_STOF:
        return operands[0];
    case OP_FTOS:
        return operands[0].uses_margin ? (Whole){0} : operands[0];
    default:
        return (Whole){0};
    }
}

/* The integer that a float bound lets a whole counter reach or keeps it from, to the same effect.
 */
static Instr *integer_bound(WholeFinder *finder, Counter counter)
{
    Builder *builder = &finder->rewriter.builder;
    Whole whole = whole_of(finder, counter.bound);
    if (whole.twin && !whole.uses_margin)
        return whole.twin;
    Instr *bound = copy_of(&finder->rewriter, counter.bound);
    bool rises = counter.step > 0;
    Instr *rounded = ir_unary(builder, rises == counter.includes_bound ? OP_FLOOR : OP_CEIL, bound);
    return ir_select(builder, ir_binary(builder, OP_EQ, bound, bound),
                     ir_convert(builder, OP_FTOS, IR_I32, rounded),
                     ir_integer(builder, IR_I32, rises ? INT32_MIN : INT32_MAX));
}

/* A float that counts in ones sticks at EXACT_FLOATS, so it gets no further in a loop that ends. */
static Whole count(const WholeFinder *finder, const Instr *loop, Counter counter)
{
    Whole first = whole_of(finder, arg(counter.value, 0)), bound = whole_of(finder, counter.bound);
    if (!first.twin || first.uses_margin || counter.is_unsigned)
        return (Whole){0};
    int64_t end = (int64_t)counter.step * EXACT_FLOATS;
    if (bound.twin)
        end = (counter.step > 0 ? bound.range.high : bound.range.low) + counter.step;
    else if (counter.value->type != IR_F32 || abs(counter.step) != 1 ||
             loop->control->breaks.count != 1)
        return (Whole){0};
    Whole whole = whole_in(first.twin, hull(first.range, (Range){end, end}), bound.uses_margin);
    return whole.uses_margin ? (Whole){0} : whole;
}

static void copy_float_counted_loop(WholeFinder *finder, const Instr *old, Counter counter)
{
    Rewriter *rewriter = &finder->rewriter;
    Builder *builder = &rewriter->builder;
    Whole *whole = &finder->wholes[counter.value->id];
    Instr *bound = integer_bound(finder, counter);
    Instr *twin = whole->twin = ir_add_carried(builder, open_loop_copy(rewriter, old), whole->twin);
    Op below = counter.includes_bound ? OP_SLE : OP_SLT;
    rewriter->copies[counter.test->id] = counter.step > 0 ? ir_binary(builder, below, twin, bound)
                                                          : ir_binary(builder, below, bound, twin);
    /* A float that might start as -0 has to go on counting for itself. */
    Instr **value = &rewriter->copies[counter.value->id], *carried = *value;
    if (arg(carried, 0)->op == OP_STOF ||
        (arg(carried, 0)->op == OP_CONST && !ir_is_float(arg(carried, 0), -0.0)))
        *value = ir_convert(builder, OP_STOF, IR_F32, twin);
    rewrite_block(rewriter, &old->control->blocks[0]);
    *value = carried;
    ir_carry(twin, ir_binary(builder, OP_ADD, twin, ir_integer(builder, IR_I32, counter.step)));
    close_loop_copy(rewriter, old);
}

static void copy_loop(WholeFinder *finder, const Instr *old)
{
    Rewriter *rewriter = &finder->rewriter;
    Counter counter = find_counter(old);
    Whole whole = counter.value ? count(finder, old, counter) : (Whole){0};
    if (!whole.twin) {
        copy_instr(rewriter, old);
        return;
    }
    finder->wholes[counter.value->id] = whole;
    if (counter.value->type == IR_F32) {
        copy_float_counted_loop(finder, old, counter);
        return;
    }
    open_loop_copy(rewriter, old);
    finder->wholes[counter.value->id].twin = copy_of(rewriter, counter.value);
    rewrite_block(rewriter, &old->control->blocks[0]);
    close_loop_copy(rewriter, old);
}

/* What stands for a conversion to an integer, or NULL. The two forms of an index are lowering's:
 * (int)floor(v + 0.25), and max((int)(v + 0.25), 0) where it is clamped. */
static Instr *take_twin(WholeFinder *finder, const Instr *old)
{
    if (old->op == OP_FTOS) {
        const Instr *value = arg(old, 0);
        Whole whole = whole_of(finder, value);
        bool is_index = value->op == OP_FLOOR && unbiased(finder, arg(value, 0)).twin;
        return is_index || !whole.uses_margin ? whole.twin : NULL;
    }
    if (old->op != OP_SMAX || arg(old, 0)->op != OP_FTOS || !ir_is_integer(arg(old, 1), 0))
        return NULL;
    return combine(finder, OP_SMAX, unbiased(finder, arg(arg(old, 0), 0)), constant(finder, 0))
        .twin;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    WholeFinder *finder = (WholeFinder *)rewriter;
    if (old->op == OP_LOOP) {
        copy_loop(finder, old);
        return NULL;
    }
    if (old->type != IR_I32 && old->type != IR_F32)
        return copy_instr(rewriter, old);
    Instr *twin = take_twin(finder, old);
    Instr *copy = twin ? twin : copy_instr(rewriter, old);
    finder->wholes[old->id] = find_whole(finder, old, copy);
    return copy;
}

Kernel *find_whole_numbers(const Kernel *kernel)
{
    WholeFinder finder = {.old = kernel,
                          .wholes = NEW_ARRAY(kernel->arena, Whole, kernel->instrs.count)};
    return rewrite_kernel(&finder.rewriter, kernel, visit);
}
