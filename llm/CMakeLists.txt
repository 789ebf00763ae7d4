tine_library(tine_llm
  SOURCES
    anthropic_assembly.cpp anthropic_request.cpp attempt.cpp call.cpp chat_assembly.cpp
    chat_request.cpp constraint.cpp custom_provider.cpp event_frame.cpp failure.cpp
    http_provider.cpp key_keeper.cpp learnt_limits.cpp profile.cpp profile_data.cpp reasoning.cpp reply_stream.cpp request.cpp
    responses_assembly.cpp responses_request.cpp scheduler.cpp scripted_provider.cpp
    server_facts.cpp simd_json.cpp
  USES tine_net
  USES_PRIVATELY simdjson::simdjson tine_prompts)
tine_embed(tine_llm provider_profiles ${CMAKE_CURRENT_SOURCE_DIR}/profiles.yaml)
