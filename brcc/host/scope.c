/* The names that host code declares, so that a name is a stream only where it is one. */
#include <limits.h>

#include "host/rewriter.h"

Scope enter_scope(Host *host)
{
    host->scope_depth++;
    return (Scope){host->declared.count, host->innermost_stream};
}

void leave_scope(Host *host, Scope scope)
{
    while (host->declared.count > scope.declared) {
        Symbol *symbol = host->declared.items[--host->declared.count];
        map_put(&host->symbols, symbol->name->text, symbol->shadowed);
        symbol->last_in_scope = host->streams_declared;
    }
    host->innermost_stream = scope.innermost_stream;
    host->scope_depth--;
}

static Symbol *innermost_live(Symbol *symbol)
{
    return symbol && !symbol->name->is_live ? symbol->live_shadowed : symbol;
}

Symbol *declare_symbol(Host *host, SymbolKind kind, const Token *name)
{
    Symbol *symbol = NEW(host->arena, Symbol);
    *symbol = (Symbol){.kind = kind,
                       .name = name,
                       .is_local = host->scope_depth > 0,
                       .shadowed = map_get(&host->symbols, name->text),
                       .last_in_scope = INT_MAX};
    symbol->live_shadowed = innermost_live(symbol->shadowed);
    map_put(&host->symbols, name->text, symbol);
    LIST_ADD(host->arena, host->declared, symbol);
    return symbol;
}

void forbid_jumps_past(Host *host, Symbol *stream)
{
    if (!stream->is_local || !stream->name->is_live)
        return;
    stream->number = ++host->streams_declared;
    host->innermost_stream = stream;
}

/* Live text does not see what a skipped arm declares. */
Symbol *find_symbol(const Host *host, const Token *name)
{
    Symbol *symbol = map_get(&host->symbols, name->text);
    return name->is_live ? innermost_live(symbol) : symbol;
}

const Macro *find_macro(const Host *host, const char *name)
{
    const Macro *macro = map_get(&host->unit->macros, name);
    while (macro && !macro->is_defined)
        macro = macro->earlier;
    return macro;
}

bool is_compiled(const Host *host, const Token *token)
{
    const Token *macro_name = host->sequence->macro_name;
    const Macro *macro = macro_name ? find_macro(host, macro_name->text) : NULL;
    return macro ? macro->directive == macro_name - 2 : token->is_live;
}

const Token *meaning(const Host *host, const Token *token)
{
    const Macro *macro = find_macro(host, token->text);
    bool is_alias = macro && !macro->has_parameters && macro->body.first == macro->body.last;
    return is_alias ? macro->body.first : token;
}

bool system_headers_name(const Host *host, const Token *name)
{
    return map_get(&host->system_names, name->text) != NULL;
}

bool names_type(const Host *host, const Token *token)
{
    if (token->kind != TOKEN_NAME)
        return false;
    const Symbol *symbol = find_symbol(host, token);
    return symbol ? symbol->kind == SYMBOL_TYPE : outline_has_type(&host->outline, token->text);
}
