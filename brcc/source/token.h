/* C's preprocessing tokens. Keywords are names: what a word means depends on where it stands. */
#ifndef BRCC_SOURCE_TOKEN_H
#define BRCC_SOURCE_TOKEN_H

#include <stdbool.h>
#include <string.h>

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_PUNCTUATOR,
    TOKEN_OTHER, /* a stray byte or an unclosed quote */
} TokenKind;

typedef struct Token {
    TokenKind kind;
    const char *text; /* terminated; empty for TOKEN_END */
    const char *path; /* of the file that the user wrote it in */
    int line;
    bool in_system_header;
} Token;

/* Consecutive tokens of one array, both ends included. */
typedef struct TokenRange {
    const Token *first, *last;
} TokenRange;

static inline bool token_is(const Token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

#endif
