package teaching

import (
	"context"

	"example.com/akin/sidecar/record"
)

// latestAnswers is how many answers [Progress] lists.
const latestAnswers = 10

// Progress is what teaching has gained in some archives.
type Progress struct {
	Answers int
	// Taught counts the images for which an answer is in force.
	Taught int
	// Latest has the latest answers, the last one first.
	Latest []*record.Question

	// Sampled is the number of radiographs among which the rest is counted.
	Sampled int
	// ByHeader counts those whose header gives a body part and a view, as it did without any teaching.
	ByHeader int
	// Sure counts those that have both from a person, or in a sure tag.
	Sure int
	// Protocols counts their descriptions that name no body part that Akin knows.
	Protocols int
	// TaughtProtocols counts those of the Protocols of which a person has labelled an image.
	TaughtProtocols int
}

// Progress returns what teaching has gained in some archives. A nil list stands for all archives.
func (t *Teaching) Progress(ctx context.Context, archives []string) (p Progress, err error) {
	db := t.parts.Store
	filter := record.Filter{Archives: archives}
	p.Answers, err = db.CountAnswers(ctx, archives)
	if err != nil {
		return p, err
	}
	p.Taught, err = t.parts.Catalogue.Count(ctx, record.Selection{Filter: filter, Taught: true})
	if err != nil {
		return p, err
	}
	p.Latest, err = db.LatestAnswers(ctx, archives, latestAnswers)
	if err != nil {
		return p, err
	}

	sample, err := t.sample(ctx, radiographsIn(filter))
	if err != nil {
		return p, err
	}
	answered, err := t.answeredImages(ctx, archives)
	if err != nil {
		return p, err
	}
	t.countSample(&p, sample, answered)
	return p, nil
}

func (t *Teaching) countSample(p *Progress, sample, answered []*record.Instance) {
	p.Sampled = len(sample)
	unknownProtocols := map[string]bool{}
	for _, i := range sample {
		label := t.parts.Radiographs.HeaderLabel(i)
		if statesPartAndView(label) {
			p.ByHeader++
		}
		code, _ := personsCode(i)
		if statesPartAndView(code) || t.isSure(i) {
			p.Sure++
		}
		if name := protocolOf(i.Header); name != "" && !statesPart(label) {
			unknownProtocols[name] = true
		}
	}

	p.Protocols = len(unknownProtocols)
	for _, i := range withoutRepeats(sample, answered) {
		_, said := personsCode(i)
		name := protocolOf(i.Header)
		if said && unknownProtocols[name] {
			p.TaughtProtocols++
			delete(unknownProtocols, name)
		}
	}
}
