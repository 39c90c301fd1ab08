package testrun

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/inputtest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

var readers = map[string]func([]byte, *Result){
	"go":    func(data []byte, run *Result) { readGoEvents(data, run, io.Discard) },
	"junit": func(data []byte, run *Result) { readJUnit(data, []string{"broken.js"}, run) },
	"jest":  readJest,
}

var samples = []struct{ format, report, want string }{
	{"junit", "\ufeff" + `<?xml version="1.0" encoding="ISO-8859-1"?><testsuites>
<testcase classname="test" name="twin"/><testcase classname="test" name="twin"><failure message="` +
		"\x1b[31m" + `"/></testcase>
<testsuite name="group"><testcase classname="test" name="inner"><skipped/></testcase></testsuite>
<testsuite name="pytest"><testcase classname="a.B" name="c"><error/></testcase></testsuite>
<testcase classname="test" name="broken.js"><failure/></testcase><testcase name="cut off">`,
		"twin passed, twin #2 failed, group::inner skipped, a.B::c failed, load error"},
	{"go", `{"Action":"run","Package":"p","Test":"TestA"}
not JSON
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"run","Package":"p","Test":"TestExits"}
{"Action":"pass","Package":"p"}
{"Action":"fail","Package":"q","FailedBuild":"q"}`, "p.TestA passed, p.TestExits missing, load error"},
	{"jest", `{"testResults":[{"name":"a.js","status":"failed","assertionResults":[{"ancestorTitles":["g"],"title":"t","status":"passed"},
{"title":"u","status":"todo"}]},{"name":"b.js","status":"failed","assertionResults":[]}]}`,
		"a.js::g::t passed, a.js::u skipped, load error"},
}

func TestReadReports(t *testing.T) {
	for _, sample := range samples {
		var run Result
		readers[sample.format]([]byte(sample.report), &run)
		var got []string
		for _, test := range run.Tests {
			got = append(got, test.Name+" "+string(test.Status))
		}
		for range run.LoadErrors {
			got = append(got, "load error")
		}
		if d := cmp.Diff(sample.want, strings.Join(got, ", ")); d != "" {
			t.Errorf("%s: %s", sample.format, d)
		}
	}
}

func TestReportsAsRunnersSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	read := func(report string) (run Result) {
		must.OK(t, os.WriteFile(path, []byte(report), 0o666))
		readAnyReport(ReadReport(path), nil, &run)
		return run
	}
	for _, clean := range []string{
		"<testsuite>\n<testcase name=\"café\"/>\n</testsuite>\n",
		`{"testResults": [{"name": "a.js", "assertionResults": [{"title": "café", "status": "passed"}]}]}` + "\n",
	} {
		for _, saving := range inputtest.Savings {
			if got := read(saving.Save(clean)).Tests; len(got) != 1 || !strings.HasSuffix(got[0].Name, "café") {
				t.Errorf("%s of %.12s: got %v", saving.Name, clean, got)
			}
		}
	}
}

func TestAReportPastALimitIsALoadError(t *testing.T) {
	for name, report := range map[string]string{
		"nesting": strings.Repeat("<a>", maxElements+1),
		"names": `{"testResults": [{"name": "` + strings.Repeat("x", 1<<20) + `", "assertionResults": [` +
			strings.Repeat("{},", 100_000) + "{}]}]}",
	} {
		var run Result
		if readAnyReport([]byte(report), nil, &run); len(run.LoadErrors) != 1 ||
			!strings.Contains(run.LoadErrors[0], "limit") {
			t.Errorf("%s: got %q", name, run.LoadErrors)
		}
	}
}

func FuzzReadReports(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.report))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for format, read := range readers {
			var run Result
			read(data, &run)
			for _, test := range run.Tests {
				if _, found := run.byName[test.Name]; !found {
					t.Errorf("%s: %q cannot be looked up", format, test.Name)
				}
			}
		}
	})
}
