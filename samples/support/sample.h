/* What every sample needs: options, timing, progress and a verdict. It is all in headers, so that
 * a sample builds from its one file. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <brook/brook.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LIKE_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

enum { STATUS_FAILED = 1, STATUS_WRONG_CALL = 2 };

static const char *sample_name = "sample";

LIKE_PRINTF(2) _Noreturn static inline void quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", sample_name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs(status == STATUS_WRONG_CALL ? "; try --help\n" : "\n", stderr);
    exit(status);
}

/* Prints the result of the sample's check of itself, and returns the exit status. */
LIKE_PRINTF(2) static inline int verdict(bool correct, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(correct ? "correct: " : "WRONG: ", stdout);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    return correct ? 0 : STATUS_FAILED;
}

/* The larger of two errors. Unlike fmax, it keeps a NaN. */
static inline double worst(double a, double b)
{
    return a > b || a != a ? a : b;
}

/* Memory */

static inline void *obtained(void *memory)
{
    if (!memory)
        quit(STATUS_FAILED, "out of memory");
    return memory;
}

/* An array of zeros. */
#define NEW(T, count) ((T *)obtained(calloc((count) > 0 ? (count) : 1, sizeof(T))))

static inline void *with_room_after(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? obtained(realloc(array, (count ? 2 * count : 1) * size)) : array;
}

/* Adds an element to an array that began as NULL, with a count of 0. */
#define APPEND(array, count, ...)                                                                  \
    ((array) = with_room_after(array, count, sizeof *(array)), (array)[count] = (__VA_ARGS__),     \
     (count)++)

/* Options. The variables hold the defaults. A bare argument is the value of --input. */

typedef struct Option {
    const char *name, *help;
    int *number, least, most;
    const char **path;
} Option;

static inline Option number_option(const char *name, int *value, int least, int most,
                                   const char *help)
{
    return (Option){name, help, value, least, most, NULL};
}

static inline Option path_option(const char *name, const char **value, const char *help)
{
    return (Option){name, help, NULL, 0, 0, value};
}

#define READ_OPTIONS(argc, argv, purpose, ...)                                                     \
    read_options(argc, argv, purpose, (const Option[]){__VA_ARGS__, {0}})

static inline void print_help(const char *purpose, const Option *options, bool takes_input)
{
    printf("usage: %s [OPTION...]%s\n%s\n\n", sample_name, takes_input ? " [FILE]" : "", purpose);
    for (const Option *option = options; option->name; option++) {
        int width = printf("  --%s %s", option->name, option->number ? "N" : "FILE");
        printf("%*s%s", width < 20 ? 20 - width : 1, "", option->help);
        if (option->number)
            printf(", %d to %d (default %d)", option->least, option->most, *option->number);
        else if (*option->path)
            printf(" (default %s)", *option->path);
        putchar('\n');
    }
    puts("  --help            print this text\n\nBRT_RUNTIME=ocl runs it on an OpenCL device.");
}

static inline void set_option(const Option *option, const char *text)
{
    if (option->path) {
        *option->path = text;
        return;
    }
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < option->least || value > option->most)
        quit(STATUS_WRONG_CALL, "--%s takes a whole number from %d to %d, not '%s'", option->name,
             option->least, option->most, text);
    *option->number = (int)value;
}

static inline void read_options(int argc, char **argv, const char *purpose, const Option *options)
{
    enum { MOST_OPTIONS = 16, FIRST_CODE = 256 };
    const char *slash = strrchr(argv[0], '/');
    sample_name = slash ? slash + 1 : argv[0];

    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    const Option *input = NULL;
    for (int i = 0; i < MOST_OPTIONS && options[i].name; i++) {
        table[i + 1] = (struct option){options[i].name, required_argument, NULL, FIRST_CODE + i};
        if (strcmp(options[i].name, "input") == 0)
            input = &options[i];
    }

    for (int code; (code = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (code == 'h') {
            print_help(purpose, options, input);
            exit(0);
        }
        if (code == ':')
            quit(STATUS_WRONG_CALL, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt && optopt != 'h')
            quit(STATUS_WRONG_CALL, "unknown option '-%c'", optopt);
        if (code == '?')
            quit(STATUS_WRONG_CALL, "unknown option '%s'", argv[optind - 1]);
        set_option(&options[code - FIRST_CODE], optarg);
    }
    if (optind < argc && input && !*input->path)
        set_option(input, argv[optind++]);
    if (optind < argc)
        quit(STATUS_WRONG_CALL, "unexpected argument '%s'", argv[optind]);
}

/* Timing:
 *
 *     TIMED("Brook") { ...work that gives the same result each time... }
 *
 * The first run also starts threads and builds kernels for the device. So the work is repeated,
 * unless it is long, and the best time is printed beside the first. */

#define TIMED(label) for (start_timing(); keep_timing(label);)

static struct {
    int runs;
    double started, first, best, repeating, last_progress;
    int percent;
    bool shows_progress;
} timing;

/* Waits for every kernel call so far. */
static inline double seconds_now(void)
{
    brt_finish();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline void end_progress(void)
{
    if (timing.shows_progress && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    timing.shows_progress = false;
    timing.last_progress = 0;
}

/* Call it in a long loop. It prints on stderr once a second. */
static inline void progress(const char *what, long long done, long long total)
{
    int percent = (int)(100 * done / total);
    bool is_known_to_be_short = timing.runs > 1 && timing.first < 1;
    if (is_known_to_be_short || percent == timing.percent)
        return;
    timing.percent = percent;
    double now = seconds_now();
    if (timing.last_progress == 0)
        timing.last_progress = now;
    if (now - timing.last_progress < 1)
        return;
    timing.last_progress = now;
    timing.shows_progress = true;
    fprintf(stderr, isatty(STDERR_FILENO) ? "\r\033[K%s: %d%%" : "%s: %d%%\n", what, percent);
}

static inline void start_timing(void)
{
    memset(&timing, 0, sizeof timing);
}

static inline bool keep_timing(const char *label)
{
    double elapsed = seconds_now() - timing.started;
    end_progress();
    if (timing.runs == 1)
        timing.first = timing.best = elapsed;
    if (timing.runs > 1) {
        timing.repeating += elapsed;
        timing.best = elapsed < timing.best ? elapsed : timing.best;
    }
    if (timing.runs <= 10 && timing.repeating < 0.2 && timing.first < 10) {
        timing.runs++;
        timing.started = seconds_now();
        return true;
    }
    printf("%s: %.3f ms (first run %.1f ms)\n", label, 1e3 * timing.best, 1e3 * timing.first);
    timing.runs = 0;
    return false;
}

/* The best time of the last TIMED, in seconds. */
static inline double best_time(void)
{
    return timing.best;
}

#endif
