// Package atlas searches the cervigrams in memory. The database holds the
// truth: before each search the atlas reads what has changed there, whichever
// process changed it.
package atlas

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"unique"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/simd"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

// Source is the part of [store.Queries] that an atlas reads.
type Source interface {
	CervigramRevision(ctx context.Context) (int64, error)
	RevisedCervigrams(ctx context.Context, after int64, outlines bool, visit func(*store.Revised) error) error
}

// Atlas is safe for concurrent use, and its zero value is ready.
type Atlas struct {
	// volumes has one for each location method that has been asked for. The
	// histograms take twenty times the memory, and most sites never use them.
	volumes sync.Map
}

type volume struct {
	mu       sync.RWMutex
	method   cervigram.Method
	revision int64
	regions  cervigram.Index
	plates   []plate
	looks    []cervigram.Key // of the plates
	places   map[int64]int   // where each instance is in plates
	cases    []indexed       // by the marking's ID, which are dense
	classes  map[search.Class]*search.Class
}

// plate is one photograph.
type plate struct {
	label
	markings []int64
}

// label is what filters ask of a photograph.
type label struct {
	instance int64
	class    *search.Class
	date     string
	patient  unique.Handle[string]
	stage    cervigram.Stage
	findings *findings.Findings
}

// indexed has its own copy of the label, so that a scan reads memory in order.
type indexed struct {
	label
	proposal bool
}

// Filter says which cervigrams may be found.
type Filter struct {
	search.Filter
	Findings findings.Filter
	// Stages, if not nil, are the only ones.
	Stages []cervigram.Stage
	// Proposals lets in the markings that no person has confirmed.
	Proposals bool
}

// test returns the filter as a function that judges each class once for a run of it.
func (f *Filter) test() func(*label) bool {
	var last *search.Class
	var classAdmitted bool
	var notPatients []unique.Handle[string]
	for _, patient := range f.NotPatients {
		notPatients = append(notPatients, unique.Make(patient))
	}
	return func(l *label) bool {
		if l.class != last {
			last, classAdmitted = l.class, f.AdmitsClass(*l.class)
		}
		return classAdmitted && f.AdmitsDate(l.date) && !slices.Contains(notPatients, l.patient) &&
			(f.Stages == nil || slices.Contains(f.Stages, l.stage)) && f.Findings.Admits(l.findings)
	}
}

// open returns an up-to-date volume, locked for reading.
func (a *Atlas) open(ctx context.Context, source Source, method cervigram.Method) (*volume, error) {
	found, _ := a.volumes.LoadOrStore(method, &volume{method: method, places: map[int64]int{}, classes: map[search.Class]*search.Class{}})
	v := found.(*volume)
	latest, err := source.CervigramRevision(ctx)
	if err != nil {
		return nil, err
	}
	if v.mu.RLock(); v.revision >= latest {
		return v, nil
	}
	v.mu.RUnlock()
	v.mu.Lock()
	if v.revision < latest {
		// An impatient caller must not undo a long first reading for all the others.
		if err = source.RevisedCervigrams(context.WithoutCancel(ctx), v.revision, method != cervigram.Polar, v.put); err == nil {
			v.revision = latest
		}
	}
	v.mu.Unlock()
	if err != nil {
		return nil, err
	}
	v.mu.RLock()
	return v, nil
}

// Load brings the default method's index up to date, so that no search has to wait for that.
func (a *Atlas) Load(ctx context.Context, source Source) error {
	v, err := a.open(ctx, source, cervigram.Polar)
	if err == nil {
		v.mu.RUnlock()
	}
	return err
}

func (v *volume) remove(instance int64) {
	place, ok := v.places[instance]
	if !ok {
		return
	}
	for _, id := range v.plates[place].markings {
		v.regions.Remove(id)
		v.cases[id] = indexed{}
	}
	last := len(v.plates) - 1
	v.plates[place], v.places[v.plates[last].instance] = v.plates[last], place
	v.looks[place] = v.looks[last]
	v.plates, v.looks = slices.Delete(v.plates, last, last+1), slices.Delete(v.looks, last, last+1)
	delete(v.places, instance)
}

func (v *volume) put(r *store.Revised) error {
	if v.remove(r.Instance); len(r.Look) != cervigram.KeyLength {
		return nil
	}
	if v.classes[r.Class] == nil {
		v.classes[r.Class] = new(r.Class)
	}
	r.Findings.Note = "" // no filter reads it
	v.places[r.Instance] = len(v.plates)
	v.plates = append(v.plates, plate{label: label{r.Instance, v.classes[r.Class], r.Date, unique.Make(r.Patient), r.Stage, new(r.Findings)}})
	p := &v.plates[len(v.plates)-1]
	v.looks = append(v.looks, cervigram.Key(r.Look))
	for _, m := range r.Markings {
		signature, err := Signature(m, v.method)
		if err == nil {
			err = v.regions.Put(cervigram.Case{ID: m.ID, Stage: r.Stage, Signature: signature})
		}
		if err != nil {
			return fmt.Errorf("marking %d: %w", m.ID, err)
		}
		v.cases = append(v.cases, make([]indexed, max(0, int(m.ID)+1-len(v.cases)))...)
		v.cases[m.ID], p.markings = indexed{p.label, m.Proposal}, append(p.markings, m.ID)
	}
	return nil
}

// Signature returns that of a stored marking, ready for a location method.
func Signature(m *store.Marking, method cervigram.Method) (s cervigram.Signature, err error) {
	if err := s.UnmarshalBinary(m.Signature); err != nil || method == cervigram.Polar {
		return s, err
	}
	frame, err := m.Marking.Frame(m.Size)
	if err != nil {
		return s, err
	}
	for n, region := range m.Marking.Regions {
		s.Regions[n].Baselines = frame.Baselines(region, m.Marking.Cervix, method)
	}
	return s, nil
}

// Hit is a cervigram that a search found. The result's ID is that of its marking, or 0 in a search by look.
type Hit struct {
	Instance int64
	cervigram.Result
}

// Regions finds the nearest markings. A photograph may come once for each of its own.
func (a *Atlas) Regions(ctx context.Context, source Source, q cervigram.Query, f Filter) ([]Hit, error) {
	v, err := a.open(ctx, source, q.Method)
	if err != nil {
		return nil, err
	}
	defer v.mu.RUnlock()
	admits := f.test()
	q.Filter = func(id int64) bool { return (f.Proposals || !v.cases[id].proposal) && admits(&v.cases[id].label) }
	results, err := v.regions.Search(q)
	hits := make([]Hit, len(results))
	for n, r := range results {
		hits[n] = Hit{v.cases[r.ID].instance, r}
	}
	return hits, err
}

// Looks finds the k photographs with the nearest overall look, marked or not.
func (a *Atlas) Looks(ctx context.Context, source Source, look *cervigram.Key, k int, f Filter) ([]Hit, error) {
	v, err := a.open(ctx, source, cervigram.Polar)
	if err != nil {
		return nil, err
	}
	defer v.mu.RUnlock()
	var hits []Hit
	admits, bound := f.test(), 1.0
	trim := func() {
		slices.SortFunc(hits, func(a, b Hit) int {
			return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Instance, b.Instance))
		})
		if len(hits) >= k {
			hits, bound = hits[:k], hits[k-1].Distance
		}
	}
	distances := make([]uint32, len(v.looks))
	simd.ByteDistances(distances, look, v.looks)
	for n, distance := range distances {
		p := &v.plates[n]
		if d := float64(distance) / (255 * cervigram.KeyLength); d <= bound && admits(&p.label) {
			if hits = append(hits, Hit{p.instance, cervigram.Result{Distance: d}}); len(hits) == 2*k {
				trim()
			}
		}
	}
	trim()
	return hits, nil
}
