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
    TOKEN_DATA,  /* many items of an initialiser; see data.h */
} TokenKind;

typedef struct DataRun {
    size_t start, end; /* in the text that was scanned */
    size_t count;      /* of its tokens */
    const char *text;  /* from its start, once it is a token */
} DataRun;

typedef struct Token Token;

/* Consecutive tokens of one array, both ends included. */
typedef struct TokenRange {
    const Token *first, *last;
} TokenRange;

struct Token {
    const char *text; /* terminated; empty for TOKEN_END */
    const char *path; /* of the file that the user wrote it in */
    TokenKind kind;
    int line;
    bool in_system_header;
    unsigned char packing;    /* the value of the `#pragma pack` in force, or 0 */
    bool is_under_ndebug;     /* NDEBUG is defined where it stands */
    bool forbids_contraction; /* `#pragma STDC FP_CONTRACT OFF` holds there */

    bool starts_line;  /* a logical line, which splices and comments do not end */
    bool in_directive; /* from its '#' on */
    bool is_live;      /* the preprocessor did not skip it */
    bool is_expanded;  /* a macro made it */
    int length;        /* in the text that was scanned */
    size_t offset;     /* likewise */
    struct SourceFile *file;
    /* The raw token itself, or the whole macro use that it came from. NULL in a system header. */
    TokenRange written;
    /* In the host rewriter's sequences: a bracket's match, or the opener that encloses any other.
     */
    const Token *partner;
    const DataRun *data; /* of a TOKEN_DATA, whose own text is only a label */
};

static inline bool token_is(const Token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

/* Whether the token is one of the words, which single spaces separate. */
static inline bool token_is_one_of(const Token *token, const char *words)
{
    size_t length = strlen(token->text);
    for (const char *at = words; length && (at = strstr(at, token->text)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static inline bool is_kernel_word(const Token *token)
{
    return token_is(token, "kernel") || token_is(token, "reduce");
}

static inline bool token_opens(const Token *token)
{
    return token->kind == TOKEN_PUNCTUATOR && strchr("([{", token->text[0]);
}

static inline bool token_closes(const Token *token)
{
    return token->kind == TOKEN_PUNCTUATOR && strchr(")]}", token->text[0]);
}

/* The match of a '(', or the last token before the end if it has none. */
static inline const Token *closing_parenthesis(const Token *token)
{
    for (int depth = 0; token[1].kind != TOKEN_END; token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0)
            break;
    }
    return token;
}

/* Takes a TOKEN_NUMBER. */
static inline bool number_is_floating(const Token *number)
{
    const char *text = number->text;
    bool is_hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    return strpbrk(text, is_hexadecimal ? ".pP" : ".eE") != NULL;
}

#endif
