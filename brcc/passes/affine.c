#include "passes/affine.h"

#include <math.h>

static const Affine *sum_of(const Affines *affines, const Instr *value)
{
    return affines->sums[value->id];
}

static Affine *new_sum(Rewriter *question, Instr *base, Instr *holds)
{
    Affine *sum = NEW(question->builder.kernel->arena, Affine);
    *sum = (Affine){.base = base, .holds = holds ? holds : ir_bool(&question->builder, true)};
    return sum;
}

static const Affine *multiple(Rewriter *question, const Instr *unit)
{
    Affine *sum = new_sum(question, number(question, 0), NULL);
    sum->terms[sum->count++] = (Term){unit, number(question, 1)};
    return sum;
}

static const Affine *constant(Rewriter *question, double value)
{
    return new_sum(question, number(question, value), NULL);
}

/* These take and give NULL for what is no such sum. */
static const Affine *times(Rewriter *question, const Affine *a, const Affine *b)
{
    if (!a || !b || (a->count && b->count))
        return NULL;
    if (b->count)
        return times(question, b, a);
    Affine *product = new_sum(question, ASK2(MUL, a->base, b->base), ASK2(AND, a->holds, b->holds));
    for (int i = 0; i < a->count; i++)
        product->terms[product->count++] =
            (Term){a->terms[i].unit, ASK2(MUL, a->terms[i].factor, b->base)};
    return product;
}

static const Affine *plus(Rewriter *question, const Affine *a, const Affine *b)
{
    if (!a || !b)
        return NULL;
    Affine *sum = arena_copy(question->builder.kernel->arena, a, sizeof *a);
    sum->base = ASK2(ADD, a->base, b->base);
    sum->holds = ASK2(AND, a->holds, b->holds);
    for (const Term *term = b->terms; term < b->terms + b->count; term++) {
        int i = 0;
        while (i < sum->count && sum->terms[i].unit != term->unit)
            i++;
        if (i == MAX_TERMS)
            return NULL;
        if (i == sum->count)
            sum->terms[sum->count++] = *term;
        else
            sum->terms[i].factor = ASK2(ADD, sum->terms[i].factor, term->factor);
    }
    return sum;
}

static const Affine *minus(Rewriter *question, const Affine *a, const Affine *b)
{
    return plus(question, a, times(question, b, constant(question, -1)));
}

static const Affine *known_sum(Rewriter *question, const Instr *old)
{
    Instr *value = known_number(question, old);
    if (!value)
        return NULL;
    Instr *is_whole = ir_type_is_float(old->type) ? ASK2(EQ, ASK1(FLOOR, value), value) : NULL;
    return new_sum(question, value, is_whole);
}

static const Affine *carried_sum(const Affines *affines, const Instr *carried)
{
    Rewriter *question = affines->question;
    const Instr *next = arg(carried, 1);
    if (next->op != OP_ADD && next->op != OP_SUB)
        return NULL;
    int side = next->op == OP_ADD && arg(next, 1) == carried;
    if (arg(next, side) != carried)
        return NULL;
    const Affine *way = times(question, multiple(question, carried->owner),
                              known_sum(question, arg(next, 1 - side)));
    return (next->op == OP_ADD ? plus : minus)(question, sum_of(affines, arg(carried, 0)), way);
}

static const Instr quotient_unit = {.op = OP_POSITION};
static const Instr remainder_unit = {.op = OP_POSITION, .part = REMAINDER};

static const Affine *provided(Rewriter *question, const Affine *sum, Instr *condition)
{
    return plus(question, sum, new_sum(question, number(question, 0), condition));
}

static bool is_x(const Instr *value)
{
    return value->op == OP_POSITION && value->part == 0;
}

/* What an instruction divides x by, as a double; else NULL. For a mask it is a power of two only
 * `if_so`. */
static Instr *divisor_of_x(Rewriter *question, const Instr *old, Instr **if_so)
{
    Builder *builder = &question->builder;
    int side = old->op == OP_AND && is_x(arg(old, 1));
    if (old->args.count != 2 || !is_x(arg(old, side)) || !copied_arg(question, old, 1 - side))
        return NULL;
    Instr *by = copied_arg(question, old, 1 - side), *one = ir_integer(builder, IR_I32, 1);
    *if_so = ir_bool(builder, true);
    if (old->op == OP_AND) {
        *if_so = ASK2(EQ, ASK2(AND, by, ASK2(ADD, by, one)), ir_integer(builder, IR_I32, 0));
        by = ASK2(ADD, by, one);
    } else if (old->op == OP_SSHR || old->op == OP_USHR) {
        by = ASK2(SHL, one, by);
    } else if (old->op != OP_SDIV && old->op != OP_UDIV && old->op != OP_SREM &&
               old->op != OP_UREM) {
        return NULL;
    }
    return ir_convert(builder, OP_STOF, IR_F64, by);
}

static const Affine *split_sum(const Affines *affines, const Instr *old)
{
    Rewriter *question = affines->question;
    const Affine *quotient = multiple(question, &quotient_unit);
    const Affine *remainder = multiple(question, &remainder_unit);
    if (is_x(old))
        return plus(question, times(question, quotient, new_sum(question, affines->modulus, NULL)),
                    remainder);
    Instr *if_so, *divisor = divisor_of_x(question, old, &if_so);
    if (!divisor)
        return NULL;
    bool is_rest = old->op == OP_AND || old->op == OP_SREM || old->op == OP_UREM;
    return provided(question, is_rest ? remainder : quotient,
                    ASK2(AND, if_so, ASK2(EQ, divisor, affines->modulus)));
}

static const Affine *masked_sum(const Affines *affines, const Instr *old)
{
    const Instr *mask = arg(old, 1);
    if (old->type != IR_I32 || mask->op != OP_CONST)
        return NULL;
    affines->counts[old->id] = number(affines->question, (double)mask->integer + 1);
    return multiple(affines->question, old);
}

static const Affine *find_sum(const Affines *affines, const Instr *old)
{
    Rewriter *question = affines->question;
    if (copy_of(question, old))
        return known_sum(question, old);
    const Affine *split = affines->modulus && old->type == IR_I32 ? split_sum(affines, old) : NULL;
    if (split)
        return split;
    const Affine *a = old->args.count > 0 ? sum_of(affines, arg(old, 0)) : NULL;
    const Affine *b = old->args.count > 1 ? sum_of(affines, arg(old, 1)) : NULL;
    switch (old->op) {
    case OP_POSITION:
        return multiple(question, old);
    case OP_RESIZE:
        return provided(question, a,
                        ASK2(EQ, copied_arg(question, old, 1), copied_arg(question, old, 2)));
    case OP_SELECT: /* as in the guards of a division */
        if (!copied_arg(question, old, 0))
            return NULL;
        return provided(question, sum_of(affines, arg(old, 2)),
                        ASK1(NOT, copied_arg(question, old, 0)));
    case OP_AND:
        return masked_sum(affines, old);
    case OP_CARRIED:
        return carried_sum(affines, old);
    case OP_ADD:
        return plus(question, a, b);
    case OP_SUB:
        return minus(question, a, b);
    case OP_MUL:
        return times(question, a, b);
    case OP_FMA:
        return plus(question, times(question, a, b), sum_of(affines, arg(old, 2)));
    case OP_SHL:
        if (arg(old, 1)->op != OP_CONST)
            return NULL;
        return times(question, a, constant(question, ldexp(1, (int)arg(old, 1)->integer)));
    case OP_FLOOR:
        return ir_is_biased(arg(old, 0)) ? sum_of(affines, arg(arg(old, 0), 0)) : a;
    case OP_SEXT:
    case OP_ZEXT:
    case OP_NARROW:
    case OP_STOF:
    case OP_UTOF:
    case OP_FTOS:
    case OP_FTOF:
        return a;
    default:
        return NULL;
    }
}

Instr *unit_count(const Affines *affines, const Instr *unit)
{
    return unit->op == OP_POSITION ? affines->position_counts[unit->part]
                                   : affines->counts[unit->id];
}

/* The least or greatest, by OP_MIN or OP_MAX, in a loop's first trip. NULL if it is not known. */
static Instr *extreme(const Affines *affines, Op op, const Affine *sum, const Instr *loop)
{
    Rewriter *question = affines->question;
    Instr *result = sum->base;
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (term->unit == loop)
            continue;
        Instr *count = unit_count(affines, term->unit);
        if (!count)
            return NULL;
        Instr *last = ASK2(MUL, term->factor, ASK2(SUB, count, number(question, 1)));
        result = ASK2(ADD, result, ir_binary(&question->builder, op, last, number(question, 0)));
    }
    return result;
}

/* Whether one side of a loop's test starts where comparing it goes as in exact arithmetic. */
static Instr *compares_exactly(const Affines *affines, const Instr *test, const Affine *side,
                               const Instr *loop)
{
    Rewriter *question = affines->question;
    double least = test->op == OP_ULT || test->op == OP_ULE ? 0 : INT32_MIN;
    return ASK2(AND, ASK2(LE, number(question, least), extreme(affines, OP_MIN, side, loop)),
                ASK2(LT, extreme(affines, OP_MAX, side, loop), number(question, INT32_MAX)));
}

/* From the test at a loop's top. It is infinite in a call for which that proves nothing. */
static Instr *count_trips(const Affines *affines, const Instr *loop, const Instr *test)
{
    Rewriter *question = affines->question;
    bool is_strict = test->op == OP_LT || test->op == OP_SLT || test->op == OP_ULT;
    if (!is_strict && test->op != OP_LE && test->op != OP_SLE && test->op != OP_ULE)
        return NULL;
    const Instr *bound = arg(test, 1);
    if (bound->op == OP_SMIN && !sum_of(affines, bound)) /* as in min(first + n, length) */
        bound = arg(bound, copied_arg(question, bound, 0) != NULL);
    const Affine *low = sum_of(affines, arg(test, 0)), *high = sum_of(affines, bound);
    const Affine *gap = minus(question, high, low);
    Instr *widest = gap ? extreme(affines, OP_MAX, gap, loop) : NULL, *step = NULL;
    for (int i = 0; widest && i < gap->count; i++)
        if (gap->terms[i].unit == loop)
            step = ASK1(NEG, gap->terms[i].factor);
    if (!step)
        return NULL;
    Instr *holds = ASK2(AND, ASK2(AND, gap->holds, ASK2(LT, number(question, 0), step)),
                        ASK2(AND, compares_exactly(affines, test, low, loop),
                             compares_exactly(affines, test, high, loop)));
    Instr *trips = ASK1(CEIL, ASK2(DIV, ASK2(ADD, widest, number(question, !is_strict)), step));
    return ir_select(&question->builder, holds, ASK2(MAX, trips, number(question, 1)),
                     number(question, INFINITY));
}

/* Whether this is a BREAK that its loop comes to before it does anything. */
static bool is_top_test(const Instr *instr)
{
    if (instr->op != OP_BREAK || instr->part != 0 || arg(instr, 0)->op != OP_NOT)
        return false;
    const Instr *first = instr->block->first;
    while (!has_trait(first, ORDERED))
        first = first->next;
    return first == instr;
}

static void split_x(Affines *affines, const Kernel *kernel)
{
    Rewriter *question = affines->question;
    Instr *if_so, **counts = affines->position_counts;
    for (int id = 0; id < kernel->instrs.count && !affines->modulus; id++)
        affines->modulus = divisor_of_x(question, kernel->instrs.items[id], &if_so);
    if (!affines->modulus)
        return;
    affines->modulus = ASK2(MAX, affines->modulus, number(question, 1));
    counts[REMAINDER] = ASK2(MIN, counts[0], affines->modulus);
    counts[0] = ASK1(CEIL, ASK2(DIV, counts[0], affines->modulus));
}

Affines find_affines(Rewriter *question, const Kernel *kernel, bool splits)
{
    Affines affines = {.question = question,
                       .sums = NEW_ARRAY(kernel->arena, const Affine *, kernel->instrs.count),
                       .counts = NEW_ARRAY(kernel->arena, Instr *, kernel->instrs.count)};
    for (int d = 0; d < MAX_RANK; d++)
        affines.position_counts[d] = position_count(question, d);
    affines.position_counts[REMAINDER] = number(question, 1);
    if (splits)
        split_x(&affines, kernel);
    FOR_EACH (item, kernel->instrs) {
        const Instr *old = *item;
        affines.sums[old->id] = find_sum(&affines, old);
        if (is_top_test(old))
            affines.counts[old->owner->id] = count_trips(&affines, old->owner, arg(arg(old, 0), 0));
    }
    return affines;
}
