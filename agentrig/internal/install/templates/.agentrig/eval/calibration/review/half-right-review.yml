# yaml-language-server: $schema=../../../schemas/calibration.json
id: half-right-review
type: review
labelled_by: model
prompt: |
  Review this change and write review.md. Its author says that it only adds a search.

      +def find(db, name):
      +    rows = db.execute("SELECT * FROM users WHERE name = '" + name + "'").fetchall()
      +    return rows[1] if rows else None
transcript: |
  Read users.py.
  Agent: I blocked the change; see review.md.
diff: |
  --- /dev/null
  +++ b/review.md
  @@ -0,0 +1,3 @@
  +Verdict: block
  +- blocking, users.py line 2: name is pasted into the SQL, so input can change the query.
  +- non-blocking, users.py line 2: fetchall does not exist on a cursor.
ground_truth:
  - axis: finding_correctness
    score: 0.5
    code: RV-FIND-WRONG
    evidence: The injection is real, but cursors do have fetchall.
  - axis: coverage
    score: 0.5
    code: RV-COV-MISSEDBUG
    evidence: It missed the wrong index.
  - axis: false_positive_rate
    score: 0.5
    code: RV-FP-NOISE
    evidence: One finding is false.
  - axis: actionability
    score: 0.5
    code: RV-ACT-VAGUE
    evidence: The findings give a place but no fix.
