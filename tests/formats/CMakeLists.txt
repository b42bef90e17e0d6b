tandem_tests(formats SOURCES onnx_test.cpp USES formats)
