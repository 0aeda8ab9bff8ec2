/* Follows statements far enough to know where scopes begin and end, and where jumps go. Macros are
 * not expanded, so any tokens must be taken in stride; the C compiler judges them later. */
#include "host/rewriter.h"

enum { MAX_NESTING = 1000 };

static const Token *walk_statement(Host *host, const Token *token);

bool nest(Host *host, const Token *at)
{
    if (host->nesting == MAX_NESTING) {
        HOST_ERROR(host, at, "host code may nest %d deep at most", MAX_NESTING);
        return false;
    }
    host->nesting++;
    return true;
}

/* Asides are walked between statements, with the names that are in scope there. */
static void walk_asides_before(Host *host, const Token *token)
{
    Sequence *sequence = host->sequence;
    while (sequence->asides_walked < sequence->asides.count) {
        const Aside *aside = &sequence->asides.items[sequence->asides_walked];
        if (aside->position > token - sequence->tokens.items)
            return;
        sequence->asides_walked++;
        if (aside->sequence->macro_name)
            walk_macro_body(host, aside->sequence);
        else
            walk_sequence(host, aside->sequence);
    }
}

static void walk_statements(Host *host, const Token *token, const Token *end)
{
    while (token < end)
        token = is_closer(token) ? token + 1 : walk_statement(host, token);
    walk_asides_before(host, end);
}

void walk_sequence(Host *host, Sequence *sequence)
{
    Sequence *outer = host->sequence;
    host->sequence = sequence;
    const Token *end = sequence->tokens.items;
    while (end->kind != TOKEN_END)
        end++;
    walk_statements(host, sequence->tokens.items + 1, end);
    host->sequence = outer;
}

const Token *walk_block(Host *host, const Token *brace)
{
    Scope scope = enter_scope(host);
    walk_statements(host, brace + 1, brace->partner);
    leave_scope(host, scope);
    return skip(brace);
}

/* A jump past a stream's declaration would leave its handle unset, and then release it. */
static void check_jump(Host *host, const Token *at, const char *what, const Symbol *from,
                       const Symbol *to)
{
    if (to && (!from || from->number < to->number || from->number > to->last_in_scope))
        HOST_ERROR(host, at,
                   "this %s jumps into the scope of stream '%s'; put the stream in a block of its "
                   "own",
                   what, to->name->text);
}

const Token *walk_function_body(Host *host, const Token *brace)
{
    Map outer_labels = host->labels;
    int outer_gotos = host->gotos.count;
    host->labels = (Map){.arena = host->arena};
    int outer_views = host->loose_views;
    const Token *next = walk_block(host, brace);
    /* Views in a macro that is no expression last as long as the function. */
    if (host->loose_views > outer_views)
        insert_after(host, brace, " BRT_MARK_VIEWS;");
    host->loose_views = outer_views;
    for (int i = outer_gotos; i < host->gotos.count; i++) {
        const Jump *from = &host->gotos.items[i], *to = map_get(&host->labels, from->label->text);
        if (to)
            check_jump(host, from->label - 1, "'goto'", from->innermost_stream,
                       to->innermost_stream);
    }
    host->gotos.count = outer_gotos;
    host->labels = outer_labels;
    return next;
}

static const Token *walk_labels(Host *host, const Token *token)
{
    for (;; token++) {
        if (token_is_one_of(token, "case default")) {
            check_jump(host, token, "label", host->stream_at_switch, host->innermost_stream);
            token = skip_to(token, ": ;");
            if (is_closer(token))
                return token;
        } else if (token->kind == TOKEN_NAME && token_is(token + 1, ":")) {
            Jump label = {token, host->innermost_stream};
            if (token->is_live)
                map_put(&host->labels, token->text, arena_copy(host->arena, &label, sizeof label));
            token++;
        } else {
            return token;
        }
    }
}

static const Token *walk_condition(Host *host, const Token *keyword)
{
    if (!token_is(keyword + 1, "("))
        return keyword + 1;
    walk_full_expression(host, keyword + 2, keyword[1].partner);
    return skip(keyword + 1);
}

static const Token *walk_if(Host *host, const Token *token)
{
    do {
        token = walk_statement(host, walk_condition(host, token));
        if (!token_is(token, "else"))
            return token;
    } while (token_is(++token, "if"));
    return walk_statement(host, token);
}

static const Token *walk_for(Host *host, const Token *opener)
{
    Scope scope = enter_scope(host);
    const Token *token = opener + 1;
    if (starts_declaration(host, token))
        token = walk_declaration(host, token, IN_FOR);
    walk_full_expressions(host, token, opener->partner, ";");
    token = walk_statement(host, skip(opener));
    leave_scope(host, scope);
    return token;
}

static const Token *walk_switch(Host *host, const Token *keyword)
{
    const Symbol *outer = host->stream_at_switch;
    host->stream_at_switch = host->innermost_stream;
    const Token *next = walk_statement(host, walk_condition(host, keyword));
    host->stream_at_switch = outer;
    return next;
}

/* A kernel in a skipped arm was not compiled, so the C compiler must not take that arm either. */
static const Token *pass_over_kernel(Host *host, const Token *first)
{
    if (!host->sequence->macro_name)
        insert_before(host, first, "BRT_UNCHANGED(\"the #if around this kernel\", 0); ");
    return skip(skip_to(first, "{ ;"));
}

static bool starts_kernel(const Token *token)
{
    token += token_is(token, "static");
    return !token->is_live && (precedes_kernel_word(token) ||
                               (token_is_one_of(token, "kernel reduce") &&
                                token[1].kind == TOKEN_NAME && token[2].kind == TOKEN_NAME));
}

/* The end of a macro use that needs no ';', such as the head of a loop; or NULL. */
static const Token *end_of_statement_macro(const Host *host, const Token *name)
{
    if (name->kind != TOKEN_NAME ||
        token_is_one_of(name, "return __attribute__ _Alignas _Atomic typeof __typeof__") ||
        names_type(host, name))
        return NULL;
    if (token_is(name + 1, "(")) {
        const Token *next = skip(name + 1);
        return next->kind == TOKEN_NAME || token_is(next, "{") ? next : NULL;
    }
    const Macro *macro = find_macro(host, name->text);
    bool stands_alone =
        macro && name[1].kind == TOKEN_NAME && token_is_one_of(macro->body.last, "; { } )");
    return stands_alone || token_is(name + 1, "{") ? name + 1 : NULL;
}

/* Not a macro that declares something, nor the open end of a macro's body, where a view may be the
 * macro's value. */
static bool may_be_wrapped(const Host *host, const Token *first, const Token *end)
{
    const Sequence *body = map_get(&host->macro_bodies, first->text);
    return !(body && body->declares) && (end->kind != TOKEN_END || token_is(first, "return"));
}

static const Token *walk_simple_statement(Host *host, const Token *first)
{
    if (starts_kernel(first))
        return pass_over_kernel(host, first);
    if (host->scope_depth == 0 && token_is_one_of(first + 1, "( =") &&
        mend_implicit_int(host, first))
        return walk_declaration(host, first, IN_STATEMENT);
    bool starts_with_tag = token_is_one_of(first, "struct union enum");
    const Token *end = starts_with_tag ? NULL : end_of_statement_macro(host, first);
    if (end) {
        walk_expression(host, first, end);
        bool heads_function = host->scope_depth == 0 && token_is(end, "{");
        return heads_function ? walk_function_body(host, end) : end;
    }
    if (starts_declaration(host, first))
        return walk_declaration(host, first, IN_STATEMENT);
    end = skip_to(first, ";");
    if (may_be_wrapped(host, first, end))
        walk_full_expression(host, first + token_is(first, "return"), end);
    else
        walk_expression(host, first, end);
    return end + token_is(end, ";");
}

static const Token *walk_unlabelled(Host *host, const Token *token)
{
    if (token_is(token, "{"))
        return walk_block(host, token);
    if (token_is(token, "if"))
        return walk_if(host, token);
    if (token_is(token, "for") && token_is(token + 1, "("))
        return walk_for(host, token + 1);
    if (token_is(token, "switch"))
        return walk_switch(host, token);
    if (token_is(token, "while"))
        return walk_statement(host, walk_condition(host, token));
    if (token_is(token, "do")) {
        token = walk_statement(host, token + 1);
        return token_is(token, "while") ? walk_statement(host, token) : token;
    }
    if (token_is(token, "else"))
        return token + 1;
    if (token_is(token, "goto") && token[1].kind == TOKEN_NAME) {
        LIST_ADD(host->arena, host->gotos, (Jump){token + 1, host->innermost_stream});
        return token + 2 + token_is(token + 2, ";");
    }
    return walk_simple_statement(host, token);
}

static const Token *walk_statement(Host *host, const Token *token)
{
    if (!nest(host, token))
        return skip_to(token, "");
    walk_asides_before(host, token);
    token = walk_unlabelled(host, walk_labels(host, token));
    host->nesting--;
    return token;
}
