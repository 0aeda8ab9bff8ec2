/* Splits a reduction's body. An element's term is what the body makes of the identity. */
#include <math.h>

#include "passes/passes.h"
#include "passes/reduction.h"

typedef struct Splitter Splitter;
typedef Instr *LeafMaker(Splitter *splitter, const TotalLeaf *leaf, const Instr *output);

struct Splitter {
    Rewriter rewriter;
    const Reduction *reduction;
    LeafMaker *make_leaf;
    int output;
    bool starts_from_identity;
};

static bool accumulates(const TotalLeaf *leaf)
{
    return leaf->accumulation > ACCUMULATES_NOTHING;
}

static Instr *extreme(Builder *builder, Scalar scalar, bool is_highest)
{
    IrType type = ir_stored_type(scalar);
    if (ir_type_is_float(type))
        return ir_float(builder, type, is_highest ? INFINITY : -INFINITY);
    bool is_signed = scalar_is_signed(scalar);
    uint64_t highest = UINT64_MAX >> (64 - 8 * scalar_size(scalar) + is_signed);
    return ir_integer(builder, type, (int64_t)(is_highest ? highest : is_signed ? ~highest : 0));
}

static Instr *identity(Builder *builder, const TotalLeaf *leaf)
{
    IrType type = ir_stored_type(leaf->scalar);
    switch (leaf->accumulation) {
    case ACCUMULATES_MIN:
    case ACCUMULATES_MAX:
        return extreme(builder, leaf->scalar, leaf->accumulation == ACCUMULATES_MIN);
    case ACCUMULATES_AND:
        return ir_number(builder, type, leaf->scalar == SCALAR_BOOL ? 1 : -1);
    case ACCUMULATES_PRODUCT:
    case ACCUMULATES_ALL:
        return ir_number(builder, type, 1);
    default:
        return ir_number(builder, type, 0);
    }
}

/* The outputs stay together, after all their values. */
static void store_leaves(Splitter *splitter, const Instr *first)
{
    Builder *builder = &splitter->rewriter.builder;
    const Reduction *reduction = splitter->reduction;
    Instr **values = NEW_ARRAY(builder->kernel->arena, Instr *, reduction->leaves.count);
    for (const Instr *old = first; old; old = old->next)
        if (old->op == OP_OUTPUT)
            values[old->part] =
                splitter->make_leaf(splitter, &reduction->leaves.items[old->part], old);
    for (int part = 0; part < reduction->leaves.count; part++)
        ir_build(builder, OP_OUTPUT, IR_VOID, splitter->output, part, &values[part]);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Splitter *splitter = (Splitter *)rewriter;
    const Reduction *reduction = splitter->reduction;
    if (old->op == OP_INPUT && old->slot == reduction->total && splitter->starts_from_identity)
        return identity(&rewriter->builder, &reduction->leaves.items[old->part]);
    if (old->op != OP_OUTPUT)
        return copy_instr(rewriter, old);
    if (old->part == 0)
        store_leaves(splitter, old);
    return NULL;
}

static Instr *load(Splitter *splitter, int slot, const Instr *output)
{
    return ir_build(&splitter->rewriter.builder, OP_INPUT, arg(output, 0)->type, slot, output->part,
                    NULL);
}

static Instr *make_term(Splitter *splitter, const TotalLeaf *leaf, const Instr *output)
{
    return splitter->reduction->is_closed && !leaf->has_term
               ? load(splitter, splitter->reduction->input, output)
               : copied_arg(&splitter->rewriter, output, 0);
}

static Op combining_op(const TotalLeaf *leaf)
{
    static const Op ops[] = {
        [ACCUMULATES_SUM] = OP_ADD, [ACCUMULATES_PRODUCT] = OP_MUL, [ACCUMULATES_MIN] = OP_MIN,
        [ACCUMULATES_MAX] = OP_MAX, [ACCUMULATES_AND] = OP_AND,     [ACCUMULATES_OR] = OP_OR,
        [ACCUMULATES_XOR] = OP_XOR, [ACCUMULATES_ALL] = OP_AND,     [ACCUMULATES_ANY] = OP_OR,
    };
    Op op = ops[leaf->accumulation];
    if ((op != OP_MIN && op != OP_MAX) || ir_type_is_float(ir_stored_type(leaf->scalar)))
        return op;
    if (scalar_is_signed(leaf->scalar))
        return op == OP_MIN ? OP_SMIN : OP_SMAX;
    return op == OP_MIN ? OP_UMIN : OP_UMAX;
}

static Instr *make_combination(Splitter *splitter, const TotalLeaf *leaf, const Instr *output)
{
    if (!accumulates(leaf))
        return copied_arg(&splitter->rewriter, output, 0);
    Builder *builder = &splitter->rewriter.builder;
    Instr *earlier = load(splitter, splitter->reduction->total, output);
    Instr *later = load(splitter, splitter->reduction->input, output);
    int steps = scalar_fixed_steps(leaf->scalar);
    if (steps && leaf->accumulation == ACCUMULATES_SUM)
        return ir_binary(builder, OP_UMIN, ir_binary(builder, OP_ADD, earlier, later),
                         ir_integer(builder, IR_I32, steps));
    if (leaf->accumulation < ACCUMULATES_ALL && leaf->scalar != SCALAR_BOOL)
        return ir_binary(builder, combining_op(leaf), earlier, later);
    Instr *zero = ir_number(builder, later->type, 0), *one = ir_number(builder, later->type, 1);
    Instr *both = ir_binary(builder, combining_op(leaf), ir_binary(builder, OP_NE, earlier, zero),
                            ir_binary(builder, OP_NE, later, zero));
    return ir_select(builder, both, one, zero);
}

/* The kernel, with parameters of its own to change. */
Kernel *make_terms(const Reduction *reduction, const Kernel *form)
{
    Kernel map = with_own_parameters(form);
    map.parameters.count--;
    map.parameters.items[reduction->total].role = ROLE_OUTPUT;
    Splitter splitter = {.reduction = reduction, make_term, reduction->total, true};
    return rewrite_kernel(&splitter.rewriter, &map, visit);
}

static Kernel *rewrite_leaves(const Reduction *reduction, const Kernel *body, LeafMaker *make_leaf)
{
    Splitter splitter = {.reduction = reduction, make_leaf, body->parameters.count - 1, false};
    return rewrite_kernel(&splitter.rewriter, body, visit);
}

Kernel *make_combiner(const Reduction *reduction)
{
    Kernel body = with_own_parameters(reduction->body);
    for (int slot = reduction->input; slot < body.parameters.count; slot++) {
        Parameter *parameter = &body.parameters.items[slot];
        if (parameter->role != ROLE_INPUT && parameter->role != ROLE_ITERATOR)
            continue;
        bool is_first = slot == reduction->input;
        parameter->role = is_first ? ROLE_INPUT : ROLE_CONSTANT;
        parameter->layout =
            is_first ? ir_layout(&body, reduction->total) : scalar_layout(SCALAR_UCHAR);
    }
    return rewrite_leaves(reduction, &body, make_combination);
}

static Instr *keep_if_combined(Splitter *splitter, const TotalLeaf *leaf, const Instr *output)
{
    return accumulates(leaf) ? identity(&splitter->rewriter.builder, leaf)
                             : copied_arg(&splitter->rewriter, output, 0);
}

/* A leaf that is combined as written must not read one that has terms. */
static Shape mixed_shape(const Reduction *reduction)
{
    const Kernel *combined = rewrite_leaves(reduction, reduction->body, keep_if_combined);
    Shape shape = SHAPE_MAPS;
    FOR_EACH (instr, combined->instrs) {
        if ((*instr)->op != OP_INPUT)
            continue;
        const TotalLeaf *leaf = &reduction->leaves.items[(*instr)->part];
        if (leaf->changes_operand)
            return SHAPE_ENTANGLED;
        if (leaf->has_term)
            shape = SHAPE_COMBINES;
    }
    return shape;
}

/* Whether a sum adds to the inputs only what every element shares, and some of that is gathered. */
static bool adds_to_inputs(const Instr *value, const int *sources, bool *gathers, int *budget)
{
    if (value->op == OP_ADD && --*budget > 0)
        return adds_to_inputs(arg(value, 0), sources, gathers, budget) &&
               adds_to_inputs(arg(value, 1), sources, gathers, budget);
    while (has_trait(value, CONVERTS) && sources[value->id] == NO_LEAF)
        value = arg(value, 0);
    *gathers |= value->op == OP_GATHER;
    return value->op == OP_INPUT || sources[value->id] == NO_LEAF;
}

/* BrookGPU's own programs count on `r = r + a + g[k]` adding g[k] once for each combination. */
static bool charges_each_step(const Reduction *reduction)
{
    const int *sources = find_sources(reduction->body, reduction->input);
    FOR_EACH (leaf, reduction->leaves) {
        bool gathers = false;
        int budget = 16;
        if (leaf->accumulation == ACCUMULATES_SUM && sources[leaf->value->id] != NO_LEAF &&
            adds_to_inputs(leaf->value, sources, &gathers, &budget) && gathers)
            return true;
    }
    return false;
}

Shape reduction_shape(const Reduction *reduction)
{
    bool has_terms = false, combines = false, has_operation = false;
    FOR_EACH (leaf, reduction->leaves) {
        has_terms |= leaf->has_term;
        combines |= leaf->accumulation == ACCUMULATES_NOT;
        has_operation |= accumulates(leaf);
    }
    if (!has_operation || (reduction->is_closed ? charges_each_step(reduction) : combines))
        return SHAPE_COMBINES;
    if (!combines)
        return has_terms ? SHAPE_MAPS : SHAPE_PLAIN;
    return has_terms ? mixed_shape(reduction) : SHAPE_COMBINES;
}

const unsigned char *reduction_identity(const Reduction *reduction)
{
    Kernel scratch = *reduction->body;
    Builder builder = ir_start(&scratch);
    const Layout *layout = ir_layout(&scratch, reduction->total);
    unsigned char *bytes = NEW_ARRAY(scratch.arena, unsigned char, layout->size);
    for (int i = 0; i < layout->leaves; i++) {
        const TotalLeaf *leaf = &reduction->leaves.items[i];
        if (leaf->accumulation == ACCUMULATES_NOT || leaf->accumulation == ACCUMULATES_MIN ||
            leaf->accumulation == ACCUMULATES_MAX)
            return NULL;
        Instr *bits = identity(&builder, leaf);
        if (ir_type_is_float(bits->type))
            bits = ir_convert(&builder, OP_BITS, bits->type == IR_F32 ? IR_I32 : IR_I64, bits);
        for (int byte = 0; byte < scalar_size(leaf->scalar); byte++)
            bytes[layout->leaf[i].offset + byte] = (unsigned char)(bits->integer >> 8 * byte);
    }
    return bytes;
}
