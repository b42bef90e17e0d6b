find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# Debian's pyconfig.h includes a file under /usr/include, where a compiler with a sysroot does not look.
if(Python_INCLUDE_DIRS MATCHES "^/usr/include/")
  add_compile_options(-idirafter/usr/include)
endif()
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  native/arguments.cpp native/commands.cpp native/module.cpp native/runtime.cpp)
tandem_compile_by_folder(_native)
target_include_directories(_native PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(_native PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE tandem_api tandem_graph tandem_report)
# Python's own symbols come from the interpreter.
target_link_libraries(_native PRIVATE -Wl,-z,undefs)

# This folder of the build works on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tandem)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS tandem/*.py tandem/*.pyi tandem/py.typed)
foreach(source ${sources})
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

if(TANDEM_PYTHON_DESTINATION)
  tandem_install(_native ${TANDEM_PYTHON_DESTINATION})
  install(FILES ${sources} DESTINATION ${TANDEM_PYTHON_DESTINATION})
endif()
