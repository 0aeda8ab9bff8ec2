#include "syntax/ast.h"

static const char *const spellings[] = {
    "",
#define OPERATOR(name, spelling) spelling,
#include "syntax/operators.def"
};

Operator operator_named(const char *text, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strlen(spellings[i]) == length && strncmp(spellings[i], text, length) == 0)
            return (Operator)i;
    return OPERATOR_NONE;
}

const char *operator_spelling(Operator op)
{
    return spellings[op];
}

bool operator_compares(Operator op)
{
    return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
}

bool variable_is_parameter(const Variable *variable)
{
    return variable->kind >= PARAMETER_CONSTANT;
}

bool variable_is_stream(const Variable *variable)
{
    return variable->kind == PARAMETER_INPUT || variable->kind == PARAMETER_ITERATOR ||
           variable->kind == PARAMETER_OUTPUT;
}

bool variable_is_indexed(const Variable *variable)
{
    return variable->kind == PARAMETER_GATHER || variable->kind == PARAMETER_SCATTER;
}

Expr *expr_new(Arena *arena, ExprKind kind, const Token *token, Expr *a, Expr *b)
{
    Expr *expr = NEW(arena, Expr);
    expr->kind = kind;
    expr->token = token;
    if (a)
        expr_add_operand(arena, expr, a);
    if (b)
        expr_add_operand(arena, expr, b);
    return expr;
}

void expr_add_operand(Arena *arena, Expr *expr, Expr *added)
{
    LIST_ADD(arena, expr->operands, added);
    if (expr->depth <= added->depth)
        expr->depth = added->depth + 1;
}

const char *role_name(VariableKind kind)
{
    static const char *const roles[] = {
        [PARAMETER_CONSTANT] = "constant", [PARAMETER_INPUT] = "input",
        [PARAMETER_ITERATOR] = "iterator", [PARAMETER_OUTPUT] = "output",
        [PARAMETER_GATHER] = "gather",     [PARAMETER_SCATTER] = "scatter",
        [PARAMETER_REDUCE] = "reduce",     [PARAMETER_VOUT] = "vout",
    };
    return roles[kind];
}
