find_package(nlohmann_json REQUIRED)
find_package(re2 REQUIRED)

tandem_library(logs
  SOURCES
    board/learning.cpp
    board/record.cpp
    board/signature.cpp
    board/trtexec.cpp
    borders.cpp
    causes/dla.cpp
    causes/engines.cpp
    causes/int8.cpp
    causes/known.cpp
    causes/models.cpp
    causes/nvinfer.cpp
    causes/shapes.cpp
    causes/system.cpp
    causes/warnings.cpp
    commands.cpp
    conclusion.cpp
    exports.cpp
    json_input.cpp
    landmarks/course.cpp
    landmarks/parser.cpp
    landmarks/placement.cpp
    landmarks/setup.cpp
    landmarks/timing.cpp
    layer_names.cpp
    logged_target.cpp
    mapping/differences.cpp
    mapping/node_finder.cpp
    mapping/numbering.cpp
    mapping/sites.cpp
    reader.cpp
    reading/lines.cpp
    reading/messages.cpp
    reading/prefix.cpp
    reading/wordings.cpp
    reading/wrapping.cpp
    recognition.cpp
    scribe.cpp
    transcript/complaints.cpp
    transcript/layer_lists.cpp
    transcript/parser_report.cpp
    transcript/profile_table.cpp
    transcript/refusals.cpp
  USES dla system
  PRIVATE nlohmann_json::nlohmann_json re2::re2)
