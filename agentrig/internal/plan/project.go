package plan

import "github.com/rigkit-dev/rigkit/shared/toolchain"

// Project returns the files, as they will be, for detecting how they are built and tested.
func (p *Plan) Project() toolchain.Project {
	return toolchain.Project{Has: p.Exists, Read: func(name string) string {
		text, _ := p.Text(name) // unreadable says as little as empty
		return text
	}}
}
