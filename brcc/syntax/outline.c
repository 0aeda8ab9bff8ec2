#include "syntax/outline.h"

bool precedes_kernel_word(const Token *token)
{
    return token_is(token, "void") && is_kernel_word(token + 1) && token[2].kind == TOKEN_NAME &&
           token_is(token + 3, "(");
}

/* Brook+ puts `Attribute[...]` before a kernel. */
static const Token *skip_prefix(const Token *token)
{
    if (token_is(token, "Attribute") && token_is(token + 1, "[")) {
        while (token->kind != TOKEN_END && !token_is(token, "]"))
            token++;
        token += token->kind != TOKEN_END;
    }
    while (token_is(token, "static") || token_is(token, "inline") || token_is(token, "extern"))
        token++;
    return token;
}

static bool starts_kernel(const Outline *outline, const Token *token)
{
    token = skip_prefix(token);
    token += precedes_kernel_word(token);
    return is_kernel_word(token) && token[1].kind == TOKEN_NAME &&
           !outline_has_type(outline, token->text);
}

/* No C has these two words in a row, so they start afresh even after unbalanced brackets. */
static bool surely_starts_kernel(const Token *token)
{
    return is_kernel_word(token) && token_is(token + 1, "void") && !is_kernel_word(token - 1);
}

static const Token *find_last_token(const Token *first)
{
    const Token *start = skip_prefix(first);
    int depth = 0;
    bool has_data_braces = false, in_function = false;
    for (const Token *token = first;; token++) {
        if (token->kind == TOKEN_END || (token > start && surely_starts_kernel(token)))
            return token - 1;
        if (depth == 0) {
            if (token_is(token, ";"))
                return token;
            has_data_braces |= token_is(token, "=") || token_is(token, "typedef");
            if (token_is(token, "{") && !has_data_braces)
                in_function = token == first || token_is_one_of(token - 1, ") ]");
        }
        depth += token_opens(token) - (token_closes(token) && depth > 0);
        if (depth == 0 && in_function)
            return token;
    }
}

static void declare(Map *map, const Token *name, HostNameKind kind, TokenRange declaration)
{
    if (token_is(declaration.first, "extern") && map_get(map, name->text))
        return;
    HostName *entry = NEW(map->arena, HostName);
    *entry = (HostName){kind, declaration};
    map_put(map, name->text, entry);
}

static void declare_enumerators(Outline *outline, const Token *brace, TokenRange range)
{
    for (const Token *token = brace; token < range.last && !token_is(token, "}"); token++)
        if ((token == brace || token_is(token, ",")) && token[1].kind == TOKEN_NAME)
            declare(&outline->names, token + 1, HOST_CONSTANT, range);
}

static void declare_tag(Outline *outline, const Token *keyword, TokenRange range)
{
    const Token *tag = keyword[1].kind == TOKEN_NAME ? keyword + 1 : NULL;
    const Token *brace = keyword + (tag ? 2 : 1);
    if (!token_is(brace, "{"))
        return;
    if (tag)
        declare(&outline->tags, tag, HOST_TYPE, range);
    if (token_is(keyword, "enum"))
        declare_enumerators(outline, brace, range);
}

static bool ends_declarator(const Token *token)
{
    return token_is(token, ";") || token_is(token, ",") || token_is(token, "=") ||
           token_is(token, "[") || token_is(token, "<") || token_is(token, "__attribute__");
}

static bool is_type_word(const Token *token)
{
    return token_is_one_of(token, "void char short int long float double signed unsigned _Bool");
}

/* The '>' of a stream's extents, which declare nothing. */
static const Token *end_of_shape(const Token *token, const Token *last)
{
    for (int depth = 0; token < last; token++) {
        depth += token_opens(token) - token_closes(token);
        if (depth == 0 && token_is(token, ">") && ends_declarator(token + 1))
            break;
    }
    return token;
}

/* What the words of a declaration have said so far. */
typedef struct Words {
    HostNameKind kind;
    bool has_type;
} Words;

static bool is_tag_keyword(const Token *token)
{
    return token_is(token, "struct") || token_is(token, "enum");
}

/* Takes a word outside brackets and initializers, and tells whether it names a function. */
static bool take_word(Outline *outline, Words *words, const Token *word, TokenRange range)
{
    if (is_tag_keyword(word) || is_tag_keyword(word - 1) || is_type_word(word) ||
        (!words->has_type && outline_has_type(outline, word->text))) {
        words->has_type = true;
    } else if (token_is(word, "typedef")) {
        words->kind = HOST_TYPE;
    } else if (token_is(word, "const")) {
        words->kind = words->kind == HOST_TYPE ? HOST_TYPE : HOST_CONSTANT;
    } else if (ends_declarator(word + 1)) {
        declare(&outline->names, word, words->kind, range);
    } else if (token_is(word + 1, "(") && words->kind != HOST_TYPE) {
        declare(&outline->names, word, HOST_FUNCTION, range);
        return true;
    }
    return false;
}

static void declare_names(Outline *outline, TokenRange range)
{
    Words words = {.kind = HOST_VARIABLE};
    int depth = 0;
    bool in_initializer = false;
    for (const Token *token = range.first; token < range.last; token++) {
        if (is_tag_keyword(token))
            declare_tag(outline, token, range);
        depth += token_opens(token) - token_closes(token);
        if (depth > 0)
            continue;
        in_initializer = token_is(token, "=") || (in_initializer && !token_is(token, ","));
        if (in_initializer)
            continue;
        if (token_is(token, "<"))
            token = end_of_shape(token, range.last);
        else if (token->kind == TOKEN_NAME && take_word(outline, &words, token, range) &&
                 token_is(range.last, "}"))
            return; /* what a function's body declares is its own */
    }
}

Outline outline_tokens(Arena *arena, const Token *tokens)
{
    Outline outline = {.names = {.arena = arena}, .tags = {.arena = arena}};
    for (const Token *first = tokens; first->kind != TOKEN_END;) {
        TokenRange range = {first, find_last_token(first)};
        if (starts_kernel(&outline, first))
            LIST_ADD(arena, outline.kernels, range);
        else
            declare_names(&outline, range);
        first = range.last + 1;
    }
    return outline;
}

const Token *skip_kernels(const Outline *outline, const Token *token, int *passed)
{
    for (; *passed < outline->kernels.count && token >= outline->kernels.items[*passed].first;
         ++*passed)
        if (token <= outline->kernels.items[*passed].last)
            token = outline->kernels.items[*passed].last + 1;
    return token;
}

bool outline_has_type(const Outline *outline, const char *name)
{
    const HostName *host = map_get(&outline->names, name);
    return host ? host->kind == HOST_TYPE : outline_builtin_type(outline, name) != NULL;
}

/* `typedef unsigned uint;`, as in <sys/types.h>, and `typedef struct float4 float4;`. */
static bool repeats_builtin(const HostName *host, const Type *type)
{
    const Token *first = host->declaration.first;
    if (host->kind != HOST_TYPE)
        return false;
    if (type->width == 1 && type->name[0] == 'u')
        return true;
    return token_is(first + 1, "struct") && token_is(first + 2, type->name);
}

const Type *outline_builtin_type(const Outline *outline, const char *name)
{
    const Type *type = builtin_type(name);
    if (!type || map_get(&outline->tags, name))
        return NULL;
    const HostName *host = map_get(&outline->names, name);
    return !host || repeats_builtin(host, type) ? type : NULL;
}

void consider_host_names(const Map *names, HostNameKind kind, Guess *guess)
{
    size_t position = 0;
    for (const char *name; (name = map_next_key(names, &position));) {
        const HostName *host = map_get(names, name);
        if (host->kind == kind && !host->declaration.first->in_system_header)
            guess_consider(guess, name);
    }
}

void consider_types(const Outline *outline, Guess *guess)
{
    consider_host_names(&outline->names, HOST_TYPE, guess);
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        for (int width = 1; width <= MAX_WIDTH; width++)
            if (builtin_type(vector_type(scalar, width)->name))
                guess_consider(guess, vector_type(scalar, width)->name);
    guess_consider(guess, "void");
    guess_consider(guess, "unsigned");
}
