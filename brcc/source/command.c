#include "source/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/interrupt.h"
#include "source/terminal.h"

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

pid_t command_fork(Command *command)
{
    if (command->is_echoed) {
        fputs("brcc: running", stderr);
        FOR_EACH (word, command->words)
            fprintf(stderr, " %s", *word);
        fputc('\n', stderr);
    }
    command_add(command, NULL);
    pid_t child = fork_interruptibly();
    if (child == 0 && command->temporary_folder)
        setenv("TMPDIR", command->temporary_folder, true);
    if (child < 0 && !is_interrupted())
        complain("cannot start '%s': %s", command->words.items[0], strerror(errno));
    return child;
}

void command_become(const Command *command)
{
    char *const *words = (char *const *)command->words.items;
    execvp(words[0], words);
    complain("cannot run the C compiler '%s': %s; set CC to name one", words[0], strerror(errno));
    _exit(STATUS_NOT_RUN);
}

bool command_wait(pid_t child, const char *name, int *status, struct rusage *used)
{
    while (child > 0 && wait4(child, status, 0, used) < 0)
        if (errno != EINTR)
            return !is_interrupted() && complain("cannot wait for '%s': %s", name, strerror(errno));
    forget_child();
    return child > 0;
}

void complain_of_signal(const char *name, int status)
{
    if (WIFSIGNALED(status))
        complain("'%s' was ended by signal %d", name, WTERMSIG(status));
}

bool command_run(Command *command)
{
    const char *name = command->words.items[0];
    pid_t child = command_fork(command);
    if (child == 0)
        command_become(command);
    int status;
    if (!command_wait(child, name, &status, NULL))
        return false;
    complain_of_signal(name, status);
    return status == 0;
}
