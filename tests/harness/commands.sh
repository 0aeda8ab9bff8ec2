# shellcheck shell=sh
# What the tests of the command line share.
# shellcheck source=/dev/null
. "$HARNESS/functions.sh"

# exits STATUS COMMAND...: the command's messages are left in the file `messages`.
exits() {
    wanted=$1
    shift
    status=0
    "$@" 2>messages || status=$?
    [ "$status" -eq "$wanted" ] || fail "'$*' exited with $status, not $wanted: $(cat messages)"
}

says() {
    grep -qF -e "$1" messages || fail "no '$1' in: $(cat messages)"
}

# compile ARGUMENT...: as a user would, with every warning an error.
compile() {
    # shellcheck disable=SC2086 # These are lists of words.
    $CC -Wall -Wextra -Werror $BROOK_CFLAGS "$@" $BROOK_LIBS
}

# prints TEXT COMMAND...
prints() {
    wanted=$1
    shift
    got=$("$@") || fail "'$*' failed"
    [ "$got" = "$wanted" ] || fail "'$*' printed '$got', not '$wanted'"
}

# A program that prints its macro VALUE, as a kernel saw it, and its own line number, 14.
write_program() {
    cat >"$1" <<'END'
#include <stdio.h>
#ifndef VALUE
#define VALUE 7
#endif
kernel void fill(out int o<>)
{
    o = VALUE; // a comment
}
int main(int count, char **words)
{
    int s<1>, got;
    fill(s);
    streamWrite(s, &got);
    printf("%d %d%s\n", got, __LINE__, count > 1 ? words[1] : "");
    return count - 1;
}
END
}
