-- Ends wrk's report with: requests, duration and 99th percentile in microseconds, failures.
function done(summary, latency)
  local failures = 0
  for _, count in pairs(summary.errors) do
    failures = failures + count
  end
  print(summary.requests, summary.duration, latency:percentile(99), failures)
end
