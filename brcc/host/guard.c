/* Kernels are compiled with the macros and structs that brcc saw, and host code with those that the
 * C compiler sees. The assertions made here stop the build when the two differ. */
#include <brook/private/kernel.h>
#include <stdlib.h>

#include "host/rewriter.h"

enum { MAX_MACRO_DEPTH = 200 };

/* What has been asserted of one name. */
typedef struct Guarded {
    const Macro *macro;
    bool is_integer, was_tested;
} Guarded;

struct Guards {
    Host *host;
    Map names; /* to Guarded */
    /* By file and raw token: the #if or #elif whose outcome lets the token be reached. That of such
     * a directive is the one tested before it. */
    const Token ***conditions;
    /* The declarations that kernels use and that have no guards yet, in source order. */
    TokenRange *unguarded, *unguarded_end;
    TokenRange latest; /* the raw text last guarded; one macro use may make many kernels */

    /* For the kernel at hand. */
    const Token *at;
    Text *text;
    int depth;
};

static void guard_conditions(Guards *guards, const Token *raw);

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

Guards *guards_new(Host *host)
{
    Guards *guards = NEW(host->arena, Guards);
    *guards = (Guards){
        .host = host,
        .names = {.arena = host->arena},
        .conditions = NEW_ARRAY(host->arena, const Token **, host->unit->files.count),
    };
    FOR_EACH (file, host->unit->files)
        guards->conditions[(*file)->index] = find_conditions(host->arena, *file);
    size_t count = (size_t)host->program->declarations.count;
    guards->unguarded =
        arena_copy(host->arena, host->program->declarations.items, count * sizeof(TokenRange));
    guards->unguarded_end = guards->unguarded + count;
    qsort(guards->unguarded, count, sizeof(TokenRange), compare_ends);
    return guards;
}

static bool is_integer_literal(const Token *token)
{
    return token->kind == TOKEN_CHARACTER ||
           (token->kind == TOKEN_NUMBER && !number_is_floating(token));
}

static bool is_integer_expression(const Guards *guards, TokenRange body)
{
    bool wants_operand = true;
    int depth = 0;
    for (const Token *token = body.first; token <= body.last && depth >= 0; token++) {
        const Guarded *name = map_get(&guards->names, token->text);
        depth += token_is_one_of(token, "( ?") - token_is_one_of(token, ") :");
        if (wants_operand && (is_integer_literal(token) || (name && name->is_integer)))
            wants_operand = false;
        else if (!wants_operand &&
                 token_is_one_of(token, "+ - * / % << >> & | ^ && || < > <= >= == != ? :"))
            wants_operand = true;
        else if (!token_is_one_of(token, wants_operand ? "( + - ~ !" : ")"))
            return false;
    }
    return !wants_operand && depth == 0;
}

static void assert_value(Guards *guards, const char *name, const Macro *macro)
{
    /* A -D that only kernels need does not have to be repeated. */
    text_format(guards->text, "#ifdef %s\n", name);
    add_line_directive(guards->text, guards->at->line, guards->at->path);
    text_format(guards->text, "BRT_UNCHANGED(\"macro %s\", (%s) == (", name, name);
    add_spelling(guards->text, macro->body.first, macro->body.last + 1);
    text_add(guards->text, "));\n#endif\n");
}

/* Guards the macro of this name, if there is one, and all that its meaning depends on. */
static Guarded *guard_name(Guards *guards, const char *name)
{
    const Macro *macro = macro_at(guards->host->unit, name, guards->at);
    Guarded *guarded = map_get(&guards->names, name);
    if (guarded && guarded->macro == macro)
        return guarded;
    guarded = NEW(guards->host->arena, Guarded);
    guarded->macro = macro;
    map_put(&guards->names, name, guarded);
    if (!macro || macro->is_system || guards->depth == MAX_MACRO_DEPTH)
        return guarded;

    guards->depth++;
    for (const Token *token = macro->body.first; token <= macro->body.last; token++)
        if (token->kind == TOKEN_NAME)
            guard_name(guards, token->text);
    guarded->is_integer = !macro->has_parameters && is_integer_expression(guards, macro->body);
    if (guarded->is_integer)
        assert_value(guards, name, macro);
    if (macro->directive)
        guard_conditions(guards, macro->directive);
    guards->depth--;
    return guarded;
}

/* A name that a condition tests must also stay defined, or undefined. The names of the compiler,
 * Brook and the C library are exempt, and so are those that the program defines itself. */
static void guard_tested_name(Guards *guards, const char *name)
{
    Guarded *guarded = guard_name(guards, name);
    const Macro *macro = guarded->macro;
    bool is_reserved = name[0] == '_' || strncmp(name, "BRT_", 4) == 0;
    if (guarded->was_tested || is_reserved || (macro && (macro->is_system || macro->directive)))
        return;
    guarded->was_tested = true;
    text_format(guards->text, "#%s %s\n", macro ? "ifndef" : "ifdef", name);
    add_line_directive(guards->text, guards->at->line, guards->at->path);
    text_format(guards->text, "BRT_UNCHANGED(\"macro %s\", 0);\n#endif\n", name);
}

static void guard_condition(Guards *guards, const Token *hash)
{
    for (const Token *token = hash + 2; !token->starts_line; token++)
        if (token->kind == TOKEN_NAME && !token_is(token, "defined"))
            guard_tested_name(guards, token->text);
}

/* Guards the conditions that a raw token stands under, in its file and in those that include it. */
static void guard_conditions(Guards *guards, const Token *raw)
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
        else if (token->kind == TOKEN_NAME && token->is_live)
            guard_name(guards, token->text);
    }
}

void add_macro_guards(Guards *guards, const Function *function, Text *text)
{
    guards->at = function->tokens.last;
    guards->text = text;
    guard_range(guards, function->tokens);
    while (guards->unguarded < guards->unguarded_end && guards->unguarded->last < guards->at)
        guard_range(guards, *guards->unguarded++);
}

void add_layout_guards(const Host *host, Text *text)
{
    FOR_EACH (item, host->program->structs) {
        const Type *type = *item;
        if (strchr(type->name, '{'))
            continue; /* it has no name, so only what holds it can be measured */
        text_format(text, "BRT_UNCHANGED(\"the size of %s\", sizeof(%s) == %d);\n", type->name,
                    type->name, type->size);
        FOR_EACH (field, type->fields)
            if (field->name && !find_macro(host, field->name))
                text_format(text, "BRT_SAME_FIELD(%s, %s, %d, %d);\n", type->name, field->name,
                            field->offset, field->type->size);
    }
}

void add_version_guard(Text *output)
{
    text_format(output, "BRT_UNCHANGED(\"the Brook runtime\", BRT_ABI_VERSION == %d);\n",
                BRT_ABI_VERSION);
}
