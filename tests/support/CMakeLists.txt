add_library(tandem_test_support STATIC graph_builder.cpp random_graph.cpp random_network.cpp)
target_include_directories(tandem_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(tandem_test_support PUBLIC TANDEM_DOCS="${PROJECT_SOURCE_DIR}/docs")
target_link_libraries(tandem_test_support PUBLIC tandem_graph GTest::gmock)
