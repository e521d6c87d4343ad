package store

import (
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
