role: judge
description: Use only when asked to score work by the rubric.
model: claude-opus-4.8
model_tier: premium
allowed_tools: [read, grep, glob, bash]
prompt: agents/judge.md
