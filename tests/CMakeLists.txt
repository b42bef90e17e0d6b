find_package(GTest REQUIRED)
include(GoogleTest)

foreach(folder support graph system formats passes dla quant backends engine logs report end_to_end)
  add_subdirectory(${folder})
endforeach()
if(TANDEM_SANITIZE)
  add_subdirectory(fuzz)
endif()
