package testrun

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// ReportPlaceholder stands in a command for the path to write its report to.
const ReportPlaceholder = "{report}"

// Reporting runs any command that reports in JUnit XML, or in Jest's JSON, and Cargo and Maven as they are.
type Reporting struct{ Given []string }

// Command implements Runner.
func (r Reporting) Command() []string { return r.Given }

// HiddenFolder implements Runner.
func (Reporting) HiddenFolder() string { return "" }

// NameParts implements Runner.
func (Reporting) NameParts(name string) (parts []string) {
	for part := range strings.SplitSeq(strings.ReplaceAll(name, " > ", "::"), "::") {
		function, _, _ := strings.Cut(part, "[")
		unnumbered, _, _ := strings.Cut(part, " #")
		parts = append(parts, part, function, unnumbered)
	}
	return parts
}

func namesReport(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, ReportPlaceholder) })
}

// Run implements Runner.
func (r Reporting) Run(ctx context.Context, t *Shell, files []string, into *Result) error {
	if isCargoTest(r.Given) && !namesReport(r.Given) {
		return runCargo(ctx, t, r.Given, into)
	}
	if r.Given[0] == "mvn" && !namesReport(r.Given) {
		t.Spec.Tools = append(t.Spec.Tools, "mvn", "java")
		r.Given = slices.Concat([]string{"sh", "-c", gatherSurefire, ReportPlaceholder}, r.Given)
	}
	if r.Given[0] == "env" { // The sandbox has to find the program that this starts.
		if at := slices.IndexFunc(r.Given[1:], func(word string) bool { return !strings.Contains(word, "=") }); at >= 0 {
			t.Spec.Tools = append(t.Spec.Tools, r.Given[1+at])
		}
	}
	out, err := t.OutDir()
	if err != nil {
		return err
	}
	report := filepath.Join(out, "junit.xml")
	command := slices.Clone(r.Given)
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], ReportPlaceholder, report)
	}
	t.Spec.Env = append(t.Spec.Env, "AKBENCH_REPORT="+report)
	var printed bytes.Buffer
	var stdout io.Writer
	if slices.Equal(command, r.Given) { // With no placeholder, it may print its report.
		stdout, t.Spec.Limits.Output = io.MultiWriter(&printed, &t.Log), maxReport
	}
	if into.Ended, err = t.Run(ctx, command, stdout); err != nil {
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
		for _, dir := range []string{fspath.Real(t.Spec.Dir), t.Spec.Dir} {
			// ReplaceAll always copies.
			if prefix := []byte(dir + string(filepath.Separator)); bytes.Contains(data, prefix) {
				data = bytes.ReplaceAll(data, prefix, nil)
			}
		}
		readAnyReport(data, files, into)
	}
	return nil
}
