role: triager
description: Use to turn a vague request or bug into a task.
model: gpt-5.4
model_tier: standard
allowed_tools: [read, grep, glob, bash]
prompt: agents/triager.md
