/* Splits the lines of a table into fields, as a spreadsheet or a script writes them. */
#ifndef FIELDS_H
#define FIELDS_H

#include "lines.h"

enum { MOST_FIELDS = 1000, BY_BLANKS = ' ' };

typedef struct Fields {
    int count;
    int filled; /* up to the last one that is not empty */
    char *text[MOST_FIELDS];
} Fields;

/* The first of these that stands outside quotes. A comma comes last, since it may be in a number.
 * Two tabs in a row align columns, and so are blanks. */
static inline char separator_of(const char *line)
{
    for (const char *candidate = ";|\t,"; *candidate; candidate++) {
        bool is_quoted = false;
        for (const char *at = line + strspn(line, BLANKS); *at; at++) {
            is_quoted ^= *at == '"';
            if (*at != *candidate || is_quoted || (*at == '\t' && at[-1] == ','))
                continue;
            return (char)(*at == '\t' && strstr(line, "\t\t") ? BY_BLANKS : *at);
        }
    }
    return BY_BLANKS;
}

/* Takes off the quotes in place, and returns the end of the text that is left. */
static inline char *unquote(const Lines *lines, char **at)
{
    char *end = *at;
    for (++*at; **at != '"' || *++*at == '"'; ++*at) {
        if (!**at)
            line_error(lines, "a quote is not closed; a field cannot go on to the next line");
        *end++ = **at;
    }
    return end;
}

/* The fields last as long as the text, which they overwrite. Between blanks, a field that starts
 * with # or % begins a comment. */
static inline void split_fields(const Lines *lines, char *at, char separator, Fields *fields)
{
    const char *blanks = separator == '\t' ? " \f\v\032" : BLANKS;
    const char *stops = separator == BY_BLANKS ? BLANKS : (const char[]){separator, '\0'};
    fields->count = fields->filled = 0;
    for (bool goes_on = true; goes_on; at++) {
        char *start = at += strspn(at, blanks);
        if (separator == BY_BLANKS && strchr("#%", *at))
            return;
        char *end = *at == '"' ? unquote(lines, &at) : at;
        for (; !strchr(stops, *at); at++)
            *end++ = *at;
        while (end > start && strchr(BLANKS, end[-1]))
            end--;
        goes_on = *at != '\0';
        *end = '\0';
        if (fields->count == MOST_FIELDS)
            line_error(lines, "there are more than %d columns", MOST_FIELDS);
        fields->text[fields->count++] = start;
        fields->filled = *start ? fields->count : fields->filled;
    }
}

/* Makes the field the rest of the line, for one of the functions that read a number. */
static inline Lines *at_field(Lines *lines, const Fields *fields, int column, const char *what)
{
    if (column >= fields->count || !*fields->text[column])
        line_error(lines, "expected %s in column %d, which is empty", what, column + 1);
    lines->rest = fields->text[column];
    if (strpbrk(lines->rest, BLANKS))
        line_error(lines, "expected %s, not '%.40s'", what, lines->rest);
    return lines;
}

/* Whether the mark at `mark` may group thousands, as in 1,005. */
static inline bool may_group_thousands(const char *number, const char *mark)
{
    return mark > number && mark - number <= 3 && *number != '0' &&
           strspn(mark + 1, "0123456789") == 3 && strchr(",.", mark[4]);
}

#endif
