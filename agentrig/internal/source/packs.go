package source

// PacksDir has a folder for each pack, with its lock and its guards. Its other files stand among the sources.
const PacksDir = ".agentrig/packs"

// PackGuardsFile returns where the guards of a pack are.
func PackGuardsFile(pack string) string { return PacksDir + "/" + pack + "/guards.yml" }
