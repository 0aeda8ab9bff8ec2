/* Expressions become the leaves of their values. */
#include <math.h>

#include "lower/arithmetic.h"
#include "lower/lowering.h"

Value new_value(Lowering *lowering, const Type *type)
{
    spend(lowering, type->leaves);
    return NEW_ARRAY(lowering->arena, Instr *, type->leaves);
}

Value zero_value(Lowering *lowering, const Type *type)
{
    Value value = new_value(lowering, type);
    for (int i = 0; i < type->leaves; i++)
        value[i] = ir_number(lowering->builder, held_type(type_leaf(type, i).scalar), 0);
    return value;
}

Value convert_value(Lowering *lowering, Value value, const Type *from, const Type *to)
{
    if (from == to || to == &void_type)
        return value;
    Value converted = new_value(lowering, to);
    for (int lane = 0; lane < to->width; lane++) {
        Instr *source = value[lane < from->width ? lane : from->width - 1];
        converted[lane] = convert_scalar(lowering->builder, source, from->scalar, to->scalar);
    }
    return converted;
}

Value lower_stored(Lowering *lowering, const Expr *expr)
{
    Value value = lower_expr(lowering, expr);
    trace_computed(lowering, expr->token, value, expr->type->leaves);
    return value;
}

Instr *lower_condition(Lowering *lowering, const Expr *expr)
{
    Value lanes = lower_expr(lowering, expr);
    Instr *any = lanes[0];
    for (int lane = 1; lane < expr->type->width; lane++)
        any = ir_binary(lowering->builder, OP_OR, any, lanes[lane]);
    return any;
}

static Value lower_constant(Lowering *lowering, const Expr *expr)
{
    IrType type = held_type(expr->type->scalar);
    Value value = new_value(lowering, expr->type);
    *value = expr->kind == EXPR_FLOATING
                 ? ir_float(lowering->builder, type, expr->floating)
                 : ir_integer(lowering->builder, type, (int64_t)expr->integer);
    return value;
}

/* As a term or a bound, 1e-60 is as good as 0 and 1e60 as infinity. As a factor they are not. */
static Value lower_conversion(Lowering *lowering, const Expr *expr)
{
    Value exact = lower_expr(lowering, operand(expr, 0));
    Value value = convert_value(lowering, exact, operand(expr, 0)->type, expr->type);
    bool is_factor = expr->op == OPERATOR_MULTIPLY || expr->op == OPERATOR_DIVIDE;
    if (is_factor && (*exact)->op == OP_CONST && isfinite((*exact)->floating) &&
        fabs((*value)->floating - (*exact)->floating) > 1e-6 * fabs((*exact)->floating))
        FAIL_AT(lowering, expr->token,
                "the factor %g is too %s for a float; cast the other operand to double",
                (*exact)->floating, fabs((*exact)->floating) < 1 ? "small" : "large");
    return value;
}

static Value lower_unary(Lowering *lowering, const Expr *expr)
{
    Value a = lower_expr(lowering, operand(expr, 0)), value = new_value(lowering, expr->type);
    for (int lane = 0; lane < expr->type->width; lane++)
        value[lane] = apply_unary(lowering->builder, expr->op, a[lane]);
    return value;
}

static Value apply_to_lanes(Lowering *lowering, const Expr *expr, const Type *type, Value a,
                            Value b)
{
    Value value = new_value(lowering, type);
    for (int lane = 0; lane < type->width; lane++) {
        vet_division(lowering, expr, type->scalar, a[lane], b[lane]);
        value[lane] = apply_binary(lowering->builder, expr->op, type->scalar, a[lane], b[lane]);
    }
    return value;
}

/* Evaluates one arm only. A missing arm gives the condition's own value, as in && and ||. */
static Place choose(Lowering *lowering, const Expr *expr, const Expr *if_true, const Expr *if_false)
{
    Instr *condition = lower_condition(lowering, operand(expr, 0));
    Home result = if_true && if_false ? home_for_result(lowering, expr->type)
                                      : home_for_slots(lowering, expr->type, &condition);
    Place place = whole_place(&result);
    Branch branch = open_branch(lowering, condition);
    if (if_true)
        store_expr(lowering, &place, if_true);
    open_else(lowering, &branch);
    if (if_false)
        store_expr(lowering, &place, if_false);
    close_branch(lowering, &branch);
    return place;
}

static Value value_at(Lowering *lowering, Place place)
{
    return read_place(lowering, &place);
}

static Value lower_binary(Lowering *lowering, const Expr *expr)
{
    const Expr *left = operand(expr, 0), *right = operand(expr, 1);
    if (expr->type->width == 1 && expr->op == OPERATOR_AND)
        return value_at(lowering, choose(lowering, expr, right, NULL));
    if (expr->type->width == 1 && expr->op == OPERATOR_OR)
        return value_at(lowering, choose(lowering, expr, NULL, right));
    Value a = lower_expr(lowering, left);
    return apply_to_lanes(lowering, expr, left->type, a, lower_expr(lowering, right));
}

static Value lower_conditional(Lowering *lowering, const Expr *expr)
{
    if (operand(expr, 0)->type->width == 1)
        return value_at(lowering, choose(lowering, expr, operand(expr, 1), operand(expr, 2)));
    Value condition = lower_expr(lowering, operand(expr, 0));
    lowering->checker.lane_choices++;
    Value if_true = lower_expr(lowering, operand(expr, 1));
    Value if_false = lower_expr(lowering, operand(expr, 2));
    lowering->checker.lane_choices--;
    Value value = new_value(lowering, expr->type);
    for (int lane = 0; lane < expr->type->width; lane++)
        value[lane] = ir_select(lowering->builder, condition[lane], if_true[lane], if_false[lane]);
    return value;
}

static Value lower_assignment(Lowering *lowering, const Expr *expr)
{
    Value value = lower_expr(lowering, operand(expr, 1)), old = NULL;
    Place place = lower_place(lowering, operand(expr, 0));
    if (expr->op != OPERATOR_NONE) {
        const Type *type = expr->operation_type;
        old = read_place(lowering, &place);
        value = apply_to_lanes(lowering, expr, type, convert_value(lowering, old, expr->type, type),
                               value);
        value = convert_value(lowering, value, type, expr->type);
    }
    trace_computed(lowering, expr->token, value, expr->type->leaves);
    write_place(lowering, &place, value);
    return expr->kind == EXPR_POSTFIX ? old : value;
}

static Value lower_constructor(Lowering *lowering, const Expr *expr)
{
    Value value = new_value(lowering, expr->type), next = value;
    FOR_EACH (part, expr->operands) {
        Value leaves = lower_expr(lowering, *part);
        for (int i = 0; i < (*part)->type->leaves; i++)
            *next++ = leaves[i];
    }
    return value;
}

static Value lower_instance(Lowering *lowering, const Expr *expr)
{
    if (lowering->kernel->origin->function->is_reduction)
        FAIL_AT(lowering, expr->token,
                "a reduction combines partial results, which have no position");
    lowering->kernel->runs_once = false;
    Value value = new_value(lowering, expr->type);
    for (int dimension = 0; dimension < MAX_RANK; dimension++)
        value[dimension] = ir_build(lowering->builder, OP_POSITION, IR_I32, 0, dimension, NULL);
    return value;
}

/* An input of another shape than the launch has positions of its own. */
Instr *position_in(Lowering *lowering, int stream, int dimension)
{
    Builder *builder = lowering->builder;
    VariableKind kind = lowering->kernel->origin->function->parameters.items[stream]->kind;
    Instr *position = ir_build(builder, OP_POSITION, IR_I32, 0, dimension, NULL);
    if (kind != PARAMETER_INPUT && kind != PARAMETER_ITERATOR)
        return position;
    return ir_ternary(builder, OP_RESIZE, position,
                      ir_build(builder, OP_EXTENT, IR_I32, stream, dimension, NULL),
                      ir_build(builder, OP_LAUNCH_EXTENT, IR_I32, 0, dimension, NULL));
}

static Value lower_indexof(Lowering *lowering, const Expr *expr)
{
    Builder *builder = lowering->builder;
    int stream = lowering->frame->homes[expr->variable->index].stream;
    if (stream == NO_STREAM) {
        FAIL_AT(lowering, expr->token,
                "'%s' has no position, because a caller passes it something other than a stream",
                expr->token->text);
        return zero_value(lowering, expr->type);
    }
    Parameter *parameter = &lowering->kernel->parameters.items[stream];
    VariableKind kind = lowering->kernel->origin->function->parameters.items[stream]->kind;
    parameter->has_float_positions = true;
    lowering->kernel->has_float_positions |= kind == PARAMETER_OUTPUT;
    Value value = lower_instance(lowering, expr);
    for (int dimension = 0; dimension < MAX_RANK; dimension++)
        value[dimension] =
            ir_convert(builder, OP_STOF, IR_F32, position_in(lowering, stream, dimension));
    return value;
}

static Value lower_by_kind(Lowering *lowering, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOATING:
        return lower_constant(lowering, expr);
    case EXPR_UNARY:
        return lower_unary(lowering, expr);
    case EXPR_BINARY:
        return lower_binary(lowering, expr);
    case EXPR_ASSIGN:
    case EXPR_POSTFIX:
        return lower_assignment(lowering, expr);
    case EXPR_CONDITIONAL:
        return lower_conditional(lowering, expr);
    case EXPR_COMMA:
        lower_effects(lowering, operand(expr, 0));
        return lower_expr(lowering, operand(expr, 1));
    case EXPR_CONVERT:
        return lower_conversion(lowering, expr);
    case EXPR_CONSTRUCTOR:
        return lower_constructor(lowering, expr);
    case EXPR_CALL:
        return value_at(lowering, lower_call(lowering, expr));
    case EXPR_BUILTIN:
        return lower_builtin(lowering, expr);
    case EXPR_PUSH:
        return lower_push(lowering, expr);
    case EXPR_PRINTF:
        return lower_printf(lowering, expr);
    case EXPR_ASSERT:
        return lower_assert(lowering, expr);
    case EXPR_INSTANCE:
        return lower_instance(lowering, expr);
    case EXPR_INDEXOF:
        return lower_indexof(lowering, expr);
    case EXPR_ZERO:
        return zero_value(lowering, expr->type);
    default:
        return value_at(lowering, lower_place(lowering, expr));
    }
}

Value lower_expr(Lowering *lowering, const Expr *expr)
{
    if (!spend(lowering, 1))
        return zero_value(lowering, expr->type);
    lowering->depth++;
    bool outer_rounds = lowering->builder->rounds_products;
    lowering->builder->rounds_products = expr->token->forbids_contraction;
    Value value = lower_by_kind(lowering, expr);
    lowering->builder->rounds_products = outer_rounds;
    lowering->depth--;
    return value;
}

void lower_effects(Lowering *lowering, const Expr *expr)
{
    if (stays_in_memory(lowering, expr->type))
        lower_place(lowering, expr);
    else
        lower_expr(lowering, expr);
}

static Place lower_large(Lowering *lowering, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CALL:
        return lower_call(lowering, expr);
    case EXPR_CONDITIONAL:
        return choose(lowering, expr, operand(expr, 1), operand(expr, 2));
    case EXPR_COMMA:
        lower_effects(lowering, operand(expr, 0));
        return lower_place(lowering, operand(expr, 1));
    case EXPR_ASSIGN: {
        Place source = lower_place(lowering, operand(expr, 1));
        Place target = lower_place(lowering, operand(expr, 0));
        copy_place(lowering, &target, &source);
        return source;
    }
    default: /* its leaves are written out in the source */
        return temporary(lowering, expr->type, lower_stored(lowering, expr));
    }
}

Place lower_temporary(Lowering *lowering, const Expr *expr)
{
    if (expr->type->kind == TYPE_VECTOR) /* some of whose lanes may be dropped */
        return temporary(lowering, expr->type, lower_expr(lowering, expr));
    if (!stays_in_memory(lowering, expr->type) || !spend(lowering, 1))
        return temporary(lowering, expr->type, lower_stored(lowering, expr));
    lowering->depth++;
    Place place = lower_large(lowering, expr);
    lowering->depth--;
    return place;
}
