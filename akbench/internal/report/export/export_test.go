package export_test

import (
	"encoding/csv"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/akbench/internal/report/export"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

const (
	credential = "plain-words-only"
	keyLine    = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	token      = "ghp_" + "q7Zr2LmX9vKd4TbW8nHc3YfJ6sPa5GuE1oRi"
	secrets    = credential + " " + token + "\n-----BEGIN " + "PRIVATE KEY-----\n" + keyLine + "\n" + keyLine +
		"\n-----END " + "PRIVATE KEY-----\n"
	commit = "0f9e0f9e0f9e0f9e0f9e0f9e0f9e0f9e0f9e0f9e"
)

var everyFormat = []export.Format{export.JSON, export.CSV, export.HTML, export.Markdown, export.SWEBench}

func TestMain(m *testing.M) {
	defer pgtest.CloseShared()
	m.Run()
}

// fill stores two tasks, two arms and two repetitions, with secrets wherever text can go.
// The first cell times out, and the second is lost to a fault.
func fill(t *testing.T, h historytest.History) {
	e, cells := historytest.Plan("e@1", 2, 2, "old", "new")
	e.Title, e.Source = "a | <b>title</b> by @someone, "+credential, "# "+secrets
	e.Tasks[0].Prompt = "THE-PROMPT " + secrets
	e.Variants[0].Control = true
	e.Variants[1].AgentConfig = map[string]any{"service_api_key": "only-its-name-tells"}
	must.OK(t, h.Experiments.Register(t.Context(), e, cells))
	var steps strings.Builder
	must.OK(t, transcript.WriteATIF(&steps,
		transcript.Result{
			Steps: []transcript.Step{{Kind: transcript.StepPrompt, Text: "THE-PROMPT THE-TRACE " + secrets}},
		}))
	for _, c := range cells {
		_, err := h.Finish(t.Context(), e.UID, c.Position, func(r *historytest.Run) {
			r.Manifest.Repository.Commit = commit
			r.Files[record.DiffFile], r.Files[record.TrajectoryFile] = "+THE-DIFF "+secrets, steps.String()
			r.Evaluation.Tests = []record.TestOutcome{
				{Name: "t", Status: record.TestPassed, Message: "THE-TRACE " + secrets},
			}
			switch c.Position {
			case 0:
				r.State, r.Evaluation, r.Error = record.Timeout, nil, "=SUM(A1) \x1b[2J"+secrets
			case 1:
				historytest.Fault(r)
			}
		})
		must.OK(t, err)
	}
}

// write returns the content of every file in dir after an export, by path.
func write(
	t *testing.T, h historytest.History, dir string, formats []export.Format, withheld ...report.ContentKind,
) (*export.Result, map[string]string) {
	reader := report.NewReader(h.Store, redact.New(map[string]string{"MY_TOKEN": credential}), withheld...)
	result, err := export.Write(t.Context(), reader, "e", export.Options{Formats: formats, Artifacts: true, Dir: dir})
	must.OK(t, err)
	files := map[string]string{}
	must.OK(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	}))
	return result, files
}

func exported(t *testing.T) map[string]string {
	h := historytest.Open(t, history.SQLite)
	fill(t, h)
	_, files := write(t, h, t.TempDir(), everyFormat)
	return files
}

func wantNoSecret(t *testing.T, files map[string]string) {
	for path, text := range files {
		for _, secret := range []string{credential, token, keyLine, "only-its-name-tells"} {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %s", path, secret)
			}
		}
		if strings.HasSuffix(path, ".json") && !json.Valid([]byte(text)) {
			t.Errorf("%s is not JSON", path)
		}
	}
}

func TestNoSecretLeavesAndDigestsStay(t *testing.T) {
	historytest.Each(t, func(t *testing.T, h historytest.History) {
		fill(t, h)
		result, files := write(t, h, t.TempDir(), everyFormat)
		wantNoSecret(t, files)
		if len(result.Warnings) != 6 {
			t.Errorf("want a warning for each of the six screened predictions, got %q", result.Warnings)
		}
		for _, kind := range []string{"my_token-env", "github-token", "pem-key", "secret-field"} {
			if result.Redactions[kind] == 0 {
				t.Errorf("no %s among %v", kind, result.Redactions)
			}
		}
		for _, path := range []string{"e@1.json", "e@1.html"} {
			if text := files[path]; !strings.Contains(text, commit) || !strings.Contains(text, "sha256:") ||
				!strings.Contains(text, "THE-DIFF") {
				t.Errorf("%s lost a commit, a digest or a diff", path)
			}
		}
	})
}

func TestWithheldMaterialIsNowhere(t *testing.T) {
	h := historytest.Open(t, history.SQLite)
	fill(t, h)
	for material, want := range map[report.ContentKind][]string{
		report.Prompts: {"THE-DIFF"}, report.Diffs: {"THE-PROMPT"}, report.Traces: {"THE-PROMPT", "THE-DIFF"},
	} {
		// A fuller export went to the same folder before.
		dir := t.TempDir()
		write(t, h, dir, everyFormat[:4])
		_, files := write(t, h, dir, everyFormat[:4], material)
		got := slices.DeleteFunc([]string{"THE-PROMPT", "THE-DIFF", "THE-TRACE"}, func(marker string) bool {
			for _, text := range files {
				if strings.Contains(text, marker) {
					return false
				}
			}
			return true
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("without %s (-want +got):\n%s", material, diff)
		}
	}
}

func TestJSONKeys(t *testing.T) {
	var document map[string]json.RawMessage
	must.OK(t, json.Unmarshal([]byte(exported(t)["e@1.json"]), &document))
	for key := range strings.FieldsSeq(
		"experiment variants pinned_descriptors runs metrics summary artifacts unverified_configurations " +
			"generated_at withheld") {
		if value := string(document[key]); value == "" || value == "null" {
			t.Errorf("%s is %q", key, value)
		}
	}
}

func TestCSVCellsStayText(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(exported(t)["e@1.runs.csv"])).ReadAll()
	must.OK(t, err)
	at := func(row int, column string) string { return rows[row][slices.Index(rows[0], column)] }
	if message := at(1, "error_message"); len(rows) != 9 || !strings.HasPrefix(message, "'=SUM") ||
		strings.ContainsAny(message, "\x1b\n") {
		t.Errorf("%d rows; the message is %q", len(rows), message)
	}
	if got := []string{at(2, "total_tokens"), at(2, "score"), at(3, "total_tokens"), at(3, "cost_usd")}; !cmp.Equal(got,
		[]string{"", "", "1000", "0.25"}) {
		t.Errorf("unknown and known figures: %q", got)
	}
}

func TestMarkdown(t *testing.T) {
	clitest.Golden(t, "testdata/comment.md", exported(t)["e@1.md"])
}

func TestPredictionsHoldEachInstanceOnce(t *testing.T) {
	got := map[string][]string{}
	for path, text := range exported(t) {
		if !strings.HasSuffix(path, ".predictions.jsonl") {
			continue
		}
		for line := range strings.Lines(text) {
			var p map[string]string
			must.OK(t, json.Unmarshal([]byte(line), &p))
			patch, _, _ := strings.Cut(p["model_patch"], " ")
			got[path] = append(got[path], p["instance_id"]+" "+p["model_name_or_path"]+" "+patch)
		}
	}
	want := map[string][]string{
		"e@1.v-old.1.predictions.jsonl": {"task-0000 old-control ", "task-0001 old-control +THE-DIFF"},
		"e@1.v-old.2.predictions.jsonl": {"task-0000 old-control +THE-DIFF", "task-0001 old-control +THE-DIFF"},
		"e@1.v-new.1.predictions.jsonl": {"task-0000 new +THE-DIFF", "task-0001 new +THE-DIFF"},
		"e@1.v-new.2.predictions.jsonl": {"task-0001 new +THE-DIFF"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
