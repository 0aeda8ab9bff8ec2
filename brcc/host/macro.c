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

static bool stands_for_stream(const Host *host, const Sequence *body, const Token *name,
                              const Token *use)
{
    const Token *argument = argument_for(body, name, use);
    if (argument)
        return is_stream(whole_operand(host, argument, skip_to(argument, ",")));
    const Symbol *symbol = find_symbol(host, name);
    return symbol && symbol->kind == SYMBOL_STREAM && symbol->indirection == 0;
}

/* A macro that assigns to a stream must keep the counts. One that makes temporaries with typeof is
 * left alone, as those hold no counts: it can swap handles, and no more. */
static void rewrite_assignments(Host *host, const Sequence *body, const Token *use)
{
    FOR_EACH (token, body->tokens)
        if (token_is_one_of(token, "typeof __typeof __typeof__ __auto_type"))
            return;
    FOR_EACH (name, body->tokens) {
        if (name->kind != TOKEN_NAME || is_member(name))
            continue;
        TokenRange target = {name, name};
        while (is_parenthesised(target))
            target = (TokenRange){target.first - 1, target.last + 1};
        const Token *before = target.first - 1;
        bool is_declared = token_is(before, "*") ||
                           (before->kind == TOKEN_NAME && !token_is_one_of(before, "else do"));
        if (token_is(target.last + 1, "=") && !is_declared &&
            stands_for_stream(host, body, name, use))
            rewrite_assignment(host, target, "BRT_ASSIGN_ANY(");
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

void follow_macro_use(Host *host, const Sequence *body, const Token *use)
{
    if (body->parameters.first && !token_is(use + 1, "("))
        return;
    host->loose_views += body->leaves_views;
    declare_streams(host, body, use);
    rewrite_assignments(host, body, use);
}
