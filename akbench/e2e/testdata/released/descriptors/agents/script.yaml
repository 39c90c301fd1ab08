{id: script, version: "1", agent: {adapter: command, command: [sh, -c, 'echo solved $MY_API_KEY > answer'], env: [MY_API_KEY]}}
