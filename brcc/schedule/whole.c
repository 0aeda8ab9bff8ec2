/* A whole kernel's numbers, memory and loops. */
#include "schedule/whole.h"

Whole start_whole(const Kernel *model, IrType index_type, Knowledge *knows, void *context)
{
    Kernel *kernel = NEW(model->arena, Kernel);
    *kernel = with_own_parameters(model);
    kernel->arrays.capacity = kernel->arrays.count; /* so that adding one copies the list */
    return (Whole){{ir_start(kernel)}, index_type, knows, context};
}

void start_rewriting(Whole *whole, const Kernel *old, Visitor *visit)
{
    whole->rewriter.visit = visit;
    whole->rewriter.copies = NEW_ARRAY(old->arena, Instr *, old->instrs.count);
}

/* A UNIFORM comes as it is stored. */
static Instr *constant_of(Builder *builder, const Instr *number, uint64_t bits)
{
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    if (number->type == IR_F32)
        return ir_float(builder, IR_F32, single.value);
    if (number->type == IR_F64)
        return ir_constant(builder, &(Instr){.type = IR_F64, .integer = bits});
    Instr *value = ir_integer(builder, number->type, (int64_t)bits);
    return number->op == OP_UNIFORM
               ? as_stored(builder, value, ir_leaf(builder->kernel, number).scalar)
               : value;
}

static bool may_be_known(Op op)
{
    return op == OP_UNIFORM || op == OP_EXTENT || op == OP_PITCH || op == OP_LAUNCH_EXTENT ||
           op == OP_RANGE_ORIGIN || op == OP_RANGE_EXTENT || op == OP_NUMERATOR ||
           op == OP_DENOMINATOR;
}

Instr *launch_number(Whole *whole, Op op, int slot, int part)
{
    Builder *builder = &whole->builder;
    Instr number = {.op = op, .type = whole->index_type, .slot = slot, .part = part};
    if (op == OP_ITEM)
        number.type = IR_I32;
    else if (op == OP_UNIFORM)
        number.type = ir_stored_type(ir_leaf(builder->kernel, &number).scalar);
    uint64_t bits;
    return may_be_known(op) && whole->knows(whole->context, &number, &bits)
               ? constant_of(builder, &number, bits)
               : ir_build(builder, op, number.type, slot, part, NULL);
}

typedef struct Specialiser {
    Rewriter rewriter;
    Knowledge *knows;
    void *context;
} Specialiser;

static Instr *visit_number(Rewriter *rewriter, const Instr *old)
{
    const Specialiser *self = (const Specialiser *)rewriter;
    uint64_t bits;
    return may_be_known(old->op) && self->knows(self->context, old, &bits)
               ? constant_of(&rewriter->builder, old, bits)
               : copy_instr(rewriter, old);
}

Kernel *specialise(const Kernel *kernel, Knowledge *knows, void *context)
{
    Specialiser self = {.knows = knows, .context = context};
    return rewrite_kernel(&self.rewriter, kernel, visit_number);
}

Instr *i32_constant(Whole *whole, int64_t value)
{
    return ir_integer(&whole->builder, IR_I32, value);
}

Instr *index_constant(Whole *whole, size_t value)
{
    return ir_integer(&whole->builder, whole->index_type, (int64_t)value);
}

Instr *as_index(Whole *whole, Instr *value)
{
    if (whole->index_type == IR_I32)
        return as_i32(whole, value);
    return value->type == IR_I64 ? value : ir_convert(&whole->builder, OP_ZEXT, IR_I64, value);
}

Instr *as_i32(Whole *whole, Instr *value)
{
    return value->type == IR_I32 ? value : ir_convert(&whole->builder, OP_NARROW, IR_I32, value);
}

Instr *apply(Whole *whole, Op op, Instr *a, size_t b)
{
    Builder *builder = &whole->builder;
    return ir_binary(builder, op, a, ir_integer(builder, a->type, (int64_t)b));
}

Instr *as_stored(Builder *builder, Instr *value, Scalar scalar)
{
    int unused = 32 - 8 * scalar_size(scalar);
    if (unused <= 0)
        return value;
    if (!scalar_is_signed(scalar))
        return ir_binary(builder, OP_AND, value, ir_integer(builder, IR_I32, UINT32_MAX >> unused));
    Instr *shift = ir_integer(builder, IR_I32, unused);
    return ir_binary(builder, OP_SSHR, ir_binary(builder, OP_SHL, value, shift), shift);
}

int add_local(Whole *whole, const Layout *layout, size_t length)
{
    Kernel *kernel = whole->builder.kernel;
    LIST_ADD(kernel->arena, kernel->parameters,
             (Parameter){"local", ROLE_LOCAL, layout, .rank = 1, .extents = {(int)length}});
    return kernel->parameters.count - 1;
}

size_t local_bytes(const Kernel *kernel)
{
    size_t bytes = 0;
    FOR_EACH (parameter, kernel->parameters)
        if (parameter->role == ROLE_LOCAL)
            bytes += (size_t)parameter->extents[0] * (size_t)parameter->layout->size;
    return bytes;
}

Instr *read_leaf(Whole *whole, int slot, int leaf, Instr *index, Instr *when)
{
    Builder *builder = &whole->builder;
    IrType type = ir_stored_type(ir_layout(builder->kernel, slot)->leaf[leaf].scalar);
    return ir_build(builder, OP_REREAD, type, slot, leaf,
                    (Instr *[]){index, when ? when : ir_bool(builder, true)});
}

void write_leaf(Whole *whole, int slot, int leaf, Instr *index, Instr *value, Instr *when)
{
    Builder *builder = &whole->builder;
    ir_build(builder, OP_SCATTER, IR_VOID, slot, leaf,
             (Instr *[]){index, value, when ? when : ir_bool(builder, true)});
}

void add_barrier(Whole *whole)
{
    ir_build(&whole->builder, OP_BARRIER, IR_VOID, 0, 0, NULL);
}

IrType pack_type(int size)
{
    return size == sizeof(uint32_t) ? IR_I32 : size == sizeof(uint64_t) ? IR_I64 : IR_I128;
}

int add_cells(Whole *whole, IrType type, size_t length)
{
    static const Scalar scalars[IR_TYPE_COUNT] = {[IR_BOOL] = SCALAR_UINT,
                                                  [IR_I32] = SCALAR_UINT,
                                                  [IR_I64] = SCALAR_ULONG,
                                                  [IR_F32] = SCALAR_FLOAT,
                                                  [IR_F64] = SCALAR_DOUBLE};
    return add_local(whole, scalar_layout(scalars[type]), length);
}

Instr *read_cell(Whole *whole, int slot, IrType type, Instr *index)
{
    Instr *value = read_leaf(whole, slot, 0, index, NULL);
    return type == IR_BOOL ? apply(whole, OP_NE, value, 0) : value;
}

void write_cell(Whole *whole, int slot, Instr *index, Instr *value, Instr *when)
{
    if (value->type == IR_BOOL)
        value = ir_select(&whole->builder, value, i32_constant(whole, 1), i32_constant(whole, 0));
    write_leaf(whole, slot, 0, index, value, when);
}

Count open_count(Whole *whole, Instr *first, Instr *end, Instr *step, InstrList initial)
{
    Builder *builder = &whole->builder;
    Count count = {ir_open_loop(builder), .step = step,
                   .values = NEW_ARRAY(builder->kernel->arena, Instr *, initial.count)};
    count.counter = ir_add_carried(builder, count.loop, first);
    for (int i = 0; i < initial.count; i++) {
        count.values[i] = ir_add_carried(builder, count.loop, initial.items[i]);
        ir_add_result(builder, count.loop, initial.items[i]->type);
    }
    Instr *goes_on = ir_binary(builder, OP_ULT, count.counter, end);
    ir_break(builder, count.loop, ir_unary(builder, OP_NOT, goes_on), count.values);
    return count;
}

Instr **close_count(Whole *whole, Count count, Instr *const *next)
{
    Builder *builder = &whole->builder;
    ir_carry(count.counter, ir_binary(builder, OP_ADD, count.counter, count.step));
    for (int i = 0; i < count.loop->control->phis.count; i++)
        ir_carry(count.values[i], next[i]);
    return ir_close_loop(builder, count.loop);
}
