package experiment

import (
	"hash/fnv"
	"math/rand/v2"
)

// Cell is one planned run: a task, a variant and a repetition.
type Cell struct {
	Position   int    `json:"position"` // in the planned order, from 0
	TaskUID    string `json:"task_uid"`
	VariantUID string `json:"variant_uid"`
	Repetition int    `json:"repetition"` // from 1
}

// Matrix is all that an experiment runs, with tasks and variants given by uid.
type Matrix struct {
	// First holds cells that run once, as listed, ahead of the rest.
	First           []Cell
	Tasks, Variants []string
	Repetitions     int
	Seed            uint64
}

// Matrix crosses tasks with variants, as often and in the order that the file asks for.
func (d *Design) Matrix(tasks, variants []string) Matrix {
	return Matrix{Tasks: tasks, Variants: variants, Repetitions: d.File.Policy.Repetitions, Seed: d.Seed()}
}

// Seed returns the number that decides the order of the cells. Unless the file sets it, each round has its own.
func (d *Design) Seed() uint64 {
	if seed := d.File.Policy.Seed; seed != nil {
		return uint64(*seed)
	}
	hash := fnv.New32a()
	hash.Write([]byte(d.Digest))
	return uint64(hash.Sum32()) + uint64(max(0, d.File.Round-1))
}

// Runs returns the number of cells.
func (m Matrix) Runs() int { return len(m.First) + len(m.Tasks)*len(m.Variants)*m.Repetitions }

// Cells returns the cells in the order in which they are run. Each repetition
// takes the tasks in a random order, and each task its variants in another. So
// drift in a provider falls on all arms alike, and any prefix is a fair, paired sample.
func (m Matrix) Cells() []Cell {
	random := rand.New(rand.NewPCG(m.Seed, 0))
	cells := append(make([]Cell, 0, m.Runs()), m.First...)
	for repetition := 1; repetition <= m.Repetitions; repetition++ {
		for _, t := range random.Perm(len(m.Tasks)) {
			for _, v := range random.Perm(len(m.Variants)) {
				cells = append(cells, Cell{TaskUID: m.Tasks[t], VariantUID: m.Variants[v], Repetition: repetition})
			}
		}
	}
	for i := range cells {
		cells[i].Position = i
	}
	return cells
}
