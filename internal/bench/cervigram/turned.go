package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig/annocerv"
)

// This file measures the ranking by the hour on catalogues and circles that its constants were not chosen on.

const (
	turnedCatalogues     = 20
	circlesPerPhotograph = 40

	// These are in pixels.
	leastCircleRadius   = 20
	mostCircleRadius    = 65
	leastCircleDistance = 70
	mostCircleDistance  = 170
)

// randomCircle returns a circle of any radius, at any angle and distance from the os.
func randomCircle(random *rand.Rand, os cervigram.Point) cervigram.Region {
	between := func(least, most float64) float64 { return least + (most-least)*random.Float64() }
	inPixels := cervigram.Frame{OS: os, Radius: 1}
	centre := inPixels.At(random.Float64(), between(leastCircleDistance, mostCircleDistance))
	return circleAt(centre, between(leastCircleRadius, mostCircleRadius))
}

// turnAndMirror returns a catalogue in which each marking is mirrored, and turned about its os by an angle of its own.
// Colour and texture stay as they are, since neither turns with the image.
func turnAndMirror(random *rand.Rand, photos []annocerv.Photo, all []described) ([]described, error) {
	turned := slices.Clone(all)
	for i, p := range photos {
		mirror := func(at cervigram.Point) cervigram.Point { return cervigram.Point{X: float64(p.Width) - at.X, Y: at.Y} }
		marking := p.Marking().Mapped(mirror)
		marking.AxisDegrees = 360 * random.Float64()
		frame, err := marking.Frame(p.Size())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		regions := slices.Clone(all[i].signature.Regions)
		for n, region := range marking.Regions {
			regions[n].Place = frame.Place(region)
		}
		turned[i].signature.Regions = regions
	}
	return turned, nil
}

func reportTurned(w io.Writer, photos []annocerv.Photo) error {
	random := rand.New(rand.NewPCG(17, 1))
	all, err := describeAll(photos)
	if err != nil {
		return err
	}
	recommended := annocerv.Recommended(photos)
	circles, err := drawOnEach(annocerv.OnePerPatient(recommended), func(os cervigram.Point) []cervigram.Region {
		regions := make([]cervigram.Region, circlesPerPhotograph)
		for i := range regions {
			regions[i] = randomCircle(random, os)
		}
		return regions
	})
	if err != nil {
		return err
	}
	catalogues := make([][]described, turnedCatalogues)
	for i := range catalogues {
		catalogues[i], err = turnAndMirror(random, recommended, all)
		if err != nil {
			return err
		}
	}

	const heading = "The first result for %d random circles, in %d turned catalogues\tlocation only\tall four cues\n"
	fmt.Fprintf(w, heading, len(circles), len(catalogues))
	for _, row := range []struct {
		name    string
		isRight criterion
	}{
		{"a local lesion within an hour", withinAnHour},
		{"within 60 minutes", within60Minutes},
		{"at the same hour", atTheSameHour},
	} {
		fmt.Fprint(w, "  ", row.name)
		for _, weights := range []cervigram.Cues{locationOnly, {}} {
			var pooled []float64
			worst := math.Inf(1)
			for _, catalogue := range catalogues {
				hits, err := firstIsRight(catalogue, circles, weights, row.isRight)
				if err != nil {
					return err
				}
				pooled = append(pooled, hits...)
				worst = min(worst, mean(hits))
			}
			fmt.Fprintf(w, "\t%.1f%% (worst catalogue %.1f%%)", 100*mean(pooled), 100*worst)
		}
		fmt.Fprintln(w)
	}
	return nil
}
