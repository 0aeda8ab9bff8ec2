#include "ir/ir.h"

#include <math.h>

const OpInfo op_info[] = {
#define OP(NAME, name, operands, traits, cost, symbol) {name, operands, traits, cost, symbol},
#include "ir/ops.def"
};

const char *ir_role_name(Role role)
{
    static const char *const names[] = {"constant", "input",  "iterator", "output", "gather",
                                        "scatter",  "reduce", "vout",     "local"};
    return names[role];
}

const char *ir_type_name(IrType type)
{
    static const char *const names[] = {"void", "bool", "i32", "i64", "f32", "f64", "i128"};
    return names[type];
}

bool ir_type_is_float(IrType type)
{
    return type == IR_F32 || type == IR_F64;
}

int ir_type_bits(IrType type)
{
    if (type == IR_I128)
        return 128;
    return type == IR_BOOL ? 1 : type == IR_I64 || type == IR_F64 ? 64 : 32;
}

IrType ir_stored_type(Scalar scalar)
{
    if (scalar >= SCALAR_LITERAL)
        return scalar == SCALAR_FLOAT ? IR_F32 : IR_F64;
    return scalar >= SCALAR_LONG ? IR_I64 : IR_I32;
}

bool ir_is_integer(const Instr *instr, int64_t value)
{
    int unused = 64 - ir_type_bits(instr->type);
    return instr->op == OP_CONST && !ir_type_is_float(instr->type) &&
           instr->integer << unused == (uint64_t)value << unused;
}

bool ir_is_float(const Instr *instr, double value)
{
    return instr->op == OP_CONST && ir_type_is_float(instr->type) && instr->floating == value &&
           !signbit(instr->floating) == !signbit(value);
}

int64_t ir_signed_value(const Instr *constant)
{
    return constant->type == IR_I32 ? (int32_t)constant->integer : (int64_t)constant->integer;
}

bool ir_is_biased(const Instr *instr)
{
    if (instr->op != OP_ADD)
        return false;
    const Instr *bias = arg(instr, 1);
    if (bias->op == OP_SELECT && ir_is_float(arg(bias, 1), INDEX_BIAS))
        bias = arg(bias, 2);
    return ir_is_float(bias, bias->type == IR_F32 ? SMALLER_INDEX_BIAS : INDEX_BIAS);
}

void block_append(Block *block, Instr *instr)
{
    *(block->last ? &block->last->next : &block->first) = instr;
    block->last = instr;
    instr->next = NULL;
    instr->block = block;
    block->cost += op_info[instr->op].cost;
    block->has_order |= has_trait(instr, ORDERED);
    block->has_loop |= instr->op == OP_LOOP;
    if (instr->op == OP_CALL) {
        enum { MOST_COST = 1 << 12 }; /* calls within calls multiply */
        const Block *called = &arg(instr, 0)->control->blocks[0];
        block->cost += called->cost < MOST_COST ? called->cost : MOST_COST;
        block->has_loop |= called->has_loop;
    }
    if (!instr->control)
        return;
    FOR_EACH (phi, instr->control->phis)
        (*phi)->block = block;
    for (int i = 0; i < 2; i++) {
        const Block *inner = &instr->control->blocks[i];
        block->cost += inner->cost;
        block->has_loop |= inner->has_loop;
        if (block->depth <= inner->depth)
            block->depth = inner->depth + 1;
    }
}

const Instr *ir_argument_for(const Instr *call, int operand)
{
    FOR_EACH_INSTR (instr, &arg(call, 0)->control->blocks[0])
        if (instr->op == OP_ARGUMENT && instr->part == operand - 1)
            return instr;
    return NULL;
}

const Layout *ir_layout(const Kernel *kernel, int slot)
{
    return kernel->parameters.items[slot].layout;
}

int ir_stream_of(const Kernel *kernel, int slot)
{
    const Parameter *parameter = &kernel->parameters.items[slot];
    return parameter->is_overlay ? parameter->beneath : slot;
}

bool ir_is_owned(const Kernel *kernel, int slot)
{
    return kernel->parameters.items[ir_stream_of(kernel, slot)].is_in_place;
}

bool ir_combines(const Kernel *kernel)
{
    FOR_EACH (parameter, kernel->parameters)
        if (parameter->role == ROLE_REDUCE)
            return true;
    return false;
}

bool ir_touches_leaf(const Instr *instr)
{
    return instr->op == OP_UNIFORM || instr->op == OP_MEMBER || instr->op == OP_INPUT ||
           instr->op == OP_OUTPUT || instr->op == OP_GATHER || instr->op == OP_REREAD ||
           instr->op == OP_POLL || instr->op == OP_SCATTER_FIRST || instr->op == OP_PREFETCH ||
           instr->op == OP_GATHER_SUM || ir_writes_scatter(instr);
}

bool ir_rounds_by_target(Op op)
{
    return op == OP_FMA || op == OP_RSQRT || (op >= OP_EXP && op <= OP_HYPOT);
}

bool ir_is_exact_on_host(const Instr *instr)
{
    Op op = instr->op;
    if (instr->args.count == 0)
        return op == OP_CONST || op == OP_UNIFORM || op == OP_EXTENT || op == OP_PITCH ||
               op == OP_LAUNCH_EXTENT;
    return !has_trait(instr, VARYING | ORDERED) && op != OP_GATHER && op != OP_TABLE &&
           !ir_rounds_by_target(op);
}

bool ir_writes_scatter(const Instr *instr)
{
    return instr->op == OP_SCATTER || has_trait(instr, ATOMIC);
}

Leaf ir_leaf(const Kernel *kernel, const Instr *instr)
{
    return ir_layout(kernel, instr->slot)->leaf[instr->part];
}

bool ir_uses(const Kernel *kernel, Op op)
{
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op == op)
            return true;
    return false;
}

bool ir_uses_atomics(const Kernel *kernel)
{
    FOR_EACH (instr, kernel->instrs)
        if (has_trait(*instr, ATOMIC))
            return true;
    return false;
}

const bool *ir_used_slots(const Kernel *kernel, Op op, int count)
{
    bool *used = NEW_ARRAY(kernel->arena, bool, count);
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op == op && (*instr)->slot < count)
            used[(*instr)->slot] = true;
    return used;
}

/* A table counts as it lies in a device's constant memory. */
long ir_array_bytes(const Kernel *kernel, Op reader)
{
    long bytes = 0;
    const bool *is_used = ir_used_slots(kernel, reader, kernel->arrays.count);
    for (int slot = 0; slot < kernel->arrays.count; slot++) {
        const Array *array = &kernel->arrays.items[slot];
        int cell = array->narrow ? array->narrow->size : ir_type_bits(array->type) / 8;
        if (is_used[slot])
            bytes += reader == OP_LOAD ? array->declared_bytes : (long)array->length * cell;
    }
    return bytes;
}

long ir_indexed_constant_bytes(const Kernel *kernel)
{
    long bytes = 0;
    const bool *is_indexed = ir_used_slots(kernel, OP_MEMBER, kernel->parameters.count);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        bytes += is_indexed[slot] ? ir_layout(kernel, slot)->size : 0;
    return bytes;
}

Kernel with_own_parameters(const Kernel *kernel)
{
    Kernel copy = *kernel;
    copy.parameters.items = arena_copy(kernel->arena, kernel->parameters.items,
                                       sizeof(Parameter) * (size_t)kernel->parameters.count);
    copy.parameters.capacity = copy.parameters.count;
    return copy;
}
