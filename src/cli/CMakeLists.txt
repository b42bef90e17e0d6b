find_package(CLI11 REQUIRED)

add_executable(tandem
  board.cpp calibrate.cpp check.cpp compare.cpp completion.cpp convert.cpp data_flags.cpp examples.cpp exec.cpp
  explain.cpp fix.cpp infer.cpp main.cpp model_flags.cpp named_values.cpp page_flag.cpp progress.cpp rules.cpp
  shared_flags.cpp signals.cpp suggestions.cpp trtexec_flags.cpp waiting.cpp)
set_target_properties(tandem PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(tandem PRIVATE tandem_api tandem_report CLI11::CLI11)
target_compile_definitions(tandem PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
# Parsing flags takes microseconds; optimizing CLI11's templates would only slow the build.
target_compile_options(tandem PRIVATE -O0)
tandem_compile_by_folder(tandem)
tandem_install(tandem bin)
