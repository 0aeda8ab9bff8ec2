#include "syntax/parse.h"

#include "syntax/parser.h"
#include "syntax/reader.h"

static Reader start_reading(Arena *arena, Diagnostics *diagnostics, const Outline *outline,
                            TokenRange tokens, int start_symbol)
{
    return (Reader){
        .arena = arena,
        .diagnostics = diagnostics,
        .outline = outline,
        .tokens = tokens,
        .next = tokens.first,
        .current = tokens.first,
        .start_symbol = start_symbol,
        .visible_names = {.arena = arena},
        .in_signature = start_symbol == T_START_KERNEL,
    };
}

/* Stands in for a kernel whose signature does not parse, so that its callers draw no errors. */
static FunctionNode *faulty_kernel(Arena *arena, TokenRange tokens)
{
    FunctionNode *function = NEW(arena, FunctionNode);
    function->name = tokens.first;
    while (function->name < tokens.last && !token_is(function->name + 1, "("))
        function->name++;
    return function;
}

const FunctionNode *parse_kernel(Arena *arena, Diagnostics *diagnostics, const Outline *outline,
                                 TokenRange tokens)
{
    Reader reader = start_reading(arena, diagnostics, outline, tokens, T_START_KERNEL);
    bool failed = brook_parse(&reader) != 0 || reader.has_errors;
    FunctionNode *function = reader.function ? reader.function : faulty_kernel(arena, tokens);
    function->tokens = tokens;
    if (failed) {
        StmtNode *empty = NEW(arena, StmtNode);
        *empty = (StmtNode){.kind = STMT_BLOCK, .token = function->name};
        function->body = empty;
    }
    return function;
}

const StmtNode *parse_declaration(Arena *arena, Diagnostics *diagnostics, const Outline *outline,
                                  TokenRange tokens)
{
    Reader reader = start_reading(arena, diagnostics, outline, tokens, T_START_DECLARATION);
    bool failed = brook_parse(&reader) != 0 || reader.has_errors;
    return failed ? NULL : reader.declaration;
}
