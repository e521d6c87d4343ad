package main

import (
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"
	"slices"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig/annocerv"
)

// judgedResults is the number of results that the paper judged.
const judgedResults = 8

// lesion is one region of a marking, with the frame of reference that the marking's os and cervix define.
type lesion struct {
	patient int
	frame   cervigram.Frame
	cervix  cervigram.Polygon
	region  cervigram.Region
}

func appendLesions(to []lesion, patient int, m cervigram.Marking, size image.Point) ([]lesion, error) {
	frame, err := m.Frame(size)
	for _, r := range m.Regions {
		to = append(to, lesion{patient: patient, frame: frame, cervix: m.Cervix, region: r})
	}
	return to, err
}

// generatedLesions returns the lesions of count phantoms. Seeds from 1,000,000 up are kept for choosing weights.
func generatedLesions(firstSeed, count int) (lesions []lesion, err error) {
	for seed := firstSeed; seed < firstSeed+count; seed++ {
		lesions, err = appendLesions(lesions, seed, phantom.Marking(uint64(seed)), phantom.Size)
		if err != nil {
			return nil, err
		}
	}
	return lesions, nil
}

func realLesions(photos []annocerv.Photo) (lesions []lesion, err error) {
	for _, p := range annocerv.Recommended(photos) {
		lesions, err = appendLesions(lesions, p.Patient, p.Marking(), p.Size())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
	}
	return lesions, nil
}

// signature computes what one method needs to compare locations, and nothing else.
func (l lesion) signature(method cervigram.Method) cervigram.RegionSignature {
	return cervigram.RegionSignature{
		Place:     l.frame.Place(l.region),
		Baselines: l.frame.Baselines(l.region, l.cervix, method),
	}
}

// footprint is a region drawn in the coordinates of its frame, one bit a pixel.
type footprint [footprintSide * footprintSide / 64]uint64

const footprintSide = 192

func (l lesion) footprint() *footprint {
	const half = footprintSide / 2
	r := l.frame.Normalise(l.region).Mapped(func(p cervigram.Point) cervigram.Point {
		return cervigram.Point{X: half * (1 + p.X), Y: half * (1 + p.Y)}
	})
	var f footprint
	for i, v := range cervigram.Mask(image.Pt(footprintSide, footprintSide), r).Pix {
		f[i/64] |= uint64(v&1) << (i % 64)
	}
	return &f
}

// relevance returns the intersection over union of each query with each lesion,
// and 0 within one patient, whose other lesions a search leaves out.
func relevance(lesions []lesion, queries int) [][]float64 {
	footprints := make([]*footprint, len(lesions))
	for i, l := range lesions {
		footprints[i] = l.footprint()
	}
	gains := make([][]float64, queries)
	for i := range gains {
		gains[i] = make([]float64, len(lesions))
		for j, other := range footprints {
			var both, either int
			for k, word := range footprints[i] {
				both += bits.OnesCount64(word & other[k])
				either += bits.OnesCount64(word | other[k])
			}
			if lesions[i].patient != lesions[j].patient {
				gains[i][j] = float64(both) / float64(max(either, 1))
			}
		}
	}
	return gains
}

// ndcg returns the discounted cumulative gain of a ranking as a share of the best possible, which must not be 0.
func ndcg(results []cervigram.Result, gains []float64) float64 {
	sorted := slices.Sorted(slices.Values(gains))
	var got, best float64
	for rank := range judgedResults {
		discount := 1 / math.Log2(float64(rank+2))
		best += discount * sorted[len(sorted)-1-rank]
		if rank < len(results) {
			got += discount * gains[results[rank].ID]
		}
	}
	return got / best
}

// ranking is how well and how fast one method did.
type ranking struct {
	// ndcg is the mean over all queries, and the other two are the means over the rings and over the rest.
	ndcg, ringNDCG, localNDCG float64
	signature, query          time.Duration // medians of processor time
}

// rank searches by location alone, for each lesion that has a row of gains.
func rank(lesions []lesion, gains [][]float64, method cervigram.Method) (ranking, error) {
	var index cervigram.Index
	var ringScores, localScores, signatureTimes, queryTimes []float64
	signatures := make([]cervigram.RegionSignature, len(lesions))
	for i, l := range lesions {
		start := processorTime()
		signatures[i] = l.signature(method)
		signatureTimes = append(signatureTimes, float64(processorTime()-start))
		signature := cervigram.Signature{Regions: signatures[i : i+1]}
		if err := index.Put(cervigram.Case{ID: int64(i), Signature: signature}); err != nil {
			return ranking{}, err
		}
	}
	for i, row := range gains {
		if slices.Max(row) == 0 {
			continue
		}
		q := cervigram.ByRegion(signatures[i])
		q.K = judgedResults
		q.Method = method
		q.Weights = locationOnly
		q.Filter = func(id int64) bool { return lesions[id].patient != lesions[i].patient }
		start := processorTime()
		results, err := index.Search(q)
		if err != nil {
			return ranking{}, err
		}
		queryTimes = append(queryTimes, float64(processorTime()-start))
		if signatures[i].Place.Circumferential() {
			ringScores = append(ringScores, ndcg(results, row))
		} else {
			localScores = append(localScores, ndcg(results, row))
		}
	}
	return ranking{
		ndcg:      mean(slices.Concat(ringScores, localScores)),
		ringNDCG:  mean(ringScores),
		localNDCG: mean(localScores),
		signature: time.Duration(quantile(0.5, signatureTimes)),
		query:     time.Duration(quantile(0.5, queryTimes)),
	}, nil
}

func compareMethods(w io.Writer, title string, lesions []lesion) error {
	fmt.Fprintf(w, "Location, %s, %d regions", title, len(lesions))
	fmt.Fprint(w, "\tnDCG@8\tfor rings\tfor local lesions\tsignature\tquery\ttime against the default\n")
	gains := relevance(lesions, len(lesions))
	var defaultTime time.Duration
	for _, method := range cervigram.Methods() {
		r, err := rank(lesions, gains, method)
		if err != nil {
			return err
		}
		if method == cervigram.Polar {
			defaultTime = r.signature + r.query
		}
		fmt.Fprintf(w, "  %v\t%.3f\t%.3f\t%.3f", method, r.ndcg, r.ringNDCG, r.localNDCG)
		fmt.Fprintf(w, "\t%d µs\t%d µs\t%.0f×\n",
			r.signature.Microseconds(), r.query.Microseconds(), float64(r.signature+r.query)/float64(defaultTime))
	}
	return nil
}

func reportLocation(w io.Writer, photos []annocerv.Photo) error {
	generated, err := generatedLesions(0, 1000)
	if err != nil {
		return err
	}
	if err := compareMethods(w, "1,000 generated cases", generated); err != nil {
		return err
	}
	outlined, err := realLesions(photos)
	if err != nil {
		return err
	}
	return compareMethods(w, "real outlines", outlined)
}
