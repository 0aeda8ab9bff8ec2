# Private: the two steps of brook_add_sources, run with `cmake -P` during the build. Only CMake
# knows all the flags of a C file, so they are taken from the command that it has exported.

cmake_policy(VERSION 3.21...3.25)

# Copies the entry for C_FILE from COMMANDS to ENTRY, which keeps its date unless it changes.
function(extract_entry)
    file(READ "${COMMANDS}" commands)
    # string(JSON) would parse the whole text again for each entry.
    string(FIND "${commands}" "\"file\": \"${C_FILE}\"" place)
    if(place EQUAL -1)
        message(FATAL_ERROR "brook_add_sources: ${COMMANDS} has no command for ${C_FILE}")
    endif()
    string(SUBSTRING "${commands}" 0 ${place} before)
    string(FIND "${before}" "\n{" start REVERSE)
    string(SUBSTRING "${before}" ${start} -1 entry)
    file(WRITE "${ENTRY}.new" "${entry}\"file\": \"\"}\n")
    file(COPY_FILE "${ENTRY}.new" "${ENTRY}" ONLY_IF_DIFFERENT)
    file(REMOVE "${ENTRY}.new")
endfunction()

# brcc drops the compiler's name, the input and the output from the flags.
function(translate)
    file(READ "${ENTRY}" entry)
    string(JSON folder GET "${entry}" directory)
    string(JSON command GET "${entry}" command)
    string(REPLACE "$$" "$" command "${command}") # it is escaped for Make or Ninja
    separate_arguments(flags UNIX_COMMAND "${command}")
    set(ENV{CC} "${CC}")
    execute_process(
        COMMAND "${BRCC}" ${OPTIONS} -MF "${RULE}" -o "${C_FILE}" "${SOURCE}" --cflags ${flags}
        WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "brcc failed on ${SOURCE}")
    endif()
endfunction()

if(COMMANDS)
    extract_entry()
else()
    translate()
endif()
