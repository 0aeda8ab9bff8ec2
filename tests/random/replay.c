/* The Brook programs' main: runs those whose seeds it is given, and prints a line for each, the
 * seed and then "ok" or the first difference from the tape. */
#include "replay.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *tape;
static Record record;
static char *elements, *open_flags;
static char verdict[256]; /* empty while all is well */

#define NOTE(...) (*verdict ? 0 : snprintf(verdict, sizeof verdict, __VA_ARGS__))

static void require(bool condition, const char *fault)
{
    if (!condition) {
        fprintf(stderr, "replay: %s\n", fault);
        exit(1);
    }
}

static void read_record(void)
{
    require(fread(&record, sizeof record, 1, tape) == 1, "the tape ends early");
    free(elements);
    elements = calloc(record.count + 1, record.size + 1);
    require(elements && fread(elements, record.size + 1, record.count, tape) == record.count,
            "cannot read the tape");
    open_flags = elements + record.count * record.size;
}

const void *next_input(void)
{
    read_record();
    return elements;
}

typedef union Leaf {
    long long bits;
    float as_float;
    double as_double;
} Leaf;

static Leaf leaf_at(const char *base, size_t index, int leaf)
{
    Leaf value = {0};
    memcpy(&value, base + index * record.size + record.offsets[leaf],
           size_of(record.layout.scalars[leaf]));
    return value;
}

static double number_of(Scalar scalar, Leaf leaf)
{
    return scalar == FLOAT ? leaf.as_float : scalar == DOUBLE ? leaf.as_double : (double)leaf.bits;
}

static void compare(int line, const char *results)
{
    if (memcmp(results, elements, record.count * record.size) == 0)
        return;
    for (size_t i = 0; i < record.count; i++)
        for (int leaf = 0; leaf < record.layout.leaves && !open_flags[i]; leaf++) {
            Scalar scalar = record.layout.scalars[leaf];
            Leaf got = leaf_at(results, i, leaf), wanted = leaf_at(elements, i, leaf);
            double a = number_of(scalar, got), b = number_of(scalar, wanted);
            if (got.bits != wanted.bits && !(isnan(a) && isnan(b)))
                NOTE("line %d, element %zu, leaf %d is %.17g (%#llx), not %.17g (%#llx)", line, i,
                     leaf, a, got.bits, b, wanted.bits);
        }
}

void check_value(int line, const void *value)
{
    read_record();
    compare(line, value);
}

void check_stream(int line, brt_stream stream)
{
    read_record();
    if (record.is_count_open)
        return;
    if ((size_t)streamCount(stream) != record.count) {
        NOTE("line %d, %lld elements, not %zu", line, streamCount(stream), record.count);
        return;
    }
    char *results = calloc(record.count + 1, record.size);
    require(results, "out of memory");
    streamWrite(stream, results);
    compare(line, results);
    free(results);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const Program *program = programs;
        while (program->seed && strcmp(program->seed, argv[i]) != 0)
            program++;
        require(program->seed, "no program has that seed");
        char path[64];
        snprintf(path, sizeof path, "%s.tape", program->seed);
        tape = fopen(path, "rb");
        require(tape, "cannot open the tape");
        *verdict = '\0';
        program->run();
        brt_finish();
        require(fgetc(tape) == EOF, "the tape goes on");
        fclose(tape);
        printf("%s %s\n", program->seed, *verdict ? verdict : "ok");
        fflush(stdout);
    }
    return 0;
}
