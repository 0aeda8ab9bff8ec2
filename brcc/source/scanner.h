/* Splits text into preprocessing tokens: a file as it was written, or the preprocessor's output.
 * Any bytes are accepted. Tokens take most of brcc's memory, so a text can be measured, and its
 * directives read, before any is stored. */
#ifndef BRCC_SOURCE_SCANNER_H
#define BRCC_SOURCE_SCANNER_H

#include "base/list.h"
#include "source/token.h"

typedef LIST(Token) TokenList;

enum { MAX_TOKENS = 4000000 };

/* The first three tokens of a directive, as far as it has them, and its last. Their texts are cut
 * short, and last only for the visit. */
typedef struct Directive {
    Token hash, name, operand, last;
    int count;
} Directive;

/* Either function may be NULL. */
typedef struct TokenVisitor {
    void *context;
    void (*directive)(void *context, const Directive *directive);
    void (*other_token)(void *context, const Token *token);
} TokenVisitor;

/* Stops once the count is past MAX_TOKENS. */
int count_tokens(const char *text, size_t length, TokenVisitor visitor);

/* Takes the count. An empty token stands before the list, and a TOKEN_END, which starts a line,
 * closes it. */
TokenList scan_tokens(Arena *arena, const char *text, size_t length, int count);

#endif
