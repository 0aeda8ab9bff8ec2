/* Reads an edge list. A line has the numbers of two vertices and perhaps a length, between blanks,
 * commas or semicolons. The first line may name the columns. An error names the line, and ends the
 * program. */
#ifndef EDGES_H
#define EDGES_H

#include "lines.h"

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

/* Leaves only blanks between the columns. Beside a semicolon or a tab, a comma is not a separator,
 * so that a decimal comma gets an error. */
static inline void blank_separators(char *text)
{
    const char *separators = strpbrk(text, ";\t") ? "\";" : "\",";
    while ((text = strpbrk(text, separators)))
        *text = ' ';
}

/* Names that suggest another order of the columns get an error, and not a guess. */
static inline bool is_heading(const Lines *lines)
{
    static const char *const first_names[] = {"from", "source", "src", "start", "node", "vertex"};
    const char *name = lines->rest + strspn(lines->rest, BLANKS "\"");
    for (size_t i = 0; i < sizeof first_names / sizeof *first_names; i++)
        if (strncasecmp(name, first_names[i], strlen(first_names[i])) == 0)
            return true;
    if (!strpbrk(name, "0123456789"))
        line_error(lines, "the columns must be FROM, TO and perhaps LENGTH; if they are, put # "
                          "before this line");
    return false;
}

/* Programs that know only floats write 7 as 7.0e+00. */
static inline long read_vertex(Lines *lines, const char *what)
{
    const char *word = lines->rest + strspn(lines->rest, BLANKS);
    if (word[strspn(word, "0123456789")] != '.')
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

static inline Graph read_graph(const char *path, bool is_directed)
{
    ListedEdge *listed = NULL;
    int count = 0;
    bool has_lengths = false;
    Lines lines = open_lines(path, "#%");
    for (bool is_first = true; next_line(&lines); is_first = false) {
        if (is_first && is_heading(&lines))
            continue;
        blank_separators(lines.rest);
        if (!has_word(&lines))
            continue;
        ListedEdge edge = {.length = 1};
        edge.from = read_vertex(&lines, "a vertex");
        edge.to = read_vertex(&lines, "a second vertex");
        if (count == 0)
            has_lengths = has_word(&lines);
        if (has_lengths)
            edge.length = read_length(&lines);
        expect_end_of_line(&lines);
        if (count == MOST_EDGES)
            line_error(&lines, "there are more than %d edges", MOST_EDGES);
        APPEND(listed, count, edge);
    }
    if (count == 0)
        line_error(&lines, "the file ends without an edge");
    close_lines(&lines);
    Graph graph = number_vertices(listed, count, is_directed);
    free(listed);
    return graph;
}

#endif
