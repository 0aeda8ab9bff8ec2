#!/bin/sh
# An interrupted brcc leaves no file and no process behind, and a lost output is an error.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

mkdir temporary work
write_program work/foo.br
"$BRCC" --exe -O0 work/foo.br
cp work/foo earlier

# This compiler stalls at one step, in a process of its own that has made a file. Then it has brcc
# interrupted.
cat >stalling <<END
#!/bin/sh
case " \$* " in
*"\$STEP"*)
    [ "\$STEP" = -MG ] || [ "\$STEP" = -dD ] || touch "\$TMPDIR/part"
    sleep 1000 &
    echo \$! >"$PWD/sleeper"
    kill -s "\$SIGNAL" \$PPID
    wait ;;
esac
exec $CC "\$@"
END
chmod +x stalling
echo '#include "absent.h"' >outer.h
echo '#include "outer.h"' >lacking.br

# interrupt SIGNAL STATUS STEP ARGUMENT...
interrupt() {
    signal=$1 status=$2 step=$3
    shift 3
    exits "$status" env --default-signal SIGNAL="$signal" STEP="$step" TMPDIR="$PWD/temporary" \
        CC="$PWD/stalling" "$BRCC" -O0 "$@"
    ! kill -0 "$(cat sleeper)" 2>/dev/null || fail "SIG$signal at '$step' left the compiler running"
    [ -z "$(ls -A temporary)" ] || fail "SIG$signal at '$step' left $(ls -AR temporary)"
    [ "$(find work -type f | wc -l)" -eq 2 ] || fail "SIG$signal at '$step' left $(ls -A work)"
    cmp earlier work/foo || fail "SIG$signal at '$step' harmed the earlier program"
    ! grep error messages || fail "SIG$signal at '$step' drew an error"
}
interrupt TERM 143 -dD work/foo.br
interrupt TERM 143 -MG lacking.br
interrupt TERM 143 ' -c ' --exe work/foo.br
interrupt HUP 129 -lbrook --exe --header work/foo.br
interrupt TERM 143 ' -c ' --run work/foo.br
interrupt INT 130 -lbrook --run work/foo.br

[ -w /dev/full ] || exit 0
for call in '--dump work/foo.br' '--dump -O0 --run work/foo.br' --help --version --devices; do
    # shellcheck disable=SC2086 # This is a list of words.
    exits 1 "$BRCC" $call >/dev/full
    says 'cannot write to the standard output: No space left'
done
[ ! -e work/foo.c ] || fail "a failed run left its output"
