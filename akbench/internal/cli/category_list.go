package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func categoryListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the categories, and whether each is enabled",
		UsageText: "akbench category list",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runCategoryList),
	}
}

type categorySummary struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Title   string `json:"title"`
	descriptor.CategorySpec
}

func runCategoryList(c *cli.Context, e *env) error {
	registry, err := e.registry()
	if err != nil {
		return err
	}
	var result struct {
		Categories []categorySummary `json:"categories"`
	}
	for _, category := range registry.Categories.All() {
		result.Categories = append(result.Categories,
			categorySummary{category.ID, category.Version, category.Title, category.CategorySpec})
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("CATEGORY", "ENABLED", "DIFFICULTIES", "TITLE")
		for _, category := range result.Categories {
			table.Add(category.ID, yesNo(category.Enabled),
				strings.Trim(fmt.Sprint(category.Difficulties), "[]"), category.Title)
		}
		out.Table(table)
	})
}
