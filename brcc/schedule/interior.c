/* Which way a test goes in the interior is a guess. A wrong one leaves the interior small or
 * empty, and costs only speed. */
#include "schedule/interior.h"

#include <stdlib.h>

#include "passes/counter.h"
#include "passes/passes.h"

/* A constant from this on is taken for a size, and a smaller one for a margin. */
enum { LEAST_SIZE = 24 };

typedef struct Splitter {
    Rewriter rewriter;
    Bounds bounds;
    unsigned axes;
    bool *is_margin; /* by id: like the r of `x < w - r`, and unlike the w */
    Instr *holds;
    bool has_changed;
} Splitter;

#define ASK(op, a, b) ir_binary(splitter->bounds.builder, OP_##op, a, b)

static Dependence axes_of(const Splitter *splitter, const Instr *value)
{
    return splitter->bounds.dependence[value->id] & ON_AXES;
}

static bool is_fixed(const Splitter *splitter, const Instr *value)
{
    return splitter->bounds.fixed[value->id] != NULL;
}

static bool follows_axes(const Splitter *splitter, const Instr *value)
{
    return axes_of(splitter, value) & splitter->axes &&
           !interval_of(&splitter->bounds, value).is_loose;
}

static bool follows_only_trips(const Splitter *splitter, const Instr *value)
{
    return !axes_of(splitter, value) && !is_fixed(splitter, value) &&
           !interval_of(&splitter->bounds, value).is_loose;
}

static Instr *assume(Splitter *splitter, Instr *condition, Instr *value)
{
    if (ir_is_integer(condition, 0))
        return NULL;
    splitter->holds = ASK(AND, splitter->holds, condition);
    splitter->has_changed = true;
    return value;
}

/* 1 or -1 if a - b rises or falls with the positions, and then `gap` is the one of a - b and b - a
 * that rises; else 0. A position that was masked or wrapped does neither. */
static int find_gap(const Splitter *splitter, const Instr *instr, Sum *gap)
{
    const Sum *a = splitter->bounds.sums[arg(instr, 0)->id];
    const Sum *b = splitter->bounds.sums[arg(instr, 1)->id];
    int sign = 0;
    if (!a || !add_sums(gap, a, -1, b))
        return 0;
    for (const Addend *addend = gap->addends; addend < gap->addends + gap->count; addend++) {
        Op op = addend->value->op;
        if (!axes_of(splitter, addend->value))
            continue;
        if (op == OP_AND || op == OP_SREM || op == OP_UREM || op == OP_SELECT ||
            sign * addend->factor < 0)
            return 0;
        sign = addend->factor > 0 ? 1 : -1;
    }
    return sign >= 0 || add_sums(gap, b, -1, a) ? sign : 0;
}

static bool orders(const Instr *instr)
{
    return has_trait(instr, COMPARES) || instr->op == OP_SMIN || instr->op == OP_SMAX ||
           instr->op == OP_UMIN;
}

static void find_margins(Splitter *splitter)
{
    FOR_EACH (instr, splitter->bounds.kernel->instrs) {
        Sum gap;
        if ((*instr)->args.count != 2 || !orders(*instr) || !find_gap(splitter, *instr, &gap))
            continue;
        for (int i = 0; i < gap.count; i++)
            splitter->is_margin[gap.addends[i].value->id] |= gap.addends[i].factor > 0;
    }
}

typedef enum Guess { GUESS_NONE, GUESS_BELOW, GUESS_ABOVE } Guess;

/* Where the first operand lies in the interior, beside the second. */
static Guess guess_order(const Splitter *splitter, const Instr *instr)
{
    Sum gap;
    int sign = find_gap(splitter, instr, &gap);
    if (!sign || !follows_axes(splitter, instr))
        return GUESS_NONE;
    bool is_far_edge = gap.offset <= -LEAST_SIZE, has_counter = false;
    for (const Addend *addend = gap.addends; addend < gap.addends + gap.count; addend++) {
        is_far_edge |= addend->factor < 0 && is_fixed(splitter, addend->value) &&
                       !splitter->is_margin[addend->value->id];
        has_counter |= follows_only_trips(splitter, addend->value);
    }
    if (has_counter && (instr->op == OP_EQ || instr->op == OP_NE)) /* as in `j != i` */
        return GUESS_NONE;
    for (int side = 0; side < 2; side++) /* as in `x - r >= 0` */
        if (arg(instr, side)->op == OP_CONST &&
            llabs(ir_signed_value(arg(instr, side))) < LEAST_SIZE)
            return side ? GUESS_ABOVE : GUESS_BELOW;
    return is_far_edge == (sign > 0) ? GUESS_BELOW : GUESS_ABOVE;
}

static bool is_last_index(const Instr *value)
{
    return value->op == OP_ADD && arg(value, 0)->op == OP_EXTENT &&
           ir_is_integer(arg(value, 1), -1);
}

/* The index, if this is the upper clamp of a gather; else NULL. */
static const Instr *clamped_index(const Instr *instr)
{
    if (instr->op != OP_SMIN && instr->op != OP_UMIN)
        return NULL;
    int side = is_last_index(arg(instr, 0));
    const Instr *index = arg(instr, side);
    if (!is_last_index(arg(instr, 1 - side)))
        return NULL;
    return index->op == OP_SMAX && ir_is_integer(arg(index, 1), 0) ? arg(index, 0) : index;
}

static bool is_index_to_trust(const Splitter *splitter, const Instr *index)
{
    return follows_axes(splitter, index) || follows_only_trips(splitter, index);
}

static Instr *drop_clamp(Splitter *splitter, const Instr *clamp, const Instr *index)
{
    const Bounds *bounds = &splitter->bounds;
    Interval own = interval_of(bounds, index);
    Interval last = interval_of(bounds, arg(clamp, !is_last_index(arg(clamp, 0))));
    if (!is_index_to_trust(splitter, index))
        return NULL;
    Instr *is_natural = ASK(SLE, ir_integer(bounds->builder, IR_I64, 0), own.low);
    return assume(splitter, ASK(AND, is_natural, ASK(SLE, own.high, last.low)),
                  copy_of(&splitter->rewriter, index));
}

static Instr *drop_extreme(Splitter *splitter, const Instr *old)
{
    Guess guess = guess_order(splitter, old);
    if (guess == GUESS_NONE)
        return NULL;
    int lower = guess == GUESS_ABOVE;
    Interval low = interval_of(&splitter->bounds, arg(old, lower));
    Instr *holds = ASK(SLE, low.high, interval_of(&splitter->bounds, arg(old, 1 - lower)).low);
    if (old->op == OP_UMIN)
        holds = ASK(AND, holds, interval_fits(&splitter->bounds, low, 0));
    return assume(splitter, holds,
                  copied_arg(&splitter->rewriter, old, old->op == OP_SMAX ? 1 - lower : lower));
}

static Instr *decide(Splitter *splitter, const Instr *test)
{
    bool guards_scatter = test->op == OP_ULT && arg(test, 1)->op == OP_EXTENT;
    Guess guess = !guards_scatter                                 ? guess_order(splitter, test)
                  : interval_of(&splitter->bounds, test).is_loose ? GUESS_NONE
                                                                  : GUESS_BELOW;
    if (guess == GUESS_NONE)
        return NULL;
    bool outcome = test->op == OP_NE || (test->op != OP_EQ && guess == GUESS_BELOW);
    Interval truth = interval_of(&splitter->bounds, test);
    return assume(splitter,
                  outcome ? truth.low : ir_unary(splitter->bounds.builder, OP_NOT, truth.high),
                  ir_bool(&splitter->rewriter.builder, outcome));
}

/* The multiples of a size that were added to keep an index from going negative. */
static int64_t count_turns(const Sum *index, const Sum *size)
{
    if (size->count > 0)
        return factor_in(index, size->addends[0].value) / size->addends[0].factor;
    return (index->offset + size->offset / 2) / size->offset;
}

/* A bare position is rather being cut into digits. */
static bool is_shifted_position(const Splitter *splitter, const Instr *index)
{
    const Sum *sum = splitter->bounds.sums[index->id];
    int positions = 0;
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        if (!axes_of(splitter, addend->value))
            continue;
        if (addend->value == index || addend->value->op != OP_POSITION || addend->factor != 1)
            return false;
        positions++;
    }
    return positions == 1;
}

/* Of `(x + w - 1) % w`, or `(x + 1) & (w - 1)`. */
static Instr *drop_wrap(Splitter *splitter, const Instr *old)
{
    const Bounds *bounds = &splitter->bounds;
    int side = old->op == OP_AND && is_fixed(splitter, arg(old, 0));
    const Instr *index = arg(old, side), *by = arg(old, 1 - side);
    if (old->type != IR_I32 || !follows_axes(splitter, index) || !is_fixed(splitter, by) ||
        !is_shifted_position(splitter, index))
        return NULL;
    bool is_guarded = by->op == OP_SELECT && ir_is_integer(arg(by, 1), 1); /* against 0 and -1 */
    const Instr *written = is_guarded ? arg(by, 2) : by;
    Sum size = *bounds->sums[written->id];
    size.offset += old->op == OP_AND;
    if (size.count == 0 && size.offset < LEAST_SIZE)
        return NULL;
    int64_t turns = count_turns(bounds->sums[index->id], &size);

    Builder *asker = bounds->builder, *builder = &splitter->rewriter.builder;
    Instr *given = interval_of(bounds, by).low, *zero = ir_integer(asker, IR_I64, 0);
    Instr *period = ASK(ADD, given, ir_integer(asker, IR_I64, old->op == OP_AND));
    Instr *start = ASK(MUL, period, ir_integer(asker, IR_I64, turns));
    Interval own = interval_of(bounds, index);
    Instr *holds = ASK(AND, ASK(SLE, start, own.low), ASK(SLT, own.high, ASK(ADD, start, period)));
    holds = ASK(AND, holds,
                old->op == OP_AND ? ASK(EQ, ASK(AND, given, period), zero) : ASK(SLE, zero, start));
    Instr *step = ir_binary(builder, OP_ADD, copy_of(&splitter->rewriter, by),
                            ir_integer(builder, IR_I32, old->op == OP_AND));
    return assume(splitter, holds,
                  ir_binary(builder, OP_SUB, copy_of(&splitter->rewriter, index),
                            ir_binary(builder, OP_MUL, step, ir_integer(builder, IR_I32, turns))));
}

static Instr *drop_resize(Splitter *splitter, const Instr *old)
{
    Instr *own = splitter->bounds.fixed[arg(old, 1)->id];
    Instr *launch = splitter->bounds.fixed[arg(old, 2)->id];
    if (!follows_axes(splitter, old) || !own || !launch)
        return NULL;
    return assume(splitter, ASK(EQ, own, launch), copied_arg(&splitter->rewriter, old, 0));
}

/* A loop from x - r to x + r makes the same trips everywhere, so it counts those instead. */
static void copy_loop(Splitter *splitter, const Instr *old)
{
    Rewriter *rewriter = &splitter->rewriter;
    Builder *builder = &rewriter->builder;
    const Bounds *bounds = &splitter->bounds;
    Counter counter = find_counter(old);
    const Instr *first = counter.value ? arg(counter.value, 0) : NULL;
    if (!first || first->type != IR_I32 || !axes_of(splitter, first) ||
        !follows_axes(splitter, counter.value)) {
        copy_instr(rewriter, old);
        return;
    }
    Sum span;
    add_sums(&span, bounds->sums[counter.bound->id], -1, bounds->sums[first->id]);
    Instr *distance = ir_integer(builder, IR_I32, span.offset);
    for (const Addend *addend = span.addends; addend < span.addends + span.count; addend++)
        distance = ir_binary(builder, OP_ADD, distance,
                             ir_binary(builder, OP_MUL, copy_of(rewriter, addend->value),
                                       ir_integer(builder, IR_I32, addend->factor)));
    int64_t least = counter.is_unsigned ? 0 : INT32_MIN;
    Sum beyond = *bounds->sums[counter.bound->id], span_beyond = span;
    beyond.offset += counter.step;
    span_beyond.offset += counter.step;
    const Sum *ends[] = {bounds->sums[first->id], bounds->sums[counter.bound->id], &beyond, &span,
                         &span_beyond};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        splitter->holds =
            ASK(AND, splitter->holds,
                interval_fits(bounds, interval_of_sum(bounds, ends[i]), i < 3 ? least : INT32_MIN));
    splitter->has_changed = true;

    Instr *loop = open_loop_copy(rewriter, old);
    Instr *done = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
    Op below = counter.includes_bound ? OP_SLE : OP_SLT;
    rewriter->copies[counter.test->id] = counter.step > 0
                                             ? ir_binary(builder, below, done, distance)
                                             : ir_binary(builder, below, distance, done);
    Instr **value = &rewriter->copies[counter.value->id], *carried = *value;
    *value = ir_binary(builder, OP_ADD, copy_of(rewriter, first), done);
    rewrite_block(rewriter, &old->control->blocks[0]);
    *value = carried;
    ir_carry(done, ir_binary(builder, OP_ADD, done, ir_integer(builder, IR_I32, counter.step)));
    close_loop_copy(rewriter, old);
}

static Instr *simpler_inside(Splitter *splitter, const Instr *old)
{
    const Instr *index = clamped_index(old);
    if (index)
        return drop_clamp(splitter, old, index);
    if (old->op == OP_RESIZE)
        return drop_resize(splitter, old);
    if (old->op == OP_SREM || old->op == OP_UREM || old->op == OP_AND)
        return drop_wrap(splitter, old);
    if (!orders(old) || old->args.count != 2 || arg(old, 0)->type != IR_I32)
        return NULL;
    return has_trait(old, COMPARES) ? decide(splitter, old) : drop_extreme(splitter, old);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Splitter *splitter = (Splitter *)rewriter;
    if (old->op == OP_LOOP) {
        copy_loop(splitter, old);
        return NULL;
    }
    Instr *simpler = simpler_inside(splitter, old);
    return simpler ? simpler : copy_instr(rewriter, old);
}

Interior assume_interior(Builder *builder, const Kernel *kernel, const Box *box, unsigned axes)
{
    /* A loop from max(x - r, 0) has a known length only once that has gone. */
    enum { MAX_ROUNDS = 3 };
    Interior interior = {kernel, ir_bool(builder, true)};
    for (int round = 0; round < MAX_ROUNDS; round++) {
        kernel = interior.kernel;
        Splitter splitter = {.bounds = find_bounds(builder, kernel, box),
                             .axes = axes,
                             .is_margin = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count),
                             .holds = interior.holds};
        find_margins(&splitter);
        const Kernel *simpler = rewrite_kernel(&splitter.rewriter, kernel, visit);
        if (!splitter.has_changed)
            break;
        interior = (Interior){hoist(simplify(simpler)), splitter.holds};
    }
    return interior;
}

Box add_box_parameter(Builder *builder)
{
    Kernel *kernel = builder->kernel;
    int slot = kernel->parameters.count;
    kernel->parameters = with_own_parameters(kernel).parameters;
    LIST_ADD(kernel->arena, kernel->parameters,
             (Parameter){.name = "box", .layout = struct_layout(kernel->arena, "box", "iiiiiiii")});
    Box box;
    for (int d = 0; d < MAX_RANK; d++) {
        box.first[d] = ir_build(builder, OP_UNIFORM, IR_I32, slot, d, NULL);
        box.last[d] = ir_build(builder, OP_UNIFORM, IR_I32, slot, MAX_RANK + d, NULL);
    }
    return box;
}
