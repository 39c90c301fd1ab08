package yamlfile

// List is a list of texts that may be written as one text.
type List []string

// Command is a program and its arguments. It may be written as one text, which
// is split as a shell would split it; no shell runs it.
type Command []string
