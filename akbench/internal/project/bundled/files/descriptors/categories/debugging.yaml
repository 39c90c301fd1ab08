id: debugging
version: "1.0.0"
title: Debugging
description: Trace a failure to a cause that lies elsewhere, and repair it.
category:
  enabled: true
  difficulties: [easy, medium, hard]
