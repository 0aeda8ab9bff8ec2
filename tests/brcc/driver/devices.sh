#!/bin/sh
# brcc --devices lists what the machine has, under the names that select it.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

"$BRCC" --devices >listed
present=$(present_targets)
sets=$(sed -n 's/^  BRT_ISA=\([a-z0-9]*\).*/\1/p' listed | tac | xargs)
[ "$sets" = "${present% ocl}" ] || fail "the instruction sets are not '$present': $(cat listed)"
grep -qx "  BRT_ISA=${sets##* } (default)" listed || fail "the best set is not the default"

mkdir no_drivers
env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$PWD/no_drivers" "$BRCC" --devices >messages
says "BRT_ISA=scalar"
says "Install"
! grep -q BRT_DEVICE messages || fail "a device is listed without a driver"

case $present in
*ocl) ;;
*) exit 0 ;;
esac

# PoCL offers a device for each of these words. The runtime lists its own when none matches.
export POCL_DEVICES="basic pthread"
"$BRCC" --devices >listed
[ "$(grep -c '^  BRT_DEVICE=.*(default)' listed)" -eq 1 ] || fail "no default in: $(cat listed)"
write_program program.br
exits 1 env BRT_RUNTIME=ocl BRT_DEVICE=abacus "$BRCC" --run program.br
says "the devices are $(awk -F '[= ]+' '/^  BRT_DEVICE=/ {
    number = $3; getline; sub(/^ +/, ""); printf "%s%s (%s)", number ? ", " : "", number, $0
}' listed)"
