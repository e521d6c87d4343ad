package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) visitRoutes() {
	handle(s, (*call).listVisits, operation{
		id:      "list-visits",
		route:   "GET " + instancePath + "/visits",
		summary: "List the patient's earlier examinations, newest first",
		role:    access.Reader,
		grant:   access.Cervigrams,
	})
}

// Visits are a patient's other examinations.
type Visits struct {
	Visits []*Visit `json:"visits"`
}

// Visit is an examination.
type Visit struct {
	StudyInstanceUID string    `json:"study_instance_uid"`
	StudyDate        string    `json:"study_date"`
	Images           []*Record `json:"images"`
}

type visitsInput struct {
	NamedImage
	Later bool `query:"later" doc:"Also list those after the image's own"`
}

func (c *call) listVisits(ctx context.Context, in *visitsInput) (*Visits, error) {
	i, err := c.findToRead(ctx, in.NamedImage)
	if err != nil {
		return nil, err
	}
	visits, err := c.Cervigrams.Visits(ctx, i, c.Narrow(record.Filter{}), in.Later)
	if err != nil {
		return nil, err
	}

	out := &Visits{Visits: []*Visit{}}
	for _, visit := range visits {
		images, err := c.presentRecords(ctx, visit)
		if err != nil {
			return nil, err
		}
		out.Visits = append(out.Visits, &Visit{
			StudyInstanceUID: images[0].StudyInstanceUID,
			StudyDate:        images[0].StudyDate,
			Images:           images,
		})
	}
	return out, nil
}
