tandem_tests(system SOURCES files_test.cpp USES system)
