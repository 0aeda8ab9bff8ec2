/* Splits text into preprocessing tokens: a file as it was written, or the preprocessor's output. */
#ifndef BRCC_SOURCE_SCANNER_H
#define BRCC_SOURCE_SCANNER_H

#include "base/list.h"
#include "source/token.h"

typedef LIST(Token) TokenList;

enum { MAX_TOKENS = 4000000 };

/* Any bytes are accepted. The list is closed by a TOKEN_END, which starts a line. It is empty if
 * the text holds more than MAX_TOKENS. */
TokenList scan_tokens(Arena *arena, const char *text, size_t length);

#endif
