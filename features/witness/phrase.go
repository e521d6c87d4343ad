package witness

import (
	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// A vote is the body part and the view that a person or the known words of a header give an image. Either is -1 if
// they do not settle it. The pixels have no vote, or a model's mistakes would become the meaning of a site's words.
type vote struct{ part, view int }

var noVote = vote{part: -1, view: -1}

func voteOf(testimony Testimony) vote {
	// A term needs this probability, under the usual trust, to get the vote.
	const leastProbability = 0.6
	hearing := new(Trust).hear(testimony, false)
	p := hearing.Posterior(&uniform)
	part, probability := p.LikeliestPart()
	if probability < leastProbability {
		return noVote
	}
	v := vote{part: part, view: floats.MaxIdx(p.ViewsOf(part))}
	if p.ViewsOf(part)[v.view] < leastProbability*probability {
		v.view = -1
	}
	return v
}

// A tally counts votes. The names of its fields are part of the model file.
type tally struct {
	Parts [PartCount]float64
	// Subjects counts the votes that have a view too.
	Subjects Weights
}

// add counts a vote with a weight, which is -1 to take it back.
func (t *tally) add(v vote, weight float64) {
	if v.part < 0 {
		return
	}
	t.Parts[v.part] = max(t.Parts[v.part]+weight, 0)
	if v.view >= 0 {
		counts := t.Subjects.ViewsOf(v.part)
		counts[v.view] = max(counts[v.view]+weight, 0)
	}
}

// shares turns counts into probabilities. Each gets half a vote more, so that none is 0.
func shares(counts []float64) []float64 {
	p := append([]float64(nil), counts...)
	floats.AddConst(0.5, p)
	floats.Scale(1/floats.Sum(p), p)
	return p
}

// frequencies returns how common each subject is.
func (t *tally) frequencies() (w Weights) {
	for part, share := range shares(t.Parts[:]) {
		floats.ScaleTo(w.ViewsOf(part), share, shares(t.Subjects.ViewsOf(part)))
	}
	return w
}

// A meaning is what a phrase tells about one choice, such as that of the body part.
type meaning struct {
	// ratios tells how much likelier the phrase makes each term than it is in general.
	ratios []float64
	// term is the one that the phrase stands for, or -1 if it stands for none.
	term int
}

// newMeaning compares the votes of the images that have a phrase with those of all images.
func newMeaning(withPhrase, all []float64) meaning {
	const (
		// Each term gives up this much of a vote to the terms in general, since a single vote may be an error.
		discount = 0.5
		// The terms in general weigh this much more, which decides the result when there is no vote.
		priorVotes = 0.2
		// A phrase stands for a term that has this share of its votes.
		leastShare = 0.7
	)
	general := shares(all)
	p := make([]float64, len(general))
	for term, votes := range withPhrase {
		p[term] = max(votes-discount, 0)
	}
	total := floats.Sum(withPhrase) + priorVotes
	floats.AddScaled(p, total-floats.Sum(p), general)
	floats.Scale(1/total, p)

	m := meaning{ratios: floats.DivTo(general, p, general), term: floats.MaxIdx(p)}
	if p[m.term] < leastShare || withPhrase[m.term] == 0 {
		m.term = -1
	}
	return m
}

// phraseKey names a statement's phrase in [Trust.Phrases]. A number may mean one thing in each attribute.
func phraseKey(s Statement) string { return s.Attribute + "=" + s.Phrase }

// learnPhrases counts the votes of all images, and of those that have each phrase.
func (t *Trust) learnPhrases(testimonies []Testimony) {
	// A phrase is kept if it is on this many images with a vote, or on one that a person has labelled.
	const leastVotes = 3
	type seen struct {
		votes    []vote
		byPerson bool
	}
	phrases := map[string]seen{}
	for _, testimony := range testimonies {
		v := voteOf(testimony)
		t.Votes.add(v, 1)
		for _, s := range testimony.Statements {
			if s.Phrase == "" || v == noVote {
				continue
			}
			phrase := phrases[phraseKey(s)]
			phrase.votes = append(phrase.votes, v)
			phrase.byPerson = phrase.byPerson || testimony.personNames(irma.Anatomy)
			phrases[phraseKey(s)] = phrase
		}
	}
	t.Phrases = map[string]*tally{}
	for key, phrase := range phrases {
		if len(phrase.votes) < leastVotes && !phrase.byPerson {
			continue
		}
		t.Phrases[key] = new(tally)
		for _, v := range phrase.votes {
			t.Phrases[key].add(v, 1)
		}
	}
}

// A reading is a statement, as the site's words are understood.
type reading struct {
	// likelihood is that of the statement, for each subject that the attribute could be meant to name.
	likelihood Weights
	// learnt has the body part and the view that the phrase stands for, where the known words leave them open.
	learnt irma.Code
}

// read interprets a statement. The image's own vote is left out of what its phrase means.
func (t *Trust) read(s Statement, own vote) reading {
	byPart := allowed(irma.Anatomy, s.Parts...)
	byView := allowed(irma.Direction, s.Views...)
	r := reading{likelihood: combine(byPart, byView), learnt: irma.Unknown}
	known := t.Phrases[phraseKey(s)]
	if known == nil {
		return r
	}
	votes := *known
	votes.add(own, -1)

	ofPart := newMeaning(votes.Parts[:], t.Votes.Parts[:])
	// A phrase that nearly all images have, such as "routine", does not stand for the commonest body part.
	const leastRatio = 1.3
	if byPart == nil && ofPart.term >= 0 && ofPart.ratios[ofPart.term] >= leastRatio {
		r.learnt = r.learnt.WithAxis(irma.Anatomy, parts[ofPart.term])
	}
	for part := range PartCount {
		likelihoods := r.likelihood.ViewsOf(part)
		if byPart == nil {
			floats.Scale(ofPart.ratios[part], likelihoods)
		}
		if byView != nil || votes.Parts[part] == 0 {
			continue
		}
		ofView := newMeaning(votes.Subjects.ViewsOf(part), t.Votes.Subjects.ViewsOf(part))
		floats.Mul(likelihoods, ofView.ratios)
		if part == ofPart.term && ofView.term >= 0 && t.knowsSeveralViews(part) {
			r.learnt = r.learnt.WithAxis(irma.Direction, views[ofView.term])
		}
	}
	return r
}

// knowsSeveralViews reports whether a body part has votes for more than one view. Until it has, a phrase that goes with
// the one view may as well name the body part alone.
func (t *Trust) knowsSeveralViews(part int) bool {
	counts := t.Votes.Subjects.ViewsOf(part)
	return floats.Max(counts) < floats.Sum(counts)
}
