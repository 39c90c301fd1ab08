package cli

import (
	"path"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// measureAndCarryOut is carryOut for a command that ends with what it does to each agent's prompts.
func measureAndCarryOut(c *cli.Context, p *plan.Plan) (*outcome, error) {
	sizes, err := loading.Sizes(p)
	if err != nil {
		return nil, err
	}
	o, err := carryOut(c, p)
	if err != nil {
		return nil, err
	}
	o.Context = sizes
	return o, nil
}

// previewOrCarryOut is carryOut for a command that is measured only with --dry-run.
func previewOrCarryOut(c *cli.Context, p *plan.Plan) (*outcome, error) {
	if c.Bool("dry-run") {
		return measureAndCarryOut(c, p)
	}
	return carryOut(c, p)
}

func (o *outcome) printSizes(console *output.Console) {
	if !slices.ContainsFunc(o.Context, func(size loading.Size) bool { return size.Before+size.After > 0 }) {
		return
	}
	console.Printf("On every prompt, before and after:\n")
	var table output.Table
	for _, size := range o.Context {
		remark := ""
		if size.IsOver() {
			remark = "past its budget of " + textfile.Size(int64(*size.Budget))
		}
		table.Add("", size.Name, textfile.Size(int64(size.Before)), "->", textfile.Size(int64(size.After)),
			output.Yellow(remark))
	}
	console.Table(&table)
}

// announceNested lists the files of subfolders that an import is about to move, and asks a person if there is one.
func announceNested(c *cli.Context, items []importer.Item, asks bool) error {
	nested, console := importer.Nested(items), cliapp.Console(c)
	if len(nested) == 0 || cliapp.WantsJSON(c) {
		return nil
	}
	console.Printf("These files of subfolders move into the sources, unless ignore in %s names their folder:\n",
		source.ConfigFile)
	var table output.Table
	for _, item := range nested {
		table.Add("", item.From, "->", item.To)
	}
	console.Table(&table)
	if asks && !isPreview(c) && !c.Bool("yes") && console.CanPrompt() && !console.Confirm("Move them?") {
		return errDeclined
	}
	return nil
}

// printLeft lists what an import left alone, by folder unless that is all asked for.
func (o *outcome) printLeft(console *output.Console, left []importer.LeftFile) {
	if len(left) == 0 {
		return
	}
	var groups []importer.LeftFile
	members := map[importer.LeftFile][]string{}
	for _, file := range left {
		group := file
		if !o.verbose {
			group.Path = groupOf(file.Path)
		}
		if members[group] == nil {
			groups = append(groups, group)
		}
		members[group] = append(members[group], file.Path)
	}
	console.Printf("Left alone:\n")
	var table output.Table
	for _, group := range groups {
		if files := members[group]; len(files) == 1 {
			table.Add("", files[0], output.Dim(group.Reason))
		} else {
			table.Add("", group.Path+"/ ("+output.Count(len(files), "file")+")", output.Dim(group.Reason))
		}
	}
	console.Table(&table)
}

// groupOf returns the first two steps of a path, or all of a shorter one.
func groupOf(name string) string {
	steps := strings.SplitN(name, "/", 3)
	return path.Join(steps[:min(len(steps), 2)]...)
}
