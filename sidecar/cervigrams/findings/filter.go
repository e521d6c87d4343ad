package findings

import (
	"slices"

	"example.com/akin/sidecar/record"
)

// Filter picks cases by their findings. [ParseFilter] makes one from what a clinician typed.
// A zero field lets everything through. Any other value leaves out the cases that lack the finding.
type Filter struct {
	// Histology and HPV list the accepted results, of which a case must have one.
	Histology, HPV     []string
	MinSwede, MaxSwede *int
}

// FreeText returns the histologies of the filter that are outside the vocabulary.
// Each admits only the cases that have those very words.
func (f *Filter) FreeText() []string {
	isUnderstood := func(term string) bool { return readHistology(term).understood() }
	return slices.DeleteFunc(slices.Clone(f.Histology), isUnderstood)
}

// Meaning is what a case's findings say, in the form that a [Matcher] tests.
// It is read from the stored words, so it does not depend on how they were spelt.
type Meaning struct {
	// histology is the folded text.
	histology string
	// diagnosed has, for each diagnosis that the histology names, what that may be.
	diagnosed []diagnoses
	hpv       hpvResult
	swede     *int
}

// Read returns the meaning of findings.
func Read(found record.Findings) *Meaning {
	meaning := &Meaning{histology: fold(found.Histology), swede: found.Swede}
	// A result that cannot be read counts as no test.
	hpv, ok := readHPV(found.HPV)
	if ok {
		meaning.hpv = hpv
	}
	for _, s := range readHistology(found.Histology).statements {
		if s.possible() != 0 {
			meaning.diagnosed = append(meaning.diagnosed, s.possible())
		}
	}
	// "CIN3 with cervicitis" is no benign result.
	if !union(meaning.diagnosed).within(benign) {
		meaning.diagnosed = slices.DeleteFunc(meaning.diagnosed, func(d diagnoses) bool { return d.within(benign) })
	}
	return meaning
}

// Matcher is a [Filter] whose words have been read.
type Matcher struct {
	filter Filter
	// named has the diagnoses of which a case needs one.
	named diagnoses
	// ceiling has those below an upper bound, such as "<CIN2". A case passes it only if it has nothing worse.
	ceiling  diagnoses
	freeText []string
	hpv      []hpvResult
}

// Compile reads the filter's words once, to test many cases.
func (f *Filter) Compile() *Matcher {
	m := &Matcher{filter: *f}
	for _, term := range f.Histology {
		reading := readHistology(term)
		if !reading.understood() {
			m.freeText = append(m.freeText, fold(term))
			continue
		}
		for _, s := range reading.statements {
			if s.by == atMost || s.by == below {
				m.ceiling |= s.possible()
			} else {
				m.named |= s.possible()
			}
		}
	}
	for _, term := range f.HPV {
		wanted, ok := readHPV(term)
		if ok {
			m.hpv = append(m.hpv, wanted)
		}
	}
	return m
}

// Admits tells whether a case's findings pass.
func (m *Matcher) Admits(found *Meaning) bool {
	return m.admitsSwede(found.swede) && m.admitsHistology(found) && m.admitsHPV(&found.hpv)
}

func (m *Matcher) admitsSwede(score *int) bool {
	least, most := m.filter.MinSwede, m.filter.MaxSwede
	if score == nil {
		return least == nil && most == nil
	}
	return (least == nil || *score >= *least) && (most == nil || *score <= *most)
}

// admitsHistology passes a case only if it surely has what is asked for.
// So CIN2 admits "CIN2/3", which names it, but not a bare "HSIL", which may be CIN3.
func (m *Matcher) admitsHistology(found *Meaning) bool {
	if m.filter.Histology == nil {
		return true
	}
	var all diagnoses
	for _, diagnosed := range found.diagnosed {
		if diagnosed.within(m.named) {
			return true
		}
		all |= diagnosed
	}
	if all != 0 && all.within(m.named|m.ceiling) {
		return true
	}
	return found.histology != "" && slices.Contains(m.freeText, found.histology)
}

func (m *Matcher) admitsHPV(found *hpvResult) bool {
	if m.filter.HPV == nil {
		return true
	}
	for n := range m.hpv {
		if found.has(&m.hpv[n]) {
			return true
		}
	}
	return false
}
