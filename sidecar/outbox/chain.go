package outbox

import (
	"cmp"
	"slices"

	"example.com/akin/sidecar/record"
)

// chain is the reports on one topic about one image, in one patient's study, oldest first.
// An image that has been moved has a chain in its former study too, whose readers see only that one.
type chain struct {
	chainKey
	reports []*record.Report
}

type chainKey struct{ topic, patient, study string }

func keyOf(r *record.Report) chainKey { return chainKey{r.Topic, r.Patient, r.StudyInstanceUID} }

func keyFor(i *record.Instance, topic string) chainKey {
	return chainKey{topic, i.PatientKey(), i.StudyInstanceUID}
}

// chainsOf sorts the reports about an image into chains.
func chainsOf(reports []*record.Report) []*chain {
	var chains []*chain
	for _, r := range reports {
		c := findChain(chains, keyOf(r))
		if len(c.reports) == 0 {
			chains = append(chains, c)
		}
		c.reports = append(c.reports, r)
	}
	return chains
}

// chainsOfShownFrame is [chainsOf] without the reports on an image's other frames. Those stay true while their frame
// is not shown, unless the image has gone to another patient or study.
func chainsOfShownFrame(reports []*record.Report, i *record.Instance) []*chain {
	isOfHiddenFrame := func(r *record.Report) bool {
		// A report that does not name its picture is of a version that knew only first frames.
		pixels := cmp.Or(r.Pixels, i.PixelsOfFirstFrame())
		return r.IsFor(i) && i.IsHiddenFrame(pixels)
	}
	return chainsOf(slices.DeleteFunc(reports, isOfHiddenFrame))
}

// findChain returns the chain with a key, or a new and empty one.
func findChain(chains []*chain, key chainKey) *chain {
	for _, c := range chains {
		if c.chainKey == key {
			return c
		}
	}
	return &chain{chainKey: key}
}

// current returns the reports that will stand in the archive once all have been sent.
func (c *chain) current() []*record.Report {
	return c.notSuperseded(func(r *record.Report) bool { return r.State != record.Withdrawn })
}

// inArchive returns the reports that stand in the archive now.
func (c *chain) inArchive() []*record.Report { return c.notSuperseded(isSent) }

// notSuperseded returns those of the reports that count, and that none which counts names as a predecessor.
func (c *chain) notSuperseded(counts func(*record.Report) bool) []*record.Report {
	superseded := map[string]bool{}
	for _, r := range c.reports {
		for _, uid := range r.Predecessors {
			superseded[uid] = superseded[uid] || counts(r)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.reports), func(r *record.Report) bool {
		return !counts(r) || superseded[r.SOPInstanceUID]
	})
}

// statesSomething tells that the chain does not end in a withdrawal.
func (c *chain) statesSomething() bool {
	return slices.ContainsFunc(c.current(), statesSomething)
}

// latest returns the report that a reader should be shown: a current one, or else the last that was written, or nil.
func (c *chain) latest() *record.Report {
	for _, reports := range [][]*record.Report{c.current(), c.reports} {
		if len(reports) > 0 {
			return reports[len(reports)-1]
		}
	}
	return nil
}
