package match

import "strings"

// An opening is a place where a request may begin. In "ok, can you fix it" there are three, of one clause.
type opening struct{ clause, at int }

// findOpenings returns those of text from an offset on.
//
// A request opens a sentence or a clause, or follows "and" or such words as "can you". The last two do
// not count in a question or a denial: "how can we add it" and "don't plan and build" ask for nothing.
func findOpenings(text string, offset int) []opening {
	openings := make([]opening, 0, 8)
	clause, isOpen, kind := offset, true, command
	for offset < len(text) {
		length := wordLength(text[offset:])
		word := strings.Trim(text[offset:offset+length], clauseEnds+"()*")
		at := offset + strings.Index(text[offset:offset+length], word)
		asking := askingLength(text, at, word)
		if isAside := text[offset] == '('; !isOpen && !isAside &&
			(asking > 0 && kind != question || isConjunction(word) && kind == command || word == "please") {
			clause, isOpen = at, true
		}
		switch {
		case isOpen && word != "":
			openings = append(openings, opening{clause, at})
			isOpen, kind = asking > 0 || isConjunction(word) || isFiller(word), kindOpenedBy(word)
			if asking > length {
				length = at + asking - offset
				length += wordLength(text[offset+length:])
			}
		case isDenial(word):
			kind = question
		}
		if offset += length; !isOpen && endsClause(text, offset) {
			clause, isOpen = offset+1, true
		}
		if offset < len(text) && (text[offset] == ' ' || text[offset] == '\n') {
			offset++
		}
	}
	return openings
}

// wordLength also ends a word at the full-width marks, which no space follows.
func wordLength(text string) int {
	for i, r := range text {
		switch r {
		case ' ', '\n':
			return i
		case '。', '、', '，', '？', '！':
			return i + len("。")
		}
	}
	return len(text)
}

// endsClause reports whether the word that ends at offset does.
func endsClause(text string, offset int) bool {
	if offset == len(text) || text[offset] != ' ' {
		return true
	}
	before := text[:offset]
	return strings.IndexByte(clauseEnds, text[offset-1]) >= 0 || strings.HasSuffix(before, " -") ||
		strings.HasSuffix(before, " ->") || strings.HasSuffix(before, "—")
}

// askingLength returns the length of the words at offset, such as "can you", if a request follows them.
func askingLength(text string, offset int, word string) int {
	var phrases []string
	switch word {
	case "please", "pls", "plz", "kindly", "let's", "lets":
		return len(word)
	case "can", "could", "would", "will":
		phrases = []string{"can|could|would|will you|u", "can|could we"}
	case "let":
		phrases = []string{"let us"}
	case "we", "you":
		phrases = []string{
			"we|you need|have|want|ought to", "we|you should|must|gotta", "we|you also|still|just|probably need to",
		}
	case "i", "i'd", "id":
		phrases = []string{
			"i want|need to", "i want|need you|us to", "i'd like|love to", "i'd like|love you|us to",
			"i would like|love to", "i would like|love you|us to", "i wanna", "i also|just want|need to",
			"i think|guess we|you should|can|could", "i think|guess we|you need to",
		}
	case "feel", "go", "help", "don't", "dont":
		phrases = []string{"feel free to", "go ahead and", "help me|us to", "help me|us", "don't forget to"}
	}
	for _, phrase := range phrases {
		if end, ok := matchPhrase(text, offset, phrase, exact); ok {
			return end - offset
		}
	}
	return 0
}

func isConjunction(word string) bool {
	return word == "and" || word == "then" || word == "but" || word == "so" || word == "&"
}

// isFiller reports a word, a bullet or a number that may stand before a request.
func isFiller(word string) bool {
	switch word {
	case "ok", "okay", "k", "alright", "yes", "yeah", "yep", "yup", "sure", "great", "good", "nice", "cool", "perfect",
		"thanks", "hi", "hey", "hello", "hm", "hmm", "hmmm", "oh", "ah", "um", "well", "sorry", "wait", "no", "nope",
		"now", "next", "first", "finally", "also", "just", "actually", "maybe", "perhaps", "probably", "instead",
		"simply", "quickly", "carefully", "thoroughly", "definitely", "always", "claude", "codex", placeholder:
		return true
	}
	return strings.Trim(word, "0123456789#-+>•—") == ""
}

type clauseKind int

const (
	command   clauseKind = iota
	statement            // its "and" joins what happened, not what is asked
	question             // or denial
)

func kindOpenedBy(word string) clauseKind {
	switch word {
	case "how", "what", "what's", "whats", "why", "where", "which", "who", "when", "does", "do", "did", "is", "are",
		"was", "were", "has", "should", "can", "could", "would", "will", "explain":
		return question
	case "i", "it", "they":
		return statement
	}
	if isDenial(word) {
		return question
	}
	return command
}

func isDenial(word string) bool {
	switch word {
	case "not", "don't", "dont", "never", "without", "how", "whether", "why":
		return true
	}
	return false
}
