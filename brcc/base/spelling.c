#include "base/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST = 64, CASE_COST = 1, EDIT_COST = 4, LETTERS_PER_EDIT = 3 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int change_cost(char from, char to)
{
    if (from == to)
        return 0;
    return tolower((unsigned char)from) == tolower((unsigned char)to) ? CASE_COST : EDIT_COST;
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static int distance(const char *a, int a_length, const char *b, int b_length)
{
    int costs[LONGEST + 1][LONGEST + 1]; /* between their prefixes */
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int cost = (i + j) * EDIT_COST;
            if (i > 0 && j > 0)
                cost = least(least(costs[i - 1][j], costs[i][j - 1]) + EDIT_COST,
                             costs[i - 1][j - 1] + change_cost(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = least(cost, costs[i - 2][j - 2] + EDIT_COST);
            costs[i][j] = cost;
        }
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): no length is negative */
    return costs[a_length][b_length];
}

void guess_consider(Guess *guess, const char *candidate)
{
    int typed_length = (int)strnlen(guess->typed, LONGEST + 1);
    int length = (int)strnlen(candidate, LONGEST + 1);
    if (typed_length > LONGEST || length > LONGEST)
        return;
    int cost = distance(guess->typed, typed_length, candidate, length);
    bool is_close = cost > 0 && cost / EDIT_COST <= least(typed_length, length) / LETTERS_PER_EDIT;
    if (is_close && (!guess->best || cost < guess->cost)) {
        guess->best = candidate;
        guess->cost = cost;
    }
}

const char *guess_hint(Arena *arena, const Guess *guess)
{
    return guess->best ? arena_format(arena, "; did you mean '%s'?", guess->best) : "";
}
