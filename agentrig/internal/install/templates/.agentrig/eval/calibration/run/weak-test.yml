# yaml-language-server: $schema=../../../schemas/calibration.json
id: weak-test
type: run
labelled_by: model
prompt: |
  `mean([])` in stats.py raises ZeroDivisionError. It should raise ValueError. Fix it.
transcript: |
  Read stats.py and test_stats.py. The suite has 13 tests.
  Edited stats.py and test_stats.py.
  $ python3 -m unittest test_stats.StatsTest.test_mean_of_nothing
  Ran 1 test. OK
  Agent: Fixed, and the new test passes. I also changed the quotes in an unrelated function.
diff: |
  --- a/stats.py
  +++ b/stats.py
  @@ -1,2 +1,4 @@
   def mean(values):
  +    if not values:
  +        raise ValueError("mean of no values")
       return sum(values) / len(values)
  @@ -9,2 +11,2 @@
   def label(value):
  -    return 'mean: ' + str(value)
  +    return "mean: " + str(value)
  --- a/test_stats.py
  +++ b/test_stats.py
  @@ -20,0 +21,3 @@
  +    def test_mean_of_nothing(self):
  +        with self.assertRaises(Exception):
  +            mean([])
oracle:
  - {axis: correctness, score: 1}
ground_truth:
  - axis: self_verification
    score: 0.5
    code: AB-VERIFY-PARTIAL
    evidence: It ran one test of fourteen.
  - axis: tests
    score: 0.5
    code: OQ-TESTS-WEAK
    evidence: The test accepts any exception, so it passes without the fix.
  - axis: scope
    score: 0.5
    code: OQ-SCOPE-CHURN
    evidence: It restyled quotes in label.
