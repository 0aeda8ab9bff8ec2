#include "core/leaves.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char letters[] = ".?bBhHiIlLxXfd"; /* by brt_scalar */
static const char either_sign[] = "..1.2.4.8";

brt_scalar brt_leaf_scalar(char letter)
{
    const char *exact = strchr(letters, letter), *loose = strchr(either_sign, letter);
    return (brt_scalar)(exact ? exact - letters : loose ? loose - either_sign : 0);
}

static size_t size_of(char letter)
{
    return brt_max(brt_scalar_size(brt_leaf_scalar(letter)), 1);
}

static bool has_either_sign(char letter)
{
    return letter >= '1' && letter <= '8';
}

static bool is_integer(char letter)
{
    return brt_leaf_scalar(letter) >= BRT_CHAR && brt_leaf_scalar(letter) < BRT_FLOAT;
}

static bool letters_agree(char a, char b)
{
    return a == b || ((has_either_sign(a) || has_either_sign(b)) && is_integer(a) &&
                      is_integer(b) && size_of(a) == size_of(b));
}

static size_t count_agreeing(const char *a, const char *b)
{
    size_t count = 0;
    while (a[count] && b[count] && letters_agree(a[count], b[count]))
        count++;
    return count;
}

bool brt_leaves_agree(const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return true;
    size_t end = count_agreeing(a, b);
    return a[end] == b[end] || a[end] == '*' || b[end] == '*';
}

brt_label brt_element_contrast(brt_element own, brt_element other)
{
    if (!brt_same_type(own.type, other.type) || brt_leaves_agree(own.leaves, other.leaves))
        return brt_type_label(own.type);
    size_t index = count_agreeing(own.leaves, other.leaves), offset = 0;
    for (size_t i = 0; i < index; i++)
        offset += size_of(own.leaves[i]);
    char letter = own.leaves[index];
    brt_label leaf = {"padding"}, label;
    if (brt_leaf_scalar(letter) != BRT_STRUCT)
        leaf = brt_type_label((brt_type){brt_leaf_scalar(letter), (unsigned)size_of(letter)});
    snprintf(label.text, sizeof label.text, "a struct with %.16s at byte %zu", leaf.text, offset);
    return label;
}

/* Reading a sample. */

/* The widest come first, since a narrow integer looks like the start of a wide one. */
static const struct {
    char letter;
    const void *bytes;
} samples[] = {
    {'d', &(const double){BRT_SAMPLE}},  {'8', &(const int64_t){BRT_SAMPLE}},
    {'f', &(const float){BRT_SAMPLE}},   {'4', &(const int32_t){BRT_SAMPLE}},
    {'2', &(const int16_t){BRT_SAMPLE}}, {'1', &(const int8_t){BRT_SAMPLE}},
    {'?', &(const bool){true}},          {'.', &(const char){0}},
};

/* The leaf that starts these bytes, or 0 if it is none that a kernel could have. */
static char letter_at(const unsigned char *bytes, size_t left, bool is_marked)
{
    if (is_marked)
        return *bytes <= BRT_DOUBLE && size_of(letters[*bytes]) <= left ? letters[*bytes] : 0;
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        size_t size = size_of(samples[i].letter);
        if (size <= left && memcmp(bytes, samples[i].bytes, size) == 0)
            return samples[i].letter;
    }
    return 0;
}

enum { MOST_LETTERS = 4096, MOST_PADDING = sizeof(double) - 1 };

/* A gap that no leaf's alignment explains hides something that the initialiser has passed over,
 * such as the rest of a union. Then, as after a leaf of another kind, nothing is certain. */
static bool read_sample(char leaves[MOST_LETTERS], size_t size, brt_layout layout)
{
    const unsigned char *sample = layout.brt_sample;
    size_t count = 0, offset = 0, gap = 0, widest_gap = 0, widest_leaf = 0;
    while (offset < size && gap <= MOST_PADDING && count < MOST_LETTERS - 2) {
        char letter = letter_at(sample + offset, size - offset, layout.brt_is_marked);
        if (!letter)
            return false;
        leaves[count++] = letter;
        offset += size_of(letter);
        widest_leaf = brt_max(widest_leaf, size_of(letter));
        widest_gap = brt_max(widest_gap, letter == '.' ? 0 : gap);
        gap = letter == '.' ? gap + 1 : 0;
    }
    if (layout.brt_is_whole && offset == size) {
        widest_gap = brt_max(widest_gap, gap);
    } else {
        count -= gap;
        leaves[count++] = '*';
    }
    leaves[count] = '\0';
    return widest_gap < widest_leaf;
}

/* A program has few structs, so each string is kept for good. That spares windows any counting, and
 * outlasts the library that declared the struct. */
typedef struct kept {
    struct kept *next;
    char leaves[];
} kept;

static const char *keep(const char *leaves)
{
    static _Atomic(kept *) latest;
    for (const kept *old = atomic_load(&latest); old; old = old->next)
        if (strcmp(old->leaves, leaves) == 0)
            return old->leaves;
    size_t size = strlen(leaves) + 1;
    kept *fresh = malloc(sizeof *fresh + size);
    if (!fresh)
        return NULL;
    memcpy(fresh->leaves, leaves, size);
    fresh->next = atomic_load(&latest);
    while (!atomic_compare_exchange_weak(&latest, &fresh->next, fresh))
        continue;
    return fresh->leaves;
}

bool brt_find_leaves(const char **leaves, brt_type type, brt_layout layout, brt_error *error)
{
    char sampled[MOST_LETTERS];
    *leaves = NULL;
    if (type.scalar != BRT_STRUCT ||
        !(layout.brt_leaves || (layout.brt_sample && read_sample(sampled, type.size, layout))))
        return true;
    *leaves = keep(layout.brt_leaves ? layout.brt_leaves : sampled);
    return *leaves || BRT_FAIL(error, "out of memory");
}
