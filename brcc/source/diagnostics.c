#include "source/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/map.h"
#include "source/file.h"

enum {
    MAX_PRINTED = 50, /* of each severity */
    MAX_QUOTED = 200, /* bytes on each side of the caret */
};

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_COUNT } Severity;

static const char *const severity_names[] = {"error", "warning", "note"};

static const char *const severity_colours[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};
static const char bold[] = "\033[1m", caret_colour[] = "\033[1;32m", plain[] = "\033[0m";

typedef struct Place {
    const SourceFile *file;
    int line;
    size_t offset;
} Place;

typedef struct Message {
    Severity severity;
    const char *path, *text;
    Place place;
    bool can_quote;
    int serial;
} Message;

struct Diagnostics {
    Arena *arena;
    bool warnings_are_errors, has_given_up;
    int errors;
    LIST(Message) messages;
    Map seen;
};

Diagnostics *diagnostics_new(Arena *arena, bool warnings_are_errors)
{
    Diagnostics *diagnostics = NEW(arena, Diagnostics);
    *diagnostics = (Diagnostics){
        .arena = arena, .warnings_are_errors = warnings_are_errors, .seen = {.arena = arena}};
    return diagnostics;
}

__attribute__((format(printf, 4, 0))) static void report(Diagnostics *diagnostics,
                                                         Severity severity, const Token *at,
                                                         const char *format, va_list arguments)
{
    Arena *arena = diagnostics->arena;
    Text text = {.arena = arena};
    text_vformat(&text, format, arguments);

    const Token *written = at->written.first;
    Place place = written ? (Place){written->file, written->line, written->offset}
                          : (Place){at->file, at->line, 0};
    char *key =
        arena_format(arena, "%s:%d:%zu:%s", at->path, place.line, place.offset, text_string(&text));
    if (map_get(&diagnostics->seen, key))
        return;
    map_put(&diagnostics->seen, key, key);
    diagnostics->errors += severity == SEVERITY_ERROR;
    LIST_ADD(arena, diagnostics->messages,
             (Message){severity, at->path, text_string(&text), place, written != NULL,
                       diagnostics->messages.count});
}

void report_error(Diagnostics *diagnostics, const Token *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SEVERITY_ERROR, at, format, arguments);
    va_end(arguments);
}

void report_warning(Diagnostics *diagnostics, const Token *at, const char *format, ...)
{
    Severity severity = diagnostics->warnings_are_errors ? SEVERITY_ERROR : SEVERITY_WARNING;
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, severity, at, format, arguments);
    va_end(arguments);
}

void report_note(Diagnostics *diagnostics, const Token *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diagnostics, SEVERITY_NOTE, at, format, arguments);
    va_end(arguments);
}

int error_count(const Diagnostics *diagnostics)
{
    return diagnostics->errors;
}

bool has_many_errors(const Diagnostics *diagnostics)
{
    return diagnostics->errors >= MAX_PRINTED;
}

void give_up(Diagnostics *diagnostics)
{
    diagnostics->has_given_up = true;
}

bool has_given_up(const Diagnostics *diagnostics)
{
    return diagnostics->has_given_up;
}

/* The escape sequence, if stderr is a terminal that takes it and the user does not mind. */
static const char *style(const char *escape)
{
    const char *terminal = getenv("TERM"), *objection = getenv("NO_COLOR");
    bool is_wanted = terminal && strcmp(terminal, "dumb") != 0 && !(objection && *objection);
    return is_wanted && isatty(fileno(stderr)) ? escape : "";
}

static void print_severity(Severity severity)
{
    fprintf(stderr, "%s%s:%s ", style(severity_colours[severity]), severity_names[severity],
            style(plain));
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%sbrcc:%s ", style(bold), style(plain));
    print_severity(SEVERITY_ERROR);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

static int compare_messages(const void *first, const void *second)
{
    const Message *a = first, *b = second;
    Place p = a->place, q = b->place;
    /* Two files are compared where their #include lines meet. */
    while (p.file && q.file && p.file != q.file) {
        Place *later = p.file->index > q.file->index ? &p : &q;
        *later = (Place){later->file->parent, later->file->included_at, 0};
    }
    if (p.line != q.line)
        return p.line - q.line;
    if (p.offset != q.offset)
        return p.offset < q.offset ? -1 : 1;
    return a->serial - b->serial;
}

/* In Latin-1 text such a byte stands alone, and is a character of its own. */
static bool continues_character(const char *line, const char *at)
{
    return at > line && (at[0] & 0xC0) == 0x80 && (at[-1] & 0x80);
}

static void quote_line(const char *line, const char *caret)
{
    const char *start = caret - line > MAX_QUOTED ? caret - MAX_QUOTED : line;
    const char *end = caret + strnlen(caret, MAX_QUOTED);
    for (const char *at = start; at < end && *at != '\n'; at++)
        fputc((unsigned char)*at < ' ' && *at != '\t' ? ' ' : *at, stderr);
    fputc('\n', stderr);
    for (const char *at = start; at < caret; at++)
        if (!continues_character(line, at))
            fputc(*at == '\t' ? '\t' : ' ', stderr);
    fprintf(stderr, "%s^%s\n", style(caret_colour), style(plain));
}

static void print_message(const Message *message)
{
    const char *caret = message->can_quote ? message->place.file->text + message->place.offset : "";
    const char *line = caret;
    while (message->can_quote && line > message->place.file->text && line[-1] != '\n')
        line--;
    int column = 1;
    for (const char *at = line; at < caret; at++)
        column += !continues_character(line, at);

    fprintf(stderr, "%s%s:%d:%d:%s ", style(bold), message->path, message->place.line, column,
            style(plain));
    print_severity(message->severity);
    fprintf(stderr, "%s\n", message->text);
    if (message->can_quote)
        quote_line(line, caret);
}

void diagnostics_print(Diagnostics *diagnostics)
{
    if (diagnostics->messages.count == 0)
        return;
    qsort(diagnostics->messages.items, (size_t)diagnostics->messages.count, sizeof(Message),
          compare_messages);
    int counts[SEVERITY_COUNT] = {0};
    FOR_EACH (message, diagnostics->messages)
        if (counts[message->severity]++ < MAX_PRINTED)
            print_message(message);
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (counts[severity] > MAX_PRINTED)
            fprintf(stderr, "brcc: only the first %d of %d %ss are shown\n", MAX_PRINTED,
                    counts[severity], severity_names[severity]);
    diagnostics->messages.count = 0;
}
