# An experiment that needs no API key: akbench experiment run controls --store
# To compare real agents, copy it or use "akbench experiment new".
id: controls
version: "1.0.0"
title: Does the reference solution beat doing nothing?
description: >-
  Both arms are controls, which use no model. The run shows that the sandbox,
  the grading and the statistics work on this machine.
experiment:
  type: agent_comparison
  agent: {id: noop}
  dataset:
    filters:
      # The tasks that need only Go. Without filters, every task takes part.
      task_ids: [buildgraph-*, invoice-*, ratelimit-*]
  factors:
    dimensions:
      - {id: agent, values: [noop, reference]}
    baseline: {agent: noop}
  execution_policy:
    repetitions: 1 # real agents vary, so give them 3 or more
    concurrency: 2
    timeout_seconds: 1800
