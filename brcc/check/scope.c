/* Names and their scopes. The host's types and constants are parsed when first named. */
#include "check/checker.h"
#include "syntax/parse.h"

typedef struct ScopeEntry {
    const char *key;
    Variable *variable;
    int depth;
    struct ScopeEntry *hidden;
} ScopeEntry;

enum { MAX_IMPORT_DEPTH = 3000, IMPORT_WEIGHT = 10 };

void enter_block(Checker *checker)
{
    checker->scope->depth++;
}

void leave_block(Checker *checker)
{
    Scope *scope = checker->scope;
    while (scope->stack.count && LIST_LAST(scope->stack)->depth == scope->depth) {
        const ScopeEntry *entry = scope->stack.items[--scope->stack.count];
        map_put(&scope->names, entry->key, entry->hidden);
    }
    scope->depth--;
}

static void add_entry(Checker *checker, const char *key, Variable *variable)
{
    Scope *scope = checker->scope;
    ScopeEntry *hidden = map_get(&scope->names, key);
    if (hidden && hidden->depth == scope->depth && scope->function)
        ERROR_AT(checker, variable->name, "'%s' is already declared, on line %d",
                 variable->name->text, hidden->variable->name->line);
    ScopeEntry *entry = NEW(checker->arena, ScopeEntry);
    *entry = (ScopeEntry){key, variable, scope->depth, hidden};
    LIST_ADD(checker->arena, scope->stack, entry);
    map_put(&scope->names, key, entry);
}

static const char *tag_key(Checker *checker, const Token *tag)
{
    return arena_format(checker->arena, "tag %s", tag->text);
}

Variable *new_variable(Checker *checker, VariableKind kind, const Token *name, const Type *type)
{
    Variable *variable = NEW(checker->arena, Variable);
    *variable = (Variable){.kind = kind, .name = name, .type = type};
    return variable;
}

void declare_name(Checker *checker, Variable *variable)
{
    if (variable->kind == VARIABLE_LOCAL)
        variable->index = checker->scope->function->variable_count++;
    add_entry(checker, variable->name->text, variable);
}

void declare_tag(Checker *checker, const Token *tag, const Type *type)
{
    add_entry(checker, tag_key(checker, tag), new_variable(checker, VARIABLE_TYPEDEF, tag, type));
}

static Variable *find_declared(const Checker *checker, const char *key)
{
    const ScopeEntry *entry = map_get(&checker->scope->names, key);
    if (!entry)
        entry = map_get(&checker->file_scope.names, key);
    return entry ? entry->variable : NULL;
}

static void import(Checker *checker, TokenRange tokens)
{
    const char *key = arena_format(checker->arena, "%p", (const void *)tokens.first);
    if (map_get(&checker->imported, key))
        return;
    map_put(&checker->imported, key, checker);

    const StmtNode *declaration =
        parse_declaration(checker->arena, checker->diagnostics, &checker->outline, tokens);
    if (!declaration)
        return;
    Scope *scope = checker->scope;
    checker->scope = &checker->file_scope;
    checker->depth += IMPORT_WEIGHT;
    check_declaration(checker, declaration);
    checker->depth -= IMPORT_WEIGHT;
    checker->scope = scope;
    LIST_ADD(checker->arena, checker->program->declarations, tokens);
}

static Variable *find(Checker *checker, const Token *name, const char *key, const Map *host_names)
{
    Variable *variable = find_declared(checker, key);
    const HostName *host = map_get(host_names, name->text);
    if (variable || !host || host->kind == HOST_VARIABLE || host->kind == HOST_FUNCTION)
        return variable;

    if (host->declaration.first > checker->kernel) {
        ERROR_AT(checker, name, "'%s' must be declared before the kernel that uses it", name->text);
    } else if (checker->depth > MAX_IMPORT_DEPTH) {
        ERROR_AT(checker, name, "declarations are nested too deeply");
    } else {
        import(checker, host->declaration);
        variable = find_declared(checker, key);
        if (!variable && !error_count(checker->diagnostics))
            ERROR_AT(checker, name, "'%s' is used within its own declaration", name->text);
    }
    return variable ? variable : new_variable(checker, VARIABLE_GLOBAL, name, &error_type);
}

Variable *find_name(Checker *checker, const Token *name)
{
    Variable *variable = find(checker, name, name->text, &checker->outline.names);
    const ScopeEntry *shared = map_get(&checker->file_scope.names, name->text);
    if (shared && shared->variable == variable && !map_get(&checker->imported, name->text)) {
        map_put(&checker->imported, name->text, checker);
        LIST_ADD(checker->arena, checker->program->used_names, variable);
    }
    return variable;
}

const Type *find_tag(Checker *checker, const Token *tag)
{
    const Variable *variable = find(checker, tag, tag_key(checker, tag), &checker->outline.tags);
    return variable ? variable->type : NULL;
}

void consider_declared(const Checker *checker, Guess *guess)
{
    for (int i = checker->scope->stack.count; i-- > 0;) {
        const Variable *variable = checker->scope->stack.items[i]->variable;
        if (variable->kind != VARIABLE_TYPEDEF)
            guess_consider(guess, variable->name->text);
    }
}
