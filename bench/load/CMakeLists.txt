tine_library(tine_load
  SOURCES
    comparison.cpp findings.cpp html.cpp plan.cpp plot.cpp process.cpp recordings.cpp report.cpp
    run.cpp scenario.cpp schedule.cpp script.cpp served_turns.cpp server_metrics.cpp
    shaped_provider.cpp stage.cpp stand_in.cpp steadiness.cpp table.cpp tally.cpp tool_watch.cpp
    verdict.cpp wording.cpp
  USES tine_agents tine_mock)
tine_optimise_lightly(tine_load)
