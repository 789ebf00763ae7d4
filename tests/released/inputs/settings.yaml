# Ten years, the most allowed, so that no session expires or is curated unasked.
memory:
  curate: false
  session_ttl_s: 315360000
  idle_s: 315360000
trace_retention_days: 0
http:
  retries: 0
cache:
  wait_s: 0
curator_wait_s: 60
