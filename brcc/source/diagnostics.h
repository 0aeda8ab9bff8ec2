/* Collects what the stages have to say about the user's program. Nothing here prints. */
#ifndef BRCC_SOURCE_DIAGNOSTICS_H
#define BRCC_SOURCE_DIAGNOSTICS_H

#include "base/arena.h"
#include "base/list.h"
#include "source/token.h"

enum { MAX_SHOWN = 50 }; /* of each severity */

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_COUNT } Severity;

typedef struct Diagnostic {
    Severity severity;
    const char *text;
    const char *path; /* NULL if it has no place */
    int line, column; /* from 1; a column counts characters */
    /* Both point into the file's text. NULL if the user did not write the place. */
    const char *source_line, *caret;
} Diagnostic;

typedef LIST(Diagnostic) DiagnosticList;

typedef struct Diagnostics Diagnostics;

Diagnostics *diagnostics_new(Arena *arena, bool warnings_are_errors);
/* Those so far, in source order. */
DiagnosticList list_diagnostics(Diagnostics *diagnostics);

/* A message that repeats an earlier one at the same place is dropped. */
void report_error(Diagnostics *diagnostics, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);
void report_warning(Diagnostics *diagnostics, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);
void report_note(Diagnostics *diagnostics, const Token *at, const char *format, ...) PRINTF_LIKE(3);
/* An error about a file as a whole, which the text names. Returns false. */
bool refuse_file(Diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2);
int error_count(const Diagnostics *diagnostics);
/* Whether there are already more than are shown, so that further ones deserve no costly hints. */
bool has_many_errors(const Diagnostics *diagnostics);
/* After an error that was costly to find, the search for more of its kind is called off. */
void give_up(Diagnostics *diagnostics);
bool has_given_up(const Diagnostics *diagnostics);

/* In Latin-1 text such a byte stands alone, and is a character of its own. */
static inline bool continues_character(const char *line, const char *at)
{
    return at > line && (at[0] & 0xC0) == 0x80 && (at[-1] & 0x80);
}

#endif
