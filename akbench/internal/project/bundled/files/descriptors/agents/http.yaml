id: http
version: "1.0.0"
title: An agent behind an HTTP API
agent:
  adapter: http
  execution_type: http
  configuration_schema:
    base_url: {controllable: true}
    api_key_env: {controllable: true}
    model: {controllable: true}
    poll_interval: {type: float, controllable: true, default: 0.05}
    request_timeout: {type: float, controllable: true, default: 30}
  notes: The service runs outside the sandbox, and its runs are recorded as unconfined.
