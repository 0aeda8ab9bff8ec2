/* The role of each parameter, and what makes a kernel or a reduction well formed. */
#include "check/checker.h"

/* A gather's sizes are ignored unless they are constants, so they may name anything. */
static bool names_only_constants(Checker *checker, const ExprNode *node)
{
    if (node->kind == NODE_NAME) {
        const HostName *host = map_get(&checker->outline.names, node->token->text);
        return host && host->kind == HOST_CONSTANT;
    }
    FOR_EACH (item, node->children)
        if (!names_only_constants(checker, *item))
            return false;
    return node->kind != NODE_CALL;
}

static void check_gather_sizes(Checker *checker, const DeclaratorNode *node, Variable *gather)
{
    int extents[MAX_RANK] = {0};
    for (int i = 0; i < gather->rank; i++) {
        const ExprNode *size = node->dimensions.items[gather->rank - 1 - i];
        int64_t extent;
        if (!size || !names_only_constants(checker, size) ||
            !evaluate_integer(check_expr(checker, size), &extent) || extent <= 0 ||
            extent > INT32_MAX)
            return;
        extents[i] = (int)extent;
    }
    memcpy(gather->extents, extents, sizeof extents);
}

static void check_brackets(Checker *checker, const DeclaratorNode *node, Variable *parameter)
{
    const Token *name = parameter->name;
    if (node->stream)
        ERROR_AT(checker, name, "'%s' is either a stream, '<>', or a gather, '[]'", name->text);
    else if (parameter->kind != PARAMETER_CONSTANT && parameter->kind != PARAMETER_OUTPUT)
        ERROR_AT(checker, name, "'%s' is a stream, so it is declared with '<>'", name->text);
    parameter->rank = node->dimensions.count;
    if (parameter->rank > MAX_RANK) {
        ERROR_AT(checker, name, "'%s' has %d dimensions, and the most is %d", name->text,
                 parameter->rank, MAX_RANK);
        parameter->rank = MAX_RANK;
    }
    parameter->kind = parameter->kind == PARAMETER_OUTPUT ? PARAMETER_SCATTER : PARAMETER_GATHER;
    if (parameter->kind == PARAMETER_GATHER)
        check_gather_sizes(checker, node, parameter);
}

static void check_push_bound(Checker *checker, const ExprNode *node, Variable *vout)
{
    int64_t bound;
    if (!check_integer_constant(checker, node, "the bound of a vout", &bound))
        return;
    if (bound <= 0 || bound > INT32_MAX)
        ERROR_AT(checker, node->token, "the bound of a vout must be a positive int");
    vout->max_pushes = (int)bound;
}

static Variable *check_parameter(Checker *checker, const DeclaratorNode *node)
{
    static const VariableKind kinds[] = {
        [MARK_NONE] = PARAMETER_CONSTANT, [MARK_OUT] = PARAMETER_OUTPUT,
        [MARK_ITER] = PARAMETER_ITERATOR, [MARK_VOUT] = PARAMETER_VOUT,
        [MARK_REDUCE] = PARAMETER_REDUCE,
    };
    const Token *name = node->name;
    Variable *parameter =
        check_declarator(checker, kinds[node->mark], node, check_type(checker, node->spec));
    if (node->spec->has_body)
        ERROR_AT(checker, name, "declare the type of '%s' before the kernel", name->text);
    if (parameter->type->kind == TYPE_ARRAY)
        ERROR_AT(checker, name, "the elements of '%s' cannot be arrays; put the array in a struct",
                 name->text);
    if (node->initializer)
        check_push_bound(checker, node->initializer, parameter);
    if (node->dimensions.count)
        check_brackets(checker, node, parameter);
    else if (node->stream && parameter->kind == PARAMETER_CONSTANT)
        parameter->kind = PARAMETER_INPUT;
    return parameter;
}

static void check_reduction(Checker *checker, const Function *function)
{
    const Variable *input = NULL, *total = NULL;
    FOR_EACH (item, function->parameters) {
        const Variable *parameter = *item;
        if (parameter->kind == PARAMETER_CONSTANT || parameter->kind == PARAMETER_GATHER)
            continue;
        bool is_input = parameter->kind == PARAMETER_INPUT || parameter->kind == PARAMETER_ITERATOR;
        if (is_input)
            input = parameter;
        else if (parameter->kind == PARAMETER_REDUCE && !total)
            total = parameter;
        else
            ERROR_AT(checker, parameter->name,
                     "'%s' is one result too many: a reduction has just one, which may be a "
                     "struct or a vector",
                     parameter->name->text);
    }
    if (!input || !total)
        ERROR_AT(checker, function->name, "reduction '%s' needs %s", function->name->text,
                 input ? "a 'reduce' parameter" : "an input stream");
    if (function->result != &void_type && function->result != &error_type)
        ERROR_AT(checker, function->name, "a reduction returns void");
}

static const char *why_not_callable(const Function *function)
{
    if (function->result != &void_type)
        return "it returns a value";
    FOR_EACH (parameter, function->parameters)
        if (variable_is_stream(*parameter) || (*parameter)->kind == PARAMETER_SCATTER)
            return NULL;
    return "it has no stream to run over";
}

static Function *new_function(Checker *checker, const FunctionNode *node)
{
    Function *function = NEW(checker->arena, Function);
    *function = (Function){.name = node->name,
                           .tokens = node->tokens,
                           .is_reduction = node->is_reduction,
                           .is_static = node->is_static,
                           .result = &error_type,
                           .node = node,
                           .is_faulty = !node->result};
    if (node->body) {
        function->body = NEW(checker->arena, Stmt);
        *function->body = (Stmt){.kind = STMT_BLOCK, .token = node->body->token};
    }
    return function;
}

Function *check_signature(Checker *checker, const FunctionNode *node)
{
    Function *function = new_function(checker, node);
    if (function->is_faulty)
        return function;
    int earlier_errors = error_count(checker->diagnostics);
    function->result = check_type(checker, node->result);
    FOR_EACH (item, node->parameters) {
        Variable *parameter = check_parameter(checker, *item);
        parameter->index = function->variable_count++;
        LIST_ADD(checker->arena, function->parameters, parameter);
        function->is_faulty |= parameter->type == &error_type;
        if (parameter->kind == PARAMETER_REDUCE && !function->is_reduction)
            ERROR_AT(checker, parameter->name,
                     "only a 'reduce' function can have a 'reduce' parameter");
    }
    if (function->is_reduction)
        check_reduction(checker, function);
    function->is_faulty |= error_count(checker->diagnostics) > earlier_errors;
    function->not_callable = why_not_callable(function);
    return function;
}

bool same_signature(const Function *a, const Function *b)
{
    if (a->is_reduction != b->is_reduction || a->result != b->result ||
        a->parameters.count != b->parameters.count)
        return false;
    for (int i = 0; i < a->parameters.count; i++) {
        const Variable *first = a->parameters.items[i], *second = b->parameters.items[i];
        if (first->kind != second->kind || first->type != second->type ||
            first->rank != second->rank)
            return false;
    }
    return true;
}
