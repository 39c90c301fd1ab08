package agents

// IsDeployment reports whether, in direct mode, name is a company's own for some model in its cloud account.
func (a *Instance) IsDeployment(name string) bool {
	return a.program != nil && a.program.access.IsDeployment(name)
}
