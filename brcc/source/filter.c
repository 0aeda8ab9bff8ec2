#include "source/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/diagnostics.h"
#include "source/file.h"

enum { MOST_SECONDS = 1, MOST_KILOBYTES = 160 << 10 };

static long limit_unless_set(int resource, long limit)
{
    struct rlimit current;
    return getrlimit(resource, &current) == 0 && current.rlim_cur == RLIM_INFINITY ? limit : 0;
}

/* With equal limits the end comes by SIGKILL, for which a compiler writes no crash report. */
static void set_limit(int resource, rlim_t limit)
{
    setrlimit(resource, &(struct rlimit){limit, limit});
}

static void become_filter(const Command *command, const Filter *filter, int given, int printed)
{
    dup2(given, STDIN_FILENO);
    dup2(printed, STDOUT_FILENO);
    if (filter->messages) {
        dup2(fileno(filter->messages), STDERR_FILENO);
        setenv("LC_ALL", "C", true);
    }
    /* clang takes a lack of memory for a crash, and would leave files for a bug report. */
    setenv("CCC_OVERRIDE_OPTIONS", "#+-fno-crash-diagnostics", false);

    /* brcc may be past them itself, so nothing after this allocates. */
    set_limit(RLIMIT_CORE, 0);
    if (filter->seconds)
        set_limit(RLIMIT_CPU, (rlim_t)filter->seconds);
    if (filter->kilobytes)
        set_limit(RLIMIT_DATA, (rlim_t)filter->kilobytes << 10);
    command_become(command);
}

/* A nameless file holds the input, so that brcc never waits to write. The output is a pipe, so that
 * brcc can stop a filter that prints too much; it is widened, so that the filter seldom waits. */
Filter filter_start(Command *command, const Text *input)
{
    Filter filter = {.name = command->words.items[0],
                     .child = -1,
                     .messages = command->is_silent ? tmpfile() : NULL,
                     .seconds = limit_unless_set(RLIMIT_CPU, MOST_SECONDS),
                     .kilobytes = limit_unless_set(RLIMIT_DATA, MOST_KILOBYTES)};
    int ends[2] = {-1, -1};
    FILE *given = tmpfile();
    if (given && fputs(text_string(input), given) >= 0 && fseek(given, 0, SEEK_SET) == 0 &&
        pipe2(ends, O_CLOEXEC) == 0) {
#ifdef F_SETPIPE_SZ
        fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
#endif
        filter.child = command_fork(command);
        if (filter.child == 0)
            become_filter(command, &filter, fileno(given), ends[1]);
        close(ends[1]);
    } else if (!command->is_silent) {
        complain("cannot write a temporary file: %s", strerror(errno));
    }
    if (given)
        fclose(given);
    filter.printed = ends[0];
    return filter;
}

static bool has_said(Filter filter, const char *words)
{
    char start[4096] = "";
    return filter.messages && pread(fileno(filter.messages), start, sizeof start - 1, 0) > 0 &&
           strstr(start, words);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* The limit counts clock ticks, and on a busy machine those run well ahead of the time that is
 * reported. A compiler's driver outlives the part that is killed, and says so. */
static bool ran_out_of_time(Filter filter, int status, const struct rusage *used)
{
    bool was_killed =
        (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) || has_said(filter, ": Killed");
    double seconds = seconds_of(used->ru_utime) + seconds_of(used->ru_stime);
    return filter.seconds && seconds > (was_killed ? 0.1 : 0.95) * (double)filter.seconds;
}

/* Whether it ended as a compiler does that finds fault with its input, or never began. */
static bool has_reported_error(Filter filter, int status)
{
    if (!filter.messages)
        return true;
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return (code == 1 || code == STATUS_NOT_RUN) &&
           (has_said(filter, "error:") || has_said(filter, "included from"));
}

/* Each compiler breaks down in its own way when memory runs out, and an array that failed to grow
 * may have left most of it unused. */
static FilterEnd reason_for_failure(Filter filter, int status, const struct rusage *used)
{
    if (ran_out_of_time(filter, status, used))
        return FILTER_RAN_OUT_OF_TIME;
    if (filter.kilobytes && used->ru_maxrss > filter.kilobytes / 5 &&
        !has_reported_error(filter, status))
        return FILTER_RAN_OUT_OF_MEMORY;
    complain_of_signal(filter.name, status);
    return FILTER_FAILED;
}

static FilterEnd await_end(Filter filter, Text *output)
{
    if (filter.printed < 0)
        return FILTER_FAILED;
    bool was_read = read_descriptor(filter.printed, MAX_SOURCE_BYTES, output);
    if (!was_read && errno != EFBIG)
        complain("cannot read what '%s' printed: %s", filter.name, strerror(errno));
    close(filter.printed); /* which ends a filter that is still printing */

    int status;
    struct rusage used;
    if (!command_wait(filter.child, filter.name, &status, &used))
        return FILTER_FAILED;
    if (!was_read)
        return output->length > MAX_SOURCE_BYTES ? FILTER_PRINTED_TOO_MUCH : FILTER_FAILED;
    return status == 0 ? FILTER_SUCCEEDED : reason_for_failure(filter, status, &used);
}

FilterEnd filter_finish(Filter filter, Text *output)
{
    FilterEnd end = await_end(filter, output);
    if (filter.messages)
        fclose(filter.messages);
    return end;
}
