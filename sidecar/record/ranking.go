package record

import (
	"time"

	"example.com/akin/features/relevance"
)

// FindingTally counts the radiographs of some archives that have a number or a category under one name.
type FindingTally struct {
	Name string
	// Archives are those that have any such radiograph, in alphabetical order.
	Archives            []string
	Numbers, Categories int
	// Changes grows whenever one of those archives' radiographs gains, changes or loses the finding.
	Changes int64
}

// Commonest returns the type that most of the values have, and how many have it.
func (t *FindingTally) Commonest() (FindingType, int) {
	if t.Categories > t.Numbers {
		return CategoryFinding, t.Categories
	}
	return NumberFinding, t.Numbers
}

// Ranking is the record of what is learnt from one finding in some archives, to rank similar cases by.
type Ranking struct {
	ID       int64
	Name     string
	Archives []string
	// AskedAt is when a caller last asked for it, to within a day.
	AskedAt time.Time
	// Outcome is nil until it has been learnt.
	Outcome *RankingOutcome
}

// RankingOutcome tells what a ranking was learnt from, and how well it does. It is stored as JSON.
type RankingOutcome struct {
	relevance.Evaluation
	// Format names the versions of the method and of the signatures, and the encoder.
	Format string `json:"format"`
	// Examples is a digest of all that it was learnt from.
	Examples string `json:"examples"`
	// Changes is that of the [FindingTally] at which those were the examples.
	Changes  int64     `json:"changes"`
	LearntAt time.Time `json:"learnt_at"`
}
