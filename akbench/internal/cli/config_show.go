package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func configShowCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print the paths and the database in effect, with passwords masked",
		UsageText: "akbench config show\nakbench config show --all",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "also print the other sections"},
			cliapp.JSONFlag(),
		},
		Action: action(runConfigShow),
	}
}

func runConfigShow(c *cli.Context, e *env) error {
	p := e.project
	location, err := history.ParseURL(p.DatabaseURL(), p.Root)
	if err != nil {
		return err
	}
	settings := p.Config
	settings.ProjectRoot = p.Root
	settings.Database.URL = history.MaskURL(settings.Database.URL)
	if settings.Database.Postgres.Password != "" {
		settings.Database.Postgres.Password = "***"
	}
	result := struct {
		Source      string         `json:"source"`
		Root        string         `json:"project_root"`
		Paths       project.Paths  `json:"resolved_paths"`
		DatabaseURL string         `json:"database_url"`
		Settings    project.Config `json:"settings"`
	}{configSource(p), p.Root, p.Paths, location.String(), settings}
	if location.Backend == history.SQLite {
		result.DatabaseURL = "sqlite:///" + result.DatabaseURL
	}

	var shown any = struct {
		Root  string        `json:"project_root"`
		Paths project.Paths `json:"paths"`
	}{p.Root, p.Paths}
	if c.Bool("all") {
		shown = settings
	}
	text, err := asYAML(shown)
	if err != nil {
		return err
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		out.Printf("%s\n%s\n%s", output.Dim("# source: "+result.Source),
			output.Dim("# history: "+result.DatabaseURL), text)
	})
}

func configSource(p *project.Project) string { return cmp.Or(p.ConfigFile, "built-in defaults") }
