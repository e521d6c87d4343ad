// Package index finds, in memory, the cervigrams that are most like a query: by the regions that are marked on
// them, or by their overall look. It reads no database. Its owner puts each cervigram that has changed.
package index

import (
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// Index holds the cervigrams for one method of comparing locations. It is safe for concurrent use.
// The histogram methods take twenty times the memory of the default, [cervigram.Polar].
type Index struct {
	method cervigram.Method
	// seed is that of the patients' hashes.
	seed maphash.Seed

	mu sync.RWMutex
	// photographs is in no order, and looks has the look of the photograph at the same position.
	photographs []photograph
	looks       []cervigram.Key
	// positions tells where each instance is in photographs.
	positions map[int64]int
	// regions has the signature of each marking, under the marking's ID.
	regions cervigram.Index
	// markings is indexed by the marking's ID. IDs are dense, so there are few gaps.
	markings []marking
	// classes has one shared copy of each class, so that a scan can compare classes by their pointers.
	classes map[record.Class]*record.Class
	// meanings has one shared reading of each combination of findings, so that their words are read only once.
	meanings map[filteredFindings]*findings.Meaning
}

// attributes are what a [Filter] asks of a photograph.
type attributes struct {
	instance int64
	class    *record.Class
	traits   record.Traits
	findings *findings.Meaning
	// patient is a hash of the patient's key, which spares the garbage collector a string for each patient.
	patient uint64
	// date is as from [record.DateNumber].
	date  int32
	stage cervigram.Stage
}

type photograph struct {
	attributes
	markingIDs []int64
}

// marking has its own copy of its photograph's attributes, so that a scan reads memory in order.
type marking struct {
	attributes
	proposal bool
}

// New returns an empty index for a location method.
func New(method cervigram.Method) *Index {
	return &Index{
		method:    method,
		seed:      maphash.MakeSeed(),
		positions: map[int64]int{},
		classes:   map[record.Class]*record.Class{},
		meanings:  map[filteredFindings]*findings.Meaning{},
	}
}

// Put adds a cervigram and its markings, in place of what the index had of that instance.
// An entry without a Look of the right length only removes the instance.
//
// For any method but [cervigram.Polar], the markings need their outlines as well as their signatures.
// After an error, the index has the photograph and those of its markings that came before the faulty one.
func (x *Index) Put(entry *record.CervigramEntry) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(entry.Instance)
	if len(entry.Look) != cervigram.KeyLength {
		return nil
	}

	position := len(x.photographs)
	x.positions[entry.Instance] = position
	x.photographs = append(x.photographs, photograph{attributes: x.attributesOf(entry)})
	x.looks = append(x.looks, cervigram.Key(entry.Look))
	for _, m := range entry.Markings {
		if err := x.addMarking(&x.photographs[position], m); err != nil {
			return fmt.Errorf("marking %d: %w", m.ID, err)
		}
	}
	return nil
}

func (x *Index) attributesOf(entry *record.CervigramEntry) attributes {
	class := x.classes[entry.Class]
	if class == nil {
		class = new(entry.Class)
		x.classes[entry.Class] = class
	}
	return attributes{
		instance: entry.Instance,
		class:    class,
		traits:   entry.Traits,
		date:     record.DateNumber(entry.Date),
		patient:  maphash.String(x.seed, entry.Patient),
		stage:    entry.Stage,
		findings: x.meaningOf(entry.Findings),
	}
}

// filteredFindings are the findings that a filter can test, in a form that can be the key of a map.
type filteredFindings struct {
	histology, hpv string
	// swede may be [record.Unknown].
	swede int
}

func (x *Index) meaningOf(found record.Findings) *findings.Meaning {
	key := filteredFindings{histology: found.Histology, hpv: found.HPV, swede: record.Unknown}
	if found.Swede != nil {
		key.swede = *found.Swede
	}
	if x.meanings[key] == nil {
		x.meanings[key] = findings.Read(found)
	}
	return x.meanings[key]
}

func (x *Index) addMarking(p *photograph, m *record.Marking) error {
	signature, err := Signature(m, x.method)
	if err != nil {
		return err
	}
	if err := x.regions.Put(cervigram.Case{ID: m.ID, Stage: p.stage, Signature: signature}); err != nil {
		return err
	}
	missing := int(m.ID) + 1 - len(x.markings)
	if missing > 0 {
		x.markings = append(x.markings, make([]marking, missing)...)
	}
	x.markings[m.ID] = marking{attributes: p.attributes, proposal: m.Proposal}
	p.markingIDs = append(p.markingIDs, m.ID)
	return nil
}

func (x *Index) remove(instance int64) {
	position, ok := x.positions[instance]
	if !ok {
		return
	}
	for _, id := range x.photographs[position].markingIDs {
		x.regions.Remove(id)
		x.markings[id] = marking{}
	}

	// The last photograph moves into the gap.
	last := len(x.photographs) - 1
	x.positions[x.photographs[last].instance] = position
	x.photographs[position] = x.photographs[last]
	x.looks[position] = x.looks[last]

	x.photographs = slices.Delete(x.photographs, last, last+1)
	x.looks = slices.Delete(x.looks, last, last+1)
	delete(x.positions, instance)
}

// Signature returns the signature of a stored marking, ready for a location method.
// What the default method compares is stored. What another compares is computed from the outlines.
func Signature(m *record.Marking, method cervigram.Method) (cervigram.Signature, error) {
	var signature cervigram.Signature
	if err := signature.UnmarshalBinary(m.Signature); err != nil {
		return signature, err
	}
	if method == cervigram.Polar {
		return signature, nil
	}
	frame, err := m.Marking.Frame(m.Size)
	if err != nil {
		return signature, err
	}
	for n, region := range m.Marking.Regions {
		signature.Regions[n].Baselines = frame.Baselines(region, m.Marking.Cervix, method)
	}
	return signature, nil
}
