#!/bin/sh
# What a program makes of BRT_RUNTIME and its kin. A wrong setting never falls back to another.
# shellcheck disable=SC2086 # $CC and the flags are lists of words.
. "$HARNESS/functions.sh"

cp "$SOURCE_DIR/samples/add.br" .
"$BRCC" add.br
$CC -O2 $BROOK_CFLAGS -o add add.c $BROOK_LIBS

# accepted STDERR SETTING...
accepted() {
    wanted=$1
    shift
    env "$@" ./add >stdout 2>stderr || fail "$* was refused: $(cat stderr)"
    [ "$(cat stderr)" = "$wanted" ] || fail "$* printed: $(cat stderr)"
}

# refused PATTERN SETTING...
refused() {
    pattern="^add.br:[0-9]*: error: stream 'a': $1"
    shift
    status=0
    env "$@" ./add >stdout 2>stderr || status=$?
    [ $status -eq 1 ] || fail "$* gave status $status"
    [ ! -s stdout ] || fail "the program ran under $*"
    grep -q "$pattern" stderr || fail "$* printed: $(cat stderr)"
}

accepted "" BRT_RUNTIME=CPU
accepted "" BRT_RUNTIME= BRT_ISA= BRT_THREADS=
refused "unknown BRT_RUNTIME 'cuda'; the runtimes are cpu and ocl$" BRT_RUNTIME=cuda
refused "unknown BRT_ISA 'mmx'; the choices are avx512, avx2, baseline and scalar$" BRT_ISA=mmx
refused "BRT_THREADS is '0', but must be a number from 1 to" BRT_THREADS=0
refused "BRT_THREADS is '2x', but must be a number from 1 to" BRT_THREADS=2x
refused "BRT_TUNE is 'yes', but must be 0 or 1$" BRT_TUNE=yes
refused "BRT_PROFILE is 'yes', but must be 0 or 1$" BRT_PROFILE=yes
refused "cannot write BRT_TRACE 'nowhere/trace.json': " BRT_TRACE=nowhere/trace.json

mkdir no_drivers
refused ".*OpenCL" -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$PWD/no_drivers" BRT_RUNTIME=ocl

present=$(present_targets)
case $present in
*avx512*) ;;
*) refused "BRT_ISA is 'avx512', which this CPU lacks" BRT_ISA=avx512 ;;
esac
case $present in
*ocl)
    accepted "" BRT_RUNTIME=Ocl BRT_DEVICE=0
    for old in ogl dx9 ctm CAL; do
        accepted "brook: note: BRT_RUNTIME=$old now means ocl" BRT_RUNTIME=$old
    done
    refused ".*BRT_DEVICE.*abacus" BRT_RUNTIME=ocl BRT_DEVICE=abacus
    refused ".*BRT_DEVICE.*999" BRT_RUNTIME=ocl BRT_DEVICE=999
    ;;
esac
