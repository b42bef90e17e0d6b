find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX REQUIRED)

tandem_schemas(tandem_format_schemas caffe/caffe.proto uff/uff.proto)

# The program carries the Python that drives tf2onnx, so that it needs no files beside it.
foreach(name branches.py freezing.py main.py nodes.py pruning.py)
  file(READ tensorflow/driver/${name} text)
  string(APPEND driver_files "{\"${name}\", R\"python(${text})python\"},")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tensorflow/driver/${name})
endforeach()
configure_file(tensorflow/driver_files.h.in driver_files.h @ONLY)

tandem_library(formats
  SOURCES
    endpoints.cpp file_kind.cpp model.cpp model_format.cpp node_writer.cpp npy.cpp protobuf_file.cpp ssd.cpp tao.cpp
    caffe/assembly.cpp caffe/deployment.cpp caffe/import.cpp caffe/layer.cpp caffe/net.cpp caffe/weights.cpp
    caffe/layers/arithmetic.cpp caffe/layers/detection.cpp caffe/layers/function.cpp caffe/layers/movement.cpp
    caffe/layers/normalization.cpp caffe/layers/reduction.cpp caffe/layers/resampling.cpp caffe/layers/window.cpp
    onnx/export.cpp onnx/functions.cpp onnx/import.cpp onnx/opsets.cpp onnx/own_plugins.cpp onnx/tensors.cpp
    tensorflow/checkpoint.cpp tensorflow/import.cpp
    uff/arithmetic.cpp uff/detection.cpp uff/file.cpp uff/import.cpp uff/inputs.cpp uff/movement.cpp uff/plugins.cpp
    uff/translation.cpp uff/windows.cpp
  USES graph system
  PRIVATE tandem_format_schemas ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
