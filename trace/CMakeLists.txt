tine_library(tine_trace
  SOURCES
    checkpoint.cpp decoder.cpp difference.cpp encoder.cpp export.cpp journals.cpp lines.cpp
    otlp.cpp outline.cpp packer.cpp reader.cpp recorded_turns.cpp session_trace.cpp timeline.cpp
    critical_path.cpp fork_log.cpp labels.cpp summary.cpp
  USES tine_protocols)
target_compile_definitions(tine_trace PRIVATE TINE_VERSION="${PROJECT_VERSION}")
