#include "schedule/sum.h"

#include <stdlib.h>

/* No sum of such multiples of 32-bit numbers leaves 64 bits. */
enum { MAX_FACTOR = 1 << 24 };

bool add_sums(Sum *sum, const Sum *a, int64_t factor, const Sum *b)
{
    if (llabs(factor) > MAX_FACTOR)
        return false;
    Sum result = *a;
    result.offset += factor * b->offset;
    for (const Addend *added = b->addends; added < b->addends + b->count; added++) {
        int i = 0;
        while (i < result.count && result.addends[i].value != added->value)
            i++;
        if (i == MAX_ADDENDS)
            return false;
        if (i == result.count)
            result.addends[result.count++] = (Addend){added->value, 0};
        result.addends[i].factor += factor * added->factor;
        if (llabs(result.addends[i].factor) > MAX_FACTOR)
            return false;
        if (result.addends[i].factor == 0)
            result.addends[i] = result.addends[--result.count];
    }
    *sum = result;
    return llabs(result.offset) <= UINT32_MAX;
}

int64_t factor_in(const Sum *sum, const Instr *value)
{
    for (int i = 0; i < sum->count; i++)
        if (sum->addends[i].value == value)
            return sum->addends[i].factor;
    return 0;
}

static bool take_apart(Sum *sum, const Sum **sums, const Instr *value)
{
    static const Sum zero;
    switch (value->op) {
    case OP_CONST:
        *sum = (Sum){.offset = ir_signed_value(value)};
        return true;
    case OP_ADD:
    case OP_SUB:
        return add_sums(sum, sums[arg(value, 0)->id], value->op == OP_ADD ? 1 : -1,
                        sums[arg(value, 1)->id]);
    case OP_MUL:
    case OP_SHL: {
        if (arg(value, 1)->op != OP_CONST)
            return false;
        int64_t number = ir_signed_value(arg(value, 1));
        return add_sums(sum, &zero, value->op == OP_MUL ? number : (int64_t)1 << number,
                        sums[arg(value, 0)->id]);
    }
    default:
        return false;
    }
}

const Sum **find_sums(const Kernel *kernel)
{
    const Sum **sums = NEW_ARRAY(kernel->arena, const Sum *, kernel->instrs.count);
    FOR_EACH (value, kernel->instrs) {
        if ((*value)->type != IR_I32)
            continue;
        Sum *sum = NEW(kernel->arena, Sum);
        if (!take_apart(sum, sums, *value))
            *sum = (Sum){.count = 1, .addends = {{*value, 1}}};
        sums[(*value)->id] = sum;
    }
    return sums;
}
