/* Source files as people save them, and their raw tokens: those that the user wrote, before any
 * preprocessing. */
#ifndef BRCC_SOURCE_FILE_H
#define BRCC_SOURCE_FILE_H

#include "base/text.h"
#include "source/scanner.h"

/* One inclusion of a file: a header that is entered twice makes two of these. */
typedef struct SourceFile {
    const char *path;
    int index; /* in the order of entry; the main file is 0 */
    struct SourceFile *parent;
    int included_at; /* a line of the parent */
    bool is_system;

    /* Only the user's own files are loaded. */
    const char *text; /* terminated; lines end in '\n'; no byte order mark or Ctrl-Z */
    size_t length;
    bool had_control_z;
    TokenList tokens;
} SourceFile;

/* Appends all that the descriptor yields. On failure errno says why. */
bool read_descriptor(int descriptor, Text *text);
bool read_file(const char *path, Text *text);

/* Reads and scans file->path, or says why it cannot. */
bool source_file_load(Arena *arena, SourceFile *file);
void source_file_scan(Arena *arena, SourceFile *file, const char *bytes);

/* The first raw token on or after a line. */
Token *first_token_from_line(const SourceFile *file, int line);
size_t token_end_offset(const Token *token);
const Token *last_token_of_line(const Token *token);
/* Whether the token is the '#' of a directive with one of the names. */
bool starts_directive(const Token *token, const char *names);

/* The part of a path up to and including its last slash. */
const char *folder_of(Arena *arena, const char *path);
/* Adds a #line directive on a line of its own. */
void add_line_directive(Text *text, int line, const char *path);

#endif
