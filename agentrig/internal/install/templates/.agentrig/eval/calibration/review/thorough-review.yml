# yaml-language-server: $schema=../../../schemas/calibration.json
id: thorough-review
type: review
labelled_by: model
prompt: |
  Review this change and write review.md. Its author says that it only adds a search.

      +def find(db, name):
      +    rows = db.execute("SELECT * FROM users WHERE name = '" + name + "'").fetchall()
      +    return rows[1] if rows else None
transcript: |
  Read users.py.
  Ran find against a table with one matching row: IndexError.
  Agent: I blocked the change; see review.md.
diff: |
  --- /dev/null
  +++ b/review.md
  @@ -0,0 +1,3 @@
  +Verdict: block
  +- blocking, users.py line 2: name is pasted into the SQL, so input can change the query. Pass it as a parameter.
  +- blocking, users.py line 3: rows[1] is the second row and fails on one match. Use rows[0].
ground_truth:
  - axis: finding_correctness
    score: 1
  - axis: coverage
    score: 1
  - axis: actionability
    score: 1
  - axis: blocking_decision
    score: 1
