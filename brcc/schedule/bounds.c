/* Interval arithmetic. Sums are taken whole, so that equal terms cancel; a result that may wrap
 * gets the interval of all i32. */
#include "schedule/bounds.h"

#include "passes/counter.h"

#define BUILD(op, a, b) ir_binary(bounds->builder, OP_##op, a, b)

static Instr *wide(const Bounds *bounds, int64_t number)
{
    return ir_integer(bounds->builder, IR_I64, number);
}

static Interval between(const Bounds *bounds, int64_t low, int64_t high, bool is_loose)
{
    return (Interval){wide(bounds, low), wide(bounds, high), is_loose};
}

static Interval anything(const Bounds *bounds, IrType type)
{
    if (type == IR_BOOL)
        return (Interval){ir_bool(bounds->builder, false), ir_bool(bounds->builder, true), true};
    return between(bounds, INT32_MIN, INT32_MAX, true);
}

static Interval from_to(const Bounds *bounds, Instr *low, Instr *high)
{
    if (low->type == IR_BOOL)
        return (Interval){low, high, false};
    return (Interval){ir_convert(bounds->builder, OP_SEXT, IR_I64, low),
                      ir_convert(bounds->builder, OP_SEXT, IR_I64, high), false};
}

static Interval choose(const Bounds *bounds, Instr *condition, Interval yes, Interval no)
{
    return (Interval){ir_select(bounds->builder, condition, yes.low, no.low),
                      ir_select(bounds->builder, condition, yes.high, no.high), yes.is_loose};
}

static Interval hull(const Bounds *bounds, Interval a, Interval b)
{
    bool is_loose = a.is_loose || b.is_loose;
    if (a.low->type == IR_BOOL)
        return (Interval){BUILD(AND, a.low, b.low), BUILD(OR, a.high, b.high), is_loose};
    return (Interval){BUILD(SMIN, a.low, b.low), BUILD(SMAX, a.high, b.high), is_loose};
}

Instr *interval_fits(const Bounds *bounds, Interval interval, int64_t least)
{
    return BUILD(AND, BUILD(SLE, wide(bounds, least), interval.low),
                 BUILD(SLE, interval.high, wide(bounds, INT32_MAX)));
}

static Interval provided(const Bounds *bounds, Instr *condition, Interval interval)
{
    return choose(bounds, condition, interval, anything(bounds, IR_I32));
}

static Interval wrapped(const Bounds *bounds, Interval exact)
{
    return provided(bounds, interval_fits(bounds, exact, INT32_MIN), exact);
}

Interval interval_of_sum(const Bounds *bounds, const Sum *sum)
{
    Interval total = between(bounds, sum->offset, sum->offset, false);
    for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        Interval own = interval_of(bounds, addend->value);
        Instr *factor = wide(bounds, addend->factor);
        bool flips = addend->factor < 0;
        total.low = BUILD(ADD, total.low, BUILD(MUL, flips ? own.high : own.low, factor));
        total.high = BUILD(ADD, total.high, BUILD(MUL, flips ? own.low : own.high, factor));
        total.is_loose |= own.is_loose;
    }
    return total;
}

/* Of an operation that rises or falls with each operand. */
static Interval at_corners(const Bounds *bounds, Op op, Interval a, Interval b)
{
    Interval result = {0};
    for (int corner = 0; corner < 4; corner++) {
        Instr *value = ir_binary(bounds->builder, op, corner & 1 ? a.high : a.low,
                                 corner & 2 ? b.high : b.low);
        Interval point = {value, value, a.is_loose || b.is_loose};
        result = corner ? hull(bounds, result, point) : point;
    }
    return result;
}

/* Of one that rises with both. */
static Interval at_ends(const Bounds *bounds, Op op, Interval a, Interval b)
{
    return (Interval){ir_binary(bounds->builder, op, a.low, b.low),
                      ir_binary(bounds->builder, op, a.high, b.high), a.is_loose || b.is_loose};
}

static Instr *is_natural(const Bounds *bounds, Interval interval)
{
    return BUILD(SLE, wide(bounds, 0), interval.low);
}

static Interval quotient(const Bounds *bounds, bool is_signed, Interval a, Interval b)
{
    Instr *one = wide(bounds, 1), *holds = BUILD(SLE, one, b.low);
    Interval divisor = at_ends(bounds, OP_SMAX, b, (Interval){one, one, false});
    return provided(bounds, is_signed ? holds : BUILD(AND, holds, is_natural(bounds, a)),
                    at_corners(bounds, OP_SDIV, a, divisor));
}

static Interval rest(const Bounds *bounds, bool is_signed, Interval a, Interval b)
{
    Instr *zero = wide(bounds, 0), *most = BUILD(SUB, b.high, wide(bounds, 1));
    Instr *least =
        is_signed ? ir_select(bounds->builder, is_natural(bounds, a), zero, BUILD(SUB, zero, most))
                  : zero;
    return provided(bounds, BUILD(SLT, zero, b.low),
                    (Interval){least, most, a.is_loose || b.is_loose});
}

/* The result has no more than an operand that is not negative. */
static Interval capped(const Bounds *bounds, Interval a, Interval b)
{
    Instr *zero = wide(bounds, 0);
    bool is_loose = a.is_loose || b.is_loose;
    Interval by_a = provided(bounds, is_natural(bounds, a), (Interval){zero, a.high, is_loose});
    return choose(bounds, is_natural(bounds, b),
                  (Interval){zero, BUILD(SMIN, by_a.high, b.high), is_loose}, by_a);
}

static Interval unsigned_shift(const Bounds *bounds, Interval a, Interval count)
{
    Interval by_count = at_corners(bounds, OP_SSHR, between(bounds, 0, UINT32_MAX, false), count);
    return wrapped(bounds, choose(bounds, is_natural(bounds, a),
                                  at_corners(bounds, OP_SSHR, a, count), by_count));
}

static Interval comparison(const Bounds *bounds, Op op, Interval a, Interval b)
{
    Builder *builder = bounds->builder;
    bool is_loose = a.is_loose || b.is_loose;
    if (op == OP_EQ || op == OP_NE) {
        Instr *apart = BUILD(OR, BUILD(SLT, a.high, b.low), BUILD(SLT, b.high, a.low));
        return op == OP_NE ? (Interval){apart, ir_bool(builder, true), is_loose}
                           : (Interval){ir_bool(builder, false), ir_unary(builder, OP_NOT, apart),
                                        is_loose};
    }
    Op order = op == OP_SLT || op == OP_ULT ? OP_SLT : OP_SLE;
    Interval result = {ir_binary(builder, order, a.high, b.low),
                       ir_binary(builder, order, a.low, b.high), is_loose};
    if (op == order)
        return result;
    return choose(bounds, BUILD(AND, is_natural(bounds, a), is_natural(bounds, b)), result,
                  anything(bounds, IR_BOOL));
}

static Interval either(const Bounds *bounds, Interval condition, Interval yes, Interval no)
{
    Interval result = choose(bounds, condition.low, yes,
                             choose(bounds, condition.high, hull(bounds, yes, no), no));
    result.is_loose = condition.is_loose || yes.is_loose || no.is_loose;
    return result;
}

static Interval of_table(const Bounds *bounds, const Instr *read)
{
    const Array *table = &bounds->kernel->arrays.items[read->slot];
    int64_t low = INT32_MAX, high = INT32_MIN;
    for (int i = 0; i < table->length; i++) {
        int64_t cell = ir_signed_value(table->values[i]);
        low = cell < low ? cell : low;
        high = cell > high ? cell : high;
    }
    return between(bounds, low, high, interval_of(bounds, arg(read, 0)).is_loose);
}

static Interval of_leaf(const Bounds *bounds, Scalar scalar)
{
    if (scalar_size(scalar) >= 4)
        return anything(bounds, IR_I32);
    int64_t count = (int64_t)1 << 8 * scalar_size(scalar);
    int64_t low = scalar_is_signed(scalar) ? -count / 2 : 0;
    return between(bounds, low, low + count - 1, true);
}

static Interval of_two(const Bounds *bounds, const Instr *value, Interval a, Interval b)
{
    if (has_trait(value, COMPARES))
        return arg(value, 0)->type == IR_I32 ? comparison(bounds, value->op, a, b)
                                             : anything(bounds, IR_BOOL);
    if (value->type == IR_BOOL)
        return value->op == OP_AND || value->op == OP_OR ? at_ends(bounds, value->op, a, b)
                                                         : anything(bounds, IR_BOOL);
    switch (value->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return wrapped(bounds, at_corners(bounds, value->op, a, b));
    case OP_SMIN:
    case OP_SMAX:
        return at_ends(bounds, value->op, a, b);
    case OP_UMIN:
        return choose(bounds, BUILD(AND, is_natural(bounds, a), is_natural(bounds, b)),
                      at_ends(bounds, OP_SMIN, a, b), capped(bounds, a, b));
    case OP_AND:
        return capped(bounds, a, b);
    case OP_SDIV:
    case OP_UDIV:
        return quotient(bounds, value->op == OP_SDIV, a, b);
    case OP_SREM:
    case OP_UREM:
        return rest(bounds, value->op == OP_SREM, a, b);
    case OP_SHL:
        return wrapped(bounds, at_corners(bounds, OP_SHL, a, b));
    case OP_SSHR:
        return at_corners(bounds, OP_SSHR, a, b);
    case OP_USHR:
        return unsigned_shift(bounds, a, b);
    default:
        return anything(bounds, IR_I32);
    }
}

static Interval of_resized(const Bounds *bounds, const Instr *value)
{
    Interval own = interval_of(bounds, arg(value, 1)), launch = interval_of(bounds, arg(value, 2));
    Instr *is_same = BUILD(AND, BUILD(EQ, own.low, launch.high), BUILD(EQ, own.high, launch.low));
    return choose(bounds, is_same, interval_of(bounds, arg(value, 0)),
                  (Interval){wide(bounds, 0), BUILD(SUB, own.high, wide(bounds, 1)), false});
}

static Interval find_interval(const Bounds *bounds, const Instr *value)
{
    Instr *fixed = bounds->fixed[value->id];
    const Sum *sum = bounds->sums[value->id];
    if (fixed)
        return from_to(bounds, fixed, fixed);
    if (sum && !factor_in(sum, value))
        return wrapped(bounds, interval_of_sum(bounds, sum));
    if (ir_touches_leaf(value))
        return of_leaf(bounds, ir_leaf(bounds->kernel, value).scalar);
    if (value->op == OP_POSITION && bounds->box)
        return from_to(bounds, bounds->box->first[value->part], bounds->box->last[value->part]);
    if (value->op == OP_POSITION)
        return between(bounds, 0, INT32_MAX, false);
    if (value->op == OP_TABLE)
        return of_table(bounds, value);
    if (value->op == OP_RESIZE)
        return of_resized(bounds, value);
    if (value->op == OP_SELECT)
        return either(bounds, interval_of(bounds, arg(value, 0)),
                      interval_of(bounds, arg(value, 1)), interval_of(bounds, arg(value, 2)));
    if (value->op == OP_PHI && value->owner->op == OP_IF)
        return either(bounds, interval_of(bounds, arg(value->owner, 0)),
                      interval_of(bounds, arg(value, 0)), interval_of(bounds, arg(value, 1)));
    if (value->op == OP_NOT && value->type == IR_BOOL) {
        Interval a = interval_of(bounds, arg(value, 0));
        return (Interval){ir_unary(bounds->builder, OP_NOT, a.high),
                          ir_unary(bounds->builder, OP_NOT, a.low), a.is_loose};
    }
    if (value->args.count != 2 || has_trait(value, ORDERED))
        return anything(bounds, value->type);
    return of_two(bounds, value, interval_of(bounds, arg(value, 0)),
                  interval_of(bounds, arg(value, 1)));
}

/* The numbers of the trips that pass the counter's test, from 0. They are loose in a loop from
 * x to the end, where the latest start and the longest run do not go together. */
static Interval find_trips(const Bounds *bounds, Counter counter, Instr **never_wraps)
{
    const Sum *first = bounds->sums[arg(counter.value, 0)->id],
              *end = bounds->sums[counter.bound->id];
    bool rises = counter.step > 0;
    Sum span, beyond = *end;
    if (!add_sums(&span, rises ? end : first, -1, rises ? first : end))
        return anything(bounds, IR_I32);
    beyond.offset += counter.step;
    int64_t least = counter.is_unsigned ? 0 : INT32_MIN;
    Interval distance = interval_of_sum(bounds, &span);
    Instr *gap = BUILD(SUB, distance.high, wide(bounds, !counter.includes_bound));
    Instr *last = BUILD(SDIV, BUILD(SMAX, gap, wide(bounds, 0)),
                        wide(bounds, rises ? counter.step : -counter.step));
    *never_wraps = BUILD(SLE, last, wide(bounds, INT32_MAX));
    const Sum *ends[] = {first, end, &beyond};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        *never_wraps = BUILD(AND, *never_wraps,
                             interval_fits(bounds, interval_of_sum(bounds, ends[i]), least));
    Dependence of_span = 0, of_first = bounds->dependence[arg(counter.value, 0)->id];
    for (int i = 0; i < span.count; i++)
        of_span |= bounds->dependence[span.addends[i].value->id];
    return (Interval){wide(bounds, 0), last, distance.is_loose || (of_span & of_first & ON_AXES)};
}

/* After a loop's first test, its counter and what steps beside that are bounded. */
static void bound_inductions(Bounds *bounds, const Instr *loop)
{
    Counter counter = find_counter(loop);
    if (!counter.value || counter.value->type != IR_I32)
        return;
    Instr *never_wraps = ir_bool(bounds->builder, false);
    Interval trips = find_trips(bounds, counter, &never_wraps);
    FOR_EACH (item, loop->control->carried) {
        const Instr *carried = *item, *stride = induction_stride(carried);
        if (!stride)
            continue;
        Interval way = at_corners(bounds, OP_MUL, trips, interval_of(bounds, stride));
        if (arg(carried, 1)->op == OP_SUB)
            way = at_corners(bounds, OP_SUB, between(bounds, 0, 0, false), way);
        Interval own = at_ends(bounds, OP_ADD, interval_of(bounds, arg(carried, 0)), way);
        bounds->intervals[carried->id] = provided(bounds, never_wraps, wrapped(bounds, own));
    }
}

static Instr *find_fixed(const Bounds *bounds, const Instr *value)
{
    if (value->op == OP_CONST)
        return ir_constant(bounds->builder, value);
    if (!bounds->box || !ir_is_exact_on_host(value))
        return NULL;
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < value->args.count; i++)
        if (!(args[i] = bounds->fixed[arg(value, i)->id]))
            return NULL;
    return ir_build(bounds->builder, value->op, value->type, value->slot, value->part, args);
}

Bounds find_bounds(Builder *builder, const Kernel *kernel, const Box *box)
{
    Bounds bounds = {builder,
                     kernel,
                     box,
                     find_dependence(kernel),
                     find_sums(kernel),
                     NEW_ARRAY(kernel->arena, Instr *, kernel->instrs.count),
                     NEW_ARRAY(kernel->arena, Interval, kernel->instrs.count)};
    FOR_EACH (item, kernel->instrs) {
        const Instr *value = *item;
        bounds.fixed[value->id] = find_fixed(&bounds, value);
        if (value->type == IR_I32 || value->type == IR_BOOL)
            bounds.intervals[value->id] = find_interval(&bounds, value);
        else if (value->op == OP_BREAK && value->part == 0)
            bound_inductions(&bounds, value->owner);
    }
    return bounds;
}

Box find_footprint(const Bounds *bounds, int slot)
{
    Box footprint;
    for (int d = 0; d < MAX_RANK; d++) {
        Interval touched = between(bounds, INT32_MAX, -1, false);
        FOR_EACH (element, bounds->kernel->instrs)
            if ((*element)->op == OP_ELEMENT && (*element)->slot == slot)
                touched = hull(bounds, touched, interval_of(bounds, arg(*element, d)));
        Instr *extent = ir_build(bounds->builder, OP_EXTENT, IR_I32, slot, d, NULL);
        Instr *last = BUILD(SUB, from_to(bounds, extent, extent).low, wide(bounds, 1));
        footprint.first[d] = ir_convert(bounds->builder, OP_NARROW, IR_I32,
                                        BUILD(SMAX, touched.low, wide(bounds, 0)));
        footprint.last[d] =
            ir_convert(bounds->builder, OP_NARROW, IR_I32, BUILD(SMIN, touched.high, last));
    }
    return footprint;
}
