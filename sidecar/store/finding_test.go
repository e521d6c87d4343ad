package store

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/akin/sidecar/record"
)

func number(n float64) record.FindingValue { return record.FindingValue{Number: &n} }

func TestFindingsFollowTheRecordsThatShowThem(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		graded := newInstance("1", record.Radiograph, "P")
		graded.Findings = record.NamedFindings{"grade": number(2), "remark": {Text: "seen by Ann"}}
		saveInstance(t, s, graded, nil)
		photograph := newInstance("2", record.Cervigram, "Q")
		photograph.Findings = record.NamedFindings{"grade": {Category: "high"}}
		saveInstance(t, s, photograph, nil)

		want := []record.FindingCase{{Instance: graded.ID, Patient: graded.PatientKey(), Value: number(2)}}
		expect(t, got(s.FindingCases(ctx, record.Radiograph, "grade")), want)
		expect(t, count(s.FindingCases(ctx, record.Radiograph, "remark")), 0)
		expect(t, got(s.FindingUses(ctx, []record.Kind{record.Radiograph}, nil)), []*record.FindingUse{
			{Name: "grade", Kind: record.Radiograph, Type: record.NumberFinding, Images: 1},
			{Name: "remark", Kind: record.Radiograph, Type: record.TextFinding, Images: 1},
		})

		var last int64
		revised := func() bool {
			revision, err := s.FindingRevision(ctx, record.Radiograph, "grade")
			must(t, err)
			grown := revision > last
			last = revision
			return grown
		}
		expect(t, revised(), true)
		saveInstance(t, s, graded, nil)
		expect(t, revised(), false)
		graded.Findings["grade"] = number(3)
		saveInstance(t, s, graded, nil)
		expect(t, revised(), true)
		deleteInstance(t, s, graded)
		expect(t, revised(), true)
		expect(t, count(s.FindingUses(ctx, []record.Kind{record.Radiograph}, nil)), 0)
	})
}

var (
	someFindingValues = []record.FindingValue{
		{}, number(-1), number(0), number(2.5),
		{Category: "Left"}, {Category: "mild, diffuse"}, {Category: "0"}, {Text: "left"},
	}
	someFindingTerms = []record.FindingTerm{
		{Name: "a"},
		{Name: "a", Numbers: []float64{0}, Categories: []string{"0"}},
		{Name: "a", Numbers: []float64{-1, 2.5}, Categories: []string{"left"}},
		{Name: "b", Categories: []string{"left", "mild diffuse"}},
		{Name: "b", Between: &record.Range[float64]{Min: 0, Max: math.Inf(1)}},
		{Name: "b", Between: &record.Range[float64]{Min: math.Inf(-1), Max: 0}},
	}
)

func randomFindings(random *rand.Rand) record.NamedFindings {
	values := record.NamedFindings{"a": pick(random, someFindingValues), "b": pick(random, someFindingValues)}
	return record.NamedFindings{}.With(values)
}

func TestTermsOnFindingsStayTrueAsImagesChange(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		random := rand.New(rand.NewPCG(1, 2))
		stored := map[int64]*record.Instance{}
		var lastID int64
		for step := range 60 {
			i := stored[random.Int64N(lastID+5)]
			switch {
			case i == nil:
				i = newInstance(strconv.Itoa(step), record.Radiograph, "P")
				i.Findings = randomFindings(random)
				saveInstance(t, s, i, nil)
				stored[i.ID] = i
				lastID = i.ID
			case step%4 == 0:
				deleteInstance(t, s, i)
				delete(stored, i.ID)
			default:
				i.Findings = randomFindings(random)
				saveInstance(t, s, i, nil)
			}

			terms := []record.FindingTerm{pick(random, someFindingTerms), pick(random, someFindingTerms)}
			filter, err := s.Resolve(t.Context(), record.Filter{Findings: terms[:1+step%2]})
			must(t, err)
			for id := range lastID + 1 {
				expect(t, filter.Found.Has(id), stored[id] != nil && filter.AdmitsRecord(stored[id]))
			}
		}
	})
}
