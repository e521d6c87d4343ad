package witness

import "gonum.org/v1/gonum/floats"

// A Trial is a training image, with the probabilities from a model that had not seen its patient.
type Trial struct {
	Hearing
	Pixels Weights
}

// Refit estimates how often the protocol and each attribute are wrong, at the site and at each station, by
// expectation-maximisation. It also finds the body parts that the pixels recognise. The trials must be heard by t.
func (t *Trust) Refit(trials []Trial) {
	const steps = 8
	frequencies := t.Votes.frequencies()
	for range steps {
		usages := usages{counts: map[source]*usage{}, usual: map[string]*channel{}, frequencies: &frequencies}
		for n := range trials {
			usages.addTrial(&trials[n])
		}
		t.Channels = usages.estimate()
	}
	t.findRecognised(trials)
}

// usages collects the usage of every channel.
type usages struct {
	counts map[source]*usage
	// usual has the usual channel of each attribute.
	usual map[string]*channel
	// frequencies tells how common each subject is at the site.
	frequencies *Weights
}

func (u usages) addTrial(trial *Trial) {
	if len(trial.readings) == 0 {
		return
	}
	station := trial.testimony.Station
	byPerson := trial.testimony.allowedByPerson()
	ofImage := trial.Pixels.Times(&byPerson)
	ofHeader := trial.protocolLikelihood()
	protocol := trial.protocolChannel()
	u.add(source{Station: station}, &usualProtocol, newUsage(protocol, &ofImage, &ofHeader, u.frequencies))

	expected := protocol.forward(&ofImage)
	ofProtocol := expected.Times(&ofHeader)
	for n, s := range trial.testimony.Statements {
		// An attribute is judged by what all the others and the image tell of the protocol.
		attribute := trial.attributeChannel(s)
		said := &trial.readings[n].likelihood
		own := attribute.backward(said)
		var byOthers Weights
		floats.DivTo(byOthers[:], ofProtocol[:], own[:])
		from := source{Attribute: s.Attribute, Station: station}
		u.add(from, &usualAttributes[s.Kind], newUsage(attribute, &byOthers, said, u.frequencies))
	}
}

// add counts an image for its station, and for the whole site.
func (u usages) add(from source, usual *channel, image usage) {
	u.usual[from.Attribute] = usual
	sources := []source{{Attribute: from.Attribute}}
	if from.Station != "" {
		sources = append(sources, from)
	}
	for _, s := range sources {
		if u.counts[s] == nil {
			u.counts[s] = new(usage)
		}
		u.counts[s].add(&image)
	}
}

// estimate returns the channels. The site's rates are drawn towards the usual ones, and a station's towards the site's.
func (u usages) estimate() map[source]*channel {
	channels := map[source]*channel{}
	for attribute, usual := range u.usual {
		site := source{Attribute: attribute}
		channels[site] = u.counts[site].estimate(usual)
	}
	for from, counts := range u.counts {
		if from.Station != "" {
			channels[from] = counts.estimate(channels[source{Attribute: from.Attribute}])
		}
	}
	return channels
}

// findRecognised marks the body parts that the pixels give a fair chance on some images whose testimony names them.
func (t *Trust) findRecognised(trials []Trial) {
	const (
		fairChance = 0.1
		leastShare = 0.15
	)
	named, confirmed := confirmations(trials, fairChance)
	for part := range t.Recognised {
		t.Recognised[part] = confirmed[part] >= max(1, leastShare*named[part])
	}
}

// confirmations counts, for each body part, the images whose testimony names it, and those of them on which the pixels
// give it some probability.
func confirmations(trials []Trial, probability float64) (named, confirmed [PartCount]float64) {
	for n := range trials {
		part := voteOf(trials[n].testimony).part
		if part < 0 {
			continue
		}
		named[part]++
		if trials[n].Pixels.ByPart()[part] >= probability {
			confirmed[part]++
		}
	}
	return named, confirmed
}
