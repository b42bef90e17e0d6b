tandem_tests(passes SOURCES fusion_test.cpp layout_test.cpp simplify_test.cpp USES passes)
