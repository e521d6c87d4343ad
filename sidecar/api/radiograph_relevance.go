package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"example.com/akin/features/relevance"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/radiographs/rankings"
	"example.com/akin/sidecar/record"
)

// NotOfferedProblem is the type of the problem with a search by a finding whose ranking is not offered.
const NotOfferedProblem = "urn:akin:not-offered"

func (s *server) rankingRoutes() {
	handle(s, (*call).listRankings, operation{
		id:      "list-rankings",
		route:   "GET " + Prefix + "/rankings",
		summary: "List the findings of radiographs, and tell which of them a search may rank by",
		role:    access.Reader,
	})
}

// RelevanceQuery has the parameters that say what matters in a search for radiographs.
type RelevanceQuery struct {
	Like string   `query:"like" maxLength:"256" doc:"Rank radiographs by what predicts the finding of this name. The answer is 409 while that is being learnt, and 422 if it is not offered."`
	More []string `query:"more" maxItems:"50" doc:"The UIDs of stored radiographs that the results should be more like. They are not among the results."`
	Less []string `query:"less" maxItems:"50" doc:"The UIDs of stored radiographs that the results should not be like. They are not among the results."`
}

func (in RelevanceQuery) asksForRelevance() bool {
	return in.Like != "" || len(in.More)+len(in.Less) > 0
}

// Rankings lists the findings that are numbers or categories, by name.
type Rankings struct {
	Rankings []Ranking `json:"rankings"`
}

// Ranking tells whether a search may rank by a finding, and how well that does on held-out patients.
type Ranking struct {
	Name   string `json:"name"`
	State  string `json:"state" enum:"offered,learning,not_offered"`
	Reason string `json:"reason,omitempty" doc:"Why it is not offered"`

	Kappa      *float64  `json:"kappa,omitempty" doc:"The agreement in the finding between a held-out patient's case and its first ten results; 0 is chance and 1 is perfect"`
	PlainKappa *float64  `json:"plain_kappa,omitempty" doc:"The same for the plain search"`
	Cases      int       `json:"cases,omitempty" doc:"How many it was learnt from and measured on"`
	Patients   int       `json:"patients,omitempty"`
	LearntAt   time.Time `json:"learnt_at,omitzero"`
}

func (c *call) listRankings(ctx context.Context, _ *noInput) (*Rankings, error) {
	statuses, err := c.Rankings.List(ctx, c.Archives)
	out := &Rankings{Rankings: []Ranking{}}
	for _, status := range statuses {
		out.Rankings = append(out.Rankings, presentRanking(status))
	}
	return out, err
}

func presentRanking(status rankings.Status) Ranking {
	outcome := status.Outcome
	if outcome == nil {
		return Ranking{Name: status.Name, State: "learning"}
	}
	out := Ranking{Name: status.Name, State: "not_offered", Reason: status.Reason()}
	if status.Offered() {
		out.State = "offered"
	}
	if outcome.Verdict != relevance.TooFew {
		out.Kappa = &outcome.Kappa
		out.PlainKappa = &outcome.PlainKappa
		out.Cases = outcome.Cases
		out.Patients = outcome.Patients
		out.LearntAt = outcome.LearntAt
	}
	return out
}

// addRelevance gives a search for radiographs its ranking and its marked cases.
// It returns the ranking's figures, or nil.
func (c *call) addRelevance(ctx context.Context, query *parsedQuery) (like *Ranking, err error) {
	in := query.parameters.RelevanceQuery
	isBoth := func(uid string) bool { return slices.Contains(in.Less, uid) }
	if slices.ContainsFunc(in.More, isBoth) {
		return nil, problemf(http.StatusBadRequest, "more and less name the same image")
	}
	query.More, err = c.findMarked(ctx, "more", in.More)
	if err != nil {
		return nil, err
	}
	query.Less, err = c.findMarked(ctx, "less", in.Less)
	if err != nil || in.Like == "" {
		return nil, err
	}

	name, err := record.FindingName(in.Like)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "like: %v", err)
	}
	var status rankings.Status
	query.Like, status, err = c.rankingBy(ctx, name)
	if refusal, ok := errors.AsType[rankings.NotOffered](err); ok {
		problem := problemf(http.StatusUnprocessableEntity, "%v", refusal)
		problem.Type = NotOfferedProblem
		return nil, problem
	}
	return new(presentRanking(status)), err
}

// rankingBy returns the caller's ranking by a finding. Where no server runs that would learn it, it is learnt here.
func (c *call) rankingBy(ctx context.Context, name string) (*relevance.Ranking, rankings.Status, error) {
	serving, err := c.Serving(ctx)
	if err == nil && !serving {
		err = c.Rankings.Learn(ctx, name, c.Archives)
	}
	if err != nil {
		return nil, rankings.Status{}, err
	}
	return c.Rankings.Get(ctx, name, c.Archives)
}

// findMarked returns the records of the radiographs that a parameter names, each once.
func (c *call) findMarked(ctx context.Context, parameter string, uids []string) ([]*record.Instance, error) {
	var marked []*record.Instance
	for _, uid := range slices.Compact(slices.Sorted(slices.Values(uids))) {
		i, err := c.findToRead(ctx, NamedImage{UID: uid})
		if problem, ok := errors.AsType[*Problem](err); ok {
			return nil, problemf(problem.Status, "%s: %.64q: %s", parameter, uid, problem.Detail)
		}
		if err != nil {
			return nil, err
		}
		if i.Kind != record.Radiograph {
			return nil, problemf(http.StatusBadRequest, "%s: %s is not a radiograph", parameter, uid)
		}
		marked = append(marked, i)
	}
	return marked, nil
}
