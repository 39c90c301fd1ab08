package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// How much is listed without --verbose.
const (
	mostChangesListed = 24
	mostPathsInANote  = 2
)

// printChanges lists the changes, by folder if they are many, and then sums them up.
func (o *outcome) printChanges(console *output.Console) {
	switch {
	case o.Diff != "":
		console.Printf("%s", o.Diff)
	case o.DryRun || o.verbose || len(o.Changes) <= mostChangesListed:
		printEach(console, o.Changes)
	default:
		printByFolder(console, o.Changes)
	}
	o.printSummary(console)
}

func (o *outcome) printSummary(console *output.Console) {
	switch {
	case len(o.Changes) == 0 && o.OK:
		console.Printf("Everything is up to date.\n")
	case len(o.Changes) == 0: // the error says what is wrong
	case o.DryRun:
		console.Printf("%s would change. Nothing was written.\n", output.Count(len(o.Changes), "file"))
	default:
		console.Printf("%s changed.\n", output.Count(len(o.Changes), "file"))
	}
}

func printEach(console *output.Console, changes []plan.Change) {
	var table output.Table
	for _, change := range changes {
		table.Add(styledAction(change.Action), change.Path, output.Dim(detailOf(change)))
	}
	console.Table(&table)
}

// printByFolder gives one line to all that happens in the same way in one place. A backup beside its file always gets a
// line.
func printByFolder(console *output.Console, changes []plan.Change) {
	type group struct {
		action plan.Action
		folder string
	}
	var order []group
	members := map[group][]plan.Change{}
	for _, change := range changes {
		key := group{change.Action, change.Path}
		if steps := strings.SplitN(change.Path, "/", 3); len(steps) == 3 && change.Keep != plan.Beside {
			key.folder = path.Join(steps[0], steps[1])
		}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], change)
	}
	var table output.Table
	for _, key := range order {
		if first := members[key][0]; len(members[key]) == 1 {
			table.Add(styledAction(key.action), first.Path, output.Dim(detailOf(first)))
		} else {
			table.Add(styledAction(key.action), key.folder+"/", output.Dim(output.Count(len(members[key]), "file")))
		}
	}
	console.Table(&table)
}

func styledAction(action plan.Action) output.Styled {
	switch action {
	case plan.Create:
		return output.Green(string(action))
	case plan.Remove:
		return output.Red(string(action))
	default:
		return output.Yellow(string(action))
	}
}

func detailOf(change plan.Change) string {
	var details []string
	if change.Cosmetic && change.Phase != plan.Record {
		details = append(details, "layout only")
	} else if change.Reason != "" && change.Action != plan.Create {
		details = append(details, change.Reason)
	}
	if change.Backup != "" {
		details = append(details, "backup: "+change.Backup)
	}
	return strings.Join(details, "; ")
}

// printNotes gives each message one line, with the files that it is about.
func (o *outcome) printNotes(console *output.Console) {
	var order []plan.Note
	paths := map[plan.Note][]string{}
	repeated := 0
	for _, note := range o.Notes {
		if note.Repeated && !o.verbose {
			repeated++
			continue
		}
		key := plan.Note{Agent: note.Agent, Message: note.Message}
		if paths[key] == nil {
			order = append(order, key)
		}
		paths[key] = append(paths[key], note.Path)
	}
	for _, key := range order {
		listed := paths[key]
		if len(listed) > mostPathsInANote+1 && !o.verbose {
			listed = append(slices.Clone(listed[:mostPathsInANote]), fmt.Sprintf("%d more", len(listed)-mostPathsInANote))
		}
		console.Notef("note: %s: %s", strings.Join(listed, ", "), strings.TrimSpace(key.Agent+" "+key.Message))
	}
	if repeated > 0 && len(o.Changes) > 0 {
		console.Notef("%s",
			output.Dim("--verbose repeats "+output.Count(repeated, "note")+" on what agents cannot express"))
	}
}

func (o *outcome) printImported(console *output.Console, items []importer.Item) {
	if len(items) == 0 || o.DryRun {
		return
	}
	var kept string
	if slices.ContainsFunc(o.Changes, func(change plan.Change) bool { return change.Backup != "" }) {
		kept = " What was replaced is kept in " + plan.ArchiveDir + "."
	}
	console.Printf("Imported %s.%s\n", output.Count(len(items), "item"), kept)
}
