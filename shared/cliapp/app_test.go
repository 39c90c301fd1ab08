package cliapp_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func testApp() *cliapp.App {
	echo := func(c *cli.Context) error {
		cliapp.Console(c).Printf("args=%q force=%t tags=%q config=%q", c.Args().Slice(), c.Bool("force"),
			c.StringSlice("tag"), c.String("config"))
		return nil
	}
	return &cliapp.App{
		Name:  "tool",
		Usage: "try things",
		Flags: []cli.Flag{&cli.StringFlag{Name: "config", Aliases: []string{"c"}, Usage: "read `FILE`"}},
		Commands: []*cli.Command{
			{Name: "repo", Usage: "work on repositories", Subcommands: []*cli.Command{{
				Name: "add", Usage: "add one", ArgsUsage: "NAME [PATH]", UsageText: "tool repo add x", Action: echo,
				Flags: []cli.Flag{
					&cli.BoolFlag{Name: "force"},
					&cli.IntFlag{Name: "depth", Value: 3, Usage: "go `N` deep"},
					&cli.StringSliceFlag{Name: "tag", Aliases: []string{"t"}},
					cliapp.JSONFlag(),
				},
			}}},
			{
				Name: "show", ArgsUsage: "[PATH...]",
				Flags: []cli.Flag{&cliapp.OptionalFlag{
					StringFlag: &cli.StringFlag{Name: "html"},
					Takes:      func(word string) bool { return strings.HasSuffix(word, ".html") },
				}},
				Action: func(c *cli.Context) error {
					cliapp.Console(c).Printf("%t %q %q", c.IsSet("html"), c.String("html"), c.Args().Slice())
					return nil
				},
			},
			{Name: "need", Flags: []cli.Flag{&cli.StringFlag{Name: "agent", Required: true}}, Action: echo},
			{Name: "fail", Flags: []cli.Flag{cliapp.JSONFlag()}, Action: func(*cli.Context) error {
				return fmt.Errorf("a.txt: %w", exitcode.New("broken", "it broke").WithHint("fix it"))
			}},
			{Name: "half", Flags: []cli.Flag{cliapp.JSONFlag()}, Action: func(c *cli.Context) error {
				return errors.Join(cliapp.Render(c, struct{}{}, func(*output.Console) {}), errors.New("late"))
			}},
		},
	}
}

type result struct {
	Status      int
	Out, Errors string
}

func run(ctx context.Context, line string) result {
	var stdout, stderr strings.Builder
	status := testApp().Run(ctx, strings.Fields(line), &output.Console{Out: &stdout, Err: &stderr})
	return result{status, stdout.String(), stderr.String()}
}

func TestValidCalls(t *testing.T) {
	for line, want := range map[string]string{
		"repo add x --force":              `args=["x"] force=true tags=[] config=""`,
		"--force repo add x y":            `args=["x" "y"] force=true tags=[] config=""`,
		"repo add --force ../other":       `args=["../other"] force=true tags=[] config=""`,
		"-c a repo add x":                 `args=["x"] force=false tags=[] config="a"`,
		"repo add x --config=a=b":         `args=["x"] force=false tags=[] config="a=b"`,
		"repo add -t a,b x --tag c":       `args=["x"] force=false tags=["a,b" "c"] config=""`,
		"repo add -- --force":             `args=["--force"] force=false tags=[] config=""`,
		"repo add help -":                 `args=["help" "-"] force=false tags=[] config=""`,
		"show":                            `false "" []`,
		"show --html":                     `true "" []`,
		"show --html dir":                 `true "" ["dir"]`,
		"show --html out.html a b":        `true "out.html" ["a" "b"]`,
		"-v":                              "tool devel\n",
		"__complete -- repo =a":           "add\n",
		"__complete -- need --agent a =-": "--help\n--agent\n--config\n",
	} {
		if diff := cmp.Diff(result{Out: want}, run(t.Context(), line)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestWrongUsageRunsNothing(t *testing.T) {
	for line, want := range map[string]string{
		"repo add x --forse":        "unknown flag \"--forse\"\ntool: hint: did you mean \"--force\"?",
		"repo ad x":                 `did you mean "add"?`,
		"repo":                      "tool repo needs a command: add",
		"repo add":                  "missing argument NAME",
		"repo add a b c":            `unexpected argument "c"`,
		"repo add a --tag":          "flag --tag needs a value",
		"repo add a --tag --force":  "flag --tag needs a value",
		"repo add a --depth many":   `invalid value "many"`,
		"repo add a --force=always": `"always"`,
		"need":                      "missing flag --agent",
		"show --force":              `unknown flag "--force"`,
		"completion csh":            `unknown shell "csh"`,
	} {
		got := run(t.Context(), line)
		if got.Status != exitcode.WrongUsage || got.Out != "" || !strings.Contains(got.Errors, want) ||
			!strings.Contains(got.Errors, "hint:") {
			t.Errorf("%s: got %+v, want a usage error with %q and a hint", line, got, want)
		}
	}
}

func TestFailures(t *testing.T) {
	document := func(code, message, hint string) string {
		return fmt.Sprintf(
			"{\n  \"ok\": false,\n  \"error\": {\n    \"code\": %q,\n    \"message\": %q,\n    \"hint\": %q\n  }\n}\n",
			code, message, hint)
	}
	for line, want := range map[string]result{
		"fail":            {1, "", "tool: error: a.txt: it broke\ntool: hint: fix it\n"},
		"fail --json":     {1, document("broken", "a.txt: it broke", "fix it"), ""},
		"repo add --json": {2, document("usage", "missing argument NAME", `see "tool repo add --help"`), ""},
		"half --json":     {1, "{}\n", "tool: error: late\ntool: hint: " + exitcode.UnforeseenHint + "\n"},
	} {
		if diff := cmp.Diff(want, run(t.Context(), line)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestFailureAfterInterruptExits130(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := run(ctx, "fail"); got.Status != exitcode.Interrupted {
		t.Errorf("got %+v", got)
	}
}

func TestHelp(t *testing.T) {
	for _, line := range []string{"repo add --help", "help repo add", "repo add -h x y z"} {
		got := run(t.Context(), line)
		for _, want := range []string{
			"tool repo add NAME [PATH] [flags]", "go N deep (default: 3)", "--config, -c FILE",
			"Examples:\n  tool repo add x\n",
		} {
			if got.Status != 0 || !strings.Contains(got.Out, want) {
				t.Errorf("%s lacks %q: %+v", line, want, got)
			}
		}
	}
}
