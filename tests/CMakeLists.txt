find_package(GTest REQUIRED)
include(GoogleTest)

# Test code runs for milliseconds; optimizing it would only slow the build.
tandem_precompile(tandem_test_headers HEADERS <gmock/gmock.h> OPTIONS -O0 USES GTest::gmock)

foreach(folder support graph system formats passes dla quant backends engine logs report fuzz end_to_end)
  add_subdirectory(${folder})
endforeach()
