id: codex
version: "1.0.0"
title: Codex CLI
agent:
  adapter: codex
  configuration_schema:
    model: {controllable: true}
    reasoning_effort: {controllable: true}
    sandbox_mode: {controllable: true, allowed: [read-only, workspace-write, danger-full-access]}
    approval_policy: {controllable: true, allowed: [never, on-request, on-failure]}
  capabilities:
    workspace_binding: verified
    fresh_session: verified
    task_submission: verified
    completion_detection: verified
    cancellation: verified
    timeout_control: verified
    token_usage: verified
    cost_usage: unsupported
    tool_trace: verified
    model_observation: verified
    streaming_output: verified
    filesystem_control: verified
    network_control: verified
  observability:
    session_id: supported
    token_usage: supported
    cost: unsupported
    tool_calls: supported
    model_selection: supported
    streaming_output: supported
  notes: >-
    Direct mode needs OPENAI_API_KEY or CODEX_ACCESS_TOKEN.
