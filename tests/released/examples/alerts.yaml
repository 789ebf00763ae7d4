# Prometheus rules for `tine serve`. The thresholds are a start, not a recommendation.
groups:
  - name: tine
    rules:
      - alert: TineTurnsFail
        expr: sum(rate(tine_turns_total{status="failed"}[10m])) / sum(rate(tine_turns_total[10m])) > 0.05
        for: 10m
        annotations: {summary: More than 5% of turns fail or are cancelled. The model calls' outcomes say why.}
      - alert: TineRefusesRequests
        expr: sum(rate(tine_http_responses_total{code="429"}[5m])) > 1
        for: 10m
        annotations: {summary: Requests are refused for overload or their rate.}
      - alert: TineCallsQueue
        expr: histogram_quantile(0.95, sum by (le) (rate(tine_queue_wait_seconds_bucket[10m]))) > 5
        for: 10m
        annotations: {summary: Model calls wait for admission. The provider's limit may be too low.}
      - alert: TineCacheIsCold
        expr: sum(rate(tine_tokens_total{kind="cached"}[30m])) / sum(rate(tine_tokens_total{kind="input"}[30m])) < 0.5
        for: 30m
        annotations: {summary: Less than half of the input comes from the provider's cache.}
      - alert: TineCutsMessages
        expr: sum(increase(tine_evictions_total{kind="cut"}[1h])) > 10
        annotations: {summary: Messages are cut to fit. The window is too small for the tools' results.}
      - alert: TineCitesFalsely
        expr: sum(rate(tine_false_citations_total[1h])) / sum(rate(tine_turns_total[1h])) > 0.02
        for: 1h
        annotations: {summary: The model cites passages that it was not given.}
      - alert: TineCuratorIsBehind
        expr: min_over_time(tine_curator_backlog[30m]) > 100
        annotations: {summary: Sessions wait to be curated.}
