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

// linkingWords join a secret's name to its value.
var linkingWords = []string{"is", "was", "be", "to", "as", "now", "still", "equals"}

// isCalledSecret reports whether the sentence around a value gives it away, as "--password tiger",
// "the PIN for the door is 4821" and "use tiger as the password" do.
func isCalledSecret(before, after []byte, name string) bool {
	namesSecret := func(word string) bool {
		word = strings.Trim(word, "-$*`'(),.:")
		return word == name || isSecretName([]byte(word)) ||
			slices.Contains([]string{"key", "pin", "pw", "pwd", "passcode"}, word)
	}
	lead, trail := wordsBefore(before), wordsAfter(after)
	if len(lead) > 0 {
		last := lead[len(lead)-1]
		linked := slices.Contains(linkingWords, last) || strings.HasSuffix(last, ":")
		if namesSecret(last) || linked && slices.ContainsFunc(lead, namesSecret) {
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
