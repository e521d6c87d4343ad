package api

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/store"
)

// Visit is an examination.
type Visit struct {
	StudyInstanceUID string    `json:"study_instance_uid"`
	StudyDate        string    `json:"study_date"`
	Images           []*Record `json:"images"`
}

// Visits are a patient's other examinations.
type Visits struct {
	Visits []*Visit `json:"visits"`
}

type visitsInput struct {
	Named
	Later bool `query:"later" doc:"Also list those after the image's own"`
}

func (c *call) visits(ctx context.Context, in *visitsInput) (*Visits, error) {
	present, err := c.find(ctx, in.Named)
	if err != nil {
		return nil, err
	}
	images, err := c.instances(ctx, store.Selection{Filter: cervigramsOf(""), Patient: present.PatientKey()}, colposcopy.MaxSiblings)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(images, func(a, b *store.Instance) int {
		return cmp.Or(cmp.Compare(b.StudyDate, a.StudyDate), cmp.Compare(a.StudyInstanceUID, b.StudyInstanceUID), cmp.Compare(a.ID, b.ID))
	})
	out, listed := &Visits{Visits: []*Visit{}}, map[string]bool{}
	var visit *Visit
	for _, i := range images {
		later := present.StudyDate != "" && i.StudyDate > present.StudyDate
		if i.StudyInstanceUID == present.StudyInstanceUID || listed[i.SOPInstanceUID] || (later && !in.Later) {
			continue
		}
		record, err := c.record(ctx, i)
		if err != nil {
			return nil, err
		}
		if visit == nil || visit.StudyInstanceUID != i.StudyInstanceUID {
			visit = &Visit{StudyInstanceUID: i.StudyInstanceUID, StudyDate: record.StudyDate}
			out.Visits = append(out.Visits, visit)
		}
		visit.Images, listed[i.SOPInstanceUID] = append(visit.Images, record), true
	}
	return out, nil
}
