#include "ir/builder.h"

#include "ir/fold.h"

/* Arms that cost no more than this together are cheaper to run than to branch around. */
enum { BRANCH_COST = 10 };

static void open_block(Builder *builder, Block *block)
{
    block->is_open = true;
    LIST_ADD(builder->kernel->arena, builder->open_blocks, block);
}

static void close_block(Builder *builder)
{
    builder->open_blocks.items[--builder->open_blocks.count]->is_open = false;
}

Builder ir_start(Kernel *kernel)
{
    Builder builder = {.kernel = kernel, .source = kernel->source};
    kernel->body = NEW(kernel->arena, Block);
    kernel->instrs = (InstrList){0};
    open_block(&builder, kernel->body);
    return builder;
}

Block *ir_current_block(const Builder *builder)
{
    return LIST_LAST(builder->open_blocks);
}

/* Makes a lasting instruction of a sketch, in no block yet. */
static Instr *create(Builder *builder, const Instr *sketch)
{
    Kernel *kernel = builder->kernel;
    Instr *instr = arena_copy(kernel->arena, sketch, sizeof *sketch);
    instr->args.items =
        arena_copy(kernel->arena, sketch->args.items, (size_t)sketch->args.count * sizeof(Instr *));
    instr->args.capacity = instr->args.count;
    instr->id = kernel->instrs.count;
    instr->source = builder->source;
    LIST_ADD(kernel->arena, kernel->instrs, instr);
    return instr;
}

static size_t hash(const Instr *instr)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15U;
    uint64_t state = (instr->integer ^ instr->integer >> 32) * multiplier;
    state = (state + instr->op) * multiplier + (unsigned)instr->slot;
    state = (state * multiplier + (unsigned)instr->part) * multiplier;
    FOR_EACH (item, instr->args)
        state = (state + (unsigned)(*item)->id) * multiplier;
    return (size_t)(state >> 32);
}

static bool same_value(const Instr *a, const Instr *b)
{
    if (a->op != b->op || a->type != b->type || a->slot != b->slot || a->part != b->part ||
        a->integer != b->integer)
        return false;
    for (int i = 0; i < a->args.count; i++)
        if (arg(a, i) != arg(b, i))
            return false;
    return true;
}

static Instr **find_entry(const Builder *builder, const Instr *instr)
{
    for (size_t i = hash(instr);; i++) {
        Instr **entry = &builder->known[i & (size_t)(builder->known_capacity - 1)];
        if (!*entry || same_value(*entry, instr))
            return entry;
    }
}

static void make_room(Builder *builder)
{
    if (2 * builder->known_count < builder->known_capacity)
        return;
    Instr **old = builder->known;
    int old_capacity = builder->known_capacity;
    builder->known_capacity = old_capacity ? 2 * old_capacity : 256;
    builder->known = NEW_ARRAY(builder->kernel->arena, Instr *, builder->known_capacity);
    for (int i = 0; i < old_capacity; i++)
        if (old[i])
            *find_entry(builder, old[i]) = old[i];
}

/* Values without operands go in the outermost block, where everything later can reach them. */
static Instr *place(Builder *builder, const Instr *sketch)
{
    bool is_leaf = sketch->args.count == 0 && !has_trait(sketch, ORDERED);
    Instr **entry = NULL;
    if (!has_trait(sketch, ORDERED) && (is_leaf || !builder->repeats_values)) {
        make_room(builder);
        entry = find_entry(builder, sketch);
        if (*entry && (*entry)->block->is_open)
            return *entry;
        builder->known_count += !*entry;
    }
    Instr *instr = create(builder, sketch);
    block_append(is_leaf ? builder->kernel->body : ir_current_block(builder), instr);
    if (entry)
        *entry = instr;
    return instr;
}

Instr *ir_integer(Builder *builder, IrType type, int64_t value)
{
    uint64_t mask = UINT64_MAX >> (64 - ir_type_bits(type));
    return place(builder,
                 &(Instr){.op = OP_CONST, .type = type, .integer = (uint64_t)value & mask});
}

Instr *ir_float(Builder *builder, IrType type, double value)
{
    double rounded = type == IR_F32 ? (float)value : value;
    return place(builder, &(Instr){.op = OP_CONST, .type = type, .floating = rounded});
}

Instr *ir_number(Builder *builder, IrType type, int value)
{
    return ir_type_is_float(type) ? ir_float(builder, type, value)
                                  : ir_integer(builder, type, value);
}

Instr *ir_bool(Builder *builder, bool value)
{
    return ir_integer(builder, IR_BOOL, value);
}

Instr *ir_constant(Builder *builder, const Instr *constant)
{
    return place(builder, &(Instr){.op = OP_CONST,
                                   .type = constant->type,
                                   .part = constant->part,
                                   .integer = constant->integer});
}

/* Constants come last, and other operands by age. */
static bool comes_after(const Instr *a, const Instr *b)
{
    return (a->op == OP_CONST) != (b->op == OP_CONST) ? a->op == OP_CONST : a->id > b->id;
}

/* On a device than in `fold`, which also turns a quotient by a root into RSQRT. */
static bool may_round_otherwise(const Instr *instr)
{
    return ir_rounds_by_target(instr->op) || (instr->op == OP_DIV && arg(instr, 1)->op == OP_SQRT);
}

Instr *ir_build(Builder *builder, Op op, IrType type, int slot, int part, Instr *const *args)
{
    Instr *ordered[MAX_OPERANDS] = {0};
    int count = op_info[op].operands;
    if (count)
        memcpy(ordered, args, (size_t)count * sizeof *args);
    if (op_info[op].traits & COMMUTES && ordered[1] && comes_after(ordered[0], ordered[1])) {
        ordered[0] = args[1];
        ordered[1] = args[0];
    }
    Instr sketch = {
        .op = op, .type = type, .slot = slot, .part = part, .args = {ordered, count, count}};
    bool may_fold = count && !(builder->kernel->keeps_rounding && may_round_otherwise(&sketch));
    Instr *folded = may_fold ? fold(builder, &sketch) : NULL;
    return folded ? folded : place(builder, &sketch);
}

Instr *ir_unary(Builder *builder, Op op, Instr *a)
{
    return ir_ternary(builder, op, a, NULL, NULL);
}

Instr *ir_binary(Builder *builder, Op op, Instr *a, Instr *b)
{
    return ir_ternary(builder, op, a, b, NULL);
}

Instr *ir_ternary(Builder *builder, Op op, Instr *a, Instr *b, Instr *c)
{
    IrType type = op_info[op].traits & COMPARES ? IR_BOOL : op == OP_EXPONENT ? IR_I32 : a->type;
    bool is_rounded = builder->rounds_products && ir_type_is_float(type) &&
                      (op == OP_ADD || op == OP_SUB || op == OP_MUL);
    return ir_build(builder, op, type, 0, is_rounded ? PART_ROUNDED : 0, (Instr *[]){a, b, c});
}

Instr *ir_select(Builder *builder, Instr *condition, Instr *if_true, Instr *if_false)
{
    return ir_build(builder, OP_SELECT, if_true->type, 0, 0,
                    (Instr *[]){condition, if_true, if_false});
}

Instr *ir_convert(Builder *builder, Op op, IrType type, Instr *a)
{
    return ir_build(builder, op, type, 0, 0, (Instr *[]){a, NULL, NULL});
}

Instr *ir_element(Builder *builder, int slot, Instr *index)
{
    Instr *zero = ir_integer(builder, IR_I32, 0);
    return ir_build(builder, OP_ELEMENT, IR_I32, slot, 0, (Instr *[]){index, zero, zero, zero});
}

Instr *ir_run(Builder *builder, Instr *row, Instr *x, int stride)
{
    return ir_ternary(builder, OP_RUN, row, x, ir_integer(builder, IR_I32, stride));
}

Instr *ir_same_bits(Builder *builder, Instr *a, Instr *b)
{
    if (!ir_type_is_float(a->type))
        return ir_binary(builder, OP_EQ, a, b);
    IrType bits = a->type == IR_F32 ? IR_I32 : IR_I64;
    a = ir_convert(builder, OP_BITS, bits, a);
    return ir_binary(builder, OP_EQ, a, ir_convert(builder, OP_BITS, bits, b));
}

/* It joins its block when it closes, after any leaves that were first needed within it. */
static Instr *open_control(Builder *builder, const Instr *sketch)
{
    Instr *instr = create(builder, sketch);
    instr->control = NEW(builder->kernel->arena, Control);
    open_block(builder, &instr->control->blocks[0]);
    return instr;
}

Instr *ir_open_if(Builder *builder, Instr *condition)
{
    return open_control(builder, &(Instr){.op = OP_IF, .args = {&condition, 1, 1}});
}

void ir_else(Builder *builder, Instr *branch)
{
    close_block(builder);
    open_block(builder, &branch->control->blocks[1]);
}

static void move_instrs(Block *to, const Block *from)
{
    for (Instr *instr = from->first, *next; instr; instr = next) {
        next = instr->next;
        block_append(to, instr);
    }
}

void ir_close_if(Builder *builder, Instr *branch)
{
    close_block(builder);
    Block *outer = ir_current_block(builder), *arms = branch->control->blocks;
    if (arg(branch, 0)->op == OP_CONST) {
        move_instrs(outer, &arms[!arg(branch, 0)->integer]);
    } else if (arms[0].has_order || arms[1].has_order ||
               arms[0].cost + arms[1].cost > BRANCH_COST) {
        block_append(outer, branch);
    } else {
        move_instrs(outer, &arms[0]);
        move_instrs(outer, &arms[1]);
    }
}

static Instr *add_phi(Builder *builder, Instr *owner, IrType type, InstrList incoming)
{
    Instr *phi = create(builder, &(Instr){.op = OP_PHI, .type = type, .args = incoming});
    phi->owner = owner;
    phi->block = owner->block;
    LIST_ADD(builder->kernel->arena, owner->control->phis, phi);
    return phi;
}

Instr *ir_merge(Builder *builder, Instr *branch, Instr *if_true, Instr *if_false)
{
    if (!branch->block || (if_true->block->is_open && if_false->block->is_open))
        return ir_select(builder, arg(branch, 0), if_true, if_false);
    return add_phi(builder, branch, if_true->type,
                   (InstrList){(Instr *[]){if_true, if_false}, 2, 2});
}

Instr *ir_open_loop(Builder *builder)
{
    return open_control(builder, &(Instr){.op = OP_LOOP});
}

Instr *ir_add_carried(Builder *builder, Instr *loop, Instr *initial)
{
    Instr *args[] = {initial, initial};
    Instr *carried =
        create(builder, &(Instr){.op = OP_CARRIED, .type = initial->type, .args = {args, 2, 2}});
    carried->owner = loop;
    carried->block = &loop->control->blocks[0];
    LIST_ADD(builder->kernel->arena, loop->control->carried, carried);
    return carried;
}

void ir_add_result(Builder *builder, Instr *loop, IrType type)
{
    add_phi(builder, loop, type, (InstrList){0});
}

void ir_break(Builder *builder, Instr *loop, Instr *condition, Instr *const *values)
{
    if (ir_is_integer(condition, 0))
        return;
    Control *control = loop->control;
    Instr *exit =
        place(builder,
              &(Instr){.op = OP_BREAK, .part = control->breaks.count, .args = {&condition, 1, 1}});
    exit->owner = loop;
    LIST_ADD(builder->kernel->arena, control->breaks, exit);
    for (int i = 0; i < control->phis.count; i++)
        LIST_ADD(builder->kernel->arena, control->phis.items[i]->args, values[i]);
}

void ir_carry(Instr *carried, Instr *next)
{
    carried->args.items[1] = next;
}

/* A result that is the same outer value at every exit is that value. */
static Instr *settle(Builder *builder, Instr *phi)
{
    if (!phi->args.count)
        return ir_number(builder, phi->type, 0); /* the loop never ends */
    FOR_EACH (incoming, phi->args)
        if (*incoming != arg(phi, 0) || !(*incoming)->block->is_open)
            return phi;
    return arg(phi, 0);
}

Instr **ir_close_loop(Builder *builder, Instr *loop)
{
    close_block(builder);
    block_append(ir_current_block(builder), loop);
    InstrList phis = loop->control->phis;
    Instr **results = NEW_ARRAY(builder->kernel->arena, Instr *, phis.count);
    for (int i = 0; i < phis.count; i++)
        results[i] = settle(builder, phis.items[i]);
    return results;
}

Instr *ir_open_function(Builder *builder, int argument_count)
{
    return open_control(builder, &(Instr){.op = OP_FUNCTION, .part = argument_count});
}

void ir_close_function(Builder *builder, Instr *function)
{
    close_block(builder);
    block_append(ir_current_block(builder), function);
}

Instr *ir_call(Builder *builder, Instr *function, Instr *const *arguments)
{
    InstrList operands = {0};
    LIST_ADD(builder->kernel->arena, operands, function);
    for (int i = 0; i < function->part; i++)
        LIST_ADD(builder->kernel->arena, operands, arguments[i]);
    return place(builder, &(Instr){.op = OP_CALL, .args = operands});
}

BlockList ir_suspend_blocks(Builder *builder)
{
    BlockList suspended = builder->open_blocks;
    FOR_EACH (block, suspended)
        (*block)->is_open = false;
    builder->open_blocks = (BlockList){0};
    open_block(builder, builder->kernel->body);
    return suspended;
}

void ir_resume_blocks(Builder *builder, BlockList suspended)
{
    builder->open_blocks = suspended;
    FOR_EACH (block, suspended)
        (*block)->is_open = true;
}
