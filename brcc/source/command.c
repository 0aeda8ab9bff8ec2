#include "source/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/diagnostics.h"
#include "source/file.h"

Command compiler_command(Arena *arena, bool is_echoed)
{
    Command command = {.arena = arena, .is_echoed = is_echoed};
    const char *compiler = getenv("CC");
    command_add_split(&command, compiler ? compiler : "");
    if (command.words.count == 0)
        command_add(&command, "cc");
    return command;
}

void command_add(Command *command, const char *word)
{
    LIST_ADD(command->arena, command->words, word);
}

void command_add_all(Command *command, StringList words)
{
    FOR_EACH (word, words)
        command_add(command, *word);
}

void command_add_split(Command *command, const char *words)
{
    while (*(words += strspn(words, " \t\n"))) {
        size_t length = strcspn(words, " \t\n");
        command_add(command, arena_strndup(command->arena, words, length));
        words += length;
    }
}

/* The child's process id, or 0. */
static pid_t spawn(Command *command, const posix_spawn_file_actions_t *redirections)
{
    if (command->is_echoed) {
        fputs("brcc: running", stderr);
        FOR_EACH (word, command->words)
            fprintf(stderr, " %s", *word);
        fputc('\n', stderr);
    }
    command_add(command, NULL);
    char *const *words = (char *const *)command->words.items;
    pid_t child;
    int failure = posix_spawnp(&child, words[0], redirections, NULL, words, environ);
    if (failure && !command->is_silent)
        complain("cannot run the C compiler '%s': %s; set CC to name one", words[0],
                 strerror(failure));
    return failure ? 0 : child;
}

static bool succeeds(pid_t child, const char *name)
{
    if (!child)
        return false;
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return complain("cannot wait for '%s': %s", name, strerror(errno));
    if (WIFSIGNALED(status))
        return complain("'%s' was ended by signal %d", name, WTERMSIG(status));
    return WEXITSTATUS(status) == 0;
}

bool command_run(Command *command)
{
    pid_t child = spawn(command, NULL);
    return succeeds(child, command->words.items[0]);
}

static pid_t spawn_between(Command *command, int given, int printed)
{
    posix_spawn_file_actions_t redirections;
    posix_spawn_file_actions_init(&redirections);
    posix_spawn_file_actions_adddup2(&redirections, given, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&redirections, printed, STDOUT_FILENO);
    if (command->is_silent)
        posix_spawn_file_actions_addopen(&redirections, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = spawn(command, &redirections);
    posix_spawn_file_actions_destroy(&redirections);
    return child;
}

/* A nameless file holds the input, so that brcc never waits to write. The output is a pipe, so that
 * brcc can stop a filter that prints too much; it is widened, so that the filter seldom waits. */
Filter filter_start(Command *command, const Text *input)
{
    Filter filter = {.name = command->words.items[0]};
    int ends[2] = {-1, -1};
    FILE *given = tmpfile();
    if (given && fputs(text_string(input), given) >= 0 && fseek(given, 0, SEEK_SET) == 0 &&
        pipe2(ends, O_CLOEXEC) == 0) {
#ifdef F_SETPIPE_SZ
        fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
#endif
        filter.child = spawn_between(command, fileno(given), ends[1]);
        close(ends[1]);
    } else if (!command->is_silent) {
        complain("cannot write a temporary file: %s", strerror(errno));
    }
    if (given)
        fclose(given);
    filter.printed = ends[0];
    return filter;
}

bool filter_finish(Filter filter, Text *output)
{
    if (filter.printed < 0)
        return false;
    bool was_read = read_descriptor(filter.printed, MAX_SOURCE_BYTES, output);
    if (!was_read && errno != EFBIG)
        complain("cannot read what '%s' printed: %s", filter.name, strerror(errno));
    close(filter.printed);
    if (!was_read)
        waitpid(filter.child, NULL, 0); /* the broken pipe ends it */
    return was_read && succeeds(filter.child, filter.name);
}
