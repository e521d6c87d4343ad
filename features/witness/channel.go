package witness

import "gonum.org/v1/gonum/floats"

// A channel is a step at which a subject is passed on, and may be changed: from the image to the protocol that was
// chosen for it, or from the protocol to an attribute. The names of its fields are part of the model file.
type channel struct {
	// Wrong is how often it passes on a subject that has nothing to do with the one that it was given.
	Wrong float64
	// Instead is how those subjects are distributed. For a device that always says CHEST, they are all chests.
	Instead Weights
	// AnyView is how often it keeps the body part, and passes on any view.
	AnyView float64
}

// The usual channels apply until a site's images tell more. About one body part in seven is then wrong, as
// Güld et al. found in "Quality of DICOM header information for image categorization" (SPIE 4685, 2002).
var (
	usualProtocol   = channel{Wrong: 0.06, AnyView: 0.01, Instead: uniform}
	usualAttributes = [...]channel{
		Field:       {Wrong: 0.08, AnyView: 0.01, Instead: uniform},
		Description: {Wrong: 0.02, AnyView: 0.01, Instead: uniform},
		Examination: {Wrong: 0.1, AnyView: 0.25, Instead: uniform},
	}
)

// backward returns the likelihood of each subject that goes in, given that of each subject that comes out.
func (c *channel) backward(out *Weights) Weights {
	return c.spread(out, floats.Dot(c.Instead[:], out[:]), &ones)
}

// forward returns the probability of each subject that comes out, given that of each subject that goes in.
func (c *channel) forward(in *Weights) Weights {
	return c.spread(in, floats.Sum(in[:]), &c.Instead)
}

var ones = filled(1)

// spread adds up the three ways through the channel. The wrong way gives each subject scale times its share.
func (c *channel) spread(w *Weights, scale float64, shares *Weights) (sum Weights) {
	faithful := max(1-c.Wrong-c.AnyView, 0)
	byPart := w.ByPart()
	for subject := range sum {
		meanOfViews := byPart[subject/ViewCount] / float64(ViewCount)
		sum[subject] = faithful*w[subject] + c.AnyView*meanOfViews + c.Wrong*scale*shares[subject]
	}
	return sum
}

// usage counts how many images went through a channel, and how many are expected to have gone each way.
type usage struct {
	images, anyView float64
	// instead counts the wrong ones, by the subject that came out.
	instead Weights
}

// newUsage returns the usage of a channel by one image, given what is known from either end.
func newUsage(c *channel, in, out *Weights) usage {
	likelihood := c.backward(out)
	total := floats.Dot(in[:], likelihood[:])
	if total <= 0 {
		return usage{}
	}
	u := usage{images: 1}
	partsIn := in.ByPart()
	partsOut := out.ByPart()
	u.anyView = c.AnyView * floats.Dot(partsIn[:], partsOut[:]) / float64(ViewCount) / total
	floats.MulTo(u.instead[:], c.Instead[:], out[:])
	floats.Scale(c.Wrong*floats.Sum(in[:])/total, u.instead[:])
	return u
}

func (u *usage) add(other *usage) {
	u.images += other.images
	u.anyView += other.anyView
	floats.Add(u.instead[:], other.instead[:])
}

// estimate returns the channel that the counts suggest. While they are small, it stays near the expected one.
func (u *usage) estimate(expected *channel) *channel {
	const (
		// The expected rates weigh as much as this many images, and the expected wrong subjects as this many errors.
		priorImages = 20
		priorErrors = 20
		// No attribute is taken to be faultless, however many images bear it out.
		leastRate = 0.002
	)
	wrong := floats.Sum(u.instead[:])
	c := &channel{
		Wrong:   max((wrong+priorImages*expected.Wrong)/(u.images+priorImages), leastRate),
		AnyView: max((u.anyView+priorImages*expected.AnyView)/(u.images+priorImages), leastRate),
	}
	floats.AddScaledTo(c.Instead[:], u.instead[:], priorErrors, expected.Instead[:])
	c.Instead.normalise()
	return c
}
