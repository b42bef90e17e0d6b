find_package(GTest REQUIRED)
include(GoogleTest)

foreach(folder support graph system formats passes dla quant backends engine logs report fuzz end_to_end)
  add_subdirectory(${folder})
endforeach()
