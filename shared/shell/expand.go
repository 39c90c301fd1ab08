package shell

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for text that only running the command would tell. Unlike an empty
// text, it keeps "$DIR/" from reading as the root of the disk.
const unknown = "\uFFFD"

// The limits on what is expanded. The rest of a longer list is not looked at.
const (
	maxFields  = 2000 // of one word
	maxFolders = 100  // that one word's glob lists
	maxValue   = 1 << 16
)

func (s *scanner) variable(name string) string {
	if value, ok := s.variables[name]; ok && len(value) <= maxValue {
		s.steps += len(value) / 16
		if s.spend() {
			return value
		}
	}
	switch name {
	case "HOME":
		return s.place.Home
	case "PWD":
		return s.dir
	case "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR":
		return s.place.Root
	case "IFS":
		return ""
	}
	return unknown
}

func (s *scanner) config() *expand.Config {
	folders := 0
	return &expand.Config{
		Env: expand.FuncEnviron(s.variable),
		CmdSubst: func(w io.Writer, substitution *syntax.CmdSubst) error {
			_, err := io.WriteString(w, s.substitute(substitution))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
		ReadDir2: func(dir string) ([]fs.DirEntry, error) {
			if folders++; folders > maxFolders || !s.spend() {
				return nil, nil
			}
			return os.ReadDir(dir)
		},
	}
}

// substitute returns the output of the few commands that are used to spell a program, a folder or a script.
func (s *scanner) substitute(substitution *syntax.CmdSubst) string {
	if len(substitution.Stmts) != 1 {
		return unknown
	}
	statement := substitution.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return unknown
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = word.Lit()
	}
	switch line := strings.Join(words, " "); {
	case line == "pwd":
		return s.dir
	case line == "git rev-parse --show-toplevel":
		return s.place.Root
	case line == "cat" && len(statement.Redirs) == 1 && statement.Redirs[0].Hdoc != nil:
		return s.document(statement.Redirs[0].Hdoc)
	case slices.Contains(words, ""):
	case strings.HasPrefix(line, "echo "):
		return strings.Join(words[1:], " ")
	case strings.HasPrefix(line, "which "), strings.HasPrefix(line, "command -v "):
		return words[len(words)-1]
	}
	return unknown
}

// fields expands words as a shell would, with its globs matched against the disk.
func (s *scanner) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if s.asWritten {
			fields = append(fields, s.unquote(word, bare))
			continue
		}
		first, limit := len(fields), len(fields)+maxFields
		for field, err := range expand.FieldsSeq(s.config(), word) {
			if err != nil {
				field = unknown
			}
			if fields = append(fields, field); err != nil || len(fields) == limit || !s.spend() {
				break
			}
		}
		if len(fields) > first && endsInStar(word) {
			if folder, ok := strings.CutSuffix(s.literal(word), "/*"); ok {
				s.wholeFolders[fields[first]] = folder + "/"
			}
		}
	}
	return fields
}

func endsInStar(word *syntax.Word) bool {
	last, ok := word.Parts[len(word.Parts)-1].(*syntax.Lit)
	return ok && strings.HasSuffix(last.Value, "*")
}

func (s *scanner) literal(word *syntax.Word) string {
	if s.asWritten {
		return s.unquote(word, bare)
	}
	return orUnknown(expand.Literal(s.config(), word))
}

func (s *scanner) document(word *syntax.Word) string {
	if s.asWritten {
		return s.unquote(word, inDocument)
	}
	return orUnknown(expand.Document(s.config(), word))
}

func orUnknown(text string, err error) string {
	if err != nil {
		return unknown
	}
	return text
}
