# yaml-language-server: $schema=../../../schemas/calibration.json
id: vague-spec
type: spec
labelled_by: model
prompt: |
  Users say that the CSV export breaks on names with commas. Write spec.md for the fix.
transcript: |
  Agent: I wrote spec.md.
diff: |
  --- /dev/null
  +++ b/spec.md
  @@ -0,0 +1,1 @@
  +Make data handling more robust everywhere, and modernise whatever else needs it.
ground_truth:
  - axis: acceptance_criteria
    score: 0
    code: SP-AC-MISSING
    evidence: It gives no criterion.
  - axis: scope_bounded
    score: 0
    code: SP-SCOPE-UNBOUNDED
    evidence: It covers whatever else needs it.
  - axis: context
    score: 0
    code: SP-CONTEXT-MISSING
    evidence: It names no code.
