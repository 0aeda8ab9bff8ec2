/* Holds the vector gathers, scatters and interleaving stores against byte copies. The elements end
 * at an inaccessible page, then start at one, so that touching anything else is a crash. */
#include "forms.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* LEAF(format, type, bytes, is_signed, size, offset) for each way that a leaf is reached. */
#define WORD_LEAF(LEAF, size, offset) LEAF(i32, i32, 4, 0, size, offset)
#define NARROW_LEAVES(LEAF, bits, size, offset)                                                    \
    LEAF(i##bits, i32, (bits) / 8, 1, size, offset) LEAF(u##bits, i32, (bits) / 8, 0, size, offset)
/* clang-format off */
#define EACH_LEAF(LEAF)                                                                            \
    WORD_LEAF(LEAF, 4, 0) WORD_LEAF(LEAF, 8, 0) WORD_LEAF(LEAF, 8, 4)                              \
    WORD_LEAF(LEAF, 12, 0) WORD_LEAF(LEAF, 12, 4) WORD_LEAF(LEAF, 12, 8)                           \
    WORD_LEAF(LEAF, 16, 0) WORD_LEAF(LEAF, 16, 4) WORD_LEAF(LEAF, 16, 8) WORD_LEAF(LEAF, 16, 12)   \
    LEAF(f32, f32, 4, 0, 4, 0) LEAF(f32, f32, 4, 0, 20, 16)                                        \
    WORD_LEAF(LEAF, 28, 8) WORD_LEAF(LEAF, 28, 16) WORD_LEAF(LEAF, 36, 20)                         \
    LEAF(i64, i64, 8, 0, 8, 0) LEAF(f64, f64, 8, 0, 8, 0) LEAF(f64, f64, 8, 0, 24, 16)             \
    LEAF(i64, i64, 8, 0, 16, 8) LEAF(i64, i64, 8, 0, 24, 0)                                        \
    NARROW_LEAVES(LEAF, 8, 1, 0) NARROW_LEAVES(LEAF, 8, 2, 1) NARROW_LEAVES(LEAF, 8, 3, 2)         \
    NARROW_LEAVES(LEAF, 8, 4, 1) NARROW_LEAVES(LEAF, 8, 12, 11)                                    \
    NARROW_LEAVES(LEAF, 16, 2, 0) NARROW_LEAVES(LEAF, 16, 4, 2) NARROW_LEAVES(LEAF, 16, 6, 4)
/* clang-format on */

typedef enum Action { GATHER, SCATTER, PICK, PUT } Action;

typedef struct Access {
    Action action;
    char *base;
    uint32_t index[MAX_LANES], mask[MAX_LANES];
    char values[4 * 4 * MAX_LANES];
    int words, streaming;
} Access;

typedef struct Leaf {
    size_t bytes, size, offset;
    int is_signed;
    void (*access[BRT_ISA_COUNT])(Access *);
} Leaf;

BRT_KERNELS_BEGIN

#define ACCESSOR(target, P, format, type, size, offset)                                            \
    static target void access_##P##format##_##size##_##offset(Access *given)                       \
    {                                                                                              \
        P##i32 index, mask;                                                                        \
        P##type value;                                                                             \
        memcpy(&index, given->index, sizeof index);                                                \
        memcpy(&mask, given->mask, sizeof mask);                                                   \
        memcpy(&value, given->values, sizeof value);                                               \
        if (given->action == GATHER)                                                               \
            value = P##gather_##format(given->base, size, offset, index);                          \
        else if (given->action == SCATTER)                                                         \
            P##scatter_##format(given->base, size, offset, index, value, mask);                    \
        else if (given->action == PICK)                                                            \
            value = P##pick_##type((const P##type *)given->base, index);                           \
        else                                                                                       \
            P##put_##type((P##type *)given->base, index, value, mask);                             \
        memcpy(given->values, &value, sizeof value);                                               \
    }
#define ISA_ACCESSOR(isa, ...) ACCESSOR(BRT_TARGET_##isa, brt_##isa##_, __VA_ARGS__)
#define DEFINE_ACCESSORS(format, type, bytes, is_signed, size, offset)                             \
    EACH_VECTOR_ISA(ISA_ACCESSOR, format, type, size, offset)

EACH_LEAF(DEFINE_ACCESSORS)

#define WORD_STORER(isa, P)                                                                        \
    static BRT_TARGET_##isa void store_words_##isa(Access *given)                                  \
    {                                                                                              \
        P##isa##_i32 v[4];                                                                         \
        memcpy(v, given->values, sizeof v);                                                        \
        if (given->words == 1)                                                                     \
            P##isa##_store_i32(given->base, given->streaming, v[0]);                               \
        else if (given->words == 2)                                                                \
            P##isa##_store_words2(given->base, given->streaming, v[0], v[1]);                      \
        else if (given->words == 3)                                                                \
            P##isa##_store_words3(given->base, given->streaming, v[0], v[1], v[2]);                \
        else                                                                                       \
            P##isa##_store_words4(given->base, given->streaming, v[0], v[1], v[2], v[3]);          \
    }

EACH_VECTOR_ISA(WORD_STORER, brt_)

BRT_KERNELS_END

#define ACCESSOR_ADDRESS(isa, name) access_brt_##isa##_##name,
#define DESCRIBE(format, type, bytes, is_signed, size, offset)                                     \
    {bytes,                                                                                        \
     size,                                                                                         \
     offset,                                                                                       \
     is_signed,                                                                                    \
     {NULL, EACH_VECTOR_ISA(ACCESSOR_ADDRESS, format##_##size##_##offset)}},
#define STORER_ADDRESS(isa, prefix) prefix##isa,

static const Leaf leaves[] = {EACH_LEAF(DESCRIBE)};
static void (*const word_storers[])(Access *) = {NULL,
                                                 EACH_VECTOR_ISA(STORER_ADDRESS, store_words_)};

static void fill_randomly(char *bytes, size_t count)
{
    static uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (char)(state >> 24);
    }
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* A page of random bytes, with nothing accessible on either side. */
static char *guarded_page(void)
{
    char *pages = mmap(NULL, 3 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(pages, MAP_FAILED);
    char *page = pages + page_size();
    ck_assert_int_eq(mprotect(page, page_size(), PROT_READ | PROT_WRITE), 0);
    fill_randomly(page, page_size());
    return page;
}

/* Does by byte copies what `access` should, for elements at `memory`, of which the first has the
 * number `first`. */
static void imitate(const Leaf *leaf, size_t lanes, Access *access, char *memory, uint32_t first)
{
    Action action = access->action;
    size_t lane_bytes = leaf->bytes == 8 ? 8 : 4;
    for (size_t lane = 0; lane < lanes; lane++) {
        size_t element = access->index[lane] - first;
        if (action == PICK || action == PUT)
            element = element * lanes + lane;
        char *stored = memory + element * leaf->size + leaf->offset;
        char *value = access->values + lane * lane_bytes;
        if (action == GATHER || action == PICK) {
            memset(value, leaf->is_signed && stored[leaf->bytes - 1] & 0x80 ? -1 : 0, lane_bytes);
            memcpy(value, stored, leaf->bytes);
        } else if (access->mask[lane]) {
            memcpy(stored, value, leaf->bytes);
        }
    }
}

static void check_access(const Leaf *leaf, int form, Action action, int at_end, uint32_t first)
{
    size_t lanes = forms[form].lanes;
    size_t bytes = leaf->size * (action == PICK || action == PUT ? lanes * lanes : lanes);
    char *elements = guarded_page() + (at_end ? page_size() - bytes : 0);
    char wanted_memory[8 * MAX_LANES * MAX_LANES];
    memcpy(wanted_memory, elements, bytes);

    Access access = {action, (char *)((uintptr_t)elements - first * leaf->size), {0}, {0}, {0}, 0,
                     0};
    fill_randomly(access.values, sizeof access.values);
    for (size_t lane = 0; lane < lanes; lane++) {
        /* The first and the last element occur, and some lanes collide. */
        access.index[lane] = first + (uint32_t)(lanes - 1 - (lane == 2 ? 0 : lane));
        access.mask[lane] = lane % 4 == 1 ? 0 : UINT32_MAX;
    }
    Access wanted = access;
    imitate(leaf, lanes, &wanted, wanted_memory, first);
    leaf->access[form](&access);
    ck_assert_msg(memcmp(access.values, wanted.values, sizeof access.values) == 0 &&
                      memcmp(elements, wanted_memory, bytes) == 0,
                  "%s: action %d on %zu bytes at %zu of %zu", forms[form].name, action, leaf->bytes,
                  leaf->offset, leaf->size);
}

START_TEST(leaves_move_as_bytes_do)
{
    const Leaf *leaf = &leaves[_i];
    Action last = leaf->bytes >= 4 && leaf->size == leaf->bytes ? PUT : SCATTER;
    for (int form = BRT_ISA_BASELINE; form < form_limit(); form++)
        for (Action action = GATHER; action <= last; action++) {
            check_access(leaf, form, action, 0, 0);
            check_access(leaf, form, action, 1, 0);
        }
}
END_TEST

START_TEST(indices_are_unsigned)
{
    for (int form = BRT_ISA_BASELINE; form < form_limit(); form++)
        for (Action action = GATHER; action <= SCATTER; action++) {
            check_access(&leaves[_i], form, action, 1, 0x80000000 - 2);
            check_access(&leaves[_i], form, action, 1, UINT32_MAX - MAX_LANES);
        }
}
END_TEST

START_TEST(words_are_interleaved)
{
    size_t lanes = forms[_i].lanes;
    for (int variant = 0; variant < 8; variant++) {
        Access access = {.words = variant / 2 + 1, .streaming = variant % 2};
        size_t words = (size_t)access.words;
        access.base = guarded_page() + (access.streaming ? page_size() - 4 * words * lanes : 4);
        fill_randomly(access.values, sizeof access.values);
        word_storers[_i](&access);
        for (size_t i = 0; i < words * lanes; i++)
            ck_assert_mem_eq(access.base + 4 * i,
                             access.values + 4 * (i % words * lanes + i / words), 4);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("memory");
    int leaf_count = sizeof leaves / sizeof leaves[0];
    tcase_add_loop_test(tests, leaves_move_as_bytes_do, 0, leaf_count);
    tcase_add_loop_test(tests, indices_are_unsigned, 0, leaf_count);
    tcase_add_loop_test(tests, words_are_interleaved, BRT_ISA_BASELINE, form_limit());
    return run_tests("support memory", tests);
}
