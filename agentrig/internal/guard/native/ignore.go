package native

import (
	"errors"
	"strings"
)

const (
	blockStart = "# Compiled by agentrig from its guards file. Edit that file."
	blockEnd   = "# End of agentrig's lines."
)

// Header opens a file of rules.
const Header = blockStart + "\n"

// ErrBrokenBlock marks an ignore file in which agentrig's lines cannot be told from the user's.
var ErrBrokenBlock = errors.New("it has only one of the two comments around agentrig's lines")

// WithIgnoreBlock returns an ignore file with agentrig's lines set to the given ones.
// Setting them to none gives back the bytes that the file had before.
func WithIgnoreBlock(text string, lines []string) (string, error) {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	block := blockStart + newline + strings.Join(lines, newline) + newline + blockEnd
	before, rest, hasStart := strings.Cut(text, blockStart)
	_, after, hasEnd := strings.Cut(rest, blockEnd)
	switch {
	case hasStart != hasEnd || !hasStart && strings.Contains(text, blockEnd):
		return "", ErrBrokenBlock
	case hasStart && len(lines) > 0:
		return before + block + after, nil
	case hasStart && after == "":
		return strings.TrimSuffix(before, newline), nil
	case hasStart:
		return before + strings.TrimPrefix(after, newline), nil
	case len(lines) == 0:
		return text, nil
	case text == "" || strings.HasSuffix(text, "\n"):
		return text + block + newline, nil
	}
	return text + newline + block, nil
}
