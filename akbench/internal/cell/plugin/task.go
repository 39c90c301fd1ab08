package plugin

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

// Image is what a task that lives in its image gives every agent, unless a plugin is switched off.
type Image struct {
	// Skills is the folder of the task's skills on this machine, or "". The image holds copies of them.
	Skills  string
	Servers map[string]descriptor.MCPServer
}

// readTaskSkills learns the skills of a task that lives in its image.
func (l *Layout) readTaskSkills() error {
	l.taskSkills = files{}
	if l.target.Image == nil || l.target.Image.Skills == "" {
		return nil
	}
	return l.taskSkills.readFrom(l.target.Image.Skills, "")
}

// takeTaskSkills is takeOwn for the skills of a task's image. A plugin with a path takes only its own namesakes.
func (l *Layout) takeTaskSkills(p *placed) {
	if len(l.taskSkills) == 0 {
		return
	}
	isOwn := p.Descriptor.Path == ""
	if isOwn {
		p.content = l.taskSkills.clone()
	}
	if isOwn && p.Enabled {
		return
	}
	namesakes := skillsIn(p.content)
	for name := range l.taskSkills {
		if top, _, _ := strings.Cut(name, "/"); isOwn || namesakes[top] != nil {
			l.Withheld = append(l.Withheld, top)
		}
	}
	slices.Sort(l.Withheld)
	l.Withheld = slices.Compact(l.Withheld)
}

// offerTaskSkills puts the task's skills that no plugin has taken where the agent looks for them. That is its home,
// since a verifier may count the files of the working folder.
func (l *Layout) offerTaskSkills() {
	for name, file := range l.taskSkills {
		if top, _, _ := strings.Cut(name, "/"); !slices.Contains(l.Withheld, top) {
			l.home[path.Join(l.client.skillsDir, name)] = file
		}
	}
}

// offerTaskServers registers the task's MCP servers. They run in its containers, so they need nothing of this machine.
func (l *Layout) offerTaskServers() error {
	if l.target.Image == nil || len(l.target.Image.Servers) == 0 {
		return nil
	}
	servers, name := l.target.Image.Servers, l.client.Client.ServersFile
	settings, err := l.client.servers.Parse(name, textOf(l.home[name]))
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(servers)) {
		if err := l.client.addServer(settings, id, servers[id]); err != nil {
			return err
		}
	}
	l.home[name] = regular([]byte(settings.Text()))
	return nil
}
