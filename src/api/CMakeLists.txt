find_package(nlohmann_json REQUIRED)

tandem_library(api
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
    tandem_vision nlohmann_json::nlohmann_json
  INSTALL_IN lib)
set_target_properties(tandem_api PROPERTIES OUTPUT_NAME tandem)
