#include "simd/ramp.h"

#include <brook/private/kernel.h>
#include <stdlib.h>

enum { MAX_DEPTH = 24, MAX_STRIDE = 1 << 10 };

/* By old id. It counts if it is of the finder's attempt. */
typedef struct FoundRamp {
    int attempt;
    Ramp ramp;
    Instr *lanes;
} FoundRamp;

#define BUILD(op, a, b) ir_binary(&finder->rewriter->builder, OP_##op, a, b)

static const Ramp no_ramp;

RampFinder new_ramp_finder(Rewriter *rewriter, const Kernel *old, const Variance *variance)
{
    return (RampFinder){rewriter, variance,
                        .found = NEW_ARRAY(old->arena, FoundRamp, old->instrs.count)};
}

void start_ramps(RampFinder *finder)
{
    finder->attempt++;
    finder->holds = ir_bool(&finder->rewriter->builder, true);
}

static bool varies(const RampFinder *finder, const Instr *value)
{
    return finder->variance[value->id] == VARIANCE_LANES;
}

static Instr *number(const RampFinder *finder, int64_t value)
{
    return ir_integer(&finder->rewriter->builder, IR_I32, value);
}

static void require(RampFinder *finder, Instr *condition)
{
    finder->holds = BUILD(AND, finder->holds, condition);
}

/* From the lowest lane to the highest. */
static Instr *span_of(const RampFinder *finder, Ramp ramp)
{
    Instr *gang = ir_build(&finder->rewriter->builder, OP_GANG_SIZE, IR_I32, 0, 0, NULL);
    return BUILD(MUL, BUILD(SUB, gang, number(finder, 1)), number(finder, abs(ramp.stride)));
}

static Instr *lowest(const RampFinder *finder, Ramp ramp)
{
    return ramp.stride < 0 ? BUILD(SUB, ramp.first, span_of(finder, ramp)) : ramp.first;
}

/* The bits in which the lanes differ are at most those of this, unless they wrap. */
static Instr *changing_bits(const RampFinder *finder, Ramp ramp)
{
    Instr *low = lowest(finder, ramp);
    return BUILD(XOR, low, BUILD(ADD, low, span_of(finder, ramp)));
}

/* One comparison tells that all lanes lie from 0 to `last`. */
static void require_up_to(RampFinder *finder, Ramp ramp, Instr *last)
{
    Instr *room = BUILD(SUB, BUILD(SMAX, last, number(finder, -1)), span_of(finder, ramp));
    require(finder, BUILD(ULT, lowest(finder, ramp),
                          BUILD(SMAX, BUILD(ADD, room, number(finder, 1)), number(finder, 0))));
}

static Ramp exact(RampFinder *finder, Ramp ramp)
{
    int64_t limit = EXACT_FLOATS - abs(ramp.stride) * BRT_MAX_GANG;
    if (ramp.first)
        require(finder, BUILD(ULE, BUILD(ADD, ramp.first, number(finder, limit)),
                              number(finder, 2 * limit)));
    return ramp;
}

static Ramp whole(RampFinder *finder, Instr *value)
{
    Builder *builder = &finder->rewriter->builder;
    Instr *twin = ir_convert(builder, OP_FTOS, IR_I32, value);
    require(finder, BUILD(EQ, ir_convert(builder, OP_STOF, IR_F32, twin), value));
    return exact(finder, (Ramp){twin, 0});
}

static Ramp with_stride(Instr *first, int64_t stride)
{
    return llabs(stride) <= MAX_STRIDE ? (Ramp){first, (int)stride} : no_ramp;
}

static Ramp product(RampFinder *finder, Ramp a, Ramp b)
{
    if (b.stride)
        return a.stride ? no_ramp : product(finder, b, a);
    if (a.stride && b.first->op != OP_CONST)
        return no_ramp;
    return with_stride(BUILD(MUL, a.first, b.first),
                       a.stride ? a.stride * ir_signed_value(b.first) : 0);
}

/* A product of two exact floats may pass 32 bits. */
static Ramp float_product(RampFinder *finder, Ramp a, Ramp b)
{
    Builder *builder = &finder->rewriter->builder;
    Ramp result = product(finder, a, b);
    if (result.first)
        require(finder, BUILD(EQ, ir_convert(builder, OP_STOF, IR_F32, result.first),
                              BUILD(MUL, ir_convert(builder, OP_STOF, IR_F32, a.first),
                                    ir_convert(builder, OP_STOF, IR_F32, b.first))));
    return exact(finder, result);
}

static Ramp extreme(RampFinder *finder, Op op, Ramp ramp, Instr *limit)
{
    Instr *low = lowest(finder, ramp), *span = span_of(finder, ramp);
    if (op == OP_SMAX) {
        require(finder, BUILD(SLE, limit, low));
        require(finder, BUILD(SLE, low, BUILD(SUB, number(finder, INT32_MAX), span)));
    } else if (op == OP_SMIN) {
        require(finder, BUILD(SLE, low, limit));
        require(finder, BUILD(ULE, span, BUILD(SUB, limit, low)));
    } else {
        require_up_to(finder, ramp, limit);
    }
    return ramp;
}

static bool is_below_gang(const Instr *size)
{
    return size->op == OP_CONST && size->integer < BRT_MAX_GANG / 2;
}

/* As in `i / w` and `i % w`, while the gang stays within a row. */
static Ramp divided(RampFinder *finder, Op op, Ramp ramp, Instr *divisor)
{
    if (is_below_gang(divisor))
        return no_ramp;
    Instr *low = lowest(finder, ramp), *row = BUILD(UDIV, low, divisor);
    Instr *start = BUILD(MUL, row, divisor);
    Ramp rest = {BUILD(SUB, ramp.first, start), ramp.stride};
    require_up_to(finder, ramp, number(finder, INT32_MAX - 1));
    require_up_to(finder, rest, BUILD(SUB, divisor, number(finder, 1)));
    require(finder, BUILD(SLT, number(finder, 0), divisor));
    return op == OP_SDIV || op == OP_UDIV ? (Ramp){row, 0} : rest;
}

/* It either keeps the low bits, in which the lanes differ, or clears them. */
static Ramp bitwise(RampFinder *finder, Op op, Ramp ramp, Instr *bits)
{
    Builder *builder = &finder->rewriter->builder;
    bool clears =
        op == OP_AND && (bits->op == OP_CONST ? bits->integer % 2 == 0 : bits->op == OP_NOT);
    Instr *others = op == OP_AND && !clears ? ir_unary(builder, OP_NOT, bits) : bits;
    Instr *low_bits =
        BUILD(AND, ir_unary(builder, OP_NOT, others), BUILD(SUB, others, number(finder, 1)));
    if (is_below_gang(BUILD(ADD, low_bits, number(finder, 1))))
        return no_ramp;
    require(finder, BUILD(ULE, changing_bits(finder, ramp), low_bits));
    return (Ramp){ir_binary(builder, op, ramp.first, bits), clears ? 0 : ramp.stride};
}

static Ramp shifted_right(RampFinder *finder, Op op, Ramp ramp, Instr *count)
{
    if (is_below_gang(BUILD(SHL, number(finder, 1), count)))
        return no_ramp;
    require(finder, BUILD(EQ, BUILD(USHR, changing_bits(finder, ramp), count), number(finder, 0)));
    return (Ramp){ir_binary(&finder->rewriter->builder, op, ramp.first, count), 0};
}

static Ramp of_integers(RampFinder *finder, Op op, Ramp a, Ramp b)
{
    if (op == OP_ADD || op == OP_SUB || (!a.stride && !b.stride))
        return with_stride(ir_binary(&finder->rewriter->builder, op, a.first, b.first),
                           op == OP_SUB ? a.stride - b.stride : a.stride + b.stride);
    if (b.stride)
        return a.stride || !(op_info[op].traits & COMMUTES) ? no_ramp
                                                            : of_integers(finder, op, b, a);
    switch (op) {
    case OP_MUL:
        return product(finder, a, b);
    case OP_SHL:
        return product(finder, a, (Ramp){BUILD(SHL, number(finder, 1), b.first), 0});
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
        return extreme(finder, op, a, b.first);
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM:
        return divided(finder, op, a, b.first);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return bitwise(finder, op, a, b.first);
    case OP_SSHR:
    case OP_USHR:
        return shifted_right(finder, op, a, b.first);
    default:
        return no_ramp;
    }
}

static Ramp of_floats(RampFinder *finder, Op op, const Ramp *operands)
{
    switch (op) {
    case OP_STOF:
    case OP_FLOOR:
        return exact(finder, operands[0]);
    case OP_ADD:
    case OP_SUB:
        return exact(finder, of_integers(finder, op, operands[0], operands[1]));
    case OP_MIN:
    case OP_MAX:
        return of_integers(finder, op == OP_MIN ? OP_SMIN : OP_SMAX, operands[0], operands[1]);
    case OP_NEG:
        return of_integers(finder, OP_SUB, (Ramp){number(finder, 0), 0}, operands[0]);
    case OP_MUL:
        return float_product(finder, operands[0], operands[1]);
    case OP_FMA: {
        Ramp term = float_product(finder, operands[0], operands[1]);
        return term.first ? exact(finder, of_integers(finder, OP_ADD, term, operands[2])) : no_ramp;
    }
    default:
        return no_ramp;
    }
}

static Ramp follow(RampFinder *finder, const Instr *old, int depth);

/* The bias of a float index, `(int)(v + 0.25f)`, changes no whole number from 0 up. */
static Ramp of_index(RampFinder *finder, const Instr *old, int depth)
{
    const Instr *value = arg(old, 0)->op == OP_FLOOR ? arg(arg(old, 0), 0) : arg(old, 0);
    if (!ir_is_biased(value))
        return follow(finder, arg(old, 0), depth);
    Ramp ramp = follow(finder, arg(value, 0), depth);
    if (ramp.first)
        require(finder, BUILD(SLE, number(finder, 0), lowest(finder, ramp)));
    return ramp;
}

/* The first arm may be the guard of a division, which is no use to follow. */
static Ramp of_choice(RampFinder *finder, const Instr *old, int depth)
{
    Builder *builder = &finder->rewriter->builder;
    Ramp no = varies(finder, arg(old, 0)) ? no_ramp : follow(finder, arg(old, 2), depth);
    if (!no.first)
        return no_ramp;
    Instr *condition = copied_arg(finder->rewriter, old, 0);
    Ramp yes = follow(finder, arg(old, 1), depth);
    if (yes.first && yes.stride == no.stride)
        return (Ramp){ir_select(builder, condition, yes.first, no.first), no.stride};
    require(finder, ir_unary(builder, OP_NOT, condition));
    return no;
}

static Ramp of_operation(RampFinder *finder, const Instr *old, int depth)
{
    Builder *builder = &finder->rewriter->builder;
    if (old->op == OP_POSITION)
        return (Ramp){ir_build(builder, OP_GANG_START, IR_I32, 0, 0, NULL), 1};
    if (old->op == OP_LANE)
        return (Ramp){number(finder, 0), 1};
    if (has_trait(old, ORDERED | VARYING) || ir_touches_leaf(old) || old->op == OP_TABLE)
        return no_ramp;
    if (old->op == OP_FTOS)
        return of_index(finder, old, depth);
    if (old->op == OP_SELECT)
        return of_choice(finder, old, depth);
    Ramp operands[MAX_OPERANDS] = {0};
    for (int i = 0; i < old->args.count; i++)
        if (!(operands[i] = follow(finder, arg(old, i), depth)).first)
            return no_ramp;
    if (old->op == OP_RESIZE) {
        require(finder, BUILD(EQ, operands[1].first, operands[2].first));
        return operands[0];
    }
    if (old->type == IR_F32)
        return of_floats(finder, old->op, operands);
    return old->args.count == 2 ? of_integers(finder, old->op, operands[0], operands[1]) : no_ramp;
}

/* The two clamps of a gather take one test. */
static Ramp of_clamp(RampFinder *finder, const Instr *old, int depth)
{
    int side = varies(finder, arg(old, 1));
    const Instr *floored = arg(old, side);
    if (varies(finder, arg(old, 1 - side)) || floored->op != OP_SMAX ||
        !ir_is_integer(arg(floored, 1), 0))
        return no_ramp;
    Ramp ramp = follow(finder, arg(floored, 0), depth);
    if (!ramp.stride)
        return no_ramp;
    require_up_to(finder, ramp, copied_arg(finder->rewriter, old, 1 - side));
    return ramp;
}

static Ramp follow(RampFinder *finder, const Instr *old, int depth)
{
    FoundRamp *found = &finder->found[old->id];
    if (found->attempt == finder->attempt)
        return found->ramp;
    Ramp ramp = no_ramp;
    if ((old->type != IR_I32 && old->type != IR_F32) || depth == MAX_DEPTH)
        return ramp;
    if (!varies(finder, old)) {
        Instr *copy = copy_of(finder->rewriter, old);
        ramp = old->type == IR_F32 ? whole(finder, copy) : (Ramp){copy, 0};
    } else if (old->op != OP_SMIN || !(ramp = of_clamp(finder, old, depth + 1)).first) {
        ramp = of_operation(finder, old, depth + 1);
    }
    *found = (FoundRamp){finder->attempt, ramp, NULL};
    return ramp;
}

Ramp find_ramp(RampFinder *finder, const Instr *old)
{
    return follow(finder, old, 0);
}

static Instr *recompute(RampFinder *finder, const Instr *old, int depth)
{
    FoundRamp *found = &finder->found[old->id];
    if (!varies(finder, old) || has_trait(old, ORDERED | VARYING) || ir_touches_leaf(old) ||
        depth == MAX_DEPTH)
        return copy_of(finder->rewriter, old);
    if (found->attempt != finder->attempt)
        *found = (FoundRamp){.attempt = finder->attempt};
    if (found->lanes)
        return found->lanes;
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < old->args.count; i++)
        args[i] = recompute(finder, arg(old, i), depth + 1);
    return found->lanes =
               ir_build(&finder->rewriter->builder, old->op, old->type, old->slot, old->part, args);
}

Instr *recompute_lanes(RampFinder *finder, const Instr *old)
{
    Builder *builder = &finder->rewriter->builder;
    builder->repeats_values = true;
    Instr *lanes = recompute(finder, old, 0);
    builder->repeats_values = false;
    return lanes;
}
