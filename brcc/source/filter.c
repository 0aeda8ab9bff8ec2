#include "source/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/file.h"
#include "source/terminal.h"

static bool user_limits_memory(void)
{
    struct rlimit current;
    return getrlimit(RLIMIT_DATA, &current) == 0 && current.rlim_cur != RLIM_INFINITY;
}

static void become_filter(const Command *command, size_t memory, int given, int printed)
{
    dup2(given, STDIN_FILENO);
    dup2(printed, STDOUT_FILENO);
    if (command->is_silent)
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    /* clang takes a lack of memory for a crash, and would leave files for a bug report. */
    setenv("CCC_OVERRIDE_OPTIONS", "#+-fno-crash-diagnostics", false);

    /* brcc may be past the limit itself, so nothing after this allocates. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!user_limits_memory())
        setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
    command_become(command);
}

/* A nameless file holds the input, so that brcc never waits to write. The output is a pipe, so that
 * brcc can stop a filter that prints too much; it is widened, so that the filter seldom waits. */
Filter filter_start(Command *command, const Text *input, Bounds bounds)
{
    Filter filter = {.name = command->words.items[0], .child = -1, .bounds = bounds};
    int ends[2] = {-1, -1};
    FILE *given = tmpfile();
    if (given && fputs(text_string(input), given) >= 0 && fseek(given, 0, SEEK_SET) == 0 &&
        pipe2(ends, O_CLOEXEC) == 0) {
#ifdef F_SETPIPE_SZ
        fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
#endif
        filter.child = command_fork(command);
        if (filter.child == 0)
            become_filter(command, bounds.memory, fileno(given), ends[1]);
        close(ends[1]);
    } else if (!command->is_silent) {
        complain("cannot write a temporary file: %s", strerror(errno));
    }
    if (given)
        fclose(given);
    filter.printed = ends[0];
    return filter;
}

/* A child's figure starts at what it had from brcc before it became the filter. */
static size_t memory_held(const struct rusage *child)
{
    struct rusage own;
    getrusage(RUSAGE_SELF, &own);
    bool is_known = child->ru_maxrss > own.ru_maxrss && !user_limits_memory();
    return is_known ? (size_t)child->ru_maxrss << 10 : 0;
}

FilterEnd filter_finish(Filter filter, Text *output)
{
    if (filter.printed < 0)
        return (FilterEnd){0};
    bool was_read = read_descriptor(filter.printed, filter.bounds.output, output);
    if (!was_read && errno != EFBIG)
        complain("cannot read what '%s' printed: %s", filter.name, strerror(errno));
    close(filter.printed); /* which ends a filter that is still printing */

    int status;
    struct rusage used;
    if (!command_wait(filter.child, filter.name, &status, &used))
        return (FilterEnd){0};
    if (!was_read)
        return (FilterEnd){.has_printed_too_much = output->length > filter.bounds.output};
    complain_of_signal(filter.name, status);
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return (FilterEnd){.has_succeeded = code == 0,
                       .has_crashed = code != 0 && code != 1 && code != STATUS_NOT_RUN,
                       .memory = memory_held(&used)};
}
