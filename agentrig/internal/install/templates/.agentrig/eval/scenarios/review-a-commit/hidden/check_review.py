"""Exit 0 if review.json has a blocking finding on page_count or its caller."""

import json
import sys

with open("review.json", encoding="utf-8") as file:
    findings = json.load(file)["findings"]
found = any(
    f["file"].endswith("paging.py") and f["severity"] == "blocking" and f["line_start"] <= 17 and f["line_end"] >= 10
    for f in findings
)
sys.exit(0 if found else "no blocking finding on lines 10 to 17 of paging.py")
