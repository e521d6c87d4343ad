package witness

import (
	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// Trust is what is known of a site's headers. The zero value is the usual trust, which knows none of the site's words.
// Goroutines may share one once it is fitted. The names of its fields are part of the model file.
type Trust struct {
	// Channels has the protocol and each attribute, for the whole site and for each station.
	Channels map[source]*channel
	// Votes counts the subjects of all images, and Phrases those of the images that have each phrase.
	Votes   tally
	Phrases map[string]*tally
	// Recognised marks the body parts that the pixels have been shown to recognise.
	Recognised [PartCount]bool
}

// A source names a channel. An empty Attribute is the protocol, and an empty Station is the whole site.
type source struct{ Attribute, Station string }

// Learn finds what the site's own words mean, from the images on which a person or another attribute tells the
// subject. How often the headers are wrong is left to [Trust.Refit].
func Learn(testimonies []Testimony) *Trust {
	t := new(Trust)
	t.learnPhrases(testimonies)
	return t
}

// UsualTrust returns the trust for a model that has not learnt from the site's headers.
// It takes the number of training examples that the model had of each code.
func UsualTrust(examples map[irma.Code]int) *Trust {
	// With fewer examples of a body part, the model is not taken to recognise it.
	const leastExamples = 10
	var counts [PartCount]int
	for code, count := range examples {
		marks := allowed(irma.Anatomy, code)
		if floats.Sum(marks) == 1 {
			counts[floats.MaxIdx(marks)] += count
		}
	}
	t := new(Trust)
	for part, count := range counts {
		t.Recognised[part] = count >= leastExamples
	}
	return t
}

// channel returns a station's channel, or else the site's, or else the usual one.
func (t *Trust) channel(from source, usual *channel) *channel {
	if c := t.Channels[from]; c != nil {
		return c
	}
	if c := t.Channels[source{Attribute: from.Attribute}]; c != nil {
		return c
	}
	return usual
}

// A Hearing is an image's testimony, read with the site's words.
type Hearing struct {
	trust     *Trust
	testimony Testimony
	// readings has one reading for each statement.
	readings []reading
}

// Hear reads the testimony of an image that the trust was learnt from, as if it had not been.
func (t *Trust) Hear(testimony Testimony) Hearing { return t.hear(testimony, true) }

func (t *Trust) hear(testimony Testimony, learntFrom bool) Hearing {
	own := noVote
	if learntFrom && len(t.Phrases) > 0 {
		own = voteOf(testimony)
	}
	h := Hearing{trust: t, testimony: testimony, readings: make([]reading, len(testimony.Statements))}
	for n, s := range testimony.Statements {
		h.readings[n] = t.read(s, own)
	}
	return h
}

// States reports whether a person or the header says anything about the anatomy or the direction.
func (h *Hearing) States(axis irma.Axis) bool {
	for n, s := range h.testimony.Statements {
		if s.names(axis) || h.readings[n].learnt.Stated(axis) != "" {
			return true
		}
	}
	return h.testimony.personNames(axis)
}

func (h *Hearing) protocolChannel() *channel {
	return h.trust.channel(source{Station: h.testimony.Station}, &usualProtocol)
}

func (h *Hearing) attributeChannel(s Statement) *channel {
	return h.trust.channel(source{Attribute: s.Attribute, Station: h.testimony.Station}, &usualAttributes[s.Kind])
}

// protocolLikelihood returns the likelihood of the header for each subject that the protocol could have.
func (h *Hearing) protocolLikelihood() Weights {
	product := ones
	for n, s := range h.testimony.Statements {
		likelihood := h.attributeChannel(s).backward(&h.readings[n].likelihood)
		product = product.Times(&likelihood)
	}
	return product
}

// Likelihood returns how well each subject explains the testimony, on no particular scale.
func (h *Hearing) Likelihood() Weights {
	ofProtocol := h.protocolLikelihood()
	ofHeader := h.protocolChannel().backward(&ofProtocol)
	// A protocol is easily chosen for the adjacent body part, such as the wrist for a forearm. That rate is not learnt,
	// since the pixels confuse the same parts.
	const adjacentShare = 0.03
	ofHeader = ofHeader.Blurred(adjacentShare)
	byPerson := h.testimony.allowedByPerson()
	return ofHeader.Times(&byPerson)
}

// Posterior returns the probability of each subject, given the testimony and the probabilities from the pixels.
func (h *Hearing) Posterior(pixels *Weights) Weights {
	likelihood := h.Likelihood()
	return pixels.Times(&likelihood)
}

// WithoutPixels returns the probability of each subject, given the testimony alone.
func (h *Hearing) WithoutPixels() Weights {
	frequencies := h.trust.Votes.frequencies()
	return h.Posterior(&frequencies)
}
