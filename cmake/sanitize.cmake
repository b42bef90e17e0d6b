# What the preset `sanitize` changes in the targets. One build serves the unit tests and the fuzzers.

# clang links the sanitizers' run-time into programs alone, so the libraries leave its symbols undefined.
target_link_options(tandem_options INTERFACE LINKER:-z,undefs)

# All else is compiled at -O0, in half the time. The reference evaluator is what the tests wait for.
target_compile_options(tandem_graph PRIVATE -O1)

set(ignored ${CMAKE_CURRENT_LIST_DIR}/sanitize-ignored.txt)
target_compile_options(tandem_options INTERFACE -fsanitize-ignorelist=${ignored})

# The libraries whose branches steer the fuzzers.
foreach(library graph formats passes dla quant backends engine logs vision)
  target_compile_options(tandem_${library} PRIVATE -fsanitize=fuzzer-no-link)
  # Optimized, our lambdas are inlined into those templates.
  if(NOT library STREQUAL graph)
    target_compile_options(tandem_${library} PRIVATE -fsanitize-coverage-ignorelist=${ignored})
  endif()
endforeach()

# Their loops ask to be vectorized, which the checks prevent.
set_source_files_properties(src/engine/accuracy/error_sums.cpp src/quant/weights.cpp
  TARGET_DIRECTORY tandem_engine tandem_quant PROPERTIES COMPILE_FLAGS -Wno-pass-failed)
