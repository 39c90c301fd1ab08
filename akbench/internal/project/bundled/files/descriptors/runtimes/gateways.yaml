- id: litellm
  version: "1.0.0"
  title: LiteLLM
  runtime:
    adapter: openai_compatible
    supported_lifecycles: [external]
    base_url: http://127.0.0.1:4000
    required_env: [LITELLM_API_KEY]

- id: openrouter
  version: "1.0.0"
  title: OpenRouter
  runtime:
    adapter: openai_compatible
    supported_lifecycles: [external]
    base_url: https://openrouter.ai/api/v1
    required_env: [OPENROUTER_API_KEY]
    protocols: [chat_completions, messages, responses]

- id: llm-router
  version: "1.0.0"
  title: LLM Router
  runtime:
    adapter: llm_router
    supported_lifecycles: [external]
    base_url: http://127.0.0.1:8080
