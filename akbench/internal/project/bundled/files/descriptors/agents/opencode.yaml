id: opencode
version: "1.0.0"
title: OpenCode
agent:
  adapter: opencode
  configuration_schema:
    model: {controllable: true}
    reasoning_effort: {controllable: true}
  capabilities:
    workspace_binding: verified
    fresh_session: verified
    task_submission: verified
    completion_detection: verified
    cancellation: verified
    timeout_control: verified
    token_usage: verified
    cost_usage: partial
    tool_trace: verified
    model_observation: verified
    streaming_output: verified
    filesystem_control: verified
    network_control: verified
  observability:
    session_id: supported
    token_usage: supported
    cost: partial
    tool_calls: supported
    model_selection: supported
    streaming_output: supported
  notes: >-
    In direct mode, write the model as provider/model and set that provider's key, such as ANTHROPIC_API_KEY.
