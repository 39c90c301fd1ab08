package redact

import (
	"bytes"
	"slices"
	"strings"
)

// sentenceReach is how many bytes on each side of a value are read as its sentence.
const sentenceReach = 64

// sentenceEnds include the bounds of a JSON string, and its escapes.
var sentenceEnds = []string{"\n", `"`, `\`, ". ", "; "}

// nameMarks may stand around a secret's name.
const nameMarks = "-$*`'(),.:"

// shortNames are what people call a password, though no variable is known by them alone.
var shortNames = []string{"pin", "pw", "pwd", "passcode"}

// linkingWords join a secret's name to its value.
var linkingWords = []string{"is", "was", "be", "to", "as", "now", "still", "equals"}

// isCalledSecret reports whether the sentence around a value gives it away, as "--password tiger",
// "the PIN for the door is 4821" and "use tiger as the password" do.
func isCalledSecret(before, after []byte, name string) bool {
	namesSecret := func(word string) bool {
		word = strings.Trim(word, nameMarks)
		return word == name || word == "key" || isSecretName([]byte(word)) || slices.Contains(shortNames, word)
	}
	lead, trail := wordsBefore(before), wordsAfter(after)
	if len(lead) > 0 {
		last := lead[len(lead)-1]
		if namesSecret(last) || isLink(last) && slices.ContainsFunc(lead, namesSecret) {
			return true
		}
	}
	const longestNoun = 4 // words, as in "is the new database password"
	return len(trail) > 0 && slices.Contains([]string{"is", "was", "as"}, trail[0]) &&
		slices.ContainsFunc(trail[1:min(len(trail), 1+longestNoun)], namesSecret)
}

func isEmphasis(c byte) bool { return isQuote(c) || isBackslash(c) || c == '*' }

// wordsBefore returns the lower-case words of the sentence that before ends in, if a space parts them from the value.
func wordsBefore(before []byte) []string {
	before = before[max(0, len(before)-sentenceReach):]
	before = before[:skipBack(before, len(before), isEmphasis)]
	if !bytes.HasSuffix(before, []byte(" ")) {
		return nil
	}
	for _, end := range sentenceEnds {
		if i := bytes.LastIndex(before, []byte(end)); i >= 0 {
			before = before[i+len(end):]
		}
	}
	return strings.Fields(strings.ToLower(string(before)))
}

// wordsAfter is the same for the sentence that after starts in.
func wordsAfter(after []byte) []string {
	after = after[:min(len(after), sentenceReach)]
	after = after[skip(after, 0, isEmphasis):]
	if !bytes.HasPrefix(after, []byte(" ")) {
		return nil
	}
	for _, end := range sentenceEnds {
		after, _, _ = bytes.Cut(after, []byte(end))
	}
	return strings.Fields(strings.ToLower(string(after)))
}

// WithoutStatedPasswords replaces any word that a sentence gives as a password, as in "the password is tiger". It also
// takes "wrong" from "the password is wrong", so it suits only excerpts that can spare a word.
func WithoutStatedPasswords(text string) string {
	var screened []byte
	done := 0
	for word := range strings.FieldsSeq(text) {
		start := done + strings.Index(text[done:], word)
		screened, done = append(screened, text[done:start]...), start+len(word)
		switch name, _, isAssignment := strings.Cut(word, "="); {
		case strings.Contains(word, Marker) || slices.Contains(linkingWords, word):
		case isAssignment && namesPassword(name):
			word = name + "=" + Marker + "password]"
		case introducesPassword(wordsBefore([]byte(text[max(0, start-sentenceReach):start]))):
			word = Marker + "password]"
		}
		screened = append(screened, word...)
	}
	return string(screened) + text[done:]
}

func namesPassword(word string) bool {
	word = strings.Trim(word, nameMarks)
	return isPasswordName(word) || slices.Contains(shortNames, word)
}

// introducesPassword reports whether words name a password, and end in the first linking words after that.
func introducesPassword(words []string) bool {
	name := slices.IndexFunc(words, namesPassword)
	if name < 0 {
		return false
	}
	link := slices.IndexFunc(words[name:], isLink)
	return words[len(words)-1] == "--password" ||
		link >= 0 && !slices.ContainsFunc(words[name+link:], func(word string) bool { return !isLink(word) })
}

func isLink(word string) bool {
	return slices.Contains(linkingWords, word) || strings.HasSuffix(word, ":")
}
