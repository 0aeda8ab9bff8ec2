/* Changes whole tokens and lines, which keeps far more inputs valid than changing bytes does. Every
 * third change is left to libFuzzer. */
#include <stdlib.h>

#include "source/file.h"
#include "target.h"

/* Weak, so that the replay links without libFuzzer. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

typedef struct Mutator {
    TokenList tokens;
    unsigned seed;
} Mutator;

/* Offsets in the input. */
typedef struct Span {
    size_t start, end;
} Span;

static int pick(Mutator *mutator, int count)
{
    return rand_r(&mutator->seed) % count;
}

static const Token *pick_token(Mutator *mutator)
{
    return &mutator->tokens.items[pick(mutator, mutator->tokens.count - 1)];
}

static Span pick_tokens(Mutator *mutator, int most)
{
    const Token *first = pick_token(mutator), *end = first + 1;
    for (int more = pick(mutator, most); more > 0 && end->kind != TOKEN_END; more--)
        end++;
    return (Span){first->offset, end->offset};
}

static Span pick_lines(Mutator *mutator, int most)
{
    const Token *first = last_token_of_line(pick_token(mutator)) + 1, *end = first;
    for (int count = 1 + pick(mutator, most); count > 0 && end->kind != TOKEN_END; count--)
        end = last_token_of_line(end) + 1;
    return (Span){first->offset, end->offset};
}

static const Token *pick_like(Mutator *mutator, const Token *model)
{
    const Token *token = pick_token(mutator);
    for (int tries = 0; tries < 20 && token->kind != model->kind; tries++)
        token = pick_token(mutator);
    return token;
}

/* Each change puts a copy of one span in the place of another; either may be empty. */
static void choose_change(Mutator *mutator, Span *place, Span *copy)
{
    int change = pick(mutator, 8);
    if (change < 3) {
        const Token *old = pick_token(mutator), *other = pick_like(mutator, old);
        *place = (Span){old->offset, token_end_offset(old)};
        *copy = (Span){other->offset, token_end_offset(other)};
        return;
    }
    bool takes_lines = change >= 6;
    *place = takes_lines ? pick_lines(mutator, 1 << pick(mutator, 7)) : pick_tokens(mutator, 4);
    *copy = takes_lines ? pick_lines(mutator, 3) : pick_tokens(mutator, 6);
    int emptied = pick(mutator, 3);
    if (emptied == 1)
        place->end = place->start;
    else if (emptied == 2)
        copy->end = copy->start;
}

static bool count_token(void *count, const Token *token)
{
    (void)token;
    return ++*(int *)count;
}

static int count_tokens(const uint8_t *data, size_t size)
{
    int count = 0;
    visit_tokens((const char *)data, size, (TokenVisitor){&count, NULL, count_token});
    return count;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    int count = seed % 3 ? count_tokens(data, size) : 0;
    if (count == 0)
        return LLVMFuzzerMutate(data, size, most);
    Arena *arena = arena_new();
    const char *text = arena_copy(arena, data, size);
    Mutator mutator = {scan_tokens(arena, text, size, (Survey){.count = count}), seed};
    Span place, copy;
    choose_change(&mutator, &place, &copy);

    Text changed = {.arena = arena};
    text_add_bytes(&changed, text, place.start);
    text_add_bytes(&changed, text + copy.start, copy.end - copy.start);
    text_add_bytes(&changed, text + place.end, size - place.end);
    size = changed.length < most ? changed.length : most;
    memcpy(data, changed.bytes, size);
    arena_free(arena);
    return size;
}
