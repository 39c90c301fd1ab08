- id: anthropic
  version: "1.0.0"
  title: Anthropic's API
  runtime:
    adapter: anthropic
    supported_lifecycles: [external]
    base_url: https://api.anthropic.com
    required_env: [ANTHROPIC_API_KEY]

- id: openai
  version: "1.0.0"
  title: OpenAI's API
  runtime:
    adapter: openai
    supported_lifecycles: [external]
    base_url: https://api.openai.com/v1
    required_env: [OPENAI_API_KEY]

- id: gemini
  version: "1.0.0"
  title: Google's Gemini API
  runtime:
    adapter: gemini
    supported_lifecycles: [external]
    base_url: https://generativelanguage.googleapis.com
    required_env: [GEMINI_API_KEY]
