# shellcheck shell=sh
# A fixed set of random programs.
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

cpu=${targets% ocl}

# Builds with -O2 are slow, so they get two programs: one fused, one tiled.
for kind in chain product; do
    random --targets="$targets" --kinds $kind --count=1
done

# So are OpenCL's, which get a few of the kinds that a GPU schedules.
if [ "$cpu" != "$targets" ]; then
    random --targets=ocl --kinds grid reduction push --count=7 --cflags-every=2
    for seed in 1 7203; do # rows that teams share, and rows in segments
        random --targets=ocl --kinds rows --first=$seed --count=1 --cflags-every=2
    done
fi

[ -n "$cpu" ] || exit 0
random --targets="$cpu" --count=70 --batch=70 --cflags-every=2

# A wrong meaning is noticed.
BROOK_CFLAGS="$BROOK_CFLAGS -Dmin=max"
! random --targets="${cpu##* }" --kinds general --count=10 --cflags-every=2 >finds || fail "max passed for min"
grep ': wrong: ' finds
