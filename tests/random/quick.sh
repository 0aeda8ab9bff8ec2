# shellcheck shell=sh
# A fixed set of random programs. Only the first few go to OpenCL, whose builds are slow.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
    skip "the generator needs Python 3.10 or later"

targets=
for target in $(present_targets); do
    case " ${TARGETS:-$target} " in
    *" $target "*) targets="$targets $target" ;;
    esac
done
[ -n "$targets" ] || skip "this machine has none of the targets"

random() {
    TMPDIR=$SCRATCH python3 -B "$SOURCE_DIR/tests/random/main.py" "$@"
}

random --targets="$targets" --first=1 --count=3
[ "$targets" = " ocl" ] || random --targets="${targets% ocl}" --first=4 --count=20 --cflags=-O1
