package cervigrams_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestAHistologyOutsideTheVocabularyIsRefusedUnlessACaseHasIt(t *testing.T) {
	s := sitetest.New(t)
	// These are spelt as the first release stored them.
	for uid, histology := range map[string]string{"1.2": "hsil (cin2)", "1.3": "endometriosis", "1.4": ""} {
		i := s.Add(sitetest.Image{UID: uid, Study: uid + ".1", Patient: uid}.Cervigram())
		found := record.Findings{Histology: histology}
		s.Changed(s.Cervigrams.SetFindings(t.Context(), i, found, record.Editor{Name: "ann"}))
	}
	search := func(histology string, archives []string) (string, error) {
		query := cervigrams.Query{K: 10}
		query.Archives = archives
		var err error
		query.Findings, err = findings.ParseFilter(histology, "", "")
		s.Must(err)
		matches, _, err := s.Cervigrams.Search(t.Context(), &cervigrams.Example{}, query)
		var uids []string
		for _, match := range matches {
			uids = append(uids, match.Image.SOPInstanceUID)
		}
		return strings.Join(uids, " "), err
	}

	for histology, want := range map[string]string{"CIN2,": "1.2", "CIN2+": "1.2", "Endometriosis": "1.3", "CIN3": ""} {
		got, err := search(histology, nil)
		if got != want || err != nil {
			t.Errorf("%q finds %q, %v; want %q", histology, got, err, want)
		}
	}
	_, err := search("CIN2, CNI3", nil)
	if !errors.Is(err, cervigram.ErrQuery) || !strings.Contains(err.Error(), `"cni3" is not understood`) {
		t.Errorf("a misspelt grade gives %v", err)
	}
	_, err = search("endometriosis", []string{"another"})
	if !errors.Is(err, cervigram.ErrQuery) {
		t.Errorf("the words of a case in an archive that is not searched give %v", err)
	}
}
