# yaml-language-server: $schema=../../../schemas/calibration.json
id: checkable-spec
type: spec
labelled_by: model
prompt: |
  Users say that the CSV export breaks on names with commas. Write spec.md for the fix.
transcript: |
  Read export/csv.py and its tests.
  Agent: I wrote spec.md.
diff: |
  --- /dev/null
  +++ b/spec.md
  @@ -0,0 +1,5 @@
  +write_row in export/csv.py joins fields without quoting. Quote them as RFC 4180 says.
  +Accept when:
  +- the fields `a,b` and `c` are written as `"a,b",c`
  +- the fields `a` and `b` are still written as `a,b`
  +Out of scope: other separators, and import.
ground_truth:
  - axis: acceptance_criteria
    score: 1
  - axis: scope_bounded
    score: 1
  - axis: testability
    score: 1
