# docs/fuzzing.md says how to run these.
find_package(ONNX REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

function(add_fuzz_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_library(fuzz_${name} OBJECT ${name}.cpp)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PUBLIC tandem_graph ${arg_USES})
endfunction()

add_fuzz_objects(harness)
add_fuzz_objects(mutation USES protobuf::libprotobuf)
add_fuzz_objects(placing USES tandem_dla)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz.seeds COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
set_tests_properties(fuzz.seeds PROPERTIES
  FIXTURES_SETUP seeds ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/end_to_end)

# add_fuzzer(NAME library...) defines the program tests/NAME_fuzzer, and a test that replays its seeds.
function(add_fuzzer name)
  add_fuzz_objects(${name} USES ${ARGN})
  add_executable(${name}_fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_fuzzer PRIVATE fuzz_harness fuzz_${name} ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz.${name} COMMAND ${name}_fuzzer -runs=0 ${seeds}/${name})
  set_tests_properties(fuzz.${name} PROPERTIES FIXTURES_REQUIRED seeds ENVIRONMENT TANDEM_FUZZ_REPLAY=1)
endfunction()

add_fuzzer(cache tandem_quant)
add_fuzzer(caffe fuzz_mutation fuzz_placing tandem_formats)
add_fuzzer(engine fuzz_mutation tandem_cpu_backend tandem_engine ${XXHASH_LIBRARY})
add_fuzzer(log tandem_logs)
add_fuzzer(npy tandem_formats)
add_fuzzer(nvinfer tandem_vision)
add_fuzzer(onnx fuzz_mutation fuzz_placing tandem_formats ONNX::onnx_proto)
add_fuzzer(uff fuzz_mutation fuzz_placing tandem_formats)
