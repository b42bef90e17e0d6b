find_package(libjpeg-turbo CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_package(re2 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_program(TANDEM_FFMPEG ffmpeg DOC "Decodes video; where it is missing, the one on the PATH is run")

tandem_library(vision
  SOURCES
    detection/candidates.cpp
    detection/clustering.cpp
    detection/detector.cpp
    detection/list_parsers.cpp
    detection/score_parsers.cpp
    detection/table.cpp
    detection/yolo_parsers.cpp
    differences.cpp
    drawing.cpp
    feed.cpp
    image.cpp
    image_folder.cpp
    nvinfer/config.cpp
    nvinfer/document.cpp
    nvinfer/engine_keeping.cpp
    nvinfer/input.cpp
    nvinfer/interpreter.cpp
    nvinfer/keys.cpp
    nvinfer/labels.cpp
    nvinfer/lint_engine.cpp
    nvinfer/lint_keys.cpp
    nvinfer/lint_thresholds.cpp
    nvinfer/settings.cpp
    ppm.cpp
    preprocessing.cpp
    runner.cpp
    segmentation.cpp
    sources.cpp
    video.cpp
  USES engine
  PRIVATE libjpeg-turbo::turbojpeg PNG::PNG re2::re2 yaml-cpp::yaml-cpp)
set_source_files_properties(video.cpp PROPERTIES COMPILE_DEFINITIONS TANDEM_FFMPEG="${TANDEM_FFMPEG}")
