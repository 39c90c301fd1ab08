package importer

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestIDsBecomeReportedNames(t *testing.T) {
	for id, want := range map[string]string{
		"tests/test_a.py::test_b":                "tests.test_a::test_b",
		"tests/test_a.py::Outer::In::test[x::y]": "tests.test_a.Outer.In::test[x::y]",
		"test_a.py::test_b[a/b.py-cut":           "test_a::test_b[a/b.py-cut*",
		"test_b (app.tests.Case)":                "app.tests.Case::test_b",
		"test_b (app.tests.Case.test_b)":         "app.tests.Case::test_b",
		"test_bare":                              "",
		"A docstring stands for the name.":       "",
	} {
		if got := reportedName(id); got != want {
			t.Errorf("%q became %q, want %q", id, got, want)
		}
	}
}

func TestAHugeRowIsRefusedAlone(t *testing.T) {
	rows, err := splitRows(`{"patch": "` + strings.Repeat("x", maxInstanceSize) + `"}` + "\n\n{}\n")
	if err != nil || len(rows) != 2 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	if _, err := parseInstance([]byte(rows[0])); err == nil || !strings.Contains(err.Error(), "limit is 16 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzInstances(f *testing.F) {
	f.Add(`{"instance_id":"a","base_commit":"b","problem_statement":"c","patch":"d","test_patch":"e","FAIL_TO_PASS":"[\"a.py::b[\"]"} [{}]`)
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := splitRows(text)
		for _, row := range rows {
			in, err := parseInstance([]byte(row))
			if !json.Valid([]byte(row)) || err == nil && len(in.FailToPass) == 0 {
				t.Errorf("accepted %s", row)
			}
			reportedNames(in.FailToPass, "")
		}
	})
}
