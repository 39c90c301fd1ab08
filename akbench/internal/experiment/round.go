package experiment

import (
	"strconv"
	"strings"
)

// UID returns id@version, and from the second round on, id@version#round.
func (f *File) UID() string { return f.RoundUID(f.Round) }

// RoundUID returns the uid of one of the experiment's rounds, counted from 1.
func (f *File) RoundUID(round int) string {
	if round <= 1 {
		return f.Header.UID()
	}
	return f.Header.UID() + "#" + strconv.Itoa(round)
}

// ParseStored is Parse for the text that was stored under a uid, which gives the round.
func ParseStored(uid, text string) (*File, error) {
	file, err := Parse(uid, text)
	if err != nil {
		return nil, err
	}
	if round, ok := strings.CutPrefix(uid, file.Header.UID()+"#"); ok {
		file.Round, err = strconv.Atoi(round)
	}
	return file, err
}
