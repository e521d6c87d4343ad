package tagger

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/witness"
)

// A training holds a kernelClassifier while it is fitted, with the intermediate results.
type training struct {
	*kernelClassifier
	al *algebra.Algebra
	// space holds every matrix that has a row for each sample.
	space   *scratch.Space
	samples []sample
	// groups lists the samples that are held out together, which are those of one patient.
	groups [][]int
	// groupOf is the index in groups of each sample.
	groupOf []int

	// ridges holds the factored regression behind each regressor.
	ridges []*ridge
	// labels holds the label of each sample.
	labels     []label
	wrongRates wrongRates
	// classScores has each regressor's held-out scores: those of a fit to the other groups.
	classScores []algebra.Tall

	// These are the parts of each sample's held-out prediction, which heldOut puts together.
	neighbourhoods  []neighbourhood
	heldOutClasses  scratch.Table[float64]
	heldOutSubjects scratch.Table[float64]
}

// A neighbourhood is the part of a held-out prediction that is small enough to stay in memory.
type neighbourhood struct {
	neighbours []Neighbour
	distance   float64
	suspect    []int
}

// heldOut returns the held-out prediction for sample i.
func (t *training) heldOut(i int) prediction {
	near := t.neighbourhoods[i]
	pred := prediction{
		p:          t.heldOutClasses.Row(i),
		neighbours: near.neighbours,
		distance:   near.distance,
		blank:      t.samples[i].stored.blank,
		suspect:    near.suspect,
	}
	if t.Subjects != nil {
		pred.subjects = witness.Weights(t.heldOutSubjects.Row(i))
	}
	return pred
}

// newMatrix returns a matrix with a row for each sample.
func (t *training) newMatrix(cols int) algebra.Tall {
	return scratch.NewTable[float32](t.space, len(t.samples), cols)
}

// fitKernels trains the default method. The package comment lists the steps.
func fitKernels(ctx context.Context, space *scratch.Space, samples []sample, opts Options) (*Model, error) {
	t := newTraining(ctx, space, samples)
	if err := t.prepare(opts); err != nil {
		return nil, err
	}
	classCount := len(t.Classes.Codes)
	t.heldOutClasses = scratch.NewTable[float64](space, len(samples), classCount)
	for range t.ridges {
		t.classScores = append(t.classScores, t.newMatrix(classCount))
	}
	// The regressors learn a row of targets for each sample, which starts as 1 for its class and 0 for the others.
	targets := t.newMatrix(classCount)
	t.eachSample(func(i int) {
		row := make([]float32, classCount)
		row[t.labels[i].class] = 1
		targets.WriteRows(i, row)
	})
	t.predictHeldOut(targets)
	if t.al.Err != nil {
		return nil, t.al.Err
	}
	// Confidence and verdicts must be settled before any label is overruled. After that a sample's label has reached
	// the targets of other groups, so its prediction is no longer truly held out.
	t.fitCaution()
	t.calibrate()
	verdicts := t.verdicts()
	if t.al.Err == nil && slices.ContainsFunc(t.labels, t.wrongRates.mayOverrule) {
		t.overrule(targets)
	}
	for i, r := range t.ridges {
		t.Regressors[i].Coefficients = r.coefficients(t.al, targets).Data
	}
	t.derive()
	return &Model{classifier: t.kernelClassifier, verdicts: verdicts}, t.al.Err
}

func newTraining(ctx context.Context, space *scratch.Space, samples []sample) *training {
	t := &training{
		kernelClassifier: new(kernelClassifier),
		al:               algebra.New(ctx),
		space:            space,
		samples:          samples,
		groups:           membersOf(groupsOf(samples)),
		groupOf:          make([]int, len(samples)),
	}
	for g, members := range t.groups {
		for _, i := range members {
			t.groupOf[i] = g
		}
	}
	return t
}

// prepare chooses the landmarks and computes the kernel matrices. It does everything that needs those matrices before
// it factors them, since factoring overwrites them.
func (t *training) prepare(opts Options) (err error) {
	if opts.Encoder != nil {
		t.Embeddings, err = fitEmbeddingScale(opts.Encoder.Name(), t.samples)
		if err != nil {
			return err
		}
	}
	landmarks := chooseLandmarks(t.samples, maxLandmarks)
	for _, s := range pick(t.samples, landmarks) {
		t.IDs = append(t.IDs, s.ID)
		t.Codes = append(t.Codes, s.Code)
	}
	kernels, err := t.kernels(landmarks)
	if err != nil {
		return err
	}
	t.findNeighbours(kernels[evenRegressor], landmarks)
	t.fitRadii()

	codes := completeLabels(t.al, t.samples, landmarks, kernels[evenRegressor], kernels[oddRegressor])
	for _, kernel := range kernels {
		t.ridges = append(t.ridges, newRidge(t.al, t.space, kernel, landmarks))
	}
	if t.al.Err == nil && hasTestimony(t.samples) {
		t.fitSubjects(codes, landmarks)
	}
	if t.al.Err != nil {
		return t.al.Err
	}
	if err := t.setLabels(codes); err != nil {
		return err
	}
	for _, a := range irma.Axes {
		t.Costs[a] = newCostTable(opts.Hierarchy, a, t.Classes.Codes)
	}
	return t.al.Err
}

// kernels sets up the regressors, and returns the kernel between samples and landmarks for each.
func (t *training) kernels(landmarks []int) (kernels []algebra.Tall, err error) {
	regressorOf := func(r int) *regressor {
		var vectors [][]int8
		for _, i := range landmarks {
			vectors = append(vectors, t.vector(i, r))
		}
		return newRegressor(vectors)
	}
	even := regressorOf(evenRegressor)
	odd := regressorOf(oddRegressor)
	even.Gain = falloff / max(even.medianDistance()+odd.medianDistance(), nearRadius)
	// The odd kernel must change sign in a mirror, so it is linear. Its gain makes it the first-order term by which a
	// Gaussian kernel of the even and odd cues together exceeds the even kernel.
	odd.Linear = true
	odd.Gain = 2 * even.Gain * float32(math.Exp(-falloff))
	t.Regressors = []*regressor{evenRegressor: even, oddRegressor: odd}
	if t.Embeddings != nil {
		encoder := regressorOf(encoderRegressor)
		encoder.Gain = falloff / encoder.medianDistance()
		t.Regressors = append(t.Regressors, encoder)
	}
	for r, regressor := range t.Regressors {
		kernel := t.newMatrix(len(landmarks))
		regressor.fillKernel(t.al, kernel, func(i int) []int8 { return t.vector(i, r) })
		kernels = append(kernels, kernel)
	}
	return kernels, t.al.Err
}

// vector reads the vector of sample i for one of the regressors.
func (t *training) vector(i, regressor int) []int8 {
	stored := t.samples[i].stored
	switch regressor {
	case evenRegressor:
		return stored.even.All()
	case oddRegressor:
		return stored.odd.All()
	}
	return t.Embeddings.quantise(stored.embedding.All())
}

// eachSample calls do for every sample, on all cores.
func (t *training) eachSample(do func(i int)) {
	t.al.EachBlock(len(t.samples), func(first, rows int) {
		for i := first; i < first+rows; i++ {
			do(i)
		}
	})
}

// findNeighbours starts each sample's prediction with its nearest landmarks in other groups.
func (t *training) findNeighbours(evenKernel algebra.Tall, landmarks []int) {
	t.neighbourhoods = make([]neighbourhood, len(t.samples))
	t.eachSample(func(i int) {
		inOwnGroup := func(l int) bool { return t.groupOf[landmarks[l]] == t.groupOf[i] }
		near := &t.neighbourhoods[i]
		near.neighbours, near.distance = t.neighbours(evenKernel.Row(i), inOwnGroup)
	})
}

// nearRadius is a squared distance between even cues at which two images are plainly alike. It is
// the least Usual, which a training set full of copies would otherwise shrink to nothing.
const nearRadius = 0.4 * radiograph.CueScale * radiograph.CueScale

// fitRadii sets Usual and Familiar from the distances of samples to landmarks of other groups.
func (t *training) fitRadii() {
	const (
		// These shares of the samples lie within Usual and within Familiar.
		usualShare    = 0.9
		familiarShare = 0.99
		// Familiar is at least this many times Usual.
		leastRatio = 1.4
	)
	var distances []float64
	for _, near := range t.neighbourhoods {
		if !math.IsInf(near.distance, 1) {
			distances = append(distances, near.distance)
		}
	}
	t.Usual = max(quantile(distances, usualShare), nearRadius)
	t.Familiar = max(quantile(distances, familiarShare), leastRatio*t.Usual)
}

// setLabels makes the classes and the labels from the code of each sample.
func (t *training) setLabels(codes []irma.Code) (err error) {
	t.Classes, err = newClasses(codes)
	if err != nil {
		return err
	}
	for i, code := range codes {
		class := t.Classes.index[code]
		t.labels = append(t.labels, label{
			class:   class,
			trusted: t.samples[i].Trusted,
			share:   float64(t.Classes.Counts[class]) / float64(len(codes)),
		})
	}
	return nil
}

// predictHeldOut computes each sample's held-out scores for the targets, fits the head and the wrong rates to them,
// and sets the class probabilities of the predictions.
func (t *training) predictHeldOut(targets algebra.Tall) {
	// The head has only a few dozen weights, so some of the samples suffice. Each has a row of evidence for every class.
	const (
		maxHeadExamples = 4000
		maxEvidenceRows = 1 << 20
	)
	for i, r := range t.ridges {
		r.scoreHeldOut(t.al, t.classScores[i], targets, t.groups)
	}
	if t.al.Err != nil {
		return
	}
	var examples []headExample
	limit := min(maxHeadExamples, maxEvidenceRows/targets.Cols)
	for _, i := range evenlySpaced(len(t.samples), limit) {
		examples = append(examples, headExample{evidence: t.heldOutEvidence(i), label: t.labels[i]})
	}
	// The even and the odd regressor share one cue.
	cues := len(t.ridges) - 1
	t.Head, t.wrongRates = fitHead(examples, cues)
	t.eachSample(func(i int) {
		t.heldOutClasses.WriteRows(i, t.Head.probabilities(t.heldOutEvidence(i)))
	})
}

// heldOutEvidence returns the head's evidence for sample i as if its group had not been in the training set.
func (t *training) heldOutEvidence(i int) [][]float64 {
	scores := make([][]float32, len(t.classScores))
	for r, matrix := range t.classScores {
		scores[r] = matrix.Row(i)
	}
	counts := slices.Clone(t.Classes.Counts)
	for _, member := range t.groups[t.groupOf[i]] {
		counts[t.labels[member].class]--
	}
	return t.Classes.evidence(byCue(scores), counts)
}

// posterior returns the probability of each class for a sample, given both its label and its held-out prediction.
// The prediction counts by the probability that the label is wrong, and the label's class gets the rest.
func (t *training) posterior(i int) []float64 {
	l := t.labels[i]
	p := t.heldOutClasses.Row(i)
	wrong := l.wrongProbability(p, t.wrongRates)
	floats.Scale(wrong, p)
	p[l.class] += 1 - floats.Sum(p)
	return p
}

// overrule replaces the target of each label that may be overruled with its posterior. It does so twice, with fresh
// held-out predictions in between. The head that Trust was fitted to is put back afterwards.
func (t *training) overrule(targets algebra.Tall) {
	const rounds = 2
	calibratedHead := t.Head
	firstRates := t.wrongRates
	for round := range rounds {
		if round > 0 {
			t.predictHeldOut(targets)
		}
		t.relabel(targets, firstRates)
	}
	t.Head = calibratedHead
}

// relabel makes one round of overrule.
//
// The head was fitted to scores that the wrong labels had lowered. The new targets are lowered by the same share,
// since the head would otherwise be too sure.
func (t *training) relabel(targets algebra.Tall, rates wrongRates) {
	t.eachSample(func(i int) {
		l := t.labels[i]
		if !rates.mayOverrule(l) {
			return
		}
		rightRate := 1 - rates.of(l)
		row := make([]float32, targets.Cols)
		for class, share := range t.posterior(i) {
			row[class] = float32(share * rightRate)
		}
		targets.WriteRows(i, row)
	})
}

// maxCalibrationSamples is the most samples that calibrate and fitCaution look at.
const maxCalibrationSamples = 10000

// calibrate fits Trust to how right the held-out answers are.
func (t *training) calibrate() {
	const priorStrength = 1
	var trials [partCount][]trial
	for _, i := range evenlySpaced(len(t.samples), maxCalibrationSamples) {
		pred := t.heldOut(i)
		if pred.blank || pred.distance > t.Familiar {
			continue
		}
		truth := t.posterior(i)
		if !t.wrongRates.mayOverrule(t.labels[i]) {
			// Labels of this kind are seldom wrong, so the label itself is the truth.
			clear(truth)
			truth[t.labels[i].class] = 1
		}
		p := t.Classes.refine(pred.p)
		code := t.choose(p)
		wrong := t.Classes.doubt(truth, code)
		for part := range trials {
			answered := partOf(code, part)
			labelled := partOf(t.samples[i].Code, part)
			if answered.IsUnknown() || labelled.IsUnknown() {
				continue
			}
			evidence := t.confidenceEvidence(pred, p, answered)
			trials[part] = append(trials[part], trial{evidence: evidence, right: 1 - wrong[part]})
		}
	}
	t.Trust = fitTrust(trials, trustPrior, priorStrength)
}

// fitCaution sets LeastFooting and Boldness, which say how ready the model is to answer, by where its labels came from.
//
// A collection that people have labelled may be taken to any hospital. So its model withholds the body region from an
// image that it is as unsure of as of the least certain 8% of its own.
//
// Headers come from the very archive that the model will serve. Held-out confidence holds there, and keeps a doubtful
// answer out of reports. So that model withholds little, and leans to the likeliest code, which a reviewer can use.
func (t *training) fitCaution() {
	const (
		// withheldShare applies if all labels are reliable ones from people, and extraBoldness if none is.
		withheldShare = 0.08
		extraBoldness = 3
	)
	var reliable float64
	var certainties []float64
	for _, i := range evenlySpaced(len(t.samples), maxCalibrationSamples) {
		l := t.labels[i]
		if l.trusted && !t.wrongRates.mayOverrule(l) {
			reliable++
		}
		certainties = append(certainties, t.regionCertainty(t.heldOut(i)))
	}
	reliableShare := reliable / float64(len(certainties))
	t.LeastFooting = min(quantile(certainties, withheldShare*reliableShare), sufficientCertainty)
	t.Boldness = 1 + extraBoldness*(1-reliableShare)
}

// verdicts returns each sample's held-out answer, and the doubt about its label.
func (t *training) verdicts() []Verdict {
	verdicts := make([]Verdict, len(t.samples))
	t.eachSample(func(i int) {
		doubt := t.Classes.doubt(t.posterior(i), t.samples[i].Code)
		verdicts[i] = Verdict{
			Answer: t.conclude(t.heldOut(i)),
			Doubt:  [len(irma.Axes)]float64(doubt[:wholeCode]),
		}
	})
	return verdicts
}
