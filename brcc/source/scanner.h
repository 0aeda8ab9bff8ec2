/* Splits text into preprocessing tokens: a file as it was written, or the preprocessor's output.
 * Any bytes are accepted. A text can be visited without storing its tokens. */
#ifndef BRCC_SOURCE_SCANNER_H
#define BRCC_SOURCE_SCANNER_H

#include "base/list.h"
#include "source/token.h"

typedef LIST(Token) TokenList;

/* The first three tokens of a directive, as far as it has them, and its last. Their texts are cut
 * short, and last only for the visit. */
typedef struct Directive {
    Token hash, name, operand, last;
    int count;
} Directive;

/* Either function may be NULL. `token` sees those of directives too, and says whether to go on. */
typedef struct TokenVisitor {
    void *context;
    void (*directive)(void *context, const Directive *directive);
    bool (*token)(void *context, const Token *token);
} TokenVisitor;

void visit_tokens(const char *text, size_t length, TokenVisitor visitor);

/* What data.h finds in a text. */
typedef struct Survey {
    int count; /* of the tokens to store */
    LIST(DataRun) runs;
} Survey;

/* An empty token stands before the list, and a TOKEN_END, which starts a line, closes it. The text
 * must outlast them. */
TokenList scan_tokens(Arena *arena, const char *text, size_t length, Survey survey);

#endif
