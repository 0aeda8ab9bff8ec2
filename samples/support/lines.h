/* Reads a text file word by word. Lines may be of any length and end in LF, CRLF, CR or nothing.
 * Comments, blank lines and a byte order mark are skipped. An error names the file and the line,
 * and ends the program. */
#ifndef LINES_H
#define LINES_H

#include "sample.h"

#include <math.h>

typedef struct Lines {
    const char *path;
    const char *comment_marks; /* each starts a comment, anywhere in a line */
    FILE *file;
    long number;
    char *text, *rest;
} Lines;

#define BLANKS " \t\f\v\032" /* with the Ctrl-Z that ends some old files */

LIKE_PRINTF(2) _Noreturn static inline void line_error(const Lines *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%ld: error: ", lines->path, lines->number ? lines->number : 1);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(STATUS_FAILED);
}

static inline Lines open_lines(const char *path, const char *comment_marks)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        quit(STATUS_FAILED, "cannot read %s: %s", path, strerror(errno));
    return (Lines){.path = path, .comment_marks = comment_marks, .file = file};
}

static inline void close_lines(Lines *lines)
{
    fclose(lines->file);
    free(lines->text);
}

static inline bool read_whole_line(Lines *lines)
{
    size_t length = 0;
    int c = getc_unlocked(lines->file);
    bool exists = c != EOF;
    lines->number += exists;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(lines->file)) {
        if (c == 0)
            line_error(lines, "this is not plain text; unpack it, or save it as UTF-8");
        APPEND(lines->text, length, (char)c);
    }
    APPEND(lines->text, length, '\0');
    if (c == '\r' && (c = getc_unlocked(lines->file)) != '\n')
        ungetc(c, lines->file);
    if (ferror(lines->file))
        quit(STATUS_FAILED, "cannot read %s: %s", lines->path, strerror(errno));
    lines->rest = lines->text;
    return exists;
}

static inline bool has_word(const Lines *lines)
{
    return lines->rest[strspn(lines->rest, BLANKS)] != '\0';
}

/* Goes to the next line that has a word. False at the end of the file. */
static inline bool next_line(Lines *lines)
{
    while (read_whole_line(lines)) {
        if (strncmp(lines->rest, "\xEF\xBB\xBF", 3) == 0)
            lines->rest += 3;
        lines->rest[strcspn(lines->rest, lines->comment_marks)] = '\0';
        if (has_word(lines))
            return true;
    }
    return false;
}

/* `what` is for the error if there is none, as in "a row". The word lasts as long as its line. */
static inline char *next_word(Lines *lines, const char *what)
{
    if (!has_word(lines))
        line_error(lines, "expected %s, but the line ends", what);
    char *word = lines->rest + strspn(lines->rest, BLANKS);
    lines->rest = word + strcspn(word, BLANKS);
    if (*lines->rest)
        *lines->rest++ = '\0';
    return word;
}

static inline long next_integer(Lines *lines, const char *what, long least, long most)
{
    char *word = next_word(lines, what), *end;
    errno = 0;
    long value = strtol(word, &end, 10);
    if (*end || errno || value < least || value > most)
        line_error(lines, "expected %s from %ld to %ld, not '%.40s'", what, least, most, word);
    return value;
}

/* A finite number. Fortran's 1.5D3 is one too. */
static inline double next_real(Lines *lines, const char *what)
{
    char *word = next_word(lines, what), *end;
    double value = strtod(word, &end);
    if (end != word && (*end == 'D' || *end == 'd')) {
        char *mark = end, letter = *mark;
        *mark = 'e';
        value = strtod(word, &end);
        *mark = letter;
    }
    if (*end || !isfinite(value))
        line_error(lines, "expected %s, not '%.40s'", what, word);
    return value;
}

static inline void expect_end_of_line(Lines *lines)
{
    if (has_word(lines))
        line_error(lines, "expected the end of the line, not '%.40s'", next_word(lines, ""));
}

#endif
