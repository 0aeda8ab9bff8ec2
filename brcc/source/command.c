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

static bool spawn_and_wait(Command *command, const posix_spawn_file_actions_t *redirections)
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
    if (failure && command->is_silent)
        return false;
    if (failure)
        return complain("cannot run the C compiler '%s': %s; set CC to name one", words[0],
                        strerror(failure));
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return complain("cannot wait for '%s': %s", words[0], strerror(errno));
    if (WIFSIGNALED(status))
        return complain("'%s' was ended by signal %d", words[0], WTERMSIG(status));
    return WEXITSTATUS(status) == 0;
}

bool command_run(Command *command)
{
    return spawn_and_wait(command, NULL);
}

static bool filter_through_files(Command *command, FILE *input, FILE *printed, Text *output)
{
    posix_spawn_file_actions_t redirections;
    posix_spawn_file_actions_init(&redirections);
    posix_spawn_file_actions_adddup2(&redirections, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&redirections, fileno(printed), STDOUT_FILENO);
    if (command->is_silent)
        posix_spawn_file_actions_addopen(&redirections, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool succeeded = spawn_and_wait(command, &redirections);
    posix_spawn_file_actions_destroy(&redirections);
    if (!succeeded)
        return false;
    if (lseek(fileno(printed), 0, SEEK_SET) != 0 || !read_descriptor(fileno(printed), output))
        return complain("cannot read what '%s' printed: %s", command->words.items[0],
                        strerror(errno));
    return true;
}

/* Nameless files take the place of pipes, so that neither side ever waits for the other. */
bool command_filter(Command *command, const Text *input, Text *output)
{
    FILE *given = tmpfile(), *printed = tmpfile();
    bool succeeded =
        given && printed && fputs(text_string(input), given) >= 0 && fseek(given, 0, SEEK_SET) == 0;
    if (succeeded)
        succeeded = filter_through_files(command, given, printed, output);
    else
        complain("cannot write a temporary file: %s", strerror(errno));
    if (given)
        fclose(given);
    if (printed)
        fclose(printed);
    return succeeded;
}
