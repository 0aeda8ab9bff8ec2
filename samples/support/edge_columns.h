/* Tells from a heading which columns of a table hold an edge's ends and its length. */
#ifndef EDGE_COLUMNS_H
#define EDGE_COLUMNS_H

#include "fields.h"

#include <ctype.h>

typedef enum Role { ROLE_FROM, ROLE_TO, ROLE_LENGTH, ROLE_LABEL, ROLE_UNKNOWN } Role;

typedef struct Columns {
    int of[ROLE_LABEL]; /* by role; -1 if there is none */
    int count;
    int unknown;   /* the first whose name says nothing, or -1 */
    Role repeated; /* one that two columns have an equal claim to, or ROLE_UNKNOWN */
    char separator;
} Columns;

static const char *const role_names[] = {"from", "to", "length"};

static inline Role role_of_word(const char *word)
{
    static const char *const words[] = {
        " from source src start origin tail u node1 nodea vertex1 vertexa id1 v1 ",
        " to target dst dest destination end head v node2 nodeb vertex2 vertexb id2 v2 ",
        " length len weight w distance dist cost value duration km miles minutes ",
        "  id index key no edge edgeid name label type timestamp ",
    };
    char spaced[48];
    snprintf(spaced, sizeof spaced, " %.40s ", word);
    Role role = ROLE_FROM;
    while (role < ROLE_UNKNOWN && !strstr(words[role], spaced))
        role++;
    return role;
}

/* Of the name's letters and digits, from `start` up to `end`. */
static inline Role role_of_text(const char *start, const char *end)
{
    char word[41] = "";
    for (size_t length = 0; start < end && length + 1 < sizeof word; start++)
        if (isalnum((unsigned char)*start))
            word[length++] = (char)tolower((unsigned char)*start);
    return role_of_word(word);
}

/* By the whole name, or else by its first word, as in FromNodeId or "Length (m)". */
static inline Role role_of_name(const char *name, bool *is_whole)
{
    Role role = role_of_text(name, name + strlen(name));
    *is_whole = role != ROLE_UNKNOWN;
    if (*is_whole)
        return role;
    const char *end = name + 1;
    while (isalpha((unsigned char)*end) &&
           !(isupper((unsigned char)*end) && islower((unsigned char)end[-1])))
        end++;
    role = end > name + 1 ? role_of_text(name, end) : ROLE_UNKNOWN;
    return role == ROLE_LABEL ? ROLE_UNKNOWN : role;
}

/* False unless the line names both ends. */
static inline bool read_heading(const Lines *lines, const char *line, Columns *columns)
{
    char *copy = obtained(strdup(line));
    Fields names;
    *columns = (Columns){{-1, -1, -1}, 0, -1, ROLE_UNKNOWN, separator_of(line)};
    split_fields(lines, copy, columns->separator, &names);
    columns->count = names.count;
    int claims[ROLE_LABEL][2] = {{0}}; /* by a first word, and by a whole name */
    for (int i = 0; i < names.filled; i++) {
        bool is_whole;
        Role role = role_of_name(names.text[i], &is_whole);
        if (role == ROLE_UNKNOWN && columns->unknown < 0)
            columns->unknown = i;
        if (role < ROLE_LABEL && claims[role][is_whole]++ == 0 && (is_whole || !claims[role][1]))
            columns->of[role] = i;
    }
    for (Role role = ROLE_FROM; role < ROLE_LABEL; role++)
        if (claims[role][claims[role][1] > 0] > 1)
            columns->repeated = role;
    free(copy);
    return columns->of[ROLE_FROM] >= 0 && columns->of[ROLE_TO] >= 0;
}

#endif
