package grade

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// ReportPlaceholder stands in a command for the path to write its report to.
const ReportPlaceholder = "{report}"

// reporting runs any command that reports in JUnit XML, or in Jest's JSON.
type reporting struct{ given []string }

func (r reporting) command() []string { return r.given }

func (r reporting) run(ctx context.Context, t *trial, files []string, into *TestRun) error {
	out, err := t.outDir()
	if err != nil {
		return err
	}
	report := filepath.Join(out, "junit.xml")
	command := slices.Clone(r.given)
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], ReportPlaceholder, report)
	}
	t.spec.Env = append(t.spec.Env, "AKBENCH_REPORT="+report)
	var printed bytes.Buffer
	var stdout io.Writer
	if slices.Equal(command, r.given) { // With no placeholder, it may print its report.
		stdout, t.spec.Limits.Output = io.MultiWriter(&printed, &t.log), maxReport
	}
	if into.Ended, err = t.run(ctx, command, stdout); err != nil {
		return err
	}

	reports, fits := readReports(report)
	if !fits {
		into.LoadErrors = append(into.LoadErrors, "the report is larger than the limit of "+textfile.Size(maxReport))
		return nil
	}
	if len(reports) == 0 {
		reports = [][]byte{asText(printed.Bytes())}
	}
	for _, data := range reports {
		// The copy's path differs each time, so it must be in no name.
		for _, dir := range []string{fspath.Real(t.spec.Dir), t.spec.Dir} {
			// ReplaceAll always copies.
			if prefix := []byte(dir + string(filepath.Separator)); bytes.Contains(data, prefix) {
				data = bytes.ReplaceAll(data, prefix, nil)
			}
		}
		readAnyReport(data, files, into)
	}
	return nil
}

func readAnyReport(data []byte, files []string, into *TestRun) {
	switch {
	case bytes.Count(data, []byte("<"))+bytes.Count(data, []byte("{")) > maxElements:
		into.LoadErrors = append(into.LoadErrors,
			fmt.Sprintf("the report has more elements than the limit of %d", maxElements))
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		readJest(data, into)
	default:
		if readJUnit(data, files, into); into.report == nil {
			into.report = data
		}
	}
}

// readReports reads the file at path or, as Maven and Gradle write them, a folder of files.
func readReports(path string) (reports [][]byte, fits bool) {
	paths := []string{path}
	if fspath.IsPlainDir(path) {
		paths, _ = filepath.Glob(filepath.Join(path, "*.xml"))
	}
	var size int64
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			size += info.Size()
		}
		if size > maxReport {
			return nil, false
		}
		if data := readReport(path); data != nil {
			reports = append(reports, data)
		}
	}
	return reports, true
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Failure []junitNote `xml:"failure"`
	Error   []junitNote `xml:"error"`
	Skipped []junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// readJUnit reads the test cases of a report up to its first flaw. It takes what
// runners really write: cases outside any suite, and terminal colours in messages.
func readJUnit(report []byte, files []string, into *TestRun) {
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(report), runes.Remove(runes.Predicate(isNotXML))))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var suites []string
	for !into.isFull() {
		token, err := decoder.Token()
		if err != nil {
			return
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" {
			suites = suites[:len(suites)-1]
		}
		start, _ := token.(xml.StartElement)
		var c junitCase
		switch {
		case start.Name.Local == "testsuite" && len(suites) == maxSuiteDepth:
			return
		case start.Name.Local == "testsuite":
			suites = append(suites, attribute(start, "name"))
		case start.Name.Local == "testcase" && decoder.DecodeElement(&c, &start) == nil:
			c.addTo(into, suites, files)
		}
	}
}

const maxSuiteDepth = 32

func isNotXML(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF }

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return excerpt(a.Value)
		}
	}
	return ""
}

func (c junitCase) addTo(run *TestRun, suites, files []string) {
	// Node gives every case the class "test", and tells them apart by their suites.
	scope := []string{c.Class}
	if c.Class == "" || c.Class == "test" {
		scope = suites
	}
	test := record.TestOutcome{
		Name: strings.Join(slices.Concat(scope, []string{c.Name}), "::"), Status: record.TestPassed,
	}
	_, isFile := slices.BinarySearch(files, c.Name)
	switch faults := slices.Concat(c.Failure, c.Error); {
	case len(faults) > 0 && faults[0].Message == "collection failure":
		run.LoadErrors = append(run.LoadErrors, c.Name+": "+lastWords([]byte(faults[0].Text)))
		return
	case len(faults) > 0 && isFile:
		run.LoadErrors = append(run.LoadErrors, c.Name+": "+excerpt(faults[0].Message))
		return
	case len(faults) > 0:
		test.Status, test.Message = record.TestFailed, excerpt(cmp.Or(faults[0].Message, faults[0].Text))
	case len(c.Skipped) > 0:
		test.Status, test.Message = record.TestSkipped, excerpt(c.Skipped[0].Message)
	}
	run.add(test)
}
