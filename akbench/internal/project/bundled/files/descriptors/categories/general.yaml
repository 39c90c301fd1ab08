id: general
version: "1.0.0"
title: General work
description: Any other work at a terminal, such as setting up a service or analysing data.
category:
  enabled: true
  difficulties: [easy, medium, hard, expert]
