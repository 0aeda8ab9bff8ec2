#include "source/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_QUOTED = 200 }; /* bytes on each side of the caret */

static const char *const severity_names[] = {"error", "warning", "note"};

static const char *const severity_colours[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};
static const char bold[] = "\033[1m", caret_colour[] = "\033[1;32m", plain[] = "\033[0m";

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

static void print_diagnostic(const Diagnostic *diagnostic)
{
    if (!diagnostic->path) {
        complain("%s", diagnostic->text);
        return;
    }
    fprintf(stderr, "%s%s:%d:%d:%s ", style(bold), diagnostic->path, diagnostic->line,
            diagnostic->column, style(plain));
    print_severity(diagnostic->severity);
    fprintf(stderr, "%s\n", diagnostic->text);
    if (diagnostic->caret)
        quote_line(diagnostic->source_line, diagnostic->caret);
}

void print_diagnostics(DiagnosticList diagnostics)
{
    int counts[SEVERITY_COUNT] = {0};
    FOR_EACH (diagnostic, diagnostics)
        if (counts[diagnostic->severity]++ < MAX_SHOWN)
            print_diagnostic(diagnostic);
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (counts[severity] > MAX_SHOWN)
            fprintf(stderr, "brcc: only the first %d of %d %ss are shown\n", MAX_SHOWN,
                    counts[severity], severity_names[severity]);
}
