find_package(nlohmann_json REQUIRED)

# The program carries the page, so that it needs no files beside it. Each style and script goes into the one file.
function(read_page_files variable)
  list(TRANSFORM ARGN PREPEND html/)
  set(joined "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()
read_page_files(styles theme.css page.css summary.css graph.css inspector.css chart.css)
read_page_files(scripts elements.js wiring.js layout.js wrapping.js drawing.js overview.js graph_view.js search.js
  inspector.js chart.js summaries.js legend.js page.js)
read_page_files(page page.html)
string(CONFIGURE "${page}" page @ONLY)
configure_file(html/page_text.h.in page_text.h @ONLY)

tandem_library(report
  SOURCES
    agreement_text.cpp
    build_text.cpp
    calibrate_views.cpp
    check_json.cpp
    check_text.cpp
    compare_advice.cpp
    compare_views.cpp
    convert_views.cpp
    estimate_text.cpp
    exec_json.cpp
    exec_text.cpp
    explain_json.cpp
    explain_text.cpp
    fix_json.cpp
    fix_text.cpp
    html_data.cpp
    html_views.cpp
    infer_json.cpp
    infer_text.cpp
    next_step.cpp
    rules_views.cpp
    statistics.cpp
    text.cpp
    trtexec_model.cpp
  PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(html_views.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
