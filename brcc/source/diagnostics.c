#include "source/diagnostics.h"

#include <stdlib.h>

#include "base/map.h"
#include "source/file.h"

typedef struct Place {
    const SourceFile *file;
    int line;
    size_t offset;
} Place;

typedef struct Message {
    Diagnostic diagnostic;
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

static void add_message(Diagnostics *diagnostics, Diagnostic diagnostic, Place place,
                        bool can_quote)
{
    diagnostics->errors += diagnostic.severity == SEVERITY_ERROR;
    LIST_ADD(diagnostics->arena, diagnostics->messages,
             (Message){diagnostic, place, can_quote, diagnostics->messages.count});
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
    add_message(diagnostics,
                (Diagnostic){severity, text_string(&text), at->path, .line = place.line}, place,
                written != NULL);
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

bool refuse_file(Diagnostics *diagnostics, const char *format, ...)
{
    Text text = {.arena = diagnostics->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    add_message(diagnostics, (Diagnostic){SEVERITY_ERROR, .text = text_string(&text)}, (Place){0},
                false);
    return false;
}

int error_count(const Diagnostics *diagnostics)
{
    return diagnostics->errors;
}

bool has_many_errors(const Diagnostics *diagnostics)
{
    return diagnostics->errors >= MAX_SHOWN;
}

void give_up(Diagnostics *diagnostics)
{
    diagnostics->has_given_up = true;
}

bool has_given_up(const Diagnostics *diagnostics)
{
    return diagnostics->has_given_up;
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

/* Counts on from an earlier message where it can, so that a long line is read only once. */
static void add_quote(Message *message, const Message *earlier)
{
    Diagnostic *own = &message->diagnostic;
    const char *from = message->place.file->text, *caret = from + message->place.offset;
    own->source_line = from;
    if (earlier && earlier->place.file == message->place.file &&
        earlier->diagnostic.caret <= caret) {
        from = earlier->diagnostic.caret;
        own->source_line = earlier->diagnostic.source_line;
        own->column = earlier->diagnostic.column;
    }
    const char *newline = memrchr(from, '\n', (size_t)(caret - from));
    if (newline) {
        own->source_line = from = newline + 1;
        own->column = 1;
    }
    for (; from < caret; from++)
        own->column += !continues_character(own->source_line, from);
    own->caret = caret;
}

DiagnosticList list_diagnostics(Diagnostics *diagnostics)
{
    if (diagnostics->messages.count > 0)
        qsort(diagnostics->messages.items, (size_t)diagnostics->messages.count, sizeof(Message),
              compare_messages);
    DiagnosticList list = {0};
    const Message *quoted = NULL;
    FOR_EACH (message, diagnostics->messages) {
        message->diagnostic.column = 1;
        if (message->can_quote) {
            add_quote(message, quoted);
            quoted = message;
        }
        LIST_ADD(diagnostics->arena, list, message->diagnostic);
    }
    return list;
}
