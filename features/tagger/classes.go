package tagger

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/akin/features/irma"
)

// maxClasses bounds the distinct codes of a model, mirror images included. ImageCLEF 2009 has 193.
const maxClasses = 2048

// classes are the codes that a model tells apart: those of its labels, and their mirror images.
// A partial code is a class like any other.
type classes struct {
	Codes []irma.Code
	// Counts holds the number of labels of each code.
	Counts []int

	index map[irma.Code]int
	// mirror is the class of each class's mirror image.
	mirror []int
	// families numbers, for each kinship, the family of each class.
	families [len(kinships)][]int
	// refinements lists for each class those that state all that it does, and more.
	refinements [][]int
}

// A kinship makes a family of the codes that share so many positions of each axis. Evidence for one
// member is some evidence for all, which is how a rare code borrows from its common relatives.
var kinships = [...][len(irma.Axes)]int{
	{irma.Technique: 4},
	{irma.Direction: 1},
	{irma.Direction: 2},
	{irma.Anatomy: 1},
	{irma.Anatomy: 2},
	{irma.Anatomy: 3},
	{irma.Biosystem: 1},
	{irma.Direction: 1, irma.Anatomy: 2},
}

func newClasses(labels []irma.Code) (*classes, error) {
	counts := map[irma.Code]int{}
	for _, code := range labels {
		counts[code]++
		counts[mirrored(code)] += 0
	}
	if len(counts) > maxClasses {
		return nil, fmt.Errorf("the labels and their mirror images make %d distinct codes, over the limit of %d", len(counts), maxClasses)
	}
	c := new(classes)
	c.Codes = slices.SortedFunc(maps.Keys(counts), func(a, b irma.Code) int { return strings.Compare(a.String(), b.String()) })
	for _, code := range c.Codes {
		c.Counts = append(c.Counts, counts[code])
	}
	return c, c.restore()
}

// restore derives the relations between the codes.
func (c *classes) restore() error {
	n := len(c.Codes)
	if n == 0 || n > maxClasses || len(c.Counts) != n {
		return errors.New("the table of codes is broken")
	}
	c.index, c.mirror, c.refinements = map[irma.Code]int{}, make([]int, n), make([][]int, n)
	for i, code := range c.Codes {
		c.index[code] = i
	}
	for i, code := range c.Codes {
		mirror, ok := c.index[mirrored(code)]
		if !ok || c.Counts[i] < 0 || normal(code) != code {
			return fmt.Errorf("the table of codes is broken at entry %d", i)
		}
		c.mirror[i] = mirror
		for j, other := range c.Codes {
			if refines(other, code) {
				c.refinements[i] = append(c.refinements[i], j)
			}
		}
	}
	for k, depths := range kinships {
		// A family goes by the number of its first member.
		first := map[irma.Code]int{}
		c.families[k] = make([]int, n)
		for i, code := range c.Codes {
			for a, depth := range depths {
				code[a] = code[a][:depth]
			}
			if _, ok := first[code]; !ok {
				first[code] = i
			}
			c.families[k][i] = first[code]
		}
	}
	return nil
}

func refines(code, coarser irma.Code) bool { return code != coarser && code.Matches(coarser) }

// normal returns the one spelling of a code that compares equal to its other spellings, or Unknown if it is malformed.
func normal(code irma.Code) irma.Code {
	parsed, err := irma.ParseCode(code.String())
	if err != nil {
		return irma.Unknown
	}
	return parsed
}

// mirrorViews are the directions that a mirror exchanges: the two true laterals and the two anterior obliques.
var mirrorViews = map[string]string{"21": "22", "22": "21", "49": "4a", "4a": "49"}

// mirrored returns the code of an image's mirror image.
func mirrored(code irma.Code) irma.Code {
	out := code
	if side := code.Side(); side != irma.NoSide {
		other := irma.Left
		if side == irma.Left {
			other = irma.Right
		}
		// A term beyond the crosswalk may not survive the round trip, and is left alone.
		if swapped := code.WithSide(other); swapped.WithSide(side) == code {
			out = swapped
		}
	}
	view := code.Axis(irma.Direction)
	if other, ok := mirrorViews[view[:2]]; ok {
		out = out.WithAxis(irma.Direction, other+view[2:])
	}
	return out
}

// settle moves probability from partial codes to their refinements: a chest with no view has one of
// the views of other chests. Where those are far less likely than the partial code, it keeps its
// share, so that one labelled view does not spread to every image of a body part.
func (c *classes) settle(p []float64) []float64 {
	const reluctance = 0.25
	settled := slices.Clone(p)
	// '*' sorts first, so a code passes on what its own coarser codes gave it.
	for i, finer := range c.refinements {
		total := reluctance * p[i]
		for _, j := range finer {
			total += p[j]
		}
		if len(finer) == 0 || total == 0 {
			continue
		}
		for _, j := range finer {
			settled[j] += settled[i] * p[j] / total
		}
		settled[i] *= reluctance * p[i] / total
	}
	return settled
}

// mass returns the probability of the classes that state all that a code does.
func (c *classes) mass(p []float64, code irma.Code) (sum float64) {
	for i, share := range p {
		if share > negligible && c.Codes[i].Matches(code) {
			sum += share
		}
	}
	return min(sum, 1)
}

// negligible is a probability that sums may skip.
const negligible = 1e-7
