/* Calls of built-in functions and of other kernels. */
#include "check/builtin.h"
#include "check/checker.h"

static bool check_argument_count(Checker *checker, const ExprNode *node, int wanted)
{
    if (node->children.count != wanted)
        ERROR_AT(checker, node->token, "'%s' takes %d argument%s, but is given %d",
                 node->token->text, wanted, wanted == 1 ? "" : "s", node->children.count);
    return node->children.count == wanted;
}

/* The type that the first `count` arguments convert to. */
static const Type *argument_type(const Expr *call, Typing typing, int count, bool is_float)
{
    Scalar lowest = typing == TYPING_NUMERIC ? SCALAR_INT : SCALAR_LITERAL;
    const Type *type = common_type(call->operands.items, count, lowest);
    if (typing == TYPING_LOGICAL)
        return vector_type(SCALAR_BOOL, type->width);
    if (is_float)
        type = vector_type(SCALAR_FLOAT, type->width);
    if (typing == TYPING_SCALE && type->width < operand(call, 1)->type->width)
        return vector_type(type->scalar, operand(call, 1)->type->width);
    return typing == TYPING_CROSS ? vector_type(type->scalar, 3) : type;
}

static const Type *result_type(Typing typing, const Type *arguments)
{
    if (typing == TYPING_SCALAR || typing == TYPING_LOGICAL)
        return scalar_type(arguments->scalar);
    return typing == TYPING_TEST ? vector_type(SCALAR_BOOL, arguments->width) : arguments;
}

static bool is_part_of_scatter(const Expr *expr)
{
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_SWIZZLE || expr->kind == EXPR_INDEX)
        expr = operand(expr, 0);
    return expr->kind == EXPR_ELEMENT && expr->variable->kind == PARAMETER_SCATTER;
}

static Expr *check_atomic(Checker *checker, Expr *call)
{
    const char *name = call->token->text;
    const Expr *target = operand(call, 0);
    Scalar scalar = target->type->scalar;
    if (!is_part_of_scatter(target))
        return REJECT(checker, call,
                      "'%s' takes an element of a scatter, such as 'o[i]' of 'out int o[]'", name);
    if (scalar != SCALAR_INT && scalar != SCALAR_UINT && scalar != SCALAR_FLOAT)
        return REJECT(checker, call, "'%s' works on int, uint and float, and this is %s", name,
                      target->type->name);
    if (!check_assignable(checker, target))
        return FAILED(checker, call);
    for (int i = 1; i < call->operands.count; i++)
        call->operands.items[i] = convert(checker, operand(call, i), target->type);
    call->type = target->type;
    return call;
}

static Expr *check_builtin(Checker *checker, const ExprNode *node, const Builtin *builtin,
                           bool is_float)
{
    Expr *call = expr_for(checker, node, EXPR_BUILTIN);
    if (!check_operands(checker, node, call) ||
        !check_argument_count(checker, node, builtin->argument_count))
        return FAILED(checker, call);
    FOR_EACH (argument, call->operands)
        if (!require_number(checker, *argument))
            return FAILED(checker, call);

    call->builtin = builtin;
    Typing typing = builtin->typing;
    if (typing == TYPING_ATOMIC)
        return check_atomic(checker, call);
    Expr **arguments = call->operands.items;
    int count = typing == TYPING_SCALE || typing == TYPING_SPLIT ? 1 : call->operands.count;
    const Type *type = argument_type(call, typing, count, is_float);
    if (!checker->scope->function && !is_float && type == scalar_type(SCALAR_FLOAT))
        type = scalar_type(SCALAR_DOUBLE); /* as in the host's copy of this constant */
    for (int i = 0; i < count; i++)
        arguments[i] = convert(checker, arguments[i], type);
    if (typing == TYPING_SCALE)
        arguments[1] = convert(checker, arguments[1], vector_type(SCALAR_INT, type->width));
    if (typing == TYPING_SPLIT && !check_assignable(checker, arguments[1]))
        return FAILED(checker, call);
    call->type = result_type(typing, type);
    return call;
}

/* An argument that names one of the caller's own parameters of this kind, or else NULL. */
static Expr *named_parameter(Checker *checker, const ExprNode *node, VariableKind kind)
{
    Variable *variable = named_variable(checker, node);
    return variable && variable->kind == kind
               ? variable_expr(checker, EXPR_NAME, node->token, variable)
               : NULL;
}

static Expr *check_array_argument(Checker *checker, const ExprNode *node, const Variable *gather)
{
    Expr *argument = check_expr(checker, node);
    int rank = array_rank(argument->type);
    if (has_failed(argument) ||
        (rank && rank <= gather->rank && array_element(argument->type) == gather->type))
        return argument;
    return REJECT(checker, argument, "'%s' takes a gather or an array of %s, and this is %s",
                  gather->name->text, gather->type->name, argument->type->name);
}

static Expr *check_whole_stream(Checker *checker, const ExprNode *node, const Variable *parameter)
{
    const char *name = parameter->name->text;
    const char *role = role_name(parameter->kind);
    Expr *argument = named_parameter(checker, node, parameter->kind);
    if (!argument && parameter->kind == PARAMETER_GATHER)
        return check_array_argument(checker, node, parameter);
    if (!argument)
        return REJECT(checker, node, "'%s' takes one of the caller's own %s parameters", name,
                      role);
    const Variable *stream = argument->variable;
    if (stream->type != parameter->type && stream->type != &error_type)
        return REJECT(checker, argument, "'%s' is a %s of %s, but '%s' holds %s", name, role,
                      parameter->type->name, stream->name->text, stream->type->name);
    if (stream->rank > parameter->rank)
        return REJECT(checker, argument, "'%s' has %d dimensions, but '%s' indexes only %d",
                      stream->name->text, stream->rank, name, parameter->rank);
    if (parameter->kind == PARAMETER_VOUT)
        check_assignable(checker, argument);
    return argument;
}

static Expr *check_argument(Checker *checker, const ExprNode *node, const Variable *parameter)
{
    if (variable_is_indexed(parameter) || parameter->kind == PARAMETER_VOUT)
        return check_whole_stream(checker, node, parameter);
    Expr *argument = check_expr(checker, node);
    if (has_failed(argument))
        return argument;
    Expr *converted = convert(checker, argument, parameter->type);
    if (parameter->kind != PARAMETER_OUTPUT && parameter->kind != PARAMETER_REDUCE)
        return converted;
    /* Lowering converts an output on its way in and out. */
    return has_failed(converted) || check_assignable(checker, argument) ? argument
                                                                        : FAILED(checker, argument);
}

static Expr *check_kernel_call(Checker *checker, const ExprNode *node, Function *callee)
{
    Expr *call = expr_for(checker, node, EXPR_CALL);
    if (callee->is_faulty || !check_argument_count(checker, node, callee->parameters.count))
        return FAILED(checker, call);
    for (int i = 0; i < node->children.count; i++)
        add_operand(checker, call,
                    check_argument(checker, child(node, i), callee->parameters.items[i]));
    if (!callee->body)
        return REJECT(checker, call,
                      "kernel '%s' has no body in this file, so kernels cannot call it",
                      call->token->text);
    call->callee = callee;
    callee->sites++;
    call->type = callee->result;
    LIST_ADD(checker->arena, checker->scope->function->calls, call);
    return call;
}

static Expr *check_instance(Checker *checker, const ExprNode *node)
{
    if (!check_argument_count(checker, node, 0))
        return FAILED(checker, node);
    return expr_new(checker->arena, EXPR_INSTANCE, node->token, vector_type(SCALAR_INT, 4));
}

static Expr *check_push(Checker *checker, const ExprNode *node)
{
    if (!check_argument_count(checker, node, 1))
        return FAILED(checker, node);
    Expr *vout = named_parameter(checker, child(node, 0), PARAMETER_VOUT);
    if (!vout)
        return REJECT(checker, node, "'push' takes a vout parameter");
    check_assignable(checker, vout);
    Expr *push = expr_new(checker->arena, EXPR_PUSH, node->token, &void_type);
    add_operand(checker, push, vout);
    push->variable = vout->variable;
    return push;
}

/* A kernel may share a built-in's name and still call it: `reduce void max(...)` often does. */
static bool hides_builtin(const Checker *checker, const Function *kernel, const ExprNode *node,
                          bool is_value_used)
{
    return kernel != checker->scope->function && kernel->parameters.count == node->children.count &&
           (kernel->result != &void_type || !is_value_used);
}

static Expr *reject_unknown_callee(Checker *checker, const ExprNode *node)
{
    const char *name = node->token->text;
    const HostName *host = map_get(&checker->outline.names, name);
    if (!host)
        return REJECT(checker, node, "unknown function '%s'%s", name,
                      hint_for_name(checker, node->token, USE_CALL));
    bool is_own = host->kind == HOST_FUNCTION && !host->declaration.first->in_system_header;
    const char *hint =
        is_own ? "; write 'kernel' before its definition" : foreign_hint(node->token);
    return REJECT(checker, node, "'%s' is host code, which kernels cannot call%s", name,
                  hint ? hint : "; call it on the host, and pass the results as a parameter");
}

Expr *check_call(Checker *checker, const ExprNode *node, bool is_value_used)
{
    const char *name = node->token->text;
    bool is_float;
    const Builtin *builtin = find_builtin(name, &is_float);
    Function *kernel = checker->scope->function ? map_get(&checker->functions, name) : NULL;
    if (kernel && (!builtin || hides_builtin(checker, kernel, node, is_value_used)))
        return check_kernel_call(checker, node, kernel);
    if (builtin)
        return check_builtin(checker, node, builtin, is_float);
    Expr *constant = name[0] == '_' ? builtin_constant(checker->arena, node->token) : NULL;
    if (constant)
        return constant;
    if (!checker->scope->function)
        return REJECT(checker, node, "a constant can call only built-in functions");
    if (strcmp(name, "instance") == 0)
        return check_instance(checker, node);
    if (strcmp(name, "push") == 0)
        return check_push(checker, node);
    if (strcmp(name, "printf") == 0)
        return check_printf(checker, node);
    if (strcmp(name, "assert") == 0)
        return check_assert(checker, node);
    if (strcmp(name, "syncGroup") == 0 || strcmp(name, "instanceInGroup") == 0)
        return REJECT(checker, node, "'%s' is not supported: kernels have no thread groups", name);
    return reject_unknown_callee(checker, node);
}
