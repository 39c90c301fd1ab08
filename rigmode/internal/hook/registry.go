package hook

import (
	"errors"
	"fmt"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// A registry is a kind of file that hooks are registered in. It works on the
// file's content, which is nil if there is no file.
type registry interface {
	// find returns rigmode's entries.
	find(content []byte) ([]entry, error)
	// add returns content with exactly one such entry, which runs c.
	add(content []byte, c command) ([]byte, error)
	// remove returns content without any, and whether nothing else is left in it.
	remove(content []byte) (rest []byte, empty bool, err error)
}

func registryOf(a *agent.Agent) registry {
	if a.Hooks.Plugin {
		return openCodePlugin{}
	}
	return hookList{a}
}

// An entry is rigmode's hook as it stands in a file.
type entry struct {
	command
	hook settings.Hook
	// rejected names a liberty with JSON for which the agent refuses the whole file.
	rejected string
}

// maxEntries bounds the work of removing duplicates, since each edit parses the file again.
const maxEntries = 100

// hookList is the registry of an agent that lists its hooks in JSON.
type hookList struct{ agent *agent.Agent }

func (l hookList) find(content []byte) ([]entry, error) {
	_, entries, err := l.parse(content)
	return entries, err
}

func (l hookList) parse(content []byte) (*settings.HookFile, []entry, error) {
	file, err := settings.ParseHooks(l.agent.Hooks, content)
	if err != nil {
		return nil, nil, err
	}
	var entries []entry
	rejected := sync.OnceValue(file.Rejected)
	for _, hook := range file.Hooks(l.agent.Hooks.Prompt.Event) {
		if c, ok := parseHandler(hook.Handler, l.agent); ok {
			entries = append(entries, entry{c, hook, rejected()})
		}
	}
	if len(entries) > maxEntries {
		return nil, nil, &safefile.JSONError{
			Line: 1, Problem: fmt.Sprintf("rigmode's hook is there more than the limit of %d times", maxEntries),
		}
	}
	return file, entries, nil
}

func (l hookList) add(content []byte, c command) ([]byte, error) {
	file, entries, err := l.parse(content)
	switch {
	case err != nil:
	case len(entries) == 0:
		err = file.Add(l.agent.Hooks.Prompt.Event, c.handler())
	default:
		c.options = entries[0].options // the user's own flags
		err = errors.Join(file.SetCommand(entries[0].hook, c.handler()), file.Remove(hooksOf(entries[1:])...))
	}
	if err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

func (l hookList) remove(content []byte) ([]byte, bool, error) {
	file, entries, err := l.parse(content)
	if err == nil {
		err = file.Remove(hooksOf(entries)...)
	}
	if err != nil {
		return nil, false, err
	}
	return file.Bytes(), file.IsBlank(), nil
}

func hooksOf(entries []entry) (hooks []settings.Hook) {
	for _, e := range entries {
		hooks = append(hooks, e.hook)
	}
	return hooks
}
