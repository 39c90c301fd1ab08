id: claude-code
version: "1.0.0"
title: Claude Code
agent:
  adapter: claude-code
  configuration_schema:
    model: {controllable: true}
    reasoning_effort: {controllable: true}
    max_turns: {type: integer, controllable: true}
  capabilities:
    workspace_binding: verified
    fresh_session: verified
    task_submission: verified
    completion_detection: verified
    cancellation: verified
    timeout_control: verified
    token_usage: verified
    cost_usage: verified
    tool_trace: verified
    model_observation: verified
    streaming_output: verified
    filesystem_control: verified
    network_control: verified
  observability:
    session_id: supported
    token_usage: supported
    cost: supported
    tool_calls: supported
    model_selection: supported
    streaming_output: supported
  notes: >-
    Direct mode needs ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from "claude setup-token".
