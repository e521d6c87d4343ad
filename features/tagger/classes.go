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

	// index is the class of each code: its place in Codes.
	index map[irma.Code]int
	// mirror is the class of each class's mirror image.
	mirror []int
	// families holds, for each of the groupings, the number of each class's family.
	families [len(groupings)][]int
	// refinements lists for each class those that state all that it does, and more.
	refinements [][]int
}

// groupings are the ways in which codes are grouped into families. Each says how many leading positions of each axis
// the members of a family share. Evidence for one member is some evidence for all, so a rare code gains from the
// common codes that resemble it.
var groupings = [...][len(irma.Axes)]int{
	{irma.Technique: 4},
	{irma.Direction: 1},
	{irma.Direction: 2},
	{irma.Anatomy: 1},
	{irma.Anatomy: 2},
	{irma.Anatomy: 3},
	{irma.Biosystem: 1},
	{irma.Direction: 1, irma.Anatomy: 2},
}

// newClasses makes a class of each distinct label and of its mirror image.
func newClasses(labels []irma.Code) (*classes, error) {
	counts := map[irma.Code]int{}
	for _, code := range labels {
		counts[code]++
		// The mirror image is a class even if no label names it. Adding 0 creates its entry.
		counts[mirrored(code)] += 0
	}
	if len(counts) > maxClasses {
		return nil, fmt.Errorf("the labels and their mirror images make %d distinct codes, over the limit of %d",
			len(counts), maxClasses)
	}
	c := new(classes)
	c.Codes = slices.SortedFunc(maps.Keys(counts), func(a, b irma.Code) int {
		return strings.Compare(a.String(), b.String())
	})
	for _, code := range c.Codes {
		c.Counts = append(c.Counts, counts[code])
	}
	return c, c.restore()
}

// restore checks Codes and Counts, which may come from a file, and derives the other fields from them.
func (c *classes) restore() error {
	n := len(c.Codes)
	if n == 0 || n > maxClasses || len(c.Counts) != n {
		return errors.New("the table of codes is broken")
	}
	c.index = map[irma.Code]int{}
	c.mirror = make([]int, n)
	c.refinements = make([][]int, n)
	for i, code := range c.Codes {
		c.index[code] = i
	}
	for i, code := range c.Codes {
		mirror, ok := c.index[mirrored(code)]
		if !ok || c.Counts[i] < 0 || canonical(code) != code {
			return fmt.Errorf("the table of codes is broken at entry %d", i)
		}
		c.mirror[i] = mirror
		for j, other := range c.Codes {
			if refines(other, code) {
				c.refinements[i] = append(c.refinements[i], j)
			}
		}
	}
	for k, depths := range groupings {
		c.families[k] = familiesOf(c.Codes, depths)
	}
	return nil
}

// familiesOf returns the family of each code under one of the groupings. A family's number is the index of its first
// member.
func familiesOf(codes []irma.Code, depths [len(irma.Axes)]int) []int {
	families := make([]int, len(codes))
	firstMember := map[irma.Code]int{}
	for i, code := range codes {
		var prefix irma.Code
		for a, depth := range depths {
			prefix[a] = code[a][:depth]
		}
		if _, seen := firstMember[prefix]; !seen {
			firstMember[prefix] = i
		}
		families[i] = firstMember[prefix]
	}
	return families
}

// refines reports whether code states all that coarser does, and more.
func refines(code, coarser irma.Code) bool {
	return code != coarser && code.Matches(coarser)
}

// canonical returns a code as ParseCode spells it, so that equal codes compare equal. A malformed code becomes Unknown.
func canonical(code irma.Code) irma.Code {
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
	side := code.Side()
	if side != irma.NoSide {
		other := irma.Left
		if side == irma.Left {
			other = irma.Right
		}
		// A term that the built-in hierarchy lacks may not come back when it is swapped twice. It is left alone.
		swapped := code.WithSide(other)
		if swapped.WithSide(side) == code {
			out = swapped
		}
	}
	view := code.Axis(irma.Direction)
	if other, ok := mirrorViews[view[:2]]; ok {
		out = out.WithAxis(irma.Direction, other+view[2:])
	}
	return out
}

// refine returns the probabilities p with some moved from each partial code to its refinements: a chest with no view
// has one of the views of other chests. Where those are far less likely than the partial code, it keeps its
// share, so that one labelled view does not spread to every image of a body part.
func (c *classes) refine(p []float64) []float64 {
	// A partial code competes with its refinements at this fraction of its own probability.
	const partialWeight = 0.25
	refined := slices.Clone(p)
	// The codes are sorted and '*' sorts first, so a code passes on what its own coarser codes have given it.
	for i, finer := range c.refinements {
		total := partialWeight * p[i]
		for _, j := range finer {
			total += p[j]
		}
		if len(finer) == 0 || total == 0 {
			continue
		}
		for _, j := range finer {
			refined[j] += refined[i] * p[j] / total
		}
		refined[i] *= partialWeight * p[i] / total
	}
	return refined
}

// probabilityOf returns the total probability of the classes that state all that a code does.
func (c *classes) probabilityOf(p []float64, code irma.Code) (sum float64) {
	for i, share := range p {
		if share > negligible && c.Codes[i].Matches(code) {
			sum += share
		}
	}
	return min(sum, 1)
}

// negligible is a probability that sums may skip.
const negligible = 1e-7
