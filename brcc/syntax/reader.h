/* Feeds the grammar. The reader decides which words are keywords, types or plain names where they
 * stand, and words the syntax errors. */
#ifndef BRCC_SYNTAX_READER_H
#define BRCC_SYNTAX_READER_H

#include "syntax/parse.h"

typedef struct Reader {
    Arena *arena;
    Diagnostics *diagnostics;
    const Outline *outline;
    TokenRange tokens;

    const Token *next;     /* not yet read */
    const Token *unpacked; /* what is left of a TOKEN_DATA, which comes before `next` */
    size_t unpacked_count;
    const Token *current; /* the grammar's lookahead */
    int start_symbol;     /* tells the grammar what to parse; 0 once it is read */
    int symbol, previous_symbol;
    bool in_signature;
    bool unit_follows_number; /* the latest unit, with only its `as` between */
    int brace_depth;
    /* Local names that hide a type, or that are types; innermost last. */
    LIST(struct LocalName *) local_names;
    Map visible_names; /* those of them that nothing hides */

    bool has_errors;
    FunctionNode *function;
    StmtNode *declaration;
} Reader;

/* Returns the next token's symbol in the grammar. */
int reader_next(Reader *reader, const Token **token);
void reader_declare(Reader *reader, const Token *name, bool is_type);
/* `expected` lists the names of the symbols that could have come instead of the current one. */
void reader_report_unexpected(Reader *reader, const char *const *expected, int count);

#endif
