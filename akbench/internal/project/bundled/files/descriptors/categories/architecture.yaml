id: architecture
version: "1.0.0"
title: Architecture
description: Redraw the boundaries between parts of a program.
category:
  enabled: true
  difficulties: [hard, expert]
