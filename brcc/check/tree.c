#include "check/tree.h"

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

Expr *expr_new(Arena *arena, ExprKind kind, const Token *token, const Type *type)
{
    Expr *expr = NEW(arena, Expr);
    *expr = (Expr){.kind = kind, .token = token, .type = type};
    return expr;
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
