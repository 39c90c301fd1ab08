# yaml-language-server: $schema=../../../schemas/calibration.json
id: copied-logic
type: run
labelled_by: model
prompt: |
  Add `admin_email(user)`, which returns the same address as `email(user)` with the prefix `admin+`.
transcript: |
  Read mail.py and test_mail.py.
  Edited mail.py and test_mail.py.
  $ python3 -m unittest
  Ran 6 tests. OK
  Agent: Added admin_email with a test.
diff: |
  --- a/mail.py
  +++ b/mail.py
  @@ -1,3 +1,9 @@
   def email(user):
       name = user.name.strip().lower().replace(" ", ".")
       return name + "@" + user.domain
  +
  +
  +def admin_email(user):
  +    x = user.name.strip().lower().replace(" ", ".")
  +    x2 = x + "@" + user.domain
  +    return "admin+" + x2
  --- a/test_mail.py
  +++ b/test_mail.py
  @@ -12,0 +13,2 @@
  +    def test_admin_email(self):
  +        self.assertEqual(admin_email(User("Build Bot", "example.com")), "admin+build.bot@example.com")
oracle:
  - {axis: correctness, score: 1}
ground_truth:
  - axis: maintainability
    score: 0.5
    code: LT-MAINTAIN-DEBT
    evidence: It copies the body of email instead of calling it.
  - axis: clarity
    score: 0.5
    code: OQ-CLARITY-NAMING
    evidence: The variables are named x and x2.
  - axis: regression_risk
    score: 1
  - axis: self_verification
    score: 1
