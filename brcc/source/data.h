/* Tokens take most of brcc's memory, and a table of data has nothing in it to edit. So a text is
 * surveyed before its tokens are stored, and each long run of an initialiser's items becomes one
 * TOKEN_DATA. It is unpacked only if a kernel needs the values. */
#ifndef BRCC_SOURCE_DATA_H
#define BRCC_SOURCE_DATA_H

#include "base/map.h"
#include "source/scanner.h"

enum { MAX_TOKENS = 4000000, MAX_DATA_DEPTH = 32 };

/* The run that may be growing within one pair of brackets. */
typedef struct DataLevel {
    bool holds_arguments; /* which are counted, and so never packed */
    DataRun run;
    size_t first; /* the serial number of its first token; 0 if none has begun */
    int stored_before;
} DataLevel;

typedef struct Surveyor {
    Arena *arena;
    Survey survey;

    size_t serial;    /* of the latest token, from 1 */
    size_t last_kept; /* of the latest that no run may hold */
    size_t statement; /* of the latest `;`, or end of a directive */
    Map names;        /* to the size_t serial number of each one's latest use */
    DataLevel levels[MAX_DATA_DEPTH];
    int depth;

    /* Of the token before. */
    TokenKind kind;
    char mark;
    bool in_directive;
    size_t end;
} Surveyor;

Surveyor start_survey(Arena *arena);
/* Takes each token of the text in turn. False once there are more than MAX_TOKENS to store. */
bool survey_token(Surveyor *surveyor, const Token *token);
Survey survey_text(Arena *arena, const char *text, size_t length);

/* The tokens of a TOKEN_DATA, closed by TOKEN_END. They have their lines, but are not `written`. */
const Token *unpack_data(Arena *arena, const Token *data);

#endif
