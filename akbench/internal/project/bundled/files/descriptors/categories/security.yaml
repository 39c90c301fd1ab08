id: security
version: "1.0.0"
title: Security
description: Close a vulnerability and keep legitimate use working.
category:
  enabled: true
  difficulties: [medium, hard, expert]
