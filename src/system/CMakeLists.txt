tandem_library(system SOURCES cleanup.cpp drafts.cpp file_stream.cpp files.cpp process.cpp USES graph)
