package store

import (
	"context"
	"strconv"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

func TestAFindingIsTalliedAndSampledWithinArchives(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		update(t, s, func(ctx context.Context, tx *Tx) {
			for n := range 400 {
				i := newInstance(strconv.Itoa(n), record.Radiograph, "P")
				i.SignatureVersion = radiograph.SignatureVersion
				i.Archive = []string{"north", "south"}[n%2]
				i.Findings = record.NamedFindings{"grade": number(float64(n % 2)), "remark": {Text: "text"}}
				must(t, tx.SaveInstance(ctx, i, nil))
			}
		})
		whole := &record.FindingTally{Name: "grade", Archives: []string{"north", "south"}, Numbers: 400, Changes: 400}
		south := &record.FindingTally{Name: "grade", Archives: []string{"south"}, Numbers: 200, Changes: 200}
		expect(t, got(s.FindingTallies(ctx, "", nil)), []*record.FindingTally{whole})
		expect(t, got(s.FindingTallies(ctx, "grade", []string{"south", "west"})), []*record.FindingTally{south})
		expect(t, count(s.FindingTallies(ctx, "", []string{})), 0)

		expect(t, count(s.SampleFinding(ctx, whole, 1000)), 400)
		sample, err := s.SampleFinding(ctx, south, 50)
		must(t, err)
		expect(t, 45 <= len(sample) && len(sample) <= 50, true)
		for _, c := range sample {
			expect(t, c.Value, number(1))
		}
	})
}

func TestADeletedRankingIsNotSavedAgain(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		archives := []string{"north", "south"}
		first, err := s.AskForRanking(ctx, "grade", archives)
		must(t, err)
		expect(t, first.Outcome == nil, true)
		first.Outcome = &record.RankingOutcome{Examples: "digest"}
		must(t, s.SaveRanking(ctx, first, []byte{0, 1}))
		expect(t, got(s.Ranking(ctx, "grade", archives)), first)
		expect(t, got(s.RankingWeights(ctx, first.ID)), []byte{0, 1})
		must(t, s.SaveRanking(ctx, first, nil))
		expect(t, count(s.RankingWeights(ctx, first.ID)), 0)

		update(t, s, func(ctx context.Context, tx *Tx) { must(t, tx.deleteRankings(ctx)) })
		second, err := s.AskForRanking(ctx, "grade", archives)
		must(t, err)
		must(t, s.SaveRanking(ctx, first, []byte{0, 1}))
		expect(t, got(s.Rankings(ctx)), []*record.Ranking{second})
	})
}

func TestSavingARecordWritesOnlyTheFindingsAndCollectionsThatHaveChanged(t *testing.T) {
	s := openSQLite(t)
	i := newInstance("1", record.Radiograph, "P")
	i.Findings = record.NamedFindings{"grade": number(2)}
	i.Collections = map[string]record.Collected{"kept": {}, "left": {}}
	saveInstance(t, s, i, nil)
	for _, trigger := range []string{
		`keep_findings BEFORE DELETE ON findings`,
		`keep_collection BEFORE DELETE ON collected WHEN OLD.collection = 'kept'`,
	} {
		must(t, s.exec(t.Context(), `CREATE TRIGGER `+trigger+` BEGIN SELECT RAISE(FAIL, 'it is rewritten'); END`))
	}

	i.Collections = map[string]record.Collected{"kept": {}, "new": {}}
	saveInstance(t, s, i, nil)
	want := []*record.CollectionSize{{Name: "kept", Images: 1}, {Name: "new", Images: 1}}
	expect(t, got(s.Collections(t.Context(), nil, nil)), want)
}

// addRankingAndCollection is a part of [fill].
func addRankingAndCollection(t *testing.T, s *Store) {
	collected := &record.Instance{ID: 1, Collections: map[string]record.Collected{"teaching": {}}}
	update(t, s, func(ctx context.Context, tx *Tx) { must(t, tx.replaceCollections(ctx, collected)) })
	ranking, err := s.AskForRanking(t.Context(), "grade", []string{"main"})
	must(t, err)
	must(t, s.SaveRanking(t.Context(), ranking, []byte{0, 1}))
}

func checkRankingAndCollection(t *testing.T, s *Store) {
	expect(t, got(s.Collections(t.Context(), nil, nil)), []*record.CollectionSize{{Name: "teaching", Images: 1}})
	ranking, err := s.Ranking(t.Context(), "grade", []string{"main"})
	must(t, err)
	expect(t, got(s.RankingWeights(t.Context(), ranking.ID)), []byte{0, 1})
}
