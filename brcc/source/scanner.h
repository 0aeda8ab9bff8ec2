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

typedef void DirectiveVisitor(void *context, const Directive *directive);

/* Stops once the count is past MAX_TOKENS. The visitor may be NULL. */
int count_tokens(const char *text, size_t length, DirectiveVisitor *visit, void *context);

/* Takes the count. The list is closed by a TOKEN_END, which starts a line. */
TokenList scan_tokens(Arena *arena, const char *text, size_t length, int count);

#endif
