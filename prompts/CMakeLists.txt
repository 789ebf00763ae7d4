# What the machines use: no files, and no clock.
tine_library(tine_context
  SOURCES brief.cpp budget.cpp eviction.cpp citable_material.cpp layout.cpp small_talk.cpp words.cpp
  USES tine_protocols)
tine_embed(tine_context compaction_prompt ${CMAKE_CURRENT_SOURCE_DIR}/compaction.txt)

tine_library(tine_prompts
  SOURCES agents_md.cpp lint.cpp sections.cpp
  USES tine_context tine_text)
