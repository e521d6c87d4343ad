package teaching

import (
	"context"
	"math"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// picture is an image, with what is needed to compare it with others.
type picture struct {
	*record.Instance
	signature radiograph.Signature
	// said tells that a person has given it a code.
	said bool
	// label is the person's code, or else the header's.
	label irma.Code
	// class is the [classOf] the label.
	class irma.Code
	// unlikeGroupSize is the size of its visual group if that is far from the rest of its label, and otherwise 0.
	unlikeGroupSize int
	// protocol is the number of its [protocolOf] in the pool, or 0 if it has none.
	protocol int
	// protocolWeight is what sharing its protocol adds to the log odds of showing the same.
	protocolWeight float64
}

func (p *picture) distance(other *picture) float64 { return p.signature.Distance(&other.signature) }

// These are the terms of the log odds that two images show the same body part in the same view.
// They come from a logistic regression on folds 0 to 2 of the site without headers that docs/methods.md describes.
const (
	logOddsOfEqualPixels = 6.3
	logOddsPerDistance   = -13.2
	logOddsSameProtocol  = 5.4
	logOddsOtherProtocol = -1.2
)

// oddsOfSame returns the odds that two images show the same body part in the same view.
func (p *picture) oddsOfSame(other *picture) float64 {
	logOdds := logOddsOfEqualPixels + logOddsPerDistance*p.distance(other)
	switch {
	case p.protocol == 0 || other.protocol == 0:
	case p.protocol == other.protocol:
		logOdds += p.protocolWeight
	default:
		logOdds += logOddsOtherProtocol
	}
	return math.Exp(logOdds)
}

// pool reads the signatures of some images. It takes each picture once, and leaves out those that cannot be compared.
// Of two copies of a picture, it takes one that a person has labelled.
func (t *Teaching) pool(ctx context.Context, images []*record.Instance) ([]*picture, error) {
	signatures, err := t.parts.Store.Signatures(ctx, idsOf(images)...)
	if err != nil {
		return nil, err
	}
	var pool []*picture
	placeOfPixels := map[string]int{}
	for _, i := range images {
		signature, stored := signatures[i.ID]
		if !stored || i.SignatureVersion != radiograph.SignatureVersion {
			continue
		}
		p := &picture{Instance: i, signature: signature.Signature}
		p.label, p.said = personsCode(i)
		if !p.said {
			p.label = t.parts.Radiographs.HeaderLabel(i)
		}
		p.class = classOf(p.label)

		place, isCopy := placeOfPixels[i.Pixels]
		switch {
		case !isCopy:
			placeOfPixels[i.Pixels] = len(pool)
			pool = append(pool, p)
		case p.said:
			pool[place] = p
		}
	}
	t.weighProtocols(pool)
	return pool, nil
}

// weighProtocols numbers the protocols of a pool, and gives each its weight. The more images share a description, the
// less it tells: one that a device writes on every image has no weight at all. Nor has a generic one, such as
// "Radiograph", however few images have it.
func (t *Teaching) weighProtocols(pool []*picture) {
	// With this gain a protocol has its full weight up to a share of one image in six.
	const gain = 3
	// A description is counted even where a better one is the image's protocol.
	imagesWith := map[string]int{}
	byProtocol := map[string][]*picture{}
	described := 0
	for _, p := range pool {
		descriptions := descriptionsOf(p.Header)
		slices.Sort(descriptions)
		for _, text := range slices.Compact(descriptions) {
			imagesWith[text]++
		}
		if name := protocolOf(p.Header); name != "" {
			byProtocol[name] = append(byProtocol[name], p)
			described++
		}
	}

	number := 0
	for name, members := range byProtocol {
		number++
		share := float64(imagesWith[name]) / float64(described)
		weight := min(logOddsSameProtocol, -gain*math.Log(share))
		if t.isGeneric(name, members) {
			weight = 0
		}
		for _, p := range members {
			p.protocol = number
			p.protocolWeight = weight
		}
	}
}

// isGeneric tells whether a description leaves the body part open. If it has unknown words, its pictures decide that.
func (t *Teaching) isGeneric(description string, pictures []*picture) bool {
	reading := t.parts.Radiographs.Vocabulary().Read(description)
	if len(reading.Anatomy(irma.NoSide)) > 0 {
		return false
	}
	return len(reading.Unknown) == 0 || lookUnrelated(pictures)
}

// lookUnrelated tells whether most pairs of some pictures look like different body parts.
func lookUnrelated(pictures []*picture) bool {
	const (
		// At the site without headers, the median distance is about 0.78 among images that are picked by chance, and
		// seldom above this among those of one protocol.
		unrelatedDistance = 0.72
		// Of many pictures only every few are compared, to keep within this many.
		mostCompared = 32
	)
	step := (len(pictures) + mostCompared - 1) / mostCompared
	var pairs, unrelated int
	for first := 0; first < len(pictures); first += step {
		for second := first + step; second < len(pictures); second += step {
			pairs++
			if pictures[first].distance(pictures[second]) > unrelatedDistance {
				unrelated++
			}
		}
	}
	return 2*unrelated > pairs
}
