package tagger

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
)

// A subjectTraining holds a subjectModel while it is fitted.
type subjectTraining struct {
	*training
	model *subjectModel
	// targets has a row of subjectColumns for each sample.
	targets algebra.Tall
	// groupTargets has, for each group, the sum of its members' targets for each subject.
	groupTargets scratch.Table[float64]
	// nextTargets and supports are where setTargets works.
	nextTargets, supports algebra.Tall
	// scores has the held-out scores of each cue for those targets.
	scores []algebra.Tall
}

// fitSubjects learns the subjects and the trust in the headers together. Each round learns from what the headers and
// the last round's held-out answers make likely. It then mends the codes, from which the classes are learnt.
func (t *training) fitSubjects(codes []irma.Code, landmarks []int) {
	const rounds = 3
	testimonies := make([]witness.Testimony, len(t.samples))
	for i, s := range t.samples {
		testimonies[i] = *s.Testimony
	}
	t.Subjects = &subjectModel{Trust: witness.Learn(testimonies)}
	s := subjectTraining{
		training:     t,
		model:        t.Subjects,
		targets:      t.newMatrix(subjectColumns),
		groupTargets: scratch.NewTable[float64](t.space, len(t.groups), witness.SubjectCount),
		nextTargets:  t.newMatrix(subjectColumns),
		supports:     t.newMatrix(witness.SubjectCount),
	}
	for range t.subjectRegressors() {
		s.scores = append(s.scores, t.newMatrix(subjectColumns))
	}

	s.setTargets(func(_ int, h *witness.Hearing) witness.Weights { return h.WithoutPixels() })
	for round := range rounds {
		if round > 0 {
			s.setTargets(s.posterior)
		}
		s.scoreHeldOut()
		if t.al.Err != nil {
			return
		}
		s.fitHeadAndTrust()
	}
	for _, r := range t.subjectRegressors() {
		s.model.Coefficients = append(s.model.Coefficients, t.ridges[r].coefficients(t.al, s.targets).Data)
	}
	s.findObjections(landmarks)

	t.heldOutSubjects = scratch.NewTable[float64](t.space, len(t.samples), witness.SubjectCount)
	t.eachSample(func(i int) {
		pixels := s.heldOutPixels(i)
		t.heldOutSubjects.WriteRows(i, pixels[:])
		if len(s.model.Objections) > 0 {
			kernel := t.Regressors[evenRegressor].kernelRow(t.vector(i, evenRegressor))
			t.neighbourhoods[i].suspect = s.model.suspectParts(kernel)
		}
		h := s.hear(i)
		posterior := h.Posterior(&pixels)
		codes[i] = h.Label(codes[i], &posterior)
	})
}

func (s *subjectTraining) hear(i int) witness.Hearing {
	return s.model.Trust.Hear(*s.samples[i].Testimony)
}

func (s *subjectTraining) posterior(i int, h *witness.Hearing) witness.Weights {
	// The other images' targets rest in part on this one's, so their evidence is discounted. Otherwise a group of like
	// images could talk each other into one mistake.
	const discount = 0.7
	pixels := s.heldOutPixels(i)
	for subject, probability := range pixels {
		pixels[subject] = math.Pow(probability, discount)
	}
	return h.Posterior(&pixels)
}

// setTargets sets each sample's targets to the probabilities that a function gives. A sample whose body part nobody
// states gets none, so that the model does not learn from its own answers.
func (s *subjectTraining) setTargets(probabilities func(int, *witness.Hearing) witness.Weights) {
	// The function may read the present targets.
	s.eachSample(func(i int) {
		row := make([]float32, subjectColumns)
		support := make([]float32, witness.SubjectCount)
		h := s.hear(i)
		if h.States(irma.Anatomy) {
			p := probabilities(i, &h)
			statesView := h.States(irma.Direction)
			setTarget(row, &p, statesView)
			setSupport(support, &p, new(h.WithoutPixels()), statesView)
		}
		s.nextTargets.WriteRows(i, row)
		s.supports.WriteRows(i, support)
	})
	s.targets, s.nextTargets = s.nextTargets, s.targets
	s.sumTargets()
}

// sumTargets sums the targets within each group, and the targets and their supports over all samples.
func (s *subjectTraining) sumTargets() {
	for g, members := range s.groups {
		var sum witness.Weights
		for _, i := range members {
			target := s.target(i)
			floats.Add(sum[:], target[:])
		}
		s.groupTargets.WriteRows(g, sum[:])
	}
	s.model.Support = witness.Weights{}
	s.model.Counts = witness.Weights{}
	for i := range s.samples {
		target := s.target(i)
		floats.Add(s.model.Counts[:], target[:])
		for subject, support := range s.supports.Row(i) {
			s.model.Support[subject] += float64(support)
		}
	}
}

// setTarget fills a sample's row of subjectColumns, which is all zeros, from the probability of each subject.
func setTarget(row []float32, p *witness.Weights, statesView bool) {
	for subject, probability := range p {
		row[subject] = float32(probability)
		if !statesView {
			row[firstUnstatedColumn+subject/witness.ViewCount] += float32(probability)
		}
	}
}

// setSupport sets how much of a sample's target its testimony bears out. Without a view, it supports every view of its
// body part.
func setSupport(support []float32, target, byTestimony *witness.Weights, statesView bool) {
	targetParts := target.ByPart()
	testimonyParts := byTestimony.ByPart()
	for subject := range target {
		part := subject / witness.ViewCount
		if statesView {
			support[subject] = float32(min(target[subject], byTestimony[subject]))
		} else {
			support[subject] = float32(min(targetParts[part], testimonyParts[part]))
		}
	}
}

// target returns the probability that a sample is learnt as each subject.
func (s *subjectTraining) target(i int) (p witness.Weights) {
	row := s.targets.Row(i)
	for subject := range p {
		p[subject] = float64(row[subject])
	}
	return p
}

func (s *subjectTraining) scoreHeldOut() {
	for cue, r := range s.subjectRegressors() {
		s.ridges[r].scoreHeldOut(s.al, s.scores[cue], s.targets, s.groups)
	}
}

// heldOutScores returns a sample's scores and the counts behind them, as if its group had not been in the training set.
func (s *subjectTraining) heldOutScores(i int) (scores [][]float32, counts *witness.Weights) {
	for _, matrix := range s.scores {
		scores = append(scores, matrix.Row(i))
	}
	counts = new(s.model.Counts)
	floats.Sub(counts[:], s.groupTargets.Row(s.groupOf[i]))
	return scores, counts
}

func (s *subjectTraining) heldOutPixels(i int) witness.Weights {
	return s.model.probabilities(s.heldOutScores(i))
}

// trials returns the hearing and the held-out probabilities of some samples.
func (s *subjectTraining) trials(samples []int) []witness.Trial {
	trials := make([]witness.Trial, len(samples))
	for n, i := range samples {
		trials[n] = witness.Trial{Hearing: s.hear(i), Pixels: s.heldOutPixels(i)}
	}
	return trials
}

// fitHeadAndTrust fits each in turn, so that the held-out scores best explain what the headers and people say.
func (s *subjectTraining) fitHeadAndTrust() {
	const (
		turns = 2
		// The head has a dozen weights, so fewer samples suffice for it than for the rates of every station.
		maxHeadSamples  = 2000
		maxTrustSamples = 10000
	)
	for range turns {
		s.fitHead(evenlySpaced(len(s.samples), maxHeadSamples))
		s.model.Trust.Refit(s.trials(evenlySpaced(len(s.samples), maxTrustSamples)))
	}
}

func (s *subjectTraining) fitHead(samples []int) {
	// The prior is weak, since a score's scale depends on the site. Where no header states a view, the score of a body
	// part is split among five subjects.
	const priorStrength = 0.05
	evidence := make([][][]float64, len(samples))
	likelihoods := make([]witness.Weights, len(samples))
	for n, i := range samples {
		evidence[n] = subjectEvidence(s.heldOutScores(i))
		h := s.hear(i)
		likelihoods[n] = h.Likelihood()
	}
	addDerivatives := func(w []float64, gradient *mat.VecDense, curvature *mat.SymDense) {
		for n := range samples {
			p := witness.Weights(head(w).probabilities(evidence[n]))
			addSubjectDerivatives(evidence[n], &p, &likelihoods[n], gradient, curvature)
		}
	}
	prior := subjectHeadPrior(len(s.scores))
	start := s.model.Head
	if start == nil {
		start = prior
	}
	s.model.Head = maximiseFrom(start, prior, priorStrength, addDerivatives)
}

// addSubjectDerivatives adds one sample's term of the log-likelihood of the testimony. Its gradient is the mean
// evidence once the testimony is known, less the mean before. The covariance of the evidence bounds its curvature.
func addSubjectDerivatives(
	evidence [][]float64, p, likelihood *witness.Weights, gradient *mat.VecDense, curvature *mat.SymDense,
) {
	// Subjects that are less likely than this enter the curvature together, by their mean evidence, to save time.
	const leastShare = 1e-3
	explained := (1 - strayShare) * floats.Dot(p[:], likelihood[:])
	stray := strayShare * floats.Sum(likelihood[:]) / float64(witness.SubjectCount)
	weight := explained / (explained + stray)
	posterior := p.Times(likelihood)

	mean := make([]float64, gradient.Len())
	for subject, row := range evidence {
		floats.AddScaled(mean, p[subject], row)
		floats.AddScaled(gradient.RawVector().Data, weight*(posterior[subject]-p[subject]), row)
	}
	offset := mat.NewVecDense(len(mean), nil)
	addCurvature := func(row []float64, share float64) {
		floats.SubTo(offset.RawVector().Data, row, mean)
		curvature.SymRankOne(curvature, weight*share, offset)
	}
	unlikely := make([]float64, len(mean))
	var unlikelyShare float64
	for subject, share := range p {
		if share > leastShare {
			addCurvature(evidence[subject], share)
		} else {
			floats.AddScaled(unlikely, share, evidence[subject])
			unlikelyShare += share
		}
	}
	if unlikelyShare > 0 {
		floats.Scale(1/unlikelyShare, unlikely)
		addCurvature(unlikely, unlikelyShare)
	}
}

// findObjections keeps the objections to the landmarks, among which people's labels come first.
func (s *subjectTraining) findObjections(landmarks []int) {
	for _, i := range landmarks {
		target := s.target(i)
		part, _ := target.LikeliestPart()
		s.model.Parts = append(s.model.Parts, part)
	}
	for _, o := range witness.Objections(s.trials(landmarks)) {
		s.model.Objections = append(s.model.Objections, objection{Landmark: o.Trial, Part: o.Part})
	}
}

// hasTestimony reports whether every sample comes with what its header and people say.
func hasTestimony(samples []sample) bool {
	return !slices.ContainsFunc(samples, func(s sample) bool { return s.Testimony == nil })
}
