find_package(nlohmann_json REQUIRED)

tandem_library(api EXPORTED
  SOURCES
    agreement.cpp
    backend_choice.cpp
    board.cpp
    caches.cpp
    calibrate.cpp
    check.cpp
    compare.cpp
    convert.cpp
    convert_engine.cpp
    data.cpp
    engines.cpp
    exec.cpp
    explain.cpp
    fix.cpp
    fix_cures.cpp
    fix_summary.cpp
    infer.cpp
    infer_check.cpp
    infer_engines.cpp
    infer_files.cpp
    infer_job.cpp
    interruption.cpp
    output_files.cpp
    rules.cpp
    run_tensors.cpp
    runtime.cpp
    targets.cpp
    timing_cache.cpp
  PRIVATE tandem_cpu_backend tandem_cuda_loader tandem_dla tandem_engine tandem_formats tandem_logs tandem_passes
    tandem_vision nlohmann_json::nlohmann_json)

# Other projects know it as tandem::tandem. What it needs is its own affair, not their linker's.
set_target_properties(tandem_api PROPERTIES OUTPUT_NAME tandem EXPORT_NAME tandem)
target_compile_features(tandem_api INTERFACE cxx_std_20)
target_link_options(tandem_api INTERFACE $<INSTALL_INTERFACE:LINKER:--allow-shlib-undefined>)
tandem_find_libraries_from(tandem_api lib)
