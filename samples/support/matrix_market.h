/* Square sparse matrices, and a reader of Matrix Market files. An error ends the program. */
#ifndef MATRIX_MARKET_H
#define MATRIX_MARKET_H

#include "lines.h"

#include <strings.h>

enum { MOST_ROWS = 1 << 27, MOST_ENTRIES = 1 << 28 };

typedef struct Entry {
    int row, column;
    double value;
} Entry;

typedef struct Matrix {
    int size, count;
    Entry *entries; /* to be freed */
} Matrix;

static inline void add_entry(Matrix *matrix, int i, int j, double value)
{
    APPEND(matrix->entries, matrix->count, (Entry){i, j, value});
}

static inline int compare_places(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

/* Puts the entries in row-major order, and adds up those that share a place. */
static inline void sort_entries(Matrix *matrix)
{
    if (matrix->count == 0)
        return;
    qsort(matrix->entries, matrix->count, sizeof(Entry), compare_places);
    Entry *last = matrix->entries;
    for (int i = 1; i < matrix->count; i++)
        if (compare_places(last, &matrix->entries[i]) == 0)
            last->value += matrix->entries[i].value;
        else
            *++last = matrix->entries[i];
    matrix->count = (int)(last - matrix->entries) + 1;
}

/* The matrix must be sorted. */
static inline double value_at(const Matrix *matrix, int row, int column)
{
    Entry place = {row, column, 0};
    const Entry *found = matrix->count ? bsearch(&place, matrix->entries, matrix->count,
                                                 sizeof place, compare_places)
                                       : NULL;
    return found ? found->value : 0;
}

typedef struct Banner {
    bool is_dense, is_pattern, is_symmetric;
} Banner;

static inline bool is_banner(const Lines *lines)
{
    return strncasecmp(lines->rest + strspn(lines->rest, BLANKS "%"), "MatrixMarket", 12) == 0;
}

/* Takes the file at its first line. */
static inline Banner read_banner(Lines *lines)
{
    lines->comment_marks = "%#";
    if (strstr(lines->rest, "\xC2\xA0"))
        line_error(lines, "there is a no-break space here; replace each with a plain one");
    if (!is_banner(lines) || !next_word(lines, "") ||
        strcasecmp(next_word(lines, "'matrix'"), "matrix") != 0)
        line_error(lines, "a Matrix Market file starts with '%%%%MatrixMarket matrix'");

    const char *format = next_word(lines, "coordinate or array");
    const char *field = next_word(lines, "real, integer or pattern");
    const char *symmetry = next_word(lines, "general or symmetric");
    Banner banner = {strcasecmp(format, "array") == 0, strcasecmp(field, "pattern") == 0,
                     strcasecmp(symmetry, "symmetric") == 0};
    if (!banner.is_dense && strcasecmp(format, "coordinate") != 0)
        line_error(lines, "expected coordinate or array, not '%.40s'", format);
    if (!banner.is_pattern && strcasecmp(field, "real") != 0 && strcasecmp(field, "double") != 0 &&
        strcasecmp(field, "integer") != 0)
        line_error(lines, "expected real, integer or pattern, not '%.40s'", field);
    if (!banner.is_symmetric && strcasecmp(symmetry, "general") != 0)
        line_error(lines, "expected general or symmetric, not '%.40s'", symmetry);
    if (banner.is_dense && banner.is_pattern)
        line_error(lines, "an array cannot be a pattern");
    return banner;
}

/* Returns the number of entries that follow. */
static inline long read_sizes(Lines *lines, Banner banner, Matrix *matrix)
{
    if (!next_line(lines))
        line_error(lines, "the file ends before the matrix's sizes");
    long rows = next_integer(lines, "a number of rows", 1, MOST_ROWS);
    long columns = next_integer(lines, "a number of columns", 1, MOST_ROWS);
    if (rows != columns)
        line_error(lines, "the matrix is %ld x %ld, but must be square", rows, columns);
    matrix->size = (int)rows;
    long count = banner.is_symmetric ? rows * (rows + 1) / 2 : rows * rows;
    if (!banner.is_dense)
        count = next_integer(lines, "a number of entries", 0, MOST_ENTRIES);
    expect_end_of_line(lines);
    return count;
}

/* A pattern is a graph. It stands for its Laplacian plus the identity, which is positive
 * definite. */
static inline void make_laplacian(Matrix *matrix)
{
    for (int i = 0, count = matrix->count; i < count; i++)
        if (matrix->entries[i].row == matrix->entries[i].column) {
            matrix->entries[i].value = 0;
        } else {
            matrix->entries[i].value = -1;
            add_entry(matrix, matrix->entries[i].row, matrix->entries[i].row, 1);
        }
    for (int i = 0; i < matrix->size; i++)
        add_entry(matrix, i, i, 1);
    sort_entries(matrix);
}

/* Goes to the line of entry i, and is false after the last. */
static inline bool next_entry(Lines *lines, long i, long count)
{
    bool has_line = next_line(lines);
    if (!has_line && i < count)
        line_error(lines, "the file ends after %ld of its %ld entries", i, count);
    if (has_line && i == count)
        line_error(lines, "there are more than the %ld entries that the file announces", count);
    return has_line;
}

static inline void read_entries(Lines *lines, Banner banner, long count, Matrix *matrix)
{
    int row = 0, column = 0;
    bool has_lower = false, has_upper = false;
    for (long i = 0; next_entry(lines, i, count); i++) {
        if (!banner.is_dense) {
            row = (int)next_integer(lines, "a row", 1, matrix->size) - 1;
            column = (int)next_integer(lines, "a column", 1, matrix->size) - 1;
        }
        double value = banner.is_pattern ? 1 : next_real(lines, "a value");
        expect_end_of_line(lines);

        has_lower |= row > column;
        has_upper |= row < column;
        if (banner.is_symmetric && has_lower && has_upper)
            line_error(lines,
                       "a symmetric file holds one triangle, but this entry is in the other");
        add_entry(matrix, row, column, value);
        if (row != column && (banner.is_symmetric || banner.is_pattern))
            add_entry(matrix, column, row, value);

        /* An array goes column by column. */
        if (++row == matrix->size) {
            column++;
            row = banner.is_symmetric ? column : 0;
        }
    }
}

/* The result is sorted, and holds both triangles. */
static inline Matrix read_matrix_market(const char *path)
{
    Matrix matrix = {0};
    Lines lines = open_lines(path, "#");
    next_line(&lines);
    Banner banner = read_banner(&lines);
    read_entries(&lines, banner, read_sizes(&lines, banner, &matrix), &matrix);
    close_lines(&lines);
    sort_entries(&matrix);
    if (banner.is_pattern)
        make_laplacian(&matrix);
    return matrix;
}

#endif
