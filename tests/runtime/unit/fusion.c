/* Fusion, seen from inside: what is stored, what runs how often, what fails, and random programs
 * against a model on the host. */
#include "kernels.h"

#include "core/stream.h"

#include <pthread.h>

enum { WIDTH = 260, HEIGHT = 130, LENGTH = WIDTH * HEIGHT };
static const shape grid = {{WIDTH, HEIGHT, 1, 1}}, origin;
static unsigned zero = 0, one = 1, three = 3;

/* o = a + 1, counting the elements that the CPU computes */
static atomic_size_t computed;
static void increment_span(const brt_span *span)
{
    computed += span->count;
    FOR_EACH_LANE (i)
        DATA(1)[i] = DATA(0)[i] + 1;
}
static const brt_parameter increment_parameters[] = {PARAMETER("a", INPUT, 0),
                                                     PARAMETER("o", OUTPUT, 0)};
KERNEL(increment, 0,
       "kernel increment\n"
       "input a: uint\n"
       "output o: uint\n"
       "    a: i32 = input a.0\n"
       "    sum: i32 = add a 1\n"
       "    output o.0 sum\n");

static void *memory_of(brt_stream stream)
{
    return window_of(stream)->storage->buffer->memory;
}

static unsigned sum_of(brt_stream stream)
{
    unsigned sum = 0;
    brt_stream none = uints((shape){{1, 1, 1, 1}}, NULL);
    CALL(total, HOST(&zero), HOST(&sum), STREAM(stream), STREAM(none));
    brt_release(none);
    return sum;
}

static void expect_all(brt_stream stream, unsigned value)
{
    unsigned *values = malloc(LENGTH * sizeof *values);
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = value;
    expect_uints(stream, values);
    free(values);
}

START_TEST(a_temporary_is_stored_only_when_it_is_read)
{
    brt_stream a = uints(grid, NULL), t = uints(grid, NULL), u = uints(grid, NULL);
    CALL(increment, STREAM(a), STREAM(t));
    CALL(axpy, HOST(&three), STREAM(t), STREAM(t), STREAM(u));
    ck_assert_uint_eq(sum_of(u), 4 * LENGTH);
    brt_finish();
    ck_assert(!memory_of(t) && !memory_of(u));
    expect_all(u, 4);
    ck_assert(!memory_of(t));
    expect_all(t, 1);
    brt_release(a), brt_release(t), brt_release(u);
}
END_TEST

START_TEST(fusion_can_be_turned_off)
{
    setenv("BRT_FUSION", "0", 1);
    brt_stream a = uints(grid, NULL), t = uints(grid, NULL);
    CALL(increment, STREAM(a), STREAM(t));
    ck_assert(memory_of(t) && computed == LENGTH);
    brt_release(a), brt_release(t);
}
END_TEST

START_TEST(every_call_is_computed_once)
{
    brt_stream a = uints(grid, NULL), t = uints(grid, NULL), u = uints(grid, NULL);
    size_t calls = 0;
    for (; calls < 3; calls++)
        CALL(increment, STREAM(a), STREAM(t));
    brt_finish();
    ck_assert_uint_eq(computed, calls * LENGTH);

    CALL(increment, STREAM(a), STREAM(t));
    sum_of(a);
    ck_assert_uint_eq(computed, ++calls * LENGTH);

    CALL(increment, STREAM(a), STREAM(u));
    brt_release(u);
    ck_assert_uint_eq(computed, ++calls * LENGTH);

    for (int i = 0; i < 100; i++, calls++) {
        CALL(increment, STREAM(a), STREAM(t));
        CALL(axpy, HOST(&zero), STREAM(t), STREAM(t), STREAM(a));
    }
    expect_all(a, 100);
    ck_assert_uint_eq(computed, calls * LENGTH);
    brt_release(a), brt_release(t);
}
END_TEST

START_TEST(a_result_that_is_always_read_again_is_seldom_computed_twice)
{
    brt_stream a = uints(grid, NULL);
    for (unsigned i = 1; i <= 100; i++) {
        CALL(increment, STREAM(a), STREAM(a));
        ck_assert_uint_eq(sum_of(a), i * LENGTH);
    }
    ck_assert_uint_le(computed, 110 * LENGTH);
    brt_release(a);
}
END_TEST

START_TEST(a_chain_runs_in_place)
{
    brt_stream a = uints(grid, NULL);
    expect_all(a, 0);
    void *memory = memory_of(a);
    for (int i = 0; i < 10; i++)
        CALL(increment, STREAM(a), STREAM(a));
    expect_all(a, 10);
    ck_assert_ptr_eq(memory_of(a), memory);
    brt_release(a);
}
END_TEST

START_TEST(a_small_source_is_copied_and_a_large_one_let_go)
{
    brt_stream row = uints((shape){{WIDTH, 1, 1, 1}}, NULL), t = uints(grid, NULL);
    brt_stream first = view(row, origin, (shape){{1, 1, 1, 1}});
    CALL(increment, STREAM(row), STREAM(t));
    sum_of(t);
    streamRead(first, &three);
    ck_assert(!memory_of(t) && sum_of(row) == 3);
    expect_all(t, 1);
    CALL(increment, STREAM(row), STREAM(t));
    CALL(increment, STREAM(row), STREAM(row));
    ck_assert_uint_eq(sum_of(t), LENGTH + 3 * HEIGHT);

    brt_stream large = uints((shape){{WIDTH, 3LL * HEIGHT, 1, 1}}, NULL), u = uints(grid, NULL);
    CALL(increment, STREAM(large), STREAM(u));
    sum_of(u);
    brt_release(large);
    brt_finish();
    ck_assert(memory_of(u));
    brt_release(row), brt_release(first), brt_release(t), brt_release(u);
}
END_TEST

START_TEST(a_pinned_stream_is_neither_deferred_nor_renamed)
{
    brt_error error;
    brt_stream a = uints(grid, NULL), t = uints(grid, NULL);
    CALL(increment, STREAM(a), STREAM(t));
    ck_assert(brt_stream_realize(window_of(a), &error));
    window_of(a)->storage->pinned = true;
    unsigned *memory = memory_of(a);
    memory[0] = 7;
    expect_all(t, 1);

    CALL(increment, STREAM(a), STREAM(t));
    memory[0] = 0;
    ck_assert_uint_eq(sum_of(t), LENGTH + 7);
    CALL(increment, STREAM(t), STREAM(t));
    CALL(increment, STREAM(t), STREAM(a));
    CALL(turn, STREAM(a), STREAM(a));
    ck_assert(memory_of(a) == memory && memory[0] == 3 && memory[LENGTH - 1] == 10);
    brt_release(a), brt_release(t);
}
END_TEST

START_TEST(many_recipes_at_once)
{
    brt_stream a = uints(grid, NULL), results[150];
    for (unsigned i = 0; i < COUNT(results); i++) {
        results[i] = uints(grid, NULL);
        CALL(increment, STREAM(a), STREAM(a));
        CALL(axpy, HOST(&one), STREAM(a), STREAM(a), STREAM(results[i]));
    }
    brt_release(a);
    for (unsigned i = 0; i < COUNT(results); i++) {
        expect_all(results[i], 2 * (i + 1));
        brt_release(results[i]);
    }
}
END_TEST

static char all_errors[16384];

static void add_error(const char *message)
{
    size_t used = strlen(all_errors);
    snprintf(all_errors + used, sizeof all_errors - used, "%.200s\n", message);
}

static void expect_errors_from(const char *start, const char *later)
{
    ck_assert_msg(strncmp(all_errors, start, strlen(start)) == 0 && strstr(all_errors, later),
                  "got '%.900s'", all_errors);
    all_errors[0] = '\0';
}

START_TEST(a_late_want_of_memory_names_its_call)
{
    brt_set_error_handler(add_error);
    brt_stream a = uints(grid, NULL), kept = uints(grid, NULL);
    brt_stream vast = uints((shape){{1LL << 29, 1LL << 29, 1, 1}}, NULL);
    CALL(increment, STREAM(a), STREAM(kept));
    brt_call((brt_site){"a.br", 9}, &increment, (brt_argument[]){STREAM(a), STREAM(vast)});
    ck_assert_str_eq(all_errors, "");
    CALL(increment, STREAM(vast), STREAM(kept));
    expect_errors_from("a.br:9: error: kernel 'increment': cannot allocate 1152921504606846976",
                       "stream 's' has no contents, since 'increment' failed at a.br:9");
    expect_all(kept, 1);
    brt_release(a), brt_release(kept), brt_release(vast);
    ck_assert_str_eq(all_errors, "");
}
END_TEST

/* The first of three fused calls does not build, or the second. */
START_TEST(a_late_failed_build_names_its_call)
{
    static brt_kernel broken;
    broken = increment;
    broken.name = "broken";
    broken.ir = (const char *const[]){"no kernel", NULL};
    brt_set_error_handler(add_error);
    brt_stream s[] = {uints(grid, NULL), uints(grid, NULL), uints(grid, NULL), uints(grid, NULL)};
    for (int i = 0; i < 3; i++)
        brt_call((brt_site){"a.br", i == _i ? 9 : 1}, i == _i ? &broken : &increment,
                 (brt_argument[]){STREAM(s[i]), STREAM(s[i + 1])});
    brt_finish();
    expect_errors_from("a.br:9: error: kernel 'broken': ",
                       "argument 'a' has no contents, since 'broken' failed at a.br:9");
    expect_all(s[_i], (unsigned)_i);
    for (int i = _i + 1; i < 4; i++) {
        sum_of(s[i]);
        expect_errors_from("", "has no contents");
        CALL(increment, STREAM(s[0]), STREAM(s[i]));
        expect_all(s[i], 1);
    }
    ck_assert_str_eq(all_errors, "");
    for (int i = 0; i < 4; i++)
        brt_release(s[i]);
}
END_TEST

/* A random program's streams, and what each should hold. */
enum { STREAMS = 5 };
typedef struct model {
    unsigned seed;
    brt_stream shared; /* holds ones; other threads read it too */
    brt_stream streams[STREAMS];
    unsigned values[STREAMS][LENGTH], result[LENGTH];
} model;

static unsigned choose(model *self, unsigned count)
{
    self->seed = self->seed * 1664525 + 1013904223;
    return (self->seed >> 16) % count;
}

static void write_half(model *self, unsigned from, unsigned to)
{
    shape half = {{WIDTH, HEIGHT / 2, 1, 1}};
    brt_stream lower = view(self->streams[from], origin, half);
    brt_stream upper = view(self->streams[to], (shape){{0, HEIGHT / 2}}, half);
    bool uploads = choose(self, 2);
    if (uploads)
        streamRead(upper, self->values[from]);
    else
        CALL(increment, STREAM(lower), STREAM(upper));
    for (size_t i = 0; i < LENGTH; i++)
        self->result[i] =
            i < LENGTH / 2 ? self->values[to][i] : self->values[from][i - LENGTH / 2] + !uploads;
    brt_release(lower), brt_release(upper);
}

/* Gives stream `o` a new value, and the same to `result`. */
static void write_randomly(model *self, unsigned a, unsigned b, unsigned o)
{
    brt_stream *s = self->streams;
    unsigned *result = self->result, action = choose(self, 12);
    const unsigned *x = self->values[a], *y = self->values[b];
    if (action < 6) {
        CALL(axpy, HOST(&three), STREAM(s[a]), STREAM(action ? s[b] : self->shared), STREAM(s[o]));
        for (size_t i = 0; i < LENGTH; i++)
            result[i] = 3 * x[i] + (action ? y[i] : 1);
    } else if (action < 8) {
        CALL(turn, STREAM(s[a]), STREAM(s[o]));
        for (size_t i = 0; i < LENGTH; i++)
            result[i] = x[LENGTH - 1 - i];
    } else if (action == 8) {
        brt_stream widths = uints(grid, NULL);
        CALL(number, STREAM(s[a]), STREAM(s[o]), STREAM(widths));
        brt_release(widths);
        for (size_t i = 0; i < LENGTH; i++)
            result[i] = self->values[o][i] + 1 + (unsigned)i;
    } else if (action == 9) {
        write_half(self, a, o);
    } else if (action == 10) {
        for (size_t i = 0; i < LENGTH; i++)
            result[i] = (unsigned)i * self->seed;
        streamRead(s[o], result);
    } else {
        brt_release(s[o]);
        s[o] = uints(grid, NULL);
        memset(result, 0, sizeof self->result);
    }
}

static bool holds_its_values(model *self, unsigned index)
{
    if (choose(self, 2)) {
        streamWrite(self->streams[index], self->result);
        return memcmp(self->result, self->values[index], sizeof self->result) == 0;
    }
    unsigned sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        sum += self->values[index][i];
    return sum_of(self->streams[index]) == sum;
}

static void *run_random_program(void *argument)
{
    model *self = argument;
    bool right = true;
    for (unsigned i = 0; i < STREAMS; i++)
        self->streams[i] = uints(grid, NULL);
    for (int step = 0; step < 1500 && right; step++) {
        unsigned a = choose(self, STREAMS), b = choose(self, STREAMS), o = choose(self, STREAMS);
        write_randomly(self, a, b, o);
        memcpy(self->values[o], self->result, sizeof self->result);
        if (choose(self, 8) == 0)
            right = holds_its_values(self, choose(self, STREAMS));
    }
    for (unsigned i = 0; i < STREAMS; i++) {
        right &= holds_its_values(self, i);
        brt_release(self->streams[i]);
    }
    return right ? NULL : "wrong";
}

/* One thread, then four, whose read-backs run each other's recipes. */
START_TEST(random_programs_match_the_model)
{
    static model models[4];
    pthread_t threads[COUNT(models)];
    unsigned count = _i == 0 ? 1 : COUNT(models);
    brt_stream shared = uints(grid, NULL);
    CALL(increment, STREAM(shared), STREAM(shared));
    for (unsigned i = 0; i < count; i++) {
        models[i].seed = count + i;
        models[i].shared = shared;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_random_program, &models[i]), 0);
    }
    for (unsigned i = 0; i < count; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        ck_assert_ptr_null(failure);
    }
    brt_release(shared);
}
END_TEST

static brt_stream inherited;

static int sum_inherited(void)
{
    return sum_of(inherited) == LENGTH;
}

START_TEST(a_child_inherits_recipes)
{
    inherited = uints(grid, NULL);
    CALL(increment, STREAM(inherited), STREAM(inherited));
    ck_assert_int_eq(status_of(sum_inherited), 1);
    expect_all(inherited, 1);
    brt_release(inherited);
}
END_TEST

static void add_tests(TCase *tests, bool opencl)
{
    tcase_add_test(tests, a_temporary_is_stored_only_when_it_is_read);
    tcase_add_test(tests, a_chain_runs_in_place);
    tcase_add_test(tests, a_late_want_of_memory_names_its_call);
    if (opencl) {
        tcase_add_loop_test(tests, a_late_failed_build_names_its_call, 0, 2);
        return;
    }
    tcase_add_test(tests, fusion_can_be_turned_off);
    tcase_add_test(tests, every_call_is_computed_once);
    tcase_add_test(tests, a_result_that_is_always_read_again_is_seldom_computed_twice);
    tcase_add_test(tests, a_small_source_is_copied_and_a_large_one_let_go);
    tcase_add_test(tests, a_pinned_stream_is_neither_deferred_nor_renamed);
    tcase_add_test(tests, many_recipes_at_once);
    tcase_add_loop_test(tests, random_programs_match_the_model, 0, 2);
    tcase_add_test(tests, a_child_inherits_recipes);
}

int main(void)
{
    return run_tests(add_tests);
}
