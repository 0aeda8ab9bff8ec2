/* Reads host declarations: their names enter the scope, and those that hold streams are rewritten.
 * Types may come from macros or from headers that brcc cannot find, so a name that stands where
 * only a type can is taken for one. */
#include "host/rewriter.h"

#include "base/spelling.h"

static const char storage_words[] = "static extern typedef register auto _Thread_local __thread";
static const char qualifier_words[] = "const volatile restrict inline _Noreturn _Atomic __const "
                                      "__restrict __restrict__ __inline __inline__ __extension__";
static const char type_words[] = "void char short int long float double signed unsigned _Bool "
                                 "_Complex __int128 __auto_type struct union enum";
static const char typeof_words[] = "typeof __typeof __typeof__ _Atomic";
static const char attribute_words[] = "__attribute__ __attribute _Alignas asm __asm __asm__";

static bool is_applied(const Token *token, const char *words)
{
    return token_is(token + 1, "(") && token_is_one_of(token, words);
}

static const Token *skip_attributes(const Token *token)
{
    for (;;) {
        if (is_applied(token, attribute_words))
            token = skip(token + 1);
        else if (token_is(token, "[") && token_is(token + 1, "["))
            token = skip(token);
        else
            return token;
    }
}

static bool starts_type(const Host *host, const Token *token)
{
    return token_is_one_of(token, type_words) || is_applied(token, typeof_words) ||
           names_type(host, token);
}

bool is_specifier_word(const Token *token)
{
    return token_is_one_of(token, storage_words) || token_is_one_of(token, qualifier_words) ||
           token_is_one_of(token, type_words) || token_is_one_of(token, typeof_words) ||
           token_is_one_of(token, attribute_words);
}

bool starts_declaration(const Host *host, const Token *token)
{
    token = skip_attributes(token + token_is(token, "__extension__"));
    if (token->kind != TOKEN_NAME || starts_constructor(host, token) ||
        token_is_one_of(token, "return sizeof asm __asm__ __label__"))
        return false;
    if (token[1].kind == TOKEN_NAME || starts_type(host, token))
        return true;
    return token_is(token + 1, "*") && !find_symbol(host, token) &&
           !map_get(&host->outline.names, token->text);
}

/* A tag's symbol is under its whole spelling, "struct node". */
static bool has_file_scope(const Host *host, const char *spelling, const Token *last_word)
{
    const Symbol *symbol = find_symbol(host, last_word), *tag = map_get(&host->symbols, spelling);
    return !find_macro(host, last_word->text) && !(symbol && symbol->is_local) &&
           !(tag && tag->is_local);
}

/* The type that a spelling is sure to mean in a kernel too. */
static const Type *certain_type(const Host *host, const char *spelling)
{
    const Type *type = map_get(&host->program->structs_by_name, spelling);
    if (type)
        return type;
    if (strcmp(spelling, "unsigned") == 0 || strcmp(spelling, "unsigned int") == 0)
        return scalar_type(SCALAR_UINT);
    return outline_builtin_type(&host->outline, spelling);
}

static void walk_list(Host *host, const Token *opener, Context context)
{
    if (!nest(host, opener))
        return;
    for (const Token *token = opener + 1; token < opener->partner;) {
        const Token *next = walk_declaration(host, token, context);
        token = next > token ? next : skip(token);
    }
    host->nesting--;
}

static void walk_list_in_own_scope(Host *host, const Token *opener, Context context)
{
    Scope scope = enter_scope(host);
    walk_list(host, opener, context);
    leave_scope(host, scope);
}

static void declare_enumerators(Host *host, const Token *brace)
{
    for (const Token *name = brace + 1; name < brace->partner; name = skip_to(name, ",") + 1)
        map_put(&host->variables, name->text, declare_symbol(host, SYMBOL_VARIABLE, name));
}

static const Token *read_tagged_type(Host *host, const Token *keyword, Specifiers *specifiers,
                                     Text *spelling)
{
    const Token *token = skip_attributes(keyword + 1);
    text_add(spelling, keyword->text);
    if (token->kind == TOKEN_NAME)
        text_format(spelling, " %s", token++->text);
    if (!token_is(token, "{"))
        return token;
    specifiers->body = token;
    if (token[-1].kind == TOKEN_NAME && token - 1 > keyword) {
        Token *tag = arena_copy(host->arena, token - 1, sizeof *tag);
        tag->text = arena_format(host->arena, "%s %s", keyword->text, tag->text);
        declare_symbol(host, SYMBOL_TYPE, tag);
    }
    if (!token_is(keyword, "enum"))
        walk_list_in_own_scope(host, token, IN_STRUCT);
    else
        declare_enumerators(host, token);
    return skip(token);
}

/* Whether a name is a Brook word before the type, or a macro that stands there. */
static bool precedes_type(const Host *host, const Token *token)
{
    if (token[1].kind != TOKEN_NAME || starts_type(host, meaning(host, token)))
        return false;
    return starts_type(host, token + 1) ||
           (token[2].kind == TOKEN_NAME && !is_applied(token + 2, attribute_words));
}

/* Otherwise the errors would be about the body, as host code. */
static void warn_if_misspelt(Host *host, const Token *word)
{
    if (host->unit->lacks_headers || find_macro(host, word->text) || !starts_type(host, word + 1))
        return;
    Guess guess = {.typed = word->text};
    guess_consider(&guess, "kernel");
    guess_consider(&guess, "reduce");
    if (guess.best)
        HOST_WARNING(host, word, "'%s' is not declared, so this is host code%s", word->text,
                     guess_hint(host->arena, &guess));
}

static Specifiers read_specifiers(Host *host, const Token *token, Context context)
{
    Specifiers specifiers = {.first = token};
    Text spelling = {.arena = host->arena};
    const Token *last_word = NULL;
    while ((token = skip_attributes(token))->kind == TOKEN_NAME) {
        const Token *next = token + 1;
        if (token_is_one_of(token, "struct union enum")) {
            next = read_tagged_type(host, token, &specifiers, &spelling);
            last_word = token;
        } else if (is_applied(token, typeof_words)) {
            next = skip(next);
            add_spelling(&spelling, token, next);
            last_word = token;
        } else if (token_is_one_of(meaning(host, token), storage_words)) {
            specifiers.storage = meaning(host, token);
        } else if (token_is_one_of(token, qualifier_words) ||
                   (!last_word && precedes_type(host, token))) {
            specifiers.iter = token_is(token, "iter") ? token : specifiers.iter;
            if (context == IN_STATEMENT)
                warn_if_misspelt(host, token);
        } else if (!last_word && context == IN_STATEMENT && mend_implicit_int(host, token)) {
            text_add(&spelling, "int");
            break;
        } else if (!last_word || token_is_one_of(token, type_words) ||
                   (next->kind == TOKEN_NAME && !is_applied(next, attribute_words))) {
            text_format(&spelling, "%s%s", last_word ? " " : "", token->text);
            last_word = token;
        } else {
            break;
        }
        token = next;
    }
    specifiers.end = token;
    specifiers.spelling = text_string(&spelling);
    if (last_word && !specifiers.body && has_file_scope(host, specifiers.spelling, last_word)) {
        specifiers.name = last_word;
        specifiers.type = certain_type(host, specifiers.spelling);
    }
    return specifiers;
}

/* Extents may compare and shift, so a '>' closes the shape only where a declarator can end. */
static const Token *find_shape_end(const Token *token)
{
    for (; !is_closer(token) && !token_is(token, ";"); token = skip(token)) {
        const Token *next = skip_attributes(token + 1);
        if (token_is(token, ">") && (is_closer(next) || token_is_one_of(next, ", ; = [")))
            return token;
        if (token_is(token, ">=") && (token_is(token - 1, "<") || token_is(next, "iter")))
            return token;
    }
    return NULL;
}

static const Token *read_shape(Host *host, const Token *open, Declarator *declarator)
{
    const Token *close = find_shape_end(open + 1);
    if (!close) {
        HOST_ERROR(host, open, "this stream's shape needs a '>' and then a ';', ',' or ')'");
        return open;
    }
    declarator->shape = open;
    declarator->shape_end = close;
    if (token_is(close, ">="))
        declarator->initializer = close;
    return close + 1;
}

static const Token *read_suffixes(Host *host, const Token *token, int groups,
                                  Declarator *declarator)
{
    for (;; token = skip(token)) {
        token = skip_attributes(token);
        if (token_is(token, "<") && !declarator->shape) {
            token = skip_attributes(read_shape(host, token, declarator));
            if (declarator->initializer)
                return token;
        }
        if (token_is(token, "[")) {
            declarator->arrays++;
            walk_full_expression(host, token + 1, token->partner);
        } else if (token_is(token, "(")) {
            bool is_own = token - 1 == declarator->name ||
                          (token - 2 == declarator->name && !declarator->is_grouped);
            if (is_own)
                declarator->parameters = token;
            else
                walk_list_in_own_scope(host, token, IN_PARAMETERS);
        } else if (!token_is(token, ")") || groups-- == 0) {
            return token;
        }
    }
}

static Declarator read_declarator(Host *host, const Token *token)
{
    Declarator declarator = {.first = token};
    int groups = 0;
    for (;; token++) {
        token = skip_attributes(token);
        if (token_is(token, "*")) {
            declarator.pointers++;
            declarator.is_grouped = groups > 0;
        } else if (token_is(token, "(") && !starts_type(host, token + 1)) {
            groups++;
        } else if (!token_is_one_of(token, qualifier_words)) {
            break;
        }
    }
    if (token->kind == TOKEN_NAME)
        declarator.name = token++;
    declarator.end = read_suffixes(host, token, groups, &declarator);
    if (!declarator.initializer && token_is(declarator.end, "="))
        declarator.initializer = declarator.end;
    if (declarator.initializer)
        declarator.end = skip_to(declarator.initializer, ", ;");
    return declarator;
}

static void declare(Host *host, const Declaration *declaration, const Declarator *declarator)
{
    const Specifiers *specifiers = &declaration->specifiers;
    bool is_typedef = specifiers->storage && token_is(specifiers->storage, "typedef");
    SymbolKind kind = declarator->shape ? SYMBOL_STREAM : SYMBOL_VARIABLE;
    Symbol *symbol = declare_symbol(host, is_typedef ? SYMBOL_TYPE : kind, declarator->name);
    if (specifiers->storage && token_is(specifiers->storage, "register") && !declarator->shape)
        symbol->register_word = specifiers->storage->written.first;
    symbol->indirection = declarator->pointers + declarator->arrays;
    if (!declarator->parameters && !(declarator->is_grouped && !declarator->shape))
        symbol->type = specifiers->type;
    Map *names = declaration->context == IN_STRUCT ? &host->members
                 : symbol->type                    ? &host->variables
                                                   : &host->callables;
    const Symbol *namesake = map_get(names, declarator->name->text);
    if (!namesake || namesake->kind != SYMBOL_STREAM)
        map_put(names, declarator->name->text, symbol);

    bool is_extern = specifiers->storage && token_is(specifiers->storage, "extern");
    if (kind != SYMBOL_STREAM || symbol->indirection || is_extern ||
        declaration->context == IN_PARAMETERS)
        return;
    symbol->holds_data = symbol->is_local && !declarator->initializer;
    forbid_jumps_past(host, symbol);
}

static const Token *walk_function(Host *host, const Declarator *declarator)
{
    Scope scope = enter_scope(host);
    walk_list(host, declarator->parameters, IN_PARAMETERS);
    const Token *brace = declarator->end, *next = NULL;
    if (token_is(brace, "{")) {
        Text holds = {.arena = host->arena};
        for (int i = scope.declared; i < host->declared.count; i++) {
            const Symbol *parameter = host->declared.items[i];
            if (parameter->kind == SYMBOL_STREAM && parameter->indirection == 0)
                text_format(&holds, " BRT_HOLD(%s);", parameter->name->text);
        }
        if (holds.length > 0)
            insert_after(host, brace, text_string(&holds));
        next = walk_function_body(host, brace);
    }
    leave_scope(host, scope);
    return next;
}

static void read_declarators(Host *host, Declaration *declaration)
{
    const Token *token = declaration->specifiers.end;
    bool has_stream = false;
    for (;; token++) {
        Declarator declarator = read_declarator(host, token);
        LIST_ADD(host->arena, declaration->declarators, declarator);
        has_stream |= declarator.shape != NULL;
        token = declarator.end;
        if (!token_is(token, ",") || declaration->context == IN_PARAMETERS)
            break;
    }
    if (has_stream && *declaration->specifiers.spelling)
        rewrite_stream_declaration(host, declaration);
}

static void walk_initializer(Host *host, const Declarator *declarator)
{
    const Token *first = declarator->initializer + 1;
    if (!declarator->shape) {
        walk_full_expressions(host, first, declarator->end, ",");
    } else if (declarator->shape + 1 < declarator->shape_end && token_is(first + 1, "(")) {
        walk_full_expressions(host, first + 2, first[1].partner, ",");
    } else {
        int outer_views = host->loose_views; /* BRT_ALIAS releases its own */
        walk_expression(host, first, declarator->end);
        host->loose_views = outer_views;
    }
}

const Token *walk_declaration(Host *host, const Token *first, Context context)
{
    Declaration declaration = {.context = context,
                               .specifiers = read_specifiers(host, first, context)};
    read_declarators(host, &declaration);
    FOR_EACH (declarator, declaration.declarators) {
        if (declarator->shape && context != IN_PARAMETERS)
            walk_full_expressions(host, declarator->shape + 1, declarator->shape_end, ",");
        if (declarator->name)
            declare(host, &declaration, declarator);
        if (declarator->initializer)
            walk_initializer(host, declarator);
        if (declarator->parameters && !token_is(declarator->end, "{"))
            note_prototype(host, declarator);
        const Token *after_body = declarator->parameters ? walk_function(host, declarator) : NULL;
        if (after_body)
            return after_body;
    }
    const Token *end = LIST_LAST(declaration.declarators).end;
    if (host->sequence->macro_name)
        note_macro_declaration(host, &declaration, end);
    return end + token_is_one_of(end, "; ,");
}
