tandem_library(graph
  SOURCES
    binding.cpp data_type.cpp evaluator.cpp folding_work.cpp graph.cpp host_memory.cpp inference.cpp node.cpp op.cpp
    shape.cpp tensor.cpp work.cpp
    ops/constant.cpp ops/convolution.cpp ops/detection.cpp ops/detection_plugins.cpp ops/elementwise.cpp
    ops/grid_sample.cpp ops/indexing.cpp ops/matrix.cpp ops/movement.cpp ops/normalization.cpp ops/pad.cpp
    ops/pooling.cpp ops/quantization.cpp ops/reduction.cpp ops/reshaping.cpp ops/resize.cpp ops/window.cpp)
