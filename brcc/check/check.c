/* Checks all signatures first, so that a kernel may call one that comes later, and then the bodies.
 */
#include "check/checker.h"
#include "syntax/parse.h"

enum { MAX_CALL_DEPTH = 200 };

static void declare_function(Checker *checker, Function *function)
{
    const char *name = function->name->text;
    if (strcmp(name, "main") == 0 || builtin_type(name))
        ERROR_AT(checker, function->name, "a kernel cannot be named '%s'", name);
    const Function *earlier = map_get(&checker->functions, name);
    if (!earlier || (function->body && !earlier->body))
        map_put(&checker->functions, name, function);
    if (!earlier || earlier->is_faulty || function->is_faulty)
        return;
    if (earlier->body && function->body) {
        ERROR_AT(checker, function->name, "kernel '%s' is already defined, on line %d", name,
                 earlier->name->line);
        function->is_faulty = true;
    } else if (!same_signature(earlier, function)) {
        ERROR_AT(checker, function->name, "'%s' differs from its declaration on line %d", name,
                 earlier->name->line);
        function->is_faulty = true;
    }
}

static void check_body(Checker *checker, Function *function)
{
    Scope scope = {.function = function, .names = {.arena = checker->arena}};
    checker->scope = &scope;
    checker->kernel = function->tokens.first;
    FOR_EACH (parameter, function->parameters)
        declare_name(checker, *parameter);
    if (function->body)
        function->body->statements = check_statements(checker, function->node->body);
    checker->scope = &checker->file_scope;
}

/* Walks the call graph. `visits` holds each function on the current path under its own name, and
 * something else for those that are finished. */
static void reject_recursion(Checker *checker, Function *function, Map *visits, int depth)
{
    map_put(visits, function->name->text, function);
    FOR_EACH (call, function->calls) {
        Function *callee = (*call)->callee;
        const void *visit = map_get(visits, callee->name->text);
        if (visit == callee)
            ERROR_AT(checker, (*call)->token,
                     "this call of '%s' is recursive; kernels cannot recurse, so use a loop",
                     callee->name->text);
        else if (depth == MAX_CALL_DEPTH)
            ERROR_AT(checker, (*call)->token, "calls may nest %d deep at most", MAX_CALL_DEPTH);
        else if (!visit)
            reject_recursion(checker, callee, visits, depth + 1);
    }
    map_put(visits, function->name->text, visits);
}

/* The indexed operations apply a reduction to one element at a time. BrookGPU's programs keep spare
 * operators beside those in use, so in a file with such a call, one that nothing names counts too.
 */
static void mark_operators(Checker *checker, const Token *tokens)
{
    static const char describer[] = "brt_describe_"; /* what their macros make of the name */
    Map mentioned = {.arena = checker->arena};
    bool is_in_call = false, has_call = false;
    for (const Token *token = tokens; token->kind != TOKEN_END; token++) {
        if (token_is_one_of(token, "streamScatterOp streamGatherOp brt_scatter_op brt_gather_op"))
            is_in_call = has_call = true;
        is_in_call &= !token_is(token, ";");
        if (token->kind != TOKEN_NAME)
            continue;
        bool is_described = strncmp(token->text, describer, strlen(describer)) == 0;
        Function *named =
            map_get(&checker->functions, token->text + (is_described ? strlen(describer) : 0));
        if (!named || token == named->name)
            continue;
        named->is_operator |= is_in_call;
        map_put(&mentioned, named->name->text, named);
    }
    FOR_EACH (function, checker->program->functions)
        (*function)->is_operator |= has_call && !map_get(&mentioned, (*function)->name->text);
}

Program *check_program(Arena *arena, Diagnostics *diagnostics, const Token *tokens)
{
    Program *program = NEW(arena, Program);
    program->structs_by_name.arena = arena;
    Checker checker = {
        .arena = arena,
        .diagnostics = diagnostics,
        .program = program,
        .outline = outline_tokens(arena, tokens),
        .functions = {.arena = arena},
        .file_scope = {.names = {.arena = arena}},
        .scope = &checker.file_scope,
        .imported = {.arena = arena},
    };
    FOR_EACH (range, checker.outline.kernels) {
        const FunctionNode *node = parse_kernel(arena, diagnostics, &checker.outline, *range);
        checker.kernel = range->first;
        Function *function = check_signature(&checker, node);
        declare_function(&checker, function);
        LIST_ADD(arena, program->functions, function);
    }
    FOR_EACH (function, program->functions) {
        Function *named = map_get(&checker.functions, (*function)->name->text);
        (*function)->definition = named->body ? named : NULL;
        check_body(&checker, *function);
    }
    Map visits = {.arena = arena};
    FOR_EACH (function, program->functions)
        if ((*function)->definition == *function && !map_get(&visits, (*function)->name->text))
            reject_recursion(&checker, *function, &visits, 0);
    mark_operators(&checker, tokens);
    bool is_sound = error_count(diagnostics) == 0;
    FOR_EACH (function, program->functions)
        if (is_sound && (*function)->body)
            warn_of_usage(&checker, *function);
    return program;
}
