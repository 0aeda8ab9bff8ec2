#!/bin/sh
# A library of kernels can be closed with calls outstanding, and another opened in its place.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

[ -f "$BUILD_DIR/runtime/.libs/libbrook.so" ] || skip "there is no shared library"

cat >plugin.br <<'END'
kernel void add(int a<>, out int o<>) { o = a + STEP; }
/* Neither call need have begun when the library is closed, and the second absorbs the first. */
void work(brt_stream *between, brt_stream *last)
{
    int zeros<100000>;
    *between = streamCreate(int, 100000);
    *last = streamCreate(int, 100000);
    add(zeros, *between);
    add(*between, *last);
}
END
cat >main.c <<'END'
#include <brook/brook.h>
#include <dlfcn.h>
#include <stdio.h>
static void print(const char *message)
{
    fprintf(stderr, "%s\n", message);
}
int main(int count, char **paths)
{
    brt_set_error_handler(print);
    for (int i = 1; i < count; i++) {
        static int first[100000], second[100000];
        brt_stream between, last;
        void *plugin = dlopen(paths[i], RTLD_NOW);
        void (*work)(brt_stream *, brt_stream *) = dlsym(plugin, "work");
        work(&between, &last);
        if (i > 1)
            brt_finish(); /* builds programs for the library's own kernel */
        dlclose(plugin);
        streamWrite(last, second);
        streamWrite(between, first);
        streamWrite(between, NULL); /* the message names the stream */
        brt_release(between), brt_release(last);
        printf("%d,%d;", first[0], second[99999]);
    }
}
END
for step in 1 3; do
    "$BRCC" -DSTEP=$step plugin.br
    compile -DSTEP=$step -shared -fPIC -o $step.so plugin.c
done
compile -o main main.c -ldl

for target in $(present_targets); do
    prints "1,2;3,6;1,2;" on_target "$target" ./main ./1.so ./3.so ./1.so 2>messages
    says "streamWrite of 'plugin.br:6'"
done

# A stream that a closed library's call has spoiled still names that call.
cat >spoils.br <<'END'
kernel void endless(out char o<>) { o = 1; }
brt_stream spoil(void)
{
    brt_stream exabyte = streamCreate(char, 1 << 30, 1 << 30);
    endless(exabyte);
    brt_finish();
    return exabyte;
}
END
cat >reads.c <<'END'
#include <brook/brook.h>
#include <dlfcn.h>
static void ignore(const char *message)
{
    (void)message;
}
int main(void)
{
    brt_set_error_handler(ignore);
    void *plugin = dlopen("./spoils.so", RTLD_NOW);
    static brt_stream spoiled;
    spoiled = ((brt_stream(*)(void))dlsym(plugin, "spoil"))();
    dlclose(plugin);
    brt_set_error_handler(0);
    brt_write(BRT_HERE, spoiled, &plugin);
}
END
"$BRCC" spoils.br
compile -shared -fPIC -o spoils.so spoils.c
compile -o reads reads.c -ldl
for target in $(present_targets); do
    exits 1 on_target "$target" ./reads
    says "has no contents, since 'endless' failed at spoils.br:5"
done

# A library that stays open may leave a call behind at exit.
cat >stays.c <<'END'
#include <brook/brook.h>
void work(brt_stream *, brt_stream *);
int main(void)
{
    static brt_stream between, last;
    work(&between, &last);
}
END
compile -o stays stays.c ./1.so
for target in $(present_targets); do
    exits 0 on_target "$target" ./stays
done
