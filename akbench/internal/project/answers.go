package project

import "github.com/rigkit-dev/rigkit/shared/file/fspath"

// HoldsAnswers reports whether path is or holds a folder of tasks or results, which no agent may see.
func (p *Project) HoldsAnswers(path string) bool {
	return fspath.ReallyHolds(path, p.Paths.Datasets) || fspath.ReallyHolds(path, p.Paths.Artifacts) ||
		fspath.ReallyHolds(path, p.Paths.Repositories)
}

// AmongAnswers reports whether path lies in the folder of tasks or that of results.
func (p *Project) AmongAnswers(path string) bool {
	return fspath.ReallyHolds(p.Paths.Datasets, path) || fspath.ReallyHolds(p.Paths.Artifacts, path)
}
