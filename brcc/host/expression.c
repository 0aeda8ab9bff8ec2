/* Finds Brook's forms in host expressions. Each begins with a name: a vector type, a stream, a
 * kernel, or a macro that is given a stream. */
#include "host/rewriter.h"

bool is_stream(Operand operand)
{
    return operand.symbol && operand.symbol->kind == SYMBOL_STREAM && operand.indirection == 0;
}

bool is_member(const Token *name)
{
    return token_is_one_of(name - 1, ". ->");
}

bool is_parenthesised(TokenRange tokens)
{
    const Token *opener = tokens.first - 1;
    if (!token_is(opener, "(") || opener->partner != tokens.last + 1 ||
        tokens.last[1].kind == TOKEN_END)
        return false;
    return opener[-1].kind != TOKEN_NAME || token_is_one_of(opener - 1, "return else do");
}

/* Widens a name to the `*`, `[]` and `()` around it, stopping at `first` if that is given. */
static Operand operand_around(Symbol *symbol, const Token *name, const Token *first)
{
    Operand operand = {symbol, {name, name}, symbol->indirection};
    for (TokenRange *tokens = &operand.tokens;;) {
        if (operand.indirection > 0 && token_is(tokens->last + 1, "[")) {
            tokens->last = skip(tokens->last + 1) - 1;
            operand.indirection--;
        } else if (operand.indirection > 0 && token_is_one_of(tokens->last + 1, "++ --")) {
            tokens->last++;
        } else if (operand.indirection > 0 && token_is(tokens->first - 1, "*")) {
            tokens->first--;
            operand.indirection--;
        } else if (tokens->first != first && is_parenthesised(*tokens)) {
            *tokens = (TokenRange){tokens->first - 1, tokens->last + 1};
        } else {
            return operand;
        }
    }
}

Operand whole_operand(const Host *host, const Token *first, const Token *end)
{
    const Token *name = first;
    while (name < end && token_is_one_of(name, "( *"))
        name++;
    Symbol *symbol = name < end && !find_macro(host, name->text) ? find_symbol(host, name) : NULL;
    if (!symbol)
        return (Operand){0};
    Operand operand = operand_around(symbol, name, first);
    const Token *next =
        is_stream(operand) ? skip_views(operand.tokens.last + 1, end) : operand.tokens.last + 1;
    return operand.tokens.first == first && next == end ? operand : (Operand){0};
}

bool may_hide_commas(const Host *host, const Token *opener)
{
    for (const Token *token = opener + 1; token < opener->partner; token = skip(token)) {
        const Macro *macro = find_macro(host, token->text);
        if (!macro || macro->is_system)
            continue;
        for (const Token *word = macro->body.first; word <= macro->body.last; word++)
            if (token_is_one_of(word, ", __VA_ARGS__") || find_macro(host, word->text))
                return true;
    }
    return false;
}

const char *signed_vector_name(const Token *sign)
{
    const Type *type = token_is_one_of(sign, "signed unsigned") ? builtin_type(sign[1].text) : NULL;
    if (!type || type->width == 1 || !scalar_is_signed(type->scalar) ||
        sign->in_directive != sign[1].in_directive || token_is_one_of(sign + 2, "; = ["))
        return NULL;
    return (token_is(sign, "unsigned") ? unsigned_type(type) : type)->name;
}

/* The vector type that a name stands for, also through a typedef or a macro; or NULL. */
static const Type *vector_named(const Host *host, const Token *name)
{
    name = meaning(host, name);
    if (!names_type(host, name) || find_macro(host, name->text))
        return NULL;
    const Symbol *alias = find_symbol(host, name);
    const Type *type = outline_builtin_type(&host->outline, name->text);
    if (!type && alias && !alias->indirection)
        type = alias->type;
    return type && type->width > 1 ? type : NULL;
}

/* `float4(...)` also begins declarators: `float4 (*p)[4]`, `float4 (name)`, `float4 (int, int)`. */
bool starts_constructor(const Host *host, const Token *token)
{
    const Token *opener = token + 1, *inner = token + 2;
    if (!token_is(opener, "(") || !vector_named(host, token) || opener->partner->kind == TOKEN_END)
        return false;
    if (token_is_one_of(inner, "const void unsigned signed struct") ||
        (names_type(host, inner) && !token_is(inner + 1, "(")))
        return false;
    return count_items(opener) > 1 || inner->kind == TOKEN_NUMBER ||
           token_is(inner, "__VA_ARGS__") || may_hide_commas(host, opener) ||
           token_is_one_of(token - 1, "= return") ||
           (token_is_one_of(token - 1, "( ,") && inner->kind == TOKEN_NAME &&
            !token_is_one_of(skip(opener), "( ["));
}

static void rewrite_constructor(Host *host, const Token *name)
{
    const Token *opener = name + 1;
    int width = vector_named(host, name)->width, count = count_items(opener);
    if (count > width || (count < width && !may_hide_commas(host, opener)))
        HOST_ERROR(host, name, "in host code %s takes %d values, not %d", name->text, width, count);
    replace(host, name, arena_format(host->arena, "((%s)", name->text));
    replace(host, opener, "{");
    replace(host, opener->partner, "})");
}

static const Token *end_of_assignment(const Token *token)
{
    for (int open_conditions = 0;; token++) {
        token = skip_to(token, ", ; ? :");
        open_conditions += token_is(token, "?") - token_is(token, ":");
        if (open_conditions < 0 || !token_is_one_of(token, "? :"))
            return token;
    }
}

void rewrite_assignment(Host *host, TokenRange target, const char *opening)
{
    const Token *sign = target.last + 1;
    if (edit_of(host, sign)->replacement)
        return;
    insert_before(host, target.first, opening);
    replace(host, sign, ",");
    insert_after(host, end_of_assignment(sign + 1) - 1, ")");
}

static void check_assigned_value(Host *host, const Symbol *target, const Token *first)
{
    const Token *end = end_of_assignment(first);
    Operand source = whole_operand(host, first, end);
    const Type *type = source.symbol ? source.symbol->type : NULL;
    if ((type && !is_stream(source)) || (first + 1 == end && first->kind == TOKEN_NUMBER))
        HOST_ERROR(host, first, "only a stream can be assigned to stream '%s'; use streamRead",
                   target->name->text);
    else if (type && target->type && !holds_same(host, type, target->type))
        HOST_ERROR(host, first, "cannot assign a stream of %s to '%s', a stream of %s", type->name,
                   target->name->text, target->type->name);
}

/* The second argument of offsetof names a member. */
static bool ends_offsetof(const Token *token)
{
    const Token *opener = enclosing_opener(token);
    return opener && token_is_one_of(opener - 1, "offsetof __builtin_offsetof") &&
           skip_to(token, ", ;") == opener->partner;
}

static void rewrite_stream_use(Host *host, Operand stream)
{
    const Token *next = stream.tokens.last + 1;
    const char *name = stream.symbol->name->text;
    /* Whatever can change the handle may put an iterator there. */
    if (token_is(next, "=") || token_is(stream.tokens.first - 1, "&"))
        stream.symbol->holds_data = false;

    if (token_is(next, "=")) {
        check_assigned_value(host, stream.symbol, next + 1);
        rewrite_assignment(host, stream.tokens,
                           host->sequence->macro_name ? "BRT_ASSIGN_ANY("
                                                      : "brt_assign_at(BRT_HERE, &");
    } else if (token_is(next, "[") && !ends_offsetof(next)) {
        HOST_ERROR(host, next, "host code cannot index stream '%s'; copy it out with streamWrite",
                   name);
    } else if (token_is_one_of(next, "+ - * / += -= *= /= ++ --")) {
        HOST_ERROR(host, next, "host code cannot compute with stream '%s'; call a kernel", name);
    }
}

/* A pointer to a stream may be a member, or part of a larger expression, whose type only the C
 * compiler knows. An assignment through it must keep the counts all the same. */
static void rewrite_indirect_assignment(Host *host, TokenRange target)
{
    bool is_followed = false;
    for (;;) {
        const Token *next = target.last + 1, *opener = enclosing_opener(next);
        is_followed |= token_is(next, "[") || token_is(target.first - 1, "*");
        if (token_is_one_of(next, "[ ++ --"))
            target.last = skip(next) - 1;
        else if (token_is_one_of(target.first - 1, "* ++ --"))
            target.first--;
        else if (token_is(next, "="))
            break;
        else if (opener && token_is(opener->partner, ")") &&
                 is_parenthesised((TokenRange){opener + 1, opener->partner - 1}))
            target = (TokenRange){opener, opener->partner};
        else
            return;
    }
    if (is_followed)
        rewrite_assignment(host, target, "BRT_ASSIGN_ANY(");
}

static void walk_member(Host *host, const Token *name)
{
    const Symbol *member = map_get(&host->members, name->text);
    if (token_is(name + 1, "("))
        rewrite_method(host, name);
    else if (member && member->kind == SYMBOL_STREAM &&
             start_of_postfix(name) > host->sequence->tokens.items)
        rewrite_indirect_assignment(host, (TokenRange){start_of_postfix(name), name});
}

static void walk_name(Host *host, const Token *name)
{
    const HostKernel *kernel = map_get(&host->kernels, name->text);
    if (kernel)
        rewrite_kernel_use(host, kernel, name);
    if (token_is(name, "as") && !is_member(name))
        rewrite_quantity(host, name);
    if (is_member(name))
        walk_member(host, name);
    if (is_member(name) || token_is_one_of(name - 1, "struct union enum # ##"))
        return;

    Symbol *symbol = find_symbol(host, name);
    Sequence *macro_body = map_get(&host->macro_bodies, name->text);
    if (symbol && symbol->kind == SYMBOL_STREAM) {
        Operand operand = operand_around(symbol, name, NULL);
        if (is_stream(operand))
            rewrite_stream_use(host, operand);
        if (!is_stream(operand) || token_is(operand.tokens.first - 1, "&"))
            rewrite_indirect_assignment(host, operand.tokens);
    } else if (starts_constructor(host, name)) {
        rewrite_constructor(host, name);
    } else if (macro_body) {
        follow_macro_use(host, macro_body, name);
    } else if (token_is_one_of(name, "streamRead streamWrite streamPrint") &&
               token_is(name + 1, "(")) {
        shield_arguments(host, name + 1);
    } else if (token_is_one_of(name, "static_cast reinterpret_cast const_cast")) {
        mend_cast(host, name);
    } else if (token_is(name, "fixed")) {
        mend_fixed_cast(host, name);
    } else if (!symbol && !kernel && token_is(name + 1, "(")) {
        if (token_is_one_of(name, "streamGatherOp streamScatterOp streamScan streamScanExclusive"))
            check_operator(host, name);
        check_unknown_name(host, name);
    }
}

/* Statement expressions and the arguments of macros may hold statements. */
static const Token *walk_embedded_statement(Host *host, const Token *token)
{
    if (token_is(token, "{") && (token_is(token - 1, "(") || token_is(token->partner - 1, ";")))
        return walk_block(host, token);
    bool declares_stream = token_is_one_of(token - 1, "( , ;") && token[1].kind == TOKEN_NAME &&
                           token_is(token + 2, "<") && names_type(host, token);
    if (!declares_stream || !nest(host, token))
        return NULL;
    bool is_parameter = token_is(token + 3, ">") && !token_is(token + 4, "=");
    const Token *next = walk_declaration(host, token, is_parameter ? IN_PARAMETERS : IN_STATEMENT);
    host->nesting--;
    return next;
}

void walk_expression(Host *host, const Token *first, const Token *end)
{
    for (const Token *token = first; token < end && !host->has_long_chain;) {
        const Token *next = walk_embedded_statement(host, token);
        if (!next && token->kind == TOKEN_NAME)
            walk_name(host, token);
        token = next ? next : token + 1;
    }
}
