package judge

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// A CalibrationTrial is one finished trial, with the scores that a judge should give it.
type CalibrationTrial struct {
	ID           string  `json:"id" check:"required" doc:"The trial's name, unique in the set."`
	Type         string  `json:"type" default:"run" doc:"A type in axes.json."`
	Scenario     string  `json:"scenario" doc:"Where the trial came from, for people."`
	LabelledBy   string  `json:"labelled_by" doc:"Who gave the scores. The starter set says model."`
	Prompt       string  `json:"prompt" check:"required" doc:"The task."`
	Transcript   string  `json:"transcript" doc:"What the agent did and said."`
	Diff         string  `json:"diff" doc:"What it changed."`
	CheckResults []Label `json:"oracle" doc:"The oracles' results, which the judge sees."`
	GroundTruth  []Label `json:"ground_truth" check:"required,min=1" doc:"The right scores, which it does not."`
	// Brief is the answer key that the judge gets, if the caller has one.
	Brief string `json:"-"`

	axes []Axis
}

// A Label is the score of one axis.
type Label struct {
	Axis       string  `json:"axis" check:"required" doc:"An axis of the trial's type in axes.json."`
	Score      float64 `json:"score" check:"min=0,max=1" doc:"The score, from 0 to 1."`
	Confidence float64 `json:"confidence" default:"1" check:"min=0,max=1" doc:"0 says that the trial shows nothing about the axis."`
	Code       string  `json:"code,omitempty" doc:"The axis's issue code for what fell short."`
	Evidence   string  `json:"evidence,omitempty" doc:"What the score rests on."`
}

// LoadCalibrationSet reads the trials in the subfolders of dir.
func LoadCalibrationSet(dir string, r *Rubric) ([]CalibrationTrial, error) {
	return loadTrials(dir, "[^._]*/", r)
}

// LoadCalibrationFolder reads the trials in dir itself.
func LoadCalibrationFolder(dir string, r *Rubric) ([]CalibrationTrial, error) {
	return loadTrials(dir, "", r)
}

func loadTrials(dir, folders string, r *Rubric) ([]CalibrationTrial, error) {
	files, err := doublestar.Glob(os.DirFS(dir), folders+"[^._]*.{yml,yaml}", doublestar.WithCaseInsensitive())
	if err != nil {
		return nil, err
	}
	slices.Sort(files)
	var set []CalibrationTrial
	for _, file := range files {
		in, err := loadCalibrationTrial(filepath.Join(dir, file), r)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(set, func(other CalibrationTrial) bool { return other.ID == in.ID }) {
			return nil, exitcode.New("invalid_calibration", "%s repeats the id %q", file, in.ID).WithHint("change it")
		}
		set = append(set, in)
	}
	return set, nil
}

// CanCalibrate reports whether a set is large and varied enough to tell a good judge from a bad one.
func CanCalibrate(set []CalibrationTrial) bool {
	var truths []float64
	for _, in := range set {
		for _, label := range in.GroundTruth {
			truths = append(truths, label.Score)
		}
	}
	return len(truths) >= MinLabels && slices.Min(truths) < slices.Max(truths)
}

func loadCalibrationTrial(path string, r *Rubric) (CalibrationTrial, error) {
	var in CalibrationTrial
	doc, err := yamlfile.ReadOne(path)
	if err != nil {
		return in, err
	}
	if err := doc.DecodeKnown(&in); err != nil {
		return in, err
	}
	in.Type = r.TypeName(in.Type)
	var names []string
	for i, label := range in.GroundTruth {
		in.GroundTruth[i].Axis = r.AxisName(in.Type, label.Axis)
		names = append(names, label.Axis)
	}
	if in.axes, err = r.Axes(in.Type, names); err != nil {
		return in, fmt.Errorf("%s: %w", path, err)
	}
	return in, nil
}

// ModelLabelled reports whether a model gave the scores.
func (in CalibrationTrial) ModelLabelled() bool { return strings.EqualFold(in.LabelledBy, "model") }

func (in CalibrationTrial) asCase() (Case, error) {
	var checks bytes.Buffer
	err := output.WriteJSON(&checks, in.CheckResults)
	return Case{
		Name: in.ID, Prompt: in.Prompt, Diff: in.Diff, Transcript: in.Transcript, Brief: in.Brief,
		CheckResults: checks.Bytes(), Axes: in.axes,
	}, err
}
