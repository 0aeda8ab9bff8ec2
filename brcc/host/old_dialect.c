/* The old compilers made C++, under a header that brought in much of the C library. What programs
 * got away with there, and C rejects, is mended with a warning. */
#include "host/rewriter.h"

static const char *const old_functions[] = {"streamGatherOp",  "streamPrint", "streamRead",
                                            "streamScatterOp", "streamSize",  "streamSwap",
                                            "streamWrite"};

/* The old compilers left these names to the program. */
static const char *const newer_functions[] = {
    "streamCopy", "streamCount",    "streamCreate", "streamDomain", "streamExtent",
    "streamFill", "streamIterator", "streamPushed", "streamScan",   "streamScanExclusive",
    "streamSort", "streamSortBy",   "streamWrap"};

static bool is_listed(const Token *name, const char *const *list, size_t count)
{
    while (count-- > 0)
        if (token_is(name, list[count]))
            return true;
    return false;
}

bool is_stream_function(const Token *name)
{
    return is_listed(name, old_functions, COUNT_OF(old_functions)) ||
           is_listed(name, newer_functions, COUNT_OF(newer_functions));
}

void consider_stream_functions(Guess *guess)
{
    for (size_t i = 0; i < COUNT_OF(old_functions); i++)
        guess_consider(guess, old_functions[i]);
    for (size_t i = 0; i < COUNT_OF(newer_functions); i++)
        guess_consider(guess, newer_functions[i]);
}

StringList taken_type_names(const Host *host)
{
    StringList names = {0};
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        for (int width = 1; width <= MAX_WIDTH && scalar != SCALAR_LITERAL; width++) {
            const char *name = vector_type(scalar, width)->name;
            bool is_taken =
                map_get(&host->outline.names, name) || map_get(&host->outline.tags, name);
            if (is_taken && !outline_builtin_type(&host->outline, name) &&
                strcmp(name, "bool") != 0)
                LIST_ADD(host->arena, names, name);
        }
    }
    return names;
}

void include_runtime(const Host *host, Text *text)
{
    StringList types = taken_type_names(host);
    FOR_EACH (name, types)
        text_format(text, "#define %s brt_hidden_%s\n", *name, *name);
    text_add(text, "#include <brook/private/host.h>\n");
    FOR_EACH (name, types)
        text_format(text, "#undef %s\n", *name);
    for (size_t i = 0; i < COUNT_OF(newer_functions); i++) {
        const char *name = newer_functions[i];
        if (map_get(&host->outline.names, name) || find_macro(host, name) ||
            map_get(&host->kernels, name))
            text_format(text, "#undef %s\n", name);
    }
}

/* A macro before the name may have supplied a type, so this asks the preprocessor's output. */
static bool follows_no_type(const Host *host, const Token *name)
{
    int place = edit_of(host, name)->preprocessed;
    if (place <= 1)
        return place == 1;
    const Token *before = &host->unit->tokens.items[place - 2];
    return token_is_one_of(before, "; static extern register auto const volatile") ||
           (token_is(before, "}") && !before->is_expanded);
}

bool mend_implicit_int(Host *host, const Token *name)
{
    bool is_function = token_is(name + 1, "(") && !token_is(name + 2, "*");
    if (!name->is_live || name->kind != TOKEN_NAME || name->text[0] == '_' ||
        !(is_function || token_is_one_of(name + 1, "= , ; [")) || is_specifier_word(name) ||
        names_type(host, name) || find_macro(host, name->text) || token_is(name, "static_assert"))
        return false;
    /* It may be a macro of a header that is missing, or of Brook's own. */
    if (is_function && !token_is(name, "main") &&
        (host->unit->lacks_headers || strncmp(name->text, "BRT_", 4) == 0))
        return false;
    if (!follows_no_type(host, name))
        return false;
    HOST_WARNING(host, name, "'%s' is declared without a type; it is taken as int", name->text);
    replace(host, name, arena_format(host->arena, "int %s", name->text));
    return true;
}

void mend_cast(Host *host, const Token *keyword)
{
    const Token *close = token_is(keyword + 1, "<") ? skip_to(keyword + 2, "> ;") : keyword;
    if (!token_is(close, ">") || !token_is(close + 1, "(") || close[1].partner->kind == TOKEN_END ||
        find_symbol(host, keyword) || !is_compiled(host, keyword))
        return;
    report_warning(host->diagnostics, keyword, "'%s' is C++; it is taken as a cast", keyword->text);
    replace(host, keyword, "(");
    replace(host, keyword + 1, "(");
    replace(host, close, ")");
    replace(host, close[1].partner, "))");
}

/* Brook Auto's `fixed` had a constructor from its byte. */
void mend_fixed_cast(Host *host, const Token *type)
{
    const Token *inner = type + 2;
    if (!token_is(type - 1, "(") || !token_is(type + 1, ")") || !token_is(inner, "(") ||
        !token_is_one_of(inner + 1, "unsigned char uchar") || !is_compiled(host, type) ||
        !is_parenthesised((TokenRange){type, type}) || find_symbol(host, type) ||
        !outline_builtin_type(&host->outline, type->text))
        return;
    const Token *end = skip(inner);
    while (token_is_one_of(end, "+ - ~ ! * ++ --") ||
           (token_is(end, "(") && starts_declaration(host, end + 1)))
        end = skip(end);
    if (is_closer(end))
        return;
    end = skip(end);
    while (token_is_one_of(end, "( [ . -> ++ --") || (is_member(end) && !is_closer(end)))
        end = skip(end);
    report_warning(host->diagnostics, type,
                   "a cast to '%s' is Brook Auto's; it sets the member 'x'", type->text);
    insert_after(host, type + 1, "{");
    insert_after(host, end - 1, "}");
}

/* The name in the definition of a function that is `inline` and nothing more, or NULL. */
static const Token *plain_inline_name(TokenRange definition)
{
    const Token *token = definition.first;
    if (!token_is(token, "inline") || token->file->parent || !token_is(definition.last, "}"))
        return NULL;
    for (; token < definition.last && !token_is(token + 1, "("); token++)
        if (token_is_one_of(token, "static extern"))
            return NULL;
    return token->kind == TOKEN_NAME && token->text[0] != '_' && !is_specifier_word(token) ? token
                                                                                           : NULL;
}

/* Whether the definition follows a prototype, which then says how the function links. */
static bool is_named_earlier(const Host *host, const Token *name)
{
    const Token *token = host->unit->tokens.items;
    while (!token_is(token, name->text))
        token++;
    return token < name;
}

/* In C a call that is not inlined would go to the linker. A weak copy harms no valid program. */
void emit_inline_functions(const Host *host, Text *output)
{
    size_t position = 0;
    for (const char *key; (key = map_next_key(&host->outline.names, &position));) {
        const HostName *declared = map_get(&host->outline.names, key);
        const Token *name =
            declared->kind == HOST_FUNCTION ? plain_inline_name(declared->declaration) : NULL;
        if (name && token_is(name, key) && !find_macro(host, key) &&
            !map_get(&host->kernels, key) && !is_named_earlier(host, name))
            text_format(output, "extern __typeof__(%s) %s;\n#pragma weak %s\n", key, key, key);
    }
}

static void defuse(Host *host, const Token *name, const char *owner)
{
    HOST_WARNING(host, name, "this declaration of '%s' clashes with %s, and is ignored", name->text,
                 owner);
    const char *mended = edit_of(host, name)->replacement;
    replace(host, name,
            arena_format(host->arena, "%sbrt_ignored_%s", mended ? "int " : "", name->text));
}

void note_prototype(Host *host, const Declarator *function)
{
    if (!function->name)
        return;
    if (is_listed(function->name, old_functions, COUNT_OF(old_functions)))
        defuse(host, function->name, "Brook's own");
    else if (function->name->is_live && count_items(function->parameters) == 0)
        LIST_ADD(host->arena, host->old_prototypes, function->name);
}

/* Whether `T name()` fits the library's prototype: it has the same T, and no `...`. */
static bool fits_library(const Host *host, const Token *name)
{
    const HostName *library = map_get(&host->library_outline.names, name->text);
    if (!library)
        return true;
    const Token *theirs = NULL;
    for (const Token *token = library->declaration.first; token < library->declaration.last;
         token++) {
        if (token_is(token, "..."))
            return false;
        theirs = !theirs && token_is(token, name->text) ? token : theirs;
    }
    if (!theirs || edit_of(host, name)->replacement)
        return !theirs || token_is(theirs - 1, "int");
    while (token_is(--theirs, (--name)->text) && token_is(name, "*"))
        continue;
    return token_is(theirs, name->text);
}

/* The standard header that a token of the unit needs and lacks, or NULL. */
static const char *missing_header(const Host *host, const Token *name)
{
    const char *text = name->text;
    if (name->kind != TOKEN_NAME || is_member(name) || token_is(name + 1, ":") ||
        token_is_one_of(name - 1, "struct union enum goto") ||
        map_get(&host->outline.names, text) || map_get(&host->callables, text) ||
        find_macro(host, text))
        return NULL;
    if (map_get(&host->kernels, text) &&
        (name->is_expanded || !name->written.first || edit_of(host, name)->replacement))
        return NULL;
    const char *header = standard_header_of(host, text);
    if (!header)
        return NULL;
    const HostName *declared = map_get(&host->library_outline.names, text);
    const Macro *macro = map_get(&host->library->macros, text);
    bool is_function = declared ? declared->kind == HOST_FUNCTION : macro->has_parameters;
    if (is_function)
        return token_is(name + 1, "(") ? header : NULL;
    return map_get(&host->variables, text) || map_get(&host->members, text) ? NULL : header;
}

/* Where added headers go: after the main file's opening includes and feature macros, but before its
 * other macros and before the line that needs them. */
static const Token *place_for_headers(const Host *host, const Token *need)
{
    const SourceFile *main_file = host->unit->files.items[0];
    int line = need->line;
    for (const SourceFile *file = need->file; file != main_file; file = file->parent)
        line = file->included_at;
    const Token *place = main_file->tokens.items;
    int depth = 0;
    bool must_precede = false;
    for (const Token *hash = place;
         hash->in_directive && hash->kind != TOKEN_END && hash->line < line;) {
        depth += starts_directive(hash, "if ifdef ifndef") - starts_directive(hash, "endif");
        must_precede |= starts_directive(hash, "include") ||
                        (starts_directive(hash, "define") &&
                         (hash[2].text[0] == '_' || token_is(hash + 2, "NDEBUG")));
        hash = last_token_of_line(hash) + 1;
        if (must_precede && depth == 0) {
            place = hash;
            must_precede = false;
        }
    }
    return place;
}

/* The text goes on lines of its own, with the added headers. */
static void add_lines(Host *host, const Token *need, const char *lines)
{
    const Token *place = place_for_headers(host, need);
    Text text = {.arena = host->arena};
    text_format(&text, "\n%s", lines);
    add_line_directive(&text, place->line, place->path);
    Edit *edit = change(host, place);
    text_add(&text, edit->before ? edit->before : "");
    edit->before = text_string(&text);
}

/* Kernels did not see the header, so it must not change what `#ifndef M_PI` decides. */
static void add_header(Host *host, Map *added, const Token *need, const char *header)
{
    if (map_get(added, header))
        return;
    map_put(added, header, added);
    Text before = {.arena = host->arena}, after = before;
    size_t position = 0;
    for (const char *name; (name = map_next_key(&host->unit->macros, &position));) {
        const Macro *own = find_macro(host, name);
        if (own && own->directive && standard_header_of(host, name) &&
            map_get(&host->library->macros, name)) {
            text_format(&before, "#pragma push_macro(\"%s\")\n", name);
            text_format(&after, "#pragma pop_macro(\"%s\")\n", name);
        }
    }
    add_lines(host, need,
              arena_format(host->arena, "%s#include <%s>\n%s", text_string(&before), header,
                           text_string(&after)));
}

/* Brook Auto's allocators are the C library's with a prefix. */
static void mend_allocator(Host *host, Map *added, const Token *name)
{
    if (is_member(name) || map_get(added, name->text) ||
        map_get(&host->outline.names, name->text) || map_get(&host->callables, name->text) ||
        map_get(&host->variables, name->text) || map_get(&host->kernels, name->text))
        return;
    map_put(added, name->text, added);
    const char *plain = name->text + strlen("br");
    report_warning(host->diagnostics, name, "'%s' is Brook Auto's; it is taken as '%s'", name->text,
                   plain);
    add_lines(host, name, arena_format(host->arena, "#define %s %s\n", name->text, plain));
    add_header(host, added, name, "stdlib.h");
}

static void add_missing_headers(Host *host, Map *added)
{
    const Token *token = host->unit->tokens.items;
    for (int kernel = 0; (token = skip_kernels(&host->outline, token, &kernel))->kind != TOKEN_END;
         token++) {
        if (token_is(token, "__attribute__") && token_is(token + 1, "(")) {
            token = closing_parenthesis(token + 1);
        } else if (token_is_one_of(token, "brmalloc brcalloc brrealloc brfree")) {
            mend_allocator(host, added, token);
        } else if (!token->in_system_header) {
            const char *header = missing_header(host, token);
            if (!header || map_get(added, header))
                continue;
            report_warning(host->diagnostics, token,
                           "'%s' needs <%s>, which is now included for it", token->text, header);
            add_header(host, added, token, header);
        }
    }
}

void mend_library_use(Host *host)
{
    Map added = {.arena = host->arena};
    if (!host->unit->lacks_headers && error_count(host->diagnostics) == 0)
        add_missing_headers(host, &added);
    FOR_EACH (prototype, host->old_prototypes) {
        const Token *name = *prototype;
        const char *header = standard_header_of(host, name->text);
        if (header && (map_get(&added, header) || system_headers_name(host, name)) &&
            !fits_library(host, name))
            defuse(host, name, arena_format(host->arena, "<%s>", header));
    }
}
