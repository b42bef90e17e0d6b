tandem_tests(engine
  SOURCES arena_test.cpp cpu_kernels_test.cpp emulation_test.cpp engine_file_test.cpp flexible_cpu.cpp op_specimens.cpp
    op_table_test.cpp planner_test.cpp random_arithmetic.cpp random_graph_test.cpp random_network_test.cpp
    random_op_test.cpp random_selection.cpp running.cpp
  USES engine cpu_backend cuda_loader)

# A sanitizer has an allocator of its own.
if(NOT TANDEM_SANITIZE)
  tandem_tests(allocation SOURCES allocation_test.cpp running.cpp USES engine cpu_backend)
endif()
