#!/bin/sh
# applications.sh DEVICES [small]: builds the samples that time themselves, or those that SAMPLES
# names, and prints the lines of a `times` table. `run` starts it in a scratch folder.
# shellcheck disable=SC2046,SC2086 # Flags and lists of plain words are split on purpose.
set -eu
devices=$1 small=${2:-}
folder=$(cd "$(dirname "$0")/../../samples" && pwd)
status=0

# needs FLAG: whether the command in the sample's first comment has it.
needs() { grep -q "brcc --run .* $1" "$source"; }

build() {
    flags=''
    if { needs -lpng && [ -z "${PNG_FLAGS:-}" ]; } || { needs -lfftw3f && [ -z "${FFTW_FLAGS:-}" ]; }; then
        echo "No library for the sample $name: skipped." >&2
        return 1
    fi
    ! needs -lpng || flags="$flags $PNG_FLAGS"
    ! needs -lfftw3f || flags="$flags $FFTW_FLAGS"
    "$BRCC" -o "$name.c" "$source" &&
        $CC -O2 -I"$folder" $BROOK_CFLAGS -o "$name" "$name.c" $BROOK_LIBS $flags && return
    status=1
    return 1
}

# measure COLUMN SETTING...
measure() {
    column=$1
    shift
    if env "$@" "./$name" $arguments >output 2>&1; then
        sed -n "s/^Brook: \([0-9.]*\) ms.*/$name $size \1 $column/p" output
        [ "$column" != '1 thread' ] || sed -n "s/^FFTW: \([0-9.]*\) ms.*/FFTW $size \1 $column/p" output
    else
        echo "The sample $name failed on $column: $(tail -n 1 output)" >&2
        status=1
    fi
}

for name in ${SAMPLES:-$(cd "$folder" && grep -l 'TIMED("Brook")' -- *.br | sed 's/\.br$//')}; do
    source=$folder/$name.br arguments=''
    build || continue
    [ -z "$small" ] || arguments=$(sed -n 's/^ \* Tested with: //p' "$source")
    size=$("./$name" $arguments --help | sed -n 's/^  --size .*(default \(.*\))$/\1/p')
    for device in $devices; do
        if [ "$device" = gpu ]; then
            measure GPU BRT_RUNTIME=ocl
        else
            measure '1 thread' BRT_RUNTIME=cpu BRT_THREADS=1
            [ "$(nproc)" -eq 1 ] || measure "$(nproc) threads" BRT_RUNTIME=cpu BRT_THREADS="$(nproc)"
        fi
    done
done
exit $status
