# Run at every build; it touches OUTPUT only when the commit has changed.
execute_process(COMMAND git -C "${SOURCE}" --git-dir=.git rev-parse --short=12 HEAD
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT
     "const char pendsweep_release[] = \"${RELEASE}\";\nconst char pendsweep_commit[] = \"${commit}\";\n")
