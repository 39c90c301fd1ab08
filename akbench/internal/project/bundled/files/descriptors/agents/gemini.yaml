id: gemini
version: "1.0.0"
title: Gemini CLI
agent:
  adapter: gemini
  configuration_schema:
    model: {controllable: true}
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
    Direct mode needs GEMINI_API_KEY.
