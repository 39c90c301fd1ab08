package output

import (
	"bufio"
	"bytes"
	"io"
)

// An indenter lays out a compact JSON document, written in one piece, as
// json.Indent would. That function checks the syntax again and builds a second
// copy, which for a long list takes longer than encoding it did.
type indenter struct{ to io.Writer }

func (in indenter) Write(compact []byte) (int, error) {
	out, depth := bufio.NewWriterSize(in.to, min(2*len(compact), 64<<10)), 0
	var piece []byte
	newline := func(change int) {
		depth += change
		piece = append(piece, '\n')
		for range depth {
			piece = append(piece, "  "...)
		}
	}
	for rest := compact; len(rest) > 0; {
		token := rest[:tokenLength(rest)]
		rest, piece = rest[len(token):], piece[:0]
		switch string(token) {
		case "{", "[":
			piece = append(piece, token...)
			newline(+1)
		case "}", "]":
			newline(-1)
			piece = append(piece, token...)
		case ",":
			piece = append(piece, token...)
			newline(0)
		case ":":
			piece = append(piece, ": "...)
		default:
			piece = append(piece, token...)
		}
		_, _ = out.Write(piece) // Flush reports a failure
	}
	return len(compact), out.Flush()
}

// tokenLength measures the string, empty list or empty object that text starts with. Anything else is one byte.
func tokenLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("[]")) || bytes.HasPrefix(text, []byte("{}")) {
		return 2
	}
	end := 0
	if text[0] == '"' {
		for end = 1; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
	}
	return end + 1
}
