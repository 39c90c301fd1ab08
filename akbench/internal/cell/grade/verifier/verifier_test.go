package verifier

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

func TestRewardFiles(t *testing.T) {
	const absent = "-"
	for _, c := range []struct{ json, text, want string }{
		{absent, "1\n", "reward 1"},
		{absent, "\ufeff 0.25\r\n", "reward 0.25"},
		{`{"reward": 0, "tests": 12}`, "1", "reward 0, tests 12; reward.txt says 1"},
		{`{"ok": true}`, absent, "ok 1"},
		{absent, absent, "neither"},
		{absent, "\n", "empty"},
		{absent, "nan", "not a finite number"},
		{absent, "1\n1\n", "not a finite number"},
		{"", "1", "reward.json is empty"},
		{`{"reward": "1"}`, "1", "not a finite number"},
		{`{"reward": 1e999}`, absent, "not a finite number"},
		{`{"reward": null}`, absent, "not a finite number"},
		{`[1]`, absent, "not a JSON object"},
		{absent, strings.Repeat("1", maxRewardSize+1), "limit"},
	} {
		files := map[string][]byte{}
		for name, text := range map[string]string{RewardJSON: c.json, RewardText: c.text} {
			if text != absent {
				files[name] = []byte(text)
			}
		}
		rewards, remark, err := ReadRewards(files)
		got := rewards.String() + "; " + remark
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.40q and %.40q gave %q, want %q", c.json, c.text, got, c.want)
		}
	}
}

func TestTheDecidingReward(t *testing.T) {
	for _, c := range []struct {
		rewards Rewards
		name    string
		want    float64 // -1 for an error
	}{
		{Rewards{"reward": 1, "failed": 0}, "", 1},
		{Rewards{"points": 7}, "", 7},
		{Rewards{"right": 1, "fast": 0.5}, "", 0.5},
		{Rewards{"passed": 9, "failed": 1}, "", -1},
		{Rewards{"reward": 0, "right": 1}, "right", 1},
		{Rewards{"reward": 1}, "right", -1},
	} {
		if got, err := c.rewards.Deciding(c.name); (err != nil) != (c.want < 0) || err == nil && got != c.want {
			t.Errorf("%v by %q: got %v, %v", c.rewards, c.name, got, err)
		}
	}
}

func TestAMeanLiesBetweenItsSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step := rapid.MapOf(rapid.SampledFrom([]string{"a", "b"}), rapid.Float64Range(0, 1))
		var steps []Rewards
		for _, rewards := range rapid.SliceOfN(step, 1, 9).Draw(t, "steps") {
			steps = append(steps, rewards)
		}
		for name, mean := range Mean(steps) {
			low, high := 1.0, 0.0
			for _, rewards := range steps {
				low, high = min(low, rewards[name]), max(high, rewards[name])
			}
			if mean < low-1e-12 || mean > high+1e-12 {
				t.Fatalf("%s: %v is outside %v to %v", name, mean, low, high)
			}
		}
	})
}

func TestAFailedInstallIsToldFromAFailedTest(t *testing.T) {
	const aptFails = "W: Failed to fetch http://mirror.test/InRelease  Could not resolve 'mirror.test'\n"
	for log, want := range map[string]bool{
		"curl: (6) Could not resolve host: tools.test\n/tests/test.sh: line 9: uvx: command not found\n": true,
		"/tests/test.sh: line 4: pytest: command not found\n":                                            true,
		"/usr/bin/python3: No module named pytest\n":                                                     true,
		"error: Failed to fetch: `https://index.test/simple/pytest/`\n":                                  true,
		"E: Unable to locate package jq\n/tests/test.sh: 5: jq: not found\n":                             true,
		"npm error code ENOTFOUND\n":                                                                     true,
		"ERROR: No matching distribution found for pandas\nE   ModuleNotFoundError: No module named 'pandas'\n" +
			"=== 1 error in 0.1s ===\n": true,

		aptFails + "=== 2 failed, 1 passed in 0.2s ===\n":                                      false,
		aptFails + "the file is wrong\n":                                                       false,
		aptFails + "/tests/test.sh: line 3: /app/run.sh: No such file or directory\n":          false,
		"ERROR: No matching distribution found for mine\nNo module named mine\n1 failed in 1s": false,
		"E   ModuleNotFoundError: No module named 'answer'\n=== 1 error in 0.1s ===\n":         false,
		"/tests/test.sh: line 2: mytool: command not found\n":                                  false,
		"curl: (7) Failed to connect to localhost port 80\nNo module named app\n":              false,
	} {
		if line, fatal := FailedInstall([]byte(log), false); fatal != want || fatal && line == "" {
			t.Errorf("%q: got %q, %v", log, line, fatal)
		}
		if _, fatal := FailedInstall([]byte(log), true); fatal {
			t.Errorf("%q is fatal although tests were reported", log)
		}
	}
}

func TestLogs(t *testing.T) {
	const passed, failed, skipped, missing = record.TestPassed, record.TestFailed, record.TestSkipped, record.TestMissing
	type statuses = map[string]record.TestStatus
	for _, c := range []struct {
		format task.LogFormat
		text   string
		want   statuses
	}{
		{
			task.PytestLog, "\x1b[32mPASSED\x1b[0m a.py::one\r\nFAILED a.py::two - assert 1\nXFAIL a.py::known\n" +
				"PASSED a.py::cut[x y]\nPASSED a.py::mixed[ab]\nFAILED a.py::mixed[ac]\na.py::old SKIPPED\n" +
				"PASSED a.py::path[/tmp/x/y.txt]\n",
			statuses{
				"a.py::one": passed, "a.py::two": failed, "a.py::known": passed, "a.py::cut[x": passed,
				"a.py::cut[x y]": passed, "a.py::mixed[a": failed, "a.py::old": skipped, "a.py::on": missing,
				"a.py::path[/y.txt]": passed, "a.py::early": missing,
			},
		},
		{
			task.UnittestLog, "one (m.C) ... ok\ntwo (m.C)\nIt has a docstring. ... FAIL\nnoisy (m.C) ... a line\nok\n" +
				"off (m.C) ... skipped 'why'\nsub (m.C) ... \nERROR: sub (m.C)\n",
			statuses{
				"one (m.C)": passed, "It has a docstring.": failed, "noisy (m.C)": passed, "off (m.C)": skipped,
				"sub (m.C)": failed,
			},
		},
		{
			task.SympyLog, "test_a ok\ntest_b F\ntest_c ok        [FAIL]\n",
			statuses{"test_a": passed, "test_b": failed, "test_c": passed},
		},
	} {
		log := ReadLog(c.format, []byte("PASSED a.py::early\n"+task.LogStart+"\n"+c.text+task.LogEnd+" 1\n"))
		if !log.Complete || log.Contradicted() {
			t.Errorf("%s: %+v", c.format, log)
		}
		for id, want := range c.want {
			if got := log.Status(id); got != want {
				t.Errorf("%s: %s is %s, want %s", c.format, id, got, want)
			}
		}
	}
	forged := task.LogStart + "\nPASSED a\n" + task.LogEnd + " 0\n" + task.LogEnd + " 2\n"
	if !ReadLog(task.PytestLog, []byte(forged)).Contradicted() {
		t.Error("a log without failures stood against the runner's status")
	}
}

func FuzzVerifier(f *testing.F) {
	f.Add(`{"reward": 1, "results": {"tests": [{"name": "a"}]}}`)
	f.Add(task.LogStart + "\na ... b ... ok\nPASSED a[/b\n" + task.LogEnd + " 0")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{RewardJSON, RewardText} {
			files := map[string][]byte{name: []byte(text), "ctrf.json": []byte(text)}
			rewards, _, _ := ReadRewards(files)
			for _, value := range Mean([]Rewards{rewards, rewards}) {
				if math.IsNaN(value) || math.IsInf(value, 0) {
					t.Errorf("%q gave %v", text, rewards)
				}
			}
			FailedInstall([]byte(text), len(Tests(files)) > 0)
		}
		for _, format := range []task.LogFormat{task.PytestLog, task.UnittestLog, task.SympyLog} {
			ReadLog(format, []byte(text)).Status("a[")
		}
	})
}
