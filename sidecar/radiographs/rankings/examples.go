package rankings

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/relevance"
	"example.com/akin/sidecar/record"
)

// poolSize is how many of a finding's cases are looked at, to choose the examples from.
const poolSize = 8 * relevance.MaxExamples

// sampled is a radiograph that has been chosen to learn from. Its example has no signature yet.
type sampled struct {
	image   *record.Instance
	example relevance.Example
}

// drawSample chooses at most [relevance.MaxExamples] of the radiographs that a tally counts.
func (r *Rankings) drawSample(ctx context.Context, tally *record.FindingTally) ([]sampled, error) {
	pool, err := r.parts.Store.SampleFinding(ctx, tally, poolSize)
	if err != nil {
		return nil, err
	}
	chosen := withRareValues(pool, relevance.MaxExamples)
	ids := make([]int64, len(chosen))
	for n, c := range chosen {
		ids[n] = c.Instance
	}
	records, err := r.parts.Catalogue.GetByIDs(ctx, ids)
	if err != nil {
		return nil, err
	}

	var sample []sampled
	for _, c := range chosen {
		i := records[c.Instance]
		if i == nil {
			continue
		}
		example := relevance.Example{Patient: c.Patient, BodyPart: r.bodyPartOf(i), Category: c.Value.Category}
		if c.Value.Number != nil {
			example.Number = *c.Value.Number
		}
		sample = append(sample, sampled{image: i, example: example})
	}
	return sample, nil
}

// withRareValues returns at most limit of some cases, in their order. It takes them from each value in turn, so that a
// rare value keeps all its cases.
func withRareValues(pool []*record.FindingCase, limit int) []*record.FindingCase {
	type value struct {
		number   float64
		category string
	}
	// A case's turn is the number of earlier cases that have its value.
	turns := map[*record.FindingCase]int{}
	counts := map[value]int{}
	for _, c := range pool {
		v := value{category: c.Value.Category}
		if c.Value.Number != nil {
			v.number = *c.Value.Number
		}
		turns[c] = counts[v]
		counts[v]++
	}
	byTurn := slices.Clone(pool)
	slices.SortStableFunc(byTurn, func(a, b *record.FindingCase) int { return turns[a] - turns[b] })

	leftOut := map[*record.FindingCase]bool{}
	for _, c := range byTurn[min(limit, len(byTurn)):] {
		leftOut[c] = true
	}
	return slices.DeleteFunc(pool, func(c *record.FindingCase) bool { return leftOut[c] })
}

// bodyPartOf returns the first two levels of the anatomy in a radiograph's tag, or else in its header, or "".
func (r *Rankings) bodyPartOf(i *record.Instance) string {
	tag, _ := i.Tag()
	for _, code := range []irma.Code{tag, r.parts.Radiographs.HeaderLabel(i)} {
		// IRMA writes 0 where a level is not specified further, which says as little as a wildcard.
		part := strings.TrimRight(code.Axis(irma.Anatomy)[:2], "*0")
		if part != "" {
			return part
		}
	}
	return ""
}

// digestOf changes with everything that learning from a sample depends on.
func digestOf(sample []sampled) string {
	digest := sha256.New()
	for _, s := range sample {
		fmt.Fprintln(digest, s.image.Pixels, s.image.Turn(), s.image.Encoder)
		fmt.Fprintf(digest, "%q %q %q %v\n", s.example.Patient, s.example.BodyPart, s.example.Category, s.example.Number)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// readExamples gives the examples of a sample their signatures, and their mirror images' while there is room for those.
func (r *Rankings) readExamples(
	ctx context.Context, sample []sampled, mirrors mirrorImages,
) ([]relevance.Example, error) {
	ids := make([]int64, len(sample))
	for n, s := range sample {
		ids[n] = s.image.ID
	}
	signatures, err := r.parts.Store.Signatures(ctx, ids...)
	if err != nil {
		return nil, err
	}

	present := r.parts.Radiographs.Versions()
	var examples []relevance.Example
	for n, s := range sample {
		signature, exists := signatures[s.image.ID]
		if !exists {
			continue
		}
		s.example.Case = signature.ComparableWith(present)
		if len(sample)+n < relevance.MaxExamples {
			s.example.Mirrored, err = r.mirroredSignature(ctx, s.image, mirrors)
			if err != nil {
				return nil, err
			}
		}
		examples = append(examples, s.example)
	}
	return examples, nil
}

// mirrorImages keeps the signatures of mirror images from one finding to the next, as most findings share their images.
type mirrorImages map[turnedPicture]*radiograph.Signature

type turnedPicture struct {
	pixels string
	turn   radiograph.Turn
}

// mirroredSignature returns nil for a radiograph whose working copy is damaged or gone.
func (r *Rankings) mirroredSignature(
	ctx context.Context, i *record.Instance, mirrors mirrorImages,
) (*radiograph.Signature, error) {
	picture := turnedPicture{pixels: i.Pixels, turn: i.Turn()}
	if signature := mirrors[picture]; signature != nil {
		return signature, nil
	}

	release := r.parts.Priority.AcquireCore()
	defer release()
	workingCopy, err := r.parts.Radiographs.WorkingCopy(ctx, i)
	if errors.Is(err, record.ErrDamaged) || errors.Is(err, record.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	signature := radiograph.NewView(i.Turn().Undo(workingCopy)).Mirrored().Signature()
	if len(mirrors) < relevance.MaxExamples {
		mirrors[picture] = &signature
	}
	return &signature, ctx.Err()
}
