tandem_library(api
  SOURCES check.cpp convert.cpp exec.cpp fix.cpp fix_summary.cpp output_files.cpp rules.cpp run_tensors.cpp
  PRIVATE tandem_cpu_backend tandem_cuda_loader tandem_dla tandem_engine tandem_formats tandem_passes)
