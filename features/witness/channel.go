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
	// said counts them all, right or wrong, in the same way.
	said Weights
}

// newUsage returns the usage of a channel by one image, given what is known from either end, and how common each
// subject is.
func newUsage(c *channel, in, out, frequencies *Weights) usage {
	likelihood := c.backward(out)
	total := floats.Dot(in[:], likelihood[:])
	if total <= 0 {
		return usage{}
	}
	u := usage{images: 1, said: frequencies.Times(out)}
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
	floats.Add(u.said[:], other.said[:])
}

// estimate returns the channel that the counts suggest. While they are small, its rates stay near the expected ones.
func (u *usage) estimate(expected *channel) *channel {
	const (
		// The expected rates weigh as much as this many images.
		priorImages = 20
		// The pattern of the errors weighs as much as this many. With less, each chance error would be expected again.
		priorErrors = 100
		// No attribute is taken to be faultless, however many images bear it out.
		leastRate = 0.002
	)
	wrong := floats.Sum(u.instead[:])
	c := &channel{
		Wrong:   max((wrong+priorImages*expected.Wrong)/(u.images+priorImages), leastRate),
		AnyView: max((u.anyView+priorImages*expected.AnyView)/(u.images+priorImages), leastRate),
	}
	pattern := u.errorPattern()
	floats.AddScaledTo(c.Instead[:], u.instead[:], priorErrors, pattern[:])
	c.Instead.normalise()
	return c
}

// errorPattern returns the mixture of two kinds of error that best explains the wrong subjects. A slip names any
// subject. A habit names what the channel says anyway, such as the last patient's protocol or a device's default.
func (u *usage) errorPattern() (pattern Weights) {
	const (
		// The share of habits is found in this many steps of expectation-maximisation.
		steps = 10
		// Each kind is taken to have made this many errors more.
		priorErrors = 1
	)
	habitual := u.said
	habitual.normalise()
	errors := floats.Sum(u.instead[:])
	habitShare := 0.5
	for range steps {
		var habits float64
		for subject, count := range u.instead {
			byHabit := habitShare * habitual[subject]
			pattern[subject] = byHabit + (1-habitShare)*uniform[subject]
			habits += count * byHabit / pattern[subject]
		}
		habitShare = (habits + priorErrors) / (errors + 2*priorErrors)
	}
	return pattern
}
