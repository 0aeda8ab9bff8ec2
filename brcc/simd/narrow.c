/* Computes a kernel of bytes and shorts in lanes of their size, two or four times as many at once.
 *
 * Sums, products and bitwise operations get their low bits right from those of their operands. The
 * others need operands that fit, as signed or as unsigned numbers: always, or for the constants of
 * the call at hand. */
#include "simd/simd.h"

typedef struct Narrower {
    Rewriter rewriter;
    const Variance *variance;
    Bounds always, in_call;
    int bits;
    Instr *holds;
} Narrower;

static bool is_narrow_leaf(const Kernel *kernel, const Instr *access, int bits)
{
    const Layout *layout = ir_layout(kernel, access->slot);
    return layout->leaves == 1 && 8 * layout->size <= bits;
}

bool writes_only_narrow(const Kernel *kernel)
{
    FOR_EACH (instr, kernel->instrs)
        if (has_trait(*instr, EFFECT) &&
            !(ir_touches_leaf(*instr) && scalar_size(ir_leaf(kernel, *instr).scalar) <= 2))
            return false;
    return true;
}

static bool is_dense(const Kernel *kernel, const Instr *access)
{
    if (access->op == OP_INPUT || access->op == OP_OUTPUT)
        return true;
    const Instr *index = arg(access, 0);
    return index->op == OP_RUN && ir_is_integer(arg(index, 2), 1) &&
           (access->op == OP_GATHER || (access->op == OP_SCATTER && access->block == kernel->body &&
                                        ir_is_integer(arg(access, 2), 1)));
}

/* How many low bits it keeps, if it extends the sign of the highest of them; else 0. */
static int kept_bits(const Instr *instr)
{
    bool extends = instr->op == OP_SSHR && arg(instr, 0)->op == OP_SHL &&
                   arg(instr, 1)->op == OP_CONST && arg(arg(instr, 0), 1) == arg(instr, 1);
    return extends && arg(instr, 1)->integer >= 16 ? 32 - (int)arg(instr, 1)->integer : 0;
}

static bool shifts_all_out(const Instr *instr)
{
    return instr->op == OP_SHL && arg(instr, 1)->op == OP_CONST && arg(instr, 1)->integer >= 16;
}

/* Whether lanes of that size can do it at all, and quickly. */
static bool suits(const Kernel *kernel, const Instr *instr, int bits)
{
    if (ir_touches_leaf(instr))
        return is_narrow_leaf(kernel, instr, bits) && is_dense(kernel, instr);
    FOR_EACH (operand, instr->args)
        if ((*operand)->type != IR_I32 && (*operand)->type != IR_BOOL)
            return false;
    if (kept_bits(instr) || shifts_all_out(instr))
        return bits == 16 || shifts_all_out(instr) || kept_bits(instr) == bits;
    switch (instr->op) {
    case OP_SHL:
    case OP_SSHR:
    case OP_USHR:
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: {
        bool shifts = instr->op == OP_SHL || instr->op == OP_SSHR || instr->op == OP_USHR;
        return bits == 16 && arg(instr, 1)->op == OP_CONST &&
               (!shifts || arg(instr, 1)->integer < 16);
    }
    case OP_MUL:
        return bits == 16;
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_NOT:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SELECT:
    case OP_RUN:
    case OP_IF:
    case OP_LOOP:
    case OP_BREAK:
    case OP_CARRIED:
    case OP_PHI:
        return true;
    default:
        return has_trait(instr, COMPARES);
    }
}

/* The operation that does the same on numbers that are not negative; OP_CONST if the low bits of
 * the operands are enough. */
static Op unsigned_twin(const Instr *instr)
{
    static const Op twins[OP_COUNT] = {
        [OP_SDIV] = OP_UDIV, [OP_UDIV] = OP_UDIV, [OP_SREM] = OP_UREM, [OP_UREM] = OP_UREM,
        [OP_SSHR] = OP_USHR, [OP_USHR] = OP_USHR, [OP_SMIN] = OP_UMIN, [OP_UMIN] = OP_UMIN,
        [OP_SMAX] = OP_UMAX, [OP_UMAX] = OP_UMAX, [OP_SLT] = OP_ULT,   [OP_ULT] = OP_ULT,
        [OP_SLE] = OP_ULE,   [OP_ULE] = OP_ULE,   [OP_EQ] = OP_EQ,     [OP_NE] = OP_NE,
    };
    return instr->args.count == 2 && arg(instr, 0)->type == IR_I32 && !kept_bits(instr)
               ? twins[instr->op]
               : OP_CONST;
}

static Instr *operands_fit(const Bounds *bounds, const Instr *instr, int bits, bool is_signed)
{
    Builder *builder = bounds->builder;
    int64_t least = is_signed ? -((int64_t)1 << (bits - 1)) : 0;
    Instr *fits = ir_bool(builder, true);
    FOR_EACH (operand, instr->args) {
        Interval own = interval_of(bounds, *operand);
        Instr *above = ir_binary(builder, OP_SLE, ir_integer(builder, IR_I64, least), own.low);
        Instr *below = ir_binary(builder, OP_SLT, own.high,
                                 ir_integer(builder, IR_I64, least + ((int64_t)1 << bits)));
        fits = ir_binary(builder, OP_AND, fits, ir_binary(builder, OP_AND, above, below));
    }
    return fits;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Narrower *narrower = (Narrower *)rewriter;
    Builder *builder = &rewriter->builder;
    if (narrower->variance[old->id] != VARIANCE_LANES)
        return copy_instr(rewriter, old);
    if (shifts_all_out(old))
        return ir_integer(builder, IR_I32, 0);
    if (kept_bits(old)) {
        Instr *spare = ir_integer(builder, IR_I32, narrower->bits - kept_bits(old));
        Instr *top = ir_binary(builder, OP_SHL, copied_arg(rewriter, arg(old, 0), 0), spare);
        return ir_binary(builder, OP_SSHR, top, spare);
    }
    Op twin = unsigned_twin(old);
    if (twin == OP_CONST)
        return copy_instr(rewriter, old);
    bool may_be_signed = twin != old->op || twin == OP_EQ || twin == OP_NE;
    bool is_signed = may_be_signed &&
                     ir_is_integer(operands_fit(&narrower->always, old, narrower->bits, true), 1);
    if (!is_signed &&
        !ir_is_integer(operands_fit(&narrower->always, old, narrower->bits, false), 1)) {
        /* What is shifted or divided is mostly a weighted sum, and takes all the bits. */
        is_signed = may_be_signed && op_info[twin].traits & (COMPARES | COMMUTES);
        Builder *asker = narrower->in_call.builder;
        Instr *fits = narrower->bits == 16 ? operands_fit(&narrower->in_call, old, 16, is_signed)
                                           : ir_bool(asker, false);
        narrower->holds = ir_binary(asker, OP_AND, narrower->holds, fits);
    }
    return ir_binary(builder, is_signed ? old->op : twin, copied_arg(rewriter, old, 0),
                     copied_arg(rewriter, old, 1));
}

/* No constant of a call can bound a sum of unknown length, or what a wide gather holds. */
static bool depends_on_wide_data(const Kernel *kernel, const Variance *variance)
{
    bool *is_wide = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        bool *own = &is_wide[instr->id];
        FOR_EACH (operand, instr->args)
            *own |= is_wide[(*operand)->id] && (*operand)->type != IR_BOOL;
        if (*own && variance[instr->id] == VARIANCE_LANES && unsigned_twin(instr) != OP_CONST)
            return true;
        if (instr->op == OP_GATHER)
            *own = scalar_size(ir_leaf(kernel, instr).scalar) > 2;
        *own |= instr->op == OP_CARRIED || instr->op == OP_POSITION;
        if (instr->op == OP_AND && arg(instr, 1)->op == OP_CONST)
            *own = false;
    }
    return false;
}

const Kernel *narrow_lanes(const Kernel *kernel, Builder *builder, const Box *box, Instr **holds)
{
    const Variance *variance = find_variance(kernel);
    if (!writes_only_narrow(kernel) || depends_on_wide_data(kernel, variance))
        return NULL;
    for (int bits = 8; bits <= 16; bits *= 2) {
        bool is_suited = true;
        FOR_EACH (instr, kernel->instrs)
            if (variance[(*instr)->id] == VARIANCE_LANES || has_trait(*instr, EFFECT))
                is_suited &= suits(kernel, *instr, bits);
        if (!is_suited)
            continue;
        Narrower narrower = {.variance = variance,
                             .always = find_bounds(builder, kernel, NULL),
                             .in_call = find_bounds(builder, kernel, box),
                             .bits = bits,
                             .holds = *holds};
        Kernel *narrow = rewrite_kernel(&narrower.rewriter, kernel, visit);
        if (ir_is_integer(narrower.holds, 0))
            continue;
        narrow->lane_bits = bits;
        *holds = narrower.holds;
        return narrow;
    }
    return NULL;
}
