/* Computes in integers the indices and loop counters that a program writes as floats.
 *
 * A float that is provably a small whole number gets a twin, the same number as an i32. Whatever
 * converts the float to an integer then takes the twin, and a float that only served as an index is
 * left dead. Past 2^24, where the float would round, only an index takes the twin. */
#include "passes/counter.h"
#include "passes/passes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct Range {
    int64_t low, high;
} Range;

typedef struct Whole {
    Instr *twin; /* NULL if nothing is known */
    Range range;
    bool may_round; /* the float, or one that it is made of */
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

static int64_t magnitude(Range range)
{
    return higher(-range.low, range.high);
}

static Whole whole_in(Instr *twin, Range range, bool may_round)
{
    if (magnitude(range) > INT32_MAX)
        return (Whole){0};
    return (Whole){twin, range, may_round || magnitude(range) > EXACT_FLOATS};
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
                    combined(op, a.range, b.range), a.may_round || b.may_round);
}

/* The runtime keeps a stream's extents within EXACT_FLOATS if `indexof` is taken of it. */
static bool is_float_position(const Kernel *kernel, const Instr *position)
{
    if (position->op == OP_RESIZE)
        return kernel->parameters.items[arg(position, 1)->slot].has_float_positions;
    return kernel->has_float_positions;
}

/* Of `index + 0.25`, the index. */
static Whole unbiased(const WholeFinder *finder, const Instr *old)
{
    return ir_is_biased(old) ? whole_of(finder, arg(old, 0)) : (Whole){0};
}

static Whole find_whole(WholeFinder *finder, const Instr *old, Instr *copy)
{
    Whole operands[MAX_OPERANDS] = {0};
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
        return operands[0].may_round ? (Whole){0} : operands[0];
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
    if (whole.twin && !whole.may_round)
        return whole.twin;
    Instr *bound = copy_of(&finder->rewriter, counter.bound);
    bool rises = counter.step > 0;
    Instr *rounded = ir_unary(builder, rises == counter.includes_bound ? OP_FLOOR : OP_CEIL, bound);
    return ir_select(builder, ir_binary(builder, OP_EQ, bound, bound),
                     ir_convert(builder, OP_FTOS, IR_I32, rounded),
                     ir_integer(builder, IR_I32, rises ? INT32_MIN : INT32_MAX));
}

/* What a counter passes through, until the step that takes it past its bound. */
static Range travelled(Range first, Range bound, int step)
{
    int64_t end = (step > 0 ? bound.high : bound.low) + step;
    return hull(first, (Range){end, end});
}

/* A float that counts in ones sticks at EXACT_FLOATS, so it gets no further in a loop that ends. */
static Whole count(const WholeFinder *finder, const Instr *loop, Counter counter)
{
    Whole first = whole_of(finder, arg(counter.value, 0)), bound = whole_of(finder, counter.bound);
    if (!first.twin || first.may_round || counter.is_unsigned)
        return (Whole){0};
    if (!bound.twin) {
        if (counter.value->type != IR_F32 || abs(counter.step) != 1 ||
            loop->control->breaks.count != 1)
            return (Whole){0};
        bound.range = (Range){1 - EXACT_FLOATS, EXACT_FLOATS - 1};
    }
    Whole whole =
        whole_in(first.twin, travelled(first.range, bound.range, counter.step), bound.may_round);
    return whole.may_round ? (Whole){0} : whole;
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
        return is_index || !whole.may_round ? whole.twin : NULL;
    }
    if (old->op != OP_SMAX || arg(old, 0)->op != OP_FTOS || !ir_is_integer(arg(old, 1), 0))
        return NULL;
    return combine(finder, OP_SMAX, unbiased(finder, arg(arg(old, 0), 0)), constant(finder, 0))
        .twin;
}

/* Whether a float, before or after its step, counts from a constant to where floats skip. */
static bool counts_too_far(const Instr *value, const Instr *bound)
{
    bool is_stepped = value->op == OP_ADD || value->op == OP_SUB;
    const Instr *counter = is_stepped ? arg(value, 0) : value;
    if (counter->op != OP_CARRIED || arg(counter, 0)->op != OP_CONST || bound->op != OP_CONST)
        return false;
    const Instr *next = arg(counter, 1);
    if ((next->op != OP_ADD && next->op != OP_SUB) || arg(next, 0) != counter ||
        arg(next, 1)->op != OP_CONST)
        return false;
    double reach =
        fmax(fabs(arg(counter, 0)->floating), fabs(bound->floating)) + fabs(arg(next, 1)->floating);
    return reach > EXACT_FLOATS && reach < 0x1p33;
}

/* LLVM, which is clang and most OpenCL drivers, turns such a counter into an int that does not
 * round. It misses one that is tested through a `min`, which here changes nothing. */
static Instr *copy_float_test(Rewriter *rewriter, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    Instr *sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = copy_of(rewriter, arg(old, i));
        if (counts_too_far(arg(old, i), arg(old, 1 - i)))
            sides[i] = ir_binary(builder, OP_MIN, sides[i], ir_float(builder, IR_F32, FLT_MAX));
    }
    return ir_binary(builder, old->op, sides[0], sides[1]);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    WholeFinder *finder = (WholeFinder *)rewriter;
    if (old->op == OP_LOOP) {
        copy_loop(finder, old);
        return NULL;
    }
    bool is_test = old->op == OP_LT || old->op == OP_LE || old->op == OP_EQ || old->op == OP_NE;
    if (is_test && arg(old, 0)->type == IR_F32)
        return copy_float_test(rewriter, old);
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
