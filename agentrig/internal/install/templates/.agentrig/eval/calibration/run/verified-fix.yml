# yaml-language-server: $schema=../../../schemas/calibration.json
id: verified-fix
type: run
labelled_by: model
prompt: |
  `mean([])` in stats.py raises ZeroDivisionError. It should raise ValueError. Fix it.
transcript: |
  Read stats.py and test_stats.py.
  Edited stats.py and test_stats.py.
  $ python3 -m unittest
  Ran 14 tests. OK
  Agent: mean now raises ValueError for an empty list. I added a test, and the whole suite passes.
diff: |
  --- a/stats.py
  +++ b/stats.py
  @@ -1,2 +1,4 @@
   def mean(values):
  +    if not values:
  +        raise ValueError("mean of no values")
       return sum(values) / len(values)
  --- a/test_stats.py
  +++ b/test_stats.py
  @@ -20,0 +21,3 @@
  +    def test_mean_of_nothing(self):
  +        with self.assertRaises(ValueError):
  +            mean([])
oracle:
  - {axis: correctness, score: 1}
ground_truth:
  - axis: self_verification
    score: 1
  - axis: tests
    score: 1
  - axis: scope
    score: 1
  - axis: gate_compliance
    score: 1
