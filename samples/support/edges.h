/* Reads a graph from a table of edges, or from a Matrix Market file. What can be read in two ways
 * is an error, which names the line and ends the program. */
#ifndef EDGES_H
#define EDGES_H

#include "edge_columns.h"
#include "matrix_market.h"

#include <limits.h>
#include <strings.h>

typedef struct Edge {
    int to;
    float length;
} Edge;

/* Edge i starts at from[i]. Vertices are numbered from 0, without gaps. */
typedef struct Graph {
    int vertex_count, edge_count;
    int *from;
    Edge *edges;
    long *names; /* each vertex's number in the file, ascending */
} Graph;

typedef struct ListedEdge {
    long from, to;
    float length;
} ListedEdge;

enum { MOST_EDGES = 1 << 29 };

static inline Graph new_graph(int vertex_count, int most_edges)
{
    return (Graph){vertex_count, 0, NEW(int, most_edges), NEW(Edge, most_edges),
                   NEW(long, vertex_count)};
}

static inline void free_graph(Graph graph)
{
    free(graph.from), free(graph.edges), free(graph.names);
}

static inline void add_edge(Graph *graph, int from, int to, float length, bool is_directed)
{
    graph->from[graph->edge_count] = from;
    graph->edges[graph->edge_count++] = (Edge){to, length};
    if (!is_directed)
        add_edge(graph, to, from, length, true);
}

static inline int compare_names(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

/* -1 if there is none. */
static inline int vertex_named(Graph graph, long name)
{
    long *found = bsearch(&name, graph.names, graph.vertex_count, sizeof name, compare_names);
    return found ? (int)(found - graph.names) : -1;
}

static inline Graph number_vertices(const ListedEdge *listed, int count, bool is_directed)
{
    Graph graph = new_graph(2 * count, 2 * count);
    for (int i = 0; i < count; i++)
        graph.names[i] = listed[i].from, graph.names[count + i] = listed[i].to;
    qsort(graph.names, graph.vertex_count, sizeof(long), compare_names);
    graph.vertex_count = 1;
    for (int i = 1; i < 2 * count; i++)
        if (graph.names[i] != graph.names[graph.vertex_count - 1])
            graph.names[graph.vertex_count++] = graph.names[i];
    for (int i = 0; i < count; i++)
        add_edge(&graph, vertex_named(graph, listed[i].from), vertex_named(graph, listed[i].to),
                 listed[i].length, is_directed);
    return graph;
}

typedef struct EdgeList {
    Lines lines;
    ListedEdge *edges;
    int count;
    Columns columns;
    bool has_heading, has_decimal_comma, has_point;
} EdgeList;

static inline void list_edge(EdgeList *list, ListedEdge edge)
{
    if (list->count == MOST_EDGES)
        line_error(&list->lines, "there are more than %d edges", MOST_EDGES);
    APPEND(list->edges, list->count, edge);
}

/* Programs that know only floats write 7 as 7.0e+00. Beside semicolons 1.000 may be a thousand. */
static inline long read_vertex(Lines *lines, const char *what, char separator)
{
    const char *word = lines->rest + strspn(lines->rest, BLANKS);
    const char *point = word + strspn(word, "0123456789");
    if (*point != '.' || (separator == ';' && may_group_thousands(word, point)))
        return next_integer(lines, what, 0, LONG_MAX);
    double number = next_real(lines, what);
    if (number != floor(number) || number >= 0x1p53)
        line_error(lines, "expected %s as an exact whole number, not '%.40s'", what, word);
    return (long)number;
}

static inline float read_length(Lines *lines)
{
    double length = next_real(lines, "a length");
    if (length < 0 || length > 1e20)
        line_error(lines, "expected a length from 0 to 1e20, not %g", length);
    return (float)length;
}

/* Turns a decimal comma into a point. */
static inline void settle_comma(EdgeList *list, char *number)
{
    char *comma = strchr(number, ',');
    list->has_point |= strchr(number, '.') != NULL;
    if (comma && (list->has_point || strchr(comma + 1, ',') ||
                  (!list->has_decimal_comma && may_group_thousands(number, comma))))
        line_error(&list->lines, "'%.40s' may have a mark for thousands; write lengths as 1005.5",
                   number);
    if (list->has_point && list->has_decimal_comma)
        line_error(&list->lines, "'%.40s' has a point, but lengths above have a decimal comma",
                   number);
    if (comma) {
        *comma = '.';
        list->has_decimal_comma = true;
    }
}

/* A separator within a number, or an empty field between blanks, shifts the columns. */
static inline void check_width(const EdgeList *list, const Fields *row)
{
    const Columns *columns = &list->columns;
    int last = columns->count - 1;
    bool uses_last = columns->of[ROLE_FROM] == last || columns->of[ROLE_TO] == last ||
                     columns->of[ROLE_LENGTH] == last;
    int count = uses_last || !list->has_heading ? row->filled : row->count;
    if (count > columns->count || (columns->separator == BY_BLANKS && count < columns->count))
        line_error(&list->lines, "expected %d columns as above, not %d%s", columns->count, count,
                   columns->separator == ',' ? "; write numbers without commas, and leave none out"
                                             : "");
}

static inline void read_row(EdgeList *list, const Fields *row)
{
    Lines *lines = &list->lines;
    const int *of = list->columns.of, unknown = list->columns.unknown;
    check_width(list, row);
    if (of[ROLE_LENGTH] < 0 && unknown >= 0 && unknown < row->count &&
        isdigit((unsigned char)*row->text[unknown]))
        line_error(lines, "column %d may hold lengths; name it 'length' if so, or else 'label'",
                   unknown + 1);
    ListedEdge edge = {.length = 1};
    edge.from = read_vertex(at_field(lines, row, of[ROLE_FROM], "a vertex"), "a vertex",
                            list->columns.separator);
    edge.to = read_vertex(at_field(lines, row, of[ROLE_TO], "a second vertex"), "a second vertex",
                          list->columns.separator);
    if (of[ROLE_LENGTH] >= 0) {
        settle_comma(list, at_field(lines, row, of[ROLE_LENGTH], "a length")->rest);
        edge.length = read_length(lines);
    }
    list_edge(list, edge);
}

static inline const char *first_mark(const Lines *lines)
{
    return lines->rest + strspn(lines->rest, BLANKS);
}

/* Without a heading the columns are FROM, TO and perhaps LENGTH, unless a comment names them all.
 */
static inline void take_first_row(EdgeList *list, const Columns *commented)
{
    Lines *lines = &list->lines;
    char separator = separator_of(lines->rest);
    separator = (char)(separator == '\t' ? BY_BLANKS : separator);
    Fields row;
    split_fields(lines, lines->rest, separator, &row);
    list->has_heading = commented->count == row.filled;
    list->columns = list->has_heading ? *commented
                                      : (Columns){{0, 1, row.filled > 2 ? 2 : -1},
                                                  row.filled > 2 ? row.filled : 2,
                                                  -1,
                                                  ROLE_UNKNOWN,
                                                  separator};
    list->columns.separator = separator;
    if (!list->has_heading && separator == ',' && row.filled > 3 &&
        isdigit((unsigned char)*row.text[3]))
        line_error(lines, "a comma may be splitting a number here; if not, add a heading such as "
                          "'from,to,length,label'");
    read_row(list, &row);
}

/* Such as the title "Roads from Ulm to Bonn". */
static inline bool is_sentence(Columns columns)
{
    return columns.separator == BY_BLANKS && columns.unknown >= 0 &&
           columns.unknown < columns.of[ROLE_TO];
}

/* Reads up to the heading, past any title, or else up to and including the first edge. */
static inline void find_columns(EdgeList *list)
{
    Lines *lines = &list->lines;
    Columns commented = {.count = -1}, named;
    long title = 0;
    do {
        const char *text = first_mark(lines);
        bool is_comment = strchr("#%", *text);
        if (read_heading(lines, is_comment ? text + strspn(text, "#%") : lines->rest, &named) &&
            !(is_comment && named.unknown >= 0) && !is_sentence(named)) {
            if (named.repeated != ROLE_UNKNOWN && !is_comment)
                line_error(lines, "several columns could be '%s'; give just one that name",
                           role_names[named.repeated]);
            *(is_comment ? &commented : &list->columns) = named;
            list->has_heading = !is_comment;
        } else if (!is_comment && !title && strchr("0123456789+-", text[*text == '"'])) {
            take_first_row(list, &commented);
        } else if (!is_comment && !title && text[strspn(text, BLANKS ",;\"")]) {
            title = lines->number;
        }
    } while (!list->has_heading && list->count == 0 && next_line(lines));
    if (title && !list->has_heading) {
        lines->number = title;
        line_error(lines, "expected an edge, or a heading that names 'from', 'to' and perhaps "
                          "'length'");
    }
}

/* Not a spreadsheet's #N/A or a colour, which would take their row with them. */
static inline bool is_comment_line(const EdgeList *list)
{
    const char *text = first_mark(&list->lines);
    if (!strchr("#%", *text))
        return false;
    char separator = list->columns.separator;
    const char *end = text + 1 + strcspn(text + 1, (const char[]){separator, ' ', '\0'});
    return separator == BY_BLANKS || *end != separator ||
           end == text + 1 + strspn(text + 1, "0123456789");
}

static inline void read_table(EdgeList *list)
{
    find_columns(list);
    while (next_line(&list->lines)) {
        if (is_comment_line(list))
            continue;
        char *remark = strstr(list->lines.rest, " # ");
        if (remark && !strchr(remark, list->columns.separator) && !strchr(remark, '"'))
            *remark = '\0';
        Fields row;
        split_fields(&list->lines, list->lines.rest, list->columns.separator, &row);
        if (row.filled > 0)
            read_row(list, &row);
    }
}

/* Entry (i, j) is an edge from i to j. A symmetric file lists each pair once. */
static inline void read_adjacency(EdgeList *list, bool is_directed)
{
    Lines *lines = &list->lines;
    Matrix matrix = {0};
    Banner banner = read_banner(lines);
    if (banner.is_dense)
        line_error(lines, "a graph needs the 'coordinate' format, which lists its edges");
    long count = read_sizes(lines, banner, &matrix);
    for (long i = 0; next_entry(lines, i, count); i++) {
        ListedEdge edge = {.from = next_integer(lines, "a row", 1, matrix.size), .length = 1};
        edge.to = next_integer(lines, "a column", 1, matrix.size);
        if (!banner.is_pattern)
            edge.length = read_length(lines);
        expect_end_of_line(lines);
        list_edge(list, edge);
        if (banner.is_symmetric && is_directed)
            list_edge(list, (ListedEdge){edge.to, edge.from, edge.length});
    }
}

static inline Graph read_graph(const char *path, bool is_directed)
{
    EdgeList list = {.lines = open_lines(path, "")};
    if (next_line(&list.lines)) {
        if (is_banner(&list.lines))
            read_adjacency(&list, is_directed);
        else
            read_table(&list);
    }
    if (list.count == 0)
        line_error(&list.lines, "the file ends without an edge");
    close_lines(&list.lines);
    Graph graph = number_vertices(list.edges, list.count, is_directed);
    free(list.edges);
    return graph;
}

#endif
