/* Kernels are compiled with the macros, constants and types that brcc saw, and host code with those
 * that the C compiler sees. The assertions made here stop the build when the two differ. */
#include <brook/private/kernel.h>
#include <stdlib.h>

#include "host/guard.h"

static bool starts_condition(const Token *token)
{
    return starts_directive(token, "if ifdef ifndef elif elifdef elifndef");
}

static const Token **find_conditions(Arena *arena, const SourceFile *file)
{
    const Token **conditions = NEW_ARRAY(arena, const Token *, file->tokens.count);
    LIST(const Token *) enclosing = {0};
    const Token *latest = NULL;
    FOR_EACH (token, file->tokens) {
        conditions[token - file->tokens.items] = latest;
        if (starts_directive(token, "if ifdef ifndef"))
            LIST_ADD(arena, enclosing, latest);
        if (starts_condition(token))
            latest = token;
        else if (starts_directive(token, "endif") && enclosing.count > 0)
            latest = enclosing.items[--enclosing.count];
    }
    return conditions;
}

static int compare_ends(const void *first, const void *second)
{
    const TokenRange *a = first, *b = second;
    return (a->last > b->last) - (a->last < b->last);
}

static int compare_places(const void *first, const void *second)
{
    const Token *a = (*(const Variable *const *)first)->name,
                *b = (*(const Variable *const *)second)->name;
    return (a > b) - (a < b);
}

static void find_restored_macros(Guards *guards, const SourceFile *file)
{
    Arena *arena = guards->host->arena;
    FOR_EACH (hash, file->tokens) {
        if (!starts_directive(hash, "pragma") || !token_is(hash + 2, "pop_macro") ||
            !token_is(hash + 3, "(") || hash[4].kind != TOKEN_STRING)
            continue;
        const char *quoted = hash[4].text;
        map_put(&guards->restored, arena_strndup(arena, quoted + 1, strlen(quoted) - 2), guards);
    }
}

static void list_own_macros(Guards *guards)
{
    const Map *macros = &guards->host->unit->macros;
    size_t position = 0;
    for (const char *name; (name = map_next_key(macros, &position));)
        if (!((const Macro *)map_get(macros, name))->is_system)
            LIST_ADD(guards->host->arena, guards->own_macros, name);
}

Guards *guards_new(Host *host)
{
    Guards *guards = NEW(host->arena, Guards);
    *guards = (Guards){
        .host = host,
        .names = {.arena = host->arena},
        .restored = {.arena = host->arena},
        .conditions = NEW_ARRAY(host->arena, const Token **, host->unit->files.count),
    };
    FOR_EACH (file, host->unit->files) {
        guards->conditions[(*file)->index] = find_conditions(host->arena, *file);
        find_restored_macros(guards, *file);
    }
    list_own_macros(guards);

    size_t count = (size_t)host->program->declarations.count;
    guards->unguarded =
        arena_copy(host->arena, host->program->declarations.items, count * sizeof(TokenRange));
    guards->unguarded_end = guards->unguarded + count;
    qsort(guards->unguarded, count, sizeof(TokenRange), compare_ends);

    count = (size_t)host->program->used_names.count;
    guards->unguarded_names =
        arena_copy(host->arena, host->program->used_names.items, count * sizeof(Variable *));
    guards->unguarded_names_end = guards->unguarded_names + count;
    qsort(guards->unguarded_names, count, sizeof(Variable *), compare_places);
    return guards;
}

void add_guard(Guards *guards, const char *format, ...)
{
    add_line_directive(guards->text, guards->at->line, guards->at->path);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(guards->text, format, arguments);
    va_end(arguments);
}

/* A name that a condition tests must also stay defined, or undefined. The names of the compiler,
 * Brook and the C library are exempt, and so are those that the program defines itself. */
static void guard_tested_name(Guards *guards, const char *name)
{
    Guarded *guarded = guard_macro(guards, name);
    const Macro *macro = guarded->macro;
    bool is_reserved = name[0] == '_' || strncmp(name, "BRT_", 4) == 0;
    if (guarded->was_tested || is_reserved || (macro && (macro->is_system || macro->directive)))
        return;
    guarded->was_tested = true;
    text_format(guards->text, "#%s %s\n", macro ? "ifndef" : "ifdef", name);
    add_guard(guards, "BRT_UNCHANGED(\"macro %s\", 0);\n#endif\n", name);
}

/* Such as __AVX2__, whether or not it is defined. The preprocessor does not list those that it
 * computes. */
static bool is_compilers_name(const Guards *guards, const Token *name)
{
    const Macro *macro = macro_at(guards->host->unit, name->text, guards->at);
    return name->text[0] == '_' && (!macro || macro->is_given) && !strstr(name->text, "_has_") &&
           !strstr(name->text, "_is_") &&
           !token_is_one_of(name,
                            "_Pragma __BASE_FILE__ __COUNTER__ __DATE__ __FILE__ "
                            "__FILE_NAME__ __INCLUDE_LEVEL__ __LINE__ __TIME__ __TIMESTAMP__");
}

/* Adds a token of a condition as it was under brcc's compiler, and returns the last that it took.
 */
static const Token *add_as_it_was(const Guards *guards, Text *text, const Token *token)
{
    bool has_parentheses = token_is(token, "defined") && token_is(token + 1, "(");
    const Token *name = token + token_is(token, "defined") + has_parentheses;
    if (name->kind != TOKEN_NAME || !is_compilers_name(guards, name)) {
        text_format(text, " %s", token->text);
        return token;
    }
    const Macro *macro = macro_at(guards->host->unit, name->text, guards->at);
    if (macro && name == token)
        text_add_bytes(text, macro->definition, macro->definition_length);
    else
        text_add(text, macro ? " 1" : " 0");
    return name + has_parentheses;
}

/* Flags change the compiler's own macros all the time, so only the outcome of a test must stay. */
static void guard_outcome(Guards *guards, const Token *hash)
{
    Text is = {.arena = guards->host->arena}, was = is;
    const Token *first = hash + 2, *last = last_token_of_line(hash), *cause = NULL;
    for (const Token *token = first; token <= last; token++) {
        if (token->kind == TOKEN_NAME && token_is(token + 1, "(") && !token_is(token, "defined"))
            return;
        cause = !cause && is_compilers_name(guards, token) ? token : cause;
    }
    if (!cause)
        return;
    if (starts_directive(hash, "if elif")) {
        add_spelling(&is, first, last + 1);
        for (const Token *token = first; token <= last; token++)
            token = add_as_it_was(guards, &was, token);
    } else {
        text_format(&is, "defined %s", cause->text);
        text_add(&was, macro_at(guards->host->unit, cause->text, guards->at) ? "1" : "0");
    }
    text_format(guards->text, "#if !(%s) != !(%s)\n", text_string(&is), text_string(&was));
    add_guard(guards, "BRT_UNCHANGED(\"the #if on %s\", 0);\n#endif\n", cause->text);
}

static void guard_condition(Guards *guards, const Token *hash)
{
    bool was_in_condition = guards->is_in_condition;
    guards->is_in_condition = true;
    for (const Token *token = hash + 2; !token->starts_line; token++)
        if (token->kind == TOKEN_NAME && !token_is(token, "defined"))
            guard_tested_name(guards, token->text);
    guards->is_in_condition = was_in_condition;
    guard_outcome(guards, hash);
}

void guard_conditions(Guards *guards, const Token *raw)
{
    for (const SourceFile *file = raw->file;; file = file->parent) {
        for (const Token **link;
             *(link = &guards->conditions[file->index][raw - file->tokens.items]);) {
            raw = *link;
            *link = NULL; /* once is enough */
            guard_condition(guards, raw);
        }
        if (!file->parent || !file->parent->text)
            return;
        raw = first_token_from_line(file->parent, file->included_at);
    }
}

static void guard_range(Guards *guards, TokenRange tokens)
{
    const Token *first = tokens.first->written.first, *last = tokens.last->written.last;
    if (!first || !last || first->file != last->file ||
        (first == guards->latest.first && last == guards->latest.last))
        return;
    guards->latest = (TokenRange){first, last};
    guard_conditions(guards, first);
    for (const Token *token = first; token <= last; token++) {
        if (starts_condition(token))
            guard_condition(guards, token);
        else if ((token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER) && token->is_live)
            guard_macro(guards, token->text);
    }
}

void add_kernel_guards(Guards *guards, const Function *function, Text *text)
{
    guards->at = function->tokens.last;
    guards->text = text;
    guard_range(guards, function->tokens);
    while (guards->unguarded < guards->unguarded_end && guards->unguarded->last < guards->at)
        guard_range(guards, *guards->unguarded++);
    guard_pasted_macros(guards);
    while (guards->unguarded_names < guards->unguarded_names_end &&
           (*guards->unguarded_names)->name < guards->at)
        guard_declared_name(guards, *guards->unguarded_names++);
}

void add_layout_guards(const Host *host, Text *text)
{
    FOR_EACH (item, host->program->structs) {
        const Type *type = *item;
        if (strchr(type->name, '{'))
            continue; /* it has no name, so only what holds it can be measured */
        text_format(text, "BRT_UNCHANGED(\"the size of %s\", sizeof(%s) == %d);\n", type->name,
                    type->name, type->size);
        FOR_EACH (field, type->fields) {
            if (!field->name || find_macro(host, field->name))
                continue;
            const char *value = arena_format(host->arena, "((%s *)0)->%s", type->name, field->name);
            text_format(text, "BRT_SAME_FIELD(%s, %s, %d, %d, %s);\n", type->name, field->name,
                        field->offset, field->type->size,
                        lanes_condition(host->arena, value, field->type));
        }
    }
}

void add_version_guard(Text *output)
{
    text_format(output, "BRT_UNCHANGED(\"the Brook runtime\", BRT_ABI_VERSION == %d);\n",
                BRT_ABI_VERSION);
}
