package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig/annocerv"
)

// described is a photograph's signature and key.
type described struct {
	patient   int
	signature cervigram.Signature
	key       cervigram.Key
}

func describeAll(photos []annocerv.Photo) ([]described, error) {
	var out []described
	for _, p := range annocerv.Recommended(photos) {
		img, err := p.Decode()
		if err != nil {
			return nil, err
		}
		working := cervigram.WorkingCopy(img)
		s, err := cervigram.Describe(working, p.Size(), p.Marking())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		out = append(out, described{patient: p.Patient, signature: s, key: cervigram.Look(working)})
	}
	return out, nil
}

// indexOf puts each photograph in an index under its position.
func indexOf(all []described) (*cervigram.Index, error) {
	var index cervigram.Index
	for i, d := range all {
		if err := index.Put(cervigram.Case{ID: int64(i), Signature: d.signature}); err != nil {
			return nil, err
		}
	}
	return &index, nil
}

// otherFrames counts the other photographs of photograph i's patient.
func otherFrames(all []described, i int) (n int) {
	for j, d := range all {
		if j != i && d.patient == all[i].patient {
			n++
		}
	}
	return n
}

// samePatientFirst returns a value for each photograph whose patient has others:
// 1 if its nearest photograph is one of those, and otherwise 0.
func samePatientFirst(all []described, nearest func(i int) (int, error)) ([]float64, error) {
	var hits []float64
	for i, d := range all {
		if otherFrames(all, i) == 0 {
			continue
		}
		j, err := nearest(i)
		if err != nil {
			return nil, err
		}
		hits = append(hits, indicator(all[j].patient == d.patient))
	}
	return hits, nil
}

// byCues is samePatientFirst for a search with each photograph's largest region.
func byCues(all []described, weights cervigram.Cues) ([]float64, error) {
	index, err := indexOf(all)
	if err != nil {
		return nil, err
	}
	return samePatientFirst(all, func(i int) (int, error) {
		largest := slices.MaxFunc(all[i].signature.Regions, func(a, b cervigram.RegionSignature) int {
			return cmp.Compare(a.Place.Size, b.Place.Size)
		})
		q := cervigram.ByRegion(largest)
		q.K = 1
		q.Weights = weights
		q.Filter = func(id int64) bool { return id != int64(i) }
		results, err := index.Search(q)
		if err != nil {
			return 0, err
		}
		return int(results[0].ID), nil
	})
}

// byLook is samePatientFirst for a search by the overall look of each photograph.
func byLook(all []described) ([]float64, error) {
	return samePatientFirst(all, func(i int) (nearest int, _ error) {
		least := math.MaxInt
		for j := range all {
			distance := all[i].key.Distance(&all[j].key)
			if j != i && distance < least {
				least = distance
				nearest = j
			}
		}
		return nearest, nil
	})
}

func reportPatients(w io.Writer, photos []annocerv.Photo) error {
	all, err := describeAll(photos)
	if err != nil {
		return err
	}
	look, err := byLook(all)
	if err != nil {
		return err
	}
	var others float64
	for i := range all {
		others += float64(otherFrames(all, i))
	}
	const title = "Another frame of the same patient comes first"
	fmt.Fprintf(w, "%s, %d queries among %d photographs\n", title, len(look), len(all))
	fmt.Fprintf(w, "  by chance\t%.0f%%\n", 100*others/float64(len(look)*(len(all)-1)))
	for _, cue := range []struct {
		name    string
		weights cervigram.Cues
	}{
		{"location", cervigram.Cues{Location: 1}},
		{"colour", cervigram.Cues{Colour: 1}},
		{"texture", cervigram.Cues{Texture: 1}},
		{"size", cervigram.Cues{Size: 1}},
		{"all four", cervigram.Cues{}},
	} {
		hits, err := byCues(all, cue.weights)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s\t%.0f%%\n", cue.name, 100*mean(hits))
	}
	fmt.Fprintf(w, "  overall look\t%.0f%%\n", 100*mean(look))
	return nil
}
