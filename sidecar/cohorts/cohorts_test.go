package cohorts

import (
	"fmt"
	"slices"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

const patients = 4

// newSite returns a site whose patient n has the images n.1 to n.3, of which the second is from the latest study.
func newSite(t *testing.T) (*sitetest.Site, *Cohorts) {
	s := sitetest.New(t)
	for patient := range patients {
		for n, date := range []string{"20200101", "20240229", ""} {
			uid := fmt.Sprintf("%d.%d", patient, n+1)
			img := sitetest.Image{UID: uid, Study: uid + ".9", Patient: fmt.Sprint("P", patient), Date: date}
			img.Seed = uint64(10*patient + n)
			s.Add(img.Radiograph())
		}
	}
	return s, New(Parts{Cervigrams: s.Cervigrams, Store: s.Store})
}

// list returns the UIDs of a cohort. It calls afterPage, unless that is nil, whenever it has been given a page.
func list(s *sitetest.Site, c *Cohorts, cohort Cohort, afterPage func(listed []string)) (uids []string) {
	s.Must(c.Pages(s.Context(), cohort, func(page []*record.Instance) error {
		for _, i := range page {
			uids = append(uids, i.SOPInstanceUID)
		}
		if afterPage != nil {
			afterPage(uids)
		}
		return nil
	}))
	return uids
}

func TestACohortIsInTheOrderOfItsPseudonymsHoweverManyScansItTakes(t *testing.T) {
	s, c := newSite(t)
	byPseudonym := map[string]int{}
	var pseudonyms []string
	for patient := range patients {
		pseudonym := c.pseudonyms.ofPatient(s.Find(fmt.Sprint(patient, ".1")).PatientKey()).String()
		byPseudonym[pseudonym] = patient
		pseudonyms = append(pseudonyms, pseudonym)
	}
	slices.Sort(pseudonyms)
	var all, latest []string
	for _, pseudonym := range pseudonyms {
		patient := byPseudonym[pseudonym]
		all = append(all, fmt.Sprint(patient, ".2"), fmt.Sprint(patient, ".1"), fmt.Sprint(patient, ".3"))
		latest = append(latest, fmt.Sprint(patient, ".2"))
	}

	for _, c.placesPerScan = range []int{1, 2, patients, len(all), defaultPlacesPerScan} {
		if got := list(s, c, Cohort{}, nil); !slices.Equal(got, all) {
			t.Errorf("with %d a scan: got %q, want %q", c.placesPerScan, got, all)
		}
		if got := list(s, c, Cohort{OnePerPatient: true}, nil); !slices.Equal(got, latest) {
			t.Errorf("with %d a scan and one a patient: got %q, want %q", c.placesPerScan, got, latest)
		}
	}
}

func TestAPatientComesOnceThoughTheirImageIsDeletedMeanwhile(t *testing.T) {
	s, c := newSite(t)
	c.placesPerScan = 1
	got := list(s, c, Cohort{OnePerPatient: true}, func(listed []string) {
		last := listed[len(listed)-1]
		if s.Find(last) != nil {
			s.Remove(last)
		}
	})
	if len(got) != patients {
		t.Errorf("got %q", got)
	}
}

func TestAnImageThatChangesAfterTheScanIsLeftOut(t *testing.T) {
	s, c := newSite(t)
	knee := irma.MustParseCode("1111-120-942-700")
	correct := func(uid string, code irma.Code) {
		s.Changed(s.Radiographs.Correct(t.Context(), s.Find(uid), code, record.Editor{Name: "QA"}))
	}
	for _, uid := range []string{"1.1", "2.1", "3.1"} {
		correct(uid, knee)
	}
	knees := Cohort{Selection: record.Selection{Filter: record.Filter{Code: knee}}}
	places, err := c.nextPlaces(t.Context(), knees, nil)
	s.Must(err)

	correct("1.1", irma.MustParseCode("1113-110-500-000"))
	s.Remove("2.1")
	images, err := c.imagesAt(t.Context(), knees, places)
	s.Must(err)
	var got []string
	for _, i := range images {
		got = append(got, i.SOPInstanceUID)
	}
	if !slices.Equal(got, []string{"3.1"}) {
		t.Errorf("got %q", got)
	}
}

func TestPseudonymsNeverChangeForAKey(t *testing.T) {
	p := pseudonyms{key: []byte("key")}
	const patient = `main\4711`
	got := []string{p.ofPatient(patient).String(), p.ofUID("1.2.3"), p.ofStation("ROOM 1"), p.shift(patient, "20240229")}
	want := []string{
		"P5DEB73A12B08A1A1CA5078D7", "2.25.108536364465438825381107162734590252642", "S9420B869B1E5", "20220810",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !dicomio.ValidUID(p.ofUID("1.2.3")) {
		t.Error("the UID is not valid")
	}
}

func TestOneIDUnderTwoIssuersIsTwoPatients(t *testing.T) {
	p := pseudonyms{key: []byte("key")}
	if p.ofPatient(`north\4711`) == p.ofPatient(`south\4711`) {
		t.Error("they share a pseudonym")
	}
}

func TestTextThatIsNoKnownTermStaysBehind(t *testing.T) {
	c := &Cohorts{pseudonyms: pseudonyms{key: []byte("key")}}
	known := Member{Modality: "XC", Cervigram: &Cervigram{Histology: "CIN2+"}}
	free := Member{Modality: "DR SMITH", Cervigram: &Cervigram{Histology: "as for her sister ann"}}
	c.Pseudonymise(&known, new(record.Instance))
	c.Pseudonymise(&free, new(record.Instance))
	got := []string{known.Modality, known.Cervigram.Histology, free.Modality, free.Cervigram.Histology}
	if want := []string{"XC", "CIN2+", "other", "other"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
