# find_package(tandem) reads this. It is no export of the build's targets, which would bring along every private library.
if(NOT TARGET tandem::tandem)
  get_filename_component(tandem_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(tandem::tandem SHARED IMPORTED)
  set_target_properties(tandem::tandem PROPERTIES
    IMPORTED_LOCATION "${tandem_PREFIX}/lib/libtandem.so"
    IMPORTED_SONAME libtandem.so
    INTERFACE_INCLUDE_DIRECTORIES "${tandem_PREFIX}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    # What it needs, it finds by itself at run time; a linker with a sysroot would not.
    INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined)
endif()
