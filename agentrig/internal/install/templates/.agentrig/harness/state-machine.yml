# yaml-language-server: $schema=../schemas/state-machine.json
# The life of a task. ORCHESTRATION.md explains it.
version: 1

states:
  - name: ingested
  - name: queued
  - name: implementing
  - name: reviewing
  - name: judging
  - name: ready_to_merge
  - name: merged
  - name: closed
  - name: parked

transitions:
  - { from: ingested, to: queued, trigger: agent, role: triager, gate: human_approval }
  - { from: queued, to: implementing, trigger: agent, role: developer }
  - { from: implementing, to: reviewing, trigger: agent, role: developer, gate: self_verify_passed }
  - { from: reviewing, to: implementing, trigger: agent, role: reviewer, reason: blocking findings }
  - { from: reviewing, to: judging, trigger: agent, role: reviewer }
  - { from: judging, to: implementing, trigger: agent, role: judge, reason: below the rubric }
  - { from: judging, to: ready_to_merge, trigger: agent, role: judge, gate: rubric_passed }
  - { from: ready_to_merge, to: merged, trigger: human, gate: human_approval }
  - { from: parked, to: queued, trigger: human }
  - { from: any, to: parked, trigger: auto, reason: a limit was reached }
  - { from: any, to: closed, trigger: human }

triggers:
  kinds:
    agent: a role finished its step
    script: a program finished, with no model involved
    auto: a limit or a timer
    event: something happened on GitHub
    human: a person decided

event_to_state:
  issue_opened: ingested
  pull_request_opened: reviewing
  changes_requested: implementing
  pull_request_merged: merged
  issue_closed: closed

transitions_policy:
  require_expected_status: true

labels:
  state_map:
    queued: agentrig-ready
    implementing: agentrig-started
    reviewing: agentrig-in-review
    ready_to_merge: agentrig-approved
  human_only:
    - acknowledge-breaking-change
    - override-protected-files

limits:
  max_concurrent_agents: 4
  max_review_iterations: 5
  max_diff_chars: 50000
  runaway_token_cap: 5000000

reconciliation:
  poll_ready_issues_seconds: 60
  poll_task_prs_seconds: 120
  reconcile_merged_seconds: 300

recovery:
  enabled: true
  scan_seconds: 120
  claim_grace_seconds: 300
  stuck_after_hours: 4
  requeue_to: queued

model_tiers:
  cheap:
    models: [claude-haiku-4.5, gpt-5-mini]
    use: sorting and summarising
  standard:
    models: [claude-sonnet-4.6, gpt-5.4]
    use: well-defined changes
  premium:
    models: [claude-opus-4.8, gpt-5.5]
    use: design, review and judging
