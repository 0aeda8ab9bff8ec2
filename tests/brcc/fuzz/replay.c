/* Runs the fuzzer's target on each file named, and prints brcc's messages and its verdict. */
#include <stdio.h>

#include "source/file.h"
#include "target.h"

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        Arena *arena = arena_new();
        Text input = {.arena = arena};
        if (!read_file(paths[i], MAX_SOURCE_BYTES, &input)) {
            perror(paths[i]);
            return 1;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)text_string(&input), input.length);
        printf("%s%s: %s\n", fuzz_messages, paths[i], fuzz_translation ? "translated" : "refused");
        fflush(stdout);
        arena_free(arena);
    }
    return 0;
}
