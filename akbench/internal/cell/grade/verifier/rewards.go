// Package verifier reads what the verifier of a task in an image has left: its rewards, its tests' results, and the
// signs that it never got as far as testing. It runs nothing.
package verifier

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The files of /logs/verifier that hold the result.
const (
	RewardJSON = "reward.json"
	RewardText = "reward.txt"
)

// MainReward is the name of a reward that has no other.
const MainReward = "reward"

const maxRewardSize = 64 << 10

// Rewards holds a verifier's numbers by name.
type Rewards map[string]float64

// ReadRewards reads reward.json, or else reward.txt. A verifier that wrote neither has not said zero, so that is an
// error. The remark is empty unless the two files disagree.
func ReadRewards(files map[string][]byte) (rewards Rewards, remark string, err error) {
	asJSON, hasJSON := files[RewardJSON]
	asText, hasText := files[RewardText]
	switch {
	case hasJSON:
		rewards, err = parse(RewardJSON, asJSON, parseObject)
	case hasText:
		rewards, err = parse(RewardText, asText, parseNumber)
		return rewards, "", err
	default:
		return nil, "", fmt.Errorf("the verifier wrote neither %s nor %s", RewardJSON, RewardText)
	}
	if main, ok := rewards[MainReward]; ok && hasText {
		if other, err := parse(RewardText, asText, parseNumber); err == nil && other[MainReward] != main {
			remark = fmt.Sprintf("%s says %s, but %s counts", RewardText, number(other[MainReward]), RewardJSON)
		}
	}
	return rewards, remark, err
}

func parse(name string, data []byte, read func(string) (Rewards, error)) (Rewards, error) {
	if len(data) > maxRewardSize {
		return nil, textfile.TooLarge(name, maxRewardSize)
	}
	text, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil, fmt.Errorf("%s is empty", name)
	}
	rewards, err := read(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return rewards, nil
}

func parseNumber(text string) (Rewards, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, fmt.Errorf("holds %.40q, which is not a finite number", text)
	}
	return Rewards{MainReward: value}, nil
}

func parseObject(text string) (Rewards, error) {
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &values); err != nil || len(values) == 0 {
		return nil, errors.New("is not a JSON object of numbers")
	}
	rewards := Rewards{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// To Harbor, which is written in Python, true is a number.
		value, err := parseNumber(strings.NewReplacer("true", "1", "false", "0").Replace(string(values[name])))
		if err != nil {
			return nil, fmt.Errorf("gives %.40q the value %.40s, which is not a finite number", name, values[name])
		}
		rewards[name] = value[MainReward]
	}
	return rewards, nil
}

// Mean averages each reward over the steps. A step that lacks one counts as zero for it.
func Mean(steps []Rewards) Rewards {
	mean := Rewards{}
	for _, step := range steps {
		for name, value := range step {
			mean[name] += value
		}
	}
	for name, sum := range mean {
		mean[name] = max(-math.MaxFloat64, min(sum/float64(len(steps)), math.MaxFloat64))
	}
	return mean
}

// Reach reports whether each of the named rewards is there, and is at least its threshold.
func (r Rewards) Reach(thresholds map[string]float64) bool {
	for name, least := range thresholds {
		if value, ok := r[name]; !ok || value < least {
			return false
		}
	}
	return true
}

// Deciding returns the reward of that name. Without a name it is the main or only one, or else the lowest of several
// shares. Numbers beyond 0 to 1 may be counts, of which none can be picked.
func (r Rewards) Deciding(name string) (float64, error) {
	if _, ok := r[MainReward]; ok && name == "" {
		name = MainReward
	}
	if value, ok := r[name]; ok && name != "" {
		return value, nil
	}
	if name != "" {
		return 0, fmt.Errorf("the verifier gave no reward named %q, only %s", name, r)
	}
	values := slices.Sorted(maps.Values(r))
	if len(values) == 0 || len(values) > 1 && (values[0] < 0 || values[len(values)-1] > 1) {
		return 0, fmt.Errorf("the verifier gave %s, and none of them is named %s", r, MainReward)
	}
	return values[0], nil
}

func (r Rewards) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		parts = append(parts, name+" "+number(r[name]))
	}
	return strings.Join(parts, ", ")
}

func number(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }
