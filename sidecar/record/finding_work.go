package record

import (
	"maps"
	"slices"
	"strings"
)

// This file says how findings are kept as work. Each act has all the findings of a study, or all those of one image.

// StudyFindingsTopic returns the topic of the findings of an examination. Each kind has its own, so that a study with
// images of two kinds shows nothing of one kind to a person who may see only the other.
func StudyFindingsTopic(kind Kind) string {
	if kind == Cervigram {
		return FindingsTopic
	}
	return FindingsTopic + " of " + string(kind) + " study"
}

// ImageFindingsTopic is the topic of the findings of one image.
const ImageFindingsTopic = FindingsTopic + " of image"

// IsFindings tells whether the work gives findings, of a study or of an image.
func (w *Work) IsFindings() bool { return strings.HasPrefix(w.Topic, FindingsTopic) }

// FindingsChange has the findings to set on an image and on its study. A zero value removes the finding of its name,
// and the findings that it does not name stay.
type FindingsChange struct {
	Image, Study NamedFindings
}

// With returns the findings after a change.
func (f NamedFindings) With(change NamedFindings) NamedFindings {
	changed := NamedFindings{}
	maps.Copy(changed, f)
	maps.Copy(changed, change)
	maps.DeleteFunc(changed, func(_ string, value FindingValue) bool { return value.Type() == "" })
	return changed
}

// NotIn returns the part of a change that an earlier change does not have, or has with another value.
func (f NamedFindings) NotIn(earlier NamedFindings) NamedFindings {
	news := maps.Clone(f)
	maps.DeleteFunc(news, func(name string, value FindingValue) bool {
		earlierValue, wasGiven := earlier[name]
		return wasGiven && earlierValue.Equal(value)
	})
	return news
}

// Equal tells whether two sets of findings are the same.
func (f NamedFindings) Equal(other NamedFindings) bool {
	return maps.EqualFunc(f, other, FindingValue.Equal)
}

// FindingsAct returns the act that gives findings on a topic. A cervigram's own four keep their stored form.
func FindingsAct(topic string, findings NamedFindings) Act {
	if topic != FindingsTopic {
		return Act{Named: findings}
	}
	own := CervigramFindingsIn(findings)
	removeOwn := Findings{}.Named()
	return Act{Findings: &own, Named: findings.With(removeOwn)}
}

// AllFindings returns the findings that an act gives, in whichever form they are stored.
func (a *Act) AllFindings() NamedFindings {
	if a.Findings == nil {
		return a.Named
	}
	return a.Named.With(a.Findings.Named())
}

// Findings returns the findings that are in force on a topic.
func (h History) Findings(topic string) NamedFindings {
	if w := h.InForce(topic); w != nil {
		return w.AllFindings()
	}
	return nil
}

// FindingsFromTables returns a copy of the [Act.FromTables] that is in force on a topic. It is never nil.
func (h History) FindingsFromTables(topic string) NamedFindings {
	fromTables := NamedFindings{}
	if w := h.InForce(topic); w != nil {
		maps.Copy(fromTables, w.FromTables)
	}
	return fromTables
}

// ShowFindings gives a record the findings in the work that holds for it. The image's own outrank its study's.
func (i *Instance) ShowFindings(work History) {
	i.Findings = nil
	own := work.Findings(ImageFindingsTopic)
	i.OwnFindings = slices.Sorted(maps.Keys(own))
	if all := work.Findings(StudyFindingsTopic(i.Kind)).With(own); len(all) > 0 {
		i.Findings = all
	}
}
