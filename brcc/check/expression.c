/* The types of operators. */
#include "check/checker.h"

bool check_operands(Checker *checker, const ExprNode *node, Expr *expr)
{
    bool is_sound = true;
    FOR_EACH (item, node->children) {
        add_operand(checker, expr, check_expr(checker, *item));
        is_sound &= !has_failed(LIST_LAST(expr->operands));
    }
    return is_sound;
}

static bool check_number_operands(Checker *checker, const ExprNode *node, Expr *expr)
{
    bool is_sound = check_operands(checker, node, expr);
    FOR_EACH (item, expr->operands)
        is_sound &= require_number(checker, *item);
    return is_sound;
}

static Expr *truth(Checker *checker, Expr *expr, int width)
{
    return convert(checker, expr, vector_type(SCALAR_BOOL, width));
}

Expr *check_condition(Checker *checker, const ExprNode *node)
{
    Expr *expr = check_expr(checker, node);
    const Expr *equality = has_failed(expr) ? NULL : find_vector_equality(expr, true);
    if (equality)
        return reject_vector_equality(checker, expr, equality);
    return require_number(checker, expr) ? truth(checker, expr, expr->type->width)
                                         : FAILED(checker, expr);
}

static bool is_shift(Operator op)
{
    return op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
}

static bool is_logical(Operator op)
{
    return op == OPERATOR_AND || op == OPERATOR_OR || op == OPERATOR_NOT;
}

static bool takes_only_integers(Operator op)
{
    return is_shift(op) || op == OPERATOR_REMAINDER || op == OPERATOR_BIT_AND ||
           op == OPERATOR_BIT_OR || op == OPERATOR_BIT_XOR || op == OPERATOR_COMPLEMENT;
}

/* The type that an operator's checked operands convert to; NULL after an error. */
static const Type *operation_type(Checker *checker, const Expr *expr)
{
    const Type *type = common_type(expr->operands.items, expr->operands.count, SCALAR_INT);
    if (is_logical(expr->op))
        return vector_type(SCALAR_BOOL, type->width);
    if (takes_only_integers(expr->op) && scalar_is_floating(type->scalar)) {
        ERROR_AT(checker, expr->token, "'%s' needs integers, not %s%s", operator_spelling(expr->op),
                 type->name, expr->op == OPERATOR_REMAINDER ? "; use fmod" : "");
        return NULL;
    }
    if (is_shift(expr->op))
        return vector_type(scalar_promoted(operand(expr, 0)->type->scalar), type->width);
    return type;
}

/* Lowering finds the value of a literal factor, which must survive its rounding. */
static Expr *convert_operand(Checker *checker, Operator op, Expr *item, const Type *type)
{
    Expr *converted = convert(checker, item, type);
    if (converted != item && item->type->scalar == SCALAR_LITERAL)
        converted->op = op;
    return converted;
}

static Expr *check_operator(Checker *checker, const ExprNode *node)
{
    Expr *expr = expr_for(checker, node, node->kind == NODE_UNARY ? EXPR_UNARY : EXPR_BINARY);
    if (expr->kind == EXPR_UNARY && expr->op == OPERATOR_MULTIPLY)
        return REJECT(checker, expr,
                      "kernels have no pointers; name a parameter without '*', or index a gather");
    if (expr->kind == EXPR_UNARY && expr->op == OPERATOR_BIT_AND)
        return REJECT(
            checker, expr,
            "kernels have no pointers; leave out the '&' to pass the variable or element");
    const Type *type =
        check_number_operands(checker, node, expr) ? operation_type(checker, expr) : NULL;
    if (!type)
        return FAILED(checker, expr);
    expr->is_literal = true;
    FOR_EACH (item, expr->operands) {
        expr->is_literal &= (*item)->is_literal;
        *item = convert_operand(checker, expr->op, *item, type);
    }
    expr->type = operator_compares(expr->op) ? vector_type(SCALAR_BOOL, type->width) : type;
    warn_of_zero_quotient(checker, expr);
    return expr;
}

static Expr *check_assignment(Checker *checker, const ExprNode *node)
{
    Expr *expr = expr_for(checker, node, node->kind == NODE_ASSIGN ? EXPR_ASSIGN : EXPR_POSTFIX);
    bool is_plain = expr->op == OPERATOR_NONE;
    bool is_sound =
        is_plain ? check_operands(checker, node, expr) : check_number_operands(checker, node, expr);
    const Expr *target = operand(expr, 0);
    if (has_failed(target) || !check_assignable(checker, target) || !is_sound)
        return FAILED(checker, expr);
    const Type *type = is_plain ? target->type : operation_type(checker, expr);
    if (!type)
        return FAILED(checker, expr);
    expr->operation_type = is_plain ? type : vector_type(type->scalar, target->type->width);
    expr->operands.items[1] =
        convert_operand(checker, expr->op, operand(expr, 1), expr->operation_type);
    expr->type = target->type;
    return expr;
}

static Expr *check_conditional(Checker *checker, const ExprNode *node)
{
    Expr *expr = expr_for(checker, node, EXPR_CONDITIONAL);
    if (!check_operands(checker, node, expr) || !require_number(checker, operand(expr, 0)))
        return FAILED(checker, expr);
    Expr **condition = expr->operands.items, **arms = condition + 1;
    int lanes = (*condition)->type->width;
    expr->is_literal = (*condition)->is_literal && arms[0]->is_literal && arms[1]->is_literal;

    if (arms[0]->type->kind == TYPE_VECTOR && arms[1]->type->kind == TYPE_VECTOR) {
        int width = common_type(condition, 3, SCALAR_INT)->width;
        expr->type = vector_type(common_type(arms, 2, SCALAR_INT)->scalar, width);
        lanes = lanes == 1 ? 1 : width;
    } else if (arms[0]->type != arms[1]->type) {
        return REJECT(checker, expr, "the arms of '?:' have different types, %s and %s",
                      arms[0]->type->name, arms[1]->type->name);
    } else if (lanes > 1) {
        return REJECT(checker, expr, "a vector condition selects lanes, which %s does not have",
                      arms[0]->type->name);
    } else {
        expr->type = arms[0]->type;
    }
    *condition = truth(checker, *condition, lanes);
    for (int i = 0; i < 2; i++)
        arms[i] = convert(checker, arms[i], expr->type);
    return expr;
}

static Expr *check_comma(Checker *checker, const ExprNode *node)
{
    Expr *expr = expr_for(checker, node, EXPR_COMMA);
    add_operand(checker, expr, check_effect(checker, child(node, 0)));
    add_operand(checker, expr, check_expr(checker, child(node, 1)));
    expr->type = operand(expr, 1)->type;
    return expr;
}

/* `(void)name` marks a gather or a scatter as unused, though it has no value to drop. */
static Expr *unused_stream(Checker *checker, const ExprNode *cast_to_void)
{
    Variable *variable = named_variable(checker, child(cast_to_void, 0));
    if (!variable || !variable_is_indexed(variable))
        return NULL;
    Expr *expr = expr_new(checker->arena, EXPR_ZERO, cast_to_void->token, &void_type);
    expr->variable = variable;
    return expr;
}

static Expr *check_cast(Checker *checker, const ExprNode *node)
{
    const Type *type = check_type(checker, node->spec);
    Expr *unused = type == &void_type ? unused_stream(checker, node) : NULL;
    if (unused)
        return unused;
    if (child(node, 0)->kind == NODE_BRACES)
        return type == &void_type ? REJECT(checker, node, "void has no values")
                                  : check_initializer(checker, child(node, 0), type);
    /* A conversion even when the types agree: a cast is not assignable, and not a literal. */
    Expr *expr = expr_for(checker, node, EXPR_CONVERT);
    add_operand(checker, expr, cast(checker, check_expr(checker, child(node, 0)), type));
    expr->type = operand(expr, 0)->type;
    return expr;
}

static Expr *check_sizeof(Checker *checker, const ExprNode *node)
{
    const Type *type =
        node->spec ? check_type(checker, node->spec) : check_expr(checker, child(node, 0))->type;
    return type == &error_type ? FAILED(checker, node)
                               : integer_expr(checker, node->token, SCALAR_ULONG, type->size);
}

static Expr *check_by_kind(Checker *checker, const ExprNode *node)
{
    switch (node->kind) {
    case NODE_LITERAL:
        return check_literal(checker, node);
    case NODE_NAME:
        return check_name(checker, node);
    case NODE_UNARY:
    case NODE_BINARY:
        return check_operator(checker, node);
    case NODE_ASSIGN:
    case NODE_POSTFIX:
        return check_assignment(checker, node);
    case NODE_CONDITIONAL:
        return check_conditional(checker, node);
    case NODE_COMMA:
        return check_comma(checker, node);
    case NODE_CAST:
        return check_cast(checker, node);
    case NODE_CONSTRUCTOR:
        return check_constructor(checker, node);
    case NODE_CALL:
        return check_call(checker, node, true);
    case NODE_MEMBER:
        return check_member(checker, node);
    case NODE_INDEX:
        return check_index(checker, node);
    case NODE_INDEXOF:
        return check_indexof(checker, node);
    case NODE_SIZEOF:
        return check_sizeof(checker, node);
    default:
        return REJECT(checker, node, "expected an expression");
    }
}

Expr *check_expr(Checker *checker, const ExprNode *node)
{
    checker->depth++;
    Expr *expr = check_by_kind(checker, node);
    checker->depth--;
    /* The host has a constant at file scope too, so it is computed as C does. */
    bool is_shared = !checker->scope->function && expr->type == scalar_type(SCALAR_LITERAL);
    return is_shared ? cast(checker, expr, scalar_type(SCALAR_DOUBLE)) : expr;
}

Expr *check_effect(Checker *checker, const ExprNode *node)
{
    return node->kind == NODE_CALL ? check_call(checker, node, false) : check_expr(checker, node);
}
