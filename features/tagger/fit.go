package tagger

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// A training is a kernelClassifier in the making.
type training struct {
	*kernelClassifier
	al      *algebra
	samples []sample
	// groups lists the samples of each group, and groupOf is its inverse.
	groups  [][]int
	groupOf []int

	ridges     []*ridge
	labels     []label
	wrongRates wrongRates
	// opinions are of each sample, by a fit to the other groups.
	opinions []opinion
}

// relabellings is how often the targets are replaced by what the labels and the held-out opinions together imply.
const relabellings = 2

func fitKernels(ctx context.Context, samples []sample, opts Options) (*Model, error) {
	t := &training{kernelClassifier: new(kernelClassifier), al: &algebra{ctx: ctx}, samples: samples}
	t.groups, t.groupOf = membersOf(groupsOf(samples)), make([]int, len(samples))
	for g, members := range t.groups {
		for _, i := range members {
			t.groupOf[i] = g
		}
	}
	if err := t.prepare(opts); err != nil {
		return nil, err
	}
	targets := simd.NewMatrix(len(samples), len(t.Classes.Codes))
	for i, l := range t.labels {
		targets.Row(i)[l.class] = 1
	}
	if t.judge(targets); t.al.err != nil {
		return nil, t.al.err
	}
	// Confidence and verdicts come before relabelling, which lets a label colour the opinion of itself.
	t.fitCaution()
	t.calibrate()
	verdicts := t.verdicts()
	if t.al.err == nil && slices.ContainsFunc(t.labels, t.wrongRates.doubtful) {
		t.overrule(targets)
	}
	for part, r := range t.ridges {
		t.Regressors[part].Coefficients = r.coefficients(t.al, targets).Data
	}
	return &Model{classifier: t.kernelClassifier, verdicts: verdicts}, t.al.err
}

// prepare does all that needs the kernel matrices, and then factors them.
func (t *training) prepare(opts Options) (err error) {
	if opts.Encoder != nil {
		if t.Embeddings, err = fitEmbeddingScale(opts.Encoder.Name(), t.samples); err != nil {
			return err
		}
	}
	landmarks := chooseLandmarks(t.samples, maxLandmarks)
	for _, s := range pick(t.samples, landmarks) {
		t.IDs, t.Codes = append(t.IDs, s.ID), append(t.Codes, s.Code)
	}
	kernels, err := t.kernels(landmarks)
	if err != nil {
		return err
	}
	t.opinions = make([]opinion, len(t.samples))
	t.eachSample(func(i int) {
		o := &t.opinions[i]
		o.blank = t.samples[i].cues.Blank
		o.neighbours, o.distance = t.neighbours(kernels[evenPart].Row(i), func(l int) bool { return t.groupOf[landmarks[l]] == t.groupOf[i] })
	})
	t.fitRadii()
	codes := completeLabels(t.al, t.samples, landmarks, kernels[evenPart], kernels[oddPart])
	if t.al.err != nil {
		return t.al.err
	}
	if t.Classes, err = newClasses(codes); err != nil {
		return err
	}
	for i, code := range codes {
		class := t.Classes.index[code]
		t.labels = append(t.labels, label{class, t.samples[i].Trusted, float64(t.Classes.Counts[class]) / float64(len(codes))})
	}
	for _, a := range irma.Axes {
		t.Costs[a] = newCostTable(opts.Hierarchy, a, t.Classes.Codes)
	}
	for _, kernel := range kernels {
		t.ridges = append(t.ridges, newRidge(t.al, kernel, landmarks))
	}
	return t.al.err
}

// kernels sets up the regressors, and returns the kernel between samples and landmarks for each.
func (t *training) kernels(landmarks []int) (kernels []simd.Matrix, err error) {
	var parts [encoderPart + 1][][]int8
	for _, s := range t.samples {
		vectors, err := t.vectors(s.cues, s.embedding)
		if err != nil {
			return nil, err
		}
		for part, v := range vectors {
			parts[part] = append(parts[part], v)
		}
	}
	// The odd kernel is the first-order term by which a Gaussian of both parts exceeds the even kernel.
	even, odd := newRegressor(parts[evenPart], landmarks), newRegressor(parts[oddPart], landmarks)
	even.Gain = falloff / max(even.medianDistance()+odd.medianDistance(), nearRadius)
	odd.Linear, odd.Gain = true, 2*even.Gain*float32(math.Exp(-falloff))
	t.Regressors = []*regressor{evenPart: even, oddPart: odd}
	if t.Embeddings != nil {
		encoder := newRegressor(parts[encoderPart], landmarks)
		encoder.Gain = falloff / encoder.medianDistance()
		t.Regressors = append(t.Regressors, encoder)
	}
	for part, r := range t.Regressors {
		kernels = append(kernels, r.kernelMatrix(t.al, parts[part]))
	}
	return kernels, t.al.err
}

func (t *training) eachSample(do func(i int)) {
	t.al.eachBlock(len(t.samples), func(first, rows int) {
		for i := first; i < first+rows; i++ {
			do(i)
		}
	})
}

// nearRadius is a squared distance between even cues at which two images are plainly alike. It is
// the least Usual, which a training set full of copies would otherwise shrink to nothing.
const nearRadius = 0.4 * radiograph.CueScale * radiograph.CueScale

// fitRadii sets Usual and Familiar from the distances of samples to landmarks of other groups.
func (t *training) fitRadii() {
	var distances []float64
	for _, o := range t.opinions {
		if !math.IsInf(o.distance, 1) {
			distances = append(distances, o.distance)
		}
	}
	t.Usual = max(quantile(distances, 0.9), nearRadius)
	t.Familiar = max(quantile(distances, 0.99), 1.4*t.Usual)
}

// judge fits the head to the held-out scores for the targets, and updates the opinions.
func (t *training) judge(targets simd.Matrix) {
	var held []simd.Matrix
	for _, r := range t.ridges {
		held = append(held, r.heldOut(t.al, targets, t.groups))
	}
	if t.al.err != nil {
		return
	}
	evidence := func(i int) [][]float64 {
		scores, counts := make([][]float32, len(held)), slices.Clone(t.Classes.Counts)
		for part, m := range held {
			scores[part] = m.Row(i)
		}
		for _, j := range t.groups[t.groupOf[i]] {
			counts[t.labels[j].class]--
		}
		return t.Classes.evidence(byCue(scores), counts)
	}
	// A few dozen weights need no more than a million rows of evidence.
	var lessons []lesson
	for _, i := range spread(len(t.samples), min(4000, 1<<20/targets.Cols)) {
		lessons = append(lessons, lesson{evidence(i), t.labels[i]})
	}
	t.Head, t.wrongRates = fitHead(lessons, len(held)-1)
	t.eachSample(func(i int) { t.opinions[i].p = t.Head.probabilities(evidence(i)) })
}

// truth returns the probability of each class for a sample, given both its label and the held-out opinion.
func (t *training) truth(i int) []float64 {
	l, p := t.labels[i], slices.Clone(t.opinions[i].p)
	suspicion := l.suspicion(p, t.wrongRates)
	floats.Scale(suspicion, p)
	p[l.class] += 1 - floats.Sum(p)
	return p
}

// overrule replaces the targets of doubtful labels with their truth, and keeps the head that Trust was fitted to.
func (t *training) overrule(targets simd.Matrix) {
	head, rates := t.Head, t.wrongRates
	for round := range relabellings {
		if round > 0 {
			t.judge(targets)
		}
		t.relabel(targets, rates)
	}
	t.Head = head
}

// relabel makes one round. Wrong labels took their share from every score that the first head saw,
// so the new targets give up as much, or it would be too sure.
func (t *training) relabel(targets simd.Matrix, rates wrongRates) {
	t.eachSample(func(i int) {
		if l := t.labels[i]; rates.doubtful(l) {
			for class, share := range t.truth(i) {
				targets.Row(i)[class] = float32(share * (1 - rates.of(l)))
			}
		}
	})
}

// calibrate fits Trust to how right the held-out answers are.
func (t *training) calibrate() {
	var trials [len(t.Trust)][]trial
	for _, i := range spread(len(t.samples), 10000) {
		o := t.opinions[i]
		if o.blank || o.distance > t.Familiar {
			continue
		}
		p, truth := t.Classes.settle(o.p), t.truth(i)
		if !t.wrongRates.doubtful(t.labels[i]) {
			clear(truth)
			truth[t.labels[i].class] = 1
		}
		code := t.choose(p)
		wrong := t.Classes.doubt(truth, code)
		for part := range trials {
			stated := partOf(code, part)
			if stated.IsUnknown() || partOf(t.samples[i].Code, part).IsUnknown() {
				continue
			}
			trials[part] = append(trials[part], trial{t.grounds(o, p, stated), 1 - wrong[part]})
		}
	}
	t.Trust = fitTrust(trials, trustPrior, 1)
}

// fitCaution sets how ready the model is to answer, by where its labels came from.
//
// A person's collection may be taken to any hospital, so its model withholds the body region from
// images like the 8% of its own that have the weakest footing. Headers sample the very archive
// that the model will serve: held-out confidence holds there, and keeps a doubtful answer out of
// reports. So that model withholds little, and leans to the likeliest code, which a reviewer can use.
func (t *training) fitCaution() {
	var curated float64
	var footings []float64
	for _, i := range spread(len(t.samples), 10000) {
		curated += indicator(t.labels[i].trusted && !t.wrongRates.doubtful(t.labels[i]))
		footings = append(footings, t.footing(t.opinions[i]))
	}
	curated /= float64(len(footings))
	t.LeastFooting = min(quantile(footings, 0.08*curated), firmFooting)
	t.Boldness = 1 + 3*(1-curated)
}

func (t *training) verdicts() []Verdict {
	verdicts := make([]Verdict, len(t.samples))
	t.eachSample(func(i int) {
		doubt := t.Classes.doubt(t.truth(i), t.samples[i].Code)
		verdicts[i] = Verdict{t.conclude(t.opinions[i]), [len(irma.Axes)]float64(doubt[:])}
	})
	return verdicts
}
