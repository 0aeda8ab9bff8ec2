/* A macro's body is edited once, but what its names stand for shows only where it is used. */
#include "host/rewriter.h"

void walk_macro_body(Host *host, Sequence *body)
{
    Scope scope = enter_scope(host);
    for (const Token *name = body->parameters.first; name && name < body->parameters.last; name++)
        if (name->kind == TOKEN_NAME)
            declare_symbol(host, SYMBOL_VARIABLE, name);
    int first_own = host->declared.count, outer_views = host->loose_views;
    walk_sequence(host, body);
    body->leaves_views = host->loose_views > outer_views;
    body->declares = host->declared.count > first_own;
    host->loose_views = outer_views;
    for (int i = scope.declared; i < host->declared.count; i++)
        if (host->declared.items[i]->kind == SYMBOL_STREAM)
            LIST_ADD(host->arena, body->streams, host->declared.items[i]);
    leave_scope(host, scope);
    map_put(&host->macro_bodies, body->macro_name->text, body);
}

static bool is_inferring(const Token *word)
{
    return token_is_one_of(word, "typeof __typeof __typeof__ __auto_type");
}

static bool is_parameter(const Sequence *body, const Token *name)
{
    for (const Token *word = body->parameters.first; word && word < body->parameters.last; word++)
        if (token_is(word, name->text))
            return true;
    return false;
}

static bool may_name_handle(const Sequence *body, const Token *word)
{
    return is_inferring(word) || token_is(word, "brt_stream") || is_parameter(body, word);
}

void note_macro_declaration(Host *host, const Declaration *declaration, const Token *end)
{
    const Specifiers *specifiers = &declaration->specifiers;
    bool may_be_handle = false;
    for (const Token *word = specifiers->first; word < specifiers->end; word = skip(word))
        may_be_handle |= may_name_handle(host->sequence, word);
    bool is_local =
        declaration->context == IN_STATEMENT && !specifiers->storage && token_is(end, ";");
    FOR_EACH (declarator, declaration->declarators) {
        const Token *name = declarator->name;
        if (name && declarator->shape)
            LIST_ADD(host->arena, host->sequence->inner_streams, name);
        else if (may_be_handle && is_local && name == declarator->first &&
                 token_is_one_of(name + 1, "= , ;"))
            LIST_ADD(host->arena, host->sequence->temporaries,
                     (Temporary){name, end, declarator->initializer != NULL});
    }
}

/* A use of a macro, in host code or in the body of another that is being followed. */
typedef struct Use {
    Sequence *body;
    const Token *name;
    const struct Use *outer;
} Use;

/* The first token of the argument that takes the name's place, or NULL if it is no parameter. */
static const Token *argument_for(const Sequence *body, const Token *name, const Token *use)
{
    const Token *argument = use + 2;
    for (const Token *word = body->parameters.first; word && word < body->parameters.last; word++) {
        if (token_is(word, name->text))
            return argument;
        if (token_is(word, ",")) {
            argument = skip_to(argument, ",");
            argument += token_is(argument, ",");
        }
    }
    return NULL;
}

static bool is_temporary(const Sequence *body, const Token *name)
{
    FOR_EACH (temporary, body->temporaries)
        if (token_is(temporary->name, name->text))
            return true;
    return false;
}

static bool is_inner_stream(const Sequence *body, const Token *name)
{
    FOR_EACH (stream, body->inner_streams)
        if (token_is(*stream, name->text))
            return true;
    return false;
}

/* For a name in the use's body. */
static bool stands_for_stream(const Host *host, const Use *use, const Token *name)
{
    const Token *first = argument_for(use->body, name, use->name);
    if (!first) {
        const Symbol *symbol = find_symbol(host, name);
        return is_inner_stream(use->body, name) ||
               (use->body->counts_temporaries && is_temporary(use->body, name)) ||
               (symbol && symbol->kind == SYMBOL_STREAM && symbol->indirection == 0);
    }
    const Token *end = skip_to(first, ",");
    if (!use->outer)
        return is_stream(whole_operand(host, first, end));
    while (token_is(first, "(") && skip(first) == end)
        first++, end--;
    return first + 1 == end && stands_for_stream(host, use->outer, first);
}

static bool meets_stream(const Host *host, const Use *use)
{
    FOR_EACH (name, use->body->tokens)
        if (name->kind == TOKEN_NAME && !is_member(name) && stands_for_stream(host, use, name))
            return true;
    return false;
}

/* The edits suit any type, since the next use of the macro may be for numbers. */
static void count_temporaries(Host *host, Sequence *body)
{
    if (body->counts_temporaries)
        return;
    body->counts_temporaries = true;
    FOR_EACH (temporary, body->temporaries) {
        if (!temporary->has_initializer)
            insert_after(host, temporary->name, " = {0}");
        insert_before(host, temporary->semicolon,
                      arena_format(host->arena, "; BRT_HOLD_ANY(%s)", temporary->name->text));
    }
}

/* The target of a plain assignment, with its parentheses, if the name is one; else empty. */
static TokenRange as_target(const Sequence *body, const Token *name)
{
    FOR_EACH (temporary, body->temporaries)
        if (temporary->name == name)
            return (TokenRange){0};
    TokenRange target = {name, name};
    while (is_parenthesised(target))
        target = (TokenRange){target.first - 1, target.last + 1};
    const Token *before = target.first - 1;
    bool is_declared = token_is(before, "*") ||
                       (before->kind == TOKEN_NAME && !token_is_one_of(before, "else do"));
    return token_is(target.last + 1, "=") && !is_declared ? target : (TokenRange){0};
}

static void count_assignment(Host *host, const Sequence *body, const Token *name)
{
    TokenRange target = as_target(body, name);
    if (target.first)
        rewrite_assignment(host, target, "BRT_ASSIGN_ANY(");
}

/* A macro that moves handles through temporaries must count all its moves, or none. So if it
 * assigns to one argument that is a stream, it counts the others too, which may be plain
 * brt_stream. */
static bool counts_every_argument(const Host *host, const Use *use)
{
    FOR_EACH (name, use->body->tokens)
        if (use->body->temporaries.count > 0 && argument_for(use->body, name, use->name) &&
            as_target(use->body, name).first && stands_for_stream(host, use, name))
            return true;
    return false;
}

/* The moves that such a macro makes through pointers cannot be seen, so none is counted. */
static bool moves_through_pointers(const Sequence *body)
{
    bool infers = false, points = false;
    FOR_EACH (token, body->tokens) {
        infers |= is_inferring(token);
        points |= token_is(token, "&") && token_is_one_of(token - 1, "= (");
    }
    return infers && points;
}

static bool is_expanded(const Sequence *body, const Token *name)
{
    return !body->parameters.first || token_is(name + 1, "(");
}

/* A macro that assigns to a stream must keep the counts, and so must those that it uses. The budget
 * ends the search in macros that use each other without end. */
static void rewrite_assignments(Host *host, const Use *use, int *budget)
{
    if (moves_through_pointers(use->body) || !meets_stream(host, use))
        return;
    count_temporaries(host, use->body);
    bool counts_arguments = counts_every_argument(host, use);
    FOR_EACH (name, use->body->tokens) {
        if (name->kind != TOKEN_NAME || is_member(name))
            continue;
        Sequence *inner = map_get(&host->macro_bodies, name->text);
        if (stands_for_stream(host, use, name) ||
            (counts_arguments && argument_for(use->body, name, use->name)))
            count_assignment(host, use->body, name);
        else if (inner && inner != use->body && is_expanded(inner, name) && --*budget > 0)
            rewrite_assignments(host, &(Use){inner, name, use}, budget);
    }
}

/* An argument may name a stream that the macro declares around it. */
static void rewrite_arguments(Host *host, const Sequence *body, const Token *use)
{
    FOR_EACH (stream, body->inner_streams) {
        const Token *argument = argument_for(body, *stream, use);
        const char *spelling = (argument ? argument : *stream)->text;
        for (const Token *name = use + 2; body->parameters.first && name < use[1].partner; name++)
            if (token_is(name, spelling) && !is_member(name))
                count_assignment(host, body, name);
    }
}

static void declare_streams(Host *host, const Sequence *body, const Token *use)
{
    FOR_EACH (stream, body->streams) {
        const Token *argument = argument_for(body, (*stream)->name, use);
        Token *name = arena_copy(host->arena, use, sizeof *use);
        name->text = (argument ? argument : (*stream)->name)->text;
        Symbol *symbol = declare_symbol(host, SYMBOL_STREAM, name);
        symbol->indirection = (*stream)->indirection;
        if (symbol->indirection == 0)
            forbid_jumps_past(host, symbol);
    }
}

void follow_macro_use(Host *host, Sequence *body, const Token *use)
{
    if (!is_expanded(body, use))
        return;
    host->loose_views += body->leaves_views;
    declare_streams(host, body, use);
    int budget = 500;
    rewrite_assignments(host, &(Use){body, use, NULL}, &budget);
    rewrite_arguments(host, body, use);
}
