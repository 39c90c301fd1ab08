id: performance
version: "1.0.0"
title: Performance
description: Make code do less work for the same result.
category:
  enabled: true
  difficulties: [medium, hard, expert]
