find_package(Python REQUIRED COMPONENTS Interpreter)

tandem_runnable(tandem program)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  # By its path, since a cross build would run the target under the emulator.
  add_test(NAME end_to_end.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${script})
  set_tests_properties(end_to_end.${name} PROPERTIES ENVIRONMENT TANDEM=${program})
endforeach()

# The longest start first, so that neither core waits for them at the end.
set_tests_properties(end_to_end.test_tensorflow end_to_end.test_packages end_to_end.test_onnx_node_tests
  PROPERTIES COST 1000)
