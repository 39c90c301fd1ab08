- id: ollama
  version: "1.0.0"
  title: The Ollama server that you run
  runtime:
    adapter: ollama
    supported_lifecycles: [external]
    base_url: http://127.0.0.1:11434
    notes: Its default context window is too small for an agent; start it with OLLAMA_CONTEXT_LENGTH=65536.

- id: ollama-managed
  version: "1.0.0"
  title: Ollama, started by akbench
  runtime:
    adapter: ollama
    configuration: {context_window: 32768}
    managed:
      command: [ollama, serve]
      env:
        OLLAMA_HOST: "127.0.0.1:{port}"
        OLLAMA_CONTEXT_LENGTH: "{context_window}"
        OLLAMA_NO_CLOUD: "1"
        OLLAMA_NOPRUNE: "1" # another Ollama may be downloading into the same folder
      log_file: runtime.log
    notes: It serves the models in OLLAMA_MODELS, or else ~/.ollama/models.

- id: llama-cpp
  version: "1.0.0"
  title: The llama-server that you run
  runtime:
    adapter: llama_cpp
    supported_lifecycles: [external]
    base_url: http://127.0.0.1:8080

- id: llama-cpp-managed
  version: "1.0.0"
  title: llama-server, started by akbench
  runtime:
    adapter: llama_cpp
    configuration: {context_window: 32768}
    managed:
      command: llama-server --model {model} --host 127.0.0.1 --port {port} --ctx-size {context_window} --parallel 1
      log_file: runtime.log
    notes: The model is the path of a .gguf file.

- id: vllm
  version: "1.0.0"
  title: vLLM
  runtime:
    adapter: openai_compatible
    supported_lifecycles: [external]
    base_url: http://127.0.0.1:8000/v1

- id: lm-studio
  version: "1.0.0"
  title: LM Studio
  runtime:
    adapter: openai_compatible
    supported_lifecycles: [external]
    base_url: http://127.0.0.1:1234/v1
